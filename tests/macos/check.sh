#!/bin/sh
# check.sh SPWATCH: drives the real `log` and `sample`. It needs a Mac.
set -eu
[ "$(uname)" = Darwin ] || { echo "check-macos needs macOS" >&2; exit 1; }
here=$(dirname "$0")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cc -g -O0 -o "$work/emitter" "$here/emitter.c"
"$1" live -r "$here/rules.yaml" --strict -o "$work/report.json" -- "$work/emitter"
jq -e '.intervals[0].count == 1 and .actions[0].stacks.verdict == "spin"' "$work/report.json"
