"""What the command-line tests share: a scratch folder, the program, and lines to feed it."""
import json
import os
import re
import select
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from datetime import datetime, timedelta, timezone
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "fixtures"
BUILD = Path(os.environ["SPWATCH_BUILD"])
EMULATOR = os.environ.get("SPWATCH_EMULATOR", "").split()
SPWATCH = [*EMULATOR, str(BUILD / "spwatch")]
SANITIZED = bool(re.search(rb"__[at]san_init", (BUILD / "spwatch").read_bytes()))
INSTRUMENTED = bool(EMULATOR) or SANITIZED
QUICK = INSTRUMENTED or "SPWATCH_QUICK" in os.environ
PATIENCE = int(
    os.environ.get("SPWATCH_PATIENCE", 120)
)  # seconds; only a test that fails waits so long
EPOCH = datetime(2026, 3, 2, 14, 0, 0)
DRAG = "dev.rzen.indie.Kanban:drag"


def now():
    """A start for lines whose actions should count as fresh."""
    return datetime.now(timezone.utc).replace(tzinfo=None)


def line(
    ms, name, edge="event", message="", spid=1, pid=7, topic="com.example.app:ui", start=EPOCH
):
    """A signpost in compact style."""
    when = f"{start + timedelta(milliseconds=ms):%Y-%m-%d %H:%M:%S.%f}"[:-3]
    return f"{when} Sp App[{pid}:1] [{topic}] [spid {spid:#x}, process, {edge:>5}] {name}{': ' * bool(message)}{message}\n"


def pair(ms, length, name, end="", **more):
    return line(ms, name, "begin", **more) + line(ms + length, name, "end", end, **more)


def needs(*programs):
    """Skips without the programs, except in CI, which installs them."""
    missing = [name for name in programs if not shutil.which(name)]
    return unittest.skipIf(
        missing and not os.environ.get("SPWATCH_SKIP_NOTHING"), f"needs {', '.join(missing)}"
    )


def by_name(items, key="name"):
    return {item[key]: item for item in items}


def rule(report, name):
    return by_name(report["rules"], "id")[name]


def values(report, name):
    return [row["values"] for row in rule(report, name)["rows"]]


