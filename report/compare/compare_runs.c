#include "report/compare/compare_runs.h"

#include "analyzer/model/evidence.h"
#include "report/report_redaction.h"
#include "rules/engine/name_glob.h"

static int by_key(const void *a, const void *b) {
    return str_compare((*(const Json *const *)a)->key, (*(const Json *const *)b)->key);
}

Str members_text(Arena *arena, const Json *first) {
    VEC(const Json *) members = {0};
    Buf text = {0};
    for (; first; first = first->next)
        VEC_PUSH(members, first);
    VEC_SORT(members, by_key);
    VEC_EACH (const Json *, member, members) {
        buf_separate(&text, ", ");
        buf_printf(&text, "%.*s=%.*s", STR_ARG((*member)->key), STR_ARG((*member)->text));
    }
    Str kept = str_keep(arena, buf_str(&text));
    buf_free(&text);
    free(members.at);
    return kept;
}

void comparison_lack(Comparison *comparison, Hides hides, const char *format, ...) {
    Buf text = {0};
    va_list args;
    va_start(args, format);
    buf_vprintf(&text, format, args);
    va_end(args);
    comparison->may_hide_regression |= hides == HIDES_REGRESSION;
    VEC_EACH (char *, earlier, comparison->lacks)
        if (str_is(buf_str(&text), *earlier))
            text.n = 0;
    if (text.n)
        VEC_PUSH(comparison->lacks, buf_take(&text));
    buf_free(&text);
}

unsigned run_hang_evidence(const Run *run) {
    unsigned kinds = 0;
    for (const Json *word = json_first(json_get(run->report, "health"), "hangsFrom"); word;
         word = word->next) {
        int kind = str_index(word->text, hang_evidence_names);
        kinds |= kind < 0 ? 0 : 1U << kind;
    }
    return kinds;
}

bool run_shows_hangs(const Run *run) {
    return run_hang_evidence(run) & ~(1U << HANGS_FROM_LOG);
}

/* A report of the first release lists no doubts. */
static const char *why_incomplete(Arena *arena, const Json *health) {
    const Json *doubt = json_first(health, "doubts");
    while (doubt && !problem_category_is_incomplete(json_get_text(doubt, "kind")))
        doubt = doubt->next;
    char *why = format_new("its evidence is incomplete%s%.*s", doubt ? ": " : "",
                           STR_ARG(json_get_text(doubt, "message")));
    arena_own(arena, why, free);
    return why;
}

/* Notes whether any run has the app's signposts, and which of Apple's a rule or a scope named. */
static void survey_signposts(Comparison *comparison, const Json *first) {
    for (const Json *each = first; each; each = each->next) {
        Str subsystem = json_get_text(each, "subsystem");
        comparison->has_app_signposts |= subsystem.n && !subsystem_is_apples(subsystem);
        if (json_get_bool(each, "named"))
            map_put(&comparison->named_of_apples, json_get_text(each, "name"));
    }
}

bool comparison_add(Comparison *comparison, Side side, const char *name, Str text, Buf *error) {
    Json *report;

    bool is_json = json_parse(text, &comparison->arena, &report) == JSON_OK;
    if (!is_json && str_has(str_head(text, 100), "\"verdict\"") &&
        str_has(str_head(text, 100), "\"version\""))
        return FAIL(error,
                    "%s: this report is cut off or damaged; write it again with spwatch report -o "
                    "FILE.json",
                    name);
    if (!is_json || !json_get(report, "health") || !json_get(report, "intervals"))
        return false;
    if (json_get_number(report, "version") != 1)
        return FAIL(error, "%s: this report is not of version 1; upgrade spwatch", name);
    report_redact(report, comparison->redactor);
    Run run = {
        .name =
            str_keep(&comparison->arena, redact(comparison->redactor, TEXT_SECRET, str_of(name))).p,
        .side = side,
        .report = report,
        .time_scale = 1,
        .labels = members_text(&comparison->arena, json_first(report, "labels"))};
    if (str_is(json_get_text(json_get(report, "health"), "complete"), "false"))
        run.skipped = why_incomplete(&comparison->arena, json_get(report, "health"));
    else if (!json_first(report, "intervals") && !json_first(report, "metrics") &&
             !run_shows_hangs(&run) && str_is(json_get_text(report, "verdict"), "unknown"))
        run.skipped = "it has nothing to judge";
    run.lacks_evidence = run.skipped != NULL;
    survey_signposts(comparison, json_first(report, "intervals"));
    survey_signposts(comparison, json_first(report, "events"));
    VEC_PUSH(comparison->runs, run);
    return true;
}

