"""An action as a turn of its own, which begins and ends in one transaction, as another program's call does."""

from contextlib import nullcontext
from http import HTTPStatus

from markupsafe import Markup
from starlette.responses import RedirectResponse, Response

from bot.chat.context import ChatContext
from bot.chat.platform import Incoming
from bot.chat.replies import reply
from bot.chat.turn import add_default_reminders, close
from bot.pages.fields import Fields
from bot.pages.outcomes import Done, Notice, Question
from bot.pages.page import Form, Visit
from bot.pages.registry import Handler, Job
from bot.pages.visitors import OpenAgenda, Visitor
from bot.views.messages import in_rows, lines
from bot.views.translator import Translator
from storage import inbox, journal
from storage.database import Tx
from storage.digests import digest
from storage.enums import InboxState, Lane
from storage.tables import Chat


class _PageContext(ChatContext):
    sends_card = False
    reader: Chat

    @property
    def say(self) -> Translator:
        return Translator.of(self.chat, self.now, reader=self.reader)


def holder_of(visitor: Visitor, shown: OpenAgenda) -> Chat:
    """Return the chat whose turn it is. A manager's turn is in their own chat, and acts in the managed one."""
    return visitor.home.chat if shown.watch else shown.chat


def take(
    tx: Tx, visit: Visit, shown: OpenAgenda, path: str, fields: Fields, handler: Handler
) -> Response | Job | Question:
    """Run an action, unless the very same form has been kept before. The holder's chat must be locked.

    If the action has made a secret, return the dialog that shows it.
    """
    chat, key = holder_of(visit.visitor, shown), digest(f"{shown.id}/{path}?{fields.encoded()}")[:32]
    if earlier := inbox.with_key(tx, chat, f"page {key}"):
        return _onward(Notice.model_validate(earlier.progress), chat, key)
    with tx.begin_nested() as turn:
        context = _begin(tx, visit, chat, f"page {key}")
        with context.acting_for(shown.watch.id) if shown.watch else nullcontext(context) as acting:
            acting.agenda.consent.fingerprints.update(fields.texts("confirmed"))
            form = Form(visit, shown, acting, fields)
            outcome = handler(form)
            if isinstance(outcome, Done) and acting.has_card:
                add_default_reminders(acting)
        if not isinstance(outcome, Done | Response):
            turn.rollback()  # The job's last step is the turn.
            return outcome
        close(context, InboxState.DONE)
        if isinstance(outcome, Response):
            return outcome
        notice = _notice(form, Done(form.say("Saved")) if outcome.secret else outcome)
        context.entry.progress = notice.model_dump(mode="json")
    if outcome.secret:
        text = form.fragment("secret.html", text=outcome.text, secret=outcome.secret)
        return Question(form.say.label("Shown only this once"), text, [])
    return _onward(notice, chat, key)


def _begin(tx: Tx, visit: Visit, chat: Chat, key: str) -> ChatContext:
    session, now = visit.visitor.session, visit.services.clock.now()
    incoming = Incoming(
        platform=chat.channel.platform,
        key=key,
        address=chat.channel.address,
        at=now,
        account="",
        person_id=session.person_id,
        person_name=session.person_name,
    )
    entry = incoming.as_entry(chat, now, lane=Lane.PAGE, state=InboxState.DONE)
    tx.add(entry)
    tx.flush()
    context = _PageContext(visit.services, tx, chat, entry)
    context.reader = visit.visitor.home.chat
    return context


def _notice(form: Form, done: Done) -> Notice:
    context, extras = form.context, form.context.extras
    if extras.buttons:  # an offer, which can wait in the chat until it is answered
        reply(context, lines(*map(Markup, extras.notes)), in_rows(extras.buttons, 2))
        extras.notes = [form.say("There is a question about this in the chat. Please answer it there.")]
    return Notice(
        location=done.go_to or form.url_within_app(form.visit.address),
        text=done.text,
        notes=extras.notes,
        agenda_id=form.shown.id,
        can_undo=journal.count_to_undo(form.tx, form.chat, context.entry.id) > 0,
    )


def _onward(notice: Notice, chat: Chat, key: str) -> Response:
    address, mark, fragment = notice.location.partition("#")
    joint = "&" if "?" in address else "?"
    return RedirectResponse(f"{address}{joint}done={chat.id}-{key}{mark}{fragment}", HTTPStatus.SEE_OTHER)
