/* Joins an interval with the timed samples between its begin and its end, and with no others. */
#pragma once

#include "analyzer/explain/classifier.h"
#include "analyzer/explain/name_profiles.h"
#include "analyzer/model/cause.h"
#include "analyzer/model/evidence.h"

/* Zeroed but for the first three is ready. */
typedef struct {
    Classifier classifier;
    const Evidence *evidence;
    const StrList *processes; /* those that the user named */

    VEC(const SampledProcess *)
    apps; /* of each run, where it has just one; found at the first hitch */
    bool hitch_lacks_app;
    NameProfiles by_name;
} Join;

void join_free(Join *join);

/* What an interval's cause was drawn from, for adding it to others. */
typedef struct {
    Profile profile;
    const Function *culprit;
    const StackClass *class;
    uint64_t class_weight, whole_weight;
    bool is_in_cycles;
} Grounds;

/* Gives the record its explanation, if timed samples cover it. True if that has a cause; then free
 * the grounds' profile. */
bool join_explain(Join *join, Record *record, Grounds *grounds);
/* Fills in the class and the blame of a cause whose thread is set. */
void join_conclude(Join *join, const Grounds *grounds, Cause *cause);

/* Whose samples an interval was joined with. Zeroed is nobody's. */
typedef struct {
    const SampledThread *own;
    const SampledProcess *others; /* if set, its threads other than `own` */
} SampleSource;

/* The explanation may be NULL. */
SampleSource join_source(const Explanation *explanation);
/* NULL for nobody's. */
const SampleSet *sample_source_run(SampleSource source);
/* Gathers again the samples that join_explain drew on. */
void join_gather(Classifier *classifier, SampleSource source, int64_t from_ns, int64_t to_ns,
                 Profile *profile);
