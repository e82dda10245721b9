#include "analyzer/explain/holders.h"

#include "analyzer/explain/culprit.h"
#include "analyzer/explain/full_pool.h"
#include "analyzer/explain/kinship.h"
#include "analyzer/explain/path.h"
#include "analyzer/explain/reentry.h"
#include "analyzer/explain/sums.h"
#include "analyzer/explain/thread_holder.h"
#include "analyzer/model/record.h"

enum { LONGEST_CHAIN = 8, MOST_GUESSES = 3 };

typedef struct {
    Classifier *classifier;
    Stretches stretches; /* those of the waiter's process and thread */
    Profile waiting;     /* the waiter's samples in its wait */
    const Sighting *typical;
    const Known *wait;    /* may be NULL */
    size_t culprit_depth; /* in the typical stack; its depth if there is no culprit */
    HolderList found;
    bool is_deadlock;
} Search;

static Holder holder_in(const Search *search, const Profile *work, Certainty certainty) {
    return holder_of(search->classifier, search->stretches, work, certainty);
}

/* The wait may be NULL. */
static bool is_wait_for_waiter(const Search *search, const Known *wait) {
    return wait && wait->is_for_main && search->typical->thread->is_main;
}

static bool waits_for_waiter(const Search *search, const Profile *work) {
    return is_wait_for_waiter(search, wait_with_half(search->classifier, work));
}

/* The owner that the kernel names most, if it names one for half of the profile. */
static const Blocker *blocker_of(const Profile *profile) {
    Sums sums = {0};
    Amount owned = {0};
    VEC_EACH (const Sighting, sighting, profile->sightings)
        if (sighting->blocker && sighting->blocker->pid != NO_PID &&
            sums_add(&sums, sighting->blocker, sighting))
            amount_add(&owned, sighting->amount);
    const Blocker *heaviest = sums_heaviest(&sums).key;
    sums_free(&sums);
    return owned.weight * 2 >= profile->total.weight ? heaviest : NULL;
}

/* An owner whose stack the report lacks. */
static Holder unseen_holder(const Search *search, const Blocker *blocker) {
    const Process *own = search->stretches.at->process->process;
    Holder holder = {.certainty = CERTAIN,
                     .process = blocker->pid == own->pid ? own->name : blocker->process,
                     .is_elsewhere = blocker->pid != own->pid};
    if (blocker->thread_id) {
        char *title = format_new("Thread 0x%llx", (unsigned long long)blocker->thread_id);
        holder.thread = str_keep(&search->classifier->store->arena, str_of(title));
        free(title);
    }
    return holder;
}

static bool follow_kernel(Search *search) {
    const Stretch *stretch = search->stretches.at;
    const SampledThread *chain[LONGEST_CHAIN + 1] = {stretch->own};
    const Blocker *blocker = blocker_of(&search->waiting);
    for (size_t length = 1; blocker && length <= LONGEST_CHAIN; length++) {
        const SampledProcess *process = sample_set_process(stretch->process->set, blocker->pid);
        const SampledThread *owner =
            process ? sampled_process_thread(process, blocker->thread_id) : NULL;
        if (!blocker->thread_id && process == stretch->process)
            break; /* "this process" names nobody */
        for (size_t i = 0; owner && i < length; i++)
            search->is_deadlock |= chain[i] == owner;
        if (search->is_deadlock)
            break;
        Profile work =
            owner ? thread_work(search->classifier, search->stretches, owner) : (Profile){0};
        VEC_PUSH(search->found, work.total.weight ? holder_in(search, &work, CERTAIN)
                                                  : unseen_holder(search, blocker));
        chain[length] = owner;
        search->is_deadlock = process == stretch->process && waits_for_waiter(search, &work);
        blocker = search->is_deadlock ? NULL : blocker_of(&work);
        profile_free(&work);
    }
    return search->found.n || search->is_deadlock;
}

/* Another thread, as the search sees it. */
typedef struct {
    Profile work;
    Profile kindred; /* of that, what shares code with the culprit or below, in no like wait */
    unsigned rank;   /* as a guess; 0 if it is none */
    size_t order;
} Bystander;
typedef VEC(Bystander) Bystanders;

