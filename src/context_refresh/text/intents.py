"""Reading what a prompt says about the rules or the task. A false alarm costs more than a miss.

The patterns see one clause at a time, as `spaced` writes it, with a mention of the rules replaced
by RULES. They stay strings until needed, since most prompts have no sign.
"""

from __future__ import annotations

import re
from enum import Enum, auto
from itertools import dropwhile

from context_refresh.text.pasting import own_lines, sentences, without_quotes
from context_refresh.text.words import shows_any, spaced, word_set

_READ_FROM_EACH_END = 4000
_LONG_PASTE_LINES = 6
_LONGEST_CLAUSE = 300  # that is read; a run of qualifiers costs its square

# A prompt with none of these signs gets no closer reading, and does not wake the engine.
RULE_SIGNS = (
    " context ", " ctx ", " rule ", " rules ", " convention", " guideline", " instruction",
    " standards ", " guidance ", " style guide ", " claude md ", " agents md ", " gemini md ",
    " cursorrules ",
)  # fmt: skip
TASK_SIGNS = (
    " next task ", " new task ", " different task ", " new topic ", " different topic ",
    " next up ", " move on ", " moving on ", " switch gears ", " switching gears ",
    " switch tasks ", " switching tasks ",
)  # fmt: skip

_RULE_FILES = ("claude.md", "agents.md", "gemini.md", ".claude/context", ".claude/rules")
_MENTION = (
    r" (?:(?:the|y?our|ur|my|a|all|every|of|these|those|projects?|repos?|teams?|house|agent|coding"
    r"|code|style|git|commit|testing|naming|core|own|full|whole|entire|quick|fresh|new|current"
    r"|latest|original|standing|usual|shared|claude) )*"
    r"(?:context|ctx|rules?|conventions?|guidelines?|instructions?|standards|guidance|style guide"
    r"|claude md|cursorrules)(?: rules)?(?: files?| folder| docs?)?(?= )"
)
# What may follow a mention: not "table", nor "for shipping".
_ALONE = (
    r"(?:$|(?:please|pls|plz|thanks|thx|ty|now|first|again|and|then|before|after|because|since|if"
    r"|once|from|with|here|i|we|you|youre|its|will|would|just|right|real|quickly|asap|too|ok|a"
    r"|at|for (?:me|us|you|now|good|the next)|(?:for|in) (?:this|the repo|the project|RULES)) )"
)
# Skipped at the start of any clause, and then at the start of a request.
_LEAD_INS = word_set(
    """please pls plz kindly ok okay alright right hey hi yo hmm yes yep great good cool claude fyi
    btw now first also just maybe actually lets let us time to for a"""
)
_ASKING = _LEAD_INS | word_set(
    """can could would will should might you u we i id me its need want like think mind gonna better
    probably really go ahead take get give moment sec second do force trigger run quick quickly
    manually full"""
)
_REFRESH = r"re(?:fresh|load|read|inject|sync|send|apply|hydrate|visit|check|fesh|fersh)(?:ing)?"
_REQUEST = (
    rf"(?:{_REFRESH}(?: your memory| yourself)?(?: on)? (?:RULES|VAGUE)|(?:RULES|VAGUE) {_REFRESH}"
    r"|(?=.*\b(?:again|a?fresh|once more|one more time|another|back(?= .)|yourself) )"
    r"(?:(?:read|load|review|check|send|skim|look|have|pull|bring|put|remind|through|over|back"
    r"|another (?:look|read)|fresh|copy|yourself|me|a|at|in|up|about) )+RULES"
    r"(?: once| one more| another \w+| a?fresh| back(?: in(?:to)? \w+| in| up)?)?(?: time)?)"
    rf" {_ALONE}"
)
_CHANGED = r"(?:updated|changed|edited|modified|revised|rewrote|rewritten|tweaked)"
_HINT = (
    rf"(?:(?:i|ive|we|weve) (?:have |just )*(?:{_CHANGED}|added (?:\w+ ){{1,3}}to) RULES"
    rf"|RULES (?:(?:have|has|was|were|got|been|just) )*{_CHANGED}"
    r"|(?:you|youre|youve|(?:did|have|are) you) (?:(?:are|have|keep|seem to|still|just) )*"
    r"(?:forg[eo]t\w*(?: about)?|ignor(?:ed|ing)|violat(?:ed|ing)|(?:lost|losing)(?: track)?"
    r"|(?:didnt|did not|dont|arent|not|stopped) follow(?:ing|ed)?) RULES"
    rf"|(?:stop ignoring|remember|(?:this|that) (?:violates|goes against)) RULES) {_ALONE}"
)
_NEW_TASK = (
    r"(?:(?:the|our|your|a|on to|onto|start|switch to|we can) )*"
    rf"(?:{'|'.join(sign.strip() for sign in TASK_SIGNS)}) (?:$|is |for you |now |(?<= on )to )"
)
# A clause that opens so describes or forbids, and so does whatever it joins on with "and".
_NO_ORDER = (" the ", " it ", " when ", " dont ", " do not ", " never ")
_OWN_DEED = r" (?:i|we) (?!(?:\w+ ){0,2}(?:you|need|should|want) )"  # "I reload the rules"
_NOT_YET = (" if ", " when ", " once ", " until ", " before ", " after ", " not ", " same task ")


