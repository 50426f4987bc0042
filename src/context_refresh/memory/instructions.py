"""Telling a standing instruction from a one-off request, a question or a report.

An instruction stands if it says so, forbids something, names an occasion that comes again, or is
about a kind of thing ("commit messages") rather than the thing in hand ("this message").
"""

from __future__ import annotations

from context_refresh.memory.grammar import REQUESTS, verb_of, without_openers
from context_refresh.memory.shapes import Parsed, Shapes
from context_refresh.memory.speech import MAX_SENTENCE, Sentence
from context_refresh.memory.terms import has, phrases
from context_refresh.memory.vocabulary import COMPLAINTS, LISTS, ONE_OFF

_DECLARED = """
    * LASTING|RULE                                                # from now on ...
    !VERB|the WORD? WORD? LABEL $ WORD                            # style rule: ...
    LABEL for * $ WORD                                            # rule for tests: ...
"""

_ORDERS = """
    dont|do_not|never ever? !IDIOM BASE                     # never force push
    dont bother with
    didnt !IDIOM BASE KIND|the                                    # I'd rather you didn't ...
    never $ ever
    AVOID WORD                                                    # stay out of infra/
    not BASE any                                                  # let's not add any
    stop|quit ING                                                 # stop apologising
    you keep ING
    leave !it|that|this * ALONE                                   # leave the lockfile alone
    always !IDIOM BASE                                            # always seed the RNG
    only ever? VERB                                               # only touch these files
    VERB only
    always $ always

    MANNERLY !it|its|that|the_first|the_second                    # reply in German
    follow * GUIDE
    keep !ING|HERE|both|at_it|the_old|the_first|the_second WORD   # keep replies short
    consider * BANNED
    skip the * KIND for_now

    use * ALL|EVERYWHERE                                          # use tabs everywhere
    use !THE|option !NUMBER WORD !NUMBER WORD? WORD? $            # use metric units
    use !THE * RATHER                                             # use pnpm, not npm
    use !a|an|HERE * for|in|to|instead_of|rather_than BASE? KIND|ING|WORK
    use !THE * for|in the? WORK|WIDE|indentation
    for|in !THE * use                                             # for money use Decimal

    MANNER KIND                                                   # wrap lines at 80
    MANNER|EITHER * ALL|EVERYWHERE !the|of_the|of_that|these|those|time|row|three
    EITHER KIND HOW !the|a                                        # write tests in Gherkin
    EITHER KIND * $? RATHER                                       # return errors, don't panic
    VERB WORK as                                                  # open PRs as drafts
    VERB KIND * in all
    VERB * your WORK                                              # squash your commits
    VERB * EACH WORD? WORK                                        # add a test with each fix
    VERB * all new
    WISH * EACH|everything|anything|all !the|of|these|WORD_that
    for|with|on EACH WORD? WORK|you ** VERB                       # for each new page, add ...
    * ALL WORD? WORD? WORD? you PRODUCE                           # ... anything you print

    VERB * EVERYTIME !the|a|an|it|i|someone|they                  # test after every change
    VERB ** every_time|each_time|always $
    VERB * EVERYTIME the|a|an * changes
    EVERYTIME !i|it ** VERB                                       # whenever you add a route ...
    VERB|WISH * WHEN you PRODUCE                                  # ask before you delete
    WHEN you PRODUCE ** VERB
    VERB * before|when|while WORKING
    before|when|while WORKING !HERE ** VERB
    WHEN a|an|something|anything|youre|you * $? * ASK             # if a test fails, tell me
    if something|anything is
    until the ** only|no|dont
"""

