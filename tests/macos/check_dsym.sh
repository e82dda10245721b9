# The part of check.sh about `atos`.
# shellcheck shell=sh disable=SC2154

# write_stripped_report UUID OFFSET: a synthetic report, since `sample` would find the names itself.
write_stripped_report() {
    cat << END
Analysis of sampling inlined (pid 7) every 1 millisecond
Call graph:
    9 Thread_1   DispatchQueue_1: com.apple.main-thread  (serial)
    + 9 ???  (in inlined)  load address 0x100000000 + $2  [0x0]

Binary Images:
    0x100000000 - 0x1000fffff +inlined (1.0) <$1> /Applications/inlined
END
}

# A Mac's compiler makes the dSYM when it both compiles and links.
check_dsym() {
    cc -g -O1 -fomit-frame-pointer -o "$work/inlined" "$here/inlined.c"
    if [ ! -d "$work/inlined.dSYM" ]; then
        note atos-names "not tried" "the compiler made no dSYM"
        return
    fi
    uuid=$(dwarfdump --uuid "$work/inlined.dSYM" | sed -n 's/^UUID: \([^ ]*\).*/\1/p')
    address=$(nm "$work/inlined" | sed -n 's/ T _sum_prices$//p')
    write_stripped_report "$uuid" "$(printf '0x%x' $((0x${address:-0} - 0x100000000)))" > "$work/stripped.txt"
    "$spwatch" stacks --dsym "$work/inlined.dSYM" -o "$work/named.json" "$work/stripped.txt" > "$work/named.txt" 2>&1
    judge atos-names "an inlined function, its line and its caller were named" "spwatch stacks --dsym missed a name" \
        jq -e '.culprit.function == "first_price" and .culprit.line == 6 and any(.functions[]; .function == "sum_prices")' \
        "$work/named.json"
}
