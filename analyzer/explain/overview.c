#include "analyzer/explain/overview.h"

#include <math.h>

#include "analyzer/base/number.h"
#include "analyzer/explain/call_tree.h"
#include "analyzer/explain/sums.h"

/* Adds up each class, and keeps the sightings of one, which may be NULL. */
static void add_up(StackOverview *overview, Classifier *classifier, const Profile *profile,
                   bool tries_builtin, const CauseSamples *chosen, Profile *kept) {
    VEC_EACH (const Sighting, sighting, profile->sightings) {
        const StackClass *class =
            classifier_class(classifier, sighting, chosen->culprit, tries_builtin);
        if (class)
            amount_add(&overview->classes.at[class - classifier_classes(classifier)->at].amount,
                       sighting->amount);
        if (class && class == chosen->class)
            profile_add(kept, sighting);
    }
}

static void write_why_no_class(Buf *out, const StackOverview *overview, Amount own, Amount busy) {
    const ClassTotal *largest = overview->classes.at;
    VEC_EACH (const ClassTotal, other, overview->classes)
        if (other->amount.weight > largest->amount.weight)
            largest = other;
    unsigned long long samples = largest->amount.samples, total = own.samples,
                       working = busy.samples;
    if (!own.weight)
        buf_adds(out, "the report has no main thread");
    else if (total == 1 && !samples)
        buf_printf(out, "the %sthread was %s in the one sample, and no class matched",
                   overview->is_main ? "main " : "", working ? "busy or blocked" : "idle");
    else if (!samples && !working)
        buf_printf(out, "the main thread was idle in all %llu samples, and no class matched",
                   total);
    else if (!samples)
        buf_printf(
            out,
            "the main thread was busy or blocked in %llu of %llu samples, but no class matched",
            working, total);
    else if (largest->amount.weight * LEAST_PART < own.weight)
        buf_printf(out, "the largest class, %.*s, has only %llu of %llu samples, under 5 %%",
                   STR_ARG(largest->name), samples, total);
    else
        buf_printf(out,
                   "the largest class, %.*s, has %llu samples, under half of the %llu in which the "
                   "main thread was not idle",
                   STR_ARG(largest->name), samples, working);
}

static void write_reason(Buf *out, const StackOverview *overview, const Diagnosis *diagnosis,
                         Amount own) {
    const ClassTotal *winner = overview->winner;
    uint64_t bytes = profile_written_bytes(&diagnosis->work.own);
    if (diagnosis->why_not.n) {
        buf_add(out, buf_str(&diagnosis->why_not));
    } else if (bytes) {
        buf_printf(out, "disk writes of %.1f MB, in ", (double)bytes / 1e6);
        write_counted(out, diagnosis->work.own.total.samples, "sample");
    } else if (!winner && diagnosis->cause.waiting_for.n) {
        buf_printf(out, "the thread was waiting for %.*s", STR_ARG(diagnosis->cause.waiting_for));
    } else if (!winner) {
        write_why_no_class(out, overview, own, diagnosis->work.own.total);
    } else if (overview->thread == CAUSE_OTHER && !diagnosis->work.is_whole_set) {
        buf_printf(out, "%.0f %% of the time, meanwhile on other threads",
                   diagnosis->cause.class_share * 100);
    } else if (!winner->amount.samples || !own.samples) {
        buf_printf(out, "%.0f %% of the part that was sampled", diagnosis->cause.class_share * 100);
    } else if (own.samples == 1 && winner->amount.samples == 1) {
        buf_adds(out, "seen in the one sample");
    } else {
        unsigned long long samples = winner->amount.samples, total = own.samples;
        bool weigh_alike = fabs((double)samples / (double)total - winner->share) < 0.005;
        buf_printf(out, "%llu of %llu samples (%.0f %%%s)", samples, total, winner->share * 100,
                   weigh_alike ? "" : " by their weight");
    }
}

/* Goes down from the heaviest thread, always into the heaviest callee, while that holds at least
 * half of the thread's weight. */
static void find_heaviest(StackOverview *overview, const Profile *profile) {
    CallTree tree = call_tree_of(profile);
    const CallNode *end = tree.nodes.n ? tree.nodes.at + tree.nodes.n : NULL;
    const CallNode *from = tree.nodes.at;
    uint64_t least = 1;
    for (size_t depth = 0;; depth++) {
        const CallNode *best = NULL;
        for (const CallNode *node = from; node != end && node->depth >= depth; node++)
            if (node->depth == depth && (!best || node->amount.weight > best->amount.weight))
                best = node;
        if (!best || best->amount.weight < least)
            break;
        if (!depth)
            least = (best->amount.weight + 1) / 2;
        ARENA_PUSH(&overview->arena, overview->heaviest,
                   str_keep(&overview->arena, best->site->label));
        overview->heaviest_samples = best->amount.samples;
        from = best + 1;
    }
    call_tree_free(&tree);
}

