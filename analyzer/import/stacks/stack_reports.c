#include "analyzer/import/stacks/stack_reports.h"

#include "analyzer/base/file.h"
#include "analyzer/import/generic/noise.h"
#include "analyzer/import/stacks/stack_format.h"
#include "analyzer/model/hang.h"

enum { LARGEST_REPORT = 256 << 20 };

/* The first that recognises a file takes it. */
static const StackFormat *const stack_formats[] = {
    &sysdiagnose_format,  /* refused */
    &stackshot_format,    /* refused */
    &crash_json_format,   /* watchdog kills and crashes */
    &crash_text_format,   /* the same, as text */
    &metrickit_format,    /* MetricKit's diagnostics */
    &call_graph_format,   /* `sample`, spindump and their kin */
    &pasted_stack_format, /* last, since it takes the frames of any of them */
};

static const Format formats[] = {{.name = "stacks"}, {0}};

/* A report that is to become a record. */
typedef struct {
    const SampleSet *set;
    uint16_t input;
    int64_t end_ns;
    size_t order;
} Pending;

typedef struct {
    Profiles *profiles;
    Input *input;
    Buf text;
    VEC(Pending) pending;
    size_t drawn;
    FieldList fields;
} ReportFiles;

static const StackFormat *format_of(Str start) {
    Buf plain = {0};
    strip_unseen(&plain, str_head(start, STACK_REPORT_START));
    const StackFormat *found = NULL;
    for (size_t i = 0; !found && i < COUNT_OF(stack_formats); i++)
        if (stack_formats[i]->recognise(buf_str(&plain)))
            found = stack_formats[i];
    buf_free(&plain);
    return found;
}

bool stack_reports_recognise(Str start) {
    return format_of(start) != NULL;
}

/* What no format knows goes to the one that says best what is wrong with it. */
static void read_file_text(Profiles *profiles, Input *input, Buf *text) {
    memset(buf_reserve(text, JSON_PADDING), 0, JSON_PADDING);
    const StackFormat *format = format_of(buf_str(text));
    stack_store_forget_uuids(&profiles->store);
    if (format && format->refusal)
        input_refuse(input, 0, "%s", format->refusal);
    else
        (format ? format : &call_graph_format)->read(profiles, input, buf_str(text));
    if (stack_store_is_full(&profiles->store))
        input_refuse(input, 0, TOO_MANY_STACKS);
}

static void *files_new(const ImportSettings *settings, Evidence *evidence) {
    (void)settings;
    ReportFiles *files = NEW(ReportFiles);
    files->profiles = &evidence->profiles;
    return files;
}

static void files_free(void *state) {
    ReportFiles *files = state;
    buf_free(&files->text);
    fields_free(&files->fields);
    free(files->pending.at);
    free(files);
}

static void files_open(void *state, Input *input) {
    ReportFiles *files = state;
    files->input = input;
    files->text.n = 0;
    input->format = formats;
}

static void files_feed(void *state, Str bytes, void *parsed) {
    ReportFiles *files = state;
    (void)parsed;
    /* An archive is refused by its start, since the whole is over the limit. */
    const StackFormat *format = files->text.n ? NULL : format_of(bytes);
    if (format && format->refusal)
        input_refuse(files->input, 0, "%s", format->refusal);
    else if (files->text.n + bytes.n > LARGEST_REPORT)
        input_refuse(files->input, 0, "a report of stacks larger than the limit of %d MiB",
                     LARGEST_REPORT >> 20);
    else
        buf_add(&files->text, bytes);
}

static uint64_t files_finish(void *state) {
    ReportFiles *files = state;
    size_t first = files->profiles->sets.n;
    if (!files->input->is_refused)
        read_file_text(files->profiles, files->input, &files->text);
    bool has_hang = false;
    bool has_crash = false;
    for (size_t i = first; i < files->profiles->sets.n; i++) {
        has_hang |= files->profiles->sets.at[i]->incident.kind == INCIDENT_HANG;
        has_crash |= files->profiles->sets.at[i]->incident.kind == INCIDENT_CRASH;
    }
    if (has_crash)
        input_note(files->input, PROBLEM_CRASH_IS_NO_HANG, 0, NULL);
    for (size_t i = first; i < files->profiles->sets.n; i++) {
        SampleSet *set = files->profiles->sets.at[i];
        set->incident.is_beside_hang = has_hang && set->incident.kind != INCIDENT_HANG;
        if (set->incident.kind != INCIDENT_CRASH && sample_set_subject(set))
            VEC_PUSH(files->pending, (Pending){set, files->input->index,
                                               set->date.ns + set->incident.duration_ns, i});
    }
    return 0;
}

static int earliest_first(const void *left, const void *right) {
    const Pending *a = left, *b = right;
    return a->end_ns != b->end_ns ? COMPARE(a->end_ns, b->end_ns) : COMPARE(a->order, b->order);
}

static void files_seal(void *state) {
    ReportFiles *files = state;
    VEC_SORT(files->pending, earliest_first);
}

/* A report that states no hang is a record too, so that it gets its cause. */
static bool files_next(void *state, DraftSink sink) {
    ReportFiles *files = state;
    if (files->drawn == files->pending.n)
        return false;
    const Pending *report = &files->pending.at[files->drawn++];
    const Incident *incident = &report->set->incident;
    const Process *process = sample_set_subject(report->set)->process;
    Draft draft = {.name = STR(STACKS_RECORD),
                   .fields = &files->fields,
                   .record = {.format = formats,
                              .kind = RECORD_INTERVAL,
                              .pairing = PAIRING_PAIRED,
                              .samples = report->set,
                              .input = report->input,
                              .line = MAX_OF(incident->line, 1),
                              .pid = process->pid,
                              .process_path = process->name,
                              .is_untimed = !incident->duration_ns,
                              .states_duration = incident->duration_ns > 0}};
    draft_set_stamp(&draft, report->set->date);
    draft.record.time_ns += incident->duration_ns;
    fields_clear(&files->fields);
    if (incident->kind == INCIDENT_HANG)
        draft_make_hang(&draft, &files->fields);
    if (incident->is_kill && !incident->duration_ns)
        fields_add(&files->fields, STR("tier"), STR("severe"));
    if (incident->app_version.n)
        fields_add(&files->fields, STR("appVersion"), incident->app_version);
    sink.take(sink.context, &draft);
    return true;
}

static bool recognise(const ImportSettings *settings, Str start) {
    return settings->expects_stack_reports || stack_reports_recognise(start);
}

static const DocumentReader documents = {
    .recognise = recognise,
    .create = files_new,
    .open = files_open,
    .feed = files_feed,
    .finish = files_finish,
    .seal = files_seal,
    .next = files_next,
    .destroy = files_free,
};

const Importer stack_report_importer = {.formats = formats, .documents = &documents};

const Input *stack_reports_read_text(Evidence *evidence, const char *name, Str text) {
    Input *input = evidence_add_input(evidence, name);
    Buf copy = {0};
    buf_add(&copy, text);
    read_file_text(&evidence->profiles, input, &copy);
    buf_free(&copy);
    return input;
}

const Input *stack_reports_read_file(Evidence *evidence, const char *path) {
    Input *input = evidence_add_input(evidence, path);
    Buf text = {0}, error = {0};
    if (file_read(path, LARGEST_REPORT, &text, &error))
        read_file_text(&evidence->profiles, input, &text);
    else
        input_refuse(input, 0, "%s", buf_cstr(&error) + strlen(path) + strlen(": "));
    buf_free(&error);
    buf_free(&text);
    return input;
}
