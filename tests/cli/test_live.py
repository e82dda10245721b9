"""Alerts and actions, with stand-ins for Apple's tools."""
import gzip
import json
import os
import resource
import re
import signal
import subprocess
import sys
import unittest
import zlib
from datetime import timedelta

import exports
import generate
import traces
from support import (
    BUILD,
    DRAG,
    FIXTURES,
    INSTRUMENTED,
    PATIENCE,
    ROOT,
    SPWATCH,
    Case,
    is_running,
    line,
    needs,
    now,
    pair,
    rule,
    values,
)

PAUSE = "drop-release-pause"
# Runs until the test lets it go. $5 is the file.
SAMPLE = 'echo $$ >> pids; until [ -e go ]; do sleep 0.01; done; cp sample.txt "$5"'
HANG = "echo $$ >> pids; trap '' INT TERM; sleep 600 & echo $! >> pids; wait"
RUN = "rules: {{r: {{from: tick, run: [./act{}]{}}}}}"


class LiveCase(Case):
    def setUp(self):
        super().setUp()
        self.start = now()
        self.stand_in("sample", SAMPLE)
        self.write(
            "sample.txt",
            exports.sample_report([(1300, ["BoardWriter.save()", "write"]), (1700, exports.IDLE)]),
        )
        self.addCleanup(self.end_stragglers)

    def overrunning_pack(self):
        """The lanework pack, with samples that run their full time."""
        pack = (ROOT / "rules/packs/lanework.yaml").read_text()
        return self.write("lanework.yaml", pack.replace("{duration: 3s, until: end}", "3s"))

    def end_stragglers(self):
        for pid in filter(is_running, self.pids()):
            os.kill(pid, signal.SIGKILL)

    def pause(self, ms, edge, message="", **more):
        return line(ms, PAUSE, edge, message, topic=DRAG, start=self.start, **more)

    def tick(self, ms=0, message=""):
        return line(ms, "tick", message=message, start=self.start)

    def pids(self):
        return [int(pid) for pid in self.read("pids").split()]

    def statuses(self, report):
        return {status: count for status, count in report["actionCounts"].items() if count}


