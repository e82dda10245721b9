"""The benchmark's synthetic inputs."""
from __future__ import annotations

import itertools
import random
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "fixtures"))

import exports  # noqa: E402
import generate  # noqa: E402
import traces  # noqa: E402

NAMES = 40
ARITHMETIC = "(time - start) * 1.{n:03} + {n}"  # no two rules have the same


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


def rules(name: str, count: int, names: int, measured: str = "duration") -> Path:
    """In `measured`, {n} stands for the rule's number."""
    return write(
        name,
        [
            "rules:\n",
            *(
                f"  r{n}: {{from: step{n % names}, warn: {measured.format(n=n)} > {n + 10}}}\n"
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


CULPRITS = [f"Feature{n}.work()" for n in range(50)]
INTERVAL_SAMPLES = 100


def with_profile(name: str, trace: traces.Trace, rows: Iterable[list[str]]) -> Path:
    columns = "time thread process thread-state weight stack"
    table = traces.table_pieces("time-profile", columns, rows, 2)
    return write(
        name,
        itertools.chain([trace.toc(["os-signpost", "time-profile"]), trace.signposts()], table),
    )


def profile(name: str, samples: int, functions_in_image: int = 200) -> Path:
    """A trace with an interval for every 100 samples, each spent under one of the CULPRITS.

    Every sample has a stack of its own, 40 to 120 frames deep, drawn from 100 system images.
    """
    chance = random.Random(1)
    trace = traces.Trace()
    functions = [
        frame
        for image in range(100)
        for frame in traces.system(
            f"Kit{image}", *(f"Kit{image}.step{n}(_:)" for n in range(functions_in_image))
        )
    ]
    callers = [traces.app(f"Screen{n}.handle(_:)", n + 1) for n in range(200)]
    for number in range(samples // INTERVAL_SAMPLES):
        trace.interval("load", number * INTERVAL_SAMPLES, INTERVAL_SAMPLES)
    cells = traces.Cells()
    references: dict[traces.Frame, str] = {}

    def frame(each: traces.Frame) -> str:
        if each in references:
            return references[each]
        first = cells.frame(each)
        references[each] = cells.frame(each)
        return first

    def row(number: int) -> list[str]:
        culprit = traces.app(CULPRITS[number // INTERVAL_SAMPLES % len(CULPRITS)])
        below = chance.choices(functions, k=chance.randint(30, 110))
        stack = [*traces.EVENT, chance.choice(callers), culprit, *below]
        return [
            cells.time("sample-time", number + 0.5),
            cells.thread(traces.MAIN),
            cells.process(traces.MAIN),
            cells.text("thread-state", "Running"),
            cells.time("weight", 1),
            cells.element("backtrace", number, lambda: "".join(map(frame, reversed(stack)))),
        ]

    return with_profile(name, trace, map(row, range(samples)))


def whole_mac(name: str, samples: int, threads: int) -> Path:
    """A trace of every process. Each has 20 threads, but the app has a tenth of all.

    The app's main thread has every tenth sample, and an interval for every 100 of its own, each
    spent under one of the CULPRITS. The other threads take turns.
    """
    trace = traces.Trace()
    for number in range(samples // 10 // INTERVAL_SAMPLES):
        trace.interval("load", number * INTERVAL_SAMPLES, INTERVAL_SAMPLES)
    pids = [7 if n < threads // 10 else 100 + n // 20 for n in range(threads - 1)]
    others = [
        traces.Thread(0x1000 + n, "worker", "App" if pid == 7 else f"daemon{pid}", pid)
        for n, pid in enumerate(pids)
    ]
    random.Random(1).shuffle(others)
    turns = itertools.cycle(others)
    jobs = [[*traces.QUEUE, *calls] for calls in traces.CALLS.values()]
    work = [[*traces.EVENT, traces.app(culprit)] for culprit in CULPRITS]
    cells = traces.Cells()

    def row(number: int) -> list[str]:
        if number % 10:
            thread, stack = next(turns), jobs[number // 10 % len(jobs)]
        else:
            thread, stack = traces.MAIN, work[number // 10 // INTERVAL_SAMPLES % len(work)]
        return [
            cells.time("sample-time", number / 10 + 0.05),
            cells.thread(thread),
            cells.process(thread),
            cells.text("thread-state", "Running"),
            cells.time("weight", 1),
            cells.stack(stack, "backtrace", thread),
        ]

    return with_profile(name, trace, map(row, range(samples)))
