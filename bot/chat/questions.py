"""The one question that a chat may have open, and whether a message answers it."""

from datetime import timedelta

from bot.chat.registry import ANSWERS, NotAnAnswer
from bot.chat.scene import Scene
from bot.chat.turn import Job
from storage import drafts
from storage.tables import Draft

LIFE = timedelta(hours=1)


def take_answer(scene: Scene) -> Job | None:
    say, question, link = scene.say, _open(scene), scene.replied_to
    if not question:
        raise NotAnAnswer
    close(scene)
    if link and link.item_id != question.data.get("item"):  # a reply to something else is about that
        raise NotAnAnswer
    if not _is_lasting(scene, question) and scene.incoming.at - question.at > LIFE:
        raise NotAnAnswer
    if scene.is_one_of(say.label("cancel|stop|no|never mind|nevermind|forget it")):
        scene.chat.question_id = None
        return scene.reply(say("All right, nothing was changed."))
    try:
        return ANSWERS[question.kind](scene, question)
    except NotAnAnswer:
        if not scene.services.models:  # nobody else can take the talk further, so the person may try again
            scene.chat.question_id = question.id
        raise


def close(scene: Scene) -> None:
    """The person has gone on to something else."""
    if (question := _open(scene)) and not _is_lasting(scene, question):
        scene.chat.question_id = None


def _open(scene: Scene) -> Draft | None:
    question = drafts.by_id(scene.tx, scene.chat, scene.chat.question_id) if scene.chat.question_id else None
    return question if question and question.data["person"] == scene.incoming.person_id else None


def _is_lasting(scene: Scene, question: Draft) -> bool:
    """Parked requests wait for the first zone."""
    return question.kind == "zone" and not scene.chat.zone
