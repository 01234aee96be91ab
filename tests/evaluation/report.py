"""The figures, as Markdown tables."""

from collections import defaultdict

OUTCOMES = "right", "asked back", "missed", "wrong write"
COLUMNS = "", "cases", *OUTCOMES, "without receipt", "calls", "tokens", "seconds"


def report(cases, bot, baseline):
    """`bot` and `baseline` hold results by the case's name. Calls, tokens and seconds are means per case."""
    tables = []
    for title, aside in ("Held aside", True), ("Tuned on", False):
        played = [case for case in cases if case.held_aside == aside and case.name in bot]
        groups = defaultdict(list)
        for label in "kind", "language":
            for case in played:
                groups[getattr(case, label)].append(bot[case.name])
        groups["all"] = [bot[case.name] for case in played]
        shared = [c.name for c in played if c.name in baseline and bot[c.name].steps and baseline[c.name].steps]
        groups["compared: bot"] = [bot[name] for name in shared]
        groups["compared: baseline"] = [baseline[name] for name in shared]
        if played:
            rows = [COLUMNS, ["---"] * len(COLUMNS), *(_row(*group) for group in groups.items() if group[1])]
            tables.append(f"{title}\n\n" + "\n".join(f"| {' | '.join(map(str, row))} |" for row in rows))
    return "\n\n".join(tables)


def _row(label, results):
    count, verdicts = len(results), [result.verdict for result in results]
    steps = [step for result in results for step in result.steps]
    return (
        label,
        count,
        *(_share([verdict.outcome == outcome for verdict in verdicts]) for outcome in OUTCOMES),
        sum(verdict.without_receipt for verdict in verdicts),
        f"{len(steps) / count:.1f}",
        sum(step.tokens.input + step.tokens.output for step in steps) // count,
        f"{sum(result.seconds for result in results) / count:.1f}",
    )


def _share(flags):
    return f"{sum(flags)} ({sum(flags) / len(flags):.0%})" if any(flags) else 0
