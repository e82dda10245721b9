"""Intervals' causes, from synthetic traces in which they are known by construction."""
import json
import random
import re
import shlex
from xml.etree import ElementTree

import traces
from support import DRAG, FIXTURES, ROOT, Case, by_name, needs, pair, rule, values
from traces import CALLS, EVENT, IDLE, MAIN, QUEUE, WORKER, Frame, Image, Thread, Trace, app

DROP = [*EVENT, app("Board.drop()", 12)]
SAVE = [*DROP, app("Writer.save()", 40), *CALLS["file-io"]]
SORT = [*DROP, app("Cards.sort()", 7)]
LOAD = [*QUEUE, app("Loader.load()", 21)]
NEIGHBOUR = [*EVENT, app("Neighbour.work()", 99), *CALLS["database"]]
MAIL = Image("/Applications/Post.app/Contents/MacOS/Post")
MAIL_MAIN = Thread(0x901, "Main Thread", "Post", 9)
MAIL_WORK = [*traces.launch(MAIL), *traces.SERVICING, app("Inbox.fetch()", 3, MAIL)]
GLUE = [
    Frame(name, traces.APP, "/<compiler-generated>")
    for name in (
        "thunk for @escaping @callee_guaranteed () -> ()",
        "partial apply for closure #1 in Board.drop()",
        "protocol witness for Saving.save() in conformance Writer",
        "@objc Board.drop()",
        "outlined init with copy of Card",
        "__swift_instantiateConcreteTypeFromMangledName",
    )
] + [Frame("DYLD-STUB$$sin", traces.APP)]
EVERY_ROW = "rules: {all: {from: drop, fail: true}}"


def pick(item, *keys):
    return tuple(item[key] for key in keys)


def stall(*stacks, length=100, name="drop", thread=MAIN, **options):
    """An interval from 100 ms on, closely between two neighbours that it must not borrow."""
    trace = Trace(**options)
    trace.run(0, 100, NEIGHBOUR)
    if name:
        trace.interval(name, 100, length, thread)
    if stacks:
        trace.run(100, length, *stacks, thread=thread)
    trace.run(100 + length, 100, NEIGHBOUR)
    return trace


class Traces(Case):
    def files(self, trace, toc=True):
        return [self.write(f"{name}.xml", text) for name, text in trace.files(toc).items()]

    def causes(self, trace, *words, **more):
        return self.report(*words, *self.files(trace), **more)["causes"]

    def cause(self, trace, *words, **more):
        (cause,) = self.causes(trace, *words, **more)
        return cause

    def text(self, trace, *words, rules=None):
        named = ["-r", self.write("rules.yaml", rules)] if rules else []
        return self.spwatch("report", *named, *words, *self.files(trace), status=None).stdout


