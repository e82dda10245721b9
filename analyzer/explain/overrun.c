#include "analyzer/explain/overrun.h"

#include <math.h>

#include "analyzer/explain/culprit.h"

enum { MOST_CANDIDATES = 4 };
/* When sampling began is known no better than this. */
#define LEAST_SURE_NS (100 * NS_PER_MS)
/* Less than this says nothing of an interval that is over twice as long. */
#define SLIVER_NS (250 * NS_PER_MS)

typedef struct {
    Profile profile;
    const Function *function; /* NULL for what is left when the functions are taken out */
    bool is_of_others;
} Candidate;
typedef VEC(Candidate) Candidates;

static bool is_slight(double overrun, double sampled) {
    return overrun <= sampled / 10;
}

/* Whether half of the sampled part is that work's, even if all of the overrun is too. */
static bool fills_half(double work, double overrun, double sampled) {
    return work - overrun >= sampled / 2;
}

static int64_t length_ns(const Candidate *candidate) {
    return (int64_t)candidate->profile.total.weight;
}

static bool is_certain(const Work *work, const Candidate *candidate) {
    return fills_half((double)length_ns(candidate), (double)work->overrun_ns,
                      (double)work->covered_ns);
}

static int64_t own_idle_ns(const Work *work) {
    return work->covered_ns + work->overrun_ns - work->own_ns;
}

/* Splits a profile into parts of at least `least_ns`: functions from the leaf up, then the rest. */
static void add_candidates(Candidates *candidates, const Overrun *overrun, const Profile *profile,
                           int64_t least_ns) {
    bool is_of_others = profile == &overrun->work->others;
    Profile rest = {0};
    profile_add_all(&rest, profile);
    for (size_t i = 1; i < MOST_CANDIDATES; i++) {
        const Function *function =
            culprit_with_at_least(overrun->classifier, &rest, (uint64_t)least_ns);
        if (!function)
            break;
        VEC_PUSH(*candidates,
                 (Candidate){profile_take_out(&rest, function), function, is_of_others});
    }
    if (rest.total.weight >= (uint64_t)least_ns)
        VEC_PUSH(*candidates, (Candidate){.profile = rest, .is_of_others = is_of_others});
    else
        profile_free(&rest);
}

static void candidates_free(Candidates *candidates) {
    VEC_EACH (Candidate, candidate, *candidates)
        profile_free(&candidate->profile);
    free(candidates->at);
}

static void describe(const Overrun *overrun, const Candidate *candidate) {
    Buf *out = overrun->why_not;
    const StackClass *class =
        class_with_half(overrun->classifier, &candidate->profile, candidate->function).class;
    if (candidate->function)
        buf_add(out, candidate->function->symbol);
    if (class)
        buf_printf(out, candidate->function ? " (%.*s)" : "%.*s", STR_ARG(class->name));
    if (!candidate->function && !class)
        buf_adds(out, "other work");
    buf_adds(out, candidate->is_of_others ? " on another thread, about " : ", about ");
    write_duration(out, ns_to_ms(length_ns(candidate)));
}

static void list(const Overrun *overrun, const Candidates *candidates) {
    VEC_EACH (const Candidate, candidate, *candidates) {
        buf_adds(overrun->why_not, candidate == candidates->at ? "it may have been " : "; or ");
        describe(overrun, candidate);
    }
}

/* Something else that was surely inside the interval may also have filled the part before sampling
 * began. */
static bool has_rival(const Overrun *overrun, const Candidate *chosen) {
    const Work *work = overrun->work;
    Profile rest = {0};
    Candidates rivals = {0};
    if (!chosen->function || chosen->is_of_others)
        return false;
    profile_add_all(&rest, &work->own);
    Profile taken = profile_take_out(&rest, chosen->function);
    int64_t lead_ns = (int64_t)taken.total.weight - (work->length_ns - work->covered_ns);
    add_candidates(&rivals, overrun, &rest,
                   MAX_OF(work->covered_ns / 4 + work->overrun_ns, lead_ns));
    bool found = rivals.n > 0;
    if (found) {
        list(overrun, &rivals);
        buf_adds(overrun->why_not, " and the part that was not sampled; or ");
        describe(overrun, chosen);
    }
    candidates_free(&rivals);
    profile_free(&rest);
    profile_free(&taken);
    return found;
}

