"""The two workflows in docs/ci.md, with their shell steps run as GitHub would run them."""
import json
import re
import shutil
import subprocess
import unittest

from scripted import Scripted
from support import PATIENCE, QUICK, ROOT, Case, needs

PAGE = (ROOT / "docs/ci.md").read_text()
BLOCKS = dict(re.findall(r"^```(yaml \S+|diff)\n(.*?)^```$", PAGE, re.M | re.S))
PATH = ".github/workflows/stalls.yml"
RULES = BLOCKS["yaml spwatch.yaml"]
NO_TIMEOUTS = '  never: {from: load, fail: outcome == "timeout", say: "for {user}"}\n'
ADDRESS = "someone@example.com"
NOT_COMPARED = "The base has no usable reports"
DEVICES = {
    "iOS-26-5": [{"name": "iPhone 17", "udid": "NEWEST"}, {"name": "iPhone 17e", "udid": "OTHER"}],
    "iOS-26-2": [{"name": "iPhone 17", "udid": "OLDER"}],
}
XCRUN = f"""
case "$*" in
"simctl list devices available -j") echo '{json.dumps({"devices": DEVICES})}' ;;
"simctl bootstatus NEWEST -b" | "simctl uninstall NEWEST com.example.app") ;;
*) exit 64 ;;
esac
"""
# A checkout's file `fault` says what goes wrong there.
XCODEBUILD = """
echo "Output of $1"
case "$* " in *" -destination id=NEWEST "*) ;; *) exit 70 ;; esac
if [ "$1" = build-for-testing ]; then
    [ "$(cat fault)" != build ] || exit 65
    exec touch built
fi
basename "$PWD" >> "$RUNNER_TEMP/tested"
[ -f built ] || exit 66
[ "$(cat fault)" = frozen ] || exit 0
case "$*" in *"-test-timeouts-enabled YES"*) ;; *) echo "It never returns" ;; esac
exit 65
"""


def patched(text, diff):
    """Hunks have no line numbers, and "..." stands for the rest of a step."""
    for hunk in diff.split("@@\n"):
        lines = hunk.splitlines(keepends=True)
        old, new = ("".join(line[1:] for line in lines if line[0] != sign) for sign in "+-")
        pattern = re.escape(old).replace(re.escape("        ...\n"), r"(?: {8}.*\n)+")
        (found,) = re.findall(pattern, text)
        text = text.replace(found, new)
    return text


IN_TURN = BLOCKS[f"yaml {PATH}"]
STORED = patched(IN_TURN, BLOCKS["diff"])


def timeline(timeouts=0, resort_ms=10, drop="drop", hang_ms=0):
    """Writer.save() is the largest part of a drop, however long Lane.resort() takes here."""
    outcomes = ["timeout"] * timeouts + ["ok"] * (5 - timeouts)
    loads = [
        {"ms": 20, "interval": "load", "message": f"outcome={o} user={ADDRESS}"} for o in outcomes
    ]
    return [
        *loads,
        {"ms": 100, "interval": drop, "stack": ["Writer.save()"], "call": "file-io"},
        {"ms": resort_ms, "stack": ["Lane.resort()"], "continues": True},
        {"ms": 20},
        *([{"ms": hang_ms, "stack": ["Index.rebuild()"]}, {"ms": 20}] if hang_ms else []),
    ]


class Job:
    def __init__(self):
        self.failed_step = None
        self.log = ""
        self.summary = ""
        self.artifacts = {}
        self.tested = []

    def annotations(self, level):
        return re.findall(rf"^::{level} (.*)", self.log, re.M)

    def lines_of_errors(self):
        return set(re.findall(r"^::error file=(.*?),line=(\d+)", self.log, re.M))


@needs("actionlint", "shellcheck")
class WorkflowText(Case):
    def test_actionlint_accepts_both(self):
        for text in IN_TURN, STORED:
            done = self.shell(f"actionlint {self.write(PATH, text)}", check=False)
            self.assertEqual((done.returncode, done.stdout), (0, ""), done.stderr)


