#include "analyzer/model/profile.h"

#include "analyzer/base/escape.h"
#include "analyzer/base/number.h"
#include "analyzer/base/quantity.h"
#include "analyzer/base/tagged.h"

void profile_add(Profile *profile, const Sighting *sighting) {
    const uint64_t key[] = {(uintptr_t)sighting->thread, sighting->stack->index,
                            (uintptr_t)sighting->blocker + sighting->is_blocked};
    size_t place = places_put(&profile->places, str_hash(KEY_OF(key), 0));
    if (place == profile->sightings.n)
        VEC_PUSH(profile->sightings, *sighting);
    else
        amount_add(&profile->sightings.at[place].amount, sighting->amount);
    amount_add(&profile->total, sighting->amount);
}

void profile_add_all(Profile *profile, const Profile *other) {
    VEC_EACH (const Sighting, sighting, other->sightings)
        profile_add(profile, sighting);
}

Profile profile_take_out(Profile *profile, const Function *function) {
    Profile inside = {0}, outside = {0};
    VEC_EACH (const Sighting, sighting, profile->sightings)
        profile_add(!function || stack_has(sighting->stack, function) ? &inside : &outside,
                    sighting);
    profile_free(profile);
    *profile = outside;
    return inside;
}

uint64_t profile_written_bytes(const Profile *profile) {
    uint64_t bytes = 0;
    VEC_EACH (const Sighting, sighting, profile->sightings)
        bytes = saturating_sum(bytes, MIN_OF(sighting->amount.samples, (uint64_t)UINT32_MAX) *
                                          sighting->thread->bytes_per_sample);
    return bytes;
}

void profile_free(Profile *profile) {
    free(profile->sightings.at);
    places_free(&profile->places);
    *profile = (Profile){0};
}

Process *process_new(StackStore *store, Str name, int32_t pid) {
    Process *process = ARENA_NEW(&store->arena, Process);
    *process = (Process){.name = str_keep(&store->arena, name), .pid = pid};
    store->bytes += sizeof *process + name.n;
    if (!name.n)
        return process;
    /* Xcode puts the code of a debug build in a library beside the executable. */
    char *library = format_new("%.*s.debug.dylib", STR_ARG(name));
    stack_store_image(store, name)->is_named_like_a_process = true;
    stack_store_image(store, str_of(library))->is_named_like_a_process = true;
    free(library);
    return process;
}

Thread *thread_new(StackStore *store, const Process *process, Str title) {

    Thread *thread = ARENA_NEW(&store->arena, Thread);
    *thread =
        (Thread){.process = process, .title = str_keep_tagged(&store->arena, TEXT_THREAD, title)};
    store->bytes += sizeof *thread + title.n;
    return thread;
}

bool process_is_among(const Process *process, const StrList *names) {
    VEC_EACH (const Str, name, *names)
        if (utf8_is_same(*name, process->name) || number_in(*name) == process->pid)
            return true;
    return false;
}
