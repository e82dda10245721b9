"""The faults in the packs' faulty captures, and damage that could hide each of them.

A kind of damage takes a fault, its capture's lines and a random source, and gives new lines. It
does only what leaves a trace in the input, and gives None where it could leave none.

Damage in time takes a Stall and a random source instead, and gives lines and options.
"""
import re
from dataclasses import dataclass
from decimal import Decimal

import timed
from support import FIXTURES
from timed import MS, time_of

PLACEHOLDERS = ["<private>", "<decode: missing data>", "<mask.hash: 'q0Jv1Zr8mXk3TnB5aWc9dA=='>"]
STAMP = re.compile(r"(\d{4}-\d\d-\d\d )?\d\d:\d\d:\d\d\.\d+")
LOG_HEADER = re.compile(r"\d{4}-.*\] ")


def capture(pack, state):
    (path,) = FIXTURES.glob(f"packs/{pack}-{state}.*")
    return path.read_text().splitlines(keepends=True)


@dataclass(frozen=True)
class Fault:
    """`faulty` finds the lines that hold it. Group 1 of the other patterns is what the rule reads."""

    pack: str
    rule: str
    faulty: str
    name: str = ""
    key: str = ""
    value: str = ""
    in_ms: bool = False
    # The faulty lines end intervals, and the capture goes on for longer than any other took.
    ends: bool = False
    # The rule judges each record of the name by the key, so one without it is odd by itself.
    key_in_each: bool = False
    # A healthy capture may have no record of the name.
    optional: bool = False
    # The rule only warns of it.
    warns: bool = False
    # The fault is one interval: these find the line that begins it and the line that ends it.
    edges: tuple = ()

    def lines_in(self, lines):
        return [at for at, text in enumerate(lines) if re.search(self.faulty, text)]

    def options(self):
        """Its rule alone judges it, so that no other fault keeps the job red."""
        return ["-r", self.pack, "--only", self.rule, *["--fail-on=warn"] * self.warns]


def pair_field(key):
    return {"key": rf"\b({key})=", "value": rf"\b{key}=(\S+)"}


def json_field(key):
    return {"key": rf'"({key})":', "value": rf'"(?:{key})":("[^"]*"|\[.*?\]|[^,}}]+)'}


def prose_field(key):
    return {"key": rf"\b({key}) \d", "value": rf"\b{key} ([\d.]+)"}


DURATION_COLUMN = {"key": r"<mnemonic>(duration)<", "value": r"<duration id[^>]*>(\d+)"}
PAUSE = r"\] (drop-release-pause)"
TIMEOUT = ("0xba.*begin", "outcome=timeout")
STAGES = r"- (frame) \d+ \|"

