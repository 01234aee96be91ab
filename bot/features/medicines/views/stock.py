"""What is left of a medicine, in words."""

from markupsafe import Markup

from bot.views.messages import dotted, lines, quiet
from bot.views.translator import Translator
from scheduler.medicines.stock import StockLevel


def level(say: Translator, found: StockLevel) -> Markup:
    """A date that counts on unanswered doses says so."""
    amount = f"{say.number(found.left)} {found.word}".strip()
    left = say("{number} left", number=amount)
    if not found.is_counted_down:
        return lines(
            "📦 " + left, quiet(say.label("I cannot work out how much is left, because the doses are in another unit."))
        )
    assumed = say.plural(
        "That assumes that one unanswered dose was taken.",
        "That assumes that {count} unanswered doses were taken.",
        found.unanswered,
    )
    if found.is_empty and found.unanswered and found.left:
        words = say("⚠️ The stock has probably run out ({left} if only logged doses are counted).", left=left)
    elif found.is_empty:
        words = say("⚠️ The stock has run out ({left}).", left=left)
    elif found.is_low and found.runs_out:
        words = say("⚠️ Running low: {left}. It runs out on {day}.", left=left, day=say.day(found.runs_out))
    else:
        words = "📦 " + dotted(left, say("runs out on {day}", day=say.day(found.runs_out)) if found.runs_out else None)
    return lines(words, quiet(assumed) if found.unanswered and found.left and found.runs_out else None)
