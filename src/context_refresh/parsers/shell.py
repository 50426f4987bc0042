"""Which files a command line of a POSIX shell or PowerShell names or changes, and where."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from context_refresh.parsers.command_line import GIT_OPTIONS, program_of, read_commands, script_of
from context_refresh.parsers.file_changes import changed_by
from context_refresh.parsers.runners import (
    is_one_of,
    skip_options,
)
from context_refresh.parsers.shell_syntax import Command

MAX_PATHS = 200

_MAX_PATH_LENGTH = 4096
_MOVES = ("--git-dir", "GIT_DIR=", "GIT_WORK_TREE=", "--chdir")
_NAME_NO_FILES = ("echo", "printf", "export", "unset", "set", "alias", "tr", "read", "which")
# Programs whose first operand is a script or a pattern, unless -e or -f gives that.
_SCRIPT_FIRST = ("sed", "gsed", "awk", "gawk", "jq", "grep", "egrep", "fgrep", "rg", "ag")
_GREP_OPTIONS = "-e -A -B -C -m --regexp --include --exclude --exclude-dir"
# Options whose value, the next word, is no file.
_TEXT_OPTIONS = {
    **dict.fromkeys(("grep", "egrep", "fgrep", "ag"), _GREP_OPTIONS),
    **dict.fromkeys(("sed", "gsed"), "-e --expression"),
    **dict.fromkeys(("awk", "gawk"), "-F -v -e"),
    **dict.fromkeys(("python", "python3", "py"), "-c -m"),
    **dict.fromkeys(("perl", "ruby"), "-e -E"),
    **dict.fromkeys(("wc", "ls", "du", "sort"), ""),
    "rg": _GREP_OPTIONS + " -g -t -T -r --glob --type --replace",
    "node": "-e -p --eval --print",
    "git": "-m --message --grep --author --format",
    "gh": "-t -b --title --body",
    "find": "-name -iname -path -ipath -regex -type -printf",
}


class _Folder(NamedTuple):
    path: str = ""  # from where the line starts
    is_known: bool = True  # it is not after `cd $DIR`


def paths(line: str, is_powershell: bool = False) -> list[str]:
    """Return the words that may name files, each once, as seen from where the line starts."""
    located = _located(read_commands(line, is_powershell))
    return _distinct(path for command, folder in located for path in _named(command, folder))


def changed_paths(line: str, is_powershell: bool = False) -> list[str]:
    """Return the paths that the line would write, move or delete, in the form of `paths`."""
    located = _located(read_commands(line, is_powershell))
    return _distinct(path for command, folder in located for path in _changed(command, folder))


def folders(found: Iterable[Command]) -> Iterator[str | None]:
    """Yield where each command works, from where the line starts; None if that can't be known."""
    for command, folder in _located(found):
        place = _git_call(command.words, folder)[2] if program_of(command) == "git" else folder
        opening = command.wrapped[: len(command.wrapped) - len(command.words)]
        is_moved = "-C" in opening or any(word.startswith(_MOVES) for word in command.wrapped)
        yield place.path if place.is_known and not is_moved else None


def _distinct(candidates: Iterable[str]) -> list[str]:
    found: dict[str, None] = {}
    for path in candidates:
        if path and len(path) <= _MAX_PATH_LENGTH and not path.startswith("/dev/"):
            found[path] = None
        if len(found) == MAX_PATHS:
            break
    return list(found)


def _located(found: Iterable[Command]) -> Iterator[tuple[Command, _Folder]]:
    """Yield each command in POSIX terms, with the folder that it runs in."""
    entered: list[tuple[tuple[int, ...], _Folder]] = [((), _Folder())]
    for command in found:
        if script_of(command):
            command.words = []
        if command.is_powershell:
            from context_refresh.parsers import powershell

            command = powershell.in_posix_terms(command)
        while command.scope[: len(entered[-1][0])] != entered[-1][0]:
            entered.pop()  # a `cd` ends with its subshell
        folder = entered[-1][1]
        if program_of(command) in ("cd", "pushd"):
            entered.append((command.scope, _enter(folder, command.words)))
        elif command.words == ["popd"] and len(entered) > 1:
            entered.pop()
        yield command, folder


