#include "analyzer/explain/stack_verdict.h"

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

static void add_up_classes(StackVerdict *verdict, Classifier *classifier, const Profile *profile) {
    const StackClasses *classes = classifier->classes;
    VEC_EACH (const StackClass, class, *classes)
        ARENA_PUSH(
            &verdict->arena, verdict->classes,
            (ClassTotal){.name = str_keep(&verdict->arena, class->name), .thread = class->thread});
    VEC_EACH (const Sighting, sighting, profile->sightings) {
        const StackClass *class = class_of(classifier, sighting);
        if (class)
            amount_add(&verdict->classes.at[class - classes->at].amount, sighting->amount);
        if (sighting->thread->is_main)
            amount_add(&verdict->main, sighting->amount);
        if (sighting->thread->is_main && !counts(classifier, sighting))
            amount_add(&verdict->idle, sighting->amount);
    }
    VEC_EACH (ClassTotal, total, verdict->classes)
        total->share = verdict->main.weight
                           ? (double)total->amount.weight / (double)verdict->main.weight
                           : NAN;
}

static void decide(StackVerdict *verdict) {
    const ClassTotal *largest = verdict->classes.at;
    VEC_EACH (const ClassTotal, other, verdict->classes)
        if (other->amount.weight > largest->amount.weight)
            largest = other;
    unsigned long long samples = largest->amount.samples, total = verdict->main.samples,
                       busy = total - verdict->idle.samples;
    Buf reason = {0};
    if (!verdict->main.weight) {
        buf_adds(&reason, "the report has no main thread");
    } else if (!samples && !busy) {
        buf_printf(&reason, "the main thread was idle in all %llu samples, and no class matched",
                   total);
    } else if (!samples) {
        buf_printf(
            &reason,
            "the main thread was busy or blocked in %llu of %llu samples, but no class matched",
            busy, total);
    } else if (largest->amount.weight * LEAST_PART < verdict->main.weight) {
        buf_printf(&reason, "the largest class, %.*s, has only %llu of %llu samples, under 5 %%",
                   STR_ARG(largest->name), samples, total);
    } else if (largest->amount.weight * 2 < verdict->main.weight - verdict->idle.weight) {
        buf_printf(&reason,
                   "the largest class, %.*s, has %llu samples, under half of the %llu in which the "
                   "main thread was not idle",
                   STR_ARG(largest->name), samples, busy);
    } else {
        verdict->winner = largest;
        bool weigh_alike = fabs((double)samples / (double)total - largest->share) < 0.005;
        buf_printf(&reason, "%llu of %llu samples (%.0f %%%s)", samples, total,
                   largest->share * 100, weigh_alike ? "" : " by their weight");
    }
    verdict->reason = str_keep(&verdict->arena, buf_str(&reason));
    buf_free(&reason);
}

/* Goes down from the heaviest thread, always into the heaviest callee, while that holds at least
 * half of the thread's weight. */
static void find_heaviest(StackVerdict *verdict, const Profile *profile) {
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
        ARENA_PUSH(&verdict->arena, verdict->heaviest, str_keep(&verdict->arena, best->label));
        verdict->heaviest_samples = best->amount.samples;
        from = best + 1;
    }
    call_tree_free(&tree);
}

/* The fullest function that the class's last pattern matches; of equals, the outermost. */
static void find_landmark(StackVerdict *verdict, StackStore *store, const StackClass *class,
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
        verdict->landmark = str_keep(&verdict->arena, ((const Function *)fullest.key)->symbol);
    verdict->landmark_samples = fullest.amount.samples;
    sums_free(&sums);
}

static void find_blame(StackVerdict *verdict, Classifier *classifier, const Profile *blamed) {
    verdict->blamed = blamed->total;
    verdict->blame =
        culprit_blame(classifier, blamed, culprit_find(classifier, blamed), blamed->total.weight);
    blame_move_to(&verdict->blame, &verdict->arena);
}

static void find_blocker(StackVerdict *verdict, const Profile *main_work) {
    const Sighting *longest = NULL;
    VEC_EACH (const Sighting, sighting, main_work->sightings)
        if (sighting->blocked_by.n &&
            (!longest || sighting->amount.weight > longest->amount.weight))
            longest = sighting;
    if (longest && longest->amount.weight * LEAST_PART >= verdict->main.weight)
        verdict->blocked_by = str_keep(&verdict->arena, longest->blocked_by);
}

StackVerdict *stack_verdict_find(Classifier *classifier, const Profile *profile, bool is_complete) {
    StackVerdict *verdict = NEW(StackVerdict);
    verdict->is_complete = is_complete;
    add_up_classes(verdict, classifier, profile);
    decide(verdict);
    const StackClass *winner =
        verdict->winner ? &classifier->classes->at[verdict->winner - verdict->classes.at] : NULL;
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
    bool main_worked = main_work.total.weight * LEAST_PART >= MAX_OF(verdict->main.weight, 1);
    if (winner)
        find_landmark(verdict, classifier->store, winner, &in_winner);
    if (winner && winner_on_main * 2 < in_winner.total.weight)
        find_blame(verdict, classifier, &in_winner);
    else if (main_worked)
        find_blame(verdict, classifier, &main_work);
    const Profile *any_work = main_worked ? &main_work : &all_work;
    find_heaviest(verdict, winner ? &in_winner : any_work);
    find_blocker(verdict, &main_work);
    profile_free(&all_work);
    profile_free(&main_work);
    profile_free(&in_winner);
    return verdict;
}

void stack_verdict_free(StackVerdict *verdict) {
    if (verdict)
        arena_free(&verdict->arena);
    free(verdict);
}

void stack_verdict_doubt(StackVerdict *verdict, Buf *reason) {
    verdict->winner = NULL;
    verdict->blame = (Blame){0};
    verdict->reason = str_keep(&verdict->arena, buf_str(reason));
    buf_free(reason);
}

void stack_verdict_overrule(StackVerdict *verdict, Str class_name, Buf *reason) {
    stack_verdict_doubt(verdict, reason);
    verdict->landmark = (Str){0};
    verdict->heaviest.n = 0;
    VEC_EACH (const ClassTotal, class, verdict->classes)
        if (str_eq(class->name, class_name))
            verdict->winner = class;
}