class Scenario:
    """Stalls of many kinds, back to back with heavier work. `truth` has each one's cause."""

    KINDS = "plain own recursive nested wait blocked other stripped split brief".split()

    def __init__(self, seed):
        self.chance = chance = random.Random(seed)
        self.trace = Trace(
            traces.SHAPES[seed % 5], cycles=seed % 7 == 3, jitter=chance.choice([0, 0.1, 0.3])
        )
        self.truth, self.now = {}, 0
        kinds = self.KINDS * 2
        chance.shuffle(kinds)
        for number, kind in enumerate(kinds):
            self.neighbour()
            self.name, self.length = f"{kind}-{number}", chance.choice([6, 8, 12, 20, 44])
            self.culprit = app(f"Stall{number}.work()", 20 + number)
            getattr(self, kind)()
            # Another process is busy throughout, and is never the cause.
            self.trace.run(self.now, self.length, MAIL_WORK, thread=MAIL_MAIN)
            self.now += self.length
        self.neighbour()

    def neighbour(self):
        length = self.chance.randint(45, 60)
        self.trace.run(self.now, length, NEIGHBOUR)
        self.trace.run(self.now, length, LOAD, thread=WORKER)
        self.now += length

    def expect(self, thread, kind, frame=None, on=MAIN, **more):
        self.trace.interval(self.name, self.now, self.length, on)
        self.truth[self.name] = {
            "thread": thread,
            "class": kind,
            "function": frame and frame.function,
            "file": frame and frame.file,
            "line": frame and frame.line,
            **more,
        }

    def work(self, root, kinds=tuple(CALLS), thread=MAIN):
        kind = self.chance.choice(kinds)
        above, below = self.chance.sample(GLUE, 2)
        stack = [*root, above, self.culprit, below, *CALLS[kind]]
        self.trace.run(self.now, self.length, stack, thread=thread)
        return kind

    def plain(self):
        self.trace.run(self.now, self.length, LOAD, thread=WORKER)
        self.expect("main", self.work(DROP), self.culprit)

    def own(self):
        self.trace.run(self.now, self.length, NEIGHBOUR)
        kind = self.work(QUEUE, ("cpu", "file-io", "database", "locks"), WORKER)
        self.expect("own", kind, self.culprit, on=WORKER)

    def other(self):
        self.expect("other", self.work(QUEUE, ("cpu", "database", "images"), WORKER), self.culprit)

    def recursive(self):
        # The helper recurs deeply, but in only a quarter of the samples.
        walk = [*DROP, *[self.culprit] * self.chance.randint(2, 6)]
        deep = [*walk, *[app("Helper.visit()")] * 12]
        self.trace.run(self.now, self.length, walk, walk, walk, deep)
        self.expect("main", "cpu", self.culprit)

    def nested(self):
        inner, self.length = app("Inner.work()", 5), 40
        self.trace.run(self.now, 16, [*DROP, self.culprit])
        self.trace.run(self.now + 16, 8, [*DROP, self.culprit, inner, *CALLS["file-io"]])
        self.trace.run(self.now + 24, 16, [*DROP, self.culprit])
        self.expect("main", "cpu", self.culprit)
        name = f"{self.name}-inner"
        self.trace.interval(name, self.now + 16, 8)
        self.truth[name] = {"thread": "main", "class": "file-io", "function": inner.function}

    def wait(self):
        if self.trace.cycles:
            return self.blocked()
        kind = self.chance.choice(["locks", "sleep", "ipc"])
        stack = [*DROP, self.culprit, *CALLS[kind]]
        self.trace.wait(self.now, self.length, stack, at_end=self.chance.random() < 0.5)
        self.expect("main", kind, self.culprit)

    def blocked(self):
        self.expect(None, "waiting")

    def stripped(self):
        frame = self.culprit._replace(symbol=False)
        self.trace.run(self.now, self.length, [*DROP, frame])
        self.expect("main", "cpu", function=f"App + {frame.offset:#x}")

    def split(self):
        stacks = [[*EVENT, app(f"Part{n}.work()"), *CALLS["images"]] for n in range(3)]
        self.trace.run(self.now, self.length, *stacks)
        self.expect("main", "images")

    def brief(self):
        self.length = self.chance.randint(1, 4)
        self.work(DROP)
        self.trace.interval(self.name, self.now, self.length)


class Seeded(Traces):
    def test_no_cause_is_wrong_and_each_promised_one_is_found(self):
        for seed in range(20):
            scenario = Scenario(seed)
            trace, logs = scenario.trace, []
            if seed % 4 == 1:  # the intervals come from a log, which the toc joins to the trace
                lines = [
                    row.replace("App[7:1]", f"App[7:{span.thread.tid:x}]")
                    for spid, span in enumerate(trace.intervals, 1)
                    for row in pair(span.start, span.length, span.name, spid=spid).splitlines(True)
                ]
                logs, trace.intervals = [self.write("app.log", sorted(lines))], []
            paths = [*logs, *self.files(trace, toc=seed % 4 != 2)]
            scenario.chance.shuffle(paths)
            with self.subTest(seed=seed, shape=trace.shape, cycles=trace.cycles, paths=paths):
                report = self.report(*paths)
                self.assertEqual(report["health"]["malformed"], 0)
                found = by_name(report["causes"])
                if logs:  # with no signposts in the trace, its long turns are hangs too
                    found.pop("hang", None)
                if trace.shape in traces.SHAPES[:3]:
                    self.assertEqual(found.keys(), scenario.truth.keys())
                    for name, truth in scenario.truth.items():
                        self.assertEqual({key: found[name][key] for key in truth}, truth, name)
                    continue
                for name, cause in found.items():  # with no frames, little is promised
                    truth = scenario.truth[name]
                    self.assertEqual(cause["thread"], truth["thread"], name)
                    self.assertIn(cause["function"], (None, truth["function"]), name)


