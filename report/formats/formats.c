#include "report/formats/formats.h"

const OutputFormat output_formats[] = {
    {
        .name = "text",
        .extension = ".txt",
        .print = print_text,
        .room = {.findings_per_rule = 3, .lines = 10, .actions = 20},
        .prints_stacks = true,
    },
    {
        .name = "json",
        .extension = ".json",
        .report = report_write_json,
        .stacks = stacks_write_json,
        .comparison = comparison_write_json,
    },
    {
        .name = "markdown",
        .extension = ".md",
        .print = print_markdown,
        .room = {.findings_per_rule = 5, .lines = 20, .actions = 20},
    },
    {
        .name = "junit",
        .extension = ".xml",
        .print = print_junit,
        .room = {.findings_per_rule = 20, .lines = 20, .actions = 20, .isolates_findings = true},
    },
    {
        .name = "github",
        .print = print_annotations,
        .room = {.findings_per_rule = 3, .lines = 5, .actions = 3, .isolates_findings = true},
    },
    {.name = "folded", .extension = ".folded", .stacks = stacks_write_folded},
    {
        .name = "html",
        .extension = ".html",
        .print = print_page,
        .room = {.findings_per_rule = 100,
                 .lines = 50,
                 .actions = 50,
                 .isolates_findings = true,
                 .has_figures = true},
        .prints_stacks = true,
    },
    {
        .name = "ndjson",
        .extension = ".ndjson",
        .live_report = report_write_json_line,
        .records = &export_ndjson,
    },
    {.name = "csv", .extension = ".csv", .records = &export_csv},
    {.name = "trace", .extension = ".json", .records = &export_trace},
    {.name = NULL},
};

static bool holds(const OutputFormat *format, SubjectKind kind) {
    switch (kind) {
    case SUBJECT_REPORT: return format->print || format->report;
    case SUBJECT_LIVE_REPORT: return format->print || format->report || format->live_report;
    case SUBJECT_STACKS: return format->prints_stacks || format->stacks;
    case SUBJECT_COMPARISON: return format->print || format->comparison;
    case SUBJECT_RECORDS: return format->records != NULL;
    case SUBJECT_NONE: break;
    }
    return false;
}

const OutputFormat *output_format_named(const char *name, SubjectKind kind) {
    for (const OutputFormat *format = output_formats; format->name; format++)
        if (holds(format, kind) && (!name || !strcmp(format->name, name)))
            return format;
    return NULL;
}

const OutputFormat *output_format_of_path(const char *path, SubjectKind kind) {
    Str extension = str_of(strrchr(path, '.'));
    for (const OutputFormat *format = output_formats; format->name; format++)
        if (holds(format, kind) && format->extension &&
            str_eq_fold(extension, str_of(format->extension)))
            return format;
    return NULL;
}

const char **output_format_names(SubjectKind kind) {
    const char **names = mem_zeroed(COUNT_OF(output_formats), sizeof *names);
    size_t count = 0;
    for (const OutputFormat *format = output_formats; format->name; format++)
        if (holds(format, kind))
            names[count++] = format->name;
    return names;
}

const char **output_format_extensions(SubjectKind kind) {
    const char **extensions = mem_zeroed(COUNT_OF(output_formats), sizeof *extensions);
    size_t count = 0;
    for (const OutputFormat *format = output_formats; format->name; format++)
        if (holds(format, kind) && format->extension)
            extensions[count++] = format->extension;
    return extensions;
}

static void print_document(Buf *out, Redactor *redactor, const OutputFormat *format,
                           const OutputSubject *subject) {
    Document document = {.room = format->room, .redactor = redactor};
    if (subject->kind == SUBJECT_STACKS)
        document_build_stacks(&document, subject->stacks);
    else if (subject->kind == SUBJECT_COMPARISON)
        document_build_comparison(&document, subject->comparison);
    else
        document_build_report(&document, subject->report);
    document_resolve_tags(&document);
    format->print(out, &document);
    document_free(&document);
}

void output_format_write(Buf *out, Redactor *redactor, const OutputFormat *format,
                         const OutputSubject *subject) {
    if (format->print)
        print_document(out, redactor, format, subject);
    else if (subject->kind == SUBJECT_STACKS)
        format->stacks(out, redactor, subject->stacks);
    else if (subject->kind == SUBJECT_COMPARISON)
        format->comparison(out, redactor, subject->comparison);
    else if (format->live_report)
        format->live_report(out, redactor, subject->report);
    else
        format->report(out, redactor, subject->report);
}

void report_write_as(Buf *out, Redactor *redactor, const char *format, const Report *report) {
    output_format_write(out, redactor, output_format_named(format, SUBJECT_REPORT),
                        &(OutputSubject){.kind = SUBJECT_REPORT, .report = report});
}
