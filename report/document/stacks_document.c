/* The document of `stacks`. */
#include "analyzer/base/number.h"
#include "analyzer/explain/overview_text.h"
#include "analyzer/model/cause_text.h"
#include "report/document/builders.h"
#include "report/document/cause_parts.h"
#include "report/page/flame_data.h"

enum { FRAMES_SHOWN = 12, LEAVES_SHOWN = 8, APP_FUNCTIONS_SHOWN = 8 };

static void add_class(Grid *grid, const StackOverview *overview, Str name, const char *thread,
                      Amount amount) {
    if (!amount.samples)
        return;
    grid_text(grid, name);
    grid_text(grid, str_of(thread));
    grid_count(grid, amount.samples);
    if (overview->main.weight)
        buf_printf(grid_cell(grid), "%.1f %%",
                   100 * (double)amount.weight / (double)overview->main.weight);
    else
        grid_text(grid, STR("-"));
}

static Grid class_grid(const StackOverview *overview) {
    const char *own = overview->is_main ? "main" : "own";
    const char *const threads[] = {[THREAD_MAIN] = overview->thread == CAUSE_OTHER ? "any" : own,
                                   [THREAD_OTHER] = "other",
                                   [THREAD_ANY] = "any"};
    Grid grid = {0};
    grid_column(&grid, STR("class"), false);
    grid_column(&grid, STR("thread"), false);
    grid_column(&grid, STR("samples"), true);
    grid_column(&grid, STR("share"), true);
    VEC_EACH (const ClassTotal, class, overview->classes)
        add_class(&grid, overview, class->name, threads[class->thread], class->amount);
    add_class(&grid, overview, STR("(idle)"), own, overview->idle);
    add_class(&grid, overview, STR("(all)"), own, overview->main);
    return grid;
}

static void add_function(Grid *grid, const TopFunction *function) {
    grid_count(grid, function->self.samples);
    grid_count(grid, function->place.amount.samples);
    Buf *cell = grid_cell(grid);
    suspect_describe(cell, &function->place);
    if (!function->place.file.n && function->place.image.n && !function->place.lacks_symbol)
        buf_printf(cell, "  (in %.*s)", STR_ARG(function->place.image));
}

/* The functions with the most time of their own, then the app's with the most in all. */
static Grid function_grid(const TopFunctions *functions) {
    Grid grid = {0};
    grid_column(&grid, STR("self"), true);
    grid_column(&grid, STR("total"), true);
    grid_column(&grid, STR("function"), false);
    size_t leaves = 0, callers = 0;
    for (;
         leaves < MIN_OF(functions->n, (size_t)LEAVES_SHOWN) && functions->at[leaves].self.samples;
         leaves++)
        add_function(&grid, &functions->at[leaves]);
    TopFunctions rest = top_functions_of_app(functions, leaves);
    for (; callers < MIN_OF(rest.n, (size_t)APP_FUNCTIONS_SHOWN); callers++)
        add_function(&grid, &rest.at[callers]);
    free(rest.at);
    return grid;
}

static bool has_app_code(const TopFunctions *functions) {
    VEC_EACH (const TopFunction, function, *functions)
        if (function->code != CODE_SYSTEM)
            return true;
    return false;
}

/* The title is the class, and the culprit if there is one. */
static Headline headline_of(Document *document, const StackOverview *overview) {
    Headline headline = {.verdict = VERDICT_INFO};
    Buf text = {0};
    overview_describe(&text, overview);
    headline.text = document_keep(document, &text);
    buf_add(&text, overview_name(overview));
    if (blame_has_culprit(&overview->blame)) {
        buf_adds(&text, ": ");
        suspect_describe(&text, &overview->blame.culprit);
    }
    headline.title = document_keep(document, &text);
    return headline;
}

static void add_process(Document *document, const StackSummary *summary) {
    Buf text = {0};
    /* A page is passed on without the command that made it. */
    if (summary->other_processes || document->room.has_figures) {
        buf_add(&text, summary->process->name);
        if (summary->process->pid != NO_PID)
            buf_printf(&text, "%s[%d]", text.n ? " " : "", (int)summary->process->pid);
    }
    if (summary->other_processes) {
        buf_printf(&text, "; there %s ", summary->other_processes == 1 ? "is" : "are");
        write_counted(&text, summary->other_processes, "other");
        buf_adds(&text, ", which --process can pick");
    }
    document_add_text(document, ENTRY_NOTE, "process", &text);
}

