/* A cause in JSON, for reports and recordings. Each writer adds members to an open object. */
#pragma once

#include "analyzer/base/json_out.h"
#include "analyzer/base/json_tree.h"
#include "analyzer/model/cause.h"

/* function, image, file and line */
void suspect_write_json(JsonOut *json, const Suspect *suspect);
/* The same for the culprit, and `call`. */
void blame_write_json(JsonOut *json, const Blame *blame);
/* path, waitsFor and deadlock */
void cause_write_path_and_holders(JsonOut *json, const Cause *cause);
void cause_write_json(JsonOut *json, const Cause *cause);
/* The member "cause", which is null if the cause is NULL. */
void cause_write_member(JsonOut *json, const Cause *cause);

/* Each reads that back, and borrows only from the arena. */
Blame blame_from_json(const Json *object, Arena *arena);
Cause cause_from_json(const Json *object, Arena *arena);
