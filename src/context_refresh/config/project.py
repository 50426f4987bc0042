"""Finding the project that a folder belongs to."""

from __future__ import annotations

import os
import re
from itertools import accumulate

from context_refresh.disk import fileio, pathnames, places, spelling
from context_refresh.model import Project


def find_project(folder: str) -> Project:
    """Return the project, with its folders spelt as they are on the disk."""
    start = _real(folder)
    home, user_folder = pathnames.resolve(pathnames.home()), places.user_folder()
    # The home folder is a project only for a conversation that starts in it.
    steps = [step for step in pathnames.upward(start) if spelling.within(home, step) is None]
    if pathnames.WINDOWS and start == pathnames.top_of(start):  # and so is the root of home's drive
        steps = [start]
    marked = [
        step
        for step in steps
        if os.path.isdir(f"{step}/.claude") and not spelling.is_same(f"{step}/.claude", user_folder)
    ]
    top = next((step for step in steps if os.path.lexists(f"{step}/.git")), "")
    root = top or (marked[0] if marked else start)
    git_folder = _git_folder(root) if top else ""
    common = _common_folder(root, git_folder)
    checkout = pathnames.absolute("..", common) if os.path.basename(common) == ".git" else root

    # Every folder down to the start counts, so that a .claude/ made later is noticed.
    homes = [step for step in reversed(steps) if pathnames.within(step, root) is not None]
    homes = [step for step in homes if not spelling.is_same(f"{step}/.claude", user_folder)]
    has_own = any(os.path.lexists(f"{root}/.claude/{name}") for name in ("context", "config.json"))
    if checkout != root and not has_own:
        homes = [checkout, *homes]
    head = f"{git_folder}/HEAD" if git_folder else ""
    return Project(
        root=root,
        start=start,
        checkout=checkout,
        repository=_repository(common) if common and checkout == root else checkout,
        homes=homes,
        user_folder=user_folder,
        head=head,
        ignores_case=spelling.ignores_case(root),
    )


def is_in_another_repository(folder: str, root: str) -> bool:
    """Tell whether a folder, given from the root, is in a worktree or a clone that lies there."""
    steps = accumulate(filter(None, folder.split("/")), lambda above, name: f"{above}/{name}")
    is_marked = (os.path.lexists(f"{root}/{step}/.git") for step in steps)
    return folder.startswith(".claude/worktrees/") or any(is_marked)


def _real(path: str) -> str:
    return spelling.as_stored(pathnames.resolve(pathnames.absolute(path)))


def _git_folder(root: str) -> str:
    """Return git's own folder for this working tree."""
    marker = pathnames.absolute(".git", root)
    if os.path.isdir(marker):
        return marker
    key, _, pointer = _first_line(marker).partition(":")
    return _real(pathnames.absolute(pointer.strip(), root)) if key == "gitdir" else ""


def _common_folder(root: str, git_folder: str) -> str:
    """Return the git folder that a linked worktree shares with the others; "" for any other."""
    if os.path.basename(pathnames.parent(git_folder)) != "worktrees":
        return ""
    # An unpacked archive can hold any .git file; only a real worktree is pointed back at.
    back = _real(pathnames.absolute(_first_line(f"{git_folder}/gitdir"), git_folder))
    common = pathnames.absolute("../..", git_folder)
    is_real = back == pathnames.absolute(".git", root) and pathnames.within(common, root) is None
    return common if is_real and os.path.lexists(f"{common}/HEAD") else ""


def _repository(common: str) -> str:
    """Return the folder whose .git file names this one, as a submodule's does; or else this one."""
    named = re.findall(r"(?m)^\s*worktree = (.+?)\s*$", _start_of(f"{common}/config"))
    folders = (_real(pathnames.absolute(path, common)) for path in ("..", *named))
    return next((folder for folder in folders if _git_folder(folder) == common), common)


def read_branch(project: Project) -> str:
    """Return the branch that is checked out; "" outside git and in a detached state."""
    return _first_line(project.head).partition("ref: refs/heads/")[2]


def _first_line(path: str) -> str:
    return _start_of(path).partition("\n")[0].strip()


def _start_of(path: str) -> str:
    try:
        return fileio.read_bytes(path, 4096).decode("utf-8", "replace")
    except (OSError, ValueError):
        return ""
