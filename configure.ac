AC_PREREQ([2.69])
AC_INIT([spwatch], [2.0.0])
AC_CONFIG_SRCDIR([cli/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_CXX
AM_PROG_AR
AC_PROG_RANLIB
AC_CHECK_PROGS([PYTHON], [python3], [python3])
m4_ifndef([PKG_PROG_PKG_CONFIG],
  [m4_fatal([pkg-config is missing: brew install pkgconf, or apt-get install pkg-config])])
PKG_PROG_PKG_CONFIG

# NEED(VARIABLE, MODULE, HOMEBREW PACKAGE, DEBIAN PACKAGE)
AC_DEFUN([MISSING], [AC_MSG_ERROR([$1 is missing: brew install $2, or apt-get install $3])])
AC_DEFUN([NEED], [PKG_CHECK_MODULES([$1], [$2], [], [MISSING([$2], [$3], [$4])])])
# NEED_OR_SDK(..., LIBRARY, FUNCTION): the macOS SDK has these two, but no .pc file for them.
AC_DEFUN([NEED_OR_SDK], [PKG_CHECK_MODULES([$1], [$2], [],
  [AC_CHECK_LIB([$5], [$6], [$1_LIBS=-l$5], [MISSING([$2], [$3], [$4])])])])

NEED([PCRE2], [libpcre2-8 >= 10.34], [pcre2], [libpcre2-dev])
NEED([YAML], [yaml-0.1], [libyaml], [libyaml-dev])
NEED([SIMDJSON], [simdjson >= 3.0], [simdjson], [libsimdjson-dev])
NEED([UTF8PROC], [libutf8proc], [utf8proc], [libutf8proc-dev])
NEED_OR_SDK([ZLIB], [zlib], [zlib], [zlib1g-dev], [z], [inflate])
NEED_OR_SDK([EXPAT], [expat], [expat], [libexpat1-dev], [expat], [XML_ParserCreate])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [],
  [AC_MSG_WARN([make check needs cmocka: brew install cmocka, or apt-get install libcmocka-dev])])

AC_ARG_ENABLE([asan], [AS_HELP_STRING([--enable-asan], [build with ASan and UBSan])])
AS_IF([test "$enable_asan" = yes],
  [EXTRA_FLAGS="-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer"])
AC_ARG_ENABLE([tsan], [AS_HELP_STRING([--enable-tsan], [build with ThreadSanitizer])])
AS_IF([test "$enable_tsan" = yes],
  [AS_IF([test "$enable_asan" = yes],
     [AC_MSG_ERROR([--enable-asan and --enable-tsan need a build folder each])])
   EXTRA_FLAGS="-fsanitize=thread"])
AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make warnings errors])])
AS_IF([test "$enable_werror" = yes], [EXTRA_FLAGS="$EXTRA_FLAGS -Werror"])
AC_SUBST([EXTRA_FLAGS])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
