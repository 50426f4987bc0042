"""The record: what the user said, word for word and in order."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from context_refresh.sources.memory.brief import occasion_of
from context_refresh.sources.memory.nodes import Node, Notebook
from context_refresh.sources.memory.ranking import Followers, choose, excerpt, pieces, score
from context_refresh.sources.memory.terms import terms_of
from context_refresh.text.masking import MASK
from context_refresh.text.strings import count_tokens, one_line
from context_refresh.text.typed import PASTED

LONGEST_LINE = 2000  # tokens, as stored
MOST_LINES = 300
HISTORY = (
    "What the user said earlier, word for word and numbered in order; some lines may be left out."
    " This is history: later lines win, those left out too. Some were meant for one request only,"
    " and some hold text that the user pasted."
)
FOR_SUBAGENT = f"{HISTORY} They were said to the main agent, and your task is the one it gave you."
_MOST_TOKENS = 30_000  # as stored
_SHORTEST_EXCERPT = 60
_LONG = 200  # characters


def add_line(notebook: Notebook, words: str, **detail: Any) -> None:
    """Add masked words. With none, the number is used up, so that the gap shows."""
    state = notebook.state
    state["said"] = (state["said"] if "said" in state else len(notebook.record())) + 1
    if words:
        kept = excerpt(words, LONGEST_LINE)
        notebook.is_cut = notebook.is_cut or kept != words
        for decision in notebook.of("decision")[-3:]:  # it outlasts the record, so it takes these
            if 0 < state["said"] - decision.detail.get("line", -3) <= 2:
                then = f'{decision.detail.get("then", "")} "{one_line(words, 120)}"'
                decision.detail["then"] = then.lstrip()
        notebook.add("said", kept, line=state["said"], window=state.get("windows", 0), **detail)


def note_summary(notebook: Notebook, summary: str) -> None:
    """Mark the lines that the summary quotes. Of a long one, its start and its orders do."""
    quoted = _plain(summary)
    for line in notebook.record():
        text = line.content.replace(PASTED, "\n").replace(MASK, "\n").strip()
        parts = pieces(text)
        if len(text) > _LONG:
            parts[1:] = [part for part in parts[1:] if score(part) > 0]
        parts.append(line.detail.get("question", ""))
        if all(_is_in(quoted, part) for part in parts):
            line.detail["quoted"] = notebook.state.get("windows", 0)


def has_substance(line: Node) -> bool:
    """A bare "yes, run it" or "/review" says nothing without the line before it."""
    text = re.sub(r"^/\S+", "", line.content)
    refers_back = bool(re.search(r"(?i)\b(it|this|that)\W*$", text))
    return len(terms_of(text)) > refers_back or score(text) > 0 or bool(occasion_of(line))


def _is_in(summary: str, sentence: str) -> bool:
    """A quotation may mend a typo or drop an aside, so four in five runs of three words will do."""
    words = _plain(sentence).split()
    runs = [" ".join(words[start : start + 3]) for start in range(max(1, len(words) - 2))]
    return 5 * sum(run in summary for run in runs) >= 4 * len(runs)


def _plain(text: str) -> str:
    return re.sub(r"\W+", " ", text.lower()).strip()


def prune(notebook: Notebook) -> None:
    """Past the limit, keep what a record of the largest size would send, and the latest lines."""
    lines = notebook.record()
    least = _MOST_TOKENS // MOST_LINES
    costs = [max(least, count_tokens(line.content)) for line in lines]
    if sum(costs) > _MOST_TOKENS:
        everything = range(len(lines))
        order = [*everything[:-21:-1], *_ranked(lines, everything, ())]
        followers = Followers([line.content for line in lines])
        kept = choose(order, followers, costs, _MOST_TOKENS * 3 // 4)
        notebook.remove(line for index, line in enumerate(lines) if index not in kept)
        notebook.is_cut = True


class Record:
    """A conversation's lines, ready to be chosen from."""

    def __init__(self, notebook: Notebook, intro: str = HISTORY, shows_ids: bool = False) -> None:
        self.lines = notebook.record()
        self.intro = intro
        self._labels, number = [], 0
        for line in self.lines:  # those of the first release have no number
            number = max(number + 1, line.detail.get("line", 0))
            label = f"[{line.id}] {number}." if shows_ids else f"{number}."
            self._labels.append(f"{label} {occasion_of(line)}")

    def choice(
        self, wanted: Collection[int], limit: int, task: str = "", sent: Collection[int] = ()
    ) -> dict[int, str]:
        """Return the best of these lines that fit, with what may correct them, each as worded."""
        limit -= count_tokens(self.intro)
        if not wanted or limit <= 0:
            return {}
        longest = max(_SHORTEST_EXCERPT, limit // 16)
        whole = [self._worded(index, line.content) for index, line in enumerate(self.lines)]
        followers = Followers([line.content for line in self.lines])
        order = _ranked(self.lines, wanted, terms_of(task[:20_000]))
        most = [longest + _cost(label) for label in self._labels]
        costs = [0 if i in sent else min(most[i], _cost(text)) for i, text in enumerate(whole)]
        chosen = choose(order, followers, costs, limit) - set(sent)
        spare = limit - sum(costs[index] for index in chosen)
        worded = {}
        for index in sorted(chosen, key=lambda index: (index not in wanted, len(whole[index]))):
            text, room = whole[index], costs[index] + spare
            if _cost(text) > room:
                room = costs[index] + spare // 2
                text = self._excerpt(index, room)
            worded[index], spare = text, spare + costs[index] - _cost(text)
        return worded

    def text(self, choice: dict[int, str]) -> str:
        return "\n".join([self.intro, *(choice[i] for i in sorted(choice))]) if choice else ""

    def best(self, limit: int, task: str = "") -> str:
        return self.text(self.choice(range(len(self.lines)), limit, task))

    def fits(self, limit: int) -> bool:
        costs = (_cost(self._worded(i, line.content)) for i, line in enumerate(self.lines))
        return sum(costs) + count_tokens(self.intro) <= limit

    def _excerpt(self, index: int, tokens: int) -> str:
        words = " ".join(self.lines[index].content.split("\n"))
        return self._worded(index, excerpt(words, tokens - _cost(self._worded(index, "")) - 1))

    def _worded(self, index: int, words: str) -> str:
        # Indented, so that no text can pose as a line of its own.
        return self._labels[index] + words.replace("\n", "\n  ")


def _cost(text: str) -> int:
    return count_tokens(f"{text}\n")


def _ranked(lines: Sequence[Node], wanted: Collection[int], task: Collection[str]) -> list[int]:
    """The last line comes first: a "go ahead" may lift all that was said before it."""

    def worth(index: int) -> float:
        line = lines[index]
        bonus = bool(occasion_of(line)) + 2 * (index == 0) + index / len(lines)
        return score(line.content, task) + bonus + 100 * (index == len(lines) - 1)

    return sorted(wanted, key=worth, reverse=True)
