$ spwatch reprot
spwatch: no such command: reprot; did you mean "report"?
[2]
$ spwatch report --subsytem x
spwatch: report has no option --subsytem; did you mean --subsystem?
[2]
$ spwatch report --format yaml
spwatch: --format yaml: expected text, json, markdown, junit, github or html
[2]
$ spwatch report -r lanewrok
spwatch: lanewrok: no such file, and not one of the packs (...); did you mean "lanework"?
[2]
$ spwatch report -r lanework --set frme=8ms
spwatch: --set: no `let` is called "frme"; did you mean "frame"?
[2]
$ spwatch report -r lanework --set frame=fast
spwatch: --set frame: expected a number or a duration...
[2]
$ spwatch report -r lanework --skip still-frozn
spwatch: --skip: no rule is called "still-frozn"; did you mean "still-frozen"?
[2]
$ spwatch report --predicate 'process == “App”'
spwatch: --predicate: a curly quote; use a straight " instead
    process == “App”
               ^
[2]
$ spwatch report --last 2m
spwatch: `log show` needs a scope...
[2]

# A bad rule file is refused before the input is looked at.
$ printf 'rules:\n  slow:\n    warn: p59(duration) > 1\n' > r.yaml; spwatch report -r r.yaml missing.log
spwatch: r.yaml:3:11: unknown function "p59"; did you mean "p50"?
        warn: p59(duration) > 1
              ^
[2]
$ printf 'rules:\n  slow:\n    wran: true\n' > r.yaml; spwatch check r.yaml
spwatch: r.yaml:3:5: unknown key "wran"; did you mean "warn"?...
[2]
$ printf 'rules:\n  slow:\n    warn: >\n      a > 1 AND\n      b >> 2\n' > r.yaml; spwatch check r.yaml
spwatch: r.yaml:5:10: expected a value, not ">"...
[2]
$ printf 'rules:\n  slow:\n    fail: ! idr\n' > r.yaml; spwatch check r.yaml
spwatch: r.yaml:3:11: YAML reads a leading ! as a tag and drops it; write NOT, or put the whole value in single quotes...
[2]
$ printf 'rules:\n  slow:\n    show: {m: max(a, b)}\n' > r.yaml; spwatch check r.yaml
spwatch: r.yaml:3:20: YAML split this value at a comma; put the whole value in single quotes...
[2]
$ printf 'rules:\n  a: {warn: true}\n  a: {warn: true}\n' > r.yaml; spwatch check r.yaml
spwatch: r.yaml:3:3: duplicate key "a"; it is on line 2 too...
[2]
$ printf 'rules:\n  a:\n    warn:\n' > r.yaml; spwatch check r.yaml
spwatch: r.yaml:3:5: this value is empty...
[2]
$ printf 'rules:\n\ta: {warn: true}\n' > r.yaml; spwatch check r.yaml
spwatch: r.yaml:2:1: not valid YAML: ...indent with spaces, not tabs...
[2]
$ printf 'rules:\n  a:\n    say: {outcome} again\n' > r.yaml; spwatch check r.yaml
spwatch: r.yaml:3:20: not valid YAML: ...put the whole value in single quotes...
[2]
$ printf 'rules:\n  a:\n    warn: count() > 1 AND duration > 1\n' > r.yaml; spwatch check r.yaml
spwatch: r.yaml:3:27: "duration" is one record's, but this rule has a row for each group...
[2]
$ printf 'rules:\n  a:\n    warn: count() > 1\n    sample: 3s\n' > r.yaml; spwatch check r.yaml
spwatch: r.yaml:4:5: this rule has its rows only when the input ends, too late to act...
[2]
$ printf 'rules:\n  a:\n    run: ["{process}"]\n' > r.yaml; spwatch check r.yaml
spwatch: r.yaml:3:12: the program cannot have a placeholder...
[2]
$ printf 'rules:\n  a:\n    run: say hello\n' > r.yaml; spwatch check r.yaml
spwatch: r.yaml:3:10: `run` is a list, since no shell splits it...
[2]
$ printf 'input:\n  patterns: {a: "x(y"}\n' > r.yaml; spwatch check r.yaml
spwatch: r.yaml:2:...: bad regular expression: missing closing parenthesis...
[2]
$ printf 'version: 2\nfuture: true\n' > r.yaml; spwatch check r.yaml
spwatch: r.yaml:1:10: this spwatch reads rule files of version 1...
[2]

# A failed test shows what was found.
$ cat > r.yaml <<'END'
> rules:
>   n: {from: load, where: pairing == "paired", show: {ms: max(duration)}, warn: ms > 1s}
> tests:
>   wrong: {file: fixtures/cases/pairing-states.log, expect: {n: {verdict: warn, values: {ms: 251}}}}
> END
$ spwatch check r.yaml
FAIL  wrong
        n: expected warn, got pass
        n: expected ms 251, got 250
r.yaml: 1 rule; tests: 0 passed, 1 failed
[1]

# Files of the wrong kind.
$ iconv -f UTF-8 -t UTF-16 fixtures/cases/scopes.log > wide.log; spwatch report wide.log
spwatch: wide.log: this file is UTF-16; convert it with: iconv -f UTF-16 -t UTF-8 FILE
[2]
$ iconv -f UTF-8 -t UTF-16LE r.yaml > wide.yaml; spwatch check wide.yaml
spwatch: wide.yaml: this file is UTF-16...
[2]
$ printf '\000\020\000\000\021\000\000\000' > 0001; spwatch report 0001
spwatch: 0001: this is a .tracev3 file, which only `log` can decode...
[2]
$ echo 'Analysis of sampling App (pid 7) every 1 millisecond' > s.txt; spwatch report s.txt
spwatch: s.txt: this report's call graph is empty...
[2]
$ spwatch stacks fixtures/cases/scopes.log
spwatch: fixtures/cases/scopes.log: no call graph here...
[2]
$ spwatch report fixtures/frozen/report.json
spwatch: fixtures/frozen/report.json: this is a report, not a log...
[2]
$ spwatch live < fixtures/cases/export-quirks.xml
spwatch: stdin: this is an Instruments export, which cannot be followed...
[2]
$ mkdir App.trace; spwatch report App.trace
spwatch: App.trace: only Xcode can open a .trace...
  xcrun xctrace export --input App.trace --toc > toc.xml
  for table in os-signpost ...; do
...
[2]

# A report that cannot be written leaves nothing behind.
$ spwatch report fixtures/cases/scopes.log -o nowhere/report.json
spwatch: nowhere/report.json: No such file or directory
[2]
$ mkdir full; (ulimit -f 1; spwatch report fixtures/cases/scopes.log -o full/report.html 2>&1 > /dev/null); echo "status $?"; ls full
spwatch: full/report.html: File too large
status 2
$ for i in 1 2 3 4 5 6; do cat fixtures/packs/lanework-faulty.log; done > long.log; spwatch export long.log --format csv | head -n 1 | cut -d, -f1
type
$ spwatch report fixtures/cases/scopes.log >&-
spwatch: cannot write to standard output: Bad file descriptor
[2]
