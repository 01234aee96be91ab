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
