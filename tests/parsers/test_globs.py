import fnmatch

import pytest
from hypothesis import strategies as st
from wcmatch import glob

from context_refresh.disk.spelling import LoosePath
from context_refresh.parsers.globs import GlobError, expand, matches, split_list
from context_refresh.parsers.wildcards import wildcard


def joined(pieces, separator=""):
    return st.lists(pieces, min_size=1, max_size=3).map(separator.join)


def hits(pattern, path):
    return any(matches(one, path) for one in expand(pattern))


def test_globs_agree_with_wcmatch(for_all):
    pieces = ["a", "b", ".", "*", "*", "?", "[ab]", "[!a]", "{a,b*}", "{,a/}", "{1..3}", "\\*"]
    names = st.just("**") | st.just("*") | joined(st.sampled_from(pieces))
    paths = joined(joined(st.sampled_from("aab.2*")), "/")

    def agree(pattern, some_paths):
        flags = glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB | glob.FORCEUNIX
        for path in some_paths:
            assert hits(pattern, path) == glob.globmatch(path, pattern, flags=flags)

    few = joined(names, "/").filter(lambda pattern: pattern.count("{") < 5)
    for_all(agree, few, st.lists(paths, min_size=4, max_size=4))


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        ("**/*.{ts,tsx}", "app.tsx", True),
        ("**/*.ts", ".config/a/b.ts", True),
        ("**/*.ts", "../b.ts", False),
        ("*.ts", "src/a.ts", False),
        ("src/**", "src/a/b", True),
        ("src/**", "src", False),
        ("src/**/db/**/*.sql", "src/db/x/db/1.sql", True),
        ("app/\\[id\\]/*", "app/[id]/page.tsx", True),
        ("v[[:digit:]]/*", "v2/é", True),
        ("SRC/*", "src/a", False),
    ],
)
def test_a_pattern_matches_whole_paths(pattern, path, expected):
    assert hits(pattern, path) is expected


@pytest.mark.parametrize(
    ("pattern", "patterns"),
    [
        ("{a,b{c,d}}.x", ["a.x", "bc.x", "bd.x"]),
        ("{08..10}", ["08", "09", "10"]),
        ("{e..a..2}", ["e", "c", "a"]),
        ("${input:file}", ["${input:file}"]),
        ("\\{a,b}", ["\\{a,b}"]),
    ],
)
def test_braces_expand(pattern, patterns):
    assert expand(pattern) == patterns


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("*.{ts,tsx", "{ is never closed"),
        ("[abc", r"\[ is never closed"),
        ("app/[user-id]/*", "reversed"),
        ("{1..257}", "256 alternatives"),
        ("{a,b}" * 100, "256 alternatives"),
        ("{1..99999999999999999999}", "256 alternatives"),
        ("{1..256}" + "?" * 100, "16,000 characters"),
        ("a" * 1001, "1,000 characters"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_pattern_is_refused_with_its_cause(pattern, cause):
    with pytest.raises(GlobError, match=cause):
        expand(pattern)


def test_patterns_at_the_limits_are_taken():
    assert len(expand("{a,b}" * 8)) == 256
    assert expand("{" * 500 + "}" * 500) == ["{" * 500 + "}" * 500]


def test_patterns_that_make_a_matcher_backtrack_finish():
    assert not matches("*?a" * 300 + "b*", "a" * 4000)
    assert not matches("**/a/" * 190 + "?b/*", "a/" * 2000 + "a")
    assert not wildcard("*a" * 400 + "*b*", "a" * 2**20)


def test_wildcard_agrees_with_fnmatch(for_all):
    def agree(pattern, text):
        assert wildcard(pattern, text) == fnmatch.fnmatchcase(text, pattern)

    for_all(agree, st.text("ab/**", max_size=5), st.text("ab/\n", max_size=5))


def test_only_the_star_is_special_in_a_wildcard():
    assert wildcard("[a]?*", "[a]? b")
    assert not wildcard("[a]?*", "ab")


@pytest.mark.parametrize(
    ("text", "entries"),
    [
        ("*.a, *.b,*.c|*.d", ["*.a", "*.b", "*.c", "*.d"]),
        ("**/*.{ts,tsx}, [,|]x", ["**/*.{ts,tsx}", "[,|]x"]),
        ("\"a\", 'my docs/*' ,, ", ["a", "my docs/*"]),
        ("", []),
    ],
)
def test_a_list_splits_outside_braces_and_brackets(text, entries):
    assert split_list(text) == entries


@pytest.mark.parametrize(
    ("pattern", "path", "ignored", "expected"),
    [
        ("db/**", "DB/a.sql", "case", True),
        ("**/?.SQL", "db/a.sql", "case", True),
        ("ΟΔΟΣ*", "οδοσα", "case", True),
        ("SRC/[A-Z]*.tsx", "src/Button.TSX", "case", True),
        ("src/[A-Z]*.tsx", "src/button.tsx", "case", False),
        ("caf\u00e9/*", "cafe\u0301/a", "case", False),
        ("caf\u00e9/*", "cafe\u0301/a", "form", True),
        ("caf?/*", "cafe\u0301/a", "form", True),
        ("db/**", "DB/a.sql", "form", False),
    ],
)
def test_a_glob_ignores_what_the_paths_file_system_does(pattern, path, ignored, expected):
    loose = LoosePath(path)
    loose.ignores_case, loose.ignores_form = ignored == "case", ignored == "form"
    assert matches(pattern, loose) is expected
