"""`spwatch trace`, against a stand-in for xctrace that fails in each way that is reported."""
import json
import shlex
import signal

from scripted import Scripted
from support import EMULATOR, ROOT, is_running, rule

TIMELINE = [
    {"ms": 200, "stack": ["Before.work()"], "call": "database"},
    {"ms": 80, "interval": "drop", "stack": ["Board.drop()", "Writer.save()"], "call": "file-io"},
    {"ms": 200, "stack": ["After.work()"], "call": "swiftui"},
    {"ms": 120, "interval": "load", "stack": ["Cache.lock()"], "call": "locks"},
    {"ms": 20, "stack": ["After.work()"]},
]
WITH_WAITS = {"drop": "Writer.save()", "load": "Cache.lock()"}
WITHOUT_WAITS = {"drop": "Writer.save()", "load": None}
ATTACH = ["trace", "--process", "App", "--format", "json"]


def culprits(output):
    return {cause["name"]: cause["function"] for cause in json.loads(output)["causes"]}


class Tracing(Scripted):
    def xcrun(self, **settings):
        self.app(TIMELINE, xcrun=settings)

    def trace(self, *words, status=0, **settings):
        self.xcrun(**settings)
        return self.spwatch(*ATTACH, *words, status=status)

    def recordings(self):
        return [call for call in self.calls("xcrun") if "--output" in call]

    def leftovers(self):
        return [*self.folder.glob("spwatch-*"), *self.folder.glob("*.ktrace")]

    def await_no_litter(self):
        self.until(lambda: not self.shell("find . -name '*.ktrace'", check=False).stdout)

    def assert_kept(self, said):
        """The command that it printed reads the trace."""
        command = shlex.split(said.rsplit("to read it: ", 1)[1])
        self.xcrun()
        self.assertEqual(culprits(self.spwatch(*command[1:], "--format=json").stdout), WITH_WAITS)


