"""The door's law: with it, the plugin sends, reports and remembers what it would without it.

Each event goes to two states that share the project and the transcripts. One has the door; in the
other, every event wakes the engine.
"""

import json
import os
import re
import shutil
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import pytest
from click.testing import CliRunner
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from context_refresh.cli.main import main
from context_refresh.runtime.engine import Engine
from tests.hosts.dialects import DIALECTS, SESSION, Answer
from tests.rig.chat import Chat, Project, answer_from, arguments_of, commands_for
from tests.rig.in_process import run_hook

QUIET = ["go on", "why is that?", "fix the typo", "and the other one"]
PROMPTS = [
    *("refresh context", "you forgot our rules", "Next task: the invoice page", "/clear-cache"),
    *("mind the Schemas", "look at db/a.sql", "see pkg/x.py", "add two queries"),
    *("/context-refresh:status", "/context-refresh:recall", "/context-refresh:forget tabs"),
    *("/context-refresh:knowledge billing", "fix the invoice refunds", "days for invoices?"),
    *("remember: use tabs", "Never touch billing.", "<task-notification>done</task-notification>"),
    *("now commit it", "open a PR", "add a dependency", "see go.mod"),
]  # fmt: skip
COMMANDS = ["ls", "make", "cat db/a.sql", "cd db && cat a.sql", 'cat d"b"/b.txt', "cat pkg/x.py"]
COMMANDS += ["git commit -m x", "git status", "cp db/a.sql /tmp/x", "pwsh -c 'del x'", "cat a.sql"]
COMMANDS += ["git -C web diff", "npm i left-pad"]
COMMANDS += ["make fmt", "uv run pytest -q", "make fmt && git commit", "pip install x", "echo TODO"]
FILES = ["README.md", "db/a.sql", "web/a.css", "pkg/deep/y.py", "src/Ünï/a_test.go"]
REPLIES = ["Done.", "Done.", "Sure, you're absolutely right.", "We decided to use Redis instead."]
CONFIGS = [
    {"periodicRefresh": {"interval": 6, "cooldown": 3, "toolCalls": 15, "tokens": 9000}},
    {"periodicRefresh": {"interval": 9, "cooldown": 0, "minutes": 7}, "mode": "restricted-edit"},
    {"periodicRefresh": {"interval": 4, "tokens": 0}, "triggers": {"change": False}},
    {"periodicRefresh": {"enabled": False}, "memory": {"enabled": False}},
    {"enabled": False},
]
MOMENTS = """## Before you commit\nRun the formatter.\n## Pull requests\nAlways link the ticket.
## Style\nNever add a dependency unasked.\nWhen editing `db/`, keep every migration reversible."""
CHECKS = """\
- {name: a, rule: A., before: Bash(git commit*), require: Bash(make fmt*), after: Edit(*.go)}
- {name: b, rule: B., before: stop, require: [Bash(pytest*), Edit(src/**)], after: Edit(db/**)}
- {name: c, rule: C., before: Bash(git commit*), require: Bash(git status), after: Bash(npm i*)}
- {name: d, rule: D., forbid: Bash(pip install*)}
- {name: e, rule: E., forbid: Edit(pkg/**), containing: print(}
"""
CHANGES = ["rule", "gone", "branch", "compaction", "loss", "knowledge"]
LOADS = ["all", "skill", "nested", "some", "none", "restored"]
RESULTS = {"refused": "The user doesn't want to proceed", "erred": "Exit code 1"}
FATES = [*RESULTS, "unasked", "broken off"]  # of the next call
MOVES = ["switch", "worktree", "clear"]


def actions(name, *values):
    return st.tuples(st.just(name), st.one_of(*map(st.sampled_from, values)))


COMMON = [
    actions("prompt", QUIET),
    actions("prompt", QUIET, PROMPTS),
    actions("run", COMMANDS[:2]),
    actions("run", COMMANDS),
    actions("edit", FILES),
    actions("stop", REPLIES),
    actions("wait", [5, 200, 5000, -300]),
    actions("grow", [500, 4000, 16_000]),
    actions("change", CHANGES, range(len(CONFIGS))),
]
CLAUDES = [
    actions("claude", ["subagent", "switch", "rewind", "compact", "cd", "todo", "resume"], MOVES),
    actions("claude", ["timer", "listed", "plan", "list"]),
    actions("load", LOADS),
    actions("doom", FATES),
]


