"""Command lines for Windows, where a host may hand one to PowerShell, cmd.exe or Git Bash.

Each ends in status 0 whatever is missing, since a hook that fails can block a prompt or a tool.
"""

from __future__ import annotations

import base64
import re
import shlex
from dataclasses import dataclass

# It has no double quote, which Windows PowerShell 5.1 would not pass on.
_ENTRY = "import sys; sys.path.append(sys.argv.pop(1)); import entry"


@dataclass(frozen=True)
class Direct:
    """A hook that starts Python by its full path."""

    python: str
    plugin: str
    host: str
    hint: str
    role: str = "alone"

    @property
    def arguments(self) -> list[str]:
        start = ["-I", "-S", "-X", "utf8", "-c", _ENTRY]
        return [*start, f"{self.plugin}/hooks", self.host, self.hint, self.role]

    @property
    def _entry_file(self) -> str:
        return f"{self.plugin}/hooks/entry.py"

    def powershell(self, feed: str = "") -> str:
        call = " ".join(map(_powershell_word, [self.python, *self.arguments]))
        is_there = f"Test-Path -LiteralPath {_powershell_word(self._entry_file)}"
        return f"try {{ if ({is_there}) {{ {feed}& {call} }} }} catch {{ }}; exit 0"

    def cmd(self) -> str:
        python, entry = (path.replace("/", "\\") for path in (self.python, self._entry_file))
        call = " ".join(map(_cmd_word, [python, *self.arguments]))
        return f'(if exist "{entry}" if exist "{python}" {call}) & exit 0'

    def sh(self) -> str:
        call = shlex.join([self.python, *self.arguments])
        return f"{{ [ -r {shlex.quote(self._entry_file)} ] && {call}; }}"


@dataclass(frozen=True)
class Launched:
    """A hook in the plugin's own files, which leaves it to the launcher to find Python."""

    host: str
    hint: str

    def powershell(self) -> str:
        # Windows runs no scripts by default, and not every host lifts that for its hooks.
        allow = "try { Set-ExecutionPolicy Bypass -Scope Process -Force } catch { }"
        call = f"& ($env:PLUGIN_ROOT + '/hooks/launch.ps1') {self.host} {self.hint} alone"
        return f"{allow}; try {{ {call} }} catch {{ }}; exit 0"

    def cmd(self) -> str:
        script = '"%PLUGIN_ROOT%\\hooks\\launch.ps1"'
        shell = "powershell -NoProfile -NonInteractive -ExecutionPolicy Bypass"
        return f"(if exist {script} {shell} -File {script} {self.host} {self.hint} alone) & exit 0"


def powershell_or_cmd(hook: Direct | Launched) -> str:
    """To cmd.exe the first half is a variable's value, and to PowerShell the second a comment."""
    return f"set unused= '\"'; {hook.powershell()} #\" & {hook.cmd()}"


def sh_or_powershell(sh: str, powershell: str) -> str:
    """To each shell, the other's half is a comment. `sh` may have `#>` only in single quotes."""
    sh = sh.replace("#>", "#''>")
    return f"echo \\'' <# ' >/dev/null; {sh}; exit 0 #> >$null; {powershell}"


def powershell_below(theirs: str, ours: Direct) -> str:
    """Run the user's status line and then ours, each with the same input."""
    if not theirs:
        return ours.powershell()
    # Only a PowerShell of its own gives theirs a standard input, and only encoded is it intact.
    encoded = base64.b64encode(theirs.encode("utf-16-le")).decode()
    shell = "(Get-Process -Id $PID).Path -NoProfile -NonInteractive -OutputFormat Text"
    steps = [
        "$OutputEncoding = [Text.UTF8Encoding]::new($false)",
        "$status = [IO.StreamReader]::new([Console]::OpenStandardInput()).ReadToEnd()",
        f"$status | & {shell} -EncodedCommand {encoded}",
        "[Console]::WriteLine()",  # theirs may have no line end, and the host drops an empty line
        ours.powershell(feed="$status | "),
    ]
    return "; ".join(steps)


def _powershell_word(word: str) -> str:
    if re.fullmatch(r"[-\w]+", word, re.ASCII):
        return word
    quoted = "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"
    # Hosts fill in $NAME and ${NAME} before the shell sees its quotes.
    return "(" + quoted.replace("$", "$' + '") + ")" if "$" in word else quoted


def _cmd_word(word: str) -> str:
    return word if re.fullmatch(r"[-\w]+", word, re.ASCII) else f'"{word}"'
