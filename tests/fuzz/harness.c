#include "tests/fuzz/harness.h"

#include <unistd.h>

#include "analyzer/base/file.h"
#include "analyzer/import/xctrace/trace.h"
#include "rules/load/load.h"
#include "rules/packs/packs.h"

const RuleSet *harness_packs(void) {
    static RuleSet rules;
    Buf error = {0};
    if (rules.files.n)
        return &rules;
    for (const Embedded *pack = pack_files; pack->name; pack++)
        if (!ruleset_add_text(&rules, pack->name, embedded_text(pack), true, &error))
            abort();
    if (!ruleset_finish(&rules, &(StrList){0}, &(StrList){0}, &error))
        abort();
    return &rules;
}

static void ignore_alert(void *context, const Alert *alert) {
    (void)context;
    (void)alert;
}

/* Its context is a new timeline, if the format draws one. */
static Observer observer_for(Job job) {
    if (!job.format)
        return (Observer){.alert = ignore_alert};
    if (job.format->room.has_figures)
        return (Observer){.record = timeline_add, .context = timeline_new(NULL)};
    return (Observer){0};
}

static void require_json(Buf *text) {
    Arena arena = {0};
    Json *root;
    if (json_parse(buf_str(text), &arena, &root) != JSON_OK)
        abort();
    arena_free(&arena);
}

static void write_report(Job job, const Analysis *analysis, const Timeline *timeline, Buf *out) {
    if (!job.format)
        return;
    Actions none = {0};
    Report report = report_of(analysis_results(analysis), &none);
    report.timeline = timeline;
    report.screen_width = 60;
    output_format_write(out, NULL, job.format,
                        &(OutputSubject){.kind = SUBJECT_LIVE_REPORT, .report = &report});
    actions_free(&none);
    if (job.format->report == report_write_json || job.format->live_report)
        require_json(out);
}

static void take_draft(void *context, Draft *draft) {
    Analysis *analysis = context;
    if (draft->delivery != DELIVERY_PREVIEW)
        pipeline_take(analysis->pipeline, draft);
}

static void take_draft_early(void *context, Draft *draft) {
    Analysis *analysis = context;
    if (draft->delivery != DELIVERY_AFTER_PREVIEW)
        pipeline_take(analysis->pipeline, draft);
}

void harness_stream(Job job, Str input, size_t piece, Buf *out) {
    Settings settings = DEFAULT_SETTINGS;
    Observer observer = observer_for(job);
    Analysis *analysis = analysis_new(job.rules, &settings, observer);
    Mappings mappings = mappings_of(job.rules);
    ImportContext import_context = import_context_new(&settings.import, &mappings);
    Reader *reader =
        reader_new(&import_context, evidence_add_input(&analysis->results.evidence, "fuzz"),
                   (DraftSink){observer.alert ? take_draft_early : take_draft, analysis});
    for (; input.n; input = str_skip(input, piece)) {
        Buf read = {0}; /* freed at once, so that ASan sees anything that still borrows from it */
        buf_add(&read, str_head(input, piece));
        reader_feed(reader, json_padded(&read));
        buf_free(&read);
        reader_preview(reader);
        if (observer.alert)
            pipeline_flush(analysis->pipeline);
    }
    reader_finish(reader);
    analysis_finish(analysis);
    write_report(job, analysis, observer.context, out);
    timeline_free(observer.context);
    reader_free(reader);
    import_context_free(&import_context);
    analysis_free(analysis);
    free(mappings.at);
}

void harness_export(Job job, Str input, void (*inspect)(Analysis *), Buf *out) {
    InputFiles files = {0};
    int fd = file_temporary(out);
    if (fd < 0 || !file_write_all(fd, input) || lseek(fd, 0, SEEK_SET))
        abort();
    VEC_PUSH(files, (InputFile){.name = format_new("fuzz"), .fd = fd});
    Settings settings = DEFAULT_SETTINGS;
    settings.import.format = xctrace_importer.formats;
    Observer observer = observer_for(job);
    Analysis *analysis = analysis_new(job.rules, &settings, observer);
    pipeline_read(analysis->pipeline, &files, (Progress){0});
    analysis_finish(analysis);
    write_report(job, analysis, observer.context, out);
    if (inspect)
        inspect(analysis);
    timeline_free(observer.context);
    analysis_free(analysis);
    input_files_free(&files);
}
