"""The records that tell of a hang, and one freeze that several of them tell of."""
import itertools
import json
import subprocess
from datetime import timedelta

import diagnostics
import exports
from support import EPOCH, PATIENCE, Case, by_name, line, now, pair, rule

APPLE = "com.apple.coreanimation:Transaction.Stalls"
CONTENTS = exports.contents(40, ["potential-hangs"], ["2026-03-02T14:00:00.000+00:00"])


def clock(ms, start=EPOCH):
    return f"{start + timedelta(milliseconds=ms):%Y-%m-%d %H:%M:%S.%f}"[:-3]


def spindump(ms, text, app="App [7]", start=EPOCH):
    return f"{clock(ms, start)} Df spindump[301:1] [com.apple.spindump:logging] {app}: {text}\n"


def slow_hid(end_ms, length_ms, **more):
    return spindump(end_ms, f"slow hid response ({length_ms / 1000:.1f}s): not sampling", **more)


def spin(ms, **more):
    return spindump(ms, "spin: not sampling due to conditions 0x48", **more)


def detected(end_ms, length_ms):
    text = f"Hang detected: {length_ms / 1000:.2f}s (always-on hang reporting)"
    return f"{clock(end_ms)} Df App[7:1] [com.apple.hangtracer:] {text}\n"


def watchdog(start_ms, length_ms=None, **more):
    more["topic"] = "spwatch:watchdog"
    begin = line(start_ms + 250, "hang", "begin", "lateMs=250", **more)
    return [begin, line(start_ms + length_ms, "hang", "end", **more)] if length_ms else [begin]


def saved_report(start, seconds, name="App", pid=7):
    return f"""Date/Time:        {start:%Y-%m-%d %H:%M:%S} +0000
Report Version:   35.1

Data Source:      Stackshots
Command:          {name}
PID:              {pid}

Event:            hang
Duration:         {seconds}s
Steps:            100 (10ms sampling interval)

Process:          {name} [{pid}]
Path:             /Applications/{name}.app/Contents/MacOS/{name}

  Thread 0x1    DispatchQueue "com.apple.main-thread"(1)    100 samples (1-100)    priority 46 (base 46)
  100  start + 1 (dyld + 1) [0x1]
    100  main + 1 ({name} + 1) [0x2]
      100  Archive.write() + 1 (Archive.swift:9 in {name} + 9) [0x3]
        100  fsync + 8 (libsystem_kernel.dylib + 8) [0x4]
"""


class Sources(Case):
    def hangs(self, *words, **more):
        rows = self.export(*words, status=None, **more)
        return [
            (row["process"], row["pid"], row["durationMs"], row["fields"].get("tier"))
            for row in rows
            if row["name"] == "hang"
        ]


class SystemLines(Sources):
    def test_a_hang_is_of_the_process_that_the_line_names(self):
        text = [slow_hid(3000, 1700, app="My App [2] [7]"), slow_hid(9000, 600, app="Other [9]")]
        for process in "My App [2]", "7":
            found = self.hangs("--process", process, stdin=text)
            self.assertEqual(found, [("My App [2]", 7, 1700, "hang")])
        self.assertEqual(self.hangs("--process", "spindump", stdin=text), [])

    def test_an_app_that_quotes_such_a_line_has_not_hung(self):
        quoted = slow_hid(3000, 1700).replace("com.apple.spindump", "com.example.app")
        self.assertEqual(self.hangs(stdin=quoted), [])

    def test_a_spin_that_nothing_follows_fails_with_no_duration(self):
        self.assertEqual(self.hangs(stdin=spin(1000)), [("App", 7, None, None)])
        report = self.report("-r", "apple", stdin=spin(1000), status=1)
        self.assertEqual(rule(report, "untimed-hangs")["verdict"], "fail")

    def test_a_timer_runs_out_on_a_hang_of_unknown_length(self):
        self.spwatch("report", "--slow", "250ms", "--fail-on", "warn", stdin=spin(1000), status=1)

    def test_accents_match_however_they_are_composed(self):
        text = slow_hid(3000, 1700, app="Cafe\u0301 [7]")
        self.assertEqual(len(self.hangs("--process", "Caf\u00e9", stdin=text)), 1)
        self.assertEqual(self.hangs("--process", "Caf\u00e8", stdin=text), [])

    def test_the_headline_says_that_one_was_left_out(self):
        text = [pair(0, 5, "load", pid=8).replace("App[", "Helper["), detected(9000, 8400)]
        said = self.spwatch("report", "--subsystem", "com.example.app", stdin=text).stdout
        self.assertIn("a hang was left out", said.splitlines()[0])


