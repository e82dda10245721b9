"""What compare gates on besides clocks, and the code that it blames. All known by construction."""
import json
import random
from xml.etree import ElementTree

import traces
from support import FIXTURES, Case, line, pair
from traces import CALLS, EVENT, IDLE, QUEUE, WORKER, Frame, Trace, app

RULES = """
rules:
  loads:
    from: load
    show: {timeouts: count(outcome == "timeout") / count(), ok: count(outcome == "ok")}
    regress: {timeouts: up, ok: down}
  reloads: {from: reload, show: {n: count()}, regress: {n: up}}
"""
DROP = [*EVENT, app("Board.drop()", 12)]
BIG = [*DROP, app("Board.layout()", 80), *CALLS["layout"]]
RESORT = [*DROP, app("Lane.resort()", 19), *CALLS["cpu"]]


def capture(timeouts=0, reloads=20, name="load", length=100, word="ok"):
    return [
        *(pair(n * 1000, length, name, "timeout" if n < timeouts else word) for n in range(10)),
        *(line(10_000 + n, "reload") for n in range(reloads)),
    ]


class Sides(Case):
    def store(self, side, captures, rules=RULES, *words):
        for path in self.folder.glob(f"{side}/*"):
            path.unlink()
        for number, text in enumerate(captures):
            self.write(
                f"{side}/{number}.json", json.dumps(self.report(*words, rules=rules, stdin=text))
            )

    def compare(self, *words, status=0):
        return self.report("old", "new", *words, command="compare", status=status)

    def changed(self, found, result="regression"):
        return {
            (row.get("rule") or row["interval"], row["measure"], row["old"], row["new"])
            for row in found["rows"]
            if row["result"] == result
        }


