"""Open-Meteo on loopback, with weather that is the same at every hour."""

from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from aiohttp import web

from tests.support.loopback import Loopback


@dataclass
class Town:
    names: dict  # by language
    celsius: float
    raining: bool = False
    zone: str = "Europe/Berlin"
    population: int = 900_000


class OpenMeteo(Loopback):
    """`instead`, if set, is awaited with the request and may give another response."""

    def __init__(self, now):
        self.now, self.instead, self.requests = now, None, []
        self.towns = [
            Town({"en": "Berlin"}, 21),
            Town({"en": "Munich", "de": "München"}, 8, raining=True),
            Town({"en": "Hamburg"}, 14),
            Town({"en": "Boston"}, 30, zone="America/New_York"),
            Town({"en": "Zoom"}, 5, zone="Europe/Amsterdam", population=40),
        ]

    async def handle(self, request):
        self.requests.append(dict(request.query))
        if self.instead and (response := await self.instead(request)) is not None:
            return response
        return web.json_response((self._search if request.path == "/v1/search" else self._forecast)(request.query))

    def _search(self, query):
        found = [
            {"name": town.names.get(query["language"], town.names["en"]), "latitude": number, "longitude": 0}
            | {"timezone": town.zone, "population": town.population}
            for number, town in enumerate(self.towns)
            if any(name.lower().startswith(query["name"].lower()) for name in town.names.values())
        ]
        return {"results": found} if found else {}

    def _forecast(self, query):
        town, days = self.towns[int(float(query["latitude"]))], int(query["forecast_days"])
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
