"""The first signs of each moment, and which moments an agent should be reminded of."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from context_refresh.core.facts import Facts
from context_refresh.core.ledger import Agent
from context_refresh.events import Prompt
from context_refresh.model import Form, HostLoads, Item
from context_refresh.parsers.fields import text_at
from context_refresh.parsers.globs import covers
from context_refresh.render import excerpts
from context_refresh.text.moments import COMMIT, DEPENDENCY, FINISH, PATH, PUSH
from context_refresh.text.statements import Selection
from context_refresh.text.words import ends_of, spaced

TRIGGER = "moment"
NEAR = 15_000  # tokens; a section that is nearer than this is not sent again
_PREAMBLE = 15_000  # about what a host puts before its instruction files: its own prompt and tools
_INSTALLERS = (
    *("npm install", "npm i", "pnpm add", "yarn add", "bun add", "uv add", "poetry add"),
    *("pip install", "cargo add", "go get", "bundle add", "composer require"),
)
_MANIFESTS = (
    *("package.json", "pyproject.toml", "requirements*.txt", "Cargo.toml", "go.mod", "Gemfile"),
    *("composer.json", "pom.xml", "build.gradle*"),
)


class Signs(NamedTuple):
    subject: str
    edits: bool = False
    commands: Sequence[str] = ()  # a program and its action
    said: Sequence[str] = ()  # in a prompt, as `spaced` writes it
    globs: Sequence[str] = ()


_SIGNS = {
    COMMIT: Signs(
        "committing",
        edits=True,
        commands=("git status", "git diff", "git add"),
        said=(" commit", "コミット", "提交", "커밋"),
    ),
    PUSH: Signs("pushing", commands=("git commit",), said=(" push", " pr ", " pull request")),
    FINISH: Signs("finishing a change", edits=True),
    DEPENDENCY: Signs(
        "dependencies",
        commands=_INSTALLERS,
        said=(" dependenc",),
        globs=[f"**/{name}" for name in _MANIFESTS],
    ),
}


class Reminders(NamedTuple):
    selection: Selection
    moments: dict[str, list[Item]]  # that it serves, each with the items that speak of it


def signs_of(moment: str) -> Signs:
    glob = moment.removeprefix(PATH)
    return _SIGNS.get(moment) or Signs(glob.removeprefix("**/"), globs=[glob])


def has_moments(item: Item) -> bool:
    """A rule with a `before` header has named its own."""
    return item.tier.has_moments and not item.before


def sources(facts: Facts, agent: Agent) -> Iterator[Item]:
    """Yield the items that the agent has, and that a moment may bring closer."""
    return excerpts.rankable(
        item
        for item in facts.items.values()
        if has_moments(item) and agent.has(item) and facts.settings.allows(TRIGGER, item.users_own)
    )


def opens_the_window(agent: Agent, item: Item) -> bool:
    return agent.copies[item.name].form is Form.HOST and item.host_loads is HostLoads.AT_START


def whole_at(agent: Agent, item: Item) -> int:
    """Return where the agent's copy lies. The host's is before the prompt, summary and the like."""
    after = max(0, agent.clocks.opening - _PREAMBLE) if opens_the_window(agent, item) else 0
    return agent.copies[item.name].position - after


def far_at(agent: Agent, item: Item) -> dict[str, int]:
    """Return the odometer's reading at which each moment's sections stop being near."""
    whole, known = whole_at(agent, item), agent.excerpts.moments.get(item.name)
    positions = known.positions if known and known.version == item.version else {}
    return {moment: max(whole, position) + NEAR for moment, position in positions.items()}


def reminders(facts: Facts, agent: Agent) -> Reminders:
    """Return what this event's signs call for. A moment that finds no room waits for the next."""
    far: dict[str, list[Item]] = {}
    waiting = agent.outbox.waiting()
    for item in sources(facts, agent):
        for moment, position in far_at(agent, item).items():
            if position <= agent.clocks.odometer and item.name not in waiting:
                far.setdefault(moment, []).append(item)
    found = Reminders(Selection(), {})
    for moment in sorted(far, key=lambda moment: moment != COMMIT):
        rows = {item: agent.excerpts.moments[item.name].rows[moment] for item in far[moment]}
        if _is_shown(signs_of(moment), facts) and excerpts.add_moment(found.selection, rows):
            found.moments[moment] = far[moment]
    return found


def _is_shown(signs: Signs, facts: Facts) -> bool:
    event, calls = facts.event, facts.calls
    prompt = spaced(ends_of(event.text)) if isinstance(event, Prompt) else ""
    ran = [spaced(ends_of(text_at(call.input, "command"))) for call in calls if call.name == "Bash"]
    return (
        (signs.edits and facts.paths.has_edited)
        or any(sign in prompt for sign in signs.said)
        or any(_has_run(command, line) for command in signs.commands for line in ran)
        or covers(signs.globs, [*facts.paths.touched, *facts.paths.named])
    )


def _has_run(command: str, line: str) -> bool:
    """Options may come between git and its action."""
    program, _, action = command.partition(" ")
    reach = 12 if program == "git" else 1
    return any(action in rest.split()[:reach] for rest in line.split(f" {program} ")[1:])
