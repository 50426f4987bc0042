"""Cuts a PowerShell command line into simple commands, without knowing any program."""

from __future__ import annotations

import re

from context_refresh.parsers.shell_syntax import MAX_DEPTH, MAX_STEPS, SUBSTITUTION, Command

COMMA = "\0"  # joins the entries of a list in one word, where a comma may be part of a name

_SINGLE, _DOUBLE = "'‘’‚‛", '"“”„'
_QUOTES = _SINGLE + _DOUBLE
_ENDS = ";\n|&)}"
_CLOSERS = {"(": ")", "{": "}", "[": "]"}
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_BEFORE_A_PIPELINE = ("return", "throw", "exit")
_BEFORE_LABELS = ("switch", "class", "enum")

_GAP = re.compile(r"[^\S\n]+|`\r?\n|#[^\n]*|<#.*?(?:#>|\Z)", re.DOTALL)
_KEYWORD = re.compile(
    r"(?:if|elseif|else|foreach|for|while|do|until|switch|try|catch|finally|trap|function|filter"
    r"|param|dynamicparam|begin|process|end|class|enum|using|return|throw|exit|break|continue"
    r"|clean|data|:\w+)(?![^\s;({)}])",
    re.IGNORECASE,
)
_CALL = re.compile(rf"&(?!&)|\.(?=[\s$({{{_QUOTES}])")
_VALUE = re.compile(
    rf"[$@(\[{{,+!<{_QUOTES}-]"
    r"|(?:0x[0-9a-f]+|\.?[0-9]+(?:e[0-9]+)?)(?:[kmgtp]b|[dl])?(?![\w\\]|\.[a-z])",
    re.IGNORECASE,
)
_REDIRECTION = re.compile(r"[1-6*]?>(&[12]|>?)")
_TERM = re.compile(r"[$-]?\w+|`?.", re.DOTALL)
_PLAIN = re.compile(rf"[^\s;|&(){{}},`$@{_QUOTES}]+")
_COMMA = re.compile(r"[^\S\n]*,(?:\s|`\r?\n)*")
_UNPARSED = re.compile(r'(?:[^"|\n]+|"[^"\n]*"?)*')
_HERE_STRING = re.compile(rf"@([{_QUOTES}])[^\S\n]*\n")
_VERBATIM_END = re.compile(f"[{_SINGLE}]{{1,2}}")
_VERBATIM_HERE_END = re.compile(rf"\r?\n[{_SINGLE}]@")
_EXPANDING_STOP = re.compile(rf"[{_DOUBLE}]{{1,2}}|`.|\$\(", re.DOTALL)
_EXPANDING_HERE_STOP = re.compile(rf"\r?\n[{_DOUBLE}]@|`[^\r\n]|\$\(")
_FILE_METHOD = re.compile(rf"\[(?:system\.)?io\.file\]::(\w+)\( *(?=[{_QUOTES}])", re.IGNORECASE)


def parse(line: str, scope: tuple[int, ...] = ()) -> list[Command]:
    """Return the simple commands, inner ones first; broken syntax is let pass."""
    scanner = _Scanner(line, scope)
    scanner.read_list("")
    return scanner.found


