#include "cli/options.h"

#include <time.h>
#include <unistd.h>

#include "analyzer/base/child.h"
#include "analyzer/import/importers.h"

typedef enum {
    OPT_RULES,
    OPT_SET,
    OPT_ONLY,
    OPT_SKIP,
    OPT_SLOW,
    OPT_SAMPLE,
    OPT_LEVEL,
    OPT_SUBSYSTEM,

    OPT_CATEGORY,
    OPT_PROCESS,
    OPT_APP,
    OPT_DURING,
    OPT_PREDICATE,

    OPT_LAST,
    OPT_START,
    OPT_END,
    OPT_STREAM,
    OPT_SIMULATOR,
    OPT_DEVICE,
    OPT_LAUNCH,
    OPT_TIME,
    OPT_TEMPLATE,
    OPT_KEEP,
    OPT_FORMAT,
    OPT_OUTPUT,
    OPT_FAIL_ON,
    OPT_STRICT,
    OPT_LABEL,
    OPT_REDACT,
    OPT_RECORD,
    OPT_MAX_SIZE,
    OPT_REPLAY,
    OPT_TRIGGERS,
    OPT_TOLERANCE,
    OPT_CONTROL,
    OPT_INPUT_FORMAT,
    OPT_TIMEBASE,
    OPT_REORDER,
    OPT_HORIZON,
    OPT_SPAN,
    OPT_HELP,
    OPT_COUNT,
} OptionId;

typedef enum { NOT_STORED, STORED, STORED_WITH_RULES } Storage;

typedef struct {
    const char *name;
    char letter;
    const char *value; /* its name in the help; NULL for a flag */
    unsigned commands;
    Storage storage; /* whether a recording keeps it; NOT_STORED unless given */
    const char *help;
} Option;

enum {
    FILES = FOR_REPORT | FOR_EXPORT | FOR_COMPARE | FOR_INIT,
    READERS = FILES | FOR_LIVE | FOR_TRACE,
    JUDGES = FOR_REPORT | FOR_LIVE | FOR_TRACE,
    WRITERS = JUDGES | FOR_STACKS | FOR_EXPORT | FOR_COMPARE
};

