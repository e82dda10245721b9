#!/usr/bin/env python3
"""Times spwatch against its peers, after checking that they give the same answers.

    bench.py SPWATCH [SECTION...]

It installs nothing: a row whose peer is missing says so. docs/performance.md has the method.
"""
from __future__ import annotations

import csv
import itertools
import json
import math
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import captures
import latency
import limits
from pull_requests import Setting, statuses

HERE = Path(__file__).resolve().parent
RUNS = 11
TRIALS = 200
THREADS = os.environ.setdefault("SPWATCH_THREADS", str(os.cpu_count()))
SPWATCH = str(Path(sys.argv[1]).resolve())
Command = Sequence[str | Path]
Answers = dict[str, tuple[int, float]]  # each interval's count and mean


def output(command: Command) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def report(*words: str | Path) -> Command:
    return [SPWATCH, "report", "--fail-on", "never", *words]


def seconds(*commands: Command, runs: int = RUNS) -> list[float]:
    """Each command's median. They take turns, so that all meet the same machine."""
    times: list[list[float]] = [[] for _ in commands]
    for _ in range(runs):
        for command, own in zip(commands, times):
            start = time.perf_counter()
            subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
            own.append(time.perf_counter() - start)
    return [statistics.median(own) for own in times]


def race(title: str, ours: Command, peer: Command, goal: str) -> None:
    mine, theirs = seconds(ours, peer)
    print(
        f"{title}: {mine:.2f} s against {Path(peer[0]).name}'s {theirs:.2f} s, {theirs / mine:.2f} times its speed (goal: {goal})"
    )


def has(program: str, package: str) -> bool:
    if not shutil.which(program):
        print(f"left out: {program} is missing ({package})")
    return bool(shutil.which(program))


def answers(*words: str | Path) -> Answers:
    intervals = json.loads(output(report("--format", "json", *words)))["intervals"]
    return {
        each["name"]: (each["count"], each["sumMs"] / each["count"])
        for each in intervals
        if each["count"] and each["subsystem"]
    }


def check_against(peer: Command, ours: Answers) -> None:
    theirs = {
        name: (int(count), float(mean))
        for name, count, mean in csv.reader(output(peer).splitlines())
    }
    same = ours.keys() == theirs.keys() and all(
        ours[key][0] == theirs[key][0] and math.isclose(ours[key][1], theirs[key][1], rel_tol=1e-6)
        for key in ours
    )
    if not ours or not same:
        sys.exit(f"{peer[0]} disagrees:\n{ours}\n{theirs}")


def peak_mib(command: Command, feeder: Command | None = None) -> tuple[float, float]:
    """Peak memory and seconds. GNU or BSD time measures it: a child of Python would inherit our peak."""
    feed = subprocess.Popen(feeder, stdout=subprocess.PIPE) if feeder else None
    is_mac, start = sys.platform == "darwin", time.perf_counter()
    words = subprocess.run(
        ["/usr/bin/time", "-l" if is_mac else "-v", *command],
        stdin=feed.stdout if feed else None,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        check=True,
    ).stderr
    (row,) = [row for row in words.splitlines() if "aximum resident" in row]
    (peak,) = [int(word) for word in row.split() if word.isdigit()]
    if feed:
        feed.wait()
    return peak / (2**20 if is_mac else 2**10), time.perf_counter() - start


def ndjson() -> None:
    if has("duckdb", "conda-forge's duckdb-cli, or brew install duckdb"):
        path = captures.drags("drags.ndjson", "ndjson", 500_000, noise=0.3)
        query = f"SET threads = {THREADS};" + (HERE / "pair.sql").read_text()
        peer = ["duckdb", "-csv", "-noheader", "-c", query]
        check_against(peer, answers(path))
        race(
            f"500,000 ndjson records, on {THREADS} threads each", report(path), peer, "2.5, then 4"
        )


