"""Compiled on every run, so it only finds the package and hands over."""

import sys

plugin = __file__[: -len("/hooks/entry.py")]
system = __import__("nt" if sys.platform == "win32" else "posix")
in_checkout = system.access(plugin + "/src", system.F_OK)
sys.path.insert(0, plugin + ("/src" if in_checkout else "/../.."))  # a wheel has it in the package
if not system.access(plugin, system.W_OK):
    sys.pycache_prefix = sys.argv[1] or None
del sys.argv[1]

module = "statusline" if sys.argv[1] == "statusline" else "hook"
__import__("context_refresh." + module, fromlist=["main"]).main()
