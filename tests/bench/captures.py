"""The benchmark's synthetic inputs."""
from __future__ import annotations

import itertools
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "fixtures"))

import exports  # noqa: E402
import generate  # noqa: E402

NAMES = 40


def write(name: str, pieces: Iterable[str]) -> Path:
    with open(name, "w") as file:
        file.writelines(pieces)
    return Path(name)


def drag_lines(style: str, count: int, noise: float = 0) -> Iterator[str]:
    """Without the banner and the trailer, which DuckDB cannot read."""
    scenario = generate.Scenario(1, step_us=1000 if style == "compact" else 1)
    records = generate.with_noise(scenario.records(itertools.count()), noise, 1)
    return itertools.islice(generate.render(records, style), 1, count + 1)


def drags(name: str, style: str, count: int, noise: float = 0) -> Path:
    return write(name, drag_lines(style, count, noise))


def staggered(name: str, count: int, open_at_once: int, names: int = NAMES) -> Path:
    """Each interval ends once `open_at_once` have begun after it."""

    def records() -> Iterator[generate.Record]:
        for number in itertools.count():
            for edge, which in (("begin", number), ("end", number - open_at_once)):
                if which >= 0:
                    yield generate.Record(number * 1000, f"step{which % names}", edge, id=which + 1)

    return write(name, generate.render(itertools.islice(records(), count), "compact"))


def rules(name: str, count: int, names: int) -> Path:
    return write(
        name,
        [
            "rules:\n",
            *(
                f"  r{n}: {{from: step{n % names}, warn: duration > {n + 10}}}\n"
                for n in range(count)
            ),
        ],
    )


def export(name: str, count: int) -> Path:
    """Signposts of 0.5 ms, each begin with a message of its own."""
    rows = (
        (
            n / 2,
            ("Begin", "End")[n % 2],
            "App (7)",
            "com.example.app",
            "ui",
            "load",
            n // 2,
            "outcome=ok" if n % 2 else f"page={n} source=disk",
        )
        for n in range(count)
    )
    return write(name, exports.table("os-signpost", exports.SIGNPOSTS, rows))
