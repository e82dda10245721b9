#include "live/recorded.h"

#include <unistd.h>
#include <zlib.h>

#include "analyzer/base/file.h"
#include "triggers/sample_reading.h"

enum { LARGEST_MANIFEST = 16 << 20, LARGEST_FINDINGS = 1 << 30 };

bool file_checksum(const char *path, uint64_t *size, uint32_t *crc) {
    char bytes[32 * 1024];
    ssize_t count = -1;
    int fd = file_open(path, NULL);
    *size = *crc = 0;
    while (fd >= 0 && (count = file_read_some(fd, bytes, sizeof bytes)) > 0) {
        *crc = (uint32_t)crc32(*crc, (const Bytef *)bytes, (uInt)count);
        *size += (uint64_t)count;
    }
    if (fd >= 0)
        close(fd);
    return !count;
}

/* A manifest can only name files inside its folder. The path lasts as long as the recording. */
static const char *path_in(Recorded *recorded, Str name) {
    if (str_has(name, "../"))
        name = str_basename(name);
    char *path = format_new("%.*s/%.*s", STR_ARG(recorded->folder), STR_ARG(name));
    arena_own(&recorded->arena, path, free);
    return path;
}

bool recorded_is_one(const char *path) {
    char *manifest = format_new("%s/" RECORDED_MANIFEST, path);
    bool exists = file_exists(manifest);
    free(manifest);
    return exists;
}

/* Nanoseconds are strings, since no double holds them. */
static bool read_ns(const Json *object, const char *key, int64_t *ns) {
    Str digits = json_get_text(object, key);
    uint64_t value;
    bool ok = eat_decimal(&digits, &value) && value <= TIME_LIMIT_NS;
    if (ok)
        *ns = (int64_t)value;
    return ok;
}

static void read_manifest(Recorded *recorded) {
    Arena *arena = &recorded->arena;
    if (read_ns(recorded->manifest, "knownEndNs", &recorded->known_end.ns))
        recorded->known_end.kind = END_ON_LOG_CLOCK;
    /* Compact style's stamps have no zone, and marks and samples must still line up with them. */
    Str zone = json_get_text(recorded->manifest, "timeZone");
    if (zone.n)
        recorded->zone = zone_new(zone.p);
    for (const Json *name = json_first(recorded->manifest, "rules"); name; name = name->next)
        ARENA_PUSH(arena, recorded->rule_paths, str_of(path_in(recorded, name->text)));
}

bool recorded_open(Recorded *recorded, const char *folder, Buf *error) {
    recorded->folder = str_keep(&recorded->arena, file_without_last_slashes(folder));
    const char *path = path_in(recorded, STR(RECORDED_MANIFEST));
    Buf text = {0};
    bool ok = file_read(path, LARGEST_MANIFEST, &text, error);
    if (ok && json_parse(buf_str(&text), &recorded->arena, &recorded->manifest) != JSON_OK)
        ok = FAIL(error,
                  "%s: not valid JSON; the log itself can still be read: spwatch report "
                  "%s/" RECORDED_INPUT,
                  path, folder);
    if (ok && json_get_number(recorded->manifest, "version") != 1)
        ok = FAIL(error, "%s: not a recording of version 1; upgrade spwatch", path);
    if (ok)
        read_manifest(recorded);
    buf_free(&text);
    return ok;
}

void recorded_free(Recorded *recorded) {
    zone_free(recorded->zone);
    arena_free(&recorded->arena);
}

static bool is_of_kind(const Json *doubt, ProblemKind kind) {
    return str_is(json_get_text(doubt, "kind"), problem_types[kind].category);
}

void recorded_note_unread_rules(const Recorded *recorded, Problems *problems) {
    for (const Json *doubt = json_first(recorded->manifest, "doubts"); doubt; doubt = doubt->next)
        if (is_of_kind(doubt, PROBLEM_RULES_UNREAD_WHEN_RECORDED))
            problems_note(problems, PROBLEM_RULES_UNREAD_WHEN_RECORDED, (ProblemPlace){0},
                          json_get_text(doubt, "message"));
}

/* A recording that never ended has samples that its manifest does not name. */
static bool has_sample(Recorded *recorded, const char *path) {
    TextList present = {0};
    bool has = false;
    file_list(path_in(recorded, STR("samples")), &present, NULL);
    VEC_EACH (char *, sample, present) {
        Str name = str_basename(str_of(*sample));
        if (str_starts(name, "sample-") && str_ends(name, ".txt"))
            has |= file_would_overwrite(path, *sample);
    }
    text_list_free(&present);
    return has;
}

