"""Percentiles and spread, a star in `from`, and what the packs and `init` gate with `regress`."""
import json
import re
import statistics

from support import FIXTURES, Case, line, pair, rule, values


def ticks(numbers):
    return "".join(line(i, "tick", message=f"x={x}") for i, x in enumerate(numbers))


class Aggregates(Case):
    def value(self, expression, numbers):
        rules = f"rules: {{r: {{from: tick, show: {{v: '{expression}'}}}}}}"
        return values(self.report(rules=rules, stdin=ticks(numbers)), "r")[0]["v"]

    def test_percentiles_are_nearest_rank(self):
        scrambled = [i * 37 % 100 + 1 for i in range(100)]
        for expression, expected in [
            ("p75(x)", 75),
            ("p75(x, x <= 10)", 8),
            ("percentile(0.07, x)", 7),
            ("percentile(7, x)", 7),
            ("percentile(99.1, x)", 100),
            ("percentile(0, x)", 1),
            ("percentile(100, x)", 100),
            ("percentile(0.5, x, x > 80)", 90),
            ("percentile(80, x) - percentile(0.3, x) + p50(x)", 100),
            ("percentile(50, x, x > 100)", None),
        ]:
            self.assertEqual(self.value(expression, scrambled), expected, expression)

    def test_a_q_that_is_unclear_is_refused(self):
        for arguments, cure in [
            ("1, x", "write 100 for the largest"),
            ("101, x", "up to 100"),
            ("-1, x", "up to 100"),
            ("5ms, x", "up to 100"),
            ("x, 95", "q comes first"),
            ("x", "write percentile(q, x[, condition])"),
        ]:
            path = self.write("r.yaml", f"rules: {{r: {{warn: 'percentile({arguments}) > 1'}}}}")
            self.assertIn(cure, self.spwatch("check", path, status=2).stderr)

    def test_stddev_is_the_samples_and_keeps_its_digits(self):
        for numbers in ([2, 4, 4, 4, 5, 5, 7, 9], [10**12 + x for x in (4, 7, 13, 16)], [3, 3]):
            self.assertAlmostEqual(self.value("stddev(x)", numbers), statistics.stdev(numbers), 3)
        self.assertIsNone(self.value("stddev(x)", [5]))
        self.assertEqual(self.value("stddev(x, x < 9)", [1, 50, 3, 5]), 2)

    def test_a_label_or_let_may_have_a_functions_name(self):
        rules = """
        let: {stddev: 2, percentile: 50}
        rules:
          r:
            show: {p75: p75(x), v: "p75 + stddev + percentile(percentile, x)"}
        """
        report = self.report(rules=rules, stdin=ticks([10, 20, 30, 40]))
        self.assertEqual(values(report, "r"), [{"p75": 30, "v": 52}])


class Stars(Case):
    NAMES = ["db.read", "db.write", "db", "ui.db.read", "a*b", "a?[b]"]
    LOG = "".join(pair(10 * i, 5, name) for i, name in enumerate(NAMES))

    def test_what_a_star_matches(self):
        for names, expected in [
            (["db.*"], ["db.read", "db.write"]),
            (["db*", "db.read"], ["db", "db.read", "db.write"]),
            (["*.read"], ["db.read", "ui.db.read"]),
            (["*.*.*"], ["ui.db.read"]),
            (["db*b", "a*b"], ["a*b"]),
            (["a?[*"], ["a?[b]"]),
            (["*"], self.NAMES),
        ]:
            rules = f"""
            intervals: {{db.gap: {{begin: name == "db.read", end: name == "db"}}}}
            rules: {{r: {{from: {json.dumps(names)}, by: name, show: {{n: count()}}}}}}
            """
            report = self.report(rules=rules, stdin=self.LOG)
            found = {row["by"]["name"]: row["values"]["n"] for row in rule(report, "r")["rows"]}
            self.assertEqual(found, dict.fromkeys(expected, 1), names)
            hinted = re.findall(r'no \\"(\S+)\\" records', json.dumps(report))
            self.assertEqual(set(hinted), {"db*b"} & set(names))

    def test_silence_does_not_pass(self):
        report = self.report(
            rules="rules: {r: {from: net.*, fail: true}}", stdin=self.LOG, status=3
        )
        self.assertIn('no "net.*" records', rule(report, "r")["message"])

    def test_another_case_or_a_cut_name_is_a_doubt(self):
        cut = self.LOG + line(90, "net.se").rstrip("\n")
        for names, log, status in [
            ("db, UI.*", self.LOG, 3),
            ("db, net.send*", self.LOG, 0),
            ("db, net.send*", cut, 3),
        ]:
            rules = f"rules: {{r: {{from: [{names}], absent: pass, fail: duration > 1s}}}}"
            self.report("--strict", rules=rules, stdin=log, status=status)

    def test_log_is_asked_for_hangs_if_a_star_would_take_them(self):
        self.stand_in("log", "true")
        for name in ("han*", "db.*"):
            rules = f"input: {{subsystem: app}}\nrules: {{r: {{from: {name}, fail: true}}}}"
            self.report("--last", "1m", rules=rules, status=3)
        self.assertEqual(["hangtracer" in call for call in self.calls("log")], [True, False])

    def test_init_keeps_a_name_with_a_star_to_itself(self):
        log = pair(0, 5, "a*b") + pair(10, 500, "a-long-b")
        report = self.report(rules=self.spwatch("init", "-", stdin=log).stdout, stdin=log)
        self.assertEqual(report["verdict"], "pass")
        self.assertEqual(values(report, "a-b-count")[0]["n"], 1)


