# Any app: Apple's hitch ratio, hangs by tier, freezes, and intervals that never end.
#
#   spwatch report -r apple App.trace
#   xcodebuild test ... | spwatch report -r apple
version: 1

let:
  # Apple's bands, in milliseconds of hitch for each second. To warn past the first and fail past
  # the second is our choice, and so is which tiers of hang do which.
  good: 10
  warning: 25
  critical: 50
  frozen: 2s
  longest_ended: max(duration, pairing == "paired")
  longest: if(max(duration) != nil, max(duration), "a time that was not recorded")
  allowed: if(longest_ended > frozen, longest_ended, frozen)
  has_ended_before: if(count(pairing == "paired") > 0, true, false)

rules:
  hitch-ratio:
    from: hitch
    optional: true
    show:
      ratio: sum(duration) / span() * 1000
      band: if(ratio <= good, "good", ratio <= warning, "warning", ratio <= critical, "critical", "severe")
      commit: sum(duration, side == "commit")
      render: sum(duration, side == "render")
    regress: {ratio: up}
    warn: ratio > good
    fail: ratio > warning
    say: "{ratio} ms/s of hitches is {band}: {commit} in commit, {render} in render"
  xctest-hitch-ratio:
    from: xctest-metric
    optional: true
    where: metric BEGINSWITH "Hitch Time Ratio"
    by: [test, metric]
    show:
      ratio: mean(value)
      band: if(ratio <= good, "good", ratio <= warning, "warning", ratio <= critical, "critical", "severe")
    warn: ratio > good
    fail: ratio > warning
    say: "{test}: {ratio} ms/s of hitches is {band}"
  hangs:   # a log with no hang line proves nothing; an exported table with no rows does
    from: hang
    optional: true
    where: tier != nil
    by: [tier]
    show: {n: count(), worst: max(duration)}
    warn: tier == "microhang"
    fail: tier IN {"hang", "severe"}
    say: "{n} of tier {tier}; the worst took {longest}"
  untimed-hangs:   # as when the app was force-quit in mid-spin
    from: hang
    optional: true
    where: tier == nil
    fail: count() > 0
    say: "the system saw the app hang, and never said for how long"
  hang-cause:   # it has something to judge only in a trace with the Time Profiler
    from: hang
    optional: true
    need: cause.class != nil
    warn: cause.class IN {"file-io", "locks", "sleep"} AND cause.thread == "main"
    say: "a hang of {duration} was taken up by {cause.class}, on the main thread"
  signpost-counts:   # `spwatch init CAPTURE` writes rules that gate on them
    where: signpostName != nil AND NOT (subsystem ?? "") BEGINSWITH "com.apple."
    by: [name]
    absent: pass
    show: {n: count()}
  frozen:   # a name that never ends, or that can take as long, may be meant to stay open
    optional: true
    where: signpostName != nil AND pairing != nil AND NOT subsystem BEGINSWITH "com.apple."
    by: [name]
    fail: has_ended_before AND max(duration) > allowed
    say: "the others of its name took at most {longest_ended}"
  never-ended:   # only a warning: the end of the capture cuts pairs too
    optional: true
    where: signpostName != nil AND pairing != nil AND NOT subsystem BEGINSWITH "com.apple."
    by: [name]
    show:
      unended: count(pairing IN {"open", "restarted"})
    warn: unended > 0
    say: "{name}: {unended} began and never ended"

tests:
  no hitches:
    span: 10s
    log: |
      <trace-query-result><node><schema name="hitches">
      <col><mnemonic>start</mnemonic></col><col><mnemonic>duration</mnemonic></col>
      </schema></node></trace-query-result>
    expect:
      hitch-ratio: {verdict: pass, values: {ratio: 0, band: good}}
      hangs: unknown
  a hitchy scroll, a hang and a load that never ends:
    log: |
      2026-03-02 14:00:00.000 Sp App[7:1] [com.example.app:ui] [spid 0x1, process, begin] load
      2026-03-02 14:00:03.000 Df App[7:1] [com.apple.hangtracer:] Hang detected: 2.40s
      Test Case '-[Perf testScroll]' measured [Hitch Time Ratio (Scroll), ms per s] average: 30.000, values: [20.0, 40.0]
    expect:
      xctest-hitch-ratio: {verdict: fail, values: {ratio: 30, band: critical}}
      hangs: {verdict: fail, values: {tier: severe, worst: 2.4s}}
      never-ended: warn
      frozen: pass
  a drop that stays open for far longer than the one before:
    span: 10s
    log: |
      2026-03-02 14:00:00.000 Sp App[7:1] [com.example.app:ui] [spid 0x1, process, begin] drop
      2026-03-02 14:00:00.020 Sp App[7:1] [com.example.app:ui] [spid 0x1, process,   end] drop
      2026-03-02 14:00:01.000 Sp App[7:1] [com.example.app:ui] [spid 0x2, process, begin] drop
    expect:
      frozen: fail
  an import that is open for less time than the one before took:
    span: 10s
    log: |
      2026-03-02 14:00:00.000 Sp App[7:1] [com.example.app:ui] [spid 0x1, process, begin] import
      2026-03-02 14:00:06.000 Sp App[7:1] [com.example.app:ui] [spid 0x1, process,   end] import
      2026-03-02 14:00:07.000 Sp App[7:1] [com.example.app:ui] [spid 0x2, process, begin] import
    expect:
      frozen: pass
