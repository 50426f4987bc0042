"""Noticing that the user has taken a standing instruction back."""

from __future__ import annotations

from context_refresh.memory.speech import Sentence
from context_refresh.memory.terms import has, likeness, phrases, spaced, terms_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from context_refresh.memory.nodes import Node

_RETRACTS = phrases("""forget what, forget about, forget the, forget that, forget my, scratch that
    scratch the, scratch what, scrap that, scrap the, scrap what, strike that, disregard, never mind
    nevermind, nvm, ignore what i, ignore my, ignore that, take back, take that back, take it back
    changed my mind, change of plan, change of plans, i was wrong, on second thought, cancel that
    on second thoughts, no longer applies, doesnt apply, rule is off, drop that rule, lifted
    lifting, lift the, rescind, retract, withdraw, revoke, i know i said, i said earlier""")
_PERMITS = phrases("""you can, you may, u can, youre free to, you are free to, feel free, fair game
    is fine, are fine, its fine, is ok, are ok, its ok, is okay, are okay, its okay, ok to, okay to
    fine to, is allowed, are allowed, youre allowed, now allowed, no need, dont need, dont have to
    do not need, not needed, no longer, anymore, any more, after all, go back to, back to normal
    unfrozen, is over, go ahead and, safe to, we can, can now, fine now, ok now, allowed now
    allowed again, fine again, stop with, open again, is open, green light, all yours
    dont bother""")
_REPLACES = phrases("""instead, rather than, switch to, switch back, switching to, switched to
    moved to, moving to, actually, make that, now on, here on, going forward""")
_JUST_ONCE = phrases("""this once, this time, just this, this one, one time, one off, exception
    except, but still, still, but not, but dont, but never, but keep""")
_NEGATES = phrases("dont, do not, never, no, avoid, stop, not, stay out, hands off, hold off")
_NAMES_RULE = phrases("rule, restriction, constraint, ban, requirement, instruction, limit, thing")
_ALL = phrases("""all my instructions, all previous instructions, all my rules, all the rules
    all those rules, everything i said, everything i told you, all my earlier instructions""")
_CUE_TERMS = terms_of(" ".join((*_RETRACTS, *_PERMITS, *_REPLACES, *_NAMES_RULE, "earlier told")))


def takes_back(words: str) -> bool:
    """Tell whether these spaced words lift a rule rather than lay one down."""
    if has(
        words,
        (
            " dont forget ",
            " do not forget ",
            " never forget ",
            " you can only ",
            " you can never ",
            " you may not ",
            " you may only ",
        ),
    ):
        return False
    if has(words, _RETRACTS):
        return True
    if has(words, (" drop the ", " forget ", " ignore the ", " remove the ")) and has(
        words, _NAMES_RULE
    ):
        return True
    is_ban = words.startswith((" dont ", " do not ", " never ", " stop ")) and not has(
        words, (" need ", " bother ", " have to ")
    )
    return has(words, _PERMITS) and not is_ban


def withdrawn_by(
    sentence: Sentence, prompt_terms: set[str], standing: list[Node], latest: list[Node]
) -> list[Node]:
    """Return the instructions that this sentence lifts; `latest` came with the last prompt."""
    clauses = [clause for clause in sentence.clauses() if takes_back(clause)]
    if not clauses or sentence.is_question():
        return []
    retracts = has(sentence.words, _RETRACTS)
    if retracts and has(sentence.words, _ALL):
        return standing
    if not retracts and has(sentence.words, _JUST_ONCE):
        return []
    subject = terms_of(sentence.text) - _CUE_TERMS
    found = _closest(subject, standing, lenient=retracts or has(sentence.words, _CHANGED))
    if not found and retracts and not terms_of(clauses[0]) - _CUE_TERMS:
        return _closest(prompt_terms - _CUE_TERMS, standing, lenient=True) or latest[-1:]
    return found


_CHANGED = phrases(
    "now, again, anymore, any more, no longer, after all, fair game, stop, back, rule"
)


def _closest(subject: set[str], standing: list[Node], lenient: bool) -> list[Node]:
    """Return the instructions that share most with the subject, if that is enough."""
    scores = []
    for node in standing:
        terms = terms_of(node.content)
        shared = len(terms & subject)
        is_enough = shared > 1 or lenient or 2 * shared >= min(len(terms), len(subject))
        scores.append((shared, likeness(terms, subject)) if shared and is_enough else (0, 0.0))
    best = max(scores, default=(0, 0.0))
    found = [node for node, score in zip(standing, scores) if score == best and best[0]]
    return found if len(found) == 1 else []  # a wrong guess would lose a rule


def replaced_by(sentence: Sentence, standing: list[Node]) -> list[Node]:
    """Return the instructions that a new one repeats or contradicts."""
    terms = terms_of(sentence.text)
    words = spaced(sentence.text)
    rejected = terms_of(
        next(
            (
                words.partition(cue)[2]
                for cue in (" instead of ", " rather than ", " not ")
                if cue in words and not words.startswith(" do not ")
            ),
            "",
        )
    )
    found = []
    for node in standing:
        earlier_words = spaced(node.content)
        earlier = terms_of(node.content)
        is_flipped = has(words, _NEGATES) != has(earlier_words, _NEGATES)
        chosen = terms_of(earlier_words.partition(" not ")[0].partition(" instead of ")[0])
        forbids = earlier_words.startswith(_NEGATES)
        if (
            earlier_words == words
            or (is_flipped and earlier and earlier == terms)
            or (rejected and rejected <= chosen and not forbids and " use " in earlier_words)
            or (
                has(words, (" instead ", " actually "))
                and likeness(earlier, terms - _CUE_TERMS) >= 0.5
                and not forbids
            )
        ):
            found.append(node)
    return found
