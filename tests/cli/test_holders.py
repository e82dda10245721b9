"""What each kind of output says of the threads that a stall waits for. The stacks are synthetic,
and test_scenes.py checks who is named."""
import html
import json
import re

import traces
from scenes import (
    BUSY,
    FOR_MAIN,
    FOR_PROCESS,
    THREAD,
    WAITS,
    Actor,
    SceneCase,
    dispatch,
    export,
    functions,
    owned_by,
    sample,
    spindump,
    text_of,
    worker,
)
from support import line, now, pair
from traces import EVENT, IDLE, PARKED, PORT_WAIT, RUN_LOOP, app, kernel, system

TAP = app("Screen.tap()", 31)
LOOKUP = app("Index.lookup(_:)", 62)
REBUILD = app("Index.rebuild()", 140)
TOKENIZE = app("Index.tokenize()", 171)
WAITER = Actor([*EVENT, TAP, LOOKUP, *WAITS["queue"]])
HOLDER = worker(REBUILD, TOKENIZE, *BUSY, queue="com.example.index", number=0x51)
POOL = [worker(app("Shell.output(of:)", 22), *kernel("read"))] * 64


class Waits(SceneCase):
    def cause_of(self, *actors):
        return self.report(self.write("input.txt", sample(actors)), command="stacks")["cause"]

    def test_a_loop_that_a_click_spins_is_no_wait_for_the_user(self):
        click = system("AppKit", "-[NSButtonCell trackMouse:inRect:ofView:untilMouseUp:]")
        action = [*system("AppKit", "-[NSControl sendAction:to:]"), LOOKUP]
        launching = [*traces.launch()[:5], *system("AppKit", "-[NSApplication finishLaunching]")]
        for above, activity, function in [
            ([*EVENT, TAP, *click], "modal", TAP),
            ([*EVENT, TAP, *click, *action], None, LOOKUP),
            ([*launching, LOOKUP], None, LOOKUP),
        ]:
            cause = self.cause_of(Actor([*above, *RUN_LOOP, *PORT_WAIT]))
            self.assertEqual((cause["activity"], cause["function"]), (activity, function.function))

    def test_a_parked_consumer_is_not_the_likely_holder_of_a_semaphore(self):
        waiter = Actor([*EVENT, LOOKUP, *WAITS["semaphore"]])
        cause = self.cause_of(waiter, Actor([*THREAD, REBUILD, *WAITS["condition"]]))
        self.assertEqual([each["certainty"] for each in cause["waitsFor"]], ["possible"])

    def test_a_spinner_that_draws_in_every_other_sample_does_not_lead(self):
        trace = traces.Trace()
        trace.interval("fetch", 0, 400)
        trace.run(0, 1, [*EVENT, TAP])
        for ms in range(2, 400, 2):
            trace.run(ms, 1, [*EVENT, app("Spinner.draw()")])
        trace.run(10, 380, [*traces.QUEUE, TOKENIZE], thread=traces.WORKER)
        (cause,) = self.report(self.write("trace.xml", text_of(trace)))["causes"]
        self.assertEqual(cause["function"], TOKENIZE.function)


