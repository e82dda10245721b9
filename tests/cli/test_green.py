"""With no option given, status 0 and PASS mean that the app was healthy."""
import json
import re
import subprocess
from datetime import timedelta

import generate
from scripted import Scripted
from support import Case, by_name, line, now, pair, rule, values

from test_causes import SAVE, SORT, Traces, stall

QUICK = "from: drop, fail: duration > 100ms"
SUCCEEDS = 'from: drop, fail: outcome != "ok"'
OK = pair(0, 20, "drop", "outcome=ok")
BEGIN = line(1000, "drop", "begin", spid=2)
LOSS = "=== Messages dropped during live streaming (use `log show` to see what they were)\n"


def rules(*bodies):
    return "rules:\n" + "".join(f"  r{at or ''}: {{{body}}}\n" for at, body in enumerate(bodies))


def of_helper(text):
    return text.replace("App[", "Helper[")


class Judging(Case):
    def judge(self, body, log, status, *words):
        bodies = [body] if isinstance(body, str) else body
        piped = ["-"] if log else []
        return self.report(*words, *piped, rules=rules(*bodies), stdin=log, status=status)

    def doubts(self, *arguments):
        return " ".join(doubt["message"] for doubt in self.judge(*arguments)["health"]["doubts"])

    def headline(self, body, log, status, *words):
        named = ["-r", self.write("rules.yaml", rules(body))] if body else []
        return self.spwatch("report", *named, *words, stdin=log, status=status).stdout.split()[0]