static const Option table[OPT_COUNT] = {
    [OPT_RULES] = {.name = "rules",
                   .letter = 'r',
                   .value = "FILE|PACK",
                   .commands = READERS | FOR_STACKS | FOR_CHECK,
                   .help = "rules to use; repeatable (default: ./spwatch.yaml)"},
    [OPT_SET] = {.name = "set",
                 .value = "NAME=VALUE",
                 .commands = READERS | FOR_CHECK,
                 .storage = STORED_WITH_RULES,
                 .help = "override a `let`"},
    [OPT_ONLY] = {.name = "only",
                  .value = "ID",
                  .commands = JUDGES | FOR_COMPARE,
                  .storage = STORED_WITH_RULES,
                  .help = "use only this rule; repeatable"},
    [OPT_SKIP] = {.name = "skip",
                  .value = "ID",
                  .commands = JUDGES | FOR_COMPARE,
                  .storage = STORED_WITH_RULES,
                  .help = "leave this rule out; repeatable"},
    [OPT_SLOW] = {.name = "slow",
                  .value = "TIME",
                  .commands = JUDGES,
                  .help = "warn of any interval or hang longer than this"},
    [OPT_SAMPLE] = {.name = "sample",
                    .value = "NAME",
                    .commands = FOR_LIVE,
                    .help = "sample while this interval is open; repeatable"},
    [OPT_LEVEL] = {.name = "level",
                   .value = "LEVEL",
                   .commands = FOR_LIVE,
                   .help = "what `log` is to print: default, info or debug"},
    [OPT_SUBSYSTEM] = {.name = "subsystem",
                       .value = "NAME",
                       .commands = READERS,
                       .storage = STORED,
                       .help = "the scope, in place of the rules' own"},
    [OPT_CATEGORY] = {.name = "category",
                      .value = "NAME",
                      .commands = READERS,
                      .storage = STORED,
                      .help = "likewise"},
    [OPT_PROCESS] = {.name = "process",
                     .value = "NAME|PID",
                     .commands = READERS | FOR_STACKS,
                     .storage = STORED,
                     .help = "only this process"},
    [OPT_APP] = {.name = "app",
                 .value = "IMAGE",
                 .commands = JUDGES | FOR_STACKS | FOR_COMPARE,
                 .storage = STORED,
                 .help = "an image whose code is the app's; repeatable"},
    [OPT_DURING] = {.name = "during",
                    .value = "NAME",
                    .commands = FOR_STACKS,
                    .help = "only the samples inside these intervals"},
    [OPT_PREDICATE] = {.name = "predicate",
                       .value = "EXPR",
                       .commands = READERS,
                       .storage = STORED,
                       .help = "keep only matching records, before pairing"},
    [OPT_LAST] = {.name = "last",
                  .value = "TIME",
                  .commands = FILES,
                  .help = "the last 30s, 2m or 1h of the input or the log"},
    [OPT_START] = {.name = "start",
                   .value = "DATE",
                   .commands = FILES,
                   .help = "from \"YYYY-MM-DD HH:MM:SS\""},
    [OPT_END] = {.name = "end", .value = "DATE", .commands = FILES, .help = "up to that time"},
    [OPT_STREAM] = {.name = "stream",
                    .commands = FOR_LIVE,
                    .help = "start `log stream`, whatever standard input is"},
    [OPT_SIMULATOR] = {.name = "simulator",
                       .value = "UDID|booted",
                       .commands = JUDGES | FOR_EXPORT | FOR_INIT,
                       .help = "run `log`, or record a trace, in a simulator"},
    [OPT_DEVICE] = {.name = "device",
                    .value = "NAME|UDID",
                    .commands = FOR_TRACE,
                    .help = "record on this device"},
    [OPT_LAUNCH] = {.name = "launch",
                    .value = "APP",
                    .commands = FOR_TRACE,
                    .help = "start this app, and record its launch"},
    [OPT_TIME] = {.name = "time",
                  .value = "TIME",
                  .commands = FOR_TRACE,
                  .help = "stop recording after this long"},
    [OPT_TEMPLATE] = {.name = "template",
                      .value = "NAME",
                      .commands = FOR_TRACE,
                      .help = "Instruments' template (default: Time Profiler)"},
    [OPT_KEEP] = {.name = "keep",
                  .value = "X.trace",
                  .commands = FOR_TRACE,
                  .help = "save the trace there, and keep it"},
    [OPT_FORMAT] = {.name = "format", .value = "FORMAT", .commands = WRITERS},
    [OPT_OUTPUT] = {.name = "output",
                    .letter = 'o',
                    .value = "FILE",
                    .commands = WRITERS,
                    .help = "write this file, in the format of its extension"},
    [OPT_FAIL_ON] = {.name = "fail-on",
                     .value = "WHAT",
                     .commands = JUDGES | FOR_COMPARE,
                     .help = "what sets the exit status: fail, warn or never"},
    [OPT_STRICT] = {.name = "strict",
                    .commands = JUDGES | FOR_COMPARE,
                    .help = "status 3 for every doubt, also one that could hide no failure"},
    [OPT_LABEL] = {.name = "label",
                   .value = "KEY=VALUE",
                   .commands = JUDGES | FOR_EXPORT | FOR_COMPARE,
                   .storage = STORED,
                   .help = "the run's cohort, for compare"},
    [OPT_REDACT] = {.name = "redact",
                    .commands = WRITERS,
                    .help = "keep names and measures; hide other text and numbers"},
    [OPT_RECORD] = {.name = "record",
                    .value = "DIR",
                    .commands = FOR_LIVE,
                    .help = "keep the input, findings and samples there"},
    [OPT_MAX_SIZE] = {.name = "max-size",
                      .value = "SIZE",
                      .commands = FOR_LIVE,
                      .help = "stop recording at this size (default 1G)"},
    [OPT_REPLAY] = {.name = "replay",
                    .commands = FOR_LIVE,
                    .help = "play a capture at its pace; --replay=10 for faster"},
    [OPT_TRIGGERS] = {.name = "triggers",
                      .value = "WHEN",
                      .commands = FOR_LIVE,
                      .help = "when actions run: fresh (default), always or never"},
    [OPT_TOLERANCE] = {.name = "tolerance",
                       .value = "PERCENT",
                       .commands = FOR_COMPARE,
                       .help = "how far a percentile may move (default 10%)"},
    [OPT_CONTROL] = {.name = "control",
                     .value = "NAME",
                     .commands = FOR_COMPARE,
                     .help = "an interval that must not have moved"},
    [OPT_INPUT_FORMAT] = {.name = "input-format",
                          .value = "FORMAT",
                          .commands = READERS,
                          .storage = STORED,
                          .help = "take the input as this, such as ndjson or text"},
    [OPT_TIMEBASE] = {.name = "timebase",
                      .value = "N/D",
                      .commands = READERS,
                      .storage = STORED,
                      .help = "nanoseconds a tick: 125/3, or 1/1 for Intel"},
    [OPT_REORDER] = {.name = "reorder",
                     .value = "TIME",
                     .commands = READERS,
                     .storage = STORED,
                     .help = "how far records may be out of order (default 1s)"},
    [OPT_HORIZON] = {.name = "horizon",
                     .value = "TIME",
                     .commands = READERS,
                     .storage = STORED,
                     .help = "how far back rules reach (default 60s)"},
    [OPT_SPAN] = {.name = "span",
                  .value = "TIME",
                  .commands = READERS,
                  .storage = STORED,
                  .help = "the capture's length, for span() and open intervals"},
    [OPT_HELP] = {.name = "help", .letter = 'h', .commands = ~0U, .help = "show this"},
};

