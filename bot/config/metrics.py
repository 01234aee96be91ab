"""Figures for Prometheus. The base class drops them, so a bot that was not asked for any pays nothing."""


class Metrics:
    def delivered(self, outcome: str, lateness: float | None) -> None: ...

    def turn_took(self, seconds: float) -> None: ...

    def used_tokens(self, counts: dict[str, int]) -> None: ...


class Prometheus(Metrics):
    def __init__(self) -> None:
        from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram

        self._registry = registry = CollectorRegistry()
        seconds = 0.01, 0.05, 0.1, 0.5, 1, 2, 5, 15, 60, 600
        self._sends = Counter("terminbot_sends", "Sends by outcome", ["outcome"], registry=registry)
        self._tokens = Counter("terminbot_tokens", "Model tokens by kind", ["kind"], registry=registry)
        self._backlog = Gauge("terminbot_backlog", "Rows that wait", ["queue"], registry=registry)
        self._lateness = Histogram(
            "terminbot_lateness_seconds", "From due to accepted", buckets=seconds, registry=registry
        )
        self._turns = Histogram("terminbot_turn_seconds", "How long turns take", buckets=seconds, registry=registry)

    def delivered(self, outcome: str, lateness: float | None) -> None:
        self._sends.labels(outcome).inc()
        if lateness is not None:
            self._lateness.observe(lateness)

    def turn_took(self, seconds: float) -> None:
        self._turns.observe(seconds)

    def used_tokens(self, counts: dict[str, int]) -> None:
        for kind, count in counts.items():
            self._tokens.labels(kind).inc(count)

    def page(self, backlog: dict[str, int]) -> bytes:
        from prometheus_client import generate_latest

        for queue, count in backlog.items():
            self._backlog.labels(queue).set(count)
        return generate_latest(self._registry)
