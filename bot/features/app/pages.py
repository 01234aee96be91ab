"""The devices that are signed in, and having a file sent in the chat."""

from starlette.responses import HTMLResponse, Response

from bot.pages import screens
from bot.pages.outcomes import Done
from bot.pages.page import Form, Page
from bot.pages.registry import action, page
from bot.pages.screens import Screen
from bot.views.translator import N_
from scheduler.agenda.limits import Refused
from scheduler.agenda.permissions import Permission
from storage import sessions

FILE_COMMANDS = "plan", "report", "export"

screens.add(
    Screen("settings/devices", N_("Signed-in devices"), "phone", Permission.USE_APP, position=4, is_personal=True)
)


@page("settings/devices", Permission.USE_APP)
def devices(page: Page) -> Response:
    return page.render(
        "app/devices.html", devices=sessions.of_person(page.tx, page.visitor.session.person_id, page.now)
    )


@action("settings/devices/{session_id}/end", Permission.USE_APP)
def sign_out(form: Form, session_id: int) -> Done | Response:
    own, words = form.visitor.session, form.say("The device is signed out.")
    is_this_one = session_id == own.id
    sessions.end(form.tx, own.person_id, session_id)
    return HTMLResponse(form.fragment("refusal.html", text=words, leads_home=False)) if is_this_one else Done(words)


@action("files/{command}", Permission.OPEN_ITEM)
def send_file(form: Form, command: str) -> Done:
    if command not in FILE_COMMANDS:
        raise Refused("gone")
    form.hand_to_chat(f"/for {form.shown.name} {command}" if form.shown.watch else f"/{command}")
    return Done(form.say("I am sending it to you in the chat."))