def releases(timeouts, reloads):
    topic = "dev.rzen.indie.Kanban:drag"
    ends = ["timeout"] * timeouts + ["echo"] * (10 - timeouts)
    log = [pair(100 * i, 50, "drop-release-pause", end, topic=topic) for i, end in enumerate(ends)]
    log += [pair(2000 + 10 * i, 5, "reload", topic=topic) for i in range(reloads)]
    return "".join(log)


class Regress(Case):
    def compare(self, rules, old, new, status):
        """The rules' values that `compare` calls regressions."""
        paths = [
            self.write(name, json.dumps(self.report("-r", rules, stdin=log)))
            for name, log in (("old.json", old), ("new.json", new))
        ]
        result = self.report("--fail-on", "fail", *paths, command="compare", status=status)
        return {
            (row["rule"], row["measure"])
            for row in result["rows"]
            if row["result"] == "regression" and row["measure"] != "verdict"
        }

    def test_inits_rules_gate_shares_and_no_totals(self):
        for timeouts, label in [(0, "share_other"), (1, "share_timeout")]:
            old = releases(timeouts, 20)
            rules = self.write("init.yaml", self.spwatch("init", "-", stdin=old).stdout)
            self.assertEqual(
                self.compare(rules, old, releases(4, 200), 1),
                {("drop-release-pause-count", label)},
            )
            self.assertEqual(self.compare(rules, old, releases(0, 15), 0), set())

    def test_a_pack_gates_shares_and_no_totals(self):
        self.assertEqual(
            self.compare("lanework", releases(0, 20), releases(4, 200), 1),
            {("release-shares", "timeout")},
        )


class Packs(Case):
    def test_marvers_steps_of_a_load_that_moved_one_that_did_not_and_one_that_was_cut(self):
        ready = {"visibleReadyMs": 200, "allReadyMs": 250}
        ends = [
            {"kind": "settled", "ms": 1800, "lastMove": 800, **ready},
            {"kind": "settled", "ms": 1030, **ready},
            {"kind": "cut", "ms": 900, "lastMove": 700, "reason": "switch"},
        ]
        rows = [
            {"page": "p", "load": f"l{i}", "ts": 1772456400000 + 5000 * i + row.get("ms", 0), **row}
            for i, end in enumerate(ends)
            for row in ({"kind": "load", "board": "b"}, {"kind": "commit", "ms": 30}, end)
        ]
        report = self.report("-r", "marver", stdin="".join(json.dumps(r) + "\n" for r in rows))
        self.assertEqual(
            [
                (v["committed"], v["visible_ready"], v["still_from"])
                for v in values(report, "load-steps")
            ],
            [(30, 200, 800), (30, 200, 30), (30, None, None)],
        )

    def wrapped(self, state):
        whole = (FIXTURES / f"packs/goldberry-{state}.log").read_text()
        return whole, re.sub(r" (\| (elements|cascade|damage))", r"\n  \1", whole)

    def test_goldberry_says_the_same_of_wrapped_lines(self):
        def answers(log):
            report = self.report("-r", "goldberry", stdin=log)
            return [(r["verdict"], r["message"], values(report, r["id"])) for r in report["rules"]]

        for state in ("healthy", "faulty"):
            whole, wrapped = self.wrapped(state)
            self.assertEqual(answers(wrapped), answers(whole))

    def test_a_wrapped_frame_that_lost_a_line_never_passes(self):
        lines = self.wrapped("healthy")[1].splitlines(True)
        self.report("--strict", "-r", "goldberry", stdin="".join(lines), status=0)
        start = next(i for i, text in enumerate(lines) if "frame 5 |" in text)
        for lost in range(start, start + 3):
            log = "".join(lines[:lost] + lines[lost + 1 :])
            self.report("--strict", "-r", "goldberry", stdin=log, status=3)
