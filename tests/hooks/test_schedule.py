"""When the rules go out: the start, the clocks, requests and compaction."""

import pytest

RULE = "migrations: reversible"


@pytest.fixture(autouse=True)
def rule(project):
    project.configure("~/.claude/config.json", memory={"enabled": False})
    project.rule("db.yml", f"# Database\n{RULE}\n")


def refreshed_at(answers, first=1):
    return [number for number, answer in enumerate(answers, first) if RULE in answer.to_model]


def test_the_start_sends_core_and_project_but_not_what_the_host_loads(project):
    project.write("CLAUDE.md", "Use tabs.")
    opening = project.start_chat().opening
    assert RULE in opening.to_model
    assert "HEREDOC" in opening.to_model
    assert "Use tabs." not in opening.to_model
    assert "\n" not in opening.shown


def test_the_interval_refreshes_with_the_full_notice(project):
    project.configure(periodicRefresh={"interval": 3})
    project.write("CLAUDE.md", "Use tabs.")
    answers = project.start_chat().prompts(7)
    assert refreshed_at(answers) == [3, 6]
    assert [answer.to_model + answer.shown for answer in answers[:2]] == ["", ""]
    assert "Use tabs." in answers[2].to_model
    assert answers[2].to_model.startswith("[Periodic context refresh at interaction 3]\n")
    lines = answers[2].shown.split("\n")
    assert lines[:3] == [
        "[Periodic context refresh at interaction 3]",
        "",
        "Core context loaded (from plugin):",
    ]
    assert "✓ db.yml - Database" in lines
    assert "Loaded 4 core + 1 project + 1 native = 6 context files successfully." in lines
    assert lines[-1].endswith("tokens. Next refresh at interaction 6.")


def test_a_request_puts_the_interval_off_for_the_cooldown(project):
    project.configure(periodicRefresh={"interval": 5, "cooldown": 4})
    chat = project.start_chat()
    answers = [*chat.prompts(2), chat.prompt("refresh context"), *chat.prompts(9)]
    assert refreshed_at(answers) == [3, 7, 12]
    assert answers[2].shown.startswith("[Manual context refresh at interaction 3]")
    assert [answer.shown for answer in answers[4:6]] == [
        "[Periodic refresh skipped - context refreshed recently at interaction 3]\n"
        "Next check at interaction 7.",
        "",
    ]


@pytest.mark.parametrize(
    ("prompt", "fires"),
    [
        ("Please refresh the context.", True),
        ("/context-refresh:context-loader", True),
        ("/context-refresh:context-loader then fix the build.", True),
        ("refresh context from .claude/context/", True),
        ("you forgot our conventions", True),
        ("I updated the rules, have another look", True),
        ("fix the refresh context button", False),
        ("don't refresh the context", False),
        ("update the rules table in the parser", False),
        ("why?\n2026-01-02 10:00:01 INFO refresh context\n", False),
        ("what is this\n```\nrefresh context\n```", False),
        ("<task-notification>\nrefresh context\n</task-notification>", False),
    ],
)
def test_only_a_request_refreshes(project, prompt, fires):
    assert (RULE in project.start_chat().prompt(prompt).to_model) == fires


def test_the_model_can_use_the_loader_skill(project):
    answer = project.start_chat().tool("Skill", skill="context-refresh:context-loader")
    assert RULE in answer.to_model


def test_a_file_can_be_asked_for_by_name(project):
    project.write("docs/api notes.md", "Version every endpoint.")
    project.write(".env.md", "KEY=hunter2")
    chat = project.start_chat()
    sent = chat.prompt('refresh context from "docs/api notes.md"').to_model
    assert "Version every endpoint." in sent
    assert RULE not in sent
    assert chat.prompt().to_model == ""
    refused = chat.prompt("refresh context from .env.md")
    assert (refused.to_model, "may hold secrets" in refused.shown) == ("", True)


def test_an_indication_sends_what_changed_and_is_not_heard_twice_in_three_prompts(project):
    chat = project.start_chat()
    project.rule("ui.yml", "colours: from the theme")
    first, *rest = [chat.prompt("I updated the rules") for _ in range(4)]
    assert ("from the theme" in first.to_model, RULE in first.to_model) == (True, False)
    assert refreshed_at(rest, 2) == [4]