class _Scanner:
    def __init__(self, text: str, scope: tuple[int, ...]) -> None:
        self.text = text
        self.scope = scope  # the same throughout: no bracket starts a subshell
        self.position = self.steps = self.depth = 0
        self.found: list[Command] = []

    def read_list(self, closer: str, has_labels: bool = False) -> None:
        """Read statements up to and including the closer, which is "" for the end.

        In a hash table, a `switch` or a type's name, a bare word is a label and not a command.
        """
        is_piped = False
        while self._skip_gaps():
            character = self.text[self.position]
            if character == closer:
                self.position += 1
                return
            if character in ";\n|)}" or self.text.startswith("&&", self.position):
                self.position += 2 if character == "&" else 1
                is_piped = character in "|&" or (is_piped and character == "\n")
            else:
                self._read_statement(closer, has_labels and not is_piped, is_piped)
                is_piped = False

    def _read_statement(self, closer: str, is_label: bool, is_piped: bool) -> None:
        is_value = is_label
        while self._skip_gaps():
            keyword = None if is_value or is_piped else self._take(_KEYWORD)
            name = keyword[0].lower() if keyword else ""
            if name in _BEFORE_A_PIPELINE or name.startswith(":"):
                continue
            if not (is_value or keyword or _VALUE.match(self.text, self.position)):
                self._read_command()
                return
            if not self._read_expression(closer, name):
                return
            is_value, is_piped = closer == "]", False

    def _read_expression(self, closer: str, keyword: str) -> bool:
        """Read past values and operators; return True if a pipeline follows, as after `$x =`."""
        command = Command(self.scope, is_powershell=True)
        while self._skip_gaps():
            character = self.text[self.position]
            if character == "\n" and keyword in _BEFORE_LABELS:
                self.position += 1
            elif character in _ENDS or character == closer:
                break
            elif self._read_redirection(command) or self._read_file_method():
                continue
            elif character in _CLOSERS:
                is_body = character == "{" and bool(keyword)
                is_attribute = character == "(" and closer == "]"
                has_labels = is_body and keyword in _BEFORE_LABELS
                self._read_nested(has_labels or is_attribute or character == "[")
                if is_body or keyword == "param" or (character == "[" and self._is_at_keyword()):
                    break
            elif self._read_enclosed() is None:
                term = self._take(_TERM)
                if term and term[0].lower() in ("=", "in") and not keyword:
                    self._skip_gaps(and_line_ends=True)
                    return True
        if command.files:
            self.found.append(command)
        return False

    def _is_at_keyword(self) -> bool:
        """An attribute may come before one, as in `[Flags()] enum`."""
        return self._skip_gaps() and bool(_KEYWORD.match(self.text, self.position))

    def _read_file_method(self) -> bool:
        """Read `[IO.File]::WriteAllText('a', …)` as a command whose one operand is the file."""
        method = self._take(_FILE_METHOD)
        if method:
            command = Command(self.scope, is_powershell=True)
            command.words = [f"[io.file]::{method[1]}", self._read_enclosed() or ""]
            self.found.append(command)
            self._read_inside(")", has_labels=True)
        return bool(method)

    def _read_command(self) -> None:
        command = Command(self.scope, is_powershell=True)
        self._take(_CALL)
        while self._skip_gaps() and self.text[self.position] not in _ENDS:
            if not self._read_redirection(command):
                word = self._read_word()
                if word == "--%" and (rest := self._take(_UNPARSED)):
                    command.words += rest[0].replace('"', "").split()
                else:
                    command.words.append(word)
        if command.words or command.files:
            self.found.append(command)

    def _read_redirection(self, command: Command) -> bool:
        operator = self._take(_REDIRECTION)
        if operator and not operator[1].startswith("&") and self._skip_gaps():
            target = self._read_word()
            if target.lower() not in ("", "$null", "nul", "/dev/null"):
                command.files.append(target)
                command.outputs.append(target)
        return bool(operator)

    def _read_word(self) -> str:
        text = self.text
        pieces: list[str] = []
        while self._goes_on():
            character = text[self.position]
            if plain := self._take(_PLAIN):
                pieces.append(plain[0])
            elif self._take(_COMMA):
                pieces.append(COMMA)
            elif character.isspace() or character in _ENDS:
                break
            elif character in "({":
                if pieces and pieces[0] not in ("$", SUBSTITUTION) and pieces[-1] != COMMA:
                    break  # `%{ … }` is two words, and `$a.Trim()` is one
                self._read_nested()
                pieces.append(SUBSTITUTION)
            elif character == "`":
                following = text[self.position + 1 : self.position + 2]
                if following in ("\r", "\n") and _GAP.match(text, self.position):
                    break
                self.position += 2
                pieces.append(_ESCAPES.get(following, following))
            elif (enclosed := self._read_enclosed()) is not None:
                pieces.append(enclosed)
            else:
                self.position += 1
                pieces.append(character)
        return "".join(pieces)

    def _read_enclosed(self) -> str | None:
        """Read a string, `$( )`, `@( )`, `@{ }` or `${ }`; None if none starts here."""
        text, start = self.text, self.position
        if text.startswith(("$(", "@(", "@{"), start):
            self.position += 1
            self._read_nested(has_labels=text[start + 1] == "{")
            return SUBSTITUTION
        if text.startswith("${", start):
            self.position = text.find("}", start) + 1 or len(text)
            return text[start : self.position]
        if opener := self._take(_HERE_STRING):
            self.position -= 1  # an empty one ends with the line end that opened it
            stops = _VERBATIM_HERE_END if opener[1] in _SINGLE else _EXPANDING_HERE_STOP
            return self._read_string(stops)[1:]
        if text[start] in _QUOTES:
            self.position += 1
            return self._read_string(_VERBATIM_END if text[start] in _SINGLE else _EXPANDING_STOP)
        return None

    def _read_string(self, stops: re.Pattern[str]) -> str:
        pieces = []
        while self._goes_on():
            stop = stops.search(self.text, self.position)
            pieces.append(self.text[self.position : stop.start() if stop else None])
            self.position = stop.end() if stop else len(self.text)
            sign = stop[0] if stop else ""
            if sign == "$(":
                self._read_inside(")")
                pieces.append(SUBSTITUTION)
            elif sign.startswith("`"):
                pieces.append(_ESCAPES.get(sign[1], sign[1]))
            elif len(sign) == 2:  # a doubled quote
                pieces.append(sign[1])
            else:
                break
        return "".join(pieces)

    def _read_nested(self, has_labels: bool = False) -> None:
        self.position += 1
        self._read_inside(_CLOSERS[self.text[self.position - 1]], has_labels)

    def _read_inside(self, closer: str, has_labels: bool = False) -> None:
        if self.depth >= MAX_DEPTH:
            self.position = len(self.text)
        self.depth += 1
        self.read_list(closer, has_labels)
        self.depth -= 1

    def _skip_gaps(self, and_line_ends: bool = False) -> bool:
        """Move past spaces and comments; return False at the end of the text."""
        while self._goes_on():
            if and_line_ends and self.text[self.position] == "\n":
                self.position += 1
            elif not self._take(_GAP):
                return True
        return False

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        match = pattern.match(self.text, self.position)
        if match:
            self.position = match.end()
        return match

    def _goes_on(self) -> bool:
        self.steps += 1
        if self.steps > MAX_STEPS:
            self.position = len(self.text)
        return self.position < len(self.text)
