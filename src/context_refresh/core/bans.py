"""Whether a call that matches `forbid` has the phrases that make it a breach."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from context_refresh.core.deeds import Deed
from context_refresh.model import FILE_EDITS, Check
from context_refresh.parsers.additions import searched
from context_refresh.parsers.fields import text_at
from context_refresh.text.phrases import lines_with
from context_refresh.text.strings import in_code, listed


@lru_cache(maxsize=256)  # an event is judged more than once, and a long edit is dear to search
def offence_in(deed: Deed, check: Check) -> str:
    """Return the evidence; "" if there is none."""
    matching = f"the call matches {listed(check.forbid.written)}"
    if not (check.containing or check.unless):
        return matching
    if deed.call.name in FILE_EDITS:
        return next(_in_edit(deed, check), "")
    texts = [it for it in deed.call.input.values() if isinstance(it, str)]
    whole = searched(text_at(deed.call.input, "command") if deed.line else "\n".join(texts))
    if _first_of(check.unless, whole):
        return ""
    # In `rm --force a && git push`, the push has no `--force`.
    places = deed.places(check.forbid.compiled)
    own = searched("\n".join(dict.fromkeys(deed.text_at(place) or whole for place in places)))
    spanning = [phrase for phrase in check.containing if any(mark in phrase for mark in "|&;")]
    if phrase := _first_of(check.containing, own) or _first_of(spanning, whole):
        return f"{matching}, and has {in_code(phrase)}"
    return "" if check.containing else matching


def _in_edit(deed: Deed, check: Check) -> Iterator[str]:
    """Rewording a line that had the phrase already is no new breach."""
    files = deed.matching_files(check.forbid.compiled)
    verb = "writes" if deed.call.name == "Write" else "adds"
    for written, added, removed in deed.changes if files else ():
        if (file := deed.files.get(written, "") if written else files[0]) not in files:
            continue
        spared = {
            "",
            *(it for own in check.unless for it in lines_with(f"{added}\n{removed}", own)),
        }
        for phrase in check.containing or ["*"]:
            if len(lines_with(added, phrase) - spared) > len(lines_with(removed, phrase) - spared):
                what = f"a line with {in_code(phrase)}" if check.containing else "a line"
                yield f"it {verb} {what} to {in_code(file)}"


def _first_of(phrases: Sequence[str], text: str) -> str:
    return next((phrase for phrase in phrases if lines_with(text, phrase)), "")
