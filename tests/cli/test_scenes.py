"""Seeded scenes whose truth is known, among innocent threads, in every form of input. Nothing wrong
may be called certain or likely, and what the manual promises must be found."""
import json
import os
import random
import signal
from typing import NamedTuple

import traces
from scenes import (
    BUSY,
    FOR_MAIN,
    FOR_PROCESS,
    FORMS,
    SPINDUMPS,
    THREAD,
    WAITS,
    Actor,
    SceneCase,
    dispatch,
    embedded,
    functions,
    owned_by,
    packaged,
    text_of,
    worker,
)
from scripted import Scripted
from support import INSTRUMENTED, Case
from traces import EVENT, PARKED, PORT_WAIT, QUEUE, RUN_LOOP, app, kernel, system

SEEDS = range(2 if INSTRUMENTED else 6)
LOCKS = ["mutex", "unfair", "queue", "condition"]
TYPES = "Album Badge Cart Deck Entry Feed Gallery Inbox Journal Ledger Map Note Order Photo".split()
ITERATORS = [
    [],
    system("libswiftCore.dylib", "Sequence.forEach(_:)"),
    system("libswiftCore.dylib", "Collection.map<A>(_:)"),
    system("libswiftCore.dylib", "Sequence.compactMap<A>(_:)", "Sequence._compactMap<A>(_:)"),
    system(
        "CoreFoundation",
        "-[__NSArrayM enumerateObjectsWithOptions:usingBlock:]",
        "__NSARRAY_IS_CALLING_OUT_TO_A_BLOCK__",
    ),
    dispatch("dispatch_apply_f", "_dispatch_apply_invoke", "_dispatch_client_callout2"),
]
CALLBACKS = [
    system("AppKit", "-[NSWindow orderOut:]", "-[NSWindow resignKeyWindow]"),
    system("Foundation", "-[NSNotificationCenter postNotificationName:object:userInfo:]"),
    dispatch("_dispatch_lane_barrier_sync_invoke_and_complete", "_dispatch_client_callout"),
]


class Truth(NamedTuple):
    """What `waitsFor` must hold. With no certainty, it may hold only guesses."""

    holders: tuple = ()
    certainty: str = ""
    deadlock: bool = False


class Scene:
    """The main thread waits in `culprit`. Each other type that is drawn is used once."""

    def __init__(self, seed, form):
        self.chance = random.Random(seed)
        self.form = form
        self.types = self.chance.sample(TYPES, len(TYPES))
        self.outer, self.type = self.types.pop(), self.types.pop()
        self.culprit = app(f"{self.type}.read()")
        self.others = []

    def stranger(self):
        return app(f"{self.types.pop()}.work()")

    def work(self):
        return self.chance.choice([BUSY, kernel("read"), FOR_PROCESS, traces.CALLS["sleep"]])

    def waits(self, kinds, below=(), above=None, **more):
        self.kind = self.chance.choice(kinds)
        self.wait = [*below, *WAITS[self.kind]]
        above = self.recursion() if above is None else above
        stack = [*EVENT, app(f"{self.outer}.tap()"), *above, self.culprit, *self.wait]
        self.main = Actor(stack, **more)

    def recursion(self):
        visit = self.stranger()
        closure = visit._replace(function=f"closure #1 in {visit.function}")
        return [visit, *self.chance.choice(ITERATORS), closure] * self.chance.choice([0, 2, 3])

    def add(self, *stack, **more):
        self.others.append(Actor([*self.chance.choice([QUEUE, THREAD]), *stack], **more))

    def actors(self):
        # Where the frames of its kind are missing, another waiter shows only the system call.
        bare = WAITS["bare"] if "ulock" in self.wait[-1].function else self.wait
        innocents = [
            worker(self.stranger(), *BUSY),
            worker(self.stranger(), *kernel("write")),
            worker(self.stranger(), self.culprit, *self.wait),
            worker(self.stranger(), app(f"{self.type}.count()"), *bare),
            worker(self.stranger(), *FOR_MAIN),
            worker(app(f"{self.outer}.prefetch()"), *BUSY),
            Actor(PARKED),
            Actor([*THREAD, app(f"{self.type}.listen()"), *RUN_LOOP, *PORT_WAIT]),
        ]
        others = self.others + self.chance.sample(innocents, self.chance.randint(4, 8))
        self.chance.shuffle(others)
        return [self.main, *others]


