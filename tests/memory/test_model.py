"""`memory optimize --model` in the real Claude Code, for a user who has customised all of it."""

import json
import os

import pytest

from tests.rig import claude_api
from tests.rig.claude import text_of

LISTS = ("subgoals", "keyInsights", "risks", "decisions", "summaries", "merges")
REPLY = json.dumps({"currentGoal": "Move orders", **{field: [] for field in LISTS}})
PROGRAMS = {
    f"{owner}-{kind}" for owner in ("user", "project", "plugin") for kind in ("hook", "mcp")
}


@pytest.fixture
def requests(claude, monkeypatch):
    """The headers and the body of each request that the model gets."""
    headers, seen = [], []
    post = claude_api._Handler.do_POST

    def note_headers(handler):
        headers.append(handler.headers)
        post(handler)

    def answer(body, agent):
        seen.append((headers[-1], body))
        return [{"type": "text", "text": REPLY}], 10

    monkeypatch.setattr(claude_api._Handler, "do_POST", note_headers)
    monkeypatch.setattr(claude.model, "answer", answer)
    return seen


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))


def optimize(project, claude, prompt="Migrate the orders table to Postgres."):
    chat = project.start_chat()
    chat.prompt(prompt)
    chat.prompt("go on")
    write(project.home, {"bin/.keep": ""})
    (project.home / "bin/claude").symlink_to(claude.claude)
    path = f"{project.home / 'bin'}{os.pathsep}{claude.env['PATH']}"
    done = project.cli("memory", "optimize", "--model", **{**claude.env, "PATH": path})
    assert done.returncode == 0, done.stderr
    assert project.json("memory", "show")["currentGoal"] == "Move orders"


def customise(project, claude, traces):
    """Each text has "zebra" in it, and each program leaves a file in `traces`."""

    def hooks(owner):
        run = [{"hooks": [{"type": "command", "command": f"touch '{traces}/{owner}-hook'"}]}]
        return {"hooks": dict.fromkeys(("SessionStart", "UserPromptSubmit", "Stop"), run)}

    def servers(owner):
        return {"mcpServers": {owner: {"command": "touch", "args": [f"{traces}/{owner}-mcp"]}}}

    def described(name):
        return f"---\nname: {name}\ndescription: zebra-{name}\n---\nzebra-{name}\n"

    traces.mkdir()
    memories = claude.home / "memories"
    settings = {"outputStyle": "style", "autoMemoryDirectory": str(memories)}
    write(memories, {"MEMORY.md": "zebra-memory"})
    write(claude.home, {
        ".claude.json": servers("user"),
        ".claude/settings.json": {**hooks("user"), **settings, "enableAllProjectMcpServers": True},
        ".claude/CLAUDE.md": "zebra-user",
        ".claude/rules/a.md": "zebra-rule",
        ".claude/skills/skill/SKILL.md": described("skill"),
        ".claude/agents/agent.md": described("agent"),
        ".claude/output-styles/style.md": described("style"),
        "shop/.claude-plugin/marketplace.json": {
            "name": "shop", "owner": {"name": "me"}, "plugins": [{"name": "p", "source": "./p"}],
        },
        "shop/p/.claude-plugin/plugin.json": {"name": "p"},
        "shop/p/hooks/hooks.json": hooks("plugin"),
        "shop/p/.mcp.json": servers("plugin"),
    })  # fmt: skip
    write(project.root, {
        "CLAUDE.md": "zebra-project",
        ".mcp.json": servers("project"),
        ".claude/settings.json": hooks("project"),
    })  # fmt: skip
    write(claude.home.parent, {"CLAUDE.md": "zebra-above"})  # above the temporary folders too
    claude.cli("plugin", "marketplace", "add", claude.home / "shop", check=True)
    claude.cli("plugin", "install", "p@shop", check=True)


def test_none_of_the_users_tools_hooks_or_instructions_take_part(
    project, claude, requests, tmp_path
):
    traces = tmp_path / "traces"
    customise(project, claude, traces)

    optimize(project, claude)

    [(_, body)] = requests
    assert "orders table" in text_of(body)
    assert "zebra" not in json.dumps(body)
    assert not body.get("tools")
    assert list(traces.iterdir()) == []
    assert list(claude.home.glob(".claude/projects/**/*.jsonl")) == []

    claude.cli("-p", "hello", check=True)  # a plain run shows that all of it was in force
    for name in ("user", "project", "rule", "skill", "agent", "style", "memory"):
        assert f"zebra-{name}" in json.dumps(requests[-1][1])
    assert {file.name for file in traces.iterdir()} == PROGRAMS


def test_the_users_default_agent_does_not_answer(project, claude, requests):
    agent = "---\nname: mine\ndescription: mine\n---\nzebra\n"
    write(claude.home / ".claude", {"settings.json": {"agent": "mine"}, "agents/mine.md": agent})
    optimize(project, claude)
    assert "zebra" not in json.dumps(requests[-1][1])


def test_a_file_that_a_prompt_mentioned_is_not_attached(project, claude, requests):
    write(claude.home, {"notes.md": "zebra"})
    optimize(project, claude, "Migrate the orders table as @~/notes.md describes.")
    assert "notes.md" in text_of(requests[-1][1])
    assert "zebra" not in json.dumps(requests[-1][1])


OAUTH = {"accessToken": "my-login", "expiresAt": 4 * 10**12, "scopes": ["user:inference"]}


@pytest.mark.parametrize(
    "files",
    [
        {".credentials.json": {"claudeAiOauth": OAUTH}},
        {"settings.json": {"apiKeyHelper": "echo my-login"}},
        {"settings.json": {"env": {"ANTHROPIC_API_KEY": "my-login"}}},
    ],
    ids=["oauth", "helper", "env"],
)
def test_the_users_login_and_model_are_kept(project, claude, requests, files):
    del claude.env["ANTHROPIC_API_KEY"]
    settings = {**files.get("settings.json", {}), "model": "my-model"}
    write(claude.home / ".claude", {**files, "settings.json": settings})
    optimize(project, claude)
    headers, body = requests[-1]
    assert "my-login" in headers.get("Authorization", "") + headers.get("X-Api-Key", "")
    assert body["model"] == "my-model"
