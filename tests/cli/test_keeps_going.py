"""What must not stop `live`, mislead it, or be left behind by it."""
import fcntl
import json
import os
import pty
import signal
import subprocess
import termios
import unittest
from datetime import timedelta

import test_live
from support import PATIENCE, SPWATCH, is_running, line, now, rule

EACH_TICK = "rules: {r: {from: tick, warn: true, say: '{n}'}}"


class KeepsGoing(test_live.LiveCase):
    def spawn(self, *words, **streams):
        process = subprocess.Popen(
            [*SPWATCH, *words], cwd=self.folder, env=self.env, stdin=subprocess.PIPE, **streams
        )
        self.addCleanup(process.stdin.close)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def send(self, process, text):
        process.stdin.write("".join(text).encode())
        process.stdin.flush()

    def file(self, name):
        fd = os.open(self.folder / name, os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
        self.addCleanup(os.close, fd)
        return fd

    def await_no_children(self):
        self.until(lambda: not any(map(is_running, self.pids())))


class Rotation(KeepsGoing):
    def test_a_new_file_that_holds_the_last_line_is_read_from_its_start(self):
        rows = [self.tick(n, f"n={n} (") + ")\n" for n in range(6)]
        path = self.folder / self.write("app.log", rows[0])
        live = self.live("app.log", rules=EACH_TICK)
        live.awaits("finding", 1)
        (self.folder / self.write("new.log", rows[1:3])).rename(path)
        live.awaits("finding", 3)
        path.write_text(rows[3] + rows[4])
        live.awaits("finding", 5)
        (self.folder / self.write("trimmed.log", rows[4:])).rename(path)
        live.awaits("finding", 6)
        live.interrupt()
        self.assertEqual(len(rule(live.finish(close=False), "r")["rows"]), 6)


class Children(KeepsGoing):
    BACKGROUND = "sleep 600 & echo $! >> pids"
    SLOW_TO_STOP = (
        "trap 'sleep 0.1; touch stopped; exit' INT; echo 'Filtering the log data'; "
        "echo $$ >> pids; while :; do sleep 0.01; done"
    )

    def test_sigquit_ends_them(self):
        self.script("act", test_live.HANG)
        live = self.live(rules=test_live.RUN.format("", ""))
        live.send(self.tick())
        self.until(lambda: len(self.pids()) == 2)
        live.process.send_signal(signal.SIGQUIT)
        live.finish(close=False)
        self.await_no_children()

    def test_sigterm_ends_the_log_of_every_archive(self):
        self.stand_in("log", test_live.HANG)
        self.write("a.logarchive/Info.plist", "")
        self.write("b.logarchive/Info.plist", "")
        words = ["report", "-r", "lanework", "a.logarchive", "b.logarchive"]
        process = self.spawn(*words, stderr=self.file("err"))
        self.until(lambda: len(self.pids()) == 4)
        process.terminate()
        self.assertEqual(process.wait(PATIENCE), -signal.SIGTERM)
        self.await_no_children()

    def test_a_signal_that_comes_as_a_child_starts_ends_that_child(self):
        for tool, path in ("log", "a.logarchive"), ("xcrun", "a.trace"):
            self.stand_in(tool, "echo $$ >> pids; kill $PPID; exec sleep 600")
            self.write(f"{path}/Info.plist", "")
            for _ in range(20):
                process = self.spawn("report", "-r", "lanework", path, stderr=self.file("err"))
                self.assertEqual(process.wait(PATIENCE), -signal.SIGTERM)
        self.await_no_children()

    def test_what_an_action_leaves_in_the_background_is_ended(self):
        self.script("act", self.BACKGROUND)
        self.report(rules=test_live.RUN.format("", ""), command="live", stdin=self.tick())
        self.assertEqual(len(self.pids()), 1)
        self.await_no_children()

    def test_what_a_command_leaves_in_the_background_is_ended(self):
        self.stand_in("log", self.SLOW_TO_STOP)
        self.live("-r", "lanework", "--", "sh", "-c", self.BACKGROUND).finish()
        self.await_no_children()

    def test_simctl_has_time_to_stop_after_sigterm(self):
        self.stand_in("xcrun", self.SLOW_TO_STOP)
        live = self.live("-r", "lanework", "--simulator", "booted")
        self.until(self.pids)
        live.process.terminate()
        live.finish()
        self.assertTrue((self.folder / "stopped").exists())


class UnreadOutput(KeepsGoing):
    RULES = (
        "rules: {r: {from: tick, warn: true, say: '{n}'}, "
        "act: {from: go, run: [./act], timeout: 200ms}}"
    )
    LINES = 3000

    def flood(self, *words, **streams):
        """Gives it more to say than it will keep, and sees an action start and be timed out."""
        self.script("act", "echo $$ >> pids; exec sleep 600")
        self.write("rules.yaml", self.RULES.replace("{n}", "{n} " + "x" * 2000))
        process = self.spawn(
            "live", "-r", "rules.yaml", "-o", "out.json", "--record", "kept", *words, **streams
        )
        self.send(process, [self.tick(0, f"n={n}") for n in range(self.LINES)])
        process.send_signal(signal.SIGUSR1)
        self.send(process, line(0, "go", start=now()))
        self.until(self.pids)
        self.await_no_children()
        return process

    def pipe(self):
        reader, writer = os.pipe()
        self.addCleanup(os.close, reader)
        self.addCleanup(os.close, writer)
        return writer

    def check_sigterm(self, process, status):
        process.terminate()
        self.assertEqual(process.wait(PATIENCE), status)
        self.assertEqual(self.statuses(json.loads(self.read("out.json"))), {"timeout": 1})
        self.assertIn("ended", json.loads(self.read("kept/manifest.json")))

    def test_standard_output(self):
        writer = self.pipe()
        process = self.flood(stdout=writer, stderr=self.file("err"))
        self.assertTrue(os.get_blocking(writer))
        self.check_sigterm(process, 2)
        self.assertRegex(self.read("err"), r"\d lines dropped(.|\n)*nothing is reading it")

    def test_standard_error(self):
        process = self.flood("--format", "json", stdout=self.file("out"), stderr=self.pipe())
        self.check_sigterm(process, 0)
        self.assertEqual(json.loads(self.read("out"))["verdict"], "warn")

    def test_a_terminal(self):
        ends = pty.openpty()
        for end in ends:
            self.addCleanup(os.close, end)
        self.check_sigterm(self.flood("--format", "ndjson", stdout=ends[1], stderr=ends[1]), 2)

    def test_a_late_reader_gets_whole_lines_and_the_report(self):
        process = self.flood("--format", "ndjson", stdout=subprocess.PIPE, stderr=self.file("err"))
        process.stdin.close()
        self.until(lambda: "dropped" in self.read("err"))
        with process.stdout:
            kinds = [json.loads(text)["type"] for text in process.stdout]
        self.assertEqual((kinds[-1], process.wait(PATIENCE)), ("report", 0))
        dropped = self.read("err").split(" lines dropped")[0].split()[-1].replace(",", "")
        self.assertEqual(len(kinds) + int(dropped), self.LINES + 2)


class FailedOutput(KeepsGoing):
    @unittest.skipUnless(os.path.exists("/dev/full"), "needs /dev/full")
    def test_it_exits_2_and_not_as_the_command_that_it_ended(self):
        self.write("capture", self.pause(0, "begin") + self.pause(9, "end", "timeout"))
        self.stand_in(
            "log",
            "echo 'Filtering the log data'; until [ -s pids ]; do sleep 0.01; done; "
            "cat capture; exec sleep 600",
        )
        full = os.open("/dev/full", os.O_WRONLY)
        self.addCleanup(os.close, full)
        words = ["live", "-r", "lanework", "--", "sh", "-c", "echo $$ >> pids; exec sleep 600"]
        process = self.spawn(*words, stdout=full, stderr=self.file("err"))
        self.assertEqual(process.wait(PATIENCE), 2)
        self.assertIn("cannot write to standard output", self.read("err"))


class Clocks(KeepsGoing):
    """The timer of `load` is far too long to run out by itself; that of `stall` is short."""

    RULES = (
        "rules: {load: {from: load, at: begin + 600s, warn: true, run: ['true']}, "
        "stall: {from: stall, at: begin + 50ms, warn: true, run: ['true']}, "
        "r: {from: tick, warn: true}}"
    )
    HOUR = 3_600_000

    def at(self, ms, name, edge="event", spid=1):
        return line(ms, name, edge, spid=spid, start=now())

    def loads(self, ms, edge):
        return "".join(self.at(ms, "load", edge, spid) for spid in range(1, 26))

    def check_only_the_stall_acts(self, live, ms):
        live.send(self.at(ms, "stall", "begin"))
        live.awaits("action", rule="stall")
        self.assertEqual(live.lines("finding", rule="load"), [])
        self.assertEqual(self.statuses(live.finish()), {"ok": 1})

    def test_a_stamp_far_ahead_among_others(self):
        live = self.live(rules=self.RULES)
        live.send(self.loads(0, "begin") + self.at(self.HOUR, "tick") + self.at(0, "tick"))
        live.awaits("finding", 2, rule="r")
        self.check_only_the_stall_acts(live, 0)

    def test_a_stamp_far_ahead_and_then_silence(self):
        live = self.live(rules=self.RULES)
        live.send(self.loads(0, "begin") + self.at(self.HOUR, "tick"))
        live.awaits("finding", rule="r")
        self.check_only_the_stall_acts(live, 0)

    def test_a_sample_that_began_at_a_stamp_far_ahead_is_paired(self):
        live = self.live("--slow", "50ms")
        live.send(self.at(0, "tick") + self.at(self.HOUR, "load", "begin"))
        self.until(lambda: self.calls("sample"))
        live.send(self.at(0, "load", "end") + self.at(0, "tick"))
        live.awaits("action")
        self.assertNotIn("sampling", [each["name"] for each in live.finish()["intervals"]])

    def test_a_clock_that_steps_back(self):
        live = self.live(rules=self.RULES)
        live.send(self.at(self.HOUR, "tick") + self.loads(0, "begin") + self.at(0, "tick"))
        live.awaits("finding", 2, rule="r")
        self.check_only_the_stall_acts(live, 0)

    def test_a_jump_in_an_old_capture_still_runs_timers_out(self):
        live = self.live(rules=self.RULES)
        live.send(line(0, "load", "begin") + line(self.HOUR, "tick") + line(1, "tick"))
        live.awaits("finding", rule="load")

    def test_what_came_while_it_was_stopped_is_read_before_timers_run(self):
        live = self.live(rules=self.RULES.replace("600s", "2s"))
        start = now()
        live.send(line(0, "load", "begin", start=start) + line(0, "tick", start=start))
        live.awaits("finding", rule="r")
        live.process.send_signal(signal.SIGSTOP)
        os.waitpid(live.process.pid, os.WUNTRACED)
        if live.lines("finding", rule="load"):
            self.skipTest("the machine was too slow to stop it in time")
        stopped = now()
        live.send(line(10, "load", "end", start=start))
        self.until(lambda: now() > stopped + timedelta(seconds=2))
        live.process.send_signal(signal.SIGCONT)
        self.check_only_the_stall_acts(live, 0)


class Times(KeepsGoing):
    def test_they_never_run_backwards(self):
        self.script("act", "until [ -e go ]; do sleep 0.01; done")
        self.write("r.yaml", "rules: {a: {from: go, run: [./act]}, r: {from: tick, warn: true}}")
        process = self.spawn(
            "live", "-r", "r.yaml", "--triggers", "always", stdout=self.file("out")
        )
        for count, text in enumerate([line(0, "go") + line(900, "tick"), line(400, "tick")], 1):
            self.send(process, text)
            self.until(lambda count=count: self.read("out").count("WARN") == count)
        self.write("go", "")
        self.until(lambda: self.read("out").count("\n") == 3)
        self.assertEqual([row[:12] for row in self.read("out").splitlines()], ["14:00:00.900"] * 3)


class Marks(KeepsGoing):
    RULES = (
        "rules: {s: {from: mark, sample: 1s}, m: {from: mark, warn: true, say: 'pid {pid}'}, "
        "r: {from: tick, warn: true}}"
    )

    def press_enter(self, text, *words):
        """Gives the report of a run in which Enter followed `text`."""
        keyboard, screen = pty.openpty()
        self.addCleanup(os.close, keyboard)
        self.addCleanup(os.close, screen)
        self.write("go", "")
        self.env["TERM"] = "dumb"
        process = self.spawn(
            *["live", "-r", self.write("r.yaml", self.RULES), "--record", "kept", *words],
            stdout=screen,
            stderr=self.file("err"),
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(1, termios.TIOCSCTTY, 0),
        )
        self.addCleanup(self.reap, process, keyboard)
        self.addCleanup(process.kill)
        self.send(process, text)
        os.write(keyboard, b"\n")
        self.until(lambda: '"type":"action"' in self.read("kept/findings.ndjson").replace(" ", ""))
        process.terminate()
        self.reap(process, keyboard)
        return self.report("kept")

    def test_enter_samples_the_only_process_and_the_recording_keeps_its_pid(self):
        other = line(0, "tick", pid=8, topic="com.other:ui", start=self.start)
        report = self.press_enter(self.tick() + other, "--subsystem", "com.example.app")
        self.assertRegex(self.calls("sample")[0], "^7 1 ")
        self.assertEqual(rule(report, "m")["rows"][0]["message"], "pid 7")

    def test_a_process_that_is_named_by_its_pid_need_not_have_logged(self):
        self.press_enter(self.tick(), "--process", "42")
        self.assertRegex(self.calls("sample")[0], "^42 1 ")

    def test_with_several_processes_it_says_why_not(self):
        report = self.press_enter(self.tick() + line(1, "tick", pid=8, start=self.start))
        self.assertIn("no pid to sample", report["actions"][0]["message"])
        self.assertIn("--process PID", report["actions"][0]["message"])

    def test_enter_marks_when_the_output_is_a_file(self):
        keyboard, terminal = pty.openpty()
        self.addCleanup(os.close, keyboard)
        self.addCleanup(os.close, terminal)
        process = subprocess.Popen(
            [*SPWATCH, "live", "--format", "ndjson", self.write("app.log", self.tick())],
            cwd=self.folder,
            env=self.env,
            stdin=terminal,
            stdout=self.file("out"),
            stderr=self.file("err"),
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        self.addCleanup(self.reap, process, keyboard)
        self.addCleanup(process.kill)
        os.write(keyboard, b"\n")
        self.until(lambda: '"type":"mark"' in self.read("out"))
