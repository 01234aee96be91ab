"""Seeing what is on, and what has come."""

from datetime import datetime, time, timedelta

from markupsafe import Markup

from bot.chat.context import ChatContext
from bot.chat.registry import command, pressed
from bot.chat.replies import show
from bot.chat.turn import Job
from bot.features import week
from bot.views import items
from bot.views.messages import Button, bold, button, dotted, in_rows, lines, paragraphs, short
from bot.views.translator import later
from bot.views.week import WEEK, span
from scheduler.agenda import overview
from scheduler.agenda.next_due import DAY
from storage import firings
from storage.enums import FiringState
from storage.tables import Firing

PAGE = 10
MOST_PAGES = 2500
HISTORY = timedelta(days=400)


@command("list", later("Everything that is coming up"))
def show_list(context: ChatContext, _: str) -> None:
    page(context, "list", 0)


@command("today", later("Today's plans"))
def show_today(context: ChatContext, _: str) -> None:
    page(context, "today", 0)


@command("week", later("The next seven days"))
def show_week(context: ChatContext, _: str) -> Job | None:
    page(context, "week", 0)
    return week.send_picture(context, context.say.now.date())


@pressed("week")
def other_week(context: ChatContext, first: str) -> Job | None:
    context.pressed = None  # the button is on a picture, which no text can replace
    page(context, first, 0)
    return week.send_picture(context, week.first_day(first))


@pressed("page")
def page(context: ChatContext, view: str, number: int) -> None:
    """`view` is "list", "today", "week", or the first day of another week."""
    say, number = context.say, min(max(number, 0), MOST_PAGES)
    midnight, most = say.now.replace(hour=0, minute=0, second=0, microsecond=0), (number + 1) * PAGE + 1
    if view == "list":
        entries, empty = (
            overview.upcoming(context.tx, context.chat, context.now, most),
            say("Nothing is coming up."),
        )
    elif view == "today":
        entries, empty = (
            overview.between(context.tx, context.chat, midnight, midnight + DAY, most),
            say("Nothing is planned for today."),
        )
    elif view == "week":
        entries, empty = (
            overview.between(context.tx, context.chat, context.now, midnight + WEEK, most),
            say("Nothing is planned for the next seven days."),
        )
    else:
        midnight = datetime.combine(week.first_day(view), time(), say.zone)
        entries, empty = (
            overview.between(context.tx, context.chat, midnight, midnight + WEEK, most),
            say("Nothing is planned for {days}.", days=span(say, midnight.date())),
        )
    leads_on = view not in ("list", "today") and not context.services.platform.shows_photos  # or else the picture does
    weeks = week.neighbours(say, midnight.date()) if leads_on else []
    if not entries:
        return show(context, empty, [weeks])
    number = min(number, (len(entries) - 1) // PAGE)  # the list may have shrunk since
    shown = entries[number * PAGE :][:PAGE]
    listing = items.listing(say, context.chat, shown, view == "list", midnight)
    pages = paging(context, "page", view, number, len(entries) == most)
    return show(context, listing.text, [*listing.buttons, pages, weeks])


def paging(context: ChatContext, action: str, view: str, number: int, more: bool) -> list[Button]:
    back = [button(context.say.label("‹ Back"), action, view, number - 1)] * (number > 0)
    return back + [button(context.say.label("More ›"), action, view, number + 1)] * more


@command("history", later("Past reminders, and what was done"))
def show_history(context: ChatContext, _: str) -> None:
    history(context, "all", 0)


@pressed("history")
def history(context: ChatContext, view: str, number: int) -> None:
    say, number = context.say, min(max(number, 0), MOST_PAGES)
    found = firings.latest(context.tx, context.chat, context.now - HISTORY, (number + 1) * PAGE + 1)
    days: dict[str, list[Markup]] = {}
    shown = found[number * PAGE :][:PAGE]
    for firing in shown:
        days.setdefault(say.day(firing.scheduled_at), []).append(_past_line(context, firing))
    text = paragraphs(lines(bold(day), *listed) for day, listed in days.items())
    ticks = [
        button(f"✅ {say.clock(f.scheduled_at)} {short(f.title, 16)}", "tick", f.id)
        for f in shown
        if f.state == FiringState.OPEN
    ]
    show(
        context,
        text or say("No reminder has come yet."),
        [*in_rows(ticks, 2), paging(context, "history", view, number, len(found) > (number + 1) * PAGE)],
    )


def _past_line(context: ChatContext, firing: Firing) -> Markup:
    say = context.say
    if firing.done_at:
        at = (
            say.clock(firing.done_at)
            if say.day(firing.done_at) == say.day(firing.scheduled_at)
            else say.moment(firing.done_at)
        )
        icon, state = (
            "✅",
            dotted(say("done {time}", time=at), firing.done_by if context.chat.is_group else None),
        )
    elif firing.state == FiringState.SNOOZED and firing.again_at:
        icon, state = "💤", say("snoozed until {time}", time=say.near(firing.again_at))
    else:
        icon, state = "▫️", say("not marked done")
    return dotted(f"{icon} {say.clock(firing.scheduled_at)} {short(firing.title, 80)}", state)
