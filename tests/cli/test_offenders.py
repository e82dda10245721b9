"""A finding about a group points at the records that made it fail."""
from support import FIXTURES, Case, line, pair, rule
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
            ('count() - count(outcome == "ok") > 0', [35, 30]),
            ('count(outcome == "ok") < count()', [35, 30]),
            ('count() != count(outcome == "ok")', [35, 30]),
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
        few = self.report(*files, rules="rules: {r: {from: load, fail: count() < 3}}", status=1)
        self.assertNotIn("Board.", few["next"])

    def test_with_no_finding_the_page_has_the_next_step(self):
        page = self.spwatch("report", "--format", "html", FIXTURES / "demo" / "hang.xml").stdout
        self.assertIn("look at Index.rebuild()", page)


class Sums(Case):
    def test_many_findings_of_one_job_hide_no_other(self):
        """More of the job's than a report keeps rows, and each longer than any stall."""
        job = [pair(n * 10_000, 5000, "sync") for n in range(1200)]
        stalls = [pair(n * 10_000 + 6000, 300 + n, "drop", spid=2) for n in range(37)]
        log = sorted("".join(job + stalls).splitlines(True))
        for name in "text", "markdown", "github", "junit", "html":
            said = self.spwatch("report", "--slow", "250ms", "--format", name, stdin=log).stdout
            self.assertRegex(
                said,
                r"(?s)1,200 times sync, 100 min in all; the worst: sync took 5 s"
                r".*37 times drop, 11.8 s in all; the worst: drop took 336 ms",
            )

    def test_one_name_is_summed_by_cause(self):
        trace = Trace()
        for number in range(7):
            name, length = ("Board.save()", 300) if number else ("Board.sort()", 900)
            trace.run(number * 1000, length, [*EVENT, app(name), *CALLS["cpu"]])
            trace.interval("drop", number * 1000, length)
        files = [self.write(f"{name}.xml", text) for name, text in trace.files().items()]
        said = self.spwatch("report", "--slow", "250ms", *files).stdout
        self.assertRegex(
            said, r"(?s)6 times drop in Board.save\(\), 1.8 s in all.*drop took 900 ms"
        )


class Lanework(Case):
    def test_one_slow_drag_among_many_is_found(self):
        def drag(number, latency):
            start, topic = number * 5000, "dev.rzen.indie.Kanban:drag"
            for n in range(20):
                message = f"base=event latencyMs={latency} sinceLastMs={16 if n else -1}"
                yield line(start + 16 * n, "drag-input-latency", message=message, topic=topic)
            yield pair(start + 400, 50, "drop-release-pause", "echo", topic=topic)

        for slow, warned in (7, 1), (None, 0):
            log = [text for n in range(30) for text in drag(n, 180 if n == slow else 5)]
            counts = rule(self.report("-r", "lanework", stdin=log), "input-latency-per-drag")[
                "counts"
            ]
            self.assertEqual((counts["warn"], counts["pass"]), (warned, 30 - warned))
