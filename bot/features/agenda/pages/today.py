"""Today: what is overdue, what is due, and a look at tomorrow."""

from starlette.responses import Response

from bot.features.agenda.pages import rows
from bot.features.agenda.pages.kinds import TODAY_SECTIONS
from bot.features.agenda.pages.rows import Row
from bot.pages import screens
from bot.pages.fields import required
from bot.pages.outcomes import Done
from bot.pages.page import Form, Page
from bot.pages.registry import action, page
from bot.pages.screens import Screen
from bot.views.messages import bold, short
from bot.views.translator import N_
from scheduler.agenda import overdue
from scheduler.agenda.kinds import kind_of
from scheduler.agenda.limits import Refused
from scheduler.agenda.next_due import DAY
from scheduler.agenda.permissions import Permission

MOST_ROWS, MOST_OVERDUE = 150, 50

screens.add(Screen("today", N_("Today"), "sun", Permission.OPEN_ITEM, position=1))


@page("today", Permission.OPEN_ITEM)
def today(page: Page) -> Response:
    day = page.say.now.date()
    begins, ends = rows.midnight(page, day), rows.midnight(page, day + DAY)
    late = [
        row
        for source in rows.included(page)
        for row in rows.rows_of(page, source, overdue.entries(page.tx, source.chat, page.now, with_routines=True))
    ]
    found, cut = rows.between(page, begins, rows.midnight(page, day + 2 * DAY), MOST_ROWS)
    late_todos = {row.item for row in late if kind_of(row.item).stays_until_done}
    current = [row for row in found if row.item not in late_todos and not _has_rung(row)]
    due_today = [row for row in current if row.entry.start < ends]
    return page.render(
        "agenda/today.html",
        late=late[:MOST_OVERDUE],
        more_late=len(late[MOST_OVERDUE:]),
        sections=list(filter(None, (draw(page) for draw in TODAY_SECTIONS))),
        planned=[row for row in due_today if not kind_of(row.item).stays_until_done],
        todos=[row for row in due_today if kind_of(row.item).stays_until_done],
        tomorrow=[row for row in current if row.entry.start >= ends],
        cut=cut,
        weather=rows.weather_at(page, page.chat.home, page.now, whole_day=True),
    )


@action("items/{item_id}/finish", Permission.OPEN_ITEM)
def finish(form: Form, item_id: int) -> Done:
    """The form names the date that it is for, so that a second person's tap cannot tick off a repeat's next one."""
    item = form.context.item(item_id)
    if not overdue.is_at(form.tx, item, required("at", form.fields.number)):
        raise Refused("done_already")
    overdue.finish(form.agenda, item)
    return Done(form.say("Done: {title}", title=bold(short(item.title, 60))))


def _has_rung(row: Row) -> bool:
    """A reminder whose moment has passed was either answered, or stands among the overdue ones."""
    return kind_of(row.item).is_a_moment and row.entry.start <= row.page.now