class Join(Traces):
    def test_a_cause_has_every_key(self):
        cause = self.cause(stall(SAVE, SAVE, SAVE, SORT))
        self.assertEqual(cause.pop("worst")["durationMs"], 100)
        for key in ("nearest", "waitsFor", "fullPool", "others"):
            self.assertEqual(cause.pop(key), [])
        path = [pick(frame, "function", "line", "kind") for frame in cause.pop("path")]
        self.assertEqual(
            path,
            [("Board.drop()", 12, "app"), ("Writer.save()", 40, "app"), ("fsync", None, "system")],
        )
        (caller,) = cause.pop("callers")
        self.assertEqual(pick(caller, "function", "share"), ("Board.drop()", 1))
        self.assertEqual(
            cause,
            {
                "subsystem": "com.example.app",
                "category": "ui",
                "name": "drop",
                "count": 1,
                "totalMs": 100,
                "thread": "main",
                "class": "file-io",
                "activity": None,
                "certainty": "certain",
                "waitingFor": None,
                "deadlock": False,
                "asynchronous": False,
                "function": "Writer.save()",
                "image": "App",
                "file": f"{traces.SOURCES}/Writer.swift",
                "line": 40,
                "call": "fsync",
                "functionMs": 75,
                "share": 0.75,
            },
        )

    def test_half_of_the_time_decides_the_thread(self):
        for own, other, thread in [(52, 100, "main"), (48, 52, "other"), (48, 48, None)]:
            trace = stall()
            trace.run(100, own, SORT)
            trace.run(100, other, LOAD, thread=WORKER)
            self.assertEqual(self.cause(trace)["thread"], thread, (own, other))

    def test_an_idle_thread_leaves_it_to_the_others_meanwhile(self):
        trace = stall(IDLE)
        self.assertEqual(self.cause(trace)["class"], "waiting")
        trace.run(100, 100, LOAD, thread=WORKER)
        self.assertEqual(pick(self.cause(trace), "thread", "function"), ("other", "Loader.load()"))
        self.assertIn("meanwhile", self.text(trace))

    def test_other_threads_that_only_wait_are_no_cause(self):
        trace = stall()
        trace.run(100, 100, traces.PARKED, thread=WORKER)
        trace.run(100, 100, [*LOAD, *CALLS["locks"]], thread=WORKER._replace(tid=0x103))
        self.assertEqual(pick(self.cause(trace), "class", "function"), ("waiting", None))

    def test_a_blocked_interval_says_how_long_and_how_to_see_more(self):
        trace = stall(length=300)
        trace.run(100, 30, SORT)
        self.assertEqual(
            pick(self.cause(trace), "thread", "class", "function"), (None, "waiting", None)
        )
        text = self.text(trace)
        self.assertRegex(text, r"270 ms|90 %")
        self.assertRegex(text, r"(?i)waiting ?threads")
        self.assertNotIn("Neighbour", text)

    def test_five_periods_are_the_least(self):
        for period, length, count in [(1, 4, 0), (1, 5, 1), (5, 20, 0), (5, 25, 1)]:
            self.assertEqual(len(self.causes(stall(SAVE, length=length, period=period))), count)

    def test_what_the_profile_does_not_hold_has_no_cause(self):
        trace = stall(SAVE, name="")
        trace.interval("later", 5000, 100)
        trace.interval("elsewhere", 100, 100, MAIL_MAIN)
        trace.hitch(100, 100, render=True)
        self.assertEqual(self.report(*self.files(trace, toc=False))["causes"], [])
        # The toc says that the recording went on, so then no rows means that nothing ran.
        self.assertEqual(pick(self.cause(trace), "name", "class"), ("later", "waiting"))

    def test_hangs_and_hitches_are_the_main_threads(self):
        trace = stall(SAVE, length=300, name="")
        trace.run(100, 300, LOAD, thread=WORKER)
        trace.hang(100, 300)
        trace.hitch(150, 50)
        self.assertEqual(
            [pick(cause, "name", "thread", "function") for cause in self.causes(trace)],
            [("hang", "main", "Writer.save()"), ("hitch", "main", "Writer.save()")],
        )

    def test_process_says_whose_hitch_it_is(self):
        trace = stall(SAVE, name="")
        trace.run(0, 400, MAIL_WORK, thread=MAIL_MAIN)
        trace.hitch(100, 100)
        for process, function in [("App", "Writer.save()"), ("9", "Inbox.fetch()")]:
            found = by_name(self.causes(trace, "--process", process))
            self.assertEqual(found["hitch"]["function"], function)
        hitches = [cause for cause in self.causes(trace) if cause["name"] == "hitch"]
        self.assertNotIn("Inbox.fetch()", [cause["function"] for cause in hitches])

    def test_like_intervals_are_grouped_and_the_largest_total_is_first(self):
        trace = Trace()
        for number, (length, stack) in enumerate([(70, SORT), (30, SAVE), (50, SAVE)]):
            trace.interval("drop", 100 * number, length)
            trace.run(100 * number, length, stack)
        self.assertEqual(
            [
                (*pick(cause, "function", "count", "totalMs"), cause["worst"]["durationMs"])
                for cause in self.causes(trace)
            ],
            [("Writer.save()", 2, 80, 50), ("Cards.sort()", 1, 70, 70)],
        )

    def test_a_share_is_of_the_intervals_time(self):
        trace = stall()
        trace.run(100, 60, SAVE)
        self.assertEqual(pick(self.cause(trace), "functionMs", "share"), (60, 0.6))

    def test_a_cpu_profile_gives_shares_of_cycles_and_no_milliseconds(self):
        trace = stall(SAVE, SORT, SORT, SORT, cycles=True)
        trace.samples = [
            sample._replace(weight=9) if sample.stack is SAVE else sample
            for sample in trace.samples
        ]
        self.assertEqual(
            pick(self.cause(trace), "function", "functionMs", "share"),
            ("Writer.save()", None, 0.75),
        )

    def test_a_log_and_a_profile_do_not_join_without_the_toc(self):
        log = self.write("app.log", pair(100, 100, "drop").replace(":1]", ":101]"))
        trace = stall(SAVE, name="")
        self.assertEqual(by_name(self.causes(trace, log))["drop"]["function"], "Writer.save()")
        self.assertNotIn("drop", by_name(self.report(log, *self.files(trace, toc=False))["causes"]))

    def test_a_wait_goes_in_the_gap_that_fits_it(self):
        for at_end in (False, True):
            trace = Trace()
            trace.run(0, 50, NEIGHBOUR)
            trace.wait(50, 400, [*DROP, *CALLS["sleep"]], at_end=at_end)
            trace.run(450, 50, SORT)
            trace.run(500, 50, NEIGHBOUR)
            for name, start, length in [("before", 0, 50), ("in", 200, 100), ("after", 450, 50)]:
                trace.interval(name, start, length)
            self.assertEqual(
                {each["name"]: pick(each, "class", "functionMs") for each in self.causes(trace)},
                {"before": ("database", 50), "in": ("sleep", 100), "after": ("cpu", 50)},
            )

    def test_a_wait_longer_than_the_reorder_window_is_found(self):
        for at_end in (False, True):
            trace = stall(length=8000)
            trace.interval("early", 200, 100)
            trace.wait(100, 8000, [*DROP, *CALLS["locks"]], at_end=at_end)
            self.assertEqual([each["class"] for each in self.causes(trace)], ["locks"] * 2, at_end)

    def test_of_two_tables_a_thread_comes_from_the_heavier(self):
        running, waiting = stall(), stall(name="")
        for trace in (running, waiting):
            trace.run(100, 20, SORT)
        waiting.wait(120, 80, [*DROP, app("Cache.lock()"), *CALLS["locks"]])
        second = self.write("second.xml", waiting.profile(number=5))
        for paths in ([second, *self.files(running)], [*self.files(running), second]):
            (cause,) = self.report(*paths)["causes"]
            self.assertEqual(pick(cause, "function", "functionMs"), ("Cache.lock()", 80))

    def test_light_rows_count_for_their_spacing_where_waits_are_recorded(self):
        trace = stall(SAVE, period=5)
        trace.samples = [sample._replace(weight=1) for sample in trace.samples]
        trace.wait(0, 300, traces.PARKED, WORKER)
        self.assertEqual(pick(self.cause(trace), "function", "functionMs"), ("Writer.save()", 100))

    def test_a_long_trace_keeps_its_early_and_its_long_intervals(self):
        trace = Trace(period=100)
        trace.run(0, 200_000, SAVE)
        trace.interval("early", 100, 1000)
        trace.interval("long", 140_000, 50_000)
        self.assertEqual([each["functionMs"] for each in self.causes(trace)], [50_000, 1000])


