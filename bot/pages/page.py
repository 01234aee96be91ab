"""What a page has at hand: the visitor, the agenda that is shown, and one transaction."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import quote, urlsplit

from markupsafe import Markup
from starlette.responses import HTMLResponse, Response

from bot.chat.context import ChatContext
from bot.chat.services import Services
from bot.config.settings import Settings
from bot.pages import screens, templating
from bot.pages.fields import Fields
from bot.pages.outcomes import Choice, Difference, Notice, Question, Setback, Stale
from bot.pages.visitors import OpenAgenda, Visitor
from bot.tools.context import ToolContext
from bot.views.translator import Translator
from scheduler.agenda.permissions import Permission
from scheduler.agenda.writes import Author
from storage import inbox, journal
from storage.database import Tx
from storage.digests import digest
from storage.tables import InboxEntry


def download(name: str, data: bytes, media_type: str) -> Response:
    disposition = f"attachment; filename*=UTF-8''{quote(name)}"
    return Response(data, media_type=media_type, headers={"Content-Disposition": disposition})


def base_of(settings: Settings) -> str:
    """Return the path at which browsers reach the app. A proxy may serve the bot under a prefix."""
    return f"{urlsplit(settings.public_root or '').path}/app"


@dataclass(frozen=True)
class Visit:
    """One request of someone who is signed in."""

    services: Services
    visitor: Visitor
    key: str  # It goes into each form, and shows that the form came from this page.
    address: str  # of the page, within the app: "12/calendar?view=month"
    query: Fields
    setback: Setback | None = None
    shows_messages: bool = False  # whether the app stands in for the chat, as in `terminbot web`
    afterwards: dict[object, Callable[[], Awaitable[None]]] = field(default_factory=dict)  # It follows the response.


class Page:
    """A page only reads. Its context has the visitor's role, so that it hides what they may not see."""

    def __init__(self, visit: Visit, shown: OpenAgenda, context: ToolContext) -> None:
        self.visit, self.shown, self.context = visit, shown, context
        self.services, self.visitor, self.query = visit.services, visit.visitor, visit.query
        self.tx, self.chat, self.agenda, self.now = context.tx, context.chat, context.agenda, context.now
        self.base = base_of(visit.services.settings)

    @staticmethod
    def reading(tx: Tx, visit: Visit, shown: OpenAgenda) -> "Page":
        session, now = visit.visitor.session, visit.services.clock.now()
        watch_id = shown.watch.id if shown.watch else None
        author = Author(journal.SYNC_TURN, now, person_id=session.person_id, role=shown.role, watch_id=watch_id)
        context = ToolContext(tx, shown.chat, now, author)
        context.home, context.watch = visit.visitor.home.chat, shown.watch
        return Page(visit, shown, context)

    def of(self, other: OpenAgenda) -> "Page":
        """Return a page that reads another of the visitor's agendas."""
        return self if other is self.shown else Page.reading(self.tx, self.visit, other)

    @cached_property
    def say(self) -> Translator:
        """The visitor's language and clock, with the zone of the agenda that is shown."""
        return Translator.of(self.chat, self.now, reader=self.visitor.home.chat)

    @property
    def is_home(self) -> bool:
        return self.shown is self.visitor.home

    def may(self, permission: Permission) -> bool:
        return self.shown.allows(permission)

    def url(self, path: str, /, **query: object) -> str:
        """Return the address of a page or an action in this agenda."""
        encoded = Fields.of(query).encoded()
        return f"{self.base}/{self.shown.id}/{path}" + (f"?{encoded}" if encoded else "")

    def url_within_app(self, address: str) -> str:
        """Return where an address like `Visit.address` leads. It cannot leave the app, whoever wrote it."""
        return f"{self.base}/{address.lstrip('/')}"

    def back(self, usual: str) -> str:
        """Return the address of the page that has led here, or else that of the usual path."""
        return self.url_within_app(self.query.text("back")) if "back" in self.query else self.url(usual)

    fields_of = staticmethod(Fields.of)  # for templates

    def values_for(self, action: str, usual: Mapping[str, object] | Fields) -> Fields:
        """Return what a form shows: what was typed if it was just refused, and else its usual values."""
        if (setback := self.visit.setback) and setback.action == f"{self.shown.id}/{action}":
            return setback.sent
        return usual if isinstance(usual, Fields) else Fields.of(usual)

    def finished(self, reference: str) -> tuple[InboxEntry, Notice] | None:
        """Return the turn of one of the visitor's actions, by the reference that its redirect carried."""
        chat_id, _, key = reference.partition("-")
        holder = next((agenda for agenda in self.visitor.agendas if str(agenda.id) == chat_id), None)
        entry = inbox.with_key(self.tx, holder.chat, f"page {key}") if holder else None
        return (entry, Notice.model_validate(entry.progress)) if entry else None

    def sections(self, screen: str) -> list[screens.Link]:
        return screens.sections(self, screen)

    def fragment(self, template: str, /, **values: object) -> Markup:
        """Render a part of a page."""
        return Markup(templating.render(template, self.say, self.base, {"page": self} | values))

    def render(self, template: str, /, **values: object) -> HTMLResponse:
        finished = self.finished(self.query.text("done")) if "done" in self.query else None
        frame = {"page": self, "notice": finished and finished[1], "menu": screens.menu(self)}
        return HTMLResponse(templating.render(template, self.say, self.base, frame | values))


