"""The one-pass engine against a slow model that has the whole log in hand, on seeded random logs."""
import json
import math
import random
from collections import Counter
from dataclasses import dataclass
from datetime import timezone

from support import EPOCH, Case, by_name, line, rule, values

RULES = """
intervals:
  phase: {begin: name == "tick" AND v > 7, end: name == "tick" AND v < 3}
  keyed: {begin: name == "tick" AND v == 5, end: name == "tick" AND v == 6, key: [k]}
  near: {around: name == "tick" AND v == 0, before: 300ms, after: 100ms}
let: {weight: v ?? duration}
rules:
"""
SHOW = "show: {n: count(), sum: sum(weight), p90: p90(weight), big: 'count(weight > 5)', span: span(), covered: covered()}"


@dataclass
class Item:
    name: str
    start: int
    end: int
    pid: int
    pairing: str = ""  # none for an event
    v: int = None
    k: int = None

    @property
    def weight(self):
        return (
            self.v
            if self.v is not None
            else self.end - self.start
            if self.pairing == "paired"
            else None
        )


def random_log(seed):
    chance, now, rows = random.Random(seed), 0, []
    for _ in range(300):
        now += chance.choice([0, 0, 1, 5, 40, 200])
        name = chance.choice(["a", "b", "tick", "tick"])
        edge = "event" if name == "tick" else chance.choice(["begin", "end"])
        rows.append(
            (
                now,
                name,
                edge,
                chance.choice([1, 2]),
                chance.choice([7, 8]),
                chance.randrange(10),
                chance.randrange(3),
            )
        )
    return rows


def text_of(rows):
    return [
        line(ms, name, edge, f"v={v} k={k}" * (name == "tick"), spid, pid)
        for ms, name, edge, spid, pid, v, k in rows
    ]


def items_of(rows):
    items, open_items = [], {}

    def begin(key, item):
        if key in open_items:
            open_items[key].pairing, open_items[key].end = "restarted", item.start
        open_items[key] = item
        items.append(item)

    def end(key, ms):
        item = open_items.pop(key, None)
        if item:
            item.pairing, item.end = "paired", ms
        return item

    last = rows[-1][0]
    for ms, name, edge, spid, pid, v, k in rows:
        if edge == "begin":
            begin((name, spid, pid), Item(name, ms, last, pid, "open"))
        elif edge == "end" and not end((name, spid, pid), ms):
            items.append(Item(name, ms, ms, pid, "orphan"))
        elif edge == "event":
            items.append(Item(name, ms, ms, pid, "", v, k))
            for derived, key, begins, ends in (
                ("phase", pid, v > 7, v < 3),
                ("keyed", k, v == 5, v == 6),
            ):
                if ends:
                    end((derived, key), ms)
                if begins:
                    begin((derived, key), Item(derived, ms, last, pid, "open", k=k))
            if v == 0:
                items.append(Item("near", ms - 300, ms + 100, pid, "paired"))
    return items


def belongs(item, span):
    return item is None or (item.k == span.k if span.name == "keyed" else item.pid == span.pid)


def milliseconds(items):
    return {ms for item in items for ms in range(item.start, item.end)}


def expected_rows(rows, items, source, per, during, outside):
    def spans(name):
        return [item for item in items if item.name == name and item.pairing != "orphan"]

    whole = set(range(rows[0][0], rows[-1][0]))
    kept = [
        r
        for r in items
        if r.name == source
        and not any(belongs(r, x) and r.start < x.end and r.end > x.start for x in spans(outside))
    ]
    chosen = [
        r
        for r in kept
        if not during or any(belongs(r, x) and x.start <= r.start <= x.end for x in spans(during))
    ]
    for frame in spans(per) if per else [None]:
        region = whole & milliseconds([frame]) if frame else set(whole)
        if during:
            region &= milliseconds(x for x in spans(during) if belongs(frame, x))
        region -= milliseconds(x for x in spans(outside) if belongs(frame, x))
        inside = [
            r
            for r in chosen
            if not frame or (belongs(r, frame) and frame.start <= r.start <= frame.end)
        ]
        weights = sorted(r.weight for r in inside if r.weight is not None)
        yield {
            "n": len(inside),
            "sum": sum(weights),
            "p90": weights[math.ceil(len(weights) * 9 / 10) - 1] if weights else None,
            "big": sum(weight > 5 for weight in weights)
            + sum(r.pairing == "open" and r.end - r.start > 5 for r in inside),
            "span": len(region),
            "covered": len(
                region & milliseconds(r for r in kept if not frame or belongs(r, frame))
            ),
        }


def in_any_order(rows):
    return Counter(json.dumps(row, sort_keys=True) for row in rows)


