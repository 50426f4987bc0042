"""What a command line of a POSIX shell or PowerShell runs, and which files it names or changes.

PowerShell's reader needs `re`, so it is imported only for a command that is PowerShell's.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from context_refresh.parsers.file_changes import changed_by
from context_refresh.parsers.globs import wildcard
from context_refresh.parsers.runners import (
    guessed_layers,
    is_one_of,
    layers,
    program_in,
    skip_options,
    unwrapped,
)
from context_refresh.parsers.shell_syntax import Command, parse

Parser = Callable[[str, tuple[int, ...]], list[Command]]

MAX_PATHS = 200

_MAX_PATH_LENGTH = 4096
_MAX_COMMANDS = 200  # that a pattern is tried on
_MAX_COMPARED = 2000  # characters of each
_MAX_SHELLS_IN_SHELLS = 4
_MAX_INNER_TEXT = 50_000  # each inner shell has its own limit of steps, so past this none is read
_SHELLS = ("sh", "bash", "zsh", "dash", "ksh")
_WINDOWS_SHELLS = ("pwsh", "powershell", "cmd")
_GIT_OPTIONS = "-C -c --git-dir --work-tree --namespace --config-env"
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


class Step:
    """One command of a line, in each form that a pattern may match."""

    def __init__(self, command: Command) -> None:
        self.text = command.text  # as written; "" if that is not known
        self.folder: str | None = ""  # from where the line starts; None if it can't be known
        self._as_written: list[str] = []
        self._with_lower_program: list[str] = []
        self._all_lower: list[str] = []
        self._innermost: list[str] = []
        for words in layers(command.wrapped):
            self._innermost = words
            layer = Command(command.scope, command.is_powershell)
            layer.words = words
            if as_run := _as_run(layer):
                self._note(layer, " ".join(["", *as_run[1:]])[:_MAX_COMPARED])

    def _note(self, command: Command, arguments: str) -> None:
        if not command.is_powershell:
            self._as_written.append(_program_of(command) + arguments)
            return
        from context_refresh.parsers import powershell

        lines = [name + arguments for name in powershell.names_of(command.words[0])]
        if powershell.is_cmdlet(command.words[0]):
            self._all_lower += [line.lower() for line in lines]
        else:  # `git branch -d` is not `git branch -D`
            self._as_written += lines
            self._with_lower_program += lines

    @property
    def forms(self) -> list[str]:
        return self._as_written + self._all_lower

    def may_start(self, pattern: str) -> bool:
        """One word proves little: `pip install pytest` runs no test."""
        program = pattern.partition(" ")[0].rstrip("*")
        return any(
            wildcard(pattern, " ".join(words)[:_MAX_COMPARED])
            for words, is_announced in guessed_layers(self._innermost)
            if words[0].partition(" ")[0] == program
            if is_announced or " " in pattern.rstrip(" *")
        )

    def matches(self, pattern: str) -> bool:
        if any(wildcard(pattern, line) for line in self._as_written):
            return True
        program, space, arguments = pattern.partition(" ")
        trials = (
            (program.lower() + space + arguments, self._with_lower_program),
            (pattern.lower(), self._all_lower),
        )
        return any(wildcard(wanted, line) for wanted, lines in trials for line in lines)


class CommandLine:
    """A line that is read once, for any number of patterns."""

    def __init__(self, line: str, is_powershell: bool = False) -> None:
        self._whole = line.strip()[:_MAX_COMPARED]
        self._is_powershell = is_powershell
        found = list(_read(line, is_powershell))
        self.is_whole = len(found) <= _MAX_COMMANDS and not any(it.is_cut for it in found)
        self.steps = [Step(command) for command in found[:_MAX_COMMANDS]]
        for step, (command, folder) in zip(self.steps, _located(found)):
            place = _git_call(command.words, folder)[2] if _program_of(command) == "git" else folder
            step.folder = place.path if place.is_known else None
        self._all_forms = "\n".join(form for step in self.steps for form in step.forms).lower()

    def places(self, pattern: str, is_lenient: bool = False) -> list[int]:
        """Return the numbers of the steps that match a pattern such as `git commit*`.

        Leniently, so does one that may run it through any program, as `docker exec` does.
        """
        if "|" in pattern or ">" in pattern:  # these are gone from the split commands
            fold = str.lower if self._is_powershell else str
            return [0] if self.steps and wildcard(fold(pattern), fold(self._whole)) else []
        if max(pattern.lower().split("*"), key=len) not in self._all_forms:  # as for most patterns
            return []
        return [
            number
            for number, step in enumerate(self.steps)
            if step.matches(pattern) or (is_lenient and step.may_start(pattern))
        ]


def commands(line: str, is_powershell: bool = False) -> list[list[str]]:
    """Return each simple command as its unquoted words, starting with the program's bare name."""
    return list(filter(None, map(_as_run, _read(line, is_powershell))))


