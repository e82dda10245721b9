#include "analyzer/import/stacks/pasted_threads.h"

static bool is_worker_entry(Str symbol) {
    return str_is(symbol, "thread_start") || str_is(symbol, "start_wqthread");
}

bool is_thread_entry(Str symbol) {
    return str_is(symbol, "start") || is_worker_entry(symbol);
}

static Str symbol_at(const PastedThread *thread, size_t index) {
    const Frame *frame = thread->frames.at[index].node.frame;
    return frame ? frame->function->symbol : (Str){0};
}

static bool is_system_call(const Frame *frame) {
    return frame && str_starts(frame->function->image->name, "libsystem_kernel");
}

static bool has_counts(const PastedThread *thread) {
    VEC_EACH (const PastedFrame, frame, thread->frames)
        if (frame->node.own)
            return true;
    return false;
}

/* A thread's entry always calls the next frame, so if that lies no deeper the indentation is lost.
 */
static bool is_indented(const PastedThread *thread) {
    if (thread->frames.n > 1 && is_thread_entry(symbol_at(thread, 0)) &&
        thread->frames.at[1].column == thread->frames.at->column)
        return false;
    for (size_t i = 1; i < thread->frames.n; i++)
        if (thread->frames.at[i].column > thread->frames.at[i - 1].column)
            return true;
    return false;
}

/* `atos` prints frames like `sample`'s, in the order of the crash that they came from. */
static bool is_innermost_first(const PastedThread *thread) {
    if (thread->is_numbered || has_counts(thread) || is_indented(thread))
        return thread->is_numbered;
    Str last = symbol_at(thread, thread->frames.n - 1);
    return is_thread_entry(last) || str_is(last, "main") ||
           is_system_call(thread->frames.at->node.frame);
}

static void reverse(PastedThread *thread) {
    for (size_t low = 0, high = thread->frames.n - 1; low < high; low++, high--) {
        PastedFrame frame = thread->frames.at[low];
        thread->frames.at[low] = thread->frames.at[high];
        thread->frames.at[high] = frame;
    }
}

/* lldb shows the innermost frame when it stops, and again in the backtrace that follows. */
static bool is_stop_notice(const PastedThread *thread, const PastedThread *next) {
    return thread->frames.n == 1 && thread->text.has_number && next->frames.n &&
           str_eq(thread->text.title, next->text.title);
}

static bool has_main(const PastedThreads *threads, bool counts_heaviest) {
    VEC_EACH (const PastedThread, thread, *threads)
        if (thread->frames.n && thread->text.is_main &&
            (counts_heaviest || !thread->text.is_heaviest))
            return true;
    return false;
}

/* Among thread lines, frames with none are the tail of a thread that could be any. */
static PastedThread *likeliest_main(PastedThreads *threads) {
    PastedThread *first = NULL;
    bool has_thread_lines = false;
    VEC_EACH (PastedThread, thread, *threads) {
        if (!thread->frames.n)
            continue;
        if (str_is(symbol_at(thread, 0), "start"))
            return thread;
        has_thread_lines |= thread->text.title.n > 0;
        if (!first && !is_worker_entry(symbol_at(thread, 0)))
            first = thread;
    }
    return has_thread_lines ? NULL : first;
}

const PastedThread *pasted_threads_settle(PastedThreads *threads) {
    for (size_t i = 0; i < threads->n; i++) {
        PastedThread *thread = &threads->at[i];
        if (i + 1 < threads->n && is_stop_notice(thread, thread + 1))
            thread->frames.n = 0;
        if (thread->frames.n && is_innermost_first(thread))
            reverse(thread);
        if (thread->frames.n && thread->text.title.n && str_is(symbol_at(thread, 0), "start"))
            thread->text.is_main = true;
    }
    bool has_main_tree = has_main(threads, false);
    VEC_EACH (PastedThread, thread, *threads)
        if (has_main_tree && thread->text.is_heaviest)
            thread->frames.n = 0;
    if (has_main(threads, true))
        return NULL;
    PastedThread *assumed = likeliest_main(threads);
    if (assumed)
        assumed->text.is_main = true;
    return assumed;
}

/* With no counts it is one sample: the first branch, which in a report is the heaviest. */
static const char *add_one_sample(const PastedThread *pasted, CallTrees *trees) {
    bool may_branch = !pasted->is_numbered && is_indented(pasted);
    const char *problem = NULL;
    for (size_t i = 0; !problem && i < pasted->frames.n; i++) {
        const PastedFrame *frame = &pasted->frames.at[i];
        if (may_branch && i && frame->column < frame[-1].column)
            break;
        TreeNode node = frame->node;
        node.own = 1;
        node.depth = i + 1;
        problem = call_trees_add(trees, node);
    }
    return problem;
}

static uint64_t samples_left_at(const CallTrees *trees, size_t depth) {
    return trees->nodes.at[trees->path.at[depth]].own;
}

/* A system call calls nothing else. */
static bool cannot_call(const CallTrees *trees, size_t depth, const Frame *callee) {
    return callee && is_system_call(trees->nodes.at[trees->path.at[depth]].frame) &&
           !is_system_call(callee);
}

/* A frame's caller is the nearest that lies to its left and has enough samples left. In a flat
 * list only the samples decide. */
static const char *add_counted(const PastedThread *pasted, CallTrees *trees) {
    VEC(size_t) columns = {0};
    bool has_columns = is_indented(pasted);
    const char *problem = NULL;
    uint64_t samples = 0;
    for (size_t i = 0; !samples; i++)
        samples = pasted->frames.at[i].node.own;
    for (size_t i = 0; !problem && i < pasted->frames.n; i++) {
        const PastedFrame *frame = &pasted->frames.at[i];
        TreeNode node = frame->node;
        samples = node.own ? node.own : samples;
        while (has_columns && columns.n && columns.at[columns.n - 1] > frame->column)
            columns.n--;
        bool is_level = has_columns && columns.n && columns.at[columns.n - 1] == frame->column;
        if (is_level && (columns.n == 1 || samples_left_at(trees, columns.n - 1) >= samples))
            columns.n--;
        while (columns.n && (samples_left_at(trees, columns.n) < samples ||
                             (!has_columns && cannot_call(trees, columns.n, node.frame))))
            columns.n--;
        VEC_PUSH(columns, frame->column);
        node.own = samples;
        node.depth = columns.n;
        problem = call_trees_add(trees, node);
    }
    free(columns.at);
    return problem;
}

const char *pasted_thread_add_tree(const PastedThread *pasted, Thread *thread, CallTrees *trees) {
    call_trees_start_thread(trees, thread, 0);
    return has_counts(pasted) ? add_counted(pasted, trees) : add_one_sample(pasted, trees);
}
