"""Writes each fuzz target's seeds, made from the project's own fixtures, into a folder."""
from __future__ import annotations

import re
import sys
import textwrap
from collections.abc import Callable, Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "fixtures"))

import diagnostics  # noqa: E402
import exports  # noqa: E402
import generate  # noqa: E402
import pastes  # noqa: E402
import traces  # noqa: E402

PACKS = {path.stem: path.read_text() for path in sorted(ROOT.glob("rules/packs/*.yaml"))}


def read(*patterns: str) -> list[str]:
    return [path.read_text() for pattern in patterns for path in sorted(ROOT.glob(pattern))]


def for_each_rule(pack: str, inputs: list[str]) -> list[str]:
    """Puts the three bytes that pick.h reads before each input. Formats take turns."""
    section = re.split(r"^(?=\w)", PACKS[pack].split("\nrules:")[1], flags=re.M)[0]
    rules = len(re.findall(r"^  [\w-]+:", section, re.M))
    return [
        f"{list(PACKS).index(pack):c}{rule:c}{rule + number:c}{text}"
        for number, text in enumerate(inputs)
        for rule in range(rules)
    ]


def own_tests(wanted: Callable[[str], bool]) -> Iterator[str]:
    """The logs of each pack's tests, which are short and reach its rules."""
    for pack, source in PACKS.items():
        logs = map(textwrap.dedent, re.findall(r"log: \|\n((?: {6}.*\n)+)", source))
        yield from for_each_rule(pack, list(filter(wanted, logs)))


def capture(style: str) -> str:
    return "".join(generate.render(generate.Scenario(1, [1]).records([1], callbacks=1), style))


def profile(shape: str, cycles: bool) -> str:
    """Small enough to stay whole: a hang with samples, a wait and a second thread."""
    trace = traces.Trace(shape, cycles)
    trace.hang(0, 12)
    trace.run(0, 2, save)
    trace.wait(2, 9, save)
    trace.run(11, 1, save[:1], thread=traces.WORKER)
    return "".join(trace.files(toc=False).values())


save = [traces.app("Writer.save()"), *traces.CALLS["file-io"]]
stripped = [save[0]._replace(symbol=False), *traces.CALLS["locks"]]
processes = [
    traces.Process("App", 7, [[(3, save), (6, stripped)], [(9, traces.PARKED)]], "wait4 on sh [8]"),
    traces.Process("sh", 8, [[(9, traces.PORT_WAIT)]]),
]
packs = read("rules/packs/*.yaml", "fixtures/frozen/*.yaml")
origin = ("App (7)", "dev.rzen.indie.Kanban", "drag", "drop-release-pause", 1)
texts = [*map(capture, generate.STYLES[:3]), *read("fixtures/cases/*.log")]
objects = [text[text.index("{") :] for text in map(capture, generate.STYLES[3:])]
# A record of `log` takes up to 1,000 bytes, and a run is as slow as its input is long.
short_objects = [text[:2000] for text in objects]
tables = [
    *read("fixtures/cases/*.xml"),
    "".join(exports.table("region-of-interest", exports.INTERVALS, [(1, 2, *origin, "a=1", "ok")])),
]
profiles = [profile(shape, cycles) for shape in traces.SHAPES for cycles in (False, True)]
seeds = {
    "text": [*own_tests(lambda log: log[0] not in "{<"), *for_each_rule("lanework", texts)],
    "json": [*own_tests(lambda log: log[0] == "{"), *for_each_rule("lanework", short_objects)],
    "export": [
        *for_each_rule("apple", read("fixtures/packs/*.xml")),
        *for_each_rule("lanework", tables),
    ],
    "splits": [*texts, *objects, *read("fixtures/packs/g*.log", "fixtures/packs/*json*")],
    "sample": [
        exports.sample_report(
            [(5, exports.IDLE), (9, ["NSHostingView", "AG::Graph"])], [(3, ["BoardLoader"])]
        )
    ],
    "spindump": [
        traces.spindump(*processes),
        traces.spindump(*processes, timeline=True, about="App"),
    ],
    "paste": list(pastes.every_form().values()),
    "crash": [diagnostics.crash_json(), diagnostics.crash_text()],
    "metrickit": [diagnostics.payload(hangDiagnostics=[diagnostics.hang()])],
    "profile": for_each_rule("apple", profiles),
    "expression": re.findall(
        r"^ +(?:where|warn|fail|begin|latency|phase): (.*)", "".join(packs), re.M
    )
    + [
        "text LIKE[cd] 'H?*' OR NOT ms BETWEEN {1, 2s}",
        "begin.ms ?? prev(ms) / 0 MATCHES text",
        "messageType IN[c] {error, 17}",
    ],
    "rules": packs,
}
for target, inputs in seeds.items():
    folder = Path(sys.argv[1]) / target
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(inputs):
        (folder / f"seed-{number}").write_text(seed[:4000])
