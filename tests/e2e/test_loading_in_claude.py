"""What the real Claude Code loads by itself: instruction files and skills."""

import pytest

from tests.rig.claude_api import Tool

ROOT, PLAIN, SCOPED, SKILL = "Mind the moon.", "Keep the quokka.", "Feed the narwhal.", "One lemur."
HUGE = 990_000  # tokens, at which the host compacts


def why(project, name):
    return project.json("status")["context_registry"][name]["why"]


def read(file):
    return Tool("Read", {"file_path": str(file)})


def agent(kind):
    return Tool("Agent", {"subagent_type": kind, "prompt": "Task."}, subagent=[])


def test_files_that_the_user_turned_off_stay_out_until_they_are_on_again(claude, project):
    project.write("CLAUDE.md", ROOT)
    project.write("src/CLAUDE.md", SCOPED)
    claude.env["CLAUDE_CODE_DISABLE_CLAUDE_MDS"] = "1"
    file = project.write("src/a.py", "x")
    steps = [Tool("Bash", {"command": "sleep 1"}), read(file), agent("Explore")]
    seen = claude.say("one", steps).subagent_text + claude.say("refresh context").model_text
    assert (ROOT in seen, SCOPED in seen) == (False, False)
    assert "turned off" in why(project, "native:CLAUDE.md")

    del claude.env["CLAUDE_CODE_DISABLE_CLAUDE_MDS"]
    claude.resume()
    claude.say("two")
    assert claude.say("three").model_text.count(ROOT) == 1
    assert why(project, "native:CLAUDE.md") == "loaded by the host"
    assert ROOT in claude.say("refresh context").new_text


@pytest.mark.posix
def test_a_start_in_a_subfolder_loses_no_import_and_no_link(claude, project):
    project.write("CLAUDE.md", "@AGENTS.md\n")
    project.write("AGENTS.md", ROOT)
    plain = project.write(".claude/rules/plain.md", PLAIN)
    plain.with_name("style.md").symlink_to(project.write("shared/style.md", SCOPED))
    claude.project = project.write("packages/core/x.txt", "").parent
    first = claude.say("hello", [agent("general-purpose")])
    claude.say("/compact")
    claude.say("go")
    for seen in (first.model_text, first.subagent_text, claude.say("on").model_text):
        assert [seen.count(rule) for rule in (ROOT, PLAIN, SCOPED)] == [1, 1, 1]
    assert why(project, "native:AGENTS.md").startswith("sent")


def test_a_file_that_only_the_host_finds_is_repeated_from_its_list(claude, project, tmp_path):
    (tmp_path / "extra").mkdir()
    (tmp_path / "extra/CLAUDE.md").write_text(ROOT)
    claude.env["CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD"] = "1"
    claude.args += ["--add-dir", str(tmp_path / "extra")]
    claude.say("hello")
    (tmp_path / "extra/CLAUDE.md").write_text(PLAIN)
    assert claude.say("go").model_text.count(ROOT) == 1
    for _ in range(2):
        sent = claude.say("refresh context").new_text
        assert (ROOT in sent, PLAIN in sent) == (True, False)
        claude.resume(fork=True)
        (tmp_path / "extra/CLAUDE.md").write_text(ROOT)


@pytest.mark.parametrize("is_automatic", [False, True])
def test_scoped_files_and_a_skill_are_there_once_after_compaction(claude, project, is_automatic):
    project.write("src/CLAUDE.md", SCOPED)
    project.configure(periodicRefresh={"tokens": 0})  # the leap in size would set that clock off
    project.write(".claude/rules/n.md", f"---\npaths: src/**\n---\n{PLAIN}")
    project.write(".claude/skills/tour/SKILL.md", f"---\ndescription: Walk\n---\n{SKILL}")
    claude.say("look", [read(project.write("src/a.py", "x")), Tool("Skill", {"skill": "tour"})])
    if is_automatic:
        steps = [Tool("Bash", {"command": "ls"}, input_tokens=size) for size in (HUGE, None, None)]
        assert claude.say("more", steps).compacted
    else:
        claude.say("more")
        claude.say("/compact")
    seen = claude.say("go").model_text
    assert [seen.count(rule) for rule in (SCOPED, PLAIN, SKILL)] == [1, 1, 1]


def test_a_skill_is_in_a_refresh_and_survives_a_resume_and_a_compaction(claude, project):
    project.write(".claude/skills/tour/SKILL.md", f"---\ndescription: Walk\n---\n{SKILL}")
    claude.say("/tour the parser")
    claude.say("/context-refresh:status")
    sent = claude.say("refresh context").new_text
    assert (SKILL in sent, sent.count("SKILL.md")) == (True, 1)
    claude.resume()
    claude.say("/compact")
    assert claude.say("go").model_text.count(SKILL) == 1


def test_a_skill_that_the_host_cuts_short_comes_with_its_path(claude, project):
    steps = "\n\n".join(f"## Step {n}\n{'Do it with care. ' * 80}" for n in range(30))
    project.write(".claude/skills/long/SKILL.md", f"---\ndescription: Long\n---\n{steps}")
    claude.say("/long")
    claude.say("/compact")
    seen = claude.say("go").model_text
    assert "the whole text is in .claude/skills/long/SKILL.md" in seen
    assert "Step 29" in seen
