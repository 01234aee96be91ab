"""A chat's way of saying things: its language, zone and clock."""

from datetime import date, datetime, time, timedelta
from typing import Literal
from zoneinfo import ZoneInfo

from babel import dates, lists, numbers, units
from markupsafe import Markup

from bot.views.languages import catalogue, cldr, locale_for
from scheduler.agenda.next_due import zone_of
from scheduler.phrases import STAND_IN
from storage.tables import Chat

UNITS = {"week": 7 * 24 * 60, "day": 24 * 60, "hour": 60, "minute": 1}
SECONDS = dict(dates.TIMEDELTA_UNITS)
DistanceUnit = Literal["second", "minute", "hour", "day", "week", "month", "year"]


def N_(text: str) -> str:
    """Mark a text for the catalogues. It is translated later, where it is shown."""
    return text


class Inflected(str):
    """Words with other forms, of which a translation picks the one that its sentence needs: `{nth:f}`."""

    forms: dict[str, str]

    @classmethod
    def of(cls, usual: str, **forms: str) -> "Inflected":
        words = cls(usual)
        words.forms = forms
        return words

    def __format__(self, form: str) -> str:
        return self.forms.get(form, str(self))


class Translator:
    def __init__(self, locale: str, zone: ZoneInfo, now: datetime, twelve_hours: bool | None = None) -> None:
        self.locale, self.zone, self.now = locale, zone, now.astimezone(zone)
        self.language = locale.partition("-")[0]
        self.spoken = locale  # the locale that people's words are read in
        self.twelve_hours = locale == "en-US" if twelve_hours is None else twelve_hours
        self.is_for_other = False  # whether the reader is not the one whose agenda is drawn
        self.babel = cldr(locale)
        self._catalogue = catalogue(locale)

    @classmethod
    def of(cls, chat: Chat, now: datetime, reader: Chat | None = None) -> "Translator":
        """With a `reader`: that chat's language and clock, and this one's zone."""
        reader = reader or chat
        language = reader.language or reader.heard_language
        say = cls(locale_for(language, reader.zone), zone_of(chat), now, reader.twelve_hours)
        say.is_for_other = reader is not chat
        if not language.lower().startswith(say.language):
            say.spoken += STAND_IN
        return say

    def __call__(self, text: str, /, **values: object) -> Markup:
        return Markup(self._catalogue.gettext(text)).format(**values)

    def plural(self, one: str, many: str, count: int, /, **values: object) -> Markup:
        return Markup(self._catalogue.ngettext(one, many, count)).format(count=count, **values)

    def label(self, text: str, /, **values: object) -> str:
        """Plain text, as buttons take it."""
        return self._catalogue.gettext(text).format(**values)

    def inflected(self, text: str, /, **values: object) -> Inflected:
        """Plain text whose translation may name further forms: "último|f=última"."""
        usual, *others = self.label(text, **values).split("|")
        return Inflected.of(usual, **dict(other.split("=", 1) for other in others))

    def long_date(self, day: date) -> str:
        """Return a text such as "Friday, 1 January"."""
        return f"{self.babel.days['stand-alone']['wide'][day.weekday()]}, {self.date(day, 'MMMMd')}"

    def date(self, day: date, skeleton: str | None = None) -> str:
        skeleton = skeleton or ("MMMEd" if day.year == self.now.year else "yMMMEd")
        return str(self.babel.datetime_skeletons[skeleton].apply(day, self.babel))

    def day(self, moment: datetime) -> str:
        return self.date(moment.astimezone(self.zone).date())

    def clock(self, at: datetime | time) -> str:
        at = at.astimezone(self.zone).time() if isinstance(at, datetime) else at
        if not self.twelve_hours:
            return f"{at:%H:%M}"
        return f"{(at.hour - 1) % 12 + 1}:{at:%M} {'AM' if at.hour < 12 else 'PM'}"

    def moment(self, moment: datetime) -> str:
        return f"{self.day(moment)}, {self.clock(moment)}"

    def near(self, moment: datetime) -> str:
        """As short as will do: today's times need no date."""
        return self.clock(moment) if self.days_until(moment) == 0 else self.moment(moment)

    def days_until(self, moment: datetime) -> int:
        return (moment.astimezone(self.zone).date() - self.now.date()).days

    def day_distance(self, moment: datetime) -> str:
        days = self.days_until(moment)
        named = {-1: self.label("yesterday"), 0: self.label("today"), 1: self.label("tomorrow")}
        unit: DistanceUnit = (
            "day" if abs(days) < 22 else "week" if abs(days) < 70 else "month" if abs(days) < 700 else "year"
        )
        return named.get(days) or self._in(timedelta(days=days), unit)

    def distance(self, moment: datetime) -> str:
        seconds = moment.timestamp() - self.now.timestamp()
        minutes = abs(round(seconds / 60))
        if -60 < seconds < 2:
            return self.label("now")
        if minutes > 12 * 60 and self.days_until(moment):
            return self.day_distance(moment)
        unit: DistanceUnit = "second" if abs(seconds) < 55 else "minute" if minutes < 120 and minutes != 60 else "hour"
        return self._in(timedelta(seconds=seconds), unit)

    def length(self, minutes: int) -> Inflected:
        """Exactly, in the largest unit that divides it. Its form `short` fits any grammatical case."""
        unit = next(unit for unit, size in UNITS.items() if minutes % size == 0)
        amount = minutes // UNITS[unit], f"duration-{unit}"
        short = units.format_unit(*amount, length="short", locale=self.babel)
        return Inflected.of(units.format_unit(*amount, locale=self.babel), short=short)

    def number(self, value: float) -> str:
        return numbers.format_decimal(value, locale=self.babel)

    def listed(self, words: list[str]) -> str:
        return lists.format_list(words, locale=self.babel)

    def _in(self, delta: timedelta, unit: DistanceUnit) -> str:
        count = timedelta(seconds=round(delta.total_seconds() / SECONDS[unit]) * SECONDS[unit])
        threshold = max(1, abs(count.total_seconds()) / SECONDS[unit])  # no larger unit reaches it
        return dates.format_timedelta(count, unit, threshold, add_direction=True, locale=self.babel)
