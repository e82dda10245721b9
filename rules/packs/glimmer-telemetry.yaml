# Glimmer's telemetry files: bookmarks, presentation and audio under load.
#
#   spwatch report -r glimmer-telemetry telemetry-STAMP.ndjson telemetry-frames-STAMP*.ndjson
version: 1
input:
  name: event   # per-second rows and frame rows have none
  time: [t_ms, t_present_ms, ts]   # `ts` is only the writer's time, so it comes last

let:
  # The team's.
  audio_p99: 5ms
  phase_length: 120s   # idle, then under load, then recovery
  # Ours: the top of the p99 that they recorded at 240 Hz.
  present_p99: 12ms

  latency: if(NOT (resume ?? false), output_to_present_ms) * 1ms
  is_discard: name == "pacer_discard" AND (reason ?? "") != "suppressed"
  is_gap: name IN {"video_gap", "receive_gap"}
  phase: if(elapsed <= phase_length, "idle", elapsed <= 2 * phase_length, "load", "recovery")

intervals:
  hidden:
    begin: name == "presentation_suppression" AND suppressed
    end: name == "presentation_suppression" AND NOT suppressed
  rough-moment:   # each bookmark is written to both files, with one time
    around: name == "bookmark" AND time != prev(time)
    before: 10s
    after: 2s

rules:
  bookmarks:
    per: rough-moment
    outside: [hidden]
    absent: pass
    show:
      visible: span()
      frames: count(latency != nil)
      worst: max(latency)
      discards: count(is_discard)
      gaps: count(is_gap)
  bookmark-rates:   # for `compare`: in each visible second around a bookmark
    during: rough-moment
    outside: [hidden]
    optional: true
    absent: pass
    show:
      discards: count(is_discard) / span() * 1s
      gaps: count(is_gap) / span() * 1s
    regress: {discards: up, gaps: up}
  present-latency:
    optional: true
    where: output_to_present_ms != nil
    outside: [hidden]
    show: {p50: p50(latency), p99: p99(latency)}
    warn: p99 > present_p99
    say: "output to present is {p99} at p99"
  # Histograms and counters are cumulative: a phase is their difference, never a percentile's.
  audio-decode:
    optional: true
    where: audio_decode_schedule_count != nil
    by: [phase]
    show:
      p99: quantile(0.99, audio_timing_bounds_ms, audio_decode_schedule_buckets, audio_decode_schedule_count) * 1ms
    fail: p99 >= audio_p99
    say: "audio decode p99 is {p99} in the {phase} phase"
  audio-underruns:
    optional: true
    where: audio_render_underrun_total != nil
    by: [phase]
    show:
      underruns: increase(audio_render_underrun_total)
      per_row: underruns / count()   # there is a row each second
    regress: {per_row: up}
    fail: underruns > 0
    say: "{underruns} audio underruns in the {phase} phase"
  trace-evidence:
    where: trace_seq != nil OR name == "trace_overflow"
    absent: pass
    show:
      overflows: count(name == "trace_overflow")
      missing: max(trace_seq) - min(trace_seq) + 1 - count(trace_seq != nil)
    incomplete: overflows > 0 OR missing > 0
    say: "the frame trace overflowed {overflows} times, and {missing} rows are missing from its sequence"

tests:
  a bookmark beside hidden time:
    log: |
      {"t_present_ms":1000,"rtp":1,"output_to_present_ms":90,"resume":true,"trace_seq":1}
      {"t_present_ms":12000,"rtp":2,"output_to_present_ms":4,"trace_seq":2}
      {"event":"presentation_suppression","t_ms":13000,"suppressed":true}
      {"event":"pacer_discard","t_ms":14000,"reason":"trim","trace_seq":3}
      {"event":"presentation_suppression","t_ms":16000,"suppressed":false}
      {"event":"bookmark","t_ms":20000,"trace_seq":4}
      {"event":"bookmark","t_ms":20000,"ts":"2026-03-02T14:00:20Z"}
      {"t_present_ms":30000,"rtp":3,"output_to_present_ms":5,"trace_seq":5}
    expect:
      bookmarks: {values: {visible: 9s, frames: 1, discards: 0}}
      present-latency: {verdict: pass, values: {p99: 5}}
      trace-evidence: {values: {missing: 0}}
  audio suffers under load:
    log: |
      {"ts":"2026-03-02T14:00:00Z","audio_timing_bounds_ms":[1,4,8],"audio_decode_schedule_buckets":[0,0,0],"audio_decode_schedule_count":0,"audio_render_underrun_total":2}
      {"ts":"2026-03-02T14:02:00Z","audio_timing_bounds_ms":[1,4,8],"audio_decode_schedule_buckets":[9000,9000,9000],"audio_decode_schedule_count":9000,"audio_render_underrun_total":2}
      {"ts":"2026-03-02T14:04:00Z","audio_timing_bounds_ms":[1,4,8],"audio_decode_schedule_buckets":[9000,9050,9100],"audio_decode_schedule_count":9100,"audio_render_underrun_total":5}
    expect:
      audio-decode: {verdict: fail, values: {phase: load, p99: 7.92}}
      audio-underruns: {verdict: fail, values: {phase: load, underruns: 3}}
