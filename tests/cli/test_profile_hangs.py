"""Hangs and launches that a trace's samples show by themselves, known by construction."""
import random

import exports
import traces
from support import Case
from traces import CALLS, EVENT, IDLE, Image, Thread, Trace, app, system

LOOP = traces.launch()
SAVE = [*EVENT, app("Writer.save()"), *CALLS["file-io"]]
SORT = [*EVENT, app("Cards.sort()")]
SOURCE = [*LOOP, *system("CoreFoundation", "__CFRunLoopDoSources0"), app("List.scroll()")]
COMMIT = [*LOOP, *system("CoreFoundation", "__CFRunLoopDoObservers"), *CALLS["layout"]]
ALERT = [*SORT, *system("AppKit", "-[NSAlert runModal]"), *traces.RUN_LOOP, *traces.PORT_WAIT]
LOADER = system("dyld", "start", "dyld4::prepare()")
STARTUP = LOOP[:3]
GATE = "rules: {gate: {from: hang, fail: duration > 500ms}}"
SEEDS = 25


class Profiles(Case):
    def files(self, trace):
        return [self.write(f"{name}.xml", text) for name, text in trace.files().items()]

    def hangs(self, trace, *words):
        """Each one's function and length."""
        causes = self.report(*words, *self.files(trace))["causes"]
        return {each["function"]: each["totalMs"] for each in causes if each["name"] == "hang"}


def add_scene(trace, kind, start, length, work):
    """Gives the length of the hang that it holds, or 0."""
    if kind == "busy":
        trace.run(start, length, work)
    elif kind == "blocked":
        trace.wait(start, length, [*work, *CALLS["locks"]])
    elif kind == "observed":
        trace.run(start, 10, COMMIT)
        trace.run(start + 10, length - 20, work)
        trace.run(start + length - 10, 10, COMMIT)
    elif kind == "scrolling":
        trace.run(start, length, SOURCE, SOURCE, work, COMMIT)
    elif kind == "resting":
        trace.run(start, length, *[work] * 20, IDLE)
    elif kind == "bursts":
        for burst in range(0, length, 50):
            trace.run(start + burst, 40, work)
    elif kind == "alert":
        trace.run(start, length, ALERT)
    return length if kind in ("busy", "blocked", "observed") and length >= 250 else 0


