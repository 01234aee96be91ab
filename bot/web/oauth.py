"""OAuth for clients that take no token. The SDK's routes speak the protocol; this stores what they ask for."""

import math
import secrets
from datetime import timedelta

from mcp.server.auth.provider import (
    AccessToken,
    AuthorizationCode,
    AuthorizationParams,
    AuthorizeError,
    OAuthAuthorizationServerProvider,
    RefreshToken,
    RegistrationError,
    TokenError,
)
from mcp.server.auth.routes import create_auth_routes, create_protected_resource_routes
from mcp.server.auth.settings import ClientRegistrationOptions, RevocationOptions
from mcp.shared.auth import OAuthClientInformationFull, OAuthToken
from pydantic import AnyHttpUrl, AnyUrl
from starlette.routing import Router

from bot.chat import access
from bot.chat.services import Services
from bot.features.programs.commands.sign_ins import LINK_PREFIX, new_pin
from bot.views.messages import short
from bot.web import sign_in_page
from scheduler.agenda.access_keys import LONGEST_NAME
from scheduler.agenda.texts import clean
from storage import chats, grants, sign_ins, suspensions
from storage.database import Tx
from storage.digests import digest
from storage.tables import Client, Grant, SignIn

READ, WRITE = "read", "write"
TOKEN_LIFE, SIGN_IN_LIFE, UNUSED_CLIENT_LIFE = timedelta(days=1), timedelta(minutes=10), timedelta(days=30)
LOOPBACK_HOSTS = "127.0.0.1", "[::1]", "localhost"
MAX_UNUSED_CLIENTS = 1000
MAX_STORED = 4000  # characters of a registration or a request, which anyone may send


def routes(services: Services, root: str) -> Router:
    issuer = AnyHttpUrl(root)
    authorization = create_auth_routes(
        Provider(services, root),
        issuer,
        client_registration_options=ClientRegistrationOptions(enabled=True),
        revocation_options=RevocationOptions(enabled=True),
    )
    resource = create_protected_resource_routes(AnyHttpUrl(f"{root}/mcp"), [issuer], [READ, WRITE], "Terminbot")
    return Router([*authorization, *resource], redirect_slashes=False)


class RegisteredClient(OAuthClientInformationFull):
    def validate_redirect_uri(self, redirect_uri: AnyUrl | None) -> AnyUrl:
        """Accept any port on loopback, since a program there gets a free one at each sign-in (RFC 8252, 7.3)."""
        if redirect_uri and redirect_uri.scheme == "http" and redirect_uri.host in LOOPBACK_HOSTS:
            registered = {_without_port(address) for address in self.redirect_uris or []}
            if _without_port(redirect_uri) in registered:
                return redirect_uri
        return super().validate_redirect_uri(redirect_uri)


