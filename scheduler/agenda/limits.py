"""What the agenda refuses, and why. The words for each reason belong to the bot."""

from typing import Any, Literal

MAX_TEXT = 1000
MAX_AT_ONCE = 50  # to-dos in one message
MAX_LIST_NAME = 40
MAX_NOTES = 3000
MAX_PARTICIPANTS = 50
MAX_UPCOMING_ITEMS = 25_000  # per chat; what is over does not count
MAX_REMINDERS = 10  # per appointment
MAX_YEARS_AHEAD = 50
MAX_YEARS_BACK = 50  # for an appointment that is logged afterwards
MAX_LEAD_MINUTES = 366 * 24 * 60
MAX_PAUSED_DATES = 5000  # per series; a calendar file lists each
INSIST_MINUTES = 10  # between the messages of a reminder that insists
MAX_INSISTS = 12
MAX_MEDICINES = 40  # per chat; their buttons must fit under one message
MAX_STOCK = 1_000_000

Reason = Literal[
    "past",
    "too_far",
    "not_past",
    "too_long_ago",
    "stale",
    "never",
    "no_text",
    "text_too_long",
    "notes_too_long",
    "too_many_at_once",
    "list_name_too_long",
    "not_doable",
    "done_already",
    "too_many_items",
    "too_many_reminders",
    "too_many_participants",
    "lead_too_long",
    "bad_setting",
    "gone",
    "read_only",
    "no_calendar",
    "expired",
    "forbidden",
    "needs_admission",
    "not_a_series",
    "pause_too_long",
    "needs_whole_rule",
    "all_day_series",
    "no_such_occurrence",
    "no_such_reminder",
    "changed_since",
    "nothing_to_undo",
    "too_many_medicines",
    "next_dose",
    "not_yet",
    "no_dose_due",
    "bad_stock",
    "needs_whole_line",
    "no_plain_interval",
    "needs_time",
    "logged_already",
    "over_maximum",
    "edit_for_other",
    "too_many_dates",
    "which_dose",
    "other_unit",
    "plan_changed",
    "cannot_be_combined",
    "same_time",
    "pauses_differ",
    "amounts_need_times",
    "cannot_move_dose",
    "skip_when_due",
    "reason_too_long",
    "bad_measurement",
    "not_measured_yet",
    "too_many_measurements",
    "too_many_quantities",
    "bad_limits",
    "channels_in_group",
    "address_taken",
    "last_channel",
    "rights_depend_on_it",
    "fallback_minutes",
    "same_platform",
    "link_other_way",
    "zones_differ",
    "watch_in_group",
    "watch_minutes",
    "too_many_watches",
    "name_taken",
    "not_a_profile",
    "carer_takes_profile",
    "moved_into_pause",
    "overtaken",
    "not_assignable",
    "no_turns",
    "which_member",
    "no_region",
    "which_calendar",
    "too_many_calendars",
    "too_many_tokens",
]


class Refused(Exception):
    def __init__(self, reason: Reason, **details: Any) -> None:
        super().__init__(reason)
        self.reason = reason
        self.details = details
