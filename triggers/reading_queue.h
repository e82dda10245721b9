/* Reads the reports of samples that have ended, one at a time and on another thread. */
#pragma once

#include "analyzer/base/background.h"
#include "driver/settings.h"
#include "triggers/running.h"

typedef struct {
    const RuleSet *rules;
    const Settings *settings;
    Background background;
} ReadingQueue;

/* Takes a sample's report as far as it can go now. Says whether it is done with. */
bool reading_queue_step(ReadingQueue *queue, Running *running, bool input_ended, Now now);