class Provider(OAuthAuthorizationServerProvider[AuthorizationCode, RefreshToken, AccessToken]):
    def __init__(self, services: Services, root: str) -> None:
        self._database, self._clock, self._settings = services.database, services.clock, services.settings
        self._root = root

    async def register_client(self, client_info: OAuthClientInformationFull) -> None:
        if len(client_info.model_dump_json()) > MAX_STORED:
            raise RegistrationError("invalid_client_metadata", f"At most {MAX_STORED} characters.")
        # The person decides what it may do. Scopes that mean nothing here are no reason to refuse it.
        client_info.scope = " ".join(dict.fromkeys([READ, WRITE, *(client_info.scope or "").split()]))
        registration, expires_at = client_info.model_dump(mode="json"), self._clock.now() + UNUSED_CLIENT_LIFE
        client = Client(id=client_info.client_id, registration=registration, expires_at=expires_at)
        await self._database.run(lambda tx: sign_ins.add_client(tx, client, MAX_UNUSED_CLIENTS))

    async def get_client(self, client_id: str) -> OAuthClientInformationFull | None:
        client = await self._database.read(lambda tx: sign_ins.client(tx, clean(client_id)))
        return RegisteredClient.model_validate(client.registration) if client else None

    async def authorize(self, client: OAuthClientInformationFull, params: AuthorizationParams) -> str:
        if len(params.model_dump_json()) > MAX_STORED:
            raise AuthorizeError("invalid_request", f"At most {MAX_STORED} characters.")
        page, scopes, returns_to = secrets.token_urlsafe(24), params.scopes or [], _origin(params.redirect_uri)
        sign_in = SignIn(
            page_digest=digest(page),
            link=LINK_PREFIX + secrets.token_hex(6),
            pin=new_pin(),
            client_id=client.client_id,
            client_name=short(clean(client.client_name or "") or returns_to, LONGEST_NAME),
            returns_to=returns_to,
            request=params.model_dump(mode="json"),
            read_only=READ in scopes and WRITE not in scopes,
            expires_at=self._clock.now() + SIGN_IN_LIFE,
        )
        await self._database.run(lambda tx: tx.add(sign_in))
        return self._root + sign_in_page.PATH.format(page=page)

    async def load_authorization_code(
        self, client: OAuthClientInformationFull, authorization_code: str
    ) -> AuthorizationCode | None:
        sign_in = await self._database.run(lambda tx: sign_ins.with_code(tx, authorization_code, self._clock.now()))
        if not sign_in:
            return None
        own = {"code": authorization_code, "client_id": sign_in.client_id, "scopes": _scopes(sign_in.read_only)}
        return AuthorizationCode.model_validate(sign_in.request | own | {"expires_at": math.inf})  # checked above

    async def exchange_authorization_code(
        self, client: OAuthClientInformationFull, authorization_code: AuthorizationCode
    ) -> OAuthToken:
        if tokens := await self._database.run(lambda tx: self._redeem(tx, authorization_code.code)):
            return tokens
        raise TokenError("invalid_grant", "The code was used already.")

    async def load_refresh_token(self, client: OAuthClientInformationFull, refresh_token: str) -> RefreshToken | None:
        grant = await self._database.read(lambda tx: grants.with_refresh_token(tx, refresh_token))
        if not (grant and grant.client_id):
            return None
        # A client may ask again for all that it first did. It gets what the person allowed.
        return RefreshToken(token=refresh_token, client_id=grant.client_id, scopes=(client.scope or "").split())

    async def exchange_refresh_token(
        self, client: OAuthClientInformationFull, refresh_token: RefreshToken, scopes: list[str]
    ) -> OAuthToken:
        def renew(tx: Tx) -> OAuthToken | None:
            grant = grants.with_refresh_token(tx, refresh_token.token, lock=True)
            is_valid = grant and access.is_allowed(tx, self._settings, grant.person_id)
            return self._issue(grant) if grant and is_valid and not suspensions.has_grant(tx, grant) else None

        if tokens := await self._database.run(renew):
            return tokens
        raise TokenError("invalid_grant", "The refresh token is no longer valid.")

    async def load_access_token(self, token: str) -> AccessToken | None:
        grant = await self._database.read(lambda tx: grants.with_token(tx, token, self._clock.now()))
        if not (grant and grant.client_id):
            return None
        return AccessToken(token=token, client_id=grant.client_id, scopes=_scopes(grant.read_only))

    async def revoke_token(self, token: AccessToken | RefreshToken) -> None:
        def revoke(tx: Tx) -> None:
            now = self._clock.now()
            if grant := grants.with_token(tx, token.token, now) or grants.with_refresh_token(tx, token.token):
                grants.revoke(tx, grant)

        await self._database.run(revoke)

    def _redeem(self, tx: Tx, code: str) -> OAuthToken | None:
        """Turn an allowed sign-in into a grant, which replaces the one that its client had in that chat."""
        now = self._clock.now()
        chat = chats.lock(tx, sign_ins.chat_of_code(tx, code) or 0)
        sign_in = sign_ins.with_code(tx, code, now)
        if not (chat and sign_in and chat.admitted_by and access.is_admitted(tx, self._settings, chat)):
            return None
        for earlier in grants.of_chat(tx, chat):
            if earlier.client_id == sign_in.client_id:
                grants.revoke(tx, earlier)
        grant = Grant(
            chat_id=chat.id,
            person_id=chat.admitted_by,
            name=sign_in.client_name,
            created_at=now,
            read_only=sign_in.read_only,
            client_id=sign_in.client_id,
        )
        sign_ins.finish(tx, sign_in)
        return self._issue(grants.add(tx, grant))

    def _issue(self, grant: Grant) -> OAuthToken:
        grant.expires_at = self._clock.now() + TOKEN_LIFE
        return OAuthToken(
            access_token=grants.new_token(grant),
            refresh_token=grants.new_refresh_token(grant),
            expires_in=int(TOKEN_LIFE.total_seconds()),
            scope=" ".join(_scopes(grant.read_only)),
        )


def _scopes(read_only: bool) -> list[str]:
    return [READ] if read_only else [READ, WRITE]


def _without_port(address: AnyUrl) -> tuple[str | None, ...]:
    login = address.username, address.password
    return address.scheme, *login, address.host, address.path, address.query, address.fragment


def _origin(address: AnyUrl) -> str:
    """Without a user name or a path, in which a familiar name could stand."""
    return f"{address.scheme}://{address.host or ''}"
