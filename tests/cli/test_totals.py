"""The packs and init's rules pass a run with more tests, and fail one with more work in each."""
import json
import re

from support import Case, line, pair

KANBAN = {"topic": "dev.rzen.indie.Kanban:drag"}
GLIMMER = {"topic": "io.ugfugl.Glimmer:Stream"}


def drops(times, saves=1, bodies=2, timeouts=1, imports=0):
    """All inside one session. One tick in four falls inside a drop."""
    log = [line(0, "session", "begin")]
    for n in range(times):
        at = 1000 * n + 10
        log += [line(at, "drop", "begin"), line(at + 1, "tick")]
        log += [line(at + 2 + i, "save") for i in range(saves)]
        log += [pair(at + 20 + 5 * i, 2, "body") for i in range(bodies)]
        log += [line(at + 100, "drop", "end", "timeout" if n % 5 < timeouts else "ok")]
        log += [line(at + 250 * i, "tick") for i in (1, 2, 3)]
    for n in range(times, times + imports):
        log += [line(1000 * n, "import", "begin")]
        log += [line(1000 * n + 1 + i, "save") for i in range(9)]
        log += [line(1000 * n + 50, "import", "end")]
    return [*log, line(60_000, "session", "end")]


def lanework(times, callbacks=3, updates=1, retargets=1, bodies=1, saves=1, timeouts=1, imports=0):
    log = []
    for n in range(times):
        at = 2000 * n
        for call in range(callbacks):
            now = at + 16 * call
            message = f"base=event latencyMs=4 sinceLastMs={16 * bool(call)}"
            log += [line(now, "drag-input-latency", message=message, **KANBAN)]
            for start in range(now + 1, now + 1 + 4 * updates, 4):
                log += [line(start, "drop-updated", "begin", **KANBAN)]
                log += [pair(start, 0, "retarget-cards", **KANBAN)] * retargets
                log += [line(start + 2, "drop-updated", "end", **KANBAN)]
        log += [line(at + 400 + i, "body", **KANBAN) for i in range(bodies)]
        log += [line(at + 500, "drop-release-pause", "begin", **KANBAN)]
        log += [line(at + 501 + i, "save", **KANBAN) for i in range(saves)]
        outcome = "timeout" if n % 5 < timeouts else "echo"
        log += [line(at + 600, "drop-release-pause", "end", outcome, **KANBAN)]
    return log + [pair(2000 * (times + n), 5, "import", **KANBAN) for n in range(imports)]


def glimmer(times, drops=1, gaps=1, bad=1):
    log, at = [], 0
    for n in range(times):
        outcome = "dropped" if n % 5 < bad else "ok"
        at += 20 * (outcome == "ok")  # the pictures keep their pace
        start = at if outcome == "ok" else at + 4 + 4 * (n % 5)
        log += [pair(start, 3, "DecodeFrame", f"outcome={outcome} idr=false", **GLIMMER)]
        if n % 5 < drops:
            log += [line(start + 3, "FrameDropped", message="reason=late", **GLIMMER)]
        if n % 5 < gaps:
            message = "Receive gap stream=video kind=late read read_ms=80 reports_suppressed=2"
            stamp = line(start + 3, "").split(" Sp ")[0]
            log += [f"{stamp} Df App[7:1] [{GLIMMER['topic']}] {message}\n"]
    return log


def json_lines(rows):
    return [json.dumps(row) + "\n" for row in rows]


def telemetry(times, discards=1, gaps=1, underruns=1):
    rows = []
    for second in range(20 * times):
        at = 1000 * second
        rows += [{"t_ms": at, "audio_render_underrun_total": underruns * second}]
        if second % 20 == 10:
            rows += [{"event": "pacer_discard", "t_ms": at + 1, "reason": "trim"}] * discards
            rows += [{"event": "video_gap", "t_ms": at + 2}] * gaps
        if second % 20 == 15:
            rows += [{"event": "bookmark", "t_ms": at + 3}]
    return json_lines(rows)


def marver(times, moves=1, broken=1, errors=1, timeouts=1):
    rows = []
    for n in range(times):
        steps = [{"kind": "load", "board": "b"}]
        steps += [{"kind": "move", "cause": "measure-height"}] * moves
        steps += [{"kind": "error"}] * errors
        steps += [{"kind": "frame", "outcome": "missing" if n % 5 < broken else "ready"}]
        steps += [{"kind": "cut", "reason": "timeout"} if n % 5 < timeouts else {"kind": "settled"}]
        for i, step in enumerate(steps):
            at = 1772456400000 + 1000 * n + (500 if step is steps[-1] else i)
            rows += [{"page": "p", "load": f"l{n}", "seq": len(rows), "ts": at, **step}]
    return json_lines(rows)


