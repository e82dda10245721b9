/* One set of samples: what one run of a trace, or one report, saw of each thread of each process.
 * Samples with times are in a Spill, so any stretch can be looked up however long the trace is. */
#pragma once

#include "analyzer/base/spill.h"
#include "analyzer/base/stamp.h"
#include "analyzer/model/profile.h"

typedef struct {
    int64_t time_ns;
    int64_t length_ns; /* how much time it stands for */
    uint64_t weight;
    uint32_t stack;
    bool is_blocked;
    bool is_spread; /* a wait that lasted from its time for its length, and not one instant */
} TimedSample;

typedef struct SampleSet SampleSet;

/* Consecutive samples of one thread, which lie side by side in the spill. */
typedef struct {
    int64_t first_ns;
    uint64_t offset;
    size_t count;
} SampleChunk;

typedef struct {
    const SampleSet *set;
    Thread *thread;
    Profile untimed; /* its sightings may name it by several titles, one for each queue */

    int64_t period_ns;
    int64_t first_ns, last_ns;
    int64_t gap_from_ns, gap_to_ns; /* between two samples, where the latest search ended */
    VEC(SampleChunk) chunks;
    size_t batched; /* how many of the set's batch are its own */
} SampledThread;

typedef struct {
    SampledThread *thread;
    TimedSample sample;
} BatchedSample;

typedef struct SampledProcess {
    const SampleSet *set;
    Process *process;
    VEC(SampledThread *) threads;
    Map by_id;
} SampledProcess;

typedef enum { INCIDENT_NONE, INCIDENT_HANG, INCIDENT_CRASH } IncidentKind;

/* What a report says that it is about. A watchdog's kill is a hang. Zeroed says nothing. */
typedef struct {
    IncidentKind kind;
    int64_t duration_ns;  /* of a hang; 0 if it gives none */
    int64_t unsampled_ns; /* how much of that came before the report's date */
    Str app_version;      /* in the store; may be empty */
    uint64_t line;        /* where the report starts in its file; may be 0 */
    bool is_kill;         /* by a watchdog */
    bool is_beside_hang;  /* it is no hang, and another report in its file is */
} Incident;

/* A long turn of a main thread's run loop. */
typedef struct {
    const Thread *thread;
    int64_t start_ns, end_ns;
    bool is_at_launch;
} ProfileHang;
typedef VEC(ProfileHang) ProfileHangs;

/* What the samples of a trace's run need to be a source of hangs. */
typedef struct {
    uint16_t input; /* that holds its profile */
    bool has_waits, has_hang_table;
    VEC(Process) signposters; /* those with signposts of their own */
    bool was_searched;        /* for hangs, in an app that has a run loop */
    ProfileHangs hangs;       /* the earliest first */
} ProfiledRun;

struct SampleSet {
    Incident incident;
    ProfiledRun run; /* only with times */
    StackStore *store;
    bool has_times, has_window;
    int64_t first_ns, last_ns; /* its window, on the merged time line */
    double ns_per_weight;      /* of a report that has a window */
    Stamp date;                /* that a report gives itself, or STAMP_NONE */
    int64_t period_ns;         /* the shortest of its threads' */
    bool lacks_clock, is_in_cycles;
    Map processes; /* TimedProcess by pid */
    Spill *spill;
    uint64_t spill_bytes;
    VEC(BatchedSample) batch; /* not yet in the spill */
};

SampleSet *sample_set_new(StackStore *store, bool has_times);
void sample_set_free(SampleSet *set);

/* Finds the thread, or adds it with these names. */
SampledThread *sample_set_thread(SampleSet *set, const Process *process, uint64_t id, Str title);
/* A thread's samples must come in time order, and a spread one must end before the next. */
void sample_set_add(SampleSet *set, SampledThread *thread, TimedSample sample);
/* After the last sample, and before any walk. */
void sample_set_seal(SampleSet *set);

/* Adds a report's process, with the samples of all its threads. Locate its images first. */
SampledProcess *sample_set_add_untimed(SampleSet *set, Process *process, const Profile *profile);
/* Says when a report's samples were taken. Ticks come more slowly than asked, so the weights are
 * stretched until a main thread's fill that time. */
void sample_set_place(SampleSet *set, int64_t from_ns, int64_t to_ns);
/* The weight of the main thread of the process that a report is about. */
uint64_t sample_set_main_weight(const SampleSet *set);

/* The one that a report says it is about, or else the first; NULL if the set is empty. */
const SampledProcess *sample_set_subject(const SampleSet *set);
/* Each gives NULL if it has no such samples. */
const SampledProcess *sample_set_process(const SampleSet *set, int32_t pid);
const SampledThread *sampled_process_thread(const SampledProcess *process, uint64_t id);
const SampledThread *sampled_process_main_thread(const SampledProcess *process);

/* Goes through a thread's samples from `from_ns` up to, but not at, `to_ns`. A wait that reaches
 * outside is cut to fit. Samples with no times all come, whatever the stretch.
 *
 *     for (SampleWalk walk = sample_walk(thread, from_ns, to_ns); sample_walk_next(&walk);)
 */
typedef struct {
    Sighting sighting;
    int64_t time_ns, length_ns;

    const SampledThread *thread;
    int64_t from_ns, to_ns;
    size_t chunk, next;
} SampleWalk;

/* `thread` may be NULL. */
SampleWalk sample_walk(const SampledThread *thread, int64_t from_ns, int64_t to_ns);
bool sample_walk_next(SampleWalk *walk);

/* How long the thread, which may be NULL, was under a frame that matches. NAN if a tenth of its
 * samples might have matched but for missing names. */
double sampled_thread_under_ms(const SampledThread *thread, int64_t from_ns, int64_t to_ns,
                               Regex *pattern);
