/* Amounts added up by function, frame or any other stored object. */
#pragma once

#include "analyzer/model/profile.h"

typedef struct {
    const void *key;
    Amount amount;
    const Sighting *last_added;
} Sum;

/* Zeroed is empty. */
typedef struct {
    VEC(Sum) list; /* in the order first seen */
    Places places;
} Sums;

/* A sighting counts once for each key, so recursion adds nothing. False if it already had. */
bool sums_add(Sums *sums, const void *key, const Sighting *sighting);
/* NULL if nothing was added for it. */
const Sum *sums_find(const Sums *sums, const void *key);
/* The first of the heaviest; zeroed if there is none. */
Sum sums_heaviest(const Sums *sums);
void sums_free(Sums *sums);
