"""Words that are meant for someone else, put as that person would say them."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from scheduler.measurements.words import ANY_NAME

_NAME = r"(?:(?:my|meine[nm]?)\s+)?{name}"
_POLITE = r"(?:(?:please|pls|bitte|(?:can|could|would) you)\s+)*"
# A pattern, and what the named person would say. The other grammars decide whether the rest is understood.
FORMS = {
    rf"{_POLITE}remind\s+{_NAME}\s+(?P<rest>.+)": r"remind me \g<rest>",
    rf"{_POLITE}(?:erinnere?|erinnre)\s+(?:bitte\s+)?{_NAME}\s+(?P<rest>.+)": r"erinnere mich \g<rest>",
    rf"(?P<verb>kannst|könntest) du\s+(?:bitte\s+)?{_NAME}\s+(?P<rest>.+)": r"\g<verb> du mich \g<rest>",
    rf"(?:for|für)\s+{_NAME}\s*:\s*(?P<rest>.+)": r"\g<rest>",
    rf"{_NAME}\s+takes\s+(?P<rest>.+)": r"I take \g<rest>",
    rf"{_NAME}\s+nimmt\s+(?P<rest>.+)": r"ich nehme \g<rest>",
    rf"{_NAME}\s+(?:took|has taken)\s+(?P<rest>.+)": r"I took \g<rest>",
    rf"{_NAME}\s+hat\s+(?P<rest>.+\s(?:ein)?genommen\.?)": r"ich habe \g<rest>",
    rf"{_NAME}['’]?s?\s+(?:(?:medication|medicine) plan|medikationsplan)\.?": "medication plan",
    rf"{_NAME}['’]?s?\s+(?:readings|messwerte)\.?": "my readings",
    rf"{_NAME}['’]?s?\s+(?P<rest>(?:{ANY_NAME})\b.*\d.*)": r"\g<rest>",
    rf"{_NAME}\s+(?P<rest>(?:skipped|missed)\s.+)": r"I \g<rest>",
    rf"(?:did|has)\s+{_NAME}\s+(?:take|taken)\s+(?P<rest>.+)": r"did I take \g<rest>",
    rf"hat\s+{_NAME}\s+(?P<rest>.+)": r"habe ich \g<rest>",
    rf"{_NAME}['’]?s?\s+report\.?": "medicine report",
    rf"report\s+(?:for|of)\s+{_NAME}\.?": "medicine report",
    rf"{_NAME}['’]?s?\s+bericht\.?": "Medikamentenbericht",
    rf"bericht\s+(?:für|von)\s+{_NAME}\.?": "Medikamentenbericht",
    rf"{_NAME}['’]?s?\s+medicines\.?": "my medicines",
    rf"{_NAME}['’]?s?\s+medikamente\.?": "meine Medikamente",
}
# A pattern, and the command after "/for NAME" that it stands for.
ORDERS = {
    rf"how is {_NAME}(?: doing)?(?: today)?|{_NAME}['’]?s day|what has {_NAME} taken(?: today)?": "today",
    rf"wie geht es {_NAME}(?: heute)?|{_NAME}s tag|was hat {_NAME}(?: heute)? genommen": "today",
    rf"(?:invite|add) (?:a second|another) carer for {_NAME}": "invite",
    rf"(?:eine )?(?:zweite|weitere) (?:person|betreuung) für {_NAME}(?: einladen)?": "invite",
    rf"{_POLITE}pause (?:all(?: of)? )?{_NAME}['’]?s? (?:medicines|medication|meds|pills)(?P<rest>.*)": "pause",
    rf"pausiere (?:alle )?{_NAME}s (?:medikamente|tabletten)(?P<rest>.*)": "pause",
    rf"{_POLITE}resume {_NAME}['’]?s? (?:medicines|medication|meds|pills)(?P<rest>.*)": "resume",
    rf"{_POLITE}book for {_NAME}:? (?P<rest>.+)": "book",
    rf"termin für {_NAME}:? (?P<rest>.+)": "book",
    rf"(?:an )?evening summary for {_NAME}(?: at)?(?P<rest>.*)": "summary",
    rf"abendübersicht für {_NAME}(?: um)?(?P<rest>.*)": "summary",
}
_NEW_PROFILE = r"(?:add|create|make) a profile for (.{1,30})|(?:neues )?profil für (.{1,30}?)(?: anlegen)?"
_POSSESSIVES = {"his": "my", "her": "my", "their": "my", "seine": "meine", "ihre": "meine"}
_OF_MEDICINES = r"(?i)\b(his|her|their|seine|ihre)\b(?=\s+(?:pills?|tablets?|meds|medi|dose|tabletten?))"
_SUBJECTS = {r"(?:he|she|they)(?:['’]s|['’]ve| has| have)?": "I", r"(?:er|sie) hat|hat (?:er|sie)": "ich habe"}


@dataclass(frozen=True)
class Addressed:
    name: str  # as it was given, not as it was written
    rest: str


@dataclass(frozen=True)
class ManagerOrder:
    name: str | None  # None asks for a new profile, whose name is the argument
    command: str
    argument: str


def manager_order(text: str, names: Collection[str]) -> ManagerOrder | None:
    """Read words such as "how is Dad today?" or "pause Dad's medicines until Friday"."""
    text = text.strip(" .!?")
    if new := re.fullmatch(_NEW_PROFILE, text, re.IGNORECASE):
        return ManagerOrder(None, "profile", new[1] or new[2])
    for form, command in ORDERS.items():
        if found := _match(form, r"\g<rest>" if "<rest>" in form else "", text, names):
            return ManagerOrder(found.name, command, found.rest.strip())
    return None


def addressed(text: str, names: Collection[str]) -> Addressed | None:
    """Such as "Erinnere Papa täglich um 8 an die Tropfen", for Papa: "erinnere mich täglich um 8 an die Tropfen"."""
    found = next(filter(None, (_match(form, own, text, names) for form, own in FORMS.items())), None)
    is_about_doses = found and not re.match(
        "(?i)remind|erinnere|kannst|könntest", found.rest
    )  # A title stays as it is.
    return Addressed(found.name, in_first_person(found.rest)) if found and is_about_doses else found


def is_about_oneself(text: str) -> bool:
    return bool(re.search(r"(?i)\b(?:i|my|ich|meine?n?)\b", text))


def in_first_person(text: str) -> str:
    """Turn "he took his pills" into "I took my pills"."""
    for subject, own in _SUBJECTS.items():
        text = re.sub(rf"(?i)^(?:{subject})\b", own, text.strip())
    return re.sub(_OF_MEDICINES, lambda found: _POSSESSIVES[found[1].lower()], text)


def leading_name(text: str, names: Collection[str]) -> Addressed | None:
    return _match(rf"{_NAME}(?!\w)[\s:,]*(?P<rest>.*)", r"\g<rest>", text, names)


def _match(form: str, own: str, text: str, names: Collection[str]) -> Addressed | None:
    for name in sorted(names, key=len, reverse=True):  # "Anna Maria" before "Anna"
        if found := re.fullmatch(form.replace("{name}", re.escape(name)), text.strip(), re.IGNORECASE | re.DOTALL):
            return Addressed(name, found.expand(own))
    return None
