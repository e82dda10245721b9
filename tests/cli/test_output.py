"""Every command's -o: checked before any input is read, atomic, and never over an input."""
import json
import os
import re
import shutil
import stat
import subprocess

import exports
from support import FIXTURES, PATIENCE, SPWATCH, Case, pair

LOG = pair(0, 100, "load")
SAMPLE = exports.sample_report([(100, ["Loader.load()"])])
RULES = "rules: {slow: {from: load, warn: duration > 1s}}"
# What each command can read. Every one of them takes a name that ends in .json for -o.
INPUTS = {"report": LOG, "live": LOG, "export": LOG, "stacks": SAMPLE, "compare": LOG}


class OutputCase(Case):
    def words(self, command, path):
        """The command on one input, such that it ends by itself."""
        more = {"live": ["--replay=1000"], "compare": [self.write("old.log", LOG)]}
        return [command, *more.get(command, []), path]

    def files(self):
        return {
            path: (path.is_symlink(), path.read_bytes())
            for path in self.folder.rglob("*")
            if path.is_file()
        }

    def refuses(self, words, reason):
        before = self.files()
        done = self.spwatch(*words, status=2)
        self.assertIn(reason, done.stderr)
        self.assertEqual((done.stdout, self.files()), ("", before))

    def recording(self, name="kept"):
        shutil.copytree(FIXTURES / "frozen/recording", self.folder / name)
        self.shell(f"chmod -R u+w {name}")  # a distribution's sources are read-only
        return name


class Refused(OutputCase):
    def test_an_input_under_any_of_its_names(self):
        path = self.folder / self.write("in.json", "")
        (self.folder / "soft.json").symlink_to("in.json")
        (self.folder / "here").symlink_to(".")
        os.link(path, self.folder / "hard.json")
        for command, content in INPUTS.items():
            self.write("in.json", content)
            for read, written in [
                ("in.json", "in.json"),
                ("in.json", path),
                ("in.json", "here/in.json"),
                ("in.json", "soft.json"),
                ("soft.json", "in.json"),
                ("in.json", "hard.json"),
            ]:
                with self.subTest(command=command, read=read, written=written):
                    self.refuses([*self.words(command, read), "-o", written], "also an input")

    def test_the_old_side_of_a_comparison(self):
        sides = [self.write("a.txt", LOG), self.write("b.txt", LOG)]
        self.refuses(["compare", *sides, "-o", "a.txt"], "also an input")

    def test_the_file_on_standard_input(self):
        commands = [(" ".join(self.words(name, "-")), text) for name, text in INPUTS.items()]
        commands += [(name, LOG) for name in ("report", "live", "export", "export /dev/stdin")]
        for command, content in commands:
            with self.subTest(command):
                self.write("in.json", content)
                done = self.shell(f"spwatch {command} -o in.json < in.json", check=False)
                self.assertIn("also an input", done.stderr)
                self.assertEqual((done.returncode, self.read("in.json")), (2, content))

    def test_each_file_of_a_recording(self):
        folder = self.folder / self.recording()
        for path in [path for path in folder.rglob("*") if path.is_file()]:
            with self.subTest(path.name):
                self.refuses(["export", "kept", "--format", "csv", "-o", path], "part of the input")
        for command in ("report", "compare"):
            self.refuses([*self.words(command, "kept/"), "-o", "kept/summary.md"], "part of")

    def test_a_sample_of_a_recording_that_never_ended(self):
        manifest = json.loads(self.read(self.recording() + "/manifest.json"))
        self.write("kept/manifest.json", json.dumps({**manifest, "files": [], "ended": None}))
        self.refuses(["report", "kept", "-o", "kept/samples/sample-001-4312.txt"], "part of")

    def test_the_manifest_that_is_about_to_be_recorded(self):
        (self.folder / "new").mkdir()
        self.refuses(["live", "--record", "new", "-o", "new/manifest.json"], "part of")

    def test_a_file_in_a_trace_or_an_archive(self):
        for bundle in ("App.trace", "system.logarchive"):
            inner = self.write(f"{bundle}/deep/index.json", "{}")
            self.refuses(["report", bundle, "--subsystem", "a", "-o", inner], "part of")

    def test_a_run_in_a_compared_folder(self):
        self.write("captures/1.txt", LOG)
        self.write("reports/1.json", json.dumps(self.report(stdin=LOG)))
        self.recording("recordings/1")
        for path in ("captures/1.txt", "reports/1.json", "recordings/1/manifest.json"):
            words = self.words("compare", path.split("/")[0])
            self.refuses([*words, "-o", path], "would be overwritten")

    def test_a_rule_file(self):
        self.write("rules.json", RULES)
        self.write("spwatch.yaml", RULES)
        (self.folder / "default.json").symlink_to("spwatch.yaml")
        for command, content in INPUTS.items():
            with self.subTest(command):
                words = self.words(command, self.write("in", content))
                self.refuses([*words, "-r", "rules.json", "-o", "rules.json"], "a rule file")
                self.refuses([*words, "-o", "default.json"], "a rule file")
        self.refuses(["export", "--format", "csv", "-o", "spwatch.yaml"], "a rule file")

    def test_one_output_given_twice(self):
        for command, content in INPUTS.items():
            words = self.words(command, self.write("in", content))
            reason = "give -o once" if command == "export" else "given twice"
            self.refuses([*words, "-o", "out.json", "-o", "./out.json"], reason)

    def test_a_bad_output_is_found_before_a_missing_input(self):
        (self.folder / "folder.json").mkdir()
        for command in INPUTS:
            for name, reason in [
                ("out.doc", "-o out.doc: end the name in ."),
                ("nowhere/out.json", "nowhere/out.json: No such file"),
                ("folder.json", "folder.json: Is a directory"),
            ]:
                with self.subTest(command=command, name=name):
                    self.refuses([*self.words(command, "missing"), "-o", name], reason)


