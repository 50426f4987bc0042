"""The English that `intents` knows. Words are in lower case, without apostrophes."""

from __future__ import annotations

from context_refresh.text.words import word_set


def _phrases(text: str) -> tuple[str, ...]:
    return tuple(" ".join(phrase.split()) for phrase in text.split(","))


# A prompt with none of these signs gets no closer reading, and does not wake the engine.
RULE_SIGNS = ("context", "ctx", "rule", "instruct", "convention", "guid", "standard", " md ")
TASK_SIGNS = (
    "task", "next", "nxt", "move on", "move to", "moving", "switch", "done", " new ", "different",
    "something", "finish", "complete", "wrap", "merged", "shipped", "topic", "subject", "start",
    "onto", " on to ", "back to", "from here", "time to", "time for", " let", " now ", "begin",
    "kick off", "pick up",
)  # fmt: skip

RESPELT = {
    "ur": "your", "u": "you", "ctx": "context", "nxt": "next", "refesh": "refresh",
    "refersh": "refresh", "referesh": "refresh", "refrsh": "refresh", "udpated": "updated",
    "refreshing": "refresh", "reloading": "reload", "rereading": "reread", "w": "with",
}  # fmt: skip

# Naming the rules.
RULE_FILES = _phrases(
    "claude.md, agents.md, gemini.md, .claude/context, .claude/rules, .cursorrules"
)
RULE_NOUNS = word_set(
    """rules rule conventions convention guidelines guideline instructions standards guidance
    guide context rulefile"""
)
RULE_TAILS = word_set("file files folder doc docs")
OWNERS = word_set("your our my project house team agent")
DETERMINERS = word_set("the your our my a an these those all some every")
QUALIFIERS = (
    DETERMINERS
    | OWNERS
    | word_set(
        """projects teams coding code style repo repos git commit testing naming own core full
        whole entire new current latest original standing usual claude quick fresh old shared"""
    )
)
# What makes "our rules X" a piece of the user's software.
SOFTWARE = word_set(
    """table engine parser button page editor module class object api endpoint list menu provider
    manager window length size hook service column field tab screen panel type schema test tests
    feature command variable value switcher cache identifier"""
)
REFRESH = word_set("refresh reload reread reinject resync resend reapply rehydrate revisit recheck")
READ = word_set("read load review check send go have take look pull bring get remind put skim give")
AGAIN = _phrases("again, once more, one more time, another, back, fresh, yourself, afresh")
CHANGED = word_set(
    """updated changed edited rewrote rewritten modified tweaked added revised amended fixed
    corrected tightened reorganised reorganized removed deleted changes different pushed adjusted
    reworked change dropped replaced loosened overhauled trimmed swapped"""
)
BEFORE_RULES = REFRESH | CHANGED | word_set("of to in ignoring forgot following about and fyi")
AFTER_REQUEST = word_set(
    """please pls plz now first again and then before so from for thanks thx ty will would real
    asap i here since because right once if just quickly too ok with at you youre its we after"""
) | {""}
AFTER_RULES = (
    AFTER_REQUEST
    | REFRESH
    | CHANGED
    | word_set(
        """are is were was have has had got get say says said that about in on of to a an the this
        but fell slipped seem seems ask anymore lately today earlier while yesterday completely
        entirely exist out up back all one ive loaded or"""
    )
)

# Asking for a refresh.
JOINERS = word_set("and then so but")
LEAD_INS = word_set(
    """please pls plz kindly ok okay hey hi now first also just can could would will you we i id
    lets let us ahead need needs want like to time for a an moment sec second do trigger force run
    quick quickly maybe should better mind its claude alright right actually manually me probably
    full think might really gonna yo btw hmm"""
)
HELPING_VERBS = word_set("go take get give")  # lead-ins before "refresh", verbs before "again"
BETWEEN = word_set("of your yourself memory on all")

# Saying that the rules changed, or are being forgotten.
AGENT = word_set("you youve youre your")
NEGATIONS = word_set("not never havent hasnt didnt dont be should will nothing no")
HYPOTHETICAL = word_set(
    "does if when once after how what which whenever add write make update change"
)
OUR_PLACES = word_set("repo project codebase RULES CONTEXT you this")
DRIFT = _phrases(
    """forgot, forgotten, forgetting, forget, ignoring, ignored, ignore, lost, losing, drifting,
    drifted, not following, arent following, stopped, even remember, dont remember,
    still remember, violating, violated, breaking, broke, against, disregarding, strayed, straying,
    didnt follow, dont follow, no longer, not sticking, not respecting, not using, not applying,
    skipping, skipped, old version, outdated, even read"""
)
SLIPPED = _phrases(
    """slipped your mind, RULES fell out, RULES dropped out, RULES have fallen, remember RULES,
    new file in RULES, mistake in RULES, RULES has a new, RULES have a new, RULES now say,
    RULES now says, RULES now has, arent you following RULES, violates RULES, goes against RULES,
    thats against RULES, doesnt follow RULES, none of this follows RULES, what happened to RULES,
    stop ignoring RULES, new version of RULES, new RULES in RULES"""
)

# Saying that one task is over and another starts.
TASK_LEAD_INS = word_set(
    """ok okay k alright right great good cool nice so now and lets let us we were are im time to
    for a an the our your my todays heres totally completely unrelated anyway"""
)
NEW_TASK = _phrases(
    """next task $, next task is, next up, new task $, new task is, new task for, new job $,
    new job for, new thing $, new topic, different topic, different task, new goal, next ticket,
    next feature $, next project, next assignment, moving on, move on to, move on $, onto the next,
    on to the next, switching gears, switch gears, switching tasks, switch tasks, changing tasks,
    change of topic, change of subject, changing topics, switching topics, something different,
    something else $, start a new task, start the next task, start on something,
    switch to a different task, switch to a new task, switch to the next task,
    switch to something"""
)
OVER = _phrases(
    """done, finished, complete, completed, wraps up, wrapped up, wrapping up, a wrap, concludes,
    is over, thats over, all set, merged, shipped, signed off, thats it for, thats everything,
    thats all for, were good, through with, sorted, closed, close this, resolved, enough, tick off,
    behind us, out of the way, is live, thats fixed, is fixed, park, shelve, scrap this, deployed,
    in the bag, taken care of, lets leave"""
)
WHAT_IS_NEXT = _phrases(
    """next, moving to, moving on, move on, move to, on to, onto, lets, we start, start on,
    starting, begin, kick off, switch to, switching to, time for, time to, from here, back to,
    second item, now for, now i want, now i need, now we, now $, pick up, turn to, new"""
)
NOT_YET = word_set(
    "when once after before if until not isnt arent almost nearly yet mark button add"
)
SAME_TASK = _phrases(
    """same task, before moving on, before we move on, dont move on, not done, next line, next row,
    next iteration, next element, next page, next record, next file if"""
)
