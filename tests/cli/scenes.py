"""Writes what some synthetic threads did in each form of input that can show a wait."""
import json
from typing import NamedTuple

import traces
from support import Case
from traces import QUEUE, Frame, Image, kernel, system

FORMS = ("sample", "heavy", "timeline", "export")
SPINDUMPS = ("heavy", "timeline")
STEPS = 100  # of 10 ms
APP_PID = 7


def dispatch(*functions):
    return system("libdispatch.dylib", *functions)


def pthread(*functions):
    return system("libsystem_pthread.dylib", *functions)


THREAD = pthread("thread_start", "_pthread_start")
BUSY = system("libsystem_m.dylib", "sin")
SYNC = dispatch("_dispatch_sync_f_slow", "__DISPATCH_WAIT_FOR_QUEUE__")
FOR_MAIN = [*SYNC, *dispatch("_dispatch_thread_main_event_wait_slow"), *kernel("__ulock_wait")]
FOR_PROCESS = traces.CALLS["ipc"]
WAITS = {
    "mutex": traces.CALLS["locks"],
    "unfair": [
        *system("libsystem_platform.dylib", "_os_unfair_lock_lock_slow"),
        *kernel("__ulock_wait2"),
    ],
    "queue": [*SYNC, *kernel("kevent_id")],
    "condition": [*pthread("_pthread_cond_wait"), *kernel("__psynch_cvwait")],
    "group": [*dispatch("_dispatch_group_wait_slow"), *kernel("__ulock_wait")],
    "semaphore": [*dispatch("_dispatch_semaphore_wait_slow"), *kernel("semaphore_wait_trap")],
    "join": [*pthread("_pthread_join"), *kernel("__ulock_wait")],
    "bare": kernel("__ulock_wait"),
}


def embedded(name, function):
    """A function of a framework in the app's bundle, which has no source lines."""
    path = f"/Applications/App.app/Contents/Frameworks/{name}.framework/Versions/A/{name}"
    return Frame(function, Image(path))


def packaged(name, function):
    """A function of a Swift package that is linked into the app."""
    file = f"/Users/dev/App/.build/checkouts/{name}/Sources/{function.split('.')[0]}.swift"
    return Frame(function, traces.APP, file, 20)


class Actor(NamedTuple):
    """A thread that stays in one stack. The first of each process is its main thread."""

    stack: list
    queue: str = ""
    name: str = ""
    process: tuple = ("App", APP_PID)
    number: int = 0  # by which another can name it as the owner
    blocked_by: str = ""  # only a spindump says so


def worker(*stack, **more):
    return Actor([*QUEUE, *stack], **more)


def owned_by(number, process=("App", APP_PID)):
    return f"turnstile waiting for {process[0]} [{process[1]}] thread {number:#x}"


def numbered(actors):
    return [each._replace(number=each.number or 0x1000 + n) for n, each in enumerate(actors)]


def images_of(actors):
    return traces.binary_images([[(STEPS, each.stack)] for each in actors])


def sample(actors, steps=STEPS):
    """As `sample -fullPaths` writes it."""
    lines = [
        f"Analysis of sampling App (pid {APP_PID}) every 10 milliseconds",
        f"Process:         App [{APP_PID}]",
        "----",
        "",
        "Call graph:",
    ]
    for place, each in enumerate(numbered(actors)):
        queue = each.queue if place else "com.apple.main-thread"
        title = f"   DispatchQueue_{place + 1}: {queue}  (serial)" if queue else ""
        title = f": {each.name}" if each.name else title
        lines.append(f"    {steps} Thread_{each.number}{title}")
        for depth, frame in enumerate(each.stack):
            text = f"{frame.function}  (in {frame.image.name}) + 12  [{frame.address:#x}]"
            source = f"  {frame.file}:{frame.line}" if frame.file else ""
            lines.append(f"    + {'  ' * depth}{steps} {text}{source}")
    lines += ["", "Total number in stack (recursive counted multiple, when >=5):", ""]
    return "\n".join([*lines, "Binary Images:", *images_of(actors), ""])


def spindump_thread(actor, is_main, timeline):
    queue = "com.apple.main-thread" if is_main else actor.queue
    title = f'DispatchQueue "{queue}"({1 if is_main else actor.number})    ' if queue else ""
    title += f'Thread name "{actor.name}"    ' if actor.name else ""
    when = f" 1-{STEPS}" if timeline else ""
    yield f"  Thread {actor.number:#x}    {title}{STEPS} samples (1-{STEPS})    priority 46 (base 46)"
    for depth, frame in enumerate(actor.stack):
        yield f"  {'  ' * depth}{STEPS}  {traces.spindump_frame(frame)}{when}"
    if actor.stack[-1].image.name == "libsystem_kernel.dylib":
        state = f" (blocked by {actor.blocked_by})" if actor.blocked_by else ""
        frame = "??? (kernel.release.t8103 + 4096) [0xfffffe0000001000]"
        yield f" {'  ' * len(actor.stack)}*{STEPS}  {frame}{state}{when}"
    yield ""


def spindump(actors, timeline=False, about="App"):
    order = "Timeline format: stacks are sorted chronologically"
    lines = [
        "Date/Time:        2026-03-02 14:00:00.000 +0000",
        "Report Version:   53",
        "",
        "Data Source:      Stackshots",
        *([f"Command:          {about}"] if about else []),
        f"Duration:         {STEPS / 100:.2f}s",
        f"Steps:            {STEPS} (10ms sampling interval)",
        "",
        "-" * 60,
        order if timeline else "Heavy format: stacks are sorted by count",
        "-" * 60,
        "",
    ]
    for process in dict.fromkeys(each.process for each in actors):
        own = [each for each in numbered(actors) if each.process == process]
        lines += ["", f"Process:          {process[0]} [{process[1]}]", ""]
        for each in own:
            lines += spindump_thread(each, each is own[0], timeline)
        lines += ["  Binary Images:", *images_of(own), ""]
    return "\n".join(lines)


def text_of(trace):
    return "".join(trace.files().values())


def export(actors):
    """A hang, recorded with waiting threads: a wait is one row."""
    trace = traces.Trace(period=10)
    trace.hang(100, STEPS * 10)
    for place, each in enumerate(numbered(actors)):
        thread = traces.Thread(each.number, each.name or "worker") if place else traces.MAIN
        is_blocked = each.stack[-1].image.name == "libsystem_kernel.dylib"
        (trace.wait if is_blocked else trace.run)(100, STEPS * 10, each.stack, thread=thread)
    trace.run(0, 100, [*traces.EVENT, *BUSY])
    return text_of(trace)


def written(actors, form):
    if form in SPINDUMPS:
        return spindump(actors, timeline=form == "timeline")
    return export(actors) if form == "export" else sample(actors)


def functions(items):
    return [item["function"] for item in items]


class SceneCase(Case):
    def stacks(self, text, *words, **more):
        return self.report(self.write("input.txt", text), *words, command="stacks", **more)

    def causes(self, text, *words, **more):
        name = self.write("input.xml", text)
        return self.report("--slow", "100ms", name, *words, **more)["causes"]

    def cause(self, actors, *words, form="sample", **more):
        if form != "export":
            return self.stacks(written(actors, form), *words, **more)["cause"]
        causes = self.causes(export(actors), *words, **more)
        self.assertEqual(len(causes), 1, json.dumps(causes))
        return causes[0]
