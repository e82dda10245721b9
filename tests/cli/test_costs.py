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
    def count(self, counter, make, size):
        """`make` writes inputs of that size, and gives spwatch's arguments."""
        tool, pattern = counter
        self.shell(f"strip -S -o stripped '{BUILD}/spwatch'")  # valgrind trips on clang's DWARF 5
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.folder)
        words = " ".join(map(str, make(size)))
        done = self.shell(f"exec valgrind {tool} ./stripped {words} > /dev/null", check=False)
        self.assertIn(done.returncode, (0, 1, 3), done.stderr)
        return int(re.search(pattern, done.stderr)[1].replace(",", ""))


def drags(style, *words):
    return lambda count: ["report", *words, captures.drags("capture", style, count)]


@unittest.skipIf(QUICK, "costs: they are counted in one plain build")
@needs("valgrind")
class EachFurtherRecord(Counted):
    def cost(self, counter, make, size=20_000):
        return (self.count(counter, make, 2 * size) - self.count(counter, make, size)) / size

    def test_allocations(self):
        for style in ("compact", "ndjson"):
            self.assertLess(self.cost(ALLOCATIONS, drags(style, "-r", "lanework")), 0.2, style)

    def test_compact(self):
        self.assertLess(self.cost(INSTRUCTIONS, drags("compact")), 3400)

    def test_compact_with_rules(self):
        self.assertLess(self.cost(INSTRUCTIONS, drags("compact", "-r", "lanework")), 7200)

    def test_ndjson(self):
        self.assertLess(self.cost(INSTRUCTIONS, drags("ndjson")), 5900)

    def test_200_rules_on_every_interval(self):
        def make(count):
            rules = captures.rules("rules.yaml", 200, names=1)
            return ["report", "-r", rules, captures.staggered("capture", count, 1, names=1)]

        self.assertLess(self.cost(INSTRUCTIONS, make), 7000)

    def test_a_deep_sample(self):
        def make(count):
            return ["report", captures.profile("capture", count, functions_in_image=2)]

        self.assertLess(self.cost(INSTRUCTIONS, make, 1000), 330_000)


@unittest.skipIf(QUICK, "costs: they are counted in one plain build")
@needs("valgrind")
class Linear(Counted):
    """Each doubling adds twice the instructions of the one before; if quadratic, four times."""

    def check(self, load):
        one, two, four = (self.count(INSTRUCTIONS, load.make, load.least * n) for n in (1, 2, 4))
        self.assertLess((four - two) / (two - one), 2.4)


for name, load in limits.LOADS.items():
    setattr(Linear, f"test_{name}", lambda self, load=load: self.check(load))
