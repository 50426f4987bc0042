import json
import textwrap

import pytest
from click.testing import CliRunner

from context_refresh.cli.knowledge import knowledge


class Shop:
    """A project with knowledge, and the commands that look at it."""

    def __init__(self, root, user_folder):
        self.root = root
        self.user_folder = user_folder

    def write(self, path, text):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).encode())
        return file

    def pack_file(self, path, text):
        return self.write(f".claude/knowledge/{path}", text)

    def agent(self, name, contract):
        block = textwrap.indent(textwrap.dedent(contract).strip(), "  ")
        header = f"name: {name}\ndescription: An agent\ncontext_contract:\n{block}"
        return self.write(f".claude/agents/{name}.md", f"---\n{header}\n---\nDo the task.\n")

    def run(self, *arguments):
        command = [*arguments, "--project", str(self.root)]
        return CliRunner().invoke(knowledge, command, catch_exceptions=False)

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json").stdout)

    def paths(self, *arguments):
        items = self.json("load", *arguments)["items"]
        return [item["path"] for item in items if item["tier"] == "knowledge"]

    def pointers(self, task):
        items = self.json("load", "--task", task)["items"]
        lines = "".join(item["text"] for item in items if item["tier"] == "pointers")
        return [line.removeprefix("- ") for line in lines.splitlines()]

    def report(self, agent, task=""):
        """Return the lines of the report under each of its headings."""
        text = self.json("load", "--agent", agent, "--task", task)["items"][-1]["text"]
        blocks = (block.splitlines() for block in text.split("### ")[1:])
        return {lines[0]: [line for line in lines if line.startswith("- ")] for lines in blocks}

    def problems(self):
        return [f"{found['file']}: {found['message']}" for found in self.json("list")["problems"]]

    def add_cqrs(self, base=".claude/knowledge"):
        self.write(f"{base}/cqrs/manifest.yaml", CQRS_MANIFEST)
        self.write(f"{base}/cqrs/handlers.md", CQRS_HANDLERS)
        self.write(f"{base}/cqrs/checklist.md", "# Checklist\n\nCHECKLIST-TEXT\n")


CQRS_MANIFEST = """\
id: cqrs
description: Split reads and writes
files:
  - {path: handlers.md, description: Commands and queries, required: true}
  - {path: checklist.md, required: false}
semantic_index:
  - {keywords: [command, write side], file: handlers.md, sections: [command]}
  - {keywords: [projection, read model], file: handlers.md, sections: [read_models]}
  - {keywords: [outbox], file: handlers.md, sections: [outbox]}
scenarios:
  - {name: Audit a handler, files: [checklist.md]}
"""
CQRS_HANDLERS = """\
# Handlers

OPENING-TEXT

## Command

COMMAND-TEXT

## Read Model

READ-TEXT

## Delivery

DELIVERY-TEXT

### Outbox

OUTBOX-TEXT

### Inbox

INBOX-TEXT
"""


@pytest.fixture
def shop(tmp_path, monkeypatch):
    root, home = tmp_path.resolve() / "shop", tmp_path.resolve() / "shop-home"
    (root / ".git").mkdir(parents=True)
    (home / ".claude").mkdir(parents=True)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / ".claude"))
    monkeypatch.setenv("CONTEXT_REFRESH_STATE_DIR", str(tmp_path / "shop-state"))
    return Shop(root, home / ".claude")
