#include "analyzer/explain/selection.h"

enum { PROCESSES_NAMED = 8 };

static Profile all_of(const SampledProcess *process) {
    Profile profile = {0};
    Stretch whole = stretch_of_whole_set(process);
    stretches_add_samples((Stretches){.at = &whole, .n = 1}, &profile);
    return profile;
}

static uint64_t app_weight(Classifier *classifier, const Profile *profile) {
    uint64_t weight = 0;
    VEC_EACH (const Sighting, sighting, profile->sightings)
        if (classifier_has_code(classifier, sighting->stack, CODE_APP))
            weight = saturating_sum(weight, sighting->amount.weight);
    return weight;
}

uint64_t sampled_process_app_weight(Classifier *classifier, const SampledProcess *process) {
    Profile profile = all_of(process);
    uint64_t weight = app_weight(classifier, &profile);
    profile_free(&profile);
    return weight;
}

/* What makes a process worth explaining; the first that differs decides. */
typedef struct {
    uint64_t main_in_app; /* its main thread's work in the app's code, or for an event loop */
    uint64_t in_app, main, all;
} Busyness;

static Busyness busyness_of(Classifier *classifier, const SampledProcess *process) {
    Profile profile = all_of(process);
    Busyness busyness = {.in_app = app_weight(classifier, &profile), .all = profile.total.weight};
    VEC_EACH (const Sighting, sighting, profile.sightings) {
        if (!sighting->thread->is_main || classifier_is_idle(classifier, sighting))
            continue;
        busyness.main = saturating_sum(busyness.main, sighting->amount.weight);
        bool is_in_loop =
            classifier_stack(classifier, sighting->stack)->is_in_loop && !process->set->has_times;
        if (is_in_loop || classifier_has_code(classifier, sighting->stack, CODE_APP))
            busyness.main_in_app = saturating_sum(busyness.main_in_app, sighting->amount.weight);
    }
    if (!process->set->has_times)
        busyness = (Busyness){.main_in_app = busyness.main_in_app,
                              .main = busyness.main}; /* its other threads may only wait */
    profile_free(&profile);
    return busyness;
}

static bool is_busier(Busyness a, Busyness b) {
    if (a.main_in_app != b.main_in_app)
        return a.main_in_app > b.main_in_app;
    if (a.in_app != b.in_app)
        return a.in_app > b.in_app;
    return a.main != b.main ? a.main > b.main : a.all > b.all;
}

const SampledProcess *selection_likeliest_process(Classifier *classifier, const SampleSet *set,
                                                  const StrList *names) {
    VEC_EACH (MapEntry *const, entry, set->processes.entries)
        if (process_is_among(((const SampledProcess *)(*entry)->value)->process, names))
            return (*entry)->value;
    const SampledProcess *likeliest = NULL;
    Busyness most = {0};
    VEC_EACH (MapEntry *const, entry, set->processes.entries) {
        const SampledProcess *process = (*entry)->value;
        if (process->process->is_subject || set->processes.entries.n == 1)
            return process;
        Busyness busyness = busyness_of(classifier, process);
        if (!likeliest || is_busier(busyness, most)) {
            likeliest = process;
            most = busyness;
        }
    }
    return likeliest;
}

static void add_set(Stretches *stretches, Classifier *classifier, const SampleSet *set,
                    const StrList *names) {
    const SampledProcess *likeliest =
        names->n ? sample_set_subject(set) : selection_likeliest_process(classifier, set, names);
    VEC_EACH (MapEntry *const, entry, set->processes.entries) {
        const SampledProcess *process = (*entry)->value;
        bool can_be_named = names->n && (set->has_times || process->process->name.n);
        if (can_be_named ? process_is_among(process->process, names) : process == likeliest)
            VEC_PUSH(*stretches, stretch_of_report(classifier, process));
    }
}

static void name_process(Map *names, const Process *process) {
    if (process->name.n && names->entries.n <= PROCESSES_NAMED)
        map_put(names, process->name);
}

