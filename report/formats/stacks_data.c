#include "report/formats/stacks.h"

#include "analyzer/base/escape.h"
#include "analyzer/base/number.h"
#include "analyzer/base/table.h"
#include "analyzer/explain/overview_text.h"
#include "report/document/grid.h"
#include "report/page/flame_data.h"
#include "report/page/page.h"

enum { FRAMES_SHOWN = 12, LEAVES_SHOWN = 8, APP_FUNCTIONS_SHOWN = 8, FLAME_FRAMES = 40000 };

static void add_class(Grid *grid, const StackOverview *overview, Str name, const char *thread,
                      Amount amount) {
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
    static const char *const threads[] = {
        [THREAD_MAIN] = "main", [THREAD_OTHER] = "other", [THREAD_ANY] = "any"};
    Grid grid = {0};
    grid_column(&grid, STR("class"), false);
    grid_column(&grid, STR("thread"), false);
    grid_column(&grid, STR("samples"), true);
    grid_column(&grid, STR("share"), true);
    VEC_EACH (const ClassTotal, class, overview->classes)
        add_class(&grid, overview, class->name, threads[class->thread], class->amount);
    add_class(&grid, overview, STR("(idle)"), "main", overview->idle);
    add_class(&grid, overview, STR("(all)"), "main", overview->main);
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

/* The verdict, whom it blames, and what would say more. Not escaped. */
static TextList sentences_of(const StackSummary *summary) {
    const StackOverview *overview = summary->overview;
    TextList sentences = {0};
    Buf text = {0};
    overview_describe(&text, overview);
    VEC_PUSH(sentences, buf_take(&text));
    if (blame_has_culprit(&overview->blame))
        buf_adds(&text, "culprit: ");
    overview_describe_blame(&text, overview);
    if (text.n)
        VEC_PUSH(sentences, buf_take(&text));
    if (overview->blame.lacks_names)
        VEC_PUSH(sentences, format_new("hint: " HOW_TO_GET_SYMBOLS));
    if (overview->blamed.samples && !blame_has_culprit(&overview->blame) &&
        !has_app_code(&summary->functions))
        VEC_PUSH(
            sentences,
            format_new("hint: no frame is known to be the app's; name its image with --app IMAGE"));
    return sentences;
}

static void write_frame_line(Buf *out, Str frame) {
    buf_adds(out, "  ");
    escape_terminal(out, frame);
    buf_addc(out, '\n');
}

/* Its innermost frames, and its root however deep it is. */
static void write_heaviest(Buf *out, const StackOverview *overview) {
    const StrList *path = &overview->heaviest;
    if (!path->n)
        return;
    buf_printf(out, "\nheaviest stack, %llu samples, innermost first:\n",
               (unsigned long long)overview->heaviest_samples);
    size_t above_root = path->n - 1;
    size_t shown = MIN_OF(above_root, (size_t)FRAMES_SHOWN);
    for (size_t i = 0; i < shown; i++)
        write_frame_line(out, path->at[above_root - i]);
    if (shown < above_root)
        buf_printf(out, "  ... %zu more\n", above_root - shown);
    write_frame_line(out, path->at[0]);
}

static void write_grid(Buf *out, Grid grid) {
    if (grid_rows(&grid))
        buf_addc(out, '\n');
    grid_write_text(out, &grid, 0, 0);
    grid_free(&grid);
}

void stacks_write_text(Buf *out, const StackSummary *summary) {
    TextList sentences = sentences_of(summary);
    VEC_EACH (char *, sentence, sentences) {
        escape_terminal(out, str_of(*sentence));
        buf_addc(out, '\n');
    }
    write_grid(out, function_grid(&summary->functions));
    write_grid(out, class_grid(summary->overview));
    write_heaviest(out, summary->overview);
    text_list_free(&sentences);
}

void stacks_write_json(Buf *out, const StackSummary *summary) {
    JsonOut json = {.out = out, .indented_depth = 2};
    json_open(&json, NULL, '{');
    overview_write_json(&json, summary->overview);
    json_open(&json, "functions", '[');
    VEC_EACH (const TopFunction, function, summary->functions) {
        json_open(&json, NULL, '{');
        suspect_write_json(&json, &function->place);
        json_bool(&json, "app", function->code != CODE_SYSTEM);
        json_count(&json, "self", function->self.samples);
        json_count(&json, "total", function->place.amount.samples);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_close(&json, '}');
}

/* "image`symbol", as other tools fold them. */
static void write_folded_frame(Buf *path, Str image, Str symbol) {
    buf_separate(path, ";");
    size_t start = path->n;
    if (image.n) {
        escape_terminal(path, str_head(image, image.n - (str_ends(image, ".dylib") ? 6 : 0)));
        buf_addc(path, '`');
    }
    escape_terminal(path, symbol);
    for (size_t i = start; i < path->n; i++)
        if (path->p[i] == ';')
            path->p[i] = ',';
}

void stacks_write_folded(Buf *out, const StackSummary *summary) {
    Map stacks = {0};
    VEC(uint64_t) samples = {0};
    Buf path = {0};
    VEC_EACH (const Sighting, sighting, summary->profile.sightings) {
        path.n = 0;
        write_folded_frame(&path, (Str){0}, sighting->thread->title);
        for (size_t depth = 0; depth < sighting->stack->depth; depth++) {
            const Function *function = stack_function(sighting->stack, depth);
            write_folded_frame(&path, function->image->name, function->symbol);
        }
        size_t place = map_place(&stacks, buf_str(&path));
        *VEC_SLOT(samples, place) += sighting->amount.samples;
    }
    for (size_t i = 0; i < samples.n; i++)
        buf_printf(out, "%.*s %llu\n", STR_ARG(stacks.entries.at[i]->key),
                   (unsigned long long)samples.at[i]);
    map_free(&stacks, NULL);
    buf_free(&path);
    free(samples.at);
}

/* The headline is the class, and the culprit if there is one. */
static void write_html_answer(Buf *out, const StackOverview *overview, const TextList *sentences) {
    Buf headline = {0};
    buf_add(&headline, overview_name(overview));
    if (blame_has_culprit(&overview->blame)) {
        buf_adds(&headline, ": ");
        suspect_describe(&headline, &overview->blame.culprit);
    }
    page_element(out, "h1", NULL, buf_str(&headline));
    VEC_EACH (char *const, sentence, *sentences)
        page_element(out, "p", NULL, str_of(*sentence));
    if (blame_has_culprit(&overview->blame) && overview->blamed.samples != overview->main.samples) {
        buf_adds(out, "<p class=\"faint\">The culprit's share is of the ");
        write_counted(out, overview->blamed.samples, "sample");
        buf_adds(out, " of work in which it was looked for. A class's share is of all the main "
                      "thread's samples, idle or not.</p>\n");
    }
    buf_free(&headline);
}

void stacks_write_html(Buf *out, const StackSummary *summary) {
    Buf body = {0};
    TextList sentences = sentences_of(summary);
    Grid classes = class_grid(summary->overview);
    CallTree calls = call_tree_by_line(summary->classifier, &summary->profile, FLAME_FRAMES);
    write_html_answer(&body, summary->overview, &sentences);
    page_flame_graph(&body, &calls, summary->overview->blame.culprit.function);
    page_element(&body, "h2", NULL, STR("Classes"));
    grid_write_html(&body, &classes);
    page_write(out, str_of(sentences.at[0]), buf_str(&body));
    call_tree_free(&calls);
    grid_free(&classes);
    text_list_free(&sentences);
    buf_free(&body);
}
