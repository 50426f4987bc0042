"""Which items' own conditions an event meets: `paths`, `topics` and `before`."""

from collections.abc import Iterable, Sequence

from context_refresh.config.settings import Settings
from context_refresh.core.deeds import Deed
from context_refresh.core.facts import Paths
from context_refresh.model import Activation, Item
from context_refresh.parsers.globs import covers
from context_refresh.text import words


def scoped(items: Iterable[Item]) -> list[Item]:
    return [item for item in items if item.activation is Activation.CONDITIONAL if not item.same_as]


def met_by(items: Iterable[Item], paths: Paths, text: str) -> list[str]:
    """Return the items that these paths, or this prompt or task, call for."""
    candidates = scoped(items)
    has_topics = text and any(item.topics for item in candidates)
    searchable = words.searchable(words.ends_of(text)) if has_topics else ""
    return [
        item.name
        for item in candidates
        if covers(item.globs, paths.touched)
        # A named file is about to be read, and the host then brings its own rules for it.
        or (not item.host_loads and covers(item.globs, paths.named))
        or (searchable and any(words.mentions(searchable, topic) for topic in item.topics))
    ]


def guards(items: Iterable[Item], settings: Settings) -> list[Item]:
    """Return the rules that could hold a tool call."""
    guards_edits = settings.mode == "restricted-edit"
    return [
        item
        for item in items
        if item.before or (guards_edits and item.globs)
        if not item.error and not item.same_as and settings.allows("before_tool", item.users_own)
    ]


def guarding(
    items: Iterable[Item], settings: Settings, deeds: Sequence[Deed], paths: Paths
) -> list[str]:
    """Return the rules that apply to a call that is about to run."""
    return [
        item.name
        for item in guards(items, settings)
        if any(deed.places(item.before) for deed in deeds) or covers(item.globs, paths.changed)
    ]
