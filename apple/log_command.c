#include "apple/log_command.h"

#include <signal.h>

#include "analyzer/model/hang.h"
#include "rules/engine/name_glob.h"

enum { QUOTED_BYTES = 4096 };

/* Appends `key == "a"`, or `(key == "a" OR key == "b")`, after an AND if something precedes it. */
static void add_test(Buf *all, const char *key, const StrList *values) {
    if (values->n)
        buf_separate(all, " AND ");
    if (values->n > 1)
        buf_addc(all, '(');
    VEC_EACH (const Str, value, *values) {
        uint64_t pid;
        Str digits = *value;
        if (value > values->at)
            buf_adds(all, " OR ");
        if (!strcmp(key, "process") && eat_decimal(&digits, &pid) && !digits.n) {
            buf_printf(all, "processIdentifier == %.*s", STR_ARG(*value));
        } else {
            buf_printf(all, "%s == ", key);
            expr_write_string(all, *value);
        }
    }
    if (values->n > 1)
        buf_addc(all, ')');
}

/* A rule file with no scope adds nothing, and sees what the others ask for. */
static void add_scopes(Buf *out, const Scopes *scopes) {
    Map distinct = {0};
    VEC_EACH (const Scope, scope, *scopes) {
        Buf test = {0};
        add_test(&test, "subsystem", &scope->subsystems);
        add_test(&test, "category", &scope->categories);
        if (test.n)
            map_put(&distinct, buf_str(&test));
        buf_free(&test);
    }
    Buf any = {0};
    VEC_EACH (MapEntry *const, entry, distinct.entries) {
        buf_separate(&any, ") OR (");
        buf_add(&any, (*entry)->key);
    }
    if (any.n)
        buf_printf(out, distinct.entries.n > 1 ? "((%s))" : "%s", buf_cstr(&any));
    buf_free(&any);
    map_free(&distinct, NULL);
}

/* The keys by which a stream is filtered where it is logged. An OR with any other streams all that
 * the Mac logs, and loses much of it. */
static const char *const source_keys[] = {
    "subsystem", "category", "process", "processImagePath", "processIdentifier", "processID", NULL};
static const char *const other_keys[] = {
    "sender",          "eventType",       "messageType", "eventMessage",
    "composedMessage", "senderImagePath", NULL};

/* Whether `log` would read the expression as spwatch does. If not, spwatch applies it alone. */
static bool is_logs_own(const Expr *expr, bool only_at_source) {
    if (expr->op == OP_FIELD)
        return !expr->of_begin && expr->detail &&
               (str_index(expr->name, source_keys) >= 0 ||
                (!only_at_source && str_index(expr->name, other_keys) >= 0));
    bool is_own = (expr->op == OP_CONSTANT && !expr->time_power) || expr->op == OP_NOT ||
                  expr->op == OP_AND || expr->op == OP_OR || op_is_comparison(expr->op);
    for (size_t i = 0; i < expr->count && is_own; i++)
        is_own = is_logs_own(expr->args[i], only_at_source);
    return is_own;
}

static void add_alternative(Buf *out, const char *subsystem) {
    char *term = format_new(" OR subsystem == \"%s\"", subsystem);
    if (!str_has(buf_str(out), term))
        buf_adds(out, term);
    free(term);
}

static void add_hang_lines(Buf *out, bool name_the_app) {
    for (const HangLine *line = hang_lines; line->subsystem; line++)
        if (line->names_the_app == name_the_app)
            add_alternative(out, line->subsystem);
}

/* Widens a scope to what the app itself logs of its hangs. */
static void add_own_hangs(Buf *out) {
    char *scope = buf_take(out);
    buf_printf(out, "(%s", scope);
    add_hang_lines(out, false);
    add_alternative(out, WATCHDOG_SUBSYSTEM);
    buf_addc(out, ')');
    free(scope);
}

/* AND binds more tightly than OR. */
static bool write_predicate(Buf *out, const LogRequest *request, bool is_stream) {
    const Filter *filter = &request->settings->filter;
    bool wants_hangs = request->wants_hangs || globs_match(&request->rules->names, STR(HANG));
    Scopes scopes = settings_scopes(request->settings, request->rules);
    add_scopes(out, &scopes);
    free(scopes.at);
    if (out->n && wants_hangs)
        add_own_hangs(out);
    add_test(out, "process", &filter->processes);
    if (filter->predicate && is_logs_own(filter->predicate, is_stream))
        buf_printf(out, out->n ? " AND (%s)" : "(%s)", request->predicate);
    if (out->n && wants_hangs)
        add_hang_lines(out, true);
    if (out->n && !is_stream)
        buf_adds(out, " OR eventType == lossEvent");
    if (!out->n && filter->predicate && is_logs_own(filter->predicate, false))
        buf_printf(out, "(%s)", request->predicate); /* for want of any other scope */
    return out->n > 0;
}

static int64_t second_of(int64_t ns) {
    return ns - (ns % NS_PER_S + NS_PER_S) % NS_PER_S;
}

