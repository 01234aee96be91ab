"""A .zip of calendars, as Google exports it."""

import io
import zipfile
import zlib

from scheduler.ical.events import BadCalendar

MAX_BYTES = 60 * 1024 * 1024  # unpacked
_METHODS = zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED  # the others cannot be unpacked within a limit


def is_archive(data: bytes) -> bool:
    return data.startswith((b"PK\3\4", b"PK\5\6"))


def unpacked(data: bytes) -> list[bytes]:
    """Its calendar files. Raises BadCalendar."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = [member for member in archive.infolist() if _is_calendar(member.filename)]
            if sum(member.file_size for member in members) > MAX_BYTES:
                raise BadCalendar("too_many", f"the archive holds more than {MAX_BYTES} bytes")
            if any(member.compress_type not in _METHODS for member in members):
                raise BadCalendar("broken", "the archive is packed in an unusual way")
            return [archive.open(member).read(member.file_size + 1) for member in members]
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):  # the last: it wants a password
        raise BadCalendar("broken", "the archive cannot be unpacked") from None


def _is_calendar(path: str) -> bool:
    """macOS packs a hidden file of the same name beside each."""
    return path.lower().endswith(".ics") and not path.rpartition("/")[2].startswith("._")
