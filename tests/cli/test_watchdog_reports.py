"""Reports of watchdog kills and crashes, and the files beside them that are refused by name."""
import io
import json
import os
import tarfile
import unittest
from pathlib import Path

from support import Case

from diagnostics import DEVICE, MAIN_QUEUE, STRIPPED, WORKER, WRITING, crash_json, crash_text

FORMATS = (crash_json, crash_text)
FIELD = Path(os.environ.get("SPWATCH_CAPTURES", "")).resolve() / "field"


class Reports(Case):
    def stacks(self, text):
        return self.report(self.write("a.ips", text), command="stacks")

    def refusal(self, content, name="a.ips"):
        """What `report` and `stacks` both say."""
        self.write(name, content)
        first, second = (self.spwatch(way, name, status=2).stderr for way in ("report", "stacks"))
        self.assertEqual(first.splitlines()[0], second.splitlines()[0])
        return first

    def test_a_kill_is_a_hang_that_ends_at_the_reports_date(self):
        for write in FORMATS:
            (row,) = self.export(self.write("a.ips", write()))
            self.assertEqual(
                (row["name"], row["durationMs"], row["process"], row["pid"]),
                ("hang", 10000, "My App", 42),
            )
            self.assertEqual(row["fields"]["appVersion"], "1.2")
            self.assertIn("T12:00:20", row["time"])

    def test_each_wording_of_the_allowance(self):
        for write in FORMATS:
            for reason, ms in [
                ("Failed to terminate gracefully after 5.0s", 5000),
                ("after launch, failed to scene-create after 19.92s (launch took 0.08s)", 19920),
                ("no time is given", None),
            ]:
                (row,) = self.export(self.write("a.ips", write(reason=reason)))
                self.assertEqual((row["name"], row["durationMs"]), ("hang", ms))

    def test_another_crash_has_stacks_and_no_record(self):
        for write in FORMATS:
            self.assertEqual(self.stacks(write(reason=None))["verdict"], "file-io")
            self.assertEqual(self.export("a.ips", status=None), [])
            self.assertIn(
                "a crash in it is no hang", self.spwatch("report", "a.ips", status=None).stdout
            )

    def test_the_culprit_has_its_file_and_line(self):
        for write in FORMATS:
            cause = self.stacks(write())["cause"]
            self.assertEqual(
                [cause[key] for key in ("function", "image", "file", "line", "call")],
                ["Archive.write(_:)", "My App", "Archive.swift", 31, "pwrite"],
            )

    def test_a_frame_with_no_symbol_is_named_by_its_offset(self):
        for write in FORMATS:
            culprit = self.stacks(write([(MAIN_QUEUE, STRIPPED)]))["culprit"]
            self.assertEqual(culprit["function"], "My App + 0x30")

    def test_an_entry_point_with_no_symbol_is_no_culprit(self):
        for write in FORMATS:
            self.assertIsNone(
                self.stacks(write([(MAIN_QUEUE, STRIPPED[:2] + STRIPPED[3:])]))["culprit"]
            )

    def test_the_main_thread_is_on_the_main_queue_or_else_first(self):
        for write in FORMATS:
            for threads in [("io", WORKER), (MAIN_QUEUE, WRITING)], [("a", WRITING), ("b", WORKER)]:
                stacks = self.stacks(write(threads))
                self.assertEqual(stacks["culprit"]["function"], "Archive.write(_:)")
                self.assertEqual(stacks["main"]["samples"], 1)

    def test_a_holder_has_its_queue_and_redaction_hides_it(self):
        waiting = [*WRITING[:2], ("My App", 1, "Index.find()")]
        waiting.append(("libsystem_kernel.dylib", 2, "__psynch_mutexwait"))
        for write in FORMATS:
            stacks = self.stacks(write([(MAIN_QUEUE, waiting), ("mail.of.ann", WORKER)]))
            (holder,) = stacks["cause"]["waitsFor"]
            self.assertEqual(
                (holder["function"], holder["queue"]), ("Index.build()", "mail.of.ann")
            )
            self.assertNotIn(DEVICE, json.dumps(stacks))
            self.assertNotIn("mail.of.ann", self.spwatch("stacks", "--redact", "a.ips").stdout)

    def test_other_layouts_give_the_same_stacks(self):
        text = crash_text()
        thread = f"Thread 0 name:  Dispatch queue: {MAIN_QUEUE}\nThread 0:"
        exception = "Last Exception Backtrace:\n0   My App \t0x200000099 other() + 1\n\n"
        expected = self.stacks(text)
        for other in [
            '{"bug_type":"109"}\n' + text,
            "\ufeff" + text.replace("\n", "\r\n"),
            text.replace(thread, f"Thread 0 Crashed::  Dispatch queue: {MAIN_QUEUE}"),
            text.replace(thread, exception + thread),
            text.replace("My App      ", "com.example.app"),
            f"-----\nTranslated Report (Full Report Below)\n{text}\nFull Report\n{crash_json()}",
            crash_json(),
            crash_json().split("\n", 1)[1],
        ]:
            self.assertEqual(self.stacks(other), expected, other)

    def test_a_thread_with_no_head_is_read(self):
        text = crash_text()
        thread = text[text.index("Thread 0") : text.index("Binary Images")]
        self.assertEqual(self.stacks(thread)["culprit"]["function"], "Archive.write(_:)")

    def test_old_systems_put_the_build_before_the_version(self):
        text = crash_text().replace("OS 17.0", "OS 12.3").replace("1.2 (34)", "34 (1.2)")
        self.assertEqual(self.export(self.write("a.crash", text))[0]["fields"]["appVersion"], "1.2")

    def test_joined_reports_are_each_a_record_at_their_line(self):
        for write in FORMATS:
            first = write()
            rows = self.export(self.write("a.ips", first + first.replace("12:00:30", "13:00:30")))
            self.assertEqual(
                [row["source"] for row in rows], ["a.ips:1", f"a.ips:{len(first.splitlines()) + 1}"]
            )

    def test_a_log_that_quotes_a_report_stays_a_log(self):
        log = '{"event":"crash","ts":"2026-03-02T14:00:00Z","text":%s}\n'
        for write in FORMATS:
            done = self.spwatch("export", self.write("a.log", log % json.dumps(write())), status=3)
            self.assertIn("`name` for JSON lines", done.stderr)

    def test_damage_is_refused_with_its_line_and_cure(self):
        lines = crash_json().splitlines(keepends=True)
        self.assertRegex(self.refusal("".join(lines[:9]) + " "), "a.ips:10: .*cut off.*whole file")
        self.assertRegex(self.refusal(crash_json().replace("42,", "42")), "a.ips:2: .*damaged")
        for write in FORMATS:
            self.assertRegex(self.refusal(write([])), "a.ips:1: .*no thread with frames; ask")
            self.assertIn("10,000 frames", self.refusal(write([("q", WRITING[:1] * 10001)])))

    def test_a_cut_text_is_not_complete(self):
        text = crash_text()
        self.assertTrue(self.stacks(text)["complete"])
        stacks = self.stacks(text[: text.index("write(_:)")])
        self.assertFalse(stacks["complete"])
        self.assertEqual([each["function"] for each in stacks["functions"]], ["pwrite"])

    def test_a_stackshot_is_refused_by_name(self):
        self.assertRegex(self.refusal('{"bug_type":"288"}\n{\n}\n'), "stackshot.*spindump.txt")

    def test_a_sysdiagnose_is_refused_by_name(self):
        for folder in ("sysdiagnose_2026.01.01", "./sysdiagnose_2026.01.01"):
            archive = io.BytesIO()
            with tarfile.open(fileobj=archive, mode="w:gz") as tar:
                tar.addfile(tarfile.TarInfo(f"{folder}/spindump.txt"))
            self.assertRegex(
                self.refusal(archive.getvalue(), "a.tar.gz"),
                "a.tar.gz: .*sysdiagnose.*spindump.txt.*crashes_and_spins/",
            )


