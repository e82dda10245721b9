/* The intervals and events that the page's text points at. The timeline never leaves one out. */
#pragma once

#include "analyzer/model/occurrence.h"
#include "rules/engine/result.h"

typedef struct {
    Occurrence occurrence;
    const Row *row; /* that it stands for, or NULL */
    bool is_listed; /* as a finding, so that all around it is worth keeping */
} Pin;

/* Zeroed is empty. */
typedef struct {
    VEC(Pin) all; /* the most wanted first */
    Map by_row;   /* by a row's address: its pin's index */
    Map firsts;   /* by what they point at: the first one's index */
} Pins;

#define NO_PIN SIZE_MAX

static inline bool pin_is_finding(const Pin *pin) {
    return pin->row && row_is_finding(pin->row);
}

/* Each gives the new pin's index. */
size_t pins_add(Pins *pins, Occurrence occurrence);
size_t pins_add_finding(Pins *pins, const Row *row, bool is_listed);
/* Gives the row's pin, which it adds if there is none. */
size_t pins_add_row(Pins *pins, const Row *row);
/* Gives the first pin that points at that record, which it adds if there is none. */
size_t pins_add_once(Pins *pins, Occurrence occurrence);
/* The first pin that points at that record, or NO_PIN. */
size_t pins_find(const Pins *pins, Str name, int64_t start_ns, uint64_t line);
void pins_free(Pins *pins);
