#include "analyzer/import/stacks/report_head.h"

bool report_head_read_pool(ReportHead *head, Str line, Process *process, Arena *arena) {
    bool is_of_several = str_has(line, "reached dispatch thread soft limit");
    if (!is_of_several && !str_starts(line, "Dispatch Thread Soft Limit") &&
        !(str_starts(line, "Note:") && str_has(line, "Workqueue exceeded")))
        return false;
    if (is_of_several && str_has(line, " ["))
        head->full_pools = str_keep(arena, line);
    else if (process)
        process->has_full_pool = true;
    else
        head->has_full_pool = true;
    return true;
}

/* The pid decides, since processes share names and a head may shorten one. */
static Process *subject_in(const ReportHead *head, const SampleSet *samples) {
    Process *named = NULL;
    VEC_EACH (MapEntry *const, entry, samples->processes.entries) {
        Process *process = ((SampledProcess *)(*entry)->value)->process;
        if (head->has_pid && head->pid == (uint64_t)process->pid)
            return process;
        if (!named && head->name.n && str_eq(head->name, process->name))
            named = process;
    }
    return named;
}

void report_head_mark(const ReportHead *head, SampleSet *samples) {
    VEC_EACH (MapEntry *const, entry, samples->processes.entries) {
        Process *process = ((SampledProcess *)(*entry)->value)->process;
        char *pid = format_new(" [%d]", (int)process->pid);
        process->has_full_pool |= head->full_pools.n && str_has(head->full_pools, pid);
        free(pid);
    }
    Process *subject = subject_in(head, samples);
    if (subject)
        subject->is_subject = true;
    else if (samples->processes.entries.n == 1)
        subject = sample_set_subject(samples)->process;
    if (subject)
        subject->has_full_pool |= head->has_full_pool;
}