@unittest.skipUnless(
    os.environ.get("SPWATCH_CAPTURES"), "real captures: SPWATCH_CAPTURES is not set"
)
class RealReports(Case):
    def test_a_kill_in_text(self):
        path = FIELD / "watchdog-text.ips"
        (row,) = self.export(path)
        head = json.loads(path.read_text().splitlines()[0])
        self.assertEqual(
            (row["name"], row["durationMs"], row["process"], row["fields"]["appVersion"]),
            ("hang", None, head["app_name"], head["app_version"]),
        )
        self.assertIsNone(self.report(path, command="stacks")["culprit"])
        folded = self.spwatch("stacks", "--format", "folded", path, status=None).stdout
        frames = [line for line in path.read_text().splitlines() if "\t0x" in line]
        self.assertEqual(folded.count(";"), len(frames))

    def test_a_crash_in_json(self):
        path = FIELD / "crash-json.ips"
        threads = json.loads(path.read_text().split("\n", 1)[1])["threads"]
        self.assertEqual(self.export(path, status=None), [])
        folded = self.spwatch("stacks", "--format", "folded", path).stdout
        self.assertEqual(folded.count(";"), sum(len(thread["frames"]) for thread in threads))
        self.assertIn("start", self.report(path, command="stacks")["heaviest"][1])
