#!/bin/sh
# tests/fuzz/run.sh SECONDS [TARGET...]: builds the libFuzzer targets with clang, and runs each for
# so long on seeds made from the fixtures and on the inputs that once broke it, in found/.
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
seconds=$1
shift
[ $# -gt 0 ] || set -- text json export profile sample spindump expression rules splits paste crash metrickit

[ -f "$root/configure" ] || autoreconf -i "$root"
mkdir -p "$root/build-fuzz"
cd "$root/build-fuzz"
flags="-O1 -g -fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp"
[ -f Makefile ] || ../configure --quiet --enable-asan CC=clang CXX=clang++ CFLAGS="$flags" CXXFLAGS="$flags"
make -s -j2 fuzzers > /dev/null
python3 -B "$root/tests/fuzz/seeds.py" corpus

# The entropic schedule and whole stacks of allocations each cost more than a run does. To see those
# stacks, give a target the input that it saved. With under two frames, no leak would be reported.
# Leaks are looked for once, at the end.
export ASAN_OPTIONS=malloc_context_size=2:quarantine_size_mb=16:allocator_release_to_os_interval_ms=-1
for target; do
    if "./fuzz-$target" -max_total_time="$seconds" -max_len=4096 -timeout=20 -entropic=0 -detect_leaks=0 \
        -artifact_prefix="$target-" "corpus/$target" "$root/tests/fuzz/found" > "$target.log" 2>&1; then
        echo "fuzz-$target: $(tail -n 1 "$target.log")"
    else
        tail -n 60 "$target.log"
        exit 1
    fi
done