Options options_new(const Command *command) {
    Options options = {.command = command,
                       .settings = DEFAULT_SETTINGS,
                       .tolerance = 0.1,
                       .max_bytes = UINT64_C(1) << 30};
    options.settings.problems = NEW(Problems);
    time_t now = time(NULL);
    struct tm today;
    if (localtime_r(&now, &today))
        options.settings.import.year = today.tm_year + 1900;
    return options;
}

void options_free(Options *options) {
    problems_free(options->settings.problems);
    free(options->settings.problems);
    text_list_free(&options->program);
    text_list_free(&options->stored);
    arena_free(&options->arena);
}

/* Each of these appends what was expected, and is false, if the value is wrong. */

static bool choose(Str value, const char *const *words, int *index, Buf *expected) {
    *index = str_index(value, words);
    if (*index < 0)
        buf_add_choices(expected, words);
    return *index >= 0;
}

static bool read_duration(Str value, int64_t *ns, Buf *expected) {
    return parse_duration(value, ns) || FAIL(expected, "a duration such as 250ms, 3s or 2m");
}

/* As with `log`, a plain number is seconds. */
static bool read_last(Options *options, Str value, Buf *expected) {
    char *with_unit =
        format_new("%s%s", value.p, value.n && is_digit(value.p[value.n - 1]) ? "s" : "");
    bool ok = read_duration(str_of(with_unit), &options->last_ns, expected);
    free(with_unit);
    options->last = value.p;
    return ok;
}

static bool read_date(const Zone *zone, Str value, bool *is_given, int64_t *ns, Buf *expected) {
    Stamp stamp;
    if (!stamp_parse_in(zone, value, &stamp))
        return FAIL(expected, "a date such as \"2026-03-02 14:02:19\", with or without +0100");
    *is_given = true;
    *ns = stamp.ns;
    return true;
}

static bool read_timebase(Str value, Timebase *timebase, Buf *expected) {
    uint64_t numer, denom = 1;
    if (!eat_decimal(&value, &numer) || (str_eat(&value, "/") && !eat_decimal(&value, &denom)) ||
        value.n || !numer || !denom || MAX_OF(numer, denom) > NS_PER_S)
        return FAIL(expected, "125/3 for Apple silicon or 1/1 for Intel");
    *timebase = (Timebase){(uint32_t)numer, (uint32_t)denom};
    return true;
}

static bool read_size(Str value, uint64_t *bytes, Buf *expected) {
    static const char units[] = "kmg";
    double number = 0;
    bool ok = eat_number(&value, &number);
    value = str_trim(value);
    const char *unit = value.n ? strchr(units, *value.p | 0x20) : NULL;
    if (unit) {
        number = ldexp(number, (int)(unit - units + 1) * 10);
        value = str_skip(value, 1);
    }
    ok = ok && (!value.n || str_eq_fold(value, STR("b")) || str_eq_fold(value, STR("ib"))) &&
         number >= 1 && number < 1e18;
    if (ok)
        *bytes = (uint64_t)number;
    return ok || FAIL(expected, "a size such as 500M or 2G");
}

