"""How a stall is explained, on synthetic stacks: whose code it is, the path, the activity, and how
sure that is. test_holders.py has the threads that are waited for."""
import re

import traces
from scenes import (
    BUSY,
    FOR_PROCESS,
    FORMS,
    WAITS,
    Actor,
    SceneCase,
    embedded,
    functions,
    packaged,
    spindump,
    text_of,
    worker,
)
from support import values
from traces import APP, CALLS, EVENT, IDLE, PORT_WAIT, QUEUE, RUN_LOOP, Frame, app, kernel, system

TAP = app("Screen.tap()", 31)
LOAD = app("Library.load()", 70)
READ = kernel("read")
KEYCHAIN = [*system("Security", "SecItemCopyMatching"), *FOR_PROCESS]
ALERT = system("AppKit", "-[NSAlert runModal]", "-[NSApplication runModalForWindow:]")


def on_main(*stack):
    return [Actor([*EVENT, *stack])]


def path(cause):
    return [(frame["function"], frame["kind"]) for frame in cause["path"]]


def hangs(*stacks, length=400):
    """A hang for each stack."""
    trace = traces.Trace(period=5)
    for number, stack in enumerate(stacks):
        trace.hang(1000 * number, length)
        trace.run(1000 * number, length, [*EVENT, *stack])
    return text_of(trace)


class WhoseCode(SceneCase):
    def culprit(self, *stack, words=(), **more):
        return self.cause(on_main(*stack), *words, **more)["function"]

    def test_a_package_or_a_lock_helper_leaves_the_blame_with_each_caller(self):
        callers = [app("Notes.all()"), app("Search.run(_:)"), app("Tags.counts()")]
        for shared in (packaged("Rows", "Statement.step()"), app("Locked.withLock<A>(_:)")):
            causes = self.causes(hangs(*([TAP, each, shared, *BUSY] for each in callers)))
            self.assertCountEqual(functions(causes), [each.function for each in callers])

    def test_an_embedded_library_is_passed_through_in_every_form(self):
        library = [embedded("Codec", "codec_set_option"), embedded("Codec", "codec_lock")]
        for form in FORMS:
            cause = self.cause(on_main(LOAD, *library, *WAITS["mutex"]), form=form)
            self.assertEqual(
                path(cause)[:2], [(LOAD.function, "app"), ("codec_set_option", "library")], form
            )

    def test_each_folder_of_dependencies(self):
        for folder in ("SourcePackages/checkouts", "Pods", ".cargo/registry/src/index"):
            frame = Frame("Rows.step()", APP, f"/Users/dev/{folder}/Rows/Rows.swift", 3)
            self.assertEqual(self.culprit(LOAD, frame, *READ), LOAD.function, folder)

    def test_a_runtime_that_is_linked_into_the_app(self):
        names = ["app::net::status", "tokio::runtime::Runtime::block_on", "std::thread::park"]
        frames = [Frame(name, APP) for name in names]
        self.assertEqual(self.culprit(*frames, *WAITS["condition"]), names[0])

    def test_what_the_compiler_made_is_never_named(self):
        made = "/<compiler-generated>"
        for frame in [
            Frame("Book.init(from:)", APP, made),
            Frame("static Book.__derived_struct_equals(_:_:)", APP),
            Frame("Model.books.setter", APP, "/tmp/@__swiftmacro_3App5ModelC5books.swift", 4),
            Frame("protocol witness for Decodable.init(from:) in conformance Book", APP),
            Frame("thunk for @escaping () -> ()", APP),
            Frame("DYLD-STUB$$sin", APP),
        ]:
            for form in ("sample", "export"):
                cause = self.cause(on_main(LOAD, frame, *BUSY), form=form)
                self.assertEqual((cause["function"], cause["line"]), (LOAD.function, 70), frame)

    def test_a_hook_and_what_started_the_loop_are_not_to_blame(self):
        hook = embedded("Metrics", "-[UIApplication(Metrics) swizzled_sendEvent:]")
        started = [EVENT[0], EVENT[1], app("Launcher.run()"), *EVENT[3:]]
        for stack in ([*EVENT, hook], started):
            actors = [Actor([*stack, *CALLS["layout"]])]
            cause = self.cause(actors)
            self.assertEqual((cause["function"], cause["class"]), (None, "layout"))
            self.assertEqual(path(cause), [(each.function, "system") for each in CALLS["layout"]])
            text = self.spwatch("stacks", "input.txt").stdout
            self.assertIn("none of the app's code is to blame", text)

    def test_a_library_is_the_culprit_when_none_of_the_app_is_there(self):
        actors = [*on_main(packaged("Rows", "Pool.trim()"), *BUSY), worker(LOAD, *BUSY)]
        self.assertEqual(path(self.cause(actors))[0], ("Pool.trim()", "library"))

    def test_a_hidden_volume_is_the_systems(self):
        frame = Frame("Widget.draw()", traces.Image("/Volumes/*/Widgets.framework/Widgets"))
        self.assertEqual(
            path(self.cause(on_main(LOAD, frame))),
            [(LOAD.function, "app"), (frame.function, "system")],
        )

    def test_a_rule_file_says_whose_code_it_is_by_symbol_image_or_path(self):
        vendored = Frame("Zip.inflate()", APP, "/Users/dev/App/Vendor/Zip.swift", 9)
        kit = embedded("Kit", "Kit.work()")
        helper = app("Locked.withLock<A>(_:)")
        hook = app("Window.swizzledLayout()")
        for frame, code, usual, said in [
            (vendored, "library: [/Vendor/]", vendored, LOAD),
            (vendored, "library: ['^Zip\\.']", vendored, LOAD),
            (kit, "app: [^Kit$]", LOAD, kit),
            (helper, "app: [^Locked]", LOAD, helper),
            (hook, "app: [^Window]", LOAD, hook),
        ]:
            self.assertEqual(self.culprit(LOAD, frame, *BUSY), usual.function)
            rules = f"code: {{{code}}}"
            self.assertEqual(self.culprit(LOAD, frame, *BUSY, rules=rules), said.function, code)

    def test_app_names_an_image(self):
        stack = [LOAD, embedded("Kit", "Kit.work()"), embedded("Codec", "codec_run"), *BUSY]
        for form in FORMS:
            self.assertEqual(self.culprit(*stack, words=["--app", "Kit"], form=form), "Kit.work()")

    def test_with_no_function_at_half_the_nearest_three_are_listed(self):
        counts = {"A.run()": 40, "B.run()": 30, "C.run()": 20, "D.run()": 10}
        report = traces.sample_report([(n, [*EVENT, app(name)]) for name, n in counts.items()])
        cause = self.stacks(report)["cause"]
        self.assertEqual((cause["function"], functions(cause["nearest"])), (None, [*counts][:3]))


