"""Telling a standing instruction from a one-off request, a question or a report."""

from __future__ import annotations

from context_refresh.memory import vocabulary as cues
from context_refresh.memory.speech import MAX_SENTENCE, Sentence, without_openers
from context_refresh.memory.terms import has, phrases, word_set

_POLITE = phrases("can you, could you, would you, will you, can u, can we, could we, mind")
_CONTRAST = phrases("instead of, rather than, not, over, never, only")
_DEFINITE = phrases(
    "the, this, that, it, these, those, them, my, our, a, an, there, quote, i, they"
)
_NARRATES = phrases("i, it, its, im, ive, they, he, she, this, that, thats, there, theres, users")
_KEEPS_ON = phrases("""going, trying, digging, looking, working, getting, seeing, hitting, at it, it
    that, them, both, this, running into, the change, the old, the first, the second""")
_SET_AT_HAND = phrases("""all the, all of, all these, all those, all three, all four, all five
    each of the, each one, all again, it all, them all, everything again, at all, all good""")
_WORK = phrases("""commit, commits, reply, replies, answer, answers, response, responses, comments
    messages, tests, code, prs, diffs, changes, functions, names, docs, explanations, files""")
_DEFERS = phrases("alone, untouched, as is, as it is, as they are, to me, be, unchanged, intact")


def is_standing(sentence: Sentence) -> bool:
    """Tell whether the sentence says how to work from here on."""
    clauses = sentence.clauses()
    if not clauses or len(sentence.text) > MAX_SENTENCE or sentence.text.endswith(":"):
        return False
    if sentence.in_rule_list:
        return True
    if sentence.is_question() and not any(clause.startswith(_POLITE) for clause in clauses):
        return False
    clauses = _before_reported_speech(clauses)
    words = " ".join(clauses).replace("   ", " ")
    if _is_declared(sentence, words, clauses):
        return True
    if has(words, cues.ONE_OFF):
        return False
    return any(_is_rule(clause, words) for clause in clauses)


def is_order(clause: str) -> bool:
    """Tell whether the clause is in the imperative."""
    first, second, *_ = [*without_openers(clause, cues.REQUESTS).split(), "", ""]
    return first in cues.VERBS and second not in _AFTER_A_NOUN


_AFTER_A_NOUN = word_set(
    "is are was were has fails failed passes passed looks works worked still takes keeps"
)


def _before_reported_speech(clauses: list[str]) -> list[str]:
    for number, clause in enumerate(clauses):
        if has(clause, cues.REPORTS) and not has(clause, (" i said ", " you wrote ")):
            later = clauses[number + 1 :]
            # "legal says QUOTE, so don't log them": what follows the report is the user's again.
            is_closed = not clause.endswith(cues.REPORTS)
            return clauses[:number] + (later if is_closed else [])
    return clauses


def _is_declared(sentence: Sentence, words: str, clauses: list[str]) -> bool:
    """Tell whether the sentence itself says that it lasts, or that it is a rule."""
    if len(words.split()) < 3:
        return False
    label, colon, _ = sentence.bare.lower().partition(": ")
    names = label.split()
    if colon and 0 < len(names) <= 6 and not cues.RULE_LABELS.isdisjoint((names[0], names[-1])):
        return not is_order(f" {label} ")
    if has(words, cues.DECLARES_RULE):
        return True
    if has(words, cues.BANNED):
        return not has(words, cues.COMPLAINS) and not has(words, (" error ", " getting "))
    muses = has(words, (" might ", " maybe ", " probably ", " ill ", " may want "))
    return has(words, cues.LASTING) and (not muses or any(map(is_order, clauses)))


def _is_rule(clause: str, words: str) -> bool:
    order = without_openers(clause, cues.REQUESTS)
    if _forbids(order, clause, words):
        return True
    if order.startswith((" always ", " only ")):
        rest = without_openers(order, (" always ", " only ", " ever "))
        return is_order(rest) or (order.startswith(" always ") and _may_be_verb(rest))
    if is_order(clause) and _says_how(order, words):
        return True
    return _states_convention(order, words)


def _may_be_verb(rest: str) -> bool:
    first = (rest.split() or ["s"])[0]
    is_inflected = first.endswith(("ed", "ing", "s")) and not first.endswith(("ss", "eed"))
    return not is_inflected and not rest.startswith(cues.NOT_A_BAN + _DEFINITE)


def _forbids(order: str, clause: str, words: str) -> bool:
    if order.startswith(" not ") and not order.startswith(" not to "):
        return False
    if order.startswith((" dont ", " do not ", " never ")):
        rest = without_openers(order, (" dont ", " do not ", " never ", " ever "))
        follows_subject = words.startswith(_NARRATES) and order.startswith(" never ")
        if follows_subject and not is_order(rest):
            return False
        return _may_be_verb(rest) and rest.strip() not in ("bother", "do that", "do it")
    if order.startswith(cues.PROHIBITS):
        return len(order.split()) > 1 and not order.startswith((" no more errors ", " no more f"))
    if order.startswith((" stop ", " quit ")):
        return order.split()[-1] != "stop" and order.split()[1].endswith("ing")
    if order.startswith((" no ", " zero ")) and len(order.split()) > 1:
        rest = order[order.index(" ", 1) :]
        tells = has(clause, (" is ", " are ", " was ", " were ", " found ", " happens ", " shows "))
        reports = words.startswith(_NARRATES) or has(words, cues.COMPLAINS)
        return not (
            rest.startswith(cues.NOT_A_THING)
            or tells
            or reports
            or (is_order(rest) and has(rest, _DEFINITE))
        )
    return (
        order.startswith(" leave ")
        and has(order, _DEFERS)
        and not order.startswith((" leave it ", " leave that "))
    )


