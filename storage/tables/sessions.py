"""The browsers that are signed in to the web app."""

from datetime import datetime

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from storage.tables.base import NEVER_REUSE_IDS, Base, ChatId


class AppSession(Base):
    """A person's session in one browser. It begins as a link, and only the digests of link and cookie are kept."""

    __tablename__ = "sessions"
    __table_args__ = (Index(None, "chat_id"), Index(None, "person_id"), NEVER_REUSE_IDS)

    id: Mapped[int] = mapped_column(primary_key=True, init=False)
    person_id: Mapped[int] = mapped_column(ForeignKey("people.id", ondelete="CASCADE"))
    chat_id: Mapped[ChatId]  # The person's own agenda. Erasing it ends the session.
    person_name: Mapped[str]
    used_at: Mapped[datetime]
    expires_at: Mapped[datetime]
    link_digest: Mapped[str | None] = mapped_column(default=None, unique=True)  # until the link is used
    digest: Mapped[str | None] = mapped_column(default=None, unique=True)  # from then on
    device: Mapped[str] = mapped_column(default="")
    in_telegram: Mapped[bool] = mapped_column(default=False)
