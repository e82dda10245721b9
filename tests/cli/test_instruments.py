"""Exports, their clock, and `xctrace`."""
import exports
import traces
from exports import HITCHES, INTERVALS, SIGNPOSTS, SPANS, contents
from support import DRAG, FIXTURES, Case, by_name, line, pair, rule, values

START = ["2026-03-02T15:00:00.000+01:00"]  # the moment at which support.line counts 0
ORIGIN = ("App (7)", "com.example.app", "ui", "load", 1)
COMMIT, RENDER = "Pre-Commit(s) latency", "Commit to Render latency"


class Exports(Case):
    def table(self, schema, columns, rows, run=1):
        return self.write(f"{schema}-{run}.xml", exports.table(schema, columns, rows, run))

    def test_the_quirks_of_the_format(self):
        rows = self.export(FIXTURES / "cases" / "export-quirks.xml")
        self.assertEqual(
            [
                (row["name"], row["startMs"], row["pid"], row["process"], row["fields"])
                for row in rows
            ],
            [
                ("tick", 1000, 7, "My App (Beta)", {}),
                (
                    "tick",
                    2000,
                    7,
                    "My App (Beta)",
                    {"bytes": "4096", "late": "-1", "at": "100,200"},
                ),
                ("frame-notes", 3000, None, None, {"is_main": "true", "gpu_time": "2.5"}),
            ],
        )

    def test_runs_of_references(self):
        a, b, unknown = '<string ref="1"/>', '<string ref="2"/>', '<string ref="99"/>'
        rows = [
            ['<string id="1">a</string>', '<string id="2">b</string>', a],
            [b, a, b],
            [f"<narrative>lost{a}{b}{b}lost{a}{a}</narrative>", a, b],
            [a, unknown, b],
            [f"<string><![CDATA[{a}{b}]]></string>", f"<!-- {b}{b} -->{a}", b],
        ]
        timed = ([f"<event-time>{n}</event-time>", *row] for n, row in enumerate(rows))
        path = self.write("notes.xml", traces.table("notes", "time x y z", timed))
        self.assertEqual(
            [[row["fields"][key] for key in "xyz"] for row in self.export(path)],
            [["a", "b", "a"], ["b", "a", "b"], ["abbaa", "a", "b"], [a + b, "a", "b"]],
        )
        self.assertRegex(self.spwatch("report", path, status=None).stdout, r"notes.xml:7\b")

    def test_no_table_is_unknown_an_empty_one_is_zero_and_siblings_do_not_count(self):
        toc = self.write("toc.xml", contents(10, []))
        frames = self.table("hitches-renders", SPANS, [(100, 500, None)])
        self.assertEqual(
            rule(self.report("-r", "lanework", toc, frames), "hitch-ratio")["verdict"], "unknown"
        )
        empty = self.table("hitches", HITCHES, [])
        self.assertEqual(
            values(self.report("-r", "lanework", toc, frames, empty), "hitch-ratio")[0]["ratio"], 0
        )
        self.assertIn(
            "--span", rule(self.report("-r", "lanework", empty), "hitch-ratio")["message"]
        )

    def test_a_hitch_counts_once_and_has_its_side(self):
        columns = [*HITCHES, ("process", "process")]
        hitches = self.table(
            "hitches",
            columns,
            [
                (100, 200, COMMIT, "App (7)"),
                (100, 200, COMMIT, "Dock (9)"),
                (900, 50, RENDER, None),
                (50, 10, "", None),
            ],
        )
        summary = self.table(
            "hitches-summary", [*exports.TIMES, ("type-label", "string")], [(900, 50, RENDER)]
        )
        self.assertEqual(
            values(self.report("-r", "lanework", "--span", "10s", hitches, summary), "hitch-ratio"),
            [{"ratio": 26, "band": "critical", "commit": 200, "render": 50}],
        )

    def test_runs_add_their_lengths_and_not_the_gap_between(self):
        toc = self.write("toc.xml", contents(10, [], [*START, "2026-03-02T16:00:00.000+01:00"]))
        runs = [self.table("hitches", HITCHES, [(100, 30, "")], run) for run in (1, 2)]
        self.assertEqual(
            values(self.report("-r", "apple", *runs, toc), "hitch-ratio")[0]["ratio"], 3
        )

    def test_an_interval_that_is_in_two_tables_and_the_log_counts_once(self):
        edges = self.table(
            "os-signpost",
            SIGNPOSTS,
            [(100, "Begin", *ORIGIN, "n=1"), (150.5, "End", *ORIGIN, "ok")],
        )
        whole = self.table(
            "OSSignpostIntervals",
            INTERVALS,
            [(100, 50.5, *ORIGIN, "n=1", "ok"), (300, 7, *ORIGIN, "n=2", "late")],
        )
        log = self.write("log", pair(100, 50, "load", "ok") + pair(5000, 9, "load", "ok"))
        rows = self.export(whole, log, edges, self.write("toc.xml", contents(1, [], START)))
        self.assertEqual(
            [(row["durationMs"], row["outcome"], row["fields"]) for row in rows],
            [(50.5, "ok", {"n": "1"}), (7, "late", {"n": "2"}), (9, "ok", {})],
        )

    def test_an_unfinished_update_is_open(self):
        (found,) = self.report(
            self.table("swiftui-updates", SPANS, [(1, 2, None), (5, 18446744073709, None)])
        )["intervals"]
        self.assertEqual((found["count"], found["open"], found["maxMs"]), (1, 1, 2))

    def test_a_trace_says_what_fell_in_each_drag_and_pause(self):
        def drag(ms):
            return line(
                ms, "drag-input-latency", message="base=none sinceLastMs=0", topic=DRAG
            ) + pair(ms + 1000, 1000, "drop-release-pause", "echo", topic=DRAG)

        inputs = [
            self.write("log", drag(0) + drag(3000) + drag(60000)),
            self.table("hitches", HITCHES, [(200, 40, COMMIT), (2500, 99, RENDER)]),
            self.table(
                "swiftui-update-groups",
                SPANS,
                [(3900, 500, "App (7)"), (4200, 600, "App (7)"), (1100, 500, "Other (8)")],
            ),
        ]
        report = self.report(
            "-r", "lanework", *inputs, self.write("toc.xml", contents(10, [], START))
        )
        self.assertEqual(
            [row["ratio"] for row in values(report, "hitch-ratio-per-drag")], [40, 0, None]
        )
        self.assertEqual(
            [(row["state"], row["updating"]) for row in values(report, "long-pause")],
            [("waiting", 0), ("re-rendering", 800), (None, None)],
        )
        apart = self.report("-r", "lanework", *inputs)
        self.assertEqual(rule(apart, "long-pause")["verdict"], "unknown")
        self.assertIn("table of contents", " ".join(apart["health"]["hints"]))

    def test_damage_costs_only_its_own_row(self):
        rows = list(exports.table("hitches", HITCHES, [(n * 100, 10, "") for n in range(1, 6)]))
        for name, damaged, count in [
            ("a dangling ref", rows[:4] + [rows[4].replace('ref="2"', 'ref="99"')] + rows[5:], 4),
            (
                "the wrong width",
                rows[:4] + [rows[4].replace("</row>", "<sentinel/></row>")] + rows[5:],
                4,
            ),
            ("an entity", rows[:4] + [rows[4].replace("</row>", "&bomb;</row>")] + rows[5:], 4),
            ("a cut", rows[:4] + [rows[4][:30]], 2),
        ]:
            report = self.report(self.write("x.xml", damaged))
            self.assertEqual(
                (
                    report["intervals"][0]["count"],
                    report["health"]["malformed"],
                    report["health"]["complete"],
                ),
                (count, 1, False),
                name,
            )
            self.assertIn("x.xml:6:", report["health"]["hints"][0])

    def test_a_row_that_is_cut_between_two_tags_costs_only_itself(self):
        for count, cut in ((5, 2), (9000, 4000)):  # in the first block, and in one parsed apart
            rows = [(10 * n, n + 0.5) for n in range(count)]
            parts = list(exports.table("fetch", exports.TIMES, rows))
            row = parts[2 + cut]
            for kept in (len("<row>"), row.index("<duration"), row.index("</duration")):
                parts[2 + cut] = row[:kept] + "\n"
                report = self.report(self.write("cut.xml", parts))
                self.assertEqual(report["intervals"][0]["count"], count - 1)
                self.assertIn(f"cut.xml:{4 + cut}: a row that is cut off", str(report["health"]))

    def test_a_doctype_is_refused(self):
        text = '<?xml version="1.0"?>\n<!DOCTYPE a [<!ENTITY b "c">]>\n<trace-query-result>&b;</trace-query-result>'
        self.assertIn("DOCTYPE", self.spwatch("report", stdin=text, status=2).stderr)

    def test_a_trace_is_exported_table_by_table_with_one_retry(self):
        self.write(
            "toc.xml", contents(10, ["kdebug", "hitches", "hitches-renders", "potential-hangs"])
        )
        self.table("hitches", HITCHES, [(100, 50, "")])
        self.table("potential-hangs", SPANS, [(100, 600, None)])
        self.write("My App.trace/form.template", "")
        self.stand_in(
            "xcrun",
            """case "$*" in
            *--toc) cat toc.xml;;
            *hangs*) [ -e broken ] && kill -KILL $$; cat potential-hangs-1.xml;;
            *) [ -e crashed ] || { touch crashed; head -c 99 hitches-1.xml; kill -KILL $$; }; cat hitches-1.xml;; esac""",
        )
        report = self.report("-r", "apple", "My App.trace/", status=1)
        self.assertEqual(
            (values(report, "hitch-ratio")[0]["ratio"], report["health"]["complete"]), (5, True)
        )
        self.assertEqual(
            [call.split("=")[-1] for call in self.calls("xcrun")[1:]],
            ['"hitches"]', '"hitches"]', '"potential-hangs"]'],
        )
        self.write("broken", "")
        report = self.report("My App.trace", status=2)
        self.assertEqual(
            (list(by_name(report["intervals"])), report["health"]["complete"]), (["hitch"], False)
        )
