"""Paths and file calls without `os`, whose import costs a third of an interpreter start.

Every path in the product is absolute and written with forward slashes, on Windows too.
"""

from __future__ import annotations

import sys
import time

WINDOWS = sys.platform == "win32"
TYPE_CHECKING = False
if TYPE_CHECKING:
    import os as native
else:
    native = __import__("nt" if WINDOWS else "posix")

__all__ = ["native"]

_KIND, _FOLDER, _FILE, _LINK = 0o170000, 0o040000, 0o100000, 0o120000
BINARY: int = getattr(native, "O_BINARY", 0)
UNSETTLED = "?"
_RENAME_TRIES = 25


def variable(name: str) -> str:
    """Return an environment variable, or "" if it is not set."""
    if "os" in sys.modules or WINDOWS:
        import os

        return os.environ.get(name, "")
    raw: dict[bytes, bytes] = native.environ  # type: ignore[assignment]
    return raw.get(name.encode(), b"").decode(sys.getfilesystemencoding(), "surrogateescape")


def absolute(path: str, start: str = "") -> str:
    """Resolve `path` against `start`, or the working folder, without following links."""
    if WINDOWS:
        import ntpath

        path = ntpath.abspath(ntpath.join(_plain(start), _plain(path))).replace("\\", "/")
        return path.rstrip("/") if path.startswith("//") else path[0].upper() + path[1:]
    if not path.startswith("/"):
        path = f"{start or native.getcwd()}/{path}"
    kept: list[str] = []
    for name in path.split("/"):
        if name == "..":
            del kept[-1:]
        elif name and name != ".":
            kept.append(name)
    return "/" + "/".join(kept)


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
    if WINDOWS or any(map(is_link, upward(path))):
        import os.path

        try:
            return absolute(os.path.realpath(absolute(path) if WINDOWS else path))
        except OSError:  # on Windows, a drive or a server that does not answer
            pass
    return path


def top_of(path: str) -> str:
    """Return where an absolute path starts: `/`, `C:/` or `//server/share`."""
    if not WINDOWS:
        return "/"
    return "/".join(path.split("/")[:4]) if path.startswith("//") else path[: path.find("/") + 1]


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def basename(path: str) -> str:
    return path.rpartition("/")[2]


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


def home() -> str:
    found = variable("USERPROFILE" if WINDOWS else "HOME")
    if not found:
        import os.path

        found = os.path.expanduser("~")
    return absolute(found)


def _kind(path: str, follow: bool = True) -> int:
    try:
        return native.stat(path, follow_symlinks=follow).st_mode & _KIND
    except (OSError, ValueError):
        return 0


def exists(path: str) -> bool:
    """Tell whether anything has this name, a broken link included."""
    return _kind(path, follow=False) != 0


def is_link(path: str) -> bool:
    return _kind(path, follow=False) == _LINK


def is_file(path: str) -> bool:
    return _kind(path) == _FILE


def is_folder(path: str) -> bool:
    return _kind(path) == _FOLDER


def names_in(folder: str) -> list[str]:
    try:
        return sorted(native.listdir(folder))
    except OSError:
        return []


def stamp(path: str) -> str:
    """Return a value that changes whenever the file or folder does; "" if there is none."""
    try:
        found = native.stat(path)
    except (OSError, ValueError):
        return ""
    return f"{found.st_mtime_ns} {found.st_ctime_ns} {found.st_size} {found.st_ino}"


def settled_stamp(path: str) -> str:
    """Return the stamp, or UNSETTLED if another edit could still fall in the same clock tick."""
    found = stamp(path)
    if found:
        changed = int(found.split()[1])
        tick = 2_000_000_000 if changed % 1_000_000_000 == 0 else 12_000_000
        if 0 <= time.time_ns() - changed < tick:
            return UNSETTLED
    return found


def open_file(path: str) -> int:
    """Open a regular file for reading; a FIFO or a device raises OSError rather than blocks."""
    descriptor = native.open(path, native.O_RDONLY | getattr(native, "O_NONBLOCK", 0) | BINARY)
    if native.fstat(descriptor).st_mode & _KIND != _FILE:
        native.close(descriptor)
        raise OSError(0, "not a regular file")
    return descriptor


def read_bytes(path: str, limit: int = -1) -> bytes:
    with open(open_file(path), "rb") as file:
        if limit >= 0:  # a buffered read would allocate the whole limit
            limit = min(limit, native.fstat(file.fileno()).st_size + 1)
        return file.read(limit)


def write_private(path: str, data: bytes, append: bool = False) -> None:
    flags = native.O_WRONLY | native.O_CREAT | (native.O_APPEND if append else native.O_TRUNC)
    with open(native.open(path, flags | BINARY, 0o600), "wb") as file:
        file.write(data)


def replace_file(path: str, data: bytes) -> None:
    """Write a private file so that a reader, or a kill, never meets half of it."""
    draft = f"{parent(path)}/.{native.getpid()}.draft"
    try:
        write_private(draft, data)
        rename(draft, path)
    except OSError:
        remove(draft)
        raise


def rename(draft: str, path: str) -> None:
    """Put a finished file in another's place, which Windows refuses while that one is open."""
    for _ in range(_RENAME_TRIES):
        try:
            native.replace(draft, path)
            return
        except PermissionError:
            if not WINDOWS:
                raise
            time.sleep(0.01)
    # A viewer may keep it open for good, and writing to it is still allowed.
    write_private(path, read_bytes(draft))
    remove(draft)


def remove(path: str) -> None:
    try:
        native.unlink(path)
    except OSError:
        pass


def make_folder(path: str) -> None:
    """Create a private folder, and those above it that are missing."""
    if not is_folder(path):
        for step in reversed(upward(path)):
            try:
                native.mkdir(step, 0o700)
            except OSError:
                if not is_folder(step):
                    raise


def lock(descriptor: int) -> None:
    """Wait for an exclusive lock on the open file; closing it, or dying, releases the lock."""
    if sys.platform == "win32":
        import msvcrt

        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        except PermissionError:  # its blocking mode only tries again once a second
            import ctypes

            file, exclusive = ctypes.c_void_p(msvcrt.get_osfhandle(descriptor)), 2
            from_the_start = ctypes.create_string_buffer(32)  # an OVERLAPPED of zeros
            if not ctypes.windll.kernel32.LockFileEx(file, exclusive, 0, 1, 0, from_the_start):
                raise ctypes.WinError() from None
    else:
        native.lockf(descriptor, native.F_LOCK, 0)