class Recording(Tracing):
    def test_names_busy_and_blocked_causes_and_leaves_nothing(self):
        done = self.trace("--time", "50ms")
        self.assertEqual(culprits(done.stdout), WITH_WAITS)
        self.assertEqual(self.leftovers(), [])
        (call,) = self.recordings()
        self.assertIn("--template Time Profiler --instrument os_signpost", " ".join(call))
        self.assertIn("--time-limit 50ms", " ".join(call))
        self.assertEqual(call[-2:], ["--attach", "App"])

    def test_a_recording_that_went_wrong_is_an_error_and_is_kept(self):
        done = self.trace("--time", "50ms", failure="run-issues", status=2)
        self.assertEqual(json.loads(done.stdout)["verdict"], "unknown")
        self.assertIn("could not lock kperf", done.stderr)
        self.assert_kept(done.stderr)

    def test_a_failed_command_is_no_pass(self):
        self.write("spwatch.yaml", "rules: {r: {from: drop, fail: duration > 1s}}")
        done = self.trace("-o", "a.xml", "--", "sh", "-c", "exit 7", status=7)
        self.assertEqual(json.loads(done.stdout)["verdict"], "unknown")
        self.assertIn('errors="1"', self.read("a.xml"))

    def test_reports_as_report_does(self):
        self.write("rules.yaml", 'rules: {io: {from: drop, warn: cause.class == "file-io"}}')
        words = ["-r", "rules.yaml", "--fail-on", "warn", "--app", "App", "--strict"]
        done = self.trace(*words, "--keep", "a.trace/", "-o", "a.json", "--", "true", status=1)
        again = self.report(*words, "--process", "App", "a.trace", status=1)
        self.assertEqual(json.loads(done.stdout), again)
        self.assertEqual(rule(json.loads(self.read("a.json")), "io")["verdict"], "warn")
        self.assertEqual(self.leftovers(), [])

    def test_an_older_xcode_records_without_waits(self):
        done = self.trace("--", "true", xcode=26)
        self.assertIn("without waiting threads", done.stderr)
        self.assertEqual(culprits(done.stdout), WITHOUT_WAITS)

    def test_refused_options_are_dropped(self):
        done = self.trace("--", "true", failure="options")
        self.assertIn("refused the recording options", done.stderr)
        self.assertEqual(culprits(done.stdout), WITHOUT_WAITS)

    def test_a_launch_on_a_device_ends_with_54(self):
        self.xcrun()
        words = ["--launch", "My App.app", "--device", "My Phone", "--time", "10ms"]
        done = self.spwatch("trace", "--format", "json", *words)
        self.assertLessEqual(WITH_WAITS.items(), culprits(done.stdout).items())
        self.assertIn("suspended copy", done.stderr)
        self.assertEqual(
            self.recordings()[0][-5:], ["--device", "My Phone", "--launch", "--", "My App.app"]
        )

    def test_a_launchs_phases_are_exported(self):
        self.xcrun()
        done = self.spwatch("trace", "--launch", "App.app", "--time", "10ms", "--format", "json")
        self.assertIn("Launching - UIKit Initialization", done.stdout)

    def test_swiftui_needs_a_launch(self):
        self.assertIn("give --launch", self.trace("--template", "SwiftUI", "--", "true").stderr)

    def test_the_trace_decides_and_not_the_status(self):
        self.xcrun(status=9)
        self.assertEqual(culprits(self.spwatch(*ATTACH, "--", "true").stdout), WITH_WAITS)
        done = self.trace("--", "true", failure="no-trace", status=2)
        self.assertIn("no trace was saved; xctrace exited with status 0", done.stderr)

    def test_dynamic_tracing_is_enabled_for_the_subsystems_in_scope(self):
        self.app(TIMELINE, topic="com.example.app:DynamicTracing")
        self.write("r.yaml", "input: {subsystem: [a, com.example.app]}\nrules: {r: {from: drop}}")
        for scope in (["--subsystem", "com.example.app"], ["-r", "r.yaml"]):
            done = self.spwatch(*ATTACH, *scope, "--slow", "50ms", "--", "true", status=None)
            self.assertEqual(culprits(done.stdout), WITH_WAITS)

    def test_an_app_that_is_launched_here_keeps_the_usual_temporary_folder(self):
        self.xcrun()
        self.spwatch("trace", "--launch", "App.app", "--time", "10ms")
        self.assertEqual(self.recordings()[0][-5:-3], ["--env", f"TMPDIR={self.folder}"])


