"""Cuts a shell command line into simple commands, without knowing any program."""

from __future__ import annotations

SUBSTITUTION = "$()"  # stands in a word for the output of a command
MAX_DEPTH = 40
MAX_STEPS = 40_000  # words, spaces and operators; the rest of such a line is not read

_MAX_PARAMETER = 200
_WORD_ENDS = " \t\r\n;&|()<>"
_MARK_SPECIALS = dict.fromkeys(map(ord, _WORD_ENDS + "'\"\\$`"), ";")
_REDIRECTIONS = ("<<<", "<<-", "&>>", "<<", ">>", "<&", ">&", "&>", "<>", ">|", "<", ">")
_KEYWORDS = {"if", "then", "elif", "else", "fi", "while", "until", "do", "done", "!", "{", "}"}
_ESCAPES = {"n": "\n", "t": "\t", "\\": "\\", "'": "'", '"': '"'}


class Command:
    """Unquoted words, the files redirected to or from, and the subshells around them."""

    __slots__ = ("files", "is_cut", "is_powershell", "outputs", "scope", "text", "words", "wrapped")

    def __init__(self, scope: tuple[int, ...], is_powershell: bool = False) -> None:
        self.words: list[str] = []
        self.wrapped: list[str] = []  # the words with their wrappers, once those are taken off
        self.text = ""
        self.is_cut = False  # a quote in it is never closed, or the rest of the line is not read
        self.files: list[str] = []
        self.outputs: list[str] = []  # those of the files that are written to
        self.scope = scope
        self.is_powershell = is_powershell


def parse(line: str, scope: tuple[int, ...] = ()) -> list[Command]:
    """Return the simple commands in the order in which they start; broken syntax is let pass."""
    scanner = _Scanner(line)
    scanner.read_list("", scope)
    for command in scanner.found[-1:]:
        command.is_cut = scanner.is_cut
    return scanner.found


