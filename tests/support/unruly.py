"""An MCP server on stdio that does what the SDK would not. Each of its tools is a fault."""

import json
import os
import sys
import time


def forever(text):
    while True:
        print(text, end="")


TOOLS = {
    "works": lambda: print("Some noise first") or {"result": {"content": [{"type": "text", "text": "Fine."}]}},
    "odd name/ü": lambda: {"result": {"content": [], "structuredContent": {"pid": os.getpid()}}},
    "hangs": lambda: time.sleep(600),
    "dies": sys.exit,
    "refuses": lambda: {"error": {"code": -32602, "message": "No."}},
    "answers_nonsense": lambda: {"result": {"content": 7}},
    "never_ends_its_line": lambda: forever("x" * 65536),
    "chatters": lambda: forever('{"jsonrpc": "2.0", "method": "notifications/tools/list_changed"}\n'),
}


def answer(method, params):
    if method == "initialize":
        about = {"serverInfo": {"name": "unruly", "version": "1"}, "capabilities": {"tools": {}}}
        return {"result": about | {"protocolVersion": "2025-06-18"}}
    if method == "tools/list":
        alike = {"inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": True}}
        return {"result": {"tools": [alike | {"name": name} for name in TOOLS]}}
    return TOOLS[params["name"]]() if method == "tools/call" else {"error": {"code": -32601, "message": "Unknown"}}


if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            reply = {"jsonrpc": "2.0", "id": request["id"]} | answer(request["method"], request.get("params"))
            print(json.dumps(reply), flush=True)