class Watchdog(Sources):
    def test_it_is_dated_back_and_has_a_tier_under_any_scope(self):
        for length, tier in (300, "microhang"), (700, "hang"), (2100, "severe"):
            for scope in (), ("--subsystem", "com.example.app"), ("--process", "App"):
                found = self.hangs(*scope, stdin=watchdog(1000, length))
                self.assertEqual(found, [("App", 7, length, tier)])
        self.assertEqual(self.export(stdin=watchdog(1000, 700))[0]["time"][11:23], "14:00:01.000")

    def test_a_pause_in_the_middle_is_no_part_of_it(self):
        for paused in 300, 60_000, 3_600_000:
            end = line(1700 + paused, "hang", "end", f"pausedMs={paused}", topic="spwatch:watchdog")
            others = [line(ms, "tick", pid=8) for ms in (1300, 1650 + paused)]
            log = [*watchdog(1000), *others, end]
            self.assertEqual(self.hangs(stdin=log), [("App", 7, 700, "hang")])
            for command in "report", "live":
                out = self.spwatch(command, stdin=log).stdout
                self.assertRegex(out, r"(?m)^hang +1 .* 700 ms$")

    def test_one_that_has_not_ended_is_never_green(self):
        report = self.report("-r", "apple", "--span", "60s", stdin=watchdog(0), status=1)
        self.assertEqual(rule(report, "hangs")["rows"][0]["by"], {"tier": "severe"})
        self.report("-r", "apple", stdin=watchdog(0), status=3)

    def test_a_cut_one_is_in_doubt_for_a_rule_that_reads_only_its_tier(self):
        rules = "rules: {r: {from: hang, fail: tier == 'severe'}}"
        self.report(rules=rules, stdin=watchdog(0), status=3)


class OneFreeze(Sources):
    """A freeze from 10 s to 14 s, and for contrast another from 30 s to 31 s."""

    TOLD = {
        "watchdog": watchdog(10000, 4000),
        "spin": [spin(12000)],
        "slow hid": [slow_hid(13990, 3800)],
        "detected": [detected(14010, 4000), detected(14020, 4000)],
    }

    def test_every_choice_of_sources_gives_one_hang(self):
        files = {
            "report": [self.write("App.hang", saved_report(EPOCH + timedelta(seconds=10), 4))],
            "trace": [
                self.write("toc.xml", CONTENTS),
                self.write(
                    "hangs.xml",
                    exports.table("potential-hangs", exports.SPANS, [(10000, 4000, "App (7)")]),
                ),
            ],
        }
        for count in range(1, len(self.TOLD) + 1):
            for chosen in itertools.combinations(self.TOLD, count):
                told = [each for name in chosen for each in self.TOLD[name]]
                log = self.write("app.log", sorted([*told, detected(31000, 1000)]))
                for other in [], *files.values():
                    with self.subTest(chosen=chosen, other=other):
                        lengths = [hang[2] for hang in self.hangs(log, *other)]
                        self.assertEqual(len(lengths), 2)
                        lengths.remove(1000)
                        self.assertIn(lengths[0], (3800, 4000, None))

    def test_a_report_gives_the_cause_and_the_log_the_whole_length(self):
        report = self.write("App.hang", saved_report(EPOCH + timedelta(seconds=10), 1.5))
        for told in watchdog(10000, 28000), [slow_hid(38000, 28000)]:
            log = self.write("app.log", told)
            self.assertEqual(self.hangs(log, report), [("App", 7, 28000, "severe")])
            self.assertEqual(self.report(log, report)["causes"][0]["function"], "Archive.write()")

    def test_a_spin_and_a_hang_report_of_one_freeze_give_the_longer(self):
        spun = self.write("App.spin", saved_report(EPOCH, 4))
        for after, lengths in (2, [9000]), (5, [4000, 9000]):
            hung = self.write("App.hang", saved_report(EPOCH + timedelta(seconds=after), 9))
            self.assertEqual([hang[2] for hang in self.hangs(spun, hung)], lengths)

    def test_a_report_covers_the_time_before_its_first_sample(self):
        late = "1s (process was unresponsive for 44 seconds before sampling)"
        text = saved_report(EPOCH + timedelta(seconds=45), 1).replace("1s\n", late + "\n")
        files = self.write("App.hang", text), self.write("app.log", spin(3000))
        self.assertEqual([hang[2] for hang in self.hangs(*files)], [45000])

    def test_a_far_longer_one_is_not_lost_behind_a_traces(self):
        short = exports.table("potential-hangs", exports.SPANS, [(10000, 300, "App (7)")])
        files = self.write("toc.xml", CONTENTS), self.write("hangs.xml", short)
        log = self.write("app.log", watchdog(10000, 5000))
        self.assertIn(5000, [hang[2] for hang in self.hangs(log, *files)])

    def test_hangs_in_a_row_and_of_two_processes_stay_apart(self):
        text = [*watchdog(0, 300), *watchdog(310, 300), *watchdog(100, 400, pid=8)]
        self.assertEqual(len(self.hangs(stdin=sorted(text))), 3)


