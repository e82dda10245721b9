"""How long after a pause's begin is written an action's process runs, against starting it directly.

The action is `tee`, which opens a named pipe as soon as it runs; that ends the wait for it.
"""
from __future__ import annotations

import math
import os
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import captures

TRIALS = 500
TICK_S = 0.002
BEGIN = '{"eventType":"signpostEvent","signpostType":"begin","signpostName":"probe","signpostID":%d,"processID":1,"timestamp":"%s"}\n'


def percentile(values: list[float], percent: int) -> float:
    return sorted(values)[math.ceil(len(values) * percent / 100) - 1]


def milliseconds_until_it_runs(start: Callable[[], object]) -> float:
    began = time.perf_counter()
    start()
    with open("ran", "rb") as ran:
        taken = time.perf_counter() - began
        ran.read()
    return taken * 1000


def measure(spwatch: str, rate: int) -> tuple[list[float], list[float]]:
    """The begin is written right behind 2 ms worth of the flow, which spwatch must get through first."""
    if not Path("ran").exists():
        os.mkfifo("ran")
    captures.write(
        "probe.yaml", ["rules: {probe: {from: probe, at: begin, run: [tee, ran], limit: 100000}}"]
    )
    each_tick = round(rate * TICK_S)
    lines = [
        line.encode() for line in captures.drag_lines("ndjson", max(each_tick, 1) * TRIALS * 5)
    ]
    command = [
        spwatch,
        "live",
        "-r",
        "lanework",
        "--skip",
        "catch-the-freeze",
        "-r",
        "probe.yaml",
        "--triggers",
        "always",
    ]
    direct, through = [], []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as live:
        assert live.stdin
        pipe, started = live.stdin.fileno(), time.perf_counter()
        for tick in range(TRIALS * 5):
            time.sleep(max(started + tick * TICK_S - time.perf_counter(), 0))
            os.write(pipe, b"".join(lines[tick * each_tick : (tick + 1) * each_tick]))
            if tick % 5 == 1:
                stamp = lines[tick * each_tick].decode().split('"timestamp":"')[1][:31]
                through.append(
                    milliseconds_until_it_runs(
                        lambda: os.write(pipe, (BEGIN % (tick, stamp)).encode())
                    )
                )
            if tick % 5 == 3:
                no_input = [(os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0)]
                direct.append(
                    milliseconds_until_it_runs(
                        lambda: os.posix_spawnp(
                            "tee", ["tee", "ran"], os.environ, file_actions=no_input
                        )
                    )
                )
                os.wait()
    return direct, through
