"""The simple view: only what is due now, in large type, with one large button."""

from datetime import timedelta

from starlette.responses import Response

from bot.features.agenda.pages import rows
from bot.features.medicines.pages.doses import row_of
from bot.pages import screens
from bot.pages.page import Page
from bot.pages.registry import page
from bot.pages.screens import Screen
from bot.views.translator import N_
from scheduler.agenda import overdue
from scheduler.agenda.kinds import kind_of
from scheduler.agenda.permissions import Permission
from scheduler.medicines import queries

# An older dose gets no button, since asking for it would be advice to catch up.
STILL_DUE = timedelta(hours=4)

screens.add(
    Screen("now", N_("Simple view"), "check", Permission.OPEN_ITEM, None, is_start=lambda page: page.chat.starts_simple)
)


@page("now", Permission.OPEN_ITEM)
def now(page: Page) -> Response:
    tx, chat, since = page.tx, page.chat, page.now - STILL_DUE
    waiting = queries.unanswered(tx, chat, page.now)
    first = min((dose.starts_at for dose in waiting if dose.starts_at >= since), default=None)
    rung = (e for e in overdue.entries(tx, chat, page.now, with_routines=True) if kind_of(e.item).is_a_moment)
    coming = [dose for item in queries.current(tx, chat, page.now) if (dose := queries.next_dose(item))]
    return page.render(
        "family/simple.html",
        doses=[row_of(page, dose) for dose in waiting if dose.starts_at == first],
        reminders=rows.rows_of(page, page, (entry for entry in rung if entry.start >= since)),
        older=[dose for dose in waiting if dose.starts_at < since],
        next_dose=min((dose.at for dose in coming), default=None),
    )
