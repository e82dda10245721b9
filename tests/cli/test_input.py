"""Every style, however it was saved, cut or split, gives the generator's own intervals."""
import gzip
import json
import random

import generate
from support import Case, by_name, line, pair, rule, values


def scenario(style, seed=5, drags=2):
    made = generate.Scenario(seed, stalls=[2])
    records = list(generate.with_noise(made.records(range(1, drags + 1), callbacks=5), 0.2, seed))
    truth = sorted(
        (each.name, each.duration_us / 1000, each.outcome or "") for each in made.intervals
    )
    return "".join(generate.render(records, style)), truth, len(records)


def before_each_line(prefix):
    return lambda text: "".join(prefix + each for each in text.splitlines(keepends=True))


SAVINGS = {
    "as it is": lambda text: text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "a BOM": lambda text: "\ufeff" + text,
    "blank lines": lambda text: text.replace("\n", "\n\n"),
    "no last newline": lambda text: text.rstrip("\n"),
    "a prompt": lambda text: f"me@mac app % /usr/bin/log stream --signpost\n{text}^C\nme@mac app % ",
    "a title": lambda text: "Freeze on the big board\n=======================\n\n" + text,
    "a long preamble": lambda text: "Compiling File.swift\n" * 200 + text,
    "colour": lambda text: "".join(
        f"\033[1m{each[:9]}\033[0m{each[9:]}\n" for each in text.splitlines()
    ),
    "GitHub's stamps": before_each_line("2026-03-02T14:02:19.0213370Z "),
    "gh run view": before_each_line("test\tRun tests\t2026-03-02T14:02:19.0213370Z "),
    "Jenkins's stamps": before_each_line("[2026-03-02T14:02:19.021Z] "),
    "an odd process name": lambda text: text.replace("Lanework", "Lane [2] work (Beta)"),
    "bytes that are not UTF-8": lambda text: text.encode().replace(b"ready", b"r\xe9\xffdy"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "gzip members": lambda text: gzip.compress(text.encode()[:999])
    + gzip.compress(text.encode()[999:]),
}


class Styles(Case):
    def intervals(self, *words, **more):
        found = [row for row in self.export(*words, **more) if row["type"] == "interval"]
        return sorted((row["name"], row["durationMs"], row["outcome"] or "") for row in found)

    def test_every_style_and_way_of_saving_gives_the_true_intervals(self):
        for style in generate.STYLES:
            text, truth, count = scenario(style)
            for name, save in SAVINGS.items():
                with self.subTest(style=style, saved=name):
                    path = self.write("a capture.log", save(text))
                    self.assertEqual(self.intervals(path), truth)
                    health = self.report(path)["health"]
                    self.assertEqual((health["records"], health["malformed"]), (count, 0))

    def test_a_capture_of_many_blocks_loses_nothing_between_them(self):
        for style in generate.STYLES:
            text, truth, _ = scenario(style, drags=120)
            self.assertEqual(self.intervals(self.write("long", text)), truth, style)
            self.assertEqual(self.intervals(stdin=gzip.compress(text.encode(), 1)), truth, style)

    def test_captures_of_different_styles_may_be_joined(self):
        self.env["TZ"] = "CET-1"
        made = generate.Scenario(9)
        text = "".join(
            "".join(generate.render(made.records([1], 3), style)) for style in generate.STYLES * 2
        )
        self.assertEqual(
            self.intervals(stdin=text),
            sorted((i.name, i.duration_us / 1000, i.outcome or "") for i in made.intervals),
        )
        self.assertEqual(self.report(stdin=text)["health"]["malformed"], 0)

    def test_a_cut_record_is_named_and_costs_no_other(self):
        for style in generate.STYLES:
            text, _, count = scenario(style)
            lines = text.splitlines(keepends=True)
            number = next(n for n, each in enumerate(lines) if n > 8 and "retarget-cards" in each)
            first = (
                max(n for n in range(number) if "{" in lines[n][:3]) if style == "json" else number
            )
            with self.subTest(style):
                cut = lines[number][
                    : lines[number].index("spid" if "spid" in lines[number] else "retarget") + 7
                ]
                health = self.report(
                    self.write("cut", lines[:number] + [cut + "\n"] + lines[number + 1 :])
                )["health"]
                self.assertEqual(
                    (health["records"], health["malformed"], health["complete"]),
                    (count - 1, 1, False),
                )
                self.assertIn(f"cut:{first + 1}:", health["hints"][0])
                self.assertEqual(
                    self.report(stdin=lines[:number] + [cut])["health"]["malformed"], 1
                )

    def test_a_record_right_behind_a_cut_one_is_kept(self):
        _, first, second, *_ = scenario("ndjson")[0].splitlines(keepends=True)
        for length in (1, 2, 200):
            health = self.report(stdin=first + first[:length] + second)["health"]
            self.assertEqual((health["records"], health["malformed"]), (2, 1), length)

    def test_json_that_lost_its_head_or_its_quotes_is_counted(self):
        good = json_signpost("14:00:00.000000", 1, "event")
        for bad in (
            "}]}," + good[1:],
            "}," + good[1:],
            good.replace("{", '{"eventMessage": outcome=timeout, '),
            good.replace("{", '{"eventMessage": nul, '),
        ):
            health = self.report(stdin=good + bad)["health"]
            self.assertEqual((health["records"], health["malformed"]), (1, 1), bad)

    def test_a_json_capture_right_behind_a_cut_one_is_kept_whole(self):
        records = [
            json.loads(json_signpost(f"14:00:0{n}.000000", n * 24_000_000, "event"))
            for n in range(1, 5)
        ]
        one, cut, *later = (json.dumps(each, indent=2, separators=(",", " : ")) for each in records)
        for length in range(1, len(cut) - 1):
            if not cut[:length].rstrip().endswith(":"):
                health = self.report(stdin=f"[{one},{cut[:length]}[{','.join(later)}]\n")["health"]
                self.assertEqual((health["records"], health["malformed"]), (3, 1), length)

    def test_lines_that_end_in_carriage_returns_name_the_cure(self):
        text = scenario("compact")[0].replace("\n", "\r")
        self.assertIn("tr '\\r' '\\n'", self.spwatch("report", stdin=text, status=2).stderr)

    def test_a_json_stream_that_was_killed_loses_no_record(self):
        text, truth, _ = scenario("json")
        self.assertEqual(self.intervals(stdin=text[:-2]), truth)
        self.assertEqual(self.report(stdin=text[:-2])["health"]["malformed"], 0)

    def test_cut_gzip_keeps_what_was_read(self):
        packed = gzip.compress(scenario("compact", drags=20)[0].encode())
        health = self.report(stdin=packed[: len(packed) // 2])["health"]
        self.assertGreater(health["records"], 100)
        self.assertFalse(health["complete"])

    def test_the_bracket_may_come_before_the_process_in_any_style(self):
        text = (
            "2026-03-02 14:00:00.000 Sp [spid 0x2, process, begin] App[7:1] [a:b] load\n"
            "2026-03-02 14:00:00.012000+0000  localhost [spid 0x2, process,   end] App[7]: [a:b] load: ok\n"
            "2026-03-02 14:00:01.000000+0000 0x1 Signpost 0x0 7 App: [a.b] [spid 0x3, process, begin] load\n"
            "2026-03-02 14:00:01.030000+0000 0x1 Signpost 0x0 7 0 App: [a:b] [spid 0x3, process, end] load\n"
        )
        self.assertEqual(self.intervals(stdin=text), [("load", 12, "ok"), ("load", 30, "")])


def json_signpost(wall, ticks, edge, boot="A"):
    return (
        json.dumps(
            {
                "eventType": "signpostEvent",
                "signpostType": edge,
                "signpostName": "load",
                "signpostID": 2**64 - 2,
                "processID": 7,
                "bootUUID": boot,
                "machTimestamp": ticks,
                "timestamp": f"2026-03-02 {wall}+0000",
            }
        )
        + "\n"
    )


class Clocks(Case):
    def durations(self, *words, **more):
        return [row["durationMs"] for row in self.export(*words, **more)]

    def test_a_step_of_the_wall_clock_changes_nothing_on_either_chip(self):
        for ticks_per_ms in (24_000, 1_000_000):
            stamps = [
                ("14:00:00.000000", 0),
                ("15:00:00.100000", 100),
                ("15:00:00.200000", 200),
                ("13:00:00.250000", 250),
            ]
            text = [
                json_signpost(wall, 10**12 + ms * ticks_per_ms, edge)
                for (wall, ms), edge in zip(stamps, ["begin", "end"] * 2)
            ]
            self.assertEqual(self.durations(stdin=text), [100, 50])

    def test_nothing_pairs_across_a_reboot(self):
        text = json_signpost("14:00:00.000000", 10**12, "begin") + json_signpost(
            "14:05:00.000000", 10**6, "end", boot="B"
        )
        self.assertEqual([row["pairing"] for row in self.export(stdin=text)], ["orphan", "open"])
        boot = "2026-03-02 14:00:01.000000+0000 0x0 Timesync 0x0 0 0 === system boot: 1234\n"
        text = line(0, "load", "begin") + boot + line(2000, "load", "end")
        self.assertEqual([row["pairing"] for row in self.export(stdin=text)], ["orphan", "open"])

    def test_ticks_for_times_take_the_timebase(self):
        row = "{} 0x1 Signpost 0x0 7 0 [spid 0x1, process, {}] App: [a:b] load\n"
        text = row.format(10**9, "begin") + row.format(10**9 + 2_400_000, "end")
        self.assertEqual(self.durations("--timebase", "125/3", stdin=text), [100])
        self.assertEqual(self.durations("--timebase", "1/1", stdin=text), [2.4])
        self.assertIn("--timebase", self.report(stdin=text)["health"]["hints"][0])

    def test_compact_stamps_survive_the_hour_that_comes_twice(self):
        self.env["TZ"] = "CET-1CEST,M3.5.0,M10.5.0/3"
        row = "2026-10-25 {} Sp App[7:1] [a:b] [spid 0x1, process, {}] load\n"
        self.assertEqual(
            self.durations(
                stdin=row.format("02:59:59.900", "begin") + row.format("02:00:00.100", "end")
            ),
            [200],
        )

    def test_disorder_within_the_window_changes_nothing(self):
        chance = random.Random(3)
        rows = [
            (ms, line(ms, "load", ("begin", "end")[index % 2]))
            for index, ms in enumerate(sorted(chance.sample(range(9000), 400)))
        ]
        shuffled = sorted(rows, key=lambda row: row[0] + chance.uniform(0, 999))
        self.assertEqual(
            self.durations(stdin=[text for _, text in shuffled]),
            [b[0] - a[0] for a, b in zip(rows[::2], rows[1::2])],
        )

    def test_a_later_record_is_used_and_counted(self):
        report = self.report(
            stdin=line(0, "load", "begin") + line(5000, "tick") + line(40, "load", "end")
        )
        self.assertEqual((report["health"]["late"], report["intervals"][0]["maxMs"]), (1, 40))

    def test_overlapping_inputs_count_as_the_one_that_has_most(self):
        twice = line(5, "tick") * 2
        early, late = self.write("early", line(0, "load", "begin") + twice), self.write(
            "late", twice + line(5, "tick") + line(9, "load", "end")
        )
        report = self.report(late, early)
        self.assertEqual((report["events"][0]["count"], report["intervals"][0]["maxMs"]), (3, 9))


class OtherLogs(Case):
    def test_json_lines_with_durations_units_and_nesting(self):
        rules = "input: {name: op, time: t, duration: [took, d], time_unit: s}\nrules: {r: {from: io, by: [disk.id], show: {ms: sum(duration)}}}"
        rows = [
            '{"op":"io","t":1.5,"took":0.25,"disk":{"id":"007"}}\n',
            '{"op":"io","t":2,"d":"40ms","disk":{"id":"007"}}\n',
            "{oops\n",
        ]
        report = self.report(rules=rules, stdin=rows)
        self.assertEqual(
            [(row["by"], row["values"]) for row in rule(report, "r")["rows"]],
            [({"disk.id": "007"}, {"ms": 290})],
        )
        self.assertEqual(report["health"]["malformed"], 1)

    def test_a_time_of_day_rolls_over_and_a_line_with_none_takes_the_last(self):
        rules = (
            "input: {patterns: {go: 'at (?<t>\\S+) go', stop: 'stop'}, time: t}\n"
            "intervals: {trip: {begin: name == 'go', end: name == 'stop'}}\nrules: {r: {from: go, show: {s: max(elapsed)}}}"
        )
        report = self.report(rules=rules, stdin="at 23:59:59.500 go\nstop\nat 00:00:01.000 go\n")
        self.assertEqual(values(report, "r"), [{"s": 1500}])
        self.assertEqual(by_name(report["intervals"])["trip"]["maxMs"], 0)

    def test_files_on_two_clocks_are_joined_by_a_record_that_has_both(self):
        frames = self.write(
            "frames",
            [
                f'{{"t_present_ms":{ms},"output_to_present_ms":{ms / 1000}}}\n'
                for ms in (1000, 15000, 21000, 30000)
            ],
        )
        metrics = self.write(
            "metrics",
            '{"ts":"2026-03-02T14:00:00Z"}\n{"ts":"2026-03-02T14:00:20Z","event":"bookmark","t_ms":20000}\n',
        )
        self.assertEqual(
            [
                (row["frames"], row["worst"])
                for row in values(
                    self.report("-r", "glimmer-telemetry", frames, metrics), "bookmarks"
                )
            ],
            [(2, 21)],
        )

    def test_a_hang_line_counts_once(self):
        hang = "2026-03-02 14:00:0{} Df App[7:1] [com.apple.hangtracer:] Hang detected: {}s (debugger attached)\n"
        text = hang.format("1.000", 0.28) + hang.format("1.002", 0.28) + hang.format("5.000", 2.0)
        self.assertEqual(
            [(row["durationMs"], row["fields"]["tier"]) for row in self.export(stdin=text)],
            [(280, "microhang"), (2000, "severe")],
        )

    def test_input_format_overrides(self):
        self.assertEqual(
            self.report("--input-format", "text", stdin=pair(0, 5, "load"))["intervals"], []
        )


class JoinedFiles(Case):
    def test_a_byte_order_mark_in_the_middle_hides_no_record(self):
        log = [pair(0, 10, "load"), "\ufeff", pair(100, 20, "load")]
        self.assertEqual([row["durationMs"] for row in self.export(stdin=log)], [10, 20])
