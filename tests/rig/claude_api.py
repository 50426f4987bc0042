"""A scripted, loopback mock of the Messages API."""

from __future__ import annotations

import json
import threading
import uuid
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Union

Json = dict[str, Any]
SUMMARY = "RIG-SUMMARY of the conversation so far."


@dataclass
class Tool:
    """One tool call by the mock model. `subagent` scripts the agent that the call starts."""

    name: str
    input: Json
    subagent: Sequence[Step] | None = None
    input_tokens: int | None = None  # usage reported by the response that makes this call


Step = Union[Tool, Sequence[Tool]]


def texts_of(content: Any) -> Iterator[str]:
    """Yield the text in a `system` or `content` value, tool results included."""
    if isinstance(content, str):
        yield content
        return
    for block in content or ():
        yield from texts_of(block.get("text") or block.get("content"))


def inputs_of(body: Json) -> list[str]:
    """Return a request's text blocks, leaving out the model's own words."""
    messages = [m["content"] for m in body["messages"] if m["role"] != "assistant"]
    texts = [text.strip() for part in [body.get("system"), *messages] for text in texts_of(part)]
    return [text for text in texts if text and not text.startswith("x-anthropic-billing-header")]


class Model(ThreadingHTTPServer):
    """The mock API: plays a script and records what it is sent."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.lock = threading.Lock()
        self.log: list[tuple[str, Json | None]] = []  # ("main" or agent id, body); None: compacted
        self.steps: list[Step] = []
        self.reply = ""
        self.input_tokens: int | None = None
        self.waiting: list[tuple[str, list[Step]]] = []  # (prompt, script) of agents not yet seen
        self.agents: dict[str, list[Step]] = {}
        self.usage: list[int] = []  # the input tokens reported with each response

    def answer(self, body: Json, agent: str | None) -> tuple[list[Json], int]:
        """Return the response's content blocks and its input token count."""
        tokens = len(json.dumps(body)) // 4
        last = "\n".join(t for m in body["messages"][-2:] for t in texts_of(m["content"]))
        if "<summary>" in last and "summary of" in last and "TEXT ONLY" in last:
            self.log.append((agent or "main", None))
            return [{"type": "text", "text": f"<summary>{SUMMARY}</summary>"}], tokens
        if not body.get("tools"):  # a side request, such as naming the session
            return [{"type": "text", "text": "ok"}], tokens
        self.log.append((agent or "main", body))
        steps = self._script(agent, body) if agent else self.steps
        if not steps:
            if agent:
                return [{"type": "text", "text": "Subagent done."}], tokens
            tokens, self.input_tokens = self.input_tokens or tokens, None
            return [{"type": "text", "text": self.reply}], tokens
        step = steps.pop(0)
        batch = [step] if isinstance(step, Tool) else step
        return [self._call(t) for t in batch], max(t.input_tokens or 0 for t in batch) or tokens

    def _script(self, agent: str, body: Json) -> list[Step]:
        if agent not in self.agents:
            text = "\n".join(inputs_of(body))
            match = next((entry for entry in self.waiting if entry[0] in text), None)
            if match:
                self.waiting.remove(match)
            self.agents[agent] = match[1] if match else []
        return self.agents[agent]

    def _call(self, tool: Tool) -> Json:
        call_id, given = f"toolu_{uuid.uuid4().hex[:24]}", tool.input
        if tool.name in ("Agent", "Task"):
            defaults = {"description": "Subtask", "prompt": f"Do subtask {call_id}."}
            given = {**defaults, "run_in_background": False, **given}
        if tool.subagent is not None:
            self.waiting.append((given.get("prompt", ""), list(tool.subagent)))
        return {"type": "tool_use", "id": call_id, "name": tool.name, "input": given}


def _stream(message: Json) -> Iterator[Json]:
    """Yield a finished message as streaming events."""
    yield {"type": "message_start", "message": {**message, "content": [], "stop_reason": None}}
    for index, block in enumerate(message["content"]):
        if block["type"] == "text":
            start, delta = {**block, "text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            start = {**block, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    delta = {"stop_reason": message["stop_reason"], "stop_sequence": None}
    yield {"type": "message_delta", "delta": delta, "usage": message["usage"]}
    yield {"type": "message_stop"}


class _Handler(BaseHTTPRequestHandler):
    server: Model

    def do_POST(self) -> None:
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = self.path.partition("?")[0]
        if path == "/v1/messages/count_tokens":
            return self._send("application/json", json.dumps({"input_tokens": len(raw) // 4}))
        if path != "/v1/messages":
            return self.send_error(404)
        body = json.loads(raw)
        with self.server.lock:
            content, tokens = self.server.answer(body, self.headers.get("x-claude-code-agent-id"))
            if body.get("tools"):
                self.server.usage.append(tokens)
        message = {
            "id": f"msg_{uuid.uuid4().hex[:24]}",
            "type": "message",
            "role": "assistant",
            "model": body["model"],
            "content": content,
            "stop_reason": "tool_use" if content[0]["type"] == "tool_use" else "end_turn",
            "usage": {"input_tokens": tokens, "output_tokens": 10},
        }
        if not body.get("stream"):
            return self._send("application/json", json.dumps(message))
        events = (f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in _stream(message))
        return self._send("text/event-stream", "".join(events))

    def _send(self, content_type: str, text: str) -> None:
        data = text.encode()
        with suppress(ConnectionError):  # the host may hang up while it is stopping
            self.send_response(200)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, format: str, *args: Any) -> None:
        pass
