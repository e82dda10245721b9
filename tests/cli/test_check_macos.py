"""tests/macos/check.sh, against the stand-ins."""
import re
import unittest

from scripted import Scripted
from support import PATIENCE, QUICK, ROOT, needs

STALL = {
    "ms": 6000,
    "interval": "stall",
    "stack": ["spin_for_seconds"],
    "message": "outcome=done delta=4294954951",
}
# A busy machine can refute these.
TIMED = {"stream-attach", "sample-attach", "sample-date"}


@unittest.skipIf(QUICK, "scripts: they run in one plain build")
@needs("jq", "bash")
class CheckMacos(Scripted):
    def check(self, shell, groups="staff admin", xcode="echo Xcode 27.1", **script):
        """The block's text, and its verdicts by assumption."""
        settings = {"log": {"relays": True}, "sample": {"any_pid": True}}
        for tool, more in script.items():
            settings.setdefault(tool, {}).update(more)
        self.app([STALL], topic="com.example.spwatch:check", xcrun={"app_exits": True}, **settings)
        self.env["EMITTER"] = str(ROOT / "tests/standins/emitter.py")
        self.script("bin/cc", 'while [ "$1" != -o ]; do shift; done; ln -s "$EMITTER" "$2"')
        self.script("bin/uname", '[ "$1" = -m ] && echo arm64 || echo Darwin')
        self.script("bin/sw_vers", "echo 26.1")
        self.script("bin/id", f"echo {groups}")
        self.script("bin/xcodebuild", xcode)
        command = f"{shell} '{ROOT}/tests/macos/check.sh' spwatch"
        done = self.shell(command, check=False, timeout=5 * PATIENCE)
        (block,) = re.findall(
            r"^----- .*bug report -----\n(.*)^-----\n\Z", done.stdout, re.S | re.M
        )
        has_failed = bool(re.search("^refuted|not measured", block, re.M))
        self.assertEqual(done.returncode, int(has_failed), done.stdout + done.stderr)
        rows = re.findall(r"^(confirmed|refuted|not tried) +(\S+) +\S", block, re.M)
        manual = (ROOT / "docs/development.md").read_text().split("## What only a Mac")[1]
        self.assertEqual([name for _, name in rows], re.findall(r"^\| `(\S+)` \|", manual, re.M))
        return block, {name: verdict for verdict, name in rows}

    def having(self, verdicts, wanted):
        return {name for name, verdict in verdicts.items() if verdict == wanted}

    def test_tools_that_behave_as_assumed(self):
        block, verdicts = self.check("bash --posix", log={"attach_ms": 0}, sample={"attach_ms": 0})
        self.assertRegex(block, r"\AmacOS 26.1, Xcode 27.1, arm64, spwatch \d")
        self.assertEqual(
            self.having(verdicts, "not tried"), {"formula", "stream-admin", "atos-names"}
        )
        self.assertLessEqual(self.having(verdicts, "refuted"), TIMED, block)

    def test_tools_that_do_not(self):
        block, verdicts = self.check(
            "sh",
            xcode="exit 1",
            log={"attach_ms": 4000},
            sample={"attach_ms": 2200, "date_ms": 0, "mute_on_interrupt": True},
            emitter={"flood_reports_loss": False},
        )
        self.assertEqual(
            self.having(verdicts, "refuted"), {*TIMED, "sample-stop", "stream-loss"}, block
        )
        self.assertEqual(verdicts["trace-cause"], "not tried")
        self.assertIn("Xcode none", block)
        self.assertGreater(int(re.search(r"log stream attach: (\d+) ms", block)[1]), 1000)
        self.assertGreaterEqual(int(re.search(r"sample attach: (\d+) ms", block)[1]), 2200)

    def test_an_account_that_may_not_stream(self):
        block, verdicts = self.check("sh", groups="staff", log={"refuses": True})
        self.assertEqual(verdicts["stream-admin"], "confirmed")
        self.assertLessEqual({"stream-attach", "live-cause"}, self.having(verdicts, "not tried"))
        self.assertIn("log stream attach: not measured", block)
