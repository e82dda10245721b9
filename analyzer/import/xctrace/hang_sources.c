#include "analyzer/import/xctrace/hang_sources.h"

#include "analyzer/model/hang.h"

HangSource *hang_sources_due(HangSources sources, int64_t due_ns) {
    HangSource *due = NULL;
    VEC_EACH (HangSource, source, sources) {
        if (source->next == source->set->run.hangs.n || hang_source_next(source)->start_ns > due_ns)
            continue;
        due_ns = hang_source_next(source)->start_ns;
        due = source;
    }
    return due;
}

void hang_source_take(HangSource *source, Draft *draft, FieldList *fields) {
    const ProfileHang *hang = hang_source_next(source);
    Record *record = &draft->record;
    source->next++;
    record->time_ns = hang->end_ns;
    record->ordered_by_start = true;
    record->process_path = hang->thread->process->name;
    record->pid = hang->thread->process->pid;
    record->has_thread = true;
    record->thread = hang->thread->id;
    draft->may_be_others_hang = source->set->processes.entries.n > 1;
    fields_clear(fields);
    draft_make_hang(draft, fields);
    fields_add(fields, STR("at_launch"), hang->is_at_launch ? STR("true") : STR("false"));
}
