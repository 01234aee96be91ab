import asyncio
from datetime import timedelta

import nio
import pytest
from dotenv import dotenv_values

from bot.cli import doctor
from bot.config.settings import SettingsError
from bot.platforms.matrix.api import LoggedOut
from scheduler.delivery.courier import Deposed
from scheduler.sync.keys import key_file
from tests.support.process import bot_process, terminbot
from tests.support.restoring import back_up_now, lose_disk, put_back
from tests.support.synapse import PASSWORD
from tests.support.troubles import shown
from tests.support.world import OnlyGivenSettings


def once(part, fault):
    """Return a gateway's fault for the first request whose path holds this."""
    left = [fault]
    return lambda path: left.pop() if left and part in path else None


async def test_more_messages_than_one_sync_holds_are_each_confirmed_once(matrix, anna):
    await matrix.stop()
    await anna.write("!todo First errand")
    for _ in range(105):
        await anna.write("Something that no bot answers", msgtype="m.notice")
    await anna.write("!todo Last errand")
    assert [("First" in card, "Last" in card) for card in await anna.hears()] == [(True, False), (False, True)]


async def test_a_crash_before_the_position_is_saved_books_nothing_twice(matrix, anna):
    await anna.write("!todo Milk")

    async def crash():
        raise asyncio.CancelledError

    matrix.platform.session.encryption.device.save = crash
    with pytest.raises(asyncio.CancelledError):
        await matrix.intake.poll(0)
    await matrix.stop()
    assert "Milk" in (await anna.hears()).only


@pytest.mark.parametrize("fault", ["refused", "lost"])
@pytest.mark.parametrize("step", ["keys/query", "keys/claim", "sendToDevice", "/send/"])
async def test_a_502_at_any_step_leaves_one_readable_message(matrix, step, fault):
    tom = await matrix.person("tom")
    matrix.world.configure(ALLOWED_USERS="*")
    await matrix.start()
    await tom.open_direct_chat(encrypted=False)
    await tom.hears()
    await tom.says("Remind me in 5 minutes to stretch")
    await tom.client.room_put_state(tom.room, "m.room.encryption", {"algorithm": "m.megolm.v1.aes-sha2"})
    matrix.gateway.fault = once(step, fault)
    assert "stretch" in (await tom.hears(minutes=6)).only
    assert matrix.gateway.fault(step) is None


async def test_a_crash_between_sending_and_marking_repeats_nothing(world, matrix, anna):
    await anna.says("Remind me in 5 minutes to stretch")
    world.clock.wall += timedelta(minutes=6)
    await world.app.alarm.fire_due()
    await (sender := world.app.senders["matrix"]).step()
    await asyncio.gather(*sender.flights)
    await matrix.stop()
    reminder = (await anna.hears()).only
    assert "Done" in await anna.reacts(reminder)


async def test_a_message_whose_key_is_late_is_reported_and_then_acted_on(matrix, anna):
    await anna.says("!list")
    olm = anna.client.olm
    olm.outbound_group_sessions.clear()
    held = list(olm.share_group_session_parallel(anna.room, [anna.bot_id], True))
    olm.outbound_group_sessions[anna.room].shared = True
    assert not await anna.says("!todo Milk")
    await matrix.settle(minutes=3)
    assert "cannot decrypt" in (await anna.hears()).only
    await matrix.stop()
    for (recipient, device), messages in ((next(iter(devices)), messages) for devices, messages in held):
        content = messages["messages"][recipient][device]
        await anna.client.to_device(nio.ToDeviceMessage("m.room.encrypted", recipient, device, content))
    assert "Milk" in (await anna.hears()).only


async def test_a_new_device_of_the_person_can_read_the_next_message(matrix, anna):
    await anna.says("Remind me in 5 minutes to stretch")
    await anna.client.logout()
    await anna.client.close()
    laptop = nio.AsyncClient(matrix.homeserver, anna.id, config=anna.client.config)
    await laptop.login(PASSWORD)
    anna.client = laptop
    await anna.read()
    anna.unreadable.clear()  # The history was for her former device.
    assert "stretch" in (await anna.hears(minutes=6)).only


