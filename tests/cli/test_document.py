"""Every format for people and for CI holds every part of a command's document."""
import html
import json
import re
from urllib.parse import unquote
from xml.etree import ElementTree

import traces
from exports import sample_report
from support import FIXTURES, Case, pair

FORMATS = ("text", "markdown", "junit", "github", "html")
SAVE = [*traces.EVENT, traces.app("Writer.save()", 40), *traces.CALLS["file-io"]]
RULES = """rules:
  slow: {from: load, fail: duration > 100ms, say: too slow, context: 1s}
  blind: {from: load, warn: missing > 1}
  spare: {from: nothing, optional: true, fail: true}
  tally: {from: load, show: {loads: count()}}
  lanes: {from: load, by: [card], show: {each: count()}}
"""


def words_of(format, output):
    """What a reader sees, with no markup and single spaces."""
    if format == "markdown":
        output = html.unescape(re.sub(r"\\(.)|<br>|\*\*|\|", lambda m: m[1] or " ", output))
    elif format == "junit":
        output = " ".join(ElementTree.fromstring(output).itertext())
    elif format == "github":
        output = unquote(output)
    elif format == "html":
        output = html.unescape(re.sub(r"(?s)<(script|style).*?</\1>|<[^>]*>", " ", output))
    return " ".join(output.split())


class Parts(Case):
    def assert_in_every_format(self, words, parts, formats=FORMATS):
        for format in formats:
            said = words_of(format, self.spwatch(*words, "--format", format, status=None).stdout)
            for part, pattern in parts.items():
                with self.subTest(format=format, part=part):
                    self.assertRegex(said, pattern)

    def stall(self, length=300):
        trace = traces.Trace()
        trace.run(1000, length, SAVE)
        trace.interval("load", 1000, length, message="card=large")
        trace.hitch(100, 50)
        tables = {**trace.files(), "hitches": trace.hitch_table()}
        return self.write(f"stall-{length}.xml", "".join(dict.fromkeys(tables.values())))

    def test_a_report(self):
        words = ["report", "-r", self.write("r.yaml", RULES), self.stall()]
        step = self.report(*words[1:], status=1)["next"]
        self.assertRegex(step, r"^look at Writer.save\(\) +Writer.swift:40, and move the file work")
        self.assert_in_every_format(
            words,
            {
                "headline": "FAIL:? 1 failed",
                "inputs": r"stall-300.xml: \d+ records",
                "finding": "1 of 1: too slow",
                "place": r"14:00:01.000 stall-300.xml:\d+",
                "condition": "duration > 100ms: duration is 300 ms",
                "context": "load begin",
                "cause": r"300 ms Writer.save\(\) Writer.swift:40 100 %",
                "next step": re.escape(" ".join(step.split())),
                "hitch ratio": "ms/s of hitches: 1 hitch, 50 ms",
                "doubt": "missing",
                "values": "tally loads 1",
                "rule's table": "card each .*large 1",
                "intervals": "p50 p95 max .*load 1 - - 300 ms",
                "health": "0 lost, 0 unpaired",
                "skipped": r"spare \(nothing here",
            },
        )

    def test_json_has_the_hitch_ratio(self):
        hitches = self.report("--span=2s", self.stall())["hitches"]
        self.assertEqual(hitches, {"count": 1, "totalMs": 50, "msPerSecond": 25})

    def test_a_long_message_is_cut_between_characters(self):
        rules = self.write("r.yaml", "rules: {all: {from: load, warn: true, context: 1s}}")
        for padding in range(3):
            log = self.write("a.log", pair(0, 5, "load", "k=" + "a" * padding + "日" * 150))
            for name in ("text", "html"):
                shown = self.spwatch("report", "-r", rules, "--format", name, log).stdout
                self.assertIn("more bytes", shown)
                self.assertNotIn("\ufffd", shown)

    def test_what_actions_found(self):
        self.assert_in_every_format(
            ["report", FIXTURES / "frozen" / "recording"],
            {
                "cause": r"CAUSE catch\W+14:02:11.355 write: the main thread was in BoardWriter",
                "command": "ran true 4312",
                "counts": "2 ok, 1 found no cause",
                "hint": "hint: compact style has only milliseconds",
            },
        )

    def test_a_sampled_cause_is_among_the_answers_of_the_page(self):
        page = self.spwatch("report", FIXTURES / "frozen" / "recording", "--format=html", status=1)
        answers = page.stdout.split('<div id="timeline">')[0]
        self.assertRegex(words_of("html", answers), r"CAUSE catch .* BoardWriter.save\(\)")

    def test_a_healthy_report_has_no_next_step(self):
        done = self.spwatch("report", "--format=json", stdin=pair(0, 5, "load"))
        self.assertIsNone(json.loads(done.stdout)["next"])

    def test_a_comparison(self):
        self.assert_in_every_format(
            ["compare", self.stall(200), self.stall(300)],
            {
                "headline": r"REGRESSION:? \d+ regression",
                "note": "noise is untested",
                "regression": r"p50 from 200 ms to 300 ms \(\+50 %\)",
                "growth": r"Writer.save\(\) Writer.swift:40 from 200 ms to 300 ms",
                "table": r"p50 200 ms 300 ms \+50.0 % regression",
            },
        )

    def test_stacks(self):
        report = self.write("s.txt", sample_report([(90, ["Writer.save()"]), (10, ["other"])]))
        self.assert_in_every_format(
            ["stacks", report],
            {
                "culprit": r"culprit: Writer.save\(\)",
                "functions": r"self total function 90 90 Writer.save\(\)",
                "classes": r"\(all\) main 100 100.0 %",
                "heaviest stack": r"heaviest stack, 90 samples, innermost first:? Writer.save",
            },
            formats=("text", "html"),
        )
