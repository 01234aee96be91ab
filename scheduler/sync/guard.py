"""Which addresses people may have the bot connect to: HTTPS on the public internet, and the operator's own hosts."""

import asyncio
import socket
import ssl
from collections.abc import Collection
from contextlib import suppress
from functools import cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx

from scheduler.sync.failures import SyncFailed
from storage.enums import Trouble

_GLOBAL_UNICAST, _NAT64 = ip_network("2000::/3"), ip_network("64:ff9b::/96")
_PROTOCOLS_OWN = ip_network("192.0.0.0/24")  # older Pythons take most of it for public
_CONNECT_SECONDS = 10


def is_public(address: IPv4Address | IPv6Address) -> bool:
    """An IPv6 address that stands for an IPv4 one is judged as that."""
    if isinstance(address, IPv4Address):
        return address.is_global and not address.is_multicast and address not in _PROTOCOLS_OWN
    translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
    if inner := translated or address.ipv4_mapped or address.sixtofour:
        return is_public(inner)
    return address.is_global and address in _GLOBAL_UNICAST


class Guard:
    def __init__(self, allowed_hosts: Collection[str]) -> None:
        self._allowed = {host.lower() for host in allowed_hosts}

    def url(self, typed: str) -> httpx.URL:
        """An address as people paste it: also as webcal:, or without a scheme."""
        try:
            url = httpx.URL(typed if "://" in typed else f"https://{typed}")
            if url.scheme in ("webcal", "webcals"):
                url = url.copy_with(scheme="http" if url.scheme == "webcal" and self._allows(url) else "https")
            is_host = "://" in typed or "." in url.host or self._allows(url)  # a lone word may be a password
            is_sound = is_host and url.host and url.scheme in ("http", "https") and 0 <= (url.port or 0) < 2**16
        except (httpx.InvalidURL, UnicodeError):
            is_sound = False
        if not is_sound:
            raise SyncFailed(Trouble.ADDRESS)
        return url.copy_with(fragment=None)

    async def addresses(self, url: httpx.URL) -> list[str]:
        """Where a connection for this URL may go. One private address among a host's refuses it."""
        is_allowed = self._allows(url)
        if url.scheme != "https" and not (is_allowed and url.scheme == "http"):
            raise SyncFailed(Trouble.PRIVATE, url.host)
        found = await resolve(url.raw_host.decode())
        if not is_allowed and not all(is_public(ip_address(address)) for address in found):
            raise SyncFailed(Trouble.PRIVATE, url.host)
        return found

    def _allows(self, url: httpx.URL) -> bool:
        return not self._allowed.isdisjoint([url.host, url.netloc.decode()])


async def resolve(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(address[0]) for *_, address in found))


class GuardedTransport(httpx.AsyncBaseTransport):
    """Connects to the very address that was checked, so a name that changes its answer gains nothing."""

    def __init__(self, guard: Guard) -> None:
        self._guard = guard
        self._addresses: dict[tuple[str, bytes], list[str]] = {}
        self._pools: dict[str, httpx.AsyncHTTPTransport] = {}  # by name, which a connection's certificate is for

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        origin = request.url.scheme, request.url.netloc
        if origin not in self._addresses:
            self._addresses[origin] = await self._guard.addresses(request.url)
        addresses = self._addresses[origin]
        while addresses[1:]:
            with suppress(httpx.ConnectError, httpx.ConnectTimeout):
                return await self._send(request, addresses[0])
            del addresses[0]
        return await self._send(request, addresses[0])

    async def aclose(self) -> None:
        for pool in self._pools.values():
            await pool.aclose()

    async def _send(self, request: httpx.Request, address: str) -> httpx.Response:
        name = request.url.raw_host.decode()
        if name not in self._pools:
            self._pools[name] = httpx.AsyncHTTPTransport(verify=await asyncio.to_thread(_certificates))
        pinned = httpx.Request(
            request.method,
            request.url.copy_with(host=address),
            headers=request.headers,
            stream=request.stream,
            extensions={"sni_hostname": name, "timeout": {"connect": _CONNECT_SECONDS}},
        )
        return await self._pools[name].handle_async_request(pinned)


@cache
def _certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()