static bool is_much_of_wait(const Search *search, uint64_t weight, uint64_t parts) {
    return weight && weight * parts >= search->waiting.total.weight;
}

static bool could_be(const Known *vague, const Known *wait, const Stack *stack) {
    return vague->is_vague && !wait->is_for_main &&
           pattern_fits(&vague->pattern, stack_function(stack, stack->depth - 1));
}

/* Whether another thread may only be queuing beside the waiter. Its wait may be NULL. */
static bool is_like_wait(const Search *search, const Known *wait, const Stack *stack) {
    return wait &&
           (str_eq(wait->words, search->wait->words) || could_be(search->wait, wait, stack) ||
            could_be(wait, search->wait, search->typical->stack));
}

static bool is_wait_for_lock(const Known *wait) {
    return wait && (wait->is_vague || wait->look_for == (LOOK_FOR_HOLDER | LOOK_FOR_SELF));
}

static Bystander look_at(const Search *search, const SampledThread *thread, const Kin *near,
                         const Kin *any) {
    enum { BUSY = 1, BLOCKED = 2, SHARING = 4 };
    Classifier *classifier = search->classifier;
    Bystander other = {.work = thread_work(classifier, search->stretches, thread)};
    Amount sharing = {0}, blocked = {0}, busy = {0};
    VEC_EACH (const Sighting, sighting, other.work.sightings) {
        const Known *wait = classifier_wait(classifier, sighting);

        /* Where neither wait has an owner, it may as well be waiting for its next job. */
        bool may_be_parked = wait && wait->has_no_owner && search->wait->has_no_owner;
        if (!may_be_parked && kin_is_shared(near, classifier, sighting->stack) &&
            !is_like_wait(search, wait, sighting->stack))
            profile_add(&other.kindred, sighting);
        if (kin_is_shared(any, classifier, sighting->stack))
            amount_add(&sharing, sighting->amount);
        if (is_wait_for_waiter(search, wait) || is_wait_for_lock(wait))
            amount_add(&blocked, sighting->amount);
        bool has_job =
            classifier_stack(classifier, sighting->stack)->is_in_pool ||
            classifier_has_code(classifier, sighting->stack, wait ? CODE_APP : CODE_LIBRARY);
        if (has_job && !(wait && wait->look_for))
            amount_add(&busy, sighting->amount);
    }
    other.rank = (is_much_of_wait(search, sharing.weight, 4) ? SHARING : 0U) |
                 (is_much_of_wait(search, blocked.weight, 4) ? BLOCKED : 0U) |
                 (is_much_of_wait(search, busy.weight, 4) ? BUSY : 0U);
    /* Of those that share code, one that queues behind the waiter is the least likely. */
    if ((other.rank & SHARING) && is_much_of_wait(search, other.kindred.total.weight, 4))
        other.rank = 2 * SHARING;
    return other;
}

static Bystanders look_around(const Search *search) {
    const Stretch *stretch = search->stretches.at;
    Kin near = kin_of(search->classifier, search->typical->stack, search->culprit_depth);
    Kin any = kin_of(search->classifier, search->typical->stack, 0);
    Bystanders others = {0};
    VEC_EACH (SampledThread *const, thread, stretch->process->threads) {
        if (*thread == stretch->own)
            continue;
        Bystander other = look_at(search, *thread, &near, &any);
        other.order = others.n;
        VEC_PUSH(others, other);
    }
    kin_free(&near);
    kin_free(&any);
    return others;
}

static bool find_only_kin(Search *search, Bystanders others) {
    const Bystander *only = NULL;
    VEC_EACH (const Bystander, other, others) {
        if (!is_much_of_wait(search, other->kindred.total.weight, 4))
            continue;
        if (only)
            return false;
        only = other;
    }
    if (!only || !is_much_of_wait(search, only->kindred.total.weight, 2))
        return false;
    VEC_PUSH(search->found, holder_in(search, &only->kindred, LIKELY));
    search->is_deadlock = waits_for_waiter(search, &only->kindred);
    return true;
}

