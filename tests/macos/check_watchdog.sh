# The part of check.sh about the watchdog.
# shellcheck shell=sh disable=SC2154

# The freeze lasts 6 s or more. It would come out shorter if the watchdog took `sample` for a pause.
check_watchdog() {
    "$spwatch" init watchdog > "$work/watchdog.c"
    if ! cc -g -O0 -DDEBUG=1 -o "$work/App" "$here/freezer.c" "$work/watchdog.c" \
        -framework CoreFoundation 2> "$work/watchdog-cc.txt"; then
        note watchdog-hang refuted "the watchdog did not compile"
        return
    fi
    watch_program "$work/App" freeze --process App -o "$work/watchdog.json" > "$work/watchdog.txt" 2>&1
    judge watchdog-hang "the freeze was one hang of its full length" "the freeze was missed, split or cut short" \
        jq -e '[.intervals[] | select(.name == "hang")][0] | .count == 1 and .maxMs > 5500' "$work/watchdog.json"
    if ! has '^confirmed' "$work/sample-stop.result"; then
        note watchdog-cause "not tried" "it needs sample-stop"
        return
    fi
    judge watchdog-cause "the freeze's function was named" "spwatch live did not name the freeze's function" \
        jq -e 'any(.causes[]; .name == "hang" and .function == "spin_for_seconds")' "$work/watchdog.json"
}
