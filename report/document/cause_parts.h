/* What the documents of `report` and `stacks` both say of a cause. */
#pragma once

#include "report/document/document.h"

/* A line each for who called it, whom it waits for, and what else ran. */
void entry_add_cause_details(Document *document, Entry *entry, const Cause *cause);
/* The waiter's frames beside its holder's, where the format has room for figures. */
void document_add_holder_stacks(Document *document, const Cause *cause);
/* The next step. `name` is the interval's, or empty for a whole report. */
void cause_write_advice(Buf *out, Knowledge *knowledge, const Cause *cause, Str name);
