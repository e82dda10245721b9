/* A record's texts as an output may show them, which --redact decides. Whatever is written for
 * people or programs comes from here; only rules read the clear texts of fields.h. */
#pragma once

#include "analyzer/base/json_out.h"
#include "analyzer/model/record.h"

Str record_shown_outcome(Record *record);
Str record_shown_message(Record *record);
Str record_shown_process(const Record *record);
/* A name, unless a device's may be part of it. */
TextKind record_process_kind(const Record *record);
/* Any other text of the record. */
Str record_shown_text(const Record *record, Str text);
/* As a JSON object of strings. */
void record_write_fields(JsonOut *json, const char *key, Record *record);

/* "drop has not ended after 60 s" */
void record_describe_unended(Buf *out, const Record *interval);
/* One line that shows a person what the record is. Not escaped. */
void record_describe(Buf *out, Record *record);
