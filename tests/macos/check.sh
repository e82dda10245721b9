#!/bin/sh
# check.sh SPWATCH: tries each assumption in docs/development.md on the real `log`, `sample`, `atos`
# and `xctrace`, and ends with a block for a bug report. It needs a Mac. The status is 1 if an
# assumption is refuted, or if the stream or `sample` could not be tried at all.
set -u
[ "$(uname)" = Darwin ] || { echo "check-macos needs macOS" >&2; exit 1; }

ASSUMPTIONS="build formula stream-admin stream-banner stream-attach stream-flush stream-loss
stream-source text-styles show-dates show-count sample-attach sample-date sample-stop live-cause
trace-cause trace-waits negative-numbers message-pieces trace-temporary trace-with-log trace-launch
trace-dynamic trace-simulator atos-names watchdog-hang watchdog-cause"
PREDICATE='subsystem == "com.example.spwatch"'

spwatch=$1
log=${SPWATCH_LOG:-/usr/bin/log}
sample=${SPWATCH_SAMPLE:-/usr/bin/sample}
xcrun=${SPWATCH_XCRUN:-/usr/bin/xcrun}
here=$(dirname "$0")
work=$(mktemp -d "${TMPDIR:-/tmp}/check-macos.XXXXXX") || exit 1
ticker=
driver=

# shellcheck source=tests/macos/helpers.sh
. "$here/helpers.sh"
# shellcheck source=tests/macos/check_log.sh
. "$here/check_log.sh"
# shellcheck source=tests/macos/check_causes.sh
. "$here/check_causes.sh"
# shellcheck source=tests/macos/check_xctrace.sh
. "$here/check_xctrace.sh"
# shellcheck source=tests/macos/check_dsym.sh
. "$here/check_dsym.sh"
# shellcheck source=tests/macos/check_watchdog.sh
. "$here/check_watchdog.sh"

attach_time() {
    cat "$work/$1.time" 2> /dev/null || echo "not measured"
}

print_block() {
    xcode=$(xcodebuild -version 2> /dev/null | sed -n 's/^Xcode //p')
    echo "----- spwatch check-macos: paste this into a bug report -----"
    echo "macOS $(sw_vers -productVersion), Xcode ${xcode:-none}, $(uname -m), $("$spwatch" --version)"
    echo "log stream attach: $(attach_time stream)"
    echo "sample attach: $(attach_time sample)"
    for name in $ASSUMPTIONS; do
        [ -s "$work/$name.result" ] || note "$name" "not tried" "${1:-an earlier step failed}"
        cat "$work/$name.result"
    done
    echo "-----"
}

# finish [WHY_THE_REST_WAS_NOT_TRIED]
finish() {
    trap '' INT TERM
    for pid in $ticker $driver; do kill "$pid" 2> /dev/null; done
    block=$(print_block "${1:-}")
    status=1
    if [ -n "${1:-}" ] || echo "$block" | grep -q '^refuted' ||
        [ ! -s "$work/stream.ms" ] || [ ! -s "$work/sample.ms" ]; then
        echo "check-macos: what the tools printed is in $work"
    else
        status=0
        rm -rf "$work"
    fi
    echo "$block"
    exit "$status"
}

trap 'finish "the check was interrupted"' INT TERM

judge build "spwatch starts" "spwatch does not start" "$spwatch" --version
note formula "not tried" "this check installs nothing"
command -v jq > /dev/null || finish "jq is missing"
cc -g -O0 -o "$work/emitter" "$here/emitter.c" || finish "the emitter did not compile"
cc -O2 -o "$work/flood" "$here/flood.c" || finish "the flood did not compile"

start_ticker
check_sample
check_stream
if [ -s "$work/stream.ms" ]; then
    start_ticker
    check_text_styles
    check_source
    stop_ticker
    check_live
    check_show
    check_loss
fi
check_trace
check_xctrace
check_dsym
[ ! -s "$work/stream.ms" ] || check_watchdog
finish
