#include "analyzer/pipeline/hang_scope.h"

enum { MOST_PROCESSES = 20000, MOST_WAITING_HANGS = 1000 };

void hang_scope_start(HangScope *hangs, bool are_processes_named) {
    hangs->latest_pid = NO_PID;
    for (size_t i = 0; hangs->scopes && i < hangs->scopes->n && !are_processes_named; i++)
        if (hangs->scopes->at[i].subsystems.n || hangs->scopes->at[i].categories.n)
            hangs->narrow_scopes |= UINT64_C(1) << i;
        else
            hangs->has_wide_scope = true;
}

void hang_scope_free(HangScope *hangs) {
    VEC_EACH (Record *, hang, hangs->evidence->hangs_left_out)
        record_unref(*hang);
    hangs->evidence->hangs_left_out.n = 0;
    map_free(&hangs->processes, NULL);
    map_free(&hangs->forgotten, NULL);
    map_free(&hangs->waiting, NULL);
}

bool hang_scope_doubts_line(const HangScope *hangs, const Draft *draft) {
    uint64_t scopes =
        draft->scoped ? scopes_allowing(hangs->scopes, draft->subsystem, draft->category) : 0;
    return !draft->record.format->is_of_one_app && hangs->narrow_scopes &&
           !(scopes & hangs->narrow_scopes);
}

static bool is_in_scope(const HangScope *hangs, const Record *hang) {
    Str name = str_basename(hang->process_path);
    return !name.n || map_find(&hangs->processes, name) ||
           hangs->processes.entries.n == MOST_PROCESSES;
}

static void let_in(HangScope *hangs, Record *hang) {
    hang->was_held_back = true;
    hangs->evidence->kept++;
    hangs->evidence->named++;
    order_add(hangs->late, hang);
}

/* Processes go by name, so that a launch that hangs before its first record counts too. */
static void add_process(HangScope *hangs, Str path) {
    Evidence *evidence = hangs->evidence;
    if (map_find(&hangs->processes, str_basename(path)) ||
        hangs->processes.entries.n == MOST_PROCESSES)
        return;
    map_put(&hangs->processes, str_basename(path));
    evidence->has_process_in_scope = true;
    if (map_find(&hangs->forgotten, str_basename(path)))
        evidence_note(evidence, PROBLEM_HANG_FORGOTTEN);
    if (!map_find(&hangs->waiting, str_basename(path)) &&
        hangs->processes.entries.n < MOST_PROCESSES)
        return;
    size_t kept = 0;
    VEC_EACH (Record *, hang, evidence->hangs_left_out) {
        if (is_in_scope(hangs, *hang))
            let_in(hangs, *hang);
        else
            evidence->hangs_left_out.at[kept++] = *hang;
    }
    evidence->hangs_left_out.n = kept;
}

void hang_scope_note_export(HangScope *hangs, const Input *input) {
    VEC_EACH (const Speaker, speaker, input->speakers) {
        if (!hangs->narrow_scopes ||
            !(scopes_allowing(hangs->scopes, speaker->subsystem, speaker->category) &
              hangs->narrow_scopes))
            continue;
        add_process(hangs, speaker->process);
        hangs->export_is_in_scope = true;
    }
}

bool hang_scope_hold_back(HangScope *hangs, const Draft *draft, Record *record) {
    Evidence *evidence = hangs->evidence;
    if (!hangs->narrow_scopes)
        return false;
    if (draft->scoped && record->pid != hangs->latest_pid &&
        (record->topic->files & hangs->narrow_scopes)) {
        hangs->latest_pid = record->pid;
        add_process(hangs, record->process_path);
    }
    /* An export with nothing in scope was still recorded for the sake of its processes. */
    bool may_be_others =
        draft->may_be_others_hang ||
        (record->is_hang && record->format->is_export && hangs->export_is_in_scope);
    if (!may_be_others || is_in_scope(hangs, record))
        return false;
    if (evidence->hangs_left_out.n < MOST_WAITING_HANGS) {
        VEC_PUSH(evidence->hangs_left_out, record);
        map_put(&hangs->waiting, str_basename(record->process_path));
        return true;
    }
    if (hangs->forgotten.entries.n < MOST_PROCESSES)
        map_put(&hangs->forgotten, str_basename(record->process_path));
    evidence->hangs_forgotten++;
    record_unref(record);
    return true;
}

void hang_scope_finish(HangScope *hangs) {
    Evidence *evidence = hangs->evidence;
    if (!hangs->has_wide_scope || evidence->has_process_in_scope)
        return;
    VEC_EACH (Record *, hang, evidence->hangs_left_out)
        let_in(hangs, *hang);
    evidence->hangs_left_out.n = 0;
    if (evidence->hangs_forgotten)
        evidence_note(evidence, PROBLEM_HANG_FORGOTTEN);
}
