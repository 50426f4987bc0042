"""Just enough English grammar to tell an order from a report, and a kind from one thing."""

from __future__ import annotations

from context_refresh.sources.memory.terms import phrases
from context_refresh.text.words import word_set

# Verbs that order one piece of work, verbs that say how work is done, and those that do either.
TASK_VERBS = word_set("""add fix implement build create rename delete remove find list replace
    update convert show check look read search grep refactor migrate move port upgrade bump
    investigate debug review draft generate open close revert undo try change extract split merge
    rewrite clean set install deploy ship design help handle make finish start begin continue go
    swap drop count compare diff scan audit rerun retry regenerate rebuild restart summarize
    summarise get pull turn wire hook integrate optimize optimise improve profile figure speed tidy
    translate sort apply cache see""")
MANNER_VERBS = word_set("""use keep prefix suffix name pin wrap tag follow treat ask reply respond
    answer end sign cite mention stick target assume prefer indent label spell refer address talk
    speak squash annotate limit restrict confine round default be stay preserve maintain match
    respect gate favor favour report express state store quote flag warn avoid phrase word""")
EITHER_VERBS = word_set("""put write give call log run include mark format tell commit push test
    document note pass save send print route validate escape sanitize sanitise leave lint link
    record confirm verify let stop pause wait back import export return throw raise rebase stage
    comment place cap do think plan propose suggest skip ignore exclude append prepend attach guard
    mock stub seed paste redact mask hide activate touch edit modify say provide ensure require
    define declare measure take notify remind describe specify catch explain work support source
    branch consider""")
VERBS = TASK_VERBS | MANNER_VERBS | EITHER_VERBS

REQUESTS = phrases("""can you, could you, would you, will you, can u, i want you to, i need you to
    id like you to, i would like you to, i expect you to, make sure you, make sure to, be sure to
    make sure that, make sure, remember to, dont forget to, do not forget to, try to, lets, let us
    you need to, youll need to, you have to, youll have to, agree that, please, just, also, now
    for now, be careful to, take care to, ensure, its important that you, its important to
    it is important that you, id rather you, ensure that, id prefer you, id appreciate it if you
    id prefer it if you, i would rather you""")

_DEFINITE = word_set("the this that these those my our its their his her both some two three")
_PRONOUNS = word_set("i im ive id it its we were you youre he she they them there theres thats me")
_PREPOSITIONS = word_set("""in on at to for from with by of as into under over about before after
    through via and or but not than when if so without between behind inside""")
_OBJECT_STARTS = word_set("the a an all every each any your me everything anything my our")
_NOT_VERBS = (
    _DEFINITE
    | _PRONOUNS
    | _PREPOSITIONS
    | word_set("""all a an no not same only now is are was got did had saw found why what how where
        once while because like thanks maybe half still even just always never until since whenever
        unless also then here quote ran made broke""")
)
_NOT_IN_A_KIND = _DEFINITE | _PRONOUNS | _PREPOSITIONS | word_set("a an all each every")
_INFLECTIONS = ("ed", "ing", "s", "ly")
_NOT_PLURAL = word_set("""is was has does its this as yes us always plus less unless thanks lets
    thats theres whats sometimes needs looks seems works fails gets goes takes says keeps happens
    returns throws shows runs uses means stays lives""")
_AFTER_A_NOUN = word_set("""is are was has fails failed passes passed looks works worked still takes
    keeps should must needs never""")


def verb_of(clause: str) -> str:
    """Return the verb of a clause in the imperative, or "" for any other clause."""
    words = without_openers(clause, REQUESTS).split()
    return words[0] if words and _is_imperative(words, 0) else ""


def labels_at(words: list[str], at: int) -> list[tuple[str, int]]:
    """Return the parts of speech that may start at this word, each with where it ends."""
    word = words[at]
    labels = ["WORD"]
    if _may_be_verb(word):
        labels.append("BASE")
        if _is_imperative(words, at):
            sort = "MANNER" if word in MANNER_VERBS else "TASK" if word in TASK_VERBS else "EITHER"
            labels += ["VERB", sort]
    elif word.endswith("ing") and not word.endswith("thing"):
        labels.append("ING")
    elif word.isdigit():
        labels.append("NUMBER")
    plural = _end_of_kind(words, at)
    return [(label, at + 1) for label in labels] + ([("KIND", plural)] if plural else [])


def _is_imperative(words: list[str], at: int) -> bool:
    first, second = words[at], "".join(words[at + 1 : at + 2])
    if first in VERBS:
        return second not in _AFTER_A_NOUN
    return second in _OBJECT_STARTS and len(first) > 3 and _may_be_verb(first)


def _may_be_verb(word: str) -> bool:
    if word in VERBS or word.endswith(("ss", "eed", "ply")) or word in ("rely", "bring"):
        return word not in _NOT_VERBS
    return word.isalpha() and word not in _NOT_VERBS and not word.endswith(_INFLECTIONS)


def _end_of_kind(words: list[str], at: int) -> int:
    """Return where a bare plural ends ("commit messages", not "the messages"), or 0."""
    for end, word in enumerate(words[at : at + 4], at + 1):
        if word in _NOT_IN_A_KIND or word.isdigit():
            return 0
        if word.endswith("s") and not word.endswith(("ss", "us", "is")):
            return 0 if word in _NOT_PLURAL else end
    return 0


def without_openers(clause: str, openers: tuple[str, ...]) -> str:
    while clause.startswith(openers):
        clause = clause[max(len(o) for o in openers if clause.startswith(o)) - 1 :]
    return clause


def around(clause: str, cues: tuple[str, ...]) -> tuple[str, str] | None:
    """Return the spaced words before and after the first of these cues, if there is one."""
    found = [(clause.find(cue), -len(cue)) for cue in cues if cue in clause]
    if not found:
        return None
    start, length = min(found)
    return clause[: start + 1], clause[start - length - 1 :]