/* The fullest function that the class's last pattern matches; of equals, the outermost. */
static void find_landmark(StackOverview *overview, Classifier *classifier, const StackClass *class,
                          const Profile *in_class) {
    size_t index = (size_t)(class - classifier_classes(classifier)->at);
    FrameMatcher *matcher =
        class->frames.n
            ? stack_store_matcher(classifier->store, class->frames.at[class->frames.n - 1])
            : NULL;
    Sums sums = {0};
    VEC_EACH (const Sighting, sighting, in_class->sightings) {
        const Stack *stack = sighting->stack;
        for (size_t depth = 0;
             matcher && (depth = stack_find(stack, depth, matcher)) < stack->depth; depth++)
            sums_add(&sums, stack_function(stack, depth), sighting);
        for (size_t depth = 0; !matcher && depth < stack->depth; depth++)
            if (classifier_frame(classifier, stack, depth).classes >> index & 1)
                sums_add(&sums, stack_function(stack, depth), sighting);
    }
    Sum fullest = sums_heaviest(&sums);
    if (fullest.key)
        overview->landmark = str_keep(&overview->arena, ((const Function *)fullest.key)->symbol);
    overview->landmark_samples = fullest.amount.samples;
    sums_free(&sums);
}

/* `stacks` gives shares of the work that it looked at, and a sample's line those of its part. */
static void take_blame(StackOverview *overview, const Diagnosis *diagnosis) {
    Suspect *culprit = &overview->blame.culprit;
    overview->blamed = diagnosis->samples.profile.total;
    overview->blame = diagnosis->cause.blame;
    if (diagnosis->work.has_times && blame_has_culprit(&overview->blame))
        culprit->share = share_of(culprit->amount.weight, overview->blamed.weight);
    blame_move_to(&overview->blame, &overview->arena);
    Cause *cause = ARENA_NEW(&overview->arena, Cause);
    *cause = diagnosis->cause;
    cause_move_to(cause, &overview->arena);
    overview->cause = cause;
}

static void find_blocker(StackOverview *overview, const Profile *main_work) {
    const Sighting *longest = NULL;
    VEC_EACH (const Sighting, sighting, main_work->sightings)
        if (sighting->blocker && (!longest || sighting->amount.weight > longest->amount.weight))
            longest = sighting;
    if (longest && longest->amount.weight * LEAST_PART >= overview->main.weight)
        overview->blocked_by = str_keep(&overview->arena, longest->blocker->words);
}

/* With no class to go by: the own thread's work or, if that is too little, any thread's. */
static void find_heaviest_work(StackOverview *overview, Classifier *classifier,
                               const Diagnosis *diagnosis, const Profile *profile) {
    Profile work = {0};
    profile_add_all(&work,
                    diagnosis->has_cause ? &diagnosis->samples.profile : &diagnosis->work.own);
    VEC_EACH (const Sighting, sighting, profile->sightings)
        if (!diagnosis->has_cause && !sighting->thread->is_main &&
            !classifier_is_waiting(classifier, sighting))
            profile_add(&work, sighting);
    find_heaviest(overview, &work);
    profile_free(&work);
}

StackOverview *overview_of(Classifier *classifier, const Diagnosis *diagnosis,
                           const Profile *profile, bool is_complete) {
    const Work *work = &diagnosis->work;
    const StackClass *class = diagnosis->has_cause ? diagnosis->samples.class : NULL;
    StackOverview *overview = NEW(StackOverview);
    Profile in_class = {0};
    Amount own = work->own.total;
    amount_add(&own, work->idle.total);
    overview->is_complete = is_complete;
    VEC_EACH (const StackClass, each, *classifier_classes(classifier))
        ARENA_PUSH(
            &overview->arena, overview->classes,
            (ClassTotal){.name = str_keep(&overview->arena, each->name), .thread = each->thread});
    overview->main = own;
    overview->idle = work->idle.total;
    overview->is_main = work->is_main;
    overview->thread = diagnosis->cause.thread;
    add_up(overview, classifier, &work->own, true, &diagnosis->samples, &in_class);
    if (overview->thread == CAUSE_OTHER || work->is_whole_set)
        add_up(overview, classifier, &work->others, !work->is_whole_set, &diagnosis->samples,
               &in_class);
    VEC_EACH (ClassTotal, total, overview->classes)
        total->share = own.weight ? (double)total->amount.weight / (double)own.weight : NAN;
    bool is_too_small = work->is_whole_set && in_class.total.weight * LEAST_PART < own.weight;
    if (class && !is_too_small) {
        overview->winner = &overview->classes.at[class - classifier_classes(classifier)->at];
        if (!profile_written_bytes(&in_class))
            find_landmark(overview, classifier, class, &in_class);
    }
    if (overview->winner && in_class.sightings.n)
        find_heaviest(overview, &in_class);
    else
        find_heaviest_work(overview, classifier, diagnosis, profile);
    if (diagnosis->has_cause)
        take_blame(overview, diagnosis);
    find_blocker(overview, &work->own);
    Buf reason = {0};
    write_reason(&reason, overview, diagnosis, own);
    overview->reason = str_keep(&overview->arena, buf_str(&reason));
    buf_free(&reason);
    profile_free(&in_class);
    return overview;
}

void overview_free(StackOverview *overview) {
    if (overview)
        arena_free(&overview->arena);
    free(overview);
}

void overview_withdraw(StackOverview *overview, const char *reason) {
    overview->winner = NULL;
    overview->cause = NULL;
    overview->blame = (Blame){0};
    overview->reason = str_of(reason);
}
