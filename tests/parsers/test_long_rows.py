import json
from unittest import mock

from hypothesis import given
from hypothesis import strategies as st

from context_refresh.parsers import long_rows

KEPT = 20
TEXTS = st.text('ab"\\\né😀', max_size=200)
ROWS = st.dictionaries(st.text("kl", max_size=3), TEXTS | st.lists(TEXTS, max_size=3), max_size=4)


def strings(row):
    return [text for it in row.values() for text in ([it] if isinstance(it, str) else it)]


@given(ROWS, st.integers(1, 50))
def test_a_shortened_row_keeps_its_shape_its_short_strings_and_the_start_of_long_ones(row, size):
    data = json.dumps(row).encode()
    with mock.patch.object(long_rows, "KEPT", KEPT):
        short = json.loads(
            long_rows.shortened(data[n : n + size] for n in range(0, len(data), size))
        )
    assert (list(short), len(strings(short))) == (list(row), len(strings(row)))
    for before, after in zip(strings(row), strings(short)):
        assert len(json.dumps(after)) <= 4 * KEPT + 4
        assert after == before or len(json.dumps(before)) > 4 * KEPT
        assert after[:1] == before[:1] or before[0] in '\\"\né😀'


def test_a_row_of_countless_small_things_is_given_up():
    assert long_rows.shortened([b'{"a":[', *[b"1," * 50_000] * 50, b"1]}"]) == b""