class Intent(Enum):
    NONE = auto()
    REFRESH = auto()  # it asks for the rules
    HINT = auto()  # it says that they have changed, or are being forgotten
    NEW_TASK = auto()


def read_intent(prompt: str) -> Intent:
    if not shows_any(prompt, RULE_SIGNS + TASK_SIGNS):
        return Intent.NONE
    lines = own_lines(prompt)
    if len(lines) == 1 and lines[0].strip("\"'`.").lower() == "refresh context":
        return Intent.REFRESH  # even in quotes, as the docs have it
    said = _sentences_in(lines)
    naming = [clause for it in said if shows_any(it, RULE_SIGNS) for clause in _clauses(it)]
    marked = [re.sub(_MENTION, _mark, clause) for clause in naming]
    orders = [clause for clause in marked if not re.match(_OWN_DEED, clause)]
    if _opens_any(_REQUEST, _ASKING, orders):
        return Intent.REFRESH
    if _opens_any(_HINT, _LEAD_INS, [clause for clause in marked if "RULES" in clause]):
        return Intent.HINT
    moving = [it for it in said if shows_any(it, TASK_SIGNS) and not shows_any(it, _NOT_YET)]
    clauses = [clause for it in moving if not it.endswith("?") for clause in _clauses(it)]
    return Intent.NEW_TASK if _opens_any(_NEW_TASK, _LEAD_INS, clauses) else Intent.NONE


def named_file(prompt: str) -> str:
    """Return the PATH of "refresh context from PATH", or ""."""
    for line in own_lines(prompt):
        rest = line[line.lower().find("context from ") + len("context from ") :].strip()
        if "context from " in line.lower() and rest:
            is_quoted = rest[0] in "\"'`"
            path = rest[1:].partition(rest[0])[0] if is_quoted else rest.split()[0].rstrip(".,;!?")
            return path.removeprefix("@") if is_quoted or "/" in path or "." in path else ""
    return ""


def _sentences_in(lines: list[str]) -> list[str]:
    if len(lines) > _LONG_PASTE_LINES:  # people speak before or after what they paste
        lines = lines[:2] + lines[-2:]
    half = _READ_FROM_EACH_END
    lines = [line if len(line) <= 2 * half else f"{line[:half]} {line[-half:]}" for line in lines]
    return [
        sentence
        for line in lines
        if not line.startswith("# ")
        for sentence in sentences(without_quotes(line))
    ]


def _clauses(sentence: str) -> list[str]:
    plain = " ".join(map(_plain, sentence.lower().replace("re-", "re").split()))
    clauses = []
    for part in re.split(r"[,:()—–]| --? ", plain):
        text = spaced(part).replace(" dont forget to ", " ")
        joiners = "so|but" if text.startswith(_NO_ORDER) else "so|but|and|then"
        clauses += re.split(rf"(?<= )(?:{joiners})(?= )", text)
    return [clause[:_LONGEST_CLAUSE] for clause in clauses]


def _plain(word: str) -> str:
    """Give every rule file one name, and keep refresh_context() from reading as two words."""
    closing = word[len(word.rstrip(",:")) :]
    if any(name in word for name in _RULE_FILES):
        return f"claude.md{closing}"
    return f"identifier{closing}" if "_" in word or "()" in word or "=" in word else word


def _mark(mention: re.Match[str]) -> str:
    """Say VAGUE for "the context" and "a rule", which are as often the user's own software."""
    said = mention[0].split()
    is_vague = said[-1] in ("context", "ctx", "rule") and not {"your", "ur", "project"} & {*said}
    return " VAGUE" if is_vague else " RULES"


def _opens_any(pattern: str, skipped: frozenset[str], clauses: list[str]) -> bool:
    openings = (" ".join(dropwhile(skipped.__contains__, it.split())) for it in clauses)
    return any(re.match(pattern, f"{opening} ") for opening in openings)
