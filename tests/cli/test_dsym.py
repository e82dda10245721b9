"""--dsym, with real dSYMs of a synthetic app behind the stand-in for `atos`."""
import json
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from scripted import Scripted
from support import FIXTURES, ROOT, line, needs, now

sys.path.insert(0, str(FIXTURES))
import traces  # noqa: E402

SOURCE = ROOT / "tests/macos/inlined.c"
LINES = SOURCE.read_text().splitlines()
ONE, OTHER = (f"{digit * 8}-0000-4000-8000-000000000000" for digit in "AB")


def llvm(name):
    """Debian gives some of LLVM's programs only a name with a version."""
    return shutil.which(name) or str(max(Path("/usr/bin").glob(f"{name}-*"), default=name))


def run(*words):
    return subprocess.run(words, check=True, capture_output=True, text=True).stdout


def line_of(text):
    return next(number for number, code in enumerate(LINES, 1) if text in code)


class Build:
    def __init__(self, folder, *flags, architecture="arm64"):
        folder.mkdir()
        self.program, self.dsym = folder / "App", folder / "App.app.dSYM"
        self.dwarf = self.dsym / "Contents/Resources/DWARF/App"
        code = folder / "App.o"
        target = ["-target", f"{architecture}-apple-macos13", "-fomit-frame-pointer"]
        run("clang", *target, "-g", "-O1", *flags, "-c", SOURCE, "-o", code)
        platform = ["-arch", architecture, "-platform_version", "macos", "13.0", "13.0"]
        run(llvm("ld64.lld"), *platform, "-undefined", "dynamic_lookup", code, "-o", self.program)
        run("dsymutil", self.program, "-o", self.dsym)
        self.uuid = run("llvm-dwarfdump", "--uuid", self.dsym).split()[1]
        symbols = re.findall(r"(\w+) T _(\w+)", run("llvm-nm", self.program))
        self.offsets = {name: int(address, 16) - 0x100000000 for address, name in symbols}


def stack_at(uuid, *offsets):
    """Nameless frames of the app's, in an event."""

    class Image(traces.Image):
        pass

    class Frame(traces.Frame):
        offset = property(lambda frame: int(frame.function))

    Image.uuid = uuid
    image = Image(traces.APP.path)
    event = [frame for frame in traces.EVENT if frame.image != traces.APP]
    return [*event, *(Frame(str(offset), image, symbol=False) for offset in offsets)]


def hang(*counts):
    return traces.spindump(traces.Process("App", 7, [counts]), about="App")


class Reports(Scripted):
    def setUp(self):
        super().setUp()
        self.app([])

    def stacks(self, *words):
        return self.report(*words, command="stacks", status=0)

    def causes(self, *words):
        return sorted(
            (cause["function"], cause["count"]) for cause in self.report(*words)["causes"]
        )

    def hangs(self, *stacks):
        return [self.write(f"{i}.hang", hang((300, stack))) for i, stack in enumerate(stacks)]


