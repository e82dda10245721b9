#include "rules/engine/plan.h"

#include "analyzer/expr/compiler.h"
#include "rules/engine/aggregate.h"
#include "rules/engine/select.h"

static Register compile_condition(Compiler *compiler, const Rule *rule, const Expr *condition) {
    return condition ? compile_truth(compiler, condition, rule->show, false)
                     : compile_constant(compiler, ANSWER_FALSE);
}

static Register compile_selection(Compiler *compiler, const Expr *condition) {
    return condition ? compile_truth(compiler, condition, (NamedList){0}, true)
                     : compile_constant(compiler, ANSWER_TRUE);
}

/* A row that shows nothing and passes leaves no trace but its count. */
static Register compile_row_need(Compiler *compiler, const RuleState *state) {
    const Rule *rule = state->rule;
    Register needs_row = NO_REGISTER;
    if (rule_judges(rule) && !rule->grouped && !rule->show.n && !rule->need.expr &&
        !rule->incomplete.expr && !state->shared->keeps_passing_rows) {
        Register fails = compile_condition(compiler, rule, rule->fail.expr);
        needs_row =
            compile_either(compiler, fails, compile_condition(compiler, rule, rule->warn.expr));
    }
    return needs_row == NO_REGISTER ? compile_constant(compiler, ANSWER_TRUE) : needs_row;
}

static void add_aggregate(Part *part, Compiler *compiler, size_t slot) {
    const Expr *aggregate = part->state->rule->needs.aggregates.at[slot];
    const Expr *value = aggregate_value(aggregate);
    const Leaning *leanings = part->state->leanings;
    PlannedAggregate planned = {.slot = slot, .condition = NO_REGISTER};
    if (aggregate_takes_only_numbers(aggregate))
        planned.condition = compile_selection(compiler, aggregate_condition(aggregate));
    /* The records that a count leaves out can be its offenders. */
    if (compiler_knows(compiler, planned.condition, ANSWER_FALSE) &&
        !(leanings && leanings[slot] == LEANS_LOW)) {
        VEC_PUSH(part->idle_aggregates, slot);
        return;
    }
    if (planned.condition != NO_REGISTER)
        planned.value = value ? compile_number(compiler, value) : compile_constant(compiler, 1);
    if (planned.value == NO_REGISTER)
        planned.condition = NO_REGISTER;
    VEC_PUSH(part->aggregates, planned);
}

static void add_rule(Plan *plan, Compiler *compiler, RuleState *state) {
    const Rule *rule = state->rule;
    bool can_plan = !rule->at_begin && !rule->needs.edges && !state->has_counters;
    Part part = {.state = state,
                 .selects = can_plan ? compile_selection(compiler, rule->where) : NO_REGISTER};
    if (part.selects == NO_REGISTER) {
        VEC_PUSH(plan->others, state);
        return;
    }
    if (compiler_knows(compiler, part.selects, ANSWER_FALSE)) {
        VEC_PUSH(plan->parts, part);
        return;
    }
    part.needs_row = compile_row_need(compiler, state);
    for (size_t slot = 0; slot < rule->needs.aggregates.n; slot++)
        add_aggregate(&part, compiler, slot);
    part.has_one_group = state->whole != NULL;
    VEC_EACH (const Named, key, rule->by)
        part.has_one_group &= compiler_finds_constant(compiler, key->expr);
    VEC_PUSH(plan->parts, part);
}

static void add_to_its_join(Plan *plan, Part *part) {
    size_t place = 0;
    while (place < plan->joined.n && plan->joined.at[place].join != part->state->join)
        place++;
    if (place == plan->joined.n)
        VEC_PUSH(plan->joined, (PartsOfJoin){.join = part->state->join});
    VEC_PUSH(plan->joined.at[place].parts, part);
}

/* Once the parts have stopped moving. */
static void list_part(Plan *plan, Compiler *compiler, Part *part) {
    VEC_PUSH(plan->watching, part);
    if (compiler_knows(compiler, part->selects, ANSWER_FALSE))
        return;
    if (part->state->join) {
        add_to_its_join(plan, part);
        return;
    }
    Register is_left_out = compile_not(compiler, part->selects);
    VEC_PUSH(plan->alone, (Alone){compile_either(compiler, is_left_out, part->needs_row), part});
}

static Register compile_edge(Compiler *compiler, const IntervalCondition *condition,
                             const Topic *topic) {
    return condition_may_hold(condition, topic) ? compile_selection(compiler, condition->expr)
                                                : compile_constant(compiler, ANSWER_FALSE);
}

