"""What ntfy and e-mail have in common: nobody writes to the bot there."""

from bot.chat.platform import Attachment, DownloadFailed


class ReceiveOnly:
    async def connect(self) -> None:
        """Each message makes its own request."""

    async def download(self, attachment: Attachment) -> bytes:
        raise DownloadFailed

    async def show_typing(self, address: str, thread: str | None) -> None:
        """No turn begins here."""

    async def show_menu(self, address: str, language: str | None) -> None:
        """There are no commands here."""

    def show_tool_call(self, name: str, arguments: str) -> None:
        """No model is asked from here."""

    def account_named(self, text: str) -> None:
        """People have addresses here, and no accounts."""

    def link(self, token: str) -> None:
        """No code can be sent from here."""
