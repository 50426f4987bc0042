"""Finding and starting other programs: a host's, and the Python that hooks are to run."""

from __future__ import annotations

import functools
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from context_refresh.disk import pathnames

_OWN_PATH = "import sys; sys.version_info >= (3, 9) and print(sys.executable, end='')"


def find_program(name: str) -> str | None:
    """On Windows, `which` looks in the current folder first, and that may be a stranger's."""
    if not pathnames.WINDOWS:
        return shutil.which(name)
    folders = [Path(folder) for folder in os.get_exec_path() if Path(folder).is_absolute()]
    files = (folder / f"{name}{end}" for folder in folders for end in (".exe", ".cmd", ".bat"))
    return next((str(file) for file in files if os.path.isfile(file)), None)


def run_program(words: Sequence[str], **options: Any) -> subprocess.CompletedProcess[bytes]:
    if not (pathnames.WINDOWS and words[0].endswith((".cmd", ".bat"))):
        return subprocess.run(words, check=False, **options)
    # npm installs a host as a batch file. cmd.exe would act on & and % in a word, but does not
    # look into a variable's value between quotes.
    values = {f"CONTEXT_REFRESH_WORD_{number}": word for number, word in enumerate(words)}
    line = " ".join(f'"%{name}%"' for name in values)
    return subprocess.run(line, shell=True, env={**os.environ, **values}, check=False, **options)


@functools.cache
def direct_python() -> str | None:
    """Return the Python for hooks on Windows; None if CONTEXT_REFRESH_PYTHON names none."""
    chosen = os.environ.get("CONTEXT_REFRESH_PYTHON", "")
    if not chosen:  # not a virtual environment's, which goes with the package
        return Path(getattr(sys, "_base_executable", sys.executable)).as_posix()
    command = [find_program(chosen) or chosen, "-I", "-S", "-X", "utf8", "-c", _OWN_PATH]
    try:
        done = run_program(command, stdin=subprocess.DEVNULL, capture_output=True)
    except OSError:
        return None
    found = done.stdout.decode("utf-8", "replace")
    return Path(found).as_posix() if os.path.isfile(found) else None
