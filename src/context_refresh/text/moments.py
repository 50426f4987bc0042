"""Which of a rule file's statements speak of a moment in the work, though no header says so."""

import re
from bisect import bisect_right
from functools import cache
from typing import NamedTuple

from context_refresh.text.directives import LIKELY, is_an_order, weight_of
from context_refresh.text.sections import Section, sections_of
from context_refresh.text.statements import Statement, statements_of

COMMIT, PUSH, FINISH, DEPENDENCY = "commit", "push", "finish", "dependency"
PATH = "path "  # then a glob

_GIT = r"git (workflow|conventions?|rules|guidelines|practices|usage|standards)|version control"
_ANY = r"(?:(?:each|every|any|an?|the|you|your|all|new|making|creating|opening|submitting) )*"
_DONE = "finish|complet|considering|marking|declaring|reporting|handing|ending|claiming"
_PACKAGE = r"(dependenc(y|ies)|packages?|librar(y|ies)|crates?|gems?)"
# For each moment: what a heading has, and what a directive has under any heading.
_CUES = {
    COMMIT: (
        rf"(?<![\w-])(pre-?)?commit(s|ting)?\b(?!-)|{_GIT}|^git$|コミット|提交|커밋|коммит",
        rf"\b(before|when|prior to) {_ANY}commit(s|ting)?\b|\bcommit messages? (must|should|follow)"
        r"|\b(never|not|don.t) commit\b|conventional commits?\b|コミット前|提交前",
    ),
    PUSH: (
        rf"pull.?requests?|merge requests?|\bprs?\b|pre-push|before push|{_GIT}|プルリク",
        rf"\b(before|when|prior to) {_ANY}(push(ing)?|prs?|pull requests?)\b"
        r"|\b(never|not|don.t) (force.)?push\b|\bpr (titles?|descriptions?)\b",
    ),
    FINISH: (
        rf"definition of done|after {_ANY}(code )?(change|modif|edit)|before {_ANY}({_DONE})"
        r"|(task|work) completion|completion checklist",
        rf"\bafter {_ANY}(code )?(changes?|modifications?|edits?)\b|\bbefore {_ANY}({_DONE})",
    ),
    DEPENDENCY: (
        rf"(adding|managing|installing|new) {_ANY}{_PACKAGE}|(dependency|package) (manage|polic)",
        rf"\b(add|install|introduc)(e|ing)? {_ANY}((external|third-party|runtime) )?dependenc",
    ),
}
_SIGNS = r"(?i)commit|push|\bprs?\b|pull|after|before|depend|コミット|提交|when|for |in "
_PLACE = (
    r"`(\*?\.[a-z]{1,5}|[\w.-]+(?:/[\w.-]+)*/(?:\*\*?)?|[\w./-]{0,80}\*[\w./*-]{0,40}\.\w{1,6})`"
)
_WORKING_ON = (
    r"(?i)(\b(when|before|after|if you|while) (editing|modifying|changing|working|touching|adding"
    rf"|creating|edit|modify|change)\b[^.`]{{0,30}}|\bfiles (in|under) |^\W*(in|under) ){_PLACE}"
)
_ABOUT_WORK = (
    r"(?i)before|after|messag|style|format|convention|guideline|rule|workflow|checklist|process"
    r"|polic|standard|done|^\W*(git|commits?|committing|pull requests?|prs?)\W*$|[^\0-\u2000]{2}"
)
_MOST_PLACES = 40  # in a file; the door looks for each at every event
_LONGEST_TITLE = 8  # words


class Passage(NamedTuple):
    """The statements of one section that speak of a moment."""

    section: Section
    moment: str
    statements: list[Statement]
    is_titled: bool  # its heading names the moment, so all of it does


@cache
def passages_of(text: str) -> list[Passage]:
    sections = sections_of(text)
    starts = [section.rows.start for section in sections]
    found: dict[tuple[int, str], Passage] = {}
    for statement in statements_of(text):
        index = max(0, bisect_right(starts, statement.rows.start) - 1)
        for moment, is_titled in _moments_of(statement).items():
            passage = Passage(sections[index], moment, [], is_titled)
            found.setdefault((index, moment), passage).statements.append(statement)
    passages = list(filter(_directs, found.values()))
    places = list(dict.fromkeys(it.moment for it in passages if it.moment.startswith(PATH)))
    surplus = set(places[_MOST_PLACES:])
    return [passage for passage in passages if passage.moment not in surplus]


def _directs(passage: Passage) -> bool:
    """A heading may name a folder, or commits, only because the section describes them."""
    orders = sum(map(is_an_order, passage.statements))
    if passage.moment.startswith(PATH):
        return orders * 3 >= len(passage.statements)
    headings = [it.text for it in passage.statements[0].ancestors() if it.is_heading][:2]
    is_about_work = any(re.search(_ABOUT_WORK, heading) for heading in headings)
    return not passage.is_titled or is_about_work or orders * 4 >= len(passage.statements)


def _moments_of(statement: Statement) -> dict[str, bool]:
    if statement.is_title:
        return {}
    chain = [statement, *statement.ancestors()]
    # A subsection is its parent's too, unless it has a moment of its own, or that is the title.
    headings = [it for it in chain if it.is_heading][:2]
    headings = headings[:1] + [it for it in headings[1:] if it.parent]
    titled = next(filter(None, map(_named_by_heading, headings)), [])
    stated = [name for it in chain if it is statement or it.introduces for name in _stated_by(it)]
    return {**dict.fromkeys(stated, False), **dict.fromkeys(titled, True)}


@cache
def _named_by_heading(heading: Statement) -> list[str]:
    written = heading.layout.titles[heading.rows.start][2]
    title = written.lower().replace("_", " ").strip(" *:")
    title = title.partition(" (")[0] if len(title.split()) > _LONGEST_TITLE else title
    if len(title.split()) > _LONGEST_TITLE:
        return []
    named = [moment for moment, (cue, _) in _CUES.items() if re.search(cue, title)]
    return named + [_glob(place) for place in re.findall(_PLACE, written)]


@cache
def _stated_by(statement: Statement) -> list[str]:
    if statement.is_code or not re.search(_SIGNS, statement.text):
        return []
    text = re.sub(r"`[^`]*\(\)`|\*", "", statement.text).lower()
    named = [moment for moment, (_, cue) in _CUES.items() if re.search(cue, text)]
    named += (_glob(found[-1]) for found in re.findall(_WORKING_ON, statement.text))
    return named if named and (statement.introduces or weight_of(statement) >= LIKELY) else []


def _glob(place: str) -> str:
    place = place.removeprefix("./")
    if place.rstrip("*").endswith("/"):
        return f"{PATH}**/{place.rstrip('*')}**"
    return PATH + (place if "/" in place else f"**/*{place.lstrip('*')}")