class Hangs(Profiles):
    def test_only_long_turns_are_hangs(self):
        kinds = "busy blocked observed scrolling resting bursts alert".split()
        for seed in range(SEEDS):
            chance = random.Random(seed)
            trace = Trace(traces.SHAPES[seed % 3], period=chance.choice([1, 2]))
            start, truth = 0, {}
            for number, kind in enumerate(chance.sample(kinds, len(kinds))):
                length, name = chance.choice([100, 240, 250, 400, 600]), f"Job.step{number}()"
                trace.run(start, 10, IDLE)
                if add_scene(trace, kind, start + 10, length, [*EVENT, app(name)]):
                    truth[name] = length
                start += 10 + length + 50 * (kind == "bursts")
            trace.run(start, 10, IDLE)
            with self.subTest(seed=seed):
                found = self.hangs(trace)
                self.assertEqual(set(found), set(truth))
                for name, length in truth.items():
                    self.assertAlmostEqual(found[name], length, delta=trace.period)

    def test_a_gap_of_five_periods_ends_a_turn(self):
        for gap, expected in ((4, {"Cards.sort()": 404}), (5, {})):
            trace = Trace()
            trace.run(0, 200, SORT)
            trace.run(200 + gap, 200, SORT)
            self.assertEqual(self.hangs(trace), expected)

    def test_a_wait_with_no_stack_is_none(self):
        for stack in ([], IDLE[-1:]):
            trace = Trace(period=10)
            trace.run(0, 100, SORT)
            trace.wait(105, 900, stack)
            self.assertEqual(self.hangs(trace), {})

    def test_every_command_sees_them(self):
        def files(length):
            trace = Trace(period=10)
            trace.run(0, 100, SAVE)
            trace.run(200, length, SORT)
            return self.write(f"{length}.xml", "".join(trace.files().values()))

        short, long = files(300), files(900)
        self.report("-r", "apple", short, status=0)
        self.report("-r", "apple", long, status=1)
        self.assertIn("Cards.sort()", self.spwatch("report", "--slow", "500ms", long).stdout)
        during = self.spwatch("stacks", "--during", "hang", long).stdout
        self.assertIn("Cards.sort()", during)
        self.assertNotIn("Writer.save()", during)
        self.assertRegex(
            self.spwatch("compare", short, long, status=1).stdout, r"hang.*300 ms.*900 ms"
        )

    def test_a_first_hang_is_a_regression(self):
        trace = Trace(period=10)
        trace.run(0, 100, SAVE)
        trace.wait(105, 500, IDLE)
        calm = self.write("calm.xml", "".join(trace.files().values()))
        trace.run(700, 300, SORT)
        hung = self.write("hung.xml", "".join(trace.files().values()))
        self.assertRegex(
            self.spwatch("compare", "-r", "apple", calm, hung, status=1).stdout, "^REGRESSION"
        )

    def test_a_process_with_no_run_loop_has_none(self):
        trace = Trace(period=10)
        trace.run(0, 100, LOADER)
        trace.run(100, 900, [*STARTUP, app("Tool.run()")])
        self.assertEqual(self.hangs(trace), {})
        self.assertNotIn("launches", self.report(*self.files(trace)))

    def test_a_table_of_hangs_or_the_apps_signposts_take_its_place(self):
        for topic, expected in (
            ("com.example.app:ui", {}),
            ("com.apple.AppKit:ui", {"Cards.sort()": 600}),
        ):
            trace = Trace(period=10, topic=topic)
            trace.run(0, 600, SORT)
            trace.interval("draw", 700, 10)
            self.assertEqual(self.hangs(trace), expected)
        trace.hang(100, 300)
        self.assertEqual(self.hangs(trace), {"Cards.sort()": 300})

    def test_a_freeze_that_another_source_tells_of_counts_once(self):
        line = "2026-03-02 14:00:01.400 Df App[7:1] [com.apple.hangtracer:] Hang detected: 0.90s\n"
        for watchdog_start in (None, 480, 520):
            trace = Trace(period=10, topic="spwatch:hang")
            trace.run(500, 900, SORT)
            trace.run(3000, 300, SAVE)
            logs = [] if watchdog_start else [self.write("app.log", line)]
            if watchdog_start:
                trace.interval("hang", watchdog_start, 900)
            with self.subTest(watchdog_start=watchdog_start):
                self.assertEqual(
                    self.hangs(trace, *logs), {"Cards.sort()": 900, "Writer.save()": 300}
                )

    def test_among_many_processes_the_apps_count(self):
        trace = Trace(period=10)
        post = Image("/Applications/Post.app/Contents/MacOS/Post")
        fetch = [*traces.launch(post), *traces.SERVICING, app("Inbox.fetch()", 3, post)]
        trace.run(0, 600, SORT)
        trace.run(100, 300, fetch, thread=Thread(0x901, "Main Thread", "Post", 9))
        dock = [*LOADER[:1], *traces.RUN_LOOP, *CALLS["layout"]]
        trace.run(0, 900, dock, thread=Thread(0xA01, "Main Thread", "Dock", 10))
        self.assertEqual(self.hangs(trace), {"Cards.sort()": 600, "Inbox.fetch()": 300})
        self.assertEqual(self.hangs(trace, "--process", "Post"), {"Inbox.fetch()": 300})
        self.assertEqual(self.hangs(trace, "--process", "Dock"), {None: 900})
        scoped = self.report(
            "--subsystem", "com.example.app", *self.files(trace), rules=GATE, status=3
        )
        self.assertIn("--process", str(scoped["health"]["doubts"]))

    def test_a_gate_is_green_only_if_waits_were_recorded(self):
        for length, has_waits, status in (
            (100, False, 3),
            (300, False, 3),
            (600, False, 1),
            (100, True, 0),
            (300, True, 0),
            (600, True, 1),
        ):
            trace = Trace(period=10)
            trace.run(0, length, SAVE)
            if has_waits:
                trace.wait(length + 10, 500, IDLE)
            with self.subTest(length=length, has_waits=has_waits):
                report = self.report(*self.files(trace), rules=GATE, status=status)
                self.assertEqual("blocked hang" in str(report["health"]), not has_waits)


