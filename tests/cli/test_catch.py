"""`spwatch live` catches a stall in real time, with stand-ins for `log` and `sample`."""
import json
import signal

from scripted import Scripted
from support import DRAG, line, rule

SCOPE = ["--subsystem", "com.example.app"]
WRITE = {"stack": ["Board.drop()", "BoardWriter.save()"], "call": "file-io"}
BEFORE = {"ms": 400, "stack": ["Before.work()"], "call": "database"}
RENDER = {"stack": ["NSHostingView.layout()", "LaneView.body.getter"], "call": "swiftui"}


def stall(ms, after_ms=400, name="drop"):
    return [
        BEFORE,
        {"ms": ms, "interval": name, "message": "echo", **WRITE},
        {"ms": after_ms, **RENDER},
    ]


class Catching(Scripted):
    def catch(self, timeline, *words, stop_at="app.done", **script):
        """The report, in which nothing but the write is blamed. Ctrl-C follows the file `stop_at`."""
        self.app(timeline, **script)
        process = self.start("live", "--stream", "-o", "report.json", *words)
        self.until(lambda: self.exists(stop_at) or process.poll() is not None)
        process.send_signal(signal.SIGINT)
        self.ends(process, 0, 1, 3)
        report = json.loads(self.read("report.json"))
        for cause in report["causes"]:
            self.assertIn(cause["function"], ("BoardWriter.save()", None), cause)
            self.assertIn(cause["class"], ("file-io", "write", None), cause)
        for stacks in filter(None, (action.get("stacks") for action in report["actions"])):
            self.assertIn(stacks["verdict"], ("file-io", "write", "inconclusive"), stacks)
            culprit = stacks.get("culprit") or {}
            self.assertIn(culprit.get("function"), ("BoardWriter.save()", None), stacks)
        return report

    def assert_caught(self, report):
        functions = [cause["function"] for cause in report["causes"]]
        self.assertEqual(functions[:1], ["BoardWriter.save()"], self.read("out"))

    def test_slow_names_the_function(self):
        report = self.catch(stall(1800), *SCOPE, "--slow", "200ms", sample={"attach_ms": 300})
        self.assert_caught(report)
        self.assertEqual(rule(report, "slow")["verdict"], "warn")

    def test_sample_names_it_after_a_slow_attach(self):
        self.assert_caught(
            self.catch(stall(3200), *SCOPE, "--sample", "drop", sample={"attach_ms": 2000})
        )

    def test_the_pack_does_not_blame_the_rendering_that_follows(self):
        timeline = stall(1800, 1500, "drop-release-pause")
        self.assert_caught(
            self.catch(timeline, "-r", "lanework", topic=DRAG, sample={"attach_ms": 400})
        )

    def test_a_stall_that_ended_before_the_attach_is_sent_to_trace(self):
        timeline = stall(500, 1500)
        report = self.catch(timeline, *SCOPE, "--slow", "200ms", sample={"attach_ms": 1200})
        self.assertEqual([cause for cause in report["causes"] if cause["function"]], [])
        said = self.read("out") + self.read("err")
        self.assertRegex(said, r"ended before")
        self.assertRegex(said, r"spwatch trace .*--process (App|7)\b")

    def test_a_slow_attach_does_not_count_toward_the_timeout(self):
        rules = "rules: {r: {from: drop, at: begin, sample: 1s, timeout: 1500ms}}"
        words = [*SCOPE, "-r", self.write("rules.yaml", rules)]
        report = self.catch(stall(4000), *words, sample={"attach_ms": 2000})
        self.assertEqual([action["status"] for action in report["actions"]], ["ok"])

    def test_a_late_sample_blames_nothing_whatever_its_date(self):
        """It misses the stop, and sees only the rendering after the stall."""
        rules = "rules: {r: {from: drop, at: begin, sample: {duration: 1s, until: end}}}"
        words = [*SCOPE, "-r", self.write("rules.yaml", rules)]
        for date_ms in (0, 400):
            for name in ("app.start", "app.done"):
                (self.folder / name).unlink(missing_ok=True)
            sample = {"attach_ms": 2000, "date_ms": date_ms, "deaf_while_attaching": True}
            report = self.catch(stall(1700, 2500), *words, sample=sample)
            self.assertEqual(report["causes"], [])
            self.assertIn("ended before sampling began", report["actions"][0]["message"])

    def test_a_stop_during_a_slow_attach_does_not_make_later_samples_overrun(self):
        report = self.catch(stall(2150), *SCOPE, "--sample", "drop", sample={"attach_ms": 60_000})
        self.assertIn("ended before sampling began", report["actions"][0]["message"])

    def test_a_sample_that_writes_nothing_when_stopped_blames_nothing_else(self):
        sample = {"attach_ms": 300, "mute_on_interrupt": True}
        report = self.catch(stall(3200), *SCOPE, "--sample", "drop", sample=sample)
        self.assertEqual((report["causes"], len(report["actions"])), ([], 1))
        self.assertIn("later samples will run their full time", report["actions"][0]["message"])

    def test_sigterm_keeps_what_was_sampled_of_a_hung_app(self):
        self.app(stall(100_000), sample={"attach_ms": 300})
        process = self.start("live", "--stream", "-o", "report.json", *SCOPE, "--slow", "200ms")
        self.until(lambda: self.exists("sample.two-seconds"))
        process.send_signal(signal.SIGTERM)
        self.ends(process, 0, 1, 3)
        self.assert_caught(json.loads(self.read("report.json")))

    def test_ctrl_c_before_the_attach_still_names_the_freeze_however_the_log_lags(self):
        words = [*SCOPE, "--slow", "200ms", "--record", "kept"]
        report = self.catch(stall(100_000), *words, stop_at="sample.calls", log={"lag_ms": 500})
        self.assert_caught(report)
        (live,), (kept,) = report["causes"], self.report("kept")["causes"]
        for key in ("function", "certainty", "sampledMs"):
            self.assertEqual(kept[key], live[key])

    def test_a_hang_that_the_watchdog_dates_back_gets_its_cause(self):
        timeline = [BEFORE, {"ms": 250, **WRITE}, *stall(3200, name="hang")[1:]]
        watchdog = {"topic": "spwatch:watchdog", "begin_message": "lateMs=250"}
        report = self.catch(timeline, "--process", "App", "--sample", "hang", **watchdog)
        self.assert_caught(report)
        (action,) = report["actions"]
        self.assertAlmostEqual(action["stacks"]["intervalMs"], 3450, delta=1)
        self.assertLess(action["stacks"]["sampledMs"], 3200 - 499)  # less the attach

    def test_what_is_sampled_after_a_pipe_has_ended_is_kept_but_not_blamed(self):
        self.app([{"ms": 1e15, **RENDER}])
        self.write("app.start", "0")
        words = ["--sample", "drop", "--triggers", "always"]
        report = self.report(*words, command="live", stdin=line(0, "drop", "begin"))
        self.assertEqual(report["causes"], [])
        self.assertIn("the log ended before sampling began", report["actions"][0]["message"])
        self.assertIn("LaneView.body.getter", self.read(report["actions"][0]["file"]))

    def test_a_log_that_holds_its_lines_back_still_warns(self):
        report = self.catch(stall(600), *SCOPE, "--slow", "200ms", log={"buffered": True})
        self.assertEqual(rule(report, "slow")["verdict"], "warn")
        self.assertEqual([cause for cause in report["causes"] if cause["function"]], [])
