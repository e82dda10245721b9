#include "analyzer/import/generic/json_objects.h"

#include "analyzer/base/json_tree.h"

#define BAD_JSON "a JSON record that is malformed or cut off"
#define ARRAY_START "[{"

/* Whether the line opens an object or is punctuation between two. */
static bool is_between_objects(Str line) {
    line = str_trim(line);
    if (!line.n)
        return false;
    while (line.n && *line.p && strchr("[], \t", *line.p))
        line = str_skip(line, 1);
    if (!str_eat(&line, "{"))
        return !line.n;
    line = str_trim_left(line);
    return !line.n || *line.p == '"';
}

static bool offer(JsonObjects *objects, Str object) {
    Str all = json_padded(&objects->object); /* it may move, and `object` is its tail */
    return objects->take(objects->context, str_skip(all, all.n - object.n), objects->first_line);
}

/* A cut record may have a whole one right behind it, when `cat` joined two captures. */
static void salvage(JsonObjects *objects) {
    size_t from = 1;
    for (int tries = 0; tries < 8; tries++) {
        Str rest = str_skip(buf_str(&objects->object), from);
        const char *start = str_find(rest, STR("{\""));
        if (!start)
            return;
        from = (size_t)(start - objects->object.p) + 1;
        rest = str_between(start, str_end(rest));
        if (str_ends(rest, "}") && str_has(rest, "\"eventType\"") && offer(objects, rest))
            return;
    }
}

static void finish_object(JsonObjects *objects, bool whole) {
    if (!whole || !offer(objects, buf_str(&objects->object))) {
        input_note(objects->input, PROBLEM_MALFORMED, objects->first_line, BAD_JSON);
        salvage(objects);
    }
    objects->object.n = 0;
    objects->depth = 0;
}

void json_objects_abandon(JsonObjects *objects) {
    if (objects->depth)
        finish_object(objects, false);
}

static void note_open_array(JsonObjects *objects) {
    if (objects->array_line && !objects->input->is_refused)
        input_note(objects->input, PROBLEM_OPEN_ARRAY, objects->array_line, NULL);
}

void json_objects_finish(JsonObjects *objects) {
    json_objects_abandon(objects);
    if (!objects->input->may_stay_open)
        note_open_array(objects);
}

/* `text` lies between two objects. */
static void follow_array(JsonObjects *objects, Str text, uint64_t line) {
    for (size_t i = 0; i < text.n; i++) {
        if (text.p[i] == '[') {
            note_open_array(objects);
            objects->array_line = line;
        } else if (text.p[i] == ']') {
            objects->array_line = 0;
        }
    }
}

/* How much of `text` belongs to the open object. */
static size_t scan(JsonObjects *objects, Str text) {
    bool in_string = false;
    size_t i = 0;
    while (i < text.n && objects->depth && objects->depth <= JSON_DEEPEST) {
        char c = text.p[i++];
        if (c == '"')
            in_string = !in_string;
        else if (in_string && c == '\\')
            i++;
        else if (!in_string && (c == '{' || c == '['))
            objects->depth++;
        else if (!in_string && (c == '}' || c == ']'))
            objects->depth--;
    }
    return MIN_OF(i, text.n);
}

/* Where the members are indented, a brace in the first column can only be a record's own, whatever
 * was cut before it. */
static bool is_in_indented_object(const JsonObjects *objects) {
    return objects->depth && (objects->object.n <= 2 || is_space(objects->object.p[2]));
}

bool json_objects_close(JsonObjects *objects) {
    if (objects->depth != 1 && !is_in_indented_object(objects))
        return false;
    buf_addc(&objects->object, '}');
    finish_object(objects, true);
    return true;
}

void json_objects_line(JsonObjects *objects, Str text, uint64_t line) {
    if (is_in_indented_object(objects) && (str_starts(text, "{") || str_starts(text, "[{")))
        json_objects_abandon(objects);
    if (is_in_indented_object(objects) && str_starts(text, "}"))
        objects->depth = 1;
    for (;;) {
        if (!objects->depth) {
            const char *open = str_chr(text, '{');
            follow_array(objects, open ? str_between(text.p, open) : text, line);
            if (!open)
                return;
            text = str_between(open + 1, str_end(text));
            buf_addc(&objects->object, '{');
            objects->first_line = line;
            objects->depth = 1;
        }
        size_t length = scan(objects, text);
        buf_add(&objects->object, str_head(text, length));
        text = str_skip(text, length);
        if (objects->depth)
            break;
        finish_object(objects, true);
    }
    if (objects->depth > JSON_DEEPEST)
        input_refuse(objects->input, line, "JSON nested deeper than the limit of %d levels",
                     JSON_DEEPEST);
    else if (objects->object.n > LONGEST_LINE)
        input_refuse(objects->input, objects->first_line,
                     "a JSON record larger than the limit of %d MiB", LONGEST_LINE >> 20);
    else if (objects->first_line == line && str_trim(buf_str(&objects->object)).n > 1)
        finish_object(objects, false); /* a one-line record that did not close */
    else
        buf_addc(&objects->object, '\n');
}

/* Whether `cat` put the start of a json capture right behind a cut line. After a colon, the bracket
 * may open a member's own array. */
static bool ends_in_new_capture(const JsonObjects *objects, Str text) {
    if (!format_is_log_json(objects->input->format) || !str_ends(text, ARRAY_START))
        return false;
    Str before = str_head(text, text.n - strlen(ARRAY_START));
    return before.n && !str_ends(str_trim_right(before), ":");
}

bool json_objects_goes_on(JsonObjects *objects, Str *text, uint64_t line) {
    if (ends_in_new_capture(objects, *text)) {
        json_objects_line(objects, str_head(*text, text->n - strlen(ARRAY_START)), line);
        json_objects_abandon(objects);
        *text = STR(ARRAY_START);
    }
    if (objects->depth && !str_starts(*text, "{\""))
        return true;
    if (str_starts(*text, "{") && str_ends(*text, "}"))
        json_objects_abandon(objects);
    return false;
}

bool json_objects_may_start(const JsonObjects *objects, Str text, bool is_in_message) {
    const Format *format = objects->input->format;
    if (is_in_message || format_is_plain(format))
        return str_is(text, ARRAY_START);
    bool follows_cut = format_is_log_json(format) && str_starts(text, "{{\"");
    return follows_cut || is_between_objects(text);
}

bool json_objects_has_member(const JsonObjects *objects, Str text) {
    return str_starts(text, "{\"") || (objects->depth && str_starts(text, " "));
}

bool json_objects_note_cut_start(Input *input, Str text, uint64_t line) {
    if (!str_has(text, "\":") && !str_has(text, "\" : "))
        return false;
    input_note(input, PROBLEM_MALFORMED, line, "the end of a JSON record whose start is cut off");
    return true;
}

void json_objects_note_stray(Input *input, Str text, uint64_t line) {
    bool only_closes = str_starts(str_trim(text), "}") && !str_chr(text, '"');
    if (!only_closes)
        input_note(input, PROBLEM_MALFORMED, line, "a line that is not JSON");
}

void json_objects_free(JsonObjects *objects) {
    buf_free(&objects->object);
}
