"""The oddities of real reports and exports, each in a synthetic one."""
import re

import traces
from support import Case
from traces import APP, CALLS, EVENT, IDLE, Frame, Image, Process, Trace, app
from traces import sample_report, spindump

HEAD = "Report Version: 53\nProcess: App [7]\n"
MAIN = '  Thread 0x1    DispatchQueue "com.apple.main-thread"(1)    50 samples (1-50)\n'
WORK = "  50  work + 4 (App + 64) [0x1040]\n"
ENGINE = Image("/Applications/App.app/Contents/Frameworks/Engine")


def reports(stack):
    counts = [(50, stack)]
    return [sample_report(counts), spindump(Process("App", 7, [counts]))]


def every_form(*stacks):
    trace = Trace()
    trace.run(0, 50 * len(stacks), *stacks)
    counts = [(50, stack) for stack in stacks]
    return [sample_report(counts), spindump(Process("App", 7, [counts])), trace.profile()]


class Reading(Case):
    def stacks(self, text):
        return self.report(self.write("input.txt", text), command="stacks")

    def functions(self, text):
        found = self.stacks(text)["functions"]
        return {each["function"]: (each["self"], each["total"]) for each in found}

    def folded(self, text):
        return self.spwatch("stacks", "--format", "folded", self.write("input.txt", text)).stdout


class Lines(Reading):
    def test_remarks_are_no_functions(self):
        text = (
            f"{HEAD}{MAIN}"
            "  50  <truncated backtrace>\n"
            "    50  work + 4 (App + 64) [0x1040]\n"
            "      30  <patched truncated backtrace> 1-30\n"
            "        30  <deduplicated_symbol> + 4 (App + 96) [0x1060] 1-30\n"
            "      20  <User mode>\n"
        )
        self.assertEqual(
            self.functions(text), {"work": (20, 50), "<deduplicated_symbol>": (30, 30)}
        )

    def test_a_cross_reference_is_not_counted(self):
        other = "<callstack in another call tree for Thread 0x1: rest + 4 (App + 96) [0x1060]>"
        self.assertEqual(self.functions(f"{HEAD}{MAIN}{WORK}    20  {other}\n"), {"work": (30, 30)})

    def test_thread_continue_is_a_frame(self):
        kernel = (
            "  Thread 0x2    50 samples (1-50)\n *50  Thread_continue + 0 (kernel + 8) [0xff08]\n"
        )
        found = self.stacks(f"{HEAD}{kernel}{MAIN}{WORK}{kernel}")
        self.assertEqual((found["complete"], found["main"]["samples"]), (True, 50))

    def test_the_first_thread_of_version_18_is_the_main_one(self):
        text = (
            "Report Version:  18\nProcess: App [7]\n"
            "  Thread 0x9    priority 46\n  43 main + 24 (App) [0x1040]\n"
            "  Thread 0x2    priority 46\n  40 other + 24 (App) [0x1080]\n"
        )
        self.assertEqual(self.stacks(text)["main"]["samples"], 43)

    def test_a_source_path_is_read_whole(self):
        path = "/Users/dev/My App (old)/Sign in [2]/Writer.swift"
        for text in reports([*EVENT, app("Writer.save()", 40), *CALLS["file-io"]]):
            culprit = self.stacks(text.replace("Writer.swift", path))["culprit"]
            self.assertEqual([culprit[key] for key in ("file", "line", "image")], [path, 40, "App"])


class StrippedImages(Reading):
    def far_from_symbols(self, names):
        frames = [Frame(name, ENGINE) for name in names]
        texts = reports([*EVENT, *frames])
        far = r"^(.*\b(?:far\d|start)(?:  \(in \w+\))?) \+ 12"
        return frames, [re.sub(far, r"\1 + 90000", text, flags=re.M) for text in texts]

    def test_false_names_become_offsets(self):
        frames, texts = self.far_from_symbols(["near", "far1", "far2", "far3"])
        for text in texts:
            folded = self.folded(text)
            self.assertEqual(
                re.findall(r"Engine \+ (0x\w+)", folded), [hex(frame.offset) for frame in frames]
            )
            self.assertRegex(folded, r"\bstart\b")

    def test_long_functions_keep_their_names(self):
        for names in (["far1", "far2"], ["a", "b", "c", "far1", "far2", "far3"]):
            for text in self.far_from_symbols(names)[1]:
                self.assertEqual(re.findall(r"far\d", self.folded(text))[:2], ["far1", "far2"])


class GeneratedCode(Reading):
    def test_its_caller_is_blamed(self):
        made = Frame("Note.init(from:)", APP, "/<compiler-generated>")
        for text in every_form([*EVENT, app("Library.load()"), made, *CALLS["cpu"]]):
            self.assertEqual(self.stacks(text)["culprit"]["function"], "Library.load()")

    def test_a_function_that_is_sometimes_at_no_line_keeps_its_file(self):
        caller = [*EVENT, app("Library.load()")]
        odd = Frame("Note.parse()", APP, "/<compiler-generated>")
        for text in every_form([*caller, odd], [*caller, app("Note.parse()")]):
            culprit = self.stacks(text)["culprit"]
            self.assertEqual(culprit["function"], "Note.parse()")
            self.assertRegex(culprit["file"], r"Note\.swift$")


class IdleGaps(Case):
    def test_a_thread_that_a_timer_wakes_did_not_run_in_between(self):
        trace = Trace()
        trace.interval("fetch", 100, 2000)
        for tick in range(250):
            trace.run(100 + 8 * tick, 1, [*EVENT, app("Spinner.draw()")])
        trace.run(2200, 1, IDLE, thread=traces.WORKER)
        files = [self.write(f"{name}.xml", text) for name, text in trace.files().items()]
        (cause,) = self.report(*files)["causes"]
        self.assertEqual(cause["class"], "waiting")
        self.assertAlmostEqual(cause["share"], (2000 - 250) / 2000)
