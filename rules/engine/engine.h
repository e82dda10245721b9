/* Takes records in time order, pairs them, and hands each to the rules that name it. */
#pragma once

#include "rules/engine/shared_state.h"
typedef struct Engine Engine;

/* `plan` is zeroed but for the members that its caller gives. */
Engine *engine_new(SharedState plan);
void engine_free(Engine *engine);

void engine_take(Engine *engine, Record *record);
/* Moves the log's clock with no record, and gives the moment after which there is more to do. */
int64_t engine_advance(Engine *engine, int64_t now_ns);

/* The results last as long as the engine; `hints` gets those about derived intervals. */
void engine_finish(Engine *engine, RuleResults *results, TextList *hints);
