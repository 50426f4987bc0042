"""The audit of past conversations."""

import gzip
import json
import re
import shutil
import tempfile
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from context_refresh.cli.main import main
from tests.rig.chat import Project
from tests.rig.checks import FAILED, FORMAT, REFUSED, batch, chat_with, edit, finish, holds, run

COMMIT, FMT, GO = run("git commit -m x"), run("make fmt"), edit("api.go")
MORE = """\
- {name: tests, rule: Feed the otter., before: stop, require: Bash(pytest*), after: Edit(*.py)}
- {name: uv, rule: Use uv., forbid: Bash(pip install*)}
"""


def rows_of(*steps, folder="/gone/shop", day="2026-01-01"):
    """A call, "stop", a prompt's text, or a whole row. Each response adds 1,000 tokens."""
    for number, step in enumerate(steps):
        common = {"cwd": folder, "timestamp": f"{day}T10:{number:02}:00.000Z"}
        message = {"id": f"m{number}", "usage": {"input_tokens": 1000 * (number + 1)}}
        if isinstance(step, dict):
            yield {**common, **step}
        elif step == "stop":
            content = [{"type": "text", "text": "Done."}]
            yield {**common, "type": "assistant", "message": {**message, "content": content}}
        elif isinstance(step, str):
            yield {**common, "type": "user", "message": {"content": step}}
        else:
            name, given, text = step
            use = {"type": "tool_use", "id": f"t{number}", "name": name, "input": given}
            result = {"type": "tool_result", "tool_use_id": use["id"], "content": text}
            yield {**common, "type": "assistant", "message": {**message, "content": [use]}}
            yield {
                **common,
                "type": "user",
                "message": {"content": [{**result, "is_error": text != "ok"}]},
            }


def record(project, name, *steps, **where):
    text = "".join(json.dumps(row) + "\n" for row in rows_of("go on", *steps, **where))
    return project.write(f"~/{name}.jsonl", text)


def audit(project, *arguments):
    return project.json("audit", "--transcripts", project.home / "past", *arguments)


def counts(report):
    return {it["name"]: (it["chances"], it["breaches"]) for it in report["checks"]}


@pytest.fixture
def project(project):
    project.write(".claude/checks.yml", FORMAT + MORE)
    return project


def test_chances_and_breaches_are_counted_in_the_folder_that_was_recorded(project):
    edits = [edit("/gone/shop/api.go"), edit("/gone/other/api.go")]
    record(project, "past/a", edits[0], COMMIT, COMMIT, GO, FMT, COMMIT, edits[1], COMMIT)
    record(project, "past/b", edit("a.py"), "stop", "more", edit("a.py"), run("pytest"), "stop")
    record(
        project,
        "past/c",
        edit("a.py"),
        "stop",
        "[Request interrupted by user]",
        run("pip install a"),
    )
    record(project, "past/d", edit("c:\\Shop\\pkg\\a.go"), COMMIT, folder="C:\\Shop")
    report = audit(project)
    assert counts(report) == {"format": (3, 2), "tests": (2, 1), "uv": (8, 1)}
    assert (report["conversations"], report["skipped"], report["suggested"]) == (4, 0, False)
    first = next(it for it in report["checks"][0]["evidence"] if it["session"] == "a")
    assert (first["time"], first["call"]) == ("2026-01-01T10:02:00.000Z", "Bash(git commit -m x)")


def test_the_evidence_says_whether_the_rule_was_in_view_and_how_far_back(project):
    text = "context-refresh delivery 1, part 1 of 1.\nComb the ibex."
    sent = {
        "type": "attachment",
        "attachment": {"type": "hook_additional_context", "content": [text]},
    }
    compacted = {"type": "system", "subtype": "compact_boundary"}
    record(project, "past/a", GO, COMMIT, sent, GO, COMMIT, compacted, GO, COMMIT)

    def views():
        return [
            (it["in_view"], it["tokens_back"]) for it in audit(project)["checks"][0]["evidence"]
        ]

    assert views() == [(False, None), (True, 3000), (False, None)]
    project.write("CLAUDE.md", "Run `make fmt` often.\n")
    assert views() == [(True, 1000), (True, 3000), (True, 1000)]
    found = audit(project)["checks"][0]
    assert (found["without_plugin"]["chances"], found["with_plugin"]["chances"]) == (1, 2)


