"""A report shows its evidence once, and nothing else above its tables."""
import os
import re

import traces
from support import Case, line, pair
from test_document import FORMATS, words_of

SLOW = "rules: {slow: {from: load, fail: duration > 100ms, context: 1s}}"
SOURCE = "".join(f"        step{number}()\n" for number in range(1, 61))
SPIN = (
    "2026-03-02 14:00:01.000 Df spindump[301:1] [com.apple.spindump:logging] My App [7]: spin: x\n"
)
HANG = "2026-03-02 14:00:03.000 Df App[7:1] [com.apple.hangtracer:] Hang detected: 2.40s\n"


def saving(file="Sources/Writer.swift", number=40):
    return [*traces.EVENT, traces.Frame("Writer.save()", traces.APP, file, number)]


class WordingCase(Case):
    def save(self, trace, name="trace.xml"):
        return self.write(name, "".join(trace.files().values()))

    def stall(self, stack, length=300):
        trace = traces.Trace(period=10)
        trace.run(1000, length, stack)
        trace.interval("load", 1000, length)
        return self.save(trace, f"{length}.xml")

    def text(self, *words, **more):
        return self.spwatch(*words, status=None, **more).stdout


class SourceLines(WordingCase):
    def shown(self, *words, **place):
        text = self.text("report", self.stall(saving(**place)), *words)
        self.assertIn("Writer.save()", text)
        return re.findall(r"(?m)^ +([> ] +\d+ \|.*)", text)

    def test_every_command_and_format_shows_two_lines_on_each_side(self):
        self.write("Sources/Writer.swift", SOURCE)
        stack = saving(f"{self.folder}/Sources/Writer.swift")
        short, long = self.stall(stack, 260), self.stall(stack, 400)
        for words, formats in (
            (["report", long], FORMATS),
            (["compare", short, long], FORMATS),
            (["stacks", long], ("text", "html")),
        ):
            for format in formats:
                with self.subTest(command=words[0], format=format):
                    said = words_of(format, self.text(*words, "--format", format))
                    self.assertEqual(
                        set(re.findall(r"step(\d+)", said)), {"38", "39", "40", "41", "42"}
                    )
                    self.assertRegex(said, r"> 40 (\| )?step40\(\)")

    def test_the_edges_of_a_file(self):
        self.write("Sources/Writer.swift", "\ta\r\n\r\n\t\tb")
        self.assertEqual(self.shown(number=1), ["> 1 | a", "  2 |", "  3 |     b"])
        self.assertEqual(self.shown(number=4), [])

    def test_a_redacted_report_has_none(self):
        self.write("Sources/Writer.swift", SOURCE)
        self.assertEqual(len(self.shown()), 5)
        self.assertEqual(self.shown("--redact"), [])

    def test_only_a_source_file_under_the_working_directory_is_read(self):
        self.write("outside/Writer.swift", SOURCE)
        self.write("app/Own.swift", SOURCE)
        self.write("app/.env", SOURCE)
        self.write("app/Binary.swift", SOURCE + "\0")
        self.write("app/Huge.swift", SOURCE + " " * (5 << 20))
        os.mkfifo(self.folder / "app/Pipe.swift")
        (self.folder / "app/Link.swift").symlink_to("../outside/Writer.swift")
        (self.folder / "app/Env.swift").symlink_to(".env")
        (self.folder / "app/linked").symlink_to("../outside")
        for file in (
            *("Own.swift", ".env", "Binary.swift", "Huge.swift", "Pipe.swift", "Link.swift"),
            *("Env.swift", "linked/Writer.swift", "../outside/Writer.swift"),
        ):
            with self.subTest(file):
                text = self.shell(f"cd app && spwatch report ../{self.stall(saving(file))}").stdout
                self.assertIn("Writer.save()", text)
                self.assertEqual("step40" in text, file == "Own.swift")

    def test_a_base_name_counts_if_one_file_of_a_checkout_has_it(self):
        self.write("Sources/Writer.swift", SOURCE)
        self.assertEqual(self.shown(file="Writer.swift"), [])
        self.write(".git/HEAD", "")
        self.assertIn("> 40 | step40()", self.shown(file="Writer.swift"))
        self.write("Tests/Writer.swift", SOURCE)
        self.assertEqual(self.shown(file="Writer.swift"), [])

    def test_source_stays_text(self):
        self.write(
            "Sources/Writer.swift",
            b"```\n<img src=x>\x1b[2J\xff\r::error::x ##[error]\n" + b"y" * 9000,
        )
        trace = self.stall(saving(number=2))
        for format in FORMATS:
            with self.subTest(format):
                output = self.text("report", trace, "--format", format)
                self.assertIn("img src=x", output)
                self.assertNotRegex(output, r"\x1b|\r|(?m:^::error::x)|y{200}")
                if format in ("html", "junit"):
                    self.assertNotIn("<img src=x", output)
                if format == "markdown":
                    self.assertEqual(len(re.findall(r"(?m)^ *```", output)), 2)