class SavedReports(Sources):
    def save(self, folder, name, ending, hours_ago, text=None):
        start = now() - timedelta(hours=hours_ago)
        between = "-" if ending == ".ips" else "_"
        path = f"{folder}/{name}{between}{start:%Y-%m-%d-%H%M%S}{ending}"
        self.write(path, text or saved_report(start, hours_ago, name))
        return start

    def test_those_of_the_process_in_the_period_are_read(self):
        self.env["HOME"] = str(self.folder / "home")
        start = self.save("saved", "My App", "_Host.hang", 2)
        self.save("saved/Retired", "My App", "_Host.spin", 3)
        self.save("saved", "My App", "_Host.hang", 30)
        self.save("saved", "My App", "_Host.cpu_resource.spin", 4)
        self.save("saved", "My App Helper", "_Host.hang", 5)
        self.save("home/Library/Logs/DiagnosticReports", "My App", ".ips", 6)
        self.write("told", slow_hid(2000, 2000, app="My App [7]", start=start))
        self.stand_in("log", "cat told")
        report = self.report("--process", "My App", "--last", "1d", status=0)
        hang = by_name(report["intervals"])["hang"]
        self.assertEqual((hang["count"], hang["sumMs"]), (3, 2000 + 3000 + 6000))
        self.assertEqual(report["causes"][0]["function"], "Archive.write()")

    def test_a_quiet_day_is_not_taken_for_a_broken_setup(self):
        self.stand_in("log", "")
        said = self.spwatch("report", "--process", "App", "--last", "1d", status=3).stdout
        self.assertIn("no hang was logged", said)
        self.assertNotIn("zsh", said)

    def test_a_report_of_the_whole_mac_is_about_the_process_asked_for(self):
        first = saved_report(EPOCH, 4, "Dock").replace("Event:            hang\n", "")
        second = saved_report(EPOCH, 4, "Finder", 8).replace("Archive.write", "Folder.list")
        path = self.write("all.txt", [first, "\n", second[second.index("Process:") :]])
        causes = self.report("--process", "Finder", path)["causes"]
        self.assertEqual([cause["function"] for cause in causes], ["Folder.list()"])

    def test_a_crash_is_no_hang_and_a_kill_is(self):
        self.stand_in("log", "")
        words = "--process", "My App", "--last", "1d"
        self.save("saved", "My App", ".ips", 1, diagnostics.crash_json(reason=None))
        self.assertEqual(self.hangs(*words), [])
        self.save("saved", "My App", ".ips", 2, diagnostics.crash_json())
        self.assertEqual(len(self.hangs(*words)), 1)


