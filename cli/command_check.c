#include "analyzer/base/escape.h"
#include "analyzer/base/file.h"
#include "cli/commands.h"
#include "cli/setup.h"
#include "driver/rule_tests.h"

static void write_line(Buf *out, const char *before, Str text) {
    buf_adds(out, before);
    Buf scratch = {0};
    escape_terminal(out, tagged_resolve(&scratch, NULL, text));
    buf_free(&scratch);
    buf_addc(out, '\n');
}

static int run_tests(const Options *options, Buf *out) {
    const RuleSet *rules = &options->ruleset;
    const RuleFile *file = rules->files.at[0];
    Buf error = {0}, summary = {0};
    size_t failed = 0;
    VEC_EACH (const RuleTest, test, file->tests) {
        TextList failures = {0};
        bool ran = rule_test_run(rules, test, &options->settings, &failures, &error);
        if (ran)
            write_line(out, failures.n ? "FAIL  " : "ok    ", test->name);
        for (size_t i = 0; ran && i < failures.n; i++)
            write_line(out, "        ", str_of(failures.at[i]));
        if (failures.n)
            failed++;
        text_list_free(&failures);
        if (!ran)
            return say_error(&error);
    }
    buf_printf(&summary, "%s: ", file->path);
    write_counted(&summary, rules->rules.n, "rule");
    if (file->tests.n)
        buf_printf(&summary, "; tests: %zu passed, %zu failed", file->tests.n - failed, failed);
    else
        buf_adds(&summary, ", no tests");
    write_line(out, "", buf_str(&summary));
    buf_free(&summary);
    return failed ? STATUS_FAILED : STATUS_OK;
}

static void warn_of_samples(const RuleSet *rules) {
    VEC_EACH (Rule *const, each, rules->rules) {
        const Rule *rule = *each;
        if (!rule->action.sample_ns || str_list_has(&rule->from, STR(MARK)))
            continue;
        const char *path = rules->files.at[rule->file]->path;
        bool starts_early = rule->from.n && ruleset_derived(rules, rule->file, rule->from.at[0]);
        if (!rule->at_begin)
            say("%s:%zu: warning: %.*s samples when its record is complete. That suits an event; "
                "for an "
                "interval the stall is over by then, so add `at: begin`",
                path, rule->line, STR_ARG(rule->id));
        else if (!rule->action.until_end && !starts_early)
            say("%s:%zu: warning: %.*s samples past the end of its interval, so later work can "
                "hide the cause; write `sample: {duration: 10s, until: end}`",
                path, rule->line, STR_ARG(rule->id));
    }
}

/* Each file is checked by itself, as its tests expect. */
static int check_file(Options *options, Str *path) {
    Buf error = {0}, out = {0};
    options->rules = (StrList){.at = path, .n = 1};
    ruleset_free(&options->ruleset);
    options->ruleset = (RuleSet){0};
    if (!setup_rules(options, false, &error))
        return say_error(&error);
    warn_of_samples(&options->ruleset);
    int status = run_tests(options, &out);
    return print_result(&out, status);
}

int command_check(Options *options) {
    StrList paths = options->operands;
    VEC_EACH (const Str, path, options->rules)
        ARENA_PUSH(&options->arena, paths, *path);
    if (!paths.n && file_exists(DEFAULT_RULES))
        ARENA_PUSH(&options->arena, paths, STR(DEFAULT_RULES));
    if (!paths.n) {
        say("check needs a rule file or a pack: spwatch check RULES...");
        return STATUS_ERROR;
    }
    int worst = STATUS_OK;
    VEC_EACH (Str, path, paths) {
        int status = check_file(options, path);
        if (status == STATUS_ERROR || worst == STATUS_OK)
            worst = status;
    }
    return worst;
}