class Sampling(LiveCase):
    def test_a_stall_from_its_begin_to_its_cause(self):
        self.start += timedelta(
            seconds=20
        )  # so that no delay on this machine counts as sampling late
        live = self.live("-r", self.overrunning_pack())
        begin = self.pause(0, "begin")
        live.send(begin[:40])
        live.send(begin[40:])
        (call,) = self.until(lambda: self.calls("sample"))
        self.assertRegex(call, r"^7 3 -mayDie -file .*/spwatch-\w+/sample-001-7.txt -fullPaths$")
        live.awaits("finding", rule="still-frozen")
        live.send(self.pause(1840, "end", "outcome=timeout"))
        self.assertEqual(
            live.awaits("finding", rule="release-outcome")["message"],
            "release ended timeout after 1.84 s",
        )
        self.write("go", "")
        action = live.awaits("action", status="ok")
        self.assertIn("the main thread was in BoardWriter.save()", action["message"])
        self.assertEqual(
            (action["stacks"]["verdict"], action["stacks"]["sampledMs"]), ("write", 1340)
        )
        self.assertEqual(len(live.finish(status=1)["actions"]), len(self.calls("sample")))
        self.assertEqual(os.stat(os.path.dirname(action["file"])).st_mode & 0o777, 0o700)

    def test_a_cause_is_withdrawn_if_a_late_end_shows_that_the_sample_overran(self):
        """The sample covers 0.5 to 3.5 s, and is judged before the end arrives."""
        self.write("go", "")
        stacks = [(500, ["First.work()"]), (2500, ["Second.work()"])]
        self.write("sample.txt", exports.sample_report(stacks))
        for length, blamed in [(1000, []), (3000, ["Second.work()"])]:
            self.start = now() + timedelta(seconds=20)
            live = self.live("-r", "lanework", "--record", f"kept{length}")
            live.send(self.pause(0, "begin"))
            live.awaits("action", status="ok")
            live.send(self.pause(length, "end", "echo"))
            for report in (live.finish(status=0), self.report(f"kept{length}")):
                self.assertEqual([cause["function"] for cause in report["causes"]], blamed)
                self.assertEqual("was withdrawn" in " ".join(report["health"]["hints"]), not blamed)
                self.assertEqual("Second.work()" in report["actions"][0]["message"], bool(blamed))

    def test_a_recording_does_not_give_the_culprit_the_class_of_other_code(self):
        """The sort has 70 %, and file-io has 55 %, of which under half is in the sort."""
        self.write("go", "")
        sort = [*traces.EVENT, traces.app("Cards.sort()", 7)]
        save = [*traces.EVENT, traces.app("Writer.save()", 40)]
        io = traces.CALLS["file-io"]
        stacks = [(1350, sort), (750, [*sort, *io]), (900, [*save, *io])]
        self.write("sample.txt", traces.sample_report(stacks))
        rules = f"rules: {{r: {{from: {PAUSE}, at: begin, sample: 3s}}}}"
        live = self.spwatch(
            *["live", "-r", self.write("r.yaml", rules), "--triggers", "always"],
            *["--record", "kept"],
            stdin=pair(0, 3500, PAUSE, "echo", topic=DRAG),
        )
        for done in (live, self.spwatch("report", "kept")):
            said = " ".join(done.stdout.split())
            self.assertIn("Cards.swift:7 70 %; file-io has 55 %, mostly outside it", said)

    def test_a_verdict_must_fit_the_part_that_was_sampled(self):
        self.write("go", "")
        for length, reason in [
            (400, "ended before sampling began"),
            (700, "over twice"),
            (9000, "idle for most"),
        ]:
            report = self.report(
                "-r",
                self.overrunning_pack(),
                "--triggers",
                "always",
                command="live",
                stdin=pair(0, length, PAUSE, "echo", topic=DRAG),
            )
            self.assertEqual(report["actions"][0]["stacks"]["verdict"], "inconclusive")
            self.assertIn(reason, report["actions"][0]["stacks"]["reason"])

    def test_a_sample_from_the_start_of_the_drag_explains_a_short_pause(self):
        self.write(
            "sample.txt",
            exports.sample_report([(400, ["BoardWriter.save()"]), (4600, exports.IDLE)]),
        )
        live = self.live(
            "-r", self.overrunning_pack(), "--set", "sample_drags=true", "--triggers", "always"
        )
        live.send(
            line(0, "drag-input-latency", message="sinceLastMs=0", topic=DRAG)
            + pair(2000, 400, PAUSE, "echo", topic=DRAG)
        )
        self.until(lambda: len(self.calls("sample")) == 2)
        self.write("go", "")
        self.assertEqual(live.awaits("action", rule="catch-it-early")["stacks"]["verdict"], "write")

    def test_a_burst_of_healthy_releases_never_costs_the_sample_of_a_stall(self):
        live = self.live("-r", self.overrunning_pack(), "--triggers", "always")
        live.send(
            "".join(
                self.pause(n * 10, "begin") + self.pause(n * 10 + 5, "end", "echo")
                for n in range(1000)
            )
            + self.pause(10000, "begin")
        )
        live.awaits("action", 1000, status="replaced")
        self.write("go", "")
        live.send(self.pause(12000, "end", "timeout"))
        live.awaits("action", status="ok")
        children = subprocess.run(
            ["ps", "-A", "-o", "ppid="], capture_output=True, text=True
        ).stdout.split()
        self.assertNotIn(str(live.process.pid), children)
        if sys.platform == "linux":
            self.assertLess(len(os.listdir(f"/proc/{live.process.pid}/fd")), 12)
        self.assertEqual(self.statuses(live.finish()), {"replaced": 1000, "ok": 1})

    def test_a_second_sample_runs_beside_the_first_and_a_third_shares_a_report(self):
        live = self.live("-r", "lanework")
        live.send(
            "".join(self.pause(n, "begin", spid=n) for n in (1, 2, 3))
            + self.pause(4, "begin", pid=8)
        )
        self.until(lambda: len(self.calls("sample")) == 3)
        self.write("go", "")
        report = live.finish()
        self.assertEqual((self.statuses(report), len(self.calls("sample"))), ({"ok": 4}, 3))
        self.assertEqual(len({action["file"] for action in report["actions"]}), 3)

    def test_a_third_is_suppressed_if_the_sample_that_it_waited_for_fails(self):
        self.stand_in("sample", "until [ -e go ]; do sleep 0.01; done; exit 1")
        live = self.live("-r", "lanework")
        live.send("".join(self.pause(n, "begin", spid=n) for n in (1, 2, 3)))
        live.awaits("finding", 3, rule="still-frozen")
        self.write("go", "")
        self.assertEqual(self.statuses(live.finish()), {"failed": 2, "suppressed": 1})

    def test_long_lived_intervals_do_not_cost_the_cause_of_a_stall(self):
        self.start += timedelta(seconds=20)
        self.write(
            "sample.txt",
            exports.sample_report([(1800, ["BoardWriter.save()"]), (8200, exports.IDLE)]),
        )
        live = self.live("--slow", "250ms", "--record", "kept")
        live.send(
            line(0, "session", "begin", start=self.start)
            + line(1, "window", "begin", start=self.start)
            + pair(2000, 1800, "load", start=self.start)
            + self.tick(3900)
        )
        live.awaits("finding", 3, rule="slow")
        self.write("go", "")
        for report in (live.finish(), self.report("kept")):
            (cause,) = report["causes"]
            self.assertEqual((cause["name"], cause["function"]), ("load", "BoardWriter.save()"))
        self.assertEqual(len(self.calls("sample")), 2)

    def test_a_sample_has_short_lines_and_the_report_only_sums_it_up(self):
        self.write("go", "")
        self.write("sample.txt", exports.sample_report([(3000, ["BoardWriter.save()"])]))
        text = self.spwatch(
            *["live", "-r", self.overrunning_pack(), "--triggers", "always", "--record", "kept"],
            stdin=pair(0, 8000, PAUSE, "echo", topic=DRAG),
            status=None,
        ).stdout
        told = [each for each in text.splitlines() if re.search(r"BoardWriter.* 100 %", each)]
        self.assertEqual([each[0].isdigit() for each in told], [True, False], text)
        self.assertLess(len(told[0]), 120)
        self.assertRegex(text, r"\n +sampled 3 s of drop-release-pause's 8 s")
        self.assertRegex(text, r"\n +sample: \S*sample-001-7.txt\n")

    def test_every_format_says_how_little_of_a_stall_was_sampled(self):
        self.write("go", "")
        self.write("sample.txt", exports.sample_report([(3000, ["BoardWriter.save()"])]))
        done = self.spwatch(
            *["live", "-r", self.overrunning_pack(), "--triggers", "always", "--record", "kept"],
            stdin=pair(0, 8000, PAUSE, "echo", topic=DRAG),
            status=None,
        )
        self.assertNotIn("CAUSE", done.stdout)
        for name in ("text", "markdown", "html", "github"):
            said = " ".join(
                self.spwatch("report", "kept", "--format", name, status=None).stdout.split()
            )
            self.assertIn("8 s of the 3 s that was sampled: BoardWriter.save()", said, name)
            self.assertIn("under half of the whole", said, name)
        (cause,) = self.report("kept")["causes"]
        self.assertEqual(
            (cause["totalMs"], cause["sampledMs"], cause["partial"]), (8000, 3000, True)
        )
        self.env["TZ"] = "JST-9"
        (row,) = rule(self.report("kept"), "slow-release")["rows"]
        self.assertEqual(row["cause"]["function"], "BoardWriter.save()")

    def test_an_interval_that_never_ends_keeps_the_work_that_filled_its_sample(self):
        self.write("go", "")
        self.write("sample.txt", exports.sample_report([(3000, ["BoardWriter.save()"])]))
        done = self.spwatch(
            *["live", "-r", "lanework", "--triggers", "always"],
            stdin=line(0, PAUSE, "begin", topic=DRAG) + line(1200, "tick", topic=DRAG),
            status=None,
        )
        said = " ".join(done.stdout.split())
        self.assertRegex(said, rf"of {PAUSE}'s [\d.]+ s so far")
        self.assertRegex(said, rf"{PAUSE} [\d.]+ s so far[^:]*: BoardWriter.save")

    def test_only_a_stall_that_no_sample_covers_is_said_to_be_missed(self):
        self.write("go", "")
        drag = line(0, "drag-input-latency", message="base=none sinceLastMs=-1", topic=DRAG)
        for length, early, is_missed in [
            (60, "false", False),
            (280, "false", True),
            (280, "true", False),
        ]:
            done = self.spwatch(
                *[
                    "live",
                    "-r",
                    "lanework",
                    "--set",
                    f"sample_drags={early}",
                    "--triggers",
                    "always",
                ],
                stdin=drag + pair(2000, length, PAUSE, "echo", topic=DRAG),
                status=None,
            )
            self.assertEqual("missed" in done.stdout, is_missed, done.stdout)

    def test_the_page_links_a_missed_sample_to_its_interval(self):
        self.write("go", "")
        self.spwatch(
            *["live", "-r", "lanework", "--triggers", "always", "--record", "kept"],
            stdin=pair(0, 60, PAUSE, "echo", topic=DRAG)
            + pair(2000, 280, PAUSE, "echo", topic=DRAG),
            status=None,
        )
        page = self.spwatch("report", "kept", "--format", "html", status=None).stdout
        index = int(re.search(r'>missed</span>.*?data-pin="(\d+)"', page)[1])
        data = json.loads(
            re.search(r'id="capture" hidden><script[^>]*>(.*?)</script>', page, re.S)[1]
        )
        self.assertEqual((data["pins"][index]["from"], data["pins"][index]["to"]), (2000, 2280))

    def test_until_end_interrupts_the_sample(self):
        self.stand_in(
            "sample",
            "trap 'cp sample.txt \"$6\"; exit' INT; echo $$ >> pids; while :; do sleep 0.01; done",
        )
        live = self.live(
            rules=f"rules: {{r: {{from: {PAUSE}, at: begin, sample: {{duration: 59.5s, interval: 2ms, until: end}}}}}}"
        )
        live.send(self.pause(0, "begin"))
        self.until(self.pids)
        live.send(self.pause(900, "end"))
        self.assertEqual(live.awaits("action", status="ok")["argv"][1:4], ["7", "60", "2"])

    def test_time_under_sampling_is_left_out_in_live_and_in_its_recording(self):
        def latency(ms, value):
            return line(
                ms,
                "drag-input-latency",
                message=f"base=event latencyMs={value} sinceLastMs=0",
                topic=DRAG,
            )

        live = self.live("-r", "lanework", "--triggers", "always", "--record", "kept")
        live.send(latency(0, 5) + line(1000, PAUSE, "begin", topic=DRAG) + latency(1001, 900))
        live.awaits("finding", rule="still-frozen")
        self.write("go", "")
        live.send(line(2900, PAUSE, "end", "echo", topic=DRAG) + latency(900_000, 7))
        report = live.finish()
        self.assertEqual(values(report, "input-latency"), [{"coverage": 1, "p95": 7}])
        self.assertGreater(report["health"]["samplingShare"], 0)
        self.env["TZ"] = "JST-9"
        later = self.report("kept")
        self.assertEqual(
            json.dumps(later["rules"]).replace("kept/input.log.gz", "stdin"),
            json.dumps(report["rules"]),
        )
        self.assertEqual((later["actions"], later["health"]["complete"]), (report["actions"], True))

    def test_a_failed_sample_shows_its_words_and_a_missing_one_is_said_once(self):
        text = self.pause(0, "begin") + self.pause(1, "begin", pid=8)
        self.stand_in("sample", "echo 'sample cannot examine process 7' >&2; exit 255")
        self.assertRegex(
            self.report("-r", "lanework", command="live", stdin=text)["actions"][0]["message"],
            "255: sample cannot examine.*sudo",
        )
        self.env["SPWATCH_SAMPLE"] = "/missing/sample"
        done = self.spwatch("live", "-r", "lanework", "--format", "json", stdin=text, status=3)
        self.assertEqual(
            (done.stderr.count("is missing"), self.statuses(json.loads(done.stdout))),
            (1, {"failed": 2}),
        )

    def test_nothing_runs_for_old_records_a_replay_or_report(self):
        fresh = self.write("fresh.log", self.pause(0, "begin"))
        for words, text in [
            ([], line(0, PAUSE, "begin", topic=DRAG)),
            (["--replay", fresh], ""),
            (["--triggers", "never"], self.read(fresh)),
        ]:
            self.assertEqual(
                self.statuses(self.report("-r", "lanework", *words, command="live", stdin=text)),
                {"dry-run": 1},
            )
        self.assertEqual(
            (self.report("-r", "lanework", fresh)["actions"], self.calls("sample")), ([], [])
        )