# fmt: off
FAULTS = [
    Fault("apple", "hitch-ratio", "Potentially expensive", r'"(hitches)"', **DURATION_COLUMN),
    Fault("apple", "hangs", ">2500000000<", r'"(potential-hangs)"', **DURATION_COLUMN),
    Fault("glimmer", "decode-time", r"15\.737.*DecodeFrame", r"\] (DecodeFrame)",
          **pair_field("outcome"), ends=True, edges=(r"15\.725", r"15\.737.*DecodeFrame")),
    Fault("glimmer", "decode-time", r"15\.725.*DecodeFrame", r"\] (DecodeFrame)",
          **pair_field("idr")),
    Fault("glimmer", "enqueue-time", r"15\.7385", r"\] (EnqueueFrame)", ends=True,
          edges=(r"15\.737.*EnqueueFrame", r"15\.7385")),
    Fault("glimmer", "drops", "FrameDropped", r"\] (FrameDropped)", **pair_field("reason"),
          optional=True, warns=True),
    Fault("glimmer", "no-picture", r"12\.728.*DecodeFrame", r"\] (DecodeFrame)",
          **pair_field("outcome"), warns=True),
    Fault("glimmer", "connection-stages", "stage complete", r"stage (complete)",
          value=r"stage complete: (.*)", ends=True, warns=True,
          edges=("stage starting", "stage complete")),
    Fault("glimmer-telemetry", "present-latency", r'present_ms":30,',
          **json_field("output_to_present_ms"), in_ms=True, warns=True),
    Fault("glimmer-telemetry", "audio-decode", r'underrun_total":[1-9]',
          **json_field("audio_decode_schedule_count")),
    Fault("glimmer-telemetry", "audio-decode", r'underrun_total":[1-9]',
          **json_field("audio_decode_schedule_buckets")),
    Fault("glimmer-telemetry", "audio-underruns", r'underrun_total":[1-9]',
          **json_field("audio_render_underrun_total")),
    Fault("goldberry", "slow-frame", "26600us", r"- (frame) \d+x", key=r"px (in) ",
          value=r" in (\d+)us", warns=True),
    Fault("goldberry", "slow-cascade", r"frame 5 \|", STAGES, **prose_field("cascade"), in_ms=True,
          warns=True),
    Fault("goldberry", "restyles", r"frame 5 \|", STAGES, **prose_field("resolved")),
    Fault("goldberry", "late-frames", "290 late", r"- (frames):", key=r"\d (late)",
          value=r"(\d+) late"),
    Fault("lanework", "release-outcome", "outcome=timeout", PAUSE, **pair_field("outcome"),
          ends=True, key_in_each=True, edges=TIMEOUT),
    Fault("lanework", "still-frozen", "outcome=timeout", PAUSE, ends=True, warns=True,
          edges=TIMEOUT),
    Fault("lanework", "hitch-ratio-estimate", r"sinceLastMs=121\.", r"\] (drag-input-latency)",
          **pair_field("sinceLastMs"), in_ms=True, key_in_each=True, warns=True),
    Fault("marver", "load-outcome", '"board":"search"', r'"kind":"(load)"', **json_field("kind"),
          warns=True),
    Fault("marver", "moves", '"cause":"unknown"', r'"kind":"(move)"', **json_field("cause|late"),
          optional=True, warns=True),
    Fault("marver", "broken-frames", "never-ready", r'"kind":"(frame)"', **json_field("outcome")),
    Fault("marver", "gestures", '"over33ms":4', r'"kind":"(gesture)"', **json_field("over33ms"),
          key_in_each=True, warns=True),
]
# fmt: on


def rewrite(lines, places, pattern, change):
    """Changes group 1 of each match in the lines at `places`."""

    def changed(match):
        before = match.string[match.start() : match.start(1)]
        return before + change(match[1]) + match.string[match.end(1) : match.end()]

    return [
        re.sub(pattern, changed, text) if at in places else text for at, text in enumerate(lines)
    ]


def everywhere(lines):
    return range(len(lines))


def as_value(text, lines):
    """The text as the capture's format writes it."""
    if lines[0].startswith("{"):
        return f'"{text}"'
    if lines[0].startswith("<"):
        return text.replace("<", "&lt;").replace(">", "&gt;")
    return text


def new_name(random):
    return random.choice([lambda old: old[:-1], lambda old: old + "2", lambda old: "my_" + old])


def hide_a_value(fault, lines, random):
    if not fault.value:
        return None
    places = random.choice([fault.lines_in(lines), everywhere(lines)])
    placeholder = as_value(random.choice(PLACEHOLDERS), lines)
    return rewrite(lines, places, fault.value, lambda _: placeholder)


def rename_a_key(fault, lines, random):
    if not fault.key:
        return None
    few = fault.key_in_each and random.random() < 0.5
    return rewrite(
        lines, fault.lines_in(lines) if few else everywhere(lines), fault.key, new_name(random)
    )


def rename_a_name(fault, lines, random):
    """In every record, or in an end alone, whose begin then stays open."""
    if not fault.name or fault.optional:
        return None
    few = fault.ends and random.random() < 0.5
    return rewrite(
        lines, fault.lines_in(lines) if few else everywhere(lines), fault.name, new_name(random)
    )