static bool find_self(Search *search, Certainty certainty) {
    const Stack *stack = search->typical->stack;
    size_t reentry = find_reentry(search->classifier, stack);
    if (!reentry && certainty != CERTAIN)
        return false;
    Holder holder = holder_in(search, &search->waiting, certainty);
    holder.kind = HOLDER_SELF;
    if (reentry) {
        holder.suspect =
            suspect_in(search->classifier, stack, caller_of(search->classifier, stack, reentry));
        holder.reentered_through = stack_function(stack, reentry)->symbol;
    }
    VEC_PUSH(search->found, holder);
    search->is_deadlock = true;
    return true;
}

static bool find_pool(Search *search) {
    Holders pool = holders_of_full_pool(search->classifier, search->stretches);
    VEC_EACH (const Holder, holder, pool)
        VEC_PUSH(search->found, *holder);
    return pool.n > 0;
}

static int likeliest_first(const void *left, const void *right) {
    const Bystander *a = left, *b = right;
    return a->rank != b->rank ? COMPARE(b->rank, a->rank) : COMPARE(a->order, b->order);
}

static void guess(Search *search, Bystanders others) {
    VEC_SORT(others, likeliest_first);
    for (size_t i = 0; i < MIN_OF(others.n, (size_t)MOST_GUESSES) && others.at[i].rank; i++)
        VEC_PUSH(search->found, holder_in(search, &others.at[i].work, POSSIBLE));
}

static void search_threads(Search *search) {
    bool is_in_loop = classifier_stack(search->classifier, search->typical->stack)->is_loop_wait;
    unsigned look_for = search->wait ? search->wait->look_for : 0;
    if (is_in_loop)
        look_for = LOOK_FOR_POOL;
    Bystanders others = look_for & LOOK_FOR_HOLDER ? look_around(search) : (Bystanders){0};
    bool is_found = find_only_kin(search, others) ||
                    (look_for & LOOK_FOR_SELF && find_self(search, LIKELY)) ||
                    (look_for & LOOK_FOR_POOL && find_pool(search));
    if (!is_found)
        guess(search, others);
    VEC_EACH (Bystander, other, others) {
        profile_free(&other->work);
        profile_free(&other->kindred);
    }
    free(others.at);
}

/* Of several reports or threads, those of the one that was seen to wait. */
static Stretches stretches_of_waiter(Stretches stretches, const Thread *waiter) {
    Stretches own = {0};
    VEC_EACH (const Stretch, stretch, stretches) {
        const Thread *thread = stretch->own ? stretch->own->thread : NULL;
        if (thread && thread->process == waiter->process && thread->id == waiter->id)
            VEC_PUSH(own, *stretch);
    }
    return own;
}

void holders_find(Cause *cause, Classifier *classifier, Stretches stretches, const Profile *waiter,
                  const Function *culprit) {
    Search search = {.classifier = classifier, .wait = wait_with_half(classifier, waiter)};
    VEC_EACH (const Sighting, sighting, waiter->sightings) {
        const Known *wait = classifier_wait(classifier, sighting);
        if (search.wait ? wait && str_eq(wait->words, search.wait->words)
                        : classifier_is_waiting(classifier, sighting))
            profile_add(&search.waiting, sighting);
    }
    search.typical = heaviest_with(classifier, &search.waiting, culprit);
    if (search.typical && search.waiting.total.weight * 2 >= waiter->total.weight)
        search.stretches = stretches_of_waiter(stretches, search.typical->thread);
    if (search.typical && search.stretches.n) {
        search.culprit_depth = classifier_find(classifier, search.typical->stack, culprit);
        if (!follow_kernel(&search))
            search_threads(&search);
        else if (!search.found.n)
            find_self(&search, CERTAIN);
    }
    cause->is_deadlock = search.is_deadlock;
    cause->waits_for = holders_keep(classifier, &search.found);
    free(search.stretches.at);
    profile_free(&search.waiting);
}
