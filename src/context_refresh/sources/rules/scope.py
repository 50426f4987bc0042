"""Checking the patterns in a header, and putting them in the form that the triggers match."""

from __future__ import annotations

from collections.abc import Iterable

from context_refresh.parsers.globs import GlobError, expand

MOST_GLOBS = 512
_OTHER_NAMES = {
    "multiedit": "edit",
    "notebookedit": "edit",
    "task": "agent",
    "powershell": "bash",
    "monitor": "bash",
}
FILE_TOOLS = ("read", "edit", "write")


def compile_globs(patterns: Iterable[str], base: str = "") -> list[str]:
    """Return brace-free globs, relative to the project; `base` is the folder they are written for.

    As in .gitignore, a glob with no slash matches at any depth, a folder matches all below it,
    and `!` takes matches back.
    """
    compiled: list[str] = []
    for pattern in patterns:
        sign = "!" if pattern.startswith("!") else ""
        try:
            alternatives = expand(_with_slashes(pattern[len(sign) :]))
        except GlobError as error:
            raise GlobError(f'the glob "{pattern[:60]}" is not valid: {error}') from None
        for glob in alternatives:
            compiled += [sign + literal(base) + form for form in _forms_of(glob)]
        if len(compiled) > MOST_GLOBS:
            raise GlobError(f"its globs have more than {MOST_GLOBS} alternatives")
    return compiled


def _with_slashes(pattern: str) -> str:
    """Read `src\\*.ts` as a Windows path, and `\\[id\\]` as escapes."""
    is_windows_path = "/" not in pattern and "\\[" not in pattern and "\\{" not in pattern
    return pattern.replace("\\", "/") if is_windows_path else pattern


def _forms_of(glob: str) -> list[str]:
    anchored = "/" in glob.rstrip("/")
    bare = glob.removeprefix("./").strip("/")
    if not anchored and bare != "**":
        bare = f"**/{bare}"
    if glob.endswith("/"):
        return [f"{bare}/**"]
    last = bare.rpartition("/")[2]
    return [bare] if "*" in last or "." in last[1:] else [bare, f"{bare}/**"]


def literal(folder: str) -> str:
    """Return a glob prefix that matches just this folder, whatever its name holds."""
    escaped = "".join(f"[{c}]" if c in "*?[" else c for c in folder)
    return f"{escaped}/" if folder else ""


def compile_tool_pattern(pattern: str, base: str = "") -> list[str]:
    """Return `tool(argument)` patterns with the tool in lower case; ValueError if malformed."""
    tool, bracket, rest = pattern.partition("(")
    tool = _OTHER_NAMES.get(tool.strip().lower(), tool.strip().lower())
    is_name = tool.replace("_", "a").replace("-", "a").replace("*", "a").isalnum()
    if not is_name or (bracket and not rest.endswith(")")) or len(pattern) > 300:
        raise ValueError(f'the tool pattern "{pattern[:60]}" is not like Bash(git commit*)')
    argument = rest[:-1].strip()
    if not argument:
        return [f"{tool}()"]
    if tool in FILE_TOOLS:
        return [f"{tool}({glob})" for glob in compile_globs([argument], base)]
    if argument.startswith("domain:"):
        return [f"{tool}(*{argument.removeprefix('domain:')}*)"]
    if tool != "bash":
        return [f"{tool}({argument})"]
    # Commands are compared without their program's folder; `cmd:*` is the permission syntax.
    program, *arguments = argument.replace(":*", " *").split()
    command = " ".join([program.replace("\\", "/").rpartition("/")[2], *arguments])
    return [f"bash({form})" for form in dict.fromkeys([command, command.removesuffix(" *")])]
