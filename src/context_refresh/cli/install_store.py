"""What installs keep in the data folder: a copy of the plugin, and a record of each."""

from __future__ import annotations

import json
import os
import re
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from context_refresh.cli.saving import save_like_before
from context_refresh.disk import bare, pathnames, places
from context_refresh.parsers.fields import list_at, number_at, text_at
from context_refresh.setups.plan import PLUGIN, SetupError, peek

FORMAT = 1
_PLUGIN_PARTS = (
    "plugin.json", ".claude-plugin", ".codex-plugin", ".plugin", "hooks", "skills", "agents",
    "context", "schema", "LICENSE", "README.md",
    # So that a notice can name a command that works.
    "scripts/context-refresh", "scripts/context-refresh.py", "scripts/context-refresh.cmd",
    "scripts/environment.sh", "scripts/requirements.txt",
)  # fmt: skip
_MEMORY_FILE = re.compile(r"[\w-]+-[0-9a-f]{16}\.(sqlite\b.*|changed|withheld)")
_CACHE = re.compile(r"bytecode|[0-9a-f]{16}")

# host, project ("" for the user scope), settings, changes, made, status_line, from_elsewhere,
# and on Windows, python
Install = dict[str, Any]


def folder() -> Path:
    return Path(places.data_root(), f"{PLUGIN}-installs")


def plugin_copy() -> Path:
    return folder() / "plugin"


def copied_version() -> str:
    return text_at(peek(plugin_copy() / "plugin.json"), "version")


def copy_plugin(rewritten: Mapping[str, str]) -> None:
    """Lay the plugin out as a checkout has it, where no upgrade or move of the package reaches."""
    source, package = Path(places.plugin_root()), Path(__file__).resolve().parents[1]
    draft, old = (folder() / f".{name}-{os.getpid()}" for name in ("draft", "old"))
    skipped = shutil.ignore_patterns("__pycache__", "plugin")
    Path(places.data_root()).mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        shutil.copytree(package, draft / "src" / package.name, ignore=skipped)
        for name in _PLUGIN_PARTS:
            if (source / name).is_dir():
                shutil.copytree(source / name, draft / name, ignore=skipped)
            else:
                (draft / name).parent.mkdir(exist_ok=True)
                shutil.copy(source / name, draft / name)
        for path in draft.rglob("*"):  # the package may be in a read-only store
            path.chmod(path.stat().st_mode | 0o200)
        for name, text in rewritten.items():
            (draft / name).write_bytes(text.encode())
        try:
            if plugin_copy().exists():
                plugin_copy().rename(old)
            draft.rename(plugin_copy())
        except PermissionError:
            if not pathnames.WINDOWS:
                raise
            # Windows renames no folder while a hook, an editor or a scanner has a file open in it.
            shutil.copytree(draft, plugin_copy(), dirs_exist_ok=True)
    finally:
        for leftover in (draft, old):
            shutil.rmtree(leftover, ignore_errors=True)


def read_installs() -> list[Install]:
    path = folder() / "installs.json"
    stored = peek(path)
    if number_at(stored, "format") > FORMAT:
        raise SetupError(f"{path}: a newer release wrote it.\nFix: upgrade context-refresh")
    installs = list_at(stored, "installs")
    fields = {"host", "project", "settings", "changes", "made", "status_line", "from_elsewhere"}
    is_sound = all(isinstance(install, dict) and fields <= set(install) for install in installs)
    if path.exists() and not (number_at(stored, "format") and is_sound):
        raise SetupError(f"{path}: damaged.\nFix: delete it, and install again")
    return installs


def write_installs(installs: list[Install]) -> None:
    """Save the records. With the last of them, the copy goes too."""
    if installs:
        text = json.dumps({"format": FORMAT, "installs": installs}, indent=2)
        save_like_before(folder() / "installs.json", text + "\n")
    else:
        shutil.rmtree(folder(), ignore_errors=True)


def state_and_memory() -> list[Path]:
    """Return what the hooks have stored. Either root may be a folder that the user shares."""
    state, data = Path(bare.state_root()), Path(places.data_root())
    found = [path for path in data.glob("*") if _MEMORY_FILE.fullmatch(path.name)]
    found += [
        path
        for path in state.glob("conversations/*")
        if any((path / name).is_file() for name in ("lock", "ledger.json", "nopython"))
    ]
    found += [path for path in state.glob("cache/*") if _CACHE.fullmatch(path.name)]
    found += [path for path in state.glob("relay/*") if _is_relay(path)]
    return found + [path for path in (state / "fault.log", state / "python") if _is_note(path)]


def _is_relay(path: Path) -> bool:
    ours = re.compile(r"gate|tickets|unguarded|nopython|\d+\.(\d|done)|\.\d+\.draft")
    return path.is_dir() and all(ours.fullmatch(entry.name) for entry in path.iterdir())


def _is_note(path: Path) -> bool:
    """The launcher's `python` is two lines of text, not a program."""
    return path.is_file() and not path.is_symlink() and not path.stat().st_mode & 0o111


def erase(paths: list[Path]) -> None:
    for path in paths:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()
    state = Path(bare.state_root())
    shelves = [state / name for name in ("conversations", "cache", "relay")]
    remove_if_empty([*shelves, state, Path(places.data_root())])


def remove_if_empty(folders: list[Path]) -> None:
    for path in folders:
        with suppress(OSError):
            path.rmdir()
