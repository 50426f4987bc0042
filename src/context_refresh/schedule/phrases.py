"""Reading what a prompt says about the rules or the task. A false alarm costs more than a miss."""

from __future__ import annotations

from context_refresh.base.typed import own_lines, sentences, without_quotes
from context_refresh.base.words import words
from context_refresh.schedule import vocabulary as say

_READ_FROM_EACH_END = 4000
_CLAUSE_ENDS = (",", ":", " - ", " -- ", "—", "–", "(", ")")
_LONG_PASTE_LINES = 6

# What a mention of the agent's own rules becomes, with the words that qualify it.
RULES, CONTEXT = "RULES", "CONTEXT"


def read_intent(prompt: str) -> str:
    """Return user_request, user_indication, task_transition or ""."""
    said = [_clauses(sentence) for sentence in _own_sentences(prompt)]
    if any(_asks_for_refresh(clause) for clauses in said for clause in clauses):
        return "user_request"
    if any(_indicates([word for clause in clauses for word in clause]) for clauses in said):
        return "user_indication"
    clauses = [f" {' '.join(clause)} " for sentence in said for clause in sentence]
    return "task_transition" if _moves_on(clauses) else ""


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
    return [_mark_rules(found) for clause in marked.split("\n") if (found := words(clause))]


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
        following = [w for w in clause[position + 1 : position + 4] if w not in say.RULE_TAILS]
        if word in say.RULE_TAILS and marked[-1:] in ([RULES], [CONTEXT]):
            continue
        if word in say.RULE_NOUNS and (not following or following[0] in say.AFTER_RULES):
            start = len(marked)
            while start and marked[start - 1] in say.QUALIFIERS:
                start -= 1
            qualifiers = marked[start:]
            is_bare = not start or marked[start - 1] in say.BEFORE_RULES
            if word == "rulefile" or is_bare or say.DETERMINERS & set(qualifiers):
                is_vague = word == "context" and not {"your", "project"} & set(qualifiers)
                marked[start:] = [CONTEXT if is_vague else RULES]
                continue
        marked.append(word)
    return marked


def _asks_for_refresh(clause: list[str]) -> bool:
    starts = [0] + [i + 1 for i, word in enumerate(clause) if word in say.JOINERS]
    return any(_is_request(clause[start : start + 16]) for start in starts[:20])


def _is_request(clause: list[str]) -> bool:
    start = next((i for i, word in enumerate(clause) if word not in say.LEAD_INS), len(clause))
    lead_in, rest = clause[:start], [word for word in clause[start:] if word not in say.BETWEEN]
    first, second, third = [*rest, "", "", ""][:3]
    if lead_in[:1] in (["i"], ["we"]) and not {"you", "need", "should", "want"} & set(lead_in):
        return False  # "I refresh the context and then it breaks"
    if first in say.REFRESH and second in (RULES, CONTEXT):
        return third in say.AFTER_REQUEST
    if first in (RULES, CONTEXT) and second in say.REFRESH:
        return third in say.AFTER_REQUEST
    return first in say.READ and second == RULES and "again" in rest[2:4]


def _indicates(sentence: list[str]) -> bool:
    if RULES not in sentence or sentence[0] in say.HYPOTHETICAL:
        return False
    at = sentence.index(RULES)
    before, after = sentence[max(0, at - 6) : at], sentence[at + 1 : at + 7]
    if after[:1] in (["for"], ["in"], ["of"], ["on"]) and not say.OUR_PLACES & set(after[1:4]):
        return False  # "the rules for shipping"
    text = f" {' '.join(sentence)} "
    is_about_agent = bool(say.AGENT & set(sentence)) or sentence[0] in ("stop", "remember")
    if is_about_agent and any(f" {phrase} " in text for phrase in say.DRIFT):
        return True
    if any(f" {phrase} " in text for phrase in say.SLIPPED):
        return True
    if say.AGENT & set(before[-3:]) or say.NEGATIONS & set(before + after[:3]):
        return False  # "have you updated the rules?"
    return bool(say.CHANGED & set(before) or say.CHANGED & set(after[:4]))


def _moves_on(clauses: list[str]) -> bool:
    if any(f" {phrase} " in clause for clause in clauses for phrase in say.SAME_TASK):
        return False
    bare = [_without_lead_in(clause) for clause in clauses]
    if any(clause.startswith(say.NEW_TASK) for clause in bare):
        return True
    for position, clause in enumerate(clauses[:6]):
        if _says_it_is_over(clause):
            later = "".join(clauses[position:])
            return any(f" {phrase} " in later for phrase in say.WHAT_IS_NEXT)
    return False


def _without_lead_in(clause: str) -> str:
    rest = clause.split()
    while rest and rest[0] in say.TASK_LEAD_INS:
        del rest[0]
    return " ".join(rest) + " $"


def _says_it_is_over(clause: str) -> bool:
    if say.NOT_YET & set(clause.split()):
        return False
    return any(f" {phrase} " in clause for phrase in say.OVER)
