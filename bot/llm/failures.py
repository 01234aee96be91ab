"""The ways in which asking a model fails."""

from enum import StrEnum, auto


class FailureKind(StrEnum):
    REFUSAL = auto()
    CUT_OFF = auto()
    WRONG_KEY = auto()
    NO_CREDIT = auto()
    RATE_LIMIT = auto()
    OUTAGE = auto()
    REJECTED = auto()
    DEADLINE = auto()
    DAILY_LIMIT = auto()


class ModelFailure(Exception):
    def __init__(self, kind: FailureKind, detail: str = "") -> None:
        super().__init__(kind, detail)
        self.kind, self.detail = kind, detail
