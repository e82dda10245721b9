#include "analyzer/import/stitcher.h"

#include "analyzer/import/damage.h"
#include "analyzer/import/finishers.h"
#include "analyzer/import/generic/json_objects.h"
#include "analyzer/import/generic/noise.h"
#include "analyzer/import/importers.h"
#include "analyzer/import/messages.h"
#include "analyzer/import/sniffer.h"

enum { MOST_LINES_ABOVE_FOOTER = 500 };

struct Stitcher {
    const Mappings *mappings;
    Input *input;
    LineParser parser; /* for the lines that depend on those before */
    Arena parser_texts;
    Sniffer sniffer;
    Damage damage;
    JsonObjects objects;
    OpenMessage message;
    HeldDrafts plain; /* these lines wait, since a footer may follow or they may be a preamble */
    Buf above_footer;
    Finishing finishing;
    uint16_t boots_passed;
    bool after_banner;
    bool has_text;   /* some line was not blank */
    Stamp ci_stamp;  /* of the current line */
    bool is_unended; /* the current line is the last, and has no line end */
};

static DraftSink way_out(Stitcher *stitcher) {
    return (DraftSink){finishers_take, &stitcher->finishing};
}

/* Whether the current line may be part of a text record's message. */
static bool is_in_message(const Stitcher *stitcher) {
    return !stitcher->after_banner && FORMAT_HAS(stitcher->input, has_long_messages);
}

static void flush_pending(Stitcher *stitcher) {
    if (stitcher->plain.drafts.n && stitcher->input->format)
        held_release(&stitcher->plain, way_out(stitcher));
    if (stitcher->message.draft)
        message_close(&stitcher->message, way_out(stitcher));
}

void stitcher_leave_block(Stitcher *stitcher) {
    message_keep(&stitcher->message);
}

static void take_text_record(Stitcher *stitcher, Draft *draft) {
    Record *record = &draft->record;
    if (str_starts(record->message, BOOT_NOTICE))
        stitcher->boots_passed++;
    record->boot = stitcher->boots_passed;
    if (record->stamp.kind == STAMP_RELATIVE && !stitcher->parser.settings->timebase.numer)
        input_note(stitcher->input, PROBLEM_ASSUMED_TIMEBASE, 0, NULL);
    stitcher->damage.latest.format = record->format;
    stitcher->damage.latest.stamp = record->stamp;
    stitcher->message.draft = draft;
}

static void take_record(Stitcher *stitcher, Draft *draft) {
    if (!sniffer_admit(&stitcher->sniffer, &draft->record))
        return;
    stitcher->after_banner = false;
    if (stamp_has_date(draft->record.stamp))
        stitcher->parser.stamps.previous_ns = draft->record.stamp.ns;
    if (draft->record.format->has_long_messages)
        take_text_record(stitcher, draft);
    else
        finishers_take(&stitcher->finishing, draft);
}

/* Whether an importer took the line, and not as a piece of JSON within a message. */
static bool is_recognised(const Stitcher *stitcher, const ParsedLine *line) {
    return line->kind != LINE_OTHER &&
           !(line->draft.record.format->needs_mapping && is_in_message(stitcher));
}

