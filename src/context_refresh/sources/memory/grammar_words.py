"""The lists that the shapes in `instructions` name. Apostrophes are dropped, as in `words`."""

from __future__ import annotations


def _list(listing: str) -> frozenset[str]:
    """Return the phrases that commas and line ends divide, written as shapes write them."""
    divided = listing.replace("\n        ", ",").replace(", ", ",")
    return frozenset(divided.replace(" ", "_").split(","))


LISTS = {
    "LASTING": _list("""from now, from here on, from here out, from this point, going forward
        moving forward, going forwards, in future, in the future, henceforth, from today
        here on out, as you go, for the rest of, for the remainder, for the duration, until i say
        until i tell, as we go, until i give, until further notice, until told, unless i say
        unless i tell, unless i ask, unless i explicitly, unless asked, unless told, at all times
        no matter what, no exceptions, for the time being, without exception, for future reference
        for the whole, for this whole, for the entire, for this session, for this conversation
        for this chat, in this session, in this conversation, next time you, for next time
        all future, any future, ever again, without asking, without checking with, without my
        my approval, my permission, my go ahead, my sign off, that includes you, whatever you do
        whatever you change, whatever happens, as long as were, while were in, where possible
        when possible, wherever possible, in doubt, where you can"""),
    "RULE": _list("""ground rule, ground rules, house rule, house rules, standing rule, one rule
        hard rule, golden rule, general rule, as a rule, the rule is, rule of thumb, team rule
        our rule, my rule, standing order, standing instruction, standing request, our convention
        the convention is, convention here, our policy, company policy, team policy, policy is
        policy here, rule here, house style, non negotiable, not negotiable, hard requirement
        hard constraint, off limits, hands off, under no circumstances, under no circumstance
        under any circumstances, on no account, at no point, under no condition, my preference
        general preference, strict policy, a strict, keep in mind, bear in mind, a no go
        keep that in mind, keep this in mind, out of bounds, make it a habit, the habit"""),
    "LABEL": _list("rule, convention, constraint, policy, preference, guideline, restriction"),
    "BANNED": _list("""forbidden, banned, prohibited, frozen, read only, mandatory, immutable
        out of scope, sacred, untouchable, not allowed, not permitted, not okay, not ok, never ok
        never okay, not acceptable, not to be, never to, not yours, my job, my call, not for you
        final, not something you"""),
    "WIDE": _list("""this repo, this project, this codebase, this repository, this team
        this code base, all of this, any of this, all this"""),
    "HERE": _list("this, that, these, those, it, here, there, them"),
    "THE": _list("the, this, that, these, those, my, its, both, it, them, a, an"),
    "EACH": _list("every, each, any"),
    "ALL": _list("every, each, any, all, anything, everything, whatever, nothing, nobody"),
    "EVERYWHERE": _list("everywhere, anywhere, throughout, across the board, consistently"),
    "EVERYTIME": _list("""whenever, every time, each time, any time, anytime, everytime, wherever
        after each, after every, after any, before each, before every, before any"""),
    "WHEN": _list("when, if, before, after, once, should"),
    "WORK": _list("""commit, commits, reply, replies, answer, answers, response, responses, pr
        change, changes, prs, diff, diffs, edit, edits, fix, fixes, release, step, task, message
        messages, explanation, explanations, comments, dependency, dependencies, summaries, bug
        feature, ticket, script, build, new, claim, migration, chatter, docs, of these fixes"""),
    "WORKING": _list("""committing, pushing, merging, editing, changing, touching, running
        installing, writing, adding, making, creating, deleting anything, doing, refactoring"""),
    "PRODUCE": _list("""add, write, touch, create, change, make, print, show, commit, do, build, use
        send, give, suggest, report, install, need, propose, edit, modify, fix, generate, run
        produce, open, introduce, mention, delete, push, say, bump, hand, refactor, overwrite, merge
        rename, remove, move, update, call, finish a, answer, reply, deploy, flash, apply, ever"""),
    "ASK": _list(
        "tell me, ask, check in with me, let me know, check with me, stop, warn me, flag, propose"
    ),
    "HOW": _list("in, as, with, under, inside, next to, behind, through, via, using"),
    "RATHER": _list("instead of, rather than, not, over, never, only, no, dont"),
    "AVOID": _list("""avoid, refrain from, stay out of, stay away from, stay off, keep out of
        keep away from, keep off, steer clear, hold off, lay off, enough with, cut out, go easy on
        stay clear, resist, try not to, not to, be careful not to"""),
    "IDIOM": _list("""worry, know, think, understand, see, care, mind, remember, recall, get it
        get why, get what, get how, get me, get the, forget, like, have, need, even know, believe
        seem, feel, sweat, ask me why, ask why, judge, love, recognize, recognise, seen, heard, been
        thought, knew, overthink, matter, exist, panic, quite, do that, do it, understood"""),
    "REMARK": _list("""idea, clue, luck, dice, problem, problems, worries, rush, hurry, way, wait
        thanks, thank, need, longer, change, difference, effect, error, errors, output, response
        joy, one, sign, results, result, good, i, it, its, that, thats, the, this, not, no, we, you
        sorry, such, match, matches, issues, issue, failures, crash, wonder, doubt, big, pressure
        biggie, warnings, data, rows, logs, reply, repro, preference, keep, use, go, do, just, still
        dont, more errors, more failures, more crashes, more warnings, improvement, conflicts
        objections"""),
    "ALONE": _list("""alone, untouched, as is, as it is, as they are, to me, be, unchanged, intact
        in place, out of, for me"""),
    "MANNERLY": _list("""prefer, favor, favour, stick to, stick with, default to, treat, assume
        ask me, ask before, ask first, check with me, confirm with me, get my, wait for my
        check in with me, reply in, respond in, answer in, reply with, respond with, talk to me
        speak, call me, address me, refer to, work only, work in, stay on, stay in, err on
        stay within, stay inside, limit your, limit yourself, restrict your, write in, indent
        target, explain things, let me review, let me approve, match the surrounding
        match the existing, be brief, be concise, be terse, be blunt, be direct, be more, be less
        be explicit, be specific, be strict"""),
    "GUIDE": _list("""style, guide, convention, conventions, pattern, patterns, standard, tdd
        standards, guidelines, format, template, pep, pep8, semver, naming, commits, practices"""),
    "MUST": _list("""must, mustnt, should, shouldnt, shall, has to, have to, needs, need, cant
        are to, is to, may, can only, can never, cannot, gotta, ought to, requires, require"""),
    "ENDURE": _list("""never, always, only, not be, stay, remain, keep, be kept, work, fit, support
        be edited, be touched, ever, run on, pass on"""),
    "CUSTOM": _list("""go in, go into, go through, go under, go on, go via, go behind, goes in
        goes into, goes to, goes through, goes under, goes on, goes via, goes behind, belong
        belongs, live in, lives in, live under, stay, stays, come from, comes from, start with
        starts with, end with, ends with, are always, is always, are stored, are written, are named
        are kept, get their own, gets its own"""),
    "PREFERS": _list("""i prefer, id prefer, i would prefer, we prefer, i never want, we use
        i always want, i dont want, i do not want, we dont want, i only want, i dont ever want
        we never want, we dont use, we do not use, we dont do, we dont allow, we follow, we stick to
        i like my, we name, i expect, we avoid, we dont commit, we dont push, we keep, we write
        i want no, we cant use, we target, we still support, we have to support, we only support
        i cant stand, wed prefer, i need to approve"""),
    "WISH": _list("i want, id like, i need, we want, i expect"),
    "PEOPLE": _list("users, customers, admins, guests, people, visitors, players"),
    # A sentence with one of these is about one occasion.
    "ONE_OFF": _list("""this time, this once, this one, for this fix, for this change, this test
        for this commit, this file, this function, this component, this method, this page, right now
        yet, that one, for a sec, for a second, for a moment, that function, that file
        this line"""),
    # A statement with one of these reports a fault.
    "COMPLAINT": _list("""whats up, how come, instead it, for some reason, yesterday, last week
        broken, crashes, crashed, fails, failed, failing, hangs, throws, already, used to, by now
        i get, after i, when i, im getting, happens, missing, wrong, slow, empty, timing out
        kidding, weird, went, nothing shows, the bug, a bug, just did, doesnt, last night
        enough"""),
}
