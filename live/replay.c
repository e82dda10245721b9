#include "live/replay.h"

#include <math.h>

#include "analyzer/model/draft_queues.h"

enum { BURST_BYTES = 64 * 1024 };

struct Replay {
    double speed;
    DraftSink sink;
    Buf unread;
    size_t used;
    Buf line;           /* the one that waits */
    DraftQueues drafts; /* what it gave */

    /* Finds the time of a record that only a rule file can time. */
    Mapper mapper;
    ClockOffset offset;
    Input ignored;

    bool has_started;
    int64_t first_ns, started_ns, due_ns, now_ns;
};

Replay *replay_new(double speed, const Mappings *mappings, DraftSink sink) {
    Replay *replay = NEW(Replay);
    *replay = (Replay){.speed = speed, .sink = sink};
    replay->mapper =
        (Mapper){.mappings = mappings, .offset = &replay->offset, .input = &replay->ignored};
    return replay;
}

void replay_free(Replay *replay) {
    if (!replay)
        return;
    draft_queues_free(&replay->drafts);
    mapper_free(&replay->mapper);
    buf_free(&replay->unread);
    buf_free(&replay->line);
    free(replay);
}

static void set_due_time(Replay *replay, const Record *record) {
    if (record->stamp.kind == STAMP_NONE || record->event_type == EVENT_TIMESYNC)
        return;
    if (!replay->has_started) {
        replay->first_ns = record->time_ns;
        replay->started_ns = replay->now_ns;
        replay->has_started = true;
    }
    double after_ns = (double)(record->time_ns - replay->first_ns) / replay->speed;
    replay->due_ns = replay->started_ns + (int64_t)fmax(fmin(after_ns, 1e18), 0);
}

void replay_take(void *context, Draft *draft) {
    Replay *replay = context;
    bool was_played =
        draft->delivery == DELIVERY_AFTER_PREVIEW && draft_queues_is_empty(&replay->drafts, 0);
    if (was_played || !replay->line.n) {
        replay->sink.take(replay->sink.context, draft);
        return;
    }
    draft_queues_push(&replay->drafts, 0, draft);
    mapper_apply(&replay->mapper, draft);
    set_due_time(replay, &draft->record);
}

static Str unread(const Replay *replay) {
    return str_skip(buf_str(&replay->unread), replay->used);
}

bool replay_is_hungry(const Replay *replay) {
    return !replay->line.n && !str_chr(unread(replay), '\n');
}

void replay_push(Replay *replay, Str bytes) {
    buf_pop_front(&replay->unread, replay->used);
    replay->used = 0;
    buf_add(&replay->unread, bytes);
}

static bool read_line(Replay *replay, Reader *reader, bool at_end) {
    Str rest = unread(replay);
    const char *newline = str_chr(rest, '\n');
    if (!rest.n || (!newline && !at_end && rest.n < BURST_BYTES))
        return false;
    buf_add(&replay->line, newline ? str_between(rest.p, newline + 1) : rest);
    replay->used += replay->line.n;
    reader_feed(reader, json_padded(&replay->line));
    reader_preview(reader);
    return true;
}

bool replay_play(Replay *replay, Reader *reader, Recorder *recorder, bool at_end, int64_t now_ns) {
    size_t played = 0;
    replay->now_ns = now_ns;
    while ((replay->line.n || read_line(replay, reader, at_end)) && replay->due_ns <= now_ns &&
           played < BURST_BYTES) {
        played += replay->line.n;
        for (Draft draft; draft_queues_pop(&replay->drafts, 0, &draft);)
            replay->sink.take(replay->sink.context, &draft);
        recorder_add_input(recorder, buf_str(&replay->line));
        replay->line.n = 0;
    }
    return played > 0;
}

int64_t replay_next_ns(const Replay *replay) {
    return replay->line.n ? replay->due_ns : INT64_MAX;
}

bool replay_has_more(const Replay *replay) {
    return replay->line.n || unread(replay).n;
}
