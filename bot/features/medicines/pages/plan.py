"""The plan as a grid of medicine, time and weekday, with stock and pauses."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, datetime, time
from itertools import islice, takewhile

from markupsafe import Markup
from starlette.responses import Response

from bot.features.agenda.pages.rows import midnight
from bot.features.medicines.commands.plans import medicine
from bot.features.medicines.typed_plan import count_in
from bot.features.medicines.views import plans
from bot.features.medicines.views import stock as stock_views
from bot.pages import screens
from bot.pages.fields import required
from bot.pages.outcomes import Done, Problem
from bot.pages.page import Form, Page
from bot.pages.registry import action, page
from bot.pages.screens import Screen
from bot.tools.context import ToolError
from bot.views.items import zone_name
from bot.views.messages import bold, first_few, short
from bot.views.translator import N_, Translator
from scheduler.agenda.next_due import DAY, TICK
from scheduler.agenda.permissions import Permission
from scheduler.medicines import editing, operations, queries, revisions, stock, timeline
from scheduler.medicines.plan import PIECE, Dosage, Plan, plan_of
from scheduler.medicines.queries import Standing
from storage.tables import Item

DAYS, MOST_TIMES = 7, 8
FRACTIONS = {0.25: "¼", 0.5: "½", 0.75: "¾", 1.5: "1½"}

screens.add(Screen("medicines", N_("Medicines"), "pill", Permission.OPEN_ITEM, position=4))


@dataclass(frozen=True)
class Cell:
    figure: str
    title: str  # the dose in full


@dataclass(frozen=True)
class Card:
    """One medicine on the plan."""

    standing: Standing
    words: list[Markup]
    grid: dict[time, dict[date, Cell]]
    waits: Markup
    stock: Markup | None
    has_pause: bool
    is_as_needed: bool


@page("medicines", Permission.OPEN_ITEM)
def plan(page: Page) -> Response:
    known, zone = queries.current(page.tx, page.chat, page.now), page.say.zone
    is_away = any(editing.keeps_other_time(plan_of(item), zone, page.now) for item in known)
    return page.render(
        "medicines/plan.html",
        cards=[card_of(page, item) for item in known],
        days=coming_days(page),
        local_place=zone_name(zone.key) if is_away else None,
    )


def coming_days(page: Page) -> list[date]:
    return [page.say.now.date() + number * DAY for number in range(DAYS)]


def card_of(page: Page, item: Item) -> Card:
    say, standing = page.say, queries.standing_of(page.tx, item, page.now)
    plan = standing.medicine.plan
    period = plan.period_near(page.now)
    return Card(
        standing=standing,
        words=[Markup(line.removeprefix("▫️ ")) for line in plans.coming(say, plan)],
        grid={} if period and period.counts_from_last_dose else _grid(say, plan, midnight(page, say.now.date())),
        waits=plans.waits(say, standing),
        stock=stock_views.level(say, standing.stock) if standing.stock else None,
        has_pause=any(pause.lasts_beyond(page.now + TICK) for pause in plan.pauses),
        is_as_needed=bool(period and period.as_needed),
    )


@page("medicines/pause", Permission.CHANGE_MEDICINES)
def pause_form(page: Page) -> Response:
    known = {item.id: item.title for item in queries.current(page.tx, page.chat, page.now)}
    chosen = page.query.numbers("item") or list(known)
    return page.render("medicines/pause.html", known=known, usual={"item": chosen, "first": page.query.day("first")})


@action("medicines/pause", Permission.CHANGE_MEDICINES)
def pause(form: Form) -> Done:
    """Both days are included. Without a first day it begins now, and without a last one it has no end."""
    first, last = form.fields.day("first"), form.fields.day("last")
    since = midnight(form, first) if first else form.now + TICK
    until = midnight(form, last + DAY) if last else None
    if not (chosen := [medicine(form.context, item_id) for item_id in form.fields.numbers("item")]):
        raise Problem(form.say("Please choose at least one medicine."))
    if until and until <= since:
        raise Problem(form.say("The end is before the start."), "last")
    operations.pause(form.agenda, chosen, since, until, form.fields.text("reason"))
    return saved(form, chosen, form.onward("medicines"))


@action("medicines/{item_id}/resume", Permission.CHANGE_MEDICINES)
def resume(form: Form, item_id: int) -> Done:
    operations.resume(form.agenda, chosen := [medicine(form.context, item_id)])
    return saved(form, chosen)


@action("medicines/local-time", Permission.CHANGE_MEDICINES)
def move_to_local_time(form: Form) -> Done:
    revisions.revise(form.agenda, operations.moved_to_local_time(form.agenda))
    return Done(form.say("Saved"))


@action("medicines/{item_id}/stock", Permission.CHANGE_MEDICINES)
def change_stock(form: Form, item_id: int) -> Done:
    item = medicine(form.context, item_id)
    try:
        _, quantity = count_in(form.context, required("count", form.fields.text))
    except ToolError:
        raise Problem(form.say("Write a number, such as “30” or “100 ml”."), "count") from None
    (stock.recount if "is_total" in form.fields else stock.refill)(form.agenda, item, quantity)
    if level := stock.level_of(form.tx, item, form.now):
        form.note(stock_views.level(form.say, level))
    return saved(form, [item])


def saved(form: Form, medicines: list[Item], go_to: str | None = None) -> Done:
    if not form.agenda.written:
        return Done(form.say("That is how it is already."), go_to)
    return Done(form.say("Saved: {title}", title=bold(first_few([short(m.title, 40) for m in medicines], 3))), go_to)


def _grid(say: Translator, plan: Plan, since: datetime) -> dict[time, dict[date, Cell]]:
    """Return the doses that the coming days really have, so that pauses and changes show. Too many give no grid."""
    coming = takewhile(lambda dose: dose.at < since + DAYS * DAY, timeline.doses_after(plan, since - TICK))
    doses = {dose: timeline.dosage_of(plan, dose) or Dosage() for dose in islice(coming, DAYS * MOST_TIMES + 1)}
    has_strengths = len({dosage.strength for dosage in doses.values()}) > 1
    grid: dict[time, dict[date, Cell]] = defaultdict(dict)
    for dose, dosage in doses.items():
        local = dose.at.astimezone(say.zone)
        grid[local.time()][local.date()] = Cell(_figure(say, dosage, has_strengths), dose.title)
    return dict(sorted(grid.items())) if len(grid) <= MOST_TIMES else {}


def _figure(say: Translator, dosage: Dosage, with_strength: bool) -> str:
    """Return what tells a dose from the others of its medicine, in as few signs as will do."""
    number = dosage.quantities.get(PIECE, 0) if len(dosage.quantities) != 1 else next(iter(dosage.quantities.values()))
    amount = (FRACTIONS.get(number) or say.number(number) if number else dosage.amount) if dosage.amount else ""
    return " × ".join(filter(None, [dosage.strength if with_strength else "", amount])) or "●"
