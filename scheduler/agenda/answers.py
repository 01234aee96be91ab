"""Answers to a reminder that has come. Each belongs to one firing, and leaves the series alone."""

from datetime import datetime, timedelta

from pydantic import BaseModel

from scheduler.agenda import next_due
from scheduler.agenda.limits import Refused
from scheduler.agenda.writes import Agenda
from storage import outbox
from storage.database import announce
from storage.enums import FiringState
from storage.tables import Firing


class Answer(BaseModel, from_attributes=True):
    """The columns of a firing that an answer sets, and that the journal keeps."""

    state: FiringState
    again_at: datetime | None = None
    insisted: int = 0
    done_at: datetime | None = None
    done_by: str | None = None


def snooze(agenda: Agenda, firing: Firing, until: datetime) -> None:
    if not next_due.still_stands(firing):
        raise Refused("gone")
    agenda.check_ahead(until)
    _answer(agenda, firing, Answer(state=FiringState.SNOOZED, again_at=until))


def mark_done(agenda: Agenda, firing: Firing) -> None:
    if not firing.done_at:
        at, name = agenda.author.at, agenda.author.person_name
        _answer(agenda, firing, Answer(state=FiringState.DONE, insisted=firing.insisted, done_at=at, done_by=name))


def restore(agenda: Agenda, firing: Firing, earlier: Answer) -> None:
    """Go back to an earlier answer. An open reminder that insists does so from now on."""
    if earlier.state == FiringState.OPEN and (minutes := firing.reminder.insist_minutes):
        earlier.again_at = agenda.now + timedelta(minutes=minutes)
    _set(agenda, firing, earlier)


def _answer(agenda: Agenda, firing: Firing, answer: Answer) -> None:
    agenda.record(Answer.model_validate(firing).model_dump(mode="json"), firing=firing)
    _set(agenda, firing, answer)
    outbox.unbutton(agenda.tx, agenda.chat, firing, agenda.now)


def _set(agenda: Agenda, firing: Firing, answer: Answer) -> None:
    for name, value in answer:
        setattr(firing, name, value)
    if answer.again_at:
        announce(agenda.tx, "schedule")
