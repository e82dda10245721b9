"""Whose hangs count."""
import exports
from support import Case, pair, rule

SCOPE = ("--subsystem", "com.example.app")


def hang(second, process, pid=99):
    return f"2026-03-02 14:00:{second:02}.000 Df {process}[{pid}:1] [com.apple.hangtracer:] Hang detected: 2.50s\n"


class Hangs(Case):
    def hung(self, *words, **more):
        return [
            row["process"]
            for row in self.export(*words, status=None, **more)
            if row["name"] == "hang"
        ]

    def test_another_apps_is_left_out_and_named(self):
        report = self.report(
            "-r", "apple", *SCOPE, stdin=[pair(0, 5, "load"), hang(5, "Mail")], status=0
        )
        self.assertIn(
            "left out a hang of 2.5 s in Mail (stdin:3)", " ".join(report["health"]["hints"])
        )

    def test_ours_counts_before_or_after_its_first_record_and_in_another_launch(self):
        text = [hang(3, "App", 6), hang(6, "Mail"), pair(30000, 5, "load"), hang(40, "App", 7)]
        self.assertEqual(self.hung(*SCOPE, stdin=text), ["App", "App"])
        for command in ("report", "live"):
            report = self.report("-r", "apple", *SCOPE, stdin=text, status=1, command=command)
            self.assertEqual(rule(report, "hangs")["rows"][0]["values"]["n"], 2)
            self.assertNotIn("reorder", " ".join(report["health"]["hints"]))

    def test_the_record_in_scope_may_be_in_another_file(self):
        files = [
            self.write("a.log", hang(9, "App", 7)),
            self.write("b.log", pair(0, 5, "load") + pair(2000, 5, "load")),
        ]
        self.assertEqual(self.hung(*SCOPE, *files), ["App"])

    def test_a_scope_that_nothing_matched(self):
        report = self.report("-r", "apple", *SCOPE, stdin=hang(5, "App"), status=3)
        self.assertIn("no record has matched the scope", " ".join(report["health"]["hints"]))
        self.assertEqual(self.hung(*SCOPE, "--process", "App", stdin=hang(5, "App")), ["App"])
        self.assertEqual(self.hung("-r", "apple", "-r", "lanework", stdin=hang(5, "App")), ["App"])

    def test_in_a_devices_log_with_subsystems(self):
        text = [
            "2026-03-02 14:00:00.100000 App{App}[7] <NOTICE>: loaded [com.example.app][ui]\n",
            *(
                f"2026-03-02 14:00:05.000000 {name}{{HangTracer}}[{pid}] <NOTICE>: Hang detected: 3.00s [com.apple.hangtracer][default]\n"
                for name, pid in (("App", 7), ("Mail", 99))
            ),
        ]
        self.assertEqual(self.hung(*SCOPE, stdin=text), ["App"])

    def test_with_no_rules_log_show_is_asked_for_them(self):
        self.stand_in("log", "")
        self.report(*SCOPE, "--last", "2m")
        self.assertIn("com.apple.hangtracer", self.calls("log")[0])

    def test_a_mistyped_process_is_told_the_one_that_was_seen(self):
        report = self.report("--process", "Ap", stdin=pair(0, 5, "load"))
        self.assertIn("com.example.app:ui in App", report["health"]["hints"][0])

    def test_live_says_so_at_once(self):
        live = self.live("-r", "apple", *SCOPE)
        live.send(hang(5, "Mail"))
        self.until(lambda: "left out a hang of 2.5 s in Mail" in self.read("err"))
        live.finish(3)

    def test_a_finding_names_the_process(self):
        for rules in ("{from: hang, fail: duration > 1s}", "{from: hang, fail: count() > 0}"):
            report = self.report(rules=f"rules: {{r: {rules}}}", stdin=hang(5, "Mail"))
            self.assertIn("(in Mail)", rule(report, "r")["rows"][0]["message"])

    def test_one_that_a_rule_files_input_names_is_a_hang_and_a_signpost_is_not(self):
        rules = """
input: {patterns: {hang: 'froze for (?<took>\\S+)'}, duration: took}
rules: {r: {from: hang, fail: duration > 1s}}
"""
        froze = hang(5, "Mail").replace("Hang detected:", "froze for")
        for text, names_process in ((froze, True), (pair(0, 2500, "hang"), False)):
            row = rule(self.report(rules=rules, stdin=text, status=1), "r")["rows"][0]
            self.assertEqual("(in " in row["message"], names_process)

    def test_live_tells_of_a_short_one_but_not_of_a_short_signpost_of_that_name(self):
        text = [pair(0, 100, "hang"), hang(9, "Mail").replace("2.50s", "0.15s")]
        said = self.spwatch("live", "-", stdin=text).stdout
        self.assertIn("in Mail", said)
        self.assertNotIn("in App", said)

    def test_in_an_export(self):
        hangs = exports.table(
            "potential-hangs", exports.SPANS, [(0, 600, "App (7)"), (100, 700, "Mail (99)")]
        )
        row = (5000, 5, "App (7)", "com.example.app", "ui", "load", 1, "", "")
        loads = exports.table("os-signpost-interval", exports.INTERVALS, [row])
        files = [self.write("hangs.xml", hangs), self.write("loads.xml", loads)]
        self.assertEqual(self.hung(*SCOPE, *files), ["App"])
        self.assertEqual(self.hung("--subsystem", "other", *files), ["App", "Mail"])

    def test_too_many_to_hold_back(self):
        others = [hang(5, "Mail", pid) for pid in range(100, 1100)]
        for last, complete in (("Mail", True), ("App", False)):
            report = self.report(*SCOPE, stdin=[*others, hang(5, last), pair(9000, 5, "load")])
            self.assertEqual(report["health"]["complete"], complete)