class Steps(SceneCase):
    def text(self, report):
        return self.spwatch("stacks", self.write("input.txt", report), status=None).stdout

    def test_the_kernels_owner_has_every_key(self):
        report = spindump([WAITER._replace(blocked_by=owned_by(0x51)), HOLDER])
        (holder,) = self.stacks(report)["cause"]["waitsFor"]
        expected = {
            "process": "App",
            "queue": HOLDER.queue,
            "function": TOKENIZE.function,
            "file": "Index.swift",
            "line": 171,
            "class": "cpu",
            "certainty": "certain",
        }
        self.assertEqual({key: holder[key] for key in expected}, expected)
        self.assertIn("0x51", holder["thread"])
        self.assertIn("certainly held by Index.tokenize()  Index.swift:171", self.text(report))

    def test_an_owner_that_the_report_lacks_is_named_by_its_process(self):
        owner = "turnstile waiting for WindowServer [389]"
        report = spindump([Actor([*EVENT, LOOKUP, *FOR_PROCESS], blocked_by=owner), HOLDER])
        (holder,) = self.stacks(report)["cause"]["waitsFor"]
        self.assertEqual((holder["process"], holder["function"]), ("WindowServer", None))

    def test_a_holder_with_none_of_the_apps_code_is_named_below_its_entry(self):
        holder = worker(*system("CoreData", "-[NSSQLCore save]", "-[NSSQLCore row]"), number=0x51)
        report = spindump([WAITER._replace(blocked_by=owned_by(0x51)), holder])
        self.assertEqual(functions(self.stacks(report)["cause"]["waitsFor"]), ["-[NSSQLCore save]"])

    def test_the_next_step_is_the_end_of_a_chain(self):
        middle = worker(app("Cache.get()"), *WAITS["mutex"], number=0x50, blocked_by=owned_by(0x51))
        text = self.text(spindump([WAITER._replace(blocked_by=owned_by(0x50)), middle, HOLDER]))
        self.assertRegex(text, r"held by Cache.get.*\n.*in turn by Index.tokenize")
        self.assertIn("look at Index.tokenize()", text)

    def test_a_likely_holder_and_a_deadlock_are_hedged(self):
        self.assertIn(
            "likely held by Index.tokenize()  Index.swift:171, on queue com.example.index (cpu)",
            self.text(sample([WAITER, HOLDER])),
        )
        text = self.text(sample([WAITER, worker(REBUILD, *FOR_MAIN), worker(TAP, *FOR_MAIN)]))
        self.assertIn("likely a deadlock with Index.rebuild()", text)

    def test_a_thread_that_waits_for_itself_says_how_it_came_back(self):
        back = system("AppKit", "-[NSWindow orderOut:]")
        text = self.text(sample([Actor([*EVENT, LOOKUP, *back, LOOKUP, *WAITS["mutex"]])]))
        self.assertRegex(
            text, r"likely .*waiting for itself, re-entered through -\[NSWindow orderOut"
        )

    def test_a_closure_is_not_its_parent(self):
        closure = LOOKUP._replace(function=f"closure #1 in {LOOKUP.function}")
        stack = [*EVENT, LOOKUP, *dispatch("_dispatch_client_callout"), closure, *WAITS["mutex"]]
        cause = self.cause([Actor(stack)])
        self.assertEqual((cause["waitsFor"], cause["deadlock"]), ([], False))

    def test_a_nested_run_loop_can_wait_for_a_full_pool(self):
        cause = self.cause([Actor([*EVENT, LOOKUP, *RUN_LOOP, *PORT_WAIT]), *POOL])
        self.assertEqual(
            [(each["function"], each["threads"]) for each in cause["waitsFor"]],
            [("Shell.output(of:)", 64)],
        )

    def test_a_full_pool_is_noted_when_nothing_waits_for_it(self):
        note = "pool is full: 64 threads in Shell.output(of:)"
        for main in (Actor([*EVENT, LOOKUP, *BUSY]), Actor(IDLE)):
            self.assertIn(note, self.text(sample([main, *POOL])))
            self.assertNotIn("pool", self.text(sample([main, *POOL[1:], Actor(PARKED)])))
        busy = self.write("a.xml", export([Actor([*EVENT, LOOKUP, *BUSY]), *POOL]))
        self.assertIn(note, self.spwatch("report", "--slow", "100ms", busy).stdout)

    def test_workers_that_take_turns_do_not_fill_the_pool(self):
        trace = traces.Trace(period=10)
        trace.hang(0, 1000)
        trace.run(0, 20, [*EVENT, LOOKUP, *BUSY])
        for number in range(100):
            trace.run(number * 10, 10, POOL[0].stack, thread=traces.Thread(number + 1, "worker"))
        (cause,) = self.causes(text_of(trace))
        self.assertEqual(cause["fullPool"], [])

    def test_guesses_are_those_that_share_code_and_then_those_that_wait(self):
        others = [
            worker(app("Mail.fetch()"), *BUSY),
            Actor(PARKED),
            worker(app("Clock.tick()"), *FOR_MAIN),
            worker(app("Log.append()"), *WAITS["mutex"]),
            worker(app("Screen.prefetch()"), *BUSY),
        ]
        guesses = self.cause([WAITER, *others])["waitsFor"]
        self.assertEqual(functions(guesses), ["Screen.prefetch()", "Clock.tick()", "Log.append()"])
        self.assertEqual({each["certainty"] for each in guesses}, {"possible"})
        self.assertIn("look at Index.lookup(_:)", self.spwatch("stacks", "input.txt").stdout)

    def test_a_wait_that_shows_only_the_system_call_may_be_of_any_kind_that_ends_in_it(self):
        for own, other, certainty in [
            ("bare", "group", "possible"),
            ("group", "bare", "possible"),
            ("bare", "semaphore", "likely"),
        ]:
            actors = [Actor([*EVENT, LOOKUP, *WAITS[own]]), worker(REBUILD, *WAITS[other])]
            self.assertEqual(self.cause(actors)["waitsFor"][0]["certainty"], certainty, own)


