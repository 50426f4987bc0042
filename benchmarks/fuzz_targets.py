"""What must hold for any text given to a parser. The fuzzer and the property tests share these.

A check raises when it finds a fault. Its oracle is a library that does the same job.
"""

from __future__ import annotations

import json
import re
import shlex
import tempfile
from collections.abc import Callable
from typing import NamedTuple

import yaml
from wcmatch import glob

from context_refresh import hosts
from context_refresh.hosts.transcript import Transcript
from context_refresh.parsers import frontmatter, globs, jsonc, jsonc_edit, shell, yaml_subset
from context_refresh.parsers.command_line import CommandLine, commands
from context_refresh.text.markdown import sections
from context_refresh.text.outline import outline
from context_refresh.text.strings import count_tokens

REFUSED = object()


class Target(NamedTuple):
    check: Callable[[str], None]
    words: list[str]  # pieces of the language, from which inputs are built


class _Loader(yaml.SafeLoader):
    """PyYAML, with timestamps as text and without what our reader leaves out."""

    def compose_node(self, parent, index):
        event = self.peek_event()
        if getattr(event, "tag", None) not in (None, "tag:yaml.org,2002:str"):
            raise yaml.YAMLError("a tag")
        if isinstance(event, yaml.AliasEvent) and not self.anchors[event.anchor].end_mark:
            raise yaml.YAMLError("a value that contains itself")
        return super().compose_node(parent, index)


_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)


def pyyaml(text: str) -> object:
    if re.search("[\r\x85\u2028\u2029\ufeff]|!<|%TAG", text):
        return REFUSED
    try:
        return yaml.load(text, _Loader)
    except (yaml.YAMLError, KeyError, ValueError, OverflowError, RecursionError):
        return REFUSED


def _same(ours: object, theirs: object) -> None:
    assert repr(ours) == repr(theirs), f"{ours!r} is not {theirs!r}"  # True == 1, and nan != nan


def _is_limit(error: Exception) -> bool:
    return bool(re.search("nested more than|expand to over|this large|too long", str(error)))


def check_jsonc(text: str) -> None:
    try:
        expected = json.loads(text, parse_constant=int)  # int() refuses NaN, as JSON does
    except (ValueError, RecursionError):
        expected = REFUSED
    try:
        value = jsonc.loads(text)
    except jsonc.JsonError as error:
        assert expected is REFUSED or _is_limit(error), error
        return
    if expected is not REFUSED:
        _same(value, expected)
    if isinstance(value, dict):
        _check_edits(text, value)


def _check_edits(text: str, value: dict) -> None:
    if "new key" not in value:
        added = jsonc_edit.set_value(text, ["new key", "inner"], [1])
        _same(jsonc.loads(added), {**value, "new key": {"inner": [1]}})
        _same(jsonc_edit.remove_value(added, ["new key"]), text)
    for key in list(value)[:4]:
        _same(jsonc.loads(jsonc_edit.set_value(text, [key], "é")), {**value, key: "é"})
        rest = {other: value[other] for other in value if other != key}
        _same(jsonc.loads(jsonc_edit.remove_value(text, [key])), rest)


def check_yaml(text: str) -> None:
    expected = pyyaml(text)
    try:
        value = yaml_subset.loads(text)
    except yaml_subset.YamlError as error:
        assert expected is REFUSED or _is_limit(error), error
        return
    if expected is not REFUSED:
        _same(value, expected)


def check_frontmatter(text: str) -> None:
    frontmatter.read_comments("# " + text.replace("\n", "\n# "))
    document = f"---\n{text}\n---\nbody"
    expected = pyyaml(text)
    is_yaml = isinstance(expected, dict) and all(isinstance(key, str) for key in expected)
    try:
        yaml_subset.loads(text)
    except yaml_subset.YamlError as error:
        is_yaml = is_yaml and not _is_limit(error)
    try:
        header = frontmatter.read(text)
    except frontmatter.HeaderError as error:
        assert not is_yaml, error
    else:
        assert all(isinstance(key, str) for key in header)
        if is_yaml:
            _same(header, expected)
    block, body = frontmatter.split(document)
    assert body == document if block is None else document.startswith(f"---\n{block}")
    assert document.endswith(body)


def check_globs(text: str) -> None:
    """The text is a pattern, a line end and a path."""
    pattern, _, path = text.partition("\n")
    globs.split_list(text)
    globs.matches(pattern, path)
    if pattern.count("*") < 6:
        expected = re.fullmatch(".*".join(map(re.escape, pattern.split("*"))), path, re.DOTALL)
        _same(globs.wildcard(pattern, path), bool(expected))
    try:
        patterns = globs.expand(pattern)
    except globs.GlobError:
        return
    matched = any(globs.matches(one, path) for one in patterns)
    if all(path.split("/")) and "\n" not in path and _is_portable(pattern):
        flags = glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB | glob.FORCEUNIX
        _same(matched, glob.globmatch(path, pattern, flags=flags))


