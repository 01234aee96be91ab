import re

import pytest

from bot.config.settings import SettingsError
from bot.platforms.mail import Mail
from tests.support.app import serving_app
from tests.support.second_channels import smtp_server, write_certificate
from tests.support.world import OnlyGivenSettings


def mail_with(settings):
    return Mail(OnlyGivenSettings(**{name.lower(): value for name, value in settings.items()}))


@pytest.fixture
def mailbox(world, tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate := write_certificate(tmp_path / "loopback.pem")))
    with smtp_server(certificate) as (mailbox, settings):
        world.without_model()
        world.other_platforms.append(mail_with(settings))
        yield mailbox


async def confirmed(person, mailbox, address="Dad@Example.org"):
    assert "could read the reminders" in await person.says(f"/notify {address}")
    return await person.says(re.search(r"[0-9]{6}", mailbox.mails[-1].get_content())[0])


async def test_an_unanswered_dose_is_mailed_with_a_link_once_the_address_is_confirmed(world, me, mailbox):
    async with serving_app(world) as root:
        await me.says("/med Ramipril 5 mg every day at 9:00")
        assert "one of your channels" in await confirmed(me, mailbox)
        await world.at("2027-03-02 09:00")
        await world.at("2027-03-02 09:10")
        _, mail = mailbox.mails
        assert (mail["To"], mail["Importance"]) == ("dad@example.org", "high") and "Ramipril" in mail["Subject"]
        assert f"✅ Taken: {root}/answer/" in mail.get_content()
        await me.presses("Taken")
        assert len(mailbox.mails) == 2


async def test_guesses_and_codes_are_limited_and_an_unconfirmed_address_gets_no_reminder(world, me, mailbox):
    await me.says("/med Ramipril 5 mg every day at 9:00")
    await me.says("/notify dad@example.org")
    for _ in range(4):
        assert "try again" in await me.says("1")
    assert "not the code either" in await me.says("1")
    assert "channels" not in await me.says(re.search(r"[0-9]{6}", mailbox.mails[-1].get_content())[0])
    await me.says("/notify dad@example.org")
    await me.says("/notify mum@example.org")
    assert "at most 3 codes" in await me.says("/notify tom@example.org")
    await world.at("2027-03-02 09:00")
    await world.at("2027-03-02 09:10")
    assert len(mailbox.mails) == 3


@pytest.mark.parametrize("typed", ["a@b", "a@example.org\nBcc: b@example.org", "a@example.org, b@example.org", "@tom"])
async def test_what_is_not_one_address_is_refused(me, mailbox, typed):
    assert "not an e-mail address" in await me.says(f"/notify {typed}")


async def test_a_title_stays_text_in_the_subject(world, me, mailbox):
    await confirmed(me, mailbox)
    await me.says("/notify")
    await me.presses("⬆️ E-mail")
    await me.says("/remind at 9 Grüße =?utf-8?q?x=0ABcc:_b@example.org?=")
    await world.at("2027-03-02 09:00")
    assert "Grüße" in mailbox.mails[-1]["Subject"] and "Bcc" not in mailbox.mails[-1]


async def test_a_full_mailbox_is_tried_again_and_one_that_is_gone_is_reported(world, me, mailbox):
    await confirmed(me, mailbox)
    await me.says("/notify")
    await me.presses("⬆️ E-mail")
    await me.says("Remind me every day at 9 to stretch")
    mailbox.refusal = "451 Try later"
    await world.at("2027-03-02 09:00")
    mailbox.refusal = None
    await world.after(seconds=30)
    assert "stretch" in mailbox.mails[-1]["Subject"]
    mailbox.refusal = "550 No such user"
    await world.at("2027-03-03 09:00")
    told = await me.hears()
    assert "cannot reach you on E-mail" in told and "stretch" in told


async def test_one_address_serves_one_person(world, me, mailbox):
    await confirmed(me, mailbox)
    assert "someone else's" in await confirmed(world.friend, mailbox)


@pytest.mark.logs_errors  # The server logs the handshake that the bot breaks off.
async def test_neither_a_password_nor_a_mail_goes_to_a_server_without_trusted_tls(world, me, tmp_path):
    for certificate in None, write_certificate(tmp_path / "untrusted.pem"):
        with smtp_server(certificate) as (mailbox, settings):
            await world.stop()
            world.other_platforms = [mail := mail_with(settings)]
            assert "could not send a mail" in await me.says("/notify dad@example.org")
            with pytest.raises(SettingsError, match="SMTP_HOST"):
                await mail.check()
            assert not (mailbox.logins or mailbox.mails)
