"""`spwatch stacks`, on synthetic reports and exports whose answers are known by construction."""
import gzip
import re

import traces
from support import FIXTURES, Case, by_name, pair
from traces import CALLS, EVENT, IDLE, QUEUE, WORKER, Frame, Image, Process, Thread, Trace, app
from traces import sample_report, spindump

DROP = [*EVENT, app("Board.drop()", 12)]
SAVE = [*DROP, app("Writer.save()", 40), *CALLS["file-io"]]
SORT = [*DROP, app("Cards.sort()", 7)]
LOCK = [*DROP, app("Cache.read()", 31), *CALLS["locks"]]
LOAD = [*QUEUE, app("Loader.load()", 21)]
POST = Image("/Applications/Post.app/Contents/MacOS/Post")
FETCH = [*traces.launch(POST), *traces.SERVICING, app("Inbox.fetch()", 3, POST)]


def summary(found):
    return found["verdict"], found["main"]["samples"], (found["culprit"] or {}).get("function")


def export(*counts, **options):
    trace, start = Trace(**options), 0
    for count, stack in counts:
        trace.run(start, count, stack)
        start += count
    return trace


class Stacks(Case):
    def stacks(self, text, *words, **more):
        return self.report(*words, self.write("input.txt", text), command="stacks", **more)

    def text(self, text, *words):
        done = self.spwatch("stacks", *words, self.write("input.txt", text), status=None)
        return done.stdout + done.stderr

    def in_each_format(self, *counts):
        texts = {
            "sample": sample_report(counts),
            "sample without paths": sample_report(counts, paths=False),
            "heavy": spindump(Process("App", 7, [counts])),
            "timeline": spindump(Process("App", 7, [counts]), timeline=True, about="App"),
            **{shape: export(*counts, shape=shape).profile() for shape in traces.SHAPES[:3]},
        }
        return [(name, self.stacks(text)) for name, text in texts.items()]


class Model(Stacks):
    def test_every_format_gives_the_same_answer(self):
        for name, found in self.in_each_format((20, IDLE), (20, SORT), (60, SAVE)):
            with self.subTest(name):
                self.assertEqual(
                    [found[key] for key in ("verdict", "main", "complete", "blockedBy")],
                    ["file-io", {"samples": 100, "idle": 20}, True, None],
                )
                self.assertRegex(found["culprit"].pop("file"), r"(^|/)Writer\.swift$")
                self.assertIn(found["culprit"].pop("share"), (0.6, 0.75))
                self.assertEqual(
                    found["culprit"],
                    dict(function="Writer.save()", image="App", line=40, call="fsync", samples=60),
                )
                functions = by_name(found["functions"], "function")
                self.assertEqual(
                    [
                        [functions[function][key] for key in ("app", "self", "total")]
                        for function in ("Board.drop()", "Cards.sort()", "fsync")
                    ],
                    [[True, 0, 80], [True, 20, 20], [False, 60, 60]],
                )

    def test_each_class(self):
        for kind, calls in CALLS.items():
            with self.subTest(kind):
                counts = [(50, [*DROP, *calls])]
                for text in (sample_report(counts), spindump(Process("App", 7, [counts]))):
                    found = self.stacks(text)
                    self.assertEqual(summary(found), (kind, 50, "Board.drop()"))
                    self.assertEqual(found["culprit"]["call"], calls[0].function)

    def test_a_recursive_function_counts_once_over_all_its_lines(self):
        walk = [*DROP, app("Tree.walk()", 5), app("Tree.walk()", 6), app("Tree.walk()", 6)]
        for name, found in self.in_each_format((30, walk), (10, walk[:-1])):
            (function,) = [each for each in found["functions"] if each["function"] == "Tree.walk()"]
            self.assertEqual((function["self"], function["total"], function["line"]), (40, 40, 6))

    def test_a_frame_with_no_symbol_has_one_name(self):
        frame = app("Secret.work()")._replace(symbol=False)
        for name, found in self.in_each_format((30, [*DROP, frame])):
            self.assertEqual(found["culprit"]["function"], f"App + {frame.offset:#x}", name)

    def test_without_paths_app_code_is_the_process_and_what_has_a_line(self):
        kit = Frame("crunch", Image("/opt/Kit"))
        for frame, paths, words, function in [
            (kit, True, [], "Board.drop()"),
            (kit, False, [], "Board.drop()"),
            (kit._replace(file="kit.c", line=3), False, [], "crunch"),
            (kit._replace(image=traces.APP), False, [], "crunch"),
            (kit, False, ["--app", "Kit"], "crunch"),
            (kit, True, ["--app", "App"], "Board.drop()"),
        ]:
            found = self.stacks(sample_report([(9, [*DROP, frame])], paths=paths), *words)
            self.assertEqual(found["culprit"]["function"], function, (frame, paths, words))

    def test_a_verdict_and_a_culprit_need_five_per_cent(self):
        for busy, verdict, function in [(4, "inconclusive", None), (5, "file-io", "Writer.save()")]:
            found = self.stacks(sample_report([(100 - busy, IDLE), (busy, SAVE)]))
            self.assertEqual(summary(found), (verdict, 100, function))

    def test_a_verdict_needs_half_but_a_culprit_needs_no_verdict(self):
        found = self.stacks(sample_report([(40, SAVE), (30, SORT), (30, LOCK)]))
        self.assertEqual(summary(found), ("inconclusive", 100, "Board.drop()"))
        self.assertTrue(found["reason"])

    def test_a_class_of_other_threads_has_its_own_culprit_and_ignores_waits(self):
        rules = "stacks: {reload: {thread: other, frames: [Loader]}}"
        for stack, verdict, function in [
            (LOAD, "reload", "Loader.load()"),
            ([*LOAD, *CALLS["locks"]], "inconclusive", None),
        ]:
            found = self.stacks(sample_report([(100, IDLE)], [(100, stack)]), rules=rules)
            self.assertEqual(summary(found), (verdict, 100, function))

    def test_a_nested_run_loop_is_not_idle(self):
        modal = [*DROP, *traces.system("AppKit", "-[NSAlert runModal]"), *traces.RUN_LOOP]
        for name, found in self.in_each_format((10, IDLE), (90, [*modal, *traces.PORT_WAIT])):
            self.assertEqual(
                (found["main"]["idle"], found["culprit"]["function"]), (10, "Board.drop()"), name
            )
        text = sample_report([(100, [*DROP, *CALLS["subprocess"]])], paths=False)
        found = self.stacks(text, rules="stacks: {drop: {thread: main, frames: [Board]}}")
        self.assertEqual(summary(found), ("drop", 100, "Board.drop()"))

    def test_a_function_is_not_given_its_classs_count(self):
        update = traces.system("AttributeGraph", "AG::Graph::update_attribute()")
        views = [(30, [*EVENT, app(f"{name}.draw()"), *update]) for name in "AB"]
        text = sample_report([(40, [*EVENT, *CALLS["swiftui"]]), *views])
        found = self.stacks(text)
        self.assertEqual(summary(found), ("swiftui", 100, None))
        self.assertEqual(found["classes"]["swiftui"]["samples"], 100)
        self.assertEqual(
            by_name(found["functions"], "function")["GraphHost.flushTransactions()"]["total"], 40
        )
        self.assertNotRegex(self.text(text), r"flushTransactions\(\) for 100")

    def test_the_text_gives_the_culprit_and_then_the_top_functions(self):
        self.assertRegex(
            self.text(sample_report([(20, SORT), (60, SAVE)])),
            r"(?s)^file-io.*Writer\.save\(\).*Writer\.swift:40.*Cards\.sort\(\)",
        )

    def test_folded_stacks_and_the_flame_graph(self):
        counts = [(20, SORT), (60, [*DROP, app("Box<img src=x>.f()")])]
        for text in (sample_report(counts), export(*counts).profile()):
            folded = self.text(text, "--format", "folded")
            self.assertEqual(sorted(re.findall(r" (\d+)$", folded, re.M)), ["20", "60"])
            page = self.text(text, "--format", "html")
            self.assertIn("Cards.sort()", page)
            self.assertNotIn("<img", re.sub(r"(?s)<script.*?</script>", "", page))


