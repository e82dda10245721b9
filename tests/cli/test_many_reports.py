"""`report` on a folder of synthetic reports of stacks."""
import json
import resource

import diagnostics
from support import Case
from test_causes import SAVE, SORT
from traces import IDLE, Process, sample_report, spindump


def hang(stack, steps=300, version="2.1 (45)"):
    """A report of a hang that lasted 10 ms for each step."""
    text = spindump(Process("App", 7, [[(steps, stack)]]), about="App")
    return text.replace("Event: ", f"Version:          {version}\nEvent: ", 1)


class Reports(Case):
    def reports(self, *texts):
        return [self.write(f"reports/{number:04}.hang", text) for number, text in enumerate(texts)]

    def test_each_cause_comes_once_with_its_count_its_longest_and_its_versions(self):
        paths = self.reports(
            hang(SORT, 900), hang(SAVE), hang(SAVE, 500, "2.2 (50)"), hang(SAVE), hang(IDLE)
        )
        save, sort = self.report(*paths)["causes"]
        self.assertEqual(
            [
                (each["function"], each["count"], each["worst"]["durationMs"])
                for each in (save, sort)
            ],
            [("Writer.save()", 3, 5000), ("Cards.sort()", 1, 9000)],
        )
        versions = {each["version"]: each["count"] for each in save["appVersions"]}
        self.assertEqual(versions, {"2.1": 2, "2.2": 1})
        for words in ([], ["--redact"]):
            text = self.spwatch("report", *words, *paths).stdout
            self.assertRegex(text, r"3 reports, the longest 5 s, versions 2.1, 2.2 ")
            self.assertIn("1 report with no cause", text)
            self.assertRegex(text, r"NEXT +hang +look at Writer.save")

    def test_rules_judge_a_report_of_a_hang_and_no_other(self):
        rules = "rules: {long: {from: hang, fail: duration > 4s AND cause.class == 'file-io'}}"
        paths = self.reports(hang(SAVE, 500), hang(SAVE), sample_report([(9000, SAVE)]))
        (long,) = self.report(*paths, rules=rules, status=1)["rules"]
        self.assertEqual(
            [row["source"][-11:] for row in long["rows"] if row["verdict"] == "fail"],
            ["0000.hang:1"],
        )

    def test_a_kill_that_gives_no_duration_is_severe(self):
        paths = self.reports(diagnostics.crash_json(reason="code:0x8BADF00D"))
        self.assertIn("tier severe", self.spwatch("report", "-r", "apple", *paths, status=1).stdout)

    def test_stacks_says_that_a_crash_is_no_hang(self):
        for text, is_crash in (diagnostics.crash_json(reason=None), True), (hang(SAVE), False):
            shown = self.spwatch("stacks", *self.reports(text)).stdout
            self.assertEqual("this is a crash" in shown, is_crash)

    def test_a_sample_gets_its_cause_and_no_duration(self):
        (cause,) = self.report(*self.reports(sample_report([(900, SAVE)])))["causes"]
        self.assertEqual(
            (cause["function"], cause["totalMs"], cause["worst"]["durationMs"]),
            ("Writer.save()", None, None),
        )

    def test_a_thousand_need_few_descriptors(self):
        paths = self.reports(*[hang(SAVE), hang(SORT)] * 500)

        def limit():
            resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))

        causes = self.report(*paths, preexec_fn=limit)["causes"]
        self.assertEqual([cause["count"] for cause in causes], [500, 500])

    def test_an_unreadable_file_is_named_and_costs_only_itself(self):
        self.write("reports/older/a.txt", "")
        for name, content, status in [
            ("notes.txt", "Ask them to try again.\n", 0),
            ("photo.png", b"\x89PNG\0\0\0\0", 2),
            ("older", None, 2),
        ]:
            with self.subTest(name):
                stray = self.stray(name, content)
                paths = [stray, *self.reports(hang(SAVE), hang(SAVE))]
                done = self.spwatch("report", "--format=json", *paths, status=status)
                report = json.loads(done.stdout)
                self.assertEqual(report["causes"][0]["count"], 2)
                self.assertIn(name, str(report["health"]) + done.stderr)

    def stray(self, name, content):
        return f"reports/{name}" if content is None else self.write(f"reports/{name}", content)

    def test_every_format_takes_them(self):
        paths = self.reports(hang(SAVE), sample_report([(9, SORT)]))
        for name in ("text", "markdown", "junit", "github", "html"):
            shown = self.spwatch("report", "--format", name, *paths).stdout
            self.assertIn("Writer.save()", shown, name)
