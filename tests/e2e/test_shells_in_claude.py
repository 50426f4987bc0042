"""Long deliveries in the real Claude Code, whichever shell runs the hooks."""

import os
import subprocess

import pytest

from tests.rig.claude import Host, text_of
from tests.rig.claude_api import Tool
from tests.rig.rules import assert_each_once, write_rules
from tests.rig.shells import POWERSHELL_ENV, SHELLS, plugin_for

LS = Tool("Bash", {"command": "ls"})


def check_every_trigger(claude, project, files):
    lines = write_rules(project, 36_000, files)
    project.configure(periodicRefresh={"interval": 3, "toolCalls": 6, "tokens": 0})
    turns = [claude.say(word) for word in ("one", "two", "three")]
    assert_each_once(lines, turns[0].new_text)
    assert lines[0] not in turns[1].new_text
    assert_each_once(lines, turns[2].new_text)

    turns.append(claude.say("four", [[LS] * 6, LS, LS, LS, LS]))
    assert_each_once(lines, turns[-1].new_text)
    turns.append(claude.say("refresh context"))
    assert_each_once(lines, turns[-1].new_text)

    turns += [claude.say("/compact"), claude.say("six")]
    assert_each_once(lines, turns[-1].model_text)
    turns.append(claude.say("seven", [Tool("Agent", {"prompt": "Look."}, subagent=[])]))
    assert_each_once(lines, turns[-1].model_text)
    ((first_request, *_),) = turns[-1].subagent_requests.values()
    assert_each_once(lines, text_of(first_request))

    outcomes = {(hook["outcome"], hook["stderr"]) for turn in turns for hook in turn.hooks}
    assert outcomes == {("success", "")}
    assert not any("launch.sh" in turn.model_text + str(turn.shown) for turn in turns)


@pytest.mark.parametrize("files", [1, 30])
def test_36000_characters_arrive_whole_and_once_on_every_trigger(claude, project, files):
    check_every_trigger(claude, project, files)


@pytest.mark.host
@pytest.mark.parametrize("shell", SHELLS)
def test_they_do_under_each_shell(project, shell):
    subprocess.run(["git", "init", "-q"], cwd=project.root, env=project.env, check=True)
    plugin = plugin_for(shell, project.home / "it's the plugin")
    env = {name: value for name, value in project.env.items() if name.startswith("CONTEXT_")}
    path = f"{SHELLS[shell].parent}{os.pathsep}{project.env['PATH']}"
    with Host(plugin, project.root, env={**env, **POWERSHELL_ENV, "PATH": path}) as claude:
        check_every_trigger(claude, project, 4)
