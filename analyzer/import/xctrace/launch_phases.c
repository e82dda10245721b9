#include "analyzer/import/xctrace/launch_phases.h"

#define BEFORE_MAIN "Initializing"

bool period_is_of_launch(Str period) {
    return str_starts(period, BEFORE_MAIN) || str_starts(period, "Launching");
}

static int by_process_then_start(const void *left, const void *right) {
    const PhaseRow *a = left, *b = right;
    if (a->process.pid != b->process.pid)
        return COMPARE(a->process.pid, b->process.pid);
    return a->start_ns != b->start_ns ? COMPARE(a->start_ns, b->start_ns)
                                      : COMPARE(a->end_ns, b->end_ns);
}

static LaunchPhase *phase_named(Launch *launch, Arena *arena, Str name) {
    VEC_EACH (LaunchPhase, phase, launch->phases)
        if (str_eq(phase->name, name))
            return phase;
    ARENA_PUSH(arena, launch->phases, (LaunchPhase){.name = name, .end_ns = launch->start_ns});
    return &launch->phases.at[launch->phases.n - 1];
}

/* Rows of one phase can overlap, and that time counts once. */
static void add_row(Launch *launch, Arena *arena, Str period, int64_t start_ns, int64_t end_ns) {
    LaunchPhase *phase = phase_named(launch, arena, period);
    phase->duration_ns += MAX_OF(end_ns - MAX_OF(start_ns, phase->end_ns), 0);
    phase->end_ns = MAX_OF(phase->end_ns, end_ns);
    launch->end_ns = MAX_OF(launch->end_ns, end_ns);
    if (str_starts(period, BEFORE_MAIN))
        launch->before_main_ns = MAX_OF(launch->before_main_ns, end_ns - launch->start_ns);
}

void launches_add_from_phases(Evidence *evidence, PhaseRows rows, int64_t origin_ns,
                              const SampleSet *samples) {
    Launch *launch = NULL;
    VEC_SORT(rows, by_process_then_start);
    VEC_EACH (const PhaseRow, row, rows) {
        int64_t start_ns = origin_ns + row->start_ns;
        if (!launch || launch->process.pid != row->process.pid) {
            launch = ARENA_NEW(&evidence->arena, Launch);
            *launch = (Launch){.process = row->process,
                               .samples = samples,
                               .start_ns = start_ns,
                               .end_ns = start_ns};
            ARENA_PUSH(&evidence->arena, evidence->profiles.launches, launch);
        }
        add_row(launch, &evidence->arena, row->period, start_ns, origin_ns + row->end_ns);
    }
}
