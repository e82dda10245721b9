"""Any number of threads gives the same bytes."""
import gzip
import itertools
import json

import exports
import generate
import traces
from support import Case, line, pair

BLOCK = 128 * 1024


def drags(style, count):
    scenario = generate.Scenario(1, step_us=1000 if style == "compact" else 1)
    return "".join(
        generate.render(itertools.islice(scenario.records(itertools.count()), count), style)
    )


def loads(count):
    rows = [(n, 0.5, "App (7)", "s", "c", "load", n, f"page={n} <&>", "ok") for n in range(count)]
    return "".join(exports.table("os-signpost-interval", exports.INTERVALS, rows))


class Threads(Case):
    def outputs(self, *words, **more):
        found = set()
        for threads in (1, 2, 7):
            self.env["SPWATCH_THREADS"] = str(threads)
            done = self.spwatch(*words, status=None, **more)
            found.add((done.returncode, done.stdout, done.stderr))
        return found

    def assert_same(self, text, *words):
        data = text.encode()
        self.assertGreater(len(data), 6 * BLOCK)
        for command in (["export"], ["report", "--format", "json"]):
            for content in (data, gzip.compress(data, 1)):
                path = self.write("capture", content)
                self.assertEqual(len(self.outputs(*command, *words, path)), 1)
            self.assertEqual(len(self.outputs(*command, *words, stdin=data)), 1)

    def test_each_style(self):
        for style, count in (
            ("compact", 8000),
            ("default", 6000),
            ("ndjson", 1500),
            ("json", 1500),
        ):
            self.assert_same(drags(style, count), "-r", "lanework")

    def test_long_messages_damage_and_joined_lines(self):
        lines = drags("compact", 8000).splitlines(keepends=True)
        for place in range(50, len(lines) - 2, 150):
            lines[place] += "more of the message\n" * (place % 7)
            lines[place + 1] = lines[place + 1][: place % 120]
        self.assert_same("".join(lines))

    def test_fields_that_a_rule_reads(self):
        """They are parsed with the line, and some messages change after that."""
        messages = [
            ("ms=1 a=b c", {"ms": "1", "a": "b c"}),
            ('ms=2 a="x \\"y\\"" e=', {"ms": "2", "a": 'x "y"', "e": ""}),
            ('ms=3 {"in":{"a":"b"}}', {"ms": "3", "in.a": "b"}),
            ("a=x\\134y ms=4", {"a": "x\\y", "ms": "4"}),
            ("a=b\nms=5", {"a": "b", "ms": "5"}),
            ("a=" + "b" * 600 + " ms=6", {"a": "b" * 600, "ms": "6"}),
        ] * 600
        log = self.write("a.log", [line(n, "tick", message=m) for n, (m, _) in enumerate(messages)])
        rules = self.write("r.yaml", "rules: {sum: {from: tick, fail: sum(ms) != 600 * 21}}")
        ((_, text, _),) = self.outputs("export", "-r", rules, log)
        found = [json.loads(row)["fields"] for row in text.splitlines()]
        found = [{key: str(value) for key, value in fields.items()} for fields in found]
        self.assertEqual(found, [fields for _, fields in messages])
        ((status, _, _),) = self.outputs("report", "-r", rules, log)
        self.assertEqual(status, 0)

    def test_lines_that_start_alike_keep_their_own_origins(self):
        origins = [(7, "a:ui"), (7, "a:ui"), (7, "a:uix"), (77, "a:ui"), (7, "ab:ui"), (7, "a:u")]
        origins *= 600
        lines = [line(n, "tick", pid=pid, topic=topic) for n, (pid, topic) in enumerate(origins)]
        ((_, text, _),) = self.outputs("export", self.write("a.log", lines))
        rows = [json.loads(row) for row in text.splitlines()]
        found = [(row["pid"], f"{row['subsystem']}:{row['category']}") for row in rows]
        self.assertEqual(found, origins)

    def test_a_profile(self):
        trace = traces.Trace()
        for number in range(500):
            trace.interval("load", number * 10, 10)
            trace.run(number * 10, 10, [*traces.EVENT, traces.app(f"Store{number % 9}.load()")])
        self.assert_same("".join(trace.files().values()))

    def test_several_files(self):
        files = [
            self.write(f"{pid}.log", [pair(n * 9, 5, "load", pid=pid) for n in range(3000)])
            for pid in range(1, 10)
        ]
        ((_, text, _),) = self.outputs("export", *files)
        self.assertEqual(len(text.splitlines()), 9 * 3000)

    def test_a_file_that_ends_with_a_block(self):
        event = line(0, "tick", message="x")
        event = event[:-1].ljust(127, "x") + "\n"
        for count in (1024, 2048, 2049):
            ((_, text, _),) = self.outputs("export", self.write("ticks.log", event * count))
            self.assertEqual(len(text.splitlines()), count)

    def test_standard_input_that_is_partly_read(self):
        self.write("loads.log", [line(0, "first"), *(line(n, "tick") for n in range(5000))])
        self.assertEqual(
            self.shell("(read x; spwatch export) < loads.log").stdout.count("\n"), 5000
        )

    def test_a_number_that_is_none(self):
        for value in ("0", "two", "-1"):
            self.env["SPWATCH_THREADS"] = value
            self.assertIn("SPWATCH_THREADS", self.spwatch("report", status=2).stderr)


class RowsParsedApart(Case):
    """The rows of an export are parsed a block at a time, apart from what surrounds them."""

    def test_every_row_keeps_its_line_and_its_text(self):
        for line_end in ("\n", "\r\n"):
            rows = self.export(stdin=loads(3000).replace("\n", line_end))
            self.assertEqual(
                [row["source"] for row in rows], [f"stdin:{n + 4}" for n in range(3000)]
            )
            self.assertEqual(rows[2500]["fields"]["page"], "2500 <&>")

    def test_damage_costs_one_row_and_names_its_line(self):
        lines = loads(3000).splitlines(keepends=True)
        lines[2000] = lines[2000].replace("</row>", "</rows>")
        report = self.report(stdin=lines)
        self.assertEqual(report["intervals"][0]["count"], 2999)
        self.assertIn("stdin:2001", str(report["health"]))

    def test_a_row_cut_inside_a_tag_is_named_and_not_the_next(self):
        lines = loads(3000).splitlines(keepends=True)
        lines[2000] = lines[2000][:25] + "\n"
        report = self.report(stdin=lines)
        self.assertEqual(report["intervals"][0]["count"], 2999)
        self.assertIn("stdin:2001", str(report["health"]))

    def test_rows_in_a_comment_are_none(self):
        lines = loads(3000).splitlines(keepends=True)
        text = [*lines[:103], "<!--\n", *lines[103:-1], "-->\n", lines[-1]]
        self.assertEqual(len(self.export(stdin=text)), 100)
