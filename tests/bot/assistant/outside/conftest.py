import json

import pytest

from bot.outside import servers
from tests.support.api_types import check_request


@pytest.fixture(autouse=True)
def typed_requests(world, monkeypatch):
    """The model is on, and afterwards each request to it must fit the openai library's types."""
    monkeypatch.setattr(servers, "START_SECONDS", 60)
    world.with_model()
    yield
    for request in world.model.requests:
        check_request(request.body)


@pytest.fixture
def name_servers(world, tmp_path):
    def name_servers(**entries):
        (file := tmp_path / "servers.json").write_text(json.dumps({"mcpServers": entries}), "utf-8-sig")
        world.configure(MCP_SERVERS_FILE=file)

    return name_servers
