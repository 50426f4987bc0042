"""The real Codex CLI, and a mock of the Responses API."""

import json
import time

from tests.hosts.terminal import Terminal

CONFIG = """\
# The user's own comment.
model = "{model}"
model_provider = "mock"
model_auto_compact_token_limit = 500000
model_context_window = 1000000
approval_policy = "never"
sandbox_mode = "danger-full-access"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false

[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
env_key = "MOCK_API_KEY"
wire_api = "responses"

[projects.{project}]
trust_level = "trusted"
"""


class Codex(Terminal):
    NAME = "codex"
    MODEL = "mock-model"
    SETTINGS = "~/.codex/config.toml"
    INSTRUCTIONS = "AGENTS.md"
    COMMAND_MARK = "$"
    QUIT = "/quit"
    RESUME = ("resume", "--last")
    ONE_SHOT = ("exec", "--dangerously-bypass-hook-trust")
    # The last is how Codex lets automation run hooks that nobody has reviewed.
    FLAGS = ("--no-daemon", "--no-alt-screen", "--dangerously-bypass-hook-trust")

    def prepare(self, url):
        project = json.dumps(str(self.project.root), ensure_ascii=False)
        self.project.write(self.SETTINGS, CONFIG.format(model=self.MODEL, url=url, project=project))
        self.env["MOCK_API_KEY"] = "dummy"

    def shell(self, command):
        return self.call("exec_command", cmd=command, login=False, yield_time_ms=30000)

    def write_file(self, path, text):
        patch = f"*** Begin Patch\n*** Add File: {path}\n+{text}\n*** End Patch"
        return self.shell(f"apply_patch <<'EOF'\n{patch}\nEOF")

    def delegate(self, task):
        return {**self.call("spawn_agent", message=task), "namespace": "multi_agent_v1"}

    def call(self, name, /, **arguments):
        return {"type": "function_call", "name": name, "arguments": json.dumps(arguments)}

    def respond(self, path, request):
        has_tools = self.offers_tools(request)
        text = self.closing_words if has_tools else "Summary."
        content = [{"type": "output_text", "text": text}]
        item = {"type": "message", "role": "assistant", "content": content}
        if has_tools:  # side requests (titles, compaction) offer none
            self.requests.append(request)
            if calls := self.calls_for(request):
                item = {"call_id": f"call_{len(self.requests)}", **calls.pop(0)}
        size = self.size_of(request) if has_tools else 100
        usage = {"input_tokens": size, "output_tokens": 1, "total_tokens": size + 1}
        response = {"id": f"resp_{len(self.requests)}", "usage": usage}
        events = [
            {"type": "response.created", "response": response},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": response},
        ]
        body = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events)
        return "text/event-stream", body

    def offers_tools(self, request):
        return bool(request.get("tools"))

    def calls_for(self, request):
        return self.calls

    def texts_of(self, request):
        for item in [{"content": request.get("instructions")}, *request["input"]]:
            body = item.get("content") or item.get("output") or []
            yield from [body] if isinstance(body, str) else (p.get("text", "") for p in body)

    def compact(self):
        self.turns += 1
        self.submit("/compact", self.turn_has_ended)

    def start_and_trust_hooks(self):
        """Start as a person does, and choose to trust the hooks in the host's own dialog."""
        self.FLAGS = self.FLAGS[:-1]
        self.start()
        time.sleep(1)
        self.press("2")
        time.sleep(1)
        self.press("\r")
        settings = self.project.home / self.SETTINGS[2:]
        self.wait("the review", lambda: ":stop:" in settings.read_text())

    def is_ready(self):
        is_reviewing = "--dangerously-bypass-hook-trust" not in self.FLAGS
        return ("trust" if is_reviewing else self.MODEL) in self.screen().lower()

    def turn_has_ended(self):
        transcripts = self.project.home.glob(".codex/sessions/**/*.jsonl")
        main = min(transcripts, default=None)  # names start with the time; subagents come later
        if not main or main.read_bytes().count(b'"type":"task_complete"') < self.turns:
            return False
        time.sleep(0.3)  # the screen trails the transcript
        return True


class CodeModeCodex(Codex):
    """With a model of the kind that Codex ships, which calls most tools from a script."""

    MODEL = "gpt-6.3-astra"

    def __init__(self, project):
        super().__init__(project)
        self.subagent_calls = {}  # by the task's name

    def offers_tools(self, request):
        """Here side requests list the tools too, so they are told by what the host calls them."""
        about = json.loads(request["client_metadata"]["x-codex-turn-metadata"])
        return about["request_kind"] == "turn" and about["thread_source"] != "thread_title"

    def script(self, *calls):
        """Each call is a tool's name and its input."""
        lines = (f"text(await tools.{name}({json.dumps(given)}));" for name, given in calls)
        return {"type": "custom_tool_call", "name": "exec", "input": "\n".join(lines)}

    def shell(self, command):
        return self.script(("exec_command", {"cmd": command, "login": False}))

    def patch(self, *lines):
        return self.script(("apply_patch", "\n".join(["*** Begin Patch", *lines, "*** End Patch"])))

    def write_file(self, path, text):
        return self.patch(f"*** Add File: {path}", f"+{text}")

    def delegate(self, task, *calls, **options):
        """Return the calls that start a subagent, which makes `calls`, and wait for it."""
        self.subagent_calls[task] = list(calls)
        steps = (
            self.call("spawn_agent", task_name=task, message="Sealed.", **options),
            self.call("wait_agent"),
        )
        return [{**step, "namespace": "collaboration"} for step in steps]

    def task_of(self, request):
        """Return the name of the subagent's task; "root" for the main agent."""
        messages = [item for item in request["input"] if item.get("type") == "agent_message"]
        return messages[-1]["recipient"].rpartition("/")[2] if messages else "root"

    def calls_for(self, request):
        return self.subagent_calls.get(self.task_of(request), self.calls)

    def first_text_of(self, task):
        first = next(request for request in self.requests if self.task_of(request) == task)
        return "\n".join(self.texts_of(first))
