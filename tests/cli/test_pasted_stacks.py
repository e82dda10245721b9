"""Stacks that people paste, and what the head of a report says. All are synthetic."""
import pastes
from pastes import WRITING
from support import Case, line

WORKER = [
    ("start_wqthread", "libsystem_pthread.dylib", ""),
    ("Index.build()", "My App", "Index.swift:3"),
    ("read", "libsystem_kernel.dylib", ""),
]
ASSUMED = "taken as the main thread"
TREE = '  Thread 0x1    DispatchQueue "com.apple.main-thread"(1)\n' + pastes.spindump(WRITING)


def symbols(stack):
    return [symbol for symbol, _, _ in stack]


class Reading(Case):
    def stacks(self, text):
        return self.report(stdin=text, command="stacks")

    def folded(self, text):
        """Each stack's symbols, without its thread."""
        rows = self.spwatch("stacks", "--format", "folded", stdin=text).stdout.splitlines()
        stacks = (row.rsplit(" ", 1)[0].split(";")[1:] for row in rows)
        return sorted([frame.split("`")[-1] for frame in stack] for stack in stacks)

    def records(self, text):
        return self.export(self.write("input.txt", text))


class Pastes(Reading):
    def test_every_form_in_every_wrapping(self):
        def annotated(text):
            rows = text.splitlines()
            return "\r\n".join([*rows[:3], "   ...", *(row + "  <- here" for row in rows[3:])])

        wrappings = {
            "plain": str,
            "fenced": lambda text: f"It hangs (in my app) here:\n```text\n{text}```\n3 times now\n",
            "quoted": lambda text: "".join(f"> {row}\n" for row in text.splitlines()),
            "annotated": annotated,
            "from a web page": lambda text: text.replace(" ", "\xa0"),
        }
        for form, text in pastes.every_form().items():
            for wrapping, wrap in wrappings.items():
                with self.subTest(form=form, wrapping=wrapping):
                    found = self.stacks(wrap(text))
                    cause = found["culprit"]
                    self.assertEqual(
                        (found["verdict"], cause["function"], cause["file"], cause["line"]),
                        ("file-io", "Archive.write()", "Archive.swift", 52),
                    )
                    self.assertEqual(found["main"]["samples"], 1 if "no counts" in form else 20)
                    self.assertTrue(found["complete"])
                    heaviest = [label.split("  (in")[0] for label in found["heaviest"][1:]]
                    self.assertEqual(heaviest, symbols(WRITING))
                    self.assertEqual([row["name"] for row in self.records(wrap(text))], ["stacks"])

    def test_only_a_paste_with_no_thread_line_is_assumed_to_be_main(self):
        bare = self.write("bare.txt", pastes.lldb(WRITING))
        self.assertIn(ASSUMED, self.spwatch("stacks", bare).stderr)
        done = self.spwatch("report", bare)
        self.assertIn(ASSUMED, done.stdout + done.stderr)
        named = "thread #1\n" + pastes.lldb(WRITING)
        self.assertEqual(self.spwatch("stacks", stdin=named).stderr, "")

    def test_one_sample_is_called_one(self):
        text = self.spwatch("stacks", stdin=pastes.crash(WRITING)).stdout
        self.assertIn("the one sample", text)
        self.assertNotIn("1 samples", text)

    def test_threads_stay_apart(self):
        for form in pastes.sample, pastes.spindump, pastes.lldb, pastes.xcode, pastes.crash:
            for between in "", "\nand the other:\n", "```\n```\n":
                with self.subTest(form=form.__name__, between=between):
                    text = form(WORKER) + between + form(WRITING)
                    self.assertEqual(self.folded(text), [symbols(WRITING), symbols(WORKER)])
                    self.assertEqual(self.stacks(text)["culprit"]["function"], "Archive.write()")

    def test_a_lone_thread_that_is_not_main_is_explained(self):
        for text in [
            "thread #7, queue = 'index'\n" + pastes.lldb(WORKER),
            "Thread 1 name:  Dispatch queue: index\nThread 1:\n" + pastes.crash(WORKER),
            "    20 Thread_77\n" + pastes.sample(WORKER),
            pastes.sample(WORKER),
            pastes.sample(WRITING[-1:]) + "    20 Thread_77\n" + pastes.sample(WORKER),
        ]:
            with self.subTest(text):
                self.assertEqual(self.stacks(text)["culprit"]["function"], "Index.build()")
                self.assertNotIn("main thread", self.spwatch("stacks", stdin=text).stdout)

    def test_branches_keep_their_counts(self):
        rows = [(0, 9, "a"), (1, 6, "b"), (2, 6, "c"), (1, 3, "d")]
        text = "".join(f"{'  ' * at}{n} {name}  (in App) + 4\n" for at, n, name in rows)
        self.assertEqual(self.folded(text), [["a", "b", "c"], ["a", "d"]])
        flat = "9 a  (in App) + 4\n6 b  (in App) + 4\n"
        self.assertEqual(self.folded(flat), [["a"], ["a", "b"]])

    def test_what_is_printed_twice_counts_once(self):
        stop = "* thread #1\n" + pastes.lldb(WRITING[-1:]) + "(lldb) bt\n"
        again = stop + "* thread #1\n" + pastes.lldb(WRITING)
        self.assertEqual(self.stacks(again)["main"]["samples"], 1)
        both = pastes.every_form()["heaviest"] + TREE
        self.assertEqual(self.stacks(both)["main"]["samples"], 20)

    def test_a_frame_with_no_symbol_keeps_its_offset(self):
        text = "0 libsystem_kernel.dylib 0x1800010 read + 8\n1 App 0x1041000 0x1040000 + 4096\n"
        self.assertEqual(self.stacks(text)["culprit"]["function"], "App + 0x1000")

    def test_a_log_that_quotes_a_backtrace_is_a_log(self):
        for form, text in {**pastes.every_form(), "whole": "Process: App [7]\n" + TREE}.items():
            with self.subTest(form):
                log = line(0, "stall", message="at:") + text + line(5, "done")
                self.assertEqual([row["name"] for row in self.records(log)], ["stall", "done"])

    def test_argument_values_and_thread_names_stay_private(self):
        text = (
            "* thread #4, name = 'ann-sync', queue = 'ann.queue', stop reason = hunter2\n"
            "  frame #0: 0x00104000 libsystem_kernel.dylib`read + 8\n"
            '  frame #1: 0x00104000 App`Vault.open(key="hunter2 (a) at b:1", n=3) at V.swift:9:2\n'
            '  frame #2: 0x00104000 App`-[Door knock:](self=0x1, word=@"meet at hunter2:30\n'
            '#3 0x00104000 in Hall::enter(who="hunter2") at Hall.cpp:4\n'
        )
        self.assertEqual(
            self.folded(text), [["Hall::enter", "-[Door knock:]", "Vault.open", "read"]]
        )
        name = self.write("paste.txt", text)
        self.assertIn("ann-sync", self.spwatch("stacks", name).stdout)
        for command in "stacks", "report":
            for form in "text", "json", "html":
                with self.subTest(command=command, form=form):
                    words = command, "--format", form, name
                    self.assertNotIn("hunter2", self.spwatch(*words).stdout)
                    self.assertNotRegex(
                        self.spwatch(*words, "--redact").stdout, "ann-sync|ann.queue"
                    )

    def test_limits(self):
        deep = "f  (in App) + 4\n" * 10001
        self.assertIn("limit of 10,000 frames", self.spwatch("stacks", stdin=deep, status=2).stderr)
        many = "".join(f"thread #{number}\n" for number in range(10001))
        self.assertIn("10,000 threads", self.spwatch("stacks", stdin=many, status=2).stderr)