def by_type(scene):
    scene.waits(list(WAITS))
    holder = app(f"{scene.type}.rebuild()")._replace(file="/Users/dev/App/Sources/Extras.swift")
    scene.add(scene.stranger(), holder, *scene.work())
    return Truth((holder.function,), "likely")


def by_file(scene):
    scene.waits(list(WAITS))
    scene.add(scene.culprit._replace(function="compactAll()"), *scene.work())
    return Truth(("compactAll()",), "likely")


def by_dependency(scene):
    has_folders = scene.form not in SPINDUMPS
    library = scene.chance.choice([embedded, packaged] if has_folders else [embedded])
    scene.waits(LOCKS, below=[library("Vault", "Reader.fetch()")])
    holder = scene.stranger()
    scene.add(holder, library("Vault", "Writer.commit()"), *scene.work())
    scene.add(scene.stranger(), library("Charting", "Plot.draw()"), *BUSY)
    return Truth((holder.function,), "likely")


def two_could_hold(scene):
    scene.waits(LOCKS)
    scene.add(app(f"{scene.type}.rebuild()"), *BUSY)
    scene.add(app(f"{scene.type}.export()"), *BUSY)
    return Truth()


def no_holder(scene):
    scene.waits(list(WAITS))
    return Truth()


def for_a_process(scene):
    scene.waits(LOCKS)
    scene.main = Actor([*EVENT, scene.culprit, *FOR_PROCESS])
    scene.add(app(f"{scene.type}.rebuild()"), *BUSY)
    return Truth()


def deadlock(scene):
    scene.waits(list(WAITS))
    scene.add(app(f"{scene.type}.announce()"), *FOR_MAIN)
    return Truth((f"{scene.type}.announce()",), "likely", deadlock=True)


def itself(scene):
    entry = app(f"{scene.type}.close()")
    scene.waits(LOCKS, above=[scene.culprit, entry, *scene.chance.choice(CALLBACKS)])
    return Truth((entry.function,), "likely", deadlock=True)


def called_back_with_no_lock(scene):
    above = [scene.culprit, *scene.chance.choice(CALLBACKS)]
    scene.waits(["group", "semaphore", "join", "bare"], above=above)
    return Truth()


def fill_pool(scene):
    most, some, few = scene.stranger(), scene.stranger(), scene.stranger()
    for function, count in [(most, 50), (some, 12), (few, 2)]:
        scene.others += [worker(function, *kernel("read"))] * count
    return most.function, some.function


def full_pool(scene):
    scene.waits(["queue", "group", "condition", "semaphore"], above=[])
    return Truth(fill_pool(scene), "likely")


def full_pool_beside_a_lock(scene):
    scene.waits(["mutex", "unfair", "join"], above=[])
    fill_pool(scene)
    return Truth()


def by_kernel(scene):
    """The kernel's word beats a thread that shares the type."""
    scene.waits(LOCKS, blocked_by=owned_by(0x51))
    holder = scene.stranger()
    scene.add(holder, *scene.work(), number=0x51)
    scene.add(app(f"{scene.type}.rebuild()"), *BUSY)
    return Truth((holder.function,), "certain")


def chain(scene):
    scene.waits(LOCKS, blocked_by=owned_by(0x51))
    first, last = scene.stranger(), scene.stranger()
    is_cycle = scene.chance.random() < 0.5
    scene.main = scene.main._replace(number=0x50)
    scene.add(first, *WAITS["mutex"], number=0x51, blocked_by=owned_by(0x52))
    scene.add(last, *WAITS["unfair"], number=0x52, blocked_by=owned_by(0x50) * is_cycle)
    return Truth((first.function, last.function), "certain", deadlock=is_cycle)