class Model(Case):
    def test_joins_and_aggregates(self):
        shapes = [
            (source, per, during, outside)
            for source in ("tick", "a")
            for per in (None, "b", "phase", "near")
            for during in (None, "phase", "near")
            for outside in (None, "b", "near")
        ]
        shapes += [
            ("tick", "keyed", None, None),
            ("tick", None, "keyed", "phase"),
            ("tick", None, None, "keyed"),
        ]
        rules = RULES
        for number, shape in enumerate(shapes):
            keys = "".join(
                f"{key}: {name}, "
                for key, name in zip(("from", "per", "during", "outside"), shape)
                if name
            )
            rules += f"  r{number}: {{{keys}{SHOW}}}\n"
        for seed in range(8):
            rows = random_log(seed)
            items = items_of(rows)
            # The short horizon makes the engine forget and settle many times in mid-log.
            reports = [
                self.report("--horizon", horizon, rules=rules, stdin=text_of(rows))
                for horizon in ("60s", "500ms")
            ]
            for number, shape in enumerate(shapes):
                expected = in_any_order(expected_rows(rows, items, *shape))
                for report in reports:
                    self.assertEqual(
                        in_any_order(values(report, f"r{number}")), expected, (seed, shape)
                    )

    def test_windows_groups_timers_and_counters(self):
        rules = (
            RULES
            + """
  windows: {from: tick, per: 500ms, show: {start: per.start, n: count()}}
  groups: {from: tick, by: [pid, k], show: {first: first(v), last: last(v), mean: mean(v), rises: 'count(v > prev(v))', gain: increase(v)}}
  timer: {from: a, at: begin + 300ms, fail: true}
"""
        )
        origin = EPOCH.replace(tzinfo=timezone.utc).timestamp() * 1000
        for seed in range(8, 20):
            rows = random_log(seed)
            items = items_of(rows)
            report = self.report(rules=rules, stdin=text_of(rows))
            ticks = [item for item in items if item.name == "tick"]
            counts = Counter(tick.start // 500 for tick in ticks)
            windows = [
                n for n in range(rows[-1][0] // 500 + 1) if counts[n] or n * 500 < rows[-1][0]
            ]
            self.assertEqual(
                values(report, "windows"),
                [{"start": origin + n * 500, "n": counts[n]} for n in windows],
                seed,
            )

            for row in rule(report, "groups")["rows"]:
                own = [tick for tick in ticks if tick.pid == row["by"]["pid"]]
                steps = [b.v - a.v for a, b in zip(own, own[1:]) if str(b.k) == row["by"]["k"]]
                seen = [tick.v for tick in own if str(tick.k) == row["by"]["k"]]
                self.assertAlmostEqual(row["values"].pop("mean"), sum(seen) / len(seen))
                self.assertEqual(
                    row["values"],
                    {
                        "first": seen[0],
                        "last": seen[-1],
                        "rises": sum(step > 0 for step in steps),
                        "gain": sum(max(step, 0) for step in steps),
                    },
                )
            self.assertEqual(len(rule(report, "groups")["rows"]), 6)

            early = {"paired": "pass", "open": "warn", "restarted": "unknown"}
            verdicts = Counter(
                early[a.pairing] if a.end - a.start < 300 + (a.pairing == "paired") else "fail"
                for a in items
                if a.name == "a" and a.pairing != "orphan"
            )
            self.assertEqual(+Counter(rule(report, "timer")["counts"]), verdicts, seed)

    def test_every_begin_and_end_is_accounted_for_exactly_once(self):
        for seed in range(20, 35):
            rows = random_log(seed)
            found = by_name(self.report(stdin=text_of(rows))["intervals"])
            edges = Counter((name, edge) for _, name, edge, *_ in rows)
            for name in "ab":
                self.assertEqual(
                    sum(found[name][key] for key in ("count", "open", "restarted", "evicted")),
                    edges[name, "begin"],
                )
                self.assertEqual(found[name]["count"] + found[name]["orphan"], edges[name, "end"])

    def test_live_and_report_agree(self):
        rules = (
            RULES
            + f"  a: {{from: tick, per: b, outside: near, {SHOW}, warn: n > 3}}\n  b: {{from: a, at: begin + 300ms, fail: true}}\n"
        )
        for seed in range(35, 41):
            chance, rows = random.Random(seed), random_log(seed)
            text = text_of(sorted(rows, key=lambda row: row[0] + chance.uniform(0, 1200)))
            live, report = (
                self.report(rules=rules, stdin=text, command=command)
                for command in ("live", "report")
            )
            # After a silence, live knows that the capture went on; a loaded machine can look like one.
            for each in (live, report):
                timer = each["rules"].pop()["counts"]
                each["timers"] = (timer["pass"], timer["unknown"], timer["warn"] + timer["fail"])
            self.assertEqual(live, report, seed)