class OpenIntervals(Judging):
    def test_a_bound_past_the_limit_fails_however_the_rule_is_written(self):
        log = OK + BEGIN + of_helper(line(61_000, "tick", pid=9))
        for body in (
            QUICK,
            f"{QUICK}, unfinished: pass",
            "from: drop, fail: 100ms < duration",
            "from: drop, fail: NOT duration <= 100ms",
            "from: drop, fail: duration / 16ms - 1 >= 6",
            "from: drop, show: {frames: duration / 16ms}, fail: frames > 6",
            "from: drop, where: duration > 1s, fail: true",
            "from: drop, fail: max(duration) > 100ms",
            "from: drop, by: name, show: {worst: max(duration)}, fail: worst > 100ms",
            "from: drop, fail: count(duration > 100ms) > 0",
            "from: drop, at: begin + 1s, fail: true",
        ):
            with self.subTest(body):
                message = rule(self.judge(body, log, 1), "r")["message"]
                self.assertIn("drop has not ended after 60 s", message)

    def test_what_a_bound_cannot_decide_is_a_doubt(self):
        log = OK + BEGIN + line(61_000, "tick")
        for body in (
            SUCCEEDS,
            "from: drop, fail: duration > 2m",
            "from: drop, fail: max(duration) > 2m",
            "from: drop, fail: p95(duration) > 100ms",
            "from: drop, fail: 1s - duration > 2s",
            "from: drop, at: begin + 2m, fail: true",
            "from: drop, show: {n: count(outcome == 'x')}, regress: {n: up}",
        ):
            with self.subTest(body):
                self.assertIn("stdin:3: drop has not ended", self.doubts(body, log, 3))
                self.assertEqual(self.doubts(f"{body}, unfinished: pass", log, 0), "")

    def test_the_tables_cover_paired_intervals_only(self):
        drop = by_name(self.judge(QUICK, OK + BEGIN + line(61_000, "tick"), 1)["intervals"])["drop"]
        self.assertEqual((drop["count"], drop["maxMs"], drop["longestUnendedMs"]), (1, 20, 60_000))

    def test_only_a_known_end_excuses_a_brief_one(self):
        for body in (SUCCEEDS, "from: drop, at: begin + 1m, fail: true"):
            self.judge(body, OK + BEGIN, 3)
            self.judge(body, OK + BEGIN, 0, "--span=1.99s")
            self.judge(body, OK + BEGIN, 3, "--span=2s")
            self.judge(body, OK + BEGIN, 0, "--end=2026-03-02 14:00:01")
            self.judge(body, OK + BEGIN, 3, "--end=2026-03-02 14:00:02")
        self.judge(QUICK, OK + BEGIN, 1, "--span=1.2s")

    def test_a_known_end_excuses_one_that_is_shorter_than_another(self):
        log = pair(-9000, 5000, "drop", "outcome=ok") + BEGIN
        self.judge(SUCCEEDS, log, 0, "--span=14.9s")
        self.judge(SUCCEEDS, log, 3, "--span=15s")

    def test_the_bound_stops_when_the_process_is_gone(self):
        late = 900_000
        for successor in (
            pair(late, 20, "drop", "outcome=ok", pid=9),
            of_helper(line(late, "drop", "end", "outcome=ok", spid=2)),
        ):
            self.assertIn("was replaced", self.doubts(QUICK, OK + BEGIN + successor, 3))
            report = self.judge(QUICK, OK + BEGIN + line(1500, "tick") + successor, 1)
            self.assertIn("has not ended after 500 ms", rule(report, "r")["message"])

    def test_a_second_instance_that_ran_alongside_replaces_nothing(self):
        self.judge(QUICK, OK + line(500, "tick", pid=9) + BEGIN + line(9000, "tick", pid=9), 1)

    def test_another_capture_lengthens_it_only_if_it_follows_on(self):
        self.write("a.log", OK + BEGIN)
        for start, status in ((1500, 1), (3_600_000, 3)):
            self.write("b.log", of_helper(pair(start, 9000, "other", pid=9)))
            self.judge(QUICK, "", status, "a.log", "b.log")

    def test_the_last_link_of_a_chain_is_no_doubt(self):
        chain = "intervals: {gap: {begin: name == 'tick', end: name == 'tick'}}\n"
        log = line(0, "tick") + line(20, "tick") + line(40, "tick")
        self.report(rules=chain + rules("from: gap, fail: duration > 1s"), stdin=log, status=0)

    def test_the_apple_pack_fails_a_freeze(self):
        def status(log):
            return self.spwatch("report", "-r", "apple", stdin=log, status=None).returncode

        later = line(9000, "tick")
        self.assertEqual(status(OK + BEGIN + later), 1)
        self.assertEqual(status(OK + BEGIN), 3)
        self.assertEqual(status(BEGIN + later), 0)
        self.assertEqual(status(OK + (OK + BEGIN + later).replace("com.example", "com.apple")), 0)


class Clocks(Judging):
    def test_a_step_back_inside_an_interval_is_a_doubt(self):
        for step in (500, 5000, 3_600_000):
            ended = line(1020 - step, "drop", "end", "outcome=ok", spid=2)
            self.assertIn("steps back", self.doubts(QUICK, BEGIN + ended, 3, "--span=1ms"))
        shortened = BEGIN + line(6000, "tick") + line(1050, "drop", "end", spid=2)
        self.assertIn("stdin:3: the clock steps back", self.doubts(QUICK, shortened, 3))

    def test_one_late_record_is_no_step(self):
        log = line(-5000, "drop", "begin") + line(-9000, "tick") + line(-4980, "drop", "end")
        self.judge(QUICK, log, 0)

    def test_ticks_time_a_lone_interval_through_a_step(self):
        edges = (generate.Record(0, "drop", "begin"), generate.Record(20_000, "drop", "end"))
        begin, end = (generate.json_object(edge, None) + "\n" for edge in edges)
        report = self.report(stdin=begin + end.replace("14:02:10", "14:02:50"))
        self.assertEqual(report["intervals"][0]["maxMs"], 20)


