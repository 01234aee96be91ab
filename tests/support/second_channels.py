"""Servers for the channels that only receive: a stand-in for ntfy, the real ntfy, and a real SMTP server."""

import asyncio
import email
import email.policy
import os
import re
import shutil
import ssl
from contextlib import asynccontextmanager, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import httpx
from aiohttp import web
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.loopback import Loopback, free_port

NTFY = os.environ.get("NTFY") or shutil.which("ntfy")


def topic_in(replies):
    return re.search(r"terminbot-[0-9a-f]+", replies.text)[0]


class NtfyStandIn(Loopback):
    """It keeps the notifications that a phone would show, and those that are held back."""

    def __init__(self):
        self.shown, self.held, self.published, self.is_down = {}, {}, 0, False

    def about(self, words):
        return [each for each in self.shown.values() if words in each["message"]]

    async def handle(self, request):
        if self.is_down:
            return web.Response(status=502)
        if request.method == "DELETE":
            for kept in self.shown, self.held:
                kept.pop(tuple(request.path.split("/")[1:]), None)
        else:
            body = await request.json()
            (self.held if "delay" in body else self.shown)[body["topic"], body["sequence_id"]] = body
            self.published += 1
        return web.json_response({"id": "1"})


@asynccontextmanager
async def real_ntfy(folder):
    """Yield the address of an ntfy that reads no configuration of this machine and has no upstream server."""
    (configuration := folder / "ntfy.yml").write_text("upstream-base-url: ''\n")
    url = f"http://{(address := f'127.0.0.1:{free_port()}')}"
    options = "--config", configuration, "--listen-http", address, "--visitor-request-limit-exempt-hosts", "127.0.0.1"
    with (folder / "ntfy.log").open("wb") as log:
        process = await asyncio.create_subprocess_exec(NTFY, "serve", *options, stdout=log, stderr=log)
    try:
        async with httpx.AsyncClient(trust_env=False) as http:
            while True:
                assert process.returncode is None, (folder / "ntfy.log").read_text()
                with suppress(httpx.TransportError):
                    await http.get(f"{url}/v1/health")
                    break
                await asyncio.sleep(0.05)
        yield url
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()


class Mailbox:
    """What an SMTP server on loopback has accepted. It relays nothing."""

    def __init__(self):
        self.mails, self.logins, self.refusal = [], [], None

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos.append(address)
        return self.refusal or "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    def log_in(self, server, session, envelope, mechanism, login):
        self.logins.append(login)
        return AuthResult(success=login.password == b"secret", handled=False)


@contextmanager
def smtp_server(certificate):
    """Yield a mailbox and its settings. Without a certificate the server offers no TLS, but still asks for a login."""
    mailbox, tls = Mailbox(), None
    if certificate:
        (tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(certificate)
    options = {"tls_context": tls, "authenticator": mailbox.log_in, "auth_require_tls": bool(tls)}
    (server := Controller(mailbox, "127.0.0.1", free_port(), server_hostname="localhost", **options)).start()
    login = {"SMTP_USER": "bot", "SMTP_PASSWORD": "secret", "SMTP_FROM": "bot@example.org"}
    try:
        yield mailbox, {"SMTP_HOST": "127.0.0.1", "SMTP_PORT": server.port} | login
    finally:
        server.stop()


def write_certificate(file):
    """Write a key and its self-signed certificate for the loopback address."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "loopback")])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(days=1), now + timedelta(days=1))
    names = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    certificate = builder.add_extension(names, critical=False).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    file.write_bytes(certificate.public_bytes(pem) + private)
    return file
