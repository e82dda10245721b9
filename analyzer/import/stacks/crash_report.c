#include "analyzer/import/stacks/crash_report.h"

#include <inttypes.h>

#include "analyzer/base/tagged.h"
#include "analyzer/import/stacks/report_lines.h"

/* The seconds in "allowance of 10.00 seconds" or "after 5.0s"; 0 if there are none. */
static int64_t seconds_after(Str words, const char *lead) {
    double seconds;
    for (Str before; str_cut(&words, lead, &before);)
        if (eat_number(&words, &seconds) && str_starts(str_trim_left(words), "s") && seconds > 0 &&
            seconds * 1000 <= ns_to_ms(LONGEST_NS))
            return ms_to_ns(seconds * 1000);
    return 0;
}

Incident incident_of_termination(Str words) {
    if (!str_has(words, "8badf00d") && !str_has(words, "8BADF00D") && !str_has(words, "2343432205"))
        return (Incident){.kind = INCIDENT_CRASH};
    int64_t allowance_ns = seconds_after(words, "allowance of ");
    return (Incident){.kind = INCIDENT_HANG,
                      .is_kill = true,
                      .duration_ns = allowance_ns ? allowance_ns : seconds_after(words, "after ")};
}

void frames_reverse(FrameList *frames) {
    for (size_t i = 0; i < frames->n / 2; i++) {
        FrameIndex first = frames->at[i];
        frames->at[i] = frames->at[frames->n - 1 - i];
        frames->at[frames->n - 1 - i] = first;
    }
}

CrashReport crash_report_start(Profiles *profiles, Input *input, CrashHead head) {
    Process *process = process_new(&profiles->store, head.process, head.pid);
    process->is_subject = true;
    if (str_starts(head.path, "/"))
        stack_store_image(&profiles->store, str_basename(head.path))->is_named_like_a_process =
            true;
    return (CrashReport){.profiles = profiles, .input = input, .head = head, .process = process};
}

static Thread *thread_of(CrashReport *report, CrashThread names) {
    StackStore *store = &report->profiles->store;
    char *title = format_new("Thread %" PRIu64 "%s%.*s", names.number, names.name.n ? ": " : "",
                             STR_ARG(names.name));
    Thread *thread = thread_new(store, report->process, str_of(title));
    free(title);
    thread->id = names.id;
    if (names.queue.n)
        thread->queue = str_keep_tagged(&store->arena, TEXT_SECRET, names.queue);
    if (!report->on_main_queue && str_is(names.queue, "com.apple.main-thread"))
        report->on_main_queue = thread;
    if (!report->numbered_zero && !names.number)
        report->numbered_zero = thread;
    return thread;
}

void crash_report_end_thread(CrashReport *report, CrashThread names, uint64_t line) {
    StackStore *store = &report->profiles->store;
    if (report->frames.n > DEEPEST_CALL) {
        input_refuse(report->input, line,
                     "a stack deeper than the limit of 10,000 frames; leave this report out");
    } else if (stack_store_is_full(store)) {
        input_refuse(report->input, line, TOO_MANY_STACKS);
    } else if (report->frames.n) {
        frames_reverse(&report->frames);
        Sighting sighting = {.thread = thread_of(report, names),
                             .stack = stack_store_stack(store, &report->frames),
                             .amount = {1, NS_PER_MS}};
        profile_add(&report->profile, &sighting);
    }
    report->frames.n = 0;
}

static void keep_samples(CrashReport *report) {
    const CrashHead *head = &report->head;
    StackStore *store = &report->profiles->store;
    /* Inside dispatch_sync, the main thread has the other queue's label. */
    Thread *main_thread = report->on_main_queue ? report->on_main_queue : report->numbered_zero;
    if (main_thread)
        main_thread->is_main = true;
    SampleSet *set = sample_set_new(store, false);
    if (head->termination.n)
        set->incident = incident_of_termination(head->termination);
    set->incident.app_version = str_keep(&store->arena, head->app_version);
    set->incident.line = head->line;
    /* The report is dated at the kill, which is when the hang ended. */
    set->date = report_date_of(head->date);
    if (stamp_has_date(set->date))
        set->date = stamp_plus(set->date, -set->incident.duration_ns);
    sample_set_add_untimed(set, report->process, &report->profile);
    profiles_add(report->profiles, set);
}

void crash_report_finish(CrashReport *report) {
    if (!report->profile.sightings.n)
        input_refuse(report->input, report->head.line,
                     "this crash report has no thread with frames; ask for the whole file, or for "
                     "another report");
    if (!report->input->is_refused)
        keep_samples(report);
    profile_free(&report->profile);
    free(report->frames.at);
}
