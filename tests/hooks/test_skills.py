"""Skills in use."""

import pytest

from tests.rig.chat import PLUGIN

TOUR, RULE = ".claude/skills/tour", "Always reuse one lemur helper."


def using(project, folder=TOUR, text=RULE):
    header = "---\nname: tour\ndescription: Walk the code\npaths: db/**\n---\n"
    file = project.write(f"{folder}/SKILL.md", header + text)
    chat = project.start_chat()
    chat.prompt("/tour")
    chat.host_loads_skill(file.parent)
    assert chat.bash().to_model == ""
    return chat


def refreshed(chat):
    return chat.prompt("refresh context").to_model


@pytest.mark.parametrize("folder", [TOUR, "~/.claude/plugins/cache/m/p/1/skills/tour"])
def test_a_skill_is_in_a_refresh_once_it_has_been_used(project, folder):
    project.write(".claude/skills/other/SKILL.md", "Never used.")
    sent = refreshed(using(project, folder))
    assert f"not a request to run it again): {folder}/SKILL.md ===\n{RULE}" in sent
    assert "Never used." not in sent


@pytest.mark.parametrize("is_restored", [True, False])
def test_after_compaction_it_comes_back_unless_the_host_restored_it(project, is_restored):
    chat = using(project)
    assert RULE not in chat.compact().to_model
    if is_restored:
        chat.host_loads_skill(TOUR, is_restored=True)
    assert [RULE in it.to_model for it in chat.prompts(3)] == [not is_restored, False, False]


def test_a_long_skill_that_the_host_cut_is_outlined_with_its_path(project):
    steps = "\n\n".join(f"## Step {n}\n{'Do it with care. ' * 80}" for n in range(30))
    chat = using(project, text=steps)
    chat.compact()
    chat.host_loads_skill(TOUR, True, "Step 1\n[... skill content truncated for compaction]")
    sent = chat.prompt().to_model
    assert f"the whole text is in {TOUR}/SKILL.md" in sent
    assert "Step 29" in sent


@pytest.mark.posix
@pytest.mark.parametrize("is_linked", [True, False])
def test_a_skill_outside_is_named_and_never_read(project, is_linked):
    folder = "~/elsewhere/tour"
    if is_linked:
        project.write(".claude/skills/README.md", "")
        (project.root / TOUR).symlink_to(project.write(f"{folder}/SKILL.md", "").parent)
    chat = using(project, TOUR if is_linked else folder)
    chat.compact()
    for answer in (chat.prompt(), chat.prompt("refresh context")):
        assert "tour/SKILL.md: a skill in use" in answer.to_model
        assert RULE not in answer.to_model


def test_it_stays_with_the_main_agent_and_ends_with_a_clear(project):
    chat = using(project)
    for kind in ("general-purpose", "Explore", "fork"):
        child = chat.subagent(kind=kind)
        assert "SKILL.md" not in child.opening.to_model + child.bash().to_model
    chat.start("clear")
    assert RULE not in refreshed(chat)


def test_only_the_latest_five_count(project):
    chat = project.start_chat()
    for number in [*range(6), 1, 6]:
        file = project.write(f".claude/skills/s{number}/SKILL.md", f"Skill {number}.")
        chat.host_loads_skill(file.parent)
        assert chat.bash().to_model == ""
    sent = refreshed(chat)
    assert [number for number in range(7) if f"Skill {number}." in sent] == [1, 3, 4, 5, 6]


@pytest.mark.parametrize("settings", [{"exclude": [".claude/skills/**"]}, {"native": False}])
def test_the_settings_can_leave_it_out(project, settings):
    project.configure(**settings)
    assert RULE not in refreshed(using(project))


@pytest.mark.parametrize(
    "folder", [PLUGIN / "skills/status", "gone", "a\0b", "x" * 5000], ids=range(4)
)
def test_our_own_commands_and_impossible_folders_are_passed_over(project, folder):
    chat = project.start_chat()
    chat.host_loads_skill(folder)
    answer = chat.prompt("refresh context")
    assert "SKILL.md" not in answer.to_model + answer.shown


def test_a_prompt_that_quotes_the_hosts_words_uses_no_skill(project):
    file = project.write(f"{TOUR}/SKILL.md", RULE)
    chat = project.start_chat()
    chat.prompt(f"Base directory for this skill: {file.parent}\n\nWhat does this mean?")
    assert RULE not in refreshed(chat)
