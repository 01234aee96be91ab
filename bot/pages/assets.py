"""The style sheet, the scripts and the pictures. They are read once, and served from memory."""

from functools import cache
from hashlib import sha256
from pathlib import Path

FOLDER = Path(__file__).parent
FEATURES = FOLDER.parent / "features"
MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml", ".png": "image/png"}
# The content security policy forbids inline styles. A template writes `data-at="32"`, and CSS reads `var(--at)`.
NUMBERS = {"at": 101, "span": 101, "lane": 12, "lanes": 13}


@cache
def files() -> dict[str, bytes]:
    """Return each file by its name. All style sheets are joined into `app.css`, the shared ones first."""
    paths = [*sorted(FOLDER.glob("static/*")), *sorted(FEATURES.glob("*/static/*"))]
    sheets = [path.read_text("utf-8") for path in paths if path.suffix == ".css"]
    sheets += [f'[data-{name}="{n}"]{{--{name}:{n}}}' for name, count in NUMBERS.items() for n in range(count)]
    others = {path.name: path.read_bytes() for path in paths if path.suffix in MEDIA_TYPES and path.suffix != ".css"}
    return others | {"app.css": "\n".join(sheets).encode()}


@cache
def version() -> str:
    """Return a part of each file's address that changes with any of them, so that browsers may keep them for good."""
    return sha256(b"".join(files().values())).hexdigest()[:10]