def lose_an_end(fault, lines, random):
    if not fault.ends:
        return None
    lost = fault.lines_in(lines)
    return [text for at, text in enumerate(lines) if at not in lost]


def is_record(text):
    return text[0] in "{<" or STAMP.match(text)


def never_whole(text):
    """No start of the line that is shorter than this is a whole record."""
    if text[0] in "{<":
        return len(text.rstrip())
    return (LOG_HEADER.match(text) or STAMP.match(text)).end()


def end_of_reading(fault, text):
    """Where the last thing ends that the rule reads in this line."""
    if fault.name and not re.search(fault.name, text):
        return 0
    patterns = filter(None, (fault.name, fault.value))
    return max((match.end(1) for each in patterns for match in re.finditer(each, text)), default=0)


def cut_the_capture(fault, lines, random):
    """Inside the first faulty record or an earlier one: in its frame, or before the rule has read it."""
    first = fault.lines_in(lines)[0]
    records = [at for at in range(first + 1) if is_record(lines[at])]
    at = random.choice([first, random.choice(records)])
    limit = max(never_whole(lines[at]), end_of_reading(fault, lines[at]))
    return [*lines[:at], lines[at][: random.randrange(1, limit)]]


def cut_the_records(fault, lines, random):
    """The capture goes on after each. Less than a stamp could be a message's second line."""
    lines = list(lines)
    for at in fault.lines_in(lines):
        stamp = STAMP.match(lines[at])
        lengths = range(stamp.end() if stamp else 1, never_whole(lines[at]) - 1)
        if not lengths:
            return None  # any text may follow the stamp of a plain line
        lines[at] = lines[at][: random.choice(lengths)] + "\n"
    return lines


def glue_two_lines(fault, lines, random):
    """The first of them may have lost its tail too, as when two writers share a file."""
    lines = list(lines)
    shift = random.choice([-1, 0])
    for at in fault.lines_in(lines):
        first = at + shift
        if first + 1 < len(lines):
            lines[first] = lines[first][: random.choice([-1, -1, -4])]
    return lines


def spellings(number, in_ms):
    plain = f"{number:f}"
    yield from (f"+{plain}", f"0{plain}", f"{number:e}", f"{number:.3f}", f"{number:,}")
    yield f"{number:.3f}".replace(".", ",")
    yield from (f"{number:,}".replace(",", mark) for mark in "_' \u202f")
    if number == int(number):
        yield hex(int(number))
    if in_ms:
        yield from (f"{plain}ms", f"{plain} milliseconds")
        yield from (f"{number / 1000:f}{unit}" for unit in ("s", " s", " sec", " seconds"))
        yield from (f"{number * 1000:,.0f}{unit}" for unit in ("us", " µs"))


def respell_a_number(fault, lines, random):
    """The number stays the same, so the capture is as faulty as before."""

    def respelled(old):
        if not re.fullmatch(r"[\d.]+", old):
            return old
        others = [each for each in spellings(Decimal(old), fault.in_ms) if each != old]
        return as_value(others[choice % len(others)], lines)

    if not fault.value:
        return None
    choice = random.randrange(1000)
    return rewrite(lines, fault.lines_in(lines), fault.value, respelled)


@dataclass(frozen=True)
class Stall:
    """A capture that fails for one interval, which the lines at `begin` and `end` make."""

    lines: list
    begin: int
    end: int
    # A later run of the same app, in which nothing is wrong.
    healthy: list

    @classmethod
    def find(cls, lines, edges, healthy):
        begin, end = ([at for at, text in enumerate(lines) if re.search(e, text)] for e in edges)
        assert len(begin) == len(end) == 1, edges
        return cls(lines, *begin, *end, healthy)

    def cut_inside(self, random):
        return self.lines[: random.randint(self.begin + 1, self.end)]

    def moment_inside(self, random):
        return timed.between(time_of(self.lines[self.begin]), time_of(self.lines[self.end]), random)