class Path(SceneCase):
    def test_it_has_the_entry_two_callers_the_culprit_and_what_that_called(self):
        callers = [app(f"Step{number}.run()") for number in range(4)]
        library = [packaged("Vault", "Vault.get(_:)"), packaged("Vault", "Query.run()")]
        below = [*system("Foundation", "-[NSURLCredentialStorage allCredentials]"), *KEYCHAIN]
        cause = self.cause(on_main(TAP, *callers, LOAD, *library, *below))
        self.assertEqual(
            path(cause),
            [(each.function, "app") for each in (TAP, *callers[2:], LOAD)]
            + [("Vault.get(_:)", "library")]
            + [(each.function, "system") for each in below[:2]],
        )
        self.assertEqual(
            cause["path"][0],
            {"function": TAP.function, "image": "App", "file": TAP.file, "line": 31, "kind": "app"},
        )

    def test_with_no_culprit_it_has_at_most_eight_of_the_systems_frames(self):
        names = [f"-[NSView step{number}]" for number in range(20)]
        cause = self.cause(on_main(*system("AppKit", *names)))
        self.assertEqual(functions(cause["path"]), names[:2] + names[-6:])

    def test_several_callers_are_listed_with_their_shares(self):
        timer = app("Clock.tick()", 5)
        counts = [(60, [*EVENT, TAP, LOAD, *READ]), (40, [*EVENT, timer, LOAD, *READ])]
        callers = self.stacks(traces.sample_report(counts))["cause"]["callers"]
        self.assertEqual(
            [(each["function"], each["line"], each["share"]) for each in callers],
            [(TAP.function, 31, 0.6), (timer.function, 5, 0.4)],
        )
        self.assertRegex(self.spwatch("stacks", "input.txt").stdout, r"tap.* 60 %.*tick.* 40 %")