class Form(Page):
    """An action's page. It has the fields that were sent, and a turn in which to run operations."""

    context: ChatContext

    def __init__(self, visit: Visit, shown: OpenAgenda, context: ChatContext, fields: Fields) -> None:
        super().__init__(visit, shown, context)
        self.fields = fields

    def note(self, text: Markup) -> None:
        """Add a line to the confirmation, such as a warning."""
        self.context.extras.notes.append(text)

    def onward(self, usual: str) -> str:
        """Return where the form leads once it is saved: to the page from which it was opened."""
        return self.url_within_app(self.fields.text("back")) if "back" in self.fields else self.url(usual)

    def hand_to_chat(self, text: str = "", button: str | None = None) -> None:
        """Have the chat go on as if the person had written or pressed this there."""
        context = self.context
        sent = context.incoming.model_copy(
            update={"key": f"{context.entry.key} handed", "text": text, "button": button}
        )
        inbox.add(self.tx, sent.as_entry(context.home, self.now))

    def confirm(self, title: str, text: Markup, yes: str, style: str = "primary") -> None:
        """Ask before going on. If the question has changed by the time of the answer, it is asked again."""
        fingerprint = digest(f"{title}\n{text}")
        if fingerprint not in (given := self.fields.texts("confirmed")):
            raise Question(title, text, [Choice(yes, {"confirmed": [*given, fingerprint]}, style)])

    def changes(self, current: Fields, labels: Mapping[str, str], words: Mapping[str, str] | None = None) -> set[str]:
        """Return which of the labelled fields the person has changed. Refuse if someone else has changed any.

        The form must be drawn with `guarded=true`, and `current` be what it would show now. `words` names the values
        of choices, by keys such as "repeat=weekly".
        """
        seen = Fields.parse(self.fields.text("seen"))

        def differing(other: Fields) -> set[str]:
            return {name for name in labels if sorted(other.texts(name)) != sorted(seen.texts(name))}

        def shown(fields: Fields, name: str) -> str:
            known = {f"{name}=on": "✓", **(words or {})}
            return ", ".join(known.get(f"{name}={text}", text) for text in fields.texts(name)) or "–"

        ours, theirs = differing(self.fields), differing(current)
        if not theirs:
            return ours
        differences = [Difference(labels[n], shown(seen, n), shown(current, n)) for n in labels if n in theirs]
        taken_over: dict[str, object] = {name: current.texts(name) for name in theirs - ours}
        raise Stale(differences, self.fields.replacing(taken_over | {"seen": None}))