static void take_recognised(Stitcher *stitcher, ParsedLine *line, uint64_t number) {
    Input *input = stitcher->input;
    const char *misfit = NULL;
    if (line->kind == LINE_TRAILER) {
        damage_check_count(&stitcher->damage, line->draft.record.id, number);
        return;
    }
    if (line->kind == LINE_RECORD && !line->draft.record.format->is_from_log)
        misfit = sniffer_misfit_of(&stitcher->sniffer, line, stitcher->after_banner);
    if (line->kind == LINE_RECORD && stitcher->is_unended &&
        line->draft.record.format->has_long_messages && damage_is_in_header(&line->draft))
        misfit = CUT_LAST_LINE;
    stitcher->damage.since_trailer++;
    flush_pending(stitcher);
    line->draft.record.line = number;
    line->draft.ci_stamp = stitcher->ci_stamp;
    if (misfit || line->kind == LINE_BROKEN)
        input_note(input, PROBLEM_MALFORMED, number, misfit ? misfit : line->problem);
    else if (line->kind == LINE_RECORD)
        take_record(stitcher, &line->draft);
    else
        input_refuse(input, line->kind == LINE_WRONG_KIND ? 0 : number, "%s", line->problem);
    if (stitcher->message.draft && !line->is_one_record)
        damage_check_record(&stitcher->damage, line->text, number);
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

/* A piece of JSON that is spread over lines, or that has several objects on one. */
static bool take_json_piece(Stitcher *stitcher, Str text, uint64_t number) {
    if (!json_objects_goes_on(&stitcher->objects, &text, number)) {
        if (!json_objects_may_start(&stitcher->objects, text, is_in_message(stitcher)))
            return false;
        stitcher->after_banner = true;
    }
    json_objects_line(&stitcher->objects, text, number);
    return true;
}

static bool may_be_from_device(const Stitcher *stitcher, Str text) {
    const Format *format = stitcher->input->format;
    return format ? format->may_name_device : !mappings_match(stitcher->mappings, text);
}

static bool take_noise(Stitcher *stitcher, Str text, uint64_t number) {
    Noise noise = noise_of(text);
    if (noise == NOISE_NONE || (noise == NOISE_DEVICE && !may_be_from_device(stitcher, text)))
        return false;
    json_objects_abandon(&stitcher->objects);
    if (str_has(text, "{\"") && str_ends(text, "}"))
        input_note(stitcher->input, PROBLEM_JOINED_LINES, number, NULL);
    else
        damage_check_text(&stitcher->damage, text, number);
    if (noise == NOISE_RULE && is_in_message(stitcher))
        return true;
    flush_pending(stitcher);
    if (noise == NOISE_ZSH)
        input_note(stitcher->input, PROBLEM_ZSH_BUILTIN, number, NULL);
    stitcher->after_banner = noise != NOISE_DROPPED;
    if (noise == NOISE_DROPPED) {
        Draft draft;
        draft_reset(&draft, RECORD_LOSS, stitcher->input->format, number);
        finishers_take(&stitcher->finishing, &draft);
    }
    return true;
}

static void emit_plain(void *context, Draft *draft) {
    Stitcher *stitcher = context;
    flush_pending(stitcher);
    sniffer_assume_plain(&stitcher->sniffer);
    draft->ci_stamp = stitcher->ci_stamp;
    finishers_take(&stitcher->finishing, draft);
}

static void take_plain(Stitcher *stitcher, Str text, uint64_t number) {
    const Format *format = stitcher->input->format;
    if (!format)
        sniffer_see_plain(&stitcher->sniffer, text);
    else if (!format->has_footers || stitcher->plain.drafts.n == MOST_LINES_ABOVE_FOOTER)
        flush_pending(stitcher);
    Draft draft;
    draft_reset(&draft, RECORD_DATA, importers_fallback()->formats, number);
    draft.record.message = stitcher->plain.drafts.n ? str_head(text, LONGEST_MESSAGE) : text;
    draft.record.may_be_cut = stitcher->is_unended;
    draft.ci_stamp = stitcher->ci_stamp;
    held_add(&stitcher->plain, &draft);
}

/* Makes one record of a footer and the message above it. */
static bool take_footer(Stitcher *stitcher, Str text, uint64_t number) {
    Draft draft;
    if (format_is_log_text(stitcher->input->format) ||
        !importers_parse_footer(&stitcher->parser, text, &draft) ||
        mappings_match(stitcher->mappings, text))
        return false;
    draft.record.line = number;
    draft.ci_stamp = stitcher->ci_stamp;
    if (stitcher->message.draft) { /* the message looked like another log's record */
        stitcher->message.draft->record.level = draft.record.level;
        flush_pending(stitcher);
        sniffer_set_format(&stitcher->sniffer, draft.record.format);
        return true;
    }
    message_take_above(&stitcher->plain, &draft, &stitcher->above_footer);
    flush_pending(stitcher);
    stitcher->after_banner = false;
    if (sniffer_admit(&stitcher->sniffer, &draft.record))
        finishers_take(&stitcher->finishing, &draft);
    return true;
}

static void take_unprefixed(Stitcher *stitcher, const ParsedLine *line, uint64_t number) {
    Input *input = stitcher->input;
    Str plain = line->ci_stamp.kind == STAMP_NONE ? line->whole : line->text;
    const char *problem =
        FORMAT_HAS(input, damage_of) ? input->format->damage_of(line->text, false) : NULL;
    if (problem) {
        flush_pending(stitcher);
        input_note(input, PROBLEM_MALFORMED, number, problem);
        return;
    }
    bool expects_prefix =
        input->format && !format_is_plain(input->format) && !input->format->has_footers &&
        (input->format->is_from_log || !mappings_match(stitcher->mappings, plain));
    bool is_more = expects_prefix && input->format->has_long_messages;
    bool may_be_first = !input->format && (stitcher->after_banner || !stitcher->mappings->n);
    if (stitcher->is_unended && (is_more || may_be_first) &&
        damage_starts_record(&stitcher->damage, line->text.n ? line->text : line->whole)) {
        flush_pending(stitcher);
        input_note(input, PROBLEM_MALFORMED, number, CUT_LAST_LINE);
    } else if (is_more) {
        damage_check_text(&stitcher->damage, line->text, number);
        message_add_line(&stitcher->message, line->text);
    } else if (!str_trim(line->text).n) {
        return;
    } else if (!expects_prefix) {
        take_plain(stitcher, plain, number);
    } else {
        json_objects_note_stray(input, line->text, number);
    }
}

static OUT_OF_LINE void take_unrecognised(Stitcher *stitcher, const ParsedLine *line,
                                          uint64_t number) {
    if (sniffer_refuse_other_kind(&stitcher->sniffer, line->whole, number))
        return;
    if (!format_is_plain(stitcher->parser.settings->format)) {
        Str text = line->text;
        if (!json_objects_has_member(&stitcher->objects, text) &&
            (take_noise(stitcher, text, number) || take_footer(stitcher, text, number)))
            return;
        if (take_json_piece(stitcher, str_trim_right(text), number))
            return;
    }
    if (!importers_fallback()->find_records(line->text, number, &stitcher->parser.fields,
                                            (DraftSink){emit_plain, stitcher}))
        take_unprefixed(stitcher, line, number);
}

bool stitcher_close_object(Stitcher *stitcher) {
    return json_objects_close(&stitcher->objects);
}

static void parse_and_take(Stitcher *stitcher, Str bytes, uint64_t number);

static inline void take(Stitcher *stitcher, ParsedLine *line, uint64_t number) {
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
    if (stitcher->message.draft)
        stitcher->message.draft->record.may_be_cut = true;
}

void stitcher_take(Stitcher *stitcher, ParsedLine *line, uint64_t number) {
    if (line->kind == LINE_DEFERRED)
        stitcher_take_text(stitcher, line->whole, number);
    else
        take(stitcher, line, number);
}

void stitcher_preview(Stitcher *stitcher) {
    if (stitcher->finishing.finisher)
        stitcher->finishing.finisher->preview(&stitcher->finishing);
    if (stitcher->input->format)
        held_preview(&stitcher->plain, way_out(stitcher));
    if (stitcher->message.draft)
        draft_preview(stitcher->message.draft, way_out(stitcher));
}

void stitcher_finish(Stitcher *stitcher) {
    Input *input = stitcher->input;

    json_objects_finish(&stitcher->objects);
    if (FORMAT_HAS(input, has_footers) && stitcher->plain.drafts.n)
        input_note(input, PROBLEM_CUT_PASTE, stitcher->plain.drafts.at[0].record.line, NULL);
    flush_pending(stitcher);
    finishers_flush(&stitcher->finishing);
    if (stitcher->plain.drafts.n)
        sniffer_assume_plain(&stitcher->sniffer);
    bool is_empty =
        !stitcher->has_text || (!input->format && input_count_problems(input, PROBLEM_ZSH_BUILTIN));
    if (is_empty && input->has_company && !input->is_refused)
        input_note(input, PROBLEM_EMPTY_INPUT, 0, NULL);
}

bool stitcher_ended_in_text(const Stitcher *stitcher) {
    const Format *format = stitcher->input->format;
    return format && !format->is_json && !stitcher->after_banner;
}

Stitcher *stitcher_new(ImportContext *context, Input *input, DraftSink sink) {
    Stitcher *stitcher = NEW(Stitcher);
    stitcher->mappings = context->mappings;
    stitcher->input = input;
    stitcher->parser = (LineParser){.settings = context->settings,
                                    .stamps.zone = input->zone,
                                    .texts = &stitcher->parser_texts,
                                    .is_in_order = true};
    stitcher->sniffer = (Sniffer){.context = context,
                                  .input = input,
                                  .parser = &stitcher->parser,
                                  .preamble = &stitcher->plain,
                                  .sink = way_out(stitcher)};
    stitcher->damage = (Damage){.input = input, .parser = &stitcher->parser};
    stitcher->objects = (JsonObjects){.take = take_object, .context = stitcher, .input = input};
    stitcher->finishing = (Finishing){.input = input, .boots = &context->boots, .sink = sink};
    return stitcher;
}

void stitcher_free(Stitcher *stitcher) {
    line_parser_free(&stitcher->parser);
    arena_free(&stitcher->parser_texts);
    json_objects_free(&stitcher->objects);
    message_free(&stitcher->message);
    held_free(&stitcher->plain);
    buf_free(&stitcher->above_footer);
    held_free(&stitcher->finishing.held);
    arena_free(&stitcher->finishing.arena);
    free(stitcher);
}
