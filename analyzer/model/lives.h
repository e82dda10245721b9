/* When each process was heard from. A life is one pid, under one name, in one boot. */
#pragma once

#include "analyzer/base/table.h"
#include "analyzer/model/record.h"

enum { PID_SLOTS = 1 << 17 }; /* macOS's pids stop at 99,999 */

typedef struct {
    int32_t pid;
    uint16_t boot;
    uint32_t earlier; /* the number of the life that had its slot before; 0 for none */
    MapEntry *name;   /* NULL until a record gives one */
    int64_t first_ns, last_ns;

    /* For telling a clock that stepped back from one late record. */
    uint64_t open_signposts;
    uint64_t behind_line; /* of its latest record, if that was far behind; else 0 */
    uint16_t behind_input;
} Life;

/* Zeroed is empty. Life number N is all.at[N - 1]. */
typedef struct {
    VEC(Life) all;
    VEC(uint32_t) latest; /* by pid, modulo PID_SLOTS */
    Map names;            /* when the latest life of that name began */
    Map exits;            /* by pid: when it was seen to be gone */
    uint16_t boot;        /* the latest, and when its first life began */
    int64_t boot_ns;
} Lives;

void lives_free(Lives *lives);

/* Sets the record's `life`, and gives that life as it was before the record. NULL if the record
 * has no pid, or past the limit on lives. */
Life *lives_find(Lives *lives, Record *record);
void lives_note_exit(Lives *lives, int32_t pid, int64_t time_ns);

/* When that life is known to have been over by its exit or, if another has taken its pid, its name
 * or its machine, the time of its last record. Otherwise INT64_MAX. */
int64_t lives_end_ns(const Lives *lives, uint32_t number);
bool lives_heard_after(const Lives *lives, uint32_t number, int64_t time_ns);
