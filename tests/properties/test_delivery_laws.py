"""Laws of decoding, packing, and reading what hosts and users send."""

import json
import tempfile
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from context_refresh import hosts
from context_refresh.config.settings import Settings
from context_refresh.disk.fileio import decode
from context_refresh.hosts.transcript import Transcript
from context_refresh.model import Item, Traits
from context_refresh.render.pack import Order, most_parts, pack
from context_refresh.render.parts import text_of
from context_refresh.sources.rules.tiers import PROJECT
from context_refresh.text.intents import Intent, read_intent
from context_refresh.text.strings import count_tokens
from context_refresh.text.words import mentions, searchable

ROW_KEYS = st.sampled_from(
    [
        "type",
        "message",
        "content",
        "usage",
        "attachment",
        "parentUuid",
        "uuid",
        "text",
        "input",
        "name",
        "origin",
        "payload",
    ]
)
ROW_WORDS = st.sampled_from(
    ["user", "assistant", "attachment", "text", "tool_use", "tool_result", "Bash"]
)
ROWS = st.recursive(
    ROW_WORDS | st.integers() | st.none(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(ROW_KEYS, inner, max_size=6),
    max_leaves=20,
)
LINES = st.lists(st.tuples(st.sampled_from("aé語😀"), st.integers(0, 120)), min_size=1, max_size=12)


@given(
    st.text("abc é–€\n", min_size=1), st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"])
)
def test_text_reads_the_same_however_it_was_saved(text, encoding):
    assert decode(text.replace("\n", "\r\n").encode(encoding)) == text


@given(st.lists(LINES, min_size=1, max_size=8), st.integers(1, 3000), st.booleans())
def test_a_delivery_fits_names_everything_and_cuts_nothing_silently(files, budget, counts_bytes):
    items = [
        Item(PROJECT, f"f{n}.md", "\n".join(f"{n}.{i} {c * k}" for i, (c, k) in enumerate(lines)))
        for n, lines in enumerate(files)
    ]
    traits = Traits(parts=5, part_size=2000, counts_bytes=counts_bytes)
    order = Order(title="[Title]", intro="Intro.", number=1, items=items)
    settings = Settings(budget=budget, user_budget=budget)
    pieces, cut = pack(order, settings, traits)
    parts = list(map(text_of, cut))

    sizes = [len(p.encode()) if counts_bytes else len(p.encode("utf-16-le")) // 2 for p in parts]
    assert len(parts) <= (5 if counts_bytes else most_parts(items, settings, traits, 0)) <= 5
    assert max(sizes) <= 2000
    assert sum(count_tokens(piece.text) for piece in pieces) <= budget
    sent = "\n".join(parts)
    for piece in pieces:
        assert piece.item.path in sent
        assert piece.shrunk or set(piece.item.text.split("\n")) <= set(sent.split("\n"))


@given(st.lists(ROWS, max_size=6), st.binary(max_size=20), st.sampled_from(hosts.HOSTS))
def test_a_transcript_reads_the_same_in_increments_whatever_its_rows(rows, junk, name):
    data = b"".join(json.dumps(row).encode() + b"\n" + junk + b"\n" for row in rows)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "transcript.jsonl")
        transcript, in_steps = Transcript(hosts.load(name), str(path)), []
        for size in (len(data) // 3, len(data) // 2, len(data)):
            path.write_bytes(data[:size])
            in_steps += transcript.entries(transcript.offset)
        assert repr(in_steps) == repr(list(transcript.entries(0)))


@given(st.text(st.characters(exclude_characters='`~"')))
def test_nothing_inside_a_code_fence_is_a_request(text):
    assert read_intent(f"```\n{text}\nrefresh context\n```") is Intent.NONE


@given(
    st.sampled_from(
        [("test", "tests"), ("query", "queries"), ("index", "indexes"), ("status", "statuses"),
         ("cache", "caches"), ("API", "APIs"), ("class", "classes"), ("cookie", "cookies"),
         ("database", "databases"), ("key", "keys"), ("value object", "Value-Objects")]
    ),
    st.booleans(),
)  # fmt: skip
def test_a_topic_matches_its_singular_and_its_plural_but_no_longer_word(forms, swap):
    topic, said = reversed(forms) if swap else forms
    assert mentions(searchable(f"Mind the {said.upper()}!"), topic)
    assert not mentions(searchable(f"Mind the pre{said}!"), topic)
