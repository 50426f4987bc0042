import shutil

from tests.rig.shells import SHELLS

_FOUND = (SHELLS.get("pwsh") or shutil.which("pwsh"), shutil.which("powershell"))
POWERSHELLS = [str(path) for path in _FOUND if path]
# scripts/test says so when it has none.
collect_ignore = [] if POWERSHELLS else ["test_windows_commands.py"]