class Regress(Sides):
    def test_counts_and_shares_gate_in_their_own_direction(self):
        self.store("old", [capture()] * 5)
        self.store("new", [capture(timeouts=4, reloads=200)] * 5)
        self.assertEqual(
            self.changed(self.compare(status=1)),
            {("loads", "timeouts", 0, 0.4), ("loads", "ok", 10, 6), ("reloads", "n", 20, 200)},
        )
        fixed = self.report(
            "new", "old", "--strict", "--fail-on", "fail", command="compare", status=0
        )
        self.assertEqual(len(self.changed(fixed, "improved")), 3)

    def test_tolerance_and_noise_hold_but_any_rise_from_zero_counts(self):
        self.store("old", [capture(reloads=n) for n in (16, 18, 20, 30, 32)])
        self.store("new", [capture(reloads=n) for n in (17, 19, 28, 31, 33)])
        self.assertEqual(self.changed(self.compare(), "noise"), {("reloads", "n", 20, 28)})
        self.store("new", [capture(timeouts=n) for n in (0, 0, 1, 1, 1)])
        self.assertEqual(self.changed(self.compare(status=1)), {("loads", "timeouts", 0, 0.1)})

    def test_the_new_side_or_the_option_gives_the_direction(self):
        plain = "rules: {reloads: {from: reload, show: {n: count()}}}"
        self.store("old", [capture()])
        self.store("new", [capture(reloads=200)], plain)
        self.compare()
        self.compare("-r", self.write("up.yaml", RULES), status=1)
        self.store("old", [capture()], plain)
        self.store("new", [capture(reloads=200)])
        self.compare(status=1)
        self.compare("-r", self.write("down.yaml", RULES.replace("n: up", "n: down")))

    def test_a_group_that_was_absent_counted_zero_but_took_no_time(self):
        rules = """rules: {r: {from: load, by: outcome, show: {n: count(), max: max(duration)},
                               regress: {n: up, max: up}}}"""
        self.store("old", [capture()], rules)
        self.store("new", [capture(timeouts=1)], rules)
        self.assertEqual(self.changed(self.compare(status=1)), {("r", "n", 0, 1)})

    def test_rows_that_the_report_leaves_out_still_count(self):
        rules = "rules: {r: {from: body, show: {runs: n * 1}, regress: {runs: up}}}"
        for side, most in (("old", 6), ("new", 9)):
            self.store(side, [[line(n, "body", message=f"n={n}") for n in (1, most)]], rules)
        self.assertEqual(self.changed(self.compare(status=1)), {("r", "runs", 6, 9)})

    def test_tokens_of_two_reports_are_not_taken_for_one_group(self):
        rules = "rules: {r: {from: [open, tick], by: [name, file], show: {n: count()}, regress: {n: up}}}"
        few, many = [line(1, "open", message="file=/a")], [line(2, "open", message="file=/b")] * 9
        for side, log in (
            ("old", few + many),
            ("new", [line(0, "open", message="file=/b")] * 9 + few),
        ):
            self.write(
                f"{side}/1.json", json.dumps(self.report("--redact", rules=rules, stdin=log))
            )
        self.assertIn("--redact hid", self.compare(status=3)["missing"][0])

    def test_a_gate_that_cannot_work_is_named(self):
        self.store("old", [capture(reloads=0)], None)
        self.store("new", [capture(reloads=0)])
        shown = self.spwatch("compare", "old", "new", status=3).stdout
        self.assertIn("gates nothing: reloads", shown)
        self.assertIn("the old side lacks 2 of the values", shown)

    def test_with_gate_counts_whatever_rests_on_a_duration_only_informs(self):
        rules = RULES + (
            "  times: {from: load, show: {most: max(duration), busy: sum(duration) / span()},\n"
            "          regress: {most: up, busy: up}}"
        )
        self.store("old", [capture()], rules)
        self.store("new", [capture(length=150)], rules)
        self.assertEqual(len(self.changed(self.compare(status=1))), 3)
        self.compare("--gate", "counts", "--fail-on", "warn")
        self.compare("--gate", "counts", "-r", "rules.yaml")
        self.store("new", [capture(length=150, reloads=40)], rules)
        found = self.compare("--gate", "counts", status=1)
        self.assertEqual(self.changed(found), {("reloads", "n", 20, 40)})

    def test_a_control_scales_a_rules_durations_and_not_its_counts(self):
        rules = RULES + "  times: {from: load, show: {most: max(duration)}, regress: {most: up}}"
        self.store("old", [[*capture(), pair(20_000, 1000, "parse")]], rules)
        self.store("new", [[*capture(length=150), pair(20_000, 1500, "parse")]], rules)
        self.assertEqual(self.compare("--control", "parse")["verdict"], "same")

    def test_a_wrong_label_or_direction_is_refused(self):
        for wrong, cure in (("m: up", 'no label "m"'), ("n: higher", "up")):
            self.write("wrong.yaml", RULES.replace("n: up", wrong))
            self.assertIn(cure, self.spwatch("check", "wrong.yaml", status=2).stderr)

    def test_a_released_report_serves_as_the_old_side(self):
        frozen = FIXTURES / "frozen"
        words = [frozen / "report.json", frozen / "recording", "--strict", "-o", "page.html"]
        self.assertEqual(self.report(*words, command="compare", status=0)["verdict"], "same")
        self.assertIn('<polyline class="old"', self.read("page.html"))


