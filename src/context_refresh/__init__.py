"""Keeps a coding agent's rules in front of the model.

This package offers no Python API: every module is private and may change in any release.
The public surface is the commands, config keys, headers and JSON fields in the docs.
"""

__version__ = "0.3.1"
