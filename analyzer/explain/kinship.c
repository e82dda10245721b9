#include "analyzer/explain/kinship.h"

#include "analyzer/explain/symbol_type.h"

enum { BY_TYPE, BY_FILE, BY_DEPENDENCY, TIE_COUNT };

/* A hash for each way in which the frame can be related to another; 0 where it cannot. */
typedef struct {
    uint64_t at[TIE_COUNT];
} Ties;

static Ties ties_at(Classifier *classifier, const Stack *stack, size_t depth) {
    CodeKind code = classifier_code_at(classifier, stack, depth);
    const Knowledge *knowledge = classifier_knowledge(classifier);
    const Function *function = stack_function(stack, depth);
    Ties ties = {0};
    if (!code_is_named(code) ||
        (code == CODE_LIBRARY && knowledge_says(knowledge, ROLE_RUNTIME, function)))
        return ties;
    const Str names[TIE_COUNT] = {
        [BY_TYPE] = function->lacks_symbol ? (Str){0} : symbol_type(function->symbol),
        [BY_FILE] = file_with_its_folder(function->file),
        [BY_DEPENDENCY] =
            code == CODE_LIBRARY ? function_dependency(knowledge, function) : (Str){0}};
    for (size_t i = 0; i < TIE_COUNT; i++)
        ties.at[i] = names[i].n ? str_hash(names[i], i) : 0;
    return ties;
}

Kin kin_of(Classifier *classifier, const Stack *stack, size_t from) {
    Kin kin = {0};
    for (size_t depth = from; depth < stack->depth; depth++) {
        Ties ties = ties_at(classifier, stack, depth);
        for (size_t i = 0; i < TIE_COUNT; i++)
            if (ties.at[i])
                map_put(&kin.ties, KEY_OF(ties.at[i]));
    }
    return kin;
}

void kin_free(Kin *kin) {
    map_free(&kin->ties, NULL);
}

bool kin_is_shared(const Kin *kin, Classifier *classifier, const Stack *stack) {
    for (size_t depth = stack->depth; kin->ties.entries.n && depth--;) {
        Ties ties = ties_at(classifier, stack, depth);
        for (size_t i = 0; i < TIE_COUNT; i++)
            if (ties.at[i] && map_find(&kin->ties, KEY_OF(ties.at[i])))
                return true;
    }
    return false;
}