/* "10%" and "10" are the same, and so is "0.1". */
static bool read_tolerance(Str value, double *tolerance, Buf *expected) {
    if (!eat_number(&value, tolerance) || *tolerance < 0 ||
        (value.n && !str_is(str_trim(value), "%")))
        return FAIL(expected, "a percentage such as 10%%");
    if (value.n || *tolerance >= 1)
        *tolerance /= 100;
    return true;
}

static bool read_speed(Str value, double *speed, Buf *expected) {
    *speed = 1;
    return !value.p ||
           (eat_number(&value, speed) && (!value.n || str_is(value, "x")) && *speed >= 0.001) ||
           FAIL(expected, "a speed such as 10 or 0.5");
}

static bool read_label(Options *options, Str value, Buf *expected) {
    Label label;
    if (!str_cut(&value, "=", &label.key) || !label.key.n)
        return FAIL(expected, "KEY=VALUE, such as machine=m3");
    label.value = value;
    VEC_EACH (Label, other, options->labels) {
        if (str_eq(other->key, label.key)) {
            *other = label;
            return true;
        }
    }
    ARENA_PUSH(&options->arena, options->labels, label);
    return true;
}

static bool append(Options *options, StrList *list, Str value) {
    ARENA_PUSH(&options->arena, *list, value);
    return true;
}

static bool append_each(Options *options, StrList *list, Str value) {
    while (value.n)
        append(options, list, str_keep(&options->arena, str_trim(str_next(&value, ','))));
    return true;
}

static bool read_format(Options *options, Str value, Buf *expected) {
    const char **names = output_format_names(options->command->subject);
    int index;
    bool ok = choose(value, names, &index, expected);
    if (ok)
        options->format = names[index];
    free(names);
    return ok;
}

static bool read_input_format(Options *options, Str value, Buf *expected) {
    VEC(const char *) names = {0};
    VEC_PUSH(names, "auto");
    for (size_t i = 0; importers_format_at(i); i++)
        VEC_PUSH(names, importers_format_at(i)->name);
    VEC_PUSH(names, NULL);
    int index;
    bool ok = choose(value, names.at, &index, expected);
    options->settings.import.format = ok && index ? importers_format_at((size_t)index - 1) : NULL;
    free(names.at);
    return ok;
}

static bool read_fail_on(Str value, FailOn *fail_on, Buf *expected) {
    if (str_is(value, "fail"))
        *fail_on = FAIL_ON_FAIL;
    else if (str_is(value, "warn"))
        *fail_on = FAIL_ON_WARN;
    else if (str_is(value, "never"))
        *fail_on = FAIL_ON_NEVER;
    else
        return FAIL(expected, "fail, warn or never");
    return true;
}

static bool read_trigger_mode(Str value, TriggerMode *mode, Buf *expected) {
    if (str_is(value, "fresh"))
        *mode = TRIGGERS_FRESH;
    else if (str_is(value, "always"))
        *mode = TRIGGERS_ALWAYS;
    else if (str_is(value, "never"))
        *mode = TRIGGERS_NEVER;
    else
        return FAIL(expected, "fresh, always or never");
    return true;
}

static bool read_positive_duration(Str value, int64_t *ns, Buf *expected) {
    if (!read_duration(value, ns, expected))
        return false;
    return *ns > 0 || FAIL(expected, "a duration above zero, such as 250ms");
}

static bool read_level(Str value, Level *level, Buf *expected) {
    for (*level = LEVEL_DEFAULT; *level <= LEVEL_DEBUG; (*level)++)
        if (str_is(value, level_names[*level]))
            return true;
    return FAIL(expected, "default, info or debug");
}

