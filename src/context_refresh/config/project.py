"""Finding the project that a folder belongs to."""

from __future__ import annotations

import os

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
    git_folder, checkout = _git_folders(root) if top else ("", root)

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
        homes=homes,
        user_folder=user_folder,
        head=head,
        ignores_case=spelling.ignores_case(root),
    )


def _real(path: str) -> str:
    return spelling.as_stored(pathnames.resolve(pathnames.absolute(path)))


def _git_folders(root: str) -> tuple[str, str]:
    """Return git's own folder for this working tree, and the main checkout."""
    marker = pathnames.absolute(".git", root)
    if os.path.isdir(marker):
        return marker, root
    pointer = _first_line(marker)
    if not pointer.startswith("gitdir:"):
        return "", root
    git_folder = _real(pathnames.absolute(pointer[len("gitdir:") :].strip(), root))
    common = pathnames.parent(pathnames.parent(git_folder))
    # An unpacked archive can hold any .git file; only a real worktree is pointed back at.
    back = _real(pathnames.absolute(_first_line(f"{git_folder}/gitdir"), git_folder))
    is_worktree = back == marker and os.path.basename(common) == ".git"
    return git_folder, pathnames.absolute("..", common) if is_worktree else root


def read_branch(project: Project) -> str:
    """Return the branch that is checked out; "" outside git and in a detached state."""
    return _first_line(project.head).partition("ref: refs/heads/")[2]


def _first_line(path: str) -> str:
    try:
        return fileio.read_bytes(path, 4096).decode("utf-8", "replace").partition("\n")[0].strip()
    except (OSError, ValueError):
        return ""