async def test_reminders_wait_for_a_person_who_left_and_follow_them_to_a_new_chat(world, anna):
    await world.me.says("/start")
    await anna.says("Remind me in 5 minutes to stretch")
    await anna.client.room_leave(anna.room)
    await anna.hears(minutes=6)
    assert shown(world, "I cannot reach")
    await anna.open_direct_chat()
    await anna.hears()
    assert "⏰ stretch" in await anna.says("hello")


async def test_nothing_private_goes_to_a_direct_chat_with_a_third_person_in_it(matrix, anna):
    tom = await matrix.person("tom")
    await anna.says("Remind me in 5 minutes to see the lawyer")
    await anna.client.room_invite(anna.room, tom.id)
    assert "private agenda" in (await anna.hears(minutes=6)).only
    await anna.client.room_kick(anna.room, tom.id)
    assert "lawyer" in await anna.hears(minutes=2)


async def test_a_direct_chat_that_someone_else_has_made_is_not_the_persons_own(matrix, anna):
    await anna.says("!todo See the lawyer")
    tom = await matrix.person("tom")
    room = await tom.create_room(others=[anna], is_direct=True)
    await tom.client.room_leave(room)
    await anna.hears()
    assert "lawyer" not in await anna.says("!todo", room)


async def upgraded(anna, room):
    path, headers = f"/_matrix/client/v3/rooms/{room}/upgrade", {"Authorization": f"Bearer {anna.client.access_token}"}
    return (await (await anna.client.send("POST", path, '{"new_version": "11"}', headers)).json())["replacement_room"]


async def test_a_groups_agenda_follows_an_upgrade_of_its_room(anna):
    room = await anna.create_room()
    await anna.hears()
    await anna.says("!remind in 5 minutes Bins", room)
    new = await upgraded(anna, room)
    await anna.hears()
    await anna.client.room_invite(new, anna.bot_id)
    reminder = (await anna.hears(minutes=6)).only
    assert reminder.room == new and "Bins" in reminder


async def keys_of_bot(anna):
    headers = {"Authorization": f"Bearer {anna.client.access_token}"}
    question = f'{{"device_keys": {{"{anna.bot_id}": []}}}}'
    return await (await anna.client.send("POST", "/_matrix/client/v3/keys/query", question, headers)).json()


async def is_cross_signed(matrix, anna):
    keys = await keys_of_bot(anna)
    signatures = keys["device_keys"][anna.bot_id][matrix.device_id]["signatures"][anna.bot_id]
    return set(keys["self_signing_keys"][anna.bot_id]["keys"]) <= set(signatures)


@pytest.mark.both_databases
async def test_a_process_on_another_machine_takes_the_device_over_and_the_old_one_cannot_save(world, matrix, anna):
    await anna.says("!todo Milk")
    device, former = matrix.device_id, matrix.platform.session.encryption.device
    key_file(world.database).unlink()
    await matrix.stop()
    assert "Milk" in await anna.says("!todo")
    assert matrix.device_id == device and await is_cross_signed(matrix, anna)
    former._services = world.app.services
    with pytest.raises(Deposed):
        await former.save()


async def test_a_restore_over_the_later_database_keeps_the_device(world, matrix, anna, tmp_path):
    await anna.says("!todo Milk")
    device, backup = matrix.device_id, back_up_now(world, tmp_path)
    await anna.says("!todo Eggs")
    await put_back(world, backup)
    assert "Milk" in await anna.says("!todo")
    assert matrix.device_id == device


async def test_after_a_lost_disk_a_new_device_has_the_same_identity_and_the_old_keys(world, matrix, anna, tmp_path):
    await world.me.says("/start")
    await anna.says("Remind me in 5 minutes to stretch")
    reminder = (await anna.hears(minutes=6)).only
    device, identity = matrix.device_id, (await keys_of_bot(anna))["master_keys"][anna.bot_id]["keys"]
    backup = back_up_now(world, tmp_path)
    await lose_disk(world)
    await put_back(world, backup)
    await anna.hears()
    assert shown(world, "started a new one") and matrix.device_id != device and await is_cross_signed(matrix, anna)
    assert (await keys_of_bot(anna))["master_keys"][anna.bot_id]["keys"] == identity
    assert "Done" in await anna.reacts(reminder)
    assert "Milk" in await anna.says("!todo Milk")


