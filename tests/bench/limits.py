"""For each stated limit, a synthetic input that takes it to a given size.

Each load writes its files in the working directory, and gives spwatch's arguments, for a shell. The
benchmark times them at a tenth and in full, and tests/cli/test_costs.py counts their instructions.
"""
from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from captures import whole_mac, write

import exports
import traces

Words = list[str]


class Load(NamedTuple):
    make: Callable[[int], Words]
    full: int
    least: int  # from this size on, a fault would show in a count of instructions


LOADS: dict[str, Load] = {}


def load(full: int, least: int = 500) -> Callable[[Callable[[int], Words]], None]:
    def register(make: Callable[[int], Words]) -> None:
        LOADS[make.__name__] = Load(make, full, least)

    return register


def stamp(ms: float) -> str:
    return f"{datetime(2026, 3, 2) + timedelta(milliseconds=ms):%Y-%m-%d %H:%M:%S.%f}"[:-3]


def line(ms: float, text: str, edge: str = "event", spid: int = 1, pid: int = 7) -> str:
    return f"{stamp(ms)} Sp App{pid}[{pid}:1] [s:c] [spid {spid:#x}, process, {edge}] {text}\n"


def pair(ms: float, length: float, name: str, spid: int = 1) -> str:
    return line(ms, name, "begin", spid) + line(ms + length, name, "end", spid)


def judge(lines: Iterable[str], *rules: str, command: str = "report", head: str = "") -> Words:
    text = head + "rules:\n" + "".join(f"  r{n}: {{{rule}}}\n" for n, rule in enumerate(rules))
    named = ["-r", str(write("rules.yaml", [text]))] if rules else []
    path = str(write("capture", lines))
    return [command, *named, f"<{path}" if command == "live" else path]


def steps_with_leaks(count: int) -> Iterator[str]:
    for n in range(count):
        yield line(n * 10, "step", "begin") + line(n * 10 + 1, "leak", "begin", n + 1)
        yield line(n * 10 + 2, "step", "end")


@load(200_000)
def open_intervals(count: int) -> Words:
    return judge((line(n, "leak", "begin", n + 1) for n in range(count)), "from: leak, warn: true")


@load(200_000, least=10_000)
def per_with_records_that_never_end(count: int) -> Words:
    return judge(steps_with_leaks(count), "from: leak, per: step, warn: count() > 1")


@load(200_000, least=10_000)
def windows_with_records_that_never_end(count: int) -> Words:
    return judge(steps_with_leaks(count), "from: leak, per: 10ms, warn: count() > 1")


