"""--strict never passes a damaged capture of a fault, and never refuses a healthy one.

SPWATCH_SEEDS is how many seeds each change is tried with.
"""
import os
import subprocess
from random import Random

import damage
import harmless
from support import QUICK, PATIENCE, ROOT, SPWATCH, Case

SEEDS = range(int(os.environ.get("SPWATCH_SEEDS", 1 if QUICK else 16)))
PACKS = sorted(path.stem for path in ROOT.glob("rules/packs/*.yaml"))


def distinct(label, change):
    """The different texts that the seeds make, each with a seed that makes it."""
    texts = {}
    for seed in SEEDS:
        lines = change(Random(f"{label} {seed}"))
        if lines is not None:
            texts.setdefault("".join(lines), seed)
    return texts


def difference(lines, text):
    """The first line that changed, for a failure's message."""
    for number, (old, new) in enumerate(zip([*lines, ""], [*text.splitlines(True), ""]), 1):
        if old != new:
            return f"line {number} is {new[-120:]!r}"
    return "unchanged"


class Gate(Case):
    def gate(self, pack, text, *words):
        """Any of the documented statuses may come back, but no crash."""
        command = [*SPWATCH, "report", "--strict", "-r", pack, *words, self.write("capture", text)]
        done = subprocess.run(
            command, capture_output=True, text=True, cwd=self.folder, env=self.env, timeout=PATIENCE
        )
        self.assertIn(done.returncode, (0, 1, 2, 3), done.stderr)
        self.assertNotRegex(done.stderr, "Sanitizer|runtime error")
        return done


class Damaged(Gate):
    """Each fault is judged by its rule alone, so that no other fault keeps the job red."""

    def status(self, fault, text):
        return self.gate(fault.pack, text, "--only", fault.rule, "--fail-on", "warn").returncode

    def never_passes(self, kind):
        passed = []
        tried = 0
        for fault in damage.FAULTS:
            lines = damage.capture(fault.pack, "faulty")
            texts = distinct(fault.rule + fault.key, lambda random: kind(fault, lines, random))
            texts.pop("".join(lines), None)
            tried += len(texts)
            passed += [
                f"{fault.pack} {fault.rule}, seed {seed}: {difference(lines, text)}"
                for text, seed in texts.items()
                if self.status(fault, text) == 0
            ]
        self.assertTrue(tried)
        self.assertFalse(len(passed), "\n".join(["these passed:", *passed]))

    def test_every_fault_of_every_pack_is_listed_and_fails_undamaged(self):
        for pack in PACKS:
            rules = self.report("-r", pack, stdin=damage.capture(pack, "faulty"))["rules"]
            self.assertEqual(
                {fault.rule for fault in damage.FAULTS if fault.pack == pack},
                {each["id"] for each in rules if each["verdict"] in ("warn", "fail")},
            )
        for fault in damage.FAULTS:
            lines = damage.capture(fault.pack, "faulty")
            self.assertEqual(self.status(fault, lines), 1, fault)
            self.assertTrue(fault.lines_in(lines), fault)
            for pattern in filter(None, (fault.name, fault.key, fault.value)):
                self.assertRegex("".join(lines), pattern)

    def test_a_hidden_value(self):
        self.never_passes(damage.hide_a_value)

    def test_a_renamed_key(self):
        self.never_passes(damage.rename_a_key)

    def test_a_renamed_name(self):
        self.never_passes(damage.rename_a_name)

    def test_a_lost_end(self):
        self.never_passes(damage.lose_an_end)

    def test_a_capture_cut_inside_a_record(self):
        self.never_passes(damage.cut_the_capture)

    def test_a_record_cut_in_mid_capture(self):
        self.never_passes(damage.cut_the_records)

    def test_two_lines_glued(self):
        self.never_passes(damage.glue_two_lines)

    def test_a_respelled_number(self):
        self.never_passes(damage.respell_a_number)


class Healthy(Gate):
    def refusals(self, label, change):
        for pack in PACKS:
            lines = harmless.healthy(pack)
            words = ["--span=1ms"] if change is harmless.stop_early else []
            for text, seed in distinct(pack, lambda random: change(pack, lines, random)).items():
                done = self.gate(pack, text, *words)
                if done.returncode:
                    headline = (done.stderr + done.stdout).partition("\n")[0]
                    yield f"{pack}, {label}, seed {seed}: {difference(lines, text)}: {headline}"

    def assert_none(self, refusals):
        self.assertFalse(len(refusals), "\n".join(["these were refused:", *refusals]))

    def always_passes(self, change):
        self.assert_none(list(self.refusals(change.__name__, change)))

    def test_as_people_save_them(self):
        refusals = []
        for label, save in harmless.SAVED_FORMS.items():
            refusals += self.refusals(label, lambda _, lines, random: save(lines, random))
        self.assert_none(refusals)

    def test_text_in_other_scripts(self):
        self.always_passes(harmless.write_unread_text_in_other_scripts)

    def test_a_late_start(self):
        self.always_passes(harmless.start_late)

    def test_an_early_stop(self):
        self.always_passes(harmless.stop_early)

    def test_private_values_that_no_rule_reads(self):
        self.always_passes(harmless.hide_unread_text)

    def test_private_records_that_no_rule_reads(self):
        self.always_passes(harmless.add_a_private_record)
