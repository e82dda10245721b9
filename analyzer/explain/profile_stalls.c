#include "analyzer/explain/profile_stalls.h"

#include "analyzer/explain/explain.h"
#include "analyzer/explain/selection.h"
#include "analyzer/explain/turns.h"

typedef struct {
    Classifier *classifier;
    Evidence *evidence;
    const StrList *processes;
} StallFinder;

static bool is_wanted(const StallFinder *finder, const Process *process) {
    return !finder->processes->n || process_is_among(process, finder->processes);
}

/* Among many processes, the system's own count only when they are asked for. */
static bool is_app(const StallFinder *finder, const SampledProcess *process) {
    return finder->processes->n || process->set->processes.entries.n == 1 ||
           sampled_process_app_weight(finder->classifier, process);
}

static bool needs_hangs(const StallFinder *finder, const SampleSet *set) {
    VEC_EACH (const Process, process, set->run.signposters)
        if (process->pid == NO_PID || is_wanted(finder, process))
            return false;
    return !set->run.has_hang_table;
}

/* The loader's entry has called more of the loader, and not yet the program. */
static bool is_before_main(Classifier *classifier, const Stack *stack) {
    size_t depth = 0;
    while (depth + 1 < stack->depth &&
           frame_has_role(classifier_frame(classifier, stack, depth), ROLE_THREAD_ENTRY))
        depth++;
    return is_loader_image(stack_function(stack, depth)->image->name);
}

/* 0 unless the samples begin before `main`, and reach it. */
static int64_t time_before_main_ns(Classifier *classifier, const SampledThread *main) {
    bool has_seen_loader = false;
    for (SampleWalk walk = sample_walk(main, main->first_ns, INT64_MAX); sample_walk_next(&walk);) {
        const Stack *stack = walk.sighting.stack;
        if (stack->depth < 2 || !stack_is_rooted_at_start(stack))
            continue;
        if (!is_before_main(classifier, stack))
            return has_seen_loader ? walk.time_ns - main->first_ns : 0;
        has_seen_loader = true;
    }
    return 0;
}

/* A table of phases knows better than samples do. NULL if neither shows a launch. */
static Launch *settle_launch(Evidence *evidence, Launch sampled) {
    VEC_EACH (Launch *const, known, evidence->profiles.launches)
        if ((*known)->samples == sampled.samples && (*known)->process.pid == sampled.process.pid)
            return *known;
    if (!sampled.before_main_ns)
        return NULL;
    Launch *launch = ARENA_NEW(&evidence->arena, Launch);
    *launch = sampled;
    ARENA_PUSH(&evidence->arena, evidence->profiles.launches, launch);
    return launch;
}

/* `launch` may be NULL. */
static void add_hangs(ProfiledRun *run, ProfileHangs hangs, Launch *launch) {
    run->was_searched = true;
    VEC_EACH (ProfileHang, hang, hangs) {
        hang->is_at_launch = launch && hang->start_ns < launch->end_ns;
        if (launch && hang->start_ns == launch->start_ns && hang->end_ns == launch->end_ns)
            launch->is_hang = true;
        VEC_PUSH(run->hangs, *hang);
    }
}

static void look_at_process(StallFinder *finder, SampleSet *set, const SampledProcess *process) {
    const SampledThread *main = sampled_process_main_thread(process);
    if (!main || !is_wanted(finder, process->process))
        return;
    bool takes_hangs = needs_hangs(finder, set);
    int64_t before_main_ns = time_before_main_ns(finder->classifier, main);
    if ((!takes_hangs && !before_main_ns) || !is_app(finder, process))
        return;
    Turns turns = turns_of(finder->classifier, main);
    if (turns.reaches_loop) {
        Launch *launch =
            settle_launch(finder->evidence, (Launch){.process = *process->process,
                                                     .samples = set,
                                                     .start_ns = main->first_ns,
                                                     .end_ns = turns.first_end_ns,
                                                     .before_main_ns = before_main_ns});
        if (takes_hangs)
            add_hangs(&set->run, turns.hangs, launch);
    }
    free(turns.hangs.at);
}

static int earlier_first(const void *left, const void *right) {
    const ProfileHang *a = left, *b = right;
    return a->start_ns != b->start_ns ? COMPARE(a->start_ns, b->start_ns)
                                      : COMPARE(a->thread->id, b->thread->id);
}

/* Only a profile that has its waits shows that there was no hang, as an empty table does. */
static void look_at_set(StallFinder *finder, SampleSet *set) {
    VEC_EACH (MapEntry *const, entry, set->processes.entries)
        look_at_process(finder, set, (*entry)->value);
    VEC_SORT(set->run.hangs, earlier_first);
    if (!set->run.was_searched)
        return;
    Input *input = finder->evidence->inputs.at[set->run.input];
    if (set->run.has_waits)
        ARENA_PUSH(&finder->evidence->arena, input->declared, STR(HANG));
    else
        input_note(input, PROBLEM_ONLY_BUSY_HANGS, 0, NULL);
}

static void explain_launch(StallFinder *finder, Launch *launch) {
    const SampledProcess *process =
        launch->samples ? sample_set_process(launch->samples, launch->process.pid) : NULL;
    if (!process)
        return;
    Stretch stretch =
        stretch_of(process, sampled_process_main_thread(process), launch->start_ns, launch->end_ns);
    Diagnosis diagnosis = explain(finder->classifier, (Stretches){.at = &stretch, .n = 1});
    if (diagnosis.has_cause) {
        Cause *cause = ARENA_NEW(&finder->evidence->arena, Cause);
        *cause = diagnosis.cause;
        launch->cause = cause;
    }
    diagnosis_free(&diagnosis);
}

void profile_stalls_find(Classifier *classifier, Evidence *evidence, const StrList *processes) {
    StallFinder finder = {classifier, evidence, processes};
    Launches *launches = &evidence->profiles.launches;
    VEC_EACH (SampleSet *const, set, evidence->profiles.sets)
        if ((*set)->has_times)
            look_at_set(&finder, *set);
    size_t kept = 0;
    VEC_EACH (Launch *const, launch, *launches) {
        if (!is_wanted(&finder, &(*launch)->process))
            continue;
        explain_launch(&finder, *launch);
        launches->at[kept++] = *launch;
    }
    launches->n = kept;
}
