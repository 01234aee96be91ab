"""A scripted model on loopback that speaks both APIs, and is as strict about replays as the strictest provider."""

import asyncio
import inspect
import json
from collections import deque
from dataclasses import dataclass
from itertools import count

from aiohttp import web

from tests.support.loopback import Loopback

KEY = "sk-loopback-key-of-the-tests"


@dataclass
class Reply:
    text: str | None = None
    calls: tuple = ()  # (name, arguments as a dict or as they are to be sent)
    refusal: bool = False
    cut_off: bool = False
    items: tuple = ()  # further output of the Responses API, before the calls
    annotations: tuple = ()


def calls(*pairs, **more):
    return Reply(calls=pairs, **more)


def tool(name, /, **arguments):
    return name, arguments


def chat_reply(finish_reason="stop", **message):
    """A Chat Completions reply exactly as given, for a provider's quirks."""
    choice = {"message": {"role": "assistant", **message}, "finish_reason": finish_reason}
    return web.json_response({"choices": [choice]})


def failing(status, body):
    return lambda _: web.json_response(body, status=status)


@dataclass
class Request:
    body: dict
    authorization: str

    @property
    def entries(self):
        return self.body.get("messages") or self.body["input"]

    @property
    def text(self):
        return json.dumps(self.entries, ensure_ascii=False)

    @property
    def said(self):
        """The person's latest message; what the bot adds stands in brackets."""
        return self.entries[self._turn_start]["content"]

    @property
    def results(self):
        """This turn's tool results."""
        turn = self.entries[self._turn_start :]
        outputs = (e.get("output") or (e.get("role") == "tool" and e["content"]) for e in turn)
        return [json.loads(output) for output in outputs if output]

    @property
    def _turn_start(self):
        spoken = [n for n, e in enumerate(self.entries) if e.get("role") == "user" and str(e["content"])[:1] != "["]
        return spoken[-1] if spoken else -1


async def _resolved(reply, asked):
    reply = reply(asked) if callable(reply) else reply
    return await reply if inspect.isawaitable(reply) else reply


class Model(Loopback):
    """Each request takes the next reply of `script`, or else `otherwise`.

    A reply is a string, a Reply, an aiohttp response, or a function of the Request that gives one.
    """

    def __init__(self):
        self.script, self.otherwise = deque(), None
        self.requests, self.complaints, self.uploads = [], [], []
        self.heard = "nothing"
        self.seconds = 0
        self.stored, self.files = {}, {}  # by id: the items of a response's whole chain; a container file's bytes
        self.deletes = True
        self._signatures, self._numbers = {}, count(1)

    def will(self, *replies):
        self.script += replies

    @property
    def results(self):
        """What the tools answered in the latest turn."""
        return self.requests[-1].results

    async def handle(self, request):
        if request.path.endswith("/audio/transcriptions"):
            self.uploads.append((await request.post())["file"].filename)
            heard = await _resolved(self.heard, None)
            return web.json_response({"text": heard}) if isinstance(heard, str) else heard
        if request.method == "DELETE":
            status = 503 if not self.deletes else 200 if self.stored.pop(request.url.name, None) else 404
            return web.json_response({}, status=status)
        if request.path.endswith("/content"):
            content = self.files.get(request.url.parent.name)
            return web.Response(body=content, status=200 if content else 404)
        self.requests.append(asked := Request(await request.json(), request.headers["Authorization"]))
        if (previous := asked.body.get("previous_response_id")) and previous not in self.stored:
            return web.json_response({"error": {"code": "previous_response_not_found"}}, status=400)
        reply = self.script.popleft() if self.script else self.otherwise
        if complaint := self._complaint(asked) or (reply is None and "the script has run out"):
            self.complaints.append(complaint)
            return web.json_response({"error": {"message": complaint}}, status=400)
        await asyncio.sleep(self.seconds)
        reply = await _resolved(reply, asked)
        if isinstance(reply, web.Response):
            return reply
        reply = Reply(reply) if isinstance(reply, str) else reply
        if "messages" in asked.body:
            return web.json_response(self._as_chat(reply))
        response = self._as_response(reply)
        if asked.body.get("store"):
            self.stored[response["id"]] = self._chain(asked) + response["output"]
        return web.json_response(response)

    def _chain(self, asked):
        return self.stored.get(asked.body.get("previous_response_id"), []) + asked.entries

    def _complaint(self, asked):
        entries = self._chain(asked)
        made = [call["id"] for entry in entries for call in entry.get("tool_calls") or []]
        made += [entry["call_id"] for entry in entries if entry.get("type") in ("function_call", "custom_tool_call")]
        answered = [e["tool_call_id"] for e in entries if "tool_call_id" in e]
        answered += [e["call_id"] for e in entries if e.get("type", "").endswith("_call_output")]
        if made != answered or not all(made):
            return "calls and results do not pair up"
        asking = [e["id"] for e in entries if e.get("type") == "mcp_approval_request"]
        if asking != [e["approval_request_id"] for e in entries if e.get("type") == "mcp_approval_response"]:
            return "a request for approval has no answer"
        text = json.dumps(entries)
        if any(self._signatures.get(call_id, "") not in text for call_id in made):
            return "a call came back without its reasoning"
        return None

    def _signed(self, reply):
        signature = f"signature-{next(self._numbers)}."
        signed = [
            (f"call{next(self._numbers)}", name, given if isinstance(given, str) else json.dumps(given))
            for name, given in reply.calls
        ]
        self._signatures |= {call_id: signature for call_id, _, _ in signed}
        return signature, signed

    def _as_chat(self, reply):
        signature, signed = self._signed(reply)
        message = {"role": "assistant", "content": reply.text, "refusal": "No." if reply.refusal else None}
        if signed:
            extra = {"type": "function", "extra_content": {"google": {"thought_signature": signature}}}
            message["tool_calls"] = [{"id": i, "function": {"name": n, "arguments": a}} | extra for i, n, a in signed]
        usage = {"prompt_tokens": 1000, "completion_tokens": 50, "prompt_tokens_details": {"cached_tokens": 800}}
        return {
            "choices": [{"message": message, "finish_reason": "length" if reply.cut_off else "stop"}],
            "usage": usage,
        }

    def _as_response(self, reply):
        signature, signed = self._signed(reply)
        output = [{"type": "reasoning", "id": "rs", "summary": [], "encrypted_content": signature}, *reply.items]
        output += [{"type": "function_call", "call_id": i, "name": n, "arguments": a} for i, n, a in signed]
        if reply.text or reply.refusal:
            said = {"type": "output_text", "text": reply.text, "annotations": list(reply.annotations)}
            message = {"type": "message", "id": "msg", "status": "completed", "role": "assistant"}
            part = {"type": "refusal", "refusal": "No."} if reply.refusal else said
            output.append(message | {"phase": "final_answer", "content": [part]})
        usage = {"input_tokens": 1000, "output_tokens": 50, "input_tokens_details": {"cached_tokens": 800}}
        status = "incomplete" if reply.cut_off else "completed"
        return {"id": f"resp_{next(self._numbers)}", "status": status, "output": output, "usage": usage}
