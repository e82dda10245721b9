"""Real output of Apple's tools, which is not ours to commit. The expected values are those that
the files' owners state, or that were worked out apart from spwatch."""
import os
import re
import unittest
from collections import Counter
from pathlib import Path

from support import Case, by_name, rule, values

CAPTURES = Path(os.environ.get("SPWATCH_CAPTURES", "")).resolve()


@unittest.skipUnless(
    os.environ.get("SPWATCH_CAPTURES"), "real captures: SPWATCH_CAPTURES is not set"
)
class Captures(Case):
    def durations(self, name):
        found = {}
        for row in self.export(CAPTURES / name):
            found.setdefault(row["name"], []).append(row["durationMs"])
        return found

    def stacks(self, name, **more):
        return self.report(CAPTURES / "sample" / name, command="stacks", **more)

    def test_every_file_is_read_with_nothing_malformed(self):
        for path in [
            *CAPTURES.glob("log/*"),
            *CAPTURES.glob("xctrace/*"),
            *CAPTURES.glob("other/*"),
        ]:
            self.assertEqual(self.report(path)["health"]["malformed"], 0, path.name)

    def test_record_counts(self):
        counts = {
            "compact-macos-volant*": 52,
            "*enterpriseapp*": 1436,
            "*without-spid*": 203,
            "*cache-events*": 14,
            "syslog-*": 58,
            "default-macos-nlscott*": 10,
            "json-*": 11,
            "ndjson-macos-koine*": 4,
            "default-macos-koine*": 4,
        }
        for pattern, count in counts.items():
            (path,) = CAPTURES.glob(f"log/{pattern}")
            self.assertEqual(self.report(path)["health"]["records"], count, pattern)

    def test_intervals_of_logs(self):
        found = self.durations("log/compact-macos-volant-fixture-head.txt")
        self.assertEqual(
            (found["Summon"], found["Required layout"]), ([71, 17, 7, 12, 16], [33, 12, 7, 11])
        )
        self.assertEqual(len(found["Window ordered"]), 5)
        self.assertEqual(
            self.durations("log/compact-sim-ruta-excl.txt"),
            {"resumen lento": [364], "resumen rápido": [12]},
        )

    def test_apple_silicon_ticks_are_recognised(self):
        report = self.report(
            CAPTURES / "log/ndjson-macos-koine.ndjson",
            rules="rules: {r: {show: {step: min(resolution)}}}",
        )
        self.assertAlmostEqual(values(report, "r")[0]["step"], 125 / 3e6, 6)

    def test_intervals_of_exports(self):
        for name, count, total in [
            ("os-signpost-xc26-20x20ms", 20, 400.143),
            ("hitches-ios26-smooth", 7, 75.03),
            ("hitches-summary-ios18", 12, 200.48),
            ("xc27-hitches", 11, 616.67),
            ("xc27-potential-hangs", 23, 2201.72),
        ]:
            (interval,) = self.report(CAPTURES / f"xctrace/{name}.xml")["intervals"]
            self.assertEqual(interval["count"], count)
            self.assertAlmostEqual(interval["sumMs"], total, 2)
        launch = self.report(CAPTURES / "xctrace/os-signpost-ios-launch.xml")
        self.assertAlmostEqual(by_name(launch["intervals"])["Commit"]["maxMs"], 385.671, 3)
        self.assertEqual(
            [sum(each[key] for each in launch["intervals"]) for key in ("open", "orphan")], [1, 3]
        )

    def test_core_data_fetches_cover_what_their_owner_states(self):
        rules = "rules: {r: {from: core-data-fetch, show: {n: count(), busy: covered()}}}"
        (row,) = values(
            self.report(CAPTURES / "xctrace/xc27-core-data-fetch.xml", rules=rules), "r"
        )
        self.assertEqual((row["n"], round(row["busy"], 3)), (969, 286.839))

    def test_the_published_hitch_ratios(self):
        for name, span, ratio in [
            ("hitches-ios26-smooth", 93275.37, 0.80),
            ("hitches-summary-ios18", 72453.75, 2.77),
        ]:
            paths = [
                CAPTURES / f"xctrace/{name}.xml",
                CAPTURES / "xctrace/xc27-hitches-renders.xml",
            ]
            for pack in ("lanework", "apple"):
                self.assertAlmostEqual(
                    values(self.report("-r", pack, "--span", span, *paths), "hitch-ratio")[0][
                        "ratio"
                    ],
                    ratio,
                    2,
                )
        self.assertEqual(
            rule(self.report("-r", "apple", "--span", "10s", paths[1]), "hitch-ratio")["verdict"],
            "unknown",
        )

    def test_xctest_metrics(self):
        self.assertEqual(
            len({row["source"] for row in self.export(CAPTURES / "other/xctest-measured.txt")}), 17
        )

    def test_samples(self):
        self.assertEqual(
            self.stacks("sample-26.3-openemu.txt")["main"], {"samples": 4365, "idle": 4365}
        )
        self.assertEqual(
            self.stacks("sample-26.5-swiftui-blocked.excerpt.txt")["main"],
            {"samples": 4250, "idle": 0},
        )
        self.assertEqual(self.stacks("sample-15.7-python.txt")["verdict"], "inconclusive")
        hang = self.stacks(
            "sample-26.5-swiftui-hang.txt",
            rules='stacks: {graph: {thread: main, frames: ["AG::"]}}',
        )
        self.assertEqual(
            (hang["verdict"], hang["main"]["samples"], hang["classes"]["graph"]["samples"]),
            ("graph", 213, 192),
        )

    def profile(self, name, *words):
        return self.report(*words, CAPTURES / "profiles" / name, command="stacks")

    def test_each_real_interval_with_samples_names_its_function(self):
        profile = CAPTURES / "profiles/time-profile-xc26-20x20ms-first9.xml"
        signposts = CAPTURES / "xctrace/os-signpost-xc26-20x20ms.xml"
        for paths in ([profile, signposts], [signposts, profile]):
            (cause,) = self.report(*paths)["causes"]
            self.assertEqual(
                [cause[key] for key in ("name", "count", "thread", "function")],
                ["action.perform", 9, "main", "fixtureSpin(_:)"],
            )
            self.assertAlmostEqual(cause["functionMs"], 177, delta=1)
            self.assertAlmostEqual(cause["share"], 177 / 180, delta=0.01)
        self.assertIn("fixtureSpin(_:)", self.spwatch("report", profile, signposts).stdout)
        self.assertEqual(self.profile(profile.name)["main"]["samples"], 182)
        inside = self.profile(profile.name, "--during", "action.perform", signposts)
        self.assertEqual(
            (
                inside["main"]["samples"],
                inside["culprit"]["function"],
                inside["culprit"]["samples"],
            ),
            (180, "fixtureSpin(_:)", 177),
        )

    def test_every_profile_is_read_with_nothing_malformed(self):
        for path in CAPTURES.glob("profiles/*.xml"):
            self.assertEqual(self.report(path)["health"]["malformed"], 0, path.name)
            self.assertTrue(self.profile(path.name)["complete"], path.name)

    def test_a_time_profile_agrees_with_its_owners_folded_stacks(self):
        found = self.profile("time-profile-rust.xml")
        self.assertEqual(found["main"]["samples"], 9581)
        for name, count in (("bar", 3548), ("foo", 3214)):
            (function,) = [each for each in found["functions"] if f"::{name}" in each["function"]]
            self.assertEqual(function["self"], count)
        self.assertRegex(found["culprit"]["function"], "^rust_test2::main")
        ours = self.spwatch(
            "stacks", "--format", "folded", CAPTURES / "profiles/time-profile-rust.xml"
        ).stdout
        theirs = (CAPTURES / "profiles/time-profile-rust.folded.txt").read_text()
        self.assertEqual(*(sorted(re.findall(r" (\d+)$", text, re.M)) for text in (ours, theirs)))

    def test_no_profile_has_a_hang(self):
        for path in sorted(CAPTURES.glob("profiles/*.xml")):
            self.assertEqual(self.report(path)["intervals"], [], path.name)

    def test_the_slowest_phase_of_a_launch(self):
        (launch,) = self.report(CAPTURES / "tools/life-cycle-period.xml")["launches"]
        slowest = max(launch["phases"], key=lambda phase: phase["durationMs"])
        self.assertEqual(slowest["name"], "Launching - UIKit Initialization")
        self.assertEqual(round(slowest["durationMs"]), 587)

    def test_the_main_threads_of_profiles(self):
        simulator = self.profile("time-profile-xc27-sim.xml")
        self.assertEqual(
            (simulator["main"]["samples"], simulator["culprit"]["function"]),
            (2, "cpuProbeCountPrimes(_:)"),
        )
        self.assertRegex(simulator["culprit"]["file"], r"main\.swift$")
        self.assertEqual(self.profile("time-profile-intel-java.xml")["main"]["samples"], 14)
        self.assertEqual(self.profile("cpu-profile-xc26.xml")["main"]["samples"], 21)
        for name, count in (("time-profile-intel-java.xml", 105), ("cpu-profile-xc26.xml", 21)):
            self.assertEqual(self.report(CAPTURES / "profiles" / name)["health"]["records"], count)

    def test_a_backtrace_from_lldb(self):
        path = CAPTURES / "field/lldb-crash.txt"
        found = self.report(path, command="stacks")
        self.assertEqual(found["main"]["samples"], 1)
        self.assertEqual(len(found["heaviest"]) - 1, path.read_text().count("frame #"))
        self.assertEqual(found["heaviest"][1], "start  (in dyld)")
        self.assertIn("SyntaxPrinter::print(", found["culprit"]["function"])
        self.assertEqual([row["name"] for row in self.export(path)], ["stacks"])

    def test_spindumps(self):
        for name, words, count in (
            ("spindump-10.12.txt", ["--process", "Finder"], 1000),
            ("spindump-13.0.txt", [], 101),
        ):
            found = self.profile(name, *words)
            self.assertEqual(
                (found["main"], found["culprit"]), ({"samples": count, "idle": count}, None)
            )

    def test_the_culprits_of_samples(self):
        culprit = self.stacks("sample-26.5-swiftui-blocked.excerpt.txt")["culprit"]
        self.assertRegex(culprit["function"], r"^RenderPipeline\.drawParticleMode")
        self.assertEqual(
            (culprit["file"], culprit["line"], culprit["samples"]),
            ("RenderPipeline+FeedbackDraw.swift", 88, 4250),
        )
        self.assertIsNone(self.stacks("sample-26.3-openemu.txt")["culprit"])
        self.assertIsNone(self.stacks("sample-26.5-swiftui-hang.txt")["culprit"])

    def test_a_function_is_not_given_its_classs_count(self):
        name = "sample-26.5-swiftui-hang.txt"
        found = self.stacks(name, rules="stacks: {f: {frames: [flushTransactions], thread: main}}")
        self.assertEqual(found["classes"]["f"]["samples"], 108)
        for row in self.spwatch("stacks", CAPTURES / "sample" / name).stdout.splitlines():
            self.assertNotRegex(row, r"flushTransactions\(\) for 19\d")

    def test_folded_stacks_agree_with_inferno(self):
        def by_shape(
            text,
        ):  # inferno demangles Rust, so only a stack's thread, depth and last image compare
            totals = Counter()
            for stack, count in re.findall(r"^(.*) (\d+)$", text, re.M):
                if not re.search(r"`(__psynch_cvwait|__semwait_signal|__ulock_wait|read)$", stack):
                    frames = stack.split(";")
                    totals[frames[0], len(frames), frames[-1].split("`")[0]] += int(count)
            return totals

        ours = self.spwatch(
            "stacks", "--format", "folded", CAPTURES / "sample/sample-10.14-rg.txt"
        ).stdout
        mine, theirs = by_shape(ours), by_shape(
            (CAPTURES / "sample/sample-10.14-rg.folded.txt").read_text()
        )
        # Where one stack is listed under two call sites, inferno keeps one count and not their sum.
        self.assertEqual((mine.keys(), theirs - mine), (theirs.keys(), Counter()))
        self.assertEqual(sum(int(row.split()[-1]) for row in ours.splitlines()), 3 * 825)
