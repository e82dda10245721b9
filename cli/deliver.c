#include "cli/deliver.h"

#include <signal.h>
#include <unistd.h>

#include "cli/overwrite.h"
#include "cli/say.h"

enum { FILE_MODE = 0666 };

static const OutputFormat *chosen_format(const Options *options) {
    return output_format_named(options->format, options->command->subject);
}

/* The files of `live` have no lines before the report, so they are those of `report`. */
static SubjectKind subject_of_files(const Options *options) {
    SubjectKind kind = options->command->subject;
    return kind == SUBJECT_LIVE_REPORT ? SUBJECT_REPORT : kind;
}

/* Records go to one place only, so there --format is about the file. NULL if nothing fits. */
static const OutputFormat *format_of_file(const Options *options, const char *path) {
    if (options->command->subject == SUBJECT_RECORDS && options->format)
        return chosen_format(options);
    const OutputFormat *format = output_format_of_path(path, subject_of_files(options));
    if (format || !options->format || !file_is_written_in_place(path))
        return format;
    return output_format_named(options->format, subject_of_files(options));
}

static bool check_format(const Options *options, const char *path, Buf *error) {
    if (format_of_file(options, path))
        return true;
    const char **extensions = output_format_extensions(subject_of_files(options));
    buf_printf(error, "-o %s: end the name in ", path);
    buf_add_choices(error, extensions);
    free(extensions);
    return false;
}

static bool check_given_once(const Options *options, const Str *path, Buf *error) {
    if (file_is_written_in_place(path->p))
        return true;
    for (const Str *earlier = options->outputs.at; earlier != path; earlier++)
        if (file_is_same_name(earlier->p, path->p))
            return FAIL(error, "-o %s: that file is given twice", path->p);
    return true;
}

bool deliver_prepare_for(const Options *options, StrList inputs, Buf *error) {
    if (options->command->subject == SUBJECT_RECORDS && options->outputs.n > 1)
        return FAIL(error, "%s writes one file; give -o once", options->command->name);
    VEC_EACH (const Str, path, options->outputs)
        if (!check_format(options, path->p, error) || !check_given_once(options, path, error) ||
            !overwrite_check(path->p, options, inputs, error) || !file_can_replace(path->p, error))
            return false;
    return true;
}

bool deliver_prepare(const Options *options, Buf *error) {
    return deliver_prepare_for(options, options->operands, error);
}

bool deliver_needs_timeline(const Options *options) {
    VEC_EACH (const Str, path, options->outputs)
        if (format_of_file(options, path->p)->room.has_figures)
            return true;
    return chosen_format(options)->room.has_figures;
}

static bool write_files(const Options *options, const OutputSubject *subject, Buf *errors) {
    bool ok = true;
    VEC_EACH (const Str, path, options->outputs) {
        Buf out = {0}, error = {0};
        output_format_write(&out, options->settings.redactor, format_of_file(options, path->p),
                            subject);
        if (!file_replace(path->p, buf_str(&out), FILE_MODE, &error)) {
            buf_separate(errors, "\n");
            buf_add(errors, buf_str(&error));
            ok = false;
        }
        buf_free(&out);
        buf_free(&error);
    }
    return ok;
}

static int print(const Options *options, const OutputSubject *subject, int status) {
    Buf out = {0};
    output_format_write(&out, options->settings.redactor, chosen_format(options), subject);
    return print_result(&out, status);
}

int deliver(const Options *options, const OutputSubject *subject, int status) {
    Buf errors = {0};
    if (!write_files(options, subject, &errors))
        status = say_error(&errors);
    return print(options, subject, status);
}

static bool has_read_nothing(const Evidence *evidence) {
    const uint64_t *counts = evidence->problems.counts;
    return (counts[PROBLEM_INPUT_REFUSED] || counts[PROBLEM_TOOL_FAILED]) &&
           !evidence_records(evidence);
}

void deliver_fit_terminal(Report *report, int fd) {
    report->colour = terminal_has_colour(fd);
    report->screen_width = terminal_width(fd);
}

int deliver_report_files(const Options *options, Report report, Buf *screen, Buf *errors) {
    FailOn fail_on = options->settings.strictness.fail_on;
    if (has_read_nothing(&report.results->evidence))
        return STATUS_ERROR;
    report.status = report.results->status;
    if (fail_on == FAIL_ON_NEVER && report.status != STATUS_ERROR)
        report.status = STATUS_OK;
    report.labels = options->labels;
    report.warnings_fail = fail_on == FAIL_ON_WARN;
    OutputSubject for_files = {.kind = subject_of_files(options), .report = &report};
    if (!write_files(options, &for_files, errors)) {
        Buf repeated = {0};
        report.status = STATUS_ERROR; /* which the files that could be written must say too */
        write_files(options, &for_files, &repeated);
        buf_free(&repeated);
    }

    deliver_fit_terminal(&report, STDOUT_FILENO);
    OutputSubject for_screen = {.kind = options->command->subject, .report = &report};
    output_format_write(screen, options->settings.redactor, chosen_format(options), &for_screen);
    return (int)report.status;
}

int deliver_report(const Options *options, Report report) {
    Buf screen = {0}, errors = {0};
    int status = deliver_report_files(options, report, &screen, &errors);
    if (errors.n)
        say_error(&errors);
    return print_result(&screen, status);
}

bool deliver_stream_start(DeliveryStream *stream, const Options *options, Buf *error) {
    if (!options->outputs.n) {
        *stream = (DeliveryStream){.format = chosen_format(options)};
        signal(SIGPIPE, SIG_DFL); /* `| head` stops it, as it does any filter */
        return true;
    }
    const char *path = options->outputs.at[0].p;
    *stream = (DeliveryStream){.format = format_of_file(options, path), .path = path};
    return replacement_start(&stream->file, path, FILE_MODE, error);
}

void deliver_stream_write(DeliveryStream *stream, Str bytes) {
    int fd = stream->path ? stream->file.fd : STDOUT_FILENO;
    if (!stream->error.n && !file_write_all(fd, bytes))
        file_error(&stream->error, stream->path ? stream->path : "cannot write to standard output");
}

int deliver_stream_finish(DeliveryStream *stream, bool keep, int status) {
    if (stream->path)
        replacement_finish(&stream->file, keep && !stream->error.n, &stream->error);
    return stream->error.n ? say_error(&stream->error) : status;
}
