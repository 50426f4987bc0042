"""What the user, or the model through a skill, asks of the plugin in so many words."""

from collections.abc import Sequence
from typing import NamedTuple

from context_refresh.events import AfterTools, Event, Prompt
from context_refresh.parsers.fields import text_at
from context_refresh.text.intents import Intent, named_file, read_intent

_PLUGIN = "context-refresh:"
_LOADER = "context-loader"
_USERS_ALONE = ("pin", "forget")


class Command(NamedTuple):
    """One of our slash commands or skills, by its name after `context-refresh:`."""

    name: str
    arguments: str
    by_user: bool


class Request(NamedTuple):
    intent: Intent = Intent.NONE
    file: str = ""  # that a refresh is to come from, as written
    commands: Sequence[Command] = ()


def read_request(event: Event) -> Request:
    text, invoked = event.own_words if isinstance(event, Prompt) else "", _invoked(event)
    intent = read_intent(text)
    file = named_file(text) if intent is Intent.REFRESH and not invoked else ""
    commands = []
    for written, arguments, by_user in invoked:
        name = written.removeprefix(_PLUGIN)
        if name == _LOADER:
            intent, file = Intent.REFRESH, arguments.removeprefix("from ")
        elif name != written and (by_user or name not in _USERS_ALONE):
            intent = Intent.NONE
            commands.append(Command(name, arguments, by_user))
    return Request(intent, file if "." in file or "/" in file else "", commands)


def _invoked(event: Event) -> list[Command]:
    """Return every command and skill, ours or not."""
    if isinstance(event, Prompt) and event.own_words.lstrip().startswith(("/", "$")):
        name, _, arguments = event.text.strip()[1:].replace("\n", " ", 1).partition(" ")
        return [Command(name, arguments.strip(), by_user=True)]
    return [
        Command(text_at(call.input, "skill"), text_at(call.input, "args").strip(), by_user=False)
        for call in (event.calls if isinstance(event, AfterTools) else ())
        if call.name == "Skill" and not call.failed
    ]
