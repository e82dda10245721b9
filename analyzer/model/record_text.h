/* A record's texts for an output, each with its kind. */
#pragma once

#include "analyzer/base/json_out.h"
#include "analyzer/model/record.h"

/* A name, unless a device's may be part of it. */
TextKind record_process_kind(const Record *record);
/* Its process's name as a tagged word of a command, or NULL if it has none. Free it. */
char *record_process_word(const Record *record);
TextKind record_message_kind(Record *record);
/* Its base name, tagged. */
void record_write_process(Buf *out, const Record *record);
/* As a JSON object of strings. */
void record_write_fields(JsonOut *json, const char *key, Record *record);

/* "drop has not ended after 60 s" */
void record_describe_unended(Buf *out, const Record *interval);
/* One line that shows a person what the record is. Tagged, and not escaped. */
void record_describe(Buf *out, Record *record);
