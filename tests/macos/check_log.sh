# The part of check.sh about `log`.
# shellcheck shell=sh disable=SC2154

# The ticker was running before the stream, so the first tick in it tells when it attached.
watch_stream() {
    await 30 grep -q -e Filtering -e 'at=[0-9]' "$output"
    banner_ms=$(now_ms)
    await 30 has 'at=[0-9]\{13\}' "$output" || return
    first_ms=$(sed -n 's/.*at=\([0-9]\{13\}\).*/\1/p' "$output" | sed -n 1p)
    attach_ms=$((first_ms > banner_ms ? first_ms - banner_ms : 0))
    echo "$attach_ms" > "$work/stream.ms"
    seen="$((first_ms - launched_ms)) ms after its launch"
    if has 'Filtering the log data' "$output"; then
        seen="$attach_ms ms after its banner, $seen"
        note stream-banner confirmed "it is printed in ndjson"
        judge stream-attach "$attach_ms ms" "$attach_ms ms" [ "$attach_ms" -le 1000 ]
    else
        note stream-banner refuted "ndjson has none"
        note stream-attach "not tried" "there is no banner to time it from"
    fi
    echo "$seen" > "$work/stream.time"
    kill "$ticker"
    "$work/emitter" last
    await 2 has farewell "$output" && touch "$work/stream.unbuffered"
}

check_stream() {
    drive watch_stream "$work/stream.ndjson" \
        "$log" stream --style ndjson --signpost --predicate "$PREDICATE"
    stop_ticker
    if id -Gn | tr ' ' '\n' | grep -q -x admin; then
        note stream-admin "not tried" "this is an admin account"
    else
        judge stream-admin "this account is refused" "this account is no admin, and is not told so" \
            has 'Must be admin' "$work/stream.ndjson"
    fi
    if [ ! -s "$work/stream.ms" ]; then
        note stream-attach "not tried" "no signpost came: $(sed -n 1p "$work/stream.ndjson" | cut -c1-80)"
    elif [ -e "$work/stream.unbuffered" ]; then
        note stream-flush confirmed "it holds nothing back"
    else
        judge stream-flush "the last signpost came on SIGINT" "the last signpost never came" \
            has farewell "$work/stream.ndjson"
    fi
}

await_tick() { await 30 has 'at=[0-9]' "$output"; }

reads_text_styles() {
    for style in default syslog; do
        "$spwatch" report --format json "$work/stream.$style" |
            jq -e -s 'any(.[].events[]; .name == "tick")' || return
    done
}

check_text_styles() {
    for style in default syslog; do
        drive await_tick "$work/stream.$style" \
            "$log" stream --style "$style" --signpost --predicate "$PREDICATE"
    done
    judge text-styles "default and syslog are read" "the signposts of default or syslog are not read" \
        reads_text_styles
}

flood_beside() {
    await_tick && "$work/flood" 1000000 && sleep 1
}

heard_no_drop() { has 'at=[0-9]' "$1" && ! has 'Messages dropped' "$1"; }

# A flood in another category must not reach a stream whose predicate is like spwatch's.
check_source() {
    drive flood_beside "$work/source.txt" "$log" stream --style compact --signpost \
        --predicate "$PREDICATE AND category == \"check\" OR subsystem == \"com.apple.spindump\""
    judge stream-source "a flood elsewhere cost nothing" "a flood elsewhere made it drop messages" \
        heard_no_drop "$work/source.txt"
}

# Signposts need not be persisted, so this asks for all that was logged in the last seconds.
check_show() {
    start=$(jq -n -r 'now - 5 | floor | strftime("%Y-%m-%d %H:%M:%S+0000")')
    end=$(jq -n -r 'now + 1 | floor | strftime("%Y-%m-%d %H:%M:%S+0000")')
    if ! "$log" show --style ndjson --signpost --loss --start "$start" --end "$end" \
        > "$work/show.ndjson" 2> "$work/show.txt"; then
        note show-dates refuted "$(sed -n 1p "$work/show.txt" | cut -c1-80)"
        return
    fi
    note show-dates confirmed "whole seconds in UTC are accepted"
    records=$(grep -c '"eventType"' "$work/show.ndjson")
    count=$(sed -n '$s/^{.*"count": *\([0-9][0-9]*\).*/\1/p' "$work/show.ndjson")
    seen="a count of ${count:-none} after $records records"
    if [ "${count:-0}" -eq 0 ]; then
        note show-count "not tried" "$seen"
    else
        judge show-count "$seen" "$seen" [ "$count" -le "$records" ]
    fi
}

# Every signpost of a flood must arrive, or else the text stream must say that it lost some.
check_loss() {
    sent=1000000
    watch_program "$work/flood" "$sent" --subsystem com.example.spwatch --category flood \
        -o "$work/flood.json" > "$work/flood.txt" 2>&1
    [ -s "$work/flood.json" ] || return
    verdict="not tried"
    jq -e '.health.lossNotices > 0' "$work/flood.json" > /dev/null && verdict=confirmed
    seen=$(jq -r --argjson sent "$sent" -f "$here/flood.jq" "$work/flood.json" 2>&1) || verdict=refuted
    # A run that was cut short says nothing about the stream.
    jq -e '.health | .complete or .lossNotices > 0' "$work/flood.json" > /dev/null || verdict="not tried"
    note stream-loss "$verdict" "${seen##*check-macos: }"
}