/* For the only candidate, where the sample also holds time from outside the interval. */
static bool may_be_outside(const Overrun *overrun, const Candidate *only) {
    const Work *work = overrun->work;
    bool is_too_long = length_ns(only) > 2 * work->covered_ns;
    if (work->covered_ns >= LEAST_SURE_NS &&
        !(is_too_long && own_idle_ns(work) * 2 >= work->covered_ns))
        return false;
    describe(overrun, only);
    buf_adds(overrun->why_not,
             is_too_long ? ", is over twice the part that was sampled, and may lie outside it"
                         : ", may lie outside the little that was sampled");
    return true;
}

/* Work that another thread did all along says nothing about one part of the sample. */
static void drop_constant(const Work *work, Candidates *candidates) {
    size_t kept = 0;
    VEC_EACH (Candidate, candidate, *candidates) {
        bool is_constant = candidate->is_of_others && work->overrun_ns > work->covered_ns &&
                           length_ns(candidate) >= (work->covered_ns + work->overrun_ns) / 10 * 9;
        if (is_constant)
            profile_free(&candidate->profile);
        else
            candidates->at[kept++] = *candidate;
    }
    candidates->n = kept;
}

static const Candidate *choose(const Overrun *overrun, Candidates *candidates) {
    const Work *work = overrun->work;
    int64_t half_ns = work->covered_ns / 2;
    add_candidates(candidates, overrun, &work->own, half_ns);
    VEC_EACH (const Candidate, candidate, *candidates)
        if (is_certain(work, candidate))
            return candidate;
    if (own_idle_ns(work) >= half_ns)
        add_candidates(candidates, overrun, &work->others, half_ns);
    drop_constant(work, candidates);
    if (candidates->n == 1)
        return is_certain(work, candidates->at) || !may_be_outside(overrun, candidates->at)
                   ? candidates->at
                   : NULL;
    if (candidates->n)
        list(overrun, candidates);
    else
        buf_adds(overrun->why_not, ONLY_IDLE);
    return NULL;
}

static bool is_sliver(const Overrun *overrun, const Candidate *chosen) {
    const Work *work = overrun->work;
    if (work->covered_ns >= MIN_OF(SLIVER_NS, work->length_ns / 2))
        return false;
    buf_adds(overrun->why_not,
             "too little of it was sampled, and `spwatch trace` would see it all; the sample has ");
    describe(overrun, chosen);
    return true;
}

static bool has_overrun(const Work *work) {
    return !is_slight((double)work->overrun_ns, (double)work->covered_ns);
}

static bool is_presumed(const Work *work, const Candidate *chosen) {
    return has_overrun(work) && !is_certain(work, chosen);
}

static bool lacks_proof(const Overrun *overrun, const Candidate *chosen) {
    if (!overrun->needs_proof || !is_presumed(overrun->work, chosen))
        return false;
    describe(overrun, chosen);
    buf_adds(overrun->why_not, ", may be later work: the sample ran ");
    write_duration(overrun->why_not, ns_to_ms(overrun->work->overrun_ns));
    buf_adds(overrun->why_not, " beyond what the log shows of the interval");
    return true;
}

bool overrun_check(const Overrun *overrun, Cause *cause, Profile *blamed) {
    const Work *work = overrun->work;
    Candidates candidates = {0};
    const Candidate *chosen = choose(overrun, &candidates);
    bool ok = chosen && !is_sliver(overrun, chosen) && !has_rival(overrun, chosen) &&
              !lacks_proof(overrun, chosen);
    if (ok && (has_overrun(work) || chosen->is_of_others)) {
        profile_free(blamed);
        profile_add_all(blamed, &chosen->profile);
        cause->is_presumed = is_presumed(work, chosen);
    }
    candidates_free(&candidates);
    return ok;
}

bool overrun_take_off(Cause *cause, double overrun_ms) {
    double sampled_ms = cause->sampled_ms - overrun_ms;
    double share = cause_share(cause);
    bool stands = sampled_ms > 0 && (is_slight(overrun_ms, sampled_ms) ||
                                     fills_half(share * cause->sampled_ms, overrun_ms, sampled_ms));
    cause->function_ms *= sampled_ms / cause->sampled_ms;
    cause->sampled_ms = sampled_ms;
    return stands;
}
