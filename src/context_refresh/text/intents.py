"""Reading what a prompt says about the rules or the task. A false alarm costs more than a miss."""

from __future__ import annotations

from enum import Enum, auto

from context_refresh.text import intent_words as say
from context_refresh.text.pasting import own_lines, sentences, without_quotes
from context_refresh.text.words import shows_any, words

_READ_FROM_EACH_END = 4000
_CLAUSE_ENDS = (",", ":", " - ", " -- ", "—", "–", "(", ")")
_LONG_PASTE_LINES = 6

# What a mention of the agent's own rules becomes, with the words that qualify it.
RULES, CONTEXT = "RULES", "CONTEXT"


class Intent(Enum):
    NONE = auto()
    REFRESH = auto()  # it asks for the rules
    HINT = auto()  # it says that they have changed, or are being forgotten
    NEW_TASK = auto()


def read_intent(prompt: str) -> Intent:
    names_rules, may_move_on = shows_any(prompt, say.RULE_SIGNS), shows_any(prompt, say.TASK_SIGNS)
    if not names_rules and not may_move_on:
        return Intent.NONE
    said = [_clauses(sentence) for sentence in _own_sentences(prompt)]
    clauses = [clause for sentence in said for clause in sentence]
    if names_rules and any(map(_asks_for_refresh, clauses)):
        return Intent.REFRESH
    unbroken = [[word for clause in sentence for word in clause] for sentence in said if sentence]
    if names_rules and _indicates(unbroken):
        return Intent.HINT
    return Intent.NEW_TASK if may_move_on and _moves_on(clauses) else Intent.NONE


def named_file(prompt: str) -> str:
    """Return the PATH of "refresh context from PATH", or ""."""
    for line in own_lines(prompt):
        rest = line[line.lower().find("context from ") + len("context from ") :].strip()
        if "context from " in line.lower() and rest:
            is_quoted = rest[0] in "\"'`"
            path = rest[1:].partition(rest[0])[0] if is_quoted else rest.split()[0].rstrip(".,;!?")
            return path.removeprefix("@") if is_quoted or "/" in path or "." in path else ""
    return ""


def _own_sentences(prompt: str) -> list[str]:
    lines = own_lines(prompt)
    if len(lines) > _LONG_PASTE_LINES:  # people speak before or after what they paste
        lines = lines[:2] + lines[-2:]
    if len(lines) == 1 and lines[0].strip("\"'`.").lower() == "refresh context":
        return ["refresh context"]
    half = _READ_FROM_EACH_END
    lines = [line if len(line) <= 2 * half else f"{line[:half]} {line[-half:]}" for line in lines]
    return [
        sentence
        for line in lines
        if not line.startswith("# ")
        for sentence in sentences(without_quotes(line))
    ]


def _clauses(sentence: str) -> list[list[str]]:
    marked = " ".join(map(_mark_names, sentence.lower().replace("re-", "re").split()))
    for mark in _CLAUSE_ENDS:
        marked = marked.replace(mark, "\n")
    clauses = ([say.RESPELT.get(word, word) for word in words(line)] for line in marked.split("\n"))
    return [_mark_rules(clause) for clause in clauses if clause]


def _mark_names(word: str) -> str:
    """Make a rule file's name one known word, and an identifier one unknown word."""
    closing = word[len(word.rstrip(",:")) :]
    if any(name in word for name in say.RULE_FILES):
        return f"rulefile{closing}"
    return f"identifier{closing}" if "_" in word or "()" in word or "=" in word else word


def _mark_rules(clause: list[str]) -> list[str]:
    """Collapse "our project rules" to RULES, but leave "the eslint rules" and "rules table"."""
    marked: list[str] = []
    for position, word in enumerate(clause):
        if word in say.RULE_TAILS and marked[-1:] in ([RULES], [CONTEXT]):
            marked[-1] = RULES
            continue
        marked.append(word)
        if word in say.RULE_NOUNS:
            following = (w for w in clause[position + 1 : position + 4] if w not in say.RULE_TAILS)
            _collapse_last(marked, next(following, ""))
    return marked


