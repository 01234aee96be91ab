"""Open-Meteo on loopback, with weather that is the same at every hour."""

from dataclasses import dataclass
from datetime import datetime
from math import dist
from zoneinfo import ZoneInfo

from aiohttp import web

from tests.support.loopback import Loopback


@dataclass
class Town:
    names: dict  # by language
    position: tuple
    celsius: float
    raining: bool = False
    zone: str = "Europe/Berlin"


class OpenMeteo(Loopback):
    """`instead`, if set, is awaited with the request and may give another response."""

    def __init__(self, now):
        self.now, self.instead, self.requests = now, None, []
        self.towns = [
            Town({"en": "Berlin"}, (52.52, 13.41), 21),
            Town({"en": "Munich", "de": "München"}, (48.14, 11.58), 8, raining=True),
            Town({"en": "Hamburg"}, (53.55, 9.99), 14),
            Town({"en": "Boston"}, (42.36, -71.06), 30, zone="America/New_York"),
            Town({"en": "Hiddensee"}, (54.54, 13.1), 5),
        ]

    async def handle(self, request):
        self.requests.append(dict(request.query))
        if self.instead and (response := await self.instead(request)) is not None:
            return response
        return web.json_response((self._search if request.path == "/v1/search" else self._forecast)(request.query))

    def _search(self, query):
        found = [
            {"name": town.names.get(query["language"], town.names["en"]), "timezone": town.zone}
            | dict(zip(["latitude", "longitude"], town.position, strict=True))
            for town in self.towns
            if any(name.lower().startswith(query["name"].lower()) for name in town.names.values())
        ]
        return {"results": found} if found else {}

    def _forecast(self, query):
        asked, days = (float(query["latitude"]), float(query["longitude"])), int(query["forecast_days"])
        town = min(self.towns, key=lambda town: dist(town.position, asked))
        now = datetime.fromtimestamp(self.now(), ZoneInfo(town.zone))
        midnight = int(now.replace(hour=0, minute=0, second=0).timestamp())

        def value(name):
            wet = {"weather_code": 61, "precipitation_probability": 90, "precipitation": 3}
            if name.startswith("temperature"):
                return town.celsius - 6 * name.endswith("min")
            return next((v * town.raining for start, v in wet.items() if name.startswith(start)), 55)

        def table(block, step):
            times = list(range(midnight, midnight + days * 86400, step))
            return {"time": times} | {name: [value(name)] * len(times) for name in query[block].split(",")}

        return {
            "utc_offset_seconds": int(now.utcoffset().total_seconds()),
            "current": {"time": int(self.now())} | {name: value(name) for name in query["current"].split(",")},
            "hourly": table("hourly", 3600),
            "daily": table("daily", 86400),
        }
