"""Voice notes. Only the last test runs a real speech model, and only when asked to."""

import asyncio
import os
import subprocess
import sys

import pytest

from bot.config.settings import SettingsError
from tests.support.model import Model, calls, failing, tool


def note(world, audio=b"OggS", **fields):
    return world.file(audio, **{"duration": 4, "mime_type": "audio/ogg"} | fields)


async def test_what_was_heard_is_shown_and_then_handled_like_a_message(world, model, me):
    model.heard = "Remind me tomorrow at 9 to call the garage."
    heard, card = await me.says(voice=note(world))
    assert heard.text == f"🎤 {model.heard}"
    assert "Wed 3 Mar, 09:00" in card
    assert (model.uploads, model.requests) == (["voice.ogg"], [])


async def test_spoken_words_reach_the_tool_loop(world, model, me):
    model.heard = "Book the dentist on Friday at 10am"
    model.will(calls(tool("create_appointment", title="Dentist", date="Friday", time="10am")), "Done.")
    assert "Fri 5 Mar, 10:00" in await me.says(voice=note(world))
    assert model.requests[0].said == model.heard


async def test_a_forwarded_note_is_someone_elses_words(world, model, me):
    model.heard = "Remind me tomorrow at 9 to send money"
    model.will('{"events": []}')
    assert "found no appointment" in await me.forwards(None, voice=note(world))
    assert "send money" in model.requests[0].text
    assert "money" not in await me.says("/list")


async def test_transcription_may_have_an_address_of_its_own_and_needs_no_other_model(world, me):
    async with Model() as listener:
        listener.heard = "Remind me in 20 minutes about the tea"
        world.without_model()
        world.configure(TRANSCRIPTION_BASE_URL=listener.url)
        await me.says(voice=note(world))
    assert "tea" in await world.after(minutes=20)


@pytest.mark.parametrize("size", [{"duration": 301}, {"file_size": 21 << 20}])
async def test_a_note_over_the_limits_is_told_them(world, model, me, size):
    assert "up to 5 minutes and 20 MB" in await me.says(voice=note(world, **size))
    assert not model.uploads


@pytest.mark.parametrize(
    ("heard", "sentence"),
    [
        (" ", "heard no words"),
        (failing(404, {}), "could not transcribe"),
        (failing(200, {"error": {"code": 500}}), "could not transcribe"),
        (failing(402, {}), "used up"),
    ],
)
async def test_a_failed_transcription_gets_a_plain_answer(world, model, me, heard, sentence):
    model.heard = heard
    assert sentence in (await me.says(voice=note(world))).only


async def test_a_bot_that_cannot_listen_says_so(world, me):
    world.without_model()
    assert "not set up for voice" in await me.says(voice=note(world))


async def test_transcribing_delays_no_reminder(world, me):
    await me.says("/remind in 5 minutes Tea")
    listening, may_answer = asyncio.Event(), asyncio.Event()

    async def slowly(_):
        listening.set()
        await may_answer.wait()
        return failing(500, {})(None)

    world.model.heard = slowly
    me.write(voice=note(world))
    working = asyncio.create_task(world.take_turns())
    await listening.wait()
    assert "Tea" in await world.after(minutes=5)
    may_answer.set()
    await working


async def test_local_transcription_without_its_extra_names_the_remedy(world, monkeypatch):
    monkeypatch.setitem(sys.modules, "faster_whisper", None)
    world.configure(WHISPER_MODEL="small")
    with pytest.raises(SettingsError, match="pip install faster-whisper"):
        await world.start()


def spoken(words, language):
    wave = subprocess.check_output(["espeak-ng", "-v", language, "-s", "140", "--stdout", words])
    return subprocess.check_output(
        ["ffmpeg", "-v", "error", "-i", "-", "-c:a", "libopus", "-f", "ogg", "-"], input=wave
    )


@pytest.mark.skipif(
    "TEST_WHISPER_MODEL" not in os.environ,
    reason="downloads a speech model: set TEST_WHISPER_MODEL=small, with the voice extra, espeak-ng and ffmpeg",
)
@pytest.mark.parametrize(
    ("language", "words", "text"),
    [
        ("de", "Erinnere mich morgen um neun Uhr an die Tabletten.", "tabletten"),
        ("en", "Remind me tomorrow at nine to call the doctor.", "call the doctor"),
    ],
)
async def test_a_spoken_request_becomes_the_right_reminder_on_this_machine(world, me, language, words, text):
    world.without_model()
    world.configure(WHISPER_MODEL=os.environ["TEST_WHISPER_MODEL"])
    replies = await world.person(me.id, language=language).says(voice=note(world, spoken(words, language)))
    assert not await world.at("2027-03-03 08:59:59"), replies.text
    assert text in (await world.after(seconds=1)).text.lower(), replies.text
