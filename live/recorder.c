#include "live/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyzer/base/child.h"
#include "analyzer/base/file.h"
#include "live/recorded.h"
#include "report/formats/formats.h"

#define FLUSH_NS (500 * NS_PER_MS)
/* Holds disk space for the manifest, which must be written even when the disk is full. */
#define RESERVE ".reserve"
enum { RESERVE_BYTES = 32 * 1024, PIECE_BYTES = 4096 };

static const char *path_of(Recorder *recorder, const char *name) {
    char *path = format_new("%s/%s", recorder->plan.folder, name);
    arena_own(&recorder->arena, path, free);
    return path;
}

static void write_file_entry(JsonOut *json, Recorder *recorder, const char *name) {
    uint64_t size;
    uint32_t crc;
    if (!file_checksum(path_of(recorder, name), &size, &crc))
        return;
    json_open(json, NULL, '{');
    json_string(json, "name", name);
    json_count(json, "size", size);
    json_count(json, "crc32", crc);
    json_close(json, '}');
}

static void write_files(JsonOut *json, Recorder *recorder) {
    static const char *const names[] = {RECORDED_INPUT, RECORDED_FINDINGS, "summary.md"};
    TextList samples = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        write_file_entry(json, recorder, names[i]);
    VEC_EACH (char *, name, recorder->rule_files)
        write_file_entry(json, recorder, *name);
    file_list(recorder->samples, &samples, NULL);
    VEC_EACH (char *, path, samples)
        write_file_entry(json, recorder, *path + strlen(recorder->plan.folder) + 1);
    text_list_free(&samples);
}

/* POSIX counts a zone's offset westward. */
static void write_zone(JsonOut *json, Stamp now) {
    int minutes = abs(now.zone_s) / 60;
    char *fixed =
        format_new("LOC%c%02d:%02d", now.zone_s > 0 ? '-' : '+', minutes / 60, minutes % 60);
    json_string(json, "timeZone", tool_path("TZ", fixed));
    free(fixed);
}

/* A rule's own doubts depend on the rules that the recording is judged by. */
static void write_doubts(JsonOut *json, const Problems *problems) {
    ProblemList of_input = {0};
    VEC_EACH (Problem *const, problem, problems->all)
        if (!(*problem)->place.rule.n)
            VEC_PUSH(of_input, *problem);
    problems_write_json(json, of_input);
    free(of_input.at);
}

/* `finished` is NULL until the end. A manifest that cannot be updated still says that the recording
 * has not ended. */
static bool write_manifest(Recorder *recorder, const Results *finished, Buf *error) {
    Buf text = {0};
    JsonOut json = {.out = &text, .indented_depth = 2};
    json_open(&json, NULL, '{');
    json_count(&json, "version", 1);
    json_string(&json, "spwatch", PACKAGE_VERSION);
    json_stamp(&json, "started", recorder->started);
    write_zone(&json, recorder->started);
    json_open(&json, "commands", '[');
    VEC_EACH (const TextList *const, argv, recorder->commands)
        json_strings(&json, NULL, *argv);
    json_close(&json, ']');
    json_strings(&json, "rules", &recorder->rule_files);
    json_strings(&json, "options", recorder->plan.options);
    json_open(&json, "files", '[');
    if (finished)
        write_files(&json, recorder);
    json_close(&json, ']');
    json_strings(&json, "missingEvidence", &recorder->missing);
    if (finished)
        write_doubts(&json, &finished->evidence.problems);
    KnownEnd end = finished ? finished->evidence.inputs.at[0]->known_end : (KnownEnd){0};
    if (end.kind == END_ON_LOG_CLOCK && end.ns >= 0 && !recorder->missing.n)
        json_big(&json, "knownEndNs", (uint64_t)end.ns);
    if (finished)
        json_stamp(&json, "ended", stamp_local(wall_now_ns()));
    json_close(&json, '}');
    bool ok = file_replace(path_of(recorder, RECORDED_MANIFEST), buf_str(&text), 0600, error);
    buf_free(&text);
    return ok;
}

static void stop(Recorder *recorder, const char *cause) {
    if (!recorder->input)
        return;
    VEC_PUSH(recorder->missing,
             format_new("the recording stopped early, and lacks all that came after: %s", cause));
    gzclose(recorder->input);
    recorder->input = NULL;
    recorder->flush_ns = INT64_MAX;
    unlink(path_of(recorder, RESERVE));
    write_manifest(recorder, NULL, NULL);
}

static int create(Recorder *recorder, const char *name, Buf *error) {
    const char *path = path_of(recorder, name);
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        file_error(error, path);
    return fd;
}

static bool make_folders(Recorder *recorder, Buf *error) {
    const char *folder = recorder->plan.folder;
    TextList present = {0};
    bool ok = !mkdir(folder, 0700) ||
              (errno == EEXIST ? file_list(folder, &present, error) : file_error(error, folder));
    if (present.n)
        ok = FAIL(error, "%s: this folder is not empty; record to a new one", folder);
    text_list_free(&present);
    recorder->samples = path_of(recorder, "samples");
    return ok && ((!chmod(folder, 0700) && !mkdir(recorder->samples, 0700) &&
                   !mkdir(path_of(recorder, "rules"), 0700)) ||
                  file_error(error, folder));
}

