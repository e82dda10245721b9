#include "cli/options.h"

#include <time.h>
#include <unistd.h>

#include "analyzer/base/child.h"
#include "analyzer/base/file.h"
#include "analyzer/import/importers.h"
#include "apple/dsyms.h"

typedef enum { NOT_STORED, STORED, STORED_WITH_RULES } Storage;

/* An option as it was given. If the value is wrong, its reader says what was expected. */
typedef struct {
    Options *options;
    void *field; /* the member that the option's row names with INTO */
    Str value;
    Buf *expected;
} Given;

typedef struct {
    const char *name;
    char letter;
    const char *value; /* its name in the help; NULL for a flag */
    unsigned commands;
    Storage storage;  /* whether a recording keeps it; NOT_STORED unless given */
    const char *help; /* NULL for the list of the command's formats */
    bool (*read)(Given given);
    size_t field_at;
} Option;

enum {
    FILES = FOR_REPORT | FOR_EXPORT | FOR_COMPARE | FOR_INIT,
    READERS = FILES | FOR_LIVE | FOR_TRACE,
    JUDGES = FOR_REPORT | FOR_LIVE | FOR_TRACE,
    STACK_READERS = JUDGES | FOR_STACKS | FOR_COMPARE,
    WRITERS = JUDGES | FOR_STACKS | FOR_EXPORT | FOR_COMPARE
};

Options options_new(const Command *command) {
    Options options = {.command = command,
                       .settings = DEFAULT_SETTINGS,
                       .tolerance = 0.1,
                       .live.recording.max_bytes = UINT64_C(1) << 30};
    if (command->bit & STACK_READERS)
        options.settings.symbols.look_up = dsyms_look_up;
    options.settings.problems = NEW(Problems);
    time_t now = time(NULL);
    struct tm today;
    if (localtime_r(&now, &today))
        options.settings.import.year = today.tm_year + 1900;
    return options;
}

void options_free(Options *options) {
    ruleset_free(&options->ruleset);
    problems_free(options->settings.problems);
    free(options->settings.problems);
    text_list_free(&options->program);
    text_list_free(&options->stored);
    arena_free(&options->arena);
}

static bool set_flag(Given given) {
    *(bool *)given.field = true;
    return true;
}

static bool read_text(Given given) {
    *(const char **)given.field = given.value.p;
    return true;
}

static bool add_to_list(Given given) {
    ARENA_PUSH(&given.options->arena, *(StrList *)given.field, given.value);
    return true;
}

static bool add_dsym(Given given) {
    if (!file_exists(given.value.p))
        return FAIL(given.expected, "the path of a dSYM, or of a folder that holds some");
    return add_to_list(given);
}

static bool add_each_to_list(Given given) {
    for (Str rest = given.value; rest.n;) {
        given.value = str_keep(&given.options->arena, str_trim(str_next(&rest, ',')));
        add_to_list(given);
    }
    return true;
}

static bool read_duration(Given given) {
    return parse_duration(given.value, given.field) ||
           FAIL(given.expected, "a duration such as 250ms, 3s or 2m");
}

static bool read_positive_duration(Given given) {
    if (!read_duration(given))
        return false;
    return *(int64_t *)given.field > 0 ||
           FAIL(given.expected, "a duration above zero, such as 250ms");
}

/* As with `log`, a plain number is seconds. */
static bool read_last(Given given) {
    Str value = given.value;
    char *with_unit =
        format_new("%s%s", value.p, value.n && is_digit(value.p[value.n - 1]) ? "s" : "");
    given.options->log.last = value.p;
    given.value = str_of(with_unit);
    bool ok = read_duration(given);
    free(with_unit);
    return ok;
}

static bool read_date(Given given, bool *is_given) {
    Stamp stamp;
    if (!stamp_parse_in(given.options->zone, given.value, &stamp))
        return FAIL(given.expected,
                    "a date such as \"2026-03-02 14:02:19\", with or without +0100");
    *is_given = true;
    *(int64_t *)given.field = stamp.ns;
    return true;
}

static bool read_start(Given given) {
    return read_date(given, &given.options->settings.filter.slice.has_start);
}

static bool read_end(Given given) {
    return read_date(given, &given.options->settings.filter.slice.has_end);
}