_STATEMENTS = """
    no|zero !REMARK WORD                                          # no default exports
    * is|are|as BANNED                                            # v1 is frozen
    * isnt|arent allowed|permitted
    * stay|stays ALONE
    you must|mustnt|shouldnt|may_not|cant_use|cannot_use BASE
    you|youre are? not_allowed|are_to|are_not_to|dont_have_permission|dont_get_to|just_edit
    !VERB * MUST ENDURE                                           # the API must stay compatible
    * must_not|mustnt|cant_change|cannot_change|never_goes_in|never_go_in|never_leaves
    ALL|new * MUST|CUSTOM|get|gets|use|uses|is_in|are_in|has_to   # every route needs a test
    all|every new
    new code is
    ALL KIND are
    KIND MUST !have|ING|be_able                                   # playbooks must be idempotent
    KIND CUSTOM                                                   # tests live in spec/
    KIND always|get|use * $ RATHER
    only i|we
    in|for? WIDE? PREFERS !THE|option|how|to_wait|to_spend|to_lose|to_deal
    i_never_want|we_never_want|i_expect
    we always|never|only|dont_ever !IDIOM BASE                    # we always squash
    !VERB|there|theres|i|it * in|on WIDE

    KIND $ not KIND                                               # tabs, not spaces
    one * per
    shorter|short|smaller|small|fewer|less|brief|terse|plain WORK
    !THE|i|im|VERB WORD * only|always|EVERYWHERE please|pls|btw? $
    !THE|i|im|VERB KIND only
    !THE|i|im|VERB * for|on|of|only_for all|every|everything|anything|new !the|of|these
    WORD WORD? in|for WORD $ WORD WORD? in|for WORD $             # camelCase for variables, ...
    * $ EVERYWHERE $
"""

# Clauses that have one of the shapes above and are still no instruction.
_LOOKALIKES = """
    show|list|revert|undo|review|fix|find|check|go|remove|delete|rename me? ALL|through
    run|test|commit|push|do|tell|print * all|everything|each|anything !HOW|KIND WORD? WORD? $
    * the_same|same_thing|it_all|them_all|you_like
    VERB it|that|them * EVERYWHERE
    VERB a|an * that|on_why
    VERB * every|all * in_the|in_that
    new? PEOPLE
    no * is|are|was|were|found|needed
    you must be|have
    dont bother $
    * as done
    VERB * to always $
    * all of_them

"""

_MUSES = phrases("ill, well, maybe, might, probably")
_REPORTS = phrases("""says, said, wrote, claims, reads, thinks, suggests, recommends, according to
    states, error is literally, error is""")
_POLITE = phrases("can you, could you, would you, will you, can u, can we, could we, should you")
_MOST_CLAUSES = 12

_declared, _orders, _statements, _lookalikes = (
    Shapes(listing, LISTS) for listing in (_DECLARED, _ORDERS, _STATEMENTS, _LOOKALIKES)
)


def is_standing(sentence: Sentence) -> bool:
    if len(sentence.text) > MAX_SENTENCE or sentence.text.endswith(":"):
        return False
    if sentence.in_rule_list:
        return True
    clauses = _without_reported_speech(sentence.clauses())[:_MOST_CLAUSES]
    if sentence.is_question() and not any(clause.startswith(_POLITE) for clause in clauses):
        return False
    parsed = Parsed([without_openers(clause, REQUESTS) for clause in clauses])
    if len(sentence.words.split()) > 2 and _declared.starts_in(parsed):
        return not all(has(clause, _MUSES) and not verb_of(clause) for clause in clauses)
    if not ONE_OFF.isdisjoint(parsed.present):
        return False
    found = _orders.starts_in(parsed)
    if COMPLAINTS.isdisjoint(parsed.present):
        found |= _statements.starts_in(parsed)
    return bool(found and found - _lookalikes.starts_in(parsed))


def _without_reported_speech(clauses: list[str]) -> list[str]:
    for number, clause in enumerate(clauses):
        if has(clause, _REPORTS) and not has(clause, (" i said ", " you wrote ")):
            # In "legal says QUOTE, so don't log them", what follows is the user's again.
            is_closed = not clause.endswith(_REPORTS)
            return clauses[:number] + (clauses[number + 1 :] if is_closed else [])
    return clauses