bool recorded_has_file(const char *folder, const char *path) {
    static const char *const names[] = {RECORDED_MANIFEST, RECORDED_INPUT, RECORDED_FINDINGS};
    Recorded recorded = {0};
    Buf ignored = {0};
    bool is_readable = recorded_open(&recorded, folder, &ignored);
    bool has = has_sample(&recorded, path);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        has |= file_would_overwrite(path, path_in(&recorded, str_of(names[i])));
    VEC_EACH (const Str, rules, recorded.rule_paths)
        has |= file_would_overwrite(path, rules->p);
    for (const Json *file = is_readable ? json_first(recorded.manifest, "files") : NULL; file;
         file = file->next)
        has |= file_would_overwrite(path, path_in(&recorded, json_get_text(file, "name")));
    recorded_free(&recorded);
    buf_free(&ignored);
    return has;
}

static void replay_line(const Recorded *recorded, size_t number, const Json *line,
                        Analysis *analysis, Actions *actions) {
    Str type = json_get_text(line, "type");
    if (str_is(type, "action")) {
        ActionResult action = action_from_json(line, recorded->zone);
        char *moved = action.file ? format_new("%.*s/samples/%.*s", STR_ARG(recorded->folder),
                                               STR_ARG(str_basename(str_of(action.file))))
                                  : NULL;
        free(action.file);
        action.file = moved;
        if (moved && actions_want_calls(actions, &action))
            action.calls = sample_read_calls(moved, analysis_classifier(analysis)->guide,
                                             &analysis->settings.symbols);

        actions_add(actions, action);
    }
    int edge = str_is(type, MARK)       ? EDGE_EVENT
               : str_is(type, SAMPLING) ? str_index(json_get_text(line, "edge"), edge_names)
                                        : -1;
    OwnEvent event = {.edge = (Edge)MAX_OF(edge, 0),
                      .id = str_hash(json_get_text(line, "id"), number)};
    if (!read_ns(line, "timeNs", &event.time_ns))
        return;
    if (!stamp_parse(json_get_text(line, "time"), &event.stamp))
        event.stamp = (Stamp){.ns = event.time_ns, .kind = STAMP_RELATIVE, .digits = 3};
    double pid = json_get_number(line, "pid");
    if (pid > 0 && pid <= INT32_MAX)
        event.pid = (int32_t)pid;
    if (str_is(type, RECORDED_EXIT))
        lives_note_exit(&analysis->results.evidence.lives, event.pid, event.time_ns);
    else if (edge > 0)
        analysis_inject(analysis, event);
}

static void note(const Recorded *recorded, Problems *problems, ProblemKind kind, Str text) {
    char *detail = format_new("%.*s: %.*s", STR_ARG(recorded->folder), STR_ARG(text));
    problems_note(problems, kind, (ProblemPlace){0}, str_of(detail));
    free(detail);
}

static void check_manifest(Recorded *recorded, Problems *problems) {
    if (!json_get_text(recorded->manifest, "ended").n)
        problems_note(problems, PROBLEM_RECORDING_UNENDED, (ProblemPlace){0}, recorded->folder);
    for (const Json *missing = json_first(recorded->manifest, "missingEvidence"); missing;
         missing = missing->next)
        note(recorded, problems, PROBLEM_WHEN_RECORDED, missing->text);
    /* The other kinds are found again in the input. */
    for (const Json *kept = json_first(recorded->manifest, "doubts"); kept; kept = kept->next)
        if (is_of_kind(kept, PROBLEM_WHEN_RECORDED))
            note(recorded, problems, PROBLEM_WHEN_RECORDED, json_get_text(kept, "message"));
    for (const Json *file = json_first(recorded->manifest, "files"); file; file = file->next) {
        uint64_t size;
        uint32_t crc;
        const char *path = path_in(recorded, json_get_text(file, "name"));
        if (!file_checksum(path, &size, &crc) || (double)size != json_get_number(file, "size") ||
            crc != json_get_number(file, "crc32"))
            note(recorded, problems, PROBLEM_RECORDING_CHANGED, json_get_text(file, "name"));
    }
}

void recorded_replay(Recorded *recorded, size_t number, Analysis *analysis, Actions *actions) {
    check_manifest(recorded, analysis_problems(analysis));

    const char *path = path_in(recorded, STR(RECORDED_FINDINGS));
    Buf text = {0};
    Arena scratch = {0};
    file_read(path, LARGEST_FINDINGS, &text, NULL);
    for (Str rest = buf_str(&text); rest.n; arena_clear(&scratch)) {
        Json *line;
        if (json_parse(str_next(&rest, '\n'), &scratch, &line) == JSON_OK)
            replay_line(recorded, number, line, analysis, actions);
    }
    arena_free(&scratch);
    buf_free(&text);
}
