# The part of check.sh about `sample` and `xctrace`.
# shellcheck shell=sh disable=SC2154

# It samples for one second, so it attached one second before it says that it is done.
time_sample() {
    await 60 has 'Sampling completed' "$output" || return
    attach_ms=$(($(now_ms) - 1000 - launched_ms))
    echo $((attach_ms > 0 ? attach_ms : 0)) > "$work/sample.ms"
    await 60 has_ended
}

let_it_sample() {
    await 30 has 'Sampling process' "$output"
    sleep 1
}

# Only the seconds are compared, which neither the zone nor a 12-hour clock changes.
check_sample_date() {
    dated=$(sed -n 's/^Date\/Time:.*:\([0-9][0-9]\)\.\([0-9][0-9][0-9]\).*/\1\2/p' "$work/sample.report")
    if [ -z "$dated" ]; then
        note sample-date refuted "the report has no Date/Time with milliseconds"
        return
    fi
    # The 1 in front keeps a leading zero from meaning octal.
    dated_ms=$(((1$dated - 100000 - launched_ms % 60000 + 90000) % 60000 - 30000))
    gap_ms=$((dated_ms > attach_ms ? dated_ms - attach_ms : attach_ms - dated_ms))
    seen="dated $dated_ms ms after the launch"
    judge sample-date "$seen" "$seen" [ "$gap_ms" -lt 300 ]
}

check_sample() {
    drive time_sample "$work/sample.txt" "$sample" "$ticker" 1 -mayDie -file "$work/sample.report" -fullPaths
    if [ ! -s "$work/sample.ms" ]; then
        note sample-attach "not tried" "it did not finish: $(sed -n 1p "$work/sample.txt" | cut -c1-80)"
        return
    fi
    attach_ms=$(cat "$work/sample.ms")
    echo "$attach_ms ms after its launch" > "$work/sample.time"
    judge sample-attach "$attach_ms ms" "$attach_ms ms" [ "$attach_ms" -le 2000 ]
    check_sample_date
    drive let_it_sample "$work/stopped.txt" "$sample" "$ticker" 120 -mayDie -file "$work/stopped.report" -fullPaths
    judge sample-stop "it wrote its report on SIGINT" "it wrote no report within 30 s of SIGINT" \
        has 'Call graph' "$work/stopped.report"
}

check_live() {
    watch_program "$work/emitter" "" -r "$here/rules.yaml" --strict -o "$work/live.json" \
        > "$work/live.txt" 2>&1
    # shellcheck disable=SC2016
    judge live-cause "the stall was timed, and its function named" "spwatch live missed the stall or its function" \
        jq -e --argjson status $? \
        '$status == 0 and .intervals[0].count == 1 and .actions[0].stacks.verdict == "spin"' "$work/live.json"
}

# The emitter logs -12345, which is 4294954951 as an unsigned number.
check_negative_numbers() {
    "$xcrun" xctrace export --input "$work/emitter.trace" \
        --xpath '/trace-toc/run[@number="1"]/data/table[@schema="os-signpost"]' > "$work/signposts.xml" 2>&1
    if has '4,\{0,1\}294,\{0,1\}954,\{0,1\}951' "$work/signposts.xml"; then
        note negative-numbers confirmed "-12345 is exported as 4294954951"
    elif has 'delta=' "$work/signposts.xml"; then
        note negative-numbers refuted "-12345 is not exported as 4294954951"
    else
        note negative-numbers "not tried" "the trace lacks the signpost"
    fi
}

check_message_pieces() {
    if ! has 'delta=' "$work/signposts.xml"; then
        note message-pieces "not tried" "the trace lacks the signpost"
        return
    fi
    "$spwatch" export "$work/signposts.xml" > "$work/signposts.ndjson" 2>&1
    judge message-pieces "the message is read as it was logged" "the message is read with other text" \
        has 'outcome=done delta=-\{0,1\}[0-9]\{5,10\}"' "$work/signposts.ndjson"
}

check_trace() {
    xcode=$(xcodebuild -version 2> /dev/null | sed -n 's/^Xcode \([0-9]*\).*/\1/p')
    if [ -z "$xcode" ]; then
        for name in trace-cause trace-waits negative-numbers message-pieces; do
            note "$name" "not tried" "it needs Xcode"
        done
        return
    fi
    "$spwatch" trace --launch "$work/emitter" --time 30s --slow 1s --keep "$work/emitter.trace" \
        -o "$work/trace.json" > "$work/trace.txt" 2>&1
    judge trace-cause "the stall's function was named" "spwatch trace did not name the stall's function" \
        jq -e 'any(.causes[]; .name == "stall" and .function == "spin_for_seconds")' "$work/trace.json"
    check_negative_numbers
    check_message_pieces
    if [ "$xcode" -lt 27 ]; then
        note trace-waits "not tried" "it needs Xcode 27"
        return
    fi
    "$xcrun" xctrace record --template 'Time Profiler' --show-recording-options > "$work/options.json" 2>&1
    judge trace-waits "the option is offered" "the option is not offered" \
        has '"recordWaitingThreads"' "$work/options.json"
}
