#!/bin/sh
# embed.sh TABLE FILE...: writes C source for an array of Embedded that holds the files.
set -eu
table=$1
shift
echo '#include "analyzer/base/embedded.h"'
number=0
for file; do
    echo "static const unsigned char file${number}[] = {"
    od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
    echo '};'
    number=$((number + 1))
done
echo "const Embedded ${table}[] = {"
number=0
for file; do
    echo "{\"${file##*/}\", file$number, sizeof file$number},"
    number=$((number + 1))
done
echo '{NULL, NULL, 0}};'
