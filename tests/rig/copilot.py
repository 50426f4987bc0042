"""The real Copilot CLI in its bring-your-own-provider mode, and a mock of Chat Completions."""

import json
import time

from tests.hosts.terminal import Terminal


class Copilot(Terminal):
    NAME = "copilot"
    SETTINGS = "~/.copilot/settings.json"
    INSTRUCTIONS = ".github/copilot-instructions.md"
    FLAGS = ("--allow-all", "--no-auto-update", "--disable-builtin-mcps", "--screen-reader")
    COMMAND_MARK = "/"
    QUIT = "/exit"
    RESUME = ("--continue",)
    ONE_SHOT = (*FLAGS, "-p")

    def prepare(self, url):
        self.project.write(self.SETTINGS, '{\n    // The user\'s own.\n    "banner": "never"\n}\n')
        trusted = {"trustedFolders": [str(self.project.root)]}
        self.project.write("~/.copilot/config.json", json.dumps(trusted))
        self.env.update(
            COPILOT_PROVIDER_BASE_URL=f"{url}/v1",
            COPILOT_PROVIDER_API_KEY="dummy",
            COPILOT_PROVIDER_MAX_PROMPT_TOKENS="500000",
            COPILOT_MODEL="mock-model",
            COPILOT_OFFLINE="true",
            # It unpacks itself here, which takes seconds: once for all the tests is enough.
            XDG_CACHE_HOME=str(self.project.home.parents[1] / "copilot-cache"),
        )

    def shell(self, command):
        return self.call("bash", command=command, description="A step")

    def write_file(self, path, text):
        return self.call("create", path=str(self.project.root / path), file_text=text)

    def delegate(self, task):
        given = {"name": "helper", "description": "A subtask", "mode": "sync"}
        return self.call("task", agent_type="general-purpose", prompt=task, **given)

    def call(self, name, /, **arguments):
        return {"name": name, "arguments": json.dumps(arguments)}

    def respond(self, path, request):
        message, size = {"role": "assistant", "content": "Summary."}, 100
        is_compaction = "<overview>" in str(request["messages"][-1].get("content"))
        if request.get("tools") and not is_compaction:
            self.requests.append(request)
            message["content"], size = self.closing_words, self.size_of(request)
            if self.calls:
                call = {"index": 0, "id": f"call_{len(self.requests)}", "type": "function"}
                message.update(content=None, tool_calls=[{**call, "function": self.calls.pop(0)}])
        choice = {"index": 0, "finish_reason": "stop" if message["content"] else "tool_calls"}
        usage = {"prompt_tokens": size, "completion_tokens": 1, "total_tokens": size + 1}
        body = {"id": f"r{len(self.requests)}", "model": "mock-model", "created": 1, "usage": usage}
        if not request.get("stream"):
            body.update(object="chat.completion", choices=[{**choice, "message": message}])
            return "application/json", json.dumps(body)
        body.update(object="chat.completion.chunk", choices=[{**choice, "delta": message}])
        return "text/event-stream", f"data: {json.dumps(body)}\n\ndata: [DONE]\n\n"

    def texts_of(self, request):
        for message in request["messages"]:
            body = message.get("content") or []
            yield from [body] if isinstance(body, str) else (p.get("text", "") for p in body)

    def compact(self):
        mark = '"session.compaction_complete"'
        earlier = self._transcript().count(mark)
        self.submit("/compact", lambda: self._transcript().count(mark) > earlier)
        time.sleep(0.5)

    def is_ready(self):
        return "mock-model" in self.screen()

    def turn_has_ended(self):
        rows = self._transcript().partition(self.closing_words)[2].split("\n")
        if not any('"hook.end"' in r and '"agentStop"' in r and '"agentId"' not in r for r in rows):
            return False
        time.sleep(0.5)  # the screen trails the transcript
        return True

    def _transcript(self):
        files = self.project.home.glob(".copilot/session-state/*/events.jsonl")
        return "".join(file.read_text(encoding="utf-8") for file in files)
