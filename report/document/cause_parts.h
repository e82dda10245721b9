/* What the documents of `report` and `stacks` both say of a cause. */
#pragma once

#include "report/document/document.h"

/* The cause may be NULL. */
static inline SourceLine source_of_cause(const Cause *cause) {
    return cause ? source_line_below_here(cause->blame.culprit.file, cause->blame.culprit.line)
                 : (SourceLine){0};
}

/* A line each for who called it, whom it waits for, and what else ran. */
void entry_add_cause_details(Document *document, Entry *entry, const Cause *cause);
/* The source around its culprit's line, unless the document is redacted. */
void entry_add_code(Document *document, Entry *entry, const Cause *cause);
/* The waiter's frames beside its holder's, where the format has room for figures. */
void document_add_holder_stacks(Document *document, const Cause *cause);
/* The next step. `name` is the interval's, or empty for a whole report. */
void cause_write_advice(Buf *out, Knowledge *knowledge, const Cause *cause, Str name);
