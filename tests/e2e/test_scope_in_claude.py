"""Scoped rules and subagents in the real Claude Code."""

import subprocess

from tests.rig.claude import text_of
from tests.rig.claude_api import Tool

RULE = "migrations: reversible"


def bash(command, **more):
    return Tool("Bash", {"command": command}, **more)


def first_requests(turn):
    return [text_of(requests[0]) for requests in turn.subagent_requests.values()]


def test_a_paths_rule_is_absent_until_its_file_is_touched_then_arrives_once(claude, project):
    touches = {
        "read": lambda path: Tool("Read", {"file_path": str(path)}),
        "made": lambda path: Tool("Write", {"file_path": f"{path}.new", "content": "a"}),
        "sed": lambda path: bash(f"sed -i.bak s/a/b/ '{path}'"),
        "cat": lambda path: bash(f"cat '{path}'"),
    }
    for name in touches:
        project.rule(f"{name}.md", f"Ours for {name}.", paths=f"{name}/**")
        project.write(f".claude/rules/{name}.md", f"---\npaths: {name}/**\n---\nNative for {name}.")
        project.write(f"{name}/CLAUDE.md", f"Nested for {name}.")
    seen = claude.say("hello").model_text
    for name, touch in touches.items():
        assert f"for {name}." not in seen
        turn = claude.say(
            "go on", [touch(project.write(f"{name}/f.txt", "a\n")), *[bash("ls")] * 3]
        )
        seen = turn.model_text
        for request in (text_of(turn.requests[1]), seen):
            kinds = ("Ours", "Native", "Nested")
            assert [request.count(f"{kind} for {name}.") for kind in kinds] == [1, 1, 1], name


def test_a_before_rule_comes_before_the_commit_and_the_retry_commits(claude, project):
    project.rule("commit.md", "Sign your commits.", before="Bash(git commit*)")
    commit = bash("git -c user.name=test -c user.email=test@example.com commit --allow-empty -m A")
    turn = claude.say("commit it", [commit, bash("git rev-list --count --all"), commit])
    held, count, retry = turn.tool_results
    assert ("Sign your commits." in held[1], count[1], retry[2]) == (True, "0", False)
    log = ["git", "rev-list", "--count", "--all"]
    assert subprocess.check_output(log, cwd=project.root, env=project.env).strip() == b"1"


def test_a_watched_phrase_brings_its_rule_back_by_the_next_prompt(claude, project):
    project.rule("tone.md", "No flattery.", watch="absolutely right")
    claude.say("one", reply="You're absolutely right!")
    assert ["No flattery." in claude.say(word).new_text for word in ("a", "b")] == [True, False]


def test_restricted_edit_shows_the_rules_before_any_edit_of_a_batch(claude, project):
    project.configure(mode="restricted-edit")
    project.rule("db.md", RULE, paths="db/**")
    writes = [
        Tool("Write", {"file_path": str(project.root / f"db/{name}"), "content": "x"})
        for name in "ab"
    ]
    turn = claude.say("write them", [writes, bash("ls db"), writes])
    assert [failed for _, _, failed in turn.tool_results] == [True, True, True, False, False]
    assert turn.model_text.count(RULE) == 1


def test_five_parallel_subagents_each_get_the_rules_and_their_own_tasks(claude, project):
    project.rule("db.yml", RULE)
    subjects = ["apples", "pears", "plums", "figs", "limes"]
    for subject in subjects:
        project.rule(f"{subject}.md", f"All about {subject}.", topics=subject)
    calls = [Tool("Agent", {"prompt": f"Count the {s}."}, subagent=[bash("ls")]) for s in subjects]
    turn = claude.say("delegate", [calls])
    assert len(first_requests(turn)) == 5
    for text in first_requests(turn):
        assert text.count(RULE) == 1
        own = [subject for subject in subjects if f"Count the {subject}." in text]
        assert [subject for subject in subjects if f"All about {subject}." in text] == own
    assert project.json("status")["interaction_count"] == 1


def test_agent_types_get_their_own_rules(claude, project):
    project.write("CLAUDE.md", "Use tabs.")
    project.write(
        ".claude/agents/reviewer.md", "---\nname: reviewer\ndescription: Reviews\n---\nGo."
    )
    project.rule("review.md", "Review kindly.", agents="reviewer")
    kinds = ("reviewer", "Explore", "general-purpose", "context-refresh:context-refresh")
    turn = claude.say("delegate", [Tool("Agent", {"subagent_type": kind}) for kind in kinds])
    requests = first_requests(turn)
    assert [text.count("Review kindly.") for text in requests] == [1, 0, 0, 0]
    assert [text.count("Use tabs.") for text in requests] == [1, 1, 1, 1]
    assert ("Next refresh at 20." in requests[3], "Review kindly." in turn.model_text) == (1, 0)


def test_a_long_subagent_is_refreshed_and_one_that_compacts_gets_its_rules_back(claude, project):
    project.rule("db.yml", RULE)
    reads = [Tool("Read", {"file_path": str(project.write(f"f{n}", "x"))}) for n in range(120)]
    batches = [reads[start : start + 10] for start in range(0, 120, 10)]
    compacting = [bash("ls"), bash("ls", input_tokens=990_000), bash("ls"), bash("ls"), bash("ls")]
    turn = claude.say("go", [Tool("Agent", {}, subagent=steps) for steps in (batches, compacting)])
    long, compacted = (
        [text_of(r) for r in requests] for requests in turn.subagent_requests.values()
    )
    assert [text.count(RULE) for text in long] == [1] * 10 + [2] * 3
    assert "RIG-SUMMARY" in compacted[-1]
    assert [text.count(RULE) for text in compacted] == [1] * 6
    assert turn.model_text.count(RULE) == 1


def test_a_background_subagent_does_not_move_the_main_count(claude, project):
    project.rule("db.yml", RULE)
    call = Tool("Agent", {"run_in_background": True}, subagent=[bash("sleep 1")])
    turns = [claude.say("delegate", [call])]
    if "<task-notification>" not in turns[0].model_text:
        turns.append(claude.wait())
    assert "".join(turn.subagent_text for turn in turns).count(RULE) == 1
    assert project.json("status")["interaction_count"] == 1


def test_a_subagent_gets_edits_that_the_hosts_cached_instructions_lack(claude, project):
    project.write("CLAUDE.md", "Use tabs.")
    old_rule = project.write(".claude/rules/old.md", "Use semicolons.")
    claude.say("one")
    project.write("CLAUDE.md", "Use spaces.")
    old_rule.unlink()
    (request,) = first_requests(claude.say("delegate", [Tool("Agent", {})]))
    assert request.count("Use spaces.") == 1
    assert "no longer applies ===\n- .claude/rules/old.md" in request
