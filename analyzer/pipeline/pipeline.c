#include "analyzer/pipeline/pipeline.h"

#include "analyzer/pipeline/ends.h"
#include "analyzer/pipeline/freezes.h"
#include "analyzer/pipeline/order.h"

struct Pipeline {
    Clocks *clocks;
    Intake intake;
    Merge *merge;
    Order *order;
    Freezes freezes;
    VEC(Record *) own_records; /* waiting for the clocks */
};

static void take_ordered(void *context, Record *record) {
    Freezes *freezes = context;
    if (record->is_hang)
        freezes_take(freezes, record);
    else
        freezes->sink.take(freezes->sink.context, record);
}

Pipeline *pipeline_new(PipelinePlan plan) {
    Pipeline *pipeline = NEW(Pipeline);
    pipeline->clocks = clocks_new(plan.mappings, &plan.evidence->inputs, !plan.never_waits);
    pipeline->intake = (Intake){.plan = plan};
    pipeline->freezes =
        (Freezes){.evidence = plan.evidence, .may_wait = !plan.never_waits, .sink = plan.sink};
    pipeline->order =
        order_new(plan.reorder_ns, plan.evidence, (RecordSink){take_ordered, &pipeline->freezes});
    intake_start(&pipeline->intake, pipeline->order);
    return pipeline;
}

void pipeline_free(Pipeline *pipeline) {
    VEC_EACH (Record *, record, pipeline->own_records)
        record_unref(*record);
    if (pipeline->merge)
        merge_free(pipeline->merge);
    order_free(pipeline->order);
    freezes_free(&pipeline->freezes);
    intake_free(&pipeline->intake);
    clocks_free(pipeline->clocks);
    free(pipeline->own_records.at);
    free(pipeline);
}

static void release_own_records(Pipeline *pipeline) {
    if (clocks_are_waiting(pipeline->clocks))
        return;
    VEC_EACH (Record *, each, pipeline->own_records) {
        Record *record = *each;
        record->time_ns = clocks_joined_ns(pipeline->clocks, record->time_ns);
        record->start_ns = record->time_ns;
        order_add(pipeline->order, record);
    }
    pipeline->own_records.n = 0;
}

void pipeline_add_own(Pipeline *pipeline, Record *record) {
    VEC_PUSH(pipeline->own_records, record);
    release_own_records(pipeline);
}

void pipeline_read(Pipeline *pipeline, const InputFiles *files, Progress progress) {
    pipeline->merge = merge_new(files, pipeline->clocks, &pipeline->intake, progress);
    release_own_records(pipeline);
    for (Record *record; (record = merge_next(pipeline->merge));)
        order_add(pipeline->order, record);
}

static void take_placed(void *context, Draft *draft) {
    Pipeline *pipeline = context;
    Record *record = intake_take(&pipeline->intake, draft);
    if (record)
        order_add(pipeline->order, record);
}

static void release_waiting(Pipeline *pipeline, bool has_ended) {
    release_own_records(pipeline);
    while (clocks_release(pipeline->clocks, 0, has_ended, (DraftSink){take_placed, pipeline})) {
    }
}

void pipeline_take(Pipeline *pipeline, Draft *draft) {
    clocks_take(pipeline->clocks, draft, (DraftSink){take_placed, pipeline});
    release_waiting(pipeline, false);
}

void pipeline_flush(Pipeline *pipeline) {
    order_flush(pipeline->order);
}

/* Any text passes for plain lines, so among reports of stacks a stray file would go unnoticed. */
static void doubt_strays(const PipelinePlan *plan) {
    const Profiles *profiles = &plan->evidence->profiles;
    if (profiles->sets.n == profiles->timed_count || (plan->mappings && plan->mappings->n))
        return;
    VEC_EACH (Input *const, input, plan->evidence->inputs)
        if (FORMAT_HAS(*input, needs_mapping) && !(*input)->is_refused)
            input_note(*input, PROBLEM_NO_REPORT, 0, NULL);
}

void pipeline_finish(Pipeline *pipeline) {
    clocks_stop_waiting(pipeline->clocks);
    release_waiting(pipeline, true);
    intake_finish(&pipeline->intake);
    order_flush(pipeline->order);
    freezes_finish(&pipeline->freezes);
    doubt_strays(&pipeline->intake.plan);
    ends_settle(&pipeline->intake, pipeline->clocks);
}

bool pipeline_find_end(const ImportSettings *import, const Mappings *mappings, const Filter *filter,
                       const InputFiles *files, int64_t *end_ns) {
    Evidence evidence = {0};
    Pipeline *pipeline = pipeline_new((PipelinePlan){
        .import = import, .mappings = mappings, .filter = filter, .evidence = &evidence});
    pipeline_read(pipeline, files, (Progress){0});
    *end_ns = INT64_MIN;
    VEC_EACH (Input *const, each, evidence.inputs) {
        const Input *input = *each;
        if (input->has_time)
            *end_ns = MAX_OF(*end_ns,
                             FORMAT_HAS(input, is_export) ? input->last_ns : input->last_stamp.ns);
    }
    pipeline_free(pipeline);
    evidence_free(&evidence);
    return *end_ns != INT64_MIN;
}
