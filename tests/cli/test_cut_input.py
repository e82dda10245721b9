"""An input that is cut, joined or not read to its end is incomplete, and a whole one is not."""
import gzip
import json
import os
import signal
import subprocess
import unittest

from support import ROOT, Case, line, needs, now, pair

SLOW = "rules: {slow: {from: load, fail: duration > 250ms}}"
WARN = SLOW.replace("fail", "warn")
WHOLE = pair(0, 40, "load")
BANNER = "echo 'Filtering the log data using x'"


def record(ms, edge):
    return {
        "timestamp": f"2026-03-02 14:00:00.{ms:03}000+0000",
        "eventType": "signpostEvent",
        "signpostType": edge,
        "signpostName": "load",
        "signpostID": 1,
        "subsystem": "com.example.app",
        "category": "ui",
        "processID": 7,
    }


RECORDS = [record(0, "begin"), record(40, "end")]
NDJSON = "".join(json.dumps(each, separators=(",", ":")) + "\n" for each in RECORDS)
OPEN_ARRAY = "[" + ",".join(json.dumps(each, indent=2) for each in RECORDS)


class Gate(Case):
    def doubts(self, text, *words, rules=SLOW, status=3):
        report = self.report(
            "--strict", self.write("a.log", text), *words, rules=rules, status=status
        )
        return [doubt["message"] for doubt in report["health"]["doubts"]]

    def refuses(self, text, expected, *words, **more):
        self.assertRegex("\n".join(self.doubts(text, *words, **more)), expected)

    def accepts(self, text, *words, **more):
        self.assertEqual(self.doubts(text, *words, status=0, **more), [])

    def assert_doubts(self, report, expected):
        messages = [doubt["message"] for doubt in report["health"]["doubts"]]
        self.assertEqual(len(messages), 1, messages)
        self.assertRegex(messages[0], expected)


class LastLine(Gate):
    HEADERS = {
        "compact": "2026-03-02 14:00:0{}.000 Sp App[7:1] [a.b:ui] [spid 0x1, process, {}] load",
        "default": "2026-03-02 14:00:0{}.000000+0000 0x1 Signpost 0x0 7 0 "
        "[spid 0x1, process, {}] App: (Kit) [a.b:ui] load",
        "syslog": "2026-03-02 14:00:0{}.000000+0000 localhost App[7]: (Kit) [a.b:ui] "
        "[spid 0x1, process, {}] load",
        "ticks": "900000000{} 0x1 Signpost 0x0 7 0 App: [a.b:ui] [spid 0x1, process, {}] load",
    }

    def test_a_cut_anywhere_before_the_message_is_incomplete(self):
        for style, form in self.HEADERS.items():
            start = form.format(0, "begin") + "\n" + form.format(0, "end")
            last = form.format(1, "begin")
            self.accepts(start)
            for length in range(1, len(last)):
                with self.subTest(style=style, last=last[:length]):
                    self.refuses(f"{start}\n{last[:length]}", r"a\.log:3: ")

    def test_a_cut_anywhere_in_a_json_object_is_incomplete(self):
        last = NDJSON.splitlines()[0]
        for length in range(1, len(last), 7):
            self.refuses(NDJSON + last[:length], r"a\.log:3: ")

    def test_a_cut_in_the_header_of_a_pasted_line_is_incomplete(self):
        rules = "input: {patterns: {ready: ready}}\nrules: {r: {from: ready, fail: count() > 5}}"
        for header in ("default\t21:27:49.339157+0200\tApp\t", "Apr 29 16:35:55 App[7] <Notice>:"):
            self.accepts(f"{header}ready\n{header}ready", rules=rules)
            self.refuses(f"{header}ready{header}ready\n", r"a\.log:1: .*newline", rules=rules)
            for length in range(1, len(header)):
                self.refuses(f"{header}ready\n{header[:length]}", r"a\.log:2: ", rules=rules)

    def test_a_cut_notice_of_loss_is_incomplete(self):
        self.refuses(WHOLE + "=== Messages dro", r"a\.log:3: ")

    def test_a_message_with_no_line_end_is_doubted_only_where_it_is_read(self):
        text = pair(0, 40, "load", "outcome=time")
        rules = "rules: {r: {from: load, fail: 'outcome == \"timeout\"'}}"
        self.refuses(text[:-1], r"a\.log:2", rules=rules)
        self.accepts(text[:-1])
        self.accepts(text[:-1] + "\r", rules=rules)

    def test_whole_inputs_pass_however_they_end(self):
        for text in (WHOLE, NDJSON, OPEN_ARRAY + "]\n", pair(0, 40, "load", "a\n42")):
            for ending in (text, text[:-1], text.replace("\n", "\r\n"), text + "\n"):
                self.accepts(ending)

    def test_a_known_name_is_not_taken_for_the_start_of_a_longer_one(self):
        self.accepts(WHOLE + line(50, "tapTwice") + line(60, "tap") + line(70, "tap")[:-1])
        self.refuses(WHOLE + line(50, "tapTwice") + line(60, "tap")[:-1], r"a\.log:4: ")


