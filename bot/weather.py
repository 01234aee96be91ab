"""Places and forecasts from Open-Meteo."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Any, TypeVar

import httpx
from pydantic import BaseModel, ValidationError

from bot.config.settings import Settings
from bot.towns.addresses import town_of
from bot.towns.gazetteer import Town
from scheduler.time.clock import Clock

T = TypeVar("T")
Shape = TypeVar("Shape", bound=BaseModel)

FORECAST_DAYS = 16
FORECAST_SECONDS, PLACE_SECONDS = 20 * 60, 24 * 3600
STALE_SECONDS = 3 * 3600  # until then an older forecast is better than none
TIMEOUT_SECONDS = 8
IN_FLIGHT = 5  # Open-Meteo refuses a sixth
HOURLY = "temperature_2m,weather_code,relative_humidity_2m,precipitation_probability,precipitation,wind_speed_10m"
OF_THE_HOUR_BEFORE = "precipitation_probability", "precipitation", "weather_code"  # the code follows from the rain
DAILY = (
    "temperature_2m_min,temperature_2m_max,weather_code,relative_humidity_2m_mean,"
    "precipitation_probability_max,precipitation_sum,wind_speed_10m_max"
)
CURRENT = "temperature_2m,weather_code,relative_humidity_2m,precipitation,wind_speed_10m"


class WeatherDown(Exception):
    pass


class Place(BaseModel, frozen=True):
    name: str
    latitude: float
    longitude: float
    timezone: str | None = None
    country: str | None = None

    @classmethod
    def of(cls, town: Town, country: str | None = None) -> "Place":
        name = f"{town.name}, {town.region}" if town.country == "US" else town.name  # most names recur there
        return cls(name=name, latitude=town.latitude, longitude=town.longitude, timezone=town.zone, country=country)


class _Places(BaseModel):
    results: list[Place] = []


@dataclass(frozen=True)
class Conditions:
    celsius: list[float]  # one value, or a day's lowest and highest
    code: int
    humidity: float | None
    rain_chance: float | None
    rain_mm: float | None
    wind_kmh: float | None


class Forecast(BaseModel, allow_inf_nan=False):
    utc_offset_seconds: int
    current: dict[str, float | None]
    hourly: dict[str, list[float | None]]
    daily: dict[str, list[float | None]]

    def now(self) -> Conditions | None:
        return _conditions(HOURLY, self.current)

    def at(self, moment: datetime) -> Conditions | None:
        """Rain stands in the row of the hour's end; all else is taken from the nearest row."""
        nearest, end = _row(self.hourly, moment.timestamp(), 1800), _row(self.hourly, moment.timestamp() + 1800, 1800)
        return _conditions(HOURLY, nearest | {name: end.get(name) for name in OF_THE_HOUR_BEFORE})

    def on(self, day: date) -> Conditions | None:
        # One offset labels the whole answer, whatever the clocks do meanwhile.
        midnight = datetime(day.year, day.month, day.day, tzinfo=UTC).timestamp() - self.utc_offset_seconds
        return _conditions(DAILY, _row(self.daily, midnight, 7200))


def _row(table: dict[str, list[float | None]], time: float, within: int) -> dict[str, float | None]:
    for position, at in enumerate(table.get("time", [])):
        if at and -within < at - time <= within:
            return {name: column[position] for name, column in table.items() if position < len(column)}
    return {}


def _conditions(names: str, values: dict[str, float | None]) -> Conditions | None:
    *celsius, code, humidity, chance, rain, wind = (values.get(name) for name in names.split(","))
    if code is None or None in celsius:
        return None
    return Conditions([value for value in celsius if value is not None], int(code), humidity, chance, rain, wind)


class Weather:
    def __init__(self, settings: Settings, clock: Clock, http: httpx.AsyncClient) -> None:
        self._search_url = f"{settings.geocoding_api_url.rstrip('/')}/v1/search"
        self._forecast_url = f"{settings.weather_api_url.rstrip('/')}/v1/forecast"
        self._clock, self._http = clock, http
        self._slots = asyncio.Semaphore(IN_FLIGHT)
        self._cache: dict[object, tuple[float, Any]] = {}
        self._ahead: dict[tuple[str, str | None], tuple[float, Place, Forecast]] = {}

    async def places(self, name: str, language: str) -> list[Place]:
        """Sends the name to the service, so it is only for a place whose weather was asked for."""
        query = {"name": name, "count": 5, "language": language}
        found = await self._cached(
            (name.casefold(), language), PLACE_SECONDS, lambda: self._get(self._search_url, query, _Places)
        )
        return found.results

    async def forecast(self, place: Place) -> Forecast:
        query = {
            "latitude": place.latitude,
            "longitude": place.longitude,
            "timezone": "auto",
            "timeformat": "unixtime",
            "forecast_days": FORECAST_DAYS,
            "current": CURRENT,
            "hourly": HOURLY,
            "daily": DAILY,
        }
        return await self._cached(
            (place.latitude, place.longitude),
            FORECAST_SECONDS,
            lambda: self._get(self._forecast_url, query, Forecast),
        )

    async def fetch_ahead(self, locations: Iterable[tuple[str, str | None]]) -> None:
        """For each location with its chat's zone. The slots that people's questions need stay free."""
        now = self._clock.monotonic()
        self._ahead = {key: entry for key, entry in self._ahead.items() if now - entry[0] < STALE_SECONDS}
        for location, zone in locations:
            with suppress(WeatherDown):
                if town := await asyncio.to_thread(town_of, location, zone):
                    place = Place.of(town)
                    self._ahead[location, zone] = now, place, await self.forecast(place)

    def fetched_ahead(self, location: str, zone: str | None) -> tuple[Place, Forecast] | None:
        entry = self._ahead.get((location, zone))
        return entry[1:] if entry else None

    async def _cached(self, key: object, seconds: float, fetch: Callable[[], Awaitable[T]]) -> T:
        now = self._clock.monotonic()
        if key not in self._cache or self._cache[key][0] <= now:
            value = await fetch()
            self._cache = {k: entry for k, entry in self._cache.items() if entry[0] > now} | {
                key: (now + seconds, value)
            }
        kept: T = self._cache[key][1]
        return kept

    async def _get(self, url: str, query: dict[str, Any], shape: type[Shape]) -> Shape:
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS), self._slots:
                answer = await self._http.get(url, params=query, timeout=None)
            return shape.model_validate_json(answer.raise_for_status().content)
        except (httpx.HTTPError, TimeoutError, ValidationError) as fault:
            raise WeatherDown(type(fault).__name__) from None
