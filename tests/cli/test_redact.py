"""--redact. Every secret is synthetic. A text holds "zq", which nothing else in an output does."""
import json
import re
import socket

from scripted import Scripted
from support import FIXTURES, by_name, line, now, pair, rule, values

HOME = "/Users/zqjane"
MAIL = "zqjane@zqmail.example"
RULES = """
input: {name: event, time: ts, patterns: {opened: 'opened (?<what>\\S+)'}}
intervals:
  whole: {begin: name == "login", end: name == "logout", outcome: message}
rules:
  plain: {from: login, fail: user ENDSWITH "mail.example", context: 1s, say: "{user} {message}"}
  default: {from: [login, opened, tick], warn: true, show: {path: processImagePath, what: what}}
  processes: {from: opened, by: [process], show: {n: count()}}
  kinds:
    from: save
    warn: true
    show: {speed: 'if(duration > 5ms, "slow", "fast")', last: prev(outcome)}
    say: "{name} {outcome} {process} {speed}"
  grouped:
    from: login
    by: [user]
    show: {n: count(), worst: "top(2, size, user)", names: "top(1, size, name)"}
    warn: n > 0
  derived: {from: whole, per: whole, show: {how: per.outcome}}
  unreadable: {from: login, warn: user > 5}
  lossy: {from: login, incomplete: true, warn: false, say: "{message}"}
  blamed:
    from: drop
    warn: cause.file BEGINSWITH "/Users/"
    show: {file: cause.file}
    say: "{cause.function} in {cause.file}"
"""
LOG = [
    line(0, "login", message=f"zqhello user={MAIL} size=12 took=3.5ms dir={HOME}/zqdocs"),
    line(1, "login", message=f'user=zqbob size=7 {{"{MAIL}": 1, "list": ["zqa"], "x": "5 zq"}}'),
    line(2, "login", message=f"user={MAIL} size=9\nzqsecond line"),
    pair(10, 20, "save", f"outcome={MAIL}"),
    pair(40, 20, "save", f"outcome={HOME}/zqfile"),
    pair(70, 20, "save", "outcome=zqmac.local"),
    pair(100, 300, "save", "timeout"),
    line(500, "logout", message="zqbye for now"),
]
OTHERS = {
    "syslog.log": "2026-03-02 14:00:00.100000+0000  zqhost App[7]: opened zqdiary\n",
    "device.log": "Mar  2 14:00:00.200000 zqphone App(Kit)[7] <Notice>: opened zqphoto\n",
    "lines.jsonl": json.dumps({"event": "tick", "ts": "2026-03-02T14:00:00.3Z", "host": "zqmac"})
    + "\n"
    + json.dumps({"event": f"read {HOME}/a", "ts": "2026-03-02T14:00:00.4Z"})
    + '\n{"zqbroken": \n',
    "unified.ndjson": json.dumps(
        {
            "timestamp": "2026-03-02 14:00:00.500000+0000",
            "eventType": "logEvent",
            "eventMessage": "opened zqnote",
            "processImagePath": f"{HOME}/zqbuild/App",
            "senderImagePath": f"{HOME}/zqbuild/Kit",
            "processID": 7,
        }
    )
    + "\n",
}
SAMPLE = f"""Analysis of sampling App (pid 7) every 1 millisecond
Path:            {HOME}/zqbuild/App

Call graph:
    900 Thread_1   DispatchQueue_1: com.apple.main-thread  (serial) zqtitle
    + 900 start  (in dyld) + 4  [0x1]
    +   900 Writer.save()  (in App) + 12  [0x2]  {HOME}/zqapp/Writer.swift:40
    +     900 run(lambda at {HOME}/a.cpp:3:4)  (in App) + 12  [0x3]  {HOME}/zqapp/a.cpp:3
    +       900 write  (in libsystem_kernel.dylib) + 12  [0x4]
    900 Thread_2: sync for {MAIL}
    + 900 Sync.run()  (in App) + 4  [0x5]

Sort by top of stack, same collapsed (when >= 5):
"""
SPINDUMP = """Command:          App
Steps:            10 (10ms sampling interval)

Process:          App [7]

  Thread 0x1    DispatchQueue "com.apple.main-thread"(1)    10 samples (1-10)    priority 46
  10  start + 1 (dyld + 1) [0x1] 1-10
    10  Cache.lock() + 1 (App + 2) [0x2] 1-10
      10  __psynch_mutexwait + 8 (libsystem_kernel.dylib + 3) [0x3] (blocked by zqlock) 1-10
"""


