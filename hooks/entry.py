"""Starts a hook or the status line. Arguments: HOST EVENT ROLE, as for launch.sh.

A quiet event loads some thirty small modules, and the general import machinery would spend more
on finding them than the event spends on its work. So the package's modules, and they alone, get
an `__import__` that goes straight to the usual bytecode file.
"""

import builtins
import gc
import marshal
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from os import stat_result
    from types import ModuleType
    from typing import Any

PACKAGE = "context_refresh"

system = __import__("nt" if sys.platform == "win32" else "posix")
machinery = sys.modules["_frozen_importlib_external"]
Module = type(sys)
plugin = __file__[: -len("/hooks/entry.py")]
# In a wheel, the plugin's folder is inside the package.
source = plugin + ("/src" if system.access(f"{plugin}/src", system.F_OK) else "/../..")


def read_code(name: str, file: str, stat: "stat_result") -> "Any":
    folder, _, base = file.rpartition("/")
    cached = f"{folder}/__pycache__/{base[:-3]}.{sys.implementation.cache_tag}.pyc"
    source_id = (int(stat.st_mtime) & 0xFFFFFFFF | stat.st_size << 32).to_bytes(8, "little")
    try:
        with open(cached, "rb", buffering=0) as bytecode:
            data = bytecode.read()
        if data[:16] == machinery.MAGIC_NUMBER + b"\0\0\0\0" + source_id:
            return marshal.loads(data[16:])
    except (OSError, EOFError, ValueError):
        pass
    return machinery.SourceFileLoader(name, file).get_code(name)  # compiles and caches it


def load(name: str) -> "ModuleType":
    if name in sys.modules:
        return sys.modules[name]
    parent_name, _, last = name.rpartition(".")
    parent = load(parent_name) if parent_name else None
    stem = f"{source}/{name.replace('.', '/')}"
    module = Module(name)
    try:
        file, stat = f"{stem}.py", system.stat(f"{stem}.py")
    except FileNotFoundError:
        file, stat = f"{stem}/__init__.py", system.stat(f"{stem}/__init__.py")
        module.__path__ = [stem]
    vars(module).update(__file__=file, __builtins__=own_builtins)
    code = read_code(name, file, stat)
    sys.modules[name] = module
    exec(code, vars(module))
    if parent:
        setattr(parent, last, module)
    return module


def quick_import(
    name: str, scope: "Any" = None, names: "Any" = None, fromlist: "Any" = (), level: int = 0
) -> "ModuleType":
    if name == "__future__":  # the compiler has already done all that it asks for
        return future
    if not name.startswith(PACKAGE):
        return builtins.__import__(name, scope, names, fromlist, level)
    module = load(name)
    for wanted in fromlist or ():
        if wanted != "*" and not hasattr(module, wanted):
            load(f"{name}.{wanted}")
    return module if fromlist else sys.modules[PACKAGE]


future = Module("__future__")
vars(future)["annotations"] = None
own_builtins = {**vars(builtins), "__import__": quick_import}

gc.disable()  # the process is too short-lived to gain from it
switch = load(f"{PACKAGE}.base.system").variable("CONTEXT_REFRESH_DISABLE")
if switch in ("", "0", "false", "no", "off"):  # on Windows there may be no launcher to ask this
    load(f"{PACKAGE}.{'statusline' if sys.argv[1] == 'statusline' else 'hook'}").main()
