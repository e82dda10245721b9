#include "analyzer/base/file.h"
#include "apple/watchdog_files.h"
#include "cli/batch.h"
#include "cli/commands.h"
#include "report/formats/starter.h"
#include "rules/packs/packs.h"

static int list_packs(void) {
    Buf out = {0};
    for (const Embedded *pack = pack_files; pack->name; pack++)
        buf_printf(&out, "%-19.*s%.*s\n", STR_ARG(pack_name(pack)), STR_ARG(pack_summary(pack)));
    buf_adds(&out, "\nUse one with -r PACK, or start from it: spwatch init PACK > spwatch.yaml\n");
    buf_adds(&out, "For an app with no signposts: spwatch init watchdog > watchdog.c\n");
    return print_result(&out, STATUS_OK);
}

static int print_file(const Embedded *file) {
    Buf out = {0};
    buf_add(&out, embedded_text(file));
    return print_result(&out, STATUS_OK);
}

static int print_rules(Batch *batch, const Embedded *pack, Nesting *nesting) {
    Buf out = {0};
    if (batch_say_errors(batch))
        return STATUS_ERROR;
    const Results *results = analysis_results(batch->analysis);
    bool is_empty = !results->tables.sorted.n;
    if (is_empty || !results_are_complete(results))
        VEC_EACH (char *, hint, results->hints)
            say("%s", *hint);
    if (is_empty)
        return STATUS_UNKNOWN;
    if (pack) {
        buf_add(&out, embedded_text(pack));
        starter_write_largest(&out, results);
    } else {
        starter_write_rules(&out, results, nesting);
    }
    return print_result(&out, STATUS_OK);
}

static int write_from_captures(Batch *batch) {
    const StrList *operands = &batch->options.operands;
    const Embedded *pack = operands->n ? pack_named(operands->at[0]) : NULL;
    Nesting nesting = {0};
    batch_start(batch, (Observer){.record = pack ? NULL : nesting_add, .context = &nesting});
    batch_read(batch);
    int status = print_rules(batch, pack, &nesting);
    nesting_free(&nesting);
    return status;
}

int command_init(Options *options) {
    Buf error = {0};
    StrList inputs = options->operands;
    bool reads_log = options_name_a_time(options);
    if (!inputs.n && !reads_log)
        return list_packs();
    Str first = inputs.n ? inputs.at[0] : STR("-");
    bool has_captures = inputs.n > 1 || reads_log;
    if (str_is(first, "watchdog")) {
        if (!has_captures)
            return print_file(watchdog_files);
        buf_adds(&error, "`init watchdog` reads no capture: run `spwatch init watchdog > "
                         "watchdog.c`, or write ./watchdog for a file of that name");
        return say_error(&error);
    }
    const Embedded *pack = pack_named(first);
    if (!pack && !strpbrk(first.p, "./") && !str_is(first, "-") && !file_exists(first.p)) {
        pack_unknown(first.p, &error);
        return say_error(&error);
    }
    if (pack && !has_captures)
        return print_file(pack);
    if (pack) {
        ARENA_PUSH(&options->arena, options->rules, first);
        inputs = (StrList){.at = inputs.at + 1, .n = inputs.n - 1};
    }
    return batch_run(options, inputs, write_from_captures);
}
