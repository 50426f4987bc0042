import pytest

from context_refresh.cli.memory_json import analysis_of
from context_refresh.config.settings import Settings
from context_refresh.disk import pathnames
from context_refresh.model import Entry, EntryKind, Project, ToolCall
from context_refresh.sources.memory.conversation import Memory


def project_at(path):
    return Project(path, path, path, path, homes=[], user_folder="")


class Talk:
    """A conversation's memory without the hooks, for cases too many to start a process each."""

    def __init__(self, checkout, session="one", **settings):
        self.project, self.session, self.settings = (
            project_at(checkout),
            session,
            Settings(**settings),
        )
        self.entries = []
        self.now = 1_800_000_000

    def memory(self):
        return Memory(self.project, self.session, self.settings, self.now)

    def add(self, kind, **fields):
        self.entries.append(Entry(EntryKind(kind), end=len(self.entries) + 1, **fields))
        return len(self.entries)

    def say(self, *prompts):
        return [self.add("prompt", text=prompt) for prompt in prompts][-1]

    def reply(self, text):
        self.add("reply", text=text)

    def tool(self, name, result="ok", failed=False, paths=(), **given):
        call = f"call-{len(self.entries)}"
        self.add("call", id=call, call=ToolCall(name=name, input=given, paths=paths))
        self.add("result", id=call, text=result, failed=failed)

    def ask(self, question):
        """Capture what is new, and put a question to the memory."""
        with self.memory() as memory:
            memory.capture(lambda offset: self.entries[offset:])
            answer = question(memory)
        assert memory.problems == []
        return answer

    def analysis(self):
        return analysis_of(self.ask(Memory.notebook))

    def contents(self, kind):
        return [node.content for node in self.ask(Memory.notebook).of(kind)]

    def brief(self):
        return "".join(item.text for item in self.ask(Memory.items)[0] if item.path == "brief")

    def record(self):
        return [line.content for line in self.ask(Memory.notebook).record()]

    def everything(self):
        return self.record(), self.analysis(), self.brief()


@pytest.fixture
def talks(tmp_path, monkeypatch):
    monkeypatch.setenv("CONTEXT_REFRESH_DATA_DIR", str(tmp_path / "data"))
    return lambda *session, **settings: Talk(pathnames.absolute("/shop"), *session, **settings)


@pytest.fixture
def talk(talks):
    return talks()


@pytest.fixture
def stored(tmp_path):
    """Return every byte in the data folder, in lower case."""
    return lambda: b"".join(file.read_bytes() for file in (tmp_path / "data").glob("*")).lower()
