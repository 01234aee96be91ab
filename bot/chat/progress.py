"""What a turn keeps between its transactions, so that it resumes after a crash."""

from pydantic import BaseModel

from bot.chat.platform import Incoming
from bot.llm.transcript import Call, Consent, Said, Step, Tokens
from bot.tools.harm import HeldCall


class Chain(BaseModel):
    """What the provider has of the conversation, where it keeps it."""

    turns: int = 1
    has_outside_text: bool = False


class Dialogue(BaseModel):
    """One turn as the model sees and later recalls it. One that needed no model has no steps."""

    said: str
    steps: list[Step] = []
    outcome: str | None = None  # what came of it, in the bot's words
    focus_id: int | None = None  # the turn's own, since a command may pass it
    held: list[HeldCall] = []
    outside_text: list[str] = []  # the ids of the calls whose results hold some
    chain: Chain = Chain()

    @property
    def calls(self) -> list[Call]:
        return [call for step in self.steps for call in step.calls]

    @property
    def has_read_outside_text(self) -> bool:
        return bool(self.outside_text) or self.chain.has_outside_text or any(step.found.calls for step in self.steps)

    @property
    def has_acted_outside(self) -> bool:
        """Whether a call that the person allowed may have changed something elsewhere."""
        return any(call.outside and call.outside.consent == Consent.USED for call in self.calls)

    def entries(self) -> list[Said | Step]:
        if self.outcome and not self.steps:
            handled = f"The person wrote “{self.said}”" if self.said else "The person pressed a button"
            return [Said(text=f"[{handled}; {self.outcome}.]")]
        receipt = [Said(text=f"[Receipt: {self.outcome}.]")] if self.outcome else []
        return [Said(text=self.said), *self.steps, *receipt]


class ImportCounts(BaseModel):
    batches: int = 0
    seen: int = 0
    new: int = 0
    changed: int = 0


class Progress(BaseModel):
    heard: str | None = None  # the words of a voice note
    album: list[Incoming] = []  # the other photos that came with this one
    corrects: int | None = None  # the turn of this message before it was edited
    undoing: int | None = None  # the turn that this one takes back in steps
    imported: ImportCounts = ImportCounts()
    has_card: bool = False
    has_managed: bool = False  # whether it has written to a chat that its own manages
    card_items: list[int] = []  # two at most, which tells one from many
    dialogue: Dialogue | None = None
    tokens: Tokens | None = None  # None: no model was asked
