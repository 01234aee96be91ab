"""The bot's device on Matrix. Two processes that used its keys at once would spoil them, so only one may save."""

from typing import Any

from sqlalchemy import select, update

from storage.database import Tx
from storage.tables import MatrixDevice


def hold(tx: Tx, user_id: str, holder: str) -> MatrixDevice:
    """Return the device's row, which may be empty. From now on only this holder can save it."""
    if not (device := tx.get(MatrixDevice, user_id, with_for_update=True)):
        tx.add(device := MatrixDevice(user_id=user_id, holder=holder))
    device.holder = holder
    return device


def save(tx: Tx, user_id: str, holder: str, columns: dict[str, Any]) -> bool:
    """Store the columns, and return False if another holder has taken over."""
    own = update(MatrixDevice).filter_by(user_id=user_id, holder=holder)
    return tx.scalar(own.values(columns).returning(MatrixDevice.user_id)) is not None


def login_of(tx: Tx, user_id: str) -> str | None:
    return tx.scalar(select(MatrixDevice.login).filter_by(user_id=user_id))


def outdate(tx: Tx) -> None:
    """Note that a backup has brought back keys which others have moved on from, and a position that was read past."""
    tx.execute(update(MatrixDevice).values(is_outdated=True, position={}))
