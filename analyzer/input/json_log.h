/* One object of `log`'s json or ndjson style. */
#pragma once

#include "analyzer/input/input.h"
#include "analyzer/input/timebase.h"

typedef struct JsonLog JsonLog;

typedef enum {
    JSON_LOG_TAKEN,   /* a record, a loss notice, or a record counted as malformed */
    JSON_LOG_TRAILER, /* {"count":4,"finished":1} */
    JSON_LOG_OTHER,   /* JSON, but not from `log` */
    JSON_LOG_BAD,
} JsonLogResult;

JsonLog *json_log_new(Input *input, Boots *boots, DraftSink sink);
void json_log_free(JsonLog *log);

/* `object` is padded for the parser. A record is held back while its timebase is in doubt. */
JsonLogResult json_log_parse(JsonLog *log, Str object, Format format, uint64_t line);
/* Lets go of held records. */
void json_log_flush(JsonLog *log);