static bool read_timebase(Given given) {
    Str value = given.value;
    uint64_t numer, denom = 1;
    if (!eat_decimal(&value, &numer) || (str_eat(&value, "/") && !eat_decimal(&value, &denom)) ||
        value.n || !numer || !denom || MAX_OF(numer, denom) > NS_PER_S)
        return FAIL(given.expected, "125/3 for Apple silicon or 1/1 for Intel");
    given.options->settings.import.timebase = (Timebase){(uint32_t)numer, (uint32_t)denom};
    return true;
}

static bool read_max_size(Given given) {
    static const char units[] = "kmg";
    double number = 0;
    bool ok = eat_number(&given.value, &number);
    Str value = str_trim(given.value);
    const char *unit = value.n ? strchr(units, *value.p | 0x20) : NULL;
    if (unit) {
        number = ldexp(number, (int)(unit - units + 1) * 10);
        value = str_skip(value, 1);
    }
    ok = ok && (!value.n || str_eq_fold(value, STR("b")) || str_eq_fold(value, STR("ib"))) &&
         number >= 1 && number < 1e18;
    if (ok)
        given.options->live.recording.max_bytes = (uint64_t)number;
    return ok || FAIL(given.expected, "a size such as 500M or 2G");
}

/* "10%" and "10" are the same, and so is "0.1". */
static bool read_tolerance(Given given) {
    double *tolerance = &given.options->tolerance;
    if (!eat_number(&given.value, tolerance) || *tolerance < 0 ||
        (given.value.n && !str_is(str_trim(given.value), "%")))
        return FAIL(given.expected, "a percentage such as 10%%");
    if (given.value.n || *tolerance >= 1)
        *tolerance /= 100;
    return true;
}

static bool read_speed(Given given) {
    double *speed = &given.options->live.replay_speed;
    *speed = 1;
    return !given.value.p ||
           (eat_number(&given.value, speed) && (!given.value.n || str_is(given.value, "x")) &&
            *speed >= 0.001) ||
           FAIL(given.expected, "a speed such as 10 or 0.5");
}

static bool read_label(Given given) {
    Label label = {.value = given.value};
    if (!str_cut(&label.value, "=", &label.key) || !label.key.n)
        return FAIL(given.expected, "KEY=VALUE, such as machine=m3");
    VEC_EACH (Label, other, given.options->labels) {
        if (str_eq(other->key, label.key)) {
            *other = label;
            return true;
        }
    }
    ARENA_PUSH(&given.options->arena, given.options->labels, label);
    return true;
}

static bool start_redacting(Given given) {
    Options *options = given.options;
    options->settings.redactor = redactor_new(&options->arena);
    return true;
}

/* The value's place among the words, or -1. */
static int choose(Given given, const char *const *words) {
    buf_add_choices(given.expected, words);
    return str_index(given.value, words);
}

static bool read_format(Given given) {
    const char **names = output_format_names(given.options->command->subject);
    int index = choose(given, names);
    given.options->format = index < 0 ? NULL : names[index];
    free(names);
    return index >= 0;
}

static bool read_input_format(Given given) {
    VEC(const char *) names = {0};
    VEC_PUSH(names, "auto");
    for (size_t i = 0; importers_format_at(i); i++)
        VEC_PUSH(names, importers_format_at(i)->name);
    VEC_PUSH(names, NULL);
    int index = choose(given, names.at);
    given.options->settings.import.format =
        index > 0 ? importers_format_at((size_t)index - 1) : NULL;
    free(names.at);
    return index >= 0;
}

/* In these three, the words are in the order of their enum. */
static bool read_fail_on(Given given) {
    int index = choose(given, (const char *[]){"fail", "warn", "never", NULL});
    given.options->settings.strictness.fail_on = (FailOn)(FAIL_ON_FAIL + index);
    return index >= 0;
}

static bool read_trigger_mode(Given given) {
    int index = choose(given, (const char *[]){"fresh", "always", "never", NULL});
    given.options->live.trigger_mode = (TriggerMode)MAX_OF(index, 0);
    return index >= 0;
}

static bool read_gate(Given given) {
    int index = choose(given, (const char *[]){"all", "counts", NULL});
    given.options->gates_only_counts = index > 0;
    return index >= 0;
}

