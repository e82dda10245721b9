#include "cli/batch.h"

#include <sys/stat.h>
#include <unistd.h>

#include "analyzer/base/file.h"
#include "analyzer/import/stacks/stack_reports.h"
#include "apple/saved_reports.h"
#include "apple/trace_export.h"
#include "cli/deliver.h"
#include "cli/say.h"
#include "cli/setup.h"
#include "cli/signals.h"

static bool restore_options(Options *options, const Recorded *recorded, bool with_rules,
                            Buf *error) {
    options->zone = recorded->zone;
    for (size_t i = 0; with_rules && i < recorded->rule_paths.n; i++)
        ARENA_PUSH(&options->arena, options->rules, recorded->rule_paths.at[i]);
    for (const Json *word = json_first(recorded->manifest, "options"); word; word = word->next)
        if (!options_restore(options, word->text, with_rules, error))
            return false;
    return true;
}

/* The first recording brings its options and, unless the user names others, its rules. */
static bool load_options(Batch *batch, const Options *given, Buf *error) {
    const Recorded *first = batch->recordings.n ? &batch->recordings.at[0] : NULL;
    Options *options = &batch->options;
    if (first && !restore_options(options, first, !given->rules.n, error))
        return false;
    if (first && !given->rules.n)
        recorded_note_unread_rules(first, options->settings.problems);

    if (!options_parse(options, given->words, error))
        return false;
    problems_note_all(options->settings.problems, given->settings.problems);
    options->settings.import.expects_stack_reports =
        given->settings.import.expects_stack_reports ||
        (given->command->bit == FOR_STACKS && !options->during.n);
    if (given->command->bit == FOR_INIT)
        options->rules = given->rules;
    return setup_rules(options, !first && given->command->bit != FOR_INIT, error);
}

/* What was logged a moment ago may not be in the store yet. */
static KnownEnd end_of_present(const Settings *settings) {
    const Slice *slice = &settings->filter.slice;
    int64_t now_ns = wall_now_ns() - settings->reorder_ns;
    return (KnownEnd){END_AS_STAMPED, slice->has_end ? MIN_OF(slice->end_ns, now_ns) : now_ns};
}

/* `archive` is NULL for the system's own log. */
static bool start_log(Batch *batch, const TextList *argv, const char *archive, Buf *error) {
    KnownEnd end = archive ? (KnownEnd){0} : end_of_present(&batch->options.settings);
    VEC_PUSH(batch->logs, (Child){0});
    Child *log = &batch->logs.at[batch->logs.n - 1];
    say_command(argv);
    signals_expect_child();
    bool has_started = log_start(log, argv, CHILD_TO_FILE, error);
    signals_add_child(log->pid);
    if (!has_started)
        return false;
    VEC_PUSH(batch->files, (InputFile){.name = str_dup(str_of(archive ? archive : LOG_SHOW_INPUT)),
                                       .fd = child_take_output(log),
                                       .known_end = end});
    return true;
}

static bool open_log(Batch *batch, const char *archive, Buf *error) {
    LogRequest request = batch->options.log;
    request.archive = archive;
    TextList argv = {0};
    bool ok = log_command_show(&request, &argv, error) && start_log(batch, &argv, archive, error);
    text_list_free(&argv);
    return ok;
}

/* `recorded` is NULL unless the file is a recording's. */
static bool open_file(Batch *batch, const char *path, const Recorded *recorded, Buf *error) {
    int fd = file_open(path, error);
    if (fd < 0)
        return false;
    if (!strcmp(path, "-") && !file_is_regular(fd) && !isatty(fd))
        signals_outlast_interrupt();
    if (strcmp(path, "-") != 0 && !str_starts(str_of(path), "/dev/") && file_is_regular(fd)) {
        close(fd); /* a Mac allows only 256 at once */
        fd = -1;
    }
    VEC_PUSH(batch->files, (InputFile){.name = str_dup(str_of(path)),
                                       .fd = fd,
                                       .zone = recorded ? recorded->zone : NULL,
                                       .known_end = recorded ? recorded->known_end : (KnownEnd){0},
                                       .is_recorded = recorded != NULL});
    return true;
}

/* For a child that signals_add_child was told of. Gives its status. */
static int await_child(Child *child) {
    pid_t pid = child->pid;
    child_wait(child);
    signals_remove_child(pid);
    return child->status;
}

static bool run_exporter(Child *child, const TextList *argv, ChildPlan plan, const char *doing,
                         Buf *error) {
    signals_expect_child();
    bool has_started = child_start(child, argv, plan, error);
    signals_add_child(child->pid);
    terminal_status(doing);
    await_child(child);
    terminal_status("");
    return has_started;
}

