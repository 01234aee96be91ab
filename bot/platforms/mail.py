"""E-mail through the operator's SMTP server. Nothing is sent without TLS."""

import logging
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import formatdate, make_msgid

import aiosmtplib

from bot.chat.platform import Abilities
from bot.config.settings import Settings, SettingsError
from bot.platforms.receive_only import ReceiveOnly
from bot.views import markup
from bot.views.messages import Message, short
from scheduler.delivery.courier import ChatGone, Destination, TryLater, Undeliverable
from scheduler.delivery.pacing import Limits
from storage.tables.chats import MAIL

log = logging.getLogger(__name__)

IMPLICIT_TLS_PORT, PERMANENT, NO_SUCH_MAILBOX = 465, 500, (550, 551, 553)


class Mail(ReceiveOnly):
    name = MAIL
    abilities = Abilities(files=False, photos=False)
    limits = Limits(per_second=2)

    def __init__(self, settings: Settings) -> None:
        self._settings, self._sender = settings, Address("Terminbot", addr_spec=settings.smtp_from)

    async def send(self, to: Destination, message: Message) -> str:
        if message.deletes:  # A mail cannot be called back.
            return to.message_id or ""
        mail = self._written(to.address, message)
        try:
            async with self._connection() as smtp:
                await smtp.send_message(mail)
        except aiosmtplib.SMTPRecipientsRefused as refused:
            raise (ChatGone if refused.recipients[0].code in NO_SUCH_MAILBOX else TryLater) from None
        except (aiosmtplib.SMTPException, OSError) as fault:
            if isinstance(fault, aiosmtplib.SMTPDataError) and fault.code >= PERMANENT:
                raise Undeliverable(f"the mail server answered {fault.code}") from None
            log.warning("The mail server did not take a message: %s", fault)
            raise TryLater from None
        return str(mail["Message-ID"])

    async def check(self) -> str:
        """Log in without sending anything, for `terminbot doctor`."""
        try:
            async with self._connection():
                return f"{self._settings.smtp_host} answers over TLS"
        except (aiosmtplib.SMTPException, OSError) as fault:
            raise SettingsError(
                f"SMTP_HOST cannot be used ({fault}). Check the settings that begin with SMTP_."
            ) from None

    def _connection(self) -> aiosmtplib.SMTP:
        settings = self._settings
        is_implicit = settings.smtp_port == IMPLICIT_TLS_PORT
        return aiosmtplib.SMTP(
            hostname=settings.smtp_host,
            port=settings.smtp_port,
            username=settings.smtp_user,
            password=settings.smtp_password,
            use_tls=is_implicit,
            start_tls=not is_implicit,  # Left open, it would send the password in the clear to a server without TLS.
            timeout=20,
        )

    def _written(self, address: str, message: Message) -> EmailMessage:
        mail, text = EmailMessage(), markup.plain(message.text)
        mail["From"], mail["To"], mail["Date"] = self._sender, address, formatdate()
        # The library would decode "=?…?=" in a title, and write what that stands for into the header.
        mail["Subject"] = short(" · ".join(text.splitlines()[:2]), 80).replace("=?", "= ?")
        mail["Message-ID"], mail["Auto-Submitted"] = make_msgid(domain=self._sender.domain), "auto-generated"
        if message.is_urgent:
            mail["Importance"] = "high"
        if message.answer_url and message.main_action:
            text += f"\n\n{message.main_action.label}: {message.answer_url}"
        mail.set_content(text, cte="quoted-printable")
        return mail
