"""What spwatch does about the habits of `log` and `xctrace`."""
import json
import os
import re
import signal
from datetime import timedelta

import traces
from scripted import Scripted
from support import ROOT, is_running, line, now

SCOPE = ["--subsystem", "com.example.app"]
EMITTER = ROOT / "tests/standins/emitter.py"


class Attaching(Scripted):
    def watch_an_interval(self, attach_ms):
        self.app([{"ms": 50, "interval": "load"}], log={"relays": True, "attach_ms": attach_ms})
        return self.report(*SCOPE, "--", EMITTER, command="live")["health"]["signposts"]

    def test_a_commands_first_signposts_arrive(self):
        self.assertEqual(self.watch_an_interval(800), 2)

    def test_the_stand_in_loses_what_comes_before_it_attaches(self):
        self.assertEqual(self.watch_an_interval(600_000), 0)

    def test_a_record_is_proof_and_other_words_are_not(self):
        for text, has_proof in (
            (line(0, "tick", start=now()), True),
            ('simctl: no "eventType" yet\n', False),
        ):
            self.write("first", text)
            self.stand_in("log", "cat first; exec sleep 600")
            done = self.spwatch("live", *SCOPE, "--", "echo", "it", "ran", status=None)
            self.assertIn("it ran\n", done.stderr)
            self.assertEqual("first signposts may be lost" not in done.stderr, has_proof)

    def test_an_account_that_is_refused_is_told_the_cure(self):
        self.app([], log={"refuses": True})
        done = self.spwatch("live", *SCOPE, "--", "touch", "ran", status=2)
        self.assertRegex(done.stderr, "Must be admin.*Only an admin account.*Users & Groups")
        self.assertNotIn("read what came after", " ".join((done.stdout + done.stderr).split()))
        self.assertFalse(self.exists("ran"))


class Predicates(Scripted):
    HANGS = 'subsystem == "com.apple.hangtracer" OR subsystem == "spwatch"'
    SPINDUMP = ' OR subsystem == "com.apple.spindump"'

    def test_a_stream_is_asked_only_what_is_filtered_at_the_source(self):
        self.stand_in("log", "exit 64")
        self.write("load.yaml", "rules: {r: {from: load, fail: true}}")
        scope, message = ["--subsystem", "a"], 'eventMessage CONTAINS "x"'
        with_hangs = f'(subsystem == "a" OR {self.HANGS})'
        for words, predicate in (
            (["--process", "App"], 'process == "App"' + self.SPINDUMP),
            (scope, with_hangs + self.SPINDUMP),
            ([*scope, "--process", "7"], f"{with_hangs} AND processIdentifier == 7{self.SPINDUMP}"),
            ([*scope, "-r", "load.yaml"], 'subsystem == "a"'),
            (["--predicate", 'process == "App"'], '(process == "App")' + self.SPINDUMP),
            ([*scope, "--predicate", message], with_hangs + self.SPINDUMP),
            (["--predicate", message], f"({message})"),
        ):
            with self.subTest(words):
                self.spwatch("live", "--stream", *words, status=2)
                asked = self.read("log.calls").splitlines()[-1].split("--predicate ")[1]
                self.assertEqual(asked, predicate)


class Relaying(Scripted):
    """Whatever the stand-in is to relay is there before it starts, and dated after that."""

    TOMORROW = now() + timedelta(days=1)
    TICK = {
        "timestamp": f"{TOMORROW:%Y-%m-%d %H:%M:%S.%f}+0000",
        "eventType": "signpostEvent",
        "signpostType": "event",
        "signpostName": "tick",
        "signpostID": 1,
        "subsystem": "com.example.app",
        "category": "ui",
        "processID": 7,
        "processImagePath": "/App",
        "eventMessage": "",
    }

    def watch(self, records, *words, scope=SCOPE, **settings):
        self.app([], log={"relays": True, **settings})
        self.stand_in("sample", "exit 1")
        self.write("app.logged", [json.dumps(record) + "\n" for record in records])
        self.shell("rm -f log.ndjson log.compact")
        process = self.start("live", "--stream", "--strict", "--format=json", *scope, *words)
        self.until(lambda: self.exists("log.ndjson") and self.exists("log.compact"))
        self.streams = [int(self.read(f"log.{style}")) for style in ("ndjson", "compact")]
        return process

    def stop(self, process, status, how=signal.SIGINT):
        process.send_signal(how)
        self.ends(process, status)
        self.assertEqual(list(filter(is_running, self.streams)), [])
        return json.loads(self.read("out"))["health"]