static bool open_trace(Batch *batch, const char *path, Buf *error) {
    size_t before = batch->files.n;
    TraceExport plan = {.path = path,
                        .wanted = &batch->options.ruleset.names,
                        .group = (unsigned)before + 1,
                        .run = run_exporter,
                        .files = &batch->files};
    trace_export(&plan);
    bool ok = batch->files.n > before;
    if (!ok)
        buf_add(error, buf_str(&plan.error));
    else if (plan.error.n)
        problems_note(batch->options.settings.problems, PROBLEM_TOOL_FAILED, (ProblemPlace){0},
                      buf_str(&plan.error));
    buf_free(&plan.error);
    return ok;
}

static bool open_folder(Batch *batch, const char *path, Buf *error) {
    if (path_has_extension(path, ".trace"))
        return open_trace(batch, path, error);
    VEC_EACH (const Recorded, recorded, batch->recordings) {
        if (!str_eq(file_without_last_slashes(path), recorded->folder))
            continue;
        if (batch->options.settings.import.expects_stack_reports)
            return true; /* its samples are read in place of its log */
        char *input = format_new("%.*s/" RECORDED_INPUT, STR_ARG(recorded->folder));
        bool ok = open_file(batch, input, recorded, error);
        free(input);
        return ok;
    }
    return FAIL(error,
                "%s: a folder that is no recording, .trace or .logarchive; name the files in it, "
                "as in %s/*",
                path, path);
}

static bool open_input(Batch *batch, const char *path, Buf *error) {
    if (path_has_extension(path, ".logarchive"))
        return file_exists(path) ? open_log(batch, path, error) : file_error(error, path);
    batch->has_own_files = true;
    if (path_has_extension(path, ".tracev3"))
        return FAIL(error,
                    "%s: only `log` can decode a .tracev3 file; make an archive with `/usr/bin/log "
                    "collect`, and give spwatch the .logarchive",
                    path);
    return file_is_folder(path) ? open_folder(batch, path, error)
                                : open_file(batch, path, NULL, error);
}

/* A simulator's log is not this Mac's, and neither are its reports. */
static void add_saved_reports(Batch *batch) {
    const Options *options = &batch->options;
    const Filter *filter = &options->settings.filter;
    if (options->log.simulator)
        return;
    int64_t from_ns = filter->slice.has_start ? filter->slice.start_ns : INT64_MIN;
    if (options->log.last)
        from_ns = wall_now_ns() - options->log.last_ns;
    TextList paths = {0};
    saved_reports_find(&filter->processes, from_ns,
                       filter->slice.has_end ? filter->slice.end_ns : INT64_MAX, &paths);
    VEC_EACH (char *, path, paths)
        VEC_PUSH(batch->files, (InputFile){.name = *path, .fd = -1});
    free(paths.at);
}

static bool open_default(Batch *batch, Buf *error) {
    const Options *options = &batch->options;
    if (options_name_a_time(options)) {
        if (!open_log(batch, NULL, error))
            return false;
        add_saved_reports(batch);
        return true;
    }
    if (options->log.simulator)
        return FAIL(error, "--simulator needs a time to read back, such as --last 2m");
    if (!isatty(STDIN_FILENO))
        return open_input(batch, "-", error);
    const char *name = options->command->name;
    return FAIL(
        error,
        "no input. Try one of:\n"
        "  spwatch %s capture.log\n"
        "  spwatch %s --subsystem com.example.app --last 2m\n"
        "  /usr/bin/log show --signpost --last 2m --style ndjson --process App | spwatch %s",
        name, name, name);
}

/* --last counts back from the last record, which takes a first pass to find. */
static bool slice_last(Batch *batch, Buf *error) {
    Settings *settings = &batch->options.settings;
    VEC_EACH (InputFile, file, batch->files)
        if (file->fd >= 0 && !file_make_rewindable(&file->fd, error))
            return false;
    Mappings mappings = mappings_of(&batch->options.ruleset);
    int64_t end_ns;
    if (pipeline_find_end(&settings->import, &mappings, &settings->filter, &batch->files,
                          &end_ns)) {
        settings->filter.slice.has_start = true;
        settings->filter.slice.start_ns = end_ns - batch->options.log.last_ns;
    }
    free(mappings.at);
    VEC_EACH (InputFile, file, batch->files)
        if (file->fd >= 0)
            lseek(file->fd, 0, SEEK_SET);
    return true;
}

bool batch_open(Batch *batch, const Options *options, StrList inputs, Buf *error) {
    *batch = (Batch){.options = options_new(options->command)};
    if (inputs.n > MOST_INPUTS)
        return FAIL(error, "more inputs than the limit of %d; give them in several runs",
                    MOST_INPUTS);
    VEC_EACH (const Str, path, inputs) {
        if (!recorded_is_one(path->p))
            continue;
        VEC_PUSH(batch->recordings, (Recorded){0});
        if (!recorded_open(&batch->recordings.at[batch->recordings.n - 1], path->p, error))
            return false;
    }
    if (!load_options(batch, options, error) || (!inputs.n && !open_default(batch, error)))
        return false;
    VEC_EACH (const Str, path, inputs) {
        if (open_input(batch, path->p, error))
            continue;
        if (inputs.n == 1 || !file_exists(path->p))
            return false;
        /* Among others, it costs only itself. */
        problems_note(batch->options.settings.problems, PROBLEM_INPUT_UNOPENED, (ProblemPlace){0},
                      buf_str(error));
        buf_free(error);
    }
    if (inputs.n > 1 && !batch->files.n && !batch->recordings.n)
        return !problems_write_errors(error, batch->options.settings.problems);
    return !batch->has_own_files || !batch->options.log.last || slice_last(batch, error);
}