class ApplesSignposts(Case):
    OWN = pair(5000, 10, "load")

    @staticmethod
    def commits(length):
        return pair(0, length, "Commit", topic=APPLE)

    @staticmethod
    def written(kind, ticks, **times):
        marks = (
            f"__##__signpost.description#____#{key}#_##_#{value}##__##"
            for key, value in times.items()
        )
        record = {
            "eventType": "signpostEvent",
            "signpostID": 1,
            "signpostType": kind,
            "signpostName": "Commit",
            "subsystem": "com.apple.coreanimation",
            "machTimestamp": ticks,
            "timestamp": f"{clock(ticks // 24000)}000+0000",
            "processID": 7,
            "eventMessage": " ".join(marks),
        }
        return json.dumps(record) + "\n"

    def test_those_written_afterwards_get_their_true_times(self):
        second = 24_000_000
        event = self.written("event", 9 * second, begin_time=8 * second)
        both = self.written("event", 9 * second, begin_time=5 * second, end_time=7 * second)
        begin = self.written("begin", 9 * second, begin_time=4 * second)
        end = self.written("end", 10 * second, end_time=7 * second)
        marks = json.loads(both)["eventMessage"]
        for text, start, length in (
            (event, "08", 1000),
            (both, "05", 2000),
            (begin + end, "04", 3000),
            (line(7000, "Commit", "event", marks, topic=APPLE), "05", 2000),
        ):
            (row,) = self.export(stdin=text)
            self.assertEqual((row["time"][17:19], row["durationMs"]), (start, length))

    def test_they_stay_out_of_the_tables_and_of_slow_beside_the_apps(self):
        text = self.commits(900) + self.OWN
        said = self.spwatch("report", "--slow", "100ms", stdin=text).stdout
        self.assertTrue(said.startswith("PASS"))
        self.assertNotIn("Commit", said)
        self.assertIn("Commit", by_name(self.report(stdin=text)["intervals"]))
        self.assertEqual(len(self.export(stdin=text)), 2)

    def test_they_count_when_alone_or_named(self):
        named = self.write("r.yaml", "rules: {r: {from: Commit, show: {n: count()}}}")
        scope = "--subsystem", "com.apple.coreanimation", "--subsystem", "com.example.app"
        for words, own in ((), ""), (("-r", named), self.OWN), (scope, self.OWN):
            said = self.spwatch("report", "--slow", "100ms", *words, stdin=self.commits(900) + own)
            self.assertIn("Commit took 900 ms", said.stdout)
            self.assertRegex(said.stdout, r"\nCommit +1 ")

    def test_they_fail_no_comparison_of_the_apps(self):
        for own, status in (self.OWN, 0), ("", 1):
            old = self.write("old.log", self.commits(100) + own)
            new = self.write("new.log", self.commits(900) + own)
            self.spwatch("compare", "--fail-on", "fail", old, new, status=status)


class Watching(Case):
    def test_live_ends_by_itself_and_needs_no_terminal(self):
        self.stand_in("log", "trap 'exit 0' INT; while :; do sleep 0.01; done")
        words = "live", "--process", "App", "--time", "100ms"
        live = self.launch(
            *words, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE
        )
        report, said = live.communicate(timeout=PATIENCE)
        self.assertIn(b"' stream ", said)
        self.assertIn(b"nothing to judge", report)

    def test_with_no_rules_a_hang_is_sampled_if_it_is_still_open(self):
        text = [*watchdog(0, 700), slow_hid(9000, 1700), spin(20000)]
        done = self.spwatch("live", "--process", "App", "--triggers=never", stdin=text, status=None)
        self.assertEqual(done.stdout.count("sample 7 10 "), 1)
        self.assertIn("hang (of unknown length) in App", done.stdout)
        self.assertEqual(done.stderr.count("init watchdog"), 1)