class _Scanner:
    __slots__ = ("found", "heredocs", "is_cut", "marks", "position", "steps", "text")

    def __init__(self, text: str) -> None:
        self.text = text
        self.marks = text.translate(_MARK_SPECIALS) + ";"  # one find() reaches the next special
        self.position = self.steps = 0
        self.is_cut = False
        self.heredocs: list[tuple[str, bool, Command]] = []
        self.found: list[Command] = []

    def read_list(self, closer: str, scope: tuple[int, ...]) -> None:
        """Read commands up to and including the closer: `)`, a backtick, or "" for the end."""
        text = self.text
        in_pattern = False  # between `case x in` or `;;` and the next `)`
        while self.position < len(text):
            start, command = self.position, self._read_command(closer, scope)
            command.text = text[start : self.position]
            words = command.words
            if words[:1] in (["case"], ["esac"]):
                in_pattern = words[0] == "case" and words[-1] != "esac"
            elif (words or command.files) and not in_pattern:
                self.found.append(command)
            operator = text[self.position : self.position + 1]
            self.position += 1
            if operator == "\n":
                self._skip_heredocs(closer)
            elif in_pattern:
                in_pattern = operator != ")"
            elif operator == closer:
                return
            elif operator == "(":
                self._read_nested(")", scope)
            elif operator == ";":
                in_pattern = text.startswith((";", "&"), self.position)

    def _read_command(self, closer: str, scope: tuple[int, ...]) -> Command:
        text = self.text
        command = Command(scope)
        words = command.words
        while self._goes_on():
            start = self.position
            character = text[start]
            if character in " \t\r" or text.startswith("\\\n", start):
                self.position += 2 if character == "\\" else 1
            elif character == "#":
                self.position = self._find("\n", start)
            elif text.startswith(("<(", ">("), start):
                self.position += 2
                self._read_nested(")", scope)
                words.append(SUBSTITUTION)
            elif character in "<>" or text.startswith("&>", start):
                self._read_redirection(command, closer)
            elif text.startswith("()", start):  # the name of a function that is being defined
                self.position += 2
                words.clear()
            elif character in _WORD_ENDS or character == closer:
                break
            else:
                self._add_word(command, closer)
        return command

    def _add_word(self, command: Command, closer: str) -> None:
        start = self.position
        word = self._read_word(closer, command.scope)
        bare = self.position - start == len(word)
        following = self.text[self.position : self.position + 1]
        if following == "(" and word.endswith("="):  # an array's entries
            self.position = self._find(")", self.position) + 1
        elif bare and following in ("<", ">") and word.isdigit():
            return
        elif word == "{" and command.words[:1] == ["function"]:
            command.words.clear()
        elif command.words or not (bare and word in _KEYWORDS):
            command.words.append(word)

    def _read_redirection(self, command: Command, closer: str) -> None:
        text = self.text
        operator = next(sign for sign in _REDIRECTIONS if text.startswith(sign, self.position))
        self.position += len(operator)
        while text.startswith((" ", "\t"), self.position):
            self.position += 1
        target = self._read_word(closer, command.scope)
        if operator in ("<<", "<<-"):
            self.heredocs.append((target, operator == "<<-", command))
        elif target and operator != "<<<":
            command.files.append(target)
            is_stream = operator == ">&" and (target.isdigit() or target == "-")
            if ">" in operator and not is_stream:
                command.outputs.append(target)

    def _read_word(self, closer: str, scope: tuple[int, ...]) -> str:
        text = self.text
        pieces = []
        quoted = False
        while self.position < len(text):
            index = self.marks.find(";", self.position)
            pieces.append(text[self.position : index])
            character = text[index : index + 1]
            self.position = index
            if not quoted and (character in _WORD_ENDS or character == closer):
                break
            self.position += 1
            if character == '"':
                quoted = not quoted
            else:
                pieces.append(self._read_special(character, quoted, scope))
        self.is_cut |= quoted
        return "".join(pieces)

    def _read_special(self, character: str, quoted: bool, scope: tuple[int, ...]) -> str:
        """Return the text for a special character inside a word, and for what it opens."""
        start = self.position
        following = self.text[start : start + 1]
        if character == "\\" and (not quoted or following in '"\\$`\n'):
            self.position += 1
            return "" if following == "\n" else following
        if character == "`" or (character == "$" and following == "("):
            self.position += character == "$"
            self._read_nested("`" if character == "`" else ")", scope)
            return SUBSTITUTION
        if character == "$" and following == "{":  # quotes and spaces in ${a:-"b c"} end nothing
            inside, closed, _ = self.text[start : start + _MAX_PARAMETER].partition("}")
            if closed and "$(" not in inside and "`" not in inside:
                self.position += len(inside) + 1
                return f"${inside}}}"
        if character == "'" and not quoted:
            self.position = self._find("'", start) + 1
            self.is_cut |= self.position > len(self.text)
            return self.text[start : self.position - 1]
        if character == "$" and following == "'" and not quoted:
            return self._read_escaped_string()
        return character

    def _read_escaped_string(self) -> str:
        text, index = self.text, self.position + 1
        pieces = []
        while index < len(text) and text[index] != "'":
            piece = text[index : index + 1 + (text[index] == "\\")]
            pieces.append(_ESCAPES.get(piece[1:], piece))
            index += len(piece)
        self.position = index + 1
        return "".join(pieces)

    def _read_nested(self, closer: str, scope: tuple[int, ...]) -> None:
        if len(scope) >= MAX_DEPTH or not self._goes_on():
            self.position = len(self.text)
        elif closer == ")" and self.text.startswith("(", self.position):
            self._read_double_parenthesis(scope)
        else:
            self.read_list(closer, (*scope, self.position))

    def _read_double_parenthesis(self, scope: tuple[int, ...]) -> None:
        """Read `((a) | b)` as commands, and drop `((1 << 2))`, which is arithmetic."""
        found, heredocs = len(self.found), len(self.heredocs)
        scope = (*scope, self.position)
        self.position += 1
        self._read_nested(")", scope)
        if self.text.startswith(")", self.position):
            del self.found[found:], self.heredocs[heredocs:]
        self.read_list(")", scope)

    def _skip_heredocs(self, closer: str) -> None:
        for delimiter, strips_tabs, command in self.heredocs:
            start = self.position
            while self.position < len(self.text):
                end = self._find("\n", self.position)
                line = self.text[self.position : end]
                line = line.lstrip("\t") if strips_tabs else line
                if (
                    closer
                    and line.startswith(delimiter)
                    and line.startswith(closer, len(delimiter))
                ):
                    self.position = end - len(line) + len(delimiter)
                    break
                self.position = end + 1
                if line.rstrip("\r") == delimiter:
                    break
            command.text += f"\n{self.text[start : self.position]}"
        self.heredocs.clear()

    def _goes_on(self) -> bool:
        self.steps += 1
        if self.steps > MAX_STEPS:
            self.position, self.is_cut = len(self.text), True
        return self.position < len(self.text)

    def _find(self, character: str, start: int) -> int:
        index = self.text.find(character, start)
        return len(self.text) if index < 0 else index
