"""What rules say when something is missing, and the packs' answers."""
import json

from support import DRAG, FIXTURES, ROOT, Case, line, needs, pair, rule, values

TICKS = line(0, "tick", message="latencyMs=5 base=event") + line(
    10, "tick", message="latencyMs=9 base=none user=<private>"
)
PACKS = sorted(path.stem for path in (ROOT / "rules" / "packs").glob("*.yaml"))


class Silence(Case):
    def test_verdicts_and_their_reasons(self):
        for body, verdict, reason in [
            ("from: tock, warn: count() > 0", "unknown", 'no "tock" records; saw "tick"'),
            ("from: tock, absent: pass, warn: count() > 0", "pass", ""),
            ("from: tock, absent: pass, warn: count() == 0", "warn", ""),
            (
                "from: tick, where: latencyMS > 1, warn: true",
                "unknown",
                'no field "latencyMS"; did you mean "latencyMs"',
            ),
            (
                "from: tick, warn: p95(latencyMS) > 1",
                "unknown",
                'no field "latencyMS"; did you mean "latencyMs"',
            ),
            ("from: tick, where: base == event, warn: true", "unknown", "needs quotes"),
            ("from: tick, where: base == 'other', warn: true", "pass", ""),
            ("from: tick, where: retry == nil, warn: latencyMs > 10", "pass", ""),
            ("from: tick, where: retry != 'yes', warn: latencyMs > 8", "warn", ""),
            (
                "from: tick, where: base == 'other', by: base, warn: count() > 0",
                "unknown",
                "no records were selected",
            ),
            ("from: tick, during: load, warn: count() > 9", "unknown", 'no "load" records'),
            ("from: tick, during: load, absent: pass, warn: count() > 9", "pass", ""),
            ("from: tick, per: load, warn: count() > 9", "unknown", 'no "load" records'),
            ("from: tick, warn: count(retry > 1) > 0", "unknown", 'no field "retry"'),
            ("from: tick, need: count() > 2, fail: true", "unknown", "needs count() > 2"),
            ("from: tick, warn: user == 'root'", "unknown", "cannot tell"),
            ("from: tick, warn: true, fail: retry > 1", "warn", ""),
            ("from: tick, at: begin, warn: true", "unknown", "no interval began"),
            ("from: tick, show: {n: count()}", "info", ""),
        ]:
            with self.subTest(body):
                status = 3 if verdict == "unknown" or "fail: retry" in body else 0
                found = rule(
                    self.report(rules=f"rules: {{r: {{{body}}}}}", stdin=TICKS, status=status), "r"
                )
                self.assertEqual(found["verdict"], verdict)
                self.assertIn(reason, found["message"])

    def test_absent_pass_needs_other_records_in_scope(self):
        rules = "input: {subsystem: other}\nrules: {r: {from: tock, absent: pass, fail: true}}"
        self.assertEqual(self.report(rules=rules, stdin=TICKS, status=3)["verdict"], "unknown")

    def test_private_values_and_reported_loss_make_the_evidence_incomplete(self):
        for body, complete in [
            ("warn: user == 'root'", False),
            ("warn: latencyMs > 1", True),
            ("incomplete: latencyMs == 9", False),
        ]:
            self.assertEqual(
                self.report(rules=f"rules: {{r: {{from: tick, {body}}}}}", stdin=TICKS)["health"][
                    "complete"
                ],
                complete,
                body,
            )

    def test_a_pending_timer_warns_and_says_that_the_process_fell_silent(self):
        found = rule(
            self.report(
                "-r",
                "lanework",
                stdin=line(0, "drop-release-pause", "begin", topic=DRAG)
                + line(200, "other", pid=9).replace("App[", "Other["),
            ),
            "still-frozen",
        )
        self.assertEqual(found["verdict"], "warn")
        self.assertRegex(
            found["message"], "still open when the input ended, 200 ms .* never logged again"
        )

    def test_past_a_thousand_rows_the_worst_are_kept_and_all_are_counted(self):
        text = [pair(n * 5000, 1 + n * 7 % 1500, "load") for n in range(1500)]
        found = rule(
            self.report(
                rules="rules: {r: {from: load, show: {ms: duration}, warn: duration > 0}}",
                stdin=text,
            ),
            "r",
        )
        self.assertEqual(found["counts"]["warn"], 1500)
        self.assertEqual(
            sorted(row["values"]["ms"] for row in found["rows"]), list(range(501, 1501))
        )

    def test_context_is_the_records_around_a_finding(self):
        text = [line(n * 1000, "tick", message=f"n={n}") for n in range(9)]
        (row,) = rule(
            self.report(rules="rules: {r: {warn: n == 4, context: 1s}}", stdin=text), "r"
        )["rows"]
        self.assertEqual(row["context"], [f"14:00:0{n}.000  tick: n={n}" for n in (3, 4, 5)])

    def test_a_record_that_reaches_past_the_horizon_is_unknown(self):
        rules = "input: {name: n, time: t, duration: d}\nrules: {r: {from: job, during: phase, warn: count() == 0}}"
        text = (
            '{"n":"phase","t":1000,"d":1000}\n{"n":"x","t":9000}\n{"n":"job","t":9500,"d":9000}\n'
        )
        self.assertEqual(self.report(rules=rules, stdin=text)["verdict"], "pass")
        short = self.report("--horizon", "1s", rules=rules, stdin=text)
        self.assertEqual((short["verdict"], short["health"]["complete"]), ("unknown", False))

    def test_a_runaway_pattern_is_reported_once(self):
        text = [line(n, "tick", message="a" * 60 + "!b") for n in range(300)]
        report = self.report(
            rules="rules: {r: {where: message MATCHES '(a+)+b', warn: true}}", stdin=text, status=3
        )
        self.assertEqual(sum("match limit" in hint for hint in report["health"]["hints"]), 1)

    def test_rule_files_as_people_save_them(self):
        rules = "---\nversion: '1'\nrules:\n  r:   # slow\n    from: tick  \n\n    warn: latencyMs >= 9 ms and\n      not (base = 'event')\n"
        for text in (rules, "\ufeff" + rules, rules.replace("\n", "\r\n"), rules.rstrip()):
            self.assertEqual(
                rule(self.report(rules=text, stdin=TICKS), "r")["counts"],
                {"pass": 1, "warn": 1, "fail": 0, "unknown": 0},
            )