def _named(command: Command, folder: _Folder) -> Iterator[str]:
    words, program = command.words, program_of(command)
    if words and "/" in words[0]:
        yield _join(folder.path, words[0])
    start, inner = 1, folder
    if program == "git":
        subcommand, start, inner = _git_call(words, folder)
        if subcommand == "grep":
            program = "grep"
    elif program in ("for", "select"):
        start = 3
    if program not in _NAME_NO_FILES:
        for word in _operands(program, words[start:]):
            yield _join(inner.path, word)
    for word in command.files:
        yield _join(folder.path, word)


def _changed(command: Command, folder: _Folder) -> Iterator[str]:
    program, start, inner = program_of(command), 1, folder
    if program == "[[":  # its > compares
        return
    if program == "git":
        subcommand, start, inner = _git_call(command.words, folder)
        program = f"git {subcommand}"
    arguments = changed_by(program, command.words[start:])
    for place, words in ((inner, arguments), (folder, command.outputs)):
        yield from (_join(place.path, w) for w in words if place.is_known or _is_absolute(w))


def _git_call(words: list[str], folder: _Folder) -> tuple[str, int, _Folder]:
    """Return git's subcommand, the index of its first argument, and the folder that it works in."""
    start = skip_options(words, 1, GIT_OPTIONS) + 1
    for option, value in zip(words, words[1:start]):
        if option == "-C":
            folder = _enter(folder, ["cd", value])
        elif option.startswith("--work-tree"):
            folder = folder._replace(is_known=False)
    return "".join(words[start - 1 : start]), start, folder


def _operands(program: str, arguments: list[str]) -> list[str]:
    text_options = _TEXT_OPTIONS.get(program, "-m --message").split()
    script_first = program in _SCRIPT_FIRST
    operands: list[str] = []
    words = iter(arguments)
    for word in words:
        if word == "--":
            operands.extend(words)
        elif word in ("-exec", "-execdir"):  # the rest is another program's
            break
        elif word.startswith("-"):
            if is_one_of(word, text_options):
                next(words, "")
            if program != "jq" and (
                is_one_of(word, ["-e", "-f"])
                or word.partition("=")[0] in ("--regexp", "--expression", "--file", "--files")
            ):
                script_first = False
        elif word or "sed" not in program:  # BSD sed writes -i ''
            operands.append(word)
    return operands[script_first:]


def _enter(folder: _Folder, words: list[str]) -> _Folder:
    """Return the folder after a `cd`; one that can't be known has the path of the line's start."""
    target = "".join(words[skip_options(words, 1, "") :][:1]) if words[1:] else "~"
    entered = _join(folder.path, target)
    if not _may_be_path(target) or len(entered) > _MAX_PATH_LENGTH:
        return _Folder(is_known=False)
    return _Folder(entered, folder.is_known or _is_absolute(target))


def _may_be_path(word: str) -> bool:
    return not (
        word in ("", "-", "{}", "[", "]", "]]", ";", "+", "=", "==", "!=", "!")
        or word.isdigit()
        or word.startswith(("$", "git@"))
        or len(word) > _MAX_PATH_LENGTH
        or any(sign in word for sign in ("://", "\n", "\0", "$(", "${"))
    )


def _is_absolute(word: str) -> bool:
    return word.startswith(("/", "~")) or word[1:3] in (":/", ":\\")


def _join(folder: str, word: str) -> str:
    """Return the word as a path from the folder, or "" if it is plainly not one."""
    if not _may_be_path(word):
        return ""
    if _is_absolute(word):
        return word
    for name in word.split("/"):
        parent, slash, last = folder.rpartition("/")
        if name == ".." and last not in ("", "..", "~"):
            folder = parent or slash
        elif name not in ("", "."):
            folder = f"{folder.rstrip('/')}/{name}" if folder else name
    return folder