class Mangled(Reading):
    def test_a_tree_whose_spaces_markdown_took(self):
        found = self.stacks(
            "Call graph:\n"
            "20 Thread_1 DispatchQueue_1: com.apple.main-thread (serial)\n"
            "+ 20 start (in dyld) + 8 [0x1000]\n"
            "+ 20 main (in Notes) + 8 [0x2000] main.swift:3\n"
            "+ 15 Archive.write() (in Notes) + 8 [0x3000] Archive.swift:52\n"
            "+ ! 15 pwrite (in libsystem_kernel.dylib) + 8 [0x4000]\n"
            "+ 5 Note.layout() (in Notes) + 8 [0x5000] Note.swift:5\n"
        )
        culprit = found["culprit"]
        self.assertEqual((culprit["function"], culprit["share"]), ("Archive.write()", 0.75))

    def test_a_time_in_a_sentence_makes_no_log_of_it(self):
        text = "It froze at 10:42:13 today\n" + pastes.every_form()["lldb, no counts"]
        (cause,) = self.report(self.write("paste.txt", text))["causes"]
        self.assertEqual(cause["name"], "stacks")

    def test_frames_that_ran_together_are_refused(self):
        text = (
            "frame #0: 0x1000 libsystem_kernel.dylibpwrite frame #1: 0x2000 NotesArchive.write()\n"
            "frame #2: 0x3000 Notes`Note.commit() at Note.swift:8\n"
        )
        self.assertIn("stdin:1: two frames", self.spwatch("stacks", stdin=text, status=2).stderr)

    def test_frames_with_no_image_or_file_do_not_clear_the_app(self):
        text = (
            "#0\t0x00000001a0001000 in __ulock_wait ()\n#1\t0x0000000100004000 in Store.save() ()\n"
        )
        self.assertIn("whose code they are is not known", self.spwatch("stacks", stdin=text).stdout)


