# Lanework: why the board freezes when a dragged card is let go.
#
#   spwatch live -r lanework
#   spwatch report -r lanework drag.ndjson App.trace
version: 1
input: {subsystem: dev.rzen.indie.Kanban, category: drag}

let:
  # The hitch bands below are Apple's, and the team's. These limits are ours.
  frame: 16.667ms       # --set frame=8.333ms on a 120 Hz display
  frozen: 1s
  long_pause: 250ms
  sample_drags: false   # see catch-it-early

  latency: if(base == "event", latencyMs)   # base=none carries -1: unknown, not fast
  # sinceLastMs starts afresh with each drag, so there it disagrees with the log's clock.
  # Splitting at idle gaps instead would take the worst stall for a pause between drags.
  starts_drag: prev(time) == nil OR sinceLastMs < 0 OR abs(time - prev(time) - sinceLastMs) > 50ms
  missed_frame: 1.5 * frame   # a shorter gap between callbacks is jitter, and drops no frame
  other_work: signpostName != nil AND NOT name IN {"drag-input-latency", "drop-updated", "retarget-cards", "drop-commit", "drop-release-pause"}
  hitch_ratio: sum(duration) / span() * 1000   # ms of hitch in each second
  hitch_band: if(hitch_ratio <= 10, "good", hitch_ratio <= 25, "warning", hitch_ratio <= 50, "critical", "severe")

intervals:
  drag:   # a cancelled one has no end, and is listed as restarted or open
    begin: name == "drag-input-latency" AND starts_drag
    end: name IN {"drop-commit", "drop-release-pause"} AND signpostType == "begin"

rules:
  catch-the-freeze:
    from: drop-release-pause
    at: begin
    sample: {duration: 3s, until: end}
  # `sample` takes up to two seconds to attach, and so misses a short freeze. With
  # --set sample_drags=true it is running before the release, but slows the drag.
  catch-it-early:
    from: drag
    where: sample_drags
    at: begin
    sample: 10s
  still-frozen:
    from: drop-release-pause
    optional: true
    at: begin + frozen   # a timer: a hung app logs nothing
    warn: true
  frozen-in-drag:   # these run on the main thread
    from: [drop-updated, retarget-cards, drop-commit]
    optional: true
    fail: pairing == "open" AND duration > frozen
  release-outcome:   # `cleared` is no fault
    from: drop-release-pause
    optional: true
    fail: outcome IN {"timeout", "superseded"}
    say: "release ended {outcome} after {duration}"
  release-time:   # a timeout always takes the same time, so it is left out
    from: drop-release-pause
    optional: true
    where: outcome == "echo"
    show: {echoes: count(), p50: p50(duration), p95: p95(duration)}
  slow-release:   # needs no trace; with one, long-pause says what the pause was spent on
    from: drop-release-pause
    optional: true
    warn: outcome == "echo" AND duration > long_pause
    say: "a release took {duration} to echo"
  release-shares:   # for `compare`
    from: drop-release-pause
    where: pairing == "paired"
    absent: pass
    show:
      timeout: count(outcome == "timeout") / count()
      superseded: count(outcome == "superseded") / count()
    regress: {timeout: up, superseded: up}
  work-counts:
    where: name != "drag-input-latency" AND signpostName != nil
    by: [name]
    absent: pass
    show: {n: count()}
  work-per-update:   # for `compare`, as are the next two. More callbacks are no fault.
    from: [drag-input-latency, drop-updated, retarget-cards]
    absent: pass
    show:
      updates: count(name == "drop-updated") / count(name == "drag-input-latency")
      retargets: count(name == "retarget-cards") / count(name == "drop-updated")
    regress: {updates: up, retargets: up}
  work-per-drag:
    during: drag
    optional: true
    unfinished: pass
    show:
      each: count(other_work) / count(name == "drag-input-latency" AND starts_drag)
    regress: {each: up}
  work-per-release:
    during: [drop-commit, drop-release-pause]
    optional: true
    absent: pass
    unfinished: pass
    show:
      each: count(other_work) / count(name == "drop-release-pause")
    regress: {each: up}
  every-pause-ends:   # the capture's edges cut pairs too: still-frozen has the last one
    from: drop-release-pause
    optional: true
    warn: pairing == "restarted" OR (pairing == "orphan" AND prev(pairing) != nil)
    say: "a pause lost its other half in mid-capture ({pairing})"
  updates-overlap:   # with the exclusive id, an overlap shows as a restart
    from: drop-updated
    optional: true
    where: pairing IN {"paired", "restarted"}
    warn: pairing == "restarted" OR start < (prev(time) ?? start)
    say: "two drop-updated intervals overlap, so two delegates saw one event"

  input-latency:
    from: drag-input-latency
    optional: true
    outside: [sampling]   # our own `sample` slows the app
    show:
      coverage: count(latency != nil) / count()
      p95: p95(latency) * 1ms
    need: coverage > 0
    warn: p95 > 2 * frame
    say: "input latency is {p95} at p95"
  input-latency-per-drag:   # one slow drag among many does not move the p95 above
    from: drag-input-latency
    optional: true
    where: latency != nil
    outside: [sampling]
    per: drag
    show: {p95: p95(latency) * 1ms}
    warn: count() > 0 AND p95 > 2 * frame
    say: "input latency in one drag is {p95} at p95"
  callback-cadence:   # all that base=none can tell; it is not latency
    from: drag-input-latency
    optional: true
    where: base == "none" AND NOT starts_drag
    outside: [sampling]
    show:
      callbacks: count()
      p95: p95(sinceLastMs) * 1ms

  hitch-ratio:
    from: hitch
    optional: true
    show:
      ratio: hitch_ratio
      band: hitch_band
      commit: sum(duration, side == "commit")
      render: sum(duration, side == "render")
    regress: {ratio: up}
    warn: ratio > 10
    fail: ratio > 25
    say: "{ratio} ms/s of hitches is {band}: {commit} in commit, {render} in render"
  hitch-ratio-per-drag:   # needs the trace's table of contents
    from: hitch
    optional: true
    per: drag
    show:
      ratio: hitch_ratio
      band: hitch_band
      commit: sum(duration, side == "commit")
      render: sum(duration, side == "render")
    need: per.pairing == "paired"
    warn: ratio > 10
    fail: ratio > 25
    say: "{ratio} ms/s of hitches in one drag is {band}: {commit} in commit, {render} in render"
  hitch-ratio-estimate:   # a resting mouse looks the same, so it never fails
    from: drag-input-latency
    optional: true
    where: NOT (starts_drag ?? false)
    outside: [sampling]
    per: drag
    show:
      ratio: if(count(sinceLastMs == nil) == 0, sum(sinceLastMs - frame, sinceLastMs > missed_frame) / sum(sinceLastMs * 1ms) * 1000)
      worst: max(sinceLastMs) * 1ms
    need: count() > 0   # a drag of one callback has no gaps
    warn: ratio > 10
    say: "late callbacks suggest about {ratio} ms/s of hitches in one drag; the worst gap was {worst}. A resting mouse looks the same"
  long-pause:   # needs a trace with SwiftUI's update groups
    from: swiftui-update-group
    optional: true
    per: drop-release-pause
    show:
      pause: per.duration ?? span()
      updating: covered()
      state: if(updating < 0.1 * span(), "waiting", updating > 0.5 * span(), "re-rendering", "mixed")
    warn: pause > long_pause
    say: "a pause of {pause} was {state}: SwiftUI updates covered {updating}"

