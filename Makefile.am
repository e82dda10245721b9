WARNINGS = -Wall -Wextra -Wconversion -Wshadow
AM_CPPFLAGS = -I$(srcdir) -D_GNU_SOURCE $(PCRE2_CFLAGS) $(YAML_CFLAGS) $(ZLIB_CFLAGS) $(EXPAT_CFLAGS) \
	$(SIMDJSON_CFLAGS) $(CMOCKA_CFLAGS)
AM_CFLAGS = -std=c11 -pthread $(WARNINGS) $(EXTRA_FLAGS)
AM_CXXFLAGS = -std=c++17 -pthread -DNDEBUG $(WARNINGS) $(EXTRA_FLAGS)
ARFLAGS = cr
LDADD = libspwatch.a $(PCRE2_LIBS) $(YAML_LIBS) $(ZLIB_LIBS) $(EXPAT_LIBS) $(SIMDJSON_LIBS) -lm

bin_PROGRAMS = spwatch
noinst_LIBRARIES = libspwatch.a

# Naming a C++ source that does not exist makes automake link with the C++ driver.
nodist_EXTRA_spwatch_SOURCES = cxx.cpp
spwatch_SOURCES = \
	cli/batch.c cli/batch.h cli/command_check.c cli/command_compare.c cli/command_export.c \
	cli/command_init.c cli/command_live.c cli/command_report.c cli/command_stacks.c \
	cli/commands.h cli/console.c cli/console.h cli/deliver.c cli/deliver.h cli/follow.c \
	cli/follow.h cli/live_input.c cli/live_input.h cli/log_command.c cli/log_command.h \
	cli/main.c cli/narrator.c cli/narrator.h cli/options.c cli/options.h cli/recorded.c \
	cli/recorded.h cli/recorder.c cli/recorder.h cli/replay.c cli/replay.h cli/say.c cli/say.h \
	cli/setup.c cli/setup.h cli/signals.c cli/signals.h cli/trace_export.c cli/trace_export.h \
	cli/watch.c cli/watch.h

libspwatch_a_SOURCES = \
	analyzer/base/buf.c analyzer/base/buf.h analyzer/base/child.c analyzer/base/child.h \
	analyzer/base/embedded.h analyzer/base/escape.c analyzer/base/escape.h analyzer/base/file.c \
	analyzer/base/file.h analyzer/base/json_out.c analyzer/base/json_out.h analyzer/base/mem.c \
	analyzer/base/mem.h analyzer/base/number.c analyzer/base/number.h analyzer/base/pool.c \
	analyzer/base/pool.h analyzer/base/queue.c analyzer/base/queue.h analyzer/base/regex.c \
	analyzer/base/regex.h analyzer/base/spill.c analyzer/base/spill.h analyzer/base/stamp.c \
	analyzer/base/stamp.h analyzer/base/str.c analyzer/base/str.h analyzer/base/table.c \
	analyzer/base/table.h analyzer/base/waiting.c analyzer/base/waiting.h
libspwatch_a_SOURCES += \
	analyzer/input/fields.c analyzer/input/fields.h analyzer/input/gunzip.c \
	analyzer/input/gunzip.h analyzer/input/input.c analyzer/input/input.h analyzer/input/json.h \
	analyzer/input/json_frames.c analyzer/input/json_frames.h analyzer/input/json_log.c \
	analyzer/input/json_log.h analyzer/input/json_tree.c analyzer/input/json_tree.h \
	analyzer/input/lines.c analyzer/input/lines.h analyzer/input/mapping.c \
	analyzer/input/mapping.h analyzer/input/neighbours.c analyzer/input/neighbours.h \
	analyzer/input/noise.c analyzer/input/noise.h analyzer/input/reader.c \
	analyzer/input/reader.h analyzer/input/record.c analyzer/input/record.h \
	analyzer/input/source.c analyzer/input/source.h analyzer/input/text_log.c \
	analyzer/input/text_log.h analyzer/input/timebase.c analyzer/input/timebase.h \
	analyzer/input/trace.c analyzer/input/trace.h analyzer/input/xctrace_cells.c \
	analyzer/input/xctrace_cells.h analyzer/input/xctrace_tables.c \
	analyzer/input/xctrace_tables.h analyzer/input/xctrace_xml.c analyzer/input/xctrace_xml.h \
	analyzer/input/xml_stream.c analyzer/input/xml_stream.h analyzer/input/json.cpp
libspwatch_a_SOURCES += \
	analyzer/expr/bind.c analyzer/expr/bind.h analyzer/expr/builtins.c analyzer/expr/builtins.h \
	analyzer/expr/eval.c analyzer/expr/eval.h analyzer/expr/expr.c analyzer/expr/expr.h \
	analyzer/expr/match.c analyzer/expr/match.h analyzer/expr/parse.c analyzer/expr/value.c \
	analyzer/expr/value.h analyzer/intervals/evidence.c analyzer/intervals/evidence.h \
	analyzer/intervals/intake.c analyzer/intervals/intake.h analyzer/intervals/merge.c \
	analyzer/intervals/merge.h analyzer/intervals/order.c analyzer/intervals/order.h \
	analyzer/intervals/pairing.c analyzer/intervals/pairing.h analyzer/intervals/series.c \
	analyzer/intervals/series.h analyzer/intervals/tables.c analyzer/intervals/tables.h \
	analyzer/intervals/topics.c analyzer/intervals/topics.h analyzer/stacks/call_graph.c \
	analyzer/stacks/call_graph.h analyzer/stacks/classes.c analyzer/stacks/classes.h
