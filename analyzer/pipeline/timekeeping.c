#include "analyzer/pipeline/timekeeping.h"

static void note_step(const Evidence *evidence, const Life *life) {
    input_note(evidence->inputs.at[life->behind_input], PROBLEM_CLOCK_STEPPED, life->behind_line,
               NULL);
}

/* One record that is far behind its process's latest only came late. When the next is too, there is
 * no next, or it ends an interval, the clock has stepped back. Ticks never do. */
static void watch_clock(const Evidence *evidence, int64_t reorder_ns, const Draft *draft,
                        Life *life) {
    const Record *record = &draft->record;
    bool is_behind = record->time_ns < life->last_ns - reorder_ns && !draft->ticks;
    if (is_behind && life->open_signposts && record->edge == EDGE_END && !life->behind_line) {
        life->behind_line = record->line;
        life->behind_input = record->input;
    }
    if (is_behind && life->behind_line)
        note_step(evidence, life);
    bool matters = is_behind && life->open_signposts && !life->behind_line;
    life->behind_line = matters ? record->line : 0;
    life->behind_input = record->input;
    if (is_behind && !matters)
        life->open_signposts = 0;
    else if (record->edge == EDGE_BEGIN)
        life->open_signposts++;
    else if (record->edge == EDGE_END && life->open_signposts)
        life->open_signposts--;
}

static void extend_capture(Capture *capture, const Record *record) {
    if (!capture->has_time || record->time_ns < capture->first_ns)
        capture->first_ns = record->time_ns;
    if (!capture->has_time || record->time_ns >= capture->last_ns) {
        capture->last_ns = record->time_ns;
        capture->last_stamp = record_end_stamp(record);
    }
    capture->has_time = true;
}

bool timekeeping_take(Evidence *evidence, int64_t reorder_ns, Draft *draft) {
    Record *record = &draft->record;
    Life *life = lives_find(&evidence->lives, record);
    /* The system's own rows can be stamped long before the capture. */
    bool tells_time = record->stamp.kind != STAMP_NONE && !record->format->is_export &&
                      record->event_type != EVENT_TIMESYNC;
    if (life && tells_time)
        watch_clock(evidence, reorder_ns, draft, life);
    if (life)
        life->last_ns = MAX_OF(life->last_ns, record->time_ns);
    if (tells_time)
        extend_capture(&evidence->inputs.at[record->input]->capture, record);
    return tells_time;
}

void timekeeping_finish(const Evidence *evidence) {
    VEC_EACH (const Life, life, evidence->lives.all)
        if (life->behind_line)
            note_step(evidence, life);
}
