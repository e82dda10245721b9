WARNINGS = -Wall -Wextra -Wconversion -Wshadow
AM_CPPFLAGS = -I$(srcdir) -D_GNU_SOURCE $(PCRE2_CFLAGS) $(YAML_CFLAGS) $(ZLIB_CFLAGS) $(EXPAT_CFLAGS) \
	$(SIMDJSON_CFLAGS) $(UTF8PROC_CFLAGS) $(CMOCKA_CFLAGS)
# Apple's clang defaults to -fcommon, and its ranlib leaves common symbols out of an archive's index.
AM_CFLAGS = -std=c11 -pthread -fno-common $(WARNINGS) $(EXTRA_FLAGS)
AM_CXXFLAGS = -std=c++17 -pthread -DNDEBUG $(WARNINGS) $(EXTRA_FLAGS)
ARFLAGS = cr
LDADD = libspwatch.a $(PCRE2_LIBS) $(YAML_LIBS) $(ZLIB_LIBS) $(EXPAT_LIBS) $(SIMDJSON_LIBS) \
	$(UTF8PROC_LIBS) -lm

bin_PROGRAMS = spwatch
noinst_LIBRARIES = libspwatch.a

# Naming a C++ source that does not exist makes automake link with the C++ driver.
nodist_EXTRA_spwatch_SOURCES = cxx.cpp
libspwatch_a_SOURCES =
include cli/sources.am
include live/sources.am
include report/sources.am
include triggers/sources.am
include apple/sources.am
include driver/sources.am
include rules/sources.am
include analyzer/sources.am

PACKS = \
	rules/packs/apple.yaml rules/packs/glimmer-telemetry.yaml rules/packs/glimmer.yaml \
	rules/packs/goldberry.yaml rules/packs/lanework.yaml rules/packs/marver.yaml
PAGE = \
	report/page/capture.js report/page/common.js report/page/flame.css report/page/flame.js \
	report/page/flame_controls.js report/page/flame_draw.js report/page/flame_fold.js \
	report/page/flame_input.js report/page/flame_layout.js report/page/flame_load.js \
	report/page/flame_moves.js report/page/flame_select.js report/page/flame_table.js \
	report/page/flame_tree.js report/page/flame_words.js report/page/lanes.js \
	report/page/page.css report/page/page.html report/page/report.css report/page/report.js \
	report/page/samples.js report/page/selection.js report/page/timeline.js report/page/view.js \
	report/page/wording.js
KNOWLEDGE = analyzer/explain/knowledge.yaml
WATCHDOG = apple/watchdog/watchdog.c
nodist_libspwatch_a_SOURCES = knowledge_files.c pack_files.c page_files.c watchdog_files.c
CLEANFILES = $(nodist_libspwatch_a_SOURCES)

knowledge_files.c: $(KNOWLEDGE) build-aux/embed.sh
	$(AM_V_GEN)(cd "$(srcdir)" && $(SHELL) build-aux/embed.sh knowledge_files $(KNOWLEDGE)) > $@.tmp && mv $@.tmp $@
pack_files.c: $(PACKS) build-aux/embed.sh
	$(AM_V_GEN)(cd "$(srcdir)" && $(SHELL) build-aux/embed.sh pack_files $(PACKS)) > $@.tmp && mv $@.tmp $@
page_files.c: $(PAGE) build-aux/embed.sh
	$(AM_V_GEN)(cd "$(srcdir)" && $(SHELL) build-aux/embed.sh page_files $(PAGE)) > $@.tmp && mv $@.tmp $@
watchdog_files.c: $(WATCHDOG) build-aux/embed.sh
	$(AM_V_GEN)(cd "$(srcdir)" && $(SHELL) build-aux/embed.sh watchdog_files $(WATCHDOG)) > $@.tmp && mv $@.tmp $@

dist_man_MANS = docs/spwatch.1 docs/spwatch-rules.5
schemadir = $(pkgdatadir)
dist_schema_DATA = schemas/report.schema.json schemas/rules.schema.json
zshdir = $(datadir)/zsh/site-functions
dist_zsh_DATA = completions/_spwatch
bashdir = $(datadir)/bash-completion/completions
dist_bash_DATA = completions/spwatch.bash

EXTRA_DIST = $(KNOWLEDGE) $(PACKS) $(PAGE) $(WATCHDOG) CHANGELOG.md README.md bootstrap build-aux/embed.sh \
	docs fixtures packaging tests

dist-hook:
	find "$(distdir)" \( -name __pycache__ -o -name .deps \) -prune -exec rm -rf {} +

check_PROGRAMS = unit-tests staller
nodist_EXTRA_unit_tests_SOURCES = cxx.cpp
unit_tests_SOURCES = \
	tests/unit/base.c tests/unit/overrun.c tests/unit/expr.c tests/unit/main.c tests/unit/picker.c \
	tests/unit/knowledge.c tests/unit/program.c \
	tests/unit/child.c tests/unit/samples.c tests/unit/splits.c tests/unit/stack_reports.c tests/unit/statistics.c tests/unit/suites.h tests/fuzz/harness.c tests/fuzz/harness.h
unit_tests_LDADD = $(LDADD) $(CMOCKA_LIBS)
staller_SOURCES = tests/cli/staller.c
staller_LDADD =

check-local: spwatch $(check_PROGRAMS)
	$(PYTHON) "$(srcdir)/tests/run.py" .

check-macos: spwatch
	$(SHELL) "$(srcdir)/tests/macos/check.sh" ./spwatch

demo: spwatch
	@echo 'The input is synthetic: an Instruments export of a search field that hangs.'
	@echo '$$ spwatch report --slow 250ms hang.xml -o demo.html    # in fixtures/demo'
	@echo
	@cd "$(srcdir)/fixtures/demo" && "$(abs_builddir)/spwatch" report --slow 250ms hang.xml -o "$(abs_builddir)/demo.html"
	@echo
	@echo "The same report as a page: $(abs_builddir)/demo.html"

bench: spwatch
	$(PYTHON) -B "$(srcdir)/tests/bench/bench.py" ./spwatch $(BENCH)

# tests/fuzz/run.sh configures a build for these.
FUZZERS = fuzz-text fuzz-json fuzz-export fuzz-profile fuzz-sample fuzz-spindump fuzz-expression fuzz-rules \
	fuzz-splits fuzz-paste fuzz-crash fuzz-metrickit
fuzzers: libspwatch.a tests/fuzz/harness.o
	$(COMPILE) -c "$(srcdir)/tests/fuzz/pick.c" -o pick.o
	for target in $(FUZZERS); do \
		$(COMPILE) -c "$(srcdir)/tests/fuzz/$${target#fuzz-}.c" -o $$target.o && \
		$(CXX) $(AM_CXXFLAGS) -fsanitize=fuzzer -o $$target $$target.o pick.o tests/fuzz/harness.o $(LDADD) || exit; \
	done

.PHONY: check-macos demo bench fuzzers
