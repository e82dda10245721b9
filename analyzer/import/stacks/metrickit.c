/* MetricKit's JSON: a payload, one diagnostic or a bare tree, or an array of any of them. Each
 * diagnostic gives a set of samples. */
#include "analyzer/import/stacks/crash_report.h"
#include "analyzer/import/stacks/json_documents.h"
#include "analyzer/import/stacks/localised_duration.h"
#include "analyzer/import/stacks/metrickit_trees.h"
#include "analyzer/import/stacks/report_lines.h"
#include "analyzer/import/stacks/stack_format.h"

/* What a diagnostic takes from the payload around it. */
typedef struct {
    Profiles *profiles;
    uint64_t line;
    Stamp date;
    Str list; /* the key of the list that it is in; may be empty */
} Surroundings;

static bool is_before_first_key(char c) {
    return is_space(c) || c == '[' || c == '{';
}

/* The first key must be one of MetricKit's, since a log's JSON may hold a payload. */
static bool recognise(Str start) {
    static const char *const keys[] = {
        "timeStampBegin", "timeStampEnd",       "version", "callStackTree", "diagnosticMetaData",
        "callStacks",     "callStackPerThread", NULL};
    size_t length = str_span(start, is_before_first_key);
    Str rest = str_skip(start, length);
    if (!str_chr(str_head(start, length), '{') || !str_eat(&rest, "\""))
        return false;
    Str key = str_next(&rest, '"');
    if (str_index(key, keys) < 0 && !str_ends(key, "Diagnostics"))
        return false;
    return str_has(start, "\"callStacks\"") ||
           (str_has(start, "\"timeStampBegin\"") && str_has(start, "Diagnostics\""));
}

static Incident incident_of(Str list, const Json *metadata) {
    if (str_is(list, "hangDiagnostics") || json_get(metadata, "hangDuration"))
        return (Incident){.kind = INCIDENT_HANG,
                          .duration_ns =
                              localised_duration_ns(json_get_text(metadata, "hangDuration"))};
    if (str_is(list, "crashDiagnostics") || json_get(metadata, "terminationReason") ||
        json_get(metadata, "exceptionType") || json_get(metadata, "signal"))
        return incident_of_termination(json_get_text(metadata, "terminationReason"));
    return (Incident){0};
}

static Str image_name_at(const Stack *stack, size_t depth) {
    return depth < stack->depth ? stack_function(stack, depth)->image->name : (Str){0};
}

/* The one that the loader started. Failing that, a crash may be blamed on any thread, but the rest
 * are blamed on the main one. */
static size_t main_thread_of(const TreeStacks *stacks, IncidentKind kind) {
    VEC_EACH (const TreeStack, found, *stacks)
        if (stack_is_rooted_at_start(found->stack))
            return found->thread;
    VEC_EACH (const TreeStack, found, *stacks)
        if (found->is_attributed && kind != INCIDENT_CRASH)
            return found->thread;
    return stacks->at[0].thread;
}

/* The loader also calls libraries, an extension's entry is the system's, and `main` may leave no
 * frame. */
static bool may_be_executable(Str name) {
    static const char *const entered[] = {
        "dyld", "Foundation", "ExtensionFoundation", "UIKitCore", "AppKit", "SwiftUI", NULL};
    return name.n && !str_ends(name, ".dylib") && !str_starts(name, "<") &&
           str_index(name, entered) < 0;
}

/* MetricKit does not name it. It is the image that the loader called, or else the one that is named
 * like the end of the bundle's identifier. */
static Str executable_of(const TreeStacks *stacks, Str bundle) {
    VEC_EACH (const TreeStack, found, *stacks)
        if (stack_is_rooted_at_start(found->stack) &&
            may_be_executable(image_name_at(found->stack, 1)))
            return image_name_at(found->stack, 1);
    while (str_chr(bundle, '.'))
        str_next(&bundle, '.');
    VEC_EACH (const TreeStack, found, *stacks)
        for (size_t depth = 0; depth < found->stack->depth; depth++)
            if (str_eq_fold(image_name_at(found->stack, depth), bundle))
                return image_name_at(found->stack, depth);
    return (Str){0};
}

static void add_stacks(SampleSet *set, Process *process, const TreeStacks *stacks) {
    size_t main_thread = main_thread_of(stacks, set->incident.kind);
    Profile profile = {0};
    Thread *thread = NULL;
    VEC_EACH (const TreeStack, found, *stacks) {
        if (!thread || found->thread != found[-1].thread) {
            char *title = format_new("Thread %zu", found->thread);
            thread = thread_new(set->store, process, str_of(title));
            thread->is_main = found->thread == main_thread;
            free(title);
        }
        Amount amount = {found->samples, found->samples * (uint64_t)NS_PER_MS};
        profile_add(&profile,
                    &(Sighting){.thread = thread, .stack = found->stack, .amount = amount});
    }
    sample_set_add_untimed(set, process, &profile);
    profile_free(&profile);
}

static Process *process_of(StackStore *store, const TreeStacks *stacks, const Json *metadata) {
    uint64_t pid = json_get_whole(metadata, "pid", 0);
    Str name = executable_of(stacks, json_get_text(metadata, "bundleIdentifier"));
    Process *process = process_new(store, name, pid && pid <= INT32_MAX ? (int32_t)pid : NO_PID);
    process->is_subject = true;
    return process;
}

static void read_diagnostic(const Surroundings *around, const Json *diagnostic) {
    StackStore *store = &around->profiles->store;
    const Json *tree = json_get(diagnostic, "callStackTree");
    const Json *metadata = json_get(diagnostic, "diagnosticMetaData");
    TreeStacks stacks = metrickit_stacks_of(store, tree ? tree : diagnostic);
    if (stacks.n) {
        SampleSet *set = sample_set_new(store, false);
        set->date = around->date;
        set->incident = incident_of(around->list, metadata);
        set->incident.app_version = str_keep(&store->arena, json_get_text(metadata, "appVersion"));
        set->incident.line = around->line;
        add_stacks(set, process_of(store, &stacks, metadata), &stacks);
        profiles_add(around->profiles, set);
    }
    free(stacks.at);
}

static void read_object(Profiles *profiles, uint64_t line, const Json *object) {
    Surroundings around = {.profiles = profiles,
                           .line = line,
                           .date = report_date_of(json_get_text(object, "timeStampBegin"))};
    read_diagnostic(&around, object);
    for (const Json *list = object->first; list; list = list->next) {
        if (!str_ends(list->key, "Diagnostics"))
            continue;
        around.list = list->key;
        for (const Json *diagnostic = list->first; diagnostic; diagnostic = diagnostic->next)
            read_diagnostic(&around, diagnostic);
    }
}

static void read_payloads(Profiles *profiles, Input *input, Str text) {
    size_t sets_before = profiles->sets.n;
    JsonDocuments documents = json_documents_of(input, text);
    for (const Json *root; (root = json_documents_next(&documents));)
        for (const Json *object = root->kind == JSON_ARRAY ? root->first : root; object;
             object = object->next)
            read_object(profiles, documents.line, object);
    if (profiles->sets.n == sets_before)
        input_refuse(input, documents.line,
                     "this MetricKit file has no call stack with frames; give the "
                     "jsonRepresentation() of an MXDiagnosticPayload that has diagnostics");
    json_documents_free(&documents);
}

const StackFormat metrickit_format = {.recognise = recognise, .read = read_payloads};
