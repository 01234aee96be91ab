"""How fast time phrases and long messages are read: `python -m tests.bench.phrases`."""

import random
import time
from datetime import datetime
from statistics import median
from zoneinfo import ZoneInfo

from scheduler.phrases import plain_request, read, split_request

NOW = datetime(2027, 1, 12, 10, tzinfo=ZoneInfo("Europe/Berlin"))
LONGEST_MESSAGE = 4096
PHRASES = {
    "de": [
        "morgen um 9",
        "Freitag, den 15.01.2027 um 14:30 Uhr",
        "übermorgen halb drei nachmittags",
        "in anderthalb Stunden",
        "jeden zweiten Dienstag um 7 bis Juni",
        "vom 3. bis 7. Mai",
        "tomorrow at 5pm",
    ],
    "en-US": [
        "tomorrow at 9",
        "Fri, Jan 15, 10:45 AM",
        "a quarter to five in the afternoon",
        "in 1h30",
        "every month on the 31st at 9am",
        "3pm New York time",
        "morgen um 9",
    ],
}
PROSE = {
    "de": "die Unterlagen für den Antrag liegen im Schrank und ich muss sie noch mit dem Amt am Markt klären",
    "en-US": "the papers for the claim are in the cupboard and I have to go over them at the bank",
}
OPENINGS = {"de": "Erinnere mich morgen um 9 an ", "en-US": "Remind me tomorrow at 9 about "}


def milliseconds(function, *arguments):
    began = time.process_time()
    function(*arguments)
    return (time.process_time() - began) * 1000


def messages(locale):
    chance = random.Random(1)
    pools = {
        "prose": PROSE[locale].split(),
        "times": PHRASES[locale] + PROSE[locale].split(),
        "numbers": [f"{number}{sign}" for number in range(1, 30) for sign in ("", ",", ".", ":")],
    }
    for kind, pool in pools.items():
        yield kind, (OPENINGS[locale] + " ".join(chance.choices(pool, k=LONGEST_MESSAGE)))[:LONGEST_MESSAGE]


def main():
    print(f"loading both grammars: {milliseconds(split_request, 'morgen', NOW, 'de'):.0f} ms")
    phrases = [(text, locale) for locale, texts in PHRASES.items() for text in texts]
    times = [median(milliseconds(read, text, NOW, locale) for _ in range(30)) for text, locale in phrases]
    print(f"a phrase: median {median(times):.2f} ms, slowest {max(times):.2f} ms")
    for locale in PHRASES:
        for kind, text in messages(locale):
            figures = (
                f"{function.__name__} {median(milliseconds(function, text, NOW, locale) for _ in range(5)):.0f} ms"
                for function in (plain_request, split_request)
            )
            print(f"{LONGEST_MESSAGE} characters of {kind} ({locale}): {', '.join(figures)}")


if __name__ == "__main__":
    main()
