"""How much a statement reads as a directive.

Its shape carries it in any language: a list's entry in plain words is more often a rule than a
paragraph is, and a name followed by a description hardly ever is. Cue words add to that.
"""

import re
from functools import cache

from context_refresh.text.markdown import opens_block
from context_refresh.text.statements import Statement
from context_refresh.text.words import word_set, words

FIRM = 4.0  # and above: it is very likely one

_MODALS = word_set("""must mustnt never always dont cannot required shall should shouldnt forbidden
    prohibited mandatory avoid prefer preferred important critical ensure instead please
    nunca sempre siempre deve devem debe deben evite evitar jamais toujours doit immer nie niemals
    muss müssen всегда никогда нельзя обязательно""")
_WEAK = word_set("only no not use before after when if every each all you need needs needed unless")
_PHRASES = (
    r"(?i)\bdo not\b|\bmake sure\b|\bhas to\b|\bhave to\b|\brather than\b|[❌✅⚠🚫]"
    "|必须|必須|禁止|不要|不得|应|避免|使用|确保|必ず|ください|こと[。\\s]*$|しない|금지|반드시|해야"
)
_VERBS = word_set("""add apply ask be break call check choose clean commit confirm consider create
    declare define delete do document edit explain extract favor favour fix focus follow format give
    group handle implement import include keep leave let limit log maintain make mark match mock
    move name open organize pass place preserve provide push put raise read refer remove rename
    report respect return reuse review run search separate set skip split start stay stop store test
    think throw treat try update use validate verify wait wrap write""")
_RULE_HEADINGS = (
    r"(?i)rule|convention|guideline|style|standard|principle|practice|polic|require|instruction"
    r"|workflow|checklist|before|after|when |pitfall|gotcha|mistake|anti-?pattern|constraint|note"
    r"|naming|security|quality|\bdo\b|don.t|regra|regla|règle|regel|правил|ルール|規約|注意|规范|规则|원칙|규칙"
)
_REFERENCE_HEADINGS = (
    r"(?i)architect|overview|structure|layout|stack|director|files\b|components?\b|feature|endpoint"
    r"|command|reference|resources|variables|modules?\b|packages\b|services\b|status|history|flow\b"
)
_MARK = r"^\s*(?:>\s*)*(?:[-*+]|\d+[.)])?\s*(?:\[[ xX]\]\s*)?"
_LABEL = r"(?:\*\*[^*]{1,60}\*\*|[^\s:`*][^:`*]{0,28}(?=:))\s*[-–—:：]?\s+"
_NAMED = r"\**(?:`[^`]+`|\[[^\]]+\]\([^)]*\)|[\w.-]*[/_.][\w./*-]+)\**(?:\s*[-–—:：(→,]|\s*$)"


@cache
def weight_of(statement: Statement) -> float:
    if statement.is_title:
        return 0.0
    setting = _setting(statement)
    if statement.is_code:
        return max(0.1, 0.3 + setting - statement.tokens / 100)
    text = re.sub(_MARK, "", statement.text)
    is_row = statement.text.lstrip().startswith("|")
    shape = 0.3 if is_row else 1.5 if opens_block(statement.text.strip()) else 1.0
    label = re.match(_LABEL, text)
    if re.match(_NAMED, text):
        shape -= 1.0
    elif label:
        shape -= 0.4
    elif statement.tokens < 6:  # a bare name
        shape -= 0.5
    shape += 0.7 * bool(re.search(r"^\*\*[^*]{25,}\*\*|!\W*$", text))
    return max(0.1, shape + setting + _cues(text, label.end() if label else 0))


def _cues(text: str, label: int) -> float:
    prose = re.sub(r"`[^`]*`", " code ", text)
    said = words(prose)
    clauses = [text, text[label:], *re.split(r"[.;!,] +|[ ][-–—] +", prose)[1:]]
    openings = [re.match(r"\W{0,4}(\w+) ", clause[:24].lower()) for clause in clauses]
    is_order = any(found and found[1] in _VERBS for found in openings)
    is_firm = not _MODALS.isdisjoint(said) or bool(re.search(_PHRASES, prose))
    return (
        max(3.0 * is_firm, 2.5 * is_order) + is_firm * is_order + 0.6 * (not _WEAK.isdisjoint(said))
    )


def _setting(statement: Statement) -> float:
    """What stands above it counts: the entries under "Never:" have no such word."""
    total, share = 0.0, 1.0
    for above in statement.ancestors():
        total += share * _lead(above)
        share *= 0.5
    return min(total, 3.0)


@cache
def _lead(above: Statement) -> float:
    text = above.text[:300]
    is_firm = not _MODALS.isdisjoint(words(text)) or bool(re.search(_PHRASES, text))
    if is_firm and (above.introduces or above.is_heading):
        return 3.0 if above.introduces else 2.0
    if re.search(_RULE_HEADINGS, text):
        return 1.2
    return -0.7 if re.search(_REFERENCE_HEADINGS, text) else 0.0