def compact() -> None:
    path = captures.drags("drags.log", "compact", 1_000_000)
    if has("mawk", "the mawk package"):
        peer: Command = ["mawk", "-f", HERE / "pair.awk", path]
        goals: list[tuple[list[str], str]] = [
            ([], "4.5, then 6"),
            (["-r", "lanework"], "3, then 4"),
        ]
        for words, goal in goals:
            check_against(peer, answers(path, *words))
            race(" ".join(["1,000,000 compact records", *words]), report(path, *words), peer, goal)
    race(
        "-r lanework against no rules",
        report(path, "-r", "lanework"),
        report(path),
        "0.8, then 0.9",
    )
    output(["gzip", "-kf", path])
    if answers("drags.log.gz") != answers(path):
        sys.exit("the gzipped capture gives other answers")
    race("the same, gzipped", report("drags.log.gz"), ["gzip", "-dc", "drags.log.gz"], "1")


def export() -> None:
    path = captures.export("export.xml", 300_000)
    if answers(path) != {"load": (150_000, 0.5)}:
        sys.exit("the export gives the wrong answers")
    if has("xmlwf", "the expat package"):
        race(
            f"an export of {path.stat().st_size / 1e6:.0f} MB", report(path), ["xmlwf", path], "0.5"
        )


def check_causes(path: Path, samples: int) -> None:
    causes = json.loads(output(report("--format", "json", path)))["causes"]
    each = samples // captures.INTERVAL_SAMPLES // len(captures.CULPRITS)
    if {cause["function"]: cause["count"] for cause in causes} != dict.fromkeys(
        captures.CULPRITS, each
    ):
        sys.exit("the profile gives the wrong causes")


def as_one_document(path: Path) -> Path:
    """xmlwf stops after the first of several."""
    with open(path) as file:
        lines = (line for line in file if not line.startswith("<?xml"))
        return captures.write("one.xml", itertools.chain(["<all>"], lines, ["</all>"]))


def profile() -> None:
    path = captures.profile("profile.xml", 100_000)
    check_causes(path, 100_000)
    title = f"causes for 1,000 intervals from 100,000 stacks, {path.stat().st_size / 1e6:.0f} MB"
    if has("xmlwf", "the expat package"):
        race(title, report(path), ["xmlwf", as_one_document(path)], "1, then 1.5")
    print(f"the same: {peak_mib(report(path))[0]:.0f} MiB (goal: 96)")


def large_profile() -> None:
    paths = [captures.profile(f"{count}.xml", count) for count in (100_000, 575_000)]
    check_causes(paths[1], 575_000)
    small, large = (path.stat().st_size for path in paths)
    small_time, large_time = seconds(*map(report, paths), runs=3)
    print(
        f"causes from {large / 1e9:.2f} GB: {large_time:.1f} s, {large_time / large / (small_time / small):.2f} times "
        f"the smaller one's time for each byte, in {peak_mib(report(paths[1]))[0]:.0f} MiB (goal: 1, and 512)"
    )
    for path in paths:
        path.unlink()


def whole_mac() -> None:
    many, few = (captures.whole_mac(f"{n}.xml", 1_000_000, threads=n) for n in (7000, 180))
    for path in many, few:
        check_causes(path, 100_000)
    scopes: list[list[str]] = [[], ["--process", "App"]]
    for words in scopes:
        taken, bare = seconds(report(*words, many), report(*words, few), runs=5)
        print(
            f"{' '.join(['1,000,000 samples on 7,000 threads', *words])}: {taken:.2f} s against "
            f"{bare:.2f} s on 180, {bare / taken:.2f} times that speed (goal: 0.7, then 0.9)"
        )
    many.unlink()
    few.unlink()


def trigger() -> None:
    for rate in (0, 50_000):
        direct, through = latency.measure(SPWATCH, rate)
        extra = [latency.percentile(through, q) - latency.percentile(direct, q) for q in (50, 99)]
        print(
            f"a trigger beside {rate:,} records a second: {extra[0]:.2f} ms more at the median, {extra[1]:.2f} ms at p99 (goal: 1 and 5)"
        )


def memory() -> None:
    for count in (1_000_000, 10_000_000):
        mib, taken = peak_mib(
            report("-r", "lanework", captures.drags("drags.log", "compact", count))
        )
        print(
            f"{count:,} records with -r lanework: {mib:.1f} MiB, {taken:.2f} s (goal: 32 MiB, and linear time)"
        )


