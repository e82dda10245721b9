/* Reads a folder that `live --record` wrote. docs/recording.md has its format. */
#pragma once

#include "driver/analysis.h"
#include "triggers/actions.h"

#define RECORDED_MANIFEST "manifest.json"
#define RECORDED_INPUT "input.log.gz"
#define RECORDED_FINDINGS "findings.ndjson"
#define RECORDED_EXIT "exit"

typedef struct {
    Arena arena;
    Str folder;
    Json *manifest;
    Zone *zone; /* that it was recorded in; NULL if it does not say */
    KnownEnd known_end;
    StrList rule_paths;
} Recorded;

bool recorded_is_one(const char *path);
/*  Free it even if this fails. */
bool recorded_open(Recorded *recorded, const char *folder, Buf *error);
void recorded_free(Recorded *recorded);

/* Notes it if the run had a rule file that it did not read. */
void recorded_note_unread_rules(const Recorded *recorded, Problems *problems);

/* Whether `path` is part of the recording, as far as its manifest can be read. Whatever else lies
 * in its folder, such as an earlier report, is not. */
bool recorded_has_file(const char *folder, const char *path);
/* Gives the analysis its marks, its sampled stretches and its doubts, and adds its actions. */
void recorded_replay(Recorded *recorded, size_t number, Analysis *analysis, Actions *actions);

/* False if it cannot be read. */
bool file_checksum(const char *path, uint64_t *size, uint32_t *crc);
