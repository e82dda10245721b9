#include "report/page/pins.h"

typedef struct {
    uint64_t name_hash, line;
    int64_t start_ns;
} Identity;

static Identity identity_of(Str name, int64_t start_ns, uint64_t line) {
    return (Identity){.name_hash = str_hash(name, 0), .line = line, .start_ns = start_ns};
}

size_t pins_add(Pins *pins, Occurrence occurrence) {
    Identity identity = identity_of(occurrence.name, occurrence.start_ns, occurrence.line);
    if (!map_find(&pins->firsts, KEY_OF(identity)))
        map_put(&pins->firsts, KEY_OF(identity))->number = (int64_t)pins->all.n;
    VEC_PUSH(pins->all, (Pin){.occurrence = occurrence});
    return pins->all.n - 1;
}

size_t pins_add_row(Pins *pins, const Row *row) {
    uintptr_t address = (uintptr_t)row;
    const MapEntry *entry = map_find(&pins->by_row, KEY_OF(address));
    if (entry)
        return (size_t)entry->number;
    size_t index = pins_add(pins, (Occurrence){.name = row->topic ? row->topic->name : STR(""),
                                               .stamp = row->stamp,
                                               .start_ns = row->start_ns,
                                               .end_ns = row->end_ns,
                                               .line = row->line});
    pins->all.at[index].row = row;
    map_put(&pins->by_row, KEY_OF(address))->number = (int64_t)index;
    return index;
}

size_t pins_add_finding(Pins *pins, const Row *row, bool is_listed) {
    size_t index = pins_add_row(pins, row);
    pins->all.at[index].is_listed |= is_listed;
    return index;
}

size_t pins_find(const Pins *pins, Str name, int64_t start_ns, uint64_t line) {
    Identity identity = identity_of(name, start_ns, line);
    const MapEntry *entry = map_find(&pins->firsts, KEY_OF(identity));
    return entry ? (size_t)entry->number : NO_PIN;
}

size_t pins_add_once(Pins *pins, Occurrence occurrence) {
    size_t first = pins_find(pins, occurrence.name, occurrence.start_ns, occurrence.line);
    return first == NO_PIN ? pins_add(pins, occurrence) : first;
}

void pins_free(Pins *pins) {
    map_free(&pins->by_row, NULL);
    map_free(&pins->firsts, NULL);
    free(pins->all.at);
}
