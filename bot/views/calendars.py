"""Connected calendars: how to connect one, how each stands, and whether an item has got there."""

from collections.abc import Sequence

from markupsafe import Markup

from bot.views.messages import Button, Message, bold, button, dotted, first_few, lines, paragraphs, short
from bot.views.translator import N_, Translator
from scheduler.agenda import limits
from storage import calendars
from storage.database import Tx
from storage.enums import CalendarKind, Hold, Trouble
from storage.tables import Calendar, Chat, Item, Resource

QUESTIONS = Hold.GUESTS, Hold.REPLY, Hold.DELETION, Hold.VANISHED
TROUBLES = {
    Trouble.ADDRESS: N_("That is not a web address. It should begin with https:// or webcal://."),
    Trouble.PRIVATE: N_(
        "I connect only by HTTPS, and only to public addresses. Whoever runs this bot can allow a host in "
        "ALLOWED_PRIVATE_HOSTS."
    ),
    Trouble.FOREIGN: N_(
        "The server sends me on to another domain, and I don't take your password there. If you trust it, "
        "/connect with that address."
    ),
    Trouble.UNREACHABLE: N_("I can't reach the server."),
    Trouble.CERTIFICATE: N_("The server's certificate is not valid."),
    Trouble.PASSWORD: N_("The server refuses the user name or the password. Please /connect again."),
    Trouble.FORBIDDEN: N_(
        "Your login works, but may no longer see this calendar. If it was shared with you, ask its owner, or "
        "/disconnect it."
    ),
    Trouble.THROTTLED: N_("The server blocks me for a while, after too many requests or failed logins."),
    Trouble.TOO_COMPLEX: N_("The calendar needs more memory or time to read than I have."),
    Trouble.NOT_A_CALENDAR: N_("I find no calendar that I can read at that address."),
    Trouble.TOO_LARGE: N_("The calendar is too large: I can read up to 20 MB and 50,000 events."),
    Trouble.KEY: N_("This bot's key has changed, so I can't read the saved login. Please /connect again."),
    Trouble.FULL: N_("This chat is full: it can hold {count} upcoming items."),
}


def how_to(say: Translator) -> Markup:
    return paragraphs(
        [
            say(
                "<b>Both ways</b>: what you book here appears in your calendar, and what you enter there reminds "
                "here. Send\n<code>/connect ADDRESS USER PASSWORD</code>"
            ),
            say(
                "• iCloud: <code>caldav.icloud.com</code>, your Apple ID and an app-specific password\n"
                "• Fastmail: <code>caldav.fastmail.com</code>, your mail address and an app password\n"
                "• Nextcloud: its address, your user name and an app password\n"
                "• Radicale, Baïkal: its address, your user name and your password"
            ),
            say("<b>Read-only</b>: send\n<code>/connect ADDRESS</code>"),
            say(
                "• Google: the “secret address in iCal format” from the calendar's settings\n"
                "• Outlook: the ICS link from “Publish a calendar”\n"
                "• School, club, bins: any .ics or webcal: address"
            ),
            say("I encrypt what you send, and delete your message. This works only in a private chat."),
        ]
    )


def about_disconnecting(say: Translator) -> Markup:
    return say(
        "Stop syncing? I forget the login, and delete nothing on the server. A synced calendar's events stay here, "
        "but a subscription's events are removed."
    )


def trouble(say: Translator, why: Trouble) -> Markup:
    return say(TROUBLES[why], count=limits.MAX_UPCOMING_ITEMS)


def failure(say: Translator, calendar: Calendar, why: Trouble) -> Markup:
    text = say(
        "⚠️ {name} is not synced. {why} Nothing is deleted, and reminders go on.",
        name=bold(calendar.name),
        why=trouble(say, why),
    )
    stopped = say("So that your account is not locked, I try again only when you send /connect or /sync.")
    return lines(text, stopped if why == Trouble.PASSWORD else None)


def unreadable(say: Translator, titles: Sequence[str]) -> Markup:
    return say("⚠️ I can't read: {titles}", titles=_some(titles))


def _some(titles: Sequence[str]) -> str:
    return first_few([short(title, 40) for title in titles])


def overview(tx: Tx, say: Translator, chat: Chat, connected: Sequence[Calendar]) -> Message:
    blocks, buttons = [], []
    for calendar in connected:
        waiting = len(calendars.held(tx, calendar, *QUESTIONS))
        blocks.append(standing(tx, say, calendar, waiting))
        buttons += [[one] for one in _choices(say, chat, calendar, waiting)]
    return Message(paragraphs(blocks), buttons)


def standing(tx: Tx, say: Translator, calendar: Calendar, waiting: int) -> Markup:
    if calendar.trouble:
        return failure(say, calendar, calendar.trouble)
    is_writable = calendar.takes_events or calendar.takes_todos
    way = (
        say("subscribed")
        if calendar.kind == CalendarKind.FEED
        else say("both ways")
        if is_writable
        else say("read-only")
    )
    count, unread = len(calendars.item_ids(tx, calendar)), calendars.unreadable(tx, calendar)
    rejected = calendars.titles(tx, calendars.held(tx, calendar, Hold.REJECTED))
    return lines(
        dotted("📅 " + bold(calendar.name), way, say.plural("{count} entry", "{count} entries", count)),
        say("Synced: {when}", when=say.near(calendar.synced_at)) if calendar.synced_at else say("Not synced yet."),
        say("Someone else shares it with you.") if calendar.is_shared else None,
        say("New bookings go here.") if calendar.is_target else None,
        say("Events without an alarm get your default reminder.") if calendar.reminds else None,
        say("⏳ Waiting for your answer: {count}", count=waiting) if waiting else None,
        say("⚠️ Changes that the server refuses: {count}", count=len(rejected)) if rejected else None,
        _some(rejected),
        unreadable(say, unread) if unread else None,
    )


def _choices(say: Translator, chat: Chat, calendar: Calendar, waiting: int) -> list[Button]:
    name, found = short(calendar.name, 20), []
    if waiting:
        found.append(button(say.label("⏳ {name}: show what waits", name=name), "calendar-asks", calendar.id))
    if (calendar.takes_events or (calendar.takes_todos and calendar.is_shared)) and not calendar.is_target:
        found.append(button(say.label("📥 {name}: put new bookings here", name=name), "calendar-target", calendar.id))
    if calendar.reminds:
        found.append(button(say.label("🔕 {name}: only its own alarms", name=name), "calendar-reminds", calendar.id, 0))
    elif chat.lead_minutes is not None:
        found.append(
            button(say.label("🔔 {name}: remind of every event", name=name), "calendar-reminds", calendar.id, 1)
        )
    return found


def whereabouts(tx: Tx, say: Translator, item: Item) -> Markup | None:
    """For a card: whether the item's calendar has the change."""
    if item.read_only or not (calendar := item.calendar_id and tx.get(Calendar, item.calendar_id)):
        return None
    resource, name = tx.get(Resource, item.resource_id) if item.resource_id else None, calendar.name
    if resource and resource.hold == Hold.SPARED:
        return say("☁️ Only here: {name} stays as it was.", name=name)
    if resource and resource.hold == Hold.REJECTED:
        return say("⚠️ Saved here, but {name} refuses the change.", name=name)
    if item.unsent or (resource and resource.sent):
        return say("⏳ Waiting to go to {name}", name=name)
    return say("☁️ Synced with {name}", name=name)
