#include "rules/analysis.h"

#include "rules/hints.h"

static void to_engine(void *engine, Record *record) {
    engine_take(engine, record);
}

static void to_order(void *order, Record *record) {
    order_add(order, record);
}

Scopes analysis_scopes(const RuleSet *rules, const Settings *settings) {
    Scopes scopes = {0};
    bool is_given = settings->scope.subsystems.n || settings->scope.categories.n;
    VEC_EACH (RuleFile *const, file, rules->files)
        VEC_PUSH(scopes, is_given ? settings->scope : (*file)->scope);
    if (!scopes.n)
        VEC_PUSH(scopes, settings->scope);
    return scopes;
}

Analysis *analysis_new(const RuleSet *rules, const Settings *settings, Observer observer) {
    Analysis *analysis = NEW(Analysis);
    *analysis = (Analysis){
        .rules = rules, .settings = *settings, .complete = true, .known_end_ns = INT64_MIN};
    analysis->scopes = analysis_scopes(rules, settings);
    analysis->reading = (Reading){.format = settings->format,
                                  .year = settings->year,
                                  .boots.given = settings->timebase,
                                  .offset = settings->offset};
    VEC_EACH (RuleFile *const, file, rules->files) {
        const Mapping *mapping = &(*file)->mapping;
        if (mapping->patterns.n || mapping->name.n || mapping->time.n || mapping->duration.n ||
            mapping->unique.n)
            VEC_PUSH(analysis->reading.mappings, mapping);
    }
    analysis->topics = (Topics){.scopes = &analysis->scopes, .wanted = &rules->names};
    analysis->sampling = topics_add(&analysis->topics, STR(SAMPLING), OWNER_SPWATCH);
    analysis->mark = topics_add(&analysis->topics, STR(MARK), OWNER_SPWATCH);
    analysis->intake = (Intake){.filter = &analysis->settings.filter,
                                .topics = &analysis->topics,
                                .evidence = &analysis->evidence};
    analysis->engine = engine_new((EnginePlan){
        rules, &analysis->evidence, &analysis->topics, &analysis->tables, observer,
        settings->horizon_ns, settings->span_ns, settings->alerting, settings->keeps_passing_rows});
    analysis->order = order_new(settings->reorder_ns, &analysis->evidence,
                                (RecordSink){to_engine, analysis->engine});
    return analysis;
}

void analysis_free(Analysis *analysis) {
    if (!analysis)
        return;
    if (analysis->reader)
        reader_free(analysis->reader);
    if (analysis->merge)
        merge_free(analysis->merge);
    order_free(analysis->order);
    engine_free(analysis->engine);
    tables_free(&analysis->tables);
    intake_free(&analysis->intake);
    topics_free(&analysis->topics);
    reading_free(&analysis->reading);
    evidence_free(&analysis->evidence);
    text_list_free(&analysis->hints);
    free(analysis->reading.mappings.at);
    free(analysis->scopes.at);
    free(analysis->results.at);
    free(analysis);
}

void analysis_read(Analysis *analysis, const InputFiles *files, bool (*progress)(void *, uint64_t),
                   void *context) {
    analysis->merge = merge_new(files, (MergePlan){&analysis->reading, &analysis->intake,
                                                   analysis->settings.span_ns, to_order, progress,
                                                   analysis->order, context});
    merge_run(analysis->merge);
}

static void take_draft(void *context, Draft *draft) {
    Analysis *analysis = context;
    Record *record = intake_take(&analysis->intake, draft);
    if (record)
        order_add(analysis->order, record);
}

Input *analysis_open(Analysis *analysis, const char *name) {
    Input *input = evidence_add_input(&analysis->evidence, name);
    analysis->reader = reader_new(&analysis->reading, input, (DraftSink){take_draft, analysis});
    return input;
}

void analysis_feed(Analysis *analysis, Str bytes) {
    reader_feed(analysis->reader, bytes);
    if (!analysis->settings.alerting)
        return;
    reader_flush(analysis->reader);
    order_flush(analysis->order);
}

int64_t analysis_advance(Analysis *analysis, int64_t now_ns) {
    return engine_advance(analysis->engine, now_ns);
}

void analysis_inject(Analysis *analysis, OwnEvent event) {
    bool is_mark = event.edge == EDGE_EVENT;
    Draft draft;
    draft_reset(&draft, is_mark ? RECORD_DATA : RECORD_SIGNPOST, FORMAT_UNKNOWN, 0);
    draft_set_stamp(&draft, event.stamp);
    draft.record.time_ns = draft.record.start_ns = event.time_ns;
    draft.record.edge = is_mark ? EDGE_NONE : (uint8_t)event.edge;
    draft.record.id = event.id;
    order_add(analysis->order, record_keep(&draft, is_mark ? analysis->mark : analysis->sampling));
    if (analysis->settings.alerting)
        order_flush(analysis->order);
}

void analysis_doubt(Analysis *analysis, const char *cause) {
    analysis->complete = false;
    VEC_PUSH(analysis->hints, str_dup(str_of(cause)));
}

size_t analysis_count(const Analysis *analysis, Verdict verdict, bool judging) {
    size_t count = 0;
    VEC_EACH (const RuleResult *const, result, analysis->results)
        count += (*result)->verdict == verdict && (!judging || rule_judges((*result)->rule));
    return count;
}

static Verdict overall_verdict(const Analysis *analysis) {
    for (Verdict verdict = VERDICT_FAIL; verdict <= VERDICT_UNKNOWN; verdict++)
        if (analysis_count(analysis, verdict, true))
            return verdict;
    return analysis->evidence.named || analysis->tables.sorted.n ? VERDICT_PASS : VERDICT_UNKNOWN;
}

void analysis_finish(Analysis *analysis) {
    const Evidence *evidence = &analysis->evidence;
    if (analysis->reader)
        reader_finish(analysis->reader);
    order_flush(analysis->order);
    engine_finish(analysis->engine, analysis->known_end_ns, &analysis->results, &analysis->hints);
    tables_finish(&analysis->tables);
    analysis->verdict = overall_verdict(analysis);
    if (evidence->loss_notices || evidence->refused_names || evidence->evicted)
        analysis->complete = false;
    VEC_EACH (Input *const, input, evidence->inputs)
        if ((*input)->malformed || (*input)->error.n)
            analysis->complete = false;
    hints_add(analysis);
}
