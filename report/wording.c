#include "report/wording.h"

#include "analyzer/base/child.h"
#include "analyzer/base/escape.h"
#include "analyzer/model/cause_text.h"

const char *verdict_shout(Verdict verdict) {
    static const char *const words[] = {
        [VERDICT_FAIL] = "FAIL",       [VERDICT_WARN] = "WARN", [VERDICT_PASS] = "PASS",
        [VERDICT_UNKNOWN] = "UNKNOWN", [VERDICT_INFO] = "INFO",
    };
    return words[verdict];
}

void list_add_count(Buf *list, uint64_t count, const char *word) {
    if (!count)
        return;
    buf_separate(list, ", ");
    write_count(list, count);
    buf_printf(list, " %s", word);
}

void row_write_place(Buf *out, const Row *row) {
    stamp_write_clock(out, row->stamp);
    if (row->file && row->stamp.kind != STAMP_NONE)
        buf_adds(out, "  ");
    row_write_source(out, row);
}

/* "12 reports, the longest 20 s, in 2.1 and 2.2" */
static void describe_reports(Buf *out, const CauseGroup *group) {
    enum { MOST_VERSIONS = 5 };
    write_counted(out, group->count, "report");
    if (group->total_ns) {
        buf_adds(out, group->count > 1 ? ", the longest " : " of ");
        write_duration(out, occurrence_ms(&group->worst));
    }
    size_t count = group->app_versions.entries.n;
    for (size_t i = 0; i < MIN_OF(count, (size_t)MOST_VERSIONS); i++) {
        buf_adds(out, i ? ", " : count > 1 ? ", versions " : ", version ");
        write_tagged(out, TEXT_VERSION, group->app_versions.entries.at[i]->key);
    }
    if (count > MOST_VERSIONS)
        buf_printf(out, " and %zu more", count - MOST_VERSIONS);
    buf_adds(out, "  ");
}

static void describe_intervals(Buf *out, const CauseGroup *group) {
    if (group->count > 1)
        buf_printf(out, "%llu times, ", (unsigned long long)group->count);
    write_duration(out, ns_to_ms(group->total_ns));
    buf_adds(out, group->count > 1 ? " in all" : "");
    buf_adds(out, group->has_open ? " so far  " : "  ");
}

void cause_group_describe(Buf *out, const CauseGroup *group) {
    if (group->worst.is_report)
        describe_reports(out, group);
    else
        describe_intervals(out, group);
    cause_describe(out, &group->cause);
}

static void write_start_of_output(Buf *out, const char *output) {
    enum { MOST_BYTES = 200 };
    Str rest = str_trim(str_of(output));
    Str line = str_next(&rest, '\n');
    if (!line.n)
        return;
    buf_adds(out, ": ");
    write_tagged(out, TEXT_FREE, utf8_head(line, MOST_BYTES));
    if (rest.n || line.n > MOST_BYTES)
        buf_adds(out, " ...");
}

static void write_command(Buf *out, const TextList *argv) {
    Buf word = {0};
    for (size_t i = 0; i < argv->n; i++) {
        word.n = 0;
        escape_shell(&word, str_of(argv->at[i]));
        buf_adds(out, i ? " " : "");
        write_tagged(out, action_word_kind(i), buf_str(&word));
    }
    buf_free(&word);
}

/* Only its message has the cure for frames with no names, and says that a report was cut off. */
static bool is_told_by_its_cause(const ActionResult *action) {
    return action->cause && !action->cause->cause.blame.lacks_names && action->stacks->is_complete;
}

static void write_outcome(Buf *out, const ActionResult *action) {
    if (is_told_by_its_cause(action)) {
        cause_describe_work(out, &action->cause->cause);
    } else if (action->status == ACTION_DRY_RUN) {
        buf_adds(out, "would run ");
        write_command(out, &action->argv);
        if (action->was_stale)
            buf_printf(out, " (%s)", action->message);
    } else if (action->message && action_message_kind(action) == TEXT_REASON) {
        write_tagged(out, TEXT_REASON, str_of(action->message));
    } else if (action->message) {
        buf_adds(out, action->message);
    } else {
        buf_adds(out, "ran ");
        write_command(out, &action->argv);
        write_start_of_output(out, action->output);
    }
}

/* "sampled 1.3 s of drop's 1.8 s so far" */
static void write_sampled_part(Buf *out, const ActionResult *action) {
    const Occurrence *interval = &action->cause->interval;
    buf_adds(out, "sampled ");
    write_duration(out, action->sampled_ms);
    buf_printf(out, " of %.*s's ", STR_ARG(interval->name));
    write_duration(out, action->interval_ms);
    buf_adds(out, interval->is_open ? " so far" : "");
    buf_adds(out, ", and shares are of that part");
}

TextList action_lines(const ActionResult *action) {
    TextList lines = {0};
    Buf line = {0};
    write_outcome(&line, action);
    VEC_PUSH(lines, buf_take(&line));
    TextList details = action_cause(action) ? cause_details(action_cause(action)) : (TextList){0};
    VEC_EACH (char *, detail, details)
        VEC_PUSH(lines, *detail);
    free(details.at);
    if (is_told_by_its_cause(action)) {
        write_sampled_part(&line, action);
        VEC_PUSH(lines, buf_take(&line));
    }
    if (action->file) {
        write_tagged(&line, TEXT_PATH, str_of(action->file));
        VEC_PUSH(lines, buf_take(&line));
    }
    return lines;
}

void action_describe(Buf *out, const ActionResult *action) {
    TextList lines = action_lines(action);
    for (size_t i = 0; i < lines.n; i++)
        buf_printf(out, "%s%s", i ? "; " : "", lines.at[i]);
    text_list_free(&lines);
}

void tally_write_name(Buf *out, const Tables *tables, size_t index) {
    const Topic *topic = tables->sorted.at[index]->topic;
    buf_add(out, topic->name);
    if (tables_name_repeats(tables, index) && topic->subsystem.n + topic->category.n)
        buf_printf(out, " [%.*s:%.*s]", STR_ARG(topic->subsystem), STR_ARG(topic->category));
}

double histogram_floor(const Tally *tally, const Series *series) {
    return series->min > 0 ? series->min : ns_to_ms(MAX_OF(tally->resolution_ns, 2)) / 2;
}
