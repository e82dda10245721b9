"""Captures as things that happen in time: their stamps, their open intervals, and random ones."""
import re
from datetime import datetime, timedelta, timezone

from support import EPOCH, line

MS = timedelta(milliseconds=1)
UNIX = datetime(1970, 1, 1)
DATED = re.compile(
    r'(?:^|(?<="ts":"))(\d{4}-\d\d-\d\d)([ T])(\d\d:\d\d:\d\d)(\.\d+)?([+-]\d{4}|Z)?'
)
UNDATED = re.compile(r"^\d\d:\d\d:\d\d\.\d{3}")
COUNTED = re.compile(r'(?<="ts":)\d+')
PID = re.compile(r"(?<=\w\[)\d+(?=:)|(?<= )\d+(?= +0    )")
PROCESS = re.compile(r"\w+(?=\[\d+:)|\w+(?=: \[)")
EDGE = re.compile(r"\[spid (\w+), \w+, +(begin|end)\](?: \w+: \[\S+\])? ([\w-]+)")
LOAD = re.compile(r'"page":"(\w+)","load":"(\w+)".*"kind":"(load|settled)"')

# Each fails a drop of 150 ms or more that timed out, among under 20 healthy ones.
GATES = {
    "each": "fail: duration > 100ms",
    "max": "fail: max(duration) > 100ms",
    "p95": "fail: p95(duration) > 100ms",
    "outcome": 'fail: outcome != "ok"',
    "timer": "at: begin + 100ms, fail: true",
}


def gate_file(*names):
    return "rules:\n" + "".join(f"  {name}: {{from: drop, {GATES[name]}}}\n" for name in names)


def time_of(text):
    """In UTC, which is the tests' zone. None for a line that has no wall-clock stamp."""
    if found := DATED.search(text):
        day, _, clock, fraction, zone = found.groups()
        stamp = f"{day} {clock}{fraction or '.0'}{zone or 'Z'}"
        local = datetime.strptime(stamp, "%Y-%m-%d %H:%M:%S.%f%z")
        return local.astimezone(timezone.utc).replace(tzinfo=None)
    if found := UNDATED.search(text):
        return datetime.combine(EPOCH, datetime.strptime(found[0], "%H:%M:%S.%f").time())
    if found := COUNTED.search(text):
        return UNIX + int(found[0]) * MS
    return None


def stamped(lines):
    return [text for text in lines if time_of(text)]


def first_time(lines):
    return next(filter(None, map(time_of, lines)))


def last_time(lines):
    return max(filter(None, map(time_of, lines)))


def shifted(lines, by):
    """By whole milliseconds, rounded down, so that no length changes in any style."""
    by = by // MS * MS

    def dated(found):
        day, between, clock, fraction, zone = found.groups("")
        new = datetime.fromisoformat(f"{day} {clock}{fraction}") + by
        return new.isoformat(between, "microseconds")[: 19 + (len(fraction) or 4)] + zone

    def undated(found):
        return f"{time_of(found[0]) + by:%H:%M:%S.%f}"[:-3]

    def counted(found):
        return str(int(found[0]) + by // MS)

    return [COUNTED.sub(counted, UNDATED.sub(undated, DATED.sub(dated, text))) for text in lines]


def on_a_second(lines, moment):
    """The lines, moved to put the moment on a whole second, and that second as an option's value."""
    second = moment.replace(microsecond=0) + timedelta(seconds=1)
    return shifted(lines, second - moment), str(second)


def between(first, last, random):
    """A whole millisecond after `first`, and before `last` if there is room for one."""
    return first + MS * random.randint(1, max((last - first) // MS - 1, 1))


def with_known_end(lines, end, random):
    """The lines, and one of the two options that give a file its end."""
    if random.random() < 0.5:
        return lines, [f"--span={(end - first_time(lines)) // MS}ms"]
    lines, second = on_a_second(lines, end)
    return lines, [f"--end={second}"]


def as_process(lines, pid, name=None):
    lines = [PID.sub(str(pid), text, 1) for text in lines]
    return [PROCESS.sub(name, text, 1) for text in lines] if name else lines


def open_after(lines):
    """For each line, the names of the intervals that are then open, and of those that have ended."""
    opened, ended = set(), set()
    for text in lines:
        if found := EDGE.search(text):
            key, begins = (found[3], found[1]), found[2] == "begin"
        elif found := LOAD.search(text):
            key, begins = ("board-load", found[1], found[2]), found[3] == "load"
        if found and begins:
            opened.add(key)
        elif found:
            opened.discard(key)
            ended.add(key[0])
        yield {key[0] for key in opened}, set(ended)


def random_capture(random, faulty):
    """Drops of up to 60 ms, which may overlap, among other records. One that is faulty is longer."""
    count = random.randint(2, 12)
    slow = random.randrange(count) if faulty else None
    lines, ms = [], 0
    for number in range(count):
        length, outcome = random.randint(5, 60), "ok"
        if number == slow:
            length = random.randint(150, random.choice([900, 5000, 90_000]))
            outcome = "timeout"
        spid = number + 1
        lines.append(line(ms, "drop", "begin", spid=spid))
        if random.random() < 0.5:
            lines.append(line(ms + 1, "layout", "begin", spid=spid))
            lines.append(line(ms + random.randint(2, length - 1), "layout", "end", spid=spid))
        lines += [line(ms + random.randrange(length), "tick") for _ in range(random.randrange(4))]
        lines.append(line(ms + length, "drop", "end", f"outcome={outcome}", spid=spid))
        ms += random.choice([random.randint(1, length), length + random.randint(1, 3000)])
    return sorted(lines, key=time_of)
