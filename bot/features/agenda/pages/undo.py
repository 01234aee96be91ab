"""The Undo button of a confirmation."""

from bot.chat import managing
from bot.pages.outcomes import Done
from bot.pages.page import Form
from bot.pages.registry import action
from bot.views import cards
from scheduler.agenda.limits import Refused
from scheduler.agenda.permissions import Permission
from scheduler.agenda.undo import take_back
from storage import journal


@action("undo", Permission.OPEN_ITEM)
def undo(form: Form) -> Done:
    if not (finished := form.finished(form.fields.text("done"))):
        raise Refused("nothing_to_undo")
    turn_id = finished[0].id
    entries = journal.of_turn(form.tx, form.chat, turn_id)
    if form.shown.watch:
        managing.take_back_for(form.context, turn_id)
    else:
        take_back(form.agenda, turn_id, len(entries))
    return Done(cards.taken_back(form.say, entries))