class HangsInAStream(Relaying):
    def test_the_systems_line_and_the_watchdog_pass_every_scope(self):
        spin = {
            **self.TICK,
            "eventType": "logEvent",
            "subsystem": "com.apple.spindump",
            "processID": 99,
            "processImagePath": "/usr/sbin/spindump",
            "eventMessage": "App [7]: slow hid response (0.9s): not sampling",
        }
        watchdog = [
            {
                **self.TICK,
                "timestamp": f"{self.TOMORROW + timedelta(seconds=after):%Y-%m-%d %H:%M:%S.%f}+0000",
                "subsystem": "spwatch",
                "signpostName": "hang",
                "signpostType": edge,
                "eventMessage": message,
            }
            for after, edge, message in ((5, "begin", "lateMs=250"), (6, "end", ""))
        ]
        for scope in (["--process", "App"], SCOPE, [*SCOPE, "--process", "7"]):
            with self.subTest(scope):
                process = self.watch([self.TICK, spin, *watchdog], scope=scope)
                process.send_signal(signal.SIGINT)
                self.ends(process, 0, 1)
                (hangs,) = json.loads(self.read("out"))["intervals"]
                self.assertEqual((hangs["name"], hangs["count"]), ("hang", 2))


class Drops(Relaying):
    DROP = {**Relaying.TICK, "eventType": "lossEvent"}

    def test_a_stream_that_drops_nothing_is_whole(self):
        health = self.stop(self.watch([self.TICK] * 10), 0)
        self.assertEqual((health["signposts"], health["complete"]), (10, True))

    def test_a_drop_is_a_doubt_then_and_in_the_recording(self):
        records = [*[self.TICK] * 100, self.DROP, *[self.TICK] * 100, self.DROP]
        health = self.stop(self.watch(records, "--record", "kept", buffered=True), 3)
        for each in (health, self.report("--strict", "kept", status=3)["health"]):
            self.assertEqual((each["signposts"], each["lossNotices"]), (200, 2))
            self.assertEqual([doubt["kind"] for doubt in each["doubts"]], ["lost"])

    def test_a_drop_that_is_told_only_after_sigterm_is_a_doubt(self):
        process = self.watch([self.DROP], buffered=True)
        self.assertFalse(self.stop(process, 3, signal.SIGTERM)["complete"])

    def test_a_text_stream_that_dies_is_a_doubt_then_and_in_the_recording(self):
        process = self.watch([self.TICK], "--record", "kept")
        os.kill(self.streams[1], signal.SIGKILL)
        self.until(lambda: not is_running(self.streams[1]))
        for health in (self.stop(process, 3), self.report("kept")["health"]):
            self.assertIn("tells of drops", health["doubts"][0]["message"])

    def test_the_text_stream_ends_when_the_other_dies(self):
        process = self.watch([])
        os.kill(self.streams[0], signal.SIGKILL)
        self.ends(process, 2)
        self.assertFalse(is_running(self.streams[1]))


class Slicing(Scripted):
    def test_log_show_is_cut_exactly(self):
        self.app([])
        self.env["TZ"] = "CET-1"
        records = (
            {
                "timestamp": f"2026-03-02 14:00:0{tenth // 10}.{tenth % 10}00000+0100",
                "eventType": "signpostEvent",
                "signpostType": "event",
                "signpostName": "tick",
                "subsystem": "com.example.app",
                "eventMessage": str(tenth),
            }
            for tenth in range(50)
        )
        self.write("app.logged", [json.dumps(record) + "\n" for record in records])
        self.write("a.logarchive/Info.plist", "")
        for start, end, first, last in (
            ("2026-03-02 14:00:01.25", "2026-03-02 14:00:03.75", 13, 37),
            ("2026-03-02T13:00:01.9Z", "2026-03-02 14:00:02", 19, 20),
            ("2026-03-02 14:00", "2026-03-02 15:00:00.5+02:00", 0, 5),
        ):
            for inputs in ([], ["a.logarchive"]):
                rows = self.export(*SCOPE, "--start", start, "--end", end, *inputs)
                self.assertEqual([int(row["message"]) for row in rows], [*range(first, last + 1)])


class ExportingByHand(Scripted):
    def test_the_commands_ask_only_for_tables_that_are_there(self):
        trace = traces.Trace()
        trace.interval("load", 0, 300)
        for name, text in trace.files().items():
            self.write(f"My App.trace/{name}.xml", text)
        self.assertFalse(self.exists("My App.trace/hitches-summary.xml"))
        said = self.spwatch("report", "My App.trace", status=2).stderr
        (advised,) = re.findall(r"run:\n(.*)\nand then", said, re.S)
        manual = (ROOT / "docs/instruments.md").read_text()
        (documented,) = re.findall(r"```sh\n(xcrun xctrace export.*?)^spwatch", manual, re.S | re.M)
        self.app([])
        (self.folder / "App.trace").symlink_to("My App.trace")
        self.script("bin/xcrun", 'exec "$SPWATCH_XCRUN" "$@"')
        for commands in (advised, documented):
            self.shell(f"set -e; rm -f *.xml\n{commands}")
            report = self.report(*self.folder.glob("*.xml"))
            self.assertEqual([each["name"] for each in report["intervals"]], ["load"])
