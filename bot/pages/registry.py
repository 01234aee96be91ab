"""Where features announce their pages and actions. Each names the permission that it needs in the agenda shown."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from starlette.responses import Response

from bot.pages.outcomes import Done
from scheduler.agenda.permissions import Permission

# A handler runs in a transaction. If it must wait, for a server or a long piece of work, it returns a job. The job gets
# a function that runs a further handler of the same request, in a new transaction and with all checks made again.
Handler = Callable[..., "Response | Done | Job"]
Proceed = Callable[[Handler], Awaitable[Response]]
Job = Callable[[Proceed], Awaitable[Response]]
H = TypeVar("H", bound=Handler)


@dataclass(frozen=True)
class Route:
    pattern: re.Pattern[str]
    handler: Handler
    needs: Permission


PAGES: list[Route] = []
ACTIONS: list[Route] = []


def page(path: str, needs: Permission) -> Callable[[H], H]:
    """Answer a GET with a function of a `Page`. In the path, `{name_id}` is a number and any other `{name}` a word."""
    return _adding_to(PAGES, path, needs)


def action(path: str, needs: Permission) -> Callable[[H], H]:
    """Answer a POST with a function of a `Form`. It is one turn, which is kept whole or not at all."""
    return _adding_to(ACTIONS, path, needs)


def find(routes: list[Route], path: str) -> tuple[Route, dict[str, Any]] | None:
    """Return the route for a path within an agenda, with its handler's arguments."""
    for route in routes:
        if found := route.pattern.fullmatch(path):
            return route, {name: int(v) if name.endswith("_id") else v for name, v in found.groupdict().items()}
    return None


def _adding_to(routes: list[Route], path: str, needs: Permission) -> Callable[[H], H]:
    def group(field: re.Match[str]) -> str:
        return f"(?P<{field[1]}>{'[0-9]{1,15}' if field[1].endswith('_id') else '[a-z_-]{1,40}'})"

    def register(handler: H) -> H:
        routes.append(Route(re.compile(re.sub(r"\{(\w+)\}", group, path)), handler, needs))
        return handler

    return register