static bool read_level(Given given) {
    int index = choose(given, (const char *[]){"default", "info", "debug", NULL});
    given.options->log.level = (Level)(LEVEL_DEFAULT + index);
    return index >= 0;
}

#define INTO(member, reader) .field_at = offsetof(Options, member), .read = (reader)

static const Option table[] = {
    {.name = "rules",
     .letter = 'r',
     .value = "FILE|PACK",
     .commands = READERS | FOR_STACKS | FOR_CHECK,
     .help = "rules to use; repeatable (default: ./spwatch.yaml)",
     INTO(rules, add_to_list)},
    {.name = "set",
     .value = "NAME=VALUE",
     .commands = READERS | FOR_CHECK,
     .storage = STORED_WITH_RULES,
     .help = "override a `let`",
     INTO(sets, add_to_list)},
    {.name = "only",
     .value = "ID",
     .commands = JUDGES | FOR_COMPARE,
     .storage = STORED_WITH_RULES,
     .help = "use only this rule; repeatable",
     INTO(only, add_each_to_list)},
    {.name = "skip",
     .value = "ID",
     .commands = JUDGES | FOR_COMPARE,
     .storage = STORED_WITH_RULES,
     .help = "leave this rule out; repeatable",
     INTO(skip, add_each_to_list)},
    {.name = "slow",
     .value = "TIME",
     .commands = JUDGES,
     .help = "warn of any interval or hang longer than this",
     INTO(slow_ns, read_positive_duration)},
    {.name = "sample",
     .value = "NAME",
     .commands = FOR_LIVE,
     .help = "sample while this interval is open; repeatable",
     INTO(sampled, add_to_list)},
    {.name = "level",
     .value = "LEVEL",
     .commands = FOR_LIVE,
     .help = "what `log` is to print: default, info or debug",
     .read = read_level},
    {.name = "subsystem",
     .value = "NAME",
     .commands = READERS,
     .storage = STORED,
     .help = "the scope, in place of the rules' own",
     INTO(settings.scope.subsystems, add_to_list)},
    {.name = "category",
     .value = "NAME",
     .commands = READERS,
     .storage = STORED,
     .help = "likewise",
     INTO(settings.scope.categories, add_to_list)},
    {.name = "process",
     .value = "NAME|PID",
     .commands = READERS | FOR_STACKS,
     .storage = STORED,
     .help = "only this process",
     INTO(settings.filter.processes, add_to_list)},
    {.name = "app",
     .value = "IMAGE",
     .commands = STACK_READERS,
     .storage = STORED,
     .help = "an image whose code is the app's; repeatable",
     INTO(settings.app_images, add_to_list)},
    {.name = "dsym",
     .value = "PATH",
     .commands = STACK_READERS,
     .help = "a dSYM, or a folder of them, to name frames; repeatable",
     INTO(settings.symbols.dsyms, add_dsym)},
    {.name = "during",
     .value = "NAME",
     .commands = FOR_STACKS,
     .help = "only the samples inside these intervals",
     INTO(during, add_to_list)},
    {.name = "predicate",
     .value = "EXPR",
     .commands = READERS,
     .storage = STORED,
     .help = "keep only matching records, before pairing",
     INTO(log.predicate, read_text)},
    {.name = "last",
     .value = "TIME",
     .commands = FILES,
     .help = "the last 30s, 2m or 1h of the input or the log",
     INTO(log.last_ns, read_last)},
    {.name = "start",
     .value = "DATE",
     .commands = FILES,
     .help = "from \"YYYY-MM-DD HH:MM:SS\"",
     INTO(settings.filter.slice.start_ns, read_start)},
    {.name = "end",
     .value = "DATE",
     .commands = FILES,
     .help = "up to that time",
     INTO(settings.filter.slice.end_ns, read_end)},
    {.name = "stream",
     .commands = FOR_LIVE,
     .help = "start `log stream`, whatever standard input is",
     INTO(stream, set_flag)},
    {.name = "simulator",
     .value = "UDID|booted",
     .commands = JUDGES | FOR_EXPORT | FOR_INIT,
     .help = "run `log`, or record a trace, in a simulator",
     INTO(log.simulator, read_text)},
    {.name = "device",
     .value = "NAME|UDID",
     .commands = FOR_TRACE,
     .help = "record on this device",
     INTO(trace.device, read_text)},
    {.name = "launch",
     .value = "APP",
     .commands = FOR_TRACE,
     .help = "start this app, and record its launch",
     INTO(trace.launch, read_text)},
    {.name = "time",
     .value = "TIME",
     .commands = FOR_LIVE | FOR_TRACE,
     .help = "stop after this long, and report",
     INTO(trace.limit_ns, read_positive_duration)},
    {.name = "template",
     .value = "NAME",
     .commands = FOR_TRACE,
     .help = "Instruments' template (default: Time Profiler)",
     INTO(trace.template_name, read_text)},
    {.name = "keep",
     .value = "X.trace",
     .commands = FOR_TRACE,
     .help = "save the trace there, and keep it",
     INTO(trace.path, read_text)},
    {.name = "format", .value = "FORMAT", .commands = WRITERS, .read = read_format},
    {.name = "output",
     .letter = 'o',
     .value = "FILE",
     .commands = WRITERS,
     .help = "write this file, in the format of its extension",
     INTO(outputs, add_to_list)},
    {.name = "fail-on",
     .value = "WHAT",
     .commands = JUDGES | FOR_COMPARE,
     .help = "what sets the exit status: fail, warn or never",
     .read = read_fail_on},
    {.name = "strict",
     .commands = JUDGES | FOR_COMPARE,
     .help = "status 3 for every doubt, also one that could hide no failure",
     INTO(settings.strictness.is_strict, set_flag)},
    {.name = "label",
     .value = "KEY=VALUE",
     .commands = JUDGES | FOR_EXPORT | FOR_COMPARE,
     .storage = STORED,
     .help = "the run's cohort, for compare",
     .read = read_label},
    {.name = "redact",
     .commands = WRITERS,
     .help = "keep names and measures; hide other text and numbers",
     .read = start_redacting},
    {.name = "record",
     .value = "DIR",
     .commands = FOR_LIVE,
     .help = "keep the input, findings and samples there",
     INTO(live.recording.folder, read_text)},
    {.name = "max-size",
     .value = "SIZE",
     .commands = FOR_LIVE,
     .help = "stop recording at this size (default 1G)",
     .read = read_max_size},
    {.name = "replay",
     .commands = FOR_LIVE,
     .help = "play a capture at its pace; --replay=10 for faster",
     .read = read_speed},
    {.name = "triggers",
     .value = "WHEN",
     .commands = FOR_LIVE,
     .help = "when actions run: fresh (default), always or never",
     .read = read_trigger_mode},
    {.name = "tolerance",
     .value = "PERCENT",
     .commands = FOR_COMPARE,
     .help = "how far a percentile may move (default 10%)",
     .read = read_tolerance},
    {.name = "control",
     .value = "NAME",
     .commands = FOR_COMPARE,
     .help = "divide each run's durations by this interval's median",
     INTO(control, read_text)},
    {.name = "gate",
     .value = "WHAT",
     .commands = FOR_COMPARE,
     .help = "all (default), or counts to let durations only inform",
     .read = read_gate},
    {.name = "ignore",
     .value = "NAME",
     .commands = FOR_COMPARE,
     .help = "leave out this interval, test or rule",
     INTO(ignored, add_to_list)},
    {.name = "input-format",
     .value = "FORMAT",
     .commands = READERS,
     .storage = STORED,
     .help = "take the input as this, such as ndjson or text",
     .read = read_input_format},
    {.name = "timebase",
     .value = "N/D",
     .commands = READERS,
     .storage = STORED,
     .help = "nanoseconds a tick: 125/3, or 1/1 for Intel",
     .read = read_timebase},
    {.name = "reorder",
     .value = "TIME",
     .commands = READERS,
     .storage = STORED,
     .help = "how far records may be out of order (default 1s)",
     INTO(settings.reorder_ns, read_duration)},
    {.name = "horizon",
     .value = "TIME",
     .commands = READERS,
     .storage = STORED,
     .help = "how far back rules reach (default 60s)",
     INTO(settings.horizon_ns, read_duration)},
    {.name = "span",
     .value = "TIME",
     .commands = READERS,
     .storage = STORED,
     .help = "the capture's length, for span() and open intervals",
     INTO(settings.import.span_ns, read_duration)},
    {.name = "help",
     .letter = 'h',
     .commands = ~0U,
     .help = "show this",
     INTO(wants_help, set_flag)},
};

