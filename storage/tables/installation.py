"""What belongs to the installation as a whole: its keys, its restores, what waits after one, and when it ran."""

from datetime import datetime
from enum import StrEnum, auto

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from storage.tables.base import NEVER_REUSE_IDS, Base, Json, Named


class KeyCopy(Base):
    """The installation's key, encrypted with the bot's token, for a process that has that token and no key file."""

    __tablename__ = "key_copies"

    token_digest: Mapped[str] = mapped_column(primary_key=True)
    key_digest: Mapped[str]
    sealed: Mapped[str]


class MatrixDevice(Base):
    """The bot's device on Matrix. Its login and its keys are encrypted with the installation's key."""

    __tablename__ = "matrix_devices"

    user_id: Mapped[str] = mapped_column(primary_key=True)
    holder: Mapped[str]  # It is random, and known only to the process that has opened the device last.
    login: Mapped[str | None] = mapped_column(default=None)
    keys: Mapped[str | None] = mapped_column(default=None)
    position: Mapped[Json] = mapped_column(default_factory=dict)
    is_outdated: Mapped[bool] = mapped_column(default=False)  # The device has been used since this was saved.


class Lifesign(Base):
    """When a process last fired the reminders of a platform."""

    __tablename__ = "lifesigns"

    platform: Mapped[str] = mapped_column(primary_key=True)
    at: Mapped[datetime]


class RestoreKind(StrEnum):
    INFORMED = auto()  # the replaced database showed what had happened since the backup
    BLIND = auto()  # nothing showed that
    MOVE = auto()  # nothing had happened, since the backup was made for this


class Restore(Base):
    __tablename__ = "restores"

    id: Mapped[str] = mapped_column(primary_key=True)  # random, so that two databases can compare their histories
    kind: Mapped[RestoreKind] = mapped_column(Named(RestoreKind))
    backup_at: Mapped[datetime]
    restored_at: Mapped[datetime]
    told_platforms: Mapped[list[str]] = mapped_column(default_factory=list)


class Suspension(Base):
    """A person, grant, watch or feed that a backup brought back, and that does not work until the owner confirms it."""

    __tablename__ = "suspensions"
    __table_args__ = (NEVER_REUSE_IDS,)

    id: Mapped[int] = mapped_column(primary_key=True, init=False)
    person_id: Mapped[int | None] = mapped_column(
        ForeignKey("people.id", ondelete="CASCADE"), unique=True, default=None
    )
    grant_id: Mapped[int | None] = mapped_column(ForeignKey("grants.id", ondelete="CASCADE"), unique=True, default=None)
    watch_id: Mapped[int | None] = mapped_column(
        ForeignKey("watches.id", ondelete="CASCADE"), unique=True, default=None
    )
    feed_token: Mapped[str | None] = mapped_column(unique=True, default=None)
    manages: Mapped[bool] = mapped_column(default=False)  # the watch gets this right back when it is confirmed