static bool refuse_process(const Profiles *profiles, Str wanted, Buf *error) {
    Map names = {0};
    VEC_EACH (SampleSet *const, set, profiles->sets)
        VEC_EACH (MapEntry *const, entry, (*set)->processes.entries)
            name_process(&names, ((const SampledProcess *)(*entry)->value)->process);
    buf_printf(error, "--process %.*s: it has no samples; there are some of ", STR_ARG(wanted));
    for (size_t i = 0; i < names.entries.n; i++)
        buf_printf(error, "%s%.*s", i ? ", " : "",
                   STR_ARG(i < PROCESSES_NAMED ? names.entries.at[i]->key : STR("...")));
    map_free(&names, NULL);
    return false;
}

static bool check_weights(Stretches stretches, Buf *error) {
    VEC_EACH (const Stretch, stretch, stretches)
        if (stretch->process->set->is_in_cycles != stretches.at[0].process->set->is_in_cycles)
            return FAIL(error, "a cpu-profile weighs in cycles, which cannot be added to the other "
                               "inputs' time; read it by itself");
    return true;
}

bool selection_of_processes(Classifier *classifier, const Profiles *profiles,
                            const StrList *processes, Stretches *stretches, Buf *error) {
    VEC_EACH (SampleSet *const, set, profiles->sets)
        if (!(*set)->incident.is_beside_hang)
            add_set(stretches, classifier, *set, processes);
    if (stretches->n)
        return check_weights(*stretches, error);
    if (processes->n && profiles->sets.n)
        return refuse_process(profiles, processes->at[0], error);
    return FAIL(error, "no stack samples here; a trace needs the Time Profiler instrument");
}

static int by_thread_and_start(const void *left, const void *right) {
    const Stretch *a = left, *b = right;
    int order = COMPARE(a->process->process->pid, b->process->process->pid);
    if (!order)
        order = COMPARE(a->own ? a->own->thread->id : 0, b->own ? b->own->thread->id : 0);
    return order ? order : COMPARE(a->from_ns, b->from_ns);
}

static bool has_sample(const Stretch *stretch) {
    VEC_EACH (SampledThread *const, thread, stretch->process->threads) {
        SampleWalk walk = sample_walk(*thread, stretch->from_ns, stretch->to_ns);
        if (sample_walk_next(&walk))
            return true;
    }
    return false;
}

/* They are sorted by process. It keeps those of the one that has the most time in them. */
static void keep_one_process(Stretches *stretches) {
    int32_t longest = NO_PID;
    int64_t longest_ns = -1, total_ns = 0;
    for (size_t i = 0; i < stretches->n; i++) {
        const Stretch *stretch = &stretches->at[i];
        int32_t pid = stretch->process->process->pid;
        bool continues = i && stretch[-1].process->process->pid == pid;
        total_ns = (continues ? total_ns : 0) + stretch->to_ns - stretch->from_ns;
        if (total_ns > longest_ns) {
            longest = pid;
            longest_ns = total_ns;
        }
    }
    size_t kept = 0;
    Str name = {0};
    VEC_EACH (const Stretch, stretch, *stretches)
        if (stretch->process->process->pid == longest)
            name = stretch->process->process->name;
    VEC_EACH (const Stretch, stretch, *stretches)
        if (str_eq(stretch->process->process->name, name))
            stretches->at[kept++] = *stretch;
    stretches->n = kept;
}

bool selection_of_intervals(const Profiles *profiles, const StrList *processes,
                            Stretches *stretches, Buf *error) {
    bool has_any = false;
    size_t kept = 0;
    VEC_SORT(*stretches, by_thread_and_start);
    VEC_EACH (const Stretch, stretch, *stretches) {
        Stretch *last = kept ? &stretches->at[kept - 1] : NULL;
        has_any = has_any || has_sample(stretch);
        if (last && last->process == stretch->process && last->own == stretch->own &&
            last->is_async == stretch->is_async && last->to_ns >= stretch->from_ns)
            last->to_ns = MAX_OF(last->to_ns, stretch->to_ns);
        else
            stretches->at[kept++] = *stretch;
    }
    stretches->n = kept;
    if (!processes->n)
        keep_one_process(stretches);
    if (!profiles->timed_count)
        return FAIL(error, "--during needs samples with times; add a trace, or an export of its "
                           "time-profile table");
    if (!has_any)
        return FAIL(error, "no sample lies inside those intervals. Their threads may have been "
                           "blocked; a log needs the trace's table of contents to share its clock");
    return check_weights(*stretches, error);
}
