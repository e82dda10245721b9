#include "analyzer/base/tagged.h"

#define TAG '\xFF'
/* What follows it is long, so that binary rubbish in a log is not taken for a tag. */
#define OPEN "\xF8\xFA\xFD" /* then the kind, as a letter */
#define CLOSE "\xF8\xFA\xFC"
#define ASIDE "\xF8\xFA\xFB"

static void write_tag(Buf *out, const char *which) {
    buf_addc(out, TAG);
    buf_adds(out, which);
}

void write_tagged(Buf *out, TextKind kind, Str text) {
    if (!text.n)
        return;
    Buf scratch = {0};
    write_tag(out, OPEN);
    buf_addc(out, (char)('a' + kind));
    buf_add(out, tagged_resolve(&scratch, NULL, text)); /* so that it cannot close its own tag */
    write_tag(out, CLOSE);
    buf_free(&scratch);
}

Str str_keep_tagged(Arena *arena, TextKind kind, Str text) {
    Buf tagged = {0};
    write_tagged(&tagged, kind, text);
    Str kept = str_keep(arena, buf_str(&tagged));
    buf_free(&tagged);
    return kept;
}

void write_aside_tag(Buf *out) {
    write_tag(out, ASIDE);
}

/* Reads what follows the byte TAG, and gives the kind of the text after that. */
static TextKind read_tag(Str *rest, TextKind kind, bool *is_aside, Buf *out) {
    if (str_eat(rest, CLOSE))
        return TEXT_NAME;
    if (str_eat(rest, ASIDE)) {
        *is_aside = !*is_aside;
    } else if (str_eat(rest, OPEN) && rest->n) {
        kind = (TextKind)MIN_OF((unsigned)(*rest->p - 'a'), (unsigned)TEXT_SECRET);
        *rest = str_skip(*rest, 1);
    } else {
        buf_adds(out, "\uFFFD");
    }
    return kind;
}

Str tagged_resolve(Buf *scratch, Redactor *redactor, Str sentence) {
    if (!sentence.n || (!redactor && !str_chr(sentence, TAG)))
        return sentence;
    TextKind kind = TEXT_NAME;
    Str key = {0};
    bool is_aside = false;
    scratch->n = 0;
    while (true) {
        bool is_last = !str_chr(sentence, TAG);
        Str text = str_next(&sentence, TAG);
        Str shown =
            redact(redactor, kind == TEXT_FIELD ? redactor_kind_under(redactor, key) : kind, text);
        if (kind == TEXT_KEY || kind == TEXT_NESTED_KEY)
            key = shown;
        if (redactor || !is_aside)
            redact_home_folders(scratch, redactor, shown);
        if (is_last)
            return buf_str(scratch);
        kind = read_tag(&sentence, kind, &is_aside, scratch);
    }
}
