"""Answers the events at which nothing can be due, without starting the engine.

This package, `hook` and `statusline` are the only code that watches its imports: `os` costs a fifth
of an interpreter's start, and `json` or `typing` a whole one.
"""
