#include "live/narrator.h"

#include "analyzer/base/child.h"
#include "analyzer/model/record_text.h"

#include "analyzer/model/fields.h"
#include "live/recorded.h"
#include "report/wording.h"
#include "rules/engine/name_glob.h"

enum { MOST_TIMER_ALERTS = 1000 };

void narrator_free(Narrator *narrator) {
    VEC_EACH (struct TimerAlert, alert, narrator->timer_alerts)
        record_unref(alert->interval);
    free(narrator->timer_alerts.at);
    buf_free(&narrator->text);
}

static JsonOut start_json(Narrator *narrator, const char *type) {
    JsonOut json = {.out = &narrator->text, .redactor = narrator->plan->settings->redactor};
    json_open(&json, NULL, '{');
    json_string(&json, "type", type);
    return json;
}

/* Sends and empties the line of JSON in narrator->text. */
static void send_json(Narrator *narrator, bool to_output) {
    recorder_add_finding(narrator->recorder, buf_str(&narrator->text));
    if (to_output)
        narrator->plan->output.json(narrator->plan->output.context, buf_str(&narrator->text));
    narrator->text.n = 0;
}

/* Sends and empties narrator->text. */
static void send_line(Narrator *narrator, Stamp stamp, Verdict verdict, const char *word) {
    narrator->plan->output.line(narrator->plan->output.context, stamp, verdict, word,
                                buf_str(&narrator->text));
    narrator->text.n = 0;
}

void narrate_alert(Narrator *narrator, const Alert *alert) {
    const Row *row = alert->row;
    if (!row_is_finding(row))
        return;
    if (row->verdict == VERDICT_FAIL)
        narrator->failures++;
    else
        narrator->warnings++;
    alert_write_json(&narrator->text, narrator->plan->settings->redactor, alert);
    send_json(narrator, true);
    buf_printf(&narrator->text, "%.*s: %s", STR_ARG(row->rule->id), row->message);
    send_line(narrator, alert->due, row->verdict, verdict_shout(row->verdict));

    if (row->rule->has_timer && !row->rule->grouped && alert->record->pairing == PAIRING_OPEN &&
        narrator->timer_alerts.n < MOST_TIMER_ALERTS)
        VEC_PUSH(narrator->timer_alerts, (struct TimerAlert){row->rule, record_ref(alert->record)});
}

static void withdraw(Narrator *narrator, const Rule *rule, const Record *interval, Stamp stamp) {
    Buf message = {0};
    buf_printf(&message, "%.*s had ended after ", STR_ARG(interval->topic->name));
    write_duration(&message, record_duration_ms(interval));
    buf_adds(&message, "; its end arrived late");
    JsonOut json = start_json(narrator, "withdrawn");
    json_text(&json, "rule", rule->id);
    json_stamp(&json, "time", interval->stamp);
    json_text(&json, "message", buf_str(&message));
    json_close(&json, '}');
    send_json(narrator, true);
    buf_printf(&narrator->text, "%.*s: %s", STR_ARG(rule->id), buf_cstr(&message));
    send_line(narrator, stamp, VERDICT_INFO, "withdrawn");
    buf_free(&message);
}

/* An interval that starts an action is one that the user is there to watch. */
static bool is_watched(const RuleSet *rules, const Topic *topic) {
    VEC_EACH (Rule *const, rule, rules->rules)
        if ((*rule)->at_begin && rule_acts(*rule) && topic->owner == OWNER_INPUT &&
            globs_match(&(*rule)->from, topic->name))
            return true;
    return false;
}

static bool is_slow(const Record *interval) {
    return interval->is_hang ||
           (record_has_duration(interval) && record_duration_ms(interval) > STALL_MS);
}

static void say_how_to_sample(Narrator *narrator, const Record *interval) {
    bool is_watchdogs = interval->is_hang && (interval->begin || interval->end);
    if (narrator->told_options || is_watchdogs || interval->topic->is_apples)
        return;
    narrate_note(narrator, "to find the cause, %s",
                 interval->is_hang
                     ? "add the file that `spwatch init watchdog` prints to a debug build, and its "
                       "hangs are sampled while they last"
                     : "add --slow 250ms, which samples whatever is still open after that long, "
                       "or --sample NAME, which samples that interval from its start");
    narrator->told_options = true;
}

/* With no rules, nothing else would tell of it. */
static void send_stall(Narrator *narrator, const Record *interval) {
    buf_adds(&narrator->text, interval->process_path.n ? " in " : "");
    record_write_process(&narrator->text, interval);
    send_line(narrator, record_end_stamp(interval), VERDICT_INFO, "slow");
    say_how_to_sample(narrator, interval);
}

