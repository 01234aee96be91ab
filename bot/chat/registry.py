"""Where features announce their commands, buttons, and answers to their questions."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from bot.chat.scene import Scene
from bot.chat.turn import Job
from storage.tables import Draft

OnCommand = Callable[[Scene, str], Job | None]
OnAnswer = Callable[[Scene, Draft], Job | None]
OnButton = TypeVar("OnButton", bound=Callable[..., Job | None])


class NotAnAnswer(Exception):
    """The person wrote about something else."""


@dataclass(frozen=True)
class Command:
    run: OnCommand
    description: str | None  # None keeps it out of the menu
    for_owner: bool


COMMANDS: dict[str, Command] = {}
BUTTONS: dict[str, Callable[..., Job | None]] = {}
ANSWERS: dict[str, OnAnswer] = {}


def command(name: str, description: str | None, for_owner: bool = False) -> Callable[[OnCommand], OnCommand]:
    def register(run: OnCommand) -> OnCommand:
        COMMANDS[name] = Command(run, description, for_owner)
        return run

    return register


def pressed(action: str) -> Callable[[OnButton], OnButton]:
    """The action's name and arguments live on in messages already sent, so they never change."""

    def register(run: OnButton) -> OnButton:
        BUTTONS[action] = run
        return run

    return register


def answer(kind: str) -> Callable[[OnAnswer], OnAnswer]:
    def register(run: OnAnswer) -> OnAnswer:
        ANSWERS[kind] = run
        return run

    return register
