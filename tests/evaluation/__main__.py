"""Measure the configured model on the bot's job. Results are kept case by case, so a run can resume."""

import argparse
import asyncio
import re
import sys
from pathlib import Path

from bot.config import settings
from bot.llm.failures import ModelFailure
from tests.evaluation import baseline, cases, playing
from tests.evaluation.playing import Result
from tests.evaluation.report import report

PLAYERS = {"bot": playing.play, "baseline": baseline.play}
OF_THE_MODEL = (
    "openai_api_key",
    "openai_base_url",
    "openai_model",
    "openai_api",
    "model_temperature",
    "model_deadline_seconds",
)


async def evaluate(chosen, player, model, folder):
    folder.mkdir(parents=True, exist_ok=True)
    for position, case in enumerate(chosen, 1):
        if not (file := folder / f"{case.name}.json").exists():
            result = await PLAYERS[player](case, model)
            draft = file.with_suffix(".part")
            draft.write_text(result.model_dump_json(indent=1, exclude_defaults=True), "utf-8")
            draft.replace(file)
            outcome = result.verdict.outcome + ", without receipt" * result.verdict.without_receipt
            print(f"{player} {position}/{len(chosen)} {case.name}: {outcome} ({result.seconds:.0f} s)", flush=True)


def kept(folder):
    return {file.stem: Result.model_validate_json(file.read_bytes()) for file in folder.glob("*.json")}


def main(arguments=None):
    parser = argparse.ArgumentParser(prog="python -m tests.evaluation", description=__doc__)
    parser.add_argument("--part", choices=["aside", "tuning"], help="only the third held aside, or only the others")
    parser.add_argument("--match", default="", metavar="PATTERN", help="only cases so named, such as de-booking")
    parser.add_argument("--only", choices=PLAYERS, help="play only the bot, or only the baseline")
    parser.add_argument(
        "--results", type=Path, metavar="FOLDER", help="default: results/MODEL; delete it to start anew"
    )
    parser.add_argument("--report", action="store_true", help="play nothing; report what is kept")
    options = parser.parse_args(arguments)
    configured = settings.load()
    if not (configured.has_model or options.report):
        sys.exit("No model is configured. Set OPENAI_API_KEY or OPENAI_BASE_URL, and OPENAI_MODEL.")
    model = {name.upper(): getattr(configured, name) for name in OF_THE_MODEL}
    folder = options.results or Path("results", re.sub(r"[^\w.-]", "_", configured.openai_model))
    # Forwards have a prompt of their own, and a local server keeps only one prompt in its cache.
    chosen = [
        case
        for case in sorted(cases.load(), key=lambda case: (not case.held_aside, bool(case.forwards)))
        if re.search(options.match, case.name) and options.part != ("tuning" if case.held_aside else "aside")
    ]
    for player in [] if options.report else [options.only] if options.only else PLAYERS:
        playable = [case for case in chosen if player == "bot" or case.suits_baseline]
        try:
            asyncio.run(evaluate(playable, player, model, folder / player))
        except ModelFailure as failure:
            sys.exit(f"The model failed ({failure.kind}). Run this again to go on from here.")
    print(f"\n{configured.openai_model}; calls, tokens and seconds are means per case.\n")
    print(report(chosen, kept(folder / "bot"), kept(folder / "baseline")))


if __name__ == "__main__":
    main()
