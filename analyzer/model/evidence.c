#include "analyzer/model/evidence.h"

#include <inttypes.h>

#include "analyzer/model/hang.h"

void evidence_free(Evidence *evidence) {

    profiles_free(&evidence->profiles);
    free(evidence->hangs_left_out.at);
    problems_free(&evidence->problems);
    free(evidence->other_subsystem);
    free(evidence->other_process);
    lives_free(&evidence->lives);
    arena_free(&evidence->arena);
}

Input *evidence_add_input(Evidence *evidence, const char *name) {
    Input *input = ARENA_NEW(&evidence->arena, Input);
    input->name = str_keep(&evidence->arena, str_of(strcmp(name, "-") ? name : "stdin")).p;
    input->index = (uint16_t)evidence->inputs.n;
    input->problems = &evidence->problems;
    ARENA_PUSH(&evidence->arena, evidence->inputs, input);
    return input;
}

uint64_t evidence_records(const Evidence *evidence) {
    uint64_t total = 0;
    VEC_EACH (Input *const, input, evidence->inputs)
        total += (*input)->records;
    return total;
}

const char *const hang_evidence_names[] = {[HANGS_FROM_TABLE] = "table",
                                           [HANGS_FROM_BUSY_SAMPLES] = "samples",
                                           [HANGS_FROM_LOG] = "log",
                                           NULL};

bool evidence_shows_hangs(const Evidence *evidence, HangEvidence kind) {
    if (kind == HANGS_FROM_BUSY_SAMPLES)
        return evidence->problems.counts[PROBLEM_ONLY_BUSY_HANGS] > 0;
    VEC_EACH (Input *const, input, evidence->inputs)
        if (kind == HANGS_FROM_TABLE ? str_list_has(&(*input)->declared, STR(HANG))
                                     : (*input)->records && !FORMAT_HAS(*input, is_export))
            return true;
    return false;
}

bool evidence_has_export(const Evidence *evidence) {
    VEC_EACH (Input *const, input, evidence->inputs)
        if (FORMAT_HAS(*input, is_export))
            return true;
    return false;
}

Input evidence_extent_by_clock(const Evidence *evidence, bool lacks_clock) {
    Input all = {0};
    VEC_EACH (Input *const, input, evidence->inputs)
        if ((*input)->has_time && (*input)->lacks_clock == lacks_clock)
            input_cover(&all, (*input)->first_ns, (*input)->last_ns);
    return all;
}

bool evidence_extent(const Evidence *evidence, int64_t *first_ns, int64_t *last_ns) {
    Input all = evidence_extent_by_clock(evidence, false);
    if (!all.has_time)
        all = evidence_extent_by_clock(evidence, true);
    *first_ns = all.first_ns;
    *last_ns = all.last_ns;
    return all.has_time;
}

void evidence_write_line(Buf *out, const Evidence *evidence, size_t input, uint64_t line) {
    if (line)
        write_input_line(out, evidence->inputs.at[input]->name, line);
}

void evidence_write_source(Buf *out, const Evidence *evidence, const Record *record) {
    evidence_write_line(out, evidence, record->input, record->line);
}
