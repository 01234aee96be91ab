"""What is kept of a secret that only has to be recognised."""

from hashlib import sha256


def digest(secret: str) -> str:
    return sha256(secret.encode(errors="replace")).hexdigest()