class Inputs(Stacks):
    def test_many_inputs_add_up_named_or_joined(self):
        texts = [
            sample_report([(30, SAVE)]),
            spindump(Process("App", 7, [[(4, SORT)]])),  # of 10 ms each
            sample_report([(50, SAVE)], pid=8, paths=False),
        ]
        paths = [self.write(f"{number}.txt", text) for number, text in enumerate(texts)]
        paths[0] = self.write("0.txt.gz", gzip.compress(texts[0].encode()))
        for found in (
            self.report(*paths, command="stacks"),
            self.report("-", command="stacks", stdin=texts),
        ):
            self.assertEqual(summary(found), ("file-io", 84, "Writer.save()"))
            self.assertEqual((found["culprit"]["samples"], found["complete"]), (80, True))

    def test_a_report_and_an_export_add_up(self):
        path = self.write("profile.xml", export((30, SAVE)).profile())
        self.assertEqual(self.stacks(sample_report([(50, SAVE)]), path)["culprit"]["samples"], 80)

    def test_a_recording_is_the_sum_of_its_samples(self):
        recording = FIXTURES / "frozen/recording"
        texts = [path.read_text() for path in recording.glob("samples/*")]
        total = sum(int(re.search(r"(\d+) Thread_.*main-thread", text)[1]) for text in texts)
        self.assertEqual(self.report(recording, command="stacks")["main"]["samples"], total)

    def test_a_cut_report_says_so(self):
        whole = sample_report([(100, SAVE)])
        dump = spindump(Process("App", 7, [[(100, SAVE)]]))
        profile = export((100, SAVE)).profile()
        cut = whole[: whole.rindex("\n", 0, whole.index("fsync")) + 1]
        for name, text in {
            "sample": cut,
            "before a whole one": cut + whole,
            "spindump, in a line": dump[: dump.index("fsync") + 3],
            "export": profile[:-200],
        }.items():
            with self.subTest(name):
                self.assertFalse(self.stacks(text)["complete"])
                self.assertRegex(self.text(text), "cut|damaged")
        self.assertNotRegex(self.text(whole), r"\bcut\b")

    def test_during_keeps_the_samples_inside(self):
        trace = export((100, SORT), (30, SAVE), (100, SORT))
        trace.run(100, 30, LOAD, thread=WORKER)
        log = self.write("app.log", pair(100, 30, "logged"))
        trace.interval("drop", 100, 20)
        trace.interval("drop", 110, 20)  # an overlap counts once
        trace.interval("sort", 0, 100)
        paths = [self.write(f"{name}.xml", text) for name, text in trace.files().items()]
        for words in (["--during", "drop"], ["--during", "logged", log]):
            found = self.report(*words, *paths, command="stacks")
            self.assertEqual(summary(found), ("file-io", 30, "Writer.save()"))
        self.assertEqual(self.report(*paths, command="stacks")["main"]["samples"], 230)
        done = self.spwatch("stacks", "--during", "dorp", *paths, status=2)
        self.assertIn("dorp", done.stderr)

    def test_during_does_not_blame_the_edges_of_a_wait(self):
        for ran, expected in [(49, ("inconclusive", 49, None)), (50, ("cpu", 50, "Cards.sort()"))]:
            trace = export((100 + ran, SORT))
            trace.run(200, 100, SORT)
            trace.interval("drop", 100, 100)
            paths = [self.write(f"{name}.xml", text) for name, text in trace.files().items()]
            found = self.report("--during", "drop", *paths, command="stacks")
            self.assertEqual(summary(found), expected)
            self.assertEqual("only 49 ms of the intervals' 100 ms" in found["reason"], ran == 49)

    def test_during_refuses_a_report(self):
        path = self.write("sample.txt", sample_report([(9, SAVE)]))
        self.assertIn("--during", self.spwatch("stacks", "--during", "a", path, status=2).stderr)

    def test_an_export_gives_its_busiest_process_with_app_code(self):
        trace = export((30, SAVE))
        trace.run(0, 50, FETCH, thread=Thread(0x901, "Main Thread", "Post", 9))
        daemon = [*traces.system("dyld", "start"), *CALLS["cpu"]]
        trace.run(0, 90, daemon, thread=Thread(0x301, "Main Thread", "daemon", 3))
        for words, count in [([], 50), (["--process", "App"], 30), (["--process", "3"], 90)]:
            self.assertEqual(self.stacks(trace.profile(), *words)["main"]["samples"], count)
        done = self.spwatch("stacks", "--process", "Nope", "input.txt", status=2)
        self.assertIn("Nope", done.stderr)


