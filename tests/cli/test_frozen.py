"""Each frozen rule file, report and recording goes through every command that takes them.

What is expected comes from the stored report, which an earlier release wrote from that recording.
"""
import csv
import html
import io
import json
import re
import shutil
from collections import Counter
from decimal import Decimal
from xml.etree import ElementTree

from support import FIXTURES, Case, by_name, rule

LOG = "recording/input.log.gz"
REPORT_FORMATS = ["text", "json", "markdown", "junit", "github", "html"]
# Wording may change. A finding's `message` is the rule's own, and may not.
WORDING = re.compile(r"report\.(health\.(hints|doubts\[\d+\]\.message)|rules\[\d+\]\.unjudged)")


class Frozen:
    """The checks, for a Case whose SET is a folder under fixtures."""

    def setUp(self):
        super().setUp()
        # The stored report names its files from this folder.
        shutil.copytree(FIXTURES / self.SET, self.folder, dirs_exist_ok=True)
        self.shell("chmod -R u+w .")  # a distribution's sources are read-only
        self.stored = json.loads(self.read("report.json"))
        self.intervals = by_name(self.stored["intervals"])
        self.findings = {
            r["id"]: r for r in self.stored["rules"] if r["verdict"] in ("fail", "warn")
        }
        (self.cause,) = [
            a for a in self.stored["actions"] if (a["stacks"] or {}).get("verdict") == "write"
        ]

    def in_every_format(self, command, *words, known, status=0):
        """The output by format. A new format fails here, until it is known and checked."""
        offered = re.search(r"--format FORMAT +(.*)", self.spwatch(command, "--help").stdout)[1]
        self.assertCountEqual(offered.split(", "), known)
        return {
            name: self.spwatch(command, *words, "--format", name, status=status).stdout
            for name in known
        }

    def assert_holds(self, found, stored, where="report"):
        """Keys may be added to a report, but none may change."""
        if WORDING.fullmatch(where):
            self.assertIs(type(found), type(stored), where)
        elif isinstance(stored, dict):
            for key, value in stored.items():
                self.assertIn(key, found, where)
                self.assert_holds(found[key], value, f"{where}.{key}")
        elif isinstance(stored, list):
            self.assertEqual(len(found), len(stored), where)
            for index, value in enumerate(stored):
                self.assert_holds(found[index], value, f"{where}[{index}]")
        else:
            self.assertEqual(found, stored, where)

    def assert_same_judgement(self, report):
        """What the log alone decides: the marks of sampling are in the recording."""
        self.assertEqual(report["health"]["records"], self.stored["health"]["records"])
        for key in ("verdict", "intervals", "events"):
            self.assert_holds(report[key], self.stored[key], key)
        for stored in self.stored["rules"]:
            found = rule(report, stored["id"])
            for key in ("verdict", "message", "counts"):
                self.assert_holds(found[key], stored[key], f"{stored['id']}.{key}")

    def assert_findings_shown(self, outputs):
        for name in ("text", "markdown", "html"):
            for fact in [*self.intervals, *(each["message"] for each in self.findings.values())]:
                self.assertIn(fact, outputs[name], name)
        suite = ElementTree.fromstring(outputs["junit"])
        cases = {case.get("name"): case for case in suite.iter("testcase")}
        self.assertEqual(list(cases), [each["id"] for each in self.stored["rules"]])
        for name, finding in self.findings.items():
            fails = finding["verdict"] == "fail"
            self.assertEqual(cases[name].find("failure") is not None, fails)
            file, number = finding["rows"][0]["source"].split(":")
            self.assertRegex(
                outputs["github"],
                f"::{'error' if fails else 'warning'} file={file},line={number},title={name}::"
                f".*{re.escape(finding['message'])}",
            )

    def test_check_passes_the_tests_of_the_rule_file(self):
        self.assertIn(
            f"rules.yaml: {len(self.stored['rules'])} rules; tests: 2 passed, 0 failed",
            self.spwatch("check", "rules.yaml").stdout,
        )

    def test_report_of_the_recording(self):
        for rules in ([], ["-r", "rules.yaml"]):
            outputs = self.in_every_format(
                "report", "recording", *rules, known=REPORT_FORMATS, status=1
            )
            self.assert_holds(json.loads(outputs["json"]), self.stored)
            self.assert_findings_shown(outputs)
            for name in ("text", "markdown", "html"):
                culprit = self.cause["stacks"].get("culprit")
                found = culprit["function"] if culprit else self.cause["message"]
                for fact in (found, self.cause["file"]):
                    self.assertIn(fact, html.unescape(outputs[name]), name)

    def test_report_and_live_with_the_rule_file(self):
        words = ["-r", "rules.yaml", LOG]
        reported = self.in_every_format("report", *words, known=REPORT_FORMATS, status=1)
        watched = self.in_every_format(
            "live", *words, "--replay=1000", known=[*REPORT_FORMATS, "ndjson"], status=1
        )
        for outputs in (reported, watched):
            self.assert_same_judgement(json.loads(outputs["json"]))
            self.assert_findings_shown(outputs)
        lines = [json.loads(text) for text in watched["ndjson"].splitlines()]
        self.assert_same_judgement(lines[-1])
        self.assertEqual(
            {each["rule"]: each["message"] for each in lines if each["type"] == "finding"},
            {name: finding["message"] for name, finding in self.findings.items()},
        )
        self.assertCountEqual(
            [each["rule"] for each in lines if each["type"] == "action"],
            [action["rule"] for action in self.stored["actions"]],
        )

    def test_export(self):
        counts = {
            each["name"]: each["count"] for each in self.stored["intervals"] + self.stored["events"]
        }
        for words in (["recording"], ["-r", "rules.yaml", LOG]):
            outputs = self.in_every_format("export", *words, known=["ndjson", "csv", "trace"])
            events = json.loads(outputs["trace"])["traceEvents"]
            tables = [
                [json.loads(text) for text in outputs["ndjson"].splitlines()],
                list(csv.DictReader(io.StringIO(outputs["csv"]))),
            ]
            for rows in (*tables, [event for event in events if event["ph"] in ("b", "i")]):
                self.assert_holds(Counter(row["name"] for row in rows), counts)
            for name, interval in self.intervals.items():
                for rows in tables:
                    lengths = [
                        Decimal(str(row["durationMs"])) for row in rows if row["name"] == name
                    ]
                    self.assertEqual(sum(lengths), Decimal(str(interval["sumMs"])), name)
                begins, ends = (
                    sum(int(e["ts"]) for e in events if (e["name"], e["ph"]) == (name, phase))
                    for phase in ("b", "e")
                )
                # Each stamp is in whole microseconds, and a length may come from finer ticks.
                self.assertAlmostEqual(
                    ends - begins, interval["sumMs"] * 1000, msg=name, delta=interval["count"]
                )

    def test_compare_finds_the_report_and_the_recording_the_same(self):
        pause = self.intervals["drop-release-pause"]["outcomes"]["timeout"]["p50Ms"]
        for words in (
            ["report.json", "recording"],
            ["recording", "report.json"],
            ["report.json", "report.json"],
            ["report.json", "recording", "-r", "rules.yaml"],
        ):
            outputs = self.in_every_format(
                "compare",
                *words,
                "--fail-on=warn",
                known=["text", "markdown", "json", "junit", "github", "html"],
            )
            for name in ("text", "markdown", "junit", "github", "html"):
                self.assertIn("0 regressions", outputs[name])
            comparison = json.loads(outputs["json"])
            self.assertEqual({row["result"] for row in comparison["rows"]}, {"same"})
            self.assertEqual(
                {r["rule"]: r["new"] for r in comparison["rows"] if r["measure"] == "verdict"},
                {each["id"]: each["verdict"] for each in self.stored["rules"]},
            )
            for name in ("text", "markdown"):
                self.assertRegex(outputs[name], r"^(## . )?SAME")
                self.assertRegex(outputs[name], rf"timeout\W+p50(\W+{pause / 1000} s){{2}}")

    def test_stacks_of_a_recorded_sample(self):
        stored = self.cause["stacks"]
        outputs = self.in_every_format(
            "stacks",
            "-r",
            "rules.yaml",
            self.cause["file"],
            known=["text", "json", "folded", "html"],
        )
        keys = ("verdict", "reason", "main", "classes", "heaviest")
        self.assert_holds(json.loads(outputs["json"]), {key: stored[key] for key in keys})
        for name in ("text", "html"):
            self.assertIn(stored["reason"], outputs[name])
        self.assertRegex(
            outputs["folded"], rf"BoardWriter\.save.* {stored['classes']['write']['samples']}\n"
        )

    def test_init_draws_rules_that_the_recording_passes(self):
        self.write("starter.yaml", self.spwatch("init", "recording").stdout)
        logged = [name for name, interval in self.intervals.items() if interval["subsystem"]]
        for name in logged:
            self.assertIn(f"from: {name}\n", self.read("starter.yaml"))
        self.assertEqual(self.report("-r", "starter.yaml", "recording")["verdict"], "pass")

    def test_the_report_is_not_mistaken_for_a_log(self):
        for command in ("report", "export", "init"):
            refusal = self.spwatch(command, "report.json", status=2).stderr
            self.assertIn("this is a report, not a log", refusal)


class FirstRelease(Frozen, Case):
    SET = "frozen"


class Release49c4361(Frozen, Case):
    SET = "frozen/49c4361"

    def setUp(self):
        super().setUp()
        # Since 2.0.0, a rule that lacks a whole kind of input has a kind of doubt of its own.
        by_name(self.stored["health"]["doubts"], "rule")["blame"]["kind"] = "not-given"

    def test_the_doubt_that_only_the_manifest_holds_is_not_green(self):
        gate = "rules: {quick: {from: drop-commit, fail: duration > 1s}}"
        self.report(f"cut-{LOG}", rules=gate, status=0)
        (doubt,) = self.report("cut-recording", rules=gate, status=3)["health"]["doubts"]
        self.assertEqual(doubt["kind"], "cut")