libspwatch_a_SOURCES += \
	rules/aggregate.c rules/aggregate.h rules/analysis.c rules/analysis.h rules/context.c \
	rules/context.h rules/derive.c rules/derive.h rules/engine.c rules/engine.h \
	rules/field_watch.c rules/field_watch.h rules/frame.c rules/frame.h rules/groups.c \
	rules/hints.c rules/hints.h rules/history.c rules/history.h rules/judge.c rules/load_file.c \
	rules/load_rule.c rules/load_test.c rules/loader.c rules/loader.h rules/packs.c \
	rules/packs.h rules/ranges.c rules/ranges.h rules/result.c rules/result.h rules/rule_tests.c \
	rules/rule_tests.h rules/ruleset.c rules/ruleset.h rules/run.h rules/select.c \
	rules/template.c rules/template.h rules/track.c rules/track.h rules/verdict.c \
	rules/yaml_tree.c rules/yaml_tree.h triggers/actions.c triggers/actions.h triggers/gate.c \
	triggers/gate.h triggers/job.c triggers/job.h triggers/sample.c triggers/sample.h \
	triggers/triggers.c triggers/triggers.h
libspwatch_a_SOURCES += \
	report/compare.h report/compare_judge.c report/compare_judge.h report/compare_runs.c \
	report/compare_write.c report/export.c report/export.h report/github.c report/grid.c \
	report/grid.h report/html.c report/json.c report/junit.c report/mann_whitney.c \
	report/mann_whitney.h report/markdown.c report/page.c report/page.h report/report.c \
	report/report.h report/stacks.c report/stacks.h report/starter.c report/starter.h \
	report/summary.c report/summary.h report/summary_tables.c report/text.c report/timeline.c \
	report/timeline.h

PACKS = \
	rules/packs/apple.yaml rules/packs/glimmer-telemetry.yaml rules/packs/glimmer.yaml \
	rules/packs/goldberry.yaml rules/packs/lanework.yaml rules/packs/marver.yaml
PAGE = \
	report/page/common.js report/page/flame.js report/page/page.css report/page/page.html \
	report/page/timeline.js
nodist_libspwatch_a_SOURCES = pack_files.c page_files.c
CLEANFILES = pack_files.c page_files.c

pack_files.c: $(PACKS) build-aux/embed.sh
	$(AM_V_GEN)(cd "$(srcdir)" && $(SHELL) build-aux/embed.sh pack_files $(PACKS)) > $@.tmp && mv $@.tmp $@
page_files.c: $(PAGE) build-aux/embed.sh
	$(AM_V_GEN)(cd "$(srcdir)" && $(SHELL) build-aux/embed.sh page_files $(PAGE)) > $@.tmp && mv $@.tmp $@

dist_man_MANS = docs/spwatch.1 docs/spwatch-rules.5
schemadir = $(pkgdatadir)
dist_schema_DATA = schemas/report.schema.json schemas/rules.schema.json
zshdir = $(datadir)/zsh/site-functions
dist_zsh_DATA = completions/_spwatch
bashdir = $(datadir)/bash-completion/completions
dist_bash_DATA = completions/spwatch.bash

EXTRA_DIST = $(PACKS) $(PAGE) README.md bootstrap build-aux/embed.sh docs fixtures packaging tests

dist-hook:
	find "$(distdir)" \( -name __pycache__ -o -name .deps \) -prune -exec rm -rf {} +

check_PROGRAMS = unit-tests staller
nodist_EXTRA_unit_tests_SOURCES = cxx.cpp
unit_tests_SOURCES = \
	tests/unit/base.c tests/unit/expr.c tests/unit/main.c tests/unit/splits.c \
	tests/unit/statistics.c tests/unit/suites.h tests/fuzz/harness.c tests/fuzz/harness.h
unit_tests_LDADD = $(LDADD) $(CMOCKA_LIBS)
staller_SOURCES = tests/cli/staller.c
staller_LDADD =

check-local: spwatch $(check_PROGRAMS)
	$(PYTHON) "$(srcdir)/tests/run.py" .

check-macos: spwatch
	$(SHELL) "$(srcdir)/tests/macos/check.sh" ./spwatch

demo: spwatch
	cd "$(srcdir)/fixtures/packs" && "$(abs_builddir)/spwatch" live -r lanework --replay lanework-faulty.log; test $$? = 1

bench: spwatch
	$(PYTHON) -B "$(srcdir)/tests/bench/bench.py" ./spwatch $(BENCH)

# tests/fuzz/run.sh configures a build for these.
FUZZERS = fuzz-text fuzz-json fuzz-export fuzz-sample fuzz-expression fuzz-rules
fuzzers: libspwatch.a tests/fuzz/harness.o
	for target in $(FUZZERS); do \
		$(COMPILE) -c "$(srcdir)/tests/fuzz/$${target#fuzz-}.c" -o $$target.o && \
		$(CXX) $(AM_CXXFLAGS) -fsanitize=fuzzer -o $$target $$target.o tests/fuzz/harness.o $(LDADD) || exit; \
	done

.PHONY: check-macos demo bench fuzzers
