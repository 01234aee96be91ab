"""Seeing what is on, and what has come."""

from datetime import timedelta

from markupsafe import Markup

from bot.chat.messages import Button, bold, button, dotted, in_rows, lines, paragraphs, short
from bot.chat.phrasebook import later
from bot.chat.registry import command, pressed
from bot.chat.scene import Scene
from bot.chat.views import items, pushes
from scheduler import overview
from scheduler.arming import DAY
from scheduler.overview import Entry
from storage import occurrences
from storage.tables import Occurrence

PAGE = 10
MOST_PAGES = 2500
HISTORY = timedelta(days=400)


@command("list", later("Everything that is coming up"))
def show_list(scene: Scene, _: str) -> None:
    page(scene, "list", 0)


@command("today", later("Today's plans"))
def show_today(scene: Scene, _: str) -> None:
    page(scene, "today", 0)


@command("week", later("The next seven days"))
def show_week(scene: Scene, _: str) -> None:
    page(scene, "week", 0)


@pressed("page")
def page(scene: Scene, view: str, number: int) -> None:
    say, number = scene.say, min(max(number, 0), MOST_PAGES)
    midnight, most = say.now.replace(hour=0, minute=0, second=0, microsecond=0), (number + 1) * PAGE + 1
    if view == "list":
        entries, empty = (
            overview.upcoming(scene.tx, scene.chat, scene.now, most),
            say("Nothing is coming up."),
        )
    elif view == "today":
        entries, empty = (
            overview.between(scene.tx, scene.chat, midnight, midnight + DAY, most),
            say("Nothing is planned for today."),
        )
    else:
        entries, empty = (
            overview.between(scene.tx, scene.chat, scene.now, midnight + 7 * DAY, most),
            say("Nothing is planned for the next seven days."),
        )
    if not entries:
        return scene.show(empty)
    number = min(number, (len(entries) - 1) // PAGE)  # the list may have shrunk since
    shown = entries[number * PAGE :][:PAGE]
    opening = in_rows(list({e.item.id: _opens(e) for e in shown}.values()), 2)
    text = lines(
        items.by_day(say, shown, with_rule=view == "list"),
        None if scene.chat.zone else say("<i>Times are in UTC until you set your /timezone.</i>"),
    )
    return scene.show(text, [*opening, paging(scene, "page", view, number, len(entries) == most)])


def paging(scene: Scene, action: str, view: str, number: int, more: bool) -> list[Button]:
    back = [button(scene.say.label("‹ Back"), action, view, number - 1)] * (number > 0)
    return back + [button(scene.say.label("More ›"), action, view, number + 1)] * more


@command("history", later("Past reminders, and what was done"))
def show_history(scene: Scene, _: str) -> None:
    history(scene, "all", 0)


@pressed("history")
def history(scene: Scene, view: str, number: int) -> None:
    say, number = scene.say, min(max(number, 0), MOST_PAGES)
    found = occurrences.latest(scene.tx, scene.chat, scene.now - HISTORY, (number + 1) * PAGE + 1)
    days: dict[str, list[Markup]] = {}
    shown = found[number * PAGE :][:PAGE]
    for firing in shown:
        days.setdefault(say.day(firing.scheduled_at), []).append(_past_line(scene, firing))
    text = paragraphs(lines(bold(day), *firings) for day, firings in days.items())
    ticks = [
        button(f"✅ {say.clock(f.scheduled_at)} {short(f.reminder.item.title, 16)}", "tick", f.id)
        for f in shown
        if f.state == "open"
    ]
    scene.show(
        text or say("No reminder has come yet."),
        [*in_rows(ticks, 2), paging(scene, "history", view, number, len(found) > (number + 1) * PAGE)],
    )


def _opens(entry: Entry) -> Button:
    return button(f"#{entry.item.number} {short(entry.title, 18)}", "open", entry.item.id)


def _past_line(scene: Scene, firing: Occurrence) -> Markup:
    say = scene.say
    if firing.done_at:
        at = (
            say.clock(firing.done_at)
            if say.day(firing.done_at) == say.day(firing.scheduled_at)
            else say.moment(firing.done_at)
        )
        icon, state = (
            "✅",
            dotted(say("done {time}", time=at), firing.done_by if scene.chat.is_group else None),
        )
    elif firing.state == "snoozed" and firing.again_at:
        icon, state = "💤", say("snoozed until {time}", time=say.near(firing.again_at))
    else:
        icon, state = "▫️", say("not marked done")
    return dotted(f"{icon} {say.clock(firing.scheduled_at)} {short(pushes.text_of(firing), 80)}", state)