class WithoutSymbols(Reports):
    def test_the_hint_names_the_uuid_and_no_trace(self):
        (name,) = self.hangs(stack_at(ONE.lower(), 0x1090))
        for command in ("report", "stacks"):
            report = self.report(name, command=command)
            hints = " ".join(report.get("health", report)["hints"])
            text = " ".join(self.spwatch(command, name, status=None).stdout.split())
            for said in (hints, text):
                self.assertIn(f"--dsym the dSYM of App with UUID {ONE}", said)
                self.assertNotIn("xctrace", said)

    def test_one_offset_in_two_builds_is_two_functions(self):
        names = self.hangs(*(stack_at(uuid, 0x1090) for uuid in (ONE, OTHER, ONE)))
        self.assertEqual(self.causes(*names), [("App + 0x1090", 1), ("App + 0x1090", 2)])
        self.assertRegex(" ".join(self.report(*names)["health"]["hints"]), f"{ONE}.*{OTHER}")

    def test_a_report_takes_no_uuid_from_the_one_before(self):
        whole = hang((300, stack_at(ONE, 0x1090)))
        both = self.write("both.hang", whole + whole.split("  Binary Images")[0])
        self.assertEqual(self.causes(both), [("App + 0x1090", 1)] * 2)

    def test_leaves_under_one_return_address_are_one_function(self):
        stacks = [stack_at(ONE, 0x500, leaf) for leaf in (0x9000, 0x1090, 0x5000)]
        tree = self.write("tree.hang", hang(*((100, stack) for stack in stacks)))
        culprit = self.stacks(tree)["culprit"]
        self.assertEqual((culprit["function"], culprit["samples"]), ("App + 0x1090", 300))
        names = self.hangs(*stacks, stack_at(ONE, 0x20000, 0x30000))
        self.assertEqual(self.causes(*names), [("App + 0x1090", 3), ("App + 0x30000", 1)])

    def test_two_calls_from_one_function_are_one_cause(self):
        stacks = [[*stack_at(ONE, 0x500, at), *traces.kernel("fsync")] for at in (0x10C0, 0x1090)]
        self.assertEqual(self.causes(*self.hangs(*stacks)), [("App + 0x1090", 2)])

    def test_what_the_run_loop_calls_stays_apart(self):
        names = self.hangs(stack_at(ONE, 0x1090), stack_at(ONE, 0x9000))
        self.assertEqual(self.causes(*names), [("App + 0x1090", 1), ("App + 0x9000", 1)])

    def test_a_path_with_no_dsym(self):
        (name,) = self.hangs(stack_at(ONE, 0x1090))
        self.assertIn("--dsym", self.spwatch("stacks", "--dsym", "gone", name, status=2).stderr)
        for content in (b"", b"\xca\xfe\xba\xbe" + b"\xff" * 40, b"\xcf\xfa\xed\xfe\x0c\0\0\1"):
            hints = self.stacks("--dsym", self.write("odd", content), name)["hints"]
            self.assertIn("--dsym odd holds no dSYM", hints[0])

    def test_spotlight_is_asked_only_for_the_apps_real_uuids(self):
        self.stand_in("mdfind", "")
        unnamed = traces.kernel("read")[0]._replace(symbol=False)
        self.report(*self.hangs([*stack_at(ONE, 0x1090), unnamed], stack_at("* || x", 0x1090)))
        self.assertEqual(self.read("mdfind.calls"), f"com_apple_xcode_dsym_uuids == {ONE}\n")