class Alerts(LiveCase):
    def test_the_report_sets_a_rule_of_any_length_apart_from_its_text(self):
        for name in ("r" * length for length in (1, 2, 3, 33, 34, 35)):
            for does in ("run: [echo]", "warn: true"):
                rules = self.write("r.yaml", f"rules: {{{name}: {{from: tick, {does}}}}}")
                words = ["live", "-r", rules, "--triggers", "always", "-o", "out.txt"]
                self.spwatch(*words, stdin=self.tick())
                self.assertRegex(self.read("out.txt"), rf"(?m)^\w+ +{name}  +\S")

    def test_an_alert_is_withdrawn_when_the_end_was_only_late(self):
        live = self.live("-r", "lanework", "--only", "still-frozen", "--set", "frozen=50ms")
        live.send(self.pause(0, "begin"))
        live.awaits("finding", rule="still-frozen")
        live.send(self.pause(40, "end", "echo"))
        live.awaits("withdrawn", rule="still-frozen")
        self.assertEqual(live.finish(status=0)["verdict"], "pass")

    def test_a_timer_that_ran_out_in_the_last_silence_counts(self):
        for last_words in ("", '{"count":1,"finished":1}\n', "\n"):
            self.start = now()
            live = self.live(
                rules=f"rules: {{r: {{from: {PAUSE}, at: begin + 400ms, fail: true}}}}"
            )
            live.send(self.pause(0, "begin"))
            live.awaits("finding", verdict="fail")
            live.send(last_words)
            live.finish(status=1)

    def test_a_per_row_alerts_when_it_closes_even_in_silence(self):
        live = self.live(
            rules="intervals: {near: {around: n == 1, after: 100ms}}\nrules: {r: {from: tick, per: near, warn: count() == 2}}"
        )
        live.send(self.tick(0, "n=1") + self.tick(50))
        live.awaits("finding", rule="r")

    def test_json_style_alerts_before_the_next_record_closes_its_line(self):
        live = self.live(rules="rules: {r: {from: tick, fail: true}}")
        live.send("[" + generate.json_object(generate.Record(0, "tick"), 2))
        live.awaits("finding", rule="r")
        live.send("]")
        self.assertTrue(live.finish()["health"]["complete"])

    def test_the_report_so_far(self):
        live = self.live(rules="rules: {r: {from: tick, fail: true}}")
        live.send(self.tick())
        live.awaits("finding")
        live.process.send_signal(signal.SIGUSR1)
        self.until(lambda: "stdin: 1 record" in self.read("err"))
        live.send(self.tick(1))
        self.assertEqual(live.finish()["health"]["records"], 2)

    def test_a_replay_keeps_time_and_agrees_with_report(self):
        path = self.write(
            "drag.gz", gzip.compress((FIXTURES / "packs/lanework-faulty.log").read_bytes())
        )
        live = self.live("-r", "lanework", "--replay=50", path)
        self.assertEqual(
            live.finish(status=1)["rules"], self.report("-r", "lanework", path)["rules"]
        )
        self.assertEqual(
            {each["rule"] for each in live.lines("finding")},
            {"hitch-ratio-estimate", "still-frozen", "release-outcome"},
        )

    def test_a_file_is_followed_through_trimming_truncation_and_rotation(self):
        rows = [self.tick(n, f"n={n}") for n in range(9)]
        path = self.folder / self.write("app.log", rows[:3])
        live = self.live("app.log", rules="rules: {r: {from: tick, warn: true, say: '{n}'}}")
        live.awaits("finding", 3)
        path.write_text("".join(rows[1:5]))  # trimmed in place, and longer than before
        live.awaits("finding", 5)
        path.write_text(rows[5])
        live.awaits("finding", 6)
        with open(path, "a") as old:
            old.write(rows[6])
        path.rename(self.folder / "app.log.1")
        path.write_text(rows[7] + rows[8].rstrip())
        live.awaits("finding", 8)
        live.interrupt()
        self.assertEqual(
            [row["message"] for row in rule(live.finish(close=False), "r")["rows"]],
            list("012345678"),
        )


