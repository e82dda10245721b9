#include "analyzer/explain/thread_holder.h"

#include "analyzer/base/tagged.h"
#include "analyzer/explain/culprit.h"
#include "analyzer/explain/path.h"

Profile thread_work(Classifier *classifier, Stretches stretches, const SampledThread *thread) {
    Profile work = {0};
    VEC_EACH (const Stretch, stretch, stretches) {
        for (SampleWalk walk = sample_walk(thread, stretch->from_ns, stretch->to_ns);
             sample_walk_next(&walk);)
            if (!classifier_is_idle(classifier, &walk.sighting))
                profile_add(&work, &walk.sighting);
        if (!thread->set->has_times)
            break;
    }
    return work;
}

/* The first frame below the thread's or the queue's entry, or else the innermost. */
static size_t first_own_frame(Classifier *classifier, const Stack *stack) {
    size_t depth = 0;
    while (depth + 1 < stack->depth &&
           (frame_has_role(classifier_frame(classifier, stack, depth), ROLE_THREAD_ENTRY) ||
            classifier_code_at(classifier, stack, depth) == CODE_PLUMBING))
        depth++;
    return depth;
}

/* An export's title ends in its process, as "(App, pid: 7)", and a spindump's may in its priority.
 */
static Str thread_name(StackStore *store, const Thread *thread) {
    Buf scratch = {0}, tagged = {0};
    Str title = tagged_resolve(&scratch, NULL, thread->title);
    char *process = format_new(" (%.*s, pid:", STR_ARG(thread->process->name));
    Str name = title;
    if (!str_cut(&title, process, &name))
        str_cut(&title, "    priority ", &name);
    write_tagged(&tagged, TEXT_THREAD, name);
    Str kept = {stack_store_copy(store, tagged.p, tagged.n), tagged.n};
    free(process);
    buf_free(&scratch);
    buf_free(&tagged);
    return kept;
}

Holder holder_of(Classifier *classifier, Stretches stretches, const Profile *work,
                 Certainty certainty) {
    const Function *culprit = culprit_find(classifier, work);
    const Sighting *typical = heaviest_with(classifier, work, culprit);
    Blame blame = culprit_blame(classifier, work, culprit, work->total.weight);
    const StackClass *class = class_with_half(classifier, work, culprit).class;
    const Known *wait = wait_with_half(classifier, work);
    Holder holder = {.certainty = certainty,
                     .process = typical->thread->process->name,
                     .is_elsewhere = typical->thread->process != stretches.at->process->process,
                     .thread = thread_name(classifier->store, typical->thread),
                     .queue = typical->thread->queue,
                     .suspect = blame.culprit,
                     .class_name = class ? class->name : (Str){0},
                     .waiting_for = wait ? wait->words : (Str){0},
                     .path = path_of(classifier, work, culprit, &blame, NULL)};
    if (!culprit && typical->stack->depth)
        holder.suspect =
            suspect_in(classifier, typical->stack, first_own_frame(classifier, typical->stack));
    holder.suspect.amount = (Amount){0}; /* so that like holders are stored once */
    holder.suspect.share = 0;
    return holder;
}

Holders holders_keep(Classifier *classifier, HolderList *list) {
    Holders holders = {stack_store_copy(classifier->store, list->at, list->n * sizeof *list->at),
                       list->n};
    free(list->at);
    return holders;
}