static bool keep_rules(Recorder *recorder, const RuleSet *rules, Buf *error) {
    for (size_t i = 0; i < rules->files.n; i++) {
        const RuleFile *file = rules->files.at[i];
        char *name = format_new("rules/%.*s.yaml", STR_ARG(file->name));
        if (file_exists(path_of(recorder, name))) {
            free(name);
            name = format_new("rules/%.*s-%zu.yaml", STR_ARG(file->name), i + 1);
        }
        VEC_PUSH(recorder->rule_files, name);
        recorder->other_bytes += file->source.n;
        if (!file_replace(path_of(recorder, name), file->source, 0600, error))
            return false;
    }
    return true;
}

static void reserve_space(Recorder *recorder) {
    Buf filler = {0};
    buf_repeat(&filler, "-", RESERVE_BYTES);
    file_replace(path_of(recorder, RESERVE), buf_str(&filler), 0600, NULL);
    buf_free(&filler);
}

static bool create_files(Recorder *recorder, Buf *error) {
    recorder->findings_fd = create(recorder, RECORDED_FINDINGS, error);
    int input_fd = recorder->findings_fd < 0 ? -1 : create(recorder, RECORDED_INPUT, error);
    if (input_fd < 0)
        return false;
    recorder->input = mem_required(gzdopen(input_fd, "wb1"));
    return true;
}

bool recorder_open(Recorder *recorder, RecorderPlan plan, const RuleSet *rules, Buf *error) {
    *recorder =
        (Recorder){.plan = plan, .flush_ns = INT64_MAX, .started = stamp_local(wall_now_ns())};
    if (!plan.folder)
        return true;
    VEC_PUSH(recorder->commands, plan.own_command);
    if (!make_folders(recorder, error) || !keep_rules(recorder, rules, error) ||
        !create_files(recorder, error) || !write_manifest(recorder, NULL, error))
        return false;
    reserve_space(recorder);
    return true;
}

void recorder_free(Recorder *recorder) {
    gzclose(recorder->input);
    if (recorder->findings_fd > 0)
        close(recorder->findings_fd);
    text_list_free(&recorder->rule_files);
    text_list_free(&recorder->missing);
    arena_free(&recorder->arena);
    free(recorder->commands.at);
}

void recorder_note_command(Recorder *recorder, const TextList *argv) {
    if (!recorder->plan.folder)
        return;
    VEC_PUSH(recorder->commands, argv);
    write_manifest(recorder, NULL, NULL);
}

static void flush(Recorder *recorder) {
    recorder->flush_ns = INT64_MAX;
    recorder->unflushed_bytes = 0;
    if (recorder->input && gzflush(recorder->input, Z_SYNC_FLUSH) != Z_OK)
        stop(recorder, strerror(errno));
}

/* What is not flushed yet counts at its full size, so the limit is never passed. */
static bool would_overflow(Recorder *recorder, size_t more) {
    return recorder->input && (uint64_t)gzoffset(recorder->input) + recorder->other_bytes +
                                      recorder->unflushed_bytes + more >
                                  recorder->plan.max_bytes;
}

static bool has_room(Recorder *recorder, size_t more) {
    if (would_overflow(recorder, more))
        flush(recorder);
    if (would_overflow(recorder, more))
        stop(recorder, "it reached --max-size");
    return recorder->input != NULL;
}

void recorder_add_input(Recorder *recorder, Str bytes) {
    while (bytes.n) {
        Str piece = str_head(bytes, PIECE_BYTES);
        if (!has_room(recorder, piece.n))
            return;
        recorder->unflushed_bytes += piece.n;
        if (recorder->flush_ns == INT64_MAX)
            recorder->flush_ns = monotonic_now_ns() + FLUSH_NS;
        if (gzwrite(recorder->input, piece.p, (unsigned)piece.n) <= 0)
            stop(recorder, strerror(errno));
        bytes = str_skip(bytes, piece.n);
    }
}

void recorder_add_finding(Recorder *recorder, Str line) {
    if (!has_room(recorder, line.n))
        return;
    recorder->other_bytes += line.n;
    if (!file_write_all(recorder->findings_fd, line))
        stop(recorder, strerror(errno));
}

void recorder_count_sample(Recorder *recorder, const char *path) {
    struct stat info;
    if (!stat(path, &info))
        recorder->other_bytes += (uint64_t)info.st_size;
}

const char *recorder_poll(Recorder *recorder, int64_t now_ns) {
    if (now_ns >= recorder->flush_ns)
        flush(recorder);
    if (!recorder->missing.n || recorder->has_told)
        return NULL;
    recorder->has_told = true;
    return recorder->missing.at[0];
}

bool recorder_finish(Recorder *recorder, const Report *report, Buf *error) {
    if (recorder->input && gzflush(recorder->input, Z_FINISH) != Z_OK)
        stop(recorder, strerror(errno));
    gzclose(recorder->input);
    recorder->input = NULL;
    Buf summary = {0}, cause = {0};
    report_write_as(&summary, NULL, "markdown", report);
    if (!file_replace(path_of(recorder, "summary.md"), buf_str(&summary), 0600, &cause))
        VEC_PUSH(recorder->missing, buf_take(&cause));
    buf_free(&summary);
    unlink(path_of(recorder, RESERVE));
    return write_manifest(recorder, report->results, error);
}