class Periods(Judging):
    LOG = pair(0, 60_000, "drop") + pair(60_100, 200, "drop", spid=2) + line(90_000, "tick")

    def failures(self, *words, log=LOG):
        return rule(self.judge(QUICK, log, 1, *words), "r")["counts"]["fail"]

    def test_an_interval_that_overlaps_is_kept_whole(self):
        start, end = "--start=2026-03-02 14:00:20", "--end=2026-03-02 14:00:30"
        self.assertEqual(self.failures("--last=40s"), 2)
        self.assertEqual(self.failures("--last=29.8s"), 1)
        self.assertEqual(self.failures(start, end), 1)
        self.assertEqual(self.judge(QUICK, self.LOG, 1, end)["intervals"][0]["maxMs"], 60_000)
        self.assertEqual(self.judge(QUICK, self.LOG, 3, "--last=10s")["intervals"], [])

    def test_one_that_is_still_open_is_kept_unless_its_process_was_gone_before(self):
        self.assertEqual(self.failures("--last=1s", log=BEGIN + line(90_000, "tick")), 1)
        relaunch = line(5000, "tick", pid=9) + pair(90_000, 20, "drop", pid=9)
        self.judge(QUICK, BEGIN + relaunch, 0, "--last=1s")

    def test_so_is_a_derived_one_and_what_happens_during_it(self):
        text = "intervals: {busy: {begin: name == 'on', end: name == 'off'}}\n" + rules(
            "from: busy, fail: duration > 1m", "from: tick, during: busy, show: {n: count()}"
        )
        log = line(0, "on") + line(10, "tick") + line(89_000, "tick") + line(90_000, "off")
        report = self.report("--last=5s", "-", rules=text, stdin=log, status=1)
        self.assertEqual(rule(report, "r1")["rows"][0]["values"], {"n": 1})

    def test_a_row_for_an_interval_has_all_of_its_records(self):
        def drop(ms, *saves):
            inside = "".join(line(ms + at, "save") for at in saves)
            return line(ms, "drop", "begin") + inside + line(ms + 50, "drop", "end")

        log = drop(0, 10) + drop(1000, 10, 20) + drop(2000, 10)
        body = "from: save, per: drop, show: {n: count(), ms: span()}, fail: n > 1"
        for option, saves in (("--start", [2, 1]), ("--end", [1, 2])):
            report = self.judge(body, log, 1, f"{option}=2026-03-02 14:00:01.015")
            self.assertEqual(values(report, "r"), [{"n": n, "ms": 50} for n in saves])
        self.judge(body, log, 0, "--last=20ms")

    def test_the_apple_pack_does_not_pass_a_freeze_whose_others_are_left_out(self):
        log = OK + BEGIN + line(61_000, "tick")
        self.spwatch("report", "-r", "apple", "--last=30s", "-", stdin=log, status=3)

    def test_the_log_of_the_last_minutes_ends_now(self):
        start = now() - timedelta(seconds=91)
        self.write(
            "shown", pair(0, 20, "drop", start=start) + line(1000, "drop", "begin", start=start)
        )
        self.stand_in("log", "cat shown")
        report = self.judge(QUICK, "", 1, "--process=App", "--last=2m")
        self.assertGreaterEqual(report["intervals"][0]["longestUnendedMs"], 89_000)


