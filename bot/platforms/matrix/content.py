"""From one of our messages to the content of a Matrix event."""

import re
from html import unescape

from markupsafe import Markup

from bot.chat.registry import COMMANDS
from bot.platforms.matrix.choices import FIELD, MAIN_REACTION, Choices
from bot.views import markup
from bot.views.messages import Message, dotted, lines, short
from bot.views.translator import Translator
from storage.tables import Json

LONG_MENU = 8  # choices, beyond which a menu points to the web app


def text_content(message: Message) -> Json:
    """Return the content for a message's text, without its choices."""
    # Element keeps a message that begins with a slash for itself.
    text = re.sub(r"(?<![\w/:.<])/(\w+)(?![\w/])", _as_typed, str(message.text))
    mentioned = [unescape(user) for user in re.findall(rf'{markup.MENTION}([^"]*)"', text)]
    return {
        "msgtype": "m.notice" if message.silent else "m.text",
        "body": markup.plain(text),
        "format": "org.matrix.custom.html",
        "formatted_body": text.replace(markup.MENTION, '<a href="https://matrix.to/#/').replace("\n", "<br>"),
        "m.mentions": {"user_ids": mentioned},  # Without it, clients would take "@room" in a title for a mention.
    }


def with_choices(
    content: Json, say: Translator, message: Message, numbers: dict[str, int], last: int, has_app: bool
) -> Json:
    """Return the content with the message's buttons in place of the choices that it has."""
    plain_end, html_end = Choices.of(content).text_ends or (None, None)
    body, html = content.get("body", "")[:plain_end], content.get("formatted_body", "")[:html_end]
    choices = Choices(
        last=last, text_ends=(len(body), len(html)), main=message.main_action and message.main_action.data
    )
    choices.by_number = {number: data for data, number in numbers.items()}
    if numbers:
        shown = Markup("<code>!{}</code> {}")
        rows = (dotted(*(shown.format(numbers[each.data], each.label) for each in row)) for row in message.buttons)
        hint = _hint(say, next(iter(numbers.values())), bool(choices.main), has_app and len(numbers) > LONG_MENU)
        listed = "\n\n" + str(lines(*rows, hint))
        body, html = body + markup.plain(listed), html + listed.replace("\n", "<br>")
    return content | {"body": body, "formatted_body": html, FIELD: choices.model_dump(mode="json", exclude_none=True)}


def as_edit(content: Json, event_id: str) -> Json:
    new = {name: value for name, value in content.items() if name != "m.relates_to"}
    return {
        "msgtype": content["msgtype"],
        "body": "* " + short(content["body"], 500),
        "m.mentions": {},
        "m.new_content": new,
        "m.relates_to": {"rel_type": "m.replace", "event_id": event_id},
    }


def in_thread(content: Json, root: str) -> Json:
    reply = {"is_falling_back": True, "m.in_reply_to": {"event_id": root}}
    return content | {"m.relates_to": {"rel_type": "m.thread", "event_id": root} | reply}


def _as_typed(found: re.Match[str]) -> str:
    return f"!{found[1]}" if found[1] in COMMANDS else found[0]


def _hint(say: Translator, first: int, has_main: bool, points_to_app: bool) -> Markup:
    typed = f"!{first}"
    return lines(
        say("<i>React with {reaction}, or type your choice, such as {typed}.</i>", reaction=MAIN_REACTION, typed=typed)
        if has_main
        else say("<i>Type your choice, such as {typed}.</i>", typed=typed),
        say("<i>This is easier in the app. {command} opens it.</i>", command="!app") if points_to_app else None,
    )
