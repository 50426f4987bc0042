"""Every path in the product is absolute and written with forward slashes, on Windows too."""

from __future__ import annotations

import ntpath
import os
import posixpath
import sys

WINDOWS = sys.platform == "win32"


def absolute(path: str, start: str = "") -> str:
    """Resolve `path` against `start`, or the working folder, without following links."""
    if not WINDOWS:
        return "/" + posixpath.abspath(posixpath.join(start, path)).lstrip("/")
    path = ntpath.abspath(ntpath.join(_plain(start), _plain(path))).replace("\\", "/")
    return path.rstrip("/") if path.startswith("//") else path[0].upper() + path[1:]


def _plain(path: str) -> str:
    """Return a Windows path that starts with its drive or its server, however those are written."""
    if path[:1] == "/" and path[1:2].isalpha() and path[2:3] in ("", "/"):
        return f"{path[1]}:/{path[3:]}"  # as Git Bash writes a drive
    path = path.replace("\\", "/")
    if path[:8].upper() == "//?/UNC/":
        return f"//{path[8:]}"
    return path[4:] if path.startswith(("//?/", "//./")) and path[5:6] == ":" else path


def resolve(path: str) -> str:
    """Return the path with its links followed."""
    try:
        return path and absolute(os.path.realpath(absolute(path) if WINDOWS else path))
    except (OSError, ValueError):  # no possible name or, on Windows, a server that does not answer
        return path


def home() -> str:
    return absolute(os.path.expanduser("~"))


def from_home(path: str, start: str) -> str:
    """Resolve a path that may open with `~/`."""
    return absolute(home() + path[1:] if path[:2] == "~/" else path, start)


def top_of(path: str) -> str:
    """Return where an absolute path starts: `/`, `C:/` or `//server/share`."""
    if not WINDOWS:
        return "/"
    return "/".join(path.split("/")[:4]) if path.startswith("//") else path[: path.find("/") + 1]


def parent(path: str) -> str:
    """Return the folder with no slash at its end, even if it is a root."""
    return path.rpartition("/")[0]


def upward(path: str) -> list[str]:
    """Return the path and the folders above it, nearest first.

    They end before `/`, but with a drive's root or a share, since those can hold a project.
    """
    steps, top = [], top_of(path)
    while "/" in path and len(path) > len(top):
        steps.append(path)
        path = parent(path)
    return [*steps, top] if len(top) > 1 else steps


def within(path: str, folder: str) -> str | None:
    """Return `path` relative to `folder` ("" for the folder itself), or None if it is outside."""
    prefix = folder.rstrip("/") + "/"
    return path[len(prefix) :].lstrip("/") if (path + "/").startswith(prefix) else None
