#include "analyzer/explain/overview.h"

#include <math.h>

#include "analyzer/explain/call_tree.h"
#include "analyzer/explain/culprit.h"
#include "analyzer/explain/sums.h"

/* Less than one part in this many of the main thread's time explains nothing. */
enum { LEAST_PART = 20 };

/* Whether it says anything of where time went. */
static bool counts(Classifier *classifier, const Sighting *sighting) {
    return sighting->thread->is_main ? !classifier_is_idle(classifier, sighting)
                                     : !classifier_is_waiting(classifier, sighting);
}

static const StackClass *class_of(Classifier *classifier, const Sighting *sighting) {
    return counts(classifier, sighting) ? classifier_class(classifier, sighting, false) : NULL;
}

static void add_up_classes(StackOverview *overview, Classifier *classifier,
                           const Profile *profile) {
    const StackClasses *classes = classifier->classes;
    VEC_EACH (const StackClass, class, *classes)
        ARENA_PUSH(
            &overview->arena, overview->classes,
            (ClassTotal){.name = str_keep(&overview->arena, class->name), .thread = class->thread});
    VEC_EACH (const Sighting, sighting, profile->sightings) {
        const StackClass *class = class_of(classifier, sighting);
        if (class)
            amount_add(&overview->classes.at[class - classes->at].amount, sighting->amount);
        if (sighting->thread->is_main)
            amount_add(&overview->main, sighting->amount);
        if (sighting->thread->is_main && !counts(classifier, sighting))
            amount_add(&overview->idle, sighting->amount);
    }
    VEC_EACH (ClassTotal, total, overview->classes)
        total->share = overview->main.weight
                           ? (double)total->amount.weight / (double)overview->main.weight
                           : NAN;
}

static void decide(StackOverview *overview) {
    const ClassTotal *largest = overview->classes.at;
    VEC_EACH (const ClassTotal, other, overview->classes)
        if (other->amount.weight > largest->amount.weight)
            largest = other;
    unsigned long long samples = largest->amount.samples, total = overview->main.samples,
                       busy = total - overview->idle.samples;
    Buf reason = {0};
    if (!overview->main.weight) {
        buf_adds(&reason, "the report has no main thread");
    } else if (!samples && !busy) {
        buf_printf(&reason, "the main thread was idle in all %llu samples, and no class matched",
                   total);
    } else if (!samples) {
        buf_printf(
            &reason,
            "the main thread was busy or blocked in %llu of %llu samples, but no class matched",
            busy, total);
    } else if (largest->amount.weight * LEAST_PART < overview->main.weight) {
        buf_printf(&reason, "the largest class, %.*s, has only %llu of %llu samples, under 5 %%",
                   STR_ARG(largest->name), samples, total);
    } else if (largest->amount.weight * 2 < overview->main.weight - overview->idle.weight) {
        buf_printf(&reason,
                   "the largest class, %.*s, has %llu samples, under half of the %llu in which the "
                   "main thread was not idle",
                   STR_ARG(largest->name), samples, busy);
    } else {
        overview->winner = largest;
        bool weigh_alike = fabs((double)samples / (double)total - largest->share) < 0.005;
        buf_printf(&reason, "%llu of %llu samples (%.0f %%%s)", samples, total,
                   largest->share * 100, weigh_alike ? "" : " by their weight");
    }
    overview->reason = str_keep(&overview->arena, buf_str(&reason));
    buf_free(&reason);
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
        ARENA_PUSH(&overview->arena, overview->heaviest, str_keep(&overview->arena, best->label));
        overview->heaviest_samples = best->amount.samples;
        from = best + 1;
    }
    call_tree_free(&tree);
}

/* The fullest function that the class's last pattern matches; of equals, the outermost. */
static void find_landmark(StackOverview *overview, StackStore *store, const StackClass *class,
                          const Profile *in_class) {
    if (!class->frames.n)
        return;
    FrameMatcher *matcher = stack_store_matcher(store, class->frames.at[class->frames.n - 1]);
    Sums sums = {0};
    VEC_EACH (const Sighting, sighting, in_class->sightings) {
        const Stack *stack = sighting->stack;
        for (size_t depth = 0; (depth = stack_find(stack, depth, matcher)) < stack->depth; depth++)
            sums_add(&sums, stack_function(stack, depth), sighting);
    }
    Sum fullest = sums_heaviest(&sums);
    if (fullest.key)
        overview->landmark = str_keep(&overview->arena, ((const Function *)fullest.key)->symbol);
    overview->landmark_samples = fullest.amount.samples;
    sums_free(&sums);
}

static void find_blame(StackOverview *overview, Classifier *classifier, const Profile *blamed) {
    overview->blamed = blamed->total;
    overview->blame =
        culprit_blame(classifier, blamed, culprit_find(classifier, blamed), blamed->total.weight);
    blame_move_to(&overview->blame, &overview->arena);
}

static void find_blocker(StackOverview *overview, const Profile *main_work) {
    const Sighting *longest = NULL;
    VEC_EACH (const Sighting, sighting, main_work->sightings)
        if (sighting->blocked_by.n &&
            (!longest || sighting->amount.weight > longest->amount.weight))
            longest = sighting;
    if (longest && longest->amount.weight * LEAST_PART >= overview->main.weight)
        overview->blocked_by = str_keep(&overview->arena, longest->blocked_by);
}

StackOverview *overview_find(Classifier *classifier, const Profile *profile, bool is_complete) {
    StackOverview *overview = NEW(StackOverview);
    overview->is_complete = is_complete;
    add_up_classes(overview, classifier, profile);
    decide(overview);
    const StackClass *winner =
        overview->winner ? &classifier->classes->at[overview->winner - overview->classes.at] : NULL;
    Profile all_work = {0}, main_work = {0}, in_winner = {0};
    uint64_t winner_on_main = 0;
    VEC_EACH (const Sighting, sighting, profile->sightings) {
        if (!counts(classifier, sighting))
            continue;
        profile_add(&all_work, sighting);
        if (sighting->thread->is_main)
            profile_add(&main_work, sighting);
        if (!winner || class_of(classifier, sighting) != winner)
            continue;
        profile_add(&in_winner, sighting);
        if (sighting->thread->is_main)
            winner_on_main += sighting->amount.weight;
    }
    bool main_worked = main_work.total.weight * LEAST_PART >= MAX_OF(overview->main.weight, 1);
    if (winner)
        find_landmark(overview, classifier->store, winner, &in_winner);
    if (winner && winner_on_main * 2 < in_winner.total.weight)
        find_blame(overview, classifier, &in_winner);
    else if (main_worked)
        find_blame(overview, classifier, &main_work);
    const Profile *any_work = main_worked ? &main_work : &all_work;
    find_heaviest(overview, winner ? &in_winner : any_work);
    find_blocker(overview, &main_work);
    profile_free(&all_work);
    profile_free(&main_work);
    profile_free(&in_winner);
    return overview;
}

void overview_free(StackOverview *overview) {
    if (overview)
        arena_free(&overview->arena);
    free(overview);
}

void overview_doubt(StackOverview *overview, Buf *reason) {
    overview->winner = NULL;
    overview->blame = (Blame){0};
    overview->reason = str_keep(&overview->arena, buf_str(reason));
    buf_free(reason);
}

void overview_overrule(StackOverview *overview, Str class_name, Buf *reason) {
    overview_doubt(overview, reason);
    overview->landmark = (Str){0};
    overview->heaviest.n = 0;
    VEC_EACH (const ClassTotal, class, overview->classes)
        if (str_eq(class->name, class_name))
            overview->winner = class;
}
