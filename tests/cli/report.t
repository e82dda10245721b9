# One of each pairing state. The 250 ms runs from the second begin, past an event of the same name.
$ spwatch report fixtures/cases/pairing-states.log
INFO  no rules to judge by        fixtures/cases/pairing-states.log: 6 records in 3 s

interval  outcome           n  p50  p95     max
load      ok                1    -    -  250 ms
          timeout (orphan)  1    -    -       -
          (open)            1    -    -       -
          (restarted)       1    -    -       -

event  n
load   1

capture: 0 lost, 3 unpaired, 0 private, 0 unreadable
hint: unpaired signposts have no duration...

# Each scope has its own key, and ids that differ in the last of 64 bits stay apart.
$ spwatch export fixtures/cases/scopes.log 2>/dev/null | jq -c '[.name, .pairing, .durationMs]'
["by thread","paired",10]
["by thread","paired",30]
["by system","paired",40]
["by process","orphan",null]
["by id","paired",60]
["by id","paired",70]
["by process","open",null]

# Banners and trailers are nothing, a loss is no record, and the zone may change.
$ spwatch report --format json fixtures/cases/banners-and-losses.log |
>   jq -c '(.health | del(.hints, .doubts, .samplingShare)), (.intervals[] | [.name, .category, .maxMs])'
{"records":4,"signposts":2,"malformed":0,"lossNotices":2,"lost":63,"private":1,"late":0,"unpaired":0,"complete":false,"hangsFrom":["log"]}
["load page","",40.5]
$ cat > errors.yaml <<'END'
> rules:
>   error: {where: messageType == error, fail: true, say: "{process}: {message}"}
>   slow: {from: load page, warn: duration > 40ms, say: slow}
> END
$ spwatch report -r errors.yaml fixtures/cases/banners-and-losses.log
FAIL  1 failed, 1 warned; evidence incomplete ...
FAIL     error  1 of 1: My App: first line, C:\dir\n{"second": "line"}    14:00:00.030  fixtures/cases/banners-and-losses.log:11
WARN     slow   1 of 1: slow (messages were lost while it was open)    14:00:00.000  fixtures/cases/banners-and-losses.log:8
...
capture: 63 lost, 0 unpaired, 1 private, 0 unreadable
hint: fixtures/cases/banners-and-losses.log:10: the log dropped messages...
hint: some values are <private>; log them with `privacy: .public` or %{public}s
[1]

# A notice with no count leaves the number unknown, not zero.
$ echo '=== Messages dropped during live streaming' | spwatch report --format json | jq -c '[.health.lossNotices, .health.lost]'
[1,null]

# The neighbours are log records.
$ echo 'rules: {steps: {by: [step, process], show: {ms: sum(ms)}}}' > steps.yaml
$ spwatch report -r steps.yaml --format json fixtures/cases/neighbours.log | jq -c '.rules[0].rows | sort_by(.values.ms)[] | [.by[], .values.ms]'
["console","App",1]
["idevicesyslog","App",2]
["nslog","My App",3]

# The first ten minutes.
$ echo '2026-03-02 14:00:00.000 Df App[7:1] hello' | spwatch report
UNKNOWN  nothing to judge...
hint: no signposts: `log` prints them only with --signpost...
[3]
$ echo 'zsh:log:1: too many arguments' | spwatch report
...hint: stdin:1: zsh ran its own `log` builtin; write /usr/bin/log
[3]
$ spwatch report -r lanework fixtures/cases/scopes.log
...hint: every signpost is out of scope, such as one from com.example.app:ui...
[3]
$ spwatch report fixtures/packs/lanework-healthy.log
...retarget-cards ...hint: compact style has only milliseconds...
$ spwatch report --predicate 'eventMessage == "ok"' fixtures/cases/pairing-states.log
...hint: --predicate reads eventMessage before pairing, so it can split pairs...

# Exit status.
$ spwatch report -r lanework fixtures/packs/lanework-healthy.log > /dev/null
$ spwatch report -r lanework --strict fixtures/packs/lanework-healthy.log > /dev/null
$ spwatch report -r lanework --strict fixtures/packs/lanework-faulty.log > /dev/null
[1]
$ spwatch report -r lanework --skip release-outcome fixtures/packs/lanework-faulty.log > /dev/null
$ spwatch report -r lanework --only still-frozen --fail-on warn fixtures/packs/lanework-faulty.log > /dev/null
[1]
$ spwatch report -r lanework --only still-frozen --fail-on warn --set frozen=2s fixtures/packs/lanework-faulty.log > /dev/null
$ spwatch report -r lanework --fail-on never fixtures/packs/lanework-faulty.log > /dev/null
$ spwatch report --fail-on never missing.log
spwatch: missing.log: No such file or directory
[2]

# Two files that share an id.
$ spwatch report -r lanework -r apple --only hitch-ratio --format json fixtures/packs/apple-faulty.xml | jq -c '[.rules[].id]'
["lanework/hitch-ratio","apple/hitch-ratio"]

# Slices: the last second holds the last begin, and the pair that began at 14:00:02.
$ spwatch report --format json --last 1s fixtures/cases/pairing-states.log | jq -c '.intervals[0] | [.count, .open, .orphan, .restarted]'
[1,1,0,1]
$ cat fixtures/cases/pairing-states.log | spwatch report --format json --last 900ms - | jq -c '.intervals[0] | [.count, .open, .orphan]'
[1,1,0]
$ spwatch report --format json --start '2026-03-02 14:00:01' --end '2026-03-02 14:00:02' fixtures/cases/pairing-states.log |
>   jq -c '.intervals[0] | [.count, .open, .orphan, .restarted]'
[1,0,0,1]
$ for stamp in '2026-03-02T15:00:00.1234567Z' '2026-03-02T15:00:00.123456Z 01O'; do echo "$stamp 2026-03-02 14:00:00.000 Sp App[7:1] [a:b] [spid 0x1, process, event] load" | spwatch report | grep load; done
load   1
load   1
$ spwatch report fixtures/frozen/recording --format junit -o /dev/fd/1 | grep -c '<testsuites'
2