void narrate_closed(Narrator *narrator, Record *interval) {
    if (interval->kind != RECORD_INTERVAL || interval->pairing == PAIRING_OPEN)
        return;
    Stamp stamp = record_end_stamp(interval);
    size_t kept = 0, before = narrator->timer_alerts.n;
    VEC_EACH (struct TimerAlert, alert, narrator->timer_alerts) {
        if (alert->interval != interval) {
            narrator->timer_alerts.at[kept++] = *alert;
            continue;
        }
        if (interval->pairing == PAIRING_PAIRED &&
            interval->time_ns - interval->start_ns <= alert->rule->delay_ns)
            withdraw(narrator, alert->rule, interval, stamp);
        record_unref(interval);
    }
    narrator->timer_alerts.n = kept;
    bool is_stall = !narrator->plan->rules->files.n && is_slow(interval);
    if (kept == before && !is_stall && !is_watched(narrator->plan->rules, interval->topic))
        return;
    buf_printf(&narrator->text, "%.*s ", STR_ARG(interval->topic->name));
    if (record_has_duration(interval))
        write_measured(&narrator->text, record_duration_ms(interval), interval->resolution_ns);
    else
        buf_printf(&narrator->text, "(%s)",
                   interval->is_untimed ? "of unknown length" : pairing_names[interval->pairing]);
    buf_adds(&narrator->text, record_outcome(interval).n ? " " : "");
    write_tagged(&narrator->text, TEXT_WORD, record_outcome(interval));
    if (is_stall)
        send_stall(narrator, interval);
    else
        send_line(narrator, stamp, kept == before ? VERDICT_PASS : VERDICT_INFO, "ended");
}

void narrate_started(Narrator *narrator, const ActionResult *action) {
    narrator->told_suppressed = false;
    if (!action->file)
        return; /* a `run` has its line when it ends */
    buf_printf(&narrator->text, "%s: pid %s for %s s", action->rule, action->argv.at[1],
               action->argv.at[2]);
    send_line(narrator, action->stamp, VERDICT_PASS, "sample");
}

/* Whether its rule acts only on an interval that outlasts a limit. */
static bool came_from_timer(const RuleSet *rules, const ActionResult *action) {
    VEC_EACH (Rule *const, rule, rules->rules)
        if (str_is((*rule)->id, action->rule))
            return (*rule)->has_timer;
    return false;
}

void narrate_finished(Narrator *narrator, const ActionResult *action) {
    JsonOut json = start_json(narrator, "action");
    action_write_json(&json, action);
    json_close(&json, '}');
    send_json(narrator, true);
    bool is_miss = action->missed_ms > 0;
    bool tells_of_miss =
        action->missed_ms >= STALL_MS ||
        (is_miss && !narrator->told_miss && came_from_timer(narrator->plan->alert_rules, action));
    narrator->told_miss |= tells_of_miss;
    /* Of a run of suppressed actions, the first has a line and the report has the count. */
    if (((is_miss || action->status == ACTION_REPLACED) && !tells_of_miss) ||
        (action->status == ACTION_SUPPRESSED && narrator->told_suppressed))
        return;
    narrator->told_suppressed = action->status == ACTION_SUPPRESSED;
    bool is_trouble =
        action->status != ACTION_OK && action->status != ACTION_DRY_RUN && !tells_of_miss;
    Verdict verdict = action_has_cause(action) ? VERDICT_INFO
                      : is_trouble             ? VERDICT_WARN
                                               : VERDICT_PASS;
    TextList lines = action_lines(action);
    buf_printf(&narrator->text, "%s: ", action->rule);
    for (size_t i = 0; i < lines.n; i++) {
        buf_adds(&narrator->text, lines.at[i]);
        send_line(narrator, action->stamp, verdict, i ? "" : action_label(action));
    }
    text_list_free(&lines);
}

void narrate_exit(Narrator *narrator, int32_t pid, int64_t time_ns) {
    JsonOut json = start_json(narrator, RECORDED_EXIT);
    json_count(&json, "pid", (uint64_t)pid);
    json_big(&json, "timeNs", (uint64_t)MAX_OF(time_ns, 0));
    json_close(&json, '}');
    send_json(narrator, false);
}

void narrate_own_event(Narrator *narrator, OwnEvent event) {
    bool is_mark = event.edge == EDGE_EVENT;
    JsonOut json = start_json(narrator, is_mark ? MARK : SAMPLING);
    if (!is_mark)
        json_string(&json, "edge", edge_names[event.edge]);
    json_big(&json, "id", event.id);
    if (event.pid > 0)
        json_count(&json, "pid", (uint64_t)event.pid);
    json_stamp(&json, "time", event.stamp);
    json_big(&json, "timeNs", (uint64_t)MAX_OF(event.time_ns, 0));
    json_close(&json, '}');
    send_json(narrator, is_mark);
    if (!is_mark)
        return;
    buf_printf(&narrator->text, "%llu", (unsigned long long)event.id);
    send_line(narrator, event.stamp, VERDICT_INFO, MARK);
}

void narrate_note(Narrator *narrator, const char *format, ...) {
    va_list args;
    va_start(args, format);
    buf_vprintf(&narrator->text, format, args);
    va_end(args);
    narrator->plan->output.note(narrator->plan->output.context, buf_cstr(&narrator->text));
    narrator->text.n = 0;
}
