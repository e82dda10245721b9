/* Settles an input's format. Until a record shows it, plain lines are a preamble: a plain log's
 * first records, a title or a prompt above a capture, or the rest of a record that was cut. */
#pragma once

#include "analyzer/import/block.h"
#include "analyzer/import/context.h"
#include "analyzer/model/held_drafts.h"

typedef struct {
    const ImportContext *context;
    Input *input;
    LineParser *parser; /* is told the format */
    HeldDrafts *preamble;
    DraftSink sink; /* gets the preamble, if that was records */
} Sniffer;

void sniffer_set_format(const Sniffer *sniffer, const Format *format);
/* Takes the record's format for the input's; false if --input-format does not let it in. */
bool sniffer_admit(const Sniffer *sniffer, const Record *record);
/* For a record that is not `log`'s own: what is wrong with it in this input, or NULL. */
const char *sniffer_misfit_of(const Sniffer *sniffer, const ParsedLine *line, bool after_banner);
/* Sees a plain line before it joins the preamble. */
void sniffer_see_plain(const Sniffer *sniffer, Str text);
/* Refuses the input if this line shows that it is no log. */
bool sniffer_refuse_other_kind(const Sniffer *sniffer, Str line, uint64_t number);
/* An input that has no format yet is plain. */
void sniffer_assume_plain(const Sniffer *sniffer);