class Culprit(Traces):
    def test_it_is_the_deepest_function_with_half(self):
        self.assertEqual(self.cause(stall(SAVE, SAVE, SORT))["function"], "Writer.save()")
        self.assertEqual(self.cause(stall(SAVE, SORT, DROP))["function"], "Board.drop()")

    def test_its_line_and_call_are_the_most_frequent(self):
        rare = [*DROP, app("Writer.save()", 38), *traces.kernel("open")]
        usual = [*SAVE[:-1], *traces.system("Foundation", "Data.write(to:)"), SAVE[-1]]
        self.assertEqual(
            pick(self.cause(stall(rare, usual, usual, usual)), "line", "call", "functionMs"),
            (40, "Data.write(to:)", 100),
        )

    def test_with_none_the_three_nearest_are_listed(self):
        parts = {name: [*EVENT, app(f"{name}.draw()"), *CALLS["layout"]] for name in "ABCD"}
        trace = stall(*(parts[name] for name in "AAAABBBCCD"))
        cause = self.cause(trace)
        self.assertEqual(
            pick(cause, "function", "functionMs", "class", "share"), (None, None, "layout", 1)
        )
        self.assertEqual(
            [pick(each, "function", "share") for each in cause["nearest"]],
            [("A.draw()", 0.4), ("B.draw()", 0.3), ("C.draw()", 0.2)],
        )
        self.assertRegex(self.text(trace), r"A\.draw\(\).*40 %")

    def test_entry_points_and_glue_are_never_blamed(self):
        for frame in GLUE:
            self.assertIsNone(self.cause(stall([*EVENT, frame], length=10))["function"], frame)

    def test_app_code_goes_by_its_path(self):
        simulator = "Library/Developer/CoreSimulator"
        for path, is_app in [
            ("/Applications/App.app/Contents/Frameworks/Kit.framework/Kit", True),
            (f"/Users/dev/{simulator}/Devices/1/data/App.app/Kit", True),
            (f"/{simulator}/Volumes/iOS/RuntimeRoot/usr/lib/Kit", False),
            ("/System/Library/PrivateFrameworks/Kit.framework/Kit", False),
        ]:
            cause = self.cause(stall([*DROP, Frame("crunch", Image(path), "k.c", 3)], length=10))
            self.assertEqual(cause["function"], "crunch" if is_app else "Board.drop()", path)

    def test_app_replaces_the_guess(self):
        trace = stall([*DROP, Frame("crunch", Image("/opt/Kit")), *CALLS["cpu"]])
        for words, function in [
            (["--app", "App"], "Board.drop()"),
            (["--app", "App", "--app", "libsystem_m.dylib"], "sin"),
        ]:
            self.assertEqual(self.cause(trace, *words)["function"], function)

    def test_no_symbol_comes_with_a_hint(self):
        frame = app("Secret.work()")._replace(symbol=False)
        text = self.text(stall([*DROP, frame]))
        self.assertIn(f"App + {frame.offset:#x}", text)
        self.assertIn("symbol", text)

    def test_a_class_needs_half_and_the_culprit_does_not_need_a_class(self):
        stacks = [[*DROP, *CALLS[kind]] for kind in ("locks", "file-io", "database")]
        self.assertEqual(
            pick(self.cause(stall(*stacks)), "class", "function"), (None, "Board.drop()")
        )

    def test_calls_on_files_are_file_io_and_other_calls_are_not(self):
        on_files = """access faccessat getxattr fsetxattr __msync readlink __rmdir ftruncate __chmod
            fsetattrlist __lseek link symlink __unlinkat exchangedata fsgetpath fdatasync fclonefileat"""
        for call in [*on_files.split(), "madvise", "getpid"]:
            found = self.cause(stall([*DROP, *traces.kernel(call)]))["class"]
            self.assertEqual(found, "file-io" if call in on_files else "cpu", call)

    def test_a_system_call_with_no_name_has_no_class(self):
        unnamed = Frame("", traces.kernel("fsync")[0].image)
        self.assertEqual(
            pick(self.cause(stall([*DROP, unnamed])), "class", "function"), (None, "Board.drop()")
        )

    def test_a_culprit_is_not_given_the_class_of_other_code(self):
        stacks = [*[SORT] * 8, *[[*SORT, *CALLS["file-io"]]] * 3, *[SAVE] * 9]
        text = " ".join(self.text(stall(*stacks), rules=EVERY_ROW).split())
        self.assertIn("Cards.swift:7 55 %; file-io has 60 %, mostly outside it", text)
        self.assertNotIn("move the file work", text)

    def test_the_first_class_that_fits_wins(self):
        self.assertEqual(
            self.cause(stall([*DROP, *CALLS["database"], *CALLS["file-io"]]))["class"], "file-io"
        )

    def test_the_first_rule_file_with_stacks_replaces_the_classes(self):
        def stacks(name, *frames):
            classes = {name: {"thread": "main", "frames": frames}}
            return ["-r", self.write(f"{name}.yaml", json.dumps({"stacks": classes}))]

        mine = stacks("mine", "drop", r"save\(\)  \(in App\)")
        backwards = stacks("backwards", "save", "drop")
        for words, name in [(mine + backwards, "mine"), (backwards + mine, None)]:
            self.assertEqual(
                pick(self.cause(stall(SAVE), *words), "class", "function"), (name, "Writer.save()")
            )


