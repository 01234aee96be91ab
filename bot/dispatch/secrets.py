"""Passwords and secret calendar addresses, taken out of a message before anything stores it.

This errs on the side of finding one: a wrong guess costs a message, and a miss leaks a password.
"""

import re
from collections.abc import Iterator

from rapidfuzz.distance import DamerauLevenshtein

from bot.chat.platform import Received, Secret
from bot.chat.registry import COMMANDS
from scheduler.sync.logins import Vault

MOST_TYPOS = 2
FEW_WORDS = 12  # a longer forward is about something else, and only loses the address
HIDDEN = "[…]"
ABOUT_CALENDARS = "connect", "sync", "calendars", "disconnect"

_ADDRESS = re.compile(r"(?i)\b(?:[a-z]{3,7}:/+|(?:[\w-]{1,63}\.){1,9}[a-z]{2,20}(?=/))[^\s<>\"]+")
_HOST = re.compile(r"(?i)\w+:/\S+|(?:[\w-]{1,63}\.){1,9}[a-z]{2,20}(?:[:/]\S*)?")
_OF_A_FEED = re.compile(r"(?i)^webcals?:|\.ics\b|[/=]ical\b|[/=]ics\b|/published/2/|[?&]export\b|/public-calendars/")
_OF_A_SERVER = re.compile(r"(?i)caldav|\bdav\b|remote\.php|://[^/]*:[^/]*@")
_PASSWORD = re.compile(r"(?!\d+[:./]\d)(?=.*[^\W\d])(?=.*[\d\W]\w)\S{8,}")


def are_in(incoming: Received) -> bool:
    return _split(incoming.text) is not None or any(_feeds(incoming.foreign_text or ""))


def redact(incoming: Received, vault: Vault) -> Received:
    """The message as a bare /connect, with the secret encrypted beside it. In a group it is thrown away."""
    foreign = incoming.foreign_text or ""
    addresses, found = list(_feeds(foreign)), _split(incoming.text)
    if not found and (incoming.text or len(foreign.split()) > FEW_WORDS):
        for address in addresses:
            foreign = foreign.replace(address, HIDDEN)
        return incoming.model_copy(update={"foreign_text": foreign})
    words, secret = found or (addresses[0], Secret())
    secret.sealed = "" if incoming.is_group else vault.seal(words)
    gone = dict.fromkeys(("foreign_text", "foreign_at", "attachment", "album", "first_written_at"))
    return incoming.model_copy(update=gone | {"text": "/connect", "secret": secret})


def _split(text: str) -> tuple[str, Secret] | None:
    """What would be /connect's arguments, and how they came."""
    if not (opening := re.fullmatch(r"(?is)([/\\.!]?)\s*(connect(?=https?:|webcal)|\w*)[:,]?\s*(.*)", text.strip())):
        return None
    slash, name, rest = opening[1], opening[2].lower(), opening[3]
    if slash == "/" and name in COMMANDS and name not in ABOUT_CALENDARS:
        return None
    is_like_connect = DamerauLevenshtein.distance(name, "connect") <= (MOST_TYPOS if slash else 1)  # "contact" has two
    has_address = bool(rest and _HOST.fullmatch(rest.split()[0].strip("<>")))
    if rest and ((slash and (is_like_connect or has_address)) or (is_like_connect and has_address)):
        return rest, Secret(is_command=(slash, name) == ("/", "connect"))
    words = text.split()
    for position, word in enumerate(words):
        after = words[position + 1 :]
        is_login = len(after) == 2 and _HOST.fullmatch(word) and _PASSWORD.fullmatch(after[1])
        names_server = _HOST.fullmatch(word) and _OF_A_SERVER.search(word)
        has_login = is_login or (names_server and "://" in word and (after or "@" in word))
        if has_login and (names_server or position == 0 or slash):
            return " ".join(words[position:]), Secret(has_other_words=position > 0)
    if address := next(_feeds(text), None):
        return address, Secret(has_other_words=len(words) > 1)
    return None


def _feeds(text: str) -> Iterator[str]:
    addresses = (address.rstrip(".,;:!?)") for address in _ADDRESS.findall(text))
    return (address for address in addresses if _OF_A_FEED.search(address))
