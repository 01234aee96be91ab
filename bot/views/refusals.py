"""Why something was not stored, for people and, in English, for the model."""

from markupsafe import Markup

from bot.llm.failures import FailureKind, ModelFailure
from bot.views import settings
from bot.views.translator import N_, Translator
from scheduler.agenda import limits
from scheduler.agenda.limits import Refused
from scheduler.phrases import Unreadable
from scheduler.time.rules import BadRule
from storage.time_limit import TooMuchToRead

REFUSALS = Refused, Unreadable, BadRule, TooMuchToRead
MODEL_FAILURES = {
    FailureKind.REFUSAL: N_("The model declined to answer that."),
    FailureKind.CUT_OFF: N_("The model's answer was cut off."),
    FailureKind.WRONG_KEY: N_("The model's provider does not accept this bot's key."),
    FailureKind.NO_CREDIT: N_("This bot's credit with the model's provider is used up."),
    FailureKind.RATE_LIMIT: N_("The model's provider is getting too many requests just now."),
    FailureKind.OUTAGE: N_("I can't reach the model just now."),
    FailureKind.REJECTED: N_("The model's provider rejected the request."),
    FailureKind.DEADLINE: N_("The model took too long."),
    FailureKind.DAILY_LIMIT: N_("You have used up today's model requests. Commands and plain reminders still work."),
}


def model_failure(say: Translator, failure: ModelFailure) -> Markup:
    return say(MODEL_FAILURES[failure.kind])


