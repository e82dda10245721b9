#include "analyzer/explain/sums.h"

bool sums_add(Sums *sums, const void *key, const Sighting *sighting) {
    size_t place = places_put(&sums->places, (uintptr_t)key);
    Sum *sum = VEC_SLOT(sums->list, place);
    if (sum->last_added == sighting)
        return false;
    sum->key = key;
    sum->last_added = sighting;
    amount_add(&sum->amount, sighting->amount);
    return true;
}

const Sum *sums_find(const Sums *sums, const void *key) {
    size_t place = places_find(&sums->places, (uintptr_t)key);
    return place != NO_PLACE ? &sums->list.at[place] : NULL;
}

Sum sums_heaviest(const Sums *sums) {
    Sum heaviest = {0};
    VEC_EACH (const Sum, sum, sums->list)
        if (sum->amount.weight > heaviest.amount.weight)
            heaviest = *sum;
    return heaviest;
}

void sums_free(Sums *sums) {
    free(sums->list.at);
    places_free(&sums->places);
}
