"""In each real host, a refresh repeats just the instruction files of the first request."""

import json
import re
import sys

import pytest

from tests.rig import mcp_server
from tests.rig.chat import PLUGIN
from tests.rig.claude import Host
from tests.rig.codex import CodeModeCodex
from tests.rig.copilot import Copilot
from tests.rig.gemini import Gemini

pytestmark = pytest.mark.host
NAMES = ["AGENTS.md", "CLAUDE.md", "GEMINI.md", "TEAM.md", "CLAUDE.local.md", ".claude/CLAUDE.md"]
NAMES += [".claude/rules/a.md", ".github/copilot-instructions.md", ".cursorrules"]
NAMES += [".github/instructions/bare.instructions.md", ".github/instructions/plain.md"]
USERS = [".claude/CLAUDE.md", ".claude/rules/a.md", ".codex/AGENTS.md", ".codex/AGENTS.override.md"]
USERS += [".gemini/GEMINI.md", ".gemini/TEAM.md", ".copilot/copilot-instructions.md"]
USERS += [".copilot/instructions/bare.instructions.md", ".copilot/instructions/plain.md"]
HEADERS = {
    "all": 'applyTo: "**"',
    "every": 'applyTo: "**/*"',
    "some": 'applyTo: "**/*.py"',
    "described": "description: About it",
    "for_others": "excludeAgent: coding-agent",
}


@pytest.fixture(autouse=True)
def every_hosts_files(project):
    """Each file has a mark, another in a comment, and an import with a third."""
    project.configure(core=False)
    for path in [*NAMES, *(f"pkg/{name}" for name in NAMES), *(f"~/{name}" for name in USERS)]:
        folder, slash, name = path.rpartition("/")
        text = f"MARK({path})\n\n<!--\nMARK(comment:{path})\n-->\n\nSee @./more-{name}.txt too.\n"
        project.write(path, text)
        project.write(f"{folder}{slash}more-{name}.txt", f"MARK(import:{path})\n")
    for name, header in HEADERS.items():
        text = f"---\n{header}\n---\nMARK({name})\n"
        project.write(f".github/instructions/{name}.instructions.md", text)


def marks(text):
    return sorted(re.findall(r"MARK\((.*?)\)", text))


def agreed(host, status=""):
    """Return the marks of the first request, which must be those of a refresh."""
    first = marks(host.say("one").new_text)
    assert not status or status in host.project.cli("status").stdout.lower()
    assert marks(host.say("refresh context").new_text) == first
    assert len(set(first)) == len(first)
    return set(first)


def set_in_codex(host, line):
    settings = host.project.home / host.SETTINGS[2:]
    settings.write_text(f"{line}\n{settings.read_text()}")


def test_claude_code(project):
    with Host(PLUGIN, project.root, env=project.env) as host:
        assert agreed(host) >= {"CLAUDE.md", "import:CLAUDE.md", "~/.claude/rules/a.md"}


def test_codex_takes_one_file_from_each_folder(project):
    project.write("pkg/one/AGENTS.override.md", "MARK(override)\n")
    project.write("pkg/one/AGENTS.md", "MARK(overridden)\n")
    project.write("pkg/one/two/TEAM.md", "MARK(fallback)\n")
    with CodeModeCodex(project) as host:
        set_in_codex(host, "project_doc_fallback_filenames = [\n  'TEAM.md', # \"CLAUDE.md\"\n]")
        host.install()
        host.FLAGS += ("--cd", "pkg/one/two")
        found = agreed(host, status="loaded by the host")
    assert found >= {"~/.codex/AGENTS.override.md", "pkg/AGENTS.md", "override", "fallback"}


def test_what_codex_cuts_from_a_long_file_arrives_all_the_same(project):
    lines = "".join(f"Keep clause {number:04} in mind.\n" for number in range(1350))
    project.write("AGENTS.md", f"{lines}MARK(the end)\n")
    with CodeModeCodex(project) as host:
        host.install()
        assert "the end" in agreed(host)


def test_gemini_takes_more_names_from_its_settings(project):
    with Gemini(project) as host:
        settings = project.home / host.SETTINGS[2:]
        more = '{"context": {"fileName": ["AGENTS.md", "TEAM.md"]}, "general"'
        settings.write_text(settings.read_text().replace('{"general"', more))
        host.install()
        assert agreed(host) >= {"TEAM.md", "comment:AGENTS.md", "~/.gemini/TEAM.md"}


def test_copilot_loads_some_files_at_the_start_and_others_on_a_view(project):
    project.write("pkg/a.py", "x")
    with Copilot(project) as host:
        host.install()
        assert agreed(host) >= {"import:AGENTS.md", "described", "every"}

        view = host.call("view", path=str(project.root / "pkg/a.py"))
        viewed = marks(host.say("look", view, *[host.shell("true")] * 3).new_text)
        assert viewed.count("pkg/AGENTS.md") == viewed.count("some") == 1
        assert set(viewed) <= set(marks(host.say("refresh context").new_text))


@pytest.mark.parametrize(
    ("kind", "flags"),
    [(CodeModeCodex, ("-c", "project_doc_max_bytes=0")), (Copilot, ("--no-custom-instructions",))],
    ids=["codex", "copilot"],
)
def test_files_that_a_flag_turns_off_are_not_repeated(kind, flags, project):
    with kind(project) as host:
        host.install()
        host.FLAGS += flags
        assert "AGENTS.md" not in agreed(host)


@pytest.mark.parametrize("kind", [CodeModeCodex, Copilot], ids=lambda kind: kind.NAME)
def test_the_same_files_are_repeated_after_a_compaction_and_a_resume(kind, project):
    with kind(project) as host:
        host.install()
        first = agreed(host)
        host.compact()
        assert set(marks(host.say("go on").model_text)) == first
        host.stop()
        host.start(*host.RESUME)
        host.say("welcome back")
        assert set(marks(host.say("refresh context").new_text)) == first


def test_an_mcp_call_in_gemini_goes_by_either_name(project):
    server = {"command": sys.executable, "args": [mcp_server.__file__]}
    project.write(".gemini/settings.json", json.dumps({"mcpServers": {"db": server}}))
    project.rule("shared.md", "SHARED-NAME\n", before="mcp__db__*")
    project.rule("own.md", "OWN-NAME\n", before="mcp_db_query")
    with Gemini(project) as host:
        host.install()
        host.say("one")
        _, held, ran = host.say("two", *[host.call("mcp_db_query")] * 2).steps
        assert "SHARED-NAME" in held and "OWN-NAME" in held and "SOME-ROWS" in ran
    project.write(".claude/checks.yml", "- {name: db, rule: No queries., forbid: mcp__db__*}\n")
    assert project.json("audit")["checks"][0]["breaches"]