def test_it_finds_the_projects_own_transcripts(project):
    spelt = re.sub(r"[^A-Za-z0-9]", "-", str(project.root))
    project.write("pkg/a", "")
    for name, folder in {
        f"{spelt}/top": project.root,
        f"{spelt}-pkg/below": project.root / "pkg",
        f"{spelt}--claude-worktrees-w/worktree": project.root / ".claude/worktrees/w",
        f"{spelt}-2/other": f"{project.root}-2",
        "elsewhere/far": project.home,
    }.items():
        record(project, f".claude/projects/{name}", GO, COMMIT, folder=str(folder))
    evidence = project.json("audit")["checks"][0]["evidence"]
    assert {it["session"]: it["seen"].split()[0] for it in evidence} == {
        "top": "`api.go`",
        "below": "`pkg/api.go`",
        "worktree": "`api.go`",
    }


def test_what_can_not_be_read_is_skipped_and_counted(project):
    data = record(project, "past/whole", GO, COMMIT).read_bytes()
    project.write("~/past/no-line-end.jsonl", data.rstrip())
    project.write("~/past/packed.jsonl.gz", gzip.compress(data))
    project.write(
        "~/past/odd-rows.jsonl", b'[1]\n{"type": "assistant", "message": 3}\n\xff\n' + data
    )
    project.write("~/past/half.jsonl", data[:-20])
    project.write("~/past/empty.jsonl", b"")
    project.write("~/past/noise.jsonl", bytes(range(256)) + b"\n")
    project.write("~/past/cut.jsonl.gz", gzip.compress(data)[:-20])
    (project.home / "past/folder.jsonl").mkdir()
    report = audit(project)
    assert (report["conversations"], report["skipped"], counts(report)["format"]) == (4, 5, (4, 4))
    assert (
        "Skipped 5 transcripts"
        in project.cli("audit", "--transcripts", project.home / "past").stdout
    )


def test_days_leaves_out_what_is_older(project):
    record(project, "past/old", GO, COMMIT, day="2001-01-01")
    record(project, "past/new", GO, COMMIT, day="2999-01-01")
    report = audit(project, "--days", 7)
    assert (report["conversations"], counts(report)["format"]) == (1, (1, 1))


def test_secrets_are_masked_and_the_users_text_stays_text(project):
    secret, markup = "ghp_" + "a1B2" * 9, "<script>alert(1)</script>\x1b[2J"
    project.write(".claude/checks.yml", FORMAT.replace("format", json.dumps(markup)))
    record(project, "past/a", edit(f"{markup}.go"), run(f"git commit -m '{markup} {secret}'"))
    page = project.home / "page.html"
    done = project.cli("audit", "--transcripts", project.home / "past", "--html", page)
    html = page.read_text(encoding="utf-8")
    for text in (done.stdout, html, json.dumps(audit(project))):
        assert ("[masked]" in text, secret in text, "\x1b" in text) == (True, False, False)
    assert ("<script" in html, "&lt;script&gt;" in html, 'width="100.00%"' in html) == (0, 1, 1)
    assert not re.search(r"src=|href=|url\(", html)


def test_with_no_checks_it_runs_the_suggestions_and_says_so(project):
    (project.root / ".claude/checks.yml").unlink()
    record(project, "past/a", GO, COMMIT)
    assert "no checks yet" in project.cli("audit").stdout
    project.write("CLAUDE.md", "## Before you commit\n\n- Run `make fmt`.\n")
    assert (audit(project)["suggested"], counts(audit(project))) == (True, {"fmt": (1, 1)})
    assert "these are the suggested ones" in project.cli("audit").stdout


