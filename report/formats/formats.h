/* Every output format, in one table. The choices of --format, the help and the extensions that -o
 * takes are all drawn from it.
 *
 *     const OutputFormat *format = output_format_of_path("run.json", SUBJECT_REPORT);
 *     output_format_write(&out, redactor, format, &(OutputSubject){.kind = SUBJECT_REPORT, .report
 * = &report});
 */
#pragma once

#include "report/document/builders.h"
#include "report/export/export.h"
#include "report/formats/printers.h"

/* What a command has to write. */
typedef enum {
    SUBJECT_NONE,
    SUBJECT_REPORT,
    SUBJECT_LIVE_REPORT, /* a report on standard output, after the lines of `live` */
    SUBJECT_STACKS,
    SUBJECT_COMPARISON,
    SUBJECT_RECORDS, /* written as they come, by an Export */
} SubjectKind;

/* Only the members of its kind are set. */
typedef struct {
    SubjectKind kind;
    const Report *report;
    const StackSummary *stacks;
    const Comparison *comparison;
} OutputSubject;

typedef void ReportWriter(Buf *out, Redactor *redactor, const Report *report);
typedef void StacksWriter(Buf *out, Redactor *redactor, const StackSummary *summary);
typedef void ComparisonWriter(Buf *out, Redactor *redactor, const Comparison *comparison);
ReportWriter report_write_json, report_write_json_line;
StacksWriter stacks_write_json, stacks_write_folded;
ComparisonWriter comparison_write_json;

/* A format either prints a document, or has a writer of data for each subject that it holds. */
typedef struct {
    const char *name;
    const char *extension; /* NULL if no file's name selects it */
    Printer *print;
    Room room;
    bool prints_stacks; /* as well as reports and comparisons */
    ReportWriter *report;
    ReportWriter *live_report; /* for a format that `live` has and `report` lacks */
    StacksWriter *stacks;
    ComparisonWriter *comparison;
    const RecordWriter *records;
} OutputFormat;

/* Ends with a NULL name. */
extern const OutputFormat output_formats[];

/* Both look among the formats that can hold `kind`, and give NULL if none fits. A NULL name gives
 * the default, which is the first in the table. */
const OutputFormat *output_format_named(const char *name, SubjectKind kind);
const OutputFormat *output_format_of_path(const char *path, SubjectKind kind);

/* Each list ends with NULL. Free it, but not its words. */
const char **output_format_names(SubjectKind kind);
const char **output_format_extensions(SubjectKind kind);

/* The format must be one that holds the subject. */
void output_format_write(Buf *out, Redactor *redactor, const OutputFormat *format,
                         const OutputSubject *subject);
void report_write_as(Buf *out, Redactor *redactor, const char *format, const Report *report);