static void add_cause(Document *document, const StackSummary *summary) {
    static const char *const labels[] = {
        [POSSIBLE] = "possible culprit", [LIKELY] = "likely culprit", [CERTAIN] = "culprit"};
    const Cause *cause = summary->overview->cause;
    Buf text = {0};
    if (!cause || cause->thread == CAUSE_NO_THREAD)
        full_pool_describe(&text, summary->diagnosis.cause.full_pool);
    else
        overview_describe_blame(&text, summary->overview);
    if (!cause) {
        document_add_text(document, ENTRY_NOTE, NULL, &text);
        return;
    }
    if (cause->activity.n)
        buf_printf(&text, " (%.*s)", STR_ARG(cause->activity));
    if (cause->thread == CAUSE_NO_THREAD)
        cause_describe(&text, cause);
    Entry entry = {
        .kind = ENTRY_NOTE, .verdict = VERDICT_INFO, .text = document_keep(document, &text)};
    if (blame_has_culprit(&cause->blame))
        entry.label = str_of(labels[cause_certainty(cause)]);
    entry_add_cause_details(document, &entry, cause);
    entry_add_code(document, &entry, cause);
    document_add(document, entry);
    cause_write_advice(&text, summary->classifier->guide.knowledge, cause, (Str){0});
    document_add_text(document, ENTRY_NOTE, "next", &text);
}

/* Whom it blames, and what would say more. */
static void add_notes(Document *document, const StackSummary *summary) {
    const StackOverview *overview = summary->overview;
    bool has_culprit = blame_has_culprit(&overview->blame);
    Buf text = {0};
    if (summary->is_of_crash)
        buf_adds(&text, "this is a crash and no hang, so the thread may not have been slow");
    document_add_text(document, ENTRY_NOTE, "note", &text);
    add_process(document, summary);
    add_cause(document, summary);
    VEC_EACH (char *const, hint, summary->hints) {
        buf_adds(&text, *hint);
        document_add_text(document, ENTRY_NOTE, "hint", &text);
    }
    if (overview->blamed.samples && !has_culprit && !overview->blame.lacks_origins &&
        !has_app_code(&summary->functions))
        buf_adds(&text, "no frame is known to be the app's; name its image with --app IMAGE");
    document_add_text(document, ENTRY_NOTE, "hint", &text);
}

static void add_flame_graph(Document *document, const StackSummary *summary) {
    const StackOverview *overview = summary->overview;
    Buf text = {0};
    if (blame_has_culprit(&overview->blame) && overview->blamed.samples != overview->main.samples) {
        buf_adds(&text, "The culprit's share is of the ");
        write_counted(&text, overview->blamed.samples, "sample");
        buf_adds(&text, " of work in which it was looked for. A class's share is of all the main "
                        "thread's samples, idle or not.");
    }
    document_add_text(document, ENTRY_NOTE, NULL, &text);
    CallTree calls = call_tree_by_line(summary->classifier, &summary->profile);
    page_flame_graph(&text, document->redactor, &calls, overview->blame.culprit.function);
    document_add_text(document, ENTRY_FIGURE, NULL, &text);
    call_tree_free(&calls);
}

/* Its innermost frames, and its root however deep it is. */
static void add_heaviest(Document *document, const StackOverview *overview) {
    const StrList *path = &overview->heaviest;
    if (!path->n)
        return;
    Buf text = {0};
    buf_adds(&text, "heaviest stack, ");
    write_counted(&text, overview->heaviest_samples, "sample");
    buf_adds(&text, ", innermost first");
    Entry entry = {.kind = ENTRY_EXCERPT, .text = document_keep(document, &text)};
    size_t above_root = path->n - 1;
    size_t shown = MIN_OF(above_root, (size_t)FRAMES_SHOWN);
    for (size_t i = 0; i < shown; i++)
        ARENA_PUSH(&document->arena, entry.excerpt, path->at[above_root - i]);
    if (shown < above_root) {
        buf_printf(&text, "... %zu more", above_root - shown);
        Str gap = document_keep(document, &text);
        ARENA_PUSH(&document->arena, entry.excerpt, gap);
    }
    ARENA_PUSH(&document->arena, entry.excerpt, path->at[0]);
    document_add(document, entry);
}

void document_build_stacks(Document *document, const StackSummary *summary) {
    document->headline = headline_of(document, summary->overview);
    add_notes(document, summary);
    if (summary->overview->cause)
        document_add_holder_stacks(document, summary->overview->cause);
    if (document->room.has_figures)
        add_flame_graph(document, summary);
    document_start_section(document, "Functions");
    document_add_table(document, function_grid(&summary->functions));
    document_start_section(document, "Classes");
    document_add_table(document, class_grid(summary->overview));
    add_heaviest(document, summary->overview);
}
