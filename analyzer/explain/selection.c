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
        if (classifier_has_app_code(classifier, sighting->stack))
            weight = saturating_sum(weight, sighting->amount.weight);
    return weight;
}

uint64_t sampled_process_app_weight(Classifier *classifier, const SampledProcess *process) {
    Profile profile = all_of(process);
    uint64_t weight = app_weight(classifier, &profile);
    profile_free(&profile);
    return weight;
}

/* The one with the most time in app code or, if none has any, with the most time. */
static const SampledProcess *busiest_process(Classifier *classifier, const SampleSet *set) {
    const SampledProcess *busiest = NULL;
    uint64_t most_in_app = 0, most = 0;
    VEC_EACH (MapEntry *const, entry, set->processes.entries) {
        Profile profile = all_of((*entry)->value);
        uint64_t in_app = app_weight(classifier, &profile);
        if (in_app > most_in_app || (!most_in_app && profile.total.weight > most)) {
            busiest = (*entry)->value;
            most_in_app = in_app;
            most = profile.total.weight;
        }
        profile_free(&profile);
    }
    return busiest;
}

static void add_set(Stretches *stretches, Classifier *classifier, const SampleSet *set,
                    const StrList *names) {
    const SampledProcess *likeliest =
        set->has_times && !names->n ? busiest_process(classifier, set) : sample_set_subject(set);
    VEC_EACH (MapEntry *const, entry, set->processes.entries) {
        const SampledProcess *process = (*entry)->value;
        bool can_be_named = names->n && (set->has_times || process->process->name.n);
        if (can_be_named ? process_is_among(process->process, names) : process == likeliest)
            VEC_PUSH(*stretches, stretch_of_whole_set(process));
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
            last->to_ns >= stretch->from_ns)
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
