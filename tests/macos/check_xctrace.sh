# The part of check.sh about the habits of `xctrace`. It uses the trace that check_trace left.
# shellcheck shell=sh disable=SC2154

left_nothing() {
    [ -z "$(find "${TMPDIR:-/tmp}/" -maxdepth 1 -name 'instruments*.ktrace' -newer "$work/flood")" ]
}

opens_with_a_log() {
    : > "$work/emitter.trace/simulator-log.ndjson"
    "$xcrun" xctrace export --input "$work/emitter.trace" --toc > "$work/toc.xml"
}

check_simulator() {
    mkdir "$work/simulator"
    if ! "$xcrun" simctl list devices booted 2> /dev/null | grep -q Booted ||
        ! cc -g -O0 -o "$work/simulator/App" "$here/emitter.c" -target "$(uname -m)-apple-ios15-simulator" \
            -isysroot "$("$xcrun" --sdk iphonesimulator --show-sdk-path)"; then
        note trace-simulator "not tried" "it needs a booted iOS simulator"
        return
    fi
    "$spwatch" trace --simulator booted --process App --slow 1s -o "$work/simulator.json" \
        -- "$xcrun" simctl spawn booted "$work/simulator/App" > "$work/simulator.txt" 2>&1
    judge trace-simulator "the stall's function was named" "spwatch trace did not name the stall's function" \
        jq -e 'any(.causes[]; .name == "stall" and .function == "spin_for_seconds")' "$work/simulator.json"
}

check_xctrace() {
    if [ ! -d "$work/emitter.trace" ]; then
        for name in trace-temporary trace-with-log trace-launch trace-dynamic trace-simulator; do
            note "$name" "not tried" "no trace was recorded"
        done
        return
    fi
    judge trace-temporary "nothing was left" "a .ktrace was left in the temporary folder" left_nothing
    judge trace-with-log "it is exported" "it is not exported" opens_with_a_log
    judge trace-launch "the trace has the table" "the trace lacks the table" \
        has 'schema="life-cycle-period"' "$work/toc.xml"
    if "$xcrun" xctrace record --template 'Time Profiler' --instrument os_signpost \
        --show-recording-options > "$work/signpost-options.json" 2>&1; then
        judge trace-dynamic "the option is offered" "the option is not offered" \
            has '"dynamicTracingEnabledSubsystems"' "$work/signpost-options.json"
    else
        note trace-dynamic "not tried" "it needs Xcode 27"
    fi
    check_simulator
}