class Running(LiveCase):
    def test_run_gets_log_text_as_data_and_nothing_else(self):
        self.python(
            "act",
            "import json, os, signal, sys\nopen_fds = [fd for fd in range(3, 99) if os.path.exists(f'/dev/fd/{fd}')]\n"
            "print(json.dumps([sys.argv[1:], json.load(sys.stdin)['fields'], open_fds, os.getpgrp() == os.getpid()]))",
        )
        with open(os.devnull) as stray:
            report = self.report(
                rules=RUN.format(', "{who}", "-p{pid}", "{print $1}"', ""),
                command="live",
                stdin=self.tick(0, "who=$(touch x); a b"),
                pass_fds=[stray.fileno()],
            )
        self.assertEqual(
            json.loads(report["actions"][0]["output"]),
            [["$(touch x); a b", "-p7", "{print $1}"], {"who": "$(touch x); a b"}, [], True],
        )

    def test_cooldown_and_limit(self):
        self.script("act", "true")
        ticks = [self.tick(n * 100) for n in range(30)]
        for keys, ran in [("", 20), (", limit: 3", 3), (", cooldown: 1s", 3)]:
            self.assertEqual(
                self.statuses(self.report(rules=RUN.format("", keys), command="live", stdin=ticks)),
                {"ok": ran, "suppressed": 30 - ran},
            )

    def test_a_default_rule_file_runs_nothing(self):
        self.script("act", "touch ran")
        self.write("spwatch.yaml", RUN.format("", ", fail: true"))
        self.assertIn(
            "without its `run` actions", self.spwatch("live", stdin=self.tick(), status=1).stderr
        )
        self.assertFalse((self.folder / "ran").exists())

    def test_a_child_that_hangs_is_ended_with_all_it_started(self):
        self.script("act", HANG)
        live = self.live(rules=RUN.format("", ", timeout: 500ms"))
        live.send(self.tick())
        live.awaits("action", status="timeout")
        self.until(lambda: not any(map(is_running, self.pids())))

    def test_ctrl_c_spares_a_sample_and_waits_for_it(self):
        live = self.live("-r", self.overrunning_pack())
        live.send(self.pause(0, "begin"))
        self.until(self.pids)
        live.interrupt()
        self.until(lambda: "waiting for running actions" in self.read("err"))
        live.send(self.pause(700, "end", "echo"))
        self.write("go", "")
        report = live.finish(close=False)
        self.assertEqual((self.statuses(report), report["intervals"][0]["count"]), ({"ok": 1}, 1))

    def test_a_second_ctrl_c_or_a_term_ends_the_children_and_still_reports(self):
        self.script("act", HANG)
        for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            self.write("pids", "")
            live = self.live(
                rules=RUN.format("", ""),
                preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
            )
            live.send(self.tick())
            self.until(lambda: len(self.pids()) == 2)
            if ending == signal.SIGINT:
                live.interrupt()
                self.until(lambda: "Ctrl-C again" in self.read("err"))
            live.process.send_signal(ending)
            self.assertEqual(self.statuses(live.finish(close=False)), {"failed": 1})
            self.until(lambda: not any(map(is_running, self.pids())))

    def test_a_closed_standard_output_ends_it_cleanly(self):
        self.script("act", "sleep 600")
        self.write("rules.yaml", RUN.format("", ", fail: true"))
        with subprocess.Popen(
            [*SPWATCH, "live", "-r", "rules.yaml", "-o", "out.json"],
            cwd=self.folder,
            env=self.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            bufsize=0,
        ) as process:
            process.stdout.close()
            process.stdin.write(self.tick().encode())
            self.assertEqual(process.wait(PATIENCE), 2)
        self.assertEqual(self.statuses(json.loads(self.read("out.json"))), {"failed": 1})

    @unittest.skipUnless(
        sys.platform == "linux" and not INSTRUMENTED, "a real stack: needs a plain Linux build"
    )
    @needs("eu-stack")
    def test_the_real_stack_of_a_real_stall(self):
        with subprocess.Popen(
            [BUILD / "staller"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=self.env,
            text=True,
        ) as app:
            live = self.live(
                rules='rules: {r: {from: release, at: begin + 200ms, warn: true, run: [eu-stack, -p, "{pid}"]}}'
            )
            live.send(app.stdout.readline())
            self.assertIn("board_writer_save", live.awaits("action", status="ok")["output"])


class StartingLog(LiveCase):
    PREDICATE = '--predicate subsystem == "dev.rzen.indie.Kanban" AND category == "drag"'
    STREAM = "trap 'cat flushed; exit' INT; echo 'Filtering the log data using x'; touch attached; while :; do sleep 0.01; done"

    def test_show_gets_the_flags_and_the_scope(self):
        self.stand_in("log", "cat capture")
        self.write("capture", self.pause(0, "begin") + self.pause(900_000, "end", "echo"))
        self.write("A b.logarchive/Info.plist", "")
        self.assertEqual(self.report("-r", "lanework", "--last", "2m")["intervals"][0]["count"], 1)
        self.report("-r", "glimmer", "--process", "7", "A b.logarchive")
        self.assertEqual(
            self.calls("log"),
            [
                f"show --style ndjson --signpost --loss --last 2m {self.PREDICATE} OR eventType == lossEvent",
                "show --style ndjson --signpost --loss --info --archive A b.logarchive --predicate "
                'subsystem == "io.ugfugl.Glimmer" AND processIdentifier == 7 OR eventType == lossEvent',
            ],
        )

    def test_its_own_log_is_stopped_with_sigint_and_drained(self):
        self.stand_in("xcrun", self.STREAM)
        self.write("flushed", self.pause(0, "end", "timeout"))
        live = self.live("-r", "lanework", "--simulator", "booted")
        self.until((self.folder / "attached").exists)
        live.interrupt()
        live.finish(status=1, close=False)
        self.assertEqual(
            self.calls("xcrun"),
            [f"simctl spawn booted log stream --style ndjson --signpost {self.PREDICATE}"],
        )

    def test_log_exiting_unasked_is_an_error_in_its_own_words(self):
        self.stand_in("log", "echo 'log: Must be admin' >&2; exit 64")
        for words in (
            ["live", "--stream"],
            ["live", "--", "touch", "ran"],
            ["report", "--last", "1m"],
        ):
            self.assertIn(
                "status 64: log: Must be admin",
                self.spwatch(words[0], "-r", "lanework", *words[1:], status=2).stderr,
            )
        self.assertFalse((self.folder / "ran").exists())

    def test_a_commands_failing_status_wins_and_its_output_stays_apart(self):
        self.stand_in("log", self.STREAM)
        self.write("flushed", self.pause(0, "end", "timeout"))
        for own, status in ((65, 65), (0, 1)):
            done = self.spwatch(
                "live",
                "-r",
                "lanework",
                "--format",
                "json",
                "--",
                "sh",
                "-c",
                f"echo built; exit {own}",
                status=status,
            )
            self.assertEqual(
                (json.loads(done.stdout)["verdict"], "\nbuilt\n" in done.stderr), ("fail", True)
            )


class Recording(LiveCase):
    RULES = "rules: {r: {from: tick, fail: n == 1}}"

    def manifest(self):
        return json.loads(self.read("kept/manifest.json"))

    def test_the_folder_is_private_and_its_manifest_is_true(self):
        text = self.tick(0, "n=1")
        self.report(
            "--record", "kept", "--label", "chip=m3", rules=self.RULES, command="live", stdin=text
        )
        self.assertEqual(
            gzip.decompress((self.folder / "kept/input.log.gz").read_bytes()).decode(), text
        )
        self.assertEqual(list(self.manifest())[-1], "ended")
        for entry in self.manifest()["files"]:
            content = (self.folder / "kept" / entry["name"]).read_bytes()
            self.assertEqual((entry["size"], entry["crc32"]), (len(content), zlib.crc32(content)))
        for path in [self.folder / "kept", *self.folder.glob("kept/**/*")]:
            self.assertEqual(path.stat().st_mode & 0o777, 0o700 if path.is_dir() else 0o600)
        self.assertEqual(self.report("kept", "--strict", status=1)["labels"], {"chip": "m3"})
        self.assertIn("not empty", self.spwatch("live", "--record", "kept", status=2).stderr)
        self.write("kept/findings.ndjson", "")
        self.assertFalse(self.report("kept")["health"]["complete"])

    def test_it_opens_after_kill_9(self):
        live = self.live("--record", "kept", rules=self.RULES)
        live.send(self.tick(0, "n=1"))
        live.awaits("finding")
        self.until(
            lambda: b"n=1\n"
            in zlib.decompressobj(31).decompress((self.folder / "kept/input.log.gz").read_bytes())
        )
        live.process.kill()
        live.process.wait()
        health = self.report("kept", status=1)["health"]
        self.assertEqual((health["records"], health["complete"]), (1, False))

    def check_that_alerts_outlast_it(self, cause, *words, **more):
        text = [self.tick(n, f"n=0 noise={os.urandom(40).hex()}") for n in range(4000)] + [
            self.tick(4000, "n=1")
        ]
        done = self.spwatch(
            "live",
            "-r",
            self.write("r.yaml", self.RULES),
            "--record",
            "kept",
            *words,
            stdin=text,
            status=1,
            **more,
        )
        self.assertRegex(done.stdout, "FAIL +r: ")
        self.assertIn(cause, self.manifest()["missingEvidence"][0])
        self.assertLessEqual((self.folder / "kept/input.log.gz").stat().st_size, 64 * 1024)
        health = self.report("kept")["health"]
        self.assertTrue(health["records"] > 100 and not health["complete"])

    def test_it_stops_at_its_size(self):
        self.check_that_alerts_outlast_it("--max-size", "--max-size", "64k")

    def test_it_stops_when_it_cannot_write(self):
        self.check_that_alerts_outlast_it(
            "too large",
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (65536, 65536)),
        )

    def test_what_version_1_stored_still_opens(self):
        frozen = FIXTURES / "frozen"
        self.spwatch("check", frozen / "rules.yaml")
        stored, fresh = json.loads((frozen / "report.json").read_text()), self.report(
            frozen / "recording", status=1
        )

        def assert_contains(new, old):  # keys may be added, never changed
            if isinstance(old, (dict, list)):
                self.assertTrue(isinstance(old, dict) or len(new) == len(old))
                for key in old if isinstance(old, dict) else range(len(old)):
                    if key not in ("source", "file", "message", "hints", "reason"):
                        assert_contains(new[key], old[key])
            else:
                self.assertEqual(new, old)

        assert_contains(fresh, stored)
        self.assertEqual(
            self.report(frozen / "report.json", frozen / "recording", command="compare", status=0)[
                "verdict"
            ],
            "same",
        )
