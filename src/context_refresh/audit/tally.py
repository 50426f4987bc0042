"""Adding up one check's verdicts."""

import heapq
from collections import Counter
from typing import Any, Optional

from context_refresh.audit.moves import Move
from context_refresh.audit.sight import Sight
from context_refresh.core.judging import Finding, Verdict
from context_refresh.model import Check, ToolCall
from context_refresh.parsers.fields import text_at
from context_refresh.text.masking import mask
from context_refresh.text.strings import one_line

MOST_EVIDENCE = 1000  # the latest are kept, so that memory does not grow with the history
_LONGEST_MASKED = 4000
_SHORT = 60  # a longer line is shown from the command that matched


class Tally:
    def __init__(self, check: Check) -> None:
        self.check = check
        self._counts = Counter[tuple[str, bool]]()  # by what, and whether the plugin was running
        self._evidence: list[tuple[str, int, dict[str, Any]]] = []
        self._held: dict[str, dict[str, Any]] = {}  # by agent, its latest hold

    def add(self, verdict: Verdict, move: Move, sight: Sight, session: str, agent: str) -> None:
        finding, has_plugin = verdict.finding, sight.has_plugin or bool(move.hold)
        if finding in (Finding.KEPT, Finding.BREACH):
            self._counts["chances", has_plugin] += 1
        if finding is Finding.BREACH:
            self._counts["breaches", has_plugin] += 1
            self._note_breach(verdict, move, sight, session, agent)
        elif finding is not Finding.KEPT:
            for held in [*self._held] if finding is Finding.HEEDED else self._held.keys() & {agent}:
                self._settle(self._held.pop(held), finding is Finding.HEEDED)

    def _note_breach(
        self, verdict: Verdict, move: Move, sight: Sight, session: str, agent: str
    ) -> None:
        name = self.check.name
        evidence: dict[str, Any] = {
            "session": session,
            "time": one_line(move.time, 40) or None,
            "call": _as_written(move.call, verdict.command),
            "seen": mask(verdict.evidence),
            "in_view": sight.has(name),
            "tokens_back": sight.tokens_back(name),
            "held": f" check: {name} =" in move.hold,
            "kept_after_hold": None,
        }
        if evidence["held"]:
            self._counts["holds", True] += 1
            self._held[agent] = evidence
            self._settle(evidence, self.check.is_ban)  # a ban is kept by not going ahead
        entry = (move.time, self._total("breaches"), evidence)
        is_full = len(self._evidence) == MOST_EVIDENCE
        (heapq.heappushpop if is_full else heapq.heappush)(self._evidence, entry)

    def _settle(self, evidence: dict[str, Any], is_kept: bool) -> None:
        self._counts["kept", True] += is_kept - bool(evidence["kept_after_hold"])
        evidence["kept_after_hold"] = is_kept

    def end_conversation(self) -> None:
        self._held = {}

    def _total(self, what: str) -> int:
        return self._counts[what, True] + self._counts[what, False]

    def report(self) -> dict[str, Any]:
        counts = self._counts
        return {
            "name": self.check.name,
            "rule": mask(self.check.rule or self.check.quote),
            "from": self.check.source or None,
            **_rated(self._total("chances"), self._total("breaches")),
            "with_plugin": _rated(counts["chances", True], counts["breaches", True]),
            "without_plugin": _rated(counts["chances", False], counts["breaches", False]),
            "holds": self._total("holds"),
            "kept_after_hold": self._total("kept"),
            "evidence": [evidence for _, _, evidence in sorted(self._evidence)],
        }


def _rated(chances: int, breaches: int) -> dict[str, Any]:
    rate = round(breaches / chances, 4) if chances else None
    return {"chances": chances, "breaches": breaches, "rate": rate}


def _as_written(call: Optional[ToolCall], command: str) -> str:
    """It is masked before it is cut: half a secret no longer looks like one."""
    if call is None:
        return "stop"
    texts = (it for it in call.input.values() if isinstance(it, str))
    argument = ", ".join(call.paths) or text_at(call.input, "command") or next(texts, "")
    if len(argument) > _SHORT and argument.find(command) > 0:
        argument = f"… {argument[argument.find(command) :]}"
    if len(argument) > _LONGEST_MASKED:
        argument = argument[:_LONGEST_MASKED].rpartition(" ")[0]
    return f"{one_line(call.name, 80)}({one_line(mask(argument), 300)})"