class Doing(SceneCase):
    def test_the_class_is_looked_for_below_the_culprit_and_then_above(self):
        for stack, expected in [
            ([*CALLS["swiftui"], LOAD, *CALLS["database"]], "database"),
            ([*CALLS["swiftui"], LOAD, *BUSY], "swiftui"),
            ([LOAD, *BUSY], "cpu"),
            *(([LOAD, *wait], "locks") for wait in WAITS.values()),
        ]:
            self.assertEqual(self.cause(on_main(*stack))["class"], expected, stack[-1])

    def test_so_is_the_activity(self):
        decoder = system("Foundation", "JSONDecoder.decode<A>(_:from:)")
        hashing = system("libcommonCrypto.dylib", "CC_SHA256")
        for below, expected in [(hashing, "hashing"), (BUSY, "json")]:
            self.assertEqual(self.cause(on_main(*decoder, LOAD, *below))["activity"], expected)
        self.assertIsNone(self.cause(on_main(LOAD, *BUSY))["activity"])

    def test_an_activity_carries_its_advice_into_the_next_step(self):
        report = self.report("--slow", "100ms", self.write("a.xml", hangs([LOAD, *KEYCHAIN])))
        (cause,) = report["causes"]
        self.assertEqual((cause["class"], cause["activity"]), ("ipc", "keychain"))
        self.assertRegex(report["next"], r"Library.load\(\).*keychain off the main thread")

    def test_a_dialog_is_no_stall_but_work_under_it_is(self):
        waiting = [*on_main(TAP, *ALERT, *RUN_LOOP, *PORT_WAIT), worker(app("Screen.sync()"))]
        cause = self.cause(waiting)
        self.assertEqual(
            (cause["activity"], cause["waitingFor"], cause["waitsFor"]), ("modal", "the user", [])
        )
        self.assertIn("no stall", self.spwatch("stacks", "input.txt").stdout)
        cause = self.cause(on_main(TAP, *ALERT, *RUN_LOOP, *traces.SERVICING, LOAD, *READ))
        self.assertEqual((cause["function"], cause["activity"]), (LOAD.function, None))

    def test_rules_see_the_activity_and_the_certainty(self):
        rules = """rules:
          r: {from: hang, warn: cause.activity == "keychain", show: {sure: cause.certainty}}"""
        name = self.write("a.xml", hangs([LOAD, *KEYCHAIN], [LOAD, *BUSY]))
        self.assertEqual(values(self.report(name, rules=rules), "r"), [{"sure": "certain"}])


def interval(length=1000):
    trace = traces.Trace(period=5)
    trace.interval("load", 100, length)
    trace.run(0, 50, [*EVENT, *BUSY])
    trace.run(150 + length, 50, [*EVENT, *BUSY])
    return trace


def awaited():
    trace = interval()
    trace.run(100, 10, [*EVENT, TAP, *BUSY])
    trace.run(200, 400, [*EVENT, app("Spinner.draw()"), *BUSY])
    trace.run(150, 900, [*QUEUE, LOAD, *BUSY], thread=traces.WORKER)
    trace.run(150, 200, [app("Small.job()")], thread=traces.Thread(9, "small"))
    return text_of(trace)


def ended_on_worker(trace):
    """Its last signpost, whose thread is a reference to the first's, gets a thread of its own."""
    tables = trace.files()
    thread = '<thread id="900" fmt="worker (0x102) (App, pid: 7)"><tid id="901">258</tid></thread>'
    tables["os-signpost"] = re.sub(r'<thread ref="\d+"/>', thread, tables["os-signpost"])
    return "".join(tables.values())


