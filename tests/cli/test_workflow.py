"""The workflow in docs/ci.md, with its shell steps run as GitHub would run them."""
import json
import re
import shutil
import subprocess
import unittest

from scripted import Scripted
from support import PATIENCE, QUICK, ROOT, Case, needs

FILES = dict(
    re.findall(r"^```yaml (\S+)\n(.*?)^```$", (ROOT / "docs/ci.md").read_text(), re.M | re.S)
)
WORKFLOW = ".github/workflows/stalls.yml"
CONTEXTS = {"${{ github.token }}": "synthetic-token", "${{ github.repository }}": "example/app"}
REPOSITORY, FORK = 1, 2
ADDRESS = "someone@example.com"

GH = """
set -e
[ "$GH_TOKEN $GH_REPO" = "synthetic-token example/app" ]
case "$*" in
"api repos/example/app/actions/artifacts?name=spwatch-main&per_page=100 --jq "*)
    jq -r "$4" "$SERVER/spwatch-main.json" ;;
"run download $3 --name $5 --dir $7")
    cp -R "$SERVER/$3/$5" "$7" ;;
*) exit 64 ;;
esac
"""
XCODEBUILD = """
echo "$1" >> "$SERVER/../xcodebuild.calls"
echo "Output of $1"
[ "$1" = build-for-testing ] || exit "${TEST_STATUS:-0}"
"""


def timeline(timeouts=0, resort_ms=10, drop="drop"):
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
    ]


class Job:
    def __init__(self):
        self.failed_step = None
        self.log = ""
        self.summary = ""
        self.artifacts = {}

    def annotations(self, level):
        return re.findall(rf"^::{level} (.*)", self.log, re.M)


@needs("actionlint", "shellcheck")
class WorkflowText(Case):
    def test_actionlint_accepts_it(self):
        done = self.shell(f"actionlint {self.write(WORKFLOW, FILES[WORKFLOW])}", check=False)
        self.assertEqual((done.returncode, done.stdout), (0, ""), done.stderr)