def _is_portable(pattern: str) -> bool:
    """Leave out patterns that mean nothing, which each library reads in a way of its own."""
    bare = re.sub(r"\\[^/]", "x", pattern)
    while (inner := re.sub(r"\{[^{}]*(,|\w\.\.-?\w)[^{}]*\}", "x", bare)) != bare:
        bare = inner
    return not re.search(r"[\\}]", re.sub(r"\{[^{},.]+\}", "x", bare))


def check_shell(text: str) -> None:
    found = commands(text)
    assert all(words and words[0] and "/" not in words[0] for words in found)
    paths = shell.paths(text)
    assert len(set(paths)) == len(paths) <= shell.MAX_PATHS and all(paths)
    assert all(shell.changed_paths(text))
    _same(commands(f"echo {shlex.quote(text)}; ls"), [["echo", text], ["ls"]])
    if not re.search(r"[;&|()<>`$#\n]", text):
        try:
            words = shlex.split(text)
        except ValueError:
            return
        _same(commands(f"run {text}"), [["run", *words]])


def check_powershell(text: str) -> None:
    found = commands(text, is_powershell=True)
    assert all(words and words[0] and "/" not in words[0] for words in found)
    paths = shell.paths(text, is_powershell=True)
    assert len(set(paths)) == len(paths) <= shell.MAX_PATHS and all(paths)
    line = CommandLine(text, is_powershell=True)
    assert all(shell.changed_paths(text, is_powershell=True))
    assert line.places("*") or not found
    if "\0" not in text and text != "--%":
        quoted = "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", text) + "'"
        _same(commands(f"echo {quoted}; ls", is_powershell=True), [["echo", text], ["ls"]])
        assert not shell.changed_paths(f"{quoted} | echo {quoted}", is_powershell=True)


