#include "analyzer/import/xctrace/xml_references.h"

enum { MOST_DIGITS = 9 };

static bool is_of_tag(char c) {
    return (c >= 'a' && c <= 'z') || c == '-';
}

/* Only in the very form that xctrace writes. A row is never one. */
static bool eat_reference(Str *xml, Str *tag, uint32_t *id) {
    if (xml->n < 2 || xml->p[0] != '<' || xml->p[1] == '-')
        return false;
    size_t end = 1;
    while (end < xml->n && is_of_tag(xml->p[end]))
        end++;
    *tag = (Str){xml->p + 1, end - 1};
    Str rest = str_skip(*xml, end);
    if (!tag->n || !str_eat(&rest, " ref=\"") || str_eq(*tag, STR("row")))
        return false;
    size_t digits = 0;
    uint32_t number = 0;
    for (; digits < MIN_OF(rest.n, (size_t)MOST_DIGITS) && is_digit(rest.p[digits]); digits++)
        number = number * 10 + (uint32_t)(rest.p[digits] - '0');
    rest = str_skip(rest, digits);
    if (!str_eat(&rest, "\"/>"))
        return false;
    *id = number;
    *xml = rest;
    return true;
}

/* No tag is longer than its source, so `tags` has room and never moves. */
static const char *keep_tag(XmlReferences *references, Str tag) {
    char *kept = memcpy(references->tags.p + references->tags.n, tag.p, tag.n);
    kept[tag.n] = '\0';
    references->tags.n += tag.n + 1;
    return kept;
}

/* Steps over the references that `xml` starts with, or else one byte. Gives what it took out. */
static Str take_run(XmlReferences *references, Str *xml) {
    Str taken = {xml->p, 0};
    Str tag, previous_tag = {0};
    XmlReference previous = {0};
    const char *start = xml->p;
    for (uint32_t id; eat_reference(xml, &tag, &id); start = xml->p) {
        if (previous.tag)
            VEC_PUSH(references->all, previous);
        taken = str_between(taken.p, start);
        if (!str_eq(tag, previous_tag))
            previous.tag = keep_tag(references, tag);
        previous.id = id;
        previous_tag = tag;
    }
    if (!previous.tag)
        *xml = str_skip(*xml, 1);
    return taken;
}

/* A comment, a CDATA section or an instruction, in which a tag is no tag. */
static bool starts_literal_text(Str xml) {
    return xml.n > 1 && (xml.p[1] == '!' || xml.p[1] == '?');
}

size_t xml_references_take_out(XmlReferences *references, Str xml, char *copy) {
    references->all.n = 0;
    references->runs.n = 0;
    references->tags.n = 0;
    buf_reserve(&references->tags, xml.n);
    size_t length = 0;
    Str uncopied = xml;
    Str rest = xml;
    for (const char *tag; (tag = str_chr(rest, '<'));) {
        rest = str_between(tag, str_end(xml));
        if (starts_literal_text(rest))
            break;
        Str taken = take_run(references, &rest);
        if (!taken.n)
            continue;
        Str before = str_between(uncopied.p, taken.p);
        memcpy(copy + length, before.p, before.n);
        length += before.n;
        uncopied = str_between(str_end(taken), str_end(xml));
        VEC_PUSH(references->runs, (XmlRun){.place = length,
                                            .references_so_far = references->all.n,
                                            .bytes_so_far = xml.n - uncopied.n - length});
    }
    memcpy(copy + length, uncopied.p, uncopied.n);
    return length + uncopied.n;
}

void xml_references_free(XmlReferences *references) {
    free(references->all.at);
    free(references->runs.at);
    buf_free(&references->tags);
}
