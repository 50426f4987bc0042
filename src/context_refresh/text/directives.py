"""How much a statement reads as a directive.

Its shape carries it in any language: a list's entry in plain words is more often a rule than a
paragraph is, and a name followed by a description hardly ever is. Cue words add to that.
"""

import re
from functools import cache
from typing import Optional

from context_refresh.text.markdown import opens_block
from context_refresh.text.statements import Statement
from context_refresh.text.words import word_set, words

LIKELY, FIRM = 3.0, 4.0  # from these weights on, it is probably one, and almost surely
_LEAST, _ORDER, _MOST = 0.4, 2.5, 7.0

_MODALS = word_set("""must mustnt never always dont cannot required shall should shouldnt forbidden
    prohibited mandatory avoid prefer preferred important critical ensure instead please
    nunca sempre siempre deve devem debe deben evite evitar jamais toujours doit immer nie niemals
    muss müssen musí nikdy vždy musi nigdy zawsze
    всегда никогда нельзя обязательно нужно должен должны используй используйте""")
_WEAK = word_set("only no not use before after when if every each all you need needs needed unless")
_TIMES = word_set("before after when whenever")
_PHRASES = (
    r"(?i)\bdo not\b|\bmake sure\b|\bhas to\b|\bhave to\b|\brather than\b|\bmay not\b|[❌⚠🚫🚨⛔]"
    "|不允许|不能|需要|优先|必须|必須|禁止|不要|不得|应|應|須|须|避免|使用|确保|必ず|ください|こと[。\\s]*$|しない|금지|반드시|말고|해야"
    "|只能|推奨|권장|باید"
)
_VERBS = word_set("""accept add adjust allow answer append apply ask assert assume attach be begin
    break bump call capture check choose cite classify clean clone close commit compare complete
    configure confirm consider continue convert copy cover create decide declare define delegate
    delete deploy derive describe detect disable discuss do document drop edit emit enable enforce
    escalate exclude explain expose extract fail fall favor favour fetch find finish fix flag focus
    follow format generate give group guard handle hold identify implement import include inject
    inspect install introduce invoke isolate jump keep leave let limit load log look maintain make
    mark match measure merge migrate minimize mock move name notify omit open organize pass perform
    pick pin place point prefix prepare present preserve prioritize proceed promote propose prove
    provide pull push put raise reach read rebase rebuild record refactor refer regenerate register
    reject rely remove rename replace reply report reproduce require rerun resolve respect respond
    restart restore retry return reuse revert review rewrite route run save say search send separate
    set ship show skip specify split start stay stop store strip suggest summarize switch sync take
    tell test think throw track treat trust try update use validate verify wait watch work wrap
    write usa usar utiliza utilize utiliser verifica verifique crea crear crie mantener ejecuta
    execute adicione agrega revisa evita lee leia ajouter""")
_OPENS_AN_ORDER = r"no |\w+(ай|яй|уй|йте|ите) "  # a ban, or a Russian imperative
# Spanish and Portuguese give orders in the infinitive.
_INFINITIVE = r"(?i)\W{0,4}\w{3,}[ai]r (el|las?|los|una?|os?|as?|al|en|con|de|que|si?empre)\b"
_VERB_LAST = (
    r"([한는른린낸준]다|[할을] 것|하라|마라|세요"
    r"|[うくすつぶむ]|(?<![てで]い)(?<!あ)る|ない|だけ|のみ|を\w\w)\**([.。（]|$)"
)
_FIRST_WORD = r"\W{0,4}(?:(?:then|first|also|still|just|only|now) )?(\w+)(?: |:$)"
_CONDITION = (
    r"(?i)\W{0,4}(if|when(ever)?|before|after|unless|(for )?(each|every|any|all)|new"
    r"|si|se|cuando|quando|antes|avant|quand|wenn|если|перед) "
)
_HABIT = r"(?i)\b(always|never) \w+([^s]s|[^e]ed)\b"  # "never prints" tells how things are
_DESCRIBES = r"\b(is|are|was|has|uses|provides|contains|handles|via)\b"
_RULE_HEADINGS = (
    r"(?i)rule|conven|invariant|guideline|style|standard|principle|practice|polic|require|instruction"
    r"|workflow|checklist|before|after|when |pitfall|gotcha|mistake|anti-?pattern|constraint|note"
    r"|naming|security|quality|\bdo\b|don.t|regra|regla|règle|regel|правил|ルール|規約|注意|规范|規範|规则|規則|원칙|규칙"
)
_REFERENCE_HEADINGS = (
    r"(?i)architect|overview|structure|layout|stack|director|files\b|components?\b|feature|endpoint"
    r"|command|reference|resources|variables|modules?\b|packages\b|services\b|status|history|flow\b"
)
_MARK = r"^\s*(?:>\s*)*(?:[-*+]|\d+[.)])?\s*(?:\[[ xX]\]\s*)?"
_LABEL = r"(?:\*\*[^*]{1,60}\*\*|[^\s:`*][^:`*]{0,28}(?=:))\s*[-–—:：]?\s+"
_NAMED = (
    r"(?:\| *)?\*{0,2}(?:`[^`]+`|\[[^\]]+\]\([^)]*\)|[\w.-]{0,40}[/_.][\w./*-]{1,80})"
    r"\**(?:\s*[-–—:：(→,|]|\s*$)"
)