def runs(kinds):
    return st.lists(st.one_of(*kinds), min_size=15, max_size=45)


class Twins:
    """A project, its two states, and a clock."""

    def __init__(self, folder, config):
        self.project = project = Project(Path(folder).resolve())
        self.now, self.size, self.edits = 1.7e9, 10_000, 0
        self.events = self.wakes = 0
        project.configure(core=False, **config)
        project.rule("always.md", "Always on.")
        project.rule("work.md", MOMENTS)
        project.rule("sql.md", "About SQL.", paths="db/**", topics="schema, query")
        project.rule("css.md", "About CSS.", paths="'*.{css,scss}'")
        project.rule("go.md", "About tests.", paths="src/Ünï/*_test.go")
        project.rule(
            "git.md", "About commits.", before="Bash(git commit*), Bash(rm *), Edit(web/**)"
        )
        project.rule("tone.md", "No flattery.", watch="absolutely right, TODO", topics="tone")
        project.write(".claude/checks.yml", CHECKS)
        for name in ("CLAUDE.md", "GEMINI.md"):
            project.write(f"pkg/{name}", "About the package.")
        for name in ("one", "two"):
            project.write(f".claude/rules/{name}.md", f"Rule {name}.")
        project.write(".claude/skills/tour/SKILL.md", "Walk the code.")
        for file in FILES:
            project.write(file, "x")
        project.write("wt/.git", f"gitdir: {project.root}/.git/worktrees/wt\n")
        project.write(".git/worktrees/wt/gitdir", f"{project.root}/wt/.git\n")
        project.write("wt/.claude/context/own.md", "The worktree's own.")

    def envs(self, env):
        for name in ("with", "without"):
            folders = {
                f"CONTEXT_REFRESH_{it}_DIR": f"{self.project.home}/{name}/{it}"
                for it in ("STATE", "DATA")
            }
            yield {**env, **folders}

    def send(self, hooks, data, env):
        self.now += 2
        with_door, without = self.envs(env)
        with mock.patch("time.time", lambda: self.now):
            with mock.patch.object(
                Engine, "handle", autospec=True, side_effect=Engine.handle
            ) as spy:
                printed = [run_hook(hook, data, with_door) for hook in hooks]
            assert printed == [run_hook(hook, data, without, with_door=False) for hook in hooks]
        self.events, self.wakes = self.events + 1, self.wakes + spy.called
        return printed

    def change(self, what):
        self.edits += 1
        if what == "rule":
            self.project.rule("always.md", f"Always on, {self.edits}.")
        elif what == "gone":
            names = [self.project.root / name for name in (".claude/context/sql.md", "away.md")]
            os.rename(*sorted(names, key=lambda name: not name.exists()))
        elif what == "knowledge":
            text = f"# Invoices\n\n## Refunds\nRefund in {self.edits} days.\n"
            self.project.write(".claude/knowledge/billing/invoices.md", text)
        elif what == "branch":
            self.project.write(".git/HEAD", f"ref: refs/heads/b{self.edits}\n")
        else:
            self.project.configure(core=False, **CONFIGS[what])

    def report(self, twin, session, command):
        where = ["--project", str(self.project.root), "--session", session]
        with (
            mock.patch.dict(os.environ, [*self.envs(self.project.env)][twin], clear=True),
            mock.patch("time.time", lambda: self.now),
        ):
            done = CliRunner().invoke(main, [*command.split(), *where], catch_exceptions=False)
        return re.sub(r'"hook_seconds": [\d.]+', "", done.output)

    def assert_same_reports(self, session):
        for command in ("status --json", "stats --json", "memory list --json", "statusline"):
            assert self.report(0, session, command) == self.report(1, session, command)


@contextmanager
def twins(config):
    # Files are changed only between events here, so none is too young for its stamp to count.
    later = time.time_ns() + 10**12
    with tempfile.TemporaryDirectory() as folder, mock.patch("time.time_ns", lambda: later):
        yield Twins(folder, config)


