"""Cutting what someone wrote into sentences and clauses, less what they quoted or pasted."""

from __future__ import annotations

from context_refresh.sources.memory.cues import PIN, is_pin_line
from context_refresh.sources.memory.grammar import without_openers
from context_refresh.sources.memory.terms import has, phrases, spaced
from context_refresh.text.masking import mask
from context_refresh.text.pasting import FENCES, list_item, own_lines, sentences, without_quotes

MAX_SENTENCE = 600
_MOST_CHARACTERS = 8000  # of a writer's own words, read at each end
_MOST_SENTENCES = 100  # likewise

_INTRODUCES_PASTE = phrases("""output, log, logs, error, errors, trace, traceback, stacktrace, says
    said, wrote, writes, reads, got this, get this, getting this, see this, prints, printed, shows
    email, message, ticket, issue, comment, readme, docs, page, report, response, warning, warnings
    stderr, stdout, pasted, pasting, paste, snippet, excerpt, text, content, contents, transcript
    summarize, summarise, translate, proofread, feedback, sent, returns, returned, result, results
    console, terminal, diff, thread, article, fails with, failed with, found this, post, copy""")
_INTRODUCES_RULES = phrases("""rules, rule, constraints, conventions, guidelines, preferences
    keep in mind, bear in mind, from now on, going forward, standing""")
_QUOTES_SOMEONE = phrases("says, wrote, reads")
_OPENS_ORDER = phrases("""dont, donts, do not, never, always, avoid, stay out of, you must
    you should never, you should always, you should not, you may not, only touch, only edit""")
_ENDS_ORDER = phrases("to avoid, not to do, never do, always do, off limits")
_IS_REMARK = phrases("""dont know, dont understand, dont get, dont see, dont think, dont forget
    never mind, never seen, always get, always getting, always fails""")
_TAGS = (", ok?", ", okay?", ", got it?", ", understood?", ", alright?", ", please?")
_FILLERS = phrases("""ok, okay, k, absolutely, definitely, remember, remember to, obviously, yo, lol
    um, anyway, honestly, fwiw, oh, ah, and, also, please, pls, plz, btw, fyi, hey, hi, so, but
    actually, again, then, yeah, yes, yep, right, alright, well, just, plus, important, note, nb, ps
    reminder, remember that, seriously, thanks, cool, great, good, nice, oh and, one more thing
    by the way, for the record, heads up, kindly, in general, generally, ideally, hmm, ugh, wait""")
_JOINTS = (", ", ": ", " - ", " -- ", " — ", "—", " – ", " (", " so ", " but ", " and ", " btw ")


class Sentence:
    __slots__ = ("_clauses", "bare", "in_rule_list", "text", "words")

    def __init__(self, text: str, in_rule_list: bool = False) -> None:
        self.text = text
        self.bare = without_quotes(text)
        self.words = spaced(self.bare)
        self.in_rule_list = in_rule_list
        self._clauses: list[str] | None = None

    def clauses(self) -> list[str]:
        """Return each clause's spaced words, without the fillers that open it."""
        if self._clauses is None:
            text = self.bare.lower()
            for joint in _JOINTS:
                text = text.replace(joint, "\n")
            opened = (without_openers(spaced(clause), _FILLERS) for clause in text.split("\n"))
            self._clauses = [clause for clause in opened if clause.strip()]
        return self._clauses

    def is_question(self) -> bool:
        text = self.text.rstrip(" )!").lower()
        has_mark = text.endswith("?") and not text.endswith(_TAGS)
        return has_mark or "".join(self.clauses()[:1]).startswith(_ASKS)


_ASKS = phrases("""why, what, whats, how, hows, where is, where are, where do, where does, where did
    wheres, which, who, is, are, does, did, was, do we, do i, do you, should i, should we, can i
    can we, must i, isnt, arent, any idea, any reason, whys""")


def typed_lines(prompt: str) -> list[str]:
    return own_lines(_without_introduced_pastes(prompt))


def typed_sentences(prompt: str) -> list[Sentence]:
    """Return the user's own sentences, masked, and without the `remember:` lines."""
    return _sentences_of(typed_lines(prompt))


