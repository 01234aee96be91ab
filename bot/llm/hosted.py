"""The Responses API's own tools, which run at the provider: how they are declared, and what they leave in a reply."""

from collections.abc import Iterator

from babel.core import get_global

from bot.config.servers import ServerEntry
from bot.config.settings import Settings
from bot.llm.transcript import Call, Consent, Findings, HostedCall, HostedKind, MadeFile, Outside
from storage.tables import Json

MAX_CALLS = 6  # in one response
KINDS = {f"{kind}_call": kind for kind in HostedKind}
AWAITS_ANSWER = "function_call", "custom_tool_call", "mcp_approval_request"


def built_in(settings: Settings, zone: str | None, home: str | None) -> Iterator[Json]:
    if settings.web_search:
        country = get_global("zone_territories").get(zone or "")
        place = {"timezone": zone, "city": home, "country": country if country and country.isalpha() else None}
        known = {name: value for name, value in place.items() if value}
        yield {"type": "web_search", "user_location": {"type": "approximate", **known}}
    if settings.file_search_stores:
        yield {"type": "file_search", "vector_store_ids": settings.file_search_stores, "max_num_results": 8}
    if settings.code_interpreter:
        yield {"type": "code_interpreter", "container": {"type": "auto"}}


def server(name: str, entry: ServerEntry) -> Json:
    """As with the servers that the bot calls itself, only a read-only tool runs unasked."""
    declared = {
        "type": "mcp",
        "server_label": name,
        "server_url": entry.url,
        "headers": entry.headers or None,
        "allowed_tools": entry.only_tools,
        "require_approval": {"never": {"read_only": True}},
    }
    return {key: value for key, value in declared.items() if value is not None}


def findings(output: list[Json]) -> Findings:
    parts = [part for item in output if item["type"] == "message" for part in item["content"]]
    notes = [note for part in parts for note in part.get("annotations") or []]
    cited = [note["url"] for note in notes if note["type"] == "url_citation"]
    # An answer in a fixed form may come without citations.
    consulted = [source.get("url") for item in output for source in (item.get("action") or {}).get("sources") or []]
    return Findings(
        calls=[_hosted_call(item) for item in output if item["type"] in KINDS],
        links=cited or [url for url in consulted if url],
        documents=[note["filename"] for note in notes if note["type"] == "file_citation"],
        files=[MadeFile.model_validate(note) for note in notes if note["type"] == "container_file_citation"],
    )


def approval_requests(output: list[Json]) -> Iterator[Call]:
    """Each as a call that waits for "Allow", with the items that the provider must be shown again after it."""
    for position, item in enumerate(output):
        if item["type"] == "mcp_approval_request":
            before = [earlier for earlier in output[:position] if earlier["type"] not in AWAITS_ANSWER]
            label, name = item["server_label"], item["name"]
            outside = Outside(server=label, tool=name, consent=Consent.NEEDED, request=[*before, item])
            yield Call(id=item["id"], name=f"{label}__{name}", arguments=item["arguments"] or "{}", outside=outside)


def approving(request: list[Json], declared: Json) -> Json:
    """The request that has the provider make one approved call."""
    approval = {"type": "mcp_approval_response", "approval_request_id": request[-1]["id"], "approve": True}
    order = {"role": "developer", "content": "Make the approved call and no other. Then answer only OK."}
    return {"input": [order, *request, approval], "tools": [declared], "store": False, "max_tool_calls": 1}


def outcome(output: list[Json]) -> tuple[str, bool]:
    """What the approved call returned, and whether that is an error."""
    for item in output:
        if item["type"] == "mcp_call" and item.get("approval_request_id"):
            return str(item.get("error") or item.get("output") or ""), bool(item.get("error"))
    return "The provider did not report the call.", True


def _hosted_call(item: Json) -> HostedCall:
    label = f"{item['server_label']}: {item['name']}" if item["type"] == "mcp_call" else ""
    has_failed = item.get("status") == "failed" or bool(item.get("error"))
    return HostedCall(kind=KINDS[item["type"]], label=label, has_failed=has_failed)
