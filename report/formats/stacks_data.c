/* What `stacks` writes for other programs: JSON and folded stacks. */
#include "analyzer/base/escape.h"
#include "analyzer/base/table.h"
#include "analyzer/explain/overview_text.h"
#include "analyzer/model/cause_json.h"
#include "report/formats/formats.h"

void stacks_write_json(Buf *out, Redactor *redactor, const StackSummary *summary) {
    JsonOut json = {.out = out, .redactor = redactor, .indented_depth = 2};
    json_open(&json, NULL, '{');
    overview_write_json(&json, summary->overview);
    json_open(&json, "process", '{');
    json_text_or_null(&json, "name", summary->process->name.n ? summary->process->name : (Str){0});
    json_number(&json, "pid",
                summary->process->pid == NO_PID ? NAN : (double)summary->process->pid);
    json_count(&json, "others", summary->other_processes);
    json_close(&json, '}');
    cause_write_member(&json, summary->overview->cause);
    json_open(&json, "functions", '[');
    VEC_EACH (const TopFunction, function, summary->functions) {
        json_open(&json, NULL, '{');
        suspect_write_json(&json, &function->place);
        json_bool(&json, "app", function->code == CODE_APP || function->code == CODE_PLUMBING);
        json_count(&json, "self", function->self.samples);
        json_count(&json, "total", function->place.amount.samples);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_strings(&json, "hints", &summary->hints);
    json_close(&json, '}');
}

/* "image`symbol", as other tools fold them. */
static void write_folded_name(Buf *path, Redactor *redactor, Str name) {
    Buf scratch = {0};
    escape_terminal(path, tagged_resolve(&scratch, redactor, name));
    buf_free(&scratch);
}

static void write_folded_frame(Buf *path, Redactor *redactor, Str image, Str symbol) {
    buf_separate(path, ";");
    size_t start = path->n;
    if (image.n) {
        write_folded_name(path, redactor,
                          str_head(image, image.n - (str_ends(image, ".dylib") ? 6 : 0)));
        buf_addc(path, '`');
    }
    write_folded_name(path, redactor, symbol);
    for (size_t i = start; i < path->n; i++)
        if (path->p[i] == ';')
            path->p[i] = ',';
}

void stacks_write_folded(Buf *out, Redactor *redactor, const StackSummary *summary) {
    Map stacks = {0};
    VEC(uint64_t) samples = {0};
    Buf path = {0};
    VEC_EACH (const Sighting, sighting, summary->profile.sightings) {
        path.n = 0;
        write_folded_frame(&path, redactor, (Str){0}, sighting->thread->title);
        for (size_t depth = 0; depth < sighting->stack->depth; depth++) {
            const Function *function = stack_function(sighting->stack, depth);
            write_folded_frame(&path, redactor, function->image->name, function->symbol);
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
