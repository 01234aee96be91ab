"""The file that names outside MCP servers, in the form that most MCP clients read."""

import re
from pathlib import Path
from typing import Self

from pydantic import BaseModel, Field, ValidationError, model_validator

from bot.config.settings import Address, SettingsError


class ServerEntry(BaseModel, coerce_numbers_to_str=True):
    """Other programs' keys are ignored, so that one file can serve several."""

    command: str | None = None
    args: list[str] = []
    env: dict[str, str] = Field({}, repr=False)
    cwd: Path | None = None
    url: Address | None = Field(None, repr=False)
    headers: dict[str, str] = Field({}, repr=False)
    type: str | None = None
    disabled: bool = False
    shared: bool = False  # not for the owner alone
    hosted: bool = False  # the model's provider calls it, and not the bot
    only_tools: list[str] | None = Field(None, alias="allowedTools")

    @model_validator(mode="after")
    def _has_one_way(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError('it needs either "command" or "url"')
        if self.hosted and not self.url:
            raise ValueError('"hosted" needs a "url"')
        return self


class ServersFile(BaseModel):
    servers: dict[str, ServerEntry] = Field(alias="mcpServers")


def read_servers(file: Path | None) -> dict[str, ServerEntry]:
    if not file:
        return {}
    try:
        servers = ServersFile.model_validate_json(file.expanduser().read_text("utf-8-sig")).servers
    except OSError as fault:
        raise SettingsError(f"MCP_SERVERS_FILE cannot be read: {fault.strerror}: {file}") from None
    except UnicodeDecodeError:
        raise SettingsError("MCP_SERVERS_FILE is not UTF-8 text. Save it again with the encoding UTF-8.") from None
    except ValidationError as error:  # without the value, which may be a secret
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or file.name
        raise SettingsError(f"MCP_SERVERS_FILE is not valid at {place}: {first['msg']}") from None
    for name, entry in servers.items():
        if entry.hosted and not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]*", name):
            raise SettingsError(f"MCP_SERVERS_FILE: name the hosted server {name!r} with letters, digits, _ and -")
    return {name: entry for name, entry in servers.items() if not entry.disabled}
