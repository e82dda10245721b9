#include "driver/analysis.h"

#include "analyzer/explain/profile_stalls.h"
#include "driver/hints.h"
#include "driver/regex_limits.h"

static void to_engine(void *engine, Record *record) {
    engine_take(engine, record);
}

static void keep_launches_in(Launches *launches, const Slice *slice) {
    size_t kept = 0;
    VEC_EACH (Launch *const, launch, *launches)
        if ((!slice->has_start || (*launch)->end_ns >= slice->start_ns) &&
            (!slice->has_end || (*launch)->start_ns <= slice->end_ns))
            launches->at[kept++] = *launch;
    launches->n = kept;
}

static void study_samples(void *owner) {
    Analysis *analysis = owner;
    Results *results = &analysis->results;
    symbols_resolve(&results->builds, &results->evidence.profiles,
                    &results->causes.classifier.guide, &analysis->settings.symbols);
    profile_stalls_find(&results->causes.classifier, &results->evidence,
                        &analysis->settings.filter.processes);
    keep_launches_in(&results->evidence.profiles.launches, &analysis->settings.filter.slice);
}

static bool needs_all_outside_slice(const RuleSet *rules) {
    VEC_EACH (Rule *const, rule, rules->rules)
        if (rule_sees_outside_slice(*rule))
            return true;
    return rules->derived.n > 0;
}

static bool reads_own_field(const Needs *needs) {
    VEC_EACH (const FieldUse, use, needs->fields)
        if (use->field->detail == BUILTIN_NONE)
            return true;
    return false;
}

static void add_names_with_read_fields(Map *names, const RuleSet *rules) {
    VEC_EACH (Rule *const, rule, rules->rules)
        if (reads_own_field(&(*rule)->needs))
            VEC_EACH (const Str, name, (*rule)->from)
                map_put(names, *name);
}

Analysis *analysis_new(const RuleSet *rules, const Settings *settings, Observer observer) {
    Analysis *analysis = NEW(Analysis);
    Results *results = &analysis->results;
    *results = (Results){.rules = rules};
    analysis->settings = *settings;
    add_names_with_read_fields(&analysis->names_with_read_fields, rules);
    if (analysis->names_with_read_fields.entries.n)
        analysis->settings.import.names_with_read_fields = &analysis->names_with_read_fields;
    analysis->scopes = settings_scopes(settings, rules);
    analysis->mappings = mappings_of(rules);
    analysis->topics = (Topics){.scopes = &analysis->scopes, .wanted = &rules->name_set};

    if (settings->problems)
        problems_note_all(&results->evidence.problems, settings->problems);

    analysis->sampling = topics_add(&analysis->topics, STR(SAMPLING), OWNER_SPWATCH);
    analysis->mark = topics_add(&analysis->topics, STR(MARK), OWNER_SPWATCH);
    results->causes.classifier = (Classifier){.store = &results->evidence.profiles.store,
                                              .guide = ruleset_guide(rules, settings->app_images)};
    results->causes.finder = (StretchFinder){.classifier = &results->causes.classifier,
                                             .evidence = &results->evidence,
                                             .processes = &analysis->settings.filter.processes};
    analysis->engine = engine_new((SharedState){
        .rules = rules,
        .evidence = &results->evidence,
        .topics = &analysis->topics,
        .tables = &results->tables,
        .causes = &results->causes,
        .observer = observer,
        .horizon_ns = settings->horizon_ns,
        .span_ns = settings->import.span_ns,
        .keeps_passing_rows = settings->keeps_passing_rows,
    });
    analysis->pipeline = pipeline_new((PipelinePlan){
        .import = &analysis->settings.import,
        .mappings = &analysis->mappings,
        .filter = &analysis->settings.filter,
        .reorder_ns = settings->reorder_ns,
        .never_waits = observer.alert != NULL,
        .keeps_all_outside_slice = needs_all_outside_slice(rules),
        .evidence = &results->evidence,
        .topics = &analysis->topics,
        .sink = {to_engine, analysis->engine},
        .loaded = study_samples,
        .owner = analysis,
    });
    return analysis;
}