def _collapse_last(marked: list[str], following: str) -> None:
    noun, start = marked[-1], len(marked) - 1
    while start and marked[start - 1] in say.QUALIFIERS:
        start -= 1
    qualifiers = set(marked[start:-1])
    is_owned = noun == "rulefile" or bool(say.OWNERS & qualifiers)
    stands_alone = following not in say.SOFTWARE if is_owned else following in say.AFTER_RULES
    opens_phrase = (
        not start or marked[start - 1] in say.BEFORE_RULES or say.DETERMINERS & qualifiers
    )
    if stands_alone and (is_owned or opens_phrase):
        is_vague = noun == "context" and not {"your", "project"} & qualifiers
        marked[start:] = [CONTEXT if is_vague else RULES]


def _asks_for_refresh(clause: list[str]) -> bool:
    starts = [0] + [i + 1 for i, word in enumerate(clause) if word in say.JOINERS]
    return any(_is_request(clause[start : start + 16]) for start in starts[:20])


def _is_request(clause: list[str]) -> bool:
    if clause[:1] in (["i"], ["we"]) and not {"you", "need", "should", "want"} & set(clause[:4]):
        return False  # "I refresh the context and then it breaks"
    rest = [
        word for word in _after(clause, say.LEAD_INS | say.HELPING_VERBS) if word not in say.BETWEEN
    ]
    first, second, third = [*rest, "", "", ""][:3]
    if {first, second} & say.REFRESH and {first, second} & {RULES, CONTEXT}:
        return third in say.AFTER_REQUEST
    rest = _after(clause, say.LEAD_INS)
    is_order = bool(rest) and rest[0] in say.READ and rest[1:2] != ["you"] and RULES in rest[:6]
    return is_order and _has(rest[:9], say.AGAIN) and not _is_about_others(rest)


def _after(clause: list[str], skipped: frozenset[str]) -> list[str]:
    start = next((i for i, word in enumerate(clause) if word not in skipped), len(clause))
    return clause[start:]


def _has(clause: list[str], phrases: tuple[str, ...]) -> bool:
    text = f" {' '.join(clause)} $ "
    return any(f" {phrase} " in text for phrase in phrases)


def _is_about_others(sentence: list[str]) -> bool:
    """Tell "the rules for shipping" from "the rules for this repo"."""
    after = sentence[sentence.index(RULES) + 1 :]
    return after[:1] in (["for"], ["in"], ["of"], ["on"]) and not say.OUR_PLACES & set(after[1:4])


def _indicates(said: list[list[str]]) -> bool:
    naming = [s for s in said if RULES in s and not _is_about_others(s)]
    if any(_has(sentence, say.SLIPPED) or _says_they_changed(sentence) for sentence in naming):
        return True
    return bool(naming) and any(map(_blames_agent, said if len(said) <= 3 else naming))


def _blames_agent(sentence: list[str]) -> bool:
    if sentence[0] in say.HYPOTHETICAL:
        return False
    spoken_to = (i for i, word in enumerate(sentence) if word in say.AGENT and word != "your")
    return any(
        _has(sentence[i : i + 10], say.DRIFT) and sentence[i - 1] not in ("can", "could", "if")
        for i in spoken_to
    ) or (sentence[0] in say.DRIFT and sentence[1:2] == [RULES] and sentence[0] != "ignore")


def _says_they_changed(sentence: list[str]) -> bool:
    at = sentence.index(RULES)
    before, after = sentence[max(0, at - 6) : at], sentence[at + 1 : at + 5]
    if sentence[0] in say.HYPOTHETICAL or say.NEGATIONS & set(before + after[:3]):
        return False
    is_by_agent = bool(say.AGENT & set(before[-3:]))  # "have you updated the rules?"
    return not is_by_agent and bool(say.CHANGED & set(before + after))


def _moves_on(clauses: list[list[str]]) -> bool:
    if any(_has(clause, say.SAME_TASK) for clause in clauses):
        return False
    for clause in clauses:
        opening = " ".join(_after(clause, say.TASK_LEAD_INS)) + " $"
        if opening.startswith(say.NEW_TASK) or opening.endswith("next up $"):
            return True
    for position, clause in enumerate(clauses[:6]):
        if _has(clause, say.OVER) and not say.NOT_YET & set(clause):
            rest = [clause[2:], *clauses[position + 1 :]]
            return any(_has(later, say.WHAT_IS_NEXT) for later in rest)
    return False
