# Glimmer: decode time, dropped frames, a frozen picture and slow connections.
#
#   spwatch live -r glimmer
version: 1
input:
  subsystem: io.ugfugl.Glimmer
  level: info   # the stage lines
  patterns:
    stage-starting: 'stage starting: (?<stage>.*\S)'
    stage-complete: 'stage complete: (?<stage>.*\S)'
    stage-failed: 'stage FAILED: (?<stage>.+) \(code (?<code>-?\d+)\)'
    receive-gap: 'Receive gap '

let:
  # The team's targets, for 4K60 AV1 HDR on a high-end Mac.
  decode_p99: 8ms
  enqueue_p99: 1ms
  no_picture: 2s   # when their watchdog first asks for a keyframe
  # Ours.
  slow_stage: 2s

  picture: name == "DecodeFrame" AND outcome == "ok"
  connected: name == "ConnectFlow" AND outcome == "established"

intervals:
  gated:
    begin: name == "DecodeGate" AND state == "on"
    end: name == "DecodeGate" AND state == "off"
  picture-gap:   # from one picture to the next
    begin: picture OR connected OR (name == "DecodeGate" AND state == "off")
    end: picture OR connected OR name == "DecodeGate"
  connection-stage:
    begin: name == "stage-starting"
    end: name IN {"stage-complete", "stage-failed"}
    key: [stage]
    outcome: if(name == "stage-failed", "failed", "complete")

rules:
  decode-time:   # a dropped or evicted frame's length is not decode time
    from: DecodeFrame
    optional: true
    where: outcome == "ok" AND NOT idr
    show: {frames: count(), p50: p50(duration), p99: p99(duration)}
    fail: p99 >= decode_p99
    say: "decode p99 is {p99}; the target is under {decode_p99}"
  idr-decode-time:
    from: DecodeFrame
    optional: true
    where: outcome == "ok" AND idr
    show: {frames: count(), p50: p50(duration), max: max(duration)}
  frozen-frame:   # of any kind: decode-time leaves key frames out
    from: [DecodeFrame, EnqueueFrame]
    optional: true
    fail: pairing == "open" AND duration > no_picture
  decode-shares:   # for `compare`
    from: DecodeFrame
    where: pairing == "paired"
    absent: pass
    show:
      not_ok: count(outcome != "ok") / count()
    regress: {not_ok: up}
  enqueue-time:
    from: EnqueueFrame
    optional: true
    show: {p50: p50(duration), p99: p99(duration)}
    need: max(resolution) < enqueue_p99   # compact style is too coarse: use ndjson
    fail: p99 >= enqueue_p99
    say: "enqueue p99 is {p99}; the target is under {enqueue_p99}"
  drops:
    from: FrameDropped
    absent: pass
    by: [reason]
    show: {frames: count()}
    warn: frames > 0
    say: "{frames} dropped for {reason}"
  no-picture:   # only a warning: nothing in the log marks a normal stop
    from: picture-gap
    optional: true
    at: begin + no_picture
    outside: [gated]
    warn: true
    say: "no picture for {no_picture}, and the decoder was not gated"
  receive-gaps:
    from: receive-gap
    absent: pass
    by: [stream, kind]
    show:
      gaps: count() + sum(reports_suppressed)
      worst: max(read_ms, read_ms >= 0) * 1ms   # -1 is unknown
  faults-per-1000-frames:   # for `compare`
    from: [DecodeFrame, FrameDropped, receive-gap]
    absent: pass
    show:
      frames: count(name == "DecodeFrame")
      drops: 1000 * count(name == "FrameDropped") / frames
      gaps: 1000 * sum(1 + (reports_suppressed ?? 0), name == "receive-gap") / frames
    regress: {drops: up, gaps: up}
  connection-stages:
    from: connection-stage
    optional: true
    show:
      slowest: top(3, duration, stage)
    warn: max(duration) > slow_stage
    say: "the slowest connection stages: {slowest}"
  stage-failed:
    from: stage-failed
    absent: pass
    fail: true
    say: "{stage} failed with code {code}"

tests:
  a gated pause is no fault:
    log: |
      2026-03-02 14:00:00.000000+0100 0x1 Signpost 0x0 7 0 [spid 0x1, process, begin] Glimmer: [io.ugfugl.Glimmer:Stream.Decode] DecodeFrame: bytes=90000 idr=true
      2026-03-02 14:00:00.020000+0100 0x2 Signpost 0x0 7 0 [spid 0x1, process,   end] Glimmer: [io.ugfugl.Glimmer:Stream.Decode] DecodeFrame: outcome=ok
      2026-03-02 14:00:00.021000+0100 0x1 Signpost 0x0 7 0 [spid 0x2, process, begin] Glimmer: [io.ugfugl.Glimmer:Stream.Decode] DecodeFrame: bytes=4000 idr=false
      2026-03-02 14:00:00.022000+0100 0x1 Signpost 0x0 7 0 [spid excl, process, event] Glimmer: [io.ugfugl.Glimmer:Stream.Decode] DecodeGate: state=on
      2026-03-02 14:00:00.024500+0100 0x2 Signpost 0x0 7 0 [spid 0x2, process,   end] Glimmer: [io.ugfugl.Glimmer:Stream.Decode] DecodeFrame: outcome=ok
      2026-03-02 14:00:09.000000+0100 0x1 Signpost 0x0 7 0 [spid excl, process, event] Glimmer: [io.ugfugl.Glimmer:Stream.Decode] DecodeGate: state=off
    expect:
      decode-time: {verdict: pass, values: {p99: 3.5}}
      idr-decode-time: {values: {max: 20}}
      no-picture: pass
      drops: pass
  a slow frame, a freeze and a failed stage:
    log: |
      2026-03-02 14:00:00.000 Sp Glimmer[7:1] [io.ugfugl.Glimmer:Stream.Decode] [spid 0x1, process, begin] DecodeFrame: bytes=4000 idr=false
      2026-03-02 14:00:00.012 Sp Glimmer[7:2] [io.ugfugl.Glimmer:Stream.Decode] [spid 0x1, process,   end] DecodeFrame: outcome=ok
      2026-03-02 14:00:00.020 Sp Glimmer[7:2] [io.ugfugl.Glimmer:Stream.Decode] [spid excl, process, event] FrameDropped: reason=vt_status_error
      2026-03-02 14:00:01.000 I  Glimmer[7:3] [io.ugfugl.Glimmer:NativeConnection] stage starting: RTSP handshake
      2026-03-02 14:00:04.000 I  Glimmer[7:3] [io.ugfugl.Glimmer:NativeConnection] stage FAILED: RTSP handshake (code -1)
    expect:
      decode-time: fail
      drops: {verdict: warn, values: {reason: vt_status_error, frames: 1}}
      no-picture: warn
      connection-stages: {verdict: warn, values: {slowest: RTSP handshake 3000}}
      stage-failed: fail
