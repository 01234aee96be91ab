"""Jinja, with the bot's catalogues. "agenda/today.html" is `bot/features/agenda/templates/today.html`."""

from collections.abc import Mapping
from functools import cache

from jinja2 import ChoiceLoader, Environment, FileSystemLoader, PrefixLoader, StrictUndefined

from bot.pages import assets
from bot.views.translator import Translator
from scheduler.agenda.permissions import Permission


@cache
def environment() -> Environment:
    features = {folder.parent.name: FileSystemLoader(folder) for folder in assets.FEATURES.glob("*/templates")}
    loader = ChoiceLoader([FileSystemLoader(assets.FOLDER / "templates"), PrefixLoader(features)])
    jinja = Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    jinja.globals["Permission"] = Permission
    return jinja


def render(template: str, say: Translator, base: str, values: Mapping[str, object]) -> str:
    """Render a template. In it, `say` and `plural` give HTML, and `label` gives plain text for attributes."""
    shared = {"say": say, "label": say.label, "plural": say.plural, "base": base}
    return environment().get_template(template).render(shared, static=f"{base}/static/{assets.version()}", **values)
