#include "analyzer/import/stitcher.h"

#include <inttypes.h>

#include "analyzer/import/generic/json_objects.h"
#include "analyzer/import/generic/noise.h"
#include "analyzer/import/generic/plain_lines.h"
#include "analyzer/import/importers.h"
#include "analyzer/import/log/device_log.h"
#include "analyzer/import/log/text_log.h"
#include "analyzer/import/log/ticks.h"
#include "analyzer/import/log/xcode_console.h"
#include "analyzer/import/seams.h"

enum { LONGEST_PREAMBLE = 50, MOST_XCODE_LINES = 500, LONGEST_MESSAGE = 64 * 1024 };
#define ARRAY_START "[{"
#define PLAIN_FORMAT (plain_lines_importer.formats)
#define XCODE_FORMAT (xcode_importer.formats)

struct Stitcher {
    StitcherPlan plan;
    LineParser parser; /* for the lines that depend on those before */
    Arena parser_texts;
    JsonObjects objects;
    Ticks ticks;
    DeviceLog device_log;
    uint16_t boots_passed;
    bool after_banner;
    bool has_text;          /* some line was not blank */
    Stamp ci_stamp;         /* of the current line */
    bool is_unended;        /* the current line is the last, and has no line end */
    Record latest;          /* only the format and the stamp of the latest text record */
    uint64_t since_trailer; /* records, whole or not */

    /* Plain lines wait, since Xcode's metadata may follow them. Until a format shows itself they
     * are a preamble, which may also be a title or a prompt above a capture. */
    HeldDrafts plain;
    Buf xcode_message;

    /* The last text record, whose message the next line may continue; or NULL. */
    Draft *pending;
    Draft kept; /* where it is once its block has gone */
    Arena kept_texts;
    Buf kept_message;
};

static void emit(void *context, Draft *draft) {
    Stitcher *stitcher = context;
    draft->record.input = stitcher->plan.input->index;
    if (FORMAT_HAS(&draft->record, may_name_device)) {
        device_log_take(&stitcher->device_log, draft);
        return;
    }
    if (stitcher->device_log.held.drafts.n && draft->delivery != DELIVERY_PREVIEW)
        device_log_flush(&stitcher->device_log);
    stitcher->plan.sink.take(stitcher->plan.sink.context, draft);
}

static bool is_log_text(const Format *format) {
    return format && format->is_from_log && format->has_long_messages;
}

static bool is_log_json(const Format *format) {
    return format && format->is_from_log && format->is_json;
}

/* Whether the current line may be part of a text record's message. */
static bool is_in_message(const Stitcher *stitcher) {
    return !stitcher->after_banner && FORMAT_HAS(stitcher->plan.input, has_long_messages);
}

static void drop_preamble(Stitcher *stitcher, const Format *format) {
    VEC_EACH (const Draft, plain, stitcher->plain.drafts) {
        Str text = plain->record.message;
        if (!format->is_json && text_log_looks_cut(text))
            input_note(stitcher->plan.input, PROBLEM_MALFORMED, plain->record.line,
                       TEXT_LOG_BAD_LINE);
        if (format->is_json && (str_has(text, "\":") || str_has(text, "\" : "))) {
            input_note(stitcher->plan.input, PROBLEM_MALFORMED, plain->record.line,
                       "the end of a JSON record whose start is cut off");
            return;
        }
    }
}

/* Notes what the input has turned out to be, which decides what its preamble was. */
static void set_format(Stitcher *stitcher, const Format *format) {
    if (stitcher->plan.input->format == format)
        return;
    if (format->is_from_log || format->is_json) {
        drop_preamble(stitcher, format);
        held_forget(&stitcher->plain);
    }
    held_release(&stitcher->plain, (DraftSink){emit, stitcher});
    stitcher->plan.input->format = format;
    stitcher->parser.previous_format = format;
}

/* Whether --input-format lets the record in. */
static bool admit(Stitcher *stitcher, const Record *record) {
    const Format *forced = stitcher->plan.settings->format;
    if (forced && forced != record->format &&
        !(is_log_json(forced) && is_log_json(record->format))) {
        input_note(stitcher->plan.input, PROBLEM_MALFORMED, record->line,
                   "a record that is not in the format given by --input-format");
        return false;
    }
    set_format(stitcher, record->format);
    return true;
}

static Str without_blank_last_lines(Str message) {
    const char *newline = str_chr(str_skip(message, str_trim_right(message).n), '\n');
    return newline ? str_between(message.p, newline) : message;
}

