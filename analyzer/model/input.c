#include "analyzer/model/input.h"

void input_note(const Input *input, ProblemKind kind, uint64_t line, const char *detail) {
    if (input->problems)
        problems_note(input->problems, kind, (ProblemPlace){.input = input->name, .line = line},
                      str_of(detail));
}

uint64_t input_count_problems(const Input *input, ProblemKind kind) {
    return problem_list_count(problems_at(input->problems, (ProblemPlace){.input = input->name}),
                              kind);
}

void input_refuse(Input *input, uint64_t line, const char *format, ...) {
    Buf cause = {0};
    va_list args;
    va_start(args, format);
    buf_vprintf(&cause, format, args);
    va_end(args);
    input->is_refused = true;
    input_note(input, PROBLEM_INPUT_REFUSED, line, buf_cstr(&cause));
    buf_free(&cause);
}

void input_check_gzip(Input *input, const Gunzip *gunzip, uint64_t line) {
    if (gunzip->state == GUNZIP_MEMBER)
        input_note(input, PROBLEM_MALFORMED, line, "the gzip data is cut off here");
    if (gunzip->state == GUNZIP_CORRUPT)
        input_refuse(input, line, "the gzip data is corrupt; copy or compress the file again");
}
