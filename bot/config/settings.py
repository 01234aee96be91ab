"""The operator's settings, from the environment or `.env`."""

from hashlib import scrypt, sha256
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit
from zoneinfo import available_timezones

from platformdirs import user_data_path
from pydantic import AfterValidator, BeforeValidator, Field, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict
from tzlocal import get_localzone_name

from bot.config.disks import is_wiped

ENV_FILE = Path(".env")
OPENAI_URL = "https://api.openai.com/v1"
MATRIX_ID = r"^@[!-9;-~]+:[\w.\[\]:-]+$"
MAIL_ADDRESS = r"^[A-Za-z0-9_%+'-]+(\.[A-Za-z0-9_%+'-]+)*@[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)+$"
# Settings of which one is of no use without the others.
TOGETHER = ("matrix_homeserver", "matrix_user", "matrix_password"), ("smtp_host", "smtp_from")


class SettingsError(Exception):
    """One line that names a setting and its remedy."""


def _web_address(value: str) -> str:
    address = urlsplit(value)
    if address.scheme not in ("http", "https") or not address.hostname:
        raise ValueError
    return value


def _known_zone(value: str) -> str:
    try:
        return {name.lower(): name for name in available_timezones()}[value.lower()]
    except KeyError:
        raise ValueError from None


Address = Annotated[str, AfterValidator(_web_address)]
MatrixId = Annotated[str, Field(pattern=MATRIX_ID)]
ApiName = Annotated[Literal["responses", "chat"], BeforeValidator(str.lower)]
_ADDRESS = "an address that starts with http:// or https://"
_PRICE = "a price per million tokens, such as 0.10"