class Launches(Profiles):
    PARTS = {"Database.migrate()": 400, "Theme.load()": 300, "Cache.warm()": 200}

    def trace(self):
        trace = Trace(period=10)
        trace.run(0, 100, LOADER)
        start = 100
        for name, length in self.PARTS.items():
            trace.run(start, length, [*STARTUP, app(name)])
            start += length
        trace.run(start, 100, COMMIT)
        trace.run(start + 100, 10, IDLE)
        return trace

    def test_a_slow_launch_is_a_hang_with_its_largest_parts(self):
        files = self.files(self.trace())
        report = self.report(*files, rules="rules: {l: {from: hang, fail: at_launch}}", status=1)
        (cause,), (launch,) = report["causes"], report["launches"]
        self.assertEqual([part["function"] for part in cause["nearest"]], list(self.PARTS))
        self.assertEqual((launch["durationMs"], launch["beforeMainMs"]), (1100, 100))
        for form in ("text", "markdown", "html"):
            text = self.spwatch("report", "--format", form, *files).stdout
            self.assertIn("a hang at launch of 1.1 s, with 100 ms before main", text)

    def test_a_pause_before_the_loop_runs_does_not_end_it(self):
        simulator = system("dyld_sim", "start_sim")
        for entry in (LOOP[:1], [*LOOP[:1], *simulator]):
            trace = Trace(period=10)
            trace.run(0, 100, LOADER)
            trace.run(100, 100, [*entry, *LOOP[1:4], app("Menus.load()")])
            trace.run(400, 100, [*entry, *COMMIT[1:]])
            trace.run(900, 100, [*entry, *SORT[1:]])
            (launch,) = self.report(*self.files(trace))["launches"]
            self.assertEqual((launch["durationMs"], launch["beforeMainMs"]), (500, 100))

    def test_phases_are_named_and_the_foreground_is_no_stall(self):
        rows = [
            (0, 100, "App (7)", "Initializing - Static Runtime Initialization"),
            (100, 200, "App (7)", "Launching - UIKit Scene Creation"),
            (300, 600, "App (7)", "Launching - didFinishLaunchingWithOptions()"),
            (900, 150, "App (7)", "Launching - UIKit Scene Creation"),
            (1000, 100, "App (7)", "Launching - UIKit Scene Creation"),
            (1100, 9000, "App (7)", "Foreground - Active"),
        ]
        columns = [*exports.SPANS, ("period", "app-period")]
        trace = self.trace()
        trace.hang(5000, 100)
        files = self.files(trace)
        files.append(
            self.write("phases.xml", exports.table("life-cycle-period", columns, rows * 2))
        )
        (launch,) = self.report("--slow", "1s", *files, status=0)["launches"]
        self.assertEqual((launch["durationMs"], launch["beforeMainMs"]), (1100, 100))
        self.assertEqual(
            [(phase["name"], phase["durationMs"]) for phase in launch["phases"]],
            [(rows[0][3], 100), (rows[1][3], 400), (rows[2][3], 600)],
        )
        self.assertEqual(
            [part["function"] for part in launch["cause"]["nearest"]], list(self.PARTS)
        )
        text = self.spwatch("report", "--slow", "1s", *files).stdout
        self.assertIn(f"600 ms in {rows[2][3]}", text)
        self.assertTrue(text.startswith("PASS"), text)
        self.assertNotIn("launches", self.report("--process", "Post", *files))
        self.assertNotIn("launches", self.report("--start", "2026-03-02T14:00:02Z", *files))
        slow = self.spwatch("report", "--slow", "500ms", *files).stdout
        self.assertRegex(slow, r"NEXT +life-cycle-period +look at Theme.load\(\)")
