"""Every command reaches a cause by one route, so they agree."""

from support import Case, line, pair, rule
from test_causes import DROP, LOAD, SAVE, SORT, Traces, stall
from traces import IDLE, WORKER, app, sample_report

SAMPLES = "rules: {r: {from: load, at: begin, sample: 3s}, slow: {from: load, warn: true}}"


class Functions(Traces):
    def test_namesakes_in_two_files_are_two_functions(self):
        lane, card = ([*DROP, app("update()")._replace(file=f"{name}.swift")] for name in "AB")
        text = self.write("a.txt", sample_report([(30, lane), (25, card), (45, SORT)]))
        found = self.report(text, command="stacks")
        self.assertEqual(found["culprit"]["function"], "Board.drop()")
        totals = [each["total"] for each in found["functions"] if each["function"] == "update()"]
        self.assertEqual(totals, [30, 25])
        trace = stall(lane)
        trace.interval("drop", 400, 90)
        trace.run(400, 90, card)
        self.assertEqual(
            [cause["file"][-7:] for cause in self.causes(trace)], ["A.swift", "B.swift"]
        )

    def test_files_of_one_name_in_two_folders_are_two_files(self):
        def update(folder):
            return [*DROP, app("update()")._replace(file=f"/src/{folder}/Util.swift")]

        trace = stall()
        trace.run(100, 30, update("Lane"))
        trace.run(130, 25, update("Card"))
        trace.run(155, 45, SORT)
        self.assertEqual(self.cause(trace)["function"], "Board.drop()")

    def test_stacks_during_an_interval_says_whose_thread_it_was(self):
        on_worker = stall([*LOAD, *SAVE[-1:]], thread=WORKER)
        on_worker.run(100, 100, IDLE)
        text = self.spwatch("stacks", "--during=drop", *self.files(on_worker)).stdout
        self.assertIn("its own thread was in", text)
        self.assertRegex(text, r"\(all\) +own +100 ")
        meanwhile = stall()
        meanwhile.run(100, 100, [*LOAD, *SAVE[-1:]], thread=WORKER)
        text = self.spwatch("stacks", "--during=drop", *self.files(meanwhile)).stdout
        self.assertIn("meanwhile on other threads", text)
        self.assertRegex(text, r"file-io +any +100 ")

    def test_stacks_during_an_interval_names_what_report_names(self):
        on_worker = stall(LOAD, thread=WORKER)
        on_worker.run(100, 100, IDLE)
        meanwhile = stall()
        meanwhile.run(100, 100, LOAD, thread=WORKER)
        for trace in (stall(SAVE), on_worker, meanwhile):
            cause = self.cause(trace)
            found = self.report("--during=drop", *self.files(trace), command="stacks")
            self.assertEqual(
                (found["culprit"]["function"], found["verdict"]),
                (cause["function"], cause["class"]),
            )


class Sampled(Case):
    def sample_by_pid(self, **reports):
        for pid, text in reports.items():
            self.write(f"{pid[3:]}.txt", text)
        self.stand_in("sample", 'cp "$1.txt" "$5"')

    def watch(self, log, *words, rules=SAMPLES):
        words = ["--triggers=always", *words]
        return self.report(*words, rules=rules, command="live", stdin=log)

    def test_two_processes_that_begin_together_each_get_their_own_cause(self):
        self.sample_by_pid(pid7=sample_report([(3000, SAVE)]), pid8=sample_report([(3000, SORT)]))
        log = [
            line(ms, "load", edge, pid=pid)
            for ms, edge in ((0, "begin"), (4000, "end"))
            for pid in (7, 8)
        ]
        for report in (self.watch(log, "--record=kept"), self.report("kept")):
            functions = [row["cause"]["function"] for row in rule(report, "slow")["rows"]]
            self.assertEqual(functions, ["Writer.save()", "Cards.sort()"])
            self.assertEqual(len(report["causes"]), 2)

    def test_the_times_of_like_causes_add_up(self):
        self.sample_by_pid(pid7=sample_report([(3000, SAVE)]))
        (cause,) = self.watch(pair(0, 4000, "load") + pair(9000, 5000, "load"))["causes"]
        self.assertEqual(
            [cause[key] for key in ("count", "totalMs", "sampledMs", "functionMs")],
            [2, 9000, 6000, 6000],
        )

    def test_classes_come_from_the_first_file_that_has_some(self):
        self.sample_by_pid(pid7=sample_report([(3000, SAVE)]))
        first = self.write("first.yaml", "stacks: {first: {thread: main, frames: [Writer]}}")
        second = "stacks: {second: {thread: main, frames: [Writer]}}\n" + SAMPLES
        words = ["-r", first, "-r", self.write("second.yaml", second)]
        self.assertEqual(
            self.watch(pair(0, 4000, "load"), *words, rules=None)["causes"][0]["class"], "first"
        )
