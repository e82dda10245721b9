#include "analyzer/explain/attribution.h"

#include <math.h>

#include "analyzer/explain/culprit.h"

enum { MOST_CANDIDATES = 4 };
/* When sampling began is known no better than this. */
#define LEAST_SURE_MS 100.0
/* Less than this says nothing of an interval that is over twice as long. */
#define SLIVER_MS 250.0

typedef struct {
    CauseThread thread;
    Profile profile;
    const Function *function; /* NULL for what is left when the functions are taken out */
} Candidate;
typedef VEC(Candidate) Candidates;

typedef struct {
    Classifier *classifier;
    Overlap overlap;
    double ms_per_weight, overrun_ms;
    CauseThread own_thread;
    Profile own_work, other_work;
    double own_idle_ms;
} Scene;

static double ms_of(const Scene *scene, const Profile *profile) {
    return (double)profile->total.weight * scene->ms_per_weight;
}

static const Thread *find_own_thread(const Profile *profile, uint64_t id) {
    VEC_EACH (const Sighting, sighting, profile->sightings)
        if (id && sighting->thread->id == id && !sighting->thread->is_main)
            return sighting->thread;
    return NULL;
}

/* Another thread counts only where it runs the app's code, or is in one of the rules' classes. */
static bool is_other_work(Classifier *classifier, const Sighting *sighting) {
    return !classifier_is_waiting(classifier, sighting) &&
           (classifier_has_app_code(classifier, sighting->stack) ||
            classifier_class(classifier, sighting, false));
}

static Scene scene_of(Classifier *classifier, const Profile *profile, Overlap overlap) {
    const Thread *own = find_own_thread(profile, overlap.thread_id);
    Scene scene = {.classifier = classifier,
                   .overlap = overlap,
                   .overrun_ms = fmax(overlap.window_ms - overlap.sampled_ms, 0),
                   .own_thread = own ? CAUSE_OWN : CAUSE_MAIN};
    VEC_EACH (const Sighting, sighting, profile->sightings) {
        bool is_own = own ? sighting->thread == own : sighting->thread->is_main;
        if (is_own && !classifier_is_idle(classifier, sighting))
            profile_add(&scene.own_work, sighting);
        else if (!is_own && is_other_work(classifier, sighting))
            profile_add(&scene.other_work, sighting);
    }
    scene.ms_per_weight = overlap.window_ms / (double)profile_main_weight(profile);
    scene.own_idle_ms = overlap.window_ms - ms_of(&scene, &scene.own_work);
    return scene;
}

/* Moves the sightings that are in the function to a profile of their own. */
static Profile take_out(Profile *profile, const Function *function) {
    Profile inside = {0}, outside = {0};
    VEC_EACH (const Sighting, sighting, profile->sightings)
        profile_add(stack_has(sighting->stack, function) ? &inside : &outside, sighting);
    profile_free(profile);
    *profile = outside;
    return inside;
}

/* Splits the work into parts of at least `least_ms`: functions from the leaf up, then the rest. */
static void add_candidates(Candidates *candidates, const Scene *scene, const Profile *work,
                           CauseThread thread, double least_ms) {
    uint64_t least_weight = (uint64_t)ceil(least_ms / scene->ms_per_weight);
    Profile rest = {0};
    profile_add_all(&rest, work);
    for (size_t i = 1; i < MOST_CANDIDATES; i++) {
        const Function *function = culprit_with_at_least(scene->classifier, &rest, least_weight);
        if (!function)
            break;
        VEC_PUSH(*candidates, (Candidate){thread, take_out(&rest, function), function});
    }
    if (rest.total.weight >= least_weight)
        VEC_PUSH(*candidates, (Candidate){.thread = thread, .profile = rest});
    else
        profile_free(&rest);
}

static void candidates_free(Candidates *candidates) {
    VEC_EACH (Candidate, candidate, *candidates)
        profile_free(&candidate->profile);
    free(candidates->at);
}

static void describe(Buf *out, const Scene *scene, const Candidate *candidate) {
    const StackClass *class = class_with_half(scene->classifier, &candidate->profile).class;
    if (candidate->function)
        buf_add(out, candidate->function->symbol);
    if (class)
        buf_printf(out, candidate->function ? " (%.*s)" : "%.*s", STR_ARG(class->name));
    if (!candidate->function && !class)
        buf_adds(out, "other work");
    buf_adds(out, candidate->thread == CAUSE_OTHER ? " on another thread, about " : ", about ");
    write_duration(out, ms_of(scene, &candidate->profile));
}

static void list(Buf *out, const Scene *scene, const Candidates *candidates) {
    VEC_EACH (const Candidate, candidate, *candidates) {
        buf_adds(out, candidate == candidates->at ? "it may have been " : "; or ");
        describe(out, scene, candidate);
    }
}

static bool is_certain(const Scene *scene, const Candidate *candidate) {
    return work_is_certain(ms_of(scene, &candidate->profile), scene->overrun_ms,
                           scene->overlap.sampled_ms);
}

/* Something else that was surely inside the interval may also have filled the part before sampling
 * began. */