def is_running(pid):
    state = subprocess.run(
        ["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True
    ).stdout
    return bool(state.strip()) and "Z" not in state


class Case(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="spwatch test ")).resolve()
        # After a signal, spwatch's sweeper may be removing a part of it too.
        self.addCleanup(shutil.rmtree, self.folder, ignore_errors=True)
        self.env = {**os.environ, "TZ": "UTC", "TMPDIR": str(self.folder), "TERM": "xterm"}
        # On a Mac too, no test may reach the real tools.
        self.env.update(
            {
                f"SPWATCH_{tool}": f"/missing/{tool.lower()}"
                for tool in ("LOG", "SAMPLE", "XCRUN", "MDFIND")
            }
        )
        self.env["SPWATCH_REPORTS"] = str(self.folder / "saved")
        self.env["SPWATCH_THREADS"] = "2"  # each takes address space, which some tests cap
        self.env.pop("NO_COLOR", None)
        self.script("bin/spwatch", f'exec {shlex.join(SPWATCH)} "$@"')
        self.env["PATH"] = f"{self.folder / 'bin'}:{self.env['PATH']}"

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else "".join(content).encode())
        return name

    def read(self, name):
        path = self.folder / name
        return path.read_text(errors="replace") if path.exists() else ""

    def script(self, name, body):
        self.write(name, f"#!/bin/sh\n{body}\n")
        (self.folder / name).chmod(0o755)
        return str(self.folder / name)

    def stand_in(self, tool, body):
        """Replaces one of Apple's tools. Each call's arguments become a line of TOOL.calls.
        The text stream that listens for drops beside `log stream` hears of none."""
        listener = f'case "$*" in *"stream --style compact"*) exec sleep {PATIENCE};; esac'
        self.env[f"SPWATCH_{tool.upper()}"] = self.script(
            f"bin/fake-{tool}", f'{listener}\necho "$*" >> {tool}.calls\n{body}'
        )

    def calls(self, tool):
        return self.read(f"{tool}.calls").splitlines()

    def launch(self, *words, **streams):
        """Starts spwatch in a session of its own, so that a test can signal its group."""
        process = subprocess.Popen(
            [*SPWATCH, *words], cwd=self.folder, env=self.env, start_new_session=True, **streams
        )
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def spwatch(self, *words, stdin="", status=0, **more):
        data = stdin if isinstance(stdin, bytes) else "".join(stdin).encode()
        done = subprocess.run(
            [*SPWATCH, *map(str, words)],
            input=data,
            capture_output=True,
            cwd=self.folder,
            env=self.env,
            timeout=PATIENCE,
            **more,
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        self.assertIn(
            done.returncode,
            (0, 1, 3) if status is None else (status,),
            done.stderr + done.stdout[:2000],
        )
        self.assertNotIn("Sanitizer", done.stderr)
        self.assertNotIn("runtime error", done.stderr)
        return done

    def shell(self, command, check=True, timeout=PATIENCE):
        return subprocess.run(
            ["sh", "-c", command],
            capture_output=True,
            text=True,
            cwd=self.folder,
            env=self.env,
            timeout=timeout,
            check=check,
        )

    def report(self, *words, rules=None, status=None, command="report", **more):
        named = ["-r", self.write("rules.yaml", rules)] if rules else []
        return json.loads(
            self.spwatch(command, "--format", "json", *named, *words, status=status, **more).stdout
        )

    def export(self, *words, **more):
        return [
            json.loads(row) for row in self.spwatch("export", *words, **more).stdout.splitlines()
        ]

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not (result := condition()):
            self.assertLess(
                time.monotonic(),
                deadline,
                "waited in vain; so far:\n" + self.read("out") + self.read("err"),
            )
            time.sleep(0.005)
        return result

    def reap(self, process, terminal):
        """On macOS a session's leader cannot exit until its terminal's output is read."""

        def has_ended():
            while select.select([terminal], [], [], 0)[0] and os.read(terminal, 4096):
                pass
            return process.poll() is not None

        self.until(has_ended)

    def live(self, *words, rules=None, **more):
        return Live(
            self, ["-r", self.write("rules.yaml", rules), *words] if rules else words, **more
        )

    def python(self, name, source):
        return self.script(
            name, f"exec {shlex.quote(sys.executable)} {self.write(name + '.py', source)} \"$@\""
        )


class Live:
    """A running `spwatch live --format ndjson`, in a process group of its own."""

    def __init__(self, case, words, **more):
        self.case = case
        with open(case.folder / "out", "w") as out, open(case.folder / "err", "w") as err:
            self.process = subprocess.Popen(
                [*SPWATCH, "live", "--format", "ndjson", *words],
                stdin=subprocess.PIPE,
                stdout=out,
                stderr=err,
                bufsize=0,
                cwd=case.folder,
                env=case.env,
                start_new_session=True,
                **more,
            )
        case.addCleanup(self.process.stdin.close)
        case.addCleanup(self.process.wait)
        case.addCleanup(self.process.kill)

    def send(self, text):
        rest = memoryview(text.encode())
        while rest:
            rest = rest[self.process.stdin.write(rest) :]

    def lines(self, kind, **wanted):
        found = [json.loads(text) for text in self.case.read("out").split("\n")[:-1]]
        return [item for item in found if item["type"] == kind and wanted.items() <= item.items()]

    def awaits(self, kind, count=1, **wanted):
        self.case.until(lambda: len(self.lines(kind, **wanted)) >= count)
        return self.lines(kind, **wanted)[count - 1]

    def interrupt(self):
        os.killpg(self.process.pid, signal.SIGINT)

    def finish(self, status=None, close=True):
        if close:
            self.process.stdin.close()
        self.case.assertIn(
            self.process.wait(PATIENCE),
            (0, 1, 3) if status is None else (status,),
            self.case.read("err"),
        )
        self.case.assertNotIn("Sanitizer", self.case.read("err"))
        return json.loads(self.case.read("out").splitlines()[-1])
