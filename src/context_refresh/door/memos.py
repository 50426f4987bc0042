"""Noting a call for the checks, so that the engine need not wake for each edit and each test run.

A memo has a file's path, or the patterns that a command matches; never a command or an edit's text.
"""

from context_refresh.door import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FORMAT = 1
_PATH_KEYS = ("file_path", "notebook_path")


def leave(
    alarm: "dict[str, Any]", payload: "dict[str, Any]", calls: int, patterns: "set[str]"
) -> None:
    """`patterns` are those whose signs the call has."""
    hearing = alarm["hearing"]
    own, given = payload[hearing["tool_key"]], payload[hearing["input_key"]]
    tool = hearing["tool_names"].get(own, own)
    if tool == "Bash":
        from context_refresh.parsers.command_line import CommandLine

        line = CommandLine(given["command"], is_powershell=own == "PowerShell")
        found = [
            it for it in patterns if line.places(it[len("bash(") : -1] or "*", is_lenient=True)
        ]
    else:
        found = [given[key] for key in _PATH_KEYS if given.get(key)][:1]
    if found:
        memo = {"format": FORMAT, "agent": alarm["agent"], "calls": calls, "tool": tool}
        files.add_row(
            alarm["memos"],
            {
                **memo,
                "found": sorted(found),
                "cwd": payload.get("cwd", ""),
                "id": payload.get("tool_use_id", ""),
            },
        )
