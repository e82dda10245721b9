#include "report/page/action_pins.h"

typedef struct {
    Str name;         /* empty if it is not known */
    int64_t clock_us; /* JSON keeps no more of a stamp */
    TimelineItem found;
    bool has_stamp, is_found;
} Search;

static Search search_of(Str name, Stamp stamp) {
    return (Search){.name = name,
                    .clock_us = (stamp.ns + stamp.zone_s * NS_PER_S) / NS_PER_US,
                    .has_stamp = stamp.kind != STAMP_NONE};
}

/* A recording that names no record leaves only the moment at which the action began. */
static Search search_for(const ActionResult *action) {
    if (action->cause)
        return search_of(action->cause->interval.name, action->cause->interval.stamp);
    if (action->record_name)
        return search_of(str_of(action->record_name), action->record_stamp);
    return search_of(STR(""), action->stamp);
}

/* Of several that fit, the longest. */
static void offer(Search *search, const Topic *topic, const TimelineItem *item) {
    if (!search->has_stamp || item->clock_ns / NS_PER_US != search->clock_us ||
        topic->owner == OWNER_SPWATCH || (search->name.n && !str_eq(search->name, topic->name)))
        return;
    if (!search->is_found || item->length_ns > search->found.length_ns)
        search->found = *item;
    search->is_found = true;
}

static size_t pin_item(Pins *pins, const Timeline *timeline, const TimelineItem *item) {
    return pins_add_once(pins, (Occurrence){.name = timeline->series.at[item->series].topic->name,
                                            .start_ns = item->start_ns,
                                            .end_ns = item->start_ns + item->length_ns,
                                            .line = item->line});
}

size_t *action_pins_new(Pins *pins, const Timeline *timeline, ActionList actions) {
    Search *searches = mem_zeroed(actions.n + 1, sizeof *searches);
    Places moments = {0};
    for (size_t i = 0; i < actions.n; i++) {
        searches[i] = search_for(actions.at[i]);
        places_put(&moments, (uint64_t)searches[i].clock_us);
    }
    for (uint64_t index = 0; actions.n && index < timeline->count; index++) {
        TimelineItem item = timeline_item(timeline, index);
        if (places_find(&moments, (uint64_t)(item.clock_ns / NS_PER_US)) == NO_PLACE)
            continue;
        for (size_t i = 0; i < actions.n; i++)
            offer(&searches[i], timeline->series.at[item.series].topic, &item);
    }
    size_t *found = mem_zeroed(actions.n + 1, sizeof *found);
    for (size_t i = 0; i < actions.n; i++)
        found[i] = searches[i].is_found ? pin_item(pins, timeline, &searches[i].found) : NO_PIN;
    places_free(&moments);
    free(searches);
    return found;
}
