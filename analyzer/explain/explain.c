#include "analyzer/explain/explain.h"

#include <math.h>

#include "analyzer/explain/full_pool.h"
#include "analyzer/explain/holders.h"
#include "analyzer/explain/jobs.h"
#include "analyzer/explain/overrun.h"
#include "analyzer/explain/path.h"
#include "analyzer/model/cause_text.h"

enum { FEWEST_PERIODS = 5, FEWEST_SURE_SAMPLES = 5 };

void diagnosis_free(Diagnosis *diagnosis) {
    work_free(&diagnosis->work);
    profile_free(&diagnosis->samples.profile);
    buf_free(&diagnosis->why_not);
}

/* Of a wait for another process or the network, the call says more than the words would. */
static Str words_for_wait(Classifier *classifier, const Profile *profile, const Known *activity) {
    if (activity && activity->words.n)
        return activity->words;
    const Known *wait = wait_with_half(classifier, profile);
    return wait && wait->look_for ? wait->words : (Str){0};
}

void cause_draw(Cause *cause, Classifier *classifier, const CauseSamples *samples) {
    cause->function_ms = NAN;
    cause->class_share = share_of(samples->class_weight, samples->whole_weight);
    if (cause->thread == CAUSE_NO_THREAD) {
        cause->class_name = STR(CLASS_WAITING);
        cause->waiting_ms = ns_to_ms((int64_t)samples->class_weight);
        return;
    }
    cause->class_name = samples->class ? samples->class->name : (Str){0};
    cause->class_is_elsewhere =
        class_is_mostly_outside(classifier, &samples->profile, samples->class, samples->culprit);
    cause->blame =
        culprit_blame(classifier, &samples->profile, samples->culprit, samples->whole_weight);
    const Known *activity = activity_with_half(classifier, &samples->profile, samples->culprit);
    cause->activity = activity ? activity->name : (Str){0};
    cause->waiting_for = words_for_wait(classifier, &samples->profile, activity);
    cause->blame.path =
        path_of(classifier, &samples->profile, samples->culprit, &cause->blame, activity);
    uint64_t seen = samples->culprit ? cause->blame.culprit.amount.weight : samples->class_weight;
    cause->is_minor = seen * 2 < samples->whole_weight + samples->idle_weight;
    cause->has_few_samples = samples->profile.total.samples < FEWEST_SURE_SAMPLES;
    uint64_t weight = MIN_OF(cause->blame.culprit.amount.weight, samples->whole_weight);
    if (samples->culprit && !samples->is_in_cycles && !profile_written_bytes(&samples->profile))
        cause->function_ms = ns_to_ms((int64_t)weight);
}

static bool take(Diagnosis *diagnosis, CauseThread thread, const Profile *profile) {
    diagnosis->cause.thread = thread;
    profile_add_all(&diagnosis->samples.profile, profile);
    return true;
}

static bool take_waiting(Diagnosis *diagnosis) {
    const Work *work = &diagnosis->work;
    Buf *why = &diagnosis->why_not;
    diagnosis->cause.thread = CAUSE_NO_THREAD;
    diagnosis->samples.class_weight = (uint64_t)(work->covered_ns - work->own_ns);
    buf_printf(why, "%s ran for only ", work->is_main ? "the main thread" : "their own thread");
    write_duration(why, ns_to_ms(work->own_ns));
    buf_adds(why, " of the intervals' ");
    write_duration(why, ns_to_ms(work->length_ns));
    buf_adds(why, "; to see what it waited in, record waiting threads");
    return true;
}

static uint64_t least_job_weight(const Work *work) {
    uint64_t whole = work->is_in_cycles ? work->own.total.weight + work->others.total.weight
                                        : (uint64_t)work->length_ns;
    return (uint64_t)ceil((double)whole * LEAST_OTHER_SHARE);
}

