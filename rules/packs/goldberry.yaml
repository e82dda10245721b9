# Goldberry: is a slow frame the toolkit or the platform? Counts gate; clocks only warn.
#
#   ./gradlew run -Dgoldberry.log.level=TRACE -Dgoldberry.trace.frames=true | spwatch report -r goldberry
version: 1
input:
  # A value is any text, so that one which is no number shows as unknown and its line is not lost.
  patterns:   # both kinds of frame line start alike, but one is in µs and the other in ms
    paint: 'frame (?<size>.+?) in (?<total_us>.+?)us: buffer (?<buffer_us>.+?)(?:us)?, paint (?<paint_us>.+?)(?:us)? \(.*\), present (?<present_us>.+?)(?:us|µs|, | \(|$)'
    stages: 'frame (?<frame>\d+) \| build .+? style (?<style>\S+) .*\| elements (?<elements>.+?), built (?<built>.+?), resolved (?<resolved>.+?), .*\| cascade (?<cascade>.+?)(?: identity| \||$)'
    # The same record, wrapped before each bar as the guide prints it.
    wrapped-times: 'frame (?<frame>\d+) \| build .+? style (?<style>\S+) [^|]* ms\s*$'
    wrapped-counts: '^\s*\| elements (?<elements>.+?), built (?<built>.+?), resolved (?<resolved>.+?), '
    wrapped-cascade: '^\s*\| cascade (?<cascade>.+?)(?: identity| \||$)'
    summary: 'frames: (?<painted>.+?) frame\(s\) painted, (?<late>.+?) late'

let:
  # All ours: the team asserts no budget yet. Draw each platform's from its green runs, with
  # `spwatch init goldberry green/*.log`; theirs have had up to 200 late frames.
  late_budget: 250
  restyle_budget: 50   # elements resolved in one frame, beyond those that it built
  slow_frame: 16.667ms
  slow_cascade: 2ms
  warm_up: 250ms

  total: total_us * 1us
  toolkit: paint_us * 1us
  platform: (buffer_us + present_us) * 1us
  restyled: resolved - built

intervals:
  start-up:   # the worst frame of every run; the first line of stages may come much later
    around: name IN {"paint", "stages", "wrapped-times"} AND prev(name) == nil AND (name == "paint" OR frame <= 30)
    before: 1ms
    after: warm_up
  # An interval has the fields of both its ends, so two of them join three lines.
  wrapped-start:   # the second test is in doubt for a whole line that was cut after its times
    begin: name == "wrapped-times" AND NOT (message CONTAINS "| elements")
    end: name == "wrapped-counts"
  wrapped-stages: {begin: name == "wrapped-start", end: name == "wrapped-cascade"}

rules:
  slow-frame:
    from: paint
    optional: true
    outside: [start-up]
    show:
      blame: if(toolkit > platform, "toolkit", "platform")
    warn: total > slow_frame
    say: "a frame took {total} in the {blame}: paint {toolkit}, buffer and present {platform}"
  frame-time:
    from: paint
    optional: true
    outside: [start-up]
    show: {toolkit_p95: p95(toolkit), platform_p95: p95(platform)}
  slow-cascade:
    from: [stages, wrapped-stages]
    optional: true
    outside: [start-up]
    show:
      each: cascade * 1ms / resolved
      cause: if(restyled > restyle_budget, "run too often", "slow per element")
    warn: cascade > slow_cascade
    say: "frame {frame}: the cascade took {cascade} ms for {resolved} of {elements} elements: {cause}"
  restyles:
    from: [stages, wrapped-stages]
    optional: true
    outside: [start-up]
    show: {most: max(restyled), each: mean(restyled)}
    regress: {each: up}
    fail: most > restyle_budget
    say: "one frame resolved {most} elements that it had not built"
  wrapped-lines:
    from: wrapped-*
    absent: pass
    incomplete: count(name == "wrapped-times") != count(name == "wrapped-counts") OR count(name == "wrapped-times") != count(name == "wrapped-cascade")
    say: a wrapped frame has lost one of its lines
  late-frames:
    from: summary
    optional: true
    show:
      late: max(late)
      painted: max(painted)
      share: sum(fields.late) / sum(fields.painted)
    regress: {share: up}
    fail: late > late_budget
    say: "{late} of {painted} frames were late; the budget is {late_budget}"

tests:
  only start-up is slow:
    log: |
      23:59:59.000 TRACE Window - frame 960x640 px in 90000us: buffer 100, paint 89000 (begin 10, draw 88000, end 990), present 900
      00:00:01.000 TRACE Window - frame 960x640 px in 3000us: buffer 100, paint 2000 (begin 10, draw 1900, end 90), present 900
      00:00:02.000 INFO Launcher - frames: 300 frame(s) painted, 2 late; paint mean 1.31 ms, worst 89.00 ms; display 60.0 Hz
    expect:
      slow-frame: pass
      frame-time: {values: {toolkit_p95: 2, platform_p95: 1}}
      late-frames: pass
  the first line of stages comes in mid-run:
    log: |
      10:00:00.000 TRACE Window - frame 960x640 px in 3000us: buffer 100, paint 2000 (begin 10, draw 1900, end 90), present 900
      10:00:05.000 INFO Launcher - frame 300 | build 0.1 style 7.0 layout 1.0 raster 1.0 ms | elements 125, built 0, resolved 125, invalidated 125 | cascade 6.0 identity 0.1
    expect:
      slow-cascade: warn
      restyles: fail
  the platform is slow, and the whole tree is restyled:
    log: |
      10:00:00.000 INFO Launcher - frame 1 | build 9.0 style 9.0 layout 1.0 raster 1.0 ms | elements 125, built 125, resolved 125, invalidated 0 | cascade 8.0 identity 0.1
      10:00:00.001 TRACE Window - frame 960x640 px in 3000us: buffer 100, paint 2000 (begin 10, draw 1900, end 90), present 900
      10:00:02.000 INFO Launcher - frame 90 | build 0.1 style 7.0 layout 1.0 raster 1.0 ms | elements 125, built 0, resolved 125, invalidated 125 | cascade 6.0 identity 0.1
      10:00:02.030 TRACE Window - frame 960x640 px in 30000us: buffer 8000, paint 2000 (begin 10, draw 1900, end 90), present 20000
    expect:
      slow-frame: {verdict: warn, values: {blame: platform}}
      slow-cascade: {verdict: warn, values: {cause: run too often}}
      restyles: fail
