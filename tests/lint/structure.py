#!/usr/bin/env python3
"""Checks the shape of the code, from its sources and from the objects of a plain build.

    tests/lint/structure.py BUILD_FOLDER

Includes point down the layers, no files need each other, and there is no mutable global.
"""
from __future__ import annotations

import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

ROOT = Path(__file__).resolve().parents[2]
# A file includes only from its own folder and those after it. A new folder needs a place here.
LAYERS = [
    "cli",
    "live",
    "report/formats",
    "report/document",
    "report/compare",
    "report/export",
    "report/page",
    "report",
    "triggers",
    "apple",
    "driver",
    "rules/load",
    "rules/engine",
    "rules/packs",
    "analyzer/pipeline",
    "analyzer/explain",
    "analyzer/stats",
    "analyzer/expr",
    "analyzer/import",
    "analyzer/import/log",
    "analyzer/import/xctrace",
    "analyzer/import/stacks",
    "analyzer/import/generic",
    "analyzer/model",
    "analyzer/base",
]
# Its code runs in the user's app. spwatch holds only the text.
NOT_COMPILED = ROOT / "apple/watchdog"
# A signal handler has no other way to be heard.
MAY_HAVE_GLOBALS = "cli/signals.c"
INCLUDE = re.compile(r'\s*#\s*include\s*"([^"]+)"')
WRITABLE_SECTION = re.compile(r"\.[lst]?(data|bss)\b|\*COM\*")
# Constants that hold addresses, which only the loader writes.
RELOCATED_SECTION = ".data.rel.ro"
# What the C++ compiler and the libraries' headers put in every object that uses them.
FOREIGN_SYMBOL = re.compile(r"(guard variable for )?(simdjson|std|__gnu_cxx)::|DW\.ref\.")


@dataclass(frozen=True)
class Symbol:
    name: str
    kind: str  # nm's letter
    section: str

    def is_needed(self) -> bool:
        return self.kind == "U"

    def is_offered(self) -> bool:
        """Weak symbols are left out: each object that uses one has its own copy."""
        return self.kind in ("T", "D", "B", "R", "C")

    def is_mutable(self) -> bool:
        is_writable = WRITABLE_SECTION.match(self.section) is not None
        return is_writable and not self.section.startswith(RELOCATED_SECTION)


def find_sources(*suffixes: str) -> list[str]:
    tops = {layer.split("/")[0] for layer in LAYERS}
    paths = [path for top in tops for path in (ROOT / top).rglob("*") if path.suffix in suffixes]
    return sorted(
        path.relative_to(ROOT).as_posix() for path in paths if path.parent != NOT_COMPILED
    )


def folder_of(path: str) -> str:
    return str(PurePosixPath(path).parent)


def check_layers(source: str) -> Iterator[str]:
    folder = folder_of(source)
    if folder not in LAYERS:
        yield f"{source}: {folder}/ is not one of the layers"
        return
    allowed = LAYERS[LAYERS.index(folder) :]
    for number, text in enumerate((ROOT / source).read_text().splitlines(), 1):
        found = INCLUDE.match(text)
        if found and folder_of(found[1]) not in allowed:
            yield f"{source}:{number}: includes {found[1]}, which is not in or after {folder}/"


def read_symbols(path: Path) -> list[Symbol]:
    command = ["nm", "--format=sysv", "--demangle", str(path)]
    listing = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    symbols = []
    for text in listing.splitlines():
        # Name, value, class, type, size, line and section. The name of an operator may hold a bar.
        columns = [column.strip() for column in text.rsplit("|", 6)]
        if len(columns) == 7:
            symbols.append(Symbol(name=columns[0], kind=columns[2], section=columns[6]))
    return symbols


def find_needs(objects: dict[str, list[Symbol]]) -> dict[str, dict[str, str]]:
    """For each source, the others that it needs, with one symbol to show why."""
    homes = {
        symbol.name: source
        for source, symbols in objects.items()
        for symbol in symbols
        if symbol.is_offered()
    }
    return {
        source: {homes[s.name]: s.name for s in symbols if s.is_needed() and s.name in homes}
        for source, symbols in objects.items()
    }


def shortest_cycle(needs: dict[str, dict[str, str]], start: str) -> list[str]:
    """The files from `start` round to the last one that needs it; empty if there is no way back."""
    paths = [[start]]
    seen = {start}
    while paths:
        path = paths.pop(0)
        for other in needs[path[-1]]:
            if other == start:
                return path
            if other not in seen:
                seen.add(other)
                paths.append([*path, other])
    return []


def check_cycles(objects: dict[str, list[Symbol]]) -> Iterator[str]:
    needs = find_needs(objects)
    reported: set[str] = set()
    for source in objects:
        cycle = [] if source in reported else shortest_cycle(needs, source)
        if cycle:
            reported.update(cycle)
            steps = zip(cycle, [*cycle[1:], source])
            chain = ", which needs ".join(f"{b} ({needs[a][b]})" for a, b in steps)
            yield f"{source}: needs {chain}"


def check_globals(objects: dict[str, list[Symbol]]) -> Iterator[str]:
    for source, symbols in objects.items():
        for symbol in symbols:
            is_excused = source == MAY_HAVE_GLOBALS or FOREIGN_SYMBOL.match(symbol.name)
            if symbol.is_mutable() and not is_excused:
                yield f"{source}: {symbol.name} is a mutable global; make it const, or pass it in"


def main() -> int:
    if len(sys.argv) != 2:
        print(__doc__, file=sys.stderr)
        return 2
    build = Path(sys.argv[1])
    objects = {}
    for source in find_sources(".c", ".cpp"):
        path = (build / source).with_suffix(".o")
        if not path.exists():
            print(f"{path} is missing; build first", file=sys.stderr)
            return 2
        objects[source] = read_symbols(path)
    problems = [
        text for source in find_sources(".c", ".cpp", ".h") for text in check_layers(source)
    ]
    problems += check_cycles(objects)
    problems += check_globals(objects)
    for problem in problems:
        print(problem)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
