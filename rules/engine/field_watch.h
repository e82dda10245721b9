/* Notices fields that expressions read and no record ever had. */
#pragma once

#include "analyzer/base/table.h"
#include "analyzer/expr/bind.h"

typedef struct {
    VEC(const FieldUse *) unseen;
    Map keys; /* that did occur, for suggestions */
    uint64_t records;

} FieldWatch;

FieldWatch field_watch_new(const Needs *needs);
void field_watch_free(FieldWatch *watch);

void field_watch_look(FieldWatch *watch, Record *record, const Inputs *inputs);
/* Whether a key occurred that is the field but for a slip of the keyboard. */
bool field_watch_saw_typo(const FieldWatch *watch, const FieldUse *use);
/* Writes `no field "x"`, then `; saw "y"` and true if a similar one occurred. */
bool field_watch_describe(Buf *out, const FieldWatch *watch, const FieldUse *use);