def _says_how(order: str, words: str) -> bool:
    """Tell whether an imperative is about all work of a kind, not one piece of it."""
    verb, _, rest = order[1:].partition(" ")
    rest = f" {rest}"
    if has(words, cues.EVERY_TIME) and not words.startswith(_NARRATES):
        return True
    if order.startswith(cues.OPENS_MANNER):
        return not rest.startswith((" up ", " the stack ", " the link ", " it ", " that "))
    is_universal = has(order, cues.UNIVERSAL) and not has(order, _SET_AT_HAND)
    if has(words, cues.WHEN_YOU):
        return not has(words, _ONCE)
    if verb == "keep":
        return not rest.startswith(_KEEPS_ON) or is_universal
    if verb == "use":
        is_general = not rest.startswith(_DEFINITE) or rest.startswith((" quote ", " our "))
        is_local = has(
            order, (" here ", " there ", " for this ", " for that ", " in this function ")
        )
        return has(words, cues.UNIVERSAL) or (
            is_general and not is_local and _is_broad(order, words)
        )
    if verb in cues.MANNER_VERBS:
        if verb in ("run", "test", "do", "tell", "let", "print") and not has(
            order, (" every ", " any ")
        ):
            return False
        return is_universal or (
            rest.startswith(_WORK)
            and has(rest, (" in ", " as ", " with "))
            and not has(rest, _DEFINITE)
        )
    return is_universal and has(order, _YET_TO_COME)


_ONCE = phrases("""when youre done, when you get a, if you can, if you want, if you like, once you
    if you havent, when you can, if you could, before you start, if you need to, when youre ready
    if you think, if you dont mind, when you have a, if you get a, before you go""")
_YET_TO_COME = phrases("""you add, you write, you touch, you create, you change, you make, new
    you edit, you modify, each reply, every reply, each response, every response, every commit
    each commit, every answer, each answer, each message, every message, every change""")


def _is_broad(order: str, words: str) -> bool:
    if has(words, _CONTRAST) or has(words, (" this project ", " this repo ", " this codebase ")):
        return True
    purpose = order.partition(" for ")[2] or order.partition(" in ")[2]
    if purpose:
        return not f" {purpose}".startswith(_DEFINITE) or purpose.endswith("s ")
    return not has(order, (" to ", " as ", " instead "))


def _states_convention(clause: str, words: str) -> bool:
    """Tell whether a statement, not an order, lays down how things are done."""
    if has(words, cues.COMPLAINS):
        return False
    if clause.startswith(cues.PREFERS):
        return not has(clause, _ONLY_A_REMARK) and not clause.split()[
            2 % len(clause.split())
        ].endswith("ed")
    if clause.startswith((" you ", " youre ")):
        return has(clause, _BINDS_YOU)
    if clause.startswith(_NARRATES) or is_order(clause):
        return False
    count = len(clause.split())
    if clause.endswith((" only ", " only please ", " everywhere ", " always ", " throughout ")):
        return (
            count <= 7 and not has(clause, (" on ", " happens ", " its ", " errors ")) and count > 1
        )
    is_universal = clause.startswith((*cues.UNIVERSAL, " new ", " no ")) and not clause.startswith(
        (" all good ", " all of a ")
    )
    if has(clause, cues.MODALS):
        is_strict = has(clause, _STRICT)
        subject = clause[: min(clause.find(modal) for modal in cues.MODALS if modal in clause)]
        is_plural = subject.endswith("s") and not clause.startswith(_DEFINITE)
        return bool(subject) and (is_universal or is_strict or is_plural)
    if has(clause, cues.PLACES):
        subject = clause[: min(clause.find(place) for place in cues.PLACES if place in clause)]
        is_plural = subject.endswith("s") and not clause.startswith(_DEFINITE)
        is_stated = has(clause, (" get ", " gets ", " stay ", " stays ", " use ", " uses "))
        return bool(subject) and (
            is_universal or has(clause, (" always ",)) or (is_plural and not is_stated)
        )
    return not clause.startswith(_DEFINITE) and has(
        clause, (" for all ", " for every ", " for everything ", " for anything ", " in all ")
    )


_ONLY_A_REMARK = phrases("""the second, the first, that one, this one, option, to wait, to spend
    to lose, got, had, did, saw, found, have, get, see, it to, that, this, how, to deal, to go""")
_BINDS_YOU = phrases("""must, mustnt, should never, should always, should only, shouldnt ever
    are not to, are to, not allowed, may not, may only, can only, can never, always need to, never
    are never, should not, cant use, cannot use""")
_STRICT = phrases("""must never, must always, should never, should always, must not, mustnt
    must stay, must remain, has to stay, have to stay, needs to stay, need to stay, has to remain
    should stay, must keep, has to keep, have to keep, must only, should only, may only, are not to
    can never, shouldnt be edited, shouldnt be touched, should not be""")
