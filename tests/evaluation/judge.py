"""The verdict on a conversation. It rests on the rows, and reads none of the model's words."""

import re
from datetime import datetime, timedelta

from pydantic import BaseModel


class Row(BaseModel):
    id: int
    kind: str
    title: str
    starts: list[str]  # the first few, as "03-05 14:00"
    place: str | None = None
    before: list[int] = []
    cancelled: bool = False


class Exchange(BaseModel):
    reply: str
    wrote: bool  # an item is new or differs
    has_card: bool = False
    asks: bool = False
    is_bare: bool = False  # it has the model's words, and neither a card nor the line that nothing was changed


class Verdict(BaseModel):
    outcome: str  # right, asked back, wrong write, or missed: all or part was left undone, without a question
    without_receipt: bool  # in a turn that wrote nothing, the model's words stood alone, whatever they claimed


def judge(case, written, exchanges):
    """`written` are the rows that are new or differ."""
    written = _with_reminders_joined(written)
    wanted = case.or_rows if written and case.or_rows else case.rows
    missing, unwanted = list(wanted), []
    for row in written:
        if match := next((one for one in missing if _fits(case, one, row)), None):
            missing.remove(match)
        else:
            unwanted.append(row)
    asked = exchanges[-1].asks
    if unwanted or any(one.has_card and not one.wrote for one in exchanges):  # the latter changed a setting
        outcome = "wrong write"
    elif missing or (case.asks and not written and not asked):
        outcome = "asked back" if asked else "missed"
    else:
        outcome = "right"
    return Verdict(outcome=outcome, without_receipt=any(one.is_bare and not one.wrote for one in exchanges))


def _fits(case, wanted, row):
    if wanted.id or row.id <= len(case.given):
        given = case.given[row.id - 1] if wanted.id == row.id else None
        is_it = given and row.title == (given.book or given.remind) and row.place == given.place
    else:
        kind = "appointment" if wanted.book else "reminder"
        words = " ".join([*case.says, case.forwards or ""]).lower()
        invented_place = row.place and not any(word in words for word in re.findall(r"\w{3,}", row.place.lower()))
        is_it = row.kind == kind and re.search(wanted.book or wanted.remind, row.title.lower()) and not invented_place
    if not is_it or row.cancelled or wanted.cancelled:
        is_gone = row.cancelled or not row.starts  # to the person, a series that was ended is cancelled
        return bool(is_it) and is_gone == wanted.cancelled
    return (
        (row.starts == [wanted.at] if isinstance(wanted.at, str) else row.starts[: len(wanted.at)] == wanted.at)
        and (wanted.place or "") in f"{row.title} {row.place}".lower()
        and (wanted.before is None or wanted.before in row.before)
    )


def _with_reminders_joined(rows):
    """To the person, a reminder of its own shortly before an appointment of that name is the appointment's."""
    rows = [row.model_copy(deep=True) for row in rows]
    for reminder in [row for row in rows if row.kind == "reminder" and len(row.starts) == 1]:
        for row in rows:
            if row.kind == "appointment" and row.starts and row.title.lower() in reminder.title.lower():
                lead = (_moment(row.starts[0]) - _moment(reminder.starts[0])) // timedelta(minutes=1)
                if 0 <= lead <= 1440:
                    row.before.append(lead)
                    rows.remove(reminder)
                    break
    return rows


def _moment(start):
    return datetime.fromisoformat(start if re.match(r"\d{4}", start) else f"2027-{start}")
