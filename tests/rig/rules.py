"""Rule files of a chosen size, whose every line can be looked for."""

from collections import Counter


def write_rules(project, characters, files):
    lines = [f"key{n:05}: keep rule {n:05} in mind at all times" for n in range(characters // 46)]
    for number in range(files):
        project.rule(f"rule{number}.yml", "\n".join(lines[number::files]) + "\n")
    return lines


def assert_each_once(lines, text):
    found = Counter(text.split("\n"))
    assert Counter(found[line] for line in lines) == {1: len(lines)}
