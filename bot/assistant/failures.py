"""The ways in which asking a model fails, and a true sentence for each."""

from typing import Literal

from markupsafe import Markup

from bot.chat.phrasebook import Phrasebook

Kind = Literal[
    "refusal",
    "cut_off",
    "wrong_key",
    "no_credit",
    "rate_limit",
    "outage",
    "rejected",
    "deadline",
    "daily_limit",
]


class ModelFailure(Exception):
    def __init__(self, kind: Kind, detail: str = "") -> None:
        super().__init__(kind, detail)
        self.kind, self.detail = kind, detail

    def sentence(self, say: Phrasebook) -> Markup:
        return {
            "refusal": say("The model declined to answer that."),
            "cut_off": say("The model's answer was cut off."),
            "wrong_key": say("The model's provider does not accept this bot's key."),
            "no_credit": say("This bot's credit with the model's provider is used up."),
            "rate_limit": say("The model's provider is getting too many requests just now."),
            "outage": say("I can't reach the model just now."),
            "rejected": say("The model's provider rejected the request."),
            "deadline": say("The model took too long."),
            "daily_limit": say("You have used up today's model requests. Commands and plain reminders still work."),
        }[self.kind]
