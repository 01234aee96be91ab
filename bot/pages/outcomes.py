"""How an action ends: it is done, it is refused, or it needs an answer first."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from markupsafe import Markup
from pydantic import BaseModel

from bot.pages.fields import Fields


@dataclass(frozen=True)
class Done:
    """The action's writes are kept. The page that follows confirms them, with Undo if they are in the journal."""

    text: Markup
    go_to: str | None = None  # None leads back to the page that held the form
    secret: str | None = None  # It is shown once, with the text, and is never stored.


class Notice(BaseModel):
    """What an action's turn keeps: for the page that follows, and for when the same form is sent again."""

    location: str
    text: str  # HTML
    notes: list[str]  # likewise
    agenda_id: int
    can_undo: bool


class Problem(Exception):
    """Nothing is kept. The form is shown again with what was typed, and with these words."""

    def __init__(self, text: Markup, field: str = "") -> None:
        self.text, self.field = text, field


@dataclass(frozen=True)
class Difference:
    label: str
    was: str
    now: str


class Stale(Exception):
    """Someone has changed what the form showed. `merged` has their values, except where the person typed their own."""

    def __init__(self, differences: Sequence[Difference], merged: Fields) -> None:
        self.differences, self.merged = differences, merged


@dataclass(frozen=True)
class Choice:
    """A button that sends the same form again, with these fields replaced."""

    label: str
    fields: Mapping[str, object] = field(default_factory=dict)
    style: str = ""  # "primary", "danger" or nothing
    link: str | None = None  # It leads there, and sends nothing.
    action: str | None = None  # It sends the form to this action, such as "12/add".


class Question(Exception):
    """Nothing is kept. A dialog over the form's page asks the person, and also lets them cancel."""

    def __init__(self, title: str, text: Markup, choices: Sequence[Choice], tabs: Sequence[Choice] = ()) -> None:
        self.title, self.text, self.choices, self.tabs = title, text, choices, tabs


@dataclass(frozen=True)
class Setback:
    """A form that was sent and not kept, as the page that held it needs it."""

    action: str
    sent: Fields
    problem: Problem | None = None
    differences: Sequence[Difference] = ()
    question: Question | None = None