class Atomic(OutputCase):
    def test_a_refused_input_leaves_the_output_as_it_was(self):
        self.write("out.json", "earlier")
        self.write("wide.log", LOG.encode("utf-16"))
        for command in INPUTS:
            for path in ("wide.log", "missing"):
                with self.subTest(command=command, path=path):
                    words = self.words(command, path)
                    before = self.files()
                    self.spwatch(*words, "-o", "out.json", status=2)
                    self.assertEqual(self.files(), before)

    def test_an_export_keeps_what_came_before_an_error(self):
        inputs = [self.write("good.log", LOG), self.write("wide.log", LOG.encode("utf-16"))]
        self.spwatch("export", *inputs, "-o", self.write("out.ndjson", "earlier"), status=2)
        self.assertEqual(json.loads(self.read("out.ndjson"))["durationMs"], 100)

    def test_a_failed_write_leaves_the_output_as_it_was(self):
        self.write("out.json", "earlier")
        for command, content in INPUTS.items():
            with self.subTest(command):
                words = " ".join(self.words(command, self.write("in", content)))
                before = self.files()
                done = self.shell(f"ulimit -f 0; spwatch {words} -o out.json", check=False)
                self.assertIn("out.json: File too large", done.stderr)
                self.assertEqual((done.returncode, self.files()), (2, before))


class Permissions(OutputCase):
    def mode(self, name):
        return stat.S_IMODE((self.folder / name).stat().st_mode)

    def test_a_replaced_file_keeps_its_mode_whatever_the_umask(self):
        for command, content in INPUTS.items():
            for mode, umask in [(0o600, 0o022), (0o664, 0o077)]:
                with self.subTest(command=command, mode=oct(mode)):
                    (self.folder / self.write("out.json", "earlier")).chmod(mode)
                    words = self.words(command, self.write("in", content))
                    self.spwatch(*words, "-o", "out.json", status=None, umask=umask)
                    self.assertNotEqual(self.read("out.json"), "earlier")
                    self.assertEqual(self.mode("out.json"), mode)

    def test_a_new_file_follows_the_umask(self):
        self.spwatch("export", "-o", "out.csv", stdin=LOG, umask=0o027)
        self.assertEqual(self.mode("out.csv"), 0o666 & ~0o027)

    def test_a_replaced_file_keeps_its_group(self):
        path = self.folder / self.write("out.csv", "earlier")
        allowed = {1, 2} if os.geteuid() == 0 else set(os.getgroups())
        others = allowed - {path.stat().st_gid}
        if not others:
            self.skipTest("needs an account with two groups")
        os.chown(path, -1, min(others))
        self.spwatch("export", "-o", "out.csv", stdin=LOG)
        self.assertEqual(path.stat().st_gid, min(others))

    def test_the_draft_is_as_private_as_the_file(self):
        (self.folder / self.write("out.csv", "earlier")).chmod(0o600)
        words = [*SPWATCH, "export", "-o", "out.csv"]
        with subprocess.Popen(
            words, stdin=subprocess.PIPE, cwd=self.folder, env=self.env, umask=0
        ) as export:
            export.stdin.write("".join(pair(ms, 1, "load") for ms in range(20_000)).encode())
            export.stdin.flush()
            drafts = self.until(lambda: list(self.folder.glob("out.csv.*")))
            self.assertEqual(self.mode(drafts[0]), 0o600)