static void flush_pending(Stitcher *stitcher) {
    Draft *draft = stitcher->pending;
    if (stitcher->plain.drafts.n && stitcher->plan.input->format)
        held_release(&stitcher->plain, (DraftSink){emit, stitcher});
    if (!draft)
        return;
    stitcher->pending = NULL;
    if (draft == &stitcher->kept)
        draft->record.message = without_blank_last_lines(draft->record.message);
    emit(stitcher, draft);
}

void stitcher_leave_block(Stitcher *stitcher) {
    if (!stitcher->pending || stitcher->pending == &stitcher->kept)
        return;
    stitcher->kept = *stitcher->pending;
    stitcher->pending = &stitcher->kept;
    stitcher->kept_message.n = 0;
    buf_add(&stitcher->kept_message, stitcher->kept.record.message);
    arena_clear(&stitcher->kept_texts);
    draft_move_to(&stitcher->kept, &stitcher->kept_texts);
}

static void continue_pending(Stitcher *stitcher, Str text) {
    Buf *message = &stitcher->kept_message;
    stitcher_leave_block(stitcher);
    if (!stitcher->pending || message->n > LONGEST_MESSAGE)
        return;
    /* A signpost's message may start on the line after its name. */
    if (message->n || stitcher->kept.record.kind != RECORD_SIGNPOST)
        buf_addc(message, '\n');
    buf_add(message, text);
    stitcher->kept.record.message = buf_str(message);
}

static void take_text_record(Stitcher *stitcher, Draft *draft) {
    Record *record = &draft->record;
    if (str_starts(record->message, "=== system boot"))
        stitcher->boots_passed++;
    record->boot = stitcher->boots_passed;
    if (record->stamp.kind == STAMP_RELATIVE && !stitcher->plan.settings->timebase.numer)
        input_note(stitcher->plan.input, PROBLEM_ASSUMED_TIMEBASE, 0, NULL);
    stitcher->latest.format = record->format;
    stitcher->latest.stamp = record->stamp;
    stitcher->pending = draft;
}

static void take_record(Stitcher *stitcher, Draft *draft) {
    const Format *format = draft->record.format;
    if (!admit(stitcher, &draft->record))
        return;
    stitcher->after_banner = false;
    if (stamp_has_date(draft->record.stamp))
        stitcher->parser.stamps.previous_ns = draft->record.stamp.ns;
    draft->record.input = stitcher->plan.input->index;
    if (format->has_long_messages)
        take_text_record(stitcher, draft);
    else if (format->is_from_log)
        ticks_take(&stitcher->ticks, draft);
    else
        emit(stitcher, draft);
}

/* What is wrong with a record that is well formed, but not where it stands; or NULL. */
static const char *misfit_of(const Stitcher *stitcher, const ParsedLine *line) {
    const Format *format = line->draft.record.format, *before = stitcher->plan.input->format;
    if (format->is_from_log)
        return NULL;
    if (format->is_json && is_log_json(before) && !stitcher->plan.mappings->n)
        return "a JSON object that is not a log record";
    /* In `log`'s own output, a line shaped like NSLog's is a compact one that lost its type. */
    if (is_log_text(before) && !stitcher->after_banner && str_has(line->text, "[spid "))
        return TEXT_LOG_BAD_LINE;
    return NULL;
}

/* Whether an importer took the line, and not as a piece of JSON within a message. */
static bool is_recognised(const Stitcher *stitcher, const ParsedLine *line) {
    return line->kind != LINE_OTHER &&
           !(line->draft.record.format->needs_mapping && is_in_message(stitcher));
}

static void take_trailer(Stitcher *stitcher, uint64_t count, uint64_t number) {
    if (count > stitcher->since_trailer) {
        char *counts =
            format_new("%" PRIu64 " records, but only %" PRIu64, count, stitcher->since_trailer);
        input_note(stitcher->plan.input, PROBLEM_SHORT_COUNT, number, counts);
        free(counts);
    }
    stitcher->since_trailer = 0;
}

/* `text` is what follows the start of a line. */
static void look_for_joined_record(Stitcher *stitcher, Str text, uint64_t number) {
    if (seam_hides_record(&stitcher->parser, &stitcher->latest, text))
        input_note(stitcher->plan.input, PROBLEM_JOINED_LINES, number, NULL);
}

