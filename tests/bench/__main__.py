"""Measures the real process beside its yardsticks, and prints the table of docs/running/figures.md."""

import argparse
import asyncio
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from tests.bench.contestants import Bare, OnPostgres, Terminbot, Usual
from tests.bench.measures import MEASURES
from tests.support.postgres import Postgres


def options():
    parser = argparse.ArgumentParser(prog="python -m tests.bench", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=MEASURES, default=MEASURES, help="these measures alone")
    parser.add_argument("--tenfold", action="store_true", help="also at ten times the size; needs 10 GB of disk")
    parser.add_argument("--postgres", action="store_true", help="also on PostgreSQL, with one process and with three")
    parser.add_argument("--alone", action="store_true", help="without the yardsticks")
    return parser.parse_args()


async def main(given, stack):
    columns = {Terminbot.name: (Terminbot(), 1)}
    if given.tenfold:
        columns["At ten times the size"] = Terminbot(), 10
    if given.postgres:
        server = stack.enter_context(Postgres(fsync=True))
        columns |= {who.name: (who, 1) for who in (OnPostgres(server, 1), OnPostgres(server, 3))}
    if not given.alone:
        columns |= {who.name: (who, 1) for who in (Usual(), Bare("httpx"), Bare("aiohttp"))}
    print(f"| Measure | {' | '.join(columns)} |\n{'|---' * (len(columns) + 1)}|")
    with TemporaryDirectory(prefix="bench-") as root:
        for name in given.only:
            print(f"| {MEASURES[name].__doc__} |", end="", flush=True)
            for who, times in columns.values():
                takes_part = not who.only or name in who.only
                figure = await MEASURES[name](who, Path(mkdtemp(dir=root)), times) if takes_part else ""
                print(f" {figure} |", end="", flush=True)
            print()


if __name__ == "__main__":
    with ExitStack() as servers:
        asyncio.run(main(options(), servers))
