"""What PowerShell's commands mean: their other names, and which of their words are files."""

from __future__ import annotations

import re
from collections.abc import Callable

from context_refresh.parsers import cmd_syntax, powershell_syntax
from context_refresh.parsers.powershell_syntax import COMMA
from context_refresh.parsers.shell_syntax import Command

_EXTENSION = re.compile(r"\.(?:exe|com|cmd|bat|ps1)\Z")
_CMDLET = re.compile(
    r"(?:add|clear|compare|compress|convert|convertfrom|convertto|copy|expand|export|foreach|format"
    r"|get|import|install|invoke|join|measure|move|new|out|pop|publish|push|read|remove|rename"
    r"|resolve|restart|select|set|sort|split|start|stop|tee|test|uninstall|where|write)-[a-z]+"
    r"|\[io\.file\]::\w+"
)
_PROVIDER = re.compile(r"\w{2,}:")  # Env:PATH and HKLM:\Software are not files
_WRITING_METHOD = re.compile(r"\[io\.file\]::(?:write|append|create|delete|move|replace)")

# Each cmdlet's parameters by position, and its aliases.
_CMDLETS = {
    "add-content": ("path value", "ac"),
    "clear-content": ("path", "clc"),
    "copy-item": ("path destination", "cp copy cpi"),
    "export-csv": ("path", "epcsv"),
    "foreach-object": ("", "foreach %"),
    "get-childitem": ("path", "ls dir gci"),
    "get-content": ("path", "cat gc type"),
    "get-filehash": ("path", ""),
    "get-item": ("path", "gi"),
    "import-csv": ("path", "ipcsv"),
    "invoke-expression": ("command", "iex"),
    "invoke-restmethod": ("", "irm"),
    "invoke-webrequest": ("", "iwr"),
    "move-item": ("path destination", "mv move mi"),
    "new-item": ("path", "ni"),
    "out-file": ("path", ""),
    "pop-location": ("", "popd"),
    "push-location": ("path", "pushd"),
    "remove-item": ("path", "rm del erase rd ri rmdir"),
    "rename-item": ("path newname", "ren rni"),
    "select-object": ("", "select"),
    "select-string": ("pattern path", "sls"),
    "set-content": ("path value", ""),
    "set-location": ("path", "cd chdir sl"),
    "start-process": ("path argumentlist", "start saps"),
    "stop-process": ("", "kill spps"),
    "tee-object": ("path", "tee"),
    "test-path": ("path", ""),
    "where-object": ("", "where ?"),
    "write-output": ("", "echo write"),
}
_ALIASES = {alias: name for name, (_, aliases) in _CMDLETS.items() for alias in aliases.split()}
_POSIX_NAMES = {
    _ALIASES[name]: name
    for name in ("cat", "cd", "cp", "echo", "kill", "ls", "mv", "popd", "pushd", "rm", "tee")
}
_WRITERS = """add-content clear-content export-csv move-item new-item out-file remove-item
    set-content tee-object"""
_SWITCHES = """allmatches append asbytestream casesensitive confirm debug directory file force
    hidden list noclobber nonewline nonewwindow notmatch notypeinformation passthru quiet raw
    recurse rf simplematch usebasicparsing verbose wait whatif"""
# Parameters whose value is wanted, and what they are called here. Any start of a name will do.
_PARAMETERS = {
    **dict.fromkeys(("path", "literalpath", "lp", "pspath", "filepath"), "path"),
    **dict.fromkeys(("destination", "destinationpath"), "destination"),
    **dict.fromkeys(("argumentlist", "args"), "argumentlist"),
    **dict.fromkeys(("itemtype", "type"), "itemtype"),
    **{name: name for name in ("command", "name", "newname", "outfile", "pattern", "value")},
}
_SURPLUS = "..."  # stands for an argument that no parameter takes
_SHELL_OPTIONS = """configurationname ep executionpolicy inputformat outputformat settingsfile
    version wd windowstyle workingdirectory"""


def program(word: str) -> str:
    """Return the bare name of what a command's first word runs; "" if a variable decides that."""
    name = _file_name(word)
    return "" if "$" in name else _EXTENSION.sub("", name)


def names_of(word: str) -> list[str]:
    """Return the names by which a pattern may call it: `del` is `remove-item` and `rm` too."""
    cmdlet = _cmdlet(word)
    names = [program(word), _file_name(word), cmdlet, _POSIX_NAMES.get(cmdlet, "")]
    return list(dict.fromkeys(filter(None, names)))


def is_cmdlet(word: str) -> bool:
    return bool(_cmdlet(word))


def in_posix_terms(command: Command) -> Command:
    """Return a command with forward slashes that names and changes the same files and folder."""
    words = [word.replace("\\", "/") for word in command.words]
    if words and (cmdlet := _cmdlet(words[0])):
        words = _as_posix(cmdlet, _bind(words))
    plain = Command(command.scope, is_powershell=True)
    plain.words = [word.replace(COMMA, ",") for word in words]
    plain.files = [file.replace("\\", "/") for file in command.files]
    plain.outputs = [file.replace("\\", "/") for file in command.outputs]
    return plain


