"""Keeping a host under test away from the network and from the user's own tools."""

from __future__ import annotations

import os
import shutil
import socket
import struct
import sys
from pathlib import Path

WINDOWS = sys.platform == "win32"


def clean_path() -> str:
    """Return a PATH with this Python, Node, git and the system's tools."""
    tools = [sys.executable, *filter(None, map(shutil.which, ("node", "git", "sh")))]
    folders = [str(Path(tool).parent) for tool in tools]
    system = [os.path.dirname(os.environ["COMSPEC"])] if WINDOWS else ["/usr/bin", "/bin"]
    return os.pathsep.join(dict.fromkeys([*folders, *system]))


def system_variables() -> dict[str, str]:
    """Return what programs on Windows need of the environment, none of it the user's own."""
    names = ("SYSTEMROOT", "SYSTEMDRIVE", "COMSPEC", "PATHEXT", "OS") if WINDOWS else ()
    return {name: os.environ[name] for name in names if name in os.environ}


def loopback_up() -> None:
    """Bring up `lo`, which starts down in a new Linux network namespace."""
    if sys.platform != "linux":
        return
    import fcntl

    get_flags, set_flags, up, ifreq = 0x8913, 0x8914, 1, struct.Struct("16sH22x")
    with socket.socket() as sock:
        flags = ifreq.unpack(fcntl.ioctl(sock, get_flags, ifreq.pack(b"lo", 0)))[1]
        if not flags & up:
            fcntl.ioctl(sock, set_flags, ifreq.pack(b"lo", flags | up))