stacks:   # an idle main thread is not a reload unless BoardLoader is seen at work
  write:  {thread: main, frames: [BoardWriter]}
  render: {thread: main, frames: [NSHostingView, "AG::Graph"]}
  reload: {thread: other, frames: [BoardLoader]}

tests:
  a smooth drag:
    log: |
      2026-03-02 14:00:00.000 Sp Lanework[7:1] [dev.rzen.indie.Kanban:drag] [spid excl, process, event] drag-input-latency: base=event latencyMs=4 sinceLastMs=0
      2026-03-02 14:00:00.016 Sp Lanework[7:1] [dev.rzen.indie.Kanban:drag] [spid excl, process, event] drag-input-latency: base=none latencyMs=-1 sinceLastMs=16
      2026-03-02 14:00:00.020 Sp Lanework[7:1] [dev.rzen.indie.Kanban:drag] [spid excl, process, begin] drop-release-pause
      2026-03-02 14:00:00.100 Sp Lanework[7:1] [dev.rzen.indie.Kanban:drag] [spid excl, process,   end] drop-release-pause: echo
    expect:
      release-outcome: pass
      still-frozen: pass
      input-latency: {verdict: pass, values: {coverage: 0.5, p95: 4}}
      hitch-ratio-estimate: {verdict: pass, values: {ratio: 0}}
      hitch-ratio: unknown
  a stall in the drag, then a timeout:
    log: |
      2026-03-02 14:00:00.000 Sp Lanework[7:1] [dev.rzen.indie.Kanban:drag] [spid 0x1, process, event] drag-input-latency: base=event latencyMs=60 sinceLastMs=-1
      2026-03-02 14:00:00.500 Sp Lanework[7:1] [dev.rzen.indie.Kanban:drag] [spid 0x1, process, event] drag-input-latency: base=none latencyMs=-1 sinceLastMs=500
      2026-03-02 14:00:00.510 Sp Lanework[7:1] [dev.rzen.indie.Kanban:drag] [spid 0x2, process, begin] drop-release-pause
      2026-03-02 14:00:02.350 Sp Lanework[7:1] [dev.rzen.indie.Kanban:drag] [spid 0x2, process,   end] drop-release-pause: outcome=timeout
    expect:
      release-outcome: fail
      still-frozen: warn
      input-latency: warn
      input-latency-per-drag: warn
      hitch-ratio-estimate: {verdict: warn, values: {ratio: 966.7}}
  a slow echo, after a drag that only jitters:
    log: |
      2026-03-02 14:00:00.000 Sp Lanework[7:1] [dev.rzen.indie.Kanban:drag] [spid excl, process, event] drag-input-latency: base=event latencyMs=4 sinceLastMs=0
      2026-03-02 14:00:00.015 Sp Lanework[7:1] [dev.rzen.indie.Kanban:drag] [spid excl, process, event] drag-input-latency: base=event latencyMs=4 sinceLastMs=15.3
      2026-03-02 14:00:00.033 Sp Lanework[7:1] [dev.rzen.indie.Kanban:drag] [spid excl, process, event] drag-input-latency: base=event latencyMs=4 sinceLastMs=18
      2026-03-02 14:00:00.040 Sp Lanework[7:1] [dev.rzen.indie.Kanban:drag] [spid excl, process, begin] drop-release-pause
      2026-03-02 14:00:00.990 Sp Lanework[7:1] [dev.rzen.indie.Kanban:drag] [spid excl, process,   end] drop-release-pause: outcome=echo
    expect:
      release-outcome: pass
      slow-release: warn
      hitch-ratio-estimate: {verdict: pass, values: {ratio: 0}}
