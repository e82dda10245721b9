import json
import random

from pull_requests import Setting, statuses
from support import QUICK, SPWATCH, Case, pair


def stored(milliseconds, labels=None, complete=True, verdict="pass", **more):
    """As much of a JSON report as compare reads."""
    intervals = [
        {"name": name, "count": 100, "resolutionMs": 0.001, "p50Ms": ms, "p95Ms": ms * 2, **more}
        for name, ms in milliseconds.items()
    ]
    rules = [{"id": "r", "verdict": verdict, "rows": []}]
    return json.dumps(
        {
            "version": 1,
            "verdict": verdict,
            "labels": labels or {},
            "health": {"complete": complete},
            "intervals": intervals,
            "rules": rules,
        }
    )


class Compare(Case):
    def compare(self, old, new, *words, status=0):
        for side, runs in (("old", old), ("new", new)):
            for path in self.folder.glob(f"{side}/*"):
                path.unlink()
            for number, run in enumerate(runs):
                self.write(f"{side}/{number}.json", run)
        return self.report("old", "new", *words, command="compare", status=status)

    def results(self, found):
        return {
            (row.get("interval") or row["rule"], row.get("outcome"), row["measure"]): row["result"]
            for row in found["rows"]
            if row["result"] != "same"
        }

    def test_captures_by_outcome(self):
        old = self.write("old.log", [pair(n * 1000, 100, "load", "ok") for n in range(10)])
        new = self.write(
            "new.log",
            [
                pair(n * 9000, *((5000, "load", "timeout") if n < 5 else (110, "load", "ok")))
                for n in range(10)
            ],
        )
        found = self.report(old, new, "--fail-on", "fail", command="compare", status=0)
        self.assertEqual(
            self.results(found),
            {
                ("load", "ok", "share"): "changed",
                **{("load", "timeout", each): "new" for each in ("p50", "p95", "share")},
            },
        )
        text = self.spwatch(
            "compare", old, new, "--tolerance", "5%", "--fail-on", "fail", "-o", "out.md", status=1
        ).stdout
        self.assertRegex(
            text,
            r"(?s)^REGRESSION.*noise is untested.*ok +p50 +100 ms +110 ms +\+10.0 % +regression",
        )
        self.assertIn(
            "| load | ok | p50 | 100 ms | 110 ms | +10.0 % | regression |", self.read("out.md")
        )

    def test_five_runs_a_side_must_also_pass_the_test(self):
        def runs(*lengths):
            return [stored({"load": ms}) for ms in lengths]

        clear = self.compare(runs(100, 101, 102, 103, 104), runs(120, 121, 122, 123, 124), status=1)
        self.assertEqual(clear["verdict"], "regression")
        self.assertAlmostEqual(clear["rows"][0]["p"], 2 / 252)
        noisy = self.compare(
            runs(80, 90, 100, 150, 160), runs(85, 95, 140, 155, 165), "--fail-on", "fail"
        )
        self.assertEqual(set(self.results(noisy).values()), {"noise"})

    def test_many_noisy_intervals_do_not_hide_a_far_slower_one(self):
        def runs(load, *others):
            return [
                stored({"load": load + ms, **{f"i{n}": ms for n in range(10)}}) for ms in others
            ]

        old = runs(0, 80, 90, 100, 150, 160)
        # Each side spans 80 ms, so from 240 ms on the gap is wider than both.
        for slower, result in [(230, "noise"), (250, "regression")]:
            found = self.compare(old, runs(slower, 85, 95, 140, 155, 165), status=None)
            self.assertEqual(self.results(found)["load", None, "p50"], result)

    def test_a_rule_that_newly_fails(self):
        self.compare([stored({})], [stored({}, verdict="fail")], "--fail-on", "fail", status=1)
        self.compare(
            [stored({}, verdict="fail")],
            [stored({}, verdict="fail")],
            "--fail-on",
            "fail",
            status=0,
        )

    def test_other_cohorts_are_listed_and_left_out(self):
        mine, other = {"chip": "m3"}, {"chip": "m1"}
        old = [stored({"load": 10}, mine)]
        found = self.compare(old, [*old, stored({"load": 99}, other)])
        self.assertEqual(
            (found["verdict"], [run["skipped"] for run in found["runs"]]),
            ("same", [None, None, "its labels differ"]),
        )
        self.compare(old, [stored({"load": 10}, other)], status=3)

    def test_incomplete_runs_of_either_side_are_a_doubt(self):
        whole = [stored({"load": 10})]
        mostly_cut = whole + [stored({"load": 99}, complete=False)] * 4
        for sides in (whole * 5, mostly_cut), (mostly_cut, whole * 5):
            found = self.compare(*sides, status=3)
            self.assertEqual((found["verdict"], len(found["missing"])), ("unknown", 4))
        self.compare(whole, [stored({"load": 99}), *mostly_cut[1:]], status=1)

    def test_a_p95_gates_only_with_a_hundred_occurrences_in_every_run(self):
        for counts, status in ((100, 100), 1), ((99, 100), 0), ((100, 99), 0):
            old = stored({"load": 10}, count=counts[0])
            new = stored({"load": 10}, count=counts[1], p95Ms=90)
            found = self.compare([old], [new], "--fail-on", "warn", status=status)
            result = "regression" if status else "changed"
            self.assertEqual(self.results(found), {("load", None, "p95"): result})

    def test_one_slower_interval_is_one_regression_and_both_sides_are_named(self):
        self.compare([stored({"load": 10})], [stored({"load": 96})], "-o", "out.txt", status=1)
        self.assertRegex(self.read("out.txt"), r"^REGRESSION  1 regression;.* from old to new\n")
        self.spwatch("compare", "old", "new", "--fail-on", "never")
        self.assertRegex(self.spwatch("compare", "new", "old").stdout, "^IMPROVED .*1 improvement")

    def test_a_control_cancels_the_machine_up_to_a_factor_of_two(self):
        old = [stored({"load": 10, "parse": 5})]
        for load, parse, status in [
            (15, 7.5, 0),
            (6, 3, 0),
            (20, 10, 0),
            (10, 4, 1),
            (20, 7.5, 1),
            (21, 10.5, 3),
            (4.8, 2.4, 3),
        ]:
            new = [stored({"load": load, "parse": parse})]
            self.compare(old, new, "--control", "parse", status=status)
        self.compare(old, old, "--control", "typo", status=3)

    def test_a_control_divides_each_run_by_its_own(self):
        def runs(slowdown, *machines):
            return [stored({"load": 10 * slowdown * each, "parse": 5 * each}) for each in machines]

        old, new = runs(1, 0.7, 0.8, 1, 1.3, 1.4), runs(1.2, 0.6, 0.7, 0.8, 1.2, 1.3)
        row = self.compare(old, new, "--control", "parse", status=1)["rows"][0]
        self.assertEqual((round(row["old"], 6), round(row["new"], 6)), (10, 12))

    def test_simulated_pull_requests(self):
        """A small version of the benchmark's table: at its rates, two misses are rare."""
        trials = 5 if QUICK else 20
        for machine, words in (
            (1, ()),
            (1.2, ("--control", "control")),
            (0.8, ("--control", "control")),
        ):
            for slowdown, status in (1, 0), (1.2, 1):
                found = statuses(SPWATCH, Setting(slowdown, machine, words=words), trials)
                self.assertGreaterEqual(found.count(status), trials - 1, (machine, slowdown))

    def test_noise_alone_is_seldom_a_regression_and_a_real_change_is_found(self):
        chance = random.Random(7)

        def runs(count, slower=1):
            return [
                stored(
                    {
                        f"i{n}": 100 * chance.lognormvariate(0, 0.2) * (slower if n == 0 else 1)
                        for n in range(8)
                    }
                )
                for _ in range(count)
            ]

        alarms = sum(
            self.compare(runs(5 + n % 4), runs(5 + n % 4), status=None)["verdict"] == "regression"
            for n in range(200)
        )
        self.assertLess(alarms, 10)
        self.compare(runs(7), runs(7, slower=3), status=1)
