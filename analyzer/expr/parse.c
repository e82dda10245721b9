/* Precedence climbing. From the loosest: OR, AND, NOT, comparisons, ??, + -, * /, unary minus. */
#include "analyzer/base/escape.h"
#include "analyzer/expr/expr.h"

/* Ranks: the higher binds the tighter. */
typedef enum {
    AT_OR,
    AT_AND,
    AT_NOT,
    AT_COMPARISON,
    AT_COALESCE,
    AT_SUM,
    AT_PRODUCT,
    AT_UNARY
} Precedence;

typedef struct {
    const char *text;
    Op op;
    Precedence precedence;
} Operator;

/* A longer symbol comes before its own start. */
static const Operator operators[] = {
    {"OR", OP_OR, AT_OR},
    {"||", OP_OR, AT_OR},
    {"AND", OP_AND, AT_AND},
    {"&&", OP_AND, AT_AND},
    {"==", OP_EQUAL, AT_COMPARISON},
    {"!=", OP_UNEQUAL, AT_COMPARISON},
    {"<>", OP_UNEQUAL, AT_COMPARISON},
    {"<=", OP_AT_MOST, AT_COMPARISON},
    {"=<", OP_AT_MOST, AT_COMPARISON},
    {">=", OP_AT_LEAST, AT_COMPARISON},
    {"=>", OP_AT_LEAST, AT_COMPARISON},
    {"=", OP_EQUAL, AT_COMPARISON},
    {"<", OP_LESS, AT_COMPARISON},
    {">", OP_GREATER, AT_COMPARISON},
    {"IN", OP_IN, AT_COMPARISON},
    {"BETWEEN", OP_BETWEEN, AT_COMPARISON},
    {"CONTAINS", OP_CONTAINS, AT_COMPARISON},
    {"BEGINSWITH", OP_BEGINSWITH, AT_COMPARISON},
    {"ENDSWITH", OP_ENDSWITH, AT_COMPARISON},
    {"LIKE", OP_LIKE, AT_COMPARISON},
    {"MATCHES", OP_MATCHES, AT_COMPARISON},
    {"??", OP_COALESCE, AT_COALESCE},
    {"+", OP_ADD, AT_SUM},
    {"-", OP_SUBTRACT, AT_SUM},
    {"*", OP_MULTIPLY, AT_PRODUCT},
    {"/", OP_DIVIDE, AT_PRODUCT},
};

typedef VEC(Expr *) ExprList;

typedef struct {
    Arena *arena;
    Str source, rest;
    ExprError *error;
    int nesting;
} Parser;

static Expr *parse(Parser *parser, Precedence precedence);

/* Steps over blanks, and gives the position of what follows. */
static size_t here(Parser *parser) {
    do
        parser->rest = str_trim_left(parser->rest);
    while (str_eat(&parser->rest, "\u00a0"));
    return parser->source.n - parser->rest.n;
}

static bool starts_curly_quote(Str s) {
    return str_starts(s, "\u201c") || str_starts(s, "\u201d") || str_starts(s, "\u2018") ||
           str_starts(s, "\u2019");
}

static Str next_word(Parser *parser) {
    here(parser);
    size_t length = 0;
    for (; length < parser->rest.n; length++) {
        Str s = str_skip(parser->rest, length);
        bool is_typography =
            str_starts(s, "\u00a0") || str_starts(s, "\xE2\x80") || str_starts(s, "\xE2\x89");
        if (is_typography || !(is_word(*s.p) || *s.p == '.'))
            break;
    }
    return str_head(parser->rest, length);
}

static bool accept(Parser *parser, const char *token) {
    Str word = next_word(parser);
    if (!is_letter(*token))
        return str_eat(&parser->rest, token);
    if (!str_eq_fold(word, str_of(token)))
        return false;
    parser->rest = str_skip(parser->rest, word.n);
    return true;
}

