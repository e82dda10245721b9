"""Guards speed by counts, which no busy machine changes."""
import os
import re
import sys
import unittest

from support import BUILD, QUICK, ROOT, Case, needs

sys.path.insert(0, str(ROOT / "tests" / "bench"))

import captures  # noqa: E402
import limits  # noqa: E402

INSTRUCTIONS = (
    "--tool=cachegrind --cache-sim=no --cachegrind-out-file=/dev/null",
    r"I +refs: +(\S+)",
)
ALLOCATIONS = "--undef-value-errors=no", r"(\S+) allocs"


class Counted(Case):
    def watch(self, tool, make, size):
        """`make` writes inputs of that size, and gives spwatch's arguments."""
        self.shell(f"strip -S -o stripped '{BUILD}/spwatch'")  # valgrind trips on clang's DWARF 5
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.folder)
        words = " ".join(map(str, make(size)))
        done = self.shell(f"exec valgrind {tool} ./stripped {words} > /dev/null", check=False)
        self.assertIn(done.returncode, (0, 1, 3), done.stderr)
        return done.stderr

    def count(self, counter, make, size):
        tool, pattern = counter
        return int(re.search(pattern, self.watch(tool, make, size))[1].replace(",", ""))


def drags(style, *words):
    return lambda count: ["report", *words, captures.drags("capture", style, count)]


@unittest.skipIf(QUICK, "costs: they are counted in one plain build")
@needs("valgrind")
class EachFurtherRecord(Counted):
    def cost(self, counter, make, size=20_000):
        return (self.count(counter, make, 2 * size) - self.count(counter, make, size)) / size

    def test_allocations(self):
        """They are for each drag's rows, of which a report keeps the first thousand."""
        for style in ("compact", "ndjson"):
            self.assertLess(self.cost(ALLOCATIONS, drags(style, "-r", "lanework")), 0.55, style)

    def test_compact(self):
        self.assertLess(self.cost(INSTRUCTIONS, drags("compact")), 3400)

    def test_compact_with_rules(self):
        self.assertLess(self.cost(INSTRUCTIONS, drags("compact", "-r", "lanework")), 6100)

    def test_ndjson(self):
        self.assertLess(self.cost(INSTRUCTIONS, drags("ndjson")), 5900)

    def test_200_rules_on_every_interval(self):
        for measured, budget in ("duration", 5800), (captures.ARITHMETIC, 7900):

            def make(count):
                rules = captures.rules("rules.yaml", 200, 1, measured)
                return ["report", "-r", rules, captures.staggered("capture", count, 1, names=1)]

            self.assertLess(self.cost(INSTRUCTIONS, make), budget, measured)

    def test_a_deep_sample(self):
        def make(count):
            return ["report", captures.profile("capture", count, functions_in_image=2)]

        self.assertLess(self.cost(INSTRUCTIONS, make, 1000), 125_000)


@unittest.skipIf(QUICK, "costs: they are counted in one plain build")
@needs("valgrind")
class WholeMac(Counted):
    @staticmethod
    def trace(threads):
        return ["report", captures.whole_mac("capture", 30_000, threads)]

    def test_many_threads_cost_little_more_than_few(self):
        many, few = (self.count(INSTRUCTIONS, self.trace, threads) for threads in (3000, 180))
        self.assertLess(many / few, 1.25)

    def test_temporary_files_take_under_half_of_the_export(self):
        calls = self.watch("--tool=none --trace-syscalls=yes", self.trace, 3000)
        self.assertIn("sys_write", calls)
        written = sum(map(int, re.findall(r"sys_pwrite64 \( \d+, \w+, (\d+)", calls)))
        self.assertLess(written, os.path.getsize("capture") / 2)


@unittest.skipIf(QUICK, "costs: they are counted in one plain build")
@needs("valgrind")
class Linear(Counted):
    """Each doubling adds twice the instructions of the one before; if quadratic, four times."""

    def check(self, load):
        one, two, four = (self.count(INSTRUCTIONS, load.make, load.least * n) for n in (1, 2, 4))
        self.assertLess((four - two) / (two - one), 2.4)


for name, load in limits.LOADS.items():
    setattr(Linear, f"test_{name}", lambda self, load=load: self.check(load))
