"""The few system calls that the door needs, without `os`: its import costs a fifth of a start."""

import sys

WINDOWS = sys.platform == "win32"

if sys.platform == "win32":
    import os as system
else:
    import posix as system

__all__ = ["system"]


def variable(name: str) -> str:
    if sys.platform == "win32":
        return system.environ.get(name, "")
    value = system.environ.get(name.encode(), b"")
    return value.decode(sys.getfilesystemencoding(), "surrogateescape")


def is_disabled() -> bool:
    return variable("CONTEXT_REFRESH_DISABLE") not in ("", "0", "false", "no", "off")


def state_root() -> str:
    """Return the folder for conversations' state. The launchers find the same one."""
    chosen = variable("CONTEXT_REFRESH_STATE_DIR")
    temp = variable("TMPDIR") or (WINDOWS and variable("TEMP")) or "/tmp"
    root = chosen or f"{temp}/context-refresh-{variable('USER') or variable('USERNAME') or 'user'}"
    if root.startswith("/") and not WINDOWS:
        return root.replace("//", "/").rstrip("/")
    from context_refresh.disk import pathnames

    return pathnames.from_home(root, pathnames.home())


def conversation_folder(session: str) -> str:
    return f"{state_root()}/conversations/{file_name(session)}"


def file_name(identifier: str) -> str:
    """Return a host's id of a conversation or an agent in a form that any file system takes."""
    if len(identifier) <= 80 and identifier.isascii() and identifier.replace("-", "").isalnum():
        return identifier
    from hashlib import sha256

    return sha256(identifier.encode("utf-8", "replace")).hexdigest()[:16]


def stamp(path: str) -> str:
    """Return a value that changes whenever the file or folder does; "" if there is none."""
    try:
        found = system.stat(path)
    except (OSError, ValueError):
        return ""
    return f"{found.st_mtime_ns} {found.st_ctime_ns} {found.st_size} {found.st_ino}"


def open_file(path: str) -> int:
    """Open a regular file for reading; a FIFO or a device raises OSError rather than blocks."""
    flags = getattr(system, "O_NONBLOCK", 0) | getattr(system, "O_BINARY", 0)
    descriptor = system.open(path, system.O_RDONLY | flags)
    if system.fstat(descriptor).st_mode & 0o170000 != 0o100000:
        system.close(descriptor)
        raise OSError(0, "not a regular file")
    return descriptor


def private(path: str, flags: int) -> int:
    """An `opener` for `open`, which makes files that only their owner can read."""
    return system.open(path, flags, 0o600)


def exists(path: str) -> bool:
    """Tell whether the name is taken, even by a link to nothing."""
    try:
        system.lstat(path)
    except (OSError, ValueError):
        return False
    return True


def is_local_path(text: str) -> bool:
    """Tell whether the text could be an absolute path that no other server has to look up."""
    head = text[:3].replace("\\", "/")
    is_absolute = head[1:] == ":/" or (head[:1] == "/" and head[:2] != "//")
    return is_absolute and len(text) < 1000


def is_own(folder: str) -> bool:
    """In a shared temp folder, another user could have made it. On Windows, that is not shared."""
    if sys.platform == "win32":
        return True
    return {system.stat(folder).st_uid, system.lstat(folder).st_uid} == {system.geteuid()}


def make_folder(path: str) -> None:
    """Create a private folder. `os.makedirs` would leave those above it open to others."""
    above = path.rpartition("/")[0]
    if above and not stamp(f"{above}/"):
        make_folder(above)
    try:
        system.mkdir(path, 0o700)
    except FileExistsError:
        if system.stat(path).st_mode & 0o170000 != 0o040000:
            raise


def lock(path: str) -> int:
    """Wait for an exclusive lock on a file. Closing the descriptor, or dying, releases it."""
    descriptor = private(path, system.O_RDWR | system.O_CREAT)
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
        system.lockf(descriptor, system.F_LOCK, 0)
    return descriptor
