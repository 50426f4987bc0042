"""Cuts the text after `cmd /c` into simple commands."""

from __future__ import annotations

import re

from context_refresh.parsers.shell_syntax import Command

_MAX_LENGTH = 8191  # cmd.exe takes no more
_TOKEN = re.compile(r'[&|\n]|[0-9]?>&[0-9]|([0-9]?>>?|<)|((?:"[^"]*"?|\^.?|[^\s"^&|<>()])+)')
_QUOTING = re.compile(r'"([^"]*)"?|\^(.?)')
_OPERATOR = re.compile(r'("[^"]*"?)|[&|<>()^]')
_WITH_SWITCHES = ("cd", "chdir", "copy", "del", "dir", "erase", "move", "rd", "rmdir")
_SWITCH = re.compile(r"/-?\w(?::\w*)?")


def parse(line: str, scope: tuple[int, ...] = ()) -> list[Command]:
    """Return the simple commands. Their names mean what PowerShell's aliases of them do."""
    found = [Command(scope, is_powershell=True)]
    redirection = ""
    for token in _TOKEN.finditer(line[:_MAX_LENGTH]):
        command = found[-1]
        word = _QUOTING.sub(r"\1\2", token[2] or "")
        if token[0] in "&|\n":
            found.append(Command(scope, is_powershell=True))
        elif redirection and word.lower() != "nul":
            command.files.append(word)
            if redirection != "<":
                command.outputs.append(word)
        elif word and not redirection and not _is_passed_over(word, command.words):
            command.words.append(word if command.words else word.lstrip("@"))
        redirection = token[1] or ""
    return [command for command in found if command.words or command.files]


def escaped(arguments: str) -> str:
    """Return a program's arguments so that none of their characters is an operator."""
    return _OPERATOR.sub(lambda match: match[1] or f"^{match[0]}", arguments.replace("\n", " "))


def _is_passed_over(word: str, before: list[str]) -> bool:
    if not before:
        return word.lower() == "call"
    return before[0].lower() in _WITH_SWITCHES and bool(_SWITCH.fullmatch(word))
