"""The link with which a notification or a mail is answered. It stands for one button of one message, for a day."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

from pydantic import BaseModel

from bot.chat.services import Services
from bot.views.messages import Button, Message
from bot.views.rendering import render
from scheduler.delivery.fallback import needs_answer
from scheduler.sync.failures import SyncFailed
from storage.database import Tx
from storage.tables import Chat, Firing, Outgoing

PATH, LIFE = "/answer", timedelta(days=1)


class AnswerLink(BaseModel):
    """The link holds this, encrypted with the installation's key, so that nobody can read or change it."""

    row_id: int
    address: str  # It ends when the channel is removed.
    button: Button
    firing_ids: list[int]
    expires_at: datetime


def render_with_link(
    services: Services, tx: Tx, chat: Chat, row: Outgoing, fired: list[Firing], now: datetime
) -> Message:
    message, root = render(services.weather, tx, chat, row, fired, now), services.settings.public_root
    # Whatever has kept it from the first channel, it is now the one message that can still get through.
    if row.platform != chat.outlets[0].platform and any(map(needs_answer, fired)):
        message = replace(message, is_urgent=True)
    if not (root and fired and message.main_action):
        return message
    link = AnswerLink(
        row_id=row.id,
        address=chat.channel_on(row.platform).address,
        button=message.main_action,
        firing_ids=[firing.id for firing in fired],
        expires_at=now + LIFE,
    )
    token = services.syncer.vault.seal(link.model_dump_json()).rstrip("=")  # Mail programs cut a link at "=".
    return replace(message, answer_url=f"{root}{PATH}/{token}")


def opened(services: Services, token: str) -> AnswerLink | None:
    with suppress(SyncFailed, ValueError):
        link = AnswerLink.model_validate_json(services.syncer.vault.open(token + "=" * (-len(token) % 4)))
        return link if services.clock.now() < link.expires_at else None
    return None
