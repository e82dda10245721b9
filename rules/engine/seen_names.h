/* The names that the inputs turned out to hold, for telling why a rule found nothing. */
#pragma once

#include "analyzer/model/evidence.h"
#include "rules/engine/ruleset.h"

/* Zeroed is empty. It borrows the names. */
typedef struct {
    Map of_records, of_tables;
    StrList strangers; /* of records, which no rule asks for */
    Map by_letters;    /* the same, without case or separators */
    Map nearest;       /* by the name that was missing */
    size_t comparisons;
} SeenNames;

SeenNames seen_names_new(const RuleSet *rules, const Topics *topics, const Inputs *inputs);
void seen_names_free(SeenNames *seen);

/* A stranger that differs from it only as "loadFailed" does from "load_failed"; or nothing. */
Str seen_names_respelled(const SeenNames *seen, Str missing);
/* A search goes through all strangers, so there is a limit on searches. Past it, the first of these
 * gives nothing and the second gives true. The first is the stranger that was likeliest meant. */
Str seen_names_nearest(SeenNames *seen, Str missing);
bool seen_names_may_be_misspelt(SeenNames *seen, Str missing);
