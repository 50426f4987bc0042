"""Telling a standing instruction from a one-off request, a question or a report.

An instruction stands if it says so, forbids something, names an occasion that comes again, or is
about a kind of thing ("commit messages") rather than the thing in hand ("this message").
"""

from __future__ import annotations

from context_refresh.sources.memory.grammar import REQUESTS, verb_of, without_openers
from context_refresh.sources.memory.grammar_words import LISTS
from context_refresh.sources.memory.shapes import Parsed, Shapes
from context_refresh.sources.memory.speech import MAX_SENTENCE, Sentence
from context_refresh.sources.memory.terms import has, phrases
from context_refresh.text.words import words

_DECLARED = """
    * LASTING|RULE                                                # from now on ...
    !VERB|the WORD? WORD? LABEL $ WORD                            # style rule: ...
    LABEL for * $ WORD                                            # rule for tests: ...
"""

_ORDERS = """
    # Prohibitions
    dont|do_not|never ever? !IDIOM BASE                           # never force push
    dont bother with
    didnt !IDIOM BASE KIND|the                                    # I'd rather you didn't ...
    never $ ever
    not BASE any                                                  # let's not add any
    AVOID WORD                                                    # stay out of infra/
    stop|quit|you_keep ING                                        # stop apologising
    leave !it|that|this * ALONE                                   # leave the lockfile alone
    leave it be|alone
    consider * BANNED
    skip the * KIND for_now
    ill|i_will BASE * myself                                      # I'll deploy it myself
    let_me do|handle the

    # Manner
    always !IDIOM BASE|quote                                      # always seed the RNG
    always|never remember_to|forget_to|think_before|get_the
    only ever? VERB                                               # only touch these files
    VERB only
    MANNERLY !it|its|that|the_first|the_second                    # reply in German
    follow * GUIDE
    keep !ING|HERE|both|at_it|the_old|the_first WORD              # keep replies short
    VERB !HERE|a|an|the * $? not|rather_than|instead_of !THE WORD  # rebase rather than merge
    use * ALL|EVERYWHERE                                          # use tabs everywhere
    use !THE|option !NUMBER WORD !NUMBER WORD? WORD? $            # use metric units
    use !THE * RATHER                                             # use pnpm over npm
    use !a|an|HERE * for|in|to|instead_of|rather_than BASE? KIND|ING|WORK
    use !THE * for|in the? WORK|WIDE|indentation
    for|in !THE * use                                             # for money use Decimal

    # A kind of thing, or all work to come
    MANNER KIND                                                   # wrap lines at 80
    MANNER|EITHER * ALL|EVERYWHERE !the|of_the|of_that|these|those|time|row|three
    EITHER KIND HOW !the|a                                        # write tests in Gherkin
    EITHER KIND * $? RATHER                                       # return errors, don't panic
    VERB WORK as                                                  # open PRs as drafts
    VERB KIND * in all
    VERB * your WORK                                              # squash your commits
    VERB all your|of_your
    VERB * EACH WORD? WORK                                        # add a test with each fix
    VERB * all new
    VERB * in|for|on|across all_the|the_whole KIND|site|app|project
    VERB * code|tests|anything you PRODUCE
    WISH * EACH|everything|anything|all !the|of|these             # I want types on everything
    for|with|on EACH WORD? WORK|you ** VERB                       # for each new page, add ...
    * ALL WORD? WORD? WORD? you PRODUCE                           # ... anything you print

    # An occasion that comes again
    VERB * EVERYTIME !the|a|an|it|i|someone|they                  # test after every change
    VERB ** every_time|each_time|always $
    VERB * EVERYTIME the|a|an * changes
    EVERYTIME !i|it ** VERB
    * EVERYTIME you PRODUCE                                       # whenever you add a route ...
    VERB|WISH * WHEN you PRODUCE                                  # ask before you delete
    WHEN you PRODUCE ** VERB
    VERB * before|when|while WORKING
    before|when|while WORKING !HERE ** VERB
    WHEN a|an|something|anything|youre|you * $? * ASK             # if a test fails, tell me
    ASK * EVERYTIME|if|when|before a|an|something|anything
    if something|anything is
    until the ** only|no|dont
"""

