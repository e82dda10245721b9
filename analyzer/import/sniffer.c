#include "analyzer/import/sniffer.h"

#include "analyzer/import/generic/json_objects.h"
#include "analyzer/import/generic/noise.h"
#include "analyzer/import/importers.h"

enum { LONGEST_PREAMBLE = 50 };

static void drop_preamble(const Sniffer *sniffer, const Format *format) {
    VEC_EACH (const Draft, plain, sniffer->preamble->drafts) {
        Str text = plain->record.message;
        const char *problem = format->damage_of ? format->damage_of(text, false) : NULL;
        if (problem)
            input_note(sniffer->input, PROBLEM_MALFORMED, plain->record.line, problem);
        if (format->is_json &&
            json_objects_note_cut_start(sniffer->input, text, plain->record.line))
            break;
    }
    held_forget(sniffer->preamble);
}

void sniffer_set_format(const Sniffer *sniffer, const Format *format) {
    if (sniffer->input->format == format)
        return;
    if (format->is_from_log || format->is_json)
        drop_preamble(sniffer, format);
    held_release(sniffer->preamble, sniffer->sink);
    sniffer->input->format = format;
    sniffer->parser->previous_format = format;
}

bool sniffer_admit(const Sniffer *sniffer, const Record *record) {
    const Format *forced = sniffer->context->settings->format;
    if (forced && forced != record->format &&
        !(format_is_log_json(forced) && format_is_log_json(record->format))) {
        input_note(sniffer->input, PROBLEM_MALFORMED, record->line,
                   "a record that is not in the format given by --input-format");
        return false;
    }
    sniffer_set_format(sniffer, record->format);
    return true;
}

const char *sniffer_misfit_of(const Sniffer *sniffer, const ParsedLine *line, bool after_banner) {
    const Format *format = line->draft.record.format, *before = sniffer->input->format;
    if (format->is_json && format_is_log_json(before) && !sniffer->context->mappings->n)
        return "a JSON object that is not a log record";
    return before && before->damage_of && !after_banner ? before->damage_of(line->text, true)
                                                        : NULL;
}

bool sniffer_refuse_other_kind(const Sniffer *sniffer, Str line, uint64_t number) {
    bool is_early = !sniffer->input->format || number == 1;
    const char *refusal = is_early ? wrong_kind_of(line, number == 1) : NULL;
    if (!refusal)
        return false;
    held_forget(sniffer->preamble);
    input_refuse(sniffer->input, 0, "%s", refusal);
    return true;
}

void sniffer_assume_plain(const Sniffer *sniffer) {
    if (!sniffer->input->format)
        sniffer_set_format(sniffer, importers_fallback()->formats);
}

void sniffer_see_plain(const Sniffer *sniffer, Str text) {
    if (sniffer->preamble->drafts.n == LONGEST_PREAMBLE ||
        mappings_match(sniffer->context->mappings, text))
        sniffer_assume_plain(sniffer);
}
