"""Settings in the web app, and erasing everything."""

from functools import cache, partial
from zoneinfo import available_timezones

from starlette.responses import HTMLResponse, Response

from bot.features.settings import tools
from bot.features.settings.commands import privacy
from bot.pages import screens
from bot.pages.fields import Fields
from bot.pages.outcomes import Done, Problem
from bot.pages.page import Form, Page
from bot.pages.registry import action, page
from bot.pages.screens import Screen
from bot.views import items
from bot.views.languages import LOCALES, name_of
from bot.views.settings import LABELS, confirmation
from bot.views.translator import N_, Translator
from scheduler.agenda import preferences
from scheduler.agenda.limits import Refused
from scheduler.agenda.permissions import Permission
from scheduler.phrases import Unreadable
from storage.enums import DayPart, Setting

USUAL_LEADS = 0, 10, 15, 30, 60, 120, 24 * 60
# These have several fields in the form. Each of the others has one, under its own name.
PARTS = {Setting.QUIET: (["quiet_from", "quiet_until"], "-"), Setting.DAY_PARTS: ([*map(str, DayPart)], " ")}

screens.add(Screen("settings", N_("Settings"), "settings", Permission.USE_APP, position=None))
screens.add(Screen("settings/data", N_("Export and erase"), "download", Permission.ERASE, position=9))


@page("settings", Permission.USE_APP)
def settings(page: Page) -> Response:
    say, values = page.say, _values(page)
    leads = sorted({*USUAL_LEADS, *values.numbers(Setting.LEAD)})
    return page.render(
        "settings/settings.html",
        values=values,
        labels=_labels(page),
        languages={locale: name_of(locale) for locale in LOCALES},
        zones={zone: zone.replace("_", " ") for zone in sorted({*_zones(), page.chat.zone or ""})},
        leads={"": say.label("off"), **{str(minutes): items.lead(say, minutes) for minutes in leads}},
    )


@action("settings", Permission.CHANGE_SETTINGS)
def save(form: Form) -> Done:
    changed, context = form.changes(_values(form), _labels(form)), form.context
    chosen = [setting for setting in Setting if changed.intersection(_fields_of(setting))]
    for setting in chosen:
        _apply(form, setting)
    if "simple" in changed:
        preferences.choose_start_page(form.agenda, "simple" in form.fields)
    if Setting.LANGUAGE in chosen:
        form.visit.afterwards["menu"] = partial(
            context.platform.show_menu, context.incoming.address, form.chat.language
        )
    say = context.say  # The language may just have changed.
    if len(chosen) == 1:
        return Done(confirmation(form.tx, say, form.chat, chosen[0]))
    return Done(say("Saved") if changed else say("Nothing was changed."))


@page("settings/data", Permission.ERASE)
def data(page: Page) -> Response:
    return page.render("settings/data.html")


@action("settings/erase", Permission.ERASE)
def erase(form: Form) -> Response:
    say = form.say
    form.confirm(form.shown.name, privacy.warning(form.context), say.label("🗑 Erase everything"), "danger")
    farewell = form.fragment(
        "refusal.html", text=say("Everything of this chat is erased."), leads_home=not form.is_home
    )
    privacy.erase_chat(form.context)
    return HTMLResponse(farewell)


def _apply(form: Form, setting: Setting) -> None:
    names, joint = _fields_of(setting), PARTS[setting][1] if setting in PARTS else ""
    try:
        tools.apply(form.context, setting, joint.join(filter(None, map(form.fields.text, names))) or tools.OFF)
    except (Refused, Unreadable):
        words = form.say(
            "I cannot use that for “{setting}”. Nothing was saved.", setting=form.say.label(LABELS[setting])
        )
        raise Problem(words, names[0]) from None


def _fields_of(setting: Setting) -> list[str]:
    return PARTS[setting][0] if setting in PARTS else [setting]


def _values(page: Page) -> Fields:
    values: dict[str, object] = {"simple": page.is_home and page.chat.starts_simple}
    for setting in Setting:
        text = tools.as_text(page.context, setting) or ""
        values |= zip(_fields_of(setting), text.split(PARTS[setting][1]) if setting in PARTS else [text], strict=False)
    if not page.is_home:  # The page itself is in the visitor's language and on their clock.
        own = Translator.of(page.chat, page.now)
        values |= {Setting.LANGUAGE: own.locale, Setting.CLOCK: "12" if own.twelve_hours else "24"}
    return Fields.of(values)


def _labels(page: Page) -> dict[str, str]:
    labels = {name: page.say.label(LABELS[setting]) for setting in Setting for name in _fields_of(setting)}
    return labels | {"simple": page.say.label("Open the app with the simple view")}


@cache
def _zones() -> list[str]:
    return [zone for zone in available_timezones() if zone == "UTC" or ("/" in zone and not zone.startswith("Etc/"))]