def goldberry(times, restyled=4, late=1):
    log = [
        f"10:00:{n:02}.000 INFO Launcher - frame {100 + n} | build 0.1 style 1.0 layout 1.0 ms | "
        f"elements 125, built 0, resolved {restyled}, invalidated 1 | cascade 1.0 identity 0.1\n"
        for n in range(times)
    ]
    summary = f"frames: {10 * times} frame(s) painted, {late * times} late"
    return [*log, f"10:01:00.000 INFO Launcher - {summary}\n"]


class Totals(Case):
    def store(self, side, rules, log):
        report = json.dumps(self.report("-r", rules, stdin=log))
        for run in range(5):
            self.write(f"{side}/{run}.json", report)

    def regressions(self, rules, log, status):
        self.store("new", rules, log)
        unjudged = "--ignore", "audio-decode"  # the telemetry here has no histograms
        found = self.report("old", "new", *unjudged, command="compare", status=status)
        return {
            f"{row.get('rule') or row['interval']}.{row['measure']}": row["new"] / row["old"]
            for row in found["rows"]
            if row["result"] == "regression"
        }

    def check(self, rules, capture, tripled, grown, **added):
        """`tripled` triples the work in each occurrence, and so each of the values in `grown`."""
        self.store("old", rules, capture(5))
        self.assertEqual(self.regressions(rules, capture(15, **added), 0), {})
        found = self.regressions(rules, capture(5, **tripled), 1)
        self.assertEqual({key: round(by, 2) for key, by in found.items()}, dict.fromkeys(grown, 3))

    def test_init(self):
        rules = self.write("init.yaml", self.spwatch("init", "-", stdin=drops(5)).stdout)
        tripled = {"saves": 3, "bodies": 6, "timeouts": 3}
        grown = ["save-per-drop.each", "body-per-drop.each", "drop-count.share_timeout"]
        self.check(rules, drops, tripled, grown, imports=4)
        self.assertIn("  tick-count:", self.read(rules))
        self.assertNotIn("tick-per", self.read(rules))
        self.assertNotIn("per-session", self.read(rules))

    def test_init_gates_each_interval_that_encloses_a_name_and_passes_its_removal(self):
        rules = self.spwatch("init", "-", stdin=drops(5, imports=2)).stdout
        for log, expected in (drops(5, imports=2), (1, 9)), (drops(5, saves=0), (0, None)):
            report = self.report(rules=rules, stdin=log)
            each = {
                r["id"]: row["values"].get("each") for r in report["rules"] for row in r["rows"]
            }
            self.assertEqual((each["save-per-drop"], each.get("save-per-import")), expected)

    def test_init_takes_the_order_of_lines_within_one_millisecond(self):
        log = []
        for at in range(0, 500, 100):
            log += [line(at, "before"), line(at, "drop", "begin"), line(at, "first")]
            log += [line(at + 9, "last"), line(at + 9, "drop", "end"), line(at + 9, "after")]
        rules = self.spwatch("init", "-", stdin=log).stdout
        self.assertEqual(re.findall(r"(\w+)-per-drop:", rules), ["first", "last"])

    def test_apple_gates_no_total(self):
        self.store("old", "apple", drops(5))
        self.assertEqual(self.regressions("apple", drops(15, imports=4), 0), {})

    def test_lanework(self):
        tripled = dict.fromkeys(["updates", "retargets", "bodies", "saves", "timeouts"], 3)
        grown = ["work-per-update.updates", "work-per-update.retargets", "work-per-drag.each"]
        grown += ["work-per-release.each", "release-shares.timeout"]
        self.check("lanework", lanework, tripled, grown, callbacks=9, imports=4)

    def test_glimmer(self):
        grown = ["faults-per-1000-frames.drops", "faults-per-1000-frames.gaps"]
        tripled = {"drops": 3, "gaps": 3, "bad": 3}
        self.check("glimmer", glimmer, tripled, [*grown, "decode-shares.not_ok"])

    def test_glimmer_telemetry(self):
        grown = ["bookmark-rates.discards", "bookmark-rates.gaps", "audio-underruns.per_row"]
        self.check(
            "glimmer-telemetry", telemetry, {"discards": 3, "gaps": 3, "underruns": 3}, grown
        )

    def test_marver(self):
        tripled = dict.fromkeys(["moves", "broken", "errors", "timeouts"], 3)
        grown = ["fault-counts.moves_per_load", "fault-counts.errors_per_load"]
        grown += ["fault-counts.broken_share", "load-counts.timeout_share"]
        self.check("marver", marver, tripled, grown)

    def test_goldberry(self):
        grown = ["restyles.each", "late-frames.share"]
        self.check("goldberry", goldberry, {"restyled": 12, "late": 3}, grown)