class Rules(Traces):
    SHOW = """rules:
      r:
        from: drop
        show: {f: cause.function, k: cause.class, t: cause.thread, l: cause.line, c: cause.call,
               here: 'cause.file ENDSWITH "/Writer.swift"', ms: 'under("Writer|Cards")'}
        fail: true
    """
    GATES = """rules:
      io: {from: drop, fail: cause.class == "file-io", say: "{cause.function} on {cause.thread}"}
      writer: {from: drop, fail: under("Writer") > 5ms}
    """

    def verdicts(self, trace):
        report = self.report(*self.files(trace), rules=self.GATES)
        return [rule(report, name)["verdict"] for name in ("io", "writer")]

    def test_each_name_has_its_value(self):
        report = self.report(*self.files(stall(SAVE, SAVE, SAVE, SORT, DROP)), rules=self.SHOW)
        self.assertEqual(
            values(report, "r"),
            [dict(f="Writer.save()", k="file-io", t="main", l=40, c="fsync", here=True, ms=80)],
        )
        self.assertEqual(rule(report, "r")["rows"][0]["cause"]["functionMs"], 60)

    def test_gates(self):
        self.assertEqual(self.verdicts(stall(SAVE)), ["fail", "fail"])
        self.assertEqual(self.verdicts(stall(SORT)), ["pass", "pass"])
        self.assertEqual(self.verdicts(stall()), ["unknown", "unknown"])
        self.assertEqual(self.verdicts(stall(SAVE, cycles=True)), ["fail", "unknown"])
        self.assertIn("Writer.save() on main", self.text(stall(SAVE), rules=self.GATES))

    def test_under_is_in_doubt_where_a_blocked_thread_was_not_sampled(self):
        rules = self.write("under.yaml", 'rules: {r: {from: drop, fail: under("Writer") > 5ms}}')
        for ran, rest, status in [(4, None, 3), (6, None, 1), (4, IDLE, 0)]:
            trace = stall()
            trace.run(100, ran, SAVE)
            if rest:
                trace.run(100 + ran, 100 - ran, rest)
            done = self.spwatch(
                "report", "--strict", "-r", rules, *self.files(trace), status=status
            )
            self.assertEqual("was mostly blocked" in done.stdout, status == 3, done.stdout)

    def test_a_profile_with_no_names_passes_no_gate(self):
        self.assertEqual(self.verdicts(stall(SAVE, shape="sentinel")), ["unknown", "unknown"])
        self.assertNotEqual(self.verdicts(stall(SAVE, shape="addresses"))[1], "pass")

    def test_all_are_unknown_without_samples(self):
        trace = Trace()
        trace.interval("drop", 0, 100)
        self.assertEqual(self.verdicts(trace), ["unknown", "unknown"])
        report = self.report(*self.files(trace), rules=EVERY_ROW)
        self.assertIsNone(rule(report, "all")["rows"][0]["cause"])

    def test_under_counts_the_own_thread_and_a_recursion_once(self):
        trace = stall([*DROP, *[app("Writer.walk()")] * 5], DROP)
        trace.run(100, 100, [*QUEUE, app("Writer.walk()")], thread=WORKER)
        self.assertEqual(values(self.report(*self.files(trace), rules=self.SHOW), "r")[0]["ms"], 50)

    def test_causes_group_and_add_up(self):
        trace = stall(SAVE)
        trace.interval("drop", 110, 20)
        rules = "rules: {r: {from: drop, by: [cause.class], show: {ms: 'sum(under(\"save\"))'}}}"
        (row,) = values(self.report(*self.files(trace), rules=rules), "r")
        self.assertEqual(row["ms"], 120)

    def test_profile_rows_are_still_records(self):
        rules = "rules: {r: {from: time-profile, show: {n: count(), ms: sum(weight)}}}"
        report = self.report(*self.files(stall(SAVE, period=2)), rules=rules)
        self.assertEqual(values(report, "r"), [{"n": 150, "ms": 300}])
        self.assertEqual(report["causes"][0]["function"], "Writer.save()")

    def test_the_apple_pack_warns_of_what_takes_up_a_hang(self):
        for kind in ("file-io", "locks", "sleep", "cpu", "swiftui"):
            trace = stall([*DROP, *CALLS[kind]], length=300, name="", period=5)
            trace.hang(100, 300)
            self.assertEqual(
                rule(self.report("-r", "apple", *self.files(trace)), "hang-cause")["verdict"],
                "pass" if kind in ("cpu", "swiftui") else "warn",
                kind,
            )

    def test_lanework_tells_write_reload_and_render_apart(self):
        hosting = traces.system("SwiftUI", "NSHostingView.layout()")
        graph = traces.system("AttributeGraph", "AG::Graph::UpdateStack::update()")
        trace = Trace(topic=DRAG, period=5)
        trace.run(0, 500, [*DROP, app("BoardWriter.save()"), *CALLS["file-io"]])
        trace.run(1000, 400, [*QUEUE, app("BoardLoader.load()")], thread=WORKER)
        trace.run(2000, 300, [*EVENT, *hosting, *graph, app("LaneView.body.getter")])
        for start, length in [(0, 500), (1000, 400), (2000, 300)]:
            trace.interval("drop-release-pause", start, length, message="echo")
        self.assertEqual(
            [pick(cause, "class", "function") for cause in self.causes(trace, "-r", "lanework")],
            [
                ("write", "BoardWriter.save()"),
                ("reload", "BoardLoader.load()"),
                ("render", "LaneView.body.getter"),
            ],
        )


