#include "rules/engine/template.h"

bool template_parse(const Binding *binding, Str source, Template *template, ExprError *error) {
    const char *text = source.p;
    for (Str rest = source, skipped; str_cut(&rest, "{", &skipped);) {
        Str after = rest, name;
        if (!str_cut(&after, "}", &name))
            break;
        if (!expr_is_name(name) || str_ends(skipped, "$"))
            continue;
        Piece piece = {.text = str_between(text, rest.p - 1)};
        if (str_ends(piece.text, "{") && str_starts(after, "}")) {
            ARENA_PUSH(binding->arena, *template, piece);
            piece.text = name;
        } else {
            Expr *syntax =
                expr_new(binding->arena, OP_NAME, (size_t)(name.p - source.p), NULL, 0, error);
            syntax->name = name;
            piece.expr = expr_bind(binding, syntax, error);
            if (!piece.expr)
                return false;
        }
        ARENA_PUSH(binding->arena, *template, piece);
        text = after.p;
        rest = after;
    }
    ARENA_PUSH(binding->arena, *template, (Piece){.text = str_between(text, str_end(source))});
    return true;
}

static bool starts_with_ms(Str text) {
    text = str_trim_left(text);
    return str_eat(&text, "ms") && (!text.n || !is_word(*text.p));
}

static void write_pieces(Buf *out, const Template *template, Env *env, bool for_people) {
    VEC_EACH (const Piece, piece, *template) {
        buf_add(out, piece->text);
        if (!piece->expr)
            continue;
        Value value = expr_eval(piece->expr, env);
        bool adds_unit = piece->expr->time_power == 1 && !starts_with_ms(piece[1].text);
        bool is_measured = value.kind == VALUE_NUMBER && piece->expr->op == OP_FIELD &&
                           piece->expr->detail == BUILTIN_DURATION;
        if (!for_people)
            value_write(out, value);
        else if (adds_unit && is_measured)
            write_measured(out, value.number, env->record->resolution_ns);
        else
            value_write_readable(out, value, adds_unit);
    }
}

void template_write_message(Buf *out, const Template *template, Env *env) {
    write_pieces(out, template, env, true);
}

void template_write_argument(Buf *out, const Template *template, Env *env) {
    write_pieces(out, template, env, false);
}
