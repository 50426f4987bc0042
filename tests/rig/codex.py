"""The real Codex CLI, and a mock of the Responses API."""

import json
import time

from tests.hosts.terminal import Terminal

CONFIG = """\
# The user's own comment.
model = "mock-model"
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
        self.project.write(self.SETTINGS, CONFIG.format(url=url, project=project))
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
        text = self.closing_words if request.get("tools") else "Summary."
        content = [{"type": "output_text", "text": text}]
        item = {"type": "message", "role": "assistant", "content": content}
        if request.get("tools"):  # side requests (titles, compaction) offer none
            self.requests.append(request)
            if self.calls:
                item = {"call_id": f"call_{len(self.requests)}", **self.calls.pop(0)}
        size = self.size_of(request) if request.get("tools") else 100
        usage = {"input_tokens": size, "output_tokens": 1, "total_tokens": size + 1}
        response = {"id": f"resp_{len(self.requests)}", "usage": usage}
        events = [
            {"type": "response.created", "response": response},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": response},
        ]
        body = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events)
        return "text/event-stream", body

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
        return ("trust" if is_reviewing else "mock-model") in self.screen().lower()

    def turn_has_ended(self):
        transcripts = self.project.home.glob(".codex/sessions/**/*.jsonl")
        main = min(transcripts, default=None)  # names start with the time; subagents come later
        if not main or main.read_bytes().count(b'"type":"task_complete"') < self.turns:
            return False
        time.sleep(0.3)  # the screen trails the transcript
        return True
