#include "analyzer/explain/selection.h"

enum { PROCESSES_NAMED = 8 };

static void add_stretch(Profile *profile, const SampledProcess *process, int64_t from_ns,
                        int64_t to_ns) {
    VEC_EACH (SampledThread *const, thread, process->threads)
        for (SampleWalk walk = sample_walk(*thread, from_ns, to_ns); sample_walk_next(&walk);)
            profile_add(profile, &walk.sighting);
}

static Profile all_of(const SampledProcess *process) {
    Profile profile = {0};
    add_stretch(&profile, process, -2 * TIME_LIMIT_NS, 2 * TIME_LIMIT_NS);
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
static const SampledProcess *busiest_process(Classifier *classifier, const SampleSet *run) {
    const SampledProcess *busiest = NULL;
    uint64_t most_in_app = 0, most = 0;
    VEC_EACH (MapEntry *const, entry, run->processes.entries) {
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

static int earlier_first(const void *left, const void *right) {
    return COMPARE(((const Window *)left)->from_ns, ((const Window *)right)->from_ns);
}

static void measure_stretch(WindowTime *time, const SampleSet *run, const SampledProcess *process,
                            int64_t from_ns, int64_t to_ns) {
    int64_t covered_ns = MIN_OF(to_ns, run->last_ns) - MAX_OF(from_ns, run->first_ns);
    time->covered_ms += ns_to_ms(MAX_OF(covered_ns, 0));
    SampleWalk walk = sample_walk(sampled_process_main_thread(process), from_ns, to_ns);
    while (sample_walk_next(&walk))
        time->sampled_ms += ns_to_ms(walk.length_ns);
}

/* A sample that two windows hold counts once. */
static void add_windows(Profile *profile, const SampleSet *run, const SampledProcess *process,
                        Selection selection, bool is_default) {
    int64_t done_ns = INT64_MIN;
    VEC_EACH (const Window, window, *selection.windows) {
        bool is_its = window->pid == NO_PID ? is_default : window->pid == process->process->pid;
        if (!is_its || window->lacks_clock != run->lacks_clock || window->to_ns <= done_ns)
            continue;
        int64_t from_ns = MAX_OF(window->from_ns, done_ns);
        add_stretch(profile, process, from_ns, window->to_ns);
        measure_stretch(selection.window_time, run, process, from_ns, window->to_ns);
        done_ns = window->to_ns;
    }
}

static void add_run(Profile *profile, Selection selection, Classifier *classifier,
                    const SampleSet *run) {
    const SampledProcess *busiest =
        selection.processes->n ? NULL : busiest_process(classifier, run);
    VEC_EACH (MapEntry *const, entry, run->processes.entries) {
        const SampledProcess *process = (*entry)->value;
        bool is_named = process_is_among(process->process, selection.processes);
        if (selection.windows && (is_named || !selection.processes->n))
            add_windows(profile, run, process, selection, is_named || process == busiest);
        else if (is_named || process == busiest)
            add_stretch(profile, process, -2 * TIME_LIMIT_NS, 2 * TIME_LIMIT_NS);
    }
}

static bool is_wanted(const Process *process, const StrList *names) {
    return names->n && process->name.n ? process_is_among(process, names) : process->is_subject;
}

static void name_process(Map *names, const Process *process) {
    if (process->name.n && names->entries.n <= PROCESSES_NAMED)
        map_put(names, process->name);
}

static bool refuse_process(const Profiles *profiles, Str wanted, Buf *error) {
    Map names = {0};
    VEC_EACH (const Sighting, sighting, profiles->reported.sightings)
        name_process(&names, sighting->thread->process);
    VEC_EACH (SampleSet *const, run, profiles->runs)
        VEC_EACH (MapEntry *const, entry, (*run)->processes.entries)
            name_process(&names, ((const SampledProcess *)(*entry)->value)->process);
    buf_printf(error, "--process %.*s: it has no samples; there are some of ", STR_ARG(wanted));
    for (size_t i = 0; i < names.entries.n; i++)
        buf_printf(error, "%s%.*s", i ? ", " : "",
                   STR_ARG(i < PROCESSES_NAMED ? names.entries.at[i]->key : STR("...")));
    map_free(&names, NULL);
    return false;
}

static bool explain_emptiness(Selection selection, const Profiles *profiles, Buf *error) {
    if (selection.windows && !profiles->runs.n)
        return FAIL(error, "--during needs samples with times; add a trace, or an export of its "
                           "time-profile table");
    if (selection.windows)
        return FAIL(error, "no sample lies inside those intervals. Their threads may have been "
                           "blocked; a log needs the trace's table of contents to share its clock");
    if (selection.processes->n && (profiles->runs.n || profiles->reported.sightings.n))
        return refuse_process(profiles, selection.processes->at[0], error);
    return FAIL(error, "no stack samples here; a trace needs the Time Profiler instrument");
}

bool selection_gather(Selection selection, Classifier *classifier, const Profiles *profiles,
                      Profile *profile, Buf *error) {
    bool has_cycles = false, has_time = profiles->reported.sightings.n > 0;
    if (selection.windows)
        VEC_SORT(*selection.windows, earlier_first);
    VEC_EACH (const Sighting, sighting, profiles->reported.sightings)
        if (is_wanted(sighting->thread->process, selection.processes))
            profile_add(profile, sighting);
    VEC_EACH (SampleSet *const, run, profiles->runs) {
        add_run(profile, selection, classifier, *run);
        has_cycles |= (*run)->is_in_cycles;
        has_time |= !(*run)->is_in_cycles;
    }
    if (has_cycles && has_time)
        return FAIL(error, "a cpu-profile weighs in cycles, which cannot be added to the other "
                           "inputs' time; read it by itself");
    return profile->sightings.n || explain_emptiness(selection, profiles, error);
}
