"""`terminbot doctor`. Each check says what it found, or raises SettingsError with the remedy."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from contextlib import closing

import httpx
import typer
from pydantic import ValidationError

from bot.assistant import extraction, prompt
from bot.chat import access
from bot.config import logs, spelling
from bot.config.servers import read_servers
from bot.config.settings import Settings, SettingsError, load
from bot.llm.apis import Prompt
from bot.llm.failures import FailureKind, ModelFailure
from bot.llm.models import Model, Models
from bot.llm.speech import transcriber_for
from bot.llm.transcript import Said, Step
from bot.platforms.configured import require_matrix_extra
from bot.platforms.mail import Mail
from bot.platforms.ntfy import Ntfy
from bot.platforms.telegram.platform import bot_name
from bot.weather import Weather, WeatherDown
from scheduler.sync.keys import key_file
from scheduler.time.clock import Clock
from storage import backup, schema, suspensions
from storage.archive import BackupError
from storage.database import Database, StorageError, UnusableDatabase

FORWARD = "Written on Monday 2027-03-01.\n<text>\nYour dentist expects you on 5 March at 10:00.\n</text>"
REMEDIES = {
    FailureKind.WRONG_KEY: "{0}_API_KEY was refused. Copy it again from the provider.",
    FailureKind.NO_CREDIT: "{0}_API_KEY has no credit left. Top it up at the provider.",
    FailureKind.RATE_LIMIT: "{0}_API_KEY is rate-limited just now. Try again in a minute.",
    FailureKind.REJECTED: "{0}_MODEL was rejected. Check its name, and whether {0}_API should be responses or chat.",
    FailureKind.DEADLINE: "{0}_MODEL took too long. Raise MODEL_DEADLINE_SECONDS, or choose a quicker model.",
}


def doctor() -> None:
    """Check the settings, the database and its backups, each platform, the model, a forward and the weather."""
    logs.configure(given := load(), quiet=True)
    raise typer.Exit(0 if asyncio.run(examine(given)) else 1)


async def examine(settings: Settings) -> bool:
    checks: dict[str, Callable[[Settings], Awaitable[str]]] = {
        "Settings": check_spelling,
        "Database": check_database,
        **({"Telegram": check_telegram} if settings.telegram_bot_token or not settings.matrix_user else {}),
        **({"Matrix": check_matrix} if settings.matrix_user else {}),
        **({"ntfy": check_ntfy} if settings.ntfy_url else {}),
        **({"E-mail": check_mail} if settings.smtp_host else {}),
        "Model": check_models,
        "Forwards": check_forwards,
        "Weather": check_weather,
    }
    if settings.mcp_servers_file:
        checks["MCP servers"] = check_servers
    return all([await _report(name, check(settings)) for name, check in checks.items()])


async def _report(name: str, check: Awaitable[str]) -> bool:
    try:
        typer.echo(f"ok    {name}: {await check}")
    except SettingsError as fault:
        typer.echo(f"FAULT {name}: {fault}")
        return False
    return True


async def check_spelling(settings: Settings) -> str:
    if complaints := spelling.complaints():
        raise SettingsError(" ".join(complaints))
    unknown = spelling.unknown_in_file()
    return f"all valid; not used by the bot: {', '.join(unknown)}" if unknown else "all valid"


async def check_database(settings: Settings) -> str:
    """It only looks: a database made here would later pass for the bot's own."""
    try:
        with closing(Database(settings.database_url)) as database:
            if not schema.is_set_up(database):
                _check_creatable(database)
                return f"no bot has run on {database.name} yet; the first start sets it up"
            if not schema.is_up_to_date(database):
                return f"{database.name} has an earlier release's format; the next start migrates it"
            owner = await database.read(lambda tx: access.owners_account(tx, settings))
            daily = backup.check_daily(database, Clock().now()) if database.file else None
            waiting = len(await database.read(suspensions.waiting))
    except BackupError as fault:
        raise SettingsError(str(fault)) from None
    except (UnusableDatabase, StorageError) as fault:
        raise SettingsError(f"DATABASE_URL cannot be used: {fault}") from None
    found = [database.name, f"the owner is {owner.id}" if owner else "no owner yet (terminbot owner)"]
    if database.file:
        found.append(f"last daily backup on {daily}" if daily else "no daily backup yet")
    if not settings.secret_key and key_file(database).exists():
        found.append(f"keep a copy of {key_file(database)} with the backups")
    if waiting:
        found.append(f"access waits for the owner since a restore ({waiting} entries in /users)")
    return "; ".join(found)