class Statuses(Judging):
    def test_a_doubt_counts_where_it_could_hide_a_failure(self):
        hidden = OK + pair(100, 20, "drop", "outcome=<private>")
        warns = SUCCEEDS.replace("fail", "warn")
        for log in (hidden, OK + LOSS):
            self.assertEqual(self.headline(SUCCEEDS, log, 3), "UNKNOWN")
            self.assertEqual(self.headline(SUCCEEDS, log, 0, "--fail-on=never"), "UNKNOWN")
            self.judge(warns, log, 0)
            self.judge(warns, log, 3, "--fail-on=warn")
            self.judge(warns, log, 3, "--strict")
        self.judge([QUICK, warns], hidden, 0)

    def test_a_pass_names_a_freeze_that_no_rule_reads(self):
        log = OK + line(1000, "export", "begin") + line(61_000, "tick")
        hints = self.judge(QUICK, log, 0)["health"]["hints"]
        self.assertIn("export has not ended after 60 s", hints[-1])

    def test_pass_needs_a_rule_that_judged(self):
        self.assertEqual(self.headline(QUICK, OK, 0), "PASS")
        self.assertEqual(self.headline("", OK, 0), "INFO")
        self.assertEqual(self.headline("from: drop, show: {n: count()}", OK, 0), "INFO")

    def test_an_optional_rule_may_have_no_records(self):
        absent = "from: export, fail: duration > 1s"
        self.assertIn("optional: true", self.doubts([QUICK, absent], OK, 3))
        both = [QUICK, f"{absent}, optional: true"]
        self.assertTrue(rule(self.judge(both, OK, 0, "--strict"), "r1")["skipped"])
        self.judge(both, OK, 3, "--only=r", "--only=r1")
        self.judge(both[1], OK, 3)
        self.judge(both, OK + pair(50, 9000, "Export"), 3)
        self.judge([QUICK, "from: drop, optional: true, fail: tyop > 1"], OK, 3)

    def test_a_kind_of_input_that_was_not_given_is_refused_only_by_strict(self):
        for body in (
            "from: hitch, fail: count() > 0",
            "from: hang, fail: true",
            "from: xctest-metric, fail: value > 1",
            "from: drop, fail: cause.class == 'file-io'",
        ):
            self.judge([QUICK, body], OK, 0)
            self.judge([QUICK, body], OK, 3, "--strict")

    def test_rules_in_a_misnamed_file(self):
        self.write("spwatch.yml", rules(QUICK))
        self.assertIn("rename it", self.spwatch("report", stdin=OK, status=3).stdout)

    def test_a_hang_in_a_log_with_no_subsystems_asks_whose_it_is(self):
        log = "Mar  2 14:00:03 Mail(HangTracer)[99] <Notice>: Hang detected: 2.40s\n"
        words = ["report", "-r", "apple", "--subsystem=com.example.app"]
        self.assertIn("--process", self.spwatch(*words, stdin=log, status=3).stdout)
        self.spwatch(*words, "--process=Mail", stdin=log, status=1)


class AfterErrors(Scripted):
    OUTPUTS = ["-o", "a.json", "-o", "a.xml", "-o", "a.md", "-o", "a.html", "--format=github"]

    def assert_not_green(self, done):
        self.assertEqual(json.loads(self.read("a.json"))["verdict"], "unknown")
        self.assertIn('errors="1"', self.read("a.xml"))
        self.assertRegex(self.read("a.md"), "^## . ERROR")
        self.assertIn("<title>ERROR", self.read("a.html"))
        self.assertIn("::error title=spwatch::ERROR", done.stdout)

    def test_an_input_that_was_refused(self):
        self.write("spwatch.yaml", rules(QUICK))
        inputs = [self.write("a.log", OK), self.write("b.log", OK.encode("utf-16"))]
        self.assert_not_green(self.spwatch("report", *self.OUTPUTS, *inputs, status=2))

    def test_an_output_that_could_not_be_written(self):
        self.write("spwatch.yaml", rules(QUICK))
        if self.exists("/dev/full"):
            words = ["report", *self.OUTPUTS, "-o", "/dev/full"]
            self.assert_not_green(self.spwatch(*words, stdin=OK, status=2))

    def test_a_command_that_failed(self):
        self.app([{"ms": 20, "interval": "drop"}])
        self.write("spwatch.yaml", rules(QUICK))
        script = "until [ -e app.done ]; do sleep 0.01; done; exit 7"
        words = ["live", "--process=App", *self.OUTPUTS, "--", "sh", "-c", script]
        self.assert_not_green(self.spwatch(*words, status=7))


