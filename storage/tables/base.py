"""What all tables share."""

from datetime import UTC, datetime
from enum import StrEnum
from typing import Annotated, Any, ClassVar

from sqlalchemy import (
    JSON,
    BigInteger,
    DateTime,
    Dialect,
    ForeignKey,
    Integer,
    MetaData,
    Text,
    TypeDecorator,
)
from sqlalchemy.orm import DeclarativeBase, MappedAsDataclass, mapped_column

from storage.enums import (
    CalendarKind,
    FiringState,
    Hold,
    InboxState,
    ItemKind,
    Lane,
    OutboxKind,
    OutboxState,
    Setting,
    Trouble,
)

Json = dict[str, Any]


class Instant(TypeDecorator[datetime]):
    """An aware datetime, kept as UTC, so that neither database nor server zone has a say."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Named(TypeDecorator[StrEnum]):
    """A member of an enum, kept as text, so that a new member needs no migration."""

    impl = Text
    cache_ok = True

    def __init__(self, members: type[StrEnum]) -> None:
        super().__init__()
        self.members = members

    def process_bind_param(self, value: StrEnum | None, dialect: Dialect) -> str | None:
        return value and str(value)

    def process_result_value(self, value: str | None, dialect: Dialect) -> StrEnum | None:
        return self.members(value) if value else None


class Base(MappedAsDataclass, DeclarativeBase, kw_only=True, eq=False, repr=False):
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        int: BigInteger().with_variant(Integer, "sqlite"),
        str: Text,
        datetime: Instant,
        Json: JSON(none_as_null=True),
        list[str]: JSON,
        **{kind: Named(kind) for kind in (CalendarKind, Hold, Trouble)},
        **{kind: Named(kind) for kind in (FiringState, InboxState, ItemKind, Lane, OutboxKind, OutboxState, Setting)},
    }


# Without it SQLite reuses ids, and an old button could hit a new row.
NEVER_REUSE_IDS = {"sqlite_autoincrement": True}
ChatId = Annotated[int, mapped_column(ForeignKey("chats.id", ondelete="CASCADE"))]
