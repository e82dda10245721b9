#include "analyzer/import/stacks/blockers.h"

#include "analyzer/base/number.h"
#include "analyzer/base/tagged.h"
#include "analyzer/import/stacks/report_lines.h"
#include "analyzer/model/record.h"

/* The words from the owner on, or nothing. */
static Str owner_in(Str words) {
    static const char *const leads[] = {"waiting for ", "owned by ", "processed by ", "wait4 on ",
                                        NULL};
    Str before;
    for (const char *const *lead = leads; *lead; lead++)
        if (str_cut(&words, *lead, &before))
            return words;
    return (Str){0};
}

/* "App [7] [unique pid 90] thread 0x4e64 after 2 hops", "this process", "thread 0x4e64" */
static void read_owner(Blocker *blocker, Str owner, const Thread *waiter) {
    Str process = owner, thread = owner, name;
    if (str_starts(owner, "this thread"))
        blocker->thread_id = waiter->id;
    else if (str_cut(&thread, "thread 0x", &process))
        eat_hex(&thread, &blocker->thread_id);
    if (str_starts(owner, "this thread") || str_starts(owner, "this process") ||
        str_starts(owner, "thread 0x")) {
        blocker->process = waiter->process->name;
        blocker->pid = waiter->process->pid;
        return;
    }
    process_text_of(process, &name, &blocker->pid);
    if (blocker->pid != NO_PID || blocker->thread_id)
        blocker->process = name;
}

static Str shared_text(StackStore *store, Str text) {
    return (Str){stack_store_copy(store, text.p, text.n), text.n};
}

const Blocker *blocker_of(StackStore *store, Str words, const Thread *waiter) {
    if (!words.n)
        return NULL;
    Blocker blocker;
    memset(&blocker, 0, sizeof blocker); /* the store compares the padding too */
    blocker.pid = NO_PID;
    read_owner(&blocker, owner_in(words), waiter);
    Buf tagged = {0};
    write_tagged(&tagged, TEXT_SECRET, words);
    blocker.words = shared_text(store, buf_str(&tagged));
    blocker.process = shared_text(store, blocker.process);
    buf_free(&tagged);
    return stack_store_copy(store, &blocker, sizeof blocker);
}