class Outputs(SceneCase):
    def sampled(self, actors, *words):
        """The words of a `live` that samples these threads at a tick."""
        self.write("s.txt", sample(actors))
        self.stand_in("sample", 'cp s.txt "$5"')
        rules = self.write("catch.yaml", "rules: {catch: {from: tick, sample: 1s}}")
        return ["live", "-r", rules, "--triggers", "always", *words]

    def run_live(self, actors, *words):
        tick = line(0, "tick", start=now())
        return self.spwatch(*self.sampled(actors, *words), stdin=tick, status=None).stdout

    def test_the_page_has_the_holders_stack_beside_the_waiters(self):
        for words in [
            ("report", "--slow", "100ms", self.write("a.xml", export([WAITER, HOLDER]))),
            ("stacks", self.write("a.txt", sample([WAITER, HOLDER]))),
        ]:
            page = html.unescape(self.spwatch(*words, "--format", "html").stdout)
            rows = re.findall(r"<tr.*?</tr>", page, re.S)
            for left, right in [(TAP, REBUILD), (LOOKUP, TOKENIZE)]:
                beside = [row for row in rows if left.function in row and right.function in row]
                self.assertTrue(beside, (words, left))
            self.assertIn("likely holder", page)

    def test_live_shows_the_holder(self):
        self.assertIn("likely held by Index.tokenize()", self.run_live([WAITER, HOLDER]))

    def test_a_recording_keeps_the_cause_whole(self):
        back = system("AppKit", "-[NSWindow orderOut:]")
        for number, actors in enumerate(
            [
                [WAITER, HOLDER],
                [WAITER, worker(REBUILD, *FOR_MAIN)],
                [WAITER, *POOL],
                [Actor([*EVENT, LOOKUP, *back, LOOKUP, *WAITS["mutex"]])],
            ]
        ):
            kept = f"kept{number}"
            live = json.loads(self.run_live(actors, "--record", kept, "--format", "json"))
            later = self.report(kept)
            self.assertIn('"certainty": "likely"', json.dumps(live["actions"]))
            for key in ("actions", "causes", "next"):
                self.assertEqual(later[key], live[key], key)

    def test_a_slow_interval_has_its_holder_live_and_in_the_recording(self):
        self.write("s.txt", sample([WAITER, HOLDER], steps=300))
        self.stand_in("sample", 'cp s.txt "$5"')
        rules = "rules: {r: {from: load, at: begin, sample: 3s}, slow: {from: load, warn: true}}"
        words = ["--triggers", "always", "--record", "kept"]
        live = self.report(*words, rules=rules, command="live", stdin=pair(0, 4000, "load"))
        (cause,) = live["causes"]
        self.assertEqual(functions(cause["waitsFor"]), [TOKENIZE.function])
        later = json.dumps(self.report("kept")["causes"]).replace("kept/input.log.gz", "stdin")
        self.assertEqual(json.loads(later), [cause])
        text = self.spwatch("report", "kept", status=None).stdout
        self.assertIn("likely held by Index.tokenize()  Index.swift:171, on queue", text)

    def check_hidden(self, run, formats):
        for form in formats:
            self.assertNotIn("zq", run("--format", form, "--redact"), form)
        self.assertIn("zq", run("--format", "json"))
        self.assertIn(TOKENIZE.function, run("--format", "json", "--redact"))

    def test_redact_hides_the_holders_queue_and_thread(self):
        formats = ("text", "json", "markdown", "junit", "github", "html")

        def runs(*first):
            return lambda *words: self.spwatch(*first, *words, status=None).stdout

        named = Actor([*THREAD, TOKENIZE, *BUSY], name="zqthread")
        for number, holder in enumerate([HOLDER._replace(queue="zqqueue"), named]):
            actors = [WAITER, holder]
            for report in (sample(actors), spindump(actors)):
                name = self.write("a.txt", report)
                self.check_hidden(runs("stacks", name), ("text", "json", "folded", "html"))
            self.check_hidden(lambda *words, a=actors: self.run_live(a, *words), ("text", "ndjson"))
            self.run_live(actors, "--record", f"kept{number}")
            self.check_hidden(runs("report", f"kept{number}"), formats)
        name = self.write("a.xml", export([WAITER, named]))
        self.check_hidden(runs("report", "--slow", "100ms", name), formats)
