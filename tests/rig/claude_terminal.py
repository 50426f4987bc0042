"""The real Claude Code in its interactive terminal, where it asks for trust and consent."""

import json
import time

from tests.hosts.terminal import Terminal
from tests.rig.claude import text_of
from tests.rig.claude_api import Model

KEY = "dummy-key"


class ClaudeTerminal(Terminal):
    NAME = "claude"
    FLAGS = ("--permission-mode", "acceptEdits", "--allowedTools", "Bash")
    QUIT = "/exit"

    def serve(self):
        return Model()

    def prepare(self, url):
        known = {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": [KEY]}}
        self.project.write("~/.claude.json", json.dumps(known))
        self.env.update(ANTHROPIC_API_KEY=KEY, ANTHROPIC_BASE_URL=url, SHELL="/bin/bash")
        self.env["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"

    def is_ready(self):
        return "trust" in self.screen().lower() or "acceptedits" in self.letters()

    def letters(self):
        """The host places each word with the cursor, so the screen has few spaces."""
        return "".join(self.screen().lower().split())

    def start_and_trust(self):
        self.start()
        self.answer(["\x1b[B", "\r"])

    def answer(self, keys):
        self._shown = len(self.output)
        for key in keys:
            self.press(key)
            time.sleep(0.3)
        self.wait_for_quiet()

    def ask(self, prompt, *calls):
        """Return all the text of the turn's last request, and what the screen has shown."""
        self.turns += 1
        self._model.steps, self._model.reply = list(calls), f"End-of-turn-{self.turns}."
        self.submit(prompt, lambda: self._model.reply.lower() in self.letters())
        self.wait_for_quiet()
        screen, self._shown = self.screen(), len(self.output)
        requests = [body for agent, body in self._model.log if agent == "main" and body]
        return text_of(requests[-1]), screen