def test_settings_apply_from_the_next_event(project):
    chat = project.start_chat()
    chat.prompts(2)
    project.configure(periodicRefresh={"interval": 3})
    assert RULE in chat.prompt().to_model
    project.configure(periodicRefresh={"interval": 1, "enabled": False})
    assert chat.prompt().to_model == ""
    assert RULE in chat.prompt("refresh context").to_model
    project.configure(enabled=False)
    assert chat.prompt("refresh context").to_model == ""


def test_turning_the_plugin_on_midway_sends_everything_once(project):
    project.configure(enabled=False)
    chat = project.start_chat()
    assert chat.opening.to_model + chat.opening.shown == ""
    project.configure()
    assert refreshed_at(chat.prompts(2)) == [1]


def test_tool_calls_refresh_in_the_middle_of_a_turn(project):
    chat = project.start_chat()
    chat.prompt()
    answers = [chat.bash(times=25) for _ in range(10)]
    assert refreshed_at(answers) == [4, 8]
    assert "\n" not in answers[3].shown


def test_growth_refreshes_but_our_own_text_is_not_growth(project):
    project.rule("big.yml", "rule: a line of some length\n" * 900)
    project.configure(periodicRefresh={"tokens": 5000})
    chat = project.start_chat()
    chat.prompt()
    answers = [chat.bash(grows=2000) for _ in range(8)]
    assert [number for number, answer in enumerate(answers, 1) if answer.shown] == [3, 6]
    assert refreshed_at(answers) == [5, 8]  # in the last of three parts


def test_analysis_mode_doubles_the_clocks(project):
    project.configure(mode="analysis", periodicRefresh={"interval": 2})
    assert refreshed_at(project.start_chat().prompts(5)) == [4]


def test_compaction_restores_the_rules_once_and_restarts_the_interval(project):
    project.configure(periodicRefresh={"interval": 3})
    project.write("CLAUDE.md", "Use tabs.")
    chat = project.start_chat()
    chat.prompts(2)
    restored = chat.compact().to_model
    assert (RULE in restored, "Use tabs." in restored) == (True, False)
    assert refreshed_at(chat.prompts(3), 3) == [5]


def test_automatic_compaction_leaves_out_what_the_host_kept(project):
    chat = project.start_chat()
    project.rule("ui.yml", "colours: from the theme")
    assert "from the theme" in chat.prompt().to_model
    restored = chat.start("compact").to_model
    assert (RULE in restored, "from the theme" in restored) == (True, False)


@pytest.mark.parametrize(
    "cause",
    [
        lambda chat: chat.prompt("Next task: the invoices."),
        lambda chat: chat.tool("ExitPlanMode", plan="Do it."),
        lambda chat: (chat.project.write(".git/HEAD", "ref: refs/heads/two\n"), chat.bash())[1],
        lambda chat: [
            chat.tool("TaskUpdate", taskId=task, status=status)
            for task, status in (("1", "in_progress"), ("1", "completed"), ("2", "in_progress"))
        ][-1],
        lambda chat: [
            chat.tool("TodoWrite", todos=[{"status": status} for status in statuses])
            for statuses in (("in_progress", "pending"), ("completed", "in_progress"))
        ][-1],
    ],
    ids=["said", "plan", "branch", "tasks", "to-do list"],
)
def test_a_task_transition_sends_the_project_rules_outside_the_cooldown(project, cause):
    project.configure(periodicRefresh={"cooldown": 2})
    chat = project.start_chat()
    assert chat.tool("ExitPlanMode", plan="Too soon after the start.").to_model == ""
    chat.prompts(2)
    sent = cause(chat).to_model
    assert (RULE in sent, "HEREDOC" in sent) == (True, False)
    assert chat.prompt("Next task: the refunds.").to_model == ""


@pytest.mark.parametrize(("style", "lines"), [("brief", 1), ("off", 0)])
def test_the_notice_can_be_shortened(project, style, lines):
    project.configure(notice=style)
    answer = project.start_chat().prompt("refresh context")
    assert RULE in answer.to_model
    assert len(answer.shown.splitlines()) == lines