class ClaudePlay:
    def __init__(self, pair):
        self.pair, self.earlier, self.fate = pair, None, ""
        self.main = self.chat = self.attach(Chat(pair.project, pair.project.root))
        self.session, self.child = self.main.session, self.main
        self.main.start("startup")

    def attach(self, chat):
        def send(event, data, tool=""):
            hooks = [arguments_of(command) for command in commands_for(event, tool)]
            return answer_from(self.pair.send(hooks, data, chat.env))

        chat.send = send
        return chat

    def prompt(self, text):
        self.earlier, self.chat = self.earlier or self.main.last_row, self.main
        self.main.prompt(text)
        self.main.loses_text = False

    def run(self, command):
        self.call("Bash", command=command)

    def edit(self, file):
        path = str(self.pair.project.root / file)
        self.call("Edit", file_path=path, new_string="print(1)")

    def call(self, name, **given):
        is_held = self.fate != "unasked" and self.chat.before(name, **given).held
        result = "PreToolUse: held" if is_held else RESULTS.get(self.fate, "ok")
        if self.fate != "broken off":
            self.chat.tool(name, result=result, **given)
        self.fate = ""

    def doom(self, fate):
        self.fate = fate

    def stop(self, reply):
        self.main.model_says({"type": "text", "text": reply})
        self.main.stop(reply)

    def grow(self, tokens):
        self.chat.tokens += tokens

    def compaction(self):
        self.chat.add_row("system", subtype="compact_boundary")  # and its hook is lost

    def loss(self):
        self.main.loses_text = True

    def load(self, what):
        one, two = ".claude/rules/one.md", ".claude/rules/two.md"
        if what in ("skill", "restored"):
            self.chat.host_loads_skill(".claude/skills/tour", is_restored=what == "restored")
        elif what == "nested":
            self.chat.host_loads("pkg/CLAUDE.md")
        else:
            self.chat.host_lists(*{"all": [one, two, "README.md"], "some": [one], "none": []}[what])

    def claude(self, what):
        if what == "subagent":
            with mock.patch.object(Chat, "send", lambda _, *given: self.main.send(*given)):
                self.child = self.chat = self.attach(self.main.subagent("Check the schema."))
        elif what == "switch":
            self.chat = self.child if self.chat is self.main else self.main
        elif what == "rewind":
            self.main.last_row, self.earlier = self.earlier or self.main.last_row, None
            self.prompt("go on")
        elif what in ("cd", "worktree"):
            there = self.chat.folder / ("db" if what == "cd" else "wt")
            self.chat.cwd = there if self.chat.cwd == self.chat.folder else self.chat.folder
        elif what == "timer":
            self.chat.tool("CronCreate", prompt=QUIET[0])
        elif what == "listed":
            self.main.event("Stop", session_crons=[{"prompt": QUIET[1]}])
        elif what == "todo":
            self.pair.edits += 1
            status = ("completed", "in_progress", "in_progress", "pending")[self.pair.edits % 4]
            self.chat.tool("TaskUpdate", taskId=self.pair.edits, status=status)
        elif what == "list":
            self.pair.edits += 1
            statuses = ["completed"] * self.pair.edits + ["in_progress"]
            self.chat.tool("TodoWrite", todos=[{"status": status} for status in statuses])
        elif what == "plan":
            self.chat.tool("ExitPlanMode", plan="Do it.")
        else:
            self.main.compact() if what == "compact" else self.main.start(what)