@needs("clang", llvm("ld64.lld"), llvm("llvm-lipo"), "dsymutil", "llvm-symbolizer", "llvm-nm")
class WithSymbols(Reports):
    @classmethod
    def setUpClass(cls):
        cls.builds = Path(tempfile.mkdtemp(prefix="spwatch builds "))
        cls.addClassCleanup(shutil.rmtree, cls.builds)
        cls.old = Build(cls.builds / "old")
        cls.renamed = Build(cls.builds / "renamed", "-Dfirst_price=other_price")
        cls.intel = Build(cls.builds / "intel", architecture="x86_64")

    def stack(self, build):
        """The return address is the first of the function that follows the caller."""
        return stack_at(build.uuid, build.offsets["main"], build.offsets["sum_prices"])

    def test_inlined_frames_and_callers_are_named(self):
        summary = self.stacks("--dsym", self.old.dsym, *self.hangs(self.stack(self.old)))
        self.assertEqual(
            summary["heaviest"][-3:],
            [f"{name}  (in App)" for name in ("show_cart", "sum_prices", "first_price")],
        )
        culprit = summary["culprit"]
        self.assertEqual((culprit["file"], culprit["line"]), (str(SOURCE), line_of("n *prices")))
        self.assertEqual(summary["hints"], [])

    def test_each_build_is_named_from_its_own_dsym_in_one_call(self):
        self.assertEqual(self.old.offsets, self.renamed.offsets)
        builds = (self.old, self.renamed, self.old, self.intel)
        names = self.hangs(*map(self.stack, builds))
        self.assertEqual(
            self.causes("--dsym", self.builds, *names), [("first_price", 3), ("other_price", 1)]
        )
        self.assertEqual(len(self.calls("xcrun")), 3)
        self.assertEqual(list(self.folder.glob("spwatch-*")), [])

    def test_the_uuid_picks_the_architecture_in_an_archive(self):
        fat = self.write("App.xcarchive/dSYMs/App.app.dSYM/Contents/Resources/DWARF/App", b"")
        thin = (self.old.dwarf, self.intel.dwarf)
        run(llvm("llvm-lipo"), "-create", *thin, "-output", self.folder / fat)
        for build, architecture in ((self.old, "arm64"), (self.intel, "x86_64")):
            causes = self.causes("--dsym", "App.xcarchive", *self.hangs(self.stack(build)))
            self.assertEqual(causes, [("first_price", 1)])
            self.assertIn(architecture, self.calls("xcrun")[-1])

    def test_a_dsym_of_another_build_is_not_used(self):
        words = ("--dsym", self.renamed.dsym, *self.hangs(self.stack(self.old)))
        unused, wanted = self.stacks(*words)["hints"]
        self.assertIn(f"was not used: it has UUID {self.renamed.uuid}", unused)
        self.assertIn(self.old.uuid, wanted)
        self.assertEqual(self.calls("xcrun"), [])
        self.assertNotIn(self.builds.name, json.dumps(self.stacks("--redact", *words)))

    def test_a_failure_of_atos_costs_only_the_names(self):
        words = ("--dsym", self.old.dsym, *self.hangs(self.stack(self.old)))
        for body, said in (
            ("echo no Xcode >&2; exit 72", "status 72: no Xcode"),
            ("echo 'f (in App) + 1'", "1 of 2 addresses"),
            (r"printf '0x1\n\n0x2\n\n'", "none of the addresses"),
        ):
            self.stand_in("xcrun", body)
            summary = self.stacks(*words)
            offset = self.old.offsets["sum_prices"]
            self.assertEqual(summary["culprit"]["function"], f"App + {offset:#x}")
            self.assertIn(said, summary["hints"][0])

    def test_what_spotlight_finds_is_used_if_it_matches(self):
        found = shlex.join(map(str, (self.renamed.dsym, self.old.dsym)))
        self.stand_in("mdfind", rf"printf '%s\n' {found}")
        names = self.hangs(self.stack(self.old))
        self.assertEqual(self.causes(*names), [("first_price", 1)])
        self.report("--dsym", self.old.dsym, *names)
        self.assertEqual(len(self.read("mdfind.calls").splitlines()), 1)

    def test_a_trace(self):
        trace = traces.Trace()
        trace.interval("drop", 0, 400)
        trace.hang(0, 400)
        trace.run(0, 400, self.stack(self.old))
        names = [self.write(f"{name}.xml", text) for name, text in trace.files().items()]
        self.assertRegex(self.stacks(*names)["hints"][0], f"{self.old.uuid}.*xctrace symbolicate")
        causes = self.causes("--dsym", self.old.dsym, *names)
        self.assertEqual({function for function, _ in causes}, {"first_price"})

    def test_compare(self):
        words = ("compare", "--dsym", self.builds, *self.hangs(*[self.stack(self.old)] * 2))
        self.spwatch(*words, status=None)
        self.assertEqual({call[0] for call in self.calls("xcrun")}, {"atos"})

    def test_a_sample_of_live(self):
        self.write("sample.txt", traces.sample_report([(900, self.stack(self.old))]))
        self.stand_in("sample", 'while [ "$1" != -file ]; do shift; done; cp sample.txt "$2"')
        rules = "rules: {tap: {from: tap, sample: 1s}}"
        live = self.live("--dsym", str(self.old.dsym), "--triggers", "always", rules=rules)
        live.send(line(0, "tap", start=now()))
        stacks = live.awaits("action", status="ok")["stacks"]
        self.assertEqual(stacks["culprit"]["function"], "first_price")
        live.finish()

    @needs("jq")
    def test_the_check_for_a_mac(self):
        built = shlex.join(["cp", "-R", str(self.old.dsym), "inlined.dSYM"])
        self.script("bin/cc", f"{built}; cp {shlex.quote(str(self.old.program))} inlined")
        self.script("bin/dwarfdump", 'exec llvm-dwarfdump "$@"')
        self.script("bin/nm", 'exec llvm-nm "$@"')
        self.shell(
            f"work=. spwatch=spwatch here={shlex.quote(str(SOURCE.parent))}; "
            '. "$here/helpers.sh"; . "$here/check_dsym.sh"; check_dsym'
        )
        self.assertRegex(self.read("atos-names.result"), "^confirmed")
