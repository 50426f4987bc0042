"""The real Gemini CLI, and a mock of its API."""

import json
import re

from tests.hosts.terminal import Terminal

SETTINGS = {
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "tools": {"useRipgrep": False, "shell": {"enableInteractiveShell": False}},
}
SUMMARY = "<state_snapshot>Summary.</state_snapshot>"
TITLE = re.compile(r"\x1b\][02];([^\x07]*)\x07")


class Gemini(Terminal):
    NAME = "gemini"
    SETTINGS = "~/.gemini/settings.json"
    INSTRUCTIONS = "GEMINI.md"
    FLAGS = ("--model", "gemini-2.5-pro", "--approval-mode", "yolo")
    COMMAND_MARK = "/"
    QUIT = "/quit"
    RESUME = ("--resume", "latest")
    ONE_SHOT = (*FLAGS, "-p")

    def prepare(self, url):
        self.project.write(self.SETTINGS, "// The user's own comment.\n" + json.dumps(SETTINGS))
        self.env.update(
            GEMINI_API_KEY="dummy", GEMINI_CLI_TRUST_WORKSPACE="true", GOOGLE_GEMINI_BASE_URL=url
        )

    def install(self, *arguments):
        """Answer Gemini's own questions, as the user would."""
        done = self.project.cli("install", self.NAME, *arguments, stdin="y\n")
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    def shell(self, command):
        return self.call("run_shell_command", command=command)

    def write_file(self, path, text):
        return self.call("write_file", file_path=path, content=text)

    def delegate(self, task):
        return self.call("invoke_agent", agent_name="generalist", prompt=task)

    def call(self, name, /, **arguments):
        return {"functionCall": {"name": name, "args": arguments}}

    def respond(self, path, request):
        part, size = {"text": SUMMARY}, len(json.dumps(request)) // 4
        if ":countTokens" in path:
            return "application/json", json.dumps({"totalTokens": size})
        if ":streamGenerateContent" in path:  # side requests (compression) are not streamed
            self.requests.append(request)
            part = self.calls.pop(0) if self.calls else {"text": self.closing_words}
            size = self.size_of(request)
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        usage = {"promptTokenCount": size, "totalTokenCount": size + 1}
        body = json.dumps({"candidates": [candidate], "usageMetadata": usage})
        if "alt=sse" in path:
            return "text/event-stream", f"data: {body}\n\n"
        return "application/json", body

    def texts_of(self, request):
        for item in [request.get("systemInstruction", {}), *request["contents"]]:
            for part in item.get("parts", []):
                response = part.get("functionResponse", {}).get("response", {})
                yield from map(str, [part.get("text", ""), *response.values()])

    def compact(self):
        self.submit("/compress", lambda: "history compressed" in self.screen())

    def is_ready(self):
        # On a resume, a prompt that comes before the history is shown is sent without it.
        return "Type your message" in self.screen() and self.closing_words in self.screen()

    def turn_has_ended(self):
        titles = TITLE.findall(self.output.decode(errors="replace"))
        return self.closing_words in self.screen() and "Ready" in titles[-1]