@cache
def weight_of(statement: Statement) -> float:
    if statement.is_title:
        return 0.0
    company = _setting(statement) + _usual_cues(statement.parent)
    if statement.is_code:
        return max(_LEAST, 0.3 + company - statement.tokens / 100)
    has_command = any(it.is_code for it in statement.companions) and _setting(statement) >= 2
    weight = _shape(statement) + company + _cues(statement) + 1.5 * has_command
    return min(max(_LEAST, weight), _MOST)


def is_an_order(statement: Statement) -> bool:
    """Tell whether it says so itself, or stands in a list that does."""
    above = statement.parent
    is_listed = above is not None and above.introduces and _lead(above) >= _ORDER
    return is_listed or (not statement.is_code and _cues(statement) >= _ORDER)


def _shape(statement: Statement) -> float:
    text = re.sub(_MARK, "", statement.text)
    is_row = statement.text.lstrip().startswith("|")
    shape = 0.3 if is_row else 1.5 if opens_block(statement.text.strip()) else 1.0
    if re.match(_NAMED, text):
        shape -= 1.0
    elif re.match(_LABEL, text):
        shape -= 0.4
    shape += 0.8 * ("[ ]" in statement.text[:12]) + 0.5 * text.rstrip().endswith((".", "。"))
    shape -= 0.7 * bool(re.search(_DESCRIBES, text))
    return shape + 0.7 * bool(re.search(r"^\*\*[^*]{25,}\*\*|!\W{0,4}$", text))


@cache
def _usual_cues(parent: Optional[Statement]) -> float:
    """Directives keep company: beside plain orders, a line with no cue word is likely one too."""
    entries = [it for it in parent.entries if not it.is_title] if parent else []
    return sum(map(_cues, entries)) / (len(entries) + 1)


@cache
def _cues(statement: Statement) -> float:
    text = " ".join(re.sub(_MARK, "", statement.text).split())
    label = re.match(_LABEL, text)
    prose = re.sub(r"`[^`]*`", " code ", text)
    said = words(re.sub(_HABIT, "", prose))
    later = re.split(r"[.;!,:→|]\*{0,2} | [-–—] ", prose)[1:]
    clauses = [text, text[label.end() if label else 0 :], *later]
    openings = [re.match(_FIRST_WORD, clause[:32].lower()) for clause in clauses]
    has_verb = (
        any(it and it[1] in _VERBS for it in openings)
        or any(it and re.match(_OPENS_AN_ORDER, it[0]) for it in openings[:2])
        or any(re.match(_INFINITIVE, clause[:40]) for clause in clauses)
        or bool(re.search(_VERB_LAST, prose))
    )
    # "`make` - Run the build" is none, unless it says when; nor is a column called "Use case".
    explains_a_name = re.match(_NAMED, text) and _TIMES.isdisjoint(said)
    is_order = has_verb and not (explains_a_name or statement.names_columns)
    is_firm = not _MODALS.isdisjoint(said) or bool(re.search(_PHRASES, prose))
    strong = FIRM if is_firm and is_order else LIKELY if is_firm else _ORDER * is_order
    has_condition = any(re.match(_CONDITION, clause) for clause in clauses[:2])
    return strong + has_condition + 0.6 * (not _WEAK.isdisjoint(said))


def _setting(statement: Statement) -> float:
    """What stands above it counts: the entries under "Never:" have no such word."""
    total, share = 0.0, 1.0
    for above in (it for it in statement.ancestors() if not it.is_plain):
        total += share * _lead(above)
        share *= 0.5
    return min(total, 3.0)


@cache
def _lead(above: Statement) -> float:
    text = above.text[:300]
    is_firm = not _MODALS.isdisjoint(words(text)) or bool(re.search(_PHRASES, text))
    if is_firm and (above.introduces or above.is_heading or above.is_bold):
        return 3.0 if above.introduces else 2.0
    if above.introduces and not above.is_heading and _cues(above) >= _ORDER:
        return 2.0
    if re.search(_RULE_HEADINGS, text):
        return 1.2
    return -0.7 if re.search(_REFERENCE_HEADINGS, text) else 0.0