class Strict(Sides):
    def test_what_the_new_side_lacks(self):
        self.store("old", [capture()] * 5)
        for new, reason in [
            ([capture(name="fetch", length=300)] * 5, 'no "load" intervals'),
            ([capture(reloads=0)] * 5, "reloads cannot judge"),
            (
                [[*capture(), line(15_000, "load", "end")]] * 5,
                "loads cannot judge",
            ),
            ([capture()] * 4 + [[*capture(), "2026-03-02 14:0"]], "new/4.json could not be"),
        ]:
            self.store("new", new)
            self.assertIn(reason, " ".join(self.compare(status=3)["missing"]))

    def test_what_could_hide_no_regression_is_refused_only_by_strict(self):
        self.store("old", [capture()], "rules: {r: {from: reload, warn: count() > 99}}")
        self.store("new", [capture(reloads=0)], "rules: {r: {from: reload, warn: count() > 99}}")
        self.compare()
        self.compare("--strict", status=3)

    def test_what_is_gone_on_purpose_can_be_ignored(self):
        self.store("old", [capture()])
        self.store("new", [capture(name="fetch")])
        self.compare("--ignore", "load", status=3)
        self.compare("--ignore", "load*")

    def test_rules_that_the_reports_were_stored_without_do_not_pass(self):
        self.store("old", [capture()], None)
        self.store("new", [capture(timeouts=5)], None)
        found = self.compare("-r", self.write("r.yaml", RULES), status=3)
        self.assertIn("stored without these rules", found["missing"][0])

    def test_intervals_that_no_longer_end(self):
        def unended(ms_left):
            return [*capture(), line(20_000 - ms_left, "load", "begin")]

        frozen, cut, whole = unended(5000), unended(50), capture()
        for old, new, status in [
            ([whole], [frozen], 1),
            ([whole], [cut], 0),
            ([whole], [[line(0, "load", "begin")]], 1),
            ([whole] * 5, [frozen] * 2 + [whole] * 3, 1),
            ([whole] * 5, [frozen] + [whole] * 4, 0),
            ([frozen] + [whole] * 4, [frozen] * 5, 0),
            ([whole], [[*whole, line(0, "session", "begin")]], 0),
        ]:
            for side, logs in ("old", old), ("new", new):
                self.store(side, logs, None, "--span", "20s")
            self.compare("--gate", "counts", status=status)
        self.store("old", [frozen], None)
        self.store("new", [whole], None)
        self.assertEqual(self.compare()["verdict"], "improved")

    def test_labels_that_were_redacted_are_not_taken_to_match(self):
        for devices, status in [(("iPhone 17", "iPhone SE"), 3), (("iPhone-17", "iPhone-17"), 0)]:
            for side, device in zip(("old", "new"), devices):
                words = ["--redact", "--label", f"device={device}", "-o", f"{side}.json"]
                self.spwatch("report", *words, stdin=capture())
            found = self.report(
                "old.json", "new.json", "--strict", command="compare", status=status
            )
            self.assertEqual("hid a label" in " ".join(found["missing"]), status == 3)

    def test_an_outcome_that_was_renamed(self):
        self.store("old", [capture(timeouts=1)], None)
        self.store("new", [capture(timeouts=1, word="done")], None)
        self.assertIn('as "ok"', self.compare("--strict", status=3)["missing"][0])
        for name, expected in (("github", "::error title=spwatch compare::"), ("junit", "<error ")):
            done = self.spwatch("compare", "old", "new", "--strict", "--format", name, status=3)
            self.assertIn(expected, done.stdout)


class Tests(Sides):
    def measured(self, values, metric="Duration (Launch), s", polarity="prefers smaller"):
        return f"Test Case '-[Perf testIt]' measured [{metric}] average: 1, values: {values}, polarity: {polarity}, x\n"

    def test_iterations_are_the_sample_and_polarity_the_direction(self):
        low, high, mixed = [1, 1.1, 1.2, 1.3, 1.4], [2, 2.1, 2.2, 2.3, 2.4], [0.9, 1, 1.5, 1.6, 1.7]
        for new, polarity, result in [
            (high, "prefers smaller", "regression"),
            (high, "prefers larger", "improved"),
            (high, "unspecified", "changed"),
            (mixed, "prefers smaller", "noise"),
        ]:
            self.store("old", [self.measured(low, polarity=polarity)], None)
            self.store("new", [self.measured(new, polarity=polarity)], None)
            self.assertEqual(
                self.changed(self.compare(status=int(result == "regression")), result),
                {("-[Perf testIt]", "Duration (Launch)", 1.2, new[2])},
            )


