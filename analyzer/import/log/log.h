/* The importers of the unified log, and what they share. */
#pragma once

#include "analyzer/model/importer.h"

extern const Importer text_log_importer, json_log_importer, xcode_importer;
extern const Importer console_importer, idevicesyslog_importer, pymobiledevice3_importer;
extern const Finisher ticks_finisher, device_log_finisher;

/* The level that a word such as "Notice" or "ERROR" names, or LEVEL_NONE. */
Level neighbours_level(Str word);

static inline bool eat_pid(Str *s, Draft *draft) {
    uint64_t pid;
    if (!eat_decimal(s, &pid) || pid > INT32_MAX)
        return false;
    draft->record.pid = (int32_t)pid;
    return true;
}
