"""Hosts that wipe their disk, and a SQLite file with it."""

import os
from pathlib import Path

# Each is known by variables that it sets. On the first kind, a mount is no sign that a folder is kept.
WIPE_MOUNTS_TOO = {"DYNO", "K_SERVICE", "RENDER", "RENDER_SERVICE_ID"}  # Heroku and Dokku; Cloud Run; Render
KEEP_VOLUMES = {
    *("FLY_APP_NAME", "FLY_MACHINE_ID"),
    *("RAILWAY_PROJECT_ID", "RAILWAY_ENVIRONMENT", "RAILWAY_ENVIRONMENT_ID", "RAILWAY_ENVIRONMENT_NAME"),
    "TERMINBOT_IMAGE",  # the Dockerfile's
}
NO_VOLUMES = {Path(name) for name in ("/", "/tmp", "/var/tmp", "/run", "/dev", "/dev/shm")}


def is_wiped(file: Path) -> bool:
    if os.environ.keys() & WIPE_MOUNTS_TOO:
        return True
    return bool(os.environ.keys() & KEEP_VOLUMES) and not _is_on_volume(file.expanduser().resolve())


def _is_on_volume(file: Path) -> bool:
    volume = os.environ.get("RAILWAY_VOLUME_MOUNT_PATH")
    if volume and file.is_relative_to(Path(volume).resolve()):
        return True
    return any(os.path.ismount(folder) for folder in file.parents if folder not in NO_VOLUMES)