class NothingElse(WordingCase):
    def test_rules_with_no_input_are_only_listed_as_skipped(self):
        for log, skipped in ((SPIN, "hangs, hang-cause"), (HANG, "hang-cause")):
            text = self.spwatch("report", "-r", "apple", stdin=log, status=1).stdout
            self.assertNotRegex(text, "(?i)unknown|no field")
            self.assertRegex(text, f"\nskipped: .*{skipped}")
        self.assertIn("the worst took 2.4 s", text)

    def test_a_misspelt_name_is_still_a_doubt(self):
        rules = self.write("r.yaml", "rules: {loads: {from: lod, show: {n: count()}}}")
        text = self.text("report", "-r", rules, stdin=pair(0, 10, "load"))
        self.assertRegex(text, 'UNKNOWN +loads +no "lod" records; saw "load"')

    def test_a_freeze_has_a_short_condition_and_no_advice_to_allow_it(self):
        log = [*pair(0, 20, "drop"), line(1000, "drop", "begin"), line(61000, "tick")]
        rules = self.write("r.yaml", "rules: {ok: {from: drop, fail: outcome == 'bad'}}")
        text = self.spwatch("report", "-r", "apple", "-r", rules, stdin=log, status=1).stdout
        self.assertIn("allowed: the value is at least 60 s, the limit is 2 s\n", text)
        self.assertIn("`spwatch trace --process App`", text)
        self.assertNotIn("unfinished: pass", text)

    def test_the_next_step_names_the_process_as_a_shell_takes_it(self):
        for rules in ([], ["-r", "apple"]):
            self.assertIn("--process 'My App'`", self.text("report", *rules, stdin=SPIN))

    def test_healthy_causes_follow_the_tables_and_samples_are_no_records(self):
        trace = traces.Trace(period=10)
        for start, length, stack in ((0, 200, saving()), (500, 50, [traces.app("Board.sort()")])):
            trace.run(start, length, stack)
            trace.interval("load", start, length)
        text = self.text("report", "-r", self.write("r.yaml", SLOW), self.save(trace))
        above, below = text.split("\ninterval ")
        self.assertRegex(above, r"CAUSE +load .*Writer.save")
        self.assertNotIn("Board.sort()", above)
        self.assertRegex(below, r"\nalso +load .*Board.sort")
        self.assertNotIn("time-profile", text)

    def test_stacks_lists_only_the_classes_that_it_saw(self):
        text = self.text("stacks", self.stall(saving()))
        self.assertEqual(re.findall(r"(?m)^(\S+) +main +\d", text), ["cpu", "(all)"])

    def test_causes_in_two_processes_name_them(self):
        trace = traces.Trace(period=10)
        helper = traces.Thread(0x201, "Main Thread", "Helper", 8)
        for thread, stack in ((traces.MAIN, saving()), (helper, saving("Helper/Writer.swift"))):
            trace.run(0, 300, stack, thread=thread)
            trace.interval("load", 0, 300, thread=thread)
        text = self.text("report", self.save(trace))
        self.assertCountEqual(re.findall(r"load .*save.* \(in (\w+)\)", text), ["App", "Helper"])

    def test_a_hitch_ratio_has_the_band_of_the_apple_pack(self):
        for ms, band in ((10, "good"), (25, "warning"), (50, "critical"), (51, "severe")):
            trace = traces.Trace()
            trace.hitch(100, ms)
            words = ["report", "--span", "1s", self.write("h.xml", trace.hitch_table())]
            self.assertIn(f'band for that is "{band}"', self.text(*words))
            self.assertIn(f"band {band}", self.text(*words, "-r", "apple"))