/* Its own thread has no privilege, so the largest job of any thread leads. */
static bool choose_for_async(Diagnosis *diagnosis, Classifier *classifier, Stretches stretches) {
    Work *work = &diagnosis->work;
    diagnosis->cause.is_async = true;
    work_add_others(work, classifier, stretches);
    Jobs jobs = jobs_of(classifier, work, least_job_weight(work));
    bool ok =
        jobs.n ? take(diagnosis, jobs.at->thread, &jobs.at->profile) : take_waiting(diagnosis);
    jobs_free(&jobs);
    return ok;
}

/* An interval's cause is on its own thread if that worked for half of it, and else on the others
 * if they did. A report speaks only of the part that it covers. */
static bool choose_for_interval(Diagnosis *diagnosis, Classifier *classifier, Stretches stretches) {
    Work *work = &diagnosis->work;
    int64_t whole_ns = work->has_times ? work->length_ns : work->covered_ns;
    int64_t unseen_ns = whole_ns - work->covered_ns;
    diagnosis->samples.whole_weight = (uint64_t)whole_ns;
    if (work->length_ns < FEWEST_PERIODS * work->period_ns)
        return FAIL(&diagnosis->why_not, "it is shorter than five sampling periods");
    if (!work->has_times && ns_to_ms(work->covered_ns) < LEAST_SAMPLED_MS)
        return FAIL(&diagnosis->why_not, "it had ended before sampling began");
    if (work->is_async && unseen_ns * 2 < whole_ns)
        return choose_for_async(diagnosis, classifier, stretches);
    if (work->own_ns * 2 >= whole_ns)
        return take(diagnosis, work->is_main ? CAUSE_MAIN : CAUSE_OWN, &work->own);
    if ((work->own_ns + unseen_ns) * 2 >= whole_ns)
        return FAIL(&diagnosis->why_not, "too much of it lies outside the profile");
    work_add_others(work, classifier, stretches);
    if (work->others_ns * 2 >= whole_ns)
        return take(diagnosis, CAUSE_OTHER, &work->others);
    return work->has_times ? take_waiting(diagnosis) : FAIL(&diagnosis->why_not, ONLY_IDLE);
}

/* With no interval, other threads matter only where a rule file has a class for them. */
static bool choose_for_whole_set(Diagnosis *diagnosis, Classifier *classifier,
                                 Stretches stretches) {
    Work *work = &diagnosis->work;
    uint64_t busy = work->own.total.weight;
    uint64_t all = MAX_OF(busy + work->idle.total.weight, 1);
    if (classifier_has_class_for_others(classifier))
        work_add_others(work, classifier, stretches);
    ClassShare other = class_heaviest(classifier, &work->others);
    bool others_lead = other.weight * LEAST_PART >= all && other.weight * 2 >= busy &&
                       other.weight > class_heaviest(classifier, &work->own).weight;
    if (!others_lead)
        return busy * LEAST_PART >= all &&
               take(diagnosis, work->is_main ? CAUSE_MAIN : CAUSE_OWN, &work->own);
    diagnosis->cause.thread = CAUSE_OTHER;
    VEC_EACH (const Sighting, sighting, work->others.sightings)
        if (classifier_class(classifier, sighting, NULL, false) == other.class)
            profile_add(&diagnosis->samples.profile, sighting);
    return true;
}

static void find_culprit(Classifier *classifier, const Work *work, CauseSamples *samples) {
    samples->is_in_cycles = work->is_in_cycles;
    if (work->is_in_cycles || work->is_whole_set)
        samples->whole_weight = samples->profile.total.weight;
    if (work->is_whole_set)
        samples->idle_weight = work->idle.total.weight;
    samples->culprit = culprit_find(classifier, &samples->profile);
    ClassShare class = class_with_half(classifier, &samples->profile, samples->culprit);
    samples->class = class.class;
    samples->class_weight = class.weight;
}

