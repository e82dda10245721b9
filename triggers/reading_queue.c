#include "triggers/reading_queue.h"

#include "analyzer/base/file.h"

/* A sample's verdict waits until it is known how much of the interval it saw. */
static bool awaits_interval(const Running *running, Now now) {
    return running_subject(running)->pairing == PAIRING_OPEN && now.log_ns < running->reading.to_ns;
}

static void start_reading(ReadingQueue *queue, Running *running) {
    running->reading = (SampleReading){
        .file = running->result.file,
        .classifier = {.guide = ruleset_guide(queue->rules, queue->settings->app_images)},
        .symbols = &queue->settings->symbols,
        .times = running->times,
        .action = &running->result};
    running->stage = READING_READ;
    background_start(&queue->background, sample_read, &running->reading);
}

static void start_concluding(ReadingQueue *queue, Running *running, Now now) {
    SampleReading *reading = &running->reading;
    const Record *interval = running_subject(running);
    if (interval->kind == RECORD_INTERVAL) {
        reading->interval = interval_so_far(interval, now);
        reading->thread_id = interval->has_thread ? interval->thread : 0;
        reading->follows_interval = running->follows_interval && !running->stall;
    }
    running->stage = READING_CONCLUDED;
    background_start(&queue->background, sample_conclude, reading);
}

bool reading_queue_step(ReadingQueue *queue, Running *running, bool input_ended, Now now) {
    /* The log may have begun to lag, and once it is stopped no late end can withdraw a verdict. */
    int64_t margin_ns = running->is_last && !input_ended ? DRAIN_NS : 0;
    now.log_ns -= margin_ns;
    while (running->stage != READING_NONE && background_is_idle(&queue->background)) {
        if (running->stage == READING_DUE) {
            start_reading(queue, running);
        } else if (running->stage == READING_CONCLUDED) {
            running->stage = READING_NONE;
        } else if (running->reading.error.n) {
            running->result.message = buf_take(&running->reading.error);
            if (!file_exists(running->result.file))
                running->result.status = ACTION_FAILED;
            running->stage = READING_NONE;
        } else if (input_ended || !awaits_interval(running, now)) {
            start_concluding(queue, running, now);
        } else {
            running->resume_log_ns = running->reading.to_ns + margin_ns;
            break;
        }
    }
    return running->stage == READING_NONE;
}
