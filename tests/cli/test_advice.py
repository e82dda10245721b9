"""What the terminal report says under a finding: its condition, the next step, the hitch ratio."""
import exports
from support import FIXTURES, Case, pair


class Advice(Case):
    def text(self, rule, log):
        rules = self.write("rules.yaml", f"rules:\n  a: {rule}\n")
        return self.spwatch("report", "-r", rules, stdin=log, status=None).stdout

    def test_a_say_hides_neither_the_value_nor_the_limit(self):
        text = self.text("{fail: duration > 2 * 50ms, say: slow}", pair(0, 300, "load"))
        self.assertIn("duration > 2 * 50ms: duration is 300 ms, the limit is 100 ms", text)

    def test_a_timer_gives_its_limit(self):
        log = pair(0, 300, "load")
        self.assertIn(
            "the limit is 100 ms", self.spwatch("report", "--slow=100ms", stdin=log).stdout
        )
        text = self.text("{at: begin + 200ms, fail: true, say: frozen}", log)
        self.assertIn("the limit is 200 ms", text)

    def test_only_the_part_of_a_condition_that_held_is_read_out(self):
        rule = "{fail: rows > 900 OR 3 < lanes, say: big}"
        text = self.text(rule, pair(0, 300, "load", "rows=5 lanes=4"))
        self.assertIn(": lanes is 4, the limit is 3\n", text)
        self.assertNotIn("rows is", text)

    def test_a_slow_interval_with_no_profile_leads_to_trace(self):
        text = self.text("{fail: duration > 100ms}", pair(0, 300, "load"))
        self.assertRegex(text, r"\nNEXT +load +.*`spwatch trace --process App`\n")

    def test_a_cause_leads_to_its_line(self):
        demo = FIXTURES / "demo"
        done = self.spwatch("report", "-r", demo / "rules.yaml", demo / "trace.xml", status=1)
        self.assertRegex(done.stdout, r"\nNEXT .*BoardWriter.swift:40.*off the main thread\n")

    def test_hitches_are_a_headline_with_no_rules(self):
        rows = [(100, 20, None), (900, 30, None)]
        table = self.write("hitches.xml", exports.table("hitches", exports.HITCHES, rows))
        text = self.spwatch("report", "--span", "10s", table).stdout
        self.assertIn("HITCHES  5 ms/s of hitches: 2 hitches, 50 ms in 10 s", text)
        text = self.spwatch("report", table).stdout
        self.assertNotIn("ms/s", text)
        self.assertIn("--span", text)
