"""With no option, a damaged capture of a fault never passes, and a healthy one always does.

SPWATCH_SEEDS is how many seeds each change is tried with.
"""
import os
import subprocess
from random import Random

import damage
import harmless
import timed
from support import QUICK, PATIENCE, ROOT, SPWATCH, Case, line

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


def headline(done):
    return (done.stderr + done.stdout).partition("\n")[0]


class Gate(Case):
    def gate(self, text, *words):
        """Any of the documented statuses may come back, but no crash."""
        command = [*SPWATCH, "report", *words, self.write("capture", text)]
        done = subprocess.run(
            command, capture_output=True, text=True, cwd=self.folder, env=self.env, timeout=PATIENCE
        )
        self.assertIn(done.returncode, (0, 1, 2, 3), done.stderr)
        self.assertNotRegex(done.stderr, "Sanitizer|runtime error")
        return done

    def assert_none(self, heading, found):
        self.assertFalse(len(found), "\n".join([heading, *found]))


class Damaged(Gate):
    def status(self, fault, text):
        return self.gate(text, *fault.options()).returncode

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
        self.assert_none("these passed:", passed)

    def test_every_fault_of_every_pack_is_listed_and_fails_undamaged(self):
        for pack in PACKS:
            rules = self.report("-r", pack, stdin=damage.capture(pack, "faulty"))["rules"]
            self.assertEqual(
                {(fault.rule, fault.warns) for fault in damage.FAULTS if fault.pack == pack},
                {
                    (each["id"], each["verdict"] == "warn")
                    for each in rules
                    if each["verdict"] in ("warn", "fail")
                },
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


class DamagedInTime(Gate):
    def stalls(self):
        """Each with a label that seeds its damage, and the options that judge it."""
        for fault in damage.FAULTS:
            if fault.edges:
                stall = damage.stall_of(fault)
                for seed in SEEDS:
                    yield f"{fault.rule}, seed {seed}", stall, fault.options()
        for name in timed.GATES:
            rules = self.write(f"{name}.yaml", timed.gate_file(name))
            for seed in SEEDS:
                label = f"{name}, seed {seed}"
                yield label, damage.random_stall(Random(label)), ["-r", rules]

    def always_gives(self, statuses, kind):
        wrong = []
        for label, stall, options in self.stalls():
            lines, words = kind(stall, Random(f"{kind.__name__} {label}"))
            done = self.gate(lines, *options, *words)
            if done.returncode not in statuses:
                change = difference(stall.lines, "".join(lines))
                wrong.append(f"{label}, {words}: {change}: {headline(done)}")
        self.assert_none(f"these did not give {statuses}:", wrong)

    def test_every_stall_fails_undamaged(self):
        self.always_gives([1], lambda stall, _: (stall.lines, []))

    def test_a_freeze(self):
        self.always_gives([1, 3], damage.freeze)

    def test_a_kill_and_a_relaunch(self):
        self.always_gives([1, 3], damage.kill_and_relaunch)

    def test_a_clock_that_steps_back(self):
        self.always_gives([1, 3], damage.step_the_clock_back)

    def test_a_step_just_before_the_end_whenever_the_next_record_comes(self):
        """Few seeds find it: the stall then looks healthy, and its end is the only trace."""
        rules = self.write("gate.yaml", timed.gate_file("each"))
        stepped = [line(0, "drop", "begin"), line(5000, "tick"), line(50, "drop", "end")]
        for ms in (60, 3000, 4500, 6000):
            done = self.gate([*stepped, line(ms, "tick")], "-r", rules)
            self.assertEqual(done.returncode, 3, f"with the next record at {ms} ms")

    def test_a_period_keeps_the_interval_whole(self):
        self.always_gives([1], damage.cut_a_period)

    def test_a_period_long_after_a_freeze(self):
        self.always_gives([1, 3], damage.cut_a_period_from_a_freeze)

    def test_a_freeze_at_any_record_under_a_whole_rule_file(self):
        """In any interval that a `fail` rule reads, however healthy the app was until then."""
        drags, frames = (damage.capture(pack, "healthy") for pack in ("lanework", "glimmer"))
        drops = timed.random_capture(Random("freeze"), faulty=False)
        gate = self.write("gate.yaml", timed.gate_file(*timed.GATES))
        passed = []
        for rules, lines, is_watched in (
            ("lanework", drags, lambda opened, _: opened),
            # No `fail` rule of glimmer's reads the connection, or the key frame that comes first.
            ("glimmer", frames, lambda opened, ended: opened and "DecodeFrame" in ended),
            ("apple", drags, lambda opened, ended: opened & ended),
            ("apple", frames, lambda opened, ended: opened & ended),
            (gate, drops, lambda opened, _: "drop" in opened),
        ):
            cuts = [at for at, now in enumerate(timed.open_after(lines), 1) if is_watched(*now)]
            self.assertTrue(cuts)
            random = Random(rules)
            for cut in random.sample(cuts, min(len(cuts), 4 * len(SEEDS))):
                text, words = damage.frozen(lines[:cut], lines, random)
                done = self.gate(text, "-r", rules, *words)
                if done.returncode not in (1, 3):
                    passed.append(f"{rules}, after line {cut}, {words}: {headline(done)}")
        self.assert_none("these passed:", passed)


class Healthy(Gate):
    """Not even --strict refuses them."""

    def refusals(self, label, change):
        for pack in PACKS:
            lines = harmless.healthy(pack)
            words = ["--span=1ms"] if change is harmless.stop_early else []
            for text, seed in distinct(pack, lambda random: change(pack, lines, random)).items():
                for strict in ([], ["--strict"]):
                    done = self.gate(text, "-r", pack, *words, *strict)
                    if done.returncode:
                        change = difference(lines, text)
                        yield f"{pack}, {label}, seed {seed}, {strict}: {change}: {headline(done)}"

    def always_passes(self, change):
        self.assert_none("these were refused:", list(self.refusals(change.__name__, change)))

    def test_as_people_save_them(self):
        refusals = []
        for label, save in harmless.SAVED_FORMS.items():
            refusals += self.refusals(label, lambda _, lines, random: save(lines, random))
        self.assert_none("these were refused:", refusals)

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