class Growth(Case):
    def record(self, side, parts, times=4):
        """Each part is a length and a stack; or a length, a stack and another thread."""
        trace = Trace()
        for number in range(times):
            at = start = 100 + number * 1000
            trace.run(start - 50, 50, [*EVENT, app("Neighbour.work()")])
            for length, stack, *thread in parts:
                trace.run(at, length, stack, **({"thread": thread[0]} if thread else {}))
                at += length
            trace.interval("drop", start, at - start)
            trace.run(at, 20, IDLE)
        files = [self.write(f"{name}.xml", text) for name, text in trace.files().items()]
        self.spwatch("report", *files, "-o", f"{side}.json")

    def grew(self, old, new):
        self.record("old", old)
        self.record("new", new, times=7)
        causes = self.report("old.json", "new.json", command="compare")["causes"]
        return [(c["function"], c["line"], round(c["oldMs"]), round(c["newMs"])) for c in causes]

    def test_it_is_what_grew_and_not_what_is_largest(self):
        self.assertEqual(
            self.grew([(200, BIG), (10, RESORT)], [(200, BIG), (70, RESORT)]),
            [("Lane.resort()", 19, 10, 70)],
        )

    def test_the_line_is_the_one_that_grew_even_if_lines_moved(self):
        def resort(line, call):
            return [*DROP, app("Lane.resort()", line), *CALLS[call]]

        old = [(100, resort(10, "layout")), (5, resort(19, "cpu"))]
        for shift in (0, 3):
            new = [(100, resort(10 + shift, "layout")), (65, resort(19 + shift, "cpu"))]
            self.assertEqual(self.grew(old, new), [("Lane.resort()", 19 + shift, 105, 165)])

    def test_a_caller_is_named_when_many_small_callees_grew(self):
        def parts(each):
            return [(each, [*RESORT[:-1], app(f"Card.part{n}()")]) for n in range(6)]

        self.assertEqual(self.grew(parts(2), parts(12)), [("Lane.resort()", 19, 12, 72)])

    def test_waiting_blames_no_function_and_other_threads_are_meanwhile(self):
        self.assertEqual(self.grew([(50, BIG), (10, IDLE)], [(56, BIG), (200, IDLE)]), [])
        load = [*QUEUE, app("Loader.load()", 21)]
        self.assertEqual(
            self.grew([(5, BIG), (50, load, WORKER)], [(5, BIG), (150, load, WORKER)]),
            [("Loader.load()", 21, 50, 150)],
        )
        self.assertIn("meanwhile", self.spwatch("compare", "old.json", "new.json", status=1).stdout)

    def test_another_thread_is_named_beside_its_own_and_a_bystander_is_not(self):
        load, tick = [*QUEUE, app("Loader.load()", 21)], [*QUEUE, app("Clock.tick()")]

        def grew(old, new):
            for side, (resort, loading) in ("old", old), ("new", new):
                trace = Trace()
                trace.run(100, 200, BIG)
                trace.run(300, resort, RESORT)
                trace.run(300 + resort, loading, load, thread=WORKER)
                trace.run(0, 1000, tick, thread=traces.Thread(0x103, "ticker"))
                trace.interval("drop", 100, 200 + resort + loading)
                files = [self.write(f"{name}.xml", text) for name, text in trace.files().items()]
                self.spwatch("report", *files, "-o", f"{side}.json")
            causes = self.report("old.json", "new.json", command="compare", status=1)["causes"]
            return {(cause["function"], cause["thread"]) for cause in causes}

        self.assertIn(("Loader.load()", "other"), grew((10, 10), (10, 110)))
        self.assertEqual(grew((10, 10), (110, 10)), {("Lane.resort()", "own")})
        both = {("Lane.resort()", "own"), ("Loader.load()", "other")}
        self.assertEqual(grew((10, 10), (70, 110)), both)

    def test_a_new_caller_or_a_new_name_is_no_growth(self):
        wrapped = [*DROP, app("View.wrap()"), *BIG[len(DROP) :]]
        renamed = [*DROP, app("Board.arrange()"), *CALLS["layout"]]
        for big in (wrapped, renamed):
            self.assertEqual(
                self.grew([(200, BIG), (10, RESORT)], [(201, big), (70, RESORT)]),
                [("Lane.resort()", 19, 10, 70)],
            )

    def test_a_function_that_was_specialised_is_the_same_one(self):
        special = [*DROP, app("specialized Lane.resort()", 19), *CALLS["cpu"]]
        self.assertEqual(
            self.grew([(100, RESORT)], [(140, special)]),
            [("specialized Lane.resort()", 19, 100, 140)],
        )

    def test_it_is_from_the_outcome_that_slowed(self):
        for side, resort, timeouts in (("old", 10, 1), ("new", 70, 5)):
            trace = Trace()
            for number in range(10):
                is_timeout = number < timeouts
                length, stack = (800, BIG) if is_timeout else (resort, RESORT)
                trace.run(number * 1000, length, stack)
                trace.interval(
                    "drop", number * 1000, length, message="timeout" if is_timeout else "ok"
                )
            files = [self.write(f"{name}.xml", text) for name, text in trace.files().items()]
            self.spwatch("report", *files, "-o", f"{side}.json")
        causes = self.report("old.json", "new.json", command="compare")["causes"]
        self.assertEqual([(c["outcome"], c["function"]) for c in causes], [("ok", "Lane.resort()")])

    def test_starter_rules_do_not_count_the_profilers_rows(self):
        rules = self.spwatch("init", FIXTURES / "demo" / "trace.xml").stdout
        self.assertIn("regress", rules)
        self.assertNotIn("time-profile", rules)

    def test_random_call_trees(self):
        for seed in range(10):
            chance = random.Random(seed)
            stacks = [
                [*DROP, *(app(f"Step.level{d}_{chance.randrange(2)}()") for d in range(3))]
                + [app(f"Leaf.work{n}()", n + 1)]
                for n in range(8)
            ]
            old = [(chance.randint(5, 60), stack) for stack in stacks]
            guilty, more = chance.randrange(8), chance.randint(60, 200)
            new = [
                (ms + more * (n == guilty) + chance.randint(-2, 2), s)
                for n, (ms, s) in enumerate(old)
            ]
            expected = (f"Leaf.work{guilty}()", guilty + 1, old[guilty][0], new[guilty][0])
            self.assertEqual(self.grew(old, new), [expected], seed)

    def test_every_format_leads_to_the_line(self):
        here = Frame(
            "Lane.resort()", traces.APP, str(self.folder / self.write("App/Lane.swift", "")), 19
        )
        self.grew([(200, BIG), (10, [*DROP, here])], [(200, BIG), (70, [*DROP, here])])
        files = [f"-oout.{end}" for end in ("txt", "md", "xml", "html")]
        shown = self.spwatch(
            "compare", "old.json", "new.json", "--format", "github", *files, status=1
        ).stdout
        self.assertRegex(
            shown, "^::error file=App/Lane.swift,line=19,title=drop::p50 from 210 ms to 270 ms"
        )
        for name in files:
            self.assertRegex(self.read(name[2:]), r"Lane.swift:19 +from 10 ms to 70 ms")
            self.assertIn("from Board.drop()", self.read(name[2:]))
        suite = ElementTree.fromstring(self.read("out.xml"))
        self.assertEqual(suite.get("failures"), "1")

    def test_two_sample_reports_with_nothing_in_common_are_not_the_same(self):
        for old, new in (BIG, RESORT), ([*EVENT, *CALLS["layout"]], [*EVENT, *CALLS["file-io"]]):
            self.write("old.txt", traces.sample_report([(100, old)]))
            self.write("new.txt", traces.sample_report([(100, new)]))
            self.assertNotEqual(
                self.report("old.txt", "new.txt", command="compare")["verdict"], "same"
            )

    def test_two_sample_reports_compare_by_shares(self):
        self.write("old.txt", traces.sample_report([(90, BIG), (10, RESORT), (900, IDLE)]))
        self.write("new.txt", traces.sample_report([(300, BIG), (200, RESORT), (5, IDLE)]))
        found = self.report("old.txt", "new.txt", command="compare", status=0)
        self.assertEqual(
            [(c["function"], c["oldShare"], c["newShare"], c["newMs"]) for c in found["causes"]],
            [("Lane.resort()", 0.1, 0.4, None)],
        )
