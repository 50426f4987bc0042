"""Starts a hook or the status line. Arguments: HOST EVENT ROLE, as for launch.sh."""

import gc
import sys

plugin = __file__[: -len("/hooks/entry.py")]
sys.path += [f"{plugin}/src", f"{plugin}/../.."]  # in a wheel, the plugin is inside the package
gc.disable()  # the process is too short-lived to gain from it

if sys.argv[1] == "statusline":
    from context_refresh.statusline import main
else:
    from context_refresh.hook import main

main()
