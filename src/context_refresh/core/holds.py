"""Writes which tool calls of the present batch were held, and for which rules."""

from collections.abc import Sequence

from context_refresh.core import copies
from context_refresh.core.ledger import Agent, Holds
from context_refresh.model import ToolCall
from context_refresh.parsers.fields import json_bytes
from context_refresh.text.strings import version_of


def note(agent: Agent, call: ToolCall, rules: Sequence[str] = ()) -> None:
    agent.holds = Holds((*agent.holds.rules, *rules), (*agent.holds.calls, _fingerprint(call)))


def was_written_blind(agent: Agent, call: ToolCall, rules: Sequence[str]) -> bool:
    """Tell whether the model wrote this call beside a held one, so without seeing the rule."""
    shares_a_rule = not set(rules).isdisjoint(agent.holds.rules)
    return shares_a_rule and _fingerprint(call) not in agent.holds.calls


def end_batch(agent: Agent) -> None:
    copies.renew(agent, agent.holds.rules)  # however large the batch was, the retry must pass
    agent.holds = Holds()


def _fingerprint(call: ToolCall) -> str:
    return version_of(json_bytes(call.input).decode())
