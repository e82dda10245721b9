#include "analyzer/import/stacks/json_documents.h"

#include "analyzer/base/number.h"
#include "analyzer/import/generic/noise.h"

enum { DEEPEST_DOCUMENT = 2048 };
#define ASK_AGAIN "ask for the whole file, as it was saved"

JsonDocuments json_documents_of(Input *input, Str text) {
    JsonDocuments documents = {.input = input, .rest_line = 1, .parser = json_parser_new()};
    /* A document is parsed inside an object, and a value is a level below its container. */
    json_parser_allow_depth(documents.parser, DEEPEST_DOCUMENT + 2);
    strip_unseen(&documents.plain, text);
    documents.plain.n = mend_spaces(documents.plain.p, documents.plain.n);
    documents.rest = buf_str(&documents.plain);
    return documents;
}

static char eat_byte(JsonDocuments *documents) {
    char c = *documents->rest.p;
    documents->rest_line += c == '\n';
    documents->rest = str_skip(documents->rest, 1);
    return c;
}

static void eat_rest_of_string(JsonDocuments *documents) {
    while (documents->rest.n) {
        char c = eat_byte(documents);
        if (c == '"')
            return;
        if (c == '\\' && documents->rest.n)
            eat_byte(documents);
    }
}

/* Steps over the bracket that closes the first one. Returns what is wrong, or NULL. */
static const char *eat_document(JsonDocuments *documents) {
    size_t depth = 0;
    if (!str_starts(documents->rest, "{") && !str_starts(documents->rest, "["))
        return "text that is no part of the JSON before it; remove it";
    while (documents->rest.n) {
        char c = eat_byte(documents);
        if (c == '"')
            eat_rest_of_string(documents);
        else if ((c == '{' || c == '[') && ++depth > DEEPEST_DOCUMENT)
            return "JSON nested deeper than the limit of 2,048 levels; leave this report out";
        else if ((c == '}' || c == ']') && !--depth)
            return NULL;
    }
    return "the JSON is cut off here; " ASK_AGAIN;
}

/* The parser takes only objects, so each document becomes the member of one. */
static const Json *parse(JsonDocuments *documents, Str text) {
    Buf wrapped = {0};
    Json *root = NULL;
    buf_adds(&wrapped, "{\"\":");
    buf_add(&wrapped, text);
    buf_addc(&wrapped, '}');
    JsonStatus status =
        json_parse_with(documents->parser, buf_str(&wrapped), &documents->arena, &root);
    buf_free(&wrapped);
    if (status == JSON_OK)
        return root->first;
    input_refuse(documents->input, documents->line,
                 "the JSON that starts here is damaged; " ASK_AGAIN);
    return NULL;
}

const Json *json_documents_next(JsonDocuments *documents) {
    while (documents->rest.n && is_space(*documents->rest.p))
        eat_byte(documents);
    if (!documents->rest.n || documents->input->is_refused)
        return NULL;
    const char *start = documents->rest.p;
    documents->line = documents->rest_line;
    const char *problem = eat_document(documents);
    if (!problem)
        return parse(documents, str_between(start, documents->rest.p));
    input_refuse(documents->input, documents->rest_line, "%s", problem);
    return NULL;
}

void json_documents_free(JsonDocuments *documents) {
    json_parser_free(documents->parser);
    arena_free(&documents->arena);
    buf_free(&documents->plain);
}

uint64_t json_get_whole(const Json *object, const char *key, uint64_t absent) {
    Str text = json_get_text(object, key);
    uint64_t number;
    return eat_decimal(&text, &number) && (!text.n || str_is(text, ".0")) ? number : absent;
}

bool is_ips_of_type(Str start, const char *bug_type) {
    start = str_trim_left(start);
    Str line = str_next(&start, '\n');
    if (!str_starts(line, "{") || !str_has(line, "\"bug_type\""))
        return false;
    Arena arena = {0};
    Json *head = NULL;
    bool is_of_type = json_parse(line, &arena, &head) == JSON_OK &&
                      str_is(json_get_text(head, "bug_type"), bug_type);
    arena_free(&arena);
    return is_of_type;
}
