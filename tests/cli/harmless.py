"""Changes that leave a healthy capture healthy.

Each takes a pack's name, its capture's lines and a random source, and gives new lines, or None
where it does not apply.
"""
import json
import re

from damage import PLACEHOLDERS, as_value, capture, everywhere, rewrite

# Group 1 is text that no rule reads.
UNREAD = {
    "apple": r"<start-time id=\S+ fmt=\"([^\"]*)",
    "glimmer": r"(?:host|bytes)=(\S+)",
    "glimmer-telemetry": r'"(?:rtp|type)":([^,]+)',
    "goldberry": r"(?:damage|identity|draw|paint mean) ([\d.]+)",
    "lanework": r"(?:retarget-cards|drop-updated|drop-commit)()$",
    "marver": r'"(?:v|dh|ms)":(\d+)',
}
FOREIGN_TEXT = ["Zoë", "Zoe\u0308", "Дану", "酬据", "넌빔", "👩\u200d💻", "22\u00a0℃", "it’s—so"]


def healthy(pack):
    """Marver's is given twice, as two pages, so that an edge leaves one load whole."""
    lines = capture(pack, "healthy")
    if pack != "marver":
        return lines
    later = rewrite(lines, everywhere(lines), r'"ts":(\d+)', lambda ts: str(int(ts) + 3000))
    return lines + [text.replace("1e10", "1e11") for text in later]


def is_json(lines):
    return lines[0].startswith("{")


def with_objects(lines, change):
    if not is_json(lines):
        return None
    return [json.dumps(change(json.loads(text))) + "\n" for text in lines]


def with_numbers(lines, spell):
    return with_objects(
        lines,
        lambda row: {key: spell(old) if type(old) is int else old for key, old in row.items()},
    )


def with_line_ends(lines, end):
    return [text[:-1] + end() for text in lines]


def with_line(lines, random, new):
    at = random.randint(1, len(lines))
    return [*lines[:at], new, *lines[at:]]


# fmt: off
SAVED_FORMS = {
    "as it is": lambda lines, _: lines,
    "crlf": lambda lines, _: with_line_ends(lines, lambda: "\r\n"),
    "mixed line ends": lambda lines, random: with_line_ends(lines, lambda: random.choice(["\n", "\r\n"])),
    "trailing spaces": lambda lines, _: with_line_ends(lines, lambda: " \n"),
    "no final newline": lambda lines, _: [*lines[:-1], lines[-1][:-1]],
    "blank lines at the end": lambda lines, _: [*lines, "\n\n"],
    "a line of spaces": lambda lines, random: with_line(lines, random, "   \n"),
    "a byte order mark": lambda lines, _: ["\ufeff", *lines],
    "colours": lambda lines, _: None if lines[0][0] == "<" else [f"\x1b[32m{text[:-1]}\x1b[0m\n" for text in lines],
    "a code fence": lambda lines, _: ["```json\n", *lines, "```\n"] if is_json(lines) else None,
    "a comment": lambda lines, _: ["// one run\n", *lines] if is_json(lines) else None,
    "an array": lambda lines, _: ["[\n", ",".join(lines), "]\n"] if is_json(lines) else None,
    "keys in reverse": lambda lines, _: with_objects(lines, lambda row: dict(reversed(row.items()))),
    "one more key": lambda lines, _: with_objects(lines, lambda row: {**row, "note": "new"}),
    "whole numbers with a point": lambda lines, _: with_numbers(lines, float),
    "numbers as text": lambda lines, _: with_numbers(lines, str),
}
# fmt: on


def with_unread_text(pack, lines, random, text):
    places = random.sample(everywhere(lines), len(lines) // 2)
    value = as_value(text, lines)
    return rewrite(lines, places, UNREAD[pack], lambda old: value if old else f": card={value}")


def write_unread_text_in_other_scripts(pack, lines, random):
    return with_unread_text(pack, lines, random, random.choice(FOREIGN_TEXT))


def hide_unread_text(pack, lines, random):
    return with_unread_text(pack, lines, random, random.choice(PLACEHOLDERS))


def add_a_private_record(pack, lines, random):
    """It has the stamp of its neighbour, and a name that no rule reads."""
    at = random.randrange(2, len(lines))
    hidden = random.choice(PLACEHOLDERS)
    if is_json(lines):
        row = json.loads(lines[at])
        stamp = {key: row[key] for key in ("ts", "t_ms", "t_present_ms") if key in row}
        new = json.dumps({**stamp, "kind": "sign-in", "event": "sign-in", "user": hidden})
    elif pack == "apple":
        return None
    elif pack == "goldberry":
        new = f"{lines[at].split()[0]} INFO Launcher - signed in as {hidden}"
    else:
        header = re.sub(r"\[spid [^]]*\] ", "", lines[at][: lines[at].rindex("] ") + 2])
        header = header.replace("Signpost", "Default ").replace(" Sp ", " Df ")
        new = f"{header}signed in as {hidden}"
    return [*lines[:at], new + "\n", *lines[at:]]


# How many lines each edge may lose while every rule keeps something to judge. An export is a
# document, so it has no such edges. The telemetry keeps its bookmark, the only record that joins
# its two clocks.
SPARE_AT_START = {
    "glimmer": 60,
    "glimmer-telemetry": 8,
    "goldberry": 6,
    "lanework": 160,
    "marver": 6,
}
SPARE_AT_END = {
    "glimmer": 60,
    "glimmer-telemetry": 12,
    "goldberry": 6,
    "lanework": 154,
    "marver": 7,
}


def start_late(pack, lines, random):
    if pack not in SPARE_AT_START:
        return None
    return lines[random.randint(1, SPARE_AT_START[pack]) :]


def stop_early(pack, lines, random):
    if pack not in SPARE_AT_END:
        return None
    return lines[: -random.randint(1, SPARE_AT_END[pack])]
