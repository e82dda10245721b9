"""What `init watchdog` prints, run in dispatch_app.c on the real libdispatch."""
import json
import os
import re
import signal
import subprocess
import sys
import time
import unittest
from datetime import datetime

from support import PATIENCE, QUICK, ROOT, Case, needs

LIBDISPATCH = os.environ.get("SPWATCH_LIBDISPATCH")
STOP_MS = 1000

# `sample`, with one real stack of the main thread for all its ticks.
SAMPLE = """
import re, signal, subprocess, sys, time
from datetime import datetime, timezone
from pathlib import Path
import traces

signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
pid, began = sys.argv[1], time.time()
print(f"Sampling process {pid}", file=sys.stderr, flush=True)
listing = subprocess.run(["eu-stack", "-1", "-m", "-p", pid], capture_output=True, text=True).stdout
stack = []
for function, path in re.findall(r"(?m)^#\\d+ +\\S+ (\\S+) - (.*)", listing):
    image = traces.APP if path.endswith("App") else traces.Image(f"/usr/lib/{Path(path).name}")
    stack.insert(0, traces.Frame(function, image))
time.sleep(0.5)
Path("sampled").touch()
signal.sigtimedwait([signal.SIGINT], max(began + int(sys.argv[2]) - time.time(), 0))
text = traces.sample_report([(int((time.time() - began) * 1000), stack)], pid=int(pid))
date = f"{datetime.fromtimestamp(began, timezone.utc):%F %T.%f}"[:-3]
text = re.sub(r"(?m)^(Date/Time: +).*", rf"\\g<1>{date} +0000", text)
Path(sys.argv[sys.argv.index("-file") + 1]).write_text(text)
"""


def stated_ms(edge, key):
    return int(edge["eventMessage"].removeprefix(f"{key}="))


def logged_ms(edge):
    return datetime.strptime(edge["timestamp"], "%Y-%m-%d %H:%M:%S.%f%z").timestamp() * 1000


class InitWatchdog(Case):
    def test_it_prints_the_file(self):
        source = (ROOT / "apple/watchdog/watchdog.c").read_text()
        self.assertEqual(self.spwatch("init", "watchdog").stdout, source)
        self.assertIn("spwatch init watchdog > ", self.spwatch("init").stdout)

    def test_it_takes_no_capture(self):
        for more in ([self.write("a.log", "")], ["--last", "1m"]):
            done = self.spwatch("init", "watchdog", *more, status=2)
            self.assertEqual(done.stdout, "")
            self.assertIn("reads no capture", done.stderr)


@unittest.skipUnless(
    sys.platform == "linux" and not QUICK, "the watchdog: needs a plain Linux build"
)
@unittest.skipUnless(
    LIBDISPATCH or os.environ.get("SPWATCH_SKIP_NOTHING"), "needs SPWATCH_LIBDISPATCH"
)
@needs("clang", "eu-stack")
class Watchdog(Case):
    def setUp(self):
        super().setUp()
        self.write("watchdog.c", self.spwatch("init", "watchdog").stdout)
        subprocess.run(
            ["clang", "-DDEBUG=1", "-o", "App", "watchdog.c", ROOT / "tests/cli/dispatch_app.c"]
            + [f"-I{ROOT}/tests/macos/stubs", f"-I{LIBDISPATCH}/include"]
            + [f"-L{LIBDISPATCH}/lib", f"-Wl,-rpath,{LIBDISPATCH}/lib", "-ldispatch"],
            cwd=self.folder,
            check=True,
        )

    def start(self, *turns, **env):
        with open(self.folder / "logged", "w") as logged:
            app = subprocess.Popen(
                [self.folder / "App", *turns],
                stdin=subprocess.PIPE,
                stdout=logged,
                bufsize=0,
                env={**self.env, **env},
            )
        self.addCleanup(app.stdin.close)
        self.addCleanup(app.wait)
        self.addCleanup(app.kill)
        return app

    def edges(self):
        return [json.loads(text) for text in self.read("logged").split("\n")[:-1]]

    def await_edges(self, count):
        self.until(lambda: len(self.edges()) >= count)

    def edges_at_exit(self, app):
        self.assertEqual(app.wait(PATIENCE), 0)
        return self.edges()

    def keep_stopped(self, app):
        self.assertTrue(os.WIFSTOPPED(os.waitpid(app.pid, os.WUNTRACED)[1]))
        time.sleep(STOP_MS / 1000)
        app.send_signal(signal.SIGCONT)

    def test_live_names_the_function_of_a_freeze(self):
        self.write("logged", "")
        self.stand_in("log", "echo Filtering the log data using x; exec tail -n +1 -f logged")
        self.env["SPWATCH_SAMPLE"] = self.python("bin/sample", SAMPLE)
        self.env["PYTHONPATH"] = str(ROOT / "fixtures")
        self.env.pop("DEBUGINFOD_URLS", None)  # eu-stack would ask them for symbols
        terminal, keyboard = os.openpty()
        self.addCleanup(os.close, terminal)
        with open(keyboard) as stdin, open(self.folder / "out", "w") as out:
            live = self.launch("live", "--process", "App", stdin=stdin, stdout=out, stderr=out)
        self.until(lambda: self.calls("log"))
        app = self.start("freeze")
        self.until((self.folder / "sampled").exists)
        app.stdin.write(b".")
        self.until(lambda: re.search(r"slow +hang", self.read("out")))
        self.until(lambda: "shares are of" in self.read("out"))
        live.send_signal(signal.SIGINT)
        self.assertEqual(live.wait(PATIENCE), 0, self.read("out"))
        self.assertRegex(self.read("out"), r"(?m)^NEXT +hang +look at board_writer_save\b")

    def test_each_freeze_is_one_signpost_that_begins_while_it_lasts(self):
        started_ms = time.time() * 1000
        app = self.start("freeze", "freeze")
        for count in (1, 3):
            self.await_edges(count)
            app.stdin.write(b".")
        edges = self.edges_at_exit(app)
        self.assertEqual(
            [(edge["signpostType"], edge["signpostID"]) for edge in edges],
            [("begin", 1), ("end", 1), ("begin", 2), ("end", 2)],
        )
        for begin, earliest_ms in ((edges[0], started_ms), (edges[2], logged_ms(edges[1]))):
            late_ms = stated_ms(begin, "lateMs")
            self.assertGreaterEqual(late_ms, 250)
            self.assertLessEqual(late_ms, logged_ms(begin) - earliest_ms + 2)  # for rounding

    def test_a_program_that_is_stopped_and_continued_has_no_hang(self):
        def has_no_hang():
            app = self.start("stop")
            self.keep_stopped(app)
            return not self.edges_at_exit(app)

        # A busy machine can make a real hang, but not each time.
        self.assertTrue(any(has_no_hang() for _ in range(10)), self.read("logged"))

    def test_a_stop_in_the_middle_of_a_freeze_is_no_part_of_it(self):
        app = self.start("freeze")
        self.await_edges(1)
        app.send_signal(signal.SIGSTOP)
        self.keep_stopped(app)
        app.stdin.write(b".")
        begin, end = self.edges_at_exit(app)
        self.assertGreaterEqual(stated_ms(end, "pausedMs"), STOP_MS)

    def test_a_tool_with_no_run_loop_has_no_hang(self):
        self.assertEqual(self.edges_at_exit(self.start("tool")), [])

    def test_unit_tests_have_no_hang(self):
        self.assertEqual(self.edges_at_exit(self.start("nap", XCTestConfigurationFilePath="")), [])