class Allowed(OutputCase):
    def test_each_format_in_the_help_works_and_each_extension_gives_one_of_them(self):
        for command, content in INPUTS.items():
            with self.subTest(command):
                words = self.words(command, self.write("in", content))
                names = re.search(r"--format FORMAT +(.*)", self.spwatch(command, "-h").stdout)[1]
                printed = [self.spwatch(*words, "--format", n).stdout for n in names.split(", ")]
                self.assertEqual(len(set(printed)), len(printed))
                refusal = self.spwatch(*words, "-o", "out", status=2).stderr
                for extension in re.findall(r"\.\w+", refusal):
                    for name in ("lower" + extension, "upper" + extension.upper()):
                        self.spwatch(*words, "-o", name)
                        self.assertIn(self.read(name), printed, name)

    def test_the_format_of_an_export_overrides_its_name(self):
        for name in ("any.name", "plain", "rows.json"):
            self.spwatch("export", "--format", "csv", "-o", name, stdin=LOG)
            self.assertRegex(self.read(name), r"^type,.*\ninterval,")

    def test_a_report_beside_the_files_of_a_recording_again_and_again(self):
        self.recording()
        for _ in range(2):
            report = self.report("kept", "-o", "kept/report.html", "-o", "kept/report.json")
            self.assertTrue(report["health"]["complete"])
        self.assertEqual(json.loads(self.read("kept/report.json")), report)

    def test_a_summary_beside_the_reports_that_are_compared(self):
        self.write("runs/1.json", json.dumps(self.report(stdin=LOG)))
        for _ in range(2):
            self.spwatch("compare", "runs", "runs", "-o", "runs/summary.md")
        self.assertIn("SAME: 0 regressions", self.read("runs/summary.md"))

    def test_one_name_in_two_folders(self):
        self.write("other/out.json", "earlier")
        self.spwatch("report", "-o", "out.json", "-o", "other/out.json", stdin=LOG)
        self.assertEqual(self.read("out.json"), self.read("other/out.json"))

    def test_a_standard_stream_by_name(self):
        expected = self.spwatch("export", "--format", "csv", self.write("in", LOG)).stdout
        command = "spwatch export --format csv in -o"
        self.assertEqual(self.shell(f"{command} /dev/stderr").stderr, expected)
        self.shell(f"echo first > out; {command} /dev/fd/1 >> out")
        self.assertEqual(self.read("out"), "first\n" + expected)

    def test_a_device_that_is_also_the_input(self):
        done = self.shell("spwatch export --format csv -o /dev/null < /dev/null", check=False)
        self.assertEqual(done.returncode, 3, done.stderr)

    def test_a_named_pipe(self):
        os.mkfifo(self.folder / "pipe.json")
        for command, content in INPUTS.items():
            with self.subTest(command):
                words = self.words(command, self.write("in", content))
                reader = subprocess.Popen(
                    ["cat", "pipe.json"], stdout=subprocess.PIPE, cwd=self.folder
                )
                self.addCleanup(reader.kill)
                self.spwatch(*words, "-o", "pipe.json")
                self.assertIsInstance(json.loads(reader.communicate(timeout=PATIENCE)[0]), dict)
                self.assertTrue((self.folder / "pipe.json").is_fifo())