@load(200_000, least=2000)
def live_per_with_held_records(count: int) -> Words:
    moments = (n * 120_000 // count for n in range(count))  # over twice the horizon
    lines = (pair(ms, 0, "step") + line(ms, "tick") for ms in moments)
    rule = "from: tick, per: step, outside: [hang], warn: count() > 99"
    return judge(lines, rule, command="live")


@load(200_000)
def per_after_one_long_interval(count: int) -> Words:
    lines = (pair(n, 1, "step", 2) + line(n + 1, "tick") for n in range(0, 2 * count, 2))
    rule = "from: tick, per: step, outside: [hang], warn: count() > 1"
    return judge([pair(-count * 2, count * 2, "step"), *lines], rule)


@load(10_000)
def during_with_open_intervals_of_other_processes(count: int) -> Words:
    begins = (line(n, "busy", "begin", n + 1, pid=8) for n in range(count))
    ticks = (line(count + n // 5, "tick") for n in range(5 * count))
    ends = (line(2 * count + n, "busy", "end", n + 1, pid=8) for n in range(count))
    return judge([*begins, *ticks, *ends], "from: tick, during: [busy], warn: true")


@load(100_000)
def during_in_reverse_order(count: int) -> Words:
    lines = (pair(4 * n, 2, "busy") + line(4 * n + 3, "tick") for n in reversed(range(count)))
    return judge(lines, "from: tick, during: [busy], warn: true")


@load(200_000)
def covered_outside_many_intervals(count: int) -> Words:
    lines = (pair(n, 1, "work") + pair(n + 2, 1, "pause") for n in range(0, 4 * count, 4))
    words = judge(lines, "from: work, outside: [pause], show: {busy: covered() / span()}")
    return [*words, "--horizon", "1h"]


@load(200_000)
def live_timers(count: int) -> Words:
    lines = (line(n, "leak", "begin", n + 1) for n in range(count))
    return judge(lines, "from: leak, at: begin + 1h, warn: true", command="live")


@load(2_000)
def rules_that_match_nothing(count: int) -> Words:
    lines = (line(n, f"name{n}") for n in range(count * 5 // 2))
    return judge(lines, *(f"from: nome{n}x, warn: true" for n in range(count)))


@load(2_000)
def rules_that_may_be_absent(count: int) -> Words:
    lines = (line(n, f"name{n}") for n in range(count * 5 // 2))
    return judge(lines, *(f"from: nome{n}x, absent: pass, warn: true" for n in range(count)))


@load(2_000)
def rules_with_a_name_each(count: int) -> Words:
    lines = (pair(n, 1, f"name{n % count}") for n in range(count * 20))
    rules = (f"from: name{n}, outside: [pause], warn: duration > 5" for n in range(count))
    return judge(lines, *rules)


@load(2_000)
def defined_intervals(count: int) -> Words:
    head = "intervals:\n" + "".join(
        f"  i{n}: {{begin: name == 'a{n}', end: name == 'b{n}'}}\n" for n in range(count)
    )
    lines = (line(n, f"a{n}") + line(n, f"b{n}") for n in range(count))
    return judge(lines, *(f"from: i{n}, warn: duration > 5" for n in range(count)), head=head)


@load(6_000)
def parts_of_an_expression(count: int) -> Words:
    fields = ", ".join(f"f{n:04}" for n in range(count))
    return judge([line(0, "tick: a=1")], f"warn: 'a IN {{{fields}}}'")


@load(20_000)
def names(count: int) -> Words:
    return judge(pair(n, 1, f"name{n}") for n in range(count))


@load(20_000)
def names_in_a_page(count: int) -> Words:
    words = judge((pair(n, 1, f"name{n}") for n in range(count)), "warn: duration > 0")
    return [*words, "--format", "html"]


@load(250_000)
def findings_in_a_page(count: int) -> Words:
    words = judge((pair(n * 2, 1, "load") for n in range(count)), "warn: duration > 0")
    return [*words, "--format", "html"]


@load(20_000)
def names_compared(count: int) -> Words:
    path = judge(pair(n, 1, f"name{n}") for n in range(count))[-1]
    return ["compare", path, str(write("other", (pair(n, 2, f"name{n}") for n in range(count))))]


@load(100_000)
def groups(count: int) -> Words:
    return judge((line(n, f"tick: key={n}") for n in range(count)), "by: key, warn: count() > 0")


@load(20_000)
def records_of_context(count: int) -> Words:
    lines = (line(n // 10, f"tick: n={n % (count // 20)}") for n in range(count))
    return judge(lines, "warn: n == 0, context: 5s")


@load(100_000)
def records_out_of_order(count: int) -> Words:
    return judge(line(900 - n * 900 // count, "tick") for n in range(count))


@load(50_000)
def processes_for_prev(count: int) -> Words:
    return judge((line(n, "tick", pid=n + 1) for n in range(count)), "warn: prev(time) > time")


@load(1_000, least=250)
def waiting_hangs(count: int) -> Words:
    hangs = (f"{stamp(n)} Df Other{n}[{n + 1}:1] Hang detected: 2.50s\n" for n in range(count))
    ours = (line(count + n, "tick", pid=2000 + n) for n in range(count * 19))
    return [*judge([*hangs, *ours]), "--subsystem", "s"]


@load(100_000)
def empty_windows(count: int) -> Words:
    return judge([line(0, "tick"), line(count, "tick")], "per: 1ms, warn: count() > 1")


@load(200, least=50)
def inputs(count: int) -> Words:
    files = (
        write(f"{pid}.log", (line(n, "tick", pid=pid) for n in range(500)))
        for pid in range(1, count + 1)
    )
    return ["report", *map(str, files)]


@load(4_096)
def fields_of_a_record(count: int) -> Words:
    fields = " ".join(f"key{n:04}=1" for n in range(count))
    return judge((line(n, f"tick: {fields}") for n in range(20)), command="export")


@load(4_096)
def members_of_a_json_line(count: int) -> Words:
    members = json.dumps({"name": "tick", **{f"key{n:04}": 1 for n in range(count - 1)}})
    return judge([members + "\n"] * 20, "warn: key0000 > 1", head="input: {name: name}\n")


@load(16_000_000, least=80_000)
def bytes_of_a_line(count: int) -> Words:
    piece = "2026-03-02 14:00:00 [{<a=\\"
    return judge([line(0, "tick: " + piece * (count // len(piece)))], "warn: a == 1")


@load(10_000)
def depth_of_a_stack(count: int) -> Words:
    trace = traces.Trace()
    trace.interval("load", 0, 20)
    frames = [traces.app(f"Level{n}.call()") for n in range(count - 1)]
    trace.run(0, 20, *([*frames, traces.app(f"Leaf{n}.call()")] for n in range(20)))
    return [*judge(trace.files().values()), "--format", "html"]


@load(10_000)
def causes(count: int) -> Words:
    trace = traces.Trace()
    for n in range(count):
        trace.interval(f"load{n}", n * 6, 6)
        trace.run(n * 6, 6, [*traces.EVENT, traces.app(f"Store{n}.load()")])
    return [*judge(trace.files().values()), "--format", "html"]


@load(7_000, least=500)
def threads_of_a_trace(count: int) -> Words:
    return ["report", str(whole_mac("capture", count * 10, threads=count))]


@load(9_999, least=1000)
def tables(count: int) -> Words:
    return judge(
        "".join(exports.table(f"table{n:04}", exports.TIMES, [(n, 1)])) for n in range(count)
    )
