"""Tokens for other programs, in the web app."""

from starlette.responses import Response

from bot.pages import screens
from bot.pages.outcomes import Done, Problem
from bot.pages.page import Form, Page
from bot.pages.registry import action, page
from bot.pages.screens import Screen
from bot.views import grants as views
from bot.views.translator import N_
from scheduler.agenda import access_keys
from scheduler.agenda.permissions import Permission
from storage import grants

screens.add(Screen("settings/tokens", N_("Other programs"), "key", Permission.SHARE, position=3, is_personal=True))


@page("settings/tokens", Permission.SHARE)
def show(page: Page) -> Response:
    return page.render(
        "programs/tokens.html", grants=grants.of_chat(page.tx, page.chat), root=page.services.settings.root
    )


@action("settings/tokens", Permission.SHARE)
def add(form: Form) -> Done:
    say = form.say
    if form.visit.shows_messages:
        raise Problem(say("This agenda needs no token. <code>terminbot mcp</code> serves it."))
    grant = access_keys.add_grant(form.agenda, form.fields.text("name"), "read_only" in form.fields)
    return Done(views.rights(say, grant), secret=grants.new_token(grant))


@action("settings/tokens/{grant_id}/revoke", Permission.SHARE)
def revoke(form: Form, grant_id: int) -> Done:
    return Done(form.say("Revoked: {names}", names=access_keys.revoke_grant(form.agenda, grant_id).name))
