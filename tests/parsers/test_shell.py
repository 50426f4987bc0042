import shlex

import pytest
from hypothesis import strategies as st

from context_refresh.parsers.command_line import commands
from context_refresh.parsers.shell import paths


@pytest.mark.parametrize(
    "line",
    [
        "cd x && git commit",
        "false || git commit &",
        "ls | git commit; ls",
        "ls\n\tgit \\\n commit # now",
        "(git commit)",
        "((git commit) | cat)",
        "{ git commit; }",
        "x=$(git commit)",
        'echo "made: $(git commit) today"',
        'echo "`git commit`"',
        "diff <(git commit) b",
        "if ! git commit; then :; fi",
        "for f in a b; do git commit; done",
        "x=$(case $a in b|c) ls;; (d) ls;; esac); git commit",
        "case $a in\n b) git commit ;;\nesac",
        "f() { git commit; }",
        "function f { git commit; }",
        "sh -c 'cd x; git commit'",
        "bash -o pipefail -lc \"sh -c 'git commit'\"",
        "eval 'git commit'",
        "A=1 B='x y' git commit",
        "sudo -u me env -u X A=1 nice -n 5 nohup time -p command exec git commit",
        "timeout -s KILL 5s git commit",
        "ls | xargs -I {} -n1 git commit",
        "/usr/bin/git commit",
        "git.exe commit",
        "git -C x -c k=v --no-pager --git-dir=y commit",
        "'git' com\"mit\"",
        "git $'commit'",
        ">log git commit 2>&1 <in &>>all",
        "cat <<A <<-'B'\nit's\nA\n\t(\n\tB\ngit commit",
        "echo $((1 << 2))\ngit commit",
        'echo "${a:-"it\'s"}"; git commit',
        "echo ${a:-$(git commit)}",
        "echo a#b ${#c}; git commit",
    ],
)
def test_a_command_is_seen_through_what_surrounds_it(line):
    assert commands(line).count(["git", "commit"]) == 1


@pytest.mark.parametrize(
    "line",
    [
        "echo 'git commit'",
        'echo "a; git commit"',
        "echo '$(git commit)' \"\\$(git commit)\"",
        "echo a\\; git commit",
        "ls # ; git commit",
        "cat <<EOF\ngit commit\nEOF",
        "cat <<< 'git commit'",
        "steps=(git commit)",
        "command -v git commit",
        "bash script.sh -c 'git commit'",
    ],
)
def test_text_is_not_a_command(line):
    assert [words for words in commands(line) if words[0] == "git"] == []


@pytest.mark.parametrize("ending", ['EOF\n)"', 'EOF)"'])
def test_a_heredoc_message_can_hold_anything(ending):
    line = f"git commit -m \"$(cat <<'EOF'\nDon't 1) \"rm -rf (\n`ls`\n{ending} && git push"
    assert commands(line) == [["cat"], ["git", "commit", "-m", "$()"], ["git", "push"]]


def test_quoted_words_come_back_as_they_were(for_all):
    def come_back(arguments, operator):
        expected = [["run", *words] for words in arguments]
        line = operator.join(map(shlex.join, expected))
        assert commands(line) == expected
        assert commands(shlex.join(["sh", "-c", line])) == expected

    words = st.lists(st.text("a é'\"\\$`();&|<>#\n", max_size=6), max_size=3)
    for_all(come_back, st.lists(words, max_size=3), st.sampled_from([";", " && ", "|", "\n"]))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("cat -n a.py './my b.py' a.py", ["a.py", "my b.py"]),
        ("sed -i 's/a/b/' src/a.py", ["src/a.py"]),
        ("sed -i '' -e s/a/b/ -e s/c/d/ a.py", ["a.py"]),
        ("sed -i.bak -ne 1,5p a.py", ["a.py"]),
        ("grep -rn -A 3 a.py src", ["src"]),
        ("grep -e a.py -f words.txt src", ["words.txt", "src"]),
        ("rg -g '*.py' a.py src", ["src"]),
        ("awk -F : '{print $1}' a.csv", ["a.csv"]),
        ("echo a.py > b.py 2>/dev/null; printf c.py 2>&1 >>d.py", ["b.py", "d.py"]),
        ("git commit -am a.py b.py", ["b.py"]),
        ("git -C web add a.ts > log", ["web/a.ts", "log"]),
        ("curl https://example.com/a.py -o b.py", ["b.py"]),
        ("scripts/test a.py", ["scripts/test", "a.py"]),
        ("python -c 'import a' b.py", ["b.py"]),
        ("cat > a.py <<EOF\nb.py\nEOF", ["a.py"]),
        ("for f in a.py b.py; do cat $f; done", ["a.py", "b.py"]),
        ("find src -name a.py -exec sed -i s/a/b/ {} +", ["src"]),
        ("wc -m a.py", ["a.py"]),
        ("rm -- -a.py", ["-a.py"]),
        ("cd a && cd b; cat c ../d /e", ["a", "a/b", "a/b/c", "a/d", "/e"]),
        ("(cd a; cat b); cat c", ["a", "a/b", "c"]),
        ("cd a; sh -c 'cd b; cat c'; cat d", ["a", "a/b", "a/b/c", "a/d"]),
        ("pushd a; popd; cat b", ["a", "b"]),
        ('cd a; cd "$(pwd)"; cat b', ["a", "b"]),
    ],
)
def test_paths_are_the_words_that_may_name_files(line, expected):
    assert paths(line) == expected


def test_paths_stop_at_200():
    names = [f"f{number}" for number in range(201)]
    assert paths(shlex.join(["cat", *names])) == names[:200]


@pytest.mark.parametrize(
    "piece", ["(", '"$(', "`", "eval ", "a;", "<<a ", "cd a;", "'a' ", "sudo "]
)
def test_a_huge_line_keeps_what_comes_first(piece):
    line = "cat a.py; " + piece * (2**20 // len(piece))
    assert commands(line)[0] == ["cat", "a.py"]
    assert paths(line)[0] == "a.py"
