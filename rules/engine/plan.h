/* All the rules of one topic, for one sort of its records, compiled into one program. It answers
 * for every rule at once which records it selects, which of them pass, and what each adds to an
 * aggregate. A record that it gives up on, and a row that does not pass, go to the rule's trees. */
#pragma once

#include "rules/engine/derive.h"
#include "rules/engine/rule_state.h"

typedef struct {
    Register begins, ends;
} DeriverRegisters;

/* A rule that needs no join. */
typedef struct {
    Register needs_more; /* false if it selects the record, which passes and is only counted */
    Part *part;
} Alone;

typedef struct {
    Program program;
    VEC(Part)
    parts; /* of the rules that it answers for; each that can select is in one of the next two */
    VEC(Alone) alone;
    VEC(PartsOfJoin) joined;
    VEC(Part *) watching;           /* those that may yet turn out to have a typo */
    RuleStates others;              /* the rules that it leaves to their trees */
    VEC(DeriverRegisters) derivers; /* in the order that they were given */
    AnswerStore answers;
    uint64_t records; /* that it answered */
    size_t input;     /* of the latest of those, plus one */
} Plan;

/* `record` is any of the topic's. */
Plan *plan_new(const RuleStates *states, const DeriverList *derivers, const Inputs *inputs,
               Record *record);
/* It accepts NULL. */
void plan_free(Plan *plan);
/* Roughly its steps and parts. */
size_t plan_size(const Plan *plan);

/* Gives a record that lacks no half to the plan's own rules. The caller releases the answers. They
 * are NULL if it gave up, and then no rule has had the record. */
Answers *plan_take(Plan *plan, Env *env, size_t prev_depth);
/* Once the inputs have ended: adds to each rule the records that were only counted. */
void plan_settle(Plan *plan);
