"""Asking the configured model, and the fallback when that one is down."""

import asyncio
import json
import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from uuid import uuid4

import openai
from pydantic import ValidationError

from bot.config.settings import Settings
from bot.llm.apis import Api, ChatCompletions, Prompt, Responses
from bot.llm.endpoints import Endpoint, endpoint
from bot.llm.failures import FailureKind, ModelFailure
from bot.llm.transcript import Call, FinalAnswer, Step
from scheduler.time.clock import Clock

log = logging.getLogger(__name__)

RETRY_SECONDS = 0.5
RESTING_SECONDS = 60  # a model that failed is passed over for this long, if there is another
BILLING = re.compile("insufficient_quota|credit_balance|spend_limit|usage_limit")


def client_for(at: Endpoint) -> openai.AsyncOpenAI:
    """The SDK's own retries would repeat billing failures and outlast the deadline."""
    return openai.AsyncOpenAI(base_url=at.url, api_key=at.key or "none", max_retries=0, timeout=None)


class Model:
    def __init__(self, name: str, at: Endpoint, api: str | None, temperature: float | None) -> None:
        self._client = client_for(at)
        is_openai = self._client.base_url.host == "api.openai.com"
        uses_responses = api == "responses" if api else is_openai
        self.api: Api = Responses() if uses_responses else ChatCompletions(is_openai)
        self._fixed = {"model": name} | ({} if temperature is None else {"temperature": temperature})
        self.name, self._source = name, f"{self._client.base_url.host}{self.api.path} {name}"
        if uses_responses:  # its reasoning is encrypted for the organisation that the key belongs to
            self._source += " " + sha256(self._client.api_key.encode()).hexdigest()[:8]

    async def ask(self, prompt: Prompt, seconds: float) -> Step:
        """A request that is rejected is sent again in each plainer form, all within `seconds`."""
        if seconds <= 0:
            raise ModelFailure(FailureKind.DEADLINE)
        *richer, plainest = prompt, *prompt.plainer()
        with as_failures():
            async with asyncio.timeout(seconds):
                for form in richer:
                    try:
                        return await self._ask_once(form)
                    except ModelFailure as failure:
                        if failure.kind != FailureKind.REJECTED:
                            raise
                        log.debug("Model %s rejected a request: %s", self.name, failure.detail)
                return await self._ask_once(plainest)

    async def _ask_once(self, prompt: Prompt) -> Step:
        body = self._fixed | self.api.request(prompt, self._source)
        with as_failures():
            # Untyped: the SDK validates no reply, and providers add fields that must go back as they came.
            reply = await self._client.post(self.api.path, body=body, cast_to=object)
        try:
            if not isinstance(reply, dict) or reply.get("error"):
                raise _failure(None, reply)
            step = self.api.step(reply)
        except (LookupError, TypeError, AttributeError, ValueError):
            raise ModelFailure(FailureKind.OUTAGE, "a reply of an unknown shape") from None
        step.source, step.text = self._source, re.sub(r"(?s)^.*</think>", "", step.text).strip()
        if not step.calls and (printed := list(_printed_calls(step.text, prompt))):
            step.calls, step.text, step.raw = printed, "", []
        elif prompt.tools:
            with suppress(ValidationError):  # plain text is always accepted
                answer = FinalAnswer.model_validate_json(step.text)
                step.purpose, step.text = answer.kind, answer.text
        return step

    async def close(self) -> None:
        await self._client.close()


class Models:
    def __init__(self, settings: Settings, clock: Clock) -> None:
        s = settings
        first, spare = endpoint(s), endpoint(s, s.fallback_base_url, s.fallback_api_key)
        self.all = [Model(s.openai_model, first, s.openai_api, s.model_temperature)]
        if s.fallback_model:
            api = s.fallback_api or (s.openai_api if spare.url == first.url else None)
            self.all.append(Model(s.fallback_model, spare, api, None))
        self._clock = clock
        self._first_rests_until = 0.0

    async def ask(self, prompt: Prompt, seconds: float) -> Step:
        """Two tries within `seconds`: the second goes to the other model, or to the same after a moment."""
        began = self._clock.monotonic()
        first, second = (self.all * 2)[:2] if began >= self._first_rests_until else self.all[::-1]
        try:
            return await first.ask(prompt, seconds if first is second else seconds / 2)
        except ModelFailure as failure:
            log.warning("Model %s failed: %s", first.name, failure.kind)
            log.debug("It said: %s", failure.detail)
            if first is second and failure.kind not in (FailureKind.OUTAGE, FailureKind.RATE_LIMIT):
                raise
            if first is second:
                await asyncio.sleep(RETRY_SECONDS)
            elif failure.kind != FailureKind.REJECTED:
                self._first_rests_until = self._clock.monotonic() + RESTING_SECONDS * (first is self.all[0])
        return await second.ask(prompt, seconds - (self._clock.monotonic() - began))

    async def close(self) -> None:
        for model in self.all:
            await model.close()


@contextmanager
def as_failures() -> Iterator[None]:
    try:
        yield
    except TimeoutError:
        raise ModelFailure(FailureKind.DEADLINE) from None
    except openai.APIStatusError as error:
        raise _failure(error.status_code, error.body) from None
    except (openai.APIError, ValueError) as error:
        raise ModelFailure(FailureKind.OUTAGE, type(error).__name__) from None


def _failure(status: int | None, body: object) -> ModelFailure:
    """Errors come as an object, wrapped in a list, or inside a 200 with their own code."""
    text = body if isinstance(body, str) else json.dumps(body)
    if status is None and (code := re.search(r'"code": "?(\d{3})\b', text)):
        status = int(code[1])
    kind = FailureKind.OUTAGE
    if status == 402 or BILLING.search(text):
        kind = FailureKind.NO_CREDIT
    elif status in (401, 403) or re.search("(?i)api.key.(not.valid|invalid)|valid api key", text):
        kind = FailureKind.WRONG_KEY
    elif status == 429:
        kind = FailureKind.RATE_LIMIT
    elif status in (400, 404, 413, 415, 422):
        kind = FailureKind.REJECTED
    return ModelFailure(kind, text[:300])


def _printed_calls(text: str, prompt: Prompt) -> Iterator[Call]:
    """The calls in a reply's text, where a server without a tool parser leaves them."""
    names, decoder = {tool["name"] for tool in prompt.tools}, json.JSONDecoder()
    for opening in re.finditer(r'\{\s*"name"\s*:', text):
        try:
            call, _ = decoder.raw_decode(text, opening.start())
        except ValueError:
            continue
        arguments = call.get("arguments", call.get("parameters"))
        if isinstance(call["name"], str) and call["name"] in names and isinstance(arguments, dict):
            yield Call(
                id=f"call_{uuid4().hex[:16]}",
                name=call["name"],
                arguments=json.dumps(arguments, ensure_ascii=False),
            )