def _check_creatable(database: Database) -> None:
    if database.file:
        folder = next(folder for folder in database.file.parents if folder.exists())
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise UnusableDatabase(f"cannot create {database.file}: {folder} is no folder that this user may write to")


async def check_telegram(settings: Settings) -> str:
    settings.check_for_running()
    return f"@{await bot_name(settings)}"


async def check_matrix(settings: Settings) -> str:
    settings.check_for_running()
    require_matrix_extra()
    from bot.platforms.matrix.platform import check_login

    return await check_login(settings)


async def check_ntfy(settings: Settings) -> str:
    ntfy = Ntfy(settings)
    try:
        return await ntfy.check()
    finally:
        await ntfy.close()


async def check_mail(settings: Settings) -> str:
    settings.check_for_running()
    return await Mail(settings).check()


async def check_models(settings: Settings) -> str:
    if transcriber := transcriber_for(settings):  # it fails without its extra
        await transcriber.close()
    if not settings.has_model:
        return "none is set; commands and plain requests work without one"
    return f"{await _each_model(settings, _check_tool_calling)} can call tools"


async def check_forwards(settings: Settings) -> str:
    if not settings.has_model:
        return "without a model, only forwarded messages with one date are understood"
    return f"{await _each_model(settings, _check_forward)} can read them"


async def check_servers(settings: Settings) -> str:
    from bot.outside.servers import connected

    found = []
    async with connected(read_servers(settings.mcp_servers_file)) as servers:
        for name, server in servers.items():
            if server.entry.hosted:
                found.append(f"{name} is hosted, and was not tried")
            elif await server.is_reachable(settings.model_deadline_seconds):
                found.append(f"{name} has {len(server.tools)} tools")
            else:
                why = server.fault or "no answer"
                raise SettingsError(f"MCP_SERVERS_FILE: {name} cannot be reached ({why}). LOG_LEVEL=DEBUG shows more.")
    return "; ".join(found) or "the file names none"


async def _each_model(settings: Settings, check: Callable[[Model, str, float], Awaitable[None]]) -> str:
    """Returns their names."""
    models = Models(settings, Clock())
    try:
        models.require_responses_api(settings.responses_options)
        for prefix, model in zip(("OPENAI", "FALLBACK"), models.all, strict=False):
            await check(model, prefix, settings.model_deadline_seconds)
    finally:
        await models.close()
    return " and ".join(model.name for model in models.all)


async def _ask(model: Model, question: Prompt, prefix: str, seconds: float) -> Step:
    try:
        return await model.ask(question, seconds)
    except ModelFailure as failure:
        remedy = REMEDIES.get(failure.kind, "{0}_BASE_URL does not answer as a model does. Check it; most end in /v1.")
        raise SettingsError(remedy.format(prefix)) from None


async def _check_forward(model: Model, prefix: str, seconds: float) -> None:
    try:
        extraction.found_in(await _ask(model, extraction.question(Said(text=FORWARD)), prefix, seconds))
    except ValidationError:
        raise SettingsError(f"{prefix}_MODEL did not answer in the form asked for. Choose another model.") from None


async def _check_tool_calling(model: Model, prefix: str, seconds: float) -> None:
    question = Prompt(prompt.INSTRUCTIONS, [Said(text="What is the weather in Berlin?")], prompt.declarations())
    step = await _ask(model, question, prefix, seconds)
    if not any(call.name == "get_weather" for call in step.calls):
        raise SettingsError(
            f"{prefix}_MODEL called no tool. Choose a model that can. With Ollama, set OLLAMA_CONTEXT_LENGTH=8192; "
            "start llama.cpp with --jinja."
        )


async def check_weather(settings: Settings) -> str:
    async with httpx.AsyncClient() as http:
        weather, setting = Weather(settings, Clock(), http), "GEOCODING_API_URL"
        try:
            berlin, *_ = await weather.places("Berlin", "en")
            setting = "WEATHER_API_URL"
            await weather.forecast(berlin)
        except (WeatherDown, ValueError):
            raise SettingsError(
                f"{setting} does not answer as Open-Meteo does. Check it and the network; reminders work without."
            ) from None
    return "Open-Meteo answers"
