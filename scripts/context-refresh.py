"""Runs the command line from a clone. The first run makes an environment in the user's cache."""

import os
import subprocess
import sys
import zlib
from pathlib import Path

WINDOWS = sys.platform == "win32"
ROOT = Path(__file__).resolve().parents[1]
START = """import runpy, sys
sys.path.insert(0, sys.argv.pop(1))
runpy.run_module("context_refresh.cli", run_name="__main__")"""


def prepared_python() -> Path:
    requirements = ROOT / "scripts/requirements.txt"
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "context-refresh")
    # On Windows, an environment's python.exe is still there when its base is gone.
    checksum = zlib.crc32(requirements.read_bytes() + os.fsencode(sys.base_prefix))
    environment = cache / f"cli-{checksum}"
    python = environment / ("Scripts/python.exe" if WINDOWS else "bin/python")
    if not ((environment / "ready").exists() and python.exists()):
        print(f"Setting up {environment} (once)...", file=sys.stderr)
        set_up(sys.executable, "venv", "--clear", environment)
        set_up(python, "pip", "install", "--disable-pip-version-check", "-r", requirements)
        (environment / "ready").touch()
    return python


def set_up(python: object, *module_and_arguments: object) -> None:
    command = [str(word) for word in (python, "-I", "-m", *module_and_arguments)]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if done.returncode:
        sys.stderr.buffer.write(done.stdout + done.stderr)
        sys.exit("The set-up failed. It needs venv and pip, and access to packages.")


# -I keeps the current folder, which may be a stranger's project, off the import path.
command = [
    str(prepared_python()),
    "-I",
    "-X",
    "utf8",
    "-c",
    START,
    str(ROOT / "src"),
    *sys.argv[1:],
]
if WINDOWS:  # its exec does not wait for the new program
    sys.exit(subprocess.call(command))
os.execv(command[0], command)