class Simulators(Tracing):
    BOOTED = [*ATTACH, "--simulator", "booted"]

    def test_a_simulator_that_never_starts_is_recorded_through_the_host(self):
        self.env["SPWATCH_START_LIMIT"] = "2s"
        done = self.trace("--simulator", "AB-12", "--", "true", failure="device-never-starts")
        self.assertEqual(culprits(done.stdout), WITH_WAITS)
        self.assertEqual(self.recordings()[-1][-1], "--all-processes")
        self.assertNotIn("--device", self.recordings()[-1])

    def test_the_booted_simulator_is_recorded_through_the_host(self):
        done = self.trace("--simulator", "booted", "--strict", "--", "true")
        self.assertEqual(culprits(done.stdout), WITH_WAITS)
        self.assertEqual([call[-1] for call in self.recordings()], ["--all-processes"])
        self.assertEqual(self.leftovers(), [])

    def test_a_kept_trace_has_the_log(self):
        done = self.trace("--simulator", "booted", "--keep", "a.trace", "--", "true")
        self.assertEqual(self.report("--process", "App", "a.trace"), json.loads(done.stdout))

    def test_a_simulator_that_records_by_itself_needs_no_log(self):
        done = self.trace("--simulator", "AB-12", "--", "true")
        self.assertEqual((culprits(done.stdout), self.calls("log")), (WITH_WAITS, []))

    def test_the_command_waits_for_the_stream_and_a_drop_is_a_doubt(self):
        self.app(TIMELINE, log={"relays": True}, emitter={"flood_arrives": 3})
        emitter = ROOT / "tests/standins/emitter.py"
        heard = 'until [ -e log.compact ]; do sleep 0.01; done; sleep 0.1; exec "$0" 9'
        done = self.spwatch(*self.BOOTED, "--strict", "--", "sh", "-c", heard, emitter, status=3)
        health = json.loads(done.stdout)["health"]
        self.assertEqual((health["signposts"], health["lossNotices"]), (3, 1))

    def test_an_interval_that_never_ends_lasts_as_long_as_the_trace(self):
        self.trace("--simulator", "booted", "--keep", "a.trace", "--", "true")
        log = "a.trace/simulator-log.ndjson"
        self.write(log, self.read(log).splitlines(True)[:-1])
        # It begins at 480 ms, and the other process keeps the trace going for over 900.
        rules = "rules: {r: {from: load, fail: duration > 400ms}}"
        self.report("--process", "App", "a.trace", rules=rules, status=1)

    def test_a_log_that_fails_ends_the_recording(self):
        self.app(TIMELINE, log={"refuses": True})
        done = self.spwatch(*self.BOOTED, "--", "touch", "ran", status=2)
        self.assertIn("Must be admin", done.stderr)
        self.assertFalse(self.exists("ran"))

    def test_both_streams_end_even_if_xctrace_is_left_to_save(self):
        self.xcrun(gates=["save"])
        process = self.start(*self.BOOTED)
        self.hears("recording has begun")
        self.until(lambda: self.exists("log.compact"))
        for words in ("can take minutes", "Ctrl-C again", "to read it"):
            process.terminate()
            self.hears(words)
        self.ends(process, 2)
        for style in ("ndjson", "compact"):
            self.assertFalse(is_running(int(self.read(f"log.{style}"))))
        self.write("save", "")
        self.until(lambda: self.exists("xcrun.saved"))
        (trace,) = self.folder.glob("spwatch-*/recording.trace")
        self.assertEqual(culprits(json.dumps(self.report("--process=App", trace))), WITH_WAITS)


class Failures(Tracing):
    def test_each_has_its_cure_and_the_command_never_runs(self):
        for failure, cure in {
            "no-xcode": "xcode-select",
            "no-process": "give its pid",
            "hardened": "get-task-allow",
            "template": ".tracetemplate",
            "any-options": "xctrace help record",
        }.items():
            with self.subTest(failure):
                done = self.trace("--", "touch", "ran", failure=failure, status=2)
                self.assertIn(cure, done.stderr)
                self.assertNotIn("offers no waiting threads", done.stderr)
                self.assertEqual((self.exists("ran"), self.leftovers()), (False, []))

    def test_no_xcrun(self):
        self.assertIn("needs Xcode", self.spwatch(*ATTACH, status=2).stderr)

    def test_a_device_that_never_starts(self):
        self.env["SPWATCH_START_LIMIT"] = "200ms"
        done = self.trace("--device", "Phone", failure="never-starts", status=2)
        self.assertIn("Unlock the device", done.stderr)
        self.assertEqual(self.leftovers(), [])

    def test_mistakes_are_refused_before_recording(self):
        self.write("old.trace/data", "mine")
        for words, said in (
            (["--keep", "old.trace"], "exists already"),
            (["--keep", "new"], "end the name in .trace"),
            (["--keep", "no/new.trace"], "No such file"),
            (["-o", "no/report.json"], "No such file"),
            (["-r", "missing.yaml"], "missing.yaml"),
            (["--device", "a", "--simulator", "b"], "not both"),
            (["--process", "Other"], "--process once"),
            (["--time", "0s"], "above zero"),
            (["old.trace"], "takes no input"),
            (["--"], "a command must follow"),
        ):
            with self.subTest(words):
                self.assertIn(said, self.trace(*words, status=2).stderr)
        self.assertIn("needs an app", self.spwatch("trace", status=2).stderr)
        self.assertEqual((self.calls("xcrun"), self.leftovers()), ([], []))
        self.assertEqual(self.read("old.trace/data"), "mine")

    def test_a_failed_export_keeps_the_trace(self):
        said = self.trace("--", "true", failure="export", status=2).stderr
        self.assertIn("Document Missing Template Error", said)
        self.assertLess(len(said), 10_000)
        self.assert_kept(said)

    def test_a_failed_output_keeps_the_trace(self):
        (self.folder / "gone").mkdir()
        self.assert_kept(self.trace("-o", "gone/a.json", "--", "rmdir", "gone", status=2).stderr)