static void take_recognised(Stitcher *stitcher, ParsedLine *line, uint64_t number) {
    Input *input = stitcher->plan.input;
    const char *misfit = line->kind == LINE_RECORD ? misfit_of(stitcher, line) : NULL;
    if (line->kind == LINE_TRAILER) {
        take_trailer(stitcher, line->draft.record.id, number);
        return;
    }
    if (line->kind == LINE_RECORD && stitcher->is_unended &&
        line->draft.record.format->has_long_messages && seam_is_in_header(&line->draft))
        misfit = CUT_LAST_LINE;
    stitcher->since_trailer++;
    flush_pending(stitcher);
    line->draft.record.line = number;
    line->draft.ci_stamp = stitcher->ci_stamp;
    if (misfit || line->kind == LINE_BROKEN)
        input_note(input, PROBLEM_MALFORMED, number, misfit ? misfit : line->problem);
    else if (line->kind == LINE_RECORD)
        take_record(stitcher, &line->draft);
    else
        input_refuse(input, line->kind == LINE_WRONG_KIND ? 0 : number, "%s", line->problem);
    if (stitcher->pending && !line->has_no_seam)
        look_for_joined_record(stitcher, seam_skip_start(&stitcher->latest, line->text), number);
}

static bool take_object(void *context, Str object, uint64_t number) {
    Stitcher *stitcher = context;
    ParsedLine line = {.whole = object, .text = object};
    line.kind = importers_parse_line(&stitcher->parser, object, &line.draft);
    line.problem = stitcher->parser.problem;
    if (!is_recognised(stitcher, &line))
        return false;
    take_recognised(stitcher, &line, number);
    return true;
}

/* Whether `cat` put the start of a json capture right behind a cut line. After a colon, the bracket
 * may open a member's own array. */
static bool ends_in_new_capture(const Stitcher *stitcher, Str text) {
    if (!is_log_json(stitcher->plan.input->format) || !str_ends(text, ARRAY_START))
        return false;
    Str before = str_head(text, text.n - strlen(ARRAY_START));
    return before.n && !str_ends(str_trim_right(before), ":");
}

static bool may_start_json(const Stitcher *stitcher, Str text) {
    const Format *format = stitcher->plan.input->format;
    if (format == PLAIN_FORMAT || is_in_message(stitcher))
        return str_is(text, ARRAY_START);
    bool follows_cut = is_log_json(format) && str_starts(text, "{{\"");
    return follows_cut || json_objects_accepts(text);
}

/* A piece of JSON that is spread over lines, or that has several objects on one. */
static bool take_json_piece(Stitcher *stitcher, Str text, uint64_t number) {
    if (ends_in_new_capture(stitcher, text)) {
        json_objects_line(&stitcher->objects, str_head(text, text.n - strlen(ARRAY_START)), number);
        json_objects_abandon(&stitcher->objects);
        text = STR(ARRAY_START);
    }
    if (!json_objects_inside(&stitcher->objects) || str_starts(text, "{\"")) {
        if (str_starts(text, "{") && str_ends(text, "}"))
            json_objects_abandon(&stitcher->objects);
        if (!may_start_json(stitcher, text))
            return false;
        stitcher->after_banner = true;
    }
    json_objects_line(&stitcher->objects, text, number);
    return true;
}

static bool may_be_from_device(const Stitcher *stitcher, Str text) {
    const Format *format = stitcher->plan.input->format;
    return format ? format->may_name_device : !mappings_match(stitcher->plan.mappings, text);
}

static bool take_noise(Stitcher *stitcher, Str text, uint64_t number) {
    bool is_json_member = str_starts(text, "{\"") ||
                          (json_objects_inside(&stitcher->objects) && str_starts(text, " "));
    Noise noise = is_json_member ? NOISE_NONE : noise_of(text);
    if (noise == NOISE_NONE || (noise == NOISE_DEVICE && !may_be_from_device(stitcher, text)))
        return false;
    json_objects_abandon(&stitcher->objects);
    if (str_has(text, "{\"") && str_ends(text, "}"))
        input_note(stitcher->plan.input, PROBLEM_JOINED_LINES, number, NULL);
    else
        look_for_joined_record(stitcher, text, number);
    if (noise == NOISE_RULE && is_in_message(stitcher))
        return true;
    flush_pending(stitcher);
    if (noise == NOISE_ZSH)
        input_note(stitcher->plan.input, PROBLEM_ZSH_BUILTIN, number, NULL);
    stitcher->after_banner = noise != NOISE_DROPPED;
    if (noise == NOISE_DROPPED) {
        Draft draft;
        ticks_flush(&stitcher->ticks);
        draft_reset(&draft, RECORD_LOSS, stitcher->plan.input->format, number);
        emit(stitcher, &draft);
    }
    return true;
}