def sentences_near(reply: str, cues: tuple[str, ...]) -> list[Sentence]:
    """Return the masked sentences of the lines that have a cue; most replies have none."""
    if not has(spaced(reply), cues):
        return []
    return _sentences_of([line for line in own_lines(reply) if has(spaced(line), cues)])


def _sentences_of(lines: list[str]) -> list[Sentence]:
    text = "\n".join(line for line in lines if not is_pin_line(line))
    if len(text) > 2 * _MOST_CHARACTERS:  # no cut may halve a secret, or part it from its label
        head, tail = text[:_MOST_CHARACTERS], text[-_MOST_CHARACTERS:]
        ends = [end for mark in ("\n", ". ") if (end := tail.find(mark)) >= 0]
        tail = tail[min(ends, default=len(tail)) + 1 :]
        text = f"{head.rpartition(' ')[0]}\n{tail}"
    found = []
    in_rule_list, order = False, ""
    for line in mask(text).replace("**", "").split("\n"):
        if item := list_item(line):
            parts = _rejoined(sentences(f"{order} {item}"))
            found += [Sentence(part, in_rule_list) for part in parts]
            continue
        found += map(Sentence, _rejoined(sentences(line)))
        is_heading = line.endswith(":")
        order = _order_ending(line[-MAX_SENTENCE:]) if is_heading else ""
        in_rule_list = bool(order) or (is_heading and has(spaced(line), _INTRODUCES_RULES))
    del found[_MOST_SENTENCES:-_MOST_SENTENCES]
    return found


def _order_ending(line: str) -> str:
    """Return the "Never touch these:" that ends a line; its list means nothing without it."""
    order = Sentence(sentences(line)[-1])
    clause = "".join(order.clauses()[-1:])
    is_order = clause.startswith(_OPENS_ORDER) or clause.endswith(_ENDS_ORDER)
    return order.text if is_order and not has(clause, _IS_REMARK) else ""


def _introduces_paste(line: str) -> bool:
    words = spaced(line[-120:])
    if not has(words, _INTRODUCES_PASTE) or _order_ending(line[-120:]):
        return False
    return has(words, _QUOTES_SOMEONE) or not has(words, _INTRODUCES_RULES)


def _without_introduced_pastes(text: str) -> str:
    """Drop the paragraph that follows a line such as "the log says:"; fences need no such care."""
    if ":" not in text:
        return text
    kept = []
    state = "own"
    in_fence = False
    for line in text.splitlines():
        bare = line.strip()
        if bare.startswith(FENCES):
            in_fence, state = in_fence != (bare.count(bare[:3]) == 1), "own"
        elif state != "own" and bare:
            state = "pasted"
            continue
        elif state == "pasted":
            state = "own"
        elif bare.endswith(":") and not in_fence:
            state = "introduced" if _introduces_paste(bare) else "own"
        kept.append(line)
    return "\n".join(kept)


def _rejoined(parts: list[str]) -> list[str]:
    """Join again the sentences that were split inside a quotation, or at an abbreviation."""
    joined: list[str] = []
    for part in parts:
        last = joined[-1] if joined else ""
        if last.endswith(("e.g.", "i.e.", " vs.")) or _is_inside_quote(last):
            joined[-1] += f" {part}"
        else:
            joined.append(part)
    return joined


def _is_inside_quote(text: str) -> bool:
    if len(text) > 4 * MAX_SENTENCE:  # a stray mark
        return False
    if text.count('"') % 2 or text.count("`") % 2 or text.count("“") > text.count("”"):
        return True
    opened = f" {text}".rpartition(" '")
    return bool(opened[1]) and not any(f"'{end}" in f"{opened[2]} " for end in " .,;:!?)")


def pins_in(prompt: str) -> list[str]:
    """Return the text of each line that the user typed which starts with `remember:`."""
    pins = (line[len(PIN) :].strip() for line in typed_lines(prompt) if is_pin_line(line))
    return [pin for pin in pins if pin]