class JoinedLines(Gate):
    def test_a_text_record_behind_any_part_of_another_is_doubted(self):
        first = line(50, "note", message="a=1\nmore")
        second = "2026-03-02 14:00:01.000 Df App[7:1] [com.example.app:ui] hello\n"
        for length in range(1, len(first)):
            if first[length - 1] != "\n":
                with self.subTest(first=first[:length]):
                    self.refuses(WHOLE + first[:length] + second, r"a\.log:[34]: ")

    def test_a_record_behind_a_banner_is_doubted(self):
        for text in (WHOLE, NDJSON):
            joined = 'Filtering the log data using "x"' + text.splitlines(True)[0]
            self.refuses(joined + text, r"a\.log:1: .*newline")

    def test_json_records_on_one_line_are_all_read(self):
        trailer = '{"count":2,"finished":1}'
        self.write("a.log", (NDJSON + trailer + NDJSON).replace("\n", "") + "\n")
        self.assertEqual(self.report("a.log")["health"]["records"], 4)

    def test_a_date_in_a_message_is_no_record(self):
        self.accepts(pair(0, 40, "load", "since 2026-03-02 14:00:00.000 +0000 in App[7:1] ok"))


class Endings(Gate):
    def test_a_trailer_counts_the_records_since_the_one_before(self):
        whole = NDJSON + '{"count":2,"finished":1}\n'
        later = whole.replace("14:00:00", "14:00:01")
        self.accepts(whole + later)
        self.refuses(whole + later.replace(":2,", ":3,"), r"a\.log:6: `log` wrote 3 .* only 2")

    def test_an_empty_input_among_several(self):
        self.refuses(WHOLE, r"b\.log: this input is empty", self.write("b.log", "\n"))
        self.accepts(WHOLE, self.write("b.log", '{"count":0,"finished":1}\n'))
        self.accepts(WHOLE, self.write("b.log", "[]\n"))

    def test_an_array_that_never_closes(self):
        self.refuses(OPEN_ARRAY, r"a\.log:1: the array")
        self.refuses(OPEN_ARRAY + "\n" + OPEN_ARRAY + "]\n", r"a\.log:1: the array")

    def test_a_report_of_stacks_with_no_end(self):
        start = (
            "Analysis of sampling App (pid 7) every 1 millisecond\nCall graph:\n"
            "    5 Thread_1   DispatchQueue_1: com.apple.main-thread  (serial)\n"
            "      5 main  (in App) + 4  [0x1000]\n"
        )
        self.stand_in("sample", 'cat stacks > "$5"')
        rules = self.write("rules.yaml", "rules: {catch: {from: tap, sample: 1s}}")
        for folder, end, status in (("whole", "\nBinary Images:\n", 0), ("cut", "", 3)):
            self.write("stacks", start + end)
            live = self.live("--strict", "-r", rules, "--record", folder)
            live.send(line(0, "tap", pid=os.getpid(), start=now()))
            live.awaits("action", status="ok")
            live.finish(status=status)
            report = self.report("--strict", folder, status=status)
        self.assert_doubts(report, r"sample-.*\.txt: `sample` did not finish")

    def test_a_cut_export(self):
        cut = '<?xml version="1.0"?>\n<trace-query-result>\n<node xpath="x">'
        self.refuses(WHOLE, r"e\.xml:3: the export is cut off", self.write("e.xml", cut))