static bool apply(Options *options, OptionId id, Str value, Buf *expected) {
    Settings *settings = &options->settings;
    Slice *slice = &settings->filter.slice;
    switch (id) {
    case OPT_RULES: return append(options, &options->rules, value);
    case OPT_SET: return append(options, &options->sets, value);
    case OPT_ONLY: return append_each(options, &options->only, value);
    case OPT_SKIP: return append_each(options, &options->skip, value);
    case OPT_SUBSYSTEM: return append(options, &settings->scope.subsystems, value);
    case OPT_CATEGORY: return append(options, &settings->scope.categories, value);
    case OPT_PROCESS: return append(options, &settings->filter.processes, value);
    case OPT_APP: return append(options, &settings->app_images, value);
    case OPT_DURING: return append(options, &options->during, value);
    case OPT_SLOW: return read_positive_duration(value, &options->slow_ns, expected);
    case OPT_TIME: return read_positive_duration(value, &options->time_ns, expected);
    case OPT_SAMPLE: return append(options, &options->sampled, value);
    case OPT_LEVEL: return read_level(value, &options->level, expected);
    case OPT_OUTPUT: return append(options, &options->outputs, value);
    case OPT_LAST: return read_last(options, value, expected);
    case OPT_START:
        options->start = value.p;
        return read_date(options->zone, value, &slice->has_start, &slice->start_ns, expected);
    case OPT_END:
        options->end = value.p;
        return read_date(options->zone, value, &slice->has_end, &slice->end_ns, expected);
    case OPT_LABEL: return read_label(options, value, expected);
    case OPT_MAX_SIZE: return read_size(value, &options->max_bytes, expected);
    case OPT_REPLAY: return read_speed(value, &options->replay_speed, expected);
    case OPT_TOLERANCE: return read_tolerance(value, &options->tolerance, expected);
    case OPT_TIMEBASE: return read_timebase(value, &settings->import.timebase, expected);
    case OPT_REORDER: return read_duration(value, &settings->reorder_ns, expected);
    case OPT_HORIZON: return read_duration(value, &settings->horizon_ns, expected);
    case OPT_SPAN: return read_duration(value, &settings->import.span_ns, expected);
    case OPT_PREDICATE: options->predicate = value.p; return true;
    case OPT_SIMULATOR: options->simulator = value.p; return true;
    case OPT_DEVICE: options->device = value.p; return true;
    case OPT_LAUNCH: options->launch = value.p; return true;
    case OPT_TEMPLATE: options->template_name = value.p; return true;
    case OPT_KEEP: options->keep = value.p; return true;
    case OPT_RECORD: options->record = value.p; return true;
    case OPT_CONTROL: options->control = value.p; return true;
    case OPT_REDACT: settings->redactor = redactor_new(&options->arena); return true;
    case OPT_STREAM: options->stream = true; return true;
    case OPT_STRICT: options->settings.strictness.is_strict = true; return true;
    case OPT_HELP: options->wants_help = true; return true;
    case OPT_FORMAT: return read_format(options, value, expected);
    case OPT_INPUT_FORMAT: return read_input_format(options, value, expected);
    case OPT_FAIL_ON: return read_fail_on(value, &options->settings.strictness.fail_on, expected);
    case OPT_TRIGGERS: return read_trigger_mode(value, &options->trigger_mode, expected);
    case OPT_COUNT: break;
    }
    return false;
}

static OptionId find_by_name(Str name) {
    for (OptionId id = 0; id < OPT_COUNT; id++)
        if (str_is(name, table[id].name))
            return id;
    return OPT_COUNT;
}

static OptionId find_by_letter(char letter) {
    for (OptionId id = 0; id < OPT_COUNT; id++)
        if (table[id].letter && table[id].letter == letter)
            return id;
    return OPT_COUNT;
}

/* The option that a word names, or OPT_COUNT. *value is what the word carries after "=" or its
 * letter, and has a NULL pointer if it carries nothing. */
static OptionId identify(Str word, Str *value) {
    *value = (Str){0};
    if (str_eat(&word, "--")) {
        Str name;
        if (!str_cut(&word, "=", &name))
            return find_by_name(word);
        *value = word;
        return find_by_name(name);
    }
    if (word.n < 2)
        return OPT_COUNT;
    if (word.n > 2)
        *value = str_skip(word, 2);
    return find_by_letter(word.p[1]);
}

static bool refuse_unknown(const Options *options, Str word, Buf *error) {
    Str name = str_next(&word, '=');
    Nearest nearest = {.word = str_skip(name, 2)};
    for (size_t i = 0; i < OPT_COUNT; i++)
        if (table[i].commands & options->command->bit)
            nearest_offer(&nearest, str_of(table[i].name));
    buf_printf(error, "%s has no option %.*s; ", options->command->name, STR_ARG(name));
    return nearest.best.n ? FAIL(error, "did you mean --%.*s?", STR_ARG(nearest.best))
                          : FAIL(error, "see spwatch %s --help", options->command->name);
}