class RedactCase(Scripted):
    secret = "zq"

    def assert_hidden(self, text):
        self.assertEqual(re.findall(rf".{{0,60}}(?:{self.secret}).{{0,30}}", text, re.I), [])

    def check_every_format(self, command, *words, **more):
        """The formats come from the help, so that a new one is searched too."""
        formats = re.search(r"--format FORMAT +(.*)", self.spwatch(command, "--help").stdout)[1]
        shown_in_clear = ""
        for name in formats.split(", "):
            with self.subTest(command=command, format=name):
                asked = [command, "--format", name]
                clear = self.spwatch(*asked, *words, status=None, **more)
                done = self.spwatch(*asked, "--redact", *words, status=clear.returncode, **more)
                self.assert_hidden(done.stdout + re.sub("spwatch: samples go.*", "", done.stderr))
                self.assertTrue(done.stdout)
                shown_in_clear += clear.stdout
        self.assertRegex(shown_in_clear, self.secret)
        self.assertNotIn("\ufffd", shown_in_clear, "a tag was printed, and not resolved")
        return shown_in_clear


class Redacting(RedactCase):
    def setUp(self):
        super().setUp()
        self.write("rules.yaml", RULES)
        self.log = self.put("zqmac.log", LOG)
        demo = (FIXTURES / "demo" / "trace.xml").read_text()
        self.trace = self.put("t.xml", demo.replace("/Users/dev/App", f"{HOME}/zqapp"))
        self.inputs = [self.log, self.trace, *(self.put(*other) for other in OTHERS.items())]

    def put(self, name, content):
        return str(self.folder / self.write(f"zqfolder/{name}", content))

    def test_report_and_export(self):
        words = ["-r", "rules.yaml", "--label", f"by={MAIL}", "--label", "host=zqmac.local"]
        clear = self.check_every_format("report", *words, *self.inputs)
        clear += self.check_every_format("export", *words, *self.inputs)
        for secret in "zqhello zqbob zqfile zqbye zqdiary zqphoto zqbuild zqapp zqfolder".split():
            self.assertIn(secret, clear)

    def test_files(self):
        self.report("--redact", "-r", "rules.yaml", *self.inputs, "-o", "a.html", "-o", "a.md")
        self.spwatch("export", "--redact", *self.inputs, "-o", "a.csv")
        for name in ("a.html", "a.md", "a.csv"):
            self.assertIn("redacted-", self.read(name))
            self.assert_hidden(self.read(name))

    def test_stacks(self):
        self.assertIn("zqtitle", self.check_every_format("stacks", self.put("s.txt", SAMPLE)))
        self.assertIn("zqlock", self.check_every_format("stacks", self.put("d.txt", SPINDUMP)))
        self.check_every_format("stacks", self.trace)

    def test_live(self):
        self.check_every_format("live", "-r", "rules.yaml", stdin=LOG)

    def test_actions_live_and_in_a_recording(self):
        self.put("s.txt", SAMPLE)
        self.stand_in("sample", 'cp zqfolder/s.txt "$5"')
        tell = self.script("zqfolder/tell", 'echo "$1" > told; echo zqsaid; exit "$2"')
        self.write(
            "acts.yaml",
            "rules:\n"
            f'  good: {{from: login, warn: true, run: ["{tell}", "{{user}}", "0"]}}\n'
            f'  bad: {{from: login, warn: true, run: ["{tell}", "{{user}}", "1"]}}\n'
            "  catch: {from: login, sample: 1s}\n",
        )
        log = line(0, "login", message=f"user={MAIL}", start=now())
        words = ["-r", "acts.yaml", "--triggers", "always"]
        clear = self.check_every_format("live", *words, stdin=log)
        for secret in ("zqsaid", "zqtitle", "zqapp"):
            self.assertIn(secret, clear)
        self.assertEqual(self.read("told"), MAIL + "\n")
        self.spwatch("live", *words, "--record", "zqrecording", stdin=log)
        self.write("zqrecording/summary.md", "changed")
        self.check_every_format("report", "zqrecording")
        self.check_every_format("stacks", "zqrecording")

    def test_compare_of_a_stored_report_and_a_capture(self):
        words = [
            "-r",
            self.write("c.yaml", "rules: {n: {from: login, by: [user], show: {n: count()}}}"),
        ]
        words += ["--label", f"by={MAIL}"]
        self.report(*words, self.log, "-o", "zqold.json")
        slower = self.put("new.log", [*LOG, LOG[0], pair(600, 900, "save", f"outcome={MAIL}")])
        self.check_every_format("compare", *words, "zqold.json", slower)
        clear, shown = (
            self.spwatch("compare", *words, *more, "zqold.json", slower).stdout.splitlines()
            for more in ([], ["--redact"])
        )
        self.assertEqual(len(shown), len(clear))
        self.assertRegex("\n".join(shown), r"user=redacted-\d+ +n +2 +3 ")

    def test_trace(self):
        self.app([{"ms": 80, "interval": "drop", "stack": ["Writer.save()"], "call": "file-io"}])
        self.env["TMPDIR"] = str(self.folder / "zqfolder")
        words = ["trace", "--process", "App", "--time", "50ms", "--format", "json"]
        self.assertIn("zq", self.spwatch(*words).stdout)
        shown = self.spwatch(*words, "--redact").stdout
        self.assert_hidden(shown)
        self.assertEqual(json.loads(shown)["causes"][0]["function"], "Writer.save()")

    def test_verdicts_and_figures_stay(self):
        clear, shown = (
            self.report("-r", "rules.yaml", *self.inputs, *more) for more in ([], ["--redact"])
        )
        for before, after in zip(clear["rules"], shown["rules"]):
            self.assertEqual(before["verdict"], after["verdict"])
            self.assertEqual(before["counts"], after["counts"])
        self.assertEqual(rule(shown, "plain")["counts"]["fail"], 2)
        outcomes = by_name(shown["intervals"])["save"]["outcomes"]
        self.assertEqual((len(outcomes), outcomes["timeout"]["maxMs"]), (4, 300))
        self.assertEqual(rule(shown, "kinds")["rows"][-1]["message"], "save timeout App slow")
        self.assertEqual(values(shown, "grouped")[0]["names"], [{"name": "login", "value": 12}])
        messages = [row["message"] for row in rule(shown, "blamed")["rows"]]
        self.assertIn("BoardWriter.save() in BoardWriter.swift", messages)

    def test_tokens_follow_first_appearance_and_not_the_text(self):
        def export(*users):
            log = [line(0, "login", message=f"user={user} took=3.5ms") for user in users]
            return self.export("--redact", stdin=log)

        rows = export("ann", "bob", "ann")
        self.assertEqual(rows, export("eve", "joe", "eve"))
        first, second, third = (row["fields"] for row in rows)
        self.assertEqual(first, {"user": "redacted-2", "took": "3.5ms"})  # 1 is the message
        self.assertEqual((second["user"], third), ("redacted-4", first))

    def test_labels_lose_this_machine_and_its_user(self):
        self.env["HOME"] = "/var/zqjane"
        labels = [f"host={socket.gethostname()}", "who=zqjane", "chip=m3", "os=26.0.1"]
        shown = self.report("--redact", *(f"--label={label}" for label in labels), self.log)
        self.assertEqual(
            list(shown["labels"].values()), ["redacted-1", "redacted-2", "m3", "26.0.1"]
        )

    def test_an_annotation_lands_on_the_culprit(self):
        self.write("Sources/home/BoardWriter.swift", "")
        demo = (FIXTURES / "demo" / "trace.xml").read_text()
        self.write("t.xml", demo.replace("/Users/dev/App/Sources", f"{self.folder}/Sources/home"))
        done = self.spwatch("report", "--redact", "--format=github", "--slow=100ms", "t.xml")
        self.assertIn("::warning file=Sources/home/BoardWriter.swift,line=40,", done.stdout)

    def test_is_refused_with_record(self):
        done = self.spwatch("live", "--redact", "--record", "kept", stdin=LOG, status=2)
        self.assertIn("give --redact or --record, not both", done.stderr)
        self.assertFalse(self.exists("kept"))


