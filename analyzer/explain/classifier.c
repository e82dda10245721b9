#include "analyzer/explain/classifier.h"

#include "analyzer/explain/app_code.h"

void classifier_free(Classifier *classifier) {
    free(classifier->by_stack.at);
    free(classifier->by_frame.at);
}

CodeKind classifier_code(Classifier *classifier, const Frame *frame) {
    const Function *function = frame->function;
    uint8_t *kind = VEC_SLOT(classifier->by_frame, frame->index);
    if (*kind != CODE_UNTRIED)
        return (CodeKind)*kind;
    if (!function_is_apps(function, classifier->app_images))
        *kind = CODE_SYSTEM;
    else
        *kind = function_is_plumbing(function) ? CODE_PLUMBING : CODE_APP;
    return (CodeKind)*kind;
}

static Str symbol_at(const Stack *stack, size_t depth) {
    return stack_function(stack, depth)->symbol;
}

static Str leaf_of(const Stack *stack) {
    return stack->depth ? symbol_at(stack, stack->depth - 1) : (Str){0};
}

static bool is_mach_wait(Str symbol) {
    return str_is(symbol, "mach_msg2_trap") || str_is(symbol, "mach_msg_trap");
}

static bool is_wait_for_a_job(Str symbol) {
    return str_is(symbol, "__workq_kernreturn") || str_is(symbol, "start_wqthread");
}

static bool is_wait(Str symbol) {
    static const char *const waits[] = {"__psynch_cvwait",
                                        "__psynch_mutexwait",
                                        "__psynch_rw_rdlock",
                                        "__psynch_rw_wrlock",
                                        "__ulock_wait",
                                        "__ulock_wait2",
                                        "semaphore_wait_trap",
                                        "semaphore_timedwait_trap",
                                        "semaphore_wait_signal_trap",
                                        "__semwait_signal",
                                        "__semwait_signal_nocancel",
                                        "kevent",
                                        "kevent64",
                                        "kevent_id",
                                        "kevent_qos",
                                        "__select",
                                        "__pselect",
                                        "poll",
                                        "__sigsuspend",
                                        "__sigsuspend_nocancel",
                                        "__sigwait",
                                        "mach_wait_until",
                                        "__wait4",
                                        "__wait4_nocancel",
                                        "__accept",
                                        "__connect",
                                        "__recvfrom",
                                        "__recvmsg",
                                        "flock",
                                        "iokit_user_client_trap",
                                        NULL};
    return is_mach_wait(symbol) || is_wait_for_a_job(symbol) || str_index(symbol, waits) >= 0;
}

static bool is_run_loop_wait(const Stack *stack) {
    if (!is_mach_wait(leaf_of(stack)))
        return false;
    size_t depth = stack->depth - 1;
    while (depth && str_starts(symbol_at(stack, depth), "mach_msg"))
        depth--;
    return str_is(symbol_at(stack, depth), "__CFRunLoopServiceMachPort");
}

/* AppKit handles an event after its run loop has returned, so a loop that a click starts has no
 * other above it. */
static bool is_in_nested_run_loop(const Stack *stack) {
    static const char *const work[] = {"__CFRUNLOOP_IS_",
                                       " sendEvent:", " sendAction:", "waitUntilExit", " runModal"};
    size_t loops = 0;
    for (size_t depth = 0; depth < stack->depth; depth++) {
        Str symbol = symbol_at(stack, depth);
        if (str_is(symbol, "__CFRunLoopRun"))
            loops++;
        for (size_t i = 0; i < COUNT_OF(work); i++)
            if (str_has(symbol, work[i]))
                return true;
    }
    return loops > 1;
}

/* It may be file work or a wait, so it cannot be called plain running. */
static bool is_in_unnamed_system_call(const Stack *stack) {
    const Function *leaf = stack_function(stack, stack->depth - 1);
    return leaf->lacks_symbol && str_starts(leaf->image->name, "libsystem_kernel");
}

static bool frames_fit(StackStore *store, const StackClass *class, const Stack *stack) {
    size_t from = 0;
    VEC_EACH (Regex *const, pattern, class->frames) {
        from = stack_find(stack, from, stack_store_matcher(store, *pattern)) + 1;
        if (from > stack->depth)
            return false;
    }
    if (class->kind == CLASS_CPU)
        return stack->depth > 0 && !is_in_unnamed_system_call(stack);
    return class->kind != CLASS_IPC || !is_run_loop_wait(stack);
}

static const StackFacts *facts_of(Classifier *classifier, const Stack *stack) {
    StackFacts *facts = VEC_SLOT(classifier->by_stack, stack->index);
    if (facts->is_known)
        return facts;
    facts->is_known = true;
    facts->is_waiting = is_wait(leaf_of(stack));
    facts->is_idle = is_wait_for_a_job(leaf_of(stack)) && stack->depth <= 3;
    if (is_run_loop_wait(stack))
        facts->is_idle = !is_in_nested_run_loop(stack);
    for (size_t i = 0; i < classifier->classes->n; i++)
        if (frames_fit(classifier->store, &classifier->classes->at[i], stack))
            facts->fitting_classes |= UINT64_C(1) << i;
    return facts;
}

bool classifier_is_idle(Classifier *classifier, const Sighting *sighting) {
    return facts_of(classifier, sighting->stack)->is_idle;
}

bool classifier_is_waiting(Classifier *classifier, const Sighting *sighting) {
    return sighting->is_blocked || facts_of(classifier, sighting->stack)->is_waiting;
}

const StackClass *classifier_class(Classifier *classifier, const Sighting *sighting,
                                   bool tries_builtin_on_any_thread) {
    uint64_t fitting = facts_of(classifier, sighting->stack)->fitting_classes;
    for (size_t i = 0; i < classifier->classes->n; i++) {
        const StackClass *class = &classifier->classes->at[i];
        bool fits_thread = stack_class_fits_thread(class, sighting->thread->is_main) ||
                           (tries_builtin_on_any_thread && class->kind != CLASS_OF_RULE_FILE);
        if (fits_thread && (fitting >> i & 1) &&
            !(class->kind == CLASS_CPU && classifier_is_waiting(classifier, sighting)))
            return class;
    }
    return NULL;
}

bool classifier_has_class_for_others(const Classifier *classifier) {
    VEC_EACH (const StackClass, class, *classifier->classes)
        if (class->thread != THREAD_MAIN)
            return true;
    return false;
}

bool classifier_has_app_code(Classifier *classifier, const Stack *stack) {
    for (size_t depth = 0; depth < stack->depth; depth++)
        if (classifier_code_at(classifier, stack, depth) == CODE_APP)
            return true;
    return false;
}
