/* The command line. */
#pragma once

#include "apple/log_command.h"
#include "apple/trace_command.h"
#include "live/plan.h"
#include "report/formats/formats.h"

enum {
    FOR_REPORT = 1,
    FOR_LIVE = 2,
    FOR_STACKS = 4,
    FOR_EXPORT = 8,
    FOR_COMPARE = 16,
    FOR_CHECK = 32,
    FOR_INIT = 64,
    FOR_TRACE = 128
};

typedef struct Options Options;

typedef struct {
    const char *name, *operands, *summary;
    unsigned bit;
    SubjectKind subject; /* decides which formats it has */
    int (*run)(Options *options);
    const char *help; /* what it does, and examples */
} Command;

/* Every Str here is followed by a NUL. */
struct Options {
    const Command *command;
    StrList words; /* as typed, after the command's name */
    StrList operands;
    TextList program; /* what follows `live --` or `trace --` */
    bool wants_help;

    StrList rules, sets, only, skip, outputs, during, ignored;
    Labels labels;
    const char *format, *control;
    int64_t slow_ns; /* 0 unless it is given */
    StrList sampled;
    const Zone *zone; /* of --start and --end: a recording's, or NULL */
    Settings settings;
    RuleSet ruleset; /* once setup_rules has loaded it */
    bool stream;
    double tolerance;
    bool gates_only_counts;

    /* These have what the options say, and their commands fill in the rest. */
    LogRequest log;
    LivePlan live;
    TraceRequest trace; /* its path is that of --keep */

    TextList stored; /* "--name=value" of those that shape verdicts, for a recording */
    Arena arena;
};

static inline bool options_name_a_time(const Options *options) {
    const Slice *slice = &options->settings.filter.slice;
    return options->log.last || slice->has_start || slice->has_end;
}

Options options_new(const Command *command);
void options_free(Options *options);
bool options_parse(Options *options, StrList words, Buf *error);
/* Takes one of a recording's `stored`. Those about rules count only if its rules are used. */
bool options_restore(Options *options, Str word, bool with_rules, Buf *error);
void options_write_help(Buf *out, const Command *command);
