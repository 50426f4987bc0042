"""A topic is met by its singular and its plural, and by no word that only looks like them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from context_refresh.text.words import singular


@pytest.mark.parametrize(
    ("topic", "word", "is_sent"),
    [
        ("news", "news", True),
        ("news", "new", False),
        ("new", "news", False),
        ("status", "statuses", True),
        ("status", "statu", False),
        ("class", "classes", True),
        ("class", "clas", False),
        ("aliases", "alias", True),
        ("lens", "len", False),
        ("https", "http", False),
        ("iOS", "IO", False),
        ("CA", "cases", False),
        ("DOS", "dose", False),
        ("menu", "menus", True),
        ("GPUs", "GPU", True),
        ("API", "APIs", True),
        ("policy", "policies", True),
    ],
)
def test_a_rule_is_sent_for_its_topic_only(project, topic, word, is_sent):
    project.rule("topic.md", "Ask first.", topics=topic)
    sent = project.start_chat().prompt(f"look at the {word} page").to_model
    assert ("Ask first." in sent) is is_sent


@given(st.text("acehiosuxyz", max_size=8))
def test_a_singular_less_its_last_i_or_y_starts_the_word(word):
    form = singular(word)
    assert word.startswith(form[:-1] if form.endswith(("i", "y")) else form)
