"""Speech into text: by a provider's transcription endpoint, or on this machine."""

import asyncio
import io
import logging
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import Protocol

from bot.config.settings import Settings, SettingsError
from bot.llm.endpoints import endpoint
from bot.llm.failures import FailureKind, ModelFailure

log = logging.getLogger(__name__)

MAX_SECONDS = 300
LOCAL_DEADLINE_SECONDS = 600  # the first note waits for the model's download
# Providers go by the name's ending, and do not know ".oga".
ENDINGS = {
    "audio/mpeg": "mp3",
    "audio/mp4": "m4a",
    "audio/x-m4a": "m4a",
    "audio/wav": "wav",
    "audio/x-wav": "wav",
    "video/mp4": "mp4",
}


class Transcriber(Protocol):
    async def transcribe(self, audio: bytes, mime_type: str | None) -> str: ...

    async def close(self) -> None: ...


class Hosted:
    def __init__(self, settings: Settings) -> None:
        self._at = endpoint(settings, settings.transcription_base_url, settings.transcription_api_key)
        self._model, self._seconds = settings.transcription_model, settings.model_deadline_seconds

    async def transcribe(self, audio: bytes, mime_type: str | None) -> str:
        from bot.llm.models import as_failures, client_for

        file = f"voice.{ENDINGS.get(mime_type or '', 'ogg')}", audio
        with as_failures():
            async with asyncio.timeout(self._seconds), client_for(self._at) as client:
                reply = await client.audio.transcriptions.create(model=self._model, file=file)
        if not isinstance(text := getattr(reply, "text", None), str):
            raise ModelFailure(FailureKind.OUTAGE)
        return text

    async def close(self) -> None:
        """It has a client only while it transcribes."""


class Local:
    def __init__(self, name: str) -> None:
        try:
            import faster_whisper
        except ImportError:
            raise SettingsError("WHISPER_MODEL needs an extra: pip install faster-whisper") from None
        self._model = cache(partial(faster_whisper.WhisperModel, name, device="cpu", compute_type="int8"))
        self._thread = ThreadPoolExecutor(1, "whisper")  # it computes outside the interpreter's lock

    async def transcribe(self, audio: bytes, mime_type: str | None) -> str:
        async with asyncio.timeout(LOCAL_DEADLINE_SECONDS):
            return await asyncio.get_running_loop().run_in_executor(self._thread, self._hear, audio)

    async def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)

    def _hear(self, audio: bytes) -> str:
        try:
            segments, _ = self._model().transcribe(io.BytesIO(audio), vad_filter=True)
            return "".join(segment.text for segment in segments if segment.start < MAX_SECONDS)
        except Exception as error:  # the decoder's and the hub's errors share no base
            log.exception("Transcription failed")
            raise ModelFailure(FailureKind.REJECTED) from error


def transcriber_for(settings: Settings) -> Transcriber | None:
    if settings.whisper_model:
        return Local(settings.whisper_model)
    hosted = settings.has_model or settings.transcription_base_url or settings.transcription_api_key
    return Hosted(settings) if hosted else None