static void emit_plain(void *context, Draft *draft) {
    Stitcher *stitcher = context;
    flush_pending(stitcher);
    if (!stitcher->plan.input->format)
        set_format(stitcher, PLAIN_FORMAT);
    draft->ci_stamp = stitcher->ci_stamp;
    emit(stitcher, draft);
}

static void take_plain(Stitcher *stitcher, Str text, uint64_t number) {
    const Format *format = stitcher->plan.input->format;
    size_t held_count = stitcher->plain.drafts.n;
    if (!format &&
        (held_count == LONGEST_PREAMBLE || mappings_match(stitcher->plan.mappings, text)))
        set_format(stitcher, PLAIN_FORMAT);
    else if (format != XCODE_FORMAT || held_count == MOST_XCODE_LINES)
        flush_pending(stitcher);
    Draft draft;
    plain_line_fill(&draft, stitcher->plain.drafts.n ? str_head(text, LONGEST_MESSAGE) : text,
                    number);
    draft.record.may_be_cut = stitcher->is_unended;
    draft.ci_stamp = stitcher->ci_stamp;
    held_add(&stitcher->plain, &draft);
}

/* Makes one record of a line of Xcode's metadata and the message above it. */
static bool take_xcode_metadata(Stitcher *stitcher, Str text, uint64_t number) {
    Draft draft;
    if (is_log_text(stitcher->plan.input->format) ||
        !xcode_parse_metadata(&stitcher->parser, text, &draft) ||
        mappings_match(stitcher->plan.mappings, text))
        return false;
    draft.record.line = number;
    draft.ci_stamp = stitcher->ci_stamp;
    if (stitcher->pending) { /* the message looked like another log's record */
        stitcher->pending->record.level = draft.record.level;
        flush_pending(stitcher);
        set_format(stitcher, XCODE_FORMAT);
        return true;
    }
    xcode_take_message(&stitcher->plain, &draft, &stitcher->xcode_message);
    flush_pending(stitcher);
    stitcher->after_banner = false;
    if (admit(stitcher, &draft.record))
        emit(stitcher, &draft);
    return true;
}

static void take_unprefixed(Stitcher *stitcher, const ParsedLine *line, uint64_t number) {
    Input *input = stitcher->plan.input;
    Str plain = line->ci_stamp.kind == STAMP_NONE ? line->whole : line->text;
    if (is_log_text(input->format) && text_log_looks_cut(line->text)) {
        flush_pending(stitcher);
        input_note(input, PROBLEM_MALFORMED, number, TEXT_LOG_BAD_LINE);
        return;
    }
    bool expects_prefix =
        input->format && input->format != PLAIN_FORMAT && input->format != XCODE_FORMAT &&
        (input->format->is_from_log || !mappings_match(stitcher->plan.mappings, plain));
    bool is_more = expects_prefix && input->format->has_long_messages;
    bool may_be_first = !input->format && (stitcher->after_banner || !stitcher->plan.mappings->n);
    if (stitcher->is_unended && (is_more || may_be_first) &&
        seam_starts_record(&stitcher->latest, line->text.n ? line->text : line->whole)) {
        flush_pending(stitcher);
        input_note(input, PROBLEM_MALFORMED, number, CUT_LAST_LINE);
    } else if (is_more) {
        look_for_joined_record(stitcher, line->text, number);
        continue_pending(stitcher, line->text);
    } else if (!str_trim(line->text).n) {
        return;
    } else if (!expects_prefix) {
        take_plain(stitcher, plain, number);
    } else if (!str_starts(str_trim(line->text), "}") || str_chr(line->text, '"')) {
        input_note(input, PROBLEM_MALFORMED, number, "a line that is not JSON");
    }
}

static bool refuse_other_kind(Stitcher *stitcher, Str whole, uint64_t number) {
    bool is_early = !stitcher->plan.input->format || number == 1;
    const char *cause = is_early ? wrong_kind_of(whole, number == 1) : NULL;
    if (!cause)
        return false;
    held_forget(&stitcher->plain);
    input_refuse(stitcher->plan.input, 0, "%s", cause);
    return true;
}

static void take_unrecognised(Stitcher *stitcher, const ParsedLine *line, uint64_t number) {
    if (refuse_other_kind(stitcher, line->whole, number))
        return;
    if (stitcher->plan.settings->format != PLAIN_FORMAT &&
        (take_noise(stitcher, line->text, number) ||
         take_xcode_metadata(stitcher, line->text, number) ||
         take_json_piece(stitcher, str_trim_right(line->text), number)))
        return;
    if (!plain_line_find_metrics(line->text, number, &stitcher->parser.fields,
                                 (DraftSink){emit_plain, stitcher}))
        take_unprefixed(stitcher, line, number);
}