static Expr *unexpected(Parser *parser, const char *wanted) {
    size_t at = here(parser);
    Str rest = parser->rest, word = next_word(parser);
    if (!rest.n)
        return expr_fail(parser->error, at, "expected %s, but the expression ends here", wanted);
    if (starts_curly_quote(rest))
        return expr_fail(parser->error, at, "a curly quote; use a straight \" instead");
    if (!word.n) {
        utf8_next(&rest);
        word = str_between(parser->rest.p, rest.p);
    }
    if (parser->error->message.n)
        return NULL;
    expr_fail(parser->error, at, "expected %s, not \"%.*s\"", wanted, STR_ARG(word));
    Nearest nearest = {.word = word};
    for (size_t i = 0; i < COUNT_OF(operators); i++)
        if (is_letter(*operators[i].text))
            nearest_offer(&nearest, str_of(operators[i].text));
    if (str_eq_fold(word, STR("NOT")))
        buf_adds(&parser->error->message, "; put NOT first, as in NOT (a IN {...})");
    else if (str_is(word, "%"))
        buf_adds(&parser->error->message, "; write a share as a fraction, such as 0.05");
    else if (str_is(word, "["))
        buf_adds(&parser->error->message, "; a list goes in braces, as in {\"a\", \"b\"}");
    else
        buf_suggest(&parser->error->message, &nearest);
    return NULL;
}

static Expr *node(Parser *parser, Op op, size_t at, Expr *const *args, size_t count) {
    return expr_new(parser->arena, op, at, args, count, parser->error);
}

static Expr *constant(Parser *parser, size_t at, Value value) {
    Expr *expr = node(parser, OP_CONSTANT, at, NULL, 0);
    expr->constant = value;
    return expr;
}

/* An unknown escape keeps its backslash, so that "\d" and "\\d" are the same pattern. */
static Expr *parse_string(Parser *parser, size_t at) {
    Str s = parser->rest;
    Buf text = {0};
    size_t i = 1;
    for (; i < s.n && s.p[i] != *s.p; i++) {
        bool escaped = s.p[i] == '\\' && i + 1 < s.n && s.p[i + 1] && strchr("\\\"'nt", s.p[i + 1]);
        if (escaped)
            i++;
        if (escaped && s.p[i] == 'n')
            buf_addc(&text, '\n');
        else if (escaped && s.p[i] == 't')
            buf_addc(&text, '\t');
        else
            buf_addc(&text, s.p[i]);
    }
    Str kept = str_keep(parser->arena, buf_str(&text));
    buf_free(&text);
    if (i >= s.n)
        return expr_fail(parser->error, at, "this string has no closing %c", *s.p);
    parser->rest = str_skip(s, i + 1);
    return constant(parser, at, value_text_of_kind(kept, TEXT_NAME));
}

static Expr *parse_number(Parser *parser, size_t at) {
    double number;
    if (!eat_number(&parser->rest, &number))
        return unexpected(parser, "a value");
    Str unit = str_trim_left(parser->rest);
    bool is_duration = eat_unit(&unit, true, &number);
    if (is_duration)
        parser->rest = unit;
    if (parser->rest.n && (is_letter(*parser->rest.p) || *parser->rest.p == '.'))
        return expr_fail(parser->error, here(parser),
                         "unknown unit; a duration is written like 500us, 250ms, 3s or 2m");
    Expr *expr = constant(parser, at, value_number(number));
    expr->time_power = is_duration ? 1 : 0;
    return expr;
}

/* The rest of "(a, b)" or "{a, b}". */
static Expr *parse_list(Parser *parser, Op op, size_t at, const char *close) {
    ExprList items = {0};
    bool closed = accept(parser, close);
    while (!closed && !parser->error->message.n) {
        Expr *item = parse(parser, AT_OR);
        VEC_PUSH(items, item);
        closed = accept(parser, close);
        if (!closed && !accept(parser, ","))
            unexpected(parser, *close == ')' ? "\",\" or \")\"" : "\",\" or \"}\"");
    }
    Expr *list = closed ? node(parser, op, at, items.at, items.n) : NULL;
    free(items.at);
    return list;
}

static bool is_operator_word(Str word) {
    for (size_t i = 0; i < COUNT_OF(operators); i++)
        if (str_eq_fold(word, str_of(operators[i].text)))
            return true;
    return false;
}