@unittest.skipIf(QUICK, "scripts: they run in one plain build")
@needs("yq", "jq", "git")
class Workflow(Scripted):
    def setUp(self):
        super().setUp()
        self.workspace = self.folder / "runner/head"
        self.temp = self.folder / "runner/temp"
        self.cache = self.folder / "cache"
        self.script("bin/xcodebuild", XCODEBUILD)
        self.script("bin/xcrun", XCRUN)
        (self.folder / "bin/spwatch").rename(self.folder / "spwatch")
        self.env = {k: v for k, v in self.env.items() if not k.startswith(("GIT_", "GITHUB_"))}
        self.app([])
        self.env.update(
            SPWATCH_SCRIPTED_APP="app.json",  # each checkout has its own
            GITHUB_WORKSPACE=str(self.workspace),
            RUNNER_TEMP=str(self.temp),
            GIT_CONFIG_GLOBAL="/dev/null",
        )
        for name in ("PATH", "ENV", "STEP_SUMMARY"):
            self.env[f"GITHUB_{name}"] = str(self.folder / "runner" / name)

    def commit(self, steps, built_in, fault):
        script = {"timeline": steps, "sources": str(built_in / "Sources")}
        self.write("runner/head/app.json", json.dumps(script))
        self.write("runner/head/fault", fault)
        for name in ("Index", "Lane", "Writer"):
            self.write(f"runner/head/Sources/{name}.swift", "\n" * 20)
        self.shell(
            "cd runner/head && git init -q && git add . && "
            f"git -c user.name=Someone -c user.email={ADDRESS} commit -qm change"
        )

    def check_out(self, base, head, faults, rules):
        """The base has neither spwatch nor rules, as in the pull request that adds the workflow."""
        self.commit(base, self.temp / "base", faults.get("base", ""))
        self.write("runner/head/spwatch.yaml", rules)
        self.script(
            "runner/head/tools/spwatch/bootstrap",
            f'mkdir -p "$PREFIX/bin" && cp "{self.folder}/spwatch" "$PREFIX/bin"',
        )
        self.commit(head, self.workspace, faults.get("head", ""))

    def run_action(self, job, action, inputs):
        if action == "actions/upload-artifact":
            job.artifacts = {f.name: f.read_text() for f in self.workspace.glob(inputs["path"])}
        elif action == "actions/cache/save":
            shutil.copytree(self.workspace / inputs["path"], self.cache / inputs["key"])
        elif action == "actions/cache/restore":
            for stored in self.cache.glob(inputs["restore-keys"] + "*"):
                shutil.copytree(stored, self.workspace / inputs["path"])
        else:
            self.assertEqual((action, inputs["fetch-depth"]), ("actions/checkout", 2))

    def run_script(self, job, step, job_env):
        exported = dict(line.split("=", 1) for line in self.read("runner/ENV").splitlines())
        env = {**self.env, **job_env, **exported}
        env["PATH"] = ":".join([*self.read("runner/PATH").splitlines(), env["PATH"]])
        done = subprocess.run(
            ["bash", "-e", self.folder / self.write("step.sh", step["run"])],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            cwd=self.workspace,
            env=env,
            timeout=10 * PATIENCE,
        )
        job.log += done.stdout
        if done.returncode and not step.get("continue-on-error"):
            job.failed_step = step.get("name", step["run"])

    def is_due(self, job, step, event):
        if step.get("if") == "${{ !cancelled() }}":
            return True
        conditions = {
            None: True,
            "github.event_name == 'push'": event == "push",
            "github.event_name == 'pull_request'": event == "pull_request",
        }
        return conditions[step.get("if")] and not job.failed_step

    def run_job(self, base, head, text=IN_TURN, event="pull_request", runs=1, **given):
        """Every run of a side is alike, so most tests save time with one."""
        shutil.rmtree(self.folder / "runner", ignore_errors=True)
        for name in ("PATH", "ENV", "STEP_SUMMARY", "temp/tested"):
            self.write(f"runner/{name}", "")
        self.check_out(base, head, given.get("faults", {}), RULES + given.get("more_rules", ""))
        text = text.replace(" 1 2 3 4 5;", " 1 2 3 4 5"[: 2 * runs] + ";")
        workflow = json.loads(self.shell(f"yq -r tojson {self.write(PATH, text)}").stdout)
        self.assertEqual(workflow["permissions"], {"contents": "read"})
        job, plan = Job(), workflow["jobs"]["stalls"]
        for step in plan["steps"]:
            if not self.is_due(job, step, event):
                continue
            if "run" in step:
                self.run_script(job, step, plan["env"])
            else:
                self.run_action(job, step["uses"].split("@")[0], step["with"])
        job.summary = self.read("runner/STEP_SUMMARY")
        job.tested = self.read("runner/temp/tested").split()
        self.assertEqual(job.failed_step, given.get("fails_at"), job.log)
        for words in "Sanitizer", "unknown:", "It never returns":
            self.assertNotIn(words, job.log)
        cached = [path.read_text() for path in self.cache.glob("*/*")]
        published = json.dumps([job.summary, job.artifacts, cached])
        self.assertNotIn(ADDRESS, published + job.log)
        self.assertNotIn(str(self.folder), published)
        return job

    def assert_is_quiet(self, job):
        self.assertEqual(job.annotations("error") + job.annotations("warning"), [])

    def test_the_sides_run_in_turn_and_a_slower_interval_is_annotated_on_the_line_that_grew(self):
        job = self.run_job(timeline(), timeline(resort_ms=70), runs=5, fails_at="Compare")
        self.assertEqual(job.tested, ["base", "head"] * 5)
        self.assertEqual(job.lines_of_errors(), {("Sources/Lane.swift", "10")})
        self.assertIn("Lane.resort", job.summary)
        self.assertEqual(sorted(job.artifacts), ["compare.html", "report.html"])

    def test_a_new_hang_is_annotated_on_its_line(self):
        job = self.run_job(timeline(), timeline(hang_ms=600), fails_at="Compare")
        self.assertEqual(job.lines_of_errors(), {("Sources/Index.swift", "10")})

    def test_fixing_a_hang_and_a_broken_rule_passes(self):
        job = self.run_job(timeline(hang_ms=600, timeouts=1), timeline(), more_rules=NO_TIMEOUTS)
        self.assert_is_quiet(job)
        self.assertIn("IMPROVE", job.summary)

    def test_an_added_ui_test_passes_with_a_rule_that_cannot_judge_the_base(self):
        base = timeline(timeouts=1)
        head = base * 2 + [{"ms": 90, "interval": "search"}, {"ms": 20}]
        job = self.run_job(base, head, more_rules="  quick: {from: search, fail: duration > 1s}\n")
        self.assert_is_quiet(job)
        self.assertIn("compare.html", job.artifacts)

    def test_a_renamed_interval_passes_only_if_it_is_ignored(self):
        sides = timeline(), timeline(drop="release")
        job = self.run_job(*sides, fails_at="Compare")
        self.assertIn("drop", "".join(job.annotations("error") + job.annotations("warning")))
        self.run_job(*sides, IN_TURN.replace("spwatch compare", "spwatch compare --ignore drop"))

    def test_a_base_that_cannot_be_measured_is_given_up_with_a_warning(self):
        for fault in "frozen", "build":
            with self.subTest(fault):
                job = self.run_job(timeline(), timeline(), runs=2, faults={"base": fault})
                self.assertEqual(job.tested, ["base", "head", "head"])
                self.assertIn(NOT_COMPARED, job.annotations("warning")[0])
                self.assertRegex(job.summary, rf"(?s)^{NOT_COMPARED}.*drop")

    def test_the_pull_request_that_adds_the_first_signposts_passes(self):
        job = self.run_job([{"ms": 100, "stack": ["Writer.save()"]}], timeline())
        self.assert_is_quiet(job)

    def test_a_broken_rule_fails_at_once_and_its_text_is_redacted(self):
        side, step = timeline(timeouts=1), "Run the tests five times"
        job = self.run_job(side, side, runs=5, more_rules=NO_TIMEOUTS, fails_at=step)
        self.assertEqual(job.tested, ["base", "head"])
        (error,) = job.annotations("error")
        self.assertRegex(error, r"title=never::.*for redacted-\d")

    def test_a_stored_baseline_gates_on_counts_and_not_on_durations(self):
        self.assert_is_quiet(self.run_job([], timeline(), STORED, "push"))
        job = self.run_job([], timeline(resort_ms=70), STORED)
        self.assertEqual((job.tested, job.annotations("error")), (["head"], []))
        self.assertIn("compare.html", job.artifacts)
        job = self.run_job([], timeline(timeouts=2), STORED, fails_at="Compare")
        self.assertRegex("\n".join(job.annotations("error")), r"timeouts.* 0 to 0\.4")

    def test_a_frozen_main_is_reported_and_not_stored(self):
        step = "Run the tests five times"
        job = self.run_job([], timeline(), STORED, "push", faults={"head": "frozen"}, fails_at=step)
        self.assertIn("drop", job.summary)
        job = self.run_job([], timeline(), STORED)
        self.assertIn(NOT_COMPARED, job.annotations("warning")[0])