class Settings(BaseSettings):
    """A field's description is what its error message asks for."""

    model_config = SettingsConfigDict(
        env_file=ENV_FILE,
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        str_strip_whitespace=True,
    )

    telegram_bot_token: str | None = Field(
        None, pattern=r"^\d+:[\w-]+$", description="the token from @BotFather, such as 123456:ABC-def"
    )
    telegram_api_url: Address = Field("https://api.telegram.org", description=_ADDRESS)
    telegram_messages_per_second: float = Field(30, gt=0, description="a number above 0")

    matrix_homeserver: Address | None = Field(None, description=_ADDRESS)
    matrix_user: MatrixId | None = Field(None, description="the bot's whole id, such as @terminbot:example.org")
    matrix_password: str | None = None

    ntfy_url: Address | None = Field(None, description=_ADDRESS)
    ntfy_token: str | None = Field(None, pattern=r"^[!-~]+$", description="the token alone, without spaces")
    smtp_host: str | None = Field(None, pattern=r"^[\w.:-]+$", description="a host's name, such as smtp.example.org")
    smtp_port: int = Field(587, ge=1, le=65535, description="a number from 1 to 65535")
    smtp_user: str | None = None
    smtp_password: str | None = None
    smtp_from: str | None = Field(None, pattern=MAIL_ADDRESS, description="an e-mail address, such as bot@example.org")

    openai_api_key: str | None = Field(None, pattern=r"^[!-~]+$", description="the key alone, without spaces")
    openai_base_url: Address | None = Field(None, description=_ADDRESS)
    openai_model: str = "gpt-6-luna"
    openai_api: ApiName | None = Field(None, description="responses or chat")
    fallback_model: str | None = None
    fallback_api_key: str | None = None
    fallback_base_url: Address | None = Field(None, description=_ADDRESS)
    fallback_api: ApiName | None = Field(None, description="responses or chat")
    model_temperature: float | None = Field(None, ge=0, le=2, description="a number from 0 to 2")
    model_deadline_seconds: float = Field(45, gt=0, description="a number of seconds above 0")
    model_calls_per_day: int = Field(300, ge=0, description="a whole number")
    price_input: float | None = Field(None, ge=0, description=_PRICE)
    price_cached: float | None = Field(None, ge=0, description=_PRICE)
    price_output: float | None = Field(None, ge=0, description=_PRICE)

    mcp_servers_file: Path | None = None
    web_search: bool = Field(False, description="true or false")
    file_search_stores: Annotated[list[str], NoDecode] = []
    code_interpreter: bool = Field(False, description="true or false")
    timetable_grammar: bool = Field(False, description="true or false")
    store_responses: bool = Field(False, description="true or false")

    transcription_model: str = "gpt-transcribe"
    transcription_api_key: str | None = None
    transcription_base_url: Address | None = Field(None, description=_ADDRESS)
    whisper_model: str | None = None

    database_url: str = Field(default_factory=lambda: f"sqlite:///{user_data_path('terminbot') / 'terminbot.db'}")
    disk_is_kept: bool = Field(False, description="true or false")
    allowed_users: Annotated[list[int | MatrixId | Literal["*"]], NoDecode] = Field(
        [], description="Telegram user ids (numbers) or Matrix ids (@name:example.org) with commas between them, or *"
    )
    default_timezone: Annotated[str, AfterValidator(_known_zone)] | None = Field(
        None, description="a zone's name, such as Europe/Berlin"
    )
    weather_api_url: Address = Field("https://api.open-meteo.com", description=_ADDRESS)
    geocoding_api_url: Address = Field("https://geocoding-api.open-meteo.com", description=_ADDRESS)

    sync_seconds: float = Field(300, ge=1, description="a number of seconds, 1 or more")
    allowed_private_hosts: Annotated[list[str], NoDecode] = Field([], description="hosts with commas between them")
    secret_key: str | None = None

    webhook_url: Address | None = Field(None, description=_ADDRESS)
    webhook_secret: str | None = Field(
        None, pattern=r"^[A-Za-z0-9_-]{1,256}$", description="up to 256 letters, digits, _ and -"
    )
    public_url: Address | None = Field(None, description=_ADDRESS)
    host: str | None = None  # None: every interface, IPv4 and IPv6
    port: int | None = Field(None, ge=1, le=65535, description="a number from 1 to 65535")
    heartbeat_url: Address | None = Field(None, description=_ADDRESS)
    metrics: bool = Field(False, description="true or false")
    log_level: Annotated[Literal["DEBUG", "INFO", "WARNING", "ERROR"], BeforeValidator(str.upper)] = Field(
        "INFO", description="DEBUG, INFO, WARNING or ERROR"
    )

    @field_validator("allowed_users", "allowed_private_hosts", "file_search_stores", mode="before")
    @classmethod
    def _split(cls, value: object) -> object:
        return value.replace(",", " ").split() if isinstance(value, str) else value

    @property
    def has_messenger(self) -> bool:
        return bool(self.telegram_bot_token or self.matrix_homeserver or self.matrix_user)

    @property
    def bot_secret(self) -> str | None:
        """What every process of this bot knows, and so can protect the database's copy of the installation's key."""
        if self.telegram_bot_token or not self.matrix_password:
            return self.telegram_bot_token
        return scrypt(self.matrix_password.encode(), salt=f"{self.matrix_user}".encode(), n=2**14, r=8, p=1).hex()

    @property
    def has_model(self) -> bool:
        return bool(self.openai_api_key or self.openai_base_url)

    @property
    def responses_options(self) -> list[str]:
        """The settings that are on, of those that need the Responses API."""
        names = "web_search", "file_search_stores", "code_interpreter", "timetable_grammar", "store_responses"
        return [name.upper() for name in names if getattr(self, name)]

    @property
    def secret_for_webhook(self) -> str:
        return self.webhook_secret or sha256(f"webhook:{self.telegram_bot_token}".encode()).hexdigest()

    @property
    def public_root(self) -> str | None:
        webhook = urlsplit(self.webhook_url or "")
        root = self.public_url or (self.webhook_url and f"{webhook.scheme}://{webhook.netloc}")
        return root.rstrip("/") if root and self.port else None

    @property
    def root(self) -> str:
        """The public address, or else one that works on this machine alone."""
        return self.public_root or f"http://localhost:{self.port}"

    @property
    def secrets(self) -> list[str]:
        token = (self.telegram_bot_token or "").partition(":")[2]
        keys = self.openai_api_key, self.fallback_api_key, self.transcription_api_key, self.secret_key
        password = urlsplit(self.database_url).password
        logins = self.matrix_password, self.ntfy_token, self.smtp_password
        return [s for s in (token, *keys, *logins, self.secret_for_webhook, self.heartbeat_url, password) if s]

    def with_local_zone(self) -> "Settings":
        """For the person at the terminal, who is where the machine is."""
        return self.model_copy(update={"default_timezone": self.default_timezone or get_localzone_name() or "UTC"})

    def require_token(self) -> None:
        if not self.telegram_bot_token:
            raise SettingsError("TELEGRAM_BOT_TOKEN is not set. Get one from @BotFather and run: terminbot setup")

    def check_for_running(self) -> None:
        for names in TOGETHER:
            if 0 < len(missing := [name for name in names if not getattr(self, name)]) < len(names):
                raise SettingsError(f"{missing[0].upper()} is not set. {', '.join(names).upper()} belong together.")
        if self.webhook_url or not self.matrix_user:
            self.require_token()
        if self.webhook_url and not self.port:
            raise SettingsError("PORT is not set, and WEBHOOK_URL needs it. Set it to the port to listen on.")
        scheme, _, file = self.database_url.partition(":///")
        if scheme.startswith("sqlite") and not self.disk_is_kept and is_wiped(Path(file)):
            raise SettingsError(
                "DATABASE_URL names SQLite, but this host wipes its disk at a restart or update, and every reminder "
                "with it. Use PostgreSQL, or put the file on a mounted volume. If it is on one, set DISK_IS_KEPT=true."
            )


def load() -> Settings:
    try:
        return Settings()
    except UnicodeDecodeError:
        raise SettingsError(f"{ENV_FILE} is not UTF-8 text. Save it again with the encoding UTF-8.") from None
    except ValidationError as error:
        raise SettingsError(explain(error)) from None


def explain(error: ValidationError) -> str:
    """Without the value, which may be a secret."""
    name = str(error.errors()[0]["loc"][0])
    return f"{name.upper()} is not valid. It must be {Settings.model_fields[name].description}."