class Inputs(Traces):
    def test_a_trace_exports_its_profile(self):
        self.stand_in(
            "xcrun",
            """case "$*" in *--toc) cat toc.xml;;
            *) cat "$(echo "$*" | sed 's/.*schema="\\([a-z-]*\\)".*/\\1/').xml";; esac""",
        )
        self.write("App.trace/form.template", "")
        for cycles in (False, True):
            self.files(stall(SAVE, cycles=cycles))
            self.assertEqual(self.report("App.trace")["causes"][0]["function"], "Writer.save()")
            found = self.report("--during", "drop", "App.trace", command="stacks")
            self.assertEqual(found["culprit"]["function"], "Writer.save()")

    def test_a_damaged_row_is_counted_and_the_rest_is_read(self):
        trace = stall(SAVE)
        paths, rows = self.files(trace), trace.profile().splitlines(True)
        for damaged in (
            rows[150][:60] + "\n",
            re.sub(r'backtrace ref="\d+"', 'backtrace ref="999999"', rows[150]),
            re.sub(r">\d+</sample-time", ">soon</sample-time", rows[150]),
        ):
            with self.subTest(damaged):
                self.write("time-profile.xml", [*rows[:150], damaged, *rows[151:]])
                report = self.report(*paths)
                self.assertEqual(pick(report["health"], "malformed", "complete"), (1, False))
                self.assertEqual(report["causes"][0]["functionMs"], 99)

    def test_a_table_given_twice_counts_once(self):
        trace = stall(SAVE, SAVE, SAVE, SORT)
        cause = self.cause(trace, self.write("again.xml", trace.profile()))
        self.assertEqual(cause["functionMs"], 75)

    def test_exports_may_be_piped_in_any_order(self):
        texts = list(stall(SAVE).files().values())
        for order in (texts, texts[::-1]):
            self.assertEqual(self.report(stdin=order)["causes"][0]["function"], "Writer.save()")


