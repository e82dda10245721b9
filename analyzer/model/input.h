/* One input, and what it covers. */
#pragma once

#include "analyzer/base/gunzip.h"
#include "analyzer/base/table.h"
#include "analyzer/model/problems.h"
#include "analyzer/model/record.h"

enum { LONGEST_LINE = 16 << 20 };

#define CUT_LAST_LINE "the input ends inside a record; capture or copy it again"
#define ONLY_CARRIAGE_RETURNS \
    "its lines end in carriage returns alone; convert it with: tr '\\r' '\\n' < FILE"

/* The names of the inputs for which spwatch runs `log`. */
#define LOG_STREAM_INPUT "log stream"
#define LOG_SHOW_INPUT "log show"

/* A process, and a subsystem and category that it logs in. */
typedef struct {
    Str process, subsystem, category;
} Speaker;

/* When a capture is known to have ended, from outside its records. That of `live` is on the log's
 * clock, and what was logged within --reorder of it may not have been delivered. A log that
 * was streamed beside a trace lasts as long as that. */
typedef struct {
    enum { END_UNKNOWN, END_ON_LOG_CLOCK, END_AS_STAMPED, END_WITH_TRACE } kind;
    int64_t ns;
} KnownEnd;

/* All that an input covers, whatever the slice. Its times are on the merged time line. */
typedef struct {
    bool has_time;
    int64_t first_ns, last_ns;
    Stamp last_stamp;
    Reach reach;        /* what last_ns is, once the input has ended */
    int64_t watched_ns; /* how far past that `live` ran its timers */
} Capture;

typedef struct {
    const char *name;
    uint16_t index;
    const Format *format; /* of its latest record; NULL until there is one */
    const Zone *zone;     /* of its stamps that name none */

    Capture capture;
    KnownEnd known_end;
    bool has_time;
    int64_t first_ns, last_ns; /* of what lies in the slice, on the merged time line */
    Stamp last_stamp;
    bool lacks_clock; /* an Instruments export with no table of contents: no clock, no length */
    StrList declared; /* record names of the tables it holds, even empty ones */

    /* Names of signposts and hangs that it has more exactly than a log does; or NULL. */
    const Map *supplied_names;
    VEC(Speaker) speakers; /* an export's, which are known before its records are drawn */

    uint64_t records;
    uint64_t nameless_lines; /* plain lines among the records that no pattern named */
    bool may_stay_open;      /* spwatch stopped or recorded it, and knows whether it is whole */
    bool has_company;        /* there are other inputs */
    bool is_refused;         /* reading has stopped early */
    Problems *problems;      /* the run's; NULL if nobody is to hear of this input's */
} Input;

typedef VEC(Input *) Inputs;

/* problems_note for a place in it. */
void input_note(const Input *input, ProblemKind kind, uint64_t line, const char *detail);
uint64_t input_count_problems(const Input *input, ProblemKind kind);
/* Stops the reading. `line` is 0 if the whole file is at fault. Only the first cause is kept. */
void input_refuse(Input *input, uint64_t line, const char *format, ...) PRINTF_LIKE(3);

/* At the end of its bytes: notes it if their gzip data was cut off or corrupt after `line`. */
void input_check_gzip(Input *input, const Gunzip *gunzip, uint64_t line);

static inline void input_cover(Input *input, int64_t from_ns, int64_t to_ns) {
    if (!input->has_time || from_ns < input->first_ns)
        input->first_ns = from_ns;
    if (!input->has_time || to_ns > input->last_ns)
        input->last_ns = to_ns;
    input->has_time = true;
}