static bool has_rival(const Scene *scene, const Candidate *chosen, Buf *why_not) {
    const Overlap *overlap = &scene->overlap;
    Profile rest = {0};
    Candidates rivals = {0};
    if (!chosen->function || chosen->thread == CAUSE_OTHER)
        return false;
    profile_add_all(&rest, &scene->own_work);
    Profile taken = take_out(&rest, chosen->function);
    double lead_ms = ms_of(scene, &taken) - (overlap->interval_ms - overlap->sampled_ms);
    add_candidates(&rivals, scene, &rest, chosen->thread,
                   fmax(overlap->sampled_ms / 4 + scene->overrun_ms, lead_ms));
    bool found = rivals.n > 0;
    if (found) {
        list(why_not, scene, &rivals);
        buf_adds(why_not, " and the part that was not sampled; or ");
        describe(why_not, scene, chosen);
    }
    candidates_free(&rivals);
    profile_free(&rest);
    profile_free(&taken);
    return found;
}

/* For the only candidate, where the sample also holds time from outside the interval. */
static bool may_be_outside(const Scene *scene, const Candidate *only, Buf *why_not) {
    double sampled_ms = scene->overlap.sampled_ms;
    bool is_too_long = ms_of(scene, &only->profile) > 2 * sampled_ms;
    if (sampled_ms >= LEAST_SURE_MS && !(is_too_long && scene->own_idle_ms >= sampled_ms / 2))
        return false;
    describe(why_not, scene, only);
    buf_adds(why_not, is_too_long
                          ? ", is over twice the part that was sampled, and may lie outside it"
                          : ", may lie outside the little that was sampled");
    return true;
}

/* Work that another thread did all along says nothing about one part of the sample. */
static void drop_constant(const Scene *scene, Candidates *candidates) {
    size_t kept = 0;
    VEC_EACH (Candidate, candidate, *candidates) {
        bool is_constant = candidate->thread == CAUSE_OTHER &&
                           ms_of(scene, &candidate->profile) >= 0.9 * scene->overlap.window_ms &&
                           scene->overrun_ms > scene->overlap.sampled_ms;
        if (is_constant)
            profile_free(&candidate->profile);
        else
            candidates->at[kept++] = *candidate;
    }
    candidates->n = kept;
}

static const Candidate *choose(const Scene *scene, Candidates *candidates, Buf *why_not) {
    double half_ms = scene->overlap.sampled_ms / 2;
    add_candidates(candidates, scene, &scene->own_work, scene->own_thread, half_ms);
    VEC_EACH (const Candidate, candidate, *candidates)
        if (is_certain(scene, candidate))
            return candidate;
    if (scene->own_idle_ms >= half_ms)
        add_candidates(candidates, scene, &scene->other_work, CAUSE_OTHER, half_ms);
    drop_constant(scene, candidates);
    if (candidates->n == 1)
        return is_certain(scene, candidates->at) || !may_be_outside(scene, candidates->at, why_not)
                   ? candidates->at
                   : NULL;
    if (candidates->n)
        list(why_not, scene, candidates);
    else
        buf_adds(why_not, "its thread was idle for most of the part that was sampled, and nothing "
                          "else ran for half of it");
    return NULL;
}

static bool is_sliver(const Scene *scene, const Candidate *chosen, Buf *why_not) {
    const Overlap *overlap = &scene->overlap;
    if (overlap->sampled_ms >= fmin(SLIVER_MS, overlap->interval_ms / 2))
        return false;
    buf_adds(why_not,
             "too little of it was sampled, and `spwatch trace` would see it all; the sample has ");
    describe(why_not, scene, chosen);
    return true;
}

static bool has_overrun(const Scene *scene) {
    return !overrun_is_slight(scene->overrun_ms, scene->overlap.sampled_ms);
}

static bool conclude(const Scene *scene, const Candidate *chosen, Cause *cause, Buf *why_not) {
    double sampled_ms = scene->overlap.sampled_ms;
    uint64_t whole_weight = (uint64_t)(sampled_ms / scene->ms_per_weight + 0.5);
    bool all_is_inside = chosen->thread != CAUSE_OTHER && !has_overrun(scene);
    const Profile *profile = all_is_inside ? &scene->own_work : &chosen->profile;
    ClassShare class = class_with_half(scene->classifier, profile);
    *cause = (Cause){
        .thread = chosen->thread,
        .class_name = class.class ? class.class->name : (Str){0},
        .class_share = share_of(class.weight, whole_weight),
        .class_is_elsewhere =
            class_is_mostly_outside(scene->classifier, profile, class.class, chosen->function),
        .blame = culprit_blame(scene->classifier, profile, chosen->function, whole_weight),
        .sampled_ms = sampled_ms,
        .interval_ms = scene->overlap.interval_ms,
        .is_presumed = has_overrun(scene) && !is_certain(scene, chosen),
    };
    cause->function_ms = chosen->function ? cause->blame.culprit.share * sampled_ms : NAN;
    return chosen->function || class.class ||
           FAIL(why_not, "it was busy or blocked, but no class matched and " NO_CULPRIT);
}

bool attribute_interval(Classifier *classifier, const Profile *profile, Overlap overlap,
                        Cause *cause, Buf *why_not) {
    if (overlap.sampled_ms < LEAST_SAMPLED_MS)
        return FAIL(why_not, "it had ended before sampling began");
    if (!profile_main_weight(profile))
        return FAIL(why_not, "the report has no main thread");
    Scene scene = scene_of(classifier, profile, overlap);
    Candidates candidates = {0};
    const Candidate *chosen = choose(&scene, &candidates, why_not);
    bool ok = chosen && !is_sliver(&scene, chosen, why_not) &&
              !has_rival(&scene, chosen, why_not) && conclude(&scene, chosen, cause, why_not);
    candidates_free(&candidates);
    profile_free(&scene.own_work);
    profile_free(&scene.other_work);
    return ok;
}