# For each host with a transcript: a response, our text, and a compaction.
ROWS = {
    "codex": (
        lambda text, size: [
            {
                "type": "response_item",
                "payload": {"role": "assistant", "content": [{"text": text}]},
            },
            {
                "type": "event_msg",
                "payload": {"info": {"last_token_usage": {"input_tokens": size}}},
            },
        ],
        lambda text: {"type": "response_item", "payload": {"role": "developer", "content": text}},
        {"type": "compacted"},
    ),
    "gemini": (
        lambda text, size: [{"type": "gemini", "content": text, "tokens": {"input": size}}],
        lambda text: {"type": "user", "content": [{"text": f"<hook_context>{text}"}]},
        {"type": "user", "content": [{"text": "<state_snapshot>"}]},
    ),
    "copilot": (
        lambda text, size: [
            {"type": "assistant.message", "data": {"content": text}},
            {"data": {"usage": {"interactionType": "conversation-agent", "inputTokens": size}}},
        ],
        lambda text: {"type": "hook.end", "data": {"output": {"additionalContext": text}}},
        {"type": "session.compaction_complete", "data": {"success": True}},
    ),
}
STOPS = {
    "codex": ("Stop", "last_assistant_message"),
    "gemini": ("AfterAgent", "prompt_response"),
    "copilot": ("agentStop", "stopReason"),
    "cursor": ("afterAgentResponse", "text"),
}


class OtherPlay:
    session = SESSION

    def __init__(self, pair, name):
        self.pair, self.name, self.loses_text = pair, name, False
        self.transcript = pair.project.home / f".copilot/session-state/{SESSION}/events.jsonl"
        self.transcript.parent.mkdir(parents=True)
        with mock.patch.object(DIALECTS[name], "load_hooks", dict):
            self.dialect = DIALECTS[name](pair.project)
        self.dialect.send = self.send
        self.dialect.start()

    def send(self, event, payload):
        dialect, answer = self.dialect, Answer()
        words = {dialect.START: "start", dialect.PROMPT: "prompt", dialect.BEFORE: "before_tool"}
        hook = [self.name, {**words, dialect.AFTER: "after_tools"}.get(event, "stop"), "alone"]
        if "transcript_path" in payload:
            payload["transcript_path"] = str(self.transcript)
        if self.name == "vscode":
            payload["hook_event_name"] = event
        for line in self.pair.send([hook], json.dumps(payload).encode(), dialect.env)[
            0
        ].splitlines():
            dialect.read(json.loads(line), event, answer)
        if self.name in ROWS and answer.to_model and not self.loses_text:
            self.add(ROWS[self.name][1](answer.to_model))
        return answer

    def add(self, *rows):
        with self.transcript.open("a") as file:
            file.writelines(json.dumps(row) + "\n" for row in rows)

    def respond(self, text="Done."):
        self.pair.size += 50
        self.add(*ROWS[self.name][0](text, self.pair.size) if self.name in ROWS else ())

    def prompt(self, text):
        self.dialect.prompt(text)
        self.loses_text = False

    def call(self, name, given):
        self.respond()
        self.dialect.call(self.dialect.BEFORE, name, given)
        self.dialect.call(self.dialect.AFTER, name, given)

    def run(self, command):
        self.call(*self.dialect.shell(command))

    def edit(self, file):
        self.call(*self.dialect.edit(file))

    def stop(self, reply):
        self.respond(reply)
        if self.name in STOPS:
            event, key = STOPS[self.name]
            self.dialect.event(event, **{key: reply})

    def grow(self, tokens):
        self.pair.size += tokens

    def compaction(self):
        self.add(*[ROWS[self.name][2]] if self.name in ROWS else ())

    def loss(self):
        self.loses_text = True


def play(player, pair, steps):
    for name, value in steps:
        if name == "wait":
            pair.now += value
        elif name == "change" and value in ("compaction", "loss"):
            getattr(player, value)()
        else:
            getattr(pair if name == "change" else player, name)(value)
    pair.assert_same_reports(player.session)


EXAMPLES = int(os.environ.get("LAW_EXAMPLES", "12"))
PHASES = set(Phase) - {Phase.shrink, Phase.explain}  # shrinking a run takes over five minutes


@settings(max_examples=3 * EXAMPLES, phases=PHASES)
@given(runs(COMMON + CLAUDES), st.sampled_from(CONFIGS[:-1]))
def test_the_door_changes_nothing_in_claude_code(steps, config):
    with twins(config) as pair:
        play(ClaudePlay(pair), pair, steps)


@pytest.mark.parametrize("name", [name for name in DIALECTS if name != "claude"])
@settings(max_examples=EXAMPLES, phases=PHASES)
@given(runs(COMMON), st.sampled_from(CONFIGS[:-1]))
def test_the_door_changes_nothing_in_the_other_hosts(name, steps, config):
    with twins(config) as pair:
        play(OtherPlay(pair, name), pair, steps)