void analysis_free(Analysis *analysis) {
    if (!analysis)
        return;
    Results *results = &analysis->results;
    pipeline_free(analysis->pipeline);
    engine_free(analysis->engine);
    tables_free(&results->tables);
    causes_free(&results->causes);
    topics_free(&analysis->topics);
    map_free(&analysis->names_with_read_fields, NULL);
    builds_free(&results->builds);
    evidence_free(&results->evidence);
    text_list_free(&results->hints);

    free(results->by_rule.at);
    free(analysis->mappings.at);
    free(analysis->scopes.at);
    free(analysis);
}

void analysis_inject(Analysis *analysis, OwnEvent event) {
    bool is_mark = event.edge == EDGE_EVENT;
    Draft draft;
    draft_reset(&draft, is_mark ? RECORD_DATA : RECORD_SIGNPOST, NULL, 0);
    draft_set_stamp(&draft, event.stamp);
    draft.record.time_ns = event.time_ns;
    draft.record.edge = is_mark ? EDGE_NONE : (uint8_t)event.edge;
    draft.record.id = event.id;
    if (event.pid > 0)
        draft.record.pid = event.pid;
    pipeline_add_own(analysis->pipeline,
                     record_keep(&draft, is_mark ? analysis->mark : analysis->sampling));
}

Problems *analysis_problems(Analysis *analysis) {
    return &analysis->results.evidence.problems;
}

static Verdict overall_verdict(const Results *results) {
    static const Verdict from_worst[] = {VERDICT_FAIL, VERDICT_WARN, VERDICT_PASS};
    for (size_t i = 0; i < COUNT_OF(from_worst); i++)
        if (results_count(results, from_worst[i]))
            return from_worst[i];
    VEC_EACH (const RuleResult *const, result, results->by_rule)
        if ((*result)->saw_only_edges)
            return VERDICT_PASS;
    VEC_EACH (Rule *const, rule, results->rules->rules)
        if (rule_judges(*rule))
            return VERDICT_UNKNOWN;
    return results->evidence.named || results->tables.sorted.n ? VERDICT_PASS : VERDICT_UNKNOWN;
}

/* A rule that accepts the hangs that a profile shows may not have seen the worst. An optional one
 * asks for no proof. */
static void doubt_rules_on_hangs(Results *results) {
    Problems *problems = &results->evidence.problems;
    if (!problems->counts[PROBLEM_ONLY_BUSY_HANGS])
        return;
    VEC_EACH (const RuleResult *const, each, results->by_rule) {
        const RuleResult *result = *each;
        bool is_accepted = result->verdict == VERDICT_PASS || result->verdict == VERDICT_WARN;
        if (is_accepted && rule_judges(result->rule) && !result->rule->is_optional &&
            str_list_has(&result->rule->from, STR(HANG)))
            problems_note(problems, PROBLEM_BLOCKED_HANGS_UNSEEN,
                          (ProblemPlace){.rule = result->rule->id}, (Str){0});
    }
}

void analysis_finish(Analysis *analysis) {
    Results *results = &analysis->results;
    pipeline_finish(analysis->pipeline);
    engine_finish(analysis->engine, &results->by_rule, &results->hints);
    tables_finish(&results->tables, !results->evidence.has_app_signposts);
    results->hitches =
        hitch_time_of(&results->evidence, &results->tables, analysis->settings.import.span_ns);
    causes_finish(&results->causes);

    doubt_rules_on_hangs(results);
    results->verdict = overall_verdict(results);
    regex_limits_note(&results->evidence.problems, results->rules,
                      &analysis->settings.filter.needs);
    problems_sort(&results->evidence.problems);
    results->status = status_decide(analysis->settings.strictness, results->verdict, results->rules,
                                    &results->evidence.problems);
    hints_add(results, &analysis->settings, &analysis->scopes.at[0], analysis->mappings.n > 0);
}

const Results *analysis_results(const Analysis *analysis) {
    return &analysis->results;
}

Classifier *analysis_classifier(Analysis *analysis) {
    return &analysis->results.causes.classifier;
}