class Formats(Traces):
    RULES = """rules:
      a-blind-rule: {from: absent, fail: true}
      slow-drop: {from: drop, fail: duration > 50ms}
    """

    def test_causes_come_under_the_findings_and_above_the_unknown(self):
        for form in ("text", "markdown", "html"):
            with self.subTest(form):
                text = self.text(stall(SAVE), "--format", form, rules=self.RULES)
                text = re.sub(r"(?s)<(script|style).*?</\1>", "", text)
                places = [text.index(word) for word in ("slow-drop", "Writer.save", "a-blind-rule")]
                self.assertEqual(places, sorted(places))

    def test_every_format_has_the_function_and_its_line(self):
        for form in ("text", "markdown", "html", "junit", "github"):
            with self.subTest(form):
                text = self.text(stall(SAVE), "--format", form, rules=self.RULES)
                self.assertIn("Writer.save", text)
                self.assertIn("Writer.swift:40", text)

    def test_github_lands_on_the_source_if_it_is_under_the_working_directory(self):
        self.write("Sources/Writer.swift", "")
        for folder, lands in [(self.folder, True), (f"{self.folder}2", False), ("/else", False)]:
            frame = Frame("Writer.save()", traces.APP, f"{folder}/Sources/Writer.swift", 40)
            text = self.text(stall([*DROP, frame]), "--format", "github", rules=self.RULES)
            (error,) = re.findall(r"^::error (.*?)::", text, re.M)
            self.assertEqual("file=Sources/Writer.swift,line=40" in error, lands, error)
            self.assertEqual("Writer.swift" in error, lands, error)

    def test_symbols_stay_text(self):
        name = 'Box<img src=x>.f(a|b) & "</script>" ]]> [x](y)\n::error::no'
        trace = stall([*DROP, Frame(name, traces.APP, "/a/<img>.swift", 3), *CALLS["cpu"]])
        found = {
            form: self.text(trace, "--format", form, rules=self.RULES)
            for form in ("html", "markdown", "junit", "github")
        }
        self.assertNotIn("<img", re.sub(r"(?s)<script.*?</script>", "", found["html"]))
        self.assertNotIn('"</script>', found["html"])
        self.assertNotRegex(re.sub(r"`.*?`", "", found["markdown"]), r"(?<!\\)<img|a\|b|\[x\]\(y\)")
        self.assertEqual(list(ElementTree.fromstring(found["junit"]).iter("img")), [])
        self.assertNotRegex(found["github"], r"(?m)^\s*::error::no")

    @needs("jsonschema")
    def test_the_json_report_fits_its_schema(self):
        trace = stall(SAVE)
        trace.run(400, 30, *([*EVENT, app(f"{name}.draw()")] for name in "ABC"))
        trace.interval("drop", 300, 100)
        trace.interval("drop", 400, 30)
        report = self.report(*self.files(trace), rules=EVERY_ROW)
        self.assertEqual(len(report["causes"]), 3)
        schema = ROOT / "schemas/report.schema.json"
        self.assertIn("causes", json.loads(schema.read_text())["properties"])
        self.write("report.json", json.dumps(report))
        done = self.shell(f"jsonschema -i report.json {shlex.quote(str(schema))}", check=False)
        self.assertEqual(done.returncode, 0, done.stderr)