def threads() -> None:
    """What each further thread costs."""
    for path in (
        captures.drags("drags.log", "compact", 1_000_000),
        captures.export("export.xml", 300_000),
    ):
        two, ten = (
            peak_mib(["env", f"SPWATCH_THREADS={count}", *report(path)])[0] for count in (2, 10)
        )
        print(f"{path}: {(ten - two) / 8:.1f} MiB for each further thread")


def scale() -> None:
    plain = captures.staggered("plain.log", 1_000_000, open_at_once=1)
    crowded = captures.staggered("crowded.log", 1_000_000, open_at_once=100_000)
    hot = captures.staggered("hot.log", 1_000_000, open_at_once=1, names=1)
    spread = captures.rules("spread.yaml", 200, names=captures.NAMES)
    same = captures.rules("same.yaml", 200, names=1)
    computed = captures.rules("computed.yaml", 200, names=1, measured=captures.ARITHMETIC)
    for title, command, bare, goal in (
        ("100,000 intervals open at once", report(crowded), plain, "0.5"),
        ("200 rules over 40 names", report("-r", spread, plain), plain, "0.5"),
        ("200 rules, all on every interval", report("-r", same, hot), hot, "0.15, then 0.3"),
        ("the same with arithmetic in each", report("-r", computed, hot), hot, "0.35, then 0.6"),
    ):
        taken, bare_time = seconds(command, report(bare))
        print(f"{title}: {bare_time / taken:.2f} times the plain speed (goal: {goal})")


def stated_limits() -> None:
    for name, load in limits.LOADS.items():
        times = []
        for size in (load.full // 10, load.full):
            words = " ".join(load.make(size))
            times += seconds(
                ["sh", "-c", f'"$0" {words} 2> /dev/null; [ $? != 2 ]', SPWATCH], runs=3
            )
        print(
            f"{load.full:,} {name.replace('_', ' ')}: {times[1]:.2f} s, {times[1] / times[0]:.0f} times a tenth's (goal: 10)"
        )


def gate() -> None:
    """How often `compare` is right; docs/ci.md has the table."""

    def share(status: int, setting: Setting) -> str:
        return f"{statuses([SPWATCH], setting, TRIALS).count(status) / TRIALS:.1%}"

    control, counts = ("--control", "control"), ("--gate", "counts")
    for machine, words in [(1, ()), *itertools.product((1.2, 0.8), ((), control, counts))]:
        passed = share(0, Setting(machine=machine, words=words))
        caught = share(1, Setting(1.2, machine, words=words))
        print(
            f"{' '.join(['compare', *words])}, on a machine that takes {machine} times as long: "
            f"unchanged code passes in {passed}, and a fifth slower is caught in {caught}"
        )
    for runs in 5, 10, 20:
        words = ("--tolerance", "5%")
        print(
            f"compare --tolerance 5%, {runs} runs a side: unchanged code passes in "
            f"{share(0, Setting(runs=runs, words=words))}, and a tenth slower is caught in "
            f"{share(1, Setting(1.1, runs=runs, words=words))}"
        )


def endurance() -> None:
    """Takes minutes, so it runs only when it is named."""
    for count in (5_000_000, 50_000_000):
        mib, taken = peak_mib(
            report("-r", "apple"), ["awk", "-v", f"count={count}", "-f", HERE / "endless.awk"]
        )
        print(f"{count:,} begins that never end, with ever-new names: {mib:.0f} MiB, {taken:.0f} s")
    path = captures.export("large.xml", 2_600_000)
    print(
        f"an export of {path.stat().st_size / 1e9:.2f} GB: {peak_mib(report(path))[0]:.0f} MiB (goal: 256)"
    )


SECTIONS: list[Callable[[], None]] = [
    ndjson,
    compact,
    export,
    profile,
    large_profile,
    whole_mac,
    trigger,
    memory,
    threads,
    scale,
    stated_limits,
    gate,
]

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for section in [*SECTIONS, endurance]:
            if section.__name__ in sys.argv[2:] or (not sys.argv[2:] and section in SECTIONS):
                section()
                sys.stdout.flush()
