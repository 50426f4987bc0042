"""The English that marks a standing instruction. Apostrophes are dropped, as `words` drops them."""

from __future__ import annotations

from context_refresh.memory.terms import phrases, word_set

# Verbs that usually order one piece of work, and verbs that can also say how work is done.
TASK_VERBS = word_set("""add fix implement build create rename delete remove find list replace
    update convert show check look read search grep refactor migrate move port upgrade bump
    investigate debug explain review draft generate open close revert undo try change extract split
    merge rewrite clean set install deploy ship design help handle make finish start begin continue
    go swap drop count compare diff scan audit rerun retry regenerate rebuild restart summarize
    summarise get pull turn wire hook integrate optimize optimise improve profile figure work speed
    support tidy translate""")
MANNER_VERBS = word_set("""use keep put write give prefix suffix name call pin log run include wrap
    tag mark format follow treat ask tell reply respond answer end sign commit push test document
    note mention cite pass store save send print route validate escape sanitize sanitise quote leave
    stick target assume prefer indent lint label link reference record report flag warn confirm
    verify ping let stop pause wait back import export return throw raise spell refer address talk
    speak state express squash rebase branch stage annotate type comment sort order place limit cap
    round default do be stay think plan propose suggest offer skip ignore exclude preserve maintain
    match mirror respect apply append prepend attach guard gate mock stub seed number paste double
    redact mask hide activate source access touch edit modify say provide ensure require favor
    favour define declare measure benchmark take notify remind describe specify bring catch emit""")
VERBS = TASK_VERBS | MANNER_VERBS

LASTING = phrases("""from now on, from here on, from here out, from this point, going forward
    moving forward, going forwards, in future, in the future, henceforth, from today, here on out
    for the rest of, for the remainder, for the duration, until i say, until i tell, until i give
    until further notice, until told, unless i say, unless i tell, unless i ask, unless i explicitly
    unless asked, unless told, at all times, no matter what, for the time being, no exceptions
    without exception, for future reference, for the whole session, for this whole, for the entire
    for this session, for this conversation, for this chat, in this session, in this conversation
    as you go, as we go, now and later, from then on, next time, for all future, any future""")
DECLARES_RULE = phrases("""ground rule, ground rules, house rule, house rules, standing rule
    hard rule, golden rule, general rule, as a rule, the rule is, rule of thumb, one rule, team rule
    new rule is, our rule, my rule, standing order, standing instruction, standing request
    our convention, the convention is, convention here, our policy, company policy, team policy
    policy is, house style, non negotiable, hard requirement, hard constraint, off limits, hands off
    under no circumstances, on no account, at no point, whatever you do, keep in mind, bear in mind
    a no go, out of bounds, make it a habit, get in the habit, do not touch""")
RULE_LABELS = word_set(
    "rule convention constraint policy preference guideline restriction requirement"
)
BANNED = phrases("""is forbidden, are forbidden, is banned, are banned, is prohibited
    are prohibited, is frozen, are frozen, not allowed, not permitted, isnt allowed, arent allowed
    is read only, are read only, as read only, is mandatory, are mandatory, is out of scope
    are out of scope, not to be, is sacred, is untouchable, not yours to, is my job, is my call
    stays as is, stay as is, stays untouched, stay untouched, stays as it is, stay as they are""")
REQUESTS = phrases("""can you, could you, would you, will you, can u, i want you to, i need you to
    id like you to, i would like you to, i expect you to, make sure you, make sure to
    make sure that, make sure, be sure to, remember to, dont forget to, do not forget to, try to
    lets, let us, you need to, you have to, please, just, also, now, for now, be careful to
    take care to""")
PROHIBITS = phrases("""dont, do not, never, avoid, refrain from, stay out of, stay away from
    stay off, keep out of, keep away from, keep off, steer clear, hold off, no more, lay off
    try not to, be careful not to, not to, not, enough with, cut out, go easy on, stay clear""")
NOT_A_BAN = phrases("""worry, know, think, understand, see, care, mind, remember, recall, get it
    get why, get what, get how, get me, forget, like, have, need, really, even know, quite, believe
    seem, feel, sweat, panic, ask me why, ask why, tell me you, judge, love, recognize, recognise
    seen, heard, been, had, got, saw, thought, knew, did, was, overthink, matter, work, exist""")
NOT_A_THING = phrases("""idea, clue, luck, dice, problem, problems, worries, rush, hurry, way, wait
    thanks, thank, need, longer, change, difference, effect, error, errors, output, response, joy
    one, sign, results, result, good, i, it, its, that, thats, the, this, not, no, we, you, sorry
    such, match, matches, issues, issue, failures, crash, wonder, doubt, big, pressure, biggie
    warnings, data, rows, logs, reply, repro, preference, keep, use, go, do, just, still
    luckily""")
ONE_OFF = phrases("""this time, this once, this one, for this fix, for this change, for this commit
    for this test, for this file, right now, yet, that one, for a sec, for a second
    for a moment""")
EVERY_TIME = phrases("""whenever, every time, each time, any time, anytime, everytime, after each
    after every, after any, before each, before every, before any, at the end of each, wherever
    at the end of every, if you ever, when in doubt, if in doubt, if unsure, when unsure, by default
    where possible, when possible, if youre unsure, if youre not sure, if you are unsure, always""")
WHEN_YOU = phrases("""when you, if you, before you, after you, when youre, if youre, once you
    when writing, when adding, when editing, when changing, when creating, when making
    before committing, before pushing, before running, before editing, before deleting
    before changing, before making, before touching, before adding, before merging""")
UNIVERSAL = phrases("""every, each, any, all, anything, everything, everywhere, anywhere, throughout
    nothing, across the board, consistently, exclusively""")
OPENS_MANNER = phrases("""prefer, favor, favour, stick to, stick with, default to, treat, assume
    ask me before, ask before, ask me first, ask first, check with me, confirm with me, get my
    wait for my, reply in, respond in, answer in, reply with, respond with, talk to me, speak
    be concise, be brief, be terse, be blunt, be direct, be more concise, be less, call me
    address me, refer to, work only, work in, work on the branch, stay on, stay in, stay within
    stay inside, limit yourself, restrict yourself, follow, write in, err on, indent with""")
MODALS = phrases("""must, mustnt, should, shouldnt, shall, has to, have to, needs to, need to, needs
    need, are to, is to, are not to, may not, may only, can only, can never, gotta, ought to""")
PLACES = phrases("""go in, go into, go to, go through, go under, go on, go via, go behind, goes in
    goes into, goes to, goes through, goes under, goes on, goes via, goes behind, belong in, get
    belongs in, live in, lives in, live under, stay in, stays in, gets, stay, stays, use, uses
    come from, comes from, start with, starts with, end with, ends with, requires, require""")
PREFERS = phrases("""i prefer, id prefer, i would prefer, we prefer, id rather you, i never want
    i always want, i dont want, i do not want, we dont want, i only want, i dont ever want, we never
    we always, we only, we dont use, we do not use, we dont do, we dont allow, we use, we follow
    we stick to, i like my, i want all, i want every, i want each, i want any, i expect, we avoid
    we dont commit, we dont push, we keep, we write, we name, i want no, i hate, we cant use""")
COMPLAINS = phrases("""but it, but one, but its, but they, but i get, but im, but now, but that
    but this, but the, whats up, how come, instead it, for some reason, yesterday, last week, broken
    crashes, crashed, fails, failed, failing, hangs, throws, right, already, used to, by now""")
REPORTS = phrases("says, said, wrote, claims, reads, suggests, recommends, according to, states")
