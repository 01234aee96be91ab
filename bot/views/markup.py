"""From the model's Markdown to the little HTML that messages use, and from that to plain text."""

import html
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from markupsafe import Markup, escape

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode

PART = 3800  # UTF-16 units; Telegram's 4,096 less room for a line of ours
TAGS = {"strong": "b", "em": "i", "s": "s", "heading": "b", "blockquote": "i"}
MENTION = '<a href="account:'


def from_markdown(text: str) -> list[Markup]:
    """One or more messages. The source is split, so that no tag is."""
    from markdown_it import MarkdownIt  # Only a bot with a model needs it.
    from markdown_it.tree import SyntaxTreeNode

    markdown = MarkdownIt("commonmark", {"html": False}).enable(["strikethrough", "table"])
    rendered = (_html(SyntaxTreeNode(markdown.parse(part))).strip() for part in split(text))
    return [part for part in rendered if plain(part).strip()]


def mention(account: str, name: str) -> Markup:
    """Return a link to one of the platform's users. Each platform turns it into its own kind of mention."""
    return Markup(MENTION + '{}">{}</a>').format(account, name)


def plain(text: str) -> str:
    return html.unescape(re.sub(r"<[^>]*>", "", text))


def without_icon(text: str) -> str:
    """Return one of our own lines as plain text, without the icon that it begins with."""
    return re.sub("^[⏭⏳⏸⏹✏]\ufe0f? ", "", plain(text))


def length(text: str) -> int:
    """Count in UTF-16 units, as platforms do."""
    return len(text.encode("utf-16-le", "replace")) // 2


def split(text: str, most: int = PART) -> Iterator[str]:
    while text:
        head = text.encode("utf-16-le", "replace")[: 2 * most].decode("utf-16-le", "ignore")
        if len(head) < len(text):
            breaks = (head.rfind(mark, len(head) // 2) for mark in ("\n\n", "\n", " "))
            head = head[: next((at for at in breaks if at > 0), len(head))]
        yield head
        text = text[len(head) :].lstrip()


def _html(node: "SyntaxTreeNode") -> Markup:
    children = [_html(child) for child in node.children]
    inner = Markup().join(children)
    match node.type:
        case "root":
            return Markup("\n\n").join(children)
        case "text":
            return escape(node.content)
        case "softbreak" | "hardbreak":
            return Markup("\n")
        case "code_inline":
            return Markup("<code>{}</code>").format(node.content)
        case "fence" | "code_block":
            return Markup("<pre>{}</pre>").format(node.content.rstrip())
        case "link" if re.match(r"https?://", str(node.attrs["href"])):
            return Markup('<a href="{}">{}</a>').format(node.attrs["href"], inner)
        case "bullet_list":
            return Markup("\n").join("• " + child for child in children)
        case "ordered_list":
            return Markup("\n").join(
                f"{item.info}. " + child for item, child in zip(node.children, children, strict=True)
            )
        case "list_item" | "table" | "thead" | "tbody":
            return Markup("\n").join(children)
        case "tr":
            return Markup(" · ").join(children)
        case kind if kind in TAGS:
            return Markup("<{0}>{1}</{0}>").format(TAGS[kind], Markup("\n").join(children) if node.block else inner)
    return inner
