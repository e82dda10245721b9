/* Decides whose hangs count. Every process logs its own, under a subsystem
 * of Apple's. So under a scope, a hang counts only if its process logs something in that scope.
 * That may come after the hang, which waits here until then. */
#pragma once

#include "analyzer/model/evidence.h"
#include "analyzer/model/topics.h"
#include "analyzer/pipeline/order.h"

/* Zeroed but for the first three is ready for hang_scope_start. */
typedef struct {
    const Scopes *scopes;
    Evidence *evidence;
    Order *late; /* takes over the hangs that waited */

    uint64_t narrow_scopes; /* a bit for each scope that does not allow everything */
    Map processes;          /* the names of those in scope */
    Map forgotten;          /* of those with a hang that had no room to wait */
    bool has_wide_scope, export_is_in_scope;
    int32_t latest_pid;
    Map waiting; /* the processes of the hangs that were left out */
} HangScope;

/* With `are_processes_named`, only those reach this stage, and all their hangs count. */
void hang_scope_start(HangScope *hangs, bool are_processes_named);
void hang_scope_free(HangScope *hangs);

/* Whether a line that tells of a hang could be another app's. */
bool hang_scope_doubts_line(const HangScope *hangs, const Draft *draft);
/* Before any of the export's records. */
void hang_scope_note_export(HangScope *hangs, const Input *input);
/* Sees each record that is kept. True if it is a hang that must wait, and is now this stage's. */
bool hang_scope_hold_back(HangScope *hangs, const Draft *draft, Record *record);
/* At the end. If no process was ever in scope, a rule file that has no scope gets all hangs. */
void hang_scope_finish(HangScope *hangs);
