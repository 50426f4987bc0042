"""Noticing that the user has taken a standing instruction back.

Dropping a rule that still holds is the worse mistake, so a tie drops nothing, and a permission
must be about the very thing that was forbidden.
"""

from __future__ import annotations

from context_refresh.sources.memory.grammar import around, verb_of
from context_refresh.sources.memory.nodes import Node
from context_refresh.sources.memory.speech import Sentence
from context_refresh.sources.memory.terms import has, likeness, phrases, spaced, terms_of

# These speak of what the user said before.
_RETRACTS = phrases("""forget what, forget about, forget the, forget that, forget my, scratch that
    scratch the, scratch what, scrap that, scrap what, strike that, disregard, ignore what i
    ignore my, ignore that, take back, take that back, take it back, changed my mind, change of plan
    change of plans, i was wrong, on second thought, cancel that, on second thoughts, lifted
    no longer applies, doesnt apply, no longer matters, lifting, lift the, i rescind, i retract
    i withdraw, i revoke, i know i said, fair game, no longer off limits, unfrozen, undo that rule
    freeze is over, is yours, all yours, stop with, back to normal, no longer required
    no longer necessary, no longer a""")
# Alone, these insist on a rule.
_RECALLS = phrases("i said earlier, i told you not, i said not")
_RELENTS = phrases("go ahead, but now, but its, but actually, anymore")
_SHRUGS = phrases("never mind, nevermind, nvm, doesnt matter")
_NAMES_RULE = phrases("""rule, rules, restriction, restrictions, constraint, ban, requirement
    instruction, thing""")
_IN_THE_CODE = phrases("""lint rule, eslint rule, css rule, firewall rule, validation rule
    key constraint, unique constraint, null constraint, check constraint""")
_ENDS = phrases("""drop, dropping, forget, ignore, remove, cancel, scrap, relax, gone, over, off
    dead, ditch, rescind, retract, withdraw, revoke""")
_ALL = phrases("""all my instructions, all previous instructions, all my rules, all the rules
    all those rules, everything i said, everything i told you, all my earlier instructions""")

# These undo a prohibition, and those a demand.
_PERMITS = phrases("""you can, you may, u can, youre free to, you are free to, feel free, is fine
    are fine, its fine, is ok, are ok, its ok, is okay, are okay, its okay, ok to, okay to, fine to
    is allowed, are allowed, youre allowed, now allowed, go ahead and, safe to, we can, can now
    fine now, ok now, allowed now, ok again, allowed again, fine again, open again, is open
    green light, clear to, cleared to, have permission, good to, welcome to, back on the table
    freely, whenever you want, whenever you like""")
_EXCUSES = phrases("""no need, dont need, dont have to, do not need, not needed, dont bother, skip
    can stop, no longer need to, no longer have to, neednt, done with, give up on, is gone, enough
    no more, stop, drop the, forget, back to, dont care, dont want, dropped, quit, without
    not necessary, doesnt have to, doesnt need to, can drop""")
_RESTRAINS = phrases("""dont, do not, never, no, avoid, stop, not, stay out, stay away, hands off
    hold off, off limits, leave, frozen, only, ask, check with, out of, banned, shouldnt, skip
    unchanged, keep, alone, wait""")
_CHANGED = phrases("""now, again, anymore, any more, no longer, after all, back, actually, here on
    going forward, turns out""")
_STILL_HOLDS = phrases("""this once, this time, just this, this one, one time, one off, exception
    except, still, but not, but dont, but never, but keep, can only, can never, can not, may not
    may only, dont think you, dont think its""")
_DENIED = tuple(
    f" {denial}{cue}"
    for denial in ("not", "never", "dont", "isnt")
    for cue in phrases("forget, skip, stop, drop, ignore, disregard, ok, okay, fine, safe")
)
_ASKS_TO_STOP = phrases("""can you stop, could you stop, would you stop, can we stop, could we stop
    please stop, just stop""")
_POINTS_OUT = phrases("can see, can find, can tell, already have")
_PRONOUNS = phrases("it, them, there, that")

_NEGATES = phrases("dont, do not, never, no, avoid, stop")
_REJECTS = phrases("instead of, rather than, not")
_REVISES = phrases("instead, actually, switch, after all, changed my mind, make that, correction")

_CUES = (*_RETRACTS, *_RECALLS, *_SHRUGS, *_NAMES_RULE, *_PERMITS, *_EXCUSES, *_CHANGED, *_REVISES)
_CUE_TERMS = terms_of(f"{' '.join(_CUES)} future") - terms_of("table plan open")