def check_outline(text: str) -> None:
    for section in sections(text):
        assert 0 <= section.start < section.end <= len(text)
        assert section.trail[-1] == section.title and len(section.trail) <= section.level
    has_long_line = max(map(len, text.split("\n"))) > 2000  # which goes a sentence at a time
    for budget in (0, count_tokens(text) // 3, count_tokens(text) * 3 // 4):
        short = outline(text, budget)
        assert count_tokens(short) <= budget
        remaining = iter(text.split("\n"))
        for line in short.split("\n") if short else ():
            assert _is_sentences_of(line, text) if has_long_line else line in remaining


def _is_sentences_of(line: str, text: str) -> bool:
    edge = r"(?:^|$|(?<=[.!?] )|(?<=[。！？]))"
    return bool(re.search(f"(?m){edge}{re.escape(line)}{edge}", text))


def _words(text: str) -> list[str]:
    return text.split("¦")


_YAML_WORDS = _words(
    "a¦b¦é¦a: ¦b: ¦c:¦\n¦\n¦\n ¦\n  ¦\n    ¦\n- ¦\n  - ¦\nd: "
    "¦\n  e: ¦ ¦\t¦- ¦-¦? ¦: ¦:¦,¦, ¦[¦]¦{¦}"
    "¦'¦\"¦''¦'x y'¦\"x\\n\"¦\\¦\\x41¦\\u00e9¦ #¦#¦|¦>¦|-¦>+"
    "¦|2¦|\n ¦>\n  ¦&x ¦&y¦*x¦*y ¦<<: ¦!!str "
    "¦---¦...¦~¦null¦yes¦Off¦0¦1¦59¦_¦.¦0x¦0b¦e+3¦+¦.inf¦2001-01-01¦[a, b]¦{a: 1}"
)


def check_transcript(text: str) -> None:
    """Every adapter reads any rows without raising, and the same in two steps as in one."""
    lines = [line.rstrip(",") for line in text.split("\n")]
    data = "".join(f"{{{line}{_closers('{' + line)}\n" for line in lines).encode("utf-8", "replace")
    with tempfile.TemporaryDirectory() as folder, open(f"{folder}/rows", "wb", 0) as file:
        readers = [Transcript(hosts.load(name), file.name) for name in hosts.HOSTS]
        file.write(data[: len(data) // 2])
        first = [list(reader.entries(0)) for reader in readers]
        file.write(data[len(data) // 2 :])
        for reader, entries in zip(readers, first):
            entries += reader.entries(reader.offset)
            _same(entries, list(reader.entries(0)))
            assert reader.offset == len(data)
            assert all(isinstance(e.text, str) and isinstance(e.tokens, int) for e in entries)


def _closers(line: str) -> str:
    """Close what a line left open, or hardly any made-up row would be JSON."""
    waiting = []
    for character in line:
        if character in "{[":
            waiting.append("}" if character == "{" else "]")
        elif character in "}]":
            del waiting[-1:]
    return "".join(reversed(waiting))


TARGETS = {
    "transcripts": Target(
        check_transcript,
        _words(
            '\n¦},¦],¦{¦"type":"user",¦"type":"assistant",¦"type":"attachment",¦"type":"text",'
            '¦"type":"tool_use",¦"type":"tool_result",¦"type":"hook_additional_context",'
            '¦"type":"response_item",¦"type":"event_msg",¦"type":"function_call",¦"type":"gemini",'
            '¦"type":"message",¦"type":[¦"message":{¦"attachment":{¦"payload":{¦"data":{¦"$patch":{'
            '¦"content":[{¦"content":"a",¦"content":1,¦"text":"<command-message>",¦"text":null,'
            '¦"usage":{"input_tokens":7},¦"usage":{"input_tokens":"7"},¦"name":"Bash",¦"input":{'
            '¦"arguments":"{",¦"toolCalls":[{¦"role":"user",¦"parentUuid":"a",¦"parentUuid":null,'
            '¦"uuid":"a",¦"subtype":"compact_boundary",¦"isMeta":true,¦"id":[1],¦"\\ud800":0,'
        ),
    ),
    "jsonc": Target(
        check_jsonc,
        _words(
            '{¦}¦[¦]¦,¦:¦"¦"a"¦"a":¦{"a": 1¦, "b": {}¦,\n  "c": [2]¦\n}¦ ¦\n¦\r\n¦\t¦// c\n¦/* c */'
            "¦#¦/*¦\\¦\\n¦\\ud83d¦\\ude00¦\\u00e9¦é¦'¦“¦true¦null¦NaN¦0¦1¦-¦.¦e¦E+"
        ),
    ),
    "yaml_subset": Target(check_yaml, _YAML_WORDS),
    "frontmatter": Target(
        check_frontmatter, [*_YAML_WORDS, "globs: ", "\npaths:", "**/*.ts", "\n\t- ", "\non: "]
    ),
    "globs": Target(
        check_globs,
        _words(
            "a¦a¦b¦1¦é¦.¦..¦/¦/¦*¦*¦**¦**/¦/**¦?¦[¦]¦[!¦[^¦-¦[a-c]¦[:alpha:]¦[:digit:]¦{¦}¦,¦{a,b}"
            "¦{,a/}¦{1..3}¦{01..10..3}¦{a..c}¦\\¦$¦|¦\na¦\nb¦\na/b¦\n.a¦\n1¦\n"
        ),
    ),
    "shell": Target(
        check_shell,
        _words(
            "git ¦commit ¦-C ¦-m ¦cd ¦a¦b/c ¦../¦é¦ ¦\n¦\t¦;"
            "¦;;¦&&¦|¦&¦(¦)¦((¦{ ¦}¦$(¦${¦$'¦`¦'¦\"¦\\"
            "¦#¦<¦>¦2>&1¦<(¦<<E¦<<-'E'¦\nE\n¦<<<¦A=¦sh -c ¦eval "
            "¦sudo ¦timeout ¦env ¦if ¦then ¦case "
            "¦esac¦for ¦in ¦sed ¦grep ¦-e ¦-- ¦popd"
        ),
    ),
    "powershell": Target(
        check_powershell,
        _words(
            "git ¦commit ¦cd ¦a¦b\\c ¦..\\¦é¦1¦ ¦\n¦\r\n¦;¦&&¦|¦& ¦. ¦(¦)¦{¦}¦[¦]¦,¦$a¦=¦$(¦${¦@("
            "¦`¦'¦\"¦“¦’¦@'\n¦\n'@¦@\"\n¦\n\"@¦#¦<#¦#>¦>¦2>&1¦$null¦--% ¦if ¦foreach ¦ in ¦switch "
            "¦return ¦pwsh -c ¦cmd /c ¦^¦iex ¦start ¦sh -c ¦rm ¦ni ¦-Path ¦-Name:¦popd"
            "¦@{¦[IO.File]::Delete("
        ),
    ),
    "outline": Target(
        check_outline,
        _words(
            "\n¦\n¦\n\n¦\n# ¦\n## ¦#¦\n===¦\n---¦---\n¦\n```"
            "¦\n~~~¦`¦\n- ¦\n  ¦\t¦\nkey: ¦:¦must ¦é¦界"
            "¦some words of a sentence that is long enough to be wrapped, or so ¦word¦. ¦。"
        ),
    ),
}
