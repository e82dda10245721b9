#include "analyzer/explain/intervals.h"

#include "analyzer/explain/selection.h"
#include "analyzer/model/fields.h"

void stretch_finder_free(StretchFinder *finder) {
    free(finder->apps.at);
}

static const SampledProcess *only_app(StretchFinder *finder, const SampleSet *set) {
    const SampledProcess *found = NULL;
    VEC_EACH (MapEntry *const, entry, set->processes.entries) {
        const SampledProcess *process = (*entry)->value;
        bool is_app = finder->processes->n
                          ? process_is_among(process->process, finder->processes)
                          : set->processes.entries.n == 1 ||
                                sampled_process_app_weight(finder->classifier, process);
        if (is_app && found)
            return NULL;
        if (is_app)
            found = process;
    }
    return found;
}

/* A late frame is the display's, so it has no process of its own. */
static const SampledProcess *process_of_hitch(StretchFinder *finder, size_t set, Record *hitch) {
    const Profiles *profiles = &finder->evidence->profiles;
    const Field *side = record_field(hitch, STR("side"));
    if (side && str_is(side->text, "render"))
        return NULL;
    while (finder->apps.n < profiles->sets.n) {
        const SampledProcess *app = only_app(finder, profiles->sets.at[finder->apps.n]);
        VEC_PUSH(finder->apps, app);
    }
    finder->hitch_lacks_app |= !finder->apps.at[set];
    return finder->apps.at[set];
}

static bool find_in_set(StretchFinder *finder, size_t set, Record *record, Stretch *stretch) {
    bool is_hitch = record->event_type != EVENT_SIGNPOST && str_is(record->topic->name, "hitch") &&
                    record->pid == NO_PID;
    bool is_of_main =
        is_hitch || record->is_hang ||
        (record->event_type != EVENT_SIGNPOST && str_is(record->topic->name, LAUNCH_PHASE));
    const SampledProcess *process =
        is_hitch ? process_of_hitch(finder, set, record)
                 : sample_set_process(finder->evidence->profiles.sets.at[set], record->pid);
    if (!process)
        return false;
    /* The line that tells of a hang comes from another thread than the one that hung. */
    bool names_thread = record->has_thread && (!record->is_hang || FORMAT_HAS(record, is_export));
    const SampledThread *own = names_thread ? sampled_process_thread(process, record->thread)
                                            : sampled_process_main_thread(process);
    *stretch = (Stretch){.process = process,
                         .own = own,
                         .is_main = is_of_main || (own && own->thread->is_main),
                         .from_ns = record->start_ns,
                         .to_ns = record->time_ns};
    const Record *end = record->end;
    stretch->is_async = record_is_of_signposts(record) && !record->is_hang && names_thread &&
                        stretch_is_async(finder->classifier, stretch,
                                         end && end->has_thread && end->thread != record->thread);
    return names_thread || is_of_main;
}

bool stretch_find(StretchFinder *finder, Record *interval, Stretch *stretch) {
    const Evidence *evidence = finder->evidence;
    if (interval->samples) {
        *stretch = stretch_of_report(
            finder->classifier,
            selection_likeliest_process(finder->classifier, interval->samples, finder->processes));
        return true;
    }
    if (!evidence->profiles.timed_count || !record_has_extent(interval) || record_is_ours(interval))
        return false;
    for (size_t i = 0; i < evidence->profiles.sets.n; i++) {
        const SampleSet *set = evidence->profiles.sets.at[i];
        bool overlaps = set->has_times && set->first_ns <= interval->time_ns &&
                        set->last_ns >= interval->start_ns &&
                        set->lacks_clock == evidence->inputs.at[interval->input]->lacks_clock;
        if (overlaps && find_in_set(finder, i, interval, stretch))
            return true;
    }
    return false;
}
