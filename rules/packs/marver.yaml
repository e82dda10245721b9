# Marver: how each board load ended, what moved, and which frames were slow.
#
#   spwatch live -r marver design/.local/perf/page.jsonl
#
# To compare runs, label each with its cohort. compare's default tolerance is the team's 10 %.
#
#   spwatch report -r marver page.jsonl --label board=main --label chrome=156 -o old.json
#   spwatch compare old.json new.json
version: 1
input:
  name: kind
  time: ts
  unique: [page, seq]   # a send that is tried again lands twice

let:
  slow_frames: 0   # over 33 ms, in one gesture. The 33 is the team's; allowing none is ours.

  state: if(pairing == "paired", outcome, "open")

intervals:
  board-load:
    begin: name == "load"
    end: name IN {"settled", "cut"}
    key: [page, load]
    outcome: if(name == "cut", reason, "settled")

rules:
  load-outcome:   # which cuts fail is our choice: the others are the user's own doing
    from: board-load
    optional: true
    fail: state IN {"timeout", "error"}
    warn: state != "settled"
    say: "{board} did not settle: {state}"
  loads:
    from: board-load
    optional: true
    by: [board, state]
    show: {n: count(), p50: p50(duration), max: max(duration)}
  load-counts:   # for `compare`
    from: board-load
    absent: pass
    show:
      loads: count()
      timeout_share: count(state == "timeout") / loads
      error_share: count(state == "error") / loads
    regress: {timeout_share: up, error_share: up}
  load-steps:   # as `marver perf --loads` prints them: each is the time since the request
    from: [load, commit, settled, cut]
    absent: pass
    by: [page, load]
    show:
      board: first(board)
      committed: first(ms, name == "commit") * 1ms
      visible_ready: first(visibleReadyMs, name == "settled") * 1ms
      all_ready: first(allReadyMs, name == "settled") * 1ms
      # From the mount if nothing moved. A load that was cut was never still.
      still_from: if(count(name == "settled") > 0, (first(lastMove) * 1ms) ?? committed)
      settled: first(ms, name == "settled") * 1ms
  moves:   # a move belongs to its load by id, however long after it comes
    from: [load, move, settled]
    optional: true
    by: [page, load]
    show:
      board: first(board)
      late: count(late ?? false)
      unexplained: count(name == "move" AND (cause ?? "unknown") == "unknown")
    # After a cut, a late move is only the board still loading.
    warn: unexplained > 0 OR (late > 0 AND count(name == "settled") > 0)
    say: "{board}: {late} late and {unexplained} unexplained moves"
  broken-frames:
    from: frame
    optional: true
    where: outcome IN {"missing", "error", "never-ready"}
    fail: true
    say: "{frame} is broken: {outcome}"
  fault-counts:   # for `compare`
    from: [load, move, frame, error]
    absent: pass
    show:
      moves: count(name == "move" AND (cause ?? "unknown") != "drag")
      broken_frames: count(name == "frame" AND outcome IN {"missing", "error", "never-ready"})
      errors: count(name == "error")
      moves_per_load: moves / count(name == "load")
      broken_share: broken_frames / count(name == "frame")
      errors_per_load: errors / count(name == "load")
    regress: {moves_per_load: up, broken_share: up, errors_per_load: up}
  slowest-frames:   # of those that finished
    from: frame
    optional: true
    where: outcome IN {"settled", "ready"}
    by: [page, load]
    show:
      slowest: top(5, (settled ?? ready) * 1ms, frame)
  gestures:   # null means that no frame was timed: unknown, not smooth
    from: gesture
    optional: true
    warn: over33ms > slow_frames
    say: "a {type} had {over33ms} frames over 33 ms"
  dropped:
    from: dropped
    absent: pass
    incomplete: true
    say: "the page dropped {n} records"

tests:
  a load that settles:
    log: |
      {"page":"00e1","load":"1e10","seq":1,"ts":1772456400000,"kind":"load","board":"checkout"}
      {"page":"00e1","load":"1e10","seq":2,"ts":1772456400030,"kind":"commit","ms":30}
      {"page":"00e1","load":"1e10","seq":3,"ts":1772456400200,"kind":"frame","frame":"brief","ready":180,"outcome":"ready"}
      {"page":"00e1","load":"1e10","seq":4,"ts":1772456400400,"kind":"frame","frame":"risks","ready":150,"settled":390,"outcome":"settled"}
      {"page":"00e1","load":"1e10","seq":4,"ts":1772456400400,"kind":"frame","frame":"risks","ready":150,"settled":390,"outcome":"settled"}
      {"page":"00e1","load":"1e10","seq":5,"ts":1772456401400,"kind":"settled","ms":1400,"lastMove":400,"visibleReadyMs":150,"allReadyMs":180}
      {"page":"00e1","load":"1e10","seq":6,"ts":1772456402000,"kind":"gesture","type":"pan","over33ms":null}
    expect:
      load-outcome: pass
      loads: {values: {state: settled, max: 1.4s}}
      load-steps: {values: {committed: 30, visible_ready: 150, all_ready: 180, still_from: 400}}
      moves: pass
      broken-frames: pass
      slowest-frames: {values: {slowest: "risks 390, brief 180"}}
      gestures: unknown
  a late move, a broken frame and a timeout:
    log: |
      {"page":"00e1","load":"1e10","seq":1,"ts":1772456400000,"kind":"load","board":"checkout"}
      {"page":"00e1","load":"1e10","seq":2,"ts":1772456400900,"kind":"frame","frame":"flows","outcome":"never-ready"}
      {"page":"00e1","load":"1e10","seq":3,"ts":1772456401000,"kind":"settled","ms":1000}
      {"page":"00e1","load":"10e9","seq":4,"ts":1772456402000,"kind":"load","board":"search"}
      {"page":"00e1","load":"1e10","seq":5,"ts":1772456402100,"kind":"move","cause":"measure-height","late":true}
      {"page":"00e1","load":"10e9","seq":6,"ts":1772456522000,"kind":"cut","reason":"timeout"}
    expect:
      load-outcome: fail
      moves: {verdict: warn, values: {board: checkout, late: 1}}
      broken-frames: fail
