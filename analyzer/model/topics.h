/* Stores each subsystem, category and name once, and knows whose scope they are in. */
#pragma once

#include "analyzer/base/table.h"
#include "analyzer/model/record.h"

enum { MOST_TOPICS = 20000, LONGEST_TOPIC = 2048, MOST_RULE_FILES = 64, RECENT_TOPICS = 256 };

/* An empty list allows anything. */
typedef struct {
    StrList subsystems, categories;
} Scope;
typedef VEC(Scope) Scopes;

/* Zeroed but for the first two is empty. */
typedef struct {
    const Scopes *scopes; /* one for each rule file; none allows anything */
    const Map *wanted;    /* names that rules ask for, which a flood of others cannot crowd out */
    Table table;
    const struct TopicEntry *recent[RECENT_TOPICS]; /* most drafts are found here, with no hash */
    VEC(Topic *) all;                               /* by index */
    Arena arena;
    RecordStore store;
} Topics;

static inline bool subsystem_is_apples(Str subsystem) {
    return str_starts(subsystem, "com.apple.");
}

/* A bit for each scope that allows this. */
uint64_t scopes_allowing(const Scopes *scopes, Str subsystem, Str category);

/* NULL if the draft is out of every scope, or, with *refused set, past a limit. */
const Topic *topics_find(Topics *topics, const Draft *draft, bool *refused);
/* For records that no input holds. Each call gives a new topic. */
const Topic *topics_add(Topics *topics, Str name, unsigned owner);
void topics_free(Topics *topics);
