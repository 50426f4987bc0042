"""The English that `phrases` knows. Words are in lower case, without apostrophes."""

from __future__ import annotations


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _phrases(text: str) -> tuple[str, ...]:
    return tuple(" ".join(phrase.split()) for phrase in text.split(","))


# Naming the rules.
RULE_FILES = (
    "claude.md",
    "agents.md",
    "gemini.md",
    ".claude/context",
    ".claude/rules",
    ".cursorrules",
)
RULE_NOUNS = _words(
    "rules rule conventions convention guidelines guideline instructions standards guidance"
    " guide context rulefile"
)
RULE_TAILS = _words("file files folder")
DETERMINERS = _words("the your ur our my a an these those all some")
QUALIFIERS = DETERMINERS | _words(
    "project projects team teams coding code style agent house repo repos git commit testing own"
    " core full whole entire new current latest original standing usual claude quick fresh"
)
REFRESH = _words("refresh reload reread reinject resync resend reapply rehydrate")
READ = _words("read load review check send")
CHANGED = _words(
    "updated changed edited rewrote rewritten modified tweaked added revised amended fixed"
    " corrected tightened reorganised reorganized removed deleted changes change different pushed"
    " adjusted reworked"
)
BEFORE_RULES = REFRESH | CHANGED | _words("of to in ignoring forgot following about and fyi")
AFTER_REQUEST = _words(
    "please pls plz now first again and then before so from for thanks thx ty will would real asap"
    " i here since because right once if just quickly too ok"
) | {""}
AFTER_RULES = (
    AFTER_REQUEST
    | REFRESH
    | CHANGED
    | _words(
        "are is were was have has had got get say says said that we you about in on of to a an the"
        " this at but fell slipped seem seems ask anymore lately today earlier while with yesterday"
        " completely entirely exist out up"
    )
)

# Asking for a refresh.
JOINERS = _words("and then so but")
LEAD_INS = _words(
    "please pls plz kindly ok okay hey hi now first also just can could would will you u we i id"
    " lets let us go ahead need needs want like to time for take a an moment sec second do get"
    " trigger force run quick quickly maybe should better mind its claude alright right actually"
    " manually give me"
)
BETWEEN = _words("of your yourself memory on")

# Saying that the rules changed, or are being forgotten.
AGENT = _words("you youve youre u your")
NEGATIONS = _words("not never havent hasnt didnt dont be should will")
HYPOTHETICAL = _words("if when once after how what which why whenever add write make update change")
OUR_PLACES = _words("repo project codebase RULES CONTEXT you this")
DRIFT = _phrases(
    """forgot, forgotten, forgetting, forget, ignoring, ignored, ignore, lost, losing, drifting,
    drifted, not following, arent following, stopped, remember, violating, violated, breaking,
    broke, against, disregarding, strayed, straying, didnt follow, no longer"""
)
SLIPPED = _phrases(
    """slipped your mind, RULES fell out, RULES dropped out, RULES have fallen, remember RULES,
    new file in RULES, mistake in RULES"""
)

# Saying that one task is over and another starts.
TASK_LEAD_INS = _words(
    "ok okay k alright right great good cool nice so now and lets let us we were are im time to for"
    " a an the our your my todays heres totally completely"
)
NEW_TASK = _phrases(
    """next task $, next task is, next up, new task $, new task is, new topic, different topic,
    different task, new goal, next ticket, next feature $, next project, next assignment,
    moving on, move on to, move on $, onto the next, on to the next, switching gears, switch gears,
    switching tasks, switch tasks, changing tasks, change of topic, change of subject,
    changing topics, switching topics, something different, something else $, unrelated task,
    start a new task, start the next task, start on something, switch to a different task,
    switch to a new task, switch to the next task, switch to something"""
)
OVER = _phrases(
    """done, finished, complete, completed, wraps up, wrapped up, wrapping up, a wrap, concludes,
    is over, thats over, all set, merged, shipped, signed off, thats it for, thats everything,
    thats all for, were good, through with, sorted, closed, resolved, enough, behind us,
    out of the way, is live, leave, park, drop"""
)
WHAT_IS_NEXT = _phrases(
    """next, moving to, moving on, move on, move to, on to, onto, now lets, lets start, lets do,
    lets tackle, lets work, lets look, we start, start on, begin, kick off, switch to,
    switching to, time for, time to, from here, back to, second item, now for, now i want, now we,
    now onto"""
)
NOT_YET = _words(
    "when once after before if until not isnt arent almost nearly yet mark button add call"
)
SAME_TASK = _phrases("same task, before moving on, before we move on, dont move on, not done")