static void count_cohort(const Comparison *comparison, Str labels, size_t counts[SIDE_COUNT]) {
    counts[SIDE_OLD] = 0;
    counts[SIDE_NEW] = 0;
    VEC_EACH (const Run, run, comparison->runs)
        if (!run->skipped && str_eq(run->labels, labels))
            counts[run->side]++;
}

bool comparison_ignores(const Comparison *comparison, Str name) {
    return globs_match(&comparison->ignored, name);
}

bool comparison_leaves_out(const Comparison *comparison, const Json *interval) {
    Str name = json_get_text(interval, "name");
    if (comparison_ignores(comparison, name))
        return true;
    return comparison->has_app_signposts &&
           subsystem_is_apples(json_get_text(interval, "subsystem")) &&
           !map_find(&comparison->named_of_apples, name) &&
           !map_find(&comparison->rules->name_set, name);
}

void comparison_choose_runs(Comparison *comparison) {
    Str labels = {0};
    size_t counts[SIDE_COUNT], *best = comparison->compared;
    VEC_EACH (const Run, run, comparison->runs) {
        count_cohort(comparison, run->labels, counts);
        if (!counts[SIDE_OLD] || !counts[SIDE_NEW] ||
            counts[SIDE_OLD] + counts[SIDE_NEW] <= best[SIDE_OLD] + best[SIDE_NEW])
            continue;
        labels = run->labels;
        memcpy(best, counts, sizeof counts);
    }
    size_t usable[SIDE_COUNT] = {0, 0};
    VEC_EACH (const Run, run, comparison->runs)
        if (!run->skipped)
            usable[run->side]++;
    bool has_both = usable[SIDE_OLD] && usable[SIDE_NEW];
    VEC_EACH (Run, run, comparison->runs)
        if (!run->skipped && has_both && (!best[SIDE_OLD] || !str_eq(run->labels, labels)))
            run->skipped = "its labels differ";
    if (!best[SIDE_OLD])
        comparison->obstacle = format_new(has_both ? "no old and new run have the same labels"
                                                   : "one side has no usable run");
}

Str interval_topic(Arena *arena, const Json *interval) {
    char *topic = format_new("%.*s:%.*s", STR_ARG(json_get_text(interval, "subsystem")),
                             STR_ARG(json_get_text(interval, "category")));
    arena_own(arena, topic, free);
    return str_of(topic);
}

const Json *run_interval(const Run *run, Str topic, Str name) {
    if (run->skipped)
        return NULL;
    for (const Json *interval = json_first(run->report, "intervals"); interval;
         interval = interval->next) {
        Str subsystem = json_get_text(interval, "subsystem");
        if (str_eq(json_get_text(interval, "name"), name) &&
            str_eq(str_head(topic, subsystem.n), subsystem) &&
            str_eq(str_skip(topic, subsystem.n + 1), json_get_text(interval, "category")))
            return interval;
    }
    return NULL;
}

void comparison_free(Comparison *comparison) {
    map_free(&comparison->by_key, NULL);
    map_free(&comparison->named_of_apples, NULL);
    arena_free(&comparison->arena);
    free(comparison->runs.at);
    free(comparison->metrics.at);
    free(comparison->growths.at);
    text_list_free(&comparison->lacks);
    free(comparison->obstacle);
}

const Json *member_named(const Json *object, const char *key, Str name) {
    const Json *member = json_first(object, key);
    while (member && !str_eq(member->key, name))
        member = member->next;
    return member;
}