def paths(line: str, is_powershell: bool = False) -> list[str]:
    """Return the words that may name files, each once, as seen from where the line starts."""
    located = _located(_read(line, is_powershell))
    return _distinct(path for command, folder in located for path in _named(command, folder))


def changed_paths(line: str, is_powershell: bool = False) -> list[str]:
    """Return the paths that the line would write, move or delete, in the form of `paths`."""
    located = _located(_read(line, is_powershell))
    return _distinct(path for command, folder in located for path in _changed(command, folder))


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
    folders: list[tuple[tuple[int, ...], _Folder]] = [((), _Folder())]
    for command in found:
        if _script_of(command):
            command.words = []
        if command.is_powershell:
            from context_refresh.parsers import powershell

            command = powershell.in_posix_terms(command)
        while command.scope[: len(folders[-1][0])] != folders[-1][0]:
            folders.pop()  # a `cd` ends with its subshell
        folder = folders[-1][1]
        if _program_of(command) in ("cd", "pushd"):
            folders.append((command.scope, _enter(folder, command.words)))
        elif command.words == ["popd"] and len(folders) > 1:
            folders.pop()
        yield command, folder


def _read(line: str, is_powershell: bool) -> Iterator[Command]:
    parser: Parser = parse
    if is_powershell:
        from context_refresh.parsers import powershell_syntax

        parser = powershell_syntax.parse
    return _unwrapped(line, parser)


def _unwrapped(
    line: str, parser: Parser, scope: tuple[int, ...] = (), shells: int = 0
) -> Iterator[Command]:
    """Yield the commands without their wrappers, and those of `sh -c` in its place."""
    room = _MAX_INNER_TEXT if shells < _MAX_SHELLS_IN_SHELLS else 0
    for number, command in enumerate(parser(line, scope)):
        command.wrapped, command.words = command.words, unwrapped(command.words)
        script = _script_of(command) if room > 0 else None
        if script is not None:
            room -= len(script[0])
            if script[1] is parse:  # a rule may be about `iex` or `cmd /c` itself, so those stay
                command.words = []
            yield from _unwrapped(*script, (*command.scope, -number), shells + 1)
        yield command


def _script_of(command: Command) -> tuple[str, Parser] | None:
    """Return the text that the command hands to another shell, and that shell's parser."""
    program = _program_of(command)
    *_, innermost = [], *layers([program, *command.words[1:]])
    script = _script(innermost)
    if script is not None:
        return script, parse
    if command.words and (command.is_powershell or program.lower() in _WINDOWS_SHELLS):
        from context_refresh.parsers import powershell

        return powershell.script_of(command.words)
    return None


def _as_run(command: Command) -> list[str]:
    program, words = _program_of(command), command.words
    if not program or (program in ("for", "select") and not command.is_powershell):
        return []
    arguments = words[skip_options(words, 1, _GIT_OPTIONS) if program == "git" else 1 :]
    if command.is_powershell:
        from context_refresh.parsers.powershell_syntax import COMMA

        arguments = [word.replace(COMMA, ",") for word in arguments]
    return [program, *arguments]


def _program_of(command: Command) -> str:
    if command.is_powershell and command.words:
        from context_refresh.parsers import powershell

        return powershell.program(command.words[0])
    return program_in(command.words)


def _script(words: list[str]) -> str | None:
    program = program_in(words)
    if program == "eval":
        return " ".join(words[1:])
    if program in _SHELLS:
        index = skip_options(words, 1, "-o -O --rcfile")
        if index < len(words) and any(w[1:].isalpha() and "c" in w for w in words[1:index]):
            return words[index]
    return None


def _named(command: Command, folder: _Folder) -> Iterator[str]:
    words, program = command.words, _program_of(command)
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
    program, start, inner = _program_of(command), 1, folder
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
    start = skip_options(words, 1, _GIT_OPTIONS) + 1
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
