"""What a rule could not judge is said and refused; what does not matter is let be."""
import resource

from support import INSTRUMENTED, Case, line, pair, rule

OK = pair(0, 40, "load", "outcome=ok")
LATER = line(30_000, "tick")
TIMEOUTS = 'from: load, fail: outcome == "timeout"'
SLOW = "from: load, fail: duration > 250ms"


def load(end):
    return pair(1000, 50, "load", end, spid=2)


class Doubt(Case):
    def judge(self, body, log, status, *words):
        return self.report(*words, rules=f"rules: {{r: {{{body}}}}}", stdin=log, status=status)

    def refuses(self, body, log, kind, reason, *words):
        with self.subTest(body=body, log=log):
            doubts = self.judge(body, log, 3, *words)["health"]["doubts"]
            self.assertIn(reason, " ".join(d["message"] for d in doubts if d["kind"] == kind))

    def accepts(self, body, log, *words):
        with self.subTest(body=body, log=log):
            self.assertEqual(self.judge(body, log, 0, "--strict", *words)["health"]["doubts"], [])

    def test_every_format_counts_the_unknown_rows_of_a_passing_rule(self):
        self.write("rules.yaml", f"rules: {{r: {{{TIMEOUTS}}}}}")
        for name in ("text", "json", "markdown", "junit", "github", "html"):
            words = ["report", "-r", "rules.yaml", "--format", name]
            shown = self.spwatch(*words, stdin=OK + load("result=timeout"), status=3).stdout
            self.assertIn("1 of 2 rows", shown, name)
            self.assertIn("stdin:3 has no", shown, name)

    def test_need_excuses_a_row(self):
        self.refuses(TIMEOUTS, OK + load("result=timeout"), "unjudged", 'has no "outcome"')
        self.accepts(f"{TIMEOUTS}, need: outcome != nil", OK + load("result=timeout"))

    def test_only_the_edge_of_a_capture_excuses_half_an_interval(self):
        for body in (SLOW, "from: load, fail: p95(duration) > 250ms"):
            cut = OK + line(29_970, "load", "begin", spid=2) + LATER
            self.accepts(body, cut, "--span=30s")
            self.refuses(body, cut, "unjudged", "the input ends while load is open")
            self.accepts(body, line(-30, "tick") + line(-1, "load", "end", spid=2) + OK)
            self.refuses(body, OK + line(500, "load", "end", spid=2), "unjudged", "has no begin")

    def test_a_field_that_no_record_has(self):
        for use in (
            "where: outcom == 'timeout', fail: true",
            "where: outcome == 'ok' OR outcom == 'x', fail: duration > 1s",
            "fail: count(outcom == 'timeout') > 0",
            "fail: sum(outcom) > 0",
            "by: outcom, fail: count() > 5",
            "fail: count((outcom ?? '') == 'timeout') > 0",
        ):
            self.refuses(f"from: load, {use}", OK, "unjudged", 'did you mean "outcome"')
        self.accepts("from: load, absent: pass, fail: count(retried == 'yes') > 0", OK)
        self.accepts("from: load, fail: sum(retries ?? 0) > 0", OK)

    def test_a_hidden_value_counts_where_it_could_change_the_verdict(self):
        for hidden in ("<private>", "<decode: missing data>", "<mask.hash: 'YWJj'>"):
            log = OK + load(f"outcome={hidden}")
            for body in (
                TIMEOUTS,
                "from: load, fail: count(outcome == 'timeout') > 0",
                "from: load, where: outcome == 'timeout', fail: true",
                "from: load, fail: message CONTAINS 'timeout'",
                "from: load, fail: (outcome ?? 'ok') == 'timeout'",
            ):
                self.refuses(body, log, "hidden", "stdin:3")
            self.accepts(SLOW, log)
            self.accepts("from: load, where: outcome == 'ok', fail: duration > 1s", log)
            self.accepts(TIMEOUTS, OK + load(f"outcome=ok user={hidden}"))

    def test_a_number_is_read_whole_or_not_at_all(self):
        def steps(took):
            return line(0, "step", message="took=5ms") + line(1, "step", message=f"took={took}")

        for body in ("from: step, fail: took > 250ms", "from: step, fail: max(took) > 250ms"):
            for took in ("1.5 seconds", "3 min", "1,250.0 ms", "453 (cached)"):
                self.judge(body, steps(took), 1)
            for took in ("1,250 ms", "1,5 s", "1:30"):
                self.refuses(body, steps(took), "unreadable", f'stdin:2: took is "{took}"')

    def test_a_warning_does_not_hide_what_might_have_failed(self):
        self.refuses(f"{TIMEOUTS}, warn: duration > 45ms", OK + load(""), "unjudged", "outcome")

    def test_one_of_several_names_was_renamed(self):
        body = "from: [load, reload], fail: duration > 1s"
        self.refuses(body, OK + pair(100, 5000, "re-load"), "unjudged", "re-load")
        self.accepts("from: [load, export], fail: duration > 1s", OK)

    def test_a_rename_shows_even_where_absence_is_allowed(self):
        body = "from: loadFailed, absent: pass, fail: true"
        self.refuses(body, OK + line(50, "load_failed"), "unjudged", "load_failed")
        self.accepts(body, OK)
        for test in ("(errors ?? 0) > 0", "errors != nil"):
            self.refuses(f"from: load, fail: {test}", load("Errors=3"), "unjudged", "Errors")

    def test_a_timer_misses_a_lost_begin(self):
        for body in ("at: begin + 1s, fail: true", "at: begin, fail: false"):
            log = OK + line(5000, "load", "end", spid=2)
            self.refuses(f"from: load, {body}", log, "unjudged", "has no begin")

    def test_a_duration_that_a_record_gives_itself(self):
        rules = "input: {name: k, time: t, duration: d}\nrules: {r: {from: a, fail: max(duration) > 1s}}"
        for text, status in [("2 seconds", 1), ("2,000 ms", 3), ("<private>", 3), ("n/a", 0)]:
            log = [f'{{"k":"a","t":9000,"d":"{each}"}}\n' for each in (5, text)]
            self.report(rules=rules, stdin=log, status=status)

    def test_a_refusal_is_no_green_headline(self):
        self.write("rules.yaml", f"rules: {{r: {{{TIMEOUTS}}}}}")
        for name, expected in [
            ("text", "^UNKNOWN"),
            ("markdown", "^## \u2754"),
            ("github", "::error title=spwatch::"),
            ("junit", "<error [^>]*>UNKNOWN +r +cannot tell"),
        ]:
            words = ["report", "-r", "rules.yaml", "--format", name]
            self.assertRegex(self.spwatch(*words, stdin=OK + load(""), status=3).stdout, expected)

    def test_a_value_for_compare_that_was_not_measured(self):
        body = "from: load, show: {n: count(result == 'timeout')}, regress: {n: up}"
        self.refuses(body, OK, "unjudged", 'no field "result"')
        self.accepts(f"{body}, absent: pass", OK)

    def test_groups_have_a_cap_in_bytes(self):
        def limit_memory():
            if not INSTRUMENTED:
                resource.setrlimit(resource.RLIMIT_DATA, (300 << 20, 300 << 20))

        log = (line(n, "step", message=f"key={n}{'k' * 20_000}") for n in range(4000))
        report = self.report(
            self.write("long.log", log),
            rules="rules: {r: {from: step, by: key, fail: count() > 1}}",
            status=3,
            preexec_fn=limit_memory,
        )
        self.assertIn("limit", [doubt["kind"] for doubt in report["health"]["doubts"]])
        self.assertLess(rule(report, "r")["counts"]["pass"], (64 << 20) // 20_000 + 2)