def explain(say: Translator, why: Refused | Unreadable | BadRule | TooMuchToRead) -> Markup:
    if isinstance(why, TooMuchToRead):
        return say(
            "This chat holds too much for me to look that up in time. Please ask about less, or cancel series that "
            "you no longer need."
        )
    details = why.details if isinstance(why, Refused) else {}
    if zone := details.get("zone"):  # a managed chat's
        say = Translator(say.locale, zone, say.now, say.twelve_hours)
    if why.reason == "past":
        when = (say.day if details.get("all_day") else say.moment)(details["moment"])
        return say("{when} is in the past. When do you mean?", when=when)
    if why.reason == "read_only":
        return say(
            "{title} belongs to {calendar}, and can only be changed there. Here you can set its reminders.", **details
        )
    if why.reason == "logged_already":
        return say(
            "{title} is already logged as taken: {when}. Nothing more was logged. If you really took another dose, "
            "use /took.",
            title=details["title"],
            when=say.moment(details["moment"]),
        )
    if why.reason == "which_dose":
        return say(
            "That dose of {title} was due {when}, and a later one has come since. Please say when it was taken.",
            title=details["title"],
            when=say.moment(details["moment"]),
        )
    if why.reason == "changed_since":
        title = say.label(settings.LABELS[details["setting"]]) if details["setting"] else details["title"]
        return say("I can't take that back: {title} has been changed since.", title=title)
    title = details.get("title")
    return {
        "too_far": say("I can plan at most {years} years ahead.", years=limits.MAX_YEARS_AHEAD),
        "channels_in_group": say("That is personal, so please send it in a private chat with me."),
        "address_taken": say("That address already gets someone else's reminders. Please use another one."),
        "last_channel": say("I cannot remove that one, since you could then no longer write to me."),
        "rights_depend_on_it": say("I cannot remove that one, since your rights here come from that account."),
        "fallback_minutes": say("Choose from 1 to {count} minutes.", count=details.get("most")),
        "same_platform": say("An agenda can have only one account on each messenger, so I linked nothing."),
        "link_other_way": say(
            "The account that sent the code has watchers or calendars, which cannot move. Send /link there, and its "
            "code from the other account."
        ),
        "zones_differ": say(
            "The two accounts have different time zones. Send /timezone {wanted} from the one that uses {own}, and "
            "then the code again.",
            own=details.get("own"),
            wanted=details.get("wanted"),
        ),
        "over_maximum": say("⚠️ That is more {title} than the daily maximum that you set.", title=title),
        "edit_for_other": say(
            "That edit is for another person, so I changed nothing. Tap Undo under the first confirmation, and send a "
            "new message."
        ),
        "too_many_dates": say("Those are too many dates to skip one by one. Please pause the series instead."),
        "not_past": say("That is still to come."),
        "too_long_ago": say("I can go back at most {years} years.", years=limits.MAX_YEARS_BACK),
        "stale": say("{title} has been changed since you opened it, so I did nothing. Please look again.", title=title),
        "never": say("That repeat would never occur."),
        "no_text": say("It needs a title or a text."),
        "text_too_long": say("A text can have at most {count} characters.", count=limits.MAX_TEXT),
        "notes_too_long": say("Notes can have at most {count} characters.", count=limits.MAX_NOTES),
        "list_name_too_long": say("A list's name can have at most {count} characters.", count=limits.MAX_LIST_NAME),
        "too_many_at_once": say(
            "I can add at most {count} to-dos at once. Nothing is saved.", count=limits.MAX_AT_ONCE
        ),
        "not_doable": say("Only a to-do or a reminder can be ticked off."),
        "done_already": say("That is done already."),
        "too_many_items": say(
            "This chat is full: it can hold {count} upcoming items.", count=limits.MAX_UPCOMING_ITEMS
        ),
        "too_many_reminders": say("An appointment can have at most {count} reminders.", count=limits.MAX_REMINDERS),
        "too_many_participants": say(
            "An appointment can have at most {count} participants.", count=limits.MAX_PARTICIPANTS
        ),
        "bad_setting": say("That is no value for this setting."),
        "lead_too_long": say("A reminder can come at most a year before its appointment."),
        "gone": say("That was cancelled or changed, or is no longer here. /list shows what is on."),
        "no_calendar": say("No calendar is connected. /connect shows how."),
        "forbidden": say("You may not do that in this chat."),
        "needs_admission": say("Only someone whom the bot's owner has let in can do that."),
        "expired": say("That was already answered, or is too old."),
        "pause_too_long": say(
            "Pauses can leave out at most {count} dates. End the series instead.", count=limits.MAX_PAUSED_DATES
        ),
        "not_a_series": say("That one does not repeat."),
        "needs_whole_rule": say(
            "That does not fit how the series repeats. Write the whole repeat, such as “every day at 9 and 21”."
        ),
        "all_day_series": say("In an all-day series, a single date can move to another day, but not to an hour."),
        "no_such_occurrence": say("The series has no date then."),
        "no_such_reminder": say("The appointment has no such reminder."),
        "too_many_medicines": say("A chat can have at most {count} medicines.", count=limits.MAX_MEDICINES),
        "next_dose": say("That would be too close to the next dose, so this one stays open."),
        "not_yet": say("That time is still to come. Log a dose once it is taken."),
        "no_dose_due": say("No dose of {title} is waiting for an answer.", title=title),
        "bad_stock": say("A stock can be at most {count}.", count=limits.MAX_STOCK),
        "needs_whole_line": say("That does not fit this medicine. Open it under /med, and write its whole line again."),
        "no_plain_interval": say(
            "Only a plain interval can count from the last dose, as in “every 8 hours after the last dose”."
        ),
        "needs_time": say("At what time was that? Write it as in “/took {title} yesterday at 8am”.", title=title),
        "other_unit": say(
            "The stock of {title} is counted in another unit, which I cannot convert. Write how much you have in "
            "total, as in “100 ml left”.",
            title=title,
        ),
        "plan_changed": say(
            "{title} has been changed since I asked, so I did nothing. Please look at /med.", title=title
        ),
        "cannot_be_combined": say("Only plans with fixed times can be combined."),
        "same_time": say(
            "Both have a dose at the same time. Write the whole plan anew, with the amount for each time."
        ),
        "pauses_differ": say("One of them has a pause that the other has not. Resume both, or pause both, first."),
        "amounts_need_times": say("Amounts can differ only between fixed times of day, or between weekdays."),
        "cannot_move_dose": say("A dose cannot move onto another one, or into another part of the plan."),
        "skip_when_due": say("This medicine counts from the last dose. Tap Skip when the dose rings."),
        "reason_too_long": say("A text can have at most {count} characters.", count=details.get("most")),
        "bad_measurement": say("I cannot keep that as a reading. Write a name and a number, as in “bp 142/88”."),
        "not_measured_yet": say("That time is still to come. Write a reading once you have measured it."),
        "too_many_measurements": say(
            "I can keep {at_once} readings at once, and {most} in a chat.",
            at_once=details.get("at_once"),
            most=details.get("most"),
        ),
        "too_many_quantities": say("A chat can have at most {count} kinds of reading.", count=details.get("most")),
        "bad_limits": say("Those limits do not fit. The lower one must be below the upper one."),
        "watch_in_group": say("Watching works between private chats. Write to me there."),
        "watch_minutes": say(
            "The waiting time before an alert must be 1 to {count} minutes.", count=details.get("count")
        ),
        "too_many_watches": say(
            "One of you has {count} watches already, which is the limit.", count=details.get("count")
        ),
        "name_taken": say("You already look after someone called {name}.", name=title),
        "moved_into_pause": say(
            "The series leaves that time out, so I changed nothing. Add it as an entry of its own."
        ),
        "carer_takes_profile": say("You look after {name}. This link is only for {name} to open.", name=title),
        "not_a_profile": say("{name} has an account already.", name=title),
        "overtaken": say("A later reminder has come since, so I did not send this one again."),
        "not_assignable": say("Only a group's appointments, reminders and to-dos can be given to someone."),
        "no_turns": say("People can take turns only at something that repeats, at most once an hour."),
        "which_member": say(
            "I do not know which member “{name}” is. Use their @name. I know those who have written to me here.",
            name=title,
        ),
        "no_region": say("I do not know whose public holidays you mean. Choose your region in /settings."),
        "which_calendar": say("“{name}” does not name one of your calendars. /calendars lists them.", name=title),
        "too_many_calendars": say("A chat can have at most {count} calendars.", count=details.get("most")),
        "too_many_tokens": say("A chat can have at most {count} tokens. Revoke one first.", count=details.get("most")),
        "nothing_to_undo": say("There is nothing left to undo."),
        "unknown": say("I can't read that as a time. Try “tomorrow at 9” or “in 20 minutes”."),
        "no_such_date": say("That date does not exist. When do you mean?"),
        "weekday_mismatch": say("The weekday and the date don't match. Which do you mean?"),
        "too_fast": say("I can repeat something at most once a minute."),
        **dict.fromkeys(
            ["bad_repeat", "malformed", "too_many"],
            say("I can't keep that repeat. Give me fixed days or times, at most once a minute."),
        ),
    }[why.reason]
