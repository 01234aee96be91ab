"""The words that people use for measurements, as regular expressions. The names cover all the bot's languages."""

import re

from scheduler.measurements.values import Quantity

NAMES = {
    Quantity.BLOOD_PRESSURE: "blood pressure|bp|blutdruck|rr|tensión(?: arterial)?|presión(?: arterial)?"
    "|tension(?: artérielle)?|pressione(?: arteriosa)?|pressão(?: arterial)?|давление|тиск",
    Quantity.PULSE: "pulse|heart rate|puls|herzfrequenz|pulso|pouls|polso|battito|пульс",
    Quantity.BLOOD_SUGAR: "blood sugar|blood glucose|sugar|glucose|blutzucker|zucker|bz|glucosa|glucemia|azúcar"
    "|glycémie|glicemia|glicose|сахар(?: в крови)?|глюкоза|цукор(?: у крові)?",
    Quantity.WEIGHT: "weight|weigh(?:s|ed)?|gewicht|wieg(?:e|t|en)|peso|poids|вес|вага|вагу",
    Quantity.TEMPERATURE: "temperature|temp|fever|temperatur|fieber|temperatura|température|температур[ау]",
}
ANY_NAME = "|".join(NAMES.values())
UNITS = {
    Quantity.BLOOD_PRESSURE: "mm ?hg",
    Quantity.PULSE: "bpm|/min",
    Quantity.BLOOD_SUGAR: "mmol(?:/l)?|mg/dl|g/l|ммоль(?:/л)?",
    Quantity.WEIGHT: "kg|kilos?|lbs?|pounds|pfund|stone|st|g|кг",
    Quantity.TEMPERATURE: "° ?[cf]|[cf]|°|degrees|grad",
}
# After "sugar 1.5", these make it something to buy.
GROCERY_UNITS = "kg|kilos?|g|lbs?|pounds?|pfund|cups?|bags?|packs?|packets?|packung(?:en)?|кг"
# Remarks that belong to a measurement. Any other remark is passed on to the person's managers.
CIRCUMSTANCES = (
    "fasting|resting|sitting|standing|lying|(?:left|right)(?: arm)?"
    "|(?:before|after) (?:breakfast|lunch|dinner|eating|(?:a |the )?meals?)"
    "|nüchtern|sitzend|stehend|liegend|links|rechts|(?:vor|nach) dem (?:frühstück|mittagessen|abendessen|essen)"
)
# What may stand beside the names in a reminder to measure.
MEASURING = (
    "measure|check|take|test|log|record|my|your|yourself|myself|his|her|the|and|to"
    "|messen|miss|prüfen|kontrollieren|testen|eintragen|den|das|die|mein(?:en|e)?|dein(?:en|e)?|mich|dich|und|zu"
    "|medir|mesurer|misurare|la|el|le|il|a|o|y|et|e|измерить|виміряти|и|і"
)
# A name of one's own cannot hold these: "/measure oxygen every day at 8" is no value of 8.
TIME_WORDS = "at|in|on|every|daily|today|tomorrow|yesterday|um|am|jede[nr]?|täglich|heute|morgen|gestern"


def is_whole(pattern: str, text: str) -> bool:
    return bool(re.fullmatch(pattern, text.strip(), re.IGNORECASE))


def quantity_called(name: str) -> Quantity | None:
    return next((quantity for quantity, names in NAMES.items() if is_whole(names, name)), None)


# These say that a reading is not from now, without saying when it is from.
VAGUELY_EARLIER = (
    "last night|overnight|earlier|the other day|last week|letzte nacht|heute nacht|vorhin|neulich|letzte woche"
)
