#include "analyzer/explain/name_profiles.h"

#include "analyzer/model/fields.h"

static uint64_t key_of(const Topic *topic, Str outcome) {
    return str_hash(outcome, topic->index);
}

NameProfile *name_profile_for(NameProfiles *profiles, Record *interval) {
    uint64_t key = key_of(interval->topic, record_outcome(interval));
    NameProfile *name = map_get(&profiles->by_key, KEY_OF(key));
    if (name || profiles->by_key.entries.n == MOST_NAME_PROFILES)
        return name;
    name = NEW(NameProfile);
    name->order = profiles->by_key.entries.n;
    map_put(&profiles->by_key, KEY_OF(key))->value = name;
    return name;
}

void intervals_profile_add(IntervalsProfile *sum, int64_t length_ns, const Profile *profile) {
    sum->count++;
    sum->total_ns = MIN_OF(sum->total_ns + length_ns, TIME_LIMIT_NS);
    profile_add_all(&sum->profile, profile);
}

static uint64_t weight_of(const NameProfile *name) {
    return name->own.profile.total.weight + name->other.profile.total.weight;
}

static int heaviest_first(const void *left, const void *right) {
    const NameProfile *a = *(NameProfile *const *)left, *b = *(NameProfile *const *)right;
    return weight_of(a) != weight_of(b) ? COMPARE(weight_of(b), weight_of(a))
                                        : COMPARE(a->order, b->order);
}

static void name_profile_free(void *value) {
    NameProfile *name = value;
    profile_free(&name->own.profile);
    profile_free(&name->other.profile);
    call_tree_free(&name->own.outline);
    call_tree_free(&name->other.outline);
    free(name);
}

void name_profiles_finish(NameProfiles *profiles, Classifier *classifier) {
    VEC(NameProfile *) all = {0};
    VEC_EACH (MapEntry *, entry, profiles->by_key.entries)
        VEC_PUSH(all, (*entry)->value);
    VEC_SORT(all, heaviest_first);
    for (size_t i = 0; i < MIN_OF(all.n, (size_t)MOST_OUTLINES); i++) {
        NameProfile *name = all.at[i];
        name->own.outline = call_tree_outline(classifier, &name->own.profile, OUTLINE_NODES);
        name->other.outline = call_tree_outline(classifier, &name->other.profile, OUTLINE_NODES);
        name->has_outlines = true;
    }
    free(all.at);
}

static void write_part(JsonOut *json, const char *key, const IntervalsProfile *part) {
    if (!part->count)
        return;
    json_open(json, key, '{');
    json_count(json, "count", part->count);
    json_number(json, "totalMs", ns_to_ms(part->total_ns));
    call_tree_write_json(json, &part->outline, "ms", (double)NS_PER_MS);
    json_close(json, '}');
}

void name_profile_write_json(JsonOut *json, const NameProfiles *profiles, const Topic *topic,
                             Str outcome) {
    uint64_t key = key_of(topic, outcome);
    const NameProfile *name = map_get(&profiles->by_key, KEY_OF(key));
    if (!name || !name->has_outlines)
        return;
    json_open(json, "profile", '{');
    write_part(json, "own", &name->own);
    write_part(json, "other", &name->other);
    json_close(json, '}');
}

void name_profiles_free(NameProfiles *profiles) {
    map_free(&profiles->by_key, name_profile_free);
}