class Commands(Tracing):
    def test_it_starts_only_once_recording_has_begun(self):
        self.xcrun(gates=["begin"])
        process = self.start(*ATTACH, "--", "test", "-e", "xcrun.began")
        self.until(lambda: self.exists("xcrun.starting"))
        self.assertNotIn("has begun", self.read("err"))
        self.write("begin", "")
        self.ends(process, 0)

    def test_its_status_is_passed_on(self):
        done = self.trace("--", "sh", "-c", "echo noise; exit 7", status=7)
        self.assertEqual(culprits(done.stdout), WITH_WAITS)
        self.assert_kept(done.stderr)
        missing = self.trace("--", "./missing", status=127)
        if not EMULATOR:  # under qemu, posix_spawn cannot tell that a program did not start
            self.assertIn("cannot start", missing.stderr)

    def test_one_that_outlasts_the_app_leaves_the_evidence_incomplete(self):
        quits = "touch quit; until [ -e xcrun.saving ]; do sleep 0.01; done; sleep 3"
        self.xcrun(app_exits=True, gates=["quit"])
        done = self.spwatch(*ATTACH, "--strict", "--", "sh", "-c", quits, status=3)
        self.assertIn("before the command did", done.stdout)
        self.trace("--strict", "--", "true", status=0)

    def test_one_that_outlasts_the_time_is_waited_for(self):
        self.xcrun()
        process = self.start(*ATTACH, "--time", "1s", "--", "sleep", "100")
        self.hears("waiting for sleep")
        process.send_signal(signal.SIGINT)
        self.ends(process, 130)
        self.assertEqual(culprits(self.read("out")), WITH_WAITS)


class Signals(Tracing):
    def saving(self, stop):
        self.xcrun(gates=["save"])
        process = self.start(*ATTACH)
        self.hears("recording has begun")
        process.send_signal(stop)
        self.until(lambda: self.exists("xcrun.saving"))
        process.send_signal(stop)
        self.hears(f"still saving {self.folder}")
        return process

    def test_a_second_ctrl_c_does_not_disturb_saving(self):
        process = self.saving(signal.SIGINT)
        self.write("save", "")
        self.ends(process, 0)
        self.assertEqual(culprits(self.read("out")), WITH_WAITS)

    def test_a_third_sigterm_leaves_xctrace_to_save(self):
        process = self.saving(signal.SIGTERM)
        process.terminate()
        self.ends(process, 2)
        self.write("save", "")
        self.until(lambda: self.exists("xcrun.saved"))
        self.await_no_litter()
        self.assert_kept(self.read("err"))

    def test_ctrl_c_before_recording(self):
        self.xcrun(gates=["begin"])
        process = self.start(*ATTACH, "--", "touch", "ran")
        self.until(lambda: self.exists("xcrun.starting"))
        process.send_signal(signal.SIGINT)
        self.ends(process, 2)
        self.assertIn("before recording had begun", self.read("err"))
        self.assertEqual((self.exists("ran"), self.leftovers()), (False, []))

    def test_ctrl_c_while_exporting_has_said_where_the_trace_is(self):
        self.xcrun(gates=["export"])
        process = self.start(*ATTACH, "--", "true")
        self.until(lambda: self.exists("xcrun.exporting"))
        process.send_signal(signal.SIGINT)
        self.ends(process, -signal.SIGINT)
        self.await_no_litter()
        (toc,) = self.folder.glob("spwatch-*/recording.trace/toc.xml")
        self.assertIn(f"saved {toc.parent}", self.read("err"))
        self.assert_kept(self.read("err"))