@unittest.skipIf(QUICK, "scripts: they run in one plain build")
@needs("yq", "jq")
class Workflow(Scripted):
    def setUp(self):
        super().setUp()
        text = self.shell(f"yq -r tojson {self.write(WORKFLOW, FILES[WORKFLOW])}").stdout
        self.workflow = json.loads(text)
        self.workspace = self.folder / "workspace"
        self.server = self.folder / "server"
        self.listing = []
        self.more_rules = ""
        self.write("server/spwatch-main.json", '{"artifacts": []}')
        self.script("bin/gh", GH)
        self.script("bin/xcodebuild", XCODEBUILD)
        self.script("bin/xcrun", '[ "$1 $2" = "simctl bootstatus" ]')
        (self.folder / "bin/spwatch").rename(self.folder / "built")
        self.env = {k: v for k, v in self.env.items() if not k.startswith(("GH_", "GITHUB_"))}
        self.env.update(SERVER=str(self.server), RUNNER_TEMP=str(self.folder / "temp"))
        for name in ("PATH", "OUTPUT", "STEP_SUMMARY"):
            self.env[f"GITHUB_{name}"] = str(self.folder / name)

    def check_out(self):
        self.write("workspace/spwatch.yaml", FILES["spwatch.yaml"] + self.more_rules)
        for name in ("Lane", "Writer"):
            self.write(f"workspace/Sources/{name}.swift", "\n" * 20)
        self.script(
            "workspace/tools/spwatch/bootstrap",
            'mkdir -p "$PREFIX/bin" && cp "$SERVER/../built" "$PREFIX/bin/spwatch"',
        )

    def upload(self, job, inputs):
        found = [path for each in inputs["path"].split() for path in self.workspace.glob(each)]
        files = [file for path in found for file in (path.iterdir() if path.is_dir() else [path])]
        job.artifacts[inputs["name"]] = {file.name: file.read_text() for file in files}

    def run_script(self, job, step, job_env):
        env = {**self.env, **job_env, **{k: CONTEXTS[v] for k, v in step.get("env", {}).items()}}
        env["PATH"] = ":".join([*self.read("PATH").splitlines(), env["PATH"]])
        done = subprocess.run(
            ["bash", "-e", self.folder / self.write("step.sh", step["run"])],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            cwd=self.workspace,
            env=env,
            timeout=5 * PATIENCE,
        )
        job.log += done.stdout
        if done.returncode:
            job.failed_step = step["name"]

    def is_due(self, job, step, event):
        if step.get("if") == "${{ !cancelled() }}":
            return True
        conditions = {
            None: True,
            "github.event_name == 'push'": event == "push",
            "github.event_name == 'pull_request'": event == "pull_request",
            "steps.fetch.outputs.found == 'true'": "found=true\n" in self.read("OUTPUT"),
        }
        return conditions[step.get("if")] and not job.failed_step

    def run_job(self, event, fails_at=None, **app):
        shutil.rmtree(self.workspace, ignore_errors=True)
        for name in ("PATH", "OUTPUT", "STEP_SUMMARY"):
            self.write(name, "")
        self.app(timeline(**app), sources=str(self.workspace / "Sources"))
        job, plan = Job(), self.workflow["jobs"]["stalls"]
        for step in plan["steps"]:
            if not self.is_due(job, step, event):
                continue
            if "run" in step:
                self.run_script(job, step, plan["env"])
            elif step["uses"].startswith("actions/checkout@"):
                self.check_out()
            else:
                self.upload(job, step["with"])
        job.summary = self.read("STEP_SUMMARY")
        self.assertEqual(job.failed_step, fails_at, job.log)
        self.assertNotIn("Sanitizer", job.log)
        self.assertNotIn("unknown:", job.log)
        self.assertNotIn(ADDRESS, json.dumps(vars(job)))
        self.assertNotIn(str(self.workspace), json.dumps([job.summary, job.artifacts]))
        return job

    def store(self, files, expired=False, branch="main", origin=REPOSITORY):
        """Lists an artifact as GitHub's API does, with the newest first."""
        number = len(self.listing) + 1
        for name, text in files.items():
            self.write(f"server/{number}/spwatch-main/{name}", text)
        run = {
            "id": number,
            "repository_id": REPOSITORY,
            "head_repository_id": origin,
            "head_branch": branch,
        }
        when = f"2026-03-{number:02}T14:00:00Z"
        self.listing.insert(0, {"expired": expired, "created_at": when, "workflow_run": run})
        self.write("server/spwatch-main.json", json.dumps({"artifacts": self.listing}))

    def push(self):
        job = self.run_job("push")
        self.store(job.artifacts["spwatch-main"])
        return job

    def test_a_good_pull_request_passes_against_the_newest_reports_of_main(self):
        self.assertEqual(set(self.workflow["permissions"].values()), {"read"})
        self.store({"1.json": "older"})
        main = self.push()
        self.assertEqual(sorted(main.artifacts["spwatch-main"]), [f"{n}.json" for n in range(1, 6)])
        self.store({"1.json": "a fork's"}, origin=FORK)
        self.store({"1.json": "a branch's"}, branch="topic")
        job = self.run_job("pull_request")
        self.assertEqual(job.annotations("error") + job.annotations("warning"), [])
        self.assertIn("5 old and 5 new runs", job.summary)
        self.assertEqual(
            {name: sorted(files) for name, files in job.artifacts.items()},
            {"spwatch-pages": ["compare.html", "compare.xml", "report.html"]},
        )

    def test_more_timeouts_fail_with_an_annotation(self):
        self.push()
        job = self.run_job("pull_request", timeouts=2, fails_at="Compare with main")
        (error,) = [text for text in job.annotations("error") if "timeouts" in text]
        self.assertRegex(error, r"\b0\b.*\b2\b")
        self.assertIn("REGRESSION", job.summary)
        self.assertIn("<failure", job.artifacts["spwatch-pages"]["compare.xml"])

    def test_a_slower_interval_is_annotated_on_the_line_that_grew(self):
        self.push()
        job = self.run_job("pull_request", resort_ms=70, fails_at="Compare with main")
        placed = [text for text in job.annotations("error") if text.startswith("file=")]
        self.assertEqual(
            {text.split(",title")[0] for text in placed}, {"file=Sources/Lane.swift,line=10"}
        )
        self.assertIn("Lane.resort()", placed[0])
        self.assertIn("Lane.resort", job.summary)

    def test_a_broken_rule_fails_with_no_reports_and_its_text_is_redacted(self):
        self.more_rules = '  never: {from: load, fail: outcome == "timeout", say: "for {user}"}\n'
        job = self.run_job("pull_request", timeouts=1, fails_at="Run the tests five times")
        self.assertRegex(job.annotations("error")[0], r"title=never::.*for redacted-\d")

    def test_a_renamed_interval_does_not_pass(self):
        self.push()
        job = self.run_job("pull_request", drop="release", fails_at="Compare with main")
        self.assertIn("drop", "".join(job.annotations("error") + job.annotations("warning")))

    def test_with_no_reports_it_says_so_and_carries_on(self):
        for _ in ("none yet", "expired"):
            job = self.run_job("pull_request")
            self.assertIn("No reports from main", job.annotations("warning")[0])
            self.assertRegex(job.summary, r"(?s)^No reports from main.*INFO")
            self.store({}, expired=True)
        self.assertEqual(self.read("xcodebuild.calls").count("test-without-building"), 10)

    def test_a_failing_gh_is_not_taken_for_no_reports(self):
        self.script("bin/gh", "echo 'HTTP 403' >&2; exit 1")
        job = self.run_job("pull_request", fails_at="Fetch main's reports")
        self.assertNotIn("No reports", job.log)

    def test_failing_tests_on_main_are_reported_and_not_stored(self):
        self.env["TEST_STATUS"] = "65"
        job = self.run_job("push", fails_at="Run the tests five times")
        self.assertEqual(list(job.artifacts), ["spwatch-pages"])
        self.assertEqual(self.read("xcodebuild.calls").count("test-without-building"), 1)
        self.assertIn("drop", job.summary)
        self.assertTrue(job.annotations("notice"))
