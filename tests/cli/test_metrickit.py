"""MetricKit's diagnostics."""
import json
import os
import resource
import unittest
from pathlib import Path

from support import INSTRUMENTED, Case

from diagnostics import STRIPPED, WATCHDOG, WORKER, chain, diagnostic, hang, payload

FIELD = Path(os.environ.get("SPWATCH_CAPTURES", "")).resolve() / "field"
NAMES = [f"{image} + {offset:#x}" for image, offset in STRIPPED]


def small_stack():
    resource.setrlimit(resource.RLIMIT_STACK, (512 << 10, 512 << 10))


def deep_tree(frames):
    """Its JSON has 2 * frames + 3 levels."""
    frame = '{"binaryName":"App","offsetIntoBinaryTextSegment":1,"subFrames":['
    nested = frame * (frames - 1) + '{"binaryName":"App"}' + "]}" * (frames - 1)
    return '{"callStacks":[{"callStackRootFrames":[' + nested + "]}]}"


class MetricKit(Case):
    def file(self, content):
        return self.write("a.json", content if isinstance(content, str) else json.dumps(content))

    def stacks(self, content, **more):
        return self.report(self.file(content), command="stacks", **more)

    def heaviest(self, content):
        return [name.split("  (in ")[0] for name in self.stacks(content)["heaviest"][1:]]

    def test_every_wrapping_gives_the_same_stack(self):
        whole = payload(hangDiagnostics=[hang()])
        for content in whole, f"[{whole}]", f"\ufeff{whole}\r\n", hang(), hang()["callStackTree"]:
            self.assertEqual(self.heaviest(content), NAMES)

    def test_numbers_in_quotes(self):
        stored = json.loads(json.dumps(hang()), parse_int=str)
        self.assertEqual(self.stacks(stored), self.stacks(hang()))

    def test_each_kind_of_diagnostic(self):
        crashed = chain(STRIPPED[::-1])
        text = payload(
            hangDiagnostics=[hang("2.5 sec"), hang("3 sec")],
            crashDiagnostics=[
                diagnostic(crashed, terminationReason=WATCHDOG),
                diagnostic(crashed, signal=11),
            ],
            cpuExceptionDiagnostics=[diagnostic(chain(STRIPPED), totalCPUTime="90 sec")],
        )
        rows = self.export(self.file(text))
        self.assertCountEqual(
            [(row["name"], row["durationMs"]) for row in rows],
            [("hang", 2500), ("hang", 3000), ("hang", 10000), ("stacks", None)],
        )
        for row in rows:
            self.assertEqual((row["process"], row["fields"]["appVersion"]), ("My App", "1.2"))
            self.assertIn("2026-01-01T00:00:00", row["time"])

    def test_payloads_on_lines_of_their_own(self):
        text = payload(hangDiagnostics=[hang()]) + "\n"
        rows = self.export(self.file(text + text.replace("01-01", "01-02")))
        self.assertEqual([row["source"] for row in rows], ["a.json:1", "a.json:2"])

    def test_localised_durations(self):
        for text, ms in {
            "20秒": 20000,
            "2,5\u00a0Sek.": 2500,
            "2,534 с": 2534,
            "٢٫٥ ث": 2500,
            "2,500 ms": 2500,
            "2\u202f500 ms": 2500,
            "1 min, 5 sec": 65000,
            "3 fortnights": None,
            "": None,
        }.items():
            (row,) = self.export(self.file(payload(hangDiagnostics=[hang(text)])))
            self.assertEqual((row["name"], row["durationMs"]), ("hang", ms), text)

    def test_either_way_up_and_the_offsets_of_ios_14(self):
        for stack in STRIPPED, STRIPPED[::-1]:
            for ios14 in False, True:
                self.assertEqual(self.heaviest(hang(roots=chain(stack, ios14=ios14))), NAMES)

    def test_a_frames_count_includes_those_below_it(self):
        branches = chain([("My App", 1)], 6) + chain([("libsystem_kernel.dylib", 2)], 3)
        stacks = self.stacks(hang(roots=chain(STRIPPED[:3], 10, branches)))
        own = {each["function"]: each["self"] for each in stacks["functions"] if each["self"]}
        self.assertEqual(
            own, {"My App + 0x1": 6, "libsystem_kernel.dylib + 0x2": 3, "My App + 0x30": 1}
        )

    def test_the_main_thread_is_the_one_that_the_loader_started(self):
        crash = diagnostic(chain(WORKER[::-1]), chain(STRIPPED[::-1]), signal=11)
        crash["callStackTree"]["callStacks"][0]["threadAttributed"] = True
        self.assertEqual(self.heaviest(crash), NAMES)

    def test_the_executable_is_told_from_a_framework(self):
        stacks = self.stacks(hang(roots=chain([*STRIPPED[:3], ("Codec", 1)])))
        self.assertEqual(stacks["culprit"]["function"], "My App + 0x30")
        cut = chain([("Codec", 1), ("My App", 2)])
        stacks = self.stacks(diagnostic(cut, bundleIdentifier="com.example.codec"))
        self.assertEqual(stacks["process"]["name"], "Codec")

    def test_the_deepest_tree_fits_a_small_stack(self):
        stacks = self.stacks(deep_tree(1022), preexec_fn=None if INSTRUMENTED else small_stack)
        self.assertEqual(len(stacks["heaviest"]), 1 + 1022)

    def test_refusals_name_line_and_cure(self):
        for text, words in [
            (deep_tree(1023), "a.json:1: .*limit of 2,048 levels"),
            (payload(hangDiagnostics=[]), "a.json:1: .*no call stack.*MXDiagnosticPayload"),
            ("\n" + json.dumps(hang())[:-9], "a.json:2: .*cut off.*whole file"),
            (json.dumps(hang()) + "\n\nthanks", "a.json:3: .*remove it"),
        ]:
            for command in "report", "stacks":
                self.assertRegex(self.spwatch(command, self.file(text), status=2).stderr, words)

    def test_a_log_that_holds_a_diagnostic_stays_a_log(self):
        row = {"event": "upload", "ts": "2026-03-02T14:00:00Z", "body": hang()}
        done = self.spwatch("export", self.file(json.dumps(row) + "\n"), status=3)
        self.assertIn("`name` for JSON lines", done.stderr)


@unittest.skipUnless(
    os.environ.get("SPWATCH_CAPTURES"), "real captures: SPWATCH_CAPTURES is not set"
)
class RealDiagnostics(Case):
    def hangs(self, name):
        rows = self.export(FIELD / name, status=None)
        return [row["durationMs"] for row in rows if row["name"] == "hang"]

    def test_one_hang_among_other_diagnostics(self):
        self.assertEqual(self.hangs("metrickit-simulated.json"), [20000])

    def test_crashes_are_read_whole_and_the_right_way_up(self):
        for name in "metrickit-tree.json", "metrickit-crash-ios14.json":
            self.assertEqual(self.hangs(name), [])
            folded = self.spwatch("stacks", "--format", "folded", FIELD / name).stdout
            rows = [row.rsplit(" ", 1) for row in folded.splitlines()]
            frames = sum(stack.count(";") * int(count) for stack, count in rows)
            self.assertEqual(frames, (FIELD / name).read_text().count('"binaryUUID"'))
            for stack, _ in rows:
                self.assertRegex(stack.split(";")[1], "dyld|libsystem_pthread")
            self.assertNotRegex(folded, r"\+ 0x[0-9a-f]{9}")
