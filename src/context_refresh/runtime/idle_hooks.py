"""Marking the hooks that have nothing to do, so that their launchers start no Python."""

import os
from collections.abc import Mapping

from context_refresh.core.deeds import is_of_tool
from context_refresh.core.facts import Catalog
from context_refresh.disk import fileio
from context_refresh.door.siblings import idle_marker
from context_refresh.model import Item, Traits
from context_refresh.runtime.engine import Outcome
from context_refresh.store.conversation import Conversation

_MOST_WATCHED = 100  # each spare hook's shell reads the list at every prompt


def update(conversation: Conversation, outcome: Outcome, traits: Traits) -> bool:
    """Tell whether more of a prompt's hooks are awake than before."""
    if traits.parts == 1:
        return False
    ledger, folder, facts = conversation.ledger, conversation.folder, outcome.facts
    is_restricted = facts.settings.mode == "restricted-edit"
    has_worktrees = len(ledger.folders) > 1  # each has rules of its own
    has_guards = any(item.before or item.check for item in facts.catalog.items)
    is_guarded = is_restricted or has_worktrees or has_guards
    _set_idle(idle_marker(folder, "before_tool", "guard"), not is_guarded)
    is_watching = has_worktrees or any(map(_guards_reading, facts.catalog.items))
    _set_idle(idle_marker(folder, "before_tool", "look"), not is_watching)

    left = ledger.agent(facts.event).outbox.parts_left()
    had = ledger.prompt_hooks
    ledger.prompt_hooks = min(max(outcome.prompt_hooks, left), traits.parts)
    for number in range(2, traits.parts + 1) if ledger.prompt_hooks != had else ():
        _set_idle(idle_marker(folder, "prompt", str(number)), number > ledger.prompt_hooks)
    if ledger.prompt_hooks < traits.parts and facts.catalog.folder == ledger.main.folder:
        _watch(folder, _where_rules_grow(facts.catalog, outcome.scanner.reader.watched))
    return ledger.prompt_hooks != had


def _guards_reading(item: Item) -> bool:
    """Half of all calls only read, so those tools have a hook of their own."""
    patterns = item.check.patterns if item.check else item.before
    tools = (pattern.partition("(")[0] for pattern in patterns)
    return any(is_of_tool(tool, name) for tool in tools for name in ("read", "grep", "glob"))


def _set_idle(marker: str, idle: bool) -> None:
    if not idle:
        fileio.remove(marker)
    elif not os.path.lexists(marker):
        fileio.write_private(marker, b"")


def _where_rules_grow(catalog: Catalog, watched: Mapping[str, str]) -> dict[str, str]:
    """Most watched paths do not exist, and each would cost every spare hook's shell some time."""
    fixed = {catalog.project.head, *(item.file for item in catalog.items if item.tier.is_default)}
    likely = (f"{catalog.project.root}/CLAUDE.md", "/.claude/context", "/.claude/rules")
    return {
        path: stamp
        for path, stamp in watched.items()
        if path not in fixed and (stamp or path.endswith(likely))
    }


def _watch(folder: str, stamps: Mapping[str, str]) -> None:
    """List the paths whose change wakes a prompt's spare hooks, since it may need more parts.

    The list has the time of the newest of them, so that only their own clock matters.
    """
    paths = [path for path in stamps if path.isprintable()][:_MOST_WATCHED]
    # A file that was still being saved has no stamp, and so counts as newer.
    times = [int(stamps[path].split()[0]) for path in paths if " " in stamps[path]]
    draft = f"{folder}/.watched.draft"
    fileio.write_private(draft, "".join(f"{path}\n" for path in paths).encode())
    os.utime(draft, ns=(max(times, default=0),) * 2)
    fileio.rename(draft, f"{folder}/watched")