class Heads(Reading):
    def spindump(self, head, first=""):
        return f"{first}Report Version: 18\nCommand: App\n{head}\n\nProcess: App [7]\n{TREE}"

    def test_a_hang_has_its_whole_duration(self):
        before = "(process was unresponsive for 2 seconds before sampling)"
        for head, length in {
            "Event: hang\nDuration: 4.28s": 4280,
            f"Event: spin\nDuration: 1.30s {before}": 3300,
            f"Event: hang\nDuration: 7.23s\nDuration Sampled: 4.90s {before}": 7230,
            "Event: Timed Out Runloop Hang\nReason: UIKit-runloop-App: timeout 9850ms": 9850,
        }.items():
            with self.subTest(head):
                [record] = self.records(self.spindump(head))
                self.assertEqual((record["name"], record["durationMs"]), ("hang", length))

    def test_other_events_are_no_hangs(self):
        [record] = self.records(self.spindump("Event: cpu usage\nDuration: 9s"))
        self.assertEqual(record["name"], "stacks")

    def test_the_first_line_of_an_ips_file(self):
        first = '{"app_version":"2.1","bug_type":"228"}\n'
        [record] = self.records(self.spindump("Duration: 3s", first))
        self.assertEqual((record["name"], record["fields"]["appVersion"]), ("hang", "2.1"))

    def test_each_report_has_its_version_and_line(self):
        first = (
            "Analysis of sampling App (pid 7) every 1 millisecond\nProcess: App [7]\n"
            f"Version: 1.2 (34)\nCall graph:\n    20 Thread_1\n{pastes.sample(WRITING)}"
            "Binary Images:\n"
        )
        records = self.records(first + first.replace("1.2", "1.3"))
        self.assertEqual(
            [(record["fields"]["appVersion"], record["source"]) for record in records],
            [("1.2", "input.txt:1"), ("1.3", f"input.txt:{len(first.splitlines()) + 1}")],
        )

    def test_a_head_with_only_its_heaviest_stack(self):
        head = "Data Source: Stackshots\nEvent: hang\nDuration: 2s\n"
        [record] = self.records(head + pastes.every_form()["heaviest"])
        self.assertEqual((record["name"], record["durationMs"]), ("hang", 2000))

    def test_steps_of_bytes_are_disk_writes(self):
        head = "Event: disk writes\nSteps: 20 (10.5 MB/step)\nPowerstats for: App [7]\n"
        found = self.stacks(head + pastes.spindump(WRITING[:-1]))
        self.assertEqual(found["verdict"], "file-io")
        self.assertIn("disk writes of 210.0 MB", found["reason"])

    def test_an_empty_call_graph_gets_its_cure(self):
        text = (
            "Analysis of sampling App (pid 7) every 1 millisecond\nCall graph:\n\nBinary Images:\n"
        )
        for command in "stacks", "report":
            error = self.spwatch(command, self.write("empty.txt", text), status=2).stderr
            self.assertRegex(error, "empty.txt: .*call graph is empty.*sample PID")
