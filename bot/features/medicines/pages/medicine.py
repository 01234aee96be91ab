"""One medicine: adding it, changing its plan, and ending it."""

from dataclasses import replace

from markupsafe import Markup
from starlette.responses import Response

from bot.features.agenda.pages.kinds import KIND_PAGES, KindPages, NeedsDetails
from bot.features.medicines.commands.plans import medicine
from bot.features.medicines.pages import plan_fields
from bot.features.medicines.pages.plan import card_of, coming_days, saved
from bot.features.medicines.tools import clock_of
from bot.features.medicines.views import plans
from bot.pages.fields import Fields
from bot.pages.outcomes import Done
from bot.pages.page import Form, Page
from bot.pages.registry import action, page
from bot.tools.context import NeedsZone
from bot.views.messages import bold, lines, short
from bot.views.translator import N_, Translator
from scheduler.agenda.limits import INSIST_MINUTES
from scheduler.agenda.permissions import Permission
from scheduler.medicines import operations, queries
from scheduler.medicines.phrases.prescriptions import announces_medicine, read_prescription
from scheduler.medicines.plan import medicine_of, plan_of
from scheduler.medicines.prescription import Prescription
from storage.enums import ItemKind
from storage.tables import Item

DETAILS = {
    "purpose": N_("What it is for"),
    "instructions": N_("Instructions"),
    "insist": N_("Remind again until it is done"),
}


class MedicinePages(KindPages):
    kind, name, icon, position, has_own_form = ItemKind.MEDICINE, N_("Medicine"), "pill", 3, True

    def url(self, page: Page, item: Item, **query: object) -> str:
        return page.url(f"medicines/{item.id}")

    def new_url(self, page: Page, words: str = "", **query: object) -> str:
        return page.url("medicines/new", name=query.get("title"), line=words)

    def is_meant(self, form: Form, words: str) -> bool:
        line = read_prescription(words, clock_of(form.context), form.say.spoken)
        is_single = line.prescription.when and not line.prescription.when.rules
        return announces_medicine(words, form.say.spoken) or (line.has_dosage and not (is_single or line.unread))

    def add(self, form: Form, words: str) -> list[Item]:
        line = read_prescription(words, clock_of(form.context), form.say.spoken)
        if not line.is_whole:
            raise NeedsDetails(
                line.prescription.name,
                form.say("I need both the days and the times of day, such as “every day at 8:00 and 20:00”."),
            )
        if not form.chat.zone:
            raise NeedsZone
        return [_add(form, line.prescription)]

    def facts(self, say: Translator, item: Item) -> list[tuple[str, str]]:
        first = queries.next_dose(item)
        facts: list[tuple[str, str]] = [("pill", line.removeprefix("▫️ ")) for line in plans.coming(say, plan_of(item))]
        facts += [("note", text) for text in (medicine_of(item).purpose, item.notes) if text]
        return [*facts, ("bell", say("Next dose: {time}", time=say.moment(first.at)))] if first else facts


KIND_PAGES[ItemKind.MEDICINE] = MedicinePages()


@page("medicines/new", Permission.CHANGE_MEDICINES)
def new(page: Page) -> Response:
    typed = {"name": page.query.text("name"), "line": page.query.text("line")}
    mode = {"mode": plan_fields.IN_WORDS} if typed["line"] else {}
    return _plan_form(page, None, Fields.of({**plan_fields.blank(page), **typed, **mode}))


@page("medicines/{item_id}", Permission.OPEN_ITEM)
def show(page: Page, item_id: int) -> Response:
    item = medicine(page.context, item_id)
    return page.render(
        "medicines/medicine.html", item=item, card=card_of(page, item), days=coming_days(page), details=_details(item)
    )


@page("medicines/{item_id}/plan", Permission.CHANGE_MEDICINES)
def edit(page: Page, item_id: int) -> Response:
    item = medicine(page.context, item_id)
    return _plan_form(page, item, plan_fields.values_of(page, plan_of(item)))


@action("medicines/new", Permission.CHANGE_MEDICINES)
def create(form: Form) -> Done:
    say, given = form.say, plan_fields.prescription_in(form)
    typed = {name: form.fields.text(name) for name in ("purpose", "instructions") if name in form.fields}
    item = _add(form, replace(given, particulars=given.particulars.model_copy(update=typed)))
    facts, extras = KIND_PAGES[item.kind].facts(say, item), form.context.extras
    preview = form.fragment("agenda/preview.html", facts=[(item.title, facts)], notes=[*map(Markup, extras.notes)])
    extras.notes.clear()
    form.confirm(say.label("Save this?"), preview, say.label("Save"))
    return saved(form, [item], form.url(f"medicines/{item.id}"))


@action("medicines/{item_id}/plan", Permission.CHANGE_MEDICINES)
def change_plan(form: Form, item_id: int) -> Done:
    item = medicine(form.context, item_id)
    form.changes(plan_fields.values_of(form, plan_of(item)), {"plan": form.say.label("Plan")})
    operations.replace_plan(form.agenda, item, plan_fields.prescription_in(form, plan_of(item)))
    return saved(form, [item], form.url("medicines"))


@action("medicines/{item_id}/details", Permission.CHANGE_MEDICINES)
def change_details(form: Form, item_id: int) -> Done:
    item, fields = medicine(form.context, item_id), form.fields
    changed = form.changes(_details(item), {name: form.say.label(text) for name, text in DETAILS.items()})
    if "purpose" in changed:
        operations.set_purpose(form.agenda, item, fields.text("purpose"))
    if "instructions" in changed:
        form.agenda.annotate(item, fields.text("instructions"))
    if "insist" in changed:
        form.agenda.insist(item, INSIST_MINUTES if "insist" in fields else None)
    return saved(form, [item])


@action("medicines/{item_id}/cancel", Permission.CHANGE_MEDICINES)
def cancel(form: Form, item_id: int) -> Done:
    form.agenda.cancel(item := medicine(form.context, item_id))
    return Done(form.say("🗑 Cancelled: {title}", title=bold(short(item.title, 60))), form.url("medicines"))


def _add(form: Form, given: Prescription) -> Item:
    say = form.say
    if known := queries.namesakes(form.tx, form.chat, given.name, form.now):
        warning = say("⚠️ This would ring in addition to a medicine of the same name:")
        form.note(lines(warning, *(plans.line(say, item) for item in known)))
    return operations.add_medicine(form.agenda, given)


def _details(item: Item) -> Fields:
    insists = bool(item.reminders[0].insist_minutes)
    return Fields.of({"purpose": medicine_of(item).purpose, "instructions": item.notes, "insist": insists})


def _plan_form(page: Page, item: Item | None, values: Fields) -> Response:
    gaps = plan_fields.gaps(page, values)
    return page.render("medicines/plan_form.html", item=item, values=values, gaps=gaps, rows=plan_fields.ROWS)