def chain_across_processes(scene):
    helper = ("Helper", 9)
    image = traces.Image("/Applications/App.app/Contents/MacOS/Helper")
    scene.waits(LOCKS, blocked_by=owned_by(0x51))
    first, last = scene.stranger(), app("Service.reply()", image=image)
    scene.add(first, *FOR_PROCESS, number=0x51, blocked_by=owned_by(0x91, helper))
    scene.add(last, *kernel("fsync"), number=0x91, process=helper)
    return Truth((first.function, last.function), "certain")


def itself_by_kernel(scene):
    scene.waits(LOCKS, above=[], number=0x50, blocked_by=owned_by(0x50))
    return Truth((scene.culprit.function,), "certain", deadlock=True)


class Waits(SceneCase):
    def play(self, *builders, forms=FORMS):
        for build in builders:
            for form in forms:
                for seed in SEEDS:
                    with self.subTest(scene=build.__name__, form=form, seed=seed):
                        scene = Scene(f"{build.__name__} {form} {seed}", form)
                        truth = build(scene)
                        self.check(self.cause(scene.actors(), form=form), scene, truth)

    def check(self, cause, scene, truth):
        found = [(each["function"], each["certainty"]) for each in cause["waitsFor"]]
        claimed = found if truth.certainty else [each for each in found if each[1] != "possible"]
        self.assertEqual(
            (cause["function"], claimed, cause["deadlock"]),
            (
                scene.culprit.function,
                [(name, truth.certainty) for name in truth.holders],
                truth.deadlock,
            ),
            scene.kind,
        )
        self.assertLessEqual(len(found), 3)
        self.assertNotIn(f"{scene.type}.listen()", functions(cause["waitsFor"]))

    def test_a_holder_that_shares_code(self):
        self.play(by_type, by_file, by_dependency, deadlock)

    def test_a_thread_that_waits_for_itself(self):
        self.play(itself, called_back_with_no_lock)

    def test_a_full_pool(self):
        self.play(full_pool, full_pool_beside_a_lock)

    def test_nobody_is_accused_without_evidence(self):
        self.play(no_holder, two_could_hold, for_a_process)

    def test_the_kernel_names_the_owner(self):
        self.play(by_kernel, chain, chain_across_processes, itself_by_kernel, forms=SPINDUMPS)


class Intervals(SceneCase):
    """An interval of a second, in which a spinner or a bystander runs beside the real work."""

    def scenes(self):
        for seed in SEEDS:
            chance = random.Random(seed)
            trace = traces.Trace(period=chance.choice([1, 2, 5]), jitter=0.2, chance=chance)
            trace.interval("load", 100, 1000)
            trace.run(0, 100, [*EVENT, *BUSY])
            trace.run(1100, 50, [*EVENT, *BUSY])
            yield chance, trace

    def start_task(self, chance, trace):
        """Then the main thread spins for under half of each frame."""
        trace.run(100, 10, [*EVENT, app("Feed.load()"), *BUSY])
        spin = chance.choice([20, 30, 40])
        for start in range(110, 1010, 100):
            trace.run(start, spin, [*EVENT, app("Spinner.draw()"), *BUSY])
            if chance.random() < 0.5:
                trace.wait(start + spin, 100 - spin, traces.IDLE)
        return spin * 9

    def test_the_work_that_is_awaited_leads_on_whichever_threads_of_the_pool(self):
        for chance, trace in self.scenes():
            spun = self.start_task(chance, trace)
            for start in range(120, 1020, 100):
                thread = traces.Thread(0x200 + chance.randrange(5), "worker")
                trace.run(start, 100, [*QUEUE, app("Parser.parse()"), *BUSY], thread=thread)
            (cause,) = self.causes(text_of(trace))
            self.assertEqual(
                (cause["function"], cause["certainty"], functions(cause["others"])),
                ("Parser.parse()", "possible", ["Spinner.draw()"] * (spun >= 250)),
            )

    def test_what_runs_during_an_await_for_the_network_is_only_possible(self):
        for chance, trace in self.scenes():
            self.start_task(chance, trace)
            bystander = [*QUEUE, app("Prefetcher.decode()"), *BUSY]
            trace.run(200, chance.choice([0, 300, 800]), bystander, thread=traces.WORKER)
            (cause,) = self.causes(text_of(trace))
            self.assertEqual(cause["certainty"], "possible")

    def test_synchronous_work_is_certain_however_busy_the_others_are(self):
        for chance, trace in self.scenes():
            trace.run(100, 1000, [*EVENT, app("Feed.load()"), app("Parser.parse()"), *BUSY])
            for number in range(chance.randint(1, 3)):
                thread = traces.Thread(0x200 + number, "worker")
                trace.run(100, 1000, [*QUEUE, app("Prefetcher.decode()"), *BUSY], thread=thread)
            (cause,) = self.causes(text_of(trace))
            self.assertEqual(
                (cause["function"], cause["certainty"], cause["others"]),
                ("Parser.parse()", "certain", []),
            )


