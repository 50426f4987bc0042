"""The usual mistakes in headers, checks and imports, which leave a rule silent."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path, PurePosixPath

from context_refresh.cli.diagnosis.finding import Finding, advice, error, misspelt, nearest
from context_refresh.cli.survey import Survey
from context_refresh.config.keys import plain
from context_refresh.config.load import shown_path
from context_refresh.disk import pathnames, spelling
from context_refresh.disk.reader import NEVER_WALKED, Reader, UnreadableError, is_rule_file
from context_refresh.model import Item, Project
from context_refresh.parsers import frontmatter
from context_refresh.parsers.globs import covers
from context_refresh.sources.rules import headers
from context_refresh.sources.rules.native import imports_in
from context_refresh.sources.rules.scope import compile_globs
from context_refresh.sources.rules.tiers import NATIVE
from context_refresh.text.strings import one_line
from context_refresh.text.words import word_set

_MOST_FILES = 100_000
_KEYS = ("description", "paths", "topics", "before", "watch", "agents", "priority", "alwaysApply")
_TOOLS = word_set("""Bash Read Edit Write Agent Skill Grep Glob WebFetch WebSearch TodoWrite LSP LS
    TaskCreate TaskUpdate TaskStop TaskGet TaskList TaskOutput BashOutput KillShell AskUserQuestion
    EnterPlanMode ExitPlanMode EnterWorktree ExitWorktree CronCreate CronDelete CronList
    ScheduleWakeup SendMessage ToolSearch""")
_TOOLS_MEANT = dict.fromkeys(("shell", "terminal", "run", "exec", "command", "sh"), "Bash")
_AGENTS = word_set("main general-purpose Explore Plan fork claude-code-guide statusline-setup")
# Never suggested: `code-reviewer` is no slip for another host's `code-review`.
_OTHER_AGENTS = word_set("""default explorer worker generalist codebase_investigator task
    code-review context-refresh""")
_RULE_FOLDERS = ("/.claude/context/", "/.claude/rules/")


def mistakes(surveyed: Survey) -> Iterator[Finding]:
    catalog, reader = surveyed.catalog, surveyed.reader.apart()
    files, agents = _files_of(catalog.project), [*_agents_of(catalog.project, reader), *_AGENTS]
    sent = {item.file for item in catalog.items}
    users = tuple(f"{catalog.project.user_folder}/{name}/" for name in ("context", "rules"))
    for file in filter(is_rule_file, surveyed.reader.watched):
        if file.startswith(users) or any(folder in file for folder in _RULE_FOLDERS):
            yield from _in_header(file, file in sent, file.startswith(users), surveyed)
    for item in (item for item in catalog.items if not item.tier.is_default):
        check = item.check
        name = check.place if check else item.path
        yield from _in_tools(name, check.patterns if check else item.before)
        yield from _in_commands(name, item)
        yield from _in_agents(item, agents)
        yield from _in_imports(item, files, catalog.project) if item.tier is NATIVE else ()
        if not item.users_own and len(files) < _MOST_FILES:
            yield from _in_globs(name, item.paths, files)
            yield from _in_globs(
                name, _edited(check.after.compiled if check else item.before), files
            )


def _edited(patterns: Sequence[str]) -> list[str]:
    forms = (it.partition("(") for it in patterns)
    return [rest[:-1] for tool, _, rest in forms if tool == "edit" and rest not in ("**)", ")")]


def _files_of(project: Project) -> list[str]:
    def walked() -> Iterator[str]:
        for folder, below, names in os.walk(project.root):
            below[:] = sorted(set(below).difference(NEVER_WALKED))
            start = Path(folder).relative_to(project.root)
            yield from ((start / name).as_posix() for name in sorted(names))

    root, is_caseless = project.root, project.ignores_case
    return [spelling.loosen(it, root, is_caseless) for it in islice(walked(), _MOST_FILES)]


def _agents_of(project: Project, reader: Reader) -> Iterator[str]:
    for folder in (project.user_folder, *(f"{home}/.claude" for home in project.homes)):
        is_users = folder == project.user_folder
        for file in reader.walk(f"{folder}/agents", is_users):
            with suppress(UnreadableError):
                text = reader.text(file, is_users)[:2000]
                yield from [Path(file).stem, *re.findall(r"(?m)^name: *[\"']?([\w-]+)", text)[:1]]


def _in_header(file: str, is_sent: bool, is_users: bool, surveyed: Survey) -> Iterator[Finding]:
    shown = shown_path(file, surveyed.catalog.project)
    try:
        text = surveyed.reader.text(file, trusted=is_users)
        is_markdown = not file.lower().endswith(headers.TEXT_ENDINGS)
        block, body = frontmatter.split(text) if is_markdown else (None, text)
        header = frontmatter.read(block or "") if is_markdown else frontmatter.read_comments(text)
    except (UnreadableError, ValueError):  # which the scan has reported
        return
    unknown = [key for key in header if plain(key) not in headers.KNOWN_KEYS]
    # With no key that we know, what stands between two rules is sent as text.
    is_header = is_markdown and len(unknown) < len(header)
    if is_header and not body.strip() and (unknown or not is_sent):
        message = "all of its text is in its frontmatter, which the model is not given"
        yield error(shown, message, "did you mean it to be below the second ---?")
        return
    for key in unknown:
        meant = nearest(key, _KEYS) or {"files": "paths", "glob": "paths"}.get(plain(key), "")
        # In a comment or in text, `Topic: money` is as likely to be a remark.
        if is_header or (meant and key.islower()):
            finding = misspelt(shown, f'"{one_line(key, 40)}" is no header key', meant, "remove it")
            yield from [finding] if meant or "/.claude/context/" in file else ()


def _in_tools(name: str, patterns: Sequence[str]) -> Iterator[Finding]:
    """A name with an underscore is a server's, or another host's."""
    for tool in dict.fromkeys(pattern.partition("(")[0] for pattern in patterns):
        if not re.search("[_*]", tool) and tool not in map(str.lower, _TOOLS):
            meant = _TOOLS_MEANT.get(tool) or nearest(tool, _TOOLS)
            yield misspelt(name, f'"{tool}" is no tool', meant, "for a command, write Bash(…*)")


def _in_commands(name: str, item: Item) -> Iterator[Finding]:
    check = item.check
    groups = (check.before, check.after, check.forbid) if check else ()
    patterns = [it for group in groups for it in group.compiled] if check else item.before
    for command in (it[len("bash(") : -1] for it in patterns if it.startswith("bash(")):
        if command and "*" not in command and f"bash({command} *)" not in patterns:
            message = f"Bash({command}) matches only that command with no further argument"
            yield advice(name, message, f"did you mean Bash({command}*)?")


def _in_agents(item: Item, known: Sequence[str]) -> Iterator[Finding]:
    for agent in item.agents if item.tier.has_moments else ():
        if ":" not in agent and agent.lower() not in map(str.lower, [*known, *_OTHER_AGENTS]):
            message = f'no agent is called "{one_line(agent, 60)}"'
            yield misspelt(item.path, message, nearest(agent, known), "name one, or main")


def _in_imports(item: Item, files: Sequence[str], project: Project) -> Iterator[Finding]:
    for written in imports_in(item.text) if "@" in item.text else ():
        file = pathnames.from_home(written, pathnames.parent(item.file))
        inside = pathnames.within(file, project.root)
        if inside and is_rule_file(file) and "." in written and not os.path.lexists(file):
            rules = [it for it in files if is_rule_file(it)][:5000]
            same = [it for it in rules if os.path.basename(it).lower() == Path(file).name.lower()]
            meant = same[0] if same else nearest(inside, rules, cutoff=0.8)
            there = os.path.relpath(f"{project.root}/{meant}", pathnames.parent(item.file))
            fix = (
                f"did you mean @{Path(there).as_posix()}?" if meant else "correct it, or remove it"
            )
            # A personal file is in no clone but its owner's.
            found = advice if ".local." in written else error
            yield found(item.path, f"imports {one_line(written, 80)}, which is not there", fix)


def _in_globs(name: str, written: Sequence[str], files: Sequence[str]) -> Iterator[Finding]:
    """A list may well name a kind of file that the project does not have yet."""
    wanted = [it for it in written if not it.startswith("!")]
    walked = [it for it in wanted if set(it.split("/")).isdisjoint(NEVER_WALKED)]
    unmatched = [it for it in walked if not _matches_any(it, files)]
    for glob in unmatched[:10]:
        meant = next((it for it in _other_spellings(glob, files) if _matches_any(it, files)), "")
        message = f'"{one_line(glob, 80)}" matches no file'
        if unmatched == wanted:
            yield misspelt(name, message, meant, "correct it, unless such files are to come")
        elif meant and meant not in wanted:
            yield advice(name, message, f"did you mean {meant}?")


def _matches_any(glob: str, files: Sequence[str]) -> bool:
    try:
        return covers(compile_globs([glob]), files)
    except ValueError:
        return False


def _other_spellings(glob: str, files: Sequence[str]) -> Iterator[str]:
    """Its first folder may lie deeper or be misspelt, or its files may lie deeper."""
    first, slash, rest = glob.removeprefix("./").partition("/")
    if not slash or "*" in first:
        return
    folders = dict.fromkeys(str(above) for it in files for above in PurePosixPath(it).parents)
    if first not in folders:
        yield from (f"{it}/{rest}" for it in folders if it.endswith(f"/{first}"))
        close = nearest(first, (it for it in folders if "/" not in it), cutoff=0.8)
        yield from [f"{close}/{rest}"] if close else ()
    if "**" not in glob:
        yield "/**/".join(glob.rsplit("/", 1))