CARD, PHONE, PLACE, HOST = "4111111111111111", "4155551234", "37.33182", "zqdb.corp.example.com"


class NumbersAndHosts(RedactCase):
    secret = "|".join(["zq", "4111.?1111", "415.?555.?1234", re.escape(PLACE)])

    def fields(self, message, *words):
        return self.export("--redact", *words, stdin=line(0, "a", message=message))[0]["fields"]

    def assert_tokens(self, texts, count):
        self.assertEqual([re.sub(r"-\d+$", "", text) for text in texts], ["redacted"] * count)

    def test_no_output_has_them(self):
        rules = """
        input: {name: event, time: ts}
        rules:
          ended: {from: pay, fail: outcome != "ok", context: 1s}
          said: {from: [note, sync], warn: true, say: "{message}"}
          kinds: {from: pay, by: [outcome], show: {n: count(), top: "top(1, duration, outcome)"}}
        """
        nested = {"peers": {HOST: 1, PHONE: {"up": 1}}, "at": [float(PLACE)], "card": int(CARD)}
        log = [
            pair(0, 20, "pay", f"outcome={CARD} {HOST}=3 phone={PHONE} lat={PLACE}"),
            pair(30, 20, "pay", "outcome=415-555-1234"),
            pair(60, 20, "pay", f"tel{PHONE}"),
            line(90, "note", message=PHONE),
            line(91, "note", message=f"user_{PHONE}=1 card=4111 1111 1111 1111 t=415,555,1234"),
            line(92, "note", message=json.dumps(nested)),
        ]
        row = {"event": "sync", "ts": "2026-03-02T14:00:00.05Z", HOST: 1, **nested}
        inputs = [self.write("a.log", log), self.write("b.jsonl", json.dumps(row) + "\n")]
        words = ["-r", self.write("rules.yaml", rules), f"--label=to={PHONE}", f"--label={HOST}=a"]
        self.check_every_format("report", *words, *inputs)
        self.check_every_format("export", *words, *inputs)
        self.check_every_format("live", *words, stdin=log)
        self.report(*words, "a.log", "-o", "old.json")
        self.write("new.log", [*log, pair(100, 900, "pay", f"outcome={PLACE}")])
        self.check_every_format("compare", *words, "old.json", "new.log")

    def test_a_number_stays_with_a_unit_in_its_value_or_its_key(self):
        keys = "latencyMs read_ms READ_MS GPUMs p99ms wait-s ms bytes size_kb sizeKiB".split()
        kept = {key: "1250.5" for key in keys}
        kept.update(took="3.5ms", size="1,250,000 bytes", load="93 %", disk="2 GB")
        self.assertEqual(self.fields(json.dumps(kept)), kept)

    def test_what_only_looks_like_a_unit_keeps_no_number(self):
        keys = "items SMS sentSMS userIDs status s lat_min phone_b caf\u00e9s".split()
        hidden = {key: PHONE for key in keys}
        hidden.update(lat="33.86 S", a_ms=f"5 for {PHONE}", b_ms="415-555-1234", c_ms=f"+{PHONE}")
        fields = self.fields(json.dumps(hidden))
        self.assertEqual(list(fields), list(hidden))
        self.assert_tokens(fields.values(), len(hidden))

    def test_the_end_of_a_host_name_is_no_unit(self):
        ((key, value),) = self.fields(f"example.us={PHONE}").items()
        self.assert_tokens([key, value], 2)

    def test_a_number_and_a_dotted_key_stay_if_a_rule_reads_them(self):
        rules = """
        intervals: {job: {begin: name == "a", end: name == "b", key: [job]}}
        rules: {deep: {from: a, fail: queue.depth > 5, say: "{retries} of {user}"}}
        """
        message = "queue.depth=12 retries=3 job=8 user=ann other=12"
        fields = self.fields(message, "-r", self.write("rules.yaml", rules))
        self.assert_tokens([fields.pop("user"), fields.pop("other")], 2)
        self.assertEqual(fields, {"queue.depth": "12", "retries": "3", "job": "8"})
        self.assert_tokens(self.fields("queue.depth=12"), 1)
        report = self.report("--redact", rules=rules, stdin=line(0, "a", message=message))
        self.assertRegex(rule(report, "deep")["rows"][0]["message"], r"^3 of redacted-\d+$")

    def test_a_hint_does_not_quote_a_hidden_key(self):
        rules = self.write("rules.yaml", "rules: {up: {from: a, fail: peer > 1}}")
        log = line(0, "a", message=f"peer.{HOST}=1")
        self.check_every_format("report", "-r", rules, stdin=log)

    def test_nested_keys_stay_in_a_replay(self):
        rules = "{input: {name: event, time: ts}, rules: {all: {from: a, warn: true}}}"
        row = {"event": "a", "ts": "2026-03-02T14:00:00Z", "disk": {"ms": 4}}
        words = ["--redact", "--replay=1000", self.write("a.jsonl", json.dumps(row) + "\n")]
        report = self.report(*words, command="live", rules=rules)
        self.assertIn("disk.ms=4", rule(report, "all")["rows"][0]["message"])

    def test_dots_stay_only_where_nesting_made_them(self):
        nested = {"disk": {"read": {"ms": 4}, "a.b": 1, "200": 1}, "c.d": {"e": 1}}
        row = json.dumps({"event": "a", "ts": "2026-03-02T14:00:00Z", **nested}) + "\n"
        rules = self.write("rules.yaml", "input: {name: event, time: ts}")
        from_json_lines = self.export("--redact", "-r", rules, stdin=row)[0]["fields"]
        del from_json_lines["event"], from_json_lines["ts"]
        for fields in (self.fields(json.dumps(nested)), from_json_lines):
            self.assertEqual(fields.pop("disk.read.ms"), "4")
            self.assert_tokens(fields, 3)

    def test_a_plain_word_has_a_letter_and_at_most_four_digits(self):
        def shown(outcomes):
            log = [pair(10 * i, 1, "a", f"outcome={text}") for i, text in enumerate(outcomes)]
            return [row["outcome"] for row in self.export("--redact", stdin=log)]

        kept = ["ok", "error-404", "x86_64", "2xx", "\u00e9chec", "26.0.1"]
        hidden = ["404", "1-2", "zip94103", "415.555.1234", "\u0664" * 10]
        self.assertEqual(shown(kept), kept)
        self.assert_tokens(shown(hidden), len(hidden))
