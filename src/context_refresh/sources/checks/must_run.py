"""The commands that a rule file says to run before a commit, or before finishing."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from context_refresh.parsers.command_line import read_commands
from context_refresh.parsers.runners import layers, program_in, skip_options
from context_refresh.text.moments import COMMIT, FINISH, Passage, passages_of
from context_refresh.text.statements import Statement
from context_refresh.text.words import word_set

# What is in backticks may be anything, so it counts only if it starts with one of these.
_TASK_RUNNERS = word_set("""just mise task rake npm pnpm yarn bun deno cargo go dotnet mix swift
    flutter dart composer nx turbo hatch poe zig sbt bazel pre-commit prek xcodebuild terraform""")
_TARGET_RUNNERS = word_set("make gradle gradlew mvn mvnw")  # each of their words is a step
_TOOLS = word_set("""pytest ruff mypy pyright ty black isort flake8 pylint tox nox eslint prettier
    biome tsc vitest jest playwright gofmt goimports golangci-lint rubocop rspec phpunit phpstan
    pint swiftlint swiftformat ktlint clang-format ctest shellcheck markdownlint""")
_INTERPRETERS = word_set("python python3 node bash sh php")
_NO_CHECKS = word_set("install i ci add sync dev start serve watch clean commit new init setup")
_SCRIPT = re.compile(r"(\./|(scripts?|bin|tools)/)[\w./-]+|[\w-]+\.(py|sh)")
_WORD = re.compile(r":?[A-Za-z][\w:-]*")

_IS_AHEAD = r"(?i)before|prior to|pre-?commit|after |definition of done|completion|前"
_IS_AUTOMATIC = r"(?i)\bhooks?\b|husky|lefthook|automatic|フック|钩子"
_IS_HEDGED = (
    r"(?i)\b(never|not|don.t|avoid|skip|optional(ly)?|may|can|e\.g|examples?|instead)\b"
    r"|\b(if|only|unless|when(?! (you.re |you are )?(done|finish|commit)))\b|→|任意|可选"
)
_IS_LATER = r"^(?!.*commit).*before\W+(merg|open|push)"
_NARROWS = r"(?i)[\W\d]*(or|for (?!all|every|any))\b"
_ASKS = (
    r"(?i)\b(run|must|pass(es)?|ensure|execute|verify)\b|^\W*\d*\W*(\w[\w /-]{0,30}\W+)?`|実行|运行"
)


class Command(NamedTuple):
    written: str
    fixed: str  # without its options


class Step(NamedTuple):
    moment: str
    heading: str
    commands: Sequence[Command]  # any one of them will do


def steps_in(text: str) -> Iterator[Step]:
    for passage in passages_of(text):
        if passage.moment in (COMMIT, FINISH):
            asking = [it for it in passage.statements if _is_in_force(it, passage)]
            in_blocks = [step for it in asking if it.is_code for step in _in_block(it, passage)]
            is_listed = in_blocks and passage.is_titled  # the prose then only comments on them
            inline = (it for it in asking if not (it.is_code or is_listed))
            yield from in_blocks
            yield from (step for it in inline for step in _in_prose(it, passage))


def _is_in_force(statement: Statement, passage: Passage) -> bool:
    """What a git hook runs by itself, or what is needed only sometimes, is owed by nobody."""
    above = list(statement.ancestors())
    headings = [it.text for it in above if it.is_heading][: 1 + passage.is_titled]
    leads = [it.text for it in above if not it.is_heading and it.introduces]
    own = "" if statement.is_code else statement.text
    is_ahead = re.search(_IS_AHEAD, " ".join([*headings, *leads, own]))
    is_automatic = re.search(_IS_AUTOMATIC, " ".join([*headings[:1], *leads]))
    return bool(is_ahead and not is_automatic and not any(map(_is_hedged, headings[:1] + leads)))


def _is_hedged(text: str) -> bool:
    """ "CI fails if you skip these" is a warning, not a condition."""
    text = re.sub(r"(?i)`[^`]*`|(if you|never|not|don.t) skip|if any", "", text)
    return bool(re.search(_IS_HEDGED, text))


def _in_block(block: Statement, passage: Passage) -> Iterator[Step]:
    remark = ""
    lines = block.text.split("\n")[:-1]
    for above, line in zip(lines, lines[1:]):
        code, _, comment = line.partition("#")
        if not code.strip():  # a comment holds for the commands below it, up to the next
            remark = (
                f"{remark} {comment}" if above.lstrip().startswith("#") and comment else comment
            )
        elif not any(_is_hedged(it) or re.match(_NARROWS, it) for it in (remark, comment)):
            yield from (_step(block, passage, [it]) for it in _commands_in(code.strip(" $")))


def _in_prose(statement: Statement, passage: Passage) -> Iterator[Step]:
    for sentence in re.split(r"(?<=[a-z)`*][.;!])\s+(?=[A-Z*])|。", statement.text):
        is_about_it = passage.is_titled or re.search(_IS_AHEAD, sentence) or _is_listed(statement)
        if not (is_about_it and re.search(_ASKS, sentence)):
            continue
        if _is_hedged(sentence) or re.search(rf"{_IS_AUTOMATIC}|{_IS_LATER}", sentence):
            continue
        found = [it for span in re.findall(r"`([^`]+)`", sentence) for it in _commands_in(span)]
        is_choice = re.search(r"`\W+or\b[^`]{0,20}`", sentence)
        for choices in [found] if is_choice and found else ([it] for it in found):
            yield _step(statement, passage, choices)


def _is_listed(statement: Statement) -> bool:
    return any(it.introduces and re.search(_IS_AHEAD, it.text) for it in statement.ancestors())


def _step(statement: Statement, passage: Passage, choices: Sequence[Command]) -> Step:
    headings = (it.layout.titles[it.rows.start][2] for it in statement.ancestors() if it.is_heading)
    return Step(passage.moment, next(headings, ""), choices)


def _commands_in(line: str) -> Iterator[Command]:
    for command in read_commands(line[:300], is_powershell=False):
        for fixed in _fixed_starts(command.words) if command.words else ():
            yield Command(command.text.strip(), fixed)


def _fixed_starts(words: list[str]) -> list[str]:
    """Return as much as is the same every time: `go test` of `go test -race ./...`."""
    *_, (path, *arguments) = layers(words)
    program = program_in([path])
    arguments = arguments[bool(arguments) and arguments[0].startswith("+") :]  # a toolchain
    start = skip_options(arguments, 0, "-C -F -f --filter --dir --prefix --cwd")
    fixed = list(takewhile(_WORD.fullmatch, arguments[start:]))[:3]
    if program in _INTERPRETERS and arguments and _SCRIPT.fullmatch(arguments[0]):
        return [f"{program} {arguments[0]}"]
    if {"--help", "--watch"} & {*arguments} or _NO_CHECKS & {*fixed[:2]}:
        return []
    if program in _TARGET_RUNNERS:
        return [f"{program} {target}" for target in fixed]
    if program in _TOOLS:
        return [" ".join([program, *(it for it in fixed[:1] if it in ("check", "format"))])]
    is_script = "/" in path and _SCRIPT.fullmatch(path)
    is_task = program in _TASK_RUNNERS and fixed not in ([], ["run"])
    return [" ".join([program, *fixed])] if is_script or is_task else []