@pytest.mark.parametrize("name", DIALECTS)
def test_the_door_sleeps_through_quiet_turns(name):
    turn = [("prompt", "go on"), ("run", "ls"), ("edit", "README.md"), ("stop", "Done.")]
    with twins({"memory": {"enabled": False}}) as pair:
        player = ClaudePlay(pair) if name == "claude" else OtherPlay(pair, name)
        play(player, pair, turn * 2)
        pair.events = pair.wakes = 0
        play(player, pair, turn * 5)
        assert (pair.events >= 25, pair.wakes) == (True, 0)


TURN = [("prompt", "go on"), ("run", "ls"), ("stop", "Done.")]


@contextmanager
def settled(**config):
    """Yield a conversation in which the door has taken over."""
    with twins({"memory": {"enabled": False}, **config}) as pair:
        player = ClaudePlay(pair)
        play(player, pair, TURN * 2)
        yield pair, player


# A random run seldom lets one clock run out undisturbed, or tries a sign while the door is awake.
@pytest.mark.parametrize(
    ("clock", "steps"),
    [
        ({"interval": 5}, TURN),
        ({"toolCalls": 12}, [("run", "ls")] * 3),
        ({"tokens": 9000}, [("grow", 2000), ("run", "ls")]),
        ({"minutes": 7}, [("wait", 100), ("grow", 2000), ("run", "ls")]),
    ],
    ids=str,
)
def test_the_door_wakes_the_engine_as_each_clock_runs_out(clock, steps):
    others = {"interval": 1000, "cooldown": 0, "toolCalls": 0, "tokens": 0, "minutes": 0}
    with settled(periodicRefresh={**others, **clock}) as (pair, player):
        pair.wakes = 0
        play(player, pair, steps * 8)
        assert pair.wakes


@pytest.mark.parametrize("config", [{"memory": {"enabled": True}}, {"mode": "restricted-edit"}])
@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("prompt", PROMPTS),
        ("run", COMMANDS),
        ("edit", FILES),
        ("stop", REPLIES),
        ("claude", ["todo", "todo", "list", "list"]),
        ("change", CHANGES),
        ("load", LOADS),
    ],
)
def test_the_door_hears_each_sign_after_a_quiet_turn(name, values, config):
    with settled(periodicRefresh={"cooldown": 0}, **config) as (pair, player):
        for value in values:
            play(player, pair, [(name, value), *TURN])


@pytest.mark.parametrize(
    ("name", "values"), [("prompt", PROMPTS[-4:]), ("run", COMMANDS), ("edit", FILES)]
)
def test_the_door_hears_the_signs_of_a_moment_whose_section_is_far_back(name, values):
    with settled(periodicRefresh={"enabled": False}) as (pair, player):
        for value in values:
            play(player, pair, [("grow", 16_000), *TURN * 2, (name, value)])
        assert '"trigger": "moment"' in pair.report(0, player.session, "status --json")


CHECKED = [
    actions("edit", FILES),
    actions("run", COMMANDS[-7:]),
    actions("run", ["git commit -m x", "git status", "ls"]),
    actions("stop", REPLIES[:1]),
    actions("prompt", QUIET[:1]),
]


@settings(max_examples=2 * EXAMPLES, phases=PHASES)
@given(runs([*CHECKED, actions("doom", FATES), actions("claude", ["subagent", "switch"])]))
def test_the_doors_memos_leave_the_checks_as_a_waking_would(steps):
    with settled(periodicRefresh={"enabled": False}) as (pair, player):
        play(player, pair, steps)


def test_the_door_sleeps_through_edits_and_required_runs():
    cycle = [("edit", "src/Ünï/a_test.go"), ("run", "make fmt"), ("run", "uv run pytest")]
    with settled() as (pair, player):
        play(player, pair, cycle * 2)
        pair.wakes = 0
        play(player, pair, cycle * 3 + cycle[:1])
        assert pair.wakes == 0
        assert "a_test.go` was edited" in player.chat.before("Bash", command="git commit").held


