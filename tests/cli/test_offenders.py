"""A finding about a group points at the records that made it fail."""
from support import Case, line, pair, rule
from traces import CALLS, EVENT, Trace, app

# A load's begin is on line 1, 3, 5 and so on.
LOADS = [(400, "ok"), (30, "timeout"), (35, "timeout"), (300, "ok"), (5, "ok"), (10, "ok")]
LOG = [pair(n * 1000, ms, "load", f"outcome={word}") for n, (ms, word) in enumerate(LOADS)]


class Offenders(Case):
    def blamed(self, body, log=LOG):
        """The lengths of the loads that the finding names, the worst first."""
        found = self.report(rules=f"rules:\n  r:\n    from: load\n    {body}", stdin=log, status=1)
        (row,) = [row for row in rule(found, "r")["rows"] if row["verdict"] == "fail"]
        lines = [int(record["source"].split(":")[1]) for record in row.get("records", [])]
        if lines:
            self.assertEqual(row["source"], f"stdin:{lines[0]}")
        return [LOADS[number // 2][0] for number in lines]

    def test_those_counted_or_at_and_past_the_bound(self):
        timeouts = 'count(outcome == "timeout")'
        for condition, lengths in [
            (f"{timeouts} > 0", [35, 30]),
            (f"0 < {timeouts}", [35, 30]),
            (f"{timeouts} != 0", [35, 30]),
            (f"NOT ({timeouts} == 0)", [35, 30]),
            (f"{timeouts} / count() > 0.1", [35, 30]),
            ('count(outcome == "ok") / count() < 0.9', [35, 30]),
            (f"count() > 3 AND {timeouts} > 1", [35, 30]),
            (f"max(duration) > 1s OR {timeouts} > 1", [35, 30]),
            ('sum(duration, outcome == "timeout") > 50ms', [35, 30]),
            ("p75(duration) > 100ms", [400, 300]),
            ("count() > 3 AND p50(duration) > 20ms", [400, 300, 35, 30]),
            ("max(duration) > 30ms", [400, 300, 35]),
            ("mean(duration) > 50ms", [400, 300]),
            ("min(duration) < 20ms", [5, 10]),
            ("count() < 9", []),
        ]:
            with self.subTest(condition):
                self.assertEqual(self.blamed(f"fail: {condition}"), lengths)

    def test_through_labels_and_keys(self):
        shown = "show: {bad: count(outcome != 'ok'), share: bad / count()}\n    fail: share > 0.1"
        self.assertEqual(self.blamed(shown), [35, 30])
        self.assertEqual(self.blamed("by: [outcome]\n    fail: outcome == 'timeout'"), [35, 30])

    def test_the_text_names_the_next_ones(self):
        rules = self.write("r.yaml", "rules: {r: {from: load, fail: count(outcome != 'ok') > 0}}")
        said = self.spwatch("report", "-r", rules, stdin=LOG, status=1).stdout
        self.assertRegex(said, r"(?s)stdin:5\n.*also at 14:00:01.000  stdin:3\n")

    def test_never_ended_opens_the_one_that_did_not_end(self):
        log = [pair(0, 900, "load"), line(1000, "load", "begin"), pair(1100, 10, "load")]
        (row,) = rule(self.report("-r", "apple", stdin=log), "never-ended")["rows"]
        self.assertEqual(row["source"], "stdin:3")

    def test_the_cause_is_theirs(self):
        trace = Trace()
        for start, length, name, call in (0, 400, "Board.sort()", "cpu"), (
            500,
            50,
            "Board.save()",
            "file-io",
        ):
            trace.run(start, length, [*EVENT, app(name), *CALLS[call]])
            trace.interval("load", start, length)
        files = [self.write(f"{name}.xml", text) for name, text in trace.files().items()]
        rules = "rules: {r: {from: load, fail: count(under('fsync') > 0) > 0}}"
        found = self.report(*files, rules=rules, status=1)
        self.assertEqual(rule(found, "r")["rows"][0]["cause"]["function"], "Board.save()")
        self.assertIn("Board.save()", found["next"])