class Demo(Case):
    def test_its_inputs_are_what_the_builder_writes(self):
        for name, build in traces.DEMO.items():
            self.assertEqual((FIXTURES / "demo" / name).read_text("utf-8"), build(), name)

    @needs("make")
    def test_it_shows_the_hang_its_line_the_holder_and_the_page_on_one_screen(self):
        (recipe,) = re.findall(r"^demo:.*\n((?:\t.*\n)+)", (ROOT / "Makefile.am").read_text(), re.M)
        self.write("Makefile", f"srcdir={ROOT}\nabs_builddir={self.folder}/bin\ndemo:\n{recipe}")
        text = self.shell("MAKEFLAGS= make -s demo 2>&1").stdout
        self.assertLessEqual(sum(len(row) // 100 + 1 for row in text.splitlines()), 24)
        self.assertRegex(text, r"(?s)synthetic.*CAUSE +hang .*Index\.lookup\(_:\)  Index\.swift:62")
        self.assertIn("likely held by Index.rebuild()  Index.swift:171", text)
        self.assertNotIn("Thumbnails", text)
        self.assertNotIn("UNKNOWN", text)
        self.assertTrue(text.endswith(f"{self.folder}/bin/demo.html\n"), text)
        self.assertIn("Index.rebuild()", self.read("bin/demo.html"))
