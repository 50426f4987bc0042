"""An MCP server on stdio with one tool, `query`. Run it as a script."""

import json
import sys

TOOL = {"name": "query", "description": "Run a query", "inputSchema": {"type": "object"}}


def result_of(request):
    if request["method"] == "initialize":
        return {
            "protocolVersion": request["params"]["protocolVersion"],
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "db", "version": "1"},
        }
    answers = {
        "tools/list": {"tools": [TOOL]},
        "tools/call": {"content": [{"type": "text", "text": "SOME-ROWS"}]},
    }
    return answers.get(request["method"], {})


if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            answer = {"jsonrpc": "2.0", "id": request["id"], "result": result_of(request)}
            print(json.dumps(answer), flush=True)
