"""A message that goes out, and the pieces that its text is put together from."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from markupsafe import Markup
from pydantic import BaseModel


class Button(BaseModel):
    label: str
    data: str


Rows = Sequence[Sequence[Button]]


@dataclass(frozen=True)
class Message:
    """`text` is HTML with the few tags that Telegram knows. Markup escapes whatever is put into it."""

    text: Markup
    buttons: Rows = ()
    silent: bool = False
    file: tuple[str, bytes] | None = None
    photo: bytes | None = None  # a PNG, with `text` as its caption; where it cannot be shown, the text goes alone
    only_buttons: bool = False  # an edit that leaves the text alone
    deletes: bool = False  # the message that it would edit
    is_plain: bool = False  # sent without formatting, after that was refused
    page: Button | None = None  # It opens the web app, on a platform that can show the app and sign the person in.
    locale: str = "en"  # for the words that a platform adds
    is_urgent: bool = False  # It needs an answer, and has not had one on an earlier channel.
    answer_url: str | None = None  # It takes the main action, on a channel where nobody can write back.

    @property
    def main_action(self) -> Button | None:
        """The first button, if it says yes to the whole message and is not one tick among several."""
        buttons = [button for row in self.buttons for button in row]
        actions = [re.sub(r"[0-9]+", "", button.data) for button in buttons]
        return buttons[0] if buttons and buttons[0].label.startswith("✅") and actions.count(actions[0]) == 1 else None


def button(label: str, action: str, *arguments: object) -> Button:
    return Button(label=label, data=":".join([action, *map(str, arguments)]))


def in_rows(buttons: Sequence[Button], width: int) -> list[list[Button]]:
    return [list(buttons[start : start + width]) for start in range(0, len(buttons), width)]


def lines(*parts: str | None) -> Markup:
    return Markup("\n").join(filter(None, parts))


def paragraphs(parts: Iterable[str | None]) -> Markup:
    return Markup("\n\n").join(filter(None, parts))


def dotted(*parts: str | None) -> Markup:
    return Markup(" · ").join(filter(None, parts))


def bold(text: str) -> Markup:
    return Markup("<b>{}</b>").format(text)


def quiet(text: str) -> Markup:
    return Markup("<i>{}</i>").format(text)


def quoted(text: str) -> Markup:
    """A model's own words, set apart from the bot's."""
    return Markup("<blockquote>💬 {}</blockquote>").format(text)


def first_few(titles: Sequence[str], most: int = 10) -> str:
    """The titles in one line, with "…" for those past `most`."""
    return ", ".join([*titles[:most], "…"] if len(titles) > most else titles)


def short(text: str, most: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"
