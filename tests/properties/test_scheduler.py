"""Laws of the scheduler, checked on the engine with its ledger in memory."""

import tempfile
from dataclasses import replace
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from context_refresh import hosts
from context_refresh.core.ledger import Ledger
from context_refresh.core.step import step
from context_refresh.events import AfterTools, How, Notification, Origin, Prompt, Start
from context_refresh.model import ToolCall
from context_refresh.runtime.engine import Engine
from context_refresh.store.conversation import Conversation
from context_refresh.store.records import from_json, to_json
from tests.rig.chat import Project

STEPS = st.lists(
    st.tuples(
        st.sampled_from(
            ["prompt"] * 6 + ["calls"] * 4 + ["ask", "notification", "compact", "edit"]
        ),
        st.integers(1, 12),  # tool calls
        st.sampled_from([1, 60, 40_000, -40_000]),  # seconds
    ),
    max_size=60,
)


class Run:
    def __init__(self, folder, **overrides):
        self.project = Project(Path(folder).resolve())
        self.overrides = {"memory_enabled": False, "native": False, "core": False, **overrides}
        self.conversation, self.now, self.edits = Conversation("run"), 1e6, 0
        self.edit()

    def edit(self):
        self.edits += 1
        self.project.rule("rule.md", f"Version {self.edits}.")

    def step(self, kind, calls=0, seconds=0):
        place = self.project.root.as_posix()
        origin = Origin("run", folder=place, can_inject=True)
        event = {
            "start": Start(origin, How.STARTUP),
            "compact": Start(origin, How.COMPACT),
            "resume": Start(origin, How.RESUME),
            "prompt": Prompt(origin, "go on"),
            "ask": Prompt(origin, "refresh context"),
            "notification": Notification(origin),
            "calls": AfterTools(origin, [ToolCall("Glob", {})] * calls),
        }[kind]
        self.now += seconds
        before = to_json(ledger := self.conversation.ledger)
        engine = Engine(hosts.load("claude"), self.conversation, self.adjust)
        outcome = engine.handle(event, self.now)
        assert to_json(ledger) == before  # the step is pure
        assert to_json(step(ledger, outcome.facts)) == to_json(
            (self.conversation.ledger, outcome.plan)
        )
        sent = "\n".join(engine.take_all(outcome))
        stored = to_json(self.conversation.ledger)
        assert to_json(from_json(Ledger, stored)) == stored
        return sent

    def adjust(self, settings):
        return replace(settings, **self.overrides)


@settings(max_examples=60)
@given(STEPS, st.integers(1, 8), st.integers(0, 8), st.integers(5, 40))
def test_rules_come_back_in_time_and_never_without_cause(steps, interval, cooldown, most_calls):
    cooldown = min(cooldown, interval)
    with tempfile.TemporaryDirectory() as folder:
        run = Run(folder, interval=interval, cooldown=cooldown, tool_calls=most_calls, minutes=0)
        seen = run.step("start")
        since_automatic, since_manual, calls = 0, cooldown, 0
        for kind, count, seconds in steps:
            if kind == "edit":
                run.edit()
                continue
            is_prompt = kind in ("prompt", "ask")
            since_automatic, since_manual = since_automatic + is_prompt, since_manual + is_prompt
            calls += count if kind == "calls" else 0
            interval_is_due = is_prompt and since_automatic >= interval and since_manual >= cooldown
            is_automatic = interval_is_due or calls >= most_calls or kind == "compact"
            current = f"Version {run.edits}."
            expected = is_automatic or kind == "ask" or not seen.endswith(current)

            sent = run.step(kind, count, seconds)
            assert sent.count(current) == expected
            seen = sent or seen
            if is_automatic:
                since_automatic, since_manual, calls = 0, cooldown, 0
            elif kind == "ask":
                since_manual, calls = 0, 0


@settings(max_examples=40)
@given(st.lists(st.integers(-100_000, 100_000), max_size=40), st.integers(1, 30))
def test_no_jump_of_the_clock_causes_a_burst(gaps, minutes):
    with tempfile.TemporaryDirectory() as folder:
        run = Run(folder, interval=1000, minutes=minutes)
        run.step("start")
        active = 0
        for gap in gaps:
            active += min(max(gap, 0), 300)
            is_due = active >= minutes * 60
            assert bool(run.step("prompt", seconds=gap)) == is_due
            active = 0 if is_due else active


@settings(max_examples=60)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["calls"] * 5 + ["edit"] * 3 + ["prompt", "ask", "compact", "resume"]),
            st.integers(0, 2),  # a file
            st.sampled_from([0, 1, 40, 250]),  # its new length, in lines
        ),
        max_size=30,
    )
)
def test_the_outbox_sends_nothing_outdated_and_ends_with_every_rule_whole(steps):
    with tempfile.TemporaryDirectory() as folder:
        run, files = Run(folder, tool_calls=6, minutes=0), {}
        in_view = set(run.step("start").split("\n"))
        for number, (kind, file, length) in enumerate([*steps, *[("drain", 0, 0)] * 12]):
            if kind == "edit":
                files[file] = [
                    f"key {file} {number} {line}".ljust(45, ".") for line in range(length)
                ]
                run.project.rule(f"long{file}.txt", "\n".join(files[file]))
                continue
            text = run.step("calls" if kind == "drain" else kind, calls=int(kind == "calls"))
            sent = [line for line in text.split("\n") if line.startswith("key ")]
            current = {line for lines in files.values() for line in lines}
            assert len(sent) == len(set(sent))
            assert set(sent) <= current
            in_view = set(sent) if kind == "compact" else in_view.union(sent)
            assert current <= in_view or kind not in ("ask", "compact")
        assert current <= in_view
        assert text == ""