/* The option that a word names, or NULL. *value is what the word carries after "=" or its letter,
 * and has a NULL pointer if it carries nothing. */
static const Option *identify(Str word, Str *value) {
    bool is_long = str_eat(&word, "--");
    Str name = word;
    *value = (Str){0};
    if (is_long && str_cut(&word, "=", &name))
        *value = word;
    if (!is_long && word.n > 2)
        *value = str_skip(word, 2);
    for (size_t i = 0; i < COUNT_OF(table); i++)
        if (is_long ? str_is(name, table[i].name) : word.n > 1 && table[i].letter == word.p[1])
            return &table[i];
    return NULL;
}

static bool refuse_unknown(const Options *options, Str word, Buf *error) {
    Str name = str_next(&word, '=');
    Nearest nearest = {.word = str_skip(name, 2)};
    for (size_t i = 0; i < COUNT_OF(table); i++)
        if (table[i].commands & options->command->bit)
            nearest_offer(&nearest, str_of(table[i].name));
    buf_printf(error, "%s has no option %.*s; ", options->command->name, STR_ARG(name));
    return nearest.best.n ? FAIL(error, "did you mean --%.*s?", STR_ARG(nearest.best))
                          : FAIL(error, "see spwatch %s --help", options->command->name);
}

static bool take(Options *options, const Option *option, Str value, Buf *error) {
    Buf expected = {0};
    bool ok = option->read((Given){options, (char *)options + option->field_at, value, &expected});
    if (!ok)
        buf_printf(error, "--%s %s: expected %s", option->name, value.p, buf_cstr(&expected));
    if (ok && option->storage != NOT_STORED)
        VEC_PUSH(options->stored, format_new("--%s=%s", option->name, value.p));
    buf_free(&expected);
    return ok;
}