class Patterns(Gate):
    def rules(self, pattern):
        return (
            f"input: {{subsystem: a.b, patterns: {{saved: '{pattern}'}}}}\n"
            "rules: {slow: {from: saved, fail: took > 100}}"
        )

    def log(self, *messages, topic="a.b:ui"):
        return "".join(f"2026-03-02 14:00:00.000 Df App[7:1] [{topic}] {m}\n" for m in messages)

    def test_a_match_that_a_hidden_value_stopped(self):
        for start in ("saved", "^.*saved", r"(?<verb>\w+)"):
            rules = self.rules(start + r" in (?<took>\d+) ms")
            for hidden in ("<private>", "<mask.hash: 'x'>"):
                text = self.log("saved in 5 ms", f"saved in {hidden} ms")
                self.refuses(text, r"a\.log:2: the pattern `saved` .*public", rules=rules)
            self.accepts(self.log("saved in 5 ms", "user <private>", "has<private>"), rules=rules)
            elsewhere = self.log("saved in <private> ms", topic="other:ui")
            self.accepts(self.log("saved in 5 ms") + elsewhere, rules=rules)

    def test_a_hidden_word_from_a_list(self):
        rules = self.rules(r"saved (fully|partly) in (?<took>\d+)")
        text = self.log("saved fully in 5", "saved <private> in 500")
        self.refuses(text, r"a\.log:2: the pattern", rules=rules)

    def test_a_match_that_a_cut_stopped(self):
        rules = self.rules(r"saved in (?<took>\d+) ms")
        last = "saved in 500 ms"
        for length in range(1, len(last)):
            for text in ("saved in 5 ms\n{}\n", self.log("saved in 5 ms", "{}")):
                self.refuses(text.format(last[:length])[:-1], r"a\.log:2: ", rules=rules)
                self.accepts(text.format(last[:length]), rules=rules)
        self.accepts("saved in 5 ms\nall tests pass", rules=rules)


class Stops(Gate):
    def setUp(self):
        super().setUp()
        self.write("capture", NDJSON)

    def stream(self, on_interrupt, *words):
        self.stand_in(
            "log",
            f"trap '{on_interrupt}' INT; {BANNER}; cat capture; touch attached\n"
            "while :; do sleep 0.01; done",
        )
        live = self.live("--strict", "--stream", "--process", "7", *words, rules=SLOW)
        self.until((self.folder / "attached").exists)
        return live

    def test_a_recording_remembers_that_log_died(self):
        self.stand_in("log", "cat capture; exit 70")
        self.spwatch("live", "--stream", "--process", "7", "--record", "kept", status=2)
        report = self.report("--strict", "kept", rules=SLOW, status=3)
        self.assert_doubts(report, "log stream:2: .* status 70")

    def test_a_manifest_with_no_doubts_still_opens(self):
        self.spwatch("live", "--record", "kept", stdin=NDJSON)
        manifest = json.loads(self.read("kept/manifest.json"))
        self.assertEqual(manifest.pop("doubts"), [])
        self.write("kept/manifest.json", json.dumps(manifest))
        self.report("--strict", "kept", rules=SLOW, status=0)

    def test_a_recording_remembers_a_cut_input(self):
        for name, data in (("array", OPEN_ARRAY), ("gzip", gzip.compress(WHOLE.encode())[:-4])):
            self.spwatch("live", "--strict", "--record", name, stdin=data, status=3)
            self.assert_doubts(self.report("--strict", name, status=3), "stdin:")

    def test_log_is_killed_before_it_has_flushed(self):
        live = self.stream("")
        live.interrupt()
        self.assert_doubts(live.finish(status=3), "log stream:3: `log` was killed")

    def test_what_log_flushes_after_sigterm_is_not_read(self):
        live = self.stream("seq 100000 | sed s/.*//; exit")
        live.process.terminate()
        self.assert_doubts(live.finish(status=3), "still unread")

    def test_a_stream_that_spwatch_stopped_is_whole(self):
        self.write("capture", OPEN_ARRAY)
        live = self.stream("exit", "--record", "kept")
        live.interrupt()
        live.finish(status=0)
        self.report("--strict", "kept", status=0)

    def test_a_file_that_was_read_to_its_end_is_whole(self):
        self.write("capture", pair(0, 400, "load"))
        for stop in (signal.SIGINT, signal.SIGTERM):
            live = self.live("--strict", "capture", rules=WARN)
            live.awaits("finding")
            live.process.send_signal(stop)
            live.finish(status=0)

    def test_a_stop_with_input_unread(self):
        self.write("capture", pair(0, 400, "load"))
        live = self.live("--strict", "capture", rules=WARN)
        live.awaits("finding")
        live.process.send_signal(signal.SIGSTOP)
        os.waitpid(live.process.pid, os.WUNTRACED)
        with open(self.folder / "capture", "a") as capture:
            capture.write(line(500, "tap") * 50_000)
        live.process.terminate()
        live.process.send_signal(signal.SIGCONT)
        self.assert_doubts(live.finish(status=3), r"capture:\d+: .*still unread")

    def test_a_pipe_that_still_flows_after_ctrl_c(self):
        self.write("capture", pair(0, 400, "load"))
        os.mkfifo(self.folder / "pipe")
        writer = subprocess.Popen(
            ["sh", "-c", "exec >pipe; cat capture; exec yes ''"], cwd=self.folder
        )
        self.addCleanup(writer.wait)
        self.addCleanup(writer.kill)
        live = self.live("--strict", "pipe", rules=WARN)
        live.awaits("finding")
        live.interrupt()
        self.assert_doubts(live.finish(status=3), r"pipe:\d+: .*still unread")

    def test_a_replay_that_is_stopped(self):
        self.write("capture", pair(0, 400, "load") + pair(9_000_000, 40, "load"))
        live = self.live("--strict", "--replay", "capture", rules=WARN)
        live.awaits("finding")
        live.interrupt()
        self.assert_doubts(live.finish(status=3), r"capture:\d: .*still unread")

    @unittest.skipUnless(os.path.exists("/dev/full"), "needs /dev/full")
    def test_losing_the_output_stops_the_watch_early(self):
        self.write("capture", pair(0, 400, "load") + line(500, "tap"))
        self.stand_in("log", f"{BANNER}; cat capture; exec sleep 600")
        self.write("rules.yaml", WARN)
        self.shell(
            "spwatch live -r rules.yaml --process 7 -o r.json -- sleep 600 >/dev/full", check=False
        )
        self.assert_doubts(json.loads(self.read("r.json")), "output could not be written")