static void add_date(TextList *argv, const char *name, int64_t ns) {
    Buf text = {0};
    stamp_write_full(&text, (Stamp){.ns = ns, .kind = STAMP_LOCAL});
    text.p[10] = ' ';
    buf_adds(&text, "+0000");
    argv_add_option(argv, name, buf_cstr(&text));
    buf_free(&text);
}

/* `log` takes whole seconds, so it is asked for a little more, and the slice cuts that exactly. */
static void add_slice(TextList *argv, const Slice *slice) {
    if (slice->has_start)
        add_date(argv, "--start", second_of(slice->start_ns));
    if (slice->has_end)
        add_date(argv, "--end", second_of(slice->end_ns) + NS_PER_S);
}

/* LEVEL_DEBUG or LEVEL_INFO if a rule file asks for it, in that order; else LEVEL_NONE. */
static Level level_of(const RuleSet *rules) {
    Level level = LEVEL_NONE;
    VEC_EACH (RuleFile *const, file, rules->files)
        if ((*file)->level == LEVEL_INFO || (*file)->level == LEVEL_DEBUG)
            level = MAX_OF(level, (*file)->level);
    return level;
}

/* `log` takes whole minutes, hours and days as they are, and anything else as whole seconds. */
static void add_last(TextList *argv, const LogRequest *request) {
    if (!request->last)
        return;
    argv_add(argv, "--last");
    if (strpbrk(request->last, ".s "))
        VEC_PUSH(*argv,
                 format_new("%llds", (long long)((request->last_ns + NS_PER_S - 1) / NS_PER_S)));
    else
        argv_add(argv, request->last);
}

static void start_command(TextList *argv, const LogRequest *request, const char *verb) {
    if (request->simulator && !request->archive) {
        argv_add(argv, tool_path("SPWATCH_XCRUN", "/usr/bin/xcrun"));
        argv_add_option(argv, "simctl", "spawn");
        argv_add_option(argv, request->simulator, "log");
    } else {
        argv_add(argv, tool_path("SPWATCH_LOG", "/usr/bin/log"));
    }
    argv_add(argv, verb);
    argv_add_option(argv, "--style", "ndjson");
    argv_add(argv, "--signpost");
}

static bool add_predicate(TextList *argv, const LogRequest *request, const char *verb, Buf *error) {
    Buf predicate = {0};
    if (!write_predicate(&predicate, request, !strcmp(verb, "stream")))
        return FAIL(error,
                    "`log %s` needs a scope: give --subsystem com.example.app or --process App, or "
                    "rules that have an `input`",
                    verb);
    argv_add(argv, "--predicate");
    VEC_PUSH(*argv, buf_take(&predicate));
    return true;
}

bool log_command_stream(const LogRequest *request, TextList *argv, Buf *error) {
    start_command(argv, request, "stream");
    Level level = request->level ? request->level : level_of(request->rules);
    argv_add_option(argv, "--level", level ? level_names[level] : NULL);
    return add_predicate(argv, request, "stream", error);
}

TextList log_command_as_text(const TextList *stream_argv) {
    TextList argv = {0};
    for (size_t i = 0; i < stream_argv->n; i++)
        argv_add(&argv, i && !strcmp(argv.at[i - 1], "--style") ? "compact" : stream_argv->at[i]);
    return argv;
}

bool log_command_show(const LogRequest *request, TextList *argv, Buf *error) {
    Level level = level_of(request->rules);
    start_command(argv, request, "show");
    argv_add(argv, "--loss");
    if (level)
        argv_add(argv, "--info");
    if (level == LEVEL_DEBUG)
        argv_add(argv, "--debug");
    add_last(argv, request);
    add_slice(argv, &request->settings->filter.slice);
    argv_add_option(argv, "--archive", request->archive);
    return add_predicate(argv, request, "show", error);
}

bool log_start(Child *log, const TextList *argv, ChildRoute err, Buf *error) {
    ChildPlan plan = {.err = err, .text_limit = QUOTED_BYTES};
    child_start(log, argv, plan, error);
    if (log->start_errno)
        buf_adds(error,
                 ". It comes with macOS: run that command on a Mac, and give spwatch its output");
    return log->is_running;
}

void log_interrupt(Child *log) {
    child_stop(log, SIGINT, CHILD_GRACE_NS);
}

/* A status above 128 is a signal's, and either of these two may be the stop that was asked. */
bool log_was_killed(const Child *log) {
    return log->status > 128 && log->status != 128 + SIGINT && log->status != 128 + SIGTERM;
}

void log_complain(const Child *log, const char *cure, Buf *error) {
    Str words = str_trim(buf_str(&log->err.text));
    buf_printf(error, "%s exited with status %d%s%.*s", log->program, log->status,
               words.n ? ": " : "", STR_ARG(words));
    if (str_has(words, "Must be admin"))
        cure = ". Only an admin account may stream the log: run spwatch from one, as after `su "
               "ADMIN`, or have this account made an administrator in System Settings > Users & "
               "Groups";
    buf_adds(error, cure);
}
