"""Where keys and audio go. Addresses other than loopback are only compared, never reached."""

import pytest

from bot.config.settings import OPENAI_URL
from bot.llm.endpoints import Endpoint, endpoint
from bot.llm.models import client_for
from tests.support.world import OnlyGivenSettings

FIRST, OTHER = "https://first.example/v1", "https://other.example/v1"


@pytest.mark.parametrize(
    ("first", "url", "key", "expected"),
    [
        (FIRST, None, None, Endpoint(FIRST, "first")),
        (FIRST, None, "own", Endpoint(FIRST, "own")),
        (FIRST, OTHER, None, Endpoint(OTHER, None)),
        (FIRST, OTHER, "own", Endpoint(OTHER, "own")),
        (FIRST, f"{FIRST}/", None, Endpoint(FIRST, "first")),
        (None, None, "own", Endpoint(OPENAI_URL, "own")),
        (None, OTHER, None, Endpoint(OTHER, None)),
    ],
)
def test_a_key_goes_only_where_it_belongs(first, url, key, expected):
    assert endpoint(OnlyGivenSettings(openai_base_url=first, openai_api_key="first"), url, key) == expected


async def test_a_transcription_key_alone_keeps_the_audio_at_the_models_provider(world, model, me):
    world.configure(TRANSCRIPTION_API_KEY="sk-for-speech")
    await world.start()
    client = client_for(world.app.services.transcriber._at)
    assert (client.base_url.host, client.api_key) == ("127.0.0.1", "sk-for-speech")  # before anything is sent
    model.heard = "Remind me in 20 minutes about the tea"
    await me.says(voice=world.file(b"OggS", duration=4, mime_type="audio/ogg"))
    assert model.uploads == ["voice.ogg"]
