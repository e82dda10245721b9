/* Where the time went in all intervals of each name and outcome, kept so that a later run can be
 * compared. */
#pragma once

#include "analyzer/explain/call_tree.h"
#include "analyzer/model/record.h"

enum { MOST_NAME_PROFILES = 2000, MOST_OUTLINES = 40, OUTLINE_NODES = 300 };

typedef struct {
    uint64_t count;
    int64_t total_ns; /* the length of those intervals */
    Profile profile;
    CallTree outline; /* after name_profiles_finish */
} IntervalsProfile;

typedef struct {
    IntervalsProfile own;   /* their own threads, for all that timed samples cover */
    IntervalsProfile other; /* the other threads meanwhile */
    size_t order;
    bool has_outlines;
} NameProfile;

/* Zeroed is empty. */
typedef struct {
    Map by_key; /* NameProfile, by topic and outcome */
} NameProfiles;

/* NULL past the limit. */
NameProfile *name_profile_for(NameProfiles *profiles, Record *interval);
void intervals_profile_add(IntervalsProfile *sum, int64_t length_ns, const Profile *profile);
/* Outlines the MOST_OUTLINES that have the most samples. */
void name_profiles_finish(NameProfiles *profiles, Classifier *classifier);
/* Writes the member "profile", if there is an outline. `outcome` is empty for none. */
void name_profile_write_json(JsonOut *json, const NameProfiles *profiles, const Topic *topic,
                             Str outcome);
void name_profiles_free(NameProfiles *profiles);
