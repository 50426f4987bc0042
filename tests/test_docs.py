"""The manual says what the product does."""

import json
import os
import re
import shutil
import subprocess

import pytest

from context_refresh.cli.main import COMMANDS
from tests.rig.chat import PLUGIN, SHELL
from tests.rig.claude import Host

PAGES = [PLUGIN / "README.md", *sorted(PLUGIN.glob("docs/*.md"))]


def read(name):
    return (PLUGIN / name).read_text(encoding="utf-8")


def rows_of(schema, prefix=""):
    for name, key in schema["properties"].items():
        if "properties" in key:
            yield from rows_of(key, f"{prefix}{name}.")
        else:
            meaning, _, follows = key["description"].partition(" (default: ")
            default = follows[:-1] or f"`{json.dumps(key['default'])}`"
            yield f"| `{prefix}{name}` | {default} | {meaning} |"


def test_the_config_reference_is_the_schema():
    schema = json.loads(read("schema/config.schema.json"))["properties"]["context"]
    table = read("docs/config.md").partition("|---|---|---|\n")[2].partition("\n\n")[0]
    assert table.split("\n") == list(rows_of(schema))


def test_every_command_is_in_the_manual():
    assert [name for name in COMMANDS if f"`{name}" not in read("docs/commands.md")] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text(encoding="utf-8")):
        file, _, anchor = target.partition("#")
        path = page.parent / file if file else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


@pytest.mark.host
def test_the_readmes_commands_and_config_work_in_a_fresh_copy(tmp_path):
    clone = tmp_path / "clone"
    shutil.copytree(PLUGIN, clone, ignore=shutil.ignore_patterns(".git", ".*_cache", "__pycache__"))
    blocks = re.findall(r"```(\w+)\n(.*?)```", read("README.md"), re.DOTALL)
    lines = [line for kind, block in blocks if kind == "sh" for line in block.splitlines()]
    lines.remove("scripts/test")  # which is running this
    with Host(None, clone) as claude:
        (claude.home / "bin").mkdir()
        (claude.home / "bin/claude").symlink_to(claude.claude)
        offline = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": os.environ["TEST_WHEELHOUSE"]}
        env = {**claude.env, **offline, "PATH": f"{claude.home}/bin:{claude.env['PATH']}"}
        printed = [subprocess.check_output([SHELL, "-c", x], cwd=clone, env=env) for x in lines]
        assert b"[Periodic context refresh at interaction 20]" in printed[-1]
        assert "HEREDOC" in claude.say("one").new_text

        (clone / ".claude").mkdir(exist_ok=True)
        (clone / ".claude/config.json").write_text(dict(blocks)["json"])
        assert "no longer applies" in claude.say("two").new_text
