"""A hang that only one side of a comparison has."""
import traces
from support import Case, pair
from test_hang_sources import detected
from traces import CALLS, EVENT, QUEUE, WORKER, Frame, Trace, app

LAUNCH = (2000, [*EVENT, app("Database.migrate()"), *CALLS["cpu"]])
SAVE = (600, [*EVENT, app("Board.drop()", 12), app("Board.save()", 40), *CALLS["file-io"]])
RENAMED = (600, [*EVENT, app("Board.drop()", 12), app("Board.store()", 40), *CALLS["file-io"]])


def logged(*lengths):
    return [pair(0, 50, "load"), *(detected(n * 20_000, ms) for n, ms in enumerate(lengths, 1))]


class Hangs(Case):
    def traced(self, *hangs, has_table=True, holder=None):
        trace = Trace()
        trace.interval("load", 0, 50)
        for number, (length, stack) in enumerate(hangs):
            trace.run(100 + number * 3000, length, stack)
            trace.hang(100 + number * 3000, length)
            if holder:
                trace.run(100 + number * 3000, length, holder, thread=WORKER)
        tables = {
            **trace.tables(),
            **({"potential-hangs": trace.hang_table()} if has_table else {}),
        }
        tables["toc"] = trace.toc(tables)
        files = [self.write(f"{name}.xml", text) for name, text in tables.items()]
        return self.spwatch("report", "-r", "apple", "--format", "json", *files, status=None).stdout

    def compare(self, old, new, *words, status):
        for side, runs in ("old", old), ("new", new):
            for path in self.folder.glob(f"{side}/*"):
                path.unlink()
            for number, run in enumerate(runs):
                self.write(f"{side}/{number}", run)
        return self.report("old", "new", *words, command="compare", status=status)

    def test_a_new_one_must_recur(self):
        well, hung = logged(), logged(3000)
        for old, new, status in [
            ([well], [hung], 1),
            ([well] * 5, [hung] * 2 + [well] * 3, 1),
            ([well] * 5, [hung] + [well] * 4, 0),
            ([hung] + [well] * 4, [hung] * 5, 0),
        ]:
            self.compare(old, new, "--gate", "counts", status=status)

    def test_with_no_cause_a_new_one_is_one_that_is_far_longer(self):
        self.compare([logged(300)] * 5, [logged(300, 310, 3000)] * 5, status=1)
        self.compare([logged(300)] * 5, [logged(300, 310, 290)] * 5, status=0)

    def test_a_new_cause_counts_beside_an_old_hang_and_a_new_name_does_not(self):
        old = [self.traced(LAUNCH)]
        found = self.compare(old, [self.traced(LAUNCH, SAVE)], status=1)
        self.assertEqual([cause["function"] for cause in found["causes"]], ["Board.save()"])
        self.compare(old, [self.traced(LAUNCH, LAUNCH)], status=0)
        self.compare([self.traced(SAVE)], [self.traced(RENAMED)], status=0)

    def test_one_that_grew_is_not_hidden_by_a_longer_one(self):
        old = [self.traced(LAUNCH, (300, SAVE[1]))]
        found = self.compare(
            old, [self.traced(LAUNCH, (1500, SAVE[1]))], "--gate", "counts", status=1
        )
        self.assertEqual(found["causes"][0]["function"], "Board.save()")

    def test_more_short_ones_are_no_improvement(self):
        found = self.compare([logged(900)], [logged(900, 300, 300)], "-o", "out.txt", status=0)
        self.assertEqual(found["verdict"], "changed")
        self.assertIn("count from 1 to 3", self.read("out.txt"))

    def test_a_control_shows_that_the_machine_made_a_hang(self):
        for length, status in (290, 0), (400, 1):
            new = [pair(0, 65, "load"), detected(9000, length)]
            self.compare([logged()], [new], "--control", "load", status=status)

    def test_one_that_is_gone_is_an_improvement_if_it_would_have_shown(self):
        for old, new in [
            (self.traced(SAVE), self.traced()),
            (self.traced(LAUNCH, SAVE, SAVE), self.traced(LAUNCH)),
            (logged(3000), logged()),
        ]:
            found = self.compare([old], [new], "--strict", "-r", "apple", status=0)
            self.assertEqual(found["verdict"], "improved")
        for new in self.traced(has_table=False), logged():
            found = self.compare([self.traced(SAVE)], [new], status=3)
            self.assertIn("might not show", found["missing"][0])

    def test_it_is_annotated_on_its_line_with_its_caller_and_its_holder(self):
        path = str(self.folder / self.write("App/Index.swift", ""))
        lookup = Frame("Index.lookup()", traces.APP, path, 62)
        waiting = (900, [*EVENT, app("Field.changed()", 31), lookup, *CALLS["locks"]])
        holder = [*QUEUE, app("Index.rebuild()", 171), *CALLS["cpu"]]
        found = self.compare([self.traced()], [self.traced(waiting, holder=holder)], status=1)
        self.assertEqual(found["causes"][0]["waitsFor"][0]["function"], "Index.rebuild()")
        for words in (), ("--redact",):
            shown = self.spwatch(
                "compare", "old", "new", "--format", "github", *words, status=1
            ).stdout
            self.assertRegex(
                shown,
                r"^::error file=App/Index.swift,line=62,title=hang::a new one.*"
                r"from Field.changed\(\).*likely held by Index.rebuild\(\)",
            )