/* A report's samples have no times, so what lay outside the interval has to be ruled out. */
static bool narrow_to_interval(Diagnosis *diagnosis, Classifier *classifier, Stretches stretches) {
    Work *work = &diagnosis->work;
    Cause *cause = &diagnosis->cause;
    if (cause->thread != CAUSE_OTHER && work->overrun_ns)
        work_add_others(work, classifier, stretches);
    Overrun overrun = {.classifier = classifier,
                       .work = work,
                       .needs_proof = stretches.at->needs_proof,
                       .why_not = &diagnosis->why_not};
    cause->sampled_ms = ns_to_ms(work->covered_ns);
    cause->interval_ms = ns_to_ms(work->length_ns);
    return overrun_check(&overrun, cause, &diagnosis->samples.profile);
}

/* Whether the job is the cause itself, or a part or a caller of it. */
static bool is_the_cause(const Diagnosis *diagnosis, Classifier *classifier, const Job *job) {
    const Function *culprit = diagnosis->samples.culprit;
    if (job->thread != diagnosis->cause.thread)
        return false;
    return culprit ? heaviest_with(classifier, &job->profile, culprit) != NULL : !job->function;
}

static void list_others(Diagnosis *diagnosis, Classifier *classifier) {
    const Work *work = &diagnosis->work;
    Cause *cause = &diagnosis->cause;
    uint64_t least_weight = least_job_weight(work);
    Jobs jobs = jobs_of(classifier, work, least_weight);
    VEC_EACH (const Job, job, jobs) {
        if (cause->other_count == MOST_OTHERS || is_the_cause(diagnosis, classifier, job))
            continue;
        uint64_t weight = job->profile.total.weight;
        const StackClass *class = class_with_half(classifier, &job->profile, job->function).class;
        OtherWork *other = &cause->others[cause->other_count++];
        *other = (OtherWork){
            .thread = job->thread,
            .class_name = class ? class->name : (Str){0},
            .ms = work->is_in_cycles ? NAN : ns_to_ms(MIN_OF((int64_t)weight, work->length_ns))};
        if (job->function)
            other->suspect =
                culprit_blame(classifier, &job->profile, job->function, weight).culprit;
        other->suspect.share = fmin((double)weight * LEAST_OTHER_SHARE / (double)least_weight, 1);
    }
    jobs_free(&jobs);
}

/* What the other threads have to do with a cause. */
static void look_at_other_threads(Diagnosis *diagnosis, Classifier *classifier,
                                  Stretches stretches) {
    const Work *work = &diagnosis->work;
    Cause *cause = &diagnosis->cause;
    bool is_own = cause->thread == CAUSE_MAIN || cause->thread == CAUSE_OWN;
    const Known *activity =
        known_named(classifier_knowledge(classifier)->activities, cause->activity);
    if (is_own && !(activity && activity->words.n))
        holders_find(cause, classifier, stretches, &diagnosis->samples.profile,
                     diagnosis->samples.culprit);
    if (work->has_times && !work->is_whole_set && (cause->is_async || !is_own))
        list_others(diagnosis, classifier);
}

Diagnosis explain(Classifier *classifier, Stretches stretches) {
    Diagnosis diagnosis = {.work = work_of_own_threads(classifier, stretches)};
    const Work *work = &diagnosis.work;
    CauseSamples *samples = &diagnosis.samples;
    bool is_of_report = !work->has_times && !work->is_whole_set;
    bool ok = work->is_whole_set ? choose_for_whole_set(&diagnosis, classifier, stretches)
                                 : choose_for_interval(&diagnosis, classifier, stretches);
    if (stretches.n)
        diagnosis.cause.full_pool = holders_of_full_pool(classifier, stretches);
    if (!ok || (is_of_report && !narrow_to_interval(&diagnosis, classifier, stretches)))
        return diagnosis;
    if (diagnosis.cause.thread != CAUSE_NO_THREAD)
        find_culprit(classifier, work, samples);
    cause_draw(&diagnosis.cause, classifier, samples);
    look_at_other_threads(&diagnosis, classifier, stretches);
    diagnosis.has_cause =
        !is_of_report || samples->culprit || samples->class ||
        FAIL(&diagnosis.why_not, "it was busy or blocked, but no class matched and " NO_CULPRIT);
    return diagnosis;
}
