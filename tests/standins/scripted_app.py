"""The app that the stand-ins for `log`, `sample` and `xcrun` all observe.

SPWATCH_SCRIPTED_APP names a JSON file:

    {"process": "App", "pid": 7, "topic": "com.example.app:ui", "sources": "/Users/dev/App/Sources",
     "begin_message": "",
     "timeline": [{"ms": 300},
                  {"ms": 800, "interval": "drop", "message": "echo",
                   "stack": ["BoardWriter.save()"], "call": "file-io"},
                  {"ms": 400, "stack": ["LaneView.body.getter"], "call": "swiftui"}],
     "log": {}, "sample": {}, "xcrun": {}}

The steps follow one another on the main thread, which is idle before and after them, and in a step
with no `stack`. A `stack` has the app's functions from the root on, and `call` is a key of
traces.CALLS. For `xcrun`, a step with `continues` is still in the interval of the step before it.
Each stand-in describes its own settings. Files beside the JSON file carry what they share: the
app's start, each call's arguments (TOOL.calls), the last one's pid (TOOL.pid), what programs have
logged (app.logged), and the gates that a test opens. With the setting `lag_ms`, a stand-in does
everything that much late, from `lag_from_ms` in the timeline on.
"""
from __future__ import annotations

import json
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from datetime import datetime, timezone
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "fixtures"))
import traces  # noqa: E402

LIFETIME = 180  # seconds, after which a stand-in that nobody stopped gives up


class Step(NamedTuple):
    start: float  # in milliseconds, as is the next
    length: float
    stack: traces.Stack
    interval: str
    message: str
    call: str
    continues: bool

    @property
    def end(self) -> float:
        return self.start + self.length


class App:
    def __init__(self, tool: str) -> None:
        path = Path(os.environ["SPWATCH_SCRIPTED_APP"])
        script = json.loads(path.read_text())
        self.folder = path.parent
        self.process: str = script.get("process", "App")
        self.pid: int = script.get("pid", 7)
        self.topic: str = script.get("topic", "com.example.app:ui")
        self.begin_message: str = script.get("begin_message", "")
        self.settings: dict[str, Any] = script.get(tool, {})
        traces.SOURCES = script.get("sources", traces.SOURCES)
        self.steps = read_steps(script.get("timeline", []))
        self.interrupts = 0
        self.deadline = time.monotonic() + LIFETIME
        signal.signal(signal.SIGINT, self.count_interrupt)
        with open(self.folder / f"{tool}.calls", "a") as calls:
            print(json.dumps(sys.argv[1:]), file=calls)
        (self.folder / f"{tool}.pid").write_text(str(os.getpid()))

    def count_interrupt(self, *_: object) -> None:
        self.interrupts += 1

    def wait_for(self, condition: Callable[[], object]) -> None:
        while not condition():
            if time.monotonic() > self.deadline or not self.folder.exists():
                sys.exit("the stand-in waited in vain")
            time.sleep(0.002)

    def wait_until(self, when: float) -> bool:
        """False if SIGINT came first. `when` is on the wall clock."""
        if "lag_ms" in self.settings:
            lags = when >= self.start() + self.settings.get("lag_from_ms", 0) / 1000
            when += self.settings["lag_ms"] / 1000 if lags else 0
        self.wait_for(lambda: self.interrupts or time.time() >= when)
        return not self.interrupts

    def is_open(self, gate: str) -> bool:
        """A gate that the settings list stays shut until a file of its name exists."""
        return gate not in self.settings.get("gates", []) or (self.folder / gate).exists()

    def note(self, name: str, text: str = "") -> None:
        draft = self.folder / f"{name}.draft"
        draft.write_text(text)
        draft.rename(self.folder / name)

    def start(self) -> float:
        """When the timeline began, on the wall clock. The first to ask begins it."""
        if not (self.folder / "app.start").exists():
            self.note("app.start", repr(time.time()))
        return float((self.folder / "app.start").read_text())

    def trace_start(self) -> float:
        """The same if the timeline has begun, and else a fixed time."""
        has_begun = (self.folder / "app.start").exists()
        return self.start() if has_begun else datetime.fromisoformat(traces.Trace.start).timestamp()

    def intervals(self) -> Iterator[tuple[Step, float]]:
        """Each step that begins one, and its length."""
        for number, step in enumerate(self.steps, 1):
            if step.interval:
                rest = takewhile(lambda later: later.continues, self.steps[number:])
                yield step, step.length + sum(later.length for later in rest)

    def signpost(self, name: str, edge: str, message: str, number: int, when: float) -> bytes:
        """A line of ndjson."""
        subsystem, category = self.topic.split(":")
        stamp = datetime.fromtimestamp(when, timezone.utc)
        members = {
            "timestamp": f"{stamp:%Y-%m-%d %H:%M:%S.%f%z}",
            "machTimestamp": round(when % 1e8 * 24_000_000),
            "eventType": "signpostEvent",
            "signpostType": edge,
            "signpostName": name,
            "signpostID": number,
            "signpostScope": "process",
            "subsystem": subsystem,
            "category": category,
            "processID": self.pid,
            "threadID": 0x101,
            "processImagePath": f"/Applications/{self.process}.app/Contents/MacOS/{self.process}",
            "eventMessage": message or (self.begin_message if edge == "begin" else ""),
        }
        return json.dumps(members, separators=(",", ":")).encode() + b"\n"

    def log(self, name: str, edge: str = "event", message: str = "") -> None:
        with open(self.folder / "app.logged", "ab") as logged:
            logged.write(self.signpost(name, edge, message, 1, time.time()))

    def stack_at(self, ms: float) -> traces.Stack:
        return next((step.stack for step in self.steps if step.start <= ms < step.end), traces.IDLE)


def read_steps(timeline: list[dict[str, Any]]) -> list[Step]:
    steps: list[Step] = []
    for step in timeline:
        call = step.get("call", "cpu")
        own = [traces.app(function) for function in step.get("stack", [])]
        stack = [*traces.EVENT, *own, *traces.CALLS[call]] if own else traces.IDLE
        start = steps[-1].end if steps else 0
        interval, message = step.get("interval", ""), step.get("message", "")
        continues = step.get("continues", False)
        steps.append(
            Step(start, step["ms"], stack, interval, message, call if own else "", continues)
        )
    return steps


def option(name: str) -> str:
    """The word after `name` on the command line, or nothing."""
    return sys.argv[sys.argv.index(name) + 1] if name in sys.argv else ""
