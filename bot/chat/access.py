"""Who may use the bot. Closed, unless the operator or the owner has let someone in."""

import re
from collections.abc import Collection
from datetime import datetime, timedelta

from bot.config.settings import MATRIX_ID, Settings
from scheduler.agenda.permissions import Role
from scheduler.family import operations as family
from storage import chats, grants, people, sessions, suspensions, watches
from storage.database import Tx
from storage.tables import AccountId, Channel, Chat, Person
from storage.tables.chats import TERMINAL

TELEGRAM, MATRIX = "telegram", "matrix"
OPERATOR = AccountId(TERMINAL, "0")  # whoever sits at the terminal
# What Telegram names as the sender for all anonymous admins, for all who write as a channel, and for itself.
SHARED_ACCOUNTS = frozenset(AccountId(TELEGRAM, number) for number in ("1087968824", "136817688", "777000"))
OWNER_LINK_LIFE, INVITATION_LIFE = timedelta(days=1), timedelta(days=7)


def telegram_account(text: str) -> AccountId | None:
    """Return the Telegram account with this id, or None if the text cannot be the id of a user."""
    return AccountId(TELEGRAM, text) if re.fullmatch(r"[1-9][0-9]{0,14}", text) else None


def matrix_account(text: str) -> AccountId | None:
    return AccountId(MATRIX, text) if re.fullmatch(MATRIX_ID, text) else None


def listed_accounts(settings: Settings) -> list[AccountId]:
    """Return the accounts that the settings name and that can let someone in. The first is the owner's."""
    named = (matrix_account(id) or AccountId(TELEGRAM, id) for id in map(str, settings.allowed_users) if id != "*")
    return [account for account in named if account not in SHARED_ACCOUNTS]


def is_listed(settings: Settings, account: AccountId) -> bool:
    """Return whether this account needs no invitation."""
    return account == OPERATOR or "*" in settings.allowed_users or account in listed_accounts(settings)


def accounts_of(tx: Tx, person_id: int | None) -> list[AccountId]:
    person = None if person_id is None else people.find(tx, person_id)
    return [account.key for account in person.accounts] if person else []


def is_allowed(tx: Tx, settings: Settings, person_id: int) -> bool:
    """Return whether the settings or the owner have let this person in."""
    if not (person := people.find(tx, person_id)):
        return False
    accounts = [account.key for account in person.accounts]
    if any(is_listed(settings, account) for account in accounts):
        return True
    return person.is_invited and SHARED_ACCOUNTS.isdisjoint(accounts) and not suspensions.has_person(tx, person_id)


def is_account_allowed(tx: Tx, settings: Settings, account: AccountId) -> bool:
    """Return whether this account may use the bot, though it may never have written."""
    if is_listed(settings, account):
        return True
    person = people.with_account(tx, account)
    return person is not None and is_allowed(tx, settings, person.id)


def is_admitted(tx: Tx, settings: Settings, chat: Chat) -> bool:
    """Return whether the person who let this chat in is still allowed."""
    return chat.admitted_by is not None and is_allowed(tx, settings, chat.admitted_by)


def admitter(tx: Tx, settings: Settings, chat: Chat, person: Person, is_person_allowed: bool) -> int | None:
    """Return the person on whose word this one may speak here, or None.

    A group's members speak on the word of whoever let the group in, and a managed guest on that of their manager.
    """
    has_sponsor = chat.admitted_by != chat.person_id and is_admitted(tx, settings, chat)
    if is_person_allowed and not (chat.is_group and has_sponsor):
        return person.id
    return chat.admitted_by if has_sponsor else None


def is_guest(chat: Chat) -> bool:
    """Return whether this is a guest's own chat. The owner has not let them in, so they spend no model calls."""
    return chat.person is not None and chat.person.is_guest


def role_of(tx: Tx, settings: Settings, chat: Chat, person_id: int) -> Role:
    """Return the role in which a person writes in this chat."""
    if chat.is_group:
        return Role.SELF if is_allowed(tx, settings, person_id) else Role.MEMBER
    if not is_guest(chat):
        return Role.SELF
    return Role.DEPENDANT if is_admitted(tx, settings, chat) else Role.GUEST


def may_watch(tx: Tx, chat: Chat, now: datetime) -> bool:
    """Return whether a guest may speak as a watcher. No link brings back someone whom the owner has shut out."""
    return is_guest(chat) and watches.is_invited(tx, chat, now)


def owners_account(tx: Tx, settings: Settings) -> AccountId | None:
    """Return an account of whoever has opened the owner's link, or else the first one in the settings."""
    if claimed := people.owner(tx):
        return claimed.accounts[0].key
    return next(iter(listed_accounts(settings)), None)


def is_owner(tx: Tx, settings: Settings, person_id: int) -> bool:
    accounts = accounts_of(tx, person_id)
    return OPERATOR in accounts or owners_account(tx, settings) in accounts


def chat_of(tx: Tx, account: AccountId | None, platforms: Collection[str]) -> Chat | None:
    """Return the own chat of the account's person on one of these platforms, to queue a message for it."""
    person = people.with_account(tx, account) if account else None
    return chats.recipient(tx, person.id, platforms) if person else None


def owners_chat(tx: Tx, settings: Settings, platforms: Collection[str]) -> Chat | None:
    return chat_of(tx, owners_account(tx, settings), platforms)


def operators_chat(tx: Tx, settings: Settings, language: str, now: datetime) -> Chat:
    """Lock and return the terminal's agenda. It is made if there is none yet."""
    person = people.find_or_add(tx, OPERATOR, now.date())
    person.is_guest = False
    new = Chat(
        created_at=now,
        person_id=person.id,
        admitted_by=person.id,
        channels=[Channel(platform=OPERATOR.platform, address=OPERATOR.id)],
        heard_language=language,
        zone=settings.default_timezone,
    )
    return chats.find(tx, *OPERATOR) or chats.add(tx, new)


def let_in(tx: Tx, person: Person) -> None:
    """Allow a person, and resume what a revocation paused. It locks their chats, so hold no other."""
    for chat in chats.admitted_by(tx, person.id):
        chats.set_paused(tx, chat, False)
    people.let_in(tx, person)


def shut_out(tx: Tx, person_id: int, now: datetime) -> None:
    """Revoke a person. Their chats pause and keep their data. It locks them, so hold no other."""
    for chat in chats.admitted_by(tx, person_id):
        chat.feed_token = None
        for channel in chat.channels:
            channel.unreachable_since = None
        grants.revoke_all(tx, chat)
        family.dissolve_all(tx, chat, now, keeps_profiles=True)
        chats.set_paused(tx, chat, True)
    sessions.end_all(tx, person_id)
    people.revoke(tx, person_id)


def new_owner_token(tx: Tx, now: datetime) -> str:
    return people.invite(tx, True, now + OWNER_LINK_LIFE)