def test_drafts_can_be_tried_without_being_written(project):
    record(project, "past/a", run("rm a"))
    trial = ["audit", "--json", "--transcripts", project.home / "past", "--checks", "-"]
    done = project.cli(*trial, stdin="- {name: rm, rule: R., forbid: Bash(rm *)}\n- {name: bad}\n")
    assert (counts(json.loads(done.stdout)), done.returncode) == ({"rm": (1, 1)}, 1)
    assert "line 2" in done.stderr


def test_it_counts_how_often_a_hold_was_followed_by_the_rule_being_kept(project):
    chat, pip = chat_with(project, FORMAT + MORE), run("pip install a")
    holds(chat, GO, COMMIT, FMT, COMMIT, GO, COMMIT, COMMIT, pip, pip, run("ls"), pip, edit("a.py"))
    finish(chat)
    holds(chat, run("pytest"))
    finish(chat)
    report = project.json("audit", "--transcripts", project.home)
    found = [(it["breaches"], it["holds"], it["kept_after_hold"]) for it in report["checks"]]
    assert found == [(2, 2, 1), (1, 1, 1), (2, 2, 1)]


def test_the_slash_command_says_when_it_had_no_time_for_all(project, monkeypatch):
    project.in_process = True
    record(project, ".claude/projects/p/a", GO, COMMIT, folder=str(project.root))
    chat = project.start_chat()
    answer = chat.prompt("/context-refresh:audit")
    assert "1 breach of 3 checks" in answer.shown
    assert ("no time" in answer.shown, "1 breach" in answer.to_model) == (False, True)
    monkeypatch.setattr("context_refresh.sources.checks.commands._SECONDS", -1.0)
    assert "no time" in chat.prompt("/context-refresh:audit").shown


CALLS = [COMMIT, FMT, GO, edit("a.py"), run("pytest"), run("ls"), run("pip install a")]
CALLS += [run("make fmt && git commit"), run("git commit -m y", REFUSED), run("make fmt", REFUSED)]
CALLS += [edit("b.go", result=FAILED)]
STEPS = st.one_of(st.sampled_from(CALLS).map(lambda call: [call]), st.just("turn"))
STEPS |= st.lists(st.sampled_from(CALLS[:8]), min_size=2, max_size=3, unique_by=str)


@settings(max_examples=40)
@given(st.lists(STEPS, min_size=5, max_size=25))
def test_the_audits_breaches_are_the_holds(steps):
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder).resolve(), in_process=True)
        chat, said = chat_with(project, FORMAT + MORE), []
        for step in steps:
            said += (
                [finish(chat), finish(chat), chat.prompt().held]
                if step == "turn"
                else batch(chat, *step)
            )
        said.append(finish(chat))
        (project.home / "past").mkdir()
        shutil.copy(chat.transcript, project.home / "past")
        where = ["--project", str(project.root), "--transcripts", str(project.home / "past")]
        done = CliRunner().invoke(main, ["audit", "--json", *where], env=project.env)
    for check in json.loads(done.output)["checks"]:
        live = sum(f"=== check: {check['name']} ===" in reason for reason in said)
        assert (check["breaches"], check["holds"]) == (live, live)


@settings(max_examples=40)
@given(st.lists(st.lists(st.sampled_from(CALLS), min_size=1, max_size=4), min_size=2, max_size=8))
def test_a_held_call_passes_when_it_is_made_again(batches):
    with tempfile.TemporaryDirectory() as folder:
        chat = chat_with(Project(Path(folder).resolve(), in_process=True), FORMAT + MORE)
        for calls in batches:
            held = [call for call, reason in zip(calls, batch(chat, *calls)) if reason]
            assert not (held and any(batch(chat, *held)))
