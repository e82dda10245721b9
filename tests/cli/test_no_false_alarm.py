"""The twin of test_no_false_pass: a healthy capture passes, in whatever interval it is stopped."""
import os
import re
import select
import signal
import subprocess
import time
from dataclasses import dataclass
from random import Random

import harmless
import timed
from support import PATIENCE, QUICK, now

from test_no_false_pass import PACKS, SEEDS, Gate

# `live` allows a record a second to arrive. Half is kept for what a test cannot time.
PROMPT = 0.5


@dataclass(frozen=True)
class Run:
    """A healthy capture, and the rules that watch it."""

    label: str
    rules: str
    lines: list
    # The fewest lines that a stop leaves.
    least: int = 1

    def cuts(self):
        """After each line that leaves an interval open or, if it has no intervals, after any."""
        opened = [at for at, (names, _) in enumerate(timed.open_after(self.lines), 1) if names]
        return [at for at in opened or range(len(self.lines)) if at >= self.least]

    def some_cuts(self, count):
        cuts = self.cuts()
        return Random(self.label).sample(cuts, min(count, len(cuts)))

    def moment(self, cut):
        """When it is stopped: after the last line that was kept, and not after the next."""
        last = timed.last_time(self.lines[:cut])
        following = max(timed.time_of(self.lines[cut]) or last, last)
        return last + Random(cut).randint(0, (following - last) // timed.MS) * timed.MS

    def ending_now(self, cut):
        return "".join(timed.shifted(self.lines[:cut], now() - self.moment(cut)))


def run_of(pack, capture=None):
    lines = harmless.healthy(capture or pack)
    has_intervals = any(names for names, _ in timed.open_after(lines))
    least = 1 if has_intervals else len(lines) - harmless.SPARE_AT_END[pack]
    return Run(f"{pack} on {capture or 'its own'}", pack, lines, least)


class Stopped(Gate):
    def random_run(self, seed):
        """It is stopped after a drop has ended. The time before that has a test of its own."""
        rules = self.write("gate.yaml", timed.gate_file(*timed.GATES))
        lines = timed.random_capture(Random(seed), faulty=False)
        least = next(at for at, text in enumerate(lines, 1) if "end] drop" in text)
        return Run(f"gate, seed {seed}", rules, lines, least)

    def runs(self):
        """An export cannot be stopped, so `apple` watches the signposts of other packs' logs."""
        yield from (run_of(pack) for pack in PACKS if pack != "apple")
        yield from (run_of("apple", capture) for capture in ("lanework", "glimmer"))
        yield from map(self.random_run, SEEDS[:6])

    def assert_all_pass(self, stop, cases):
        refused = []
        for run, cut in cases:
            done = stop(run, cut)
            if done.returncode:
                said = re.findall("(?m)^(?:FAIL|UNKNOWN|spwatch:).*", done.stdout + done.stderr)
                refused.append(f"{run.label}, after line {cut}, {done.args}: {said[:2]}")
        self.assert_none("these were refused:", refused)


class Saved(Stopped):
    def save(self, run, cut):
        end = run.moment(cut)
        if end == timed.first_time(run.lines):
            end += timed.MS  # a span cannot be empty
        lines, words = timed.with_known_end(run.lines[:cut], end, Random(cut))
        done = self.gate(lines, "-r", run.rules, *words)
        done.args = words
        return done

    def test_every_cut_of_a_file_with_a_known_end(self):
        cases = [
            (run, cut) for run in self.runs() for cut in (run.some_cuts(4) if QUICK else run.cuts())
        ]
        self.assert_all_pass(self.save, cases)

    def test_a_cut_before_any_interval_has_ended(self):
        runs = map(self.random_run, SEEDS[:6])
        self.assert_all_pass(self.save, [(run, cut) for run in runs for cut in range(1, run.least)])


class Watched(Stopped):
    def promptly(self, watch):
        """A machine that stalls before the stop has made a real freeze, so it gets more time."""

        def stop(run, cut):
            began = time.time()
            done, stopped = watch(run, cut, [])
            if done.returncode and stopped - began > PROMPT:
                done, _ = watch(run, cut, [f"--reorder={PATIENCE}s"])
            self.assertNotRegex(done.stderr, "Sanitizer|runtime error")
            return done

        return stop

    def start(self, run, words, stdin):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return self.launch("live", "-r", run.rules, *words, stdin=stdin, text=True, **pipes)

    def finish(self, process, words):
        out, err = process.communicate(timeout=PATIENCE)
        return subprocess.CompletedProcess(words, process.returncode, out, err)

    def ctrl_c(self, run, cut, words):
        """It ends the pipe's writer too, but only once spwatch has read all that was written."""
        reading, writing = os.pipe()
        with open(reading) as unread, open(writing, "w") as pipe:
            process = self.start(run, words, unread)
            for text in run.ending_now(cut).splitlines(keepends=True):
                self.until(lambda: select.select([], [pipe], [], 0)[1])
                print(text, end="", file=pipe, flush=True)
            self.until(lambda: not select.select([unread], [], [], 0)[0])
            process.send_signal(signal.SIGINT)
        return self.finish(process, words), time.time()

    def end_a_command(self, run, cut, words):
        self.write("streamed", run.ending_now(cut))
        self.stand_in("log", f"cat streamed\n: > sent\nexec sleep {PATIENCE}")
        command = ["--", "sh", "-c", "until [ -e sent ]; do sleep 0.01; done; rm sent; : > ended"]
        scope = ["--process=App"] if run.rules.endswith(".yaml") else []
        scope = ["--process=Lanework"] if run.rules == "apple" else scope
        done = self.finish(self.start(run, [*words, *scope, *command], subprocess.DEVNULL), words)
        self.assertTrue((self.folder / "ended").exists(), done.stderr)
        return done, (self.folder / "ended").stat().st_mtime

    def test_ctrl_c(self):
        cases = [(run, cut) for run in self.runs() for cut in run.some_cuts(len(SEEDS))]
        self.assert_all_pass(self.promptly(self.ctrl_c), cases)

    def ends_with_its_command(self, run):
        """Each takes seconds, since `log` is read for a while after the command."""
        cases = [(run, cut) for cut in run.some_cuts(max(len(SEEDS) // 8, 1))]
        self.assert_all_pass(self.promptly(self.end_a_command), cases)

    def test_the_end_of_a_command_under_a_gate(self):
        self.ends_with_its_command(self.random_run(0))

    def test_the_end_of_a_command_under_the_packs_that_read_the_system_log(self):
        runs = [run_of("lanework"), run_of("glimmer"), run_of("apple", "lanework")]
        for run in runs[: 1 if QUICK else None]:
            self.ends_with_its_command(run)
