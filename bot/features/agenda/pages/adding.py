"""The line that adds anything in words. What it shows first is drawn from the very rows that it would keep."""

import re
from dataclasses import replace
from datetime import timedelta

from markupsafe import Markup

from bot.chat.turn import add_default_reminders
from bot.features.agenda.pages.kinds import KIND_PAGES, KindPages, NeedsDetails
from bot.pages.fields import required
from bot.pages.outcomes import Choice, Done, Question
from bot.pages.page import Form
from bot.pages.registry import action
from bot.views import refusals
from bot.views.messages import bold, first_few, short
from scheduler import phrases
from scheduler.agenda import overview, texts
from scheduler.agenda.kinds import KINDS
from scheduler.agenda.permissions import Permission
from scheduler.family.phrases import addressed
from storage.digests import digest
from storage.tables import Item

READING_HOLDS = timedelta(minutes=15)  # For so long, "in an hour" means the time that was shown.


@action("add", Permission.OPEN_ITEM)
def add(form: Form) -> Done:
    say, words = form.say, texts.required(required("words", form.fields.text))
    read_at = form.fields.moment("at")
    is_recent = read_at and timedelta() <= form.now - read_at <= READING_HOLDS
    form.context.asked_at = read_at if read_at and is_recent else form.now.replace(microsecond=0)
    kinds = sorted((k for k in KIND_PAGES.values() if form.may(KINDS[k.kind].permission)), key=lambda k: k.position)
    named = (kind for kind in kinds if kind.kind == form.fields.text("kind"))
    chosen = next(named, None) or _likeliest(form, kinds, words)
    tabs = [
        Choice(say.label(kind.name), {"kind": kind.kind, "confirmed": None}, "primary" if kind is chosen else "")
        for kind in kinds
    ]
    if "kind" not in form.fields and not phrases.may_be_new_entry(words, say.spoken):
        why = say("This line only adds something new. To change an entry, tap it. To add this anyway, choose its kind.")
        raise Question(short(words, 80), why, [], [replace(tab, style="") for tab in tabs])
    try:
        added = chosen.add(form, words)
    except (NeedsDetails, *refusals.REFUSALS) as lack:
        title = lack.title if isinstance(lack, NeedsDetails) else words
        why = lack.why if isinstance(lack, NeedsDetails) else refusals.explain(say, lack)
        link = chosen.new_url(form, title=title, words=words, back=form.visit.address)
        to_form = Choice(say.label("Open the form"), style="primary", link=link)
        raise Question(short(title or words, 80), why, [to_form], tabs) from None
    add_default_reminders(form.context)
    form.tx.flush()
    preview, extras = _preview(form, added), form.context.extras
    extras.notes, extras.buttons = [], []
    if (fingerprint := digest(preview)) not in form.fields.texts("confirmed"):
        answer = {"kind": chosen.kind, "at": form.context.asked_at, "confirmed": fingerprint}
        title = (
            say.label("Save this in “{name}”?", name=form.shown.name)
            if form.visitor.agendas[1:]
            else say.label("Save this?")
        )
        raise Question(title, preview, [Choice(say.label("Save"), answer, "primary"), *_for_others(form, words)], tabs)
    return Done(say("Saved: {title}", title=bold(first_few([short(item.title, 60) for item in added], 3))))


def clashes(form: Form, item: Item) -> list[Markup]:
    """Return a warning for each appointment that the item overlaps, and that the visitor may see."""
    say, found = form.say, overview.clashes(form.tx, form.chat, item, form.now)
    return [
        say("⚠️ Clashes with {title} ({when})", title=short(other.title, 60), when=say.moment(other.start))
        for other in found
        if not form.agenda.hides(other.item)
    ]


def _for_others(form: Form, words: str) -> list[Choice]:
    """Offer the agenda of each managed person whom the words name."""
    choices = []
    for other in (agenda for agenda in form.visitor.agendas if agenda.watch and agenda is not form.shown):
        if re.search(rf"(?i)\b{re.escape(other.name)}\b", words):
            said = addressed(words, [other.name])
            fields = {"words": said.rest if said else words, "kind": None, "confirmed": None}
            choices.append(Choice(form.say.label("👤 For {name}", name=other.name), fields, action=f"{other.id}/add"))
    return choices


def _likeliest(form: Form, kinds: list[KindPages], words: str) -> KindPages:
    """Words that ask for no kind and name no time are something to be done some day."""
    meant = (kind for kind in kinds if kind.is_meant(form, words))
    return next(meant, None) or next(kind for kind in kinds if KINDS[kind.kind].stays_until_done)


def _preview(form: Form, added: list[Item]) -> Markup:
    notes = [*map(Markup, form.context.extras.notes), *(note for item in added for note in clashes(form, item))]
    facts = [(item.title, KIND_PAGES[item.kind].facts(form.say, item)) for item in added]
    return form.fragment("agenda/preview.html", facts=facts, notes=notes)