Plan *plan_new(const RuleStates *states, const DeriverList *derivers, const Inputs *inputs,
               Record *record) {
    Plan *plan = NEW(Plan);
    Compiler *compiler = compiler_new(inputs, record);
    VEC_EACH (RuleState *const, state, *states)
        add_rule(plan, compiler, *state);
    VEC_EACH (Part, part, plan->parts)
        list_part(plan, compiler, part);
    VEC_EACH (Deriver *const, deriver, *derivers) {
        DeriverRegisters part;
        part.begins = compile_edge(compiler, &(*deriver)->derived->begin, record->topic);
        part.ends = compile_edge(compiler, &(*deriver)->derived->end, record->topic);
        VEC_PUSH(plan->derivers, part);
    }
    plan->program = compiler_finish(compiler);
    return plan;
}

void plan_free(Plan *plan) {
    if (!plan)
        return;
    VEC_EACH (Part, part, plan->parts) {
        free(part->aggregates.at);
        free(part->idle_aggregates.at);
    }
    VEC_EACH (PartsOfJoin, joined, plan->joined)
        free(joined->parts.at);
    answer_store_free(&plan->answers);
    program_free(&plan->program);
    free(plan->parts.at);
    free(plan->alone.at);
    free(plan->joined.at);
    free(plan->watching.at);
    free(plan->others.at);
    free(plan->derivers.at);
    free(plan);
}

size_t plan_size(const Plan *plan) {
    enum { OF_AN_EMPTY_ONE = 10, OF_A_PART = 3 };
    return OF_AN_EMPTY_ONE + plan->program.constants.n + OF_A_PART * plan->parts.n + plan->others.n;
}

/* A typo shows as a field that no record has, or as a `where` that none answers. */
static void watch_for_typos(Plan *plan, const Env *env, const double *answers) {
    size_t kept = 0;
    VEC_EACH (Part *const, part, plan->watching) {
        RuleState *state = (*part)->state;
        state->where.tried = true;
        state->where.answered |= answers[(*part)->selects] != ANSWER_UNKNOWN;
        if (state->watch.unseen.n)
            field_watch_look(&state->watch, env->record, env->inputs);
        if (state->watch.unseen.n || !state->where.answered)
            plan->watching.at[kept++] = *part;
    }
    plan->watching.n = kept;
}

static void note_input(Plan *plan, size_t input) {
    plan->input = input + 1;
    VEC_EACH (const Part, part, plan->parts)
        state_note_input(part->state, input);
}

static void offer_alone(Plan *plan, Candidate *candidate) {
    const double *answers = candidate->answers->at;
    const Alone *alone = plan->alone.at;
    for (size_t left = plan->alone.n; left; left--, alone++) {
        if (answers[alone->needs_more] <= ANSWER_FALSE)
            continue;
        alone->part->needed_more++;
        select_accept_answered(alone->part, candidate);
    }
}

Answers *plan_take(Plan *plan, Env *env, size_t prev_depth) {
    Answers *answers =
        answers_new(&plan->answers, plan->program.constants.at, plan->program.constants.n);
    if (!answers)
        return NULL;
    if (!program_run(&plan->program, env, answers->at)) {
        answers_release(answers);
        return NULL;
    }
    plan->records++;
    if (plan->watching.n)
        watch_for_typos(plan, env, answers->at);
    if (plan->input != env->record->input + 1U)
        note_input(plan, env->record->input);
    Candidate candidate = {.record = env->record,
                           .start_ns = env->record->start_ns,
                           .end_ns = env->record->time_ns,
                           .is_selected = true,
                           .answers = answers};
    memcpy(candidate.previous, env->previous, sizeof candidate.previous);
    offer_alone(plan, &candidate);
    VEC_EACH (const PartsOfJoin, joined, plan->joined)
        select_hold_answered(joined, &candidate, prev_depth);
    return answers;
}

void plan_settle(Plan *plan) {
    VEC_EACH (const Alone, alone, plan->alone)
        alone->part->state->result.counts[VERDICT_PASS] += plan->records - alone->part->needed_more;
    VEC_EACH (const Part, part, plan->parts) {
        part->state->offered += plan->records;
        VEC_EACH (const size_t, slot, part->idle_aggregates)
            part->state->conditions[*slot].answered |= part->has_reached_group;
    }
}
