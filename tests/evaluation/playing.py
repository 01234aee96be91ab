"""Playing a case through the whole bot."""

import time
from itertools import islice
from tempfile import TemporaryDirectory

from pydantic import BaseModel
from sqlalchemy import select

from bot.assistant.failures import ModelFailure
from bot.assistant.transcript import Step
from scheduler import overview, phrases, readings
from scheduler.agenda import Agenda, Author, active_reminders
from storage.tables import Chat, Item
from tests.evaluation.judge import Exchange, Row, Verdict, judge
from tests.support.world import BERLIN, OWNER, START, instant, world_on

NOW = instant(START).astimezone(BERLIN)


class Result(BaseModel):
    verdict: Verdict
    exchanges: list[Exchange]
    written: list[Row]
    steps: list[Step]  # every reply of the model
    seconds: float  # spent waiting for it


class Meter:
    """Stands before the model, and keeps what it answered."""

    def __init__(self, ask):
        self._ask, self._steps, self._seconds, self._failure = ask, [], 0, None

    async def ask(self, prompt, seconds):
        began = time.monotonic()
        try:
            step = await self._ask(prompt, seconds)
        except ModelFailure as failure:
            if failure.kind != "deadline":  # being slow is the model's own doing
                self._failure = failure
            self._steps.append(Step(ending="cut_off"))
            raise
        finally:
            self._seconds += time.monotonic() - began
        self._steps.append(step.model_copy(update={"raw": []}, deep=True))
        return step

    def result(self, case, written, exchanges):
        if self._failure:  # a provider that is down must not pass for a model that wrote nothing
            raise self._failure
        verdict = judge(case, written, exchanges)
        return Result(verdict=verdict, exchanges=exchanges, written=written, steps=self._steps, seconds=self._seconds)


async def play(case, settings):
    """`settings` name the model. Telegram, the weather and the clock are stand-ins."""
    with TemporaryDirectory() as folder:
        async with world_on(f"sqlite:///{folder}/bot.db") as world:
            world.configure(**settings)
            person = world.person(OWNER, language=case.language)
            await person.says("/help")
            await world.database.run(lambda tx: _prepare(tx, case))
            models = world.app.services.models
            meter = Meter(models.ask)
            models.ask = meter.ask
            first = rows = await world.database.run(_rows)
            exchanges = []
            for words in case.says or [case.forwards]:
                replies = await (person.forwards(words, case.written) if case.forwards else person.says(words))
                reply = replies.text
                for message in replies if case.kind == "extraction" else []:
                    for data in [data for data in message.buttons.values() if data.startswith("add:")]:
                        await person.sends_button(data, message)
                earlier, rows = rows, await world.database.run(_rows)
                exchanges.append(Exchange(reply=reply, wrote=rows != earlier))
            return meter.result(case, [row for row in rows if row not in first], exchanges)


def stamp(moment, all_day=False):
    return moment.strftime("%F" if all_day else "%F %H:%M").removeprefix(f"{NOW.year}-")


def _prepare(tx, case):
    agenda = Agenda(tx, tx.scalars(select(Chat)).one(), NOW, Author(0, NOW))
    for given in case.given:
        reading = phrases.read(given.when, NOW, "de")
        if given.book:
            agenda.book(given.book, readings.for_appointment(reading, BERLIN), given.place)
        else:
            agenda.remind(given.remind, readings.for_reminder(reading, BERLIN))
    agenda.add_default_reminders()


def _rows(tx):
    return [
        Row(
            id=item.number,
            kind=item.kind,
            title=item.title,
            starts=[
                stamp(entry.start.astimezone(BERLIN), entry.schedule.all_day)
                for entry in islice(overview.entries_of(item, BERLIN, NOW), 5)
            ],
            place=item.location,
            before=[reminder.minutes_before for reminder in active_reminders(item)],
            cancelled=item.cancelled,
        )
        for item in tx.scalars(select(Item).order_by(Item.id))
    ]