static bool take(Options *options, OptionId id, Str value, Buf *error) {
    Buf expected = {0};
    bool ok = apply(options, id, value, &expected);
    if (!ok)
        buf_printf(error, "--%s %s: expected %s", table[id].name, value.p, buf_cstr(&expected));
    if (ok && table[id].storage != NOT_STORED)
        VEC_PUSH(options->stored, format_new("--%s=%s", table[id].name, value.p));
    buf_free(&expected);
    return ok;
}

/* Takes the option at words.at[*index], and moves *index on if the next word is its value. */
static bool take_option(Options *options, StrList words, size_t *index, Buf *error) {
    Str word = words.at[*index], value;
    OptionId id = identify(word, &value);
    if (id == OPT_COUNT || !(table[id].commands & options->command->bit))
        return refuse_unknown(options, word, error);
    if (!table[id].value && value.p && id != OPT_REPLAY)
        return FAIL(error, "--%s takes no value", table[id].name);
    if (table[id].value && !value.p) {
        *index += 1;
        if (*index == words.n)
            return FAIL(error, "%s needs a value: %s", word.p, table[id].value);
        value = words.at[*index];
    }
    return take(options, id, value, error);
}

static bool choose_threads(ImportSettings *import, Buf *error) {
    enum { MOST_THREADS = 64 };
    const char *given = getenv("SPWATCH_THREADS");
    Str digits = str_of(given);
    uint64_t count = (uint64_t)sysconf(_SC_NPROCESSORS_ONLN);
    if (digits.n && !(eat_decimal(&digits, &count) && count && !digits.n))
        return FAIL(error, "SPWATCH_THREADS=%s: expected a number of threads, such as 2", given);
    import->threads = MIN_OF(count, MOST_THREADS);
    return true;
}

bool options_parse(Options *options, StrList words, Buf *error) {
    options->words = words;
    bool takes_program = options->command->bit & (FOR_LIVE | FOR_TRACE);
    bool ended = false;
    for (size_t i = 0; i < words.n; i++) {
        Str word = words.at[i];
        if (ended && takes_program)
            argv_add(&options->program, word.p);
        else if (ended || word.n < 2 || *word.p != '-')
            append(options, &options->operands, word);
        else if (str_is(word, "--"))
            ended = true;
        else if (!take_option(options, words, &i, error))
            return false;
    }
    if (ended && takes_program && !options->program.n)
        return FAIL(error, "a command must follow --");
    if (options->last && options->start)
        return FAIL(error, "give --last or --start, not both");
    if (options->settings.redactor && options->record)
        return FAIL(error, "give --redact or --record, not both: a recording holds the raw log. "
                           "Record first, and share what `spwatch report --redact DIR` writes");

    return choose_threads(&options->settings.import, error);
}

bool options_restore(Options *options, Str word, bool with_rules, Buf *error) {
    Str value;
    OptionId id = identify(str_keep(&options->arena, word), &value);
    if (id == OPT_COUNT || table[id].storage == NOT_STORED || !value.p)
        return FAIL(error, "the recording has an option that this spwatch does not store: %.*s",
                    STR_ARG(word));
    return (table[id].storage == STORED_WITH_RULES && !with_rules) ||
           take(options, id, value, error);
}

static void write_format_names(Buf *out, SubjectKind subject) {
    const char **names = output_format_names(subject);
    for (size_t i = 0; names[i]; i++)
        buf_printf(out, "%s%s", i ? ", " : "", names[i]);
    free(names);
}

void options_write_help(Buf *out, const Command *command) {
    enum { HELP_COLUMN = 28 };
    buf_printf(out, "usage: spwatch %s [OPTION...] %s\n\n%s\nOptions:\n", command->name,
               command->operands, command->help);
    for (OptionId id = 0; id < OPT_COUNT; id++) {
        const Option *option = &table[id];
        if (!(option->commands & command->bit))
            continue;
        size_t start = out->n;
        buf_adds(out, "  ");
        if (option->letter)
            buf_printf(out, "-%c, ", option->letter);
        buf_printf(out, "--%s %s", option->name, option->value ? option->value : "");
        buf_repeat(out, " ", HELP_COLUMN - (out->n - start));
        if (id == OPT_FORMAT)
            write_format_names(out, command->subject);
        else
            buf_adds(out, option->help);
        buf_addc(out, '\n');
    }
}
