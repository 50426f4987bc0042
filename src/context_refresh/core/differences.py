"""How an agent's copies differ from the items as they now are."""

from context_refresh.core import copies
from context_refresh.core.facts import Facts
from context_refresh.core.ledger import Agent, Window
from context_refresh.model import Activation, Form, Item


def differences(facts: Facts, agent: Agent) -> dict[str, str]:
    """Return each item that the agent lacks the present state of, with what happened to it."""
    if agent.window is Window.NEW:
        return {}
    found = {name: _what_happened(item, agent, facts) for name, item in facts.items.items()}
    found.update(dict.fromkeys(copies.gone(agent, facts.items), "removed"))
    waiting = agent.outbox.waiting().union(agent.loading.may_return)
    return {name: what for name, what in found.items() if what and name not in waiting}


def _what_happened(item: Item, agent: Agent, facts: Facts) -> str:
    copy = agent.copies.get(item.name)
    if item.error or item.same_as or item.activation is Activation.RECAP:
        return ""
    if item.activation is Activation.BULLETIN:  # the main agent was there when it happened
        return "added" if not copy and (item.conflict or not facts.is_main) else ""
    is_listed = item.activation in (Activation.ALWAYS, Activation.DESCRIBED)
    if copy is None:
        return "added" if is_listed else ""
    if copy.form is Form.REMOVED:  # while the agent can still read that it is void, say it is not
        return "added" if is_listed or not copy.stale else ""
    if copy.stale:
        return "missing" if item.activation is Activation.ALWAYS else ""
    is_same = copy.version == item.version and copy.outlined == item.outlined
    is_only_named = item.activation is Activation.DESCRIBED and copy.form is Form.NAME
    return "" if is_same or is_only_named else "changed"