bool stitcher_close_object(Stitcher *stitcher) {
    return json_objects_close(&stitcher->objects);
}

static void parse_and_take(Stitcher *stitcher, Str bytes, uint64_t number);

static void take(Stitcher *stitcher, ParsedLine *line, uint64_t number) {
    stitcher->ci_stamp = line->ci_stamp;
    stitcher->has_text = stitcher->has_text || str_trim(line->whole).n;
    if (is_recognised(stitcher, line)) {
        json_objects_abandon(&stitcher->objects);
        take_recognised(stitcher, line, number);
    } else if (str_starts(line->whole, "}") && stitcher_close_object(stitcher)) {
        /* The same steps as when a preview took the brace before the rest had come. */
        parse_and_take(stitcher, str_skip(line->whole, 1), number);
    } else {
        take_unrecognised(stitcher, line, number);
    }
}

static void parse_and_take(Stitcher *stitcher, Str bytes, uint64_t number) {
    ParsedLine line;
    line_parse(&stitcher->parser, bytes, &line);
    take(stitcher, &line, number);
    stitcher_leave_block(stitcher);
}

void stitcher_take_text(Stitcher *stitcher, Str bytes, uint64_t number) {
    arena_clear(&stitcher->parser_texts);
    parse_and_take(stitcher, bytes, number);
}

void stitcher_take_unended(Stitcher *stitcher, Str bytes, uint64_t number) {
    stitcher->is_unended = true;
    stitcher_take_text(stitcher, bytes, number);
    if (stitcher->pending)
        stitcher->pending->record.may_be_cut = true;
}

void stitcher_take(Stitcher *stitcher, ParsedLine *line, uint64_t number) {
    if (line->kind == LINE_DEFERRED)
        stitcher_take_text(stitcher, line->whole, number);
    else
        take(stitcher, line, number);
}

void stitcher_preview(Stitcher *stitcher) {
    ticks_preview(&stitcher->ticks);
    device_log_preview(&stitcher->device_log);
    if (stitcher->plan.input->format)
        held_preview(&stitcher->plain, (DraftSink){emit, stitcher});
    if (stitcher->pending)
        draft_preview(stitcher->pending, (DraftSink){emit, stitcher});
}

void stitcher_finish(Stitcher *stitcher) {
    Input *input = stitcher->plan.input;

    json_objects_finish(&stitcher->objects);
    ticks_flush(&stitcher->ticks);
    if (input->format == XCODE_FORMAT && stitcher->plain.drafts.n)
        input_note(input, PROBLEM_CUT_PASTE, stitcher->plain.drafts.at[0].record.line, NULL);
    flush_pending(stitcher);
    device_log_flush(&stitcher->device_log);
    if (!input->format && stitcher->plain.drafts.n)
        set_format(stitcher, PLAIN_FORMAT);
    bool is_empty =
        !stitcher->has_text || (!input->format && input_count_problems(input, PROBLEM_ZSH_BUILTIN));
    if (is_empty && input->has_company && !input->is_refused)
        input_note(input, PROBLEM_EMPTY_INPUT, 0, NULL);
}

bool stitcher_ended_in_text(const Stitcher *stitcher) {
    const Format *format = stitcher->plan.input->format;
    return format && !format->is_json && !stitcher->after_banner;
}

Stitcher *stitcher_new(StitcherPlan plan) {
    Stitcher *stitcher = NEW(Stitcher);
    stitcher->plan = plan;
    stitcher->parser = line_parser_new(plan.settings, plan.input->zone);
    stitcher->parser.is_in_order = true;
    stitcher->parser.texts = &stitcher->parser_texts;
    stitcher->objects =
        (JsonObjects){.take = take_object, .context = stitcher, .input = plan.input};
    stitcher->ticks = (Ticks){.boots = plan.boots, .input = plan.input, .sink = plan.sink};
    stitcher->device_log = (DeviceLog){.input = plan.input, .sink = plan.sink};
    return stitcher;
}

void stitcher_free(Stitcher *stitcher) {
    line_parser_free(&stitcher->parser);
    json_objects_free(&stitcher->objects);
    ticks_free(&stitcher->ticks);
    arena_free(&stitcher->parser_texts);
    arena_free(&stitcher->kept_texts);
    buf_free(&stitcher->kept_message);
    device_log_free(&stitcher->device_log);
    held_free(&stitcher->plain);
    buf_free(&stitcher->xcode_message);
    free(stitcher);
}