def _as_posix(cmdlet: str, given: dict[str, str]) -> list[str]:
    """Here `cat` stands for any cmdlet that only names its files, and `tee` for one that writes."""
    files = _files(cmdlet, given)
    if cmdlet.endswith("-location") and cmdlet in _CMDLETS:
        return ["popd"] if cmdlet == "pop-location" else [_POSIX_NAMES[cmdlet], "--", *files]
    if given.get("whatif", "$false").lower() != "$false" or not files:
        return ["cat", "--", *files]
    if cmdlet == "rename-item" and "newname" in given:
        folder, slash, _ = files[0].rpartition("/")
        return ["mv", "-T", "--", files[0], folder + slash + given["newname"].rpartition("/")[2]]
    if cmdlet in ("copy-item", "move-item") and given.get("destination") == files[-1]:
        # Git Bash's `cp a b c` and `cp -t c a b` may be read as PowerShell, and b is only read.
        if _SURPLUS in given or "itemtype" in given:
            return ["cat", "--", *files]
        return [_POSIX_NAMES[cmdlet] if "path" in given else "tee", "--", *files]
    is_folder = given.get("itemtype", "").lower().startswith("d")
    is_writer = cmdlet in _WRITERS.split() or _WRITING_METHOD.match(cmdlet)
    is_download = files == [given.get("outfile")]
    return ["tee" if (is_writer and not is_folder) or is_download else "cat", "--", *files]


def script_of(
    words: list[str],
) -> tuple[str, Callable[[str, tuple[int, ...]], list[Command]]] | None:
    """Return the text that the command has a Windows shell run, and that shell's parser."""
    name, cmdlet = program(words[0]), _cmdlet(words[0])
    if name in ("pwsh", "powershell"):
        start = _script_start(name, words)
        return (" ".join(words[start:]), powershell_syntax.parse) if start else None
    if name == "cmd":
        for index, word in enumerate(words):
            if word.lower() in ("/c", "/k", "//c"):  # Git Bash needs the slash doubled
                return _for_cmd(words[index + 1 :]), cmd_syntax.parse
    elif cmdlet == "invoke-expression":
        return _bind(words).get("command", ""), powershell_syntax.parse
    elif cmdlet == "start-process" and "path" in (given := _bind(words)):
        arguments = given.get("argumentlist", "").replace(COMMA, " ")
        return f'"{given["path"]}" {cmd_syntax.escaped(arguments)}', cmd_syntax.parse
    return None


def _script_start(shell: str, words: list[str]) -> int:
    """Return the index of the first word after -Command, or 0 if it runs a file or nothing."""
    index = 1
    while index < len(words) and words[index].startswith("-"):
        option = words[index].lstrip("-").lower()
        if "command".startswith(option):
            return index + 1
        if "file".startswith(option) or "encodedcommand".startswith(option):
            return 0
        index += 2 if any(name.startswith(option) for name in _SHELL_OPTIONS.split()) else 1
    return index if shell == "powershell" and index < len(words) else 0  # there, it is the default


def _for_cmd(words: list[str]) -> str:
    if len(words) == 1:
        return words[0]
    return " ".join(f'"{word}"' if " " in word else word for word in words)


def _file_name(word: str) -> str:
    return word.replace("\\", "/").rpartition("/")[2].lower()


def _cmdlet(word: str) -> str:
    """Return the cmdlet that a command's first word names, or "" for a program or a script."""
    name = word.lower()
    return _ALIASES.get(name) or (name if _CMDLET.fullmatch(name) else "")


def _bind(words: list[str]) -> dict[str, str]:
    """Return a cmdlet's arguments by parameter. An unknown parameter is taken to have a value."""
    given: dict[str, str] = {}
    positional = []
    arguments = iter(words[1:])
    for word in arguments:
        if not (word.startswith("-") and word[1:2].isalpha()):
            positional.append(word)
            continue
        written, colon, value = word[1:].partition(":")
        written = written.lower()
        if switch := next((name for name in _SWITCHES.split() if name.startswith(written)), ""):
            given[switch] = value
        else:
            known = (ours for name, ours in _PARAMETERS.items() if name.startswith(written))
            given[next(known, written)] = value if colon and value else next(arguments, "")
    cmdlet = _cmdlet(words[0])
    by_position = "path" if cmdlet.startswith("[") else _CMDLETS.get(cmdlet, ("", ""))[0]
    unfilled = [name for name in by_position.split() if name not in given]
    given.update(zip([*unfilled, _SURPLUS], positional))
    return given


def _files(cmdlet: str, given: dict[str, str]) -> list[str]:
    if cmdlet == "new-item" and "name" in given:
        return [f"{given.get('path', '.')}/{given['name']}"]
    lists = [given[name] for name in ("path", "destination", "outfile") if name in given]
    return [path for paths in lists for path in paths.split(COMMA) if not _PROVIDER.match(path)]
