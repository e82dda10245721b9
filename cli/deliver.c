#include "cli/deliver.h"

#include <unistd.h>

#include "cli/say.h"
#include "cli/setup.h"
#include "live/recorded.h"
#include "rules/packs/packs.h"

/* The files of `live` have no lines before the report, so they are those of `report`. */
static SubjectKind subject_of_files(const Options *options) {
    SubjectKind kind = options->command->subject;
    return kind == SUBJECT_LIVE_REPORT ? SUBJECT_REPORT : kind;
}

/* Records go to one place only, so there --format is about the file. NULL if nothing fits. */
const OutputFormat *deliver_format(const Options *options, const char *path) {
    if (!path || (options->command->subject == SUBJECT_RECORDS && options->format))
        return output_format_named(options->format, options->command->subject);
    const OutputFormat *format = output_format_of_path(path, subject_of_files(options));
    if (format || !options->format || !file_is_written_in_place(path))
        return format;
    return output_format_named(options->format, subject_of_files(options));
}

static bool check_format(const Options *options, const char *path, Buf *error) {
    if (deliver_format(options, path))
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

/* Apple's tools may read any file in a .trace or a .logarchive. */
static bool is_part_of(const char *output, const char *input) {
    if (recorded_is_one(input))
        return recorded_has_file(input, output);
    return path_is_bundle(input) && file_is_inside(output, input);
}

static bool is_rule_file(const char *output, StrList rules) {
    if (!rules.n)
        return file_would_overwrite(output, DEFAULT_RULES);
    VEC_EACH (const Str, path, rules)
        if (!pack_named(*path) && file_would_overwrite(output, path->p))
            return true;
    return false;
}

/* The other files of `--record` have names that no format takes, or are reports themselves. */
static bool is_new_manifest(const char *output, const char *folder) {
    char *manifest = format_new("%s/" RECORDED_MANIFEST, folder);
    bool is_same = file_is_same_name(output, manifest);
    free(manifest);
    return is_same;
}

/* No inputs means standard input. */
static bool check_not_read(const char *output, const Options *options, StrList inputs, Buf *error) {
    if (!inputs.n && file_would_overwrite(output, "-"))
        return FAIL(error, "-o %s: that is also an input, and would be overwritten", output);
    VEC_EACH (const Str, input, inputs) {
        if (file_would_overwrite(output, input->p))
            return FAIL(error, "-o %s: that is also an input, and would be overwritten", output);
        if (is_part_of(output, input->p))
            return FAIL(error, "-o %s: that is part of the input %s, and would be overwritten",
                        output, input->p);
    }
    if (options->live.recording.folder && is_new_manifest(output, options->live.recording.folder))
        return FAIL(error, "-o %s: that is part of the recording, and would be overwritten",
                    output);
    if (is_rule_file(output, options->rules))
        return FAIL(error, "-o %s: that is also a rule file, and would be overwritten", output);
    return true;
}

bool deliver_prepare(const Options *options, StrList inputs, Buf *error) {
    if (options->command->subject == SUBJECT_RECORDS && options->outputs.n > 1)
        return FAIL(error, "%s writes one file; give -o once", options->command->name);
    VEC_EACH (const Str, path, options->outputs)
        if (!check_format(options, path->p, error) || !check_given_once(options, path, error) ||
            !check_not_read(path->p, options, inputs, error) || !file_can_replace(path->p, error))
            return false;
    return true;
}

bool deliver_needs_timeline(const Options *options) {
    VEC_EACH (const Str, path, options->outputs)
        if (deliver_format(options, path->p)->room.has_figures)
            return true;
    return deliver_format(options, NULL)->room.has_figures;
}

static bool write_files(const Options *options, const OutputSubject *subject, Buf *errors) {
    bool ok = true;
    VEC_EACH (const Str, path, options->outputs) {
        Buf out = {0}, error = {0};
        output_format_write(&out, options->settings.redactor, deliver_format(options, path->p),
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

int deliver(const Options *options, const OutputSubject *subject, int status) {
    Buf errors = {0};
    if (!write_files(options, subject, &errors))
        status = say_error(&errors);
    Buf out = {0};
    output_format_write(&out, options->settings.redactor, deliver_format(options, NULL), subject);
    return print_result(&out, status);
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

int deliver_report(const Options *options, Report report, Buf *screen, Buf *errors) {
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
    output_format_write(screen, options->settings.redactor, deliver_format(options, NULL),
                        &for_screen);
    return (int)report.status;
}