class Certainty(SceneCase):
    def test_a_whole_report_is_one_synchronous_interval(self):
        work = [*EVENT, LOAD, *READ]
        for counts, expected in [
            ([(50, work), (50, IDLE)], "certain"),
            ([(5, work)], "certain"),
            ([(4, work)], "likely"),
            ([(49, work), (51, IDLE)], "possible"),
        ]:
            cause = self.stacks(traces.sample_report(counts))["cause"]
            self.assertEqual(cause["certainty"], expected, counts[0][0])
            text = self.spwatch("stacks", "input.txt", status=None).stdout
            for word in ("likely", "possible"):
                self.assertEqual(word in text, word == expected, text)

    def test_the_word_travels_with_the_cause(self):
        for text, word in [(hangs([LOAD, *READ]), "certain"), (awaited(), "possible")]:
            words = ["--slow", "100ms", self.write("a.xml", text)]
            report = self.report(*words)
            self.assertEqual(report["causes"][0]["certainty"], word)
            self.assertEqual("only possible" in report["next"], word == "possible")
            for form in ("text", "markdown", "github", "junit", "html"):
                out = self.spwatch("report", "--format", form, *words).stdout
                self.assertIn("Library.load()", out, form)
                is_hedged = "only possible" in out or "possible" in out.split("Library.load")[0]
                self.assertEqual(is_hedged, word == "possible", form)

    def test_others_have_a_quarter_of_the_time(self):
        (cause,) = self.causes(awaited())
        self.assertEqual((cause["function"], cause["thread"]), (LOAD.function, "other"))
        self.assertEqual(
            [(each["function"], each["thread"], each["functionMs"]) for each in cause["others"]],
            [("Spinner.draw()", "main", 400)],
        )

    def test_an_interval_that_ends_on_another_thread_is_asynchronous_if_main_rested(self):
        for busy, expected in [(700, "possible"), (1000, "certain")]:
            trace = interval()
            trace.run(100, busy, [*EVENT, LOAD, *BUSY])
            (cause,) = self.causes(ended_on_worker(trace))
            self.assertEqual(cause["certainty"], expected)

    def test_idle_gaps_are_not_charged_to_the_last_sample(self):
        trace = interval(2000)
        for start in range(100, 2100, 250):
            trace.run(start, 30, [*EVENT, app("Spinner.tick()"), *BUSY])
        (cause,) = self.causes(text_of(trace))
        self.assertEqual((cause["class"], cause["function"]), ("waiting", None))

    def test_work_before_a_long_wait_is_still_told(self):
        trace = interval(4000)
        trace.run(100, 1500, [*EVENT, LOAD, *BUSY])
        (cause,) = self.causes(text_of(trace))
        told = [(each["function"], each["functionMs"]) for each in (cause, *cause["others"])]
        self.assertIn((LOAD.function, 1500), told)
        self.assertEqual(cause["certainty"], "possible")

    def test_with_nothing_to_do_there_is_no_next_step(self):
        self.assertIsNone(self.report(self.write("a.xml", text_of(interval(10))))["next"])


class Processes(SceneCase):
    ACTORS = [
        Actor(IDLE, process=("accountsd", 3)),
        Actor([*EVENT, LOAD, *READ]),
        Actor(IDLE, process=("Finder", 11)),
    ]

    def test_the_one_that_the_report_is_about_or_else_the_least_idle(self):
        for about, name, pid in [("", "App", 7), ("Finder", "Finder", 11)]:
            found = self.stacks(spindump(self.ACTORS, about=about))
            self.assertEqual(found["process"], {"name": name, "pid": pid, "others": 2})
            text = self.spwatch("stacks", "input.txt", status=None).stdout
            self.assertRegex(text, rf"{name} \[{pid}\].* 2 others")

    def test_stacks_and_report_give_the_same_cause(self):
        text = hangs([TAP, LOAD, *KEYCHAIN])
        cause = self.stacks(text)["cause"]
        (reported,) = self.causes(text)
        self.assertEqual(cause["function"], LOAD.function)
        self.assertEqual(cause, {key: reported[key] for key in cause})