class Packs(Case):
    def judge(self, pack, state):
        (path,) = FIXTURES.glob(f"packs/{pack}-{state}.*")
        return self.report("-r", pack, path)

    def test_each_stands_alone_and_passes_its_own_tests(self):
        for pack in PACKS:
            self.write("mine.yaml", self.spwatch("init", pack).stdout)
            self.assertRegex(self.spwatch("check", "mine.yaml").stdout, "[2-9] passed, 0 failed")

    def test_healthy_fixtures_pass_and_faulty_ones_show_the_faults_built_into_them(self):
        faults = {
            "lanework": {"release-outcome", "still-frozen", "hitch-ratio-estimate"},
            "glimmer": {"decode-time", "enqueue-time", "drops", "no-picture", "connection-stages"},
            "glimmer-telemetry": {"present-latency", "audio-decode", "audio-underruns"},
            "marver": {"load-outcome", "moves", "broken-frames", "gestures"},
            "goldberry": {"slow-frame", "slow-cascade", "restyles", "late-frames"},
            "apple": {"hitch-ratio", "hangs"},
        }
        for pack in PACKS:
            healthy, faulty = self.judge(pack, "healthy"), self.judge(pack, "faulty")
            self.assertEqual(
                (healthy["verdict"], healthy["health"]["complete"]), ("pass", True), pack
            )
            self.assertEqual(
                {each["id"] for each in faulty["rules"] if each["verdict"] in ("warn", "fail")},
                faults[pack],
            )

    def test_telemetry_gaps_and_phases(self):
        report = self.judge("glimmer-telemetry", "faulty")
        self.assertFalse(report["health"]["complete"])
        self.assertEqual(values(report, "trace-evidence")[0]["missing"], 4)
        self.assertEqual(
            {
                row["by"]["phase"]: row["values"]["underruns"]
                for row in rule(report, "audio-underruns")["rows"]
            },
            {"idle": 0, "load": 4, "recovery": 0},
        )

    def test_a_drag_begins_where_its_counter_resets_and_a_stall_does_not_split_it(self):
        for first in (0, -1, 30):
            gaps = [
                (0, first),
                (16, 16),
                (2016, 2000),
                (9000, first),
                (9016, 16),
            ]  # the first drag is cancelled
            text = [
                line(
                    ms,
                    "drag-input-latency",
                    message=f"base=none latencyMs=-1 sinceLastMs={gap}",
                    topic=DRAG,
                )
                for ms, gap in gaps
            ]
            report = self.report("-r", "lanework", "--set", "frame=16ms", stdin=text)
            self.assertEqual(
                [round(row["ratio"], 2) for row in values(report, "hitch-ratio-estimate")],
                [round(1984 / 2016 * 1000, 2), 0],
            )
            self.assertEqual(rule(report, "input-latency")["verdict"], "unknown")

    def test_overlaps_and_lost_halves_with_either_kind_of_id(self):
        for second in (1, 2):
            for name, judge in (
                ("drop-updated", "updates-overlap"),
                ("drop-release-pause", "every-pause-ends"),
            ):
                edges = [(0, "begin", 1), (2, "begin", second), (4, "end", 1), (6, "end", second)]
                report = self.report(
                    "-r",
                    "lanework",
                    stdin=[line(ms, name, edge, spid=spid, topic=DRAG) for ms, edge, spid in edges],
                )
                self.assertEqual(
                    rule(report, judge)["verdict"],
                    "pass" if (judge, second) == ("every-pause-ends", 2) else "warn",
                )

    def test_starter_rules_pass_their_capture_and_warn_of_a_slower_one(self):
        names = ['load:"x" #1', "1st", "é\\", "a b", "a-b"]
        good = self.write(
            "good.log",
            [
                pair(n * 1000, 100, name, "ok") + line(n * 1000, "tick")
                for n, name in enumerate(names)
            ],
        )
        self.write("mine.yaml", self.spwatch("init", good).stdout)
        self.assertEqual(
            self.report("-r", "mine.yaml", "--strict", good, status=0)["verdict"], "pass"
        )
        for length, outcome in ((131, "ok"), (100, "timeout")):
            slower = self.report(
                "-r",
                "mine.yaml",
                stdin=[pair(n * 1000, length, name, outcome) for n, name in enumerate(names)],
            )
            self.assertEqual(sum(each["verdict"] == "warn" for each in slower["rules"]), len(names))

    def test_a_pack_with_captures_lists_the_largest_values(self):
        text = self.spwatch("init", "goldberry", *FIXTURES.glob("packs/goldberry-*")).stdout
        self.assertIn("#   late-frames: late 290\n", text)
        self.spwatch("check", self.write("mine.yaml", text))

    @needs("jsonschema", "yq")
    def test_the_schemas_fit_the_packs_and_the_reports(self):
        def is_valid(name, schema):
            return not self.shell(
                f"jsonschema -i {name} '{ROOT}/schemas/{schema}.schema.json'", check=False
            ).returncode

        for pack in PACKS:
            self.shell(f"yq . '{ROOT}/rules/packs/{pack}.yaml' > pack.json")
            self.assertTrue(is_valid("pack.json", "rules"), pack)
            self.assertTrue(
                is_valid(
                    self.write("report.json", json.dumps(self.judge(pack, "faulty"))), "report"
                ),
                pack,
            )
        for report in (self.report(), self.report(FIXTURES / "frozen" / "recording")):
            self.assertTrue(is_valid(self.write("report.json", json.dumps(report)), "report"))
        self.assertFalse(
            is_valid(self.write("typo.json", '{"rules": {"r": {"wran": true}}}'), "rules")
        )
        self.assertFalse(is_valid("typo.json", "report"))
