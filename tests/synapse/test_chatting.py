import re

from tests.support.model import calls, tool
from tests.support.world import OWNER

FAIR = b"""BEGIN:VCALENDAR\r\nVERSION:2.0\r\nBEGIN:VEVENT\r\nUID:fair\r\nSUMMARY:Book fair\r
DTSTART:20600305T090000Z\r\nDTEND:20600305T100000Z\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n"""


async def ringing(anna, words="stretch"):
    await anna.says(f"Remind me in 5 minutes to {words}")
    return (await anna.hears(minutes=6)).only


async def test_a_reminder_arrives_encrypted_and_a_reaction_answers_it(anna):
    reminder = await ringing(anna)
    assert "React with ✅" in reminder
    assert not await anna.reacts(reminder, "❤️")
    assert "Done" in (await anna.reacts(reminder, "✅\ufe0f")).only
    assert "done" in await anna.says("!history")
    assert not anna.in_the_clear


async def test_a_room_without_encryption_works_too(matrix, anna):
    await anna.open_direct_chat(encrypted=False)
    await anna.hears()
    assert "Done" in await anna.reacts(await ringing(anna))


async def test_a_typed_number_means_the_same_choice_after_other_messages_and_a_restart(matrix, anna):
    first = await ringing(anna)
    snooze = first.number_of("1 h")
    await matrix.stop()
    await anna.says("!todo Milk")
    assert "Snoozed" in (await anna.says(snooze)).only
    assert "Snoozed" in first


async def test_a_number_that_is_typed_twice_does_not_undo_the_first_answer(anna):
    done = (await ringing(anna)).number_of("Done")
    await anna.says(done)
    assert "too old" in await anna.says(done)
    assert "done" in await anna.says("!history")


async def test_an_answer_in_words_takes_the_choices_off_the_reminder(anna):
    reminder = await ringing(anna)
    await anna.replies(reminder.id, f"> <{anna.bot_id}> stretch\n\ndone")
    assert "React" not in reminder and "stretch" in reminder
    assert "done" in await anna.says("!history")


async def test_an_edit_corrects_the_request(anna):
    await anna.says("Remind me in 3 hours to call Tim")
    await anna.edits(anna.last_id, "Remind me in 3 hours to call Tom")
    listed = await anna.says("!list")
    assert "call Tom" in listed and "call Tim" not in listed


async def test_commands_are_shown_as_they_are_typed_and_titles_stay_text(anna):
    assert "!remind" in (helped := await anna.says("!help")) and "/remind" not in helped
    card = (await anna.says("Remind me in 2 hours to buy <b>@room</b> & more")).only
    assert "&lt;b&gt;@room" in card.content["formatted_body"]
    assert card.content["m.mentions"] == {"user_ids": []}


async def test_a_long_cyrillic_list_fits_into_an_event(anna):
    for number in range(3):
        await anna.says("!todo " + "\n".join(f"{'задача ' * 12}{chr(0x430 + n)}{number}" for n in range(15)))
    assert "задача" in await anna.says("!todo")


async def test_files_and_pictures_travel_encrypted_both_ways(anna):
    file = await anna.attach(FAIR, "fair.ics", "m.file", "text/calendar")
    await anna.chooses((await anna.says("fair.ics", **file)).only, "Import")
    assert b"Book fair" in await anna.open_file((await anna.says("!export")).only)
    await anna.says("!book tomorrow at 10 Dentist")
    picture = next(shown for shown in await anna.says("!week tomorrow") if shown.content["msgtype"] == "m.image")
    assert (await anna.open_file(picture)).startswith(b"\x89PNG")


async def test_a_voice_note_reaches_the_model(world, matrix, anna):
    world.with_model()
    await matrix.start()
    world.model.heard = "Could you put oat milk on my list somehow"
    world.model.will(calls(tool("save_todo", title="Oat milk")), "Okay.")
    assert "Oat milk" in await anna.says("voice.ogg", **await anna.attach(b"OggS", "voice.ogg", "m.audio", "audio/ogg"))


async def test_a_group_hears_commands_mentions_and_replies_but_keeps_no_chatter(matrix, anna):
    tom = await matrix.person("tom")
    room = await anna.create_room(others=[tom], name="Family")
    assert "own agenda" in await anna.hears()
    assert not await tom.says("Remind me in 5 minutes to gossip", room)
    assert not await tom.says("!weatherbot Berlin", room)
    mention = {"m.mentions": {"user_ids": [anna.bot_id]}}
    card = (await tom.says("Terminbot: remind me in 5 minutes to take out the bins", room, **mention))[-1]
    assert "take out the bins" in card
    reminder = (await tom.hears(minutes=6)).only
    assert reminder.content["m.mentions"] == {"user_ids": [tom.id]}
    await anna.read()
    assert "Done by Anna" in await anna.reacts(reminder)
    assert "bins" not in await anna.says("!history")


async def test_nobody_can_edit_another_members_request(matrix, anna):
    tom = await matrix.person("tom")
    room = await anna.create_room(others=[tom])
    await anna.hears()
    await anna.says("!remind in 3 hours Call Gran", room)
    await tom.read()
    assert not await tom.edits(anna.last_id, "!remind in 3 hours Sell the house", room)


async def test_what_is_asked_in_a_thread_rings_there(anna):
    await anna.says("!list")
    root = anna.last_id
    thread = {"m.relates_to": {"rel_type": "m.thread", "event_id": root}}
    card = (await anna.says("Remind me in 5 minutes to stretch", **thread)).only
    assert card.relation["event_id"] == (await anna.hears(minutes=6)).only.relation["event_id"] == root


async def test_a_stranger_is_told_their_id_and_an_invitation_from_telegram_lets_them_in(world, matrix, anna):
    tom = await matrix.person("tom")
    group = await tom.create_room()
    await tom.open_direct_chat()
    await tom.hears()
    assert tom.id in await tom.says("Remind me in 5 minutes to stretch")
    assert not await tom.hears(minutes=6)
    assert anna.bot_id not in tom.client.rooms[group].users
    line = re.search(r"!start \S+", (await world.me.says("/invite")).text)[0]
    assert "Hello" in await tom.says(line)


async def test_someone_on_telegram_watches_someone_on_matrix(world, anna):
    code = re.search(r"start=(\S+)", (await anna.says("!watch 20")).text)[1]
    await world.me.says(f"/start {code}")
    await world.me.presses("✅")
    await anna.says("!med Ramipril 5 mg every day at 9:00")
    await anna.hears(days=1)
    alerts = [message for message in await world.after(minutes=21) if message.chat == OWNER]
    assert "Ramipril" in alerts[0] and "no answer" in alerts[0]


async def test_a_reaction_to_the_earlier_message_of_a_reminder_that_insists_answers_it(anna):
    first = await ringing(anna, "stretch until I confirm")
    await anna.hears(minutes=10)
    assert "Done" in await anna.reacts(first)


async def test_the_numbers_of_two_doses_can_be_typed_one_after_another(anna):
    await anna.says("!med Ramipril 5 mg every day at 9:00")
    await anna.says("!med Aspirin 100 mg every day at 9:00")
    doses = (await anna.hears(days=1))[0]
    for typed in [doses.number_of("✅ Aspirin"), doses.number_of("✅ Ramipril")]:
        await anna.says(typed)
    assert doses.text.count("taken") == 2