async def test_without_its_key_or_its_login_the_bot_starts_a_new_device_and_says_so(world, matrix, anna):
    await world.me.says("/start")
    world.configure(SECRET_KEY="first")
    await matrix.start()
    world.configure(SECRET_KEY="second")
    await matrix.start()
    assert "Milk" in await anna.says("!todo Milk") and await is_cross_signed(matrix, anna)
    await matrix.platform.api.call("POST", "logout", body={})
    with pytest.raises(LoggedOut):
        await matrix.intake.poll(0)
    await matrix.intake.open(is_logged_out=True)
    assert "Eggs" in await anna.says("!todo Eggs")
    assert len(shown(world, "started a new one")) == 2


async def test_doctor_names_a_wrong_password(world, matrix):
    given = {name.lower(): value for name, value in world.settings.items()}
    assert await doctor.check_matrix(OnlyGivenSettings(**given)) == matrix.bot_id
    with pytest.raises(SettingsError, match="MATRIX_PASSWORD was refused"):
        await doctor.check_matrix(OnlyGivenSettings(**given | {"matrix_password": "wrong"}))


async def test_the_real_process_serves_matrix_alone_and_prints_how_to_become_its_owner(world, matrix, tmp_path):
    world.configure(TELEGRAM_BOT_TOKEN=None, ALLOWED_USERS=None)
    anna, log = await matrix.person("anna"), tmp_path / "bot.log"
    await anna.open_direct_chat()
    async with bot_process(world.settings, tmp_path, log), asyncio.timeout(60):
        while "reading Matrix" not in log.read_text():
            await asyncio.sleep(0.1)
        await anna.read()
        await anna.write("!start " + log.read_text().partition("!start ")[2].split()[0])
        await anna.write("!users")
        while not any("👑" in message for message in await anna.read()):
            await asyncio.sleep(0.1)


async def test_a_room_that_cannot_be_joined_holds_up_nobody_and_is_joined_later(matrix, anna):
    matrix.gateway.fault = lambda path: "refused" if path.endswith("/join") else None
    await anna.create_room()
    assert "Milk" in await anna.says("!todo Milk")
    matrix.gateway.fault = lambda path: None
    await matrix.stop()
    assert "own agenda" in await anna.hears()


async def test_an_upgraded_direct_chat_asks_for_an_invitation_and_then_gets_its_reminders(anna):
    await anna.says("Remind me in 5 minutes to stretch")
    new = await upgraded(anna, anna.room)
    assert "invite me" in (await anna.hears(minutes=6)).only
    await anna.client.room_invite(new, anna.bot_id)
    assert [shown.room for shown in await anna.hears(minutes=2) if "stretch" in shown] == [new]


async def test_a_direct_chat_stays_one_when_the_bot_gets_a_new_name(matrix, anna):
    await matrix.platform.api.call("PUT", "profile", anna.bot_id, "displayname", body={"displayname": "Reminders"})
    async with asyncio.timeout(30):
        while anna.client.rooms[anna.room].user_name(anna.bot_id) != "Reminders":
            await anna.hears()
    assert "stretch" in await anna.says("Remind me in 5 minutes to stretch")


async def test_setup_checks_the_matrix_account_and_writes_it_down(matrix, tmp_path):
    account = [matrix.homeserver, matrix.bot_id]
    typed = "\n".join(["", *account, "wrong", "n", *account, PASSWORD, "0", "Berlin", ""])
    status, output = await terminbot("setup", "--matrix", settings={}, folder=tmp_path, typed=typed)
    assert status == 0 and "was refused" in output and f"ok: {matrix.bot_id}" in output
    assert dotenv_values(tmp_path / ".env")["MATRIX_PASSWORD"] == PASSWORD
