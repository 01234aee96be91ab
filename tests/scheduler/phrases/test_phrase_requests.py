from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from scheduler.phrases import plain_request, split_request

NOW = datetime(2027, 1, 12, 10, tzinfo=ZoneInfo("Europe/Berlin"))  # a Tuesday


def cases(table):
    return [tuple(line.strip().replace("\\n", "\n").split(" | ")) for line in table.strip().splitlines()]


def outcome(request):
    when = request.when
    return request.text, when and when.start.strftime("%m-%d %H:%M" if when.has_time else "%m-%d")


PLAIN = r"""
erinner mich in 10 min an den tee | den tee | 01-12 10:10
Kannst du mich bitte in einer Stunde dran erinnern, Tee zu kochen? Danke! | Tee zu kochen | 01-12 11:00
morgen um 7 erinner mich an die tabletten 💊 | die tabletten 💊 | 01-13 07:00
erinnere mich um 7:40 den Bus nicht verpassen | den Bus nicht verpassen | 01-13 07:40
erinner mich morgen früh dran dass ich oma anrufen muss danke 🙏 | ich oma anrufen muss | 01-13 08:00
Erinnere mich morgen\nMilch\n2 Brote | Milch\n2 Brote | 01-13
Erinnere mich um 18 Uhr 30 Euro abzuheben | 30 Euro abzuheben | 01-12 18:00
Erinnere mich um 15 Uhr an die 2. Rate | die 2. Rate | 01-12 15:00
Erinnere mich die Miete am 15. zu zahlen | die Miete zu zahlen | 01-15
Erinnere mich morgen um 10 Karten für Samstag zu kaufen | Karten für Samstag zu kaufen | 01-13 10:00
bitte morgen um 8 an die Tabletten erinnern | die Tabletten | 01-13 08:00
bitte erinnere mich Montag an Montagsmeeting | Montagsmeeting | 01-18
pls remind me tmrw 8am to take out trash | take out trash | 01-13 08:00
remind me to sit in the sun at 5pm | sit in the sun | 01-12 17:00
remind me at 6 to buy Christmas presents | buy Christmas presents | 01-12 18:00
remind me tomorrow at 2 to ask Bob if he's coming | ask Bob if he's coming | 01-13 14:00
remind me tomorrow at 5 to cook the Sunday roast | cook the Sunday roast | 01-13 17:00
remind me at 9 tmorrow to call | call | 01-13 09:00
remind me at 7 to take the 7:30 train | take the 7:30 train | 01-12 19:00
remind me to run for 30 minutes at 6pm | run for 30 minutes | 01-12 18:00
remind me in the morning to call the vet | call the vet | 01-13 08:00
Set a reminder for 19:45 to call Tom | call Tom | 01-12 19:45
stell mir ne erinnerung für 14 uhr heizung runterdrehen | heizung runterdrehen | 01-12 14:00
sag mir um 5 bescheid, der Kuchen muss raus | der Kuchen muss raus | 01-12 17:00
remind me dentist 23/03 at 2:10pm | dentist | 03-23 14:10
would you mind reminding me late morning tomorrow to ring Al, ta | ring Al | 01-13 10:00
erinner mich 2h Spülmaschine ausräumen | Spülmaschine ausräumen | 01-12 12:00
erinner mich morgen 6h Spülmaschine ausräumen | Spülmaschine ausräumen | 01-13 06:00
erinner mich um 12:30 bitte kurz lüften | kurz lüften | 01-12 12:30
erinner mich um 12:30 kurz an die Post | die Post | 01-12 12:30
remind me to have a look tomorrow | have a look | 01-13
remind me to say thanks tomorrow | say thanks | 01-13
Remind me: dentist, Jan 20, 2pm, room 4 | dentist, room 4 | 01-20 14:00
"""

NOT_PLAIN = """
Remind me tomorrow at 9 to call the garage, and on Friday at 4 too unless it rains
remind me about that tomorrow
remind me what I have tomorrow
don't remind me tomorrow
remind me before my meeting
remind me dentist 3/4 at 2:10pm
sag mir morgen bescheid, ob es regnet
remind me at 5 pm to call John about tomorrow
remind me that the meeting is tomorrow at 3
remind me about the 7:30 train tomorrow
remind me on Monday and Friday to stretch
remind me to call mom at 3pm Narnia time
remind me tomorrow at 9 to call Bob. What's the weather?
Erinnere mich 30 Minuten vorher
Erinnere mich morgen nicht an den Müll
Erinnere mich morgen um 8 oder 9 an Brot
Erinnere mich morgen um 25 Uhr an Brot
Erinnere mich morgen um 9 an Brot und lösch den Zahnarzt
Erinnere mich tomorrow um 9 an Brot
Erinnerung für morgen löschen
Wie wird das Wetter morgen um 9?
"""

COMMANDS = """
in 7 seconds Drink water | Drink water | 01-12 10:00
08:00:19 Geraniums | Geraniums | 01-13 08:00
15 January at 9am Standup | Standup | 01-15 09:00
every month on the 31st at 9am Invoice | Invoice | 01-31 09:00
morgen Müll raus um 7 | Müll raus | 01-13 07:00
me to call Bob tomorrow | call Bob | 01-13
tomorrow at 9am Weekly report | Weekly report | 01-13 09:00
tomorrow at 9am Tea time | Tea time | 01-13 09:00
7pm Christmas party | Christmas party | 01-12 19:00
8pm do the dishes | do the dishes | 01-12 20:00
14:00 Second | Second | 01-12 14:00
in 5 minutes Early bird | Early bird | 01-12 10:05
Do 17:00 Zahnarzt | Zahnarzt | 01-14 17:00
"""


@pytest.mark.parametrize("locale", ["de", "en-US"])
@pytest.mark.parametrize(("message", "text", "time"), cases(PLAIN))
def test_a_plain_request_keeps_its_text_as_written(message, text, time, locale):
    assert outcome(plain_request(message, NOW, locale)) == (text, time)


@pytest.mark.parametrize("message", NOT_PLAIN.strip().splitlines())
def test_a_request_that_needs_judgement_is_not_understood(message):
    request = plain_request(message, NOW, "en-US")
    assert request is None or not request.is_understood


@pytest.mark.parametrize("locale", ["de", "en-US"])
@pytest.mark.parametrize(("argument", "text", "time"), cases(COMMANDS))
def test_a_commands_time_may_stand_anywhere(argument, text, time, locale):
    assert outcome(split_request(argument, NOW, locale)) == (text, time)


@pytest.mark.parametrize("argument", ["Drink water", "tomorrow at 9 call Bob Friday at 4", "tomorrow 10 Standup"])
def test_a_command_without_one_certain_time_keeps_all_its_words(argument):
    assert outcome(split_request(argument, NOW, "en-US")) == (argument, None)


def test_a_plain_request_may_lack_a_time():
    assert outcome(plain_request("Erinnere mich an die Steuer", NOW, "de")) == ("die Steuer", None)


def test_an_impossible_date_is_named_as_such():
    request = split_request("30 February Party", NOW, "en-GB")
    assert (request.text, request.when, request.refusal.reason) == ("Party", None, "no_such_date")


def test_insisting_is_no_part_of_the_text():
    request = plain_request("Erinnere mich täglich um 8 an die Tropfen bis ich es abhake", NOW, "de")
    assert (request.text, request.insist) == ("die Tropfen", True)


def test_a_long_message_is_read_to_its_end():
    message = "remind me to " + "put the papers in the box at the bank and " * 90 + "go home tomorrow at 5pm"
    assert outcome(plain_request(message, NOW, "en-US"))[1] == "01-13 17:00"
