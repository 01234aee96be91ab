"""The app's screens, and the menu that leads to them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from scheduler.agenda.permissions import Permission

if TYPE_CHECKING:
    from bot.pages.page import Page


@dataclass(frozen=True)
class Screen:
    """A main page, or with a path below that of one, a section of it."""

    path: str
    title: str  # not yet translated
    icon: str
    needs: Permission
    position: int | None  # among the tabs or the sections; None keeps it out
    is_personal: bool = False  # It is about the visitor, so it opens in their own agenda wherever they are.
    is_start: "Callable[[Page], bool] | None" = None  # whether the app opens with it, and not with the first tab


@dataclass(frozen=True)
class Link:
    title: str
    icon: str
    url: str
    is_current: bool
    colour: int = 0


@dataclass(frozen=True)
class Menu:
    tabs: list[Link]
    agendas: list[Link]
    settings: Link


SCREENS: dict[str, Screen] = {}


def add(screen: Screen) -> None:
    SCREENS[screen.path] = screen


def sections(page: "Page", screen: str) -> list[Link]:
    """Return the links to the parts of a screen that the visitor may open. Any feature can add one."""
    parts = [part for part in SCREENS.values() if part.path.startswith(f"{screen}/")]
    current = page.visit.address.partition("?")[0].partition("/")[2]
    shown = [
        part for part in sorted(parts, key=_order) if page.may(part.needs) and (page.is_home or not part.is_personal)
    ]
    return [Link(page.say.label(s.title), s.icon, page.url(s.path), s.path == current) for s in shown]


def start_of(page: "Page") -> str:
    """Return the address at which the visitor begins in this agenda."""
    chosen = (s for s in SCREENS.values() if page.is_home and s.is_start and page.may(s.needs) and s.is_start(page))
    if screen := next(chosen, None) or next((s for s in _tabs() if page.may(s.needs)), None):
        return page.url(screen.path)
    return page.url("settings")


def menu(page: "Page") -> Menu:
    home, current = page.of(page.visitor.home), page.visit.address.partition("?")[0].split("/")[1]
    if current not in SCREENS:  # An item's form belongs to the screen from which it was opened.
        current = page.query.text("back").partition("?")[0].partition("/")[2].partition("/")[0]
    tabs = []
    for screen in _tabs():
        where = page if page.may(screen.needs) and not screen.is_personal else home
        if where.may(screen.needs):
            tabs.append(Link(page.say.label(screen.title), screen.icon, where.url(screen.path), screen.path == current))
    agendas, stays = [], SCREENS.get(current)
    for agenda in page.visitor.agendas:
        path = stays.path if stays and not stays.is_personal and agenda.allows(stays.needs) else ""
        icon = "people" if agenda.chat.is_group else "person"
        agendas.append(Link(agenda.name, icon, f"{page.base}/{agenda.id}/{path}", agenda is page.shown, agenda.colour))
    settings = (page if page.may(Permission.CHANGE_SETTINGS) else home).url("settings")
    if page.shown.watch:  # A managed person's own settings are not the manager's to change.
        settings = home.url(f"family/{page.shown.watch.id}")
    return Menu(tabs, agendas, Link(page.say.label("Settings"), "settings", settings, current == "settings"))


def _tabs() -> list[Screen]:
    return sorted((screen for screen in SCREENS.values() if screen.position and "/" not in screen.path), key=_order)


def _order(screen: Screen) -> int:
    return screen.position or 0