_STATEMENTS = """
    # What is ruled out
    no|zero !REMARK WORD                                          # no default exports
    * is|are|as BANNED                                            # v1 is frozen
    * isnt|arent allowed|permitted
    * stay|stays ALONE
    * must_not|mustnt|cant_change|cannot_change|never_goes_in|never_go_in|never_leaves
    you must|mustnt|shouldnt|may_not|cant_use|cannot_use BASE
    you|youre are? not_allowed|are_to|are_not_to|dont_have_permission|dont_get_to|just_edit
    we cant|cannot|dont PRODUCE KIND                              # we can't add dependencies
    only i|we

    # What holds for a whole kind
    !VERB * MUST ENDURE                                           # the API must stay compatible
    ALL|new * MUST|CUSTOM|get|gets|use|uses|is_in|are_in          # every route needs a test
    all|every new
    new code is
    ALL KIND are
    KIND MUST !have|ING|be_able                                   # playbooks must be idempotent
    KIND to|in|on|under|for * MUST to? be|stay
    KIND CUSTOM                                                   # tests live in spec/
    KIND always|get|use * $ RATHER
    * nothing|everything|anything we PRODUCE
    * across the_whole|the_entire
    !VERB|there|theres|i|it * in|on WIDE                          # lines are 100 in this repo

    # Preferences and habits
    in|for? WIDE? PREFERS !THE|option|how|to_wait|to_spend|to_lose|to_deal
    i_never_want|we_never_want|i_expect
    we always|never|only|dont_ever !IDIOM BASE                    # we always squash
    we BASE only

    # With no verb
    KIND $? not|over|rather_than KIND $                           # tabs, not spaces
    one * per
    shorter|short|smaller|small|fewer|less|brief|terse|plain WORK
    !THE|i|im|VERB WORD * only|always|EVERYWHERE please|pls|btw? $
    !THE|i|im|VERB KIND only
    !THE|i|im|VERB * for|on|of|only_for all|every|everything|anything|new !the|of|these
    WORD WORD? in|for WORD $ WORD WORD? in|for WORD $             # camelCase for variables, ...
    * $ EVERYWHERE|always $
"""

# Clauses that have one of the shapes above and are still no instruction.
_LOOKALIKES = """
    # One job, on what exists
    show|list|revert|undo|review|fix|find|check|go|remove|delete|rename me? ALL|through
    run|test|commit|push|do|print all|everything|each !HOW|your|of_your|of_this WORD? WORD? $
    VERB * all two|three|four|five
    log|put|mark|wrap * every|all * in_the|in_that
    do|apply|change|fix it|that|this * EVERYWHERE
    * the_same|same_thing|it_all|them_all|all_of_them|you_like|as_done

    # What the product should do
    VERB a|an * that|on_why
    VERB * to always $
    new? PEOPLE

    # Remarks
    tell me if|what|why
    no * is|are|was|were|found|needed|further
    you must be|have
    * should never have
    dont bother $
    dont BASE that|this $
    keep the change $
"""

_MUSES = phrases("ill, well, maybe, might, probably")
_REPORTS = phrases("""says, said, wrote, claims, reads, thinks, suggests, recommends, according to
    states, error is literally, error is""")
_POLITE = phrases("can you, could you, would you, will you, can u, can we, could we, should you")
_FOR_EVER = phrases("never, always")
_COMMANDS = (*_FOR_EVER, " dont ", " do not ")
_MOST_CLAUSES = 12

_complaints = Shapes("* COMPLAINT")
_declared, _orders, _statements, _lookalikes = map(
    Shapes, (_DECLARED, _ORDERS, _STATEMENTS, _LOOKALIKES)
)


def is_standing(sentence: Sentence) -> bool:
    if len(sentence.text) > MAX_SENTENCE or sentence.text.endswith(":"):
        return False
    opening, _, rest = sentence.text.lower().replace("from now on", "rule:", 1).partition(":")
    if sentence.in_rule_list or (opening == "rule" and words(rest)):
        return True
    clauses = _without_reported_speech(sentence.clauses())[:_MOST_CLAUSES]
    if sentence.is_question() and not any(clause.startswith(_POLITE) for clause in clauses):
        return False
    parsed = Parsed([without_openers(clause, REQUESTS) for clause in clauses], LISTS)
    if len(sentence.words.split()) > 2 and _declared.starts_in(parsed):
        return not all(has(clause, _MUSES) and not verb_of(clause) for clause in clauses)
    if "ONE_OFF" in parsed.present and not any(c.startswith(_FOR_EVER) for c in clauses):
        return False
    found = _orders.starts_in(parsed)
    complaints = _complaints.starts_in(parsed)
    if not (complaints and " but " in sentence.words):
        found |= _statements.starts_in(parsed) - complaints
    return bool(found and found - _lookalikes.starts_in(parsed))


def _without_reported_speech(clauses: list[str]) -> list[str]:
    for number, clause in enumerate(clauses):
        is_own = clause.startswith(_COMMANDS) or has(clause, (" i said ", " you wrote "))
        if has(clause, _REPORTS) and not is_own:
            # In "legal says QUOTE, so don't log them", what follows is the user's again.
            is_closed = not clause.endswith(_REPORTS)
            return clauses[:number] + (clauses[number + 1 :] if is_closed else [])
    return clauses