/* Takes the option at words.at[*index], and moves *index on if the next word is its value. */
static bool take_option(Options *options, StrList words, size_t *index, Buf *error) {
    Str word = words.at[*index], value;
    const Option *option = identify(word, &value);
    if (!option || !(option->commands & options->command->bit))
        return refuse_unknown(options, word, error);
    if (!option->value && value.p && option->read != read_speed)
        return FAIL(error, "--%s takes no value", option->name);
    if (option->value && !value.p) {
        *index += 1;
        if (*index == words.n)
            return FAIL(error, "%s needs a value: %s", word.p, option->value);
        value = words.at[*index];
    }
    return take(options, option, value, error);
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
            ARENA_PUSH(&options->arena, options->operands, word);
        else if (str_is(word, "--"))
            ended = true;
        else if (!take_option(options, words, &i, error))
            return false;
    }
    if (ended && takes_program && !options->program.n)
        return FAIL(error, "a command must follow --");
    if (options->log.last && options->settings.filter.slice.has_start)
        return FAIL(error, "give --last or --start, not both");
    if (options->settings.redactor && options->live.recording.folder)
        return FAIL(error, "give --redact or --record, not both: a recording holds the raw log. "
                           "Record first, and share what `spwatch report --redact DIR` writes");

    return choose_threads(&options->settings.import, error);
}

bool options_restore(Options *options, Str word, bool with_rules, Buf *error) {
    Str value;
    const Option *option = identify(str_keep(&options->arena, word), &value);
    if (!option || option->storage == NOT_STORED || !value.p)
        return FAIL(error, "the recording has an option that this spwatch does not store: %.*s",
                    STR_ARG(word));
    return (option->storage == STORED_WITH_RULES && !with_rules) ||
           take(options, option, value, error);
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
    for (const Option *option = table; option < table + COUNT_OF(table); option++) {
        if (!(option->commands & command->bit))
            continue;
        size_t start = out->n;
        buf_adds(out, "  ");
        if (option->letter)
            buf_printf(out, "-%c, ", option->letter);
        buf_printf(out, "--%s %s", option->name, option->value ? option->value : "");
        buf_repeat(out, " ", HELP_COLUMN - (out->n - start));
        if (!option->help)
            write_format_names(out, command->subject);
        else
            buf_adds(out, option->help);
        buf_addc(out, '\n');
    }
}
