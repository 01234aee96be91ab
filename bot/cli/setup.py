"""`terminbot setup`. It changes only the settings that it asks for, and keeps the rest of `.env`."""

import asyncio
import sys
from collections.abc import Callable, Coroutine
from typing import Annotated, Any

import typer
from dotenv import dotenv_values, set_key
from pydantic import ValidationError
from tzlocal import get_localzone_name

from bot.cli import doctor
from bot.config.settings import ENV_FILE, OPENAI_URL, Settings, SettingsError, explain
from bot.tools.zones import zone_called

# Address, a model to suggest, and whether it needs a key.
PROVIDERS = {
    "OpenAI": ("", Settings.model_fields["openai_model"].default, True),
    "Gemini": ("https://generativelanguage.googleapis.com/v1beta/openai/", "gemini-3.5-flash-lite", True),
    "OpenRouter": ("https://openrouter.ai/api/v1", "openai/gpt-6-luna", True),
    "DeepSeek": ("https://api.deepseek.com", None, True),
    "Ollama": ("http://127.0.0.1:11434/v1", None, False),
    "another address": (None, None, False),
}
Answers = dict[str, str]


def setup(matrix: Annotated[bool, typer.Option("--matrix", help="Also ask for a Matrix account.")] = False) -> None:
    """Ask for the token, model and zone, check them, and write .env."""
    old = {name: value or "" for name, value in dotenv_values(ENV_FILE, encoding="utf-8-sig").items()}
    answers = _until_sound(lambda: _ask_token(old), doctor.check_telegram)
    if matrix or old.get("MATRIX_USER"):
        answers |= _until_sound(lambda: _ask_matrix(old), doctor.check_matrix)
    answers |= _until_sound(lambda: _with_keys_in_place(old, _ask_model(old)), doctor.check_models)
    answers |= _ask_zone(old)
    ENV_FILE.touch(mode=0o600)
    ENV_FILE.write_text(ENV_FILE.read_text("utf-8-sig"), "utf-8")  # a BOM would hide the first name
    for name, value in answers.items():
        if value or name in old:
            set_key(ENV_FILE, name, value, quote_mode="always" if name.endswith("_PASSWORD") else "never")
    ENV_FILE.chmod(0o600)
    typer.echo(f"\nSaved to {ENV_FILE.absolute()}. Start the bot with terminbot, or in a checkout with make run.")


def _until_sound(ask: Callable[[], Answers], check: Callable[[Settings], Coroutine[Any, Any, str]]) -> Answers:
    while any((answers := ask()).values()):
        try:
            given: dict[str, Any] = {name.lower(): value or None for name, value in answers.items()}
            typer.echo(f"ok: {asyncio.run(check(Settings(**given)))}")
            break
        except ValidationError as error:
            typer.echo(explain(error))
        except SettingsError as error:
            typer.echo(str(error))
            if typer.confirm("Keep it anyway?"):
                break
    return answers


def _secret(question: str, old: str) -> str:
    hint = "Enter keeps the present one" if old else "Enter for none"
    return str(typer.prompt(f"{question} ({hint})", old, hide_input=sys.stdin.isatty(), show_default=False)).strip()


def _ask_token(old: Answers) -> Answers:
    typer.echo("In Telegram, write /newbot to @BotFather; it gives you a token.")
    typer.echo("For Matrix, run: terminbot setup --matrix")
    return {"TELEGRAM_BOT_TOKEN": _secret("Token", old.get("TELEGRAM_BOT_TOKEN", ""))}


def _ask_matrix(old: Answers) -> Answers:
    typer.echo("\nThe bot needs a Matrix account of its own, which you register first.")
    address = typer.prompt("Homeserver, such as https://matrix.example.org", old.get("MATRIX_HOMESERVER") or None)
    user = typer.prompt("The bot's id, such as @terminbot:example.org", old.get("MATRIX_USER") or None)
    password = _secret("Password", old.get("MATRIX_PASSWORD", ""))
    return {"MATRIX_HOMESERVER": address.strip(), "MATRIX_USER": user.strip(), "MATRIX_PASSWORD": password}


def _ask_model(old: Answers) -> Answers:
    typer.echo("\nA model understands free wording, forwards and photos. Reminders and commands work without one.")
    typer.echo("  ".join(f"[{number}] {name}" for number, name in enumerate(["none", *PROVIDERS])))
    present = _present_provider(old)
    while not 0 <= (number := typer.prompt("Provider", present, type=int)) <= len(PROVIDERS):
        typer.echo(f"Choose a number from 0 to {len(PROVIDERS)}.")
    if not number:
        return dict.fromkeys(["OPENAI_API_KEY", "OPENAI_BASE_URL"], "")
    address, model, needs_key = list(PROVIDERS.values())[number - 1]
    if number == present:
        address, model = old.get("OPENAI_BASE_URL", ""), old.get("OPENAI_MODEL") or model
    if not needs_key:
        address = typer.prompt("Address", address).strip()
    key = _secret("Key", old.get("OPENAI_API_KEY", "") if address == old.get("OPENAI_BASE_URL", "") else "")
    return {
        "OPENAI_BASE_URL": address or "",
        "OPENAI_API_KEY": key,
        "OPENAI_MODEL": typer.prompt("Model", model).strip(),
    }


def _with_keys_in_place(old: Answers, new: Answers) -> Answers:
    """A key without an address follows the first model. When that moves, the key gets the address it had."""
    before = old.get("OPENAI_BASE_URL", "")
    if new["OPENAI_BASE_URL"] == before:
        return new
    return new | {
        f"{service}_BASE_URL": before or OPENAI_URL
        for service in ("FALLBACK", "TRANSCRIPTION")
        if old.get(f"{service}_API_KEY") and not old.get(f"{service}_BASE_URL")
    }


def _present_provider(old: Answers) -> int:
    address, known = old.get("OPENAI_BASE_URL", ""), [address for address, _, _ in PROVIDERS.values()]
    if not (address or old.get("OPENAI_API_KEY")):
        return 0
    return known.index(address if address in known else None) + 1


def _ask_zone(old: Answers) -> Answers:
    suggested = old.get("DEFAULT_TIMEZONE") or get_localzone_name()
    while not (zone := zone_called(typer.prompt("\nTime zone of new chats", suggested))):
        typer.echo("That is no zone's name. Try one like Europe/Berlin.")
    return {"DEFAULT_TIMEZONE": zone}