typedef struct {
    int64_t next_ns;
    uint64_t total_bytes; /* 0 if some input is a pipe */
    bool is_shown;
} ProgressLine;

static void show_progress(void *context, uint64_t bytes_read) {
    ProgressLine *progress = context;
    int64_t now_ns = monotonic_now_ns();
    if (now_ns < progress->next_ns)
        return;
    progress->next_ns = now_ns + 100 * NS_PER_MS;
    progress->is_shown = true;
    Buf text = {0};
    buf_printf(&text, "reading: %.0f MB", (double)bytes_read / 1e6);
    if (progress->total_bytes)
        buf_printf(&text, ", %.0f %%", 100.0 * (double)bytes_read / (double)progress->total_bytes);
    terminal_status(buf_cstr(&text));
    buf_free(&text);
}

static uint64_t total_bytes(const InputFiles *files) {
    uint64_t total = 0;
    VEC_EACH (const InputFile, file, *files) {
        struct stat info;
        if ((file->fd < 0 ? stat(file->name, &info) : fstat(file->fd, &info)) ||
            !S_ISREG(info.st_mode))
            return 0;
        total += (uint64_t)info.st_size;
    }
    return total;
}

static void finish_log(Batch *batch, Child *log) {
    Buf complaint = {0};
    Problems *problems = analysis_problems(batch->analysis);
    if (problems->counts[PROBLEM_INPUT_REFUSED])
        return; /* it may be stuck writing what nobody reads */
    if (await_child(log)) {
        log_complain(log, "", &complaint);
        problems_note(problems, PROBLEM_TOOL_FAILED, (ProblemPlace){0}, buf_str(&complaint));
    }
    buf_free(&complaint);
}

static void settle_actions(void *context, Record *interval) {
    Batch *batch = context;
    actions_settle(&batch->actions, interval, analysis_problems(batch->analysis));
}

void batch_start(Batch *batch, Observer observer) {
    if (batch->recordings.n)
        observer.closed = (RecordSink){settle_actions, batch};
    batch->analysis = analysis_new(&batch->options.ruleset, &batch->options.settings, observer);
}

void batch_read(Batch *batch) {
    ProgressLine line = {.next_ns = monotonic_now_ns() + 300 * NS_PER_MS,
                         .total_bytes = total_bytes(&batch->files)};
    bool prints_meanwhile = batch->options.command->bit == FOR_EXPORT && isatty(STDOUT_FILENO);
    for (size_t i = 0; i < batch->recordings.n; i++)
        recorded_replay(&batch->recordings.at[i], i, batch->analysis, &batch->actions);
    VEC_EACH (const ActionResult, action, batch->actions.kept)
        if (batch->options.settings.import.expects_stack_reports && action->stacks && action->file)
            stack_reports_read_file(&batch->analysis->results.evidence, action->file);

    bool shows_progress = terminal_is_capable(STDERR_FILENO) && !prints_meanwhile;
    pipeline_read(batch->analysis->pipeline, &batch->files,
                  (Progress){shows_progress ? show_progress : NULL, &line});
    if (line.is_shown)
        terminal_status("");
    VEC_EACH (Child, log, batch->logs)
        finish_log(batch, log);

    analysis_finish(batch->analysis);
}

bool batch_say_errors(Batch *batch) {
    Buf errors = {0};
    if (!problems_write_errors(&errors, analysis_problems(batch->analysis)))
        return false;
    say_error(&errors);
    return true;
}

void batch_free(Batch *batch) {
    VEC_EACH (Child, log, batch->logs) {
        signals_remove_child(log->pid);
        child_free(log);
    }
    analysis_free(batch->analysis);
    VEC_EACH (Recorded, recorded, batch->recordings)
        recorded_free(recorded);
    input_files_free(&batch->files);
    actions_free(&batch->actions);
    options_free(&batch->options);

    free(batch->recordings.at);
    free(batch->logs.at);
}

int batch_run(const Options *options, StrList inputs, int (*use)(Batch *batch)) {
    Buf error = {0};
    if (!deliver_prepare(options, options->operands, &error))
        return say_error(&error);
    Batch batch;
    int status = batch_open(&batch, options, inputs, &error) ? use(&batch) : say_error(&error);
    batch_free(&batch);
    return status;
}