def test_the_door_sleeps_through_to_do_lists_until_the_cooldown_ends():
    with settled(periodicRefresh={"cooldown": 5}) as (pair, player):
        (pair.project.root / ".claude/context/tone.md").unlink()  # it watches for "TODO"
        play(player, pair, TURN * 2)
        pair.wakes = 0
        play(player, pair, [("claude", "list")] * 3)
        assert pair.wakes == 0
        play(player, pair, [*TURN, ("claude", "list"), ("claude", "list")])
        assert '"trigger": "task_transition"' in pair.report(0, player.session, "status --json")


@pytest.mark.parametrize(("rows_back", "wakes"), [(1, 0), (2, 1)])
def test_the_door_takes_a_prompt_for_a_rewind_only_if_it_drops_a_delivery(rows_back, wakes):
    with settled() as (pair, player):
        chat = player.main
        chat.event("UserPromptSubmit", prompt="refresh context")  # and no reply comes
        parent = json.loads(chat.transcript.read_text().splitlines()[-rows_back])["uuid"]
        play(player, pair, TURN)
        chat.last_row, pair.wakes = parent, 0
        play(player, pair, TURN[:2])
        assert pair.wakes == wakes


def test_the_door_hears_a_rewind_to_before_a_skill():
    with settled() as (pair, player):
        before = player.main.last_row
        play(player, pair, [("load", "skill"), *TURN * 2])
        player.main.last_row = before
        play(player, pair, TURN * 2)
        assert "Walk the code." not in player.main.prompt("refresh context").to_model


def test_the_door_lets_a_prompt_reach_the_knowledge():
    with settled() as (pair, player):
        play(player, pair, [("change", "knowledge"), *TURN * 2])
        assert "Refund in" in player.main.prompt("fix the invoice refunds").to_model


@pytest.mark.parametrize(
    "command", ["git com\\\nmit -m x", "cmd /c git com^mit", "cmd /c del x", "g'it' \"commit\""]
)
def test_the_door_hears_a_command_however_it_is_written(command):
    with settled() as (_, player):
        assert "About commits." in player.chat.before("Bash", command=command).held


@pytest.mark.native
@pytest.mark.parametrize(
    ("target", "rest"), [("", "/web/a.css"), ("web", "/a.css"), ("web/a.css", "")]
)
def test_the_door_follows_a_link_into_the_project(target, rest):
    with settled() as (pair, player):
        link = pair.project.home / "link"
        link.symlink_to(pair.project.root / target)
        assert "About commits." in player.chat.before("Edit", file_path=f"{link}{rest}").held
        assert "About CSS." in player.chat.tool("Edit", file_path=f"{link}{rest}").to_model


def test_the_status_line_counts_what_a_subagents_start_has_captured():
    with settled(memory={"enabled": True}) as (pair, player):
        play(player, pair, [*TURN, ("claude", "subagent"), ("prompt", "go on")])
        assert "STM: 0" not in pair.report(0, player.session, "statusline")


def test_the_door_notices_a_new_repository():
    with twins({"periodicRefresh": {"cooldown": 0}, "memory": {"enabled": False}}) as pair:
        shutil.rmtree(pair.project.root / ".git")
        player, branch = ClaudePlay(pair), ("change", "branch")
        play(player, pair, [*TURN, *TURN, branch, *TURN, branch])
        assert "the branch changed" in player.chat.bash().to_model


def test_the_door_sleeps_beside_a_folder_named_like_part_of_a_path():
    with settled() as (pair, player):
        for name in (pair.project.root.name, "read"):
            pair.project.write(f"{name}/CLAUDE.md", "About it.")
        play(player, pair, TURN)
        pair.wakes = 0
        play(player, pair, [("edit", "README.md")] * 3)
        assert pair.wakes == 0


def test_the_door_sleeps_through_touches_that_can_send_nothing():
    with settled(triggers={"scope_change": False}) as (pair, player):
        pair.wakes = 0
        play(player, pair, [("edit", "db/a.sql")] * 5)
        assert pair.wakes == 1  # to note that the rule applied in this turn