SAVE = {"stack": ["BoardWriter.save()"], "call": "file-io"}


class Pause(NamedTuple):
    """An interval that innocent work follows."""

    step: dict
    log: dict
    causes: list


FREEZE_THAT_ENDS = Pause({"ms": 4000, **SAVE}, {}, ["BoardWriter.save()"])
FREEZE_THAT_LASTS = Pause({"ms": 100_000, **SAVE}, {}, ["BoardWriter.save()"])
IDLE_IN_A_LATE_LOG = Pause({"ms": 3000}, {"lag_ms": 1000}, [])
IDLE_WITH_A_LATE_END = Pause({"ms": 1100}, {"lag_ms": 2000, "lag_from_ms": 1000}, [])
PAUSES = [FREEZE_THAT_ENDS, FREEZE_THAT_LASTS, IDLE_IN_A_LATE_LOG, IDLE_WITH_A_LATE_END]


class Watching(Scripted):
    """One `live` among several that a test runs side by side, since each mostly waits."""

    def begin(self, pause, words):
        later = {"ms": 10_000, "stack": ["Innocent.animate()"]}
        self.app([{"ms": 500}, {**pause.step, "interval": "drop"}, later], log=pause.log)
        options = ["--subsystem", "com.example.app", "--slow", "250ms", "-o", "report.json"]
        self.process = self.start("live", "--stream", *options, *words)

    def press_ctrl_c(self):
        self.process.send_signal(signal.SIGINT)

    def end_log(self):
        os.kill(int(self.read("log.ndjson")), signal.SIGKILL)

    def has_sampled(self):
        return self.exists("sample.two-seconds") or self.exists("app.done")

    def causes(self):
        self.ends(self.process, 0, 2)
        return [cause["function"] for cause in json.loads(self.read("report.json"))["causes"]]


class Stops(Case):
    """`live` in real time, stopped while it samples. tests/unit/overrun.c varies the times."""

    def play(self, *words, stop=None, pauses=PAUSES):
        runs = [Watching() for _ in pauses]
        for run, pause in zip(runs, pauses):
            run.setUp()
            self.addCleanup(run.doCleanups)
            run.begin(pause, words)
        unstopped = dict(enumerate(runs)) if stop else {}

        def stop_those_that_have_sampled():
            for place in [place for place, run in unstopped.items() if run.has_sampled()]:
                stop(unstopped.pop(place))
            return not unstopped

        self.until(stop_those_that_have_sampled)
        for run, pause in zip(runs, pauses):
            with self.subTest(pause):
                self.assertEqual(run.causes(), pause.causes, run.read("out"))
                self.assertNotRegex(run.read("out"), r"(culprit|meanwhile) Innocent")

    def test_ctrl_c(self):
        self.play(stop=Watching.press_ctrl_c)

    def test_the_time_runs_out(self):
        self.play("--time", "4s")

    def test_the_end_of_a_command(self):
        self.play("--", "true")

    def test_a_log_that_ends(self):
        """Nothing can show a lag that began after its last line."""
        pauses = [pause for pause in PAUSES if pause != IDLE_WITH_A_LATE_END]
        self.play(stop=Watching.end_log, pauses=pauses)
