#include "driver/rule_tests.h"

#include <unistd.h>

#include "analyzer/base/file.h"

static bool open_inputs(const RuleFile *file, const RuleTest *test, InputFiles *files, Buf *error) {
    if (test->log.n) {
        int fd = file_temporary(error);
        if (fd < 0)
            return false;
        VEC_PUSH(*files, (InputFile){.name = str_dup(test->name), .fd = fd});
        if (!file_write_all(fd, test->log) || lseek(fd, 0, SEEK_SET) < 0)
            return file_error(error, "a temporary file");
    }
    Str path = str_of(file->path), folder = str_head(path, path.n - str_basename(path).n);
    VEC_EACH (const Str, name, test->files) {
        char *full = format_new("%.*s%.*s", STR_ARG(str_starts(*name, "/") ? STR("") : folder),
                                STR_ARG(*name));
        VEC_PUSH(*files, (InputFile){.name = full, .fd = file_open(full, error)});
        if (files->at[files->n - 1].fd < 0)
            return false;
    }
    return true;
}

/* A number with a fraction matches to the digits that it shows. */
static bool matches(Str expected, Value actual) {
    static const char *const unknowns[] = {"null", "nil", "unknown", "~", NULL};
    if (!value_is_known(actual))
        return str_index(expected, unknowns) >= 0;
    Buf text = {0};
    value_write(&text, actual);
    bool same = str_eq(buf_str(&text), expected);
    buf_free(&text);
    Str rest = expected;
    double number, unit_ms = 1;
    if (same || !eat_number(&rest, &number))
        return same;
    Str fraction = str_between(expected.p, rest.p);
    str_next(&fraction, '.');
    rest = str_trim(rest);
    eat_unit(&rest, true, &unit_ms);
    double tolerance = fraction.n ? 0.5 / pow(10, (double)fraction.n) : 0;
    return !rest.n && fabs(value_as_number(actual) / unit_ms - number) <=
                          tolerance + 1e-9 * fmax(1, fabs(number));
}

/* The loader has checked that it is a label or a key. */
static Value value_named(const Row *row, Str name) {
    size_t label = named_index(row->rule->show, name);
    return label < row->rule->show.n ? row->values[label]
                                     : row->keys[named_index(row->rule->by, name)];
}

static size_t count_matches(const Row *row, const Expectation *expectation) {
    size_t count = 0;
    VEC_EACH (const ExpectedValue, value, expectation->values)
        if (matches(value->text, value_named(row, value->label)))
            count++;
    return count;
}

/* Compares with the row that comes closest. */
static void check_values(const RuleResult *result, const Expectation *expectation,
                         TextList *failures) {
    const Row *closest = NULL;
    VEC_EACH (Row *const, row, result->rows)
        if (!closest || count_matches(*row, expectation) > count_matches(closest, expectation))
            closest = *row;
    VEC_EACH (const ExpectedValue, expected, expectation->values) {
        Value actual = closest ? value_named(closest, expected->label) : value_absent();
        if (closest && matches(expected->text, actual))
            continue;
        Buf line = {0};
        buf_printf(&line, "%.*s: expected %.*s %.*s, got ", STR_ARG(expectation->rule),
                   STR_ARG(expected->label), STR_ARG(expected->text));
        if (value_is_known(actual))
            value_write(&line, actual);
        else
            buf_adds(&line, closest ? "unknown" : "no row");
        VEC_PUSH(*failures, buf_take(&line));
    }
}

static void check(const RuleResult *result, const Expectation *expectation, TextList *failures) {
    if (expectation->has_verdict && result->verdict != expectation->verdict) {
        Str why = str_of(result_reason(result));
        VEC_PUSH(*failures,
                 format_new("%.*s: expected %s, got %s%s%.*s", STR_ARG(expectation->rule),
                            verdict_names[expectation->verdict], verdict_names[result->verdict],
                            why.n ? ": " : "", STR_ARG(why)));
    }
    check_values(result, expectation, failures);
}

bool rule_test_run(const RuleSet *rules, const RuleTest *test, const Settings *settings,
                   TextList *failures, Buf *error) {
    InputFiles files = {0};
    bool ok = open_inputs(rules->files.at[0], test, &files, error);
    if (ok) {
        Settings own = *settings;
        own.import.span_ns = test->span_ns;
        own.keeps_passing_rows = true;
        Analysis *analysis = analysis_new(rules, &own, (Observer){0});
        pipeline_read(analysis->pipeline, &files, (Progress){0});
        analysis_finish(analysis);
        ok = !problems_write_errors(error, analysis_problems(analysis));
        VEC_EACH (const Expectation, expectation, test->expectations)
            VEC_EACH (const RuleResult *const, result, analysis_results(analysis)->by_rule)
                if (str_eq((*result)->rule->own_id, expectation->rule))
                    check(*result, expectation, failures);
        analysis_free(analysis);
    }
    input_files_free(&files);
    return ok;
}
