/* The intervals and events that the page's text points at. The timeline never leaves one out. */
#pragma once

#include "analyzer/model/occurrence.h"
#include "rules/engine/result.h"

typedef struct {
    Occurrence occurrence;
    const Row *finding; /* NULL unless a rule warned of it or failed it */
    bool is_listed;     /* as a finding, so that all around it is worth keeping */
} Pin;

/* Zeroed is empty. */
typedef struct {
    VEC(Pin) all; /* the most wanted first */
    Map firsts;   /* by what they point at: the first one's index */
} Pins;

#define NO_PIN SIZE_MAX

/* Each gives the new pin's index. */
size_t pins_add(Pins *pins, Occurrence occurrence);
size_t pins_add_finding(Pins *pins, const Row *row, bool is_listed);
/* The first pin that points at that record, or NO_PIN. */
size_t pins_find(const Pins *pins, Str name, int64_t start_ns, uint64_t line);
void pins_free(Pins *pins);
