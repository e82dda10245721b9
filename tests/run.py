#!/usr/bin/env python3
"""Runs the unit tests, the transcripts and the tests in tests/cli.

    tests/run.py BUILD_FOLDER [WORD...]     only tests whose names have one of the words

SPWATCH_CAPTURES names a folder of real captures; SPWATCH_EMULATOR a program that runs the binaries.
"""
from __future__ import annotations

import os
import subprocess
import sys
import unittest
from collections.abc import Iterator
from pathlib import Path

TESTS = Path(__file__).resolve().parent


def cases(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for item in suite:
        yield from cases(item) if isinstance(item, unittest.TestSuite) else [item]


def run_unit_tests(build: Path) -> tuple[int, int]:
    command = [*os.environ.get("SPWATCH_EMULATOR", "").split(), str(build / "unit-tests")]
    done = subprocess.run(
        command, env={**os.environ, "CMOCKA_MESSAGE_OUTPUT": "TAP"}, capture_output=True, text=True
    )
    lines = done.stdout.splitlines()
    failed = sum(line.startswith("not ok") for line in lines) or int(done.returncode != 0)
    if failed:
        print(done.stdout, done.stderr)
    return sum(line.startswith("ok") for line in lines), failed


def main() -> int:
    build, words = Path(sys.argv[1]).resolve(), sys.argv[2:]
    os.environ["SPWATCH_BUILD"] = str(build)
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(TESTS.parent / "fixtures"))
    found = cases(unittest.defaultTestLoader.discover(str(TESTS / "cli")))
    chosen = [case for case in found if not words or any(word in case.id() for word in words)]
    result = unittest.TextTestRunner(stream=sys.stdout).run(unittest.TestSuite(chosen))
    for reason in sorted({reason for _, reason in result.skipped}):
        print(f"skipped: {reason}")
    # A failed subtest stands for its test.
    broken = {getattr(case, "test_case", case).id() for case, _ in result.failures + result.errors}
    passed, failed = (0, 0) if words else run_unit_tests(build)
    passed += result.testsRun - len(broken) - len(result.skipped)
    failed += len(broken)
    print(f"{passed} passed, {failed} failed")
    return int(failed > 0 or not passed)


if __name__ == "__main__":
    sys.exit(main())
