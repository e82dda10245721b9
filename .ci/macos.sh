#!/usr/bin/env bash
# Builds for macOS on Linux, from the root of a checkout. Nothing that it builds is run.
#   macos.sh install TOOLS    downloads the tools and libraries into that folder
#   macos.sh build TOOLS      links the program for Intel, and checks every source for Apple silicon
# The link is for Intel because no PCRE2 for Apple silicon could be installed.
set -euo pipefail
tools=$2
build=$PWD/build-macos
sdk=$build/sdk
jobs=$(nproc)

# fetch FOLDER MICROMAMBA-ARGUMENT...: the marker holds the arguments, so that others fetch it again.
fetch() {
    local marker=$tools/$1/complete
    [ "$(cat "$marker" 2> /dev/null)" != "${*:2}" ] || return 0
    rm -rf "${tools:?}/$1"
    CONDA_OVERRIDE_OSX=13.0 micromamba create -q -y -p "$tools/$1" -c conda-forge "${@:2}"
    echo "${*:2}" > "$marker"
}

install() {
    # Apple's own ar, ranlib and linker.
    fetch apple cctools_osx-64 ld64_osx-64
    # What a Mac has in its SDK. The C++ headers must be no newer than zig's clang.
    fetch system --platform osx-64 zlib expat 'libcxx-devel<21'
    # What a Mac gets from Homebrew.
    fetch brew --platform osx-64 pcre2 yaml 'simdjson>=4'
}

# zig has Apple's C headers and a list of libSystem's symbols. As on a Mac, zlib and expat are found
# with no flags and have no pkg-config file.
assemble_sdk() {
    local zig_lib=$1
    mkdir -p "$sdk/usr/include" "$sdk/usr/lib"
    ln -s "$zig_lib"/libc/include/any-macos-any/* "$sdk/usr/include"
    ln -sf "$tools"/system/include/* "$sdk/usr/include"
    ln -s "$tools"/system/lib/lib{c++,z,expat}.dylib "$sdk/usr/lib"
    for name in System m pthread; do
        ln -s "$zig_lib/libc/darwin/libSystem.tbd" "$sdk/usr/lib/lib$name.tbd"
    done
}

# No utf8proc for macOS could be installed. Debian's gives the header and the list of its symbols,
# which is all that the linker reads of a shared library.
stand_in_for_utf8proc() {
    local folder=$build/utf8proc symbols
    mkdir "$folder"
    cp /usr/include/utf8proc.h "$folder"
    symbols=$(nm -D --defined-only --format=just-symbols "$(cc -print-file-name=libutf8proc.so)" |
        sed 's/^/_/' | paste -sd,)
    cat > "$folder/libutf8proc.tbd" << END
--- !tapi-tbd
tbd-version: 4
targets: [x86_64-macos]
install-name: /usr/local/lib/libutf8proc.dylib
exports:
  - targets: [x86_64-macos]
    symbols: [$symbols]
...
END
}

# link_for_intel COMPILER-WORD...
link_for_intel() {
    local apple=$tools/apple/bin/x86_64-apple-darwin13.4.0
    local compiler="$* --target=x86_64-apple-macos13"
    cd "$build"
    PKG_CONFIG_PATH='' PKG_CONFIG_LIBDIR=$tools/brew/lib/pkgconfig \
        ../configure --quiet --enable-werror --disable-dependency-tracking --host=x86_64-apple-darwin \
        CC="$compiler" CXX="$compiler --driver-mode=g++" CFLAGS=-O0 CXXFLAGS=-O0 \
        AR="$apple-ar" RANLIB="$apple-ranlib" STRIP="$apple-strip" \
        UTF8PROC_CFLAGS=-Iutf8proc UTF8PROC_LIBS='-Lutf8proc -lutf8proc' \
        LDFLAGS="--ld-path=$apple-ld -mlinker-version=956"
    make -s -j"$jobs" spwatch staller > make.log
}

# check_for_apple_silicon COMPILER-WORD...: this takes in the tests' sources too.
check_for_apple_silicon() {
    # tests/macos/stubs stands in for the one header that only a Mac has.
    cp /usr/include/cmocka.h "$sdk/usr/include"
    local check=("$@" --target=arm64-apple-macos13 -fsyntax-only -I. -I"$tools/brew/include" -Itests/macos/stubs
        -I"$build/utf8proc" -D_GNU_SOURCE '-DPACKAGE_VERSION="0"' -Wall -Wextra -Wconversion -Wshadow -Werror)
    git ls-files --cached --others --exclude-standard '*.c' | xargs -P"$jobs" -n32 "${check[@]}" -std=c11
    "${check[@]}" -std=c++17 analyzer/base/json.cpp
}

# compile_watchdog COMPILER-WORD...: as an app's builds would. A release gets no symbol from it.
compile_watchdog() {
    local object=$build/watchdog.o symbols
    local compile=("$@" -c apple/watchdog/watchdog.c -o "$object" -Itests/macos/stubs
        -Wall -Wextra -Wconversion -Wshadow -Wundef -pedantic -Werror -Wno-nullability-extension)
    for target in {arm64,x86_64}-apple-macos13; do
        "${compile[@]}" --target="$target" -O0 -DDEBUG=1
        symbols=$(llvm-nm "$object")
        grep -q _os_signpost_interval_begin <<< "$symbols"
        "${compile[@]}" --target="$target" -Os
        symbols=$(llvm-nm --quiet --format=just-symbols "$object" | sed /^ltmp/d) # those label sections
        [ -z "$symbols" ]
    done
}

build() {
    local zig_lib
    zig_lib=$(dirname "$(command -v zig)")/../lib/zig
    # Apple's clang defaults to -fcommon. `zig clang` is plain clang, which can call Apple's linker.
    local compiler=(zig clang -resource-dir "$zig_lib" -isysroot "$sdk" -fcommon -Werror=unguarded-availability-new)
    [ -f configure ] || autoreconf --install
    rm -rf "$build"
    assemble_sdk "$zig_lib"
    stand_in_for_utf8proc
    (link_for_intel "${compiler[@]}")
    check_for_apple_silicon "${compiler[@]}"
    compile_watchdog "${compiler[@]}"
}

case $1 in
install) install ;;
build) build ;;
*)
    echo "macos.sh: the first word must be install or build" >&2
    exit 2
    ;;
esac