class Watching(Case):
    def watch(self, age_s, *words, pid=7, body=QUICK):
        """A healthy drop, and one that began so long ago and is still open."""
        start = now() - timedelta(seconds=age_s + 1)
        live = self.live(*words, rules=rules(body, "from: drop, at: begin, warn: true"))
        live.send(pair(0, 20, "drop", "outcome=ok", start=start, pid=pid))
        live.send(line(1000, "drop", "begin", start=start, pid=pid))
        live.awaits("finding", 2)
        return live

    def test_a_freeze_lasts_until_ctrl_c_and_its_recording_says_the_same(self):
        live = self.watch(5, "--record=kept")
        live.interrupt()
        report = live.finish(status=1)
        lasted = report["intervals"][0]["longestUnendedMs"]
        self.assertGreaterEqual(lasted, 4000)
        self.assertEqual(self.report("kept", status=1)["intervals"][0]["longestUnendedMs"], lasted)

    def test_ctrl_c_in_a_healthy_interval_passes(self):
        live = self.watch(0, "--reorder=1m")
        live.interrupt()
        live.finish(status=0)

    def test_an_old_capture_has_no_known_end(self):
        live = self.watch(60)
        live.interrupt()
        live.finish(status=3)

    def test_a_process_that_died_is_no_freeze_and_no_pass(self):
        app = subprocess.Popen(["cat"], stdin=subprocess.PIPE)
        live = self.watch(0, "--record=kept", "--reorder=0ms", pid=app.pid, body=SUCCEEDS)
        app.communicate()
        self.until(lambda: '"exit"' in self.read("kept/findings.ndjson"))
        for report in (live.finish(status=3), self.report("kept", status=3)):
            self.assertIn("its process exited", report["health"]["doubts"][0]["message"])


class Recordings(Traces):
    def with_summary(self, trace, more):
        names = self.files(trace)
        self.write("toc.xml", self.read("toc.xml").replace("</summary>", f"{more}</summary>"))
        return names

    def unended(self, length):
        trace = stall(SORT, length=30)
        trace.interval("drop", 300, 1)
        trace.run(300, length, SAVE)
        names = self.files(trace)
        rows = self.read("os-signpost.xml").splitlines(keepends=True)
        last = max(at for at, row in enumerate(rows) if row.startswith("<row>"))
        rows[last] = re.sub("<row>.*</row>", "", rows[last])
        self.write("os-signpost.xml", rows)
        return names

    def test_an_interval_that_never_ends_has_a_cause(self):
        names = self.unended(3000)
        self.assertEqual(
            self.report("--slow=100ms", *names)["causes"][0]["function"], "Writer.save()"
        )
        self.assertIn(
            "culprit: Writer.save()", self.spwatch("stacks", "--during=drop", *names).stdout
        )

    def test_an_app_that_exits_in_an_interval_is_a_doubt(self):
        names = self.unended(10)
        self.report(*names, rules=rules("from: drop, fail: duration > 5s"), status=0)
        exited = "<end-reason>Target app exited</end-reason></summary>"
        self.write("toc.xml", self.read("toc.xml").replace("</summary>", exited))
        self.report(*names, rules=rules("from: drop, fail: duration > 5s"), status=3)

    def test_a_windowed_recording_is_not_the_whole_run(self):
        mode = "<recording-mode>Windowed (5 seconds)</recording-mode>"
        gate = rules("from: drop, fail: duration > 1m")
        self.report(*self.with_summary(stall(SORT), mode), rules=gate, status=0)
        report = self.report(
            *self.with_summary(stall(SORT, length=6000), mode), rules=gate, status=3
        )
        self.assertIn("kept only about its last 5 s", report["health"]["doubts"][0]["message"])

    def test_a_cause_that_is_only_waiting_decides_only_what_is_true_of_waiting(self):
        names = self.files(stall())
        for condition, status in (
            ("cause.class == 'file-io'", 3),
            ("cause.function BEGINSWITH 'Writer'", 3),
            ("cause.class != 'cpu'", 1),
            ("cause.class == 'waiting'", 1),
            ("cause.class != 'waiting'", 0),
        ):
            self.report(*names, rules=rules(f"from: drop, fail: {condition}"), status=status)