def takes_back(words: str) -> bool:
    """Tell whether these spaced words may lift a rule."""
    return _retracts(words) or has(words, _PERMITS + _EXCUSES) or words.endswith(" again ")


def withdrawn_by(said: Sentence, prompt: str, standing: list[Node], last: list[Node]) -> list[Node]:
    """Return the instructions that this sentence lifts; `last` came with the previous prompt."""
    words = said.words
    if not takes_back(words) or has(words, _STILL_HOLDS + _DENIED):
        return []
    if said.is_question() and not has(words, _ASKS_TO_STOP):
        return []
    if not _retracts(words):
        return _closest(said.text, [node for node in standing if _frees_from(said, node)])
    if has(words, _ALL):
        return standing
    found = _closest(said.text, standing)
    if not found and any(_retracts(clause) and not _subject(clause) for clause in said.clauses()):
        # A bare "never mind" is more often about a request than about a rule.
        return _closest(prompt[:2000], standing) or ([] if has(words, _SHRUGS) else last[-1:])
    return found


def replaced_by(rule: Sentence, prompt: str, standing: list[Node]) -> list[Node]:
    """Return the instructions that a new one repeats or contradicts."""
    words, subject = spaced(rule.text), _subject(rule.text)
    contrast = around(words, _REJECTS)
    rejected = _subject(contrast[1]) if contrast else frozenset()
    negates = has(words, _NEGATES) and not has(words, _DENIED)  # "never skip" demands
    revises = has(spaced(prompt[:2000]), _REVISES)
    explains_change = has(words, _CHANGED) and len(rule.clauses()) > 1

    def replaces(old: str) -> bool:
        old_subject = _subject(old)
        if old == words or not old_subject:
            return old == words
        if negates or has(old, _NEGATES):
            return old_subject == subject and has(old, _NEGATES) != negates
        chosen = _subject((around(old, _REJECTS) or (old,))[0])
        return (
            bool(rejected and rejected <= chosen and verb_of(old))
            or (explains_change and old_subject <= subject)
            or (revises and likeness(subject, old_subject) >= 1 / 3)
        )

    # A plain new rule can replace only one on the very same subject.
    is_plain = not (rejected or explains_change or revises)
    related = [node for node in standing if not is_plain or _subject(node.content) == subject]
    return [node for node in related if replaces(spaced(node.content))]


def _retracts(words: str) -> bool:
    names_rule = has(words, _NAMES_RULE + _ALL) and not has(words, _IN_THE_CODE)
    return (
        has(words, _RETRACTS + _SHRUGS)
        or (names_rule and has(words, _ENDS))
        or (has(words, _RECALLS) and has(words, _PERMITS + _RELENTS) and not has(words, _DENIED))
    )


def _subject(text: str) -> frozenset[str]:
    return terms_of(text) - _CUE_TERMS


def _frees_from(said: Sentence, node: Node) -> bool:
    """Tell whether a clause undoes this sort of rule, and is about little else than its subject."""
    ruled = terms_of(node.content)
    is_change = has(said.words, _CHANGED)
    for clause in said.clauses():
        if not _undoes(clause, spaced(node.content)):
            continue
        subject = _subject(said.text if " quote " in clause else clause)
        if not subject or has(clause, _PRONOUNS):  # it is in another clause
            subject |= _subject(said.text) & ruled
        shared, other = len(subject & ruled), len(subject - ruled)
        is_leave_for_once = " go ahead and " in clause and not is_change
        if shared and not is_leave_for_once and other <= (shared + 1 if is_change else shared // 3):
            return True
    return False


def _undoes(clause: str, rule: str) -> bool:
    permits = has(clause, _PERMITS) and not has(clause, _POINTS_OUT)
    if permits or (clause.endswith(" again ") and verb_of(clause) and " skip " in rule):
        return has(rule, _RESTRAINS) or has(clause, _EXCUSES)
    is_ban = rule.startswith(_NEGATES) or has(rule, (" dont ", " do not "))
    return has(clause, _EXCUSES) and not is_ban


def _closest(text: str, standing: list[Node]) -> list[Node]:
    subject = _subject(text)
    termed = [(node, terms_of(node.content)) for node in standing]
    scored = [(node, (len(terms & subject), likeness(terms, subject))) for node, terms in termed]
    best = max((score for _, score in scored), default=(0, 0.0))
    found = [node for node, score in scored if score == best and best[0]]
    return found if len(found) == 1 else []
