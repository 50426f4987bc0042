"""Core rules are defaults."""

import pytest

OURS = "attribution: none"


def test_the_default_holds_and_is_called_one(project):
    project.write(".claude/settings.json", '{"env": {"NOTE": "attribution"}, "attribution": null}')
    sent = project.start_chat().opening.to_model
    assert OURS in sent
    assert "only defaults: the host's own settings win" in sent


@pytest.mark.parametrize(
    ("file", "text"),
    [
        (".claude/settings.json", '{"attribution": {"commit": "Assisted-by: an agent"}}'),
        (".claude/settings.local.json", '{"includeCoAuthoredBy": true}'),
        ("~/.claude/settings.json", '{"includeCoAuthoredBy": false}'),
        ("CLAUDE.md", "End every commit message with a co-authored-by line."),
        (".claude/context/commits.yml", "# before: Bash(git commit*)\nAttribution: always"),
        ("~/.claude/context/mine.md", "Add Co-Authored-By."),
    ],
)
def test_the_attribution_line_yields(project, file, text):
    project.write(file, text)
    (project.root / "pkg").mkdir()
    for folder in ("", "pkg"):
        sent = project.start_chat(folder).opening.to_model
        assert OURS not in sent
        assert "style: follow the repository's history" in sent


def test_a_setting_made_later_replaces_the_copy(project):
    chat = project.start_chat()
    chat.prompts(3)
    project.write(".claude/settings.json", '{"attribution": {"commit": "Assisted-by: an agent"}}')
    sent = chat.prompt().to_model
    assert "core: git.yml" in sent
    assert OURS not in sent


def test_broken_settings_are_the_hosts_to_report(project):
    project.write(".claude/settings.json", '{"attribution": ')
    opening = project.start_chat().opening
    assert OURS in opening.to_model
    assert "settings.json" not in opening.shown