class RuleFile(Gate):
    def test_a_near_miss_of_the_default_name_is_named(self):
        for name in ("spwatch.yml", ".spwatch.yaml", "spwatch.yaml.txt", "Spwatch.YML"):
            self.write(name, SLOW)
            self.refuses(WHOLE, f"./{name} was not read; rename it", rules=None)
            self.accepts(WHOLE)
            (self.folder / name).unlink()

    def test_it_is_no_doubt_beside_the_default(self):
        self.write("spwatch.yml", SLOW)
        self.write("spwatch.yaml", SLOW)
        self.accepts(WHOLE, rules=None)

    def test_a_recording_remembers_it_until_rules_are_given(self):
        self.write("spwatch.yml", SLOW)
        self.spwatch("live", "--strict", "--record", "kept", stdin=WHOLE, status=3)
        self.assert_doubts(self.report("--strict", "kept", status=3), "spwatch.yml")
        self.report("--strict", "kept", rules=SLOW, status=0)


class Flood(Gate):
    @needs("jq")
    def test_the_check_for_a_mac_fails_only_on_a_silent_loss(self):
        notice = "=== Messages dropped during live streaming\n"
        for text, sent, said in (
            (WHOLE, 2, "nothing was lost"),
            (WHOLE + notice, 3, "reports its losses"),
            (WHOLE, 3, "in silence"),
        ):
            self.spwatch("report", "-o", "r.json", stdin=text)
            done = self.shell(
                f"jq --argjson sent {sent} -f '{ROOT}/tests/macos/flood.jq' r.json", check=False
            )
            self.assertIn(said, done.stdout + done.stderr)
            self.assertEqual(done.returncode != 0, said == "in silence")


class Joins(Gate):
    def test_a_cut_capture_joined_to_the_start_of_another(self):
        for start in (
            'Filtering the log data using "x"\n',
            "Timestamp               Ty Process[PID:TID]\n",
            "=== Messages dropped during live streaming (use `log show` to see what they were)\n",
            json.dumps({**RECORDS[0], "eventMessage": ""}, separators=(",", ":")) + "\n",
        ):
            self.refuses(pair(0, 40, "load", "outcome=time")[:-1] + start + WHOLE, "a.log:2: ")

    def test_a_message_may_quote_a_record(self):
        quoted = "2026-03-02 13:00:00.000 Df App[7:1] [com.example.app:ui] hello\n"
        self.accepts(WHOLE + line(50, "said", message=f'"{quoted[:-1]}"'))
        self.accepts(WHOLE + line(50, "said", message="this") + "    " + quoted)

    def test_what_a_terminal_adds_at_the_end(self):
        self.accepts(NDJSON + '^C{"count":2,"finished":1}\nbash-3.2$ \n')

    def test_a_cut_after_a_space(self):
        rules = "rules: {r: {from: load, fail: outcome == 'time out'}}"
        self.refuses(pair(0, 40, "load", "time ")[:-1], "may be cut off", rules=rules)

    def test_default_rules_that_are_a_link_to_nothing(self):
        (self.folder / "spwatch.yaml").symlink_to("gone.yaml")
        self.refuses(WHOLE, "link to nothing", rules=None)