def stall_of(fault):
    return Stall.find(capture(fault.pack, "faulty"), fault.edges, capture(fault.pack, "healthy"))


def random_stall(random):
    lines = timed.random_capture(random, faulty=True)
    spid = re.search(r"spid \w+,", next(text for text in lines if "timeout" in text))[0]
    edges = (spid + r".*begin\] drop", "timeout")
    return Stall.find(lines, edges, timed.random_capture(random, faulty=False))


def some_time(random):
    """From within --reorder to beyond --horizon."""
    return MS * random.randint(1, random.choice([50, 900, 5000, 90_000, 3_600_000]))


def later_run(lines, healthy, random):
    gap = some_time(random)
    return timed.shifted(
        timed.stamped(healthy), timed.last_time(lines) + gap - timed.first_time(healthy)
    )


def of_a_helper(lines):
    """Signposts only: a derived interval whose key lacks the pid is any process's to end."""
    return timed.as_process([text for text in lines if "[spid " in text], 99, "Helper")


def frozen(lines, healthy, random):
    """The app logs no more. Another process may, and the capture may be known to have gone on."""
    if random.random() < 0.5:
        lines = lines + of_a_helper(later_run(lines, healthy, random))
    if random.random() < 0.5:
        return lines, []
    # For longer than any interval that the capture's edge could have cut.
    end = timed.last_time(lines) + MS * random.randint(3000, 90_000)
    return timed.with_known_end(lines, end, random)


def freeze(stall, random):
    return frozen(stall.cut_inside(random), stall.healthy, random)


def kill_and_relaunch(stall, random):
    """However soon the capture is known to end, it was not its edge that cut the interval."""
    lines = stall.cut_inside(random)
    lines += timed.as_process(later_run(lines, stall.healthy, random), 99)
    if random.random() < 0.5:
        return lines, []
    return timed.with_known_end(lines, timed.last_time(lines) + MS, random)


def step_the_clock_back(stall, random):
    """It shows if the end is then before the begin, or records are later than --reorder allows.

    That takes two of them, or the end itself: one late record is no step.
    """
    before = stall.cut_inside(random)
    after = stall.lines[len(before) :]
    reversed_by = time_of(stall.lines[stall.end]) - time_of(stall.lines[stall.begin])
    witness = stall.lines[min(len(before) + 1, stall.end)]
    too_late_by = time_of(witness) - time_of(before[-1]) + 1000 * MS
    looks_healthy = reversed_by - MS * random.randint(1, 60)
    step = random.choice([reversed_by, too_late_by]) + some_time(random)
    if looks_healthy > too_late_by and random.random() < 0.5:
        step = looks_healthy
    lines = before + timed.shifted(after, -step)
    if random.random() < 0.5:
        return lines, []
    return lines, ["--span=1ms"]  # it is known to end at its last record


def period_through(lines, moment, random):
    """It starts at the moment, or ends there, or both starts and ends within a second of it."""
    kind = random.choice(["last", "start", "end", "both"])
    if kind == "last":
        return lines, [f"--last={max((timed.last_time(lines) - moment) // MS, 1)}ms"]
    lines, second = timed.on_a_second(lines, moment)
    if kind == "both":
        return lines, [f"--start={second}", f"--end={time_of(second) + 1000 * MS}"]
    return lines, [f"--{kind}={second}"]


def cut_a_period(stall, random):
    return period_through(stall.lines, stall.moment_inside(random), random)


def cut_a_period_from_a_freeze(stall, random):
    """The period holds only healthy records of another process, long after the app froze."""
    lines = stall.cut_inside(random)
    gap = MS * random.randint(3000, 90_000)
    later = timed.shifted(later_run(lines, stall.healthy, random), gap)
    lines += of_a_helper(later)
    moment = timed.between(timed.first_time(later), timed.last_time(later), random)
    return period_through(lines, moment, random)
