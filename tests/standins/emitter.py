#!/usr/bin/env python3
"""Stands in for the programs in tests/macos, and logs to the stand-in `log` that `relays`.

It takes the arguments of emitter.c, the count of flood.c, or `freeze` for freezer.c with the
watchdog. A stall or a freeze is the timeline's first step.
Settings: `flood_arrives` (100), how much of a flood is logged; and `flood_reports_loss` (true).
"""
from __future__ import annotations

import json
import sys
import time

from scripted_app import App


def stall(app: App) -> None:
    step = app.steps[0]
    app.note("app.start", repr(time.time()))
    app.log(step.interval, "begin")
    app.wait_until(time.time() + step.length / 1000)
    app.log(step.interval, "end", step.message)


def freeze(app: App) -> None:
    app.topic = "spwatch:watchdog"
    began = time.time()
    app.note("app.start", repr(began))
    app.wait_until(began + 0.25)
    app.log("hang", "begin", f"lateMs={(time.time() - began) * 1000:.0f}")
    app.wait_until(began + app.steps[0].length / 1000)
    app.log("hang", "end", "pausedMs=0")


def tick(app: App) -> None:
    print("ticking", flush=True)
    while app.wait_until(time.time() + 0.01):
        app.log("tick", message=f"at={time.time() * 1000:.0f}")


def flood(app: App) -> None:
    app.topic = app.topic.split(":")[0] + ":flood"
    for _ in range(app.settings.get("flood_arrives", 100)):
        app.log("flood")
    if app.settings.get("flood_reports_loss", True):
        lost = json.loads(app.signpost("", "event", "", 0, time.time()))
        with open(app.folder / "app.logged", "a") as logged:
            loss = {**lost, "eventType": "lossEvent", "lossCount": 63}
            print(json.dumps(loss), file=logged)


def main() -> None:
    app = App("emitter")
    if not sys.argv[1:]:
        stall(app)
    elif sys.argv[1] == "ticks":
        tick(app)
    elif sys.argv[1] == "freeze":
        freeze(app)
    elif sys.argv[1] == "last":
        app.log("farewell")
    else:
        flood(app)


if __name__ == "__main__":
    main()
