"""Medicines through tools."""


def test_a_medicine_is_set_logged_refilled_and_replaced(call):
    assert call("set_medicine", line="Ramipril 5 mg daily at 09:00, 30 left")["next_dose"] == "Tue 2027-03-02 09:00"
    taken = call("log_dose", medicine="ramipril", event="taken", value="07:45")
    assert (taken["left"], taken["last_taken"], taken["next_dose"]) == (
        29,
        "Tue 2027-03-02 07:45",
        "Wed 2027-03-03 09:00",
    )
    assert call("log_dose", medicine="Ramipril", event="show")["last_four_weeks"] == "1 of 1 taken"
    assert "already logged" in call("log_dose", medicine="Ramipril", event="taken")["error"]
    assert call("log_dose", medicine="1", event="refill", value="20")["left"] == 49
    assert "replaces_id 1" in call("set_medicine", line="Ramipril 10 mg daily at 09:00")["error"]
    replaced = call("set_medicine", line="Ramipril 10 mg daily at 09:00", replaces_id=1)
    assert (replaced["title"], replaced["left"], replaced["next_dose"]) == (
        "Ramipril 10 mg",
        49,
        "Wed 2027-03-03 09:00",
    )


def test_nothing_is_filled_in_or_left_out(call):
    assert "Ask the person" in call("set_medicine", line="Amoxicillin 500 mg 3 times a day")["error"]
    assert "unless dizzy" in call("set_medicine", line="Sumatriptan 50 mg as needed unless dizzy")["error"]
    assert "There are: none" in call("log_dose", medicine="Sumatriptan", event="show")["error"]


def test_any_medicine_is_cancelled_or_made_another_only_after_a_tap(call):
    call("set_medicine", line="Ibuprofen 400 mg as needed")
    call("set_medicine", line="Amoxicillin 500 mg every 8 hours after the last dose, from 09:00")
    assert "Ibuprofen" in call("cancel_reminder", reminder_id=1)["needs_tap"]
    assert "Amoxicillin" in call("cancel_appointment", appointment_id=2)["needs_tap"]
    assert "Warfarin" in call("set_medicine", line="Warfarin 5 mg daily at 10:00", replaces_id=2)["needs_tap"]
    assert call("update_reminder", reminder_id=1, message="Ibuprofen 600 mg")["title"] == "Ibuprofen 600 mg"


def test_a_course_keeps_its_end_under_a_new_repeat(call):
    call("set_medicine", line="Amoxicillin 500 mg daily at 09:00 and 21:00 for 7 days")
    call("update_reminder", reminder_id=1, repeat="every day at 10:00 and 22:00")
    doses = call("list_agenda", **{"from": "2027-03-02", "to": "2027-03-20"})["items"]
    assert (len(doses), doses[-1]["at"]) == (14, "Mon 2027-03-08 22:00")


def test_a_medicine_has_no_duration(call):
    call("set_medicine", line="Ramipril 5 mg daily at 09:00")
    assert "Only an appointment" in call("update_appointment", appointment_id=1, duration_minutes=7 * 1440)["error"]
