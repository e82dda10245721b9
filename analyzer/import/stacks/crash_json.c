/* Reports of crashes and watchdog kills in JSON: an .ips file whose bug_type is 309. */
#include "analyzer/import/stacks/crash_report.h"
#include "analyzer/import/stacks/image_frames.h"
#include "analyzer/import/stacks/json_documents.h"
#include "analyzer/import/stacks/stack_format.h"

typedef VEC(ImageNames) ImageList;

/* A body with no first line is told by keys that start their lines, as none does in a log. */
static bool recognise(Str start) {
    if (is_ips_of_type(start, "309"))
        return true;
    Str rest = str_trim_left(start);
    return str_is(str_trim(str_next(&rest, '\n')), "{") && str_has(start, "\n  \"procName\"") &&
           str_has(start, "\n  \"faultingThread\"");
}

static Str either(Str first, Str second) {
    return first.n ? first : second;
}

static void write_termination(Buf *out, const Json *body) {
    const Json *termination = json_get(body, "termination");
    buf_printf(out, "code %.*s\n", STR_ARG(json_get_text(termination, "code")));
    for (const Json *member = termination ? termination->first : NULL; member;
         member = member->next)
        for (const Json *reason = member->first; reason; reason = reason->next)
            buf_printf(out, "%.*s\n", STR_ARG(reason->text));
}

static CrashHead head_of(const Json *first_line, const Json *body) {
    uint64_t pid = json_get_whole(body, "pid", 0);
    Str version = json_get_text(json_get(body, "bundleInfo"), "CFBundleShortVersionString");
    return (CrashHead){
        .process = either(json_get_text(body, "procName"), json_get_text(first_line, "app_name")),
        .path = json_get_text(body, "procPath"),
        .pid = pid && pid <= INT32_MAX ? (int32_t)pid : NO_PID,
        .app_version = either(version, json_get_text(first_line, "app_version")),
        .date = either(json_get_text(body, "captureTime"), json_get_text(first_line, "timestamp"))};
}

static ImageList images_of(const Json *body) {
    ImageList images = {0};
    for (const Json *image = json_first(body, "usedImages"); image; image = image->next)
        VEC_PUSH(images, (ImageNames){json_get_text(image, "name"), json_get_text(image, "path"),
                                      json_get_text(image, "uuid")});
    return images;
}

static const Frame *frame_of(StackStore *store, const Json *frame, const ImageList *images) {
    uint64_t index = json_get_whole(frame, "imageIndex", UINT64_MAX);
    SourcePlace place = {json_get_text(frame, "sourceFile"), json_get_whole(frame, "sourceLine", 0),
                         json_get_whole(frame, "imageOffset", 0)};
    return frame_in_image(store, index < images->n ? images->at[index] : (ImageNames){0},
                          json_get_text(frame, "symbol"), place);
}

static void read_threads(CrashReport *report, const Json *body) {
    ImageList images = images_of(body);
    uint64_t number = 0;
    for (const Json *thread = json_first(body, "threads"); thread && !report->input->is_refused;
         thread = thread->next) {
        for (const Json *frame = json_first(thread, "frames"); frame; frame = frame->next)
            VEC_PUSH(report->frames, frame_of(&report->profiles->store, frame, &images)->index);
        CrashThread names = {number++, json_get_whole(thread, "id", 0),
                             json_get_text(thread, "name"), json_get_text(thread, "queue")};
        crash_report_end_thread(report, names, report->head.line);
    }
    free(images.at);
}

static void read_report(Profiles *profiles, JsonDocuments *documents, const Json *first) {
    uint64_t line = documents->line;
    const Json *body = json_get(first, "procName") ? first : json_documents_next(documents);
    Buf termination = {0};
    write_termination(&termination, body);
    CrashHead head = head_of(first, body);
    head.termination = buf_str(&termination);
    head.line = line;
    CrashReport report = crash_report_start(profiles, documents->input, head);
    read_threads(&report, body);
    crash_report_finish(&report);
    buf_free(&termination);
}

static void read_reports(Profiles *profiles, Input *input, Str text) {
    JsonDocuments documents = json_documents_of(input, text);
    for (const Json *first; (first = json_documents_next(&documents));)
        read_report(profiles, &documents, first);
    json_documents_free(&documents);
}

const StackFormat crash_json_format = {.recognise = recognise, .read = read_reports};