class Spindump(Stacks):
    BLOCKER = "turnstile waiting for Post (Beta) [9] thread 0x900 after 2 hops"
    PROCESSES = [
        Process("Post", 9, [[(100, FETCH)]]),
        Process("App", 7, [[(1, SORT), (99, LOCK)], [(100, traces.PARKED)]], BLOCKER),
    ]

    def test_it_gives_the_process_that_it_is_about_or_else_its_first(self):
        for about, words, function in [
            ("", [], "Inbox.fetch()"),
            ("App", [], "Cache.read()"),
            ("App", ["--process", "Post"], "Inbox.fetch()"),
            ("", ["--process", "7"], "Cache.read()"),
        ]:
            found = self.stacks(spindump(*self.PROCESSES, about=about), *words)
            self.assertEqual(summary(found)[1:], (100, function), (about, words))
            self.assertEqual(found["blockedBy"] is None, function == "Inbox.fetch()")

    def test_it_says_what_blocked_the_main_thread(self):
        for timeline in (False, True):
            text = spindump(*self.PROCESSES, timeline=timeline, about="App")
            found = self.stacks(text)
            self.assertEqual((found["verdict"], found["blockedBy"]), ("locks", self.BLOCKER))
            self.assertIn(self.BLOCKER, self.text(text))

    def test_the_main_thread_has_a_block_for_each_queue(self):
        text = spindump(Process("App", 7, [[(20, SORT)], [(80, SAVE)], [(100, LOAD)]]))
        text = text.replace("Thread 0x701", 'Thread 0x700    DispatchQueue "store"(77)')
        for each in (text, text.replace("com.apple.main-thread", "cache")):
            self.assertEqual(summary(self.stacks(each)), ("file-io", 100, "Writer.save()"))

    def test_its_variants(self):
        text = spindump(self.PROCESSES[1], timeline=True)
        for name, variant in {
            "iOS": '{"bug_type":"228","app_name":"App"}\n' + text,
            "10.14": text.replace('"com.apple.main-thread"(1)', "1"),
            "CRLF": text.replace("\n", "\r\n"),
            "unique pid": text.replace("App [7]", "App [7] [unique pid 7007]"),
            "a state": text.replace("  100  start ", "  <thread QoS ui, IO tier 0>\n  100  start "),
            "binary": text + "\nSpindump binary format:\nc3ludGhldGlj\n",
            "no images": text[: text.index("  Binary Images")],
        }.items():
            with self.subTest(name):
                self.assertEqual(summary(self.stacks(variant)), ("locks", 100, "Cache.read()"))