static Expr *parse_operand(Parser *parser) {
    size_t at = here(parser);
    if (accept(parser, "-"))
        return node(parser, OP_NEGATE, at, (Expr *[]){parse(parser, AT_UNARY)}, 1);
    if (accept(parser, "{"))
        return parse_list(parser, OP_LIST, at, "}");
    if (accept(parser, "(")) {
        Expr *inner = parse(parser, AT_OR);
        return accept(parser, ")") ? inner : unexpected(parser, "\")\"");
    }
    if (str_starts(parser->rest, "\"") || str_starts(parser->rest, "'"))
        return parse_string(parser, at);
    if (accept(parser, "nil") || accept(parser, "null"))
        return constant(parser, at, value_absent());
    if (accept(parser, "true") || accept(parser, "yes") || accept(parser, "TRUEPREDICATE"))
        return constant(parser, at, value_bool(true));
    if (accept(parser, "false") || accept(parser, "no") || accept(parser, "FALSEPREDICATE"))
        return constant(parser, at, value_bool(false));
    Str word = next_word(parser);
    if (!word.n || is_operator_word(word))
        return unexpected(parser, "a value");
    if (!expr_is_name(word))
        return parse_number(parser, at);
    parser->rest = str_skip(parser->rest, word.n);
    Expr *expr = accept(parser, "(") ? parse_list(parser, OP_CALL, at, ")")
                                     : node(parser, OP_NAME, at, NULL, 0);
    if (expr)
        expr->name = str_keep(parser->arena, word);
    return expr;
}

static const Operator *accept_operator(Parser *parser, Precedence loosest, Precedence tightest) {
    Str before = parser->rest;
    for (const Operator *op = operators; op < operators + COUNT_OF(operators); op++) {
        if (!accept(parser, op->text))
            continue;
        if (op->precedence >= loosest && op->precedence <= tightest)
            return op;
        break;
    }
    parser->rest = before;
    return NULL;
}

/* "[c]", "[d]" or "[cd]" */
static int parse_modifiers(Parser *parser) {
    static const char *const forms[] = {
        [FOLD_CASE] = "c", [FOLD_ACCENTS] = "d", [FOLD_CASE | FOLD_ACCENTS] = "cd"};
    Str before = parser->rest;
    bool has_bracket = accept(parser, "[");
    for (int fold = FOLD_CASE; has_bracket && fold < (int)COUNT_OF(forms); fold++)
        if (accept(parser, forms[fold]) && accept(parser, "]"))
            return fold;
    parser->rest = before;
    return 0;
}

/* A chain of ANDs or of ORs is one node, however long. */
static Expr *parse_chain(Parser *parser, const Operator *op, size_t at, Expr *first) {
    ExprList terms = {0};
    VEC_PUSH(terms, first);
    do {
        Expr *term = parse(parser, op->precedence + 1);
        VEC_PUSH(terms, term);
    } while (!parser->error->message.n && accept_operator(parser, op->precedence, op->precedence));
    Expr *chain = node(parser, op->op, at, terms.at, terms.n);
    free(terms.at);
    return chain;
}

static Expr *parse_right_side(Parser *parser, const Operator *op, size_t at, Expr *left) {
    if (op->op == OP_AND || op->op == OP_OR)
        return parse_chain(parser, op, at, left);
    int modifiers = op->precedence == AT_COMPARISON ? parse_modifiers(parser) : 0;
    Expr *expr = node(parser, op->op, at, (Expr *[]){left, parse(parser, op->precedence + 1)}, 2);
    if (expr)
        expr->detail = modifiers;
    size_t next = here(parser);
    if (op->precedence == AT_COMPARISON && accept_operator(parser, AT_COMPARISON, AT_COMPARISON))
        return expr_fail(parser->error, next,
                         "comparisons do not chain; join them with AND, or use BETWEEN {a, b}");
    return expr;
}

static Expr *parse(Parser *parser, Precedence precedence) {
    size_t at = here(parser);
    if (++parser->nesting > EXPR_DEEPEST)
        return expr_fail(parser->error, at,
                         "this expression is nested deeper than the limit of %d levels",
                         EXPR_DEEPEST);
    bool negated =
        accept(parser, "NOT") || (!str_starts(parser->rest, "!=") && accept(parser, "!"));
    Expr *left =
        negated ? node(parser, OP_NOT, at, (Expr *[]){parse(parser, MAX_OF(precedence, AT_NOT))}, 1)
                : parse_operand(parser);
    while (left) {
        at = here(parser);
        const Operator *op = accept_operator(parser, precedence, AT_UNARY);
        if (!op)
            break;
        left = parse_right_side(parser, op, at, left);
    }
    parser->nesting--;
    return left;
}

Expr *expr_parse(Arena *arena, Str source, ExprError *error) {
    Parser parser = {.arena = arena, .source = source, .rest = source, .error = error};
    if (!str_trim(source).n)
        return expr_fail(error, 0, "this expression is empty");
    Expr *expr = parse(&parser, AT_OR);
    if (expr && here(&parser) < source.n)
        return unexpected(&parser, "an operator");
    return error->message.n ? NULL : expr;
}
