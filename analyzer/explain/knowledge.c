#include "analyzer/explain/knowledge.h"

#include <stdio.h>

#include "analyzer/base/embedded.h"
#include "analyzer/import/generic/yaml_tree.h"

extern const Embedded knowledge_files[];

Str symbol_as_written(Str symbol) {
    str_eat(&symbol, "merged ");
    str_eat(&symbol, "specialized ");
    return symbol;
}

static bool matches(Regex *regex, Str text) {
    return regex && text.n && regex_match(regex, text) == REGEX_YES;
}

bool pattern_fits(const FramePattern *pattern, const Function *function) {
    const Image *image = function->image;
    bool is_in_image = !pattern->in || !image->name.n || matches(pattern->in, image->name);
    return (is_in_image && matches(pattern->symbols, symbol_as_written(function->symbol))) ||
           matches(pattern->images, image->name) || matches(pattern->files, function->file) ||
           matches(pattern->paths, image->path);
}

static void add_alternatives(Buf *out, const Node *node) {
    if (node->kind == NODE_TEXT) {
        buf_separate(out, "|");
        buf_add(out, node->text);
    }
    VEC_EACH (const Node *const, item, node->items)
        add_alternatives(out, *item);
}

static Regex *load_list(Yaml *yaml, const Node *list, unsigned options) {
    if (!list)
        return NULL;
    Buf alternatives = {0};
    Buf error = {0};
    size_t error_at;
    add_alternatives(&alternatives, list);
    char *source = format_new("(?|%s)", buf_cstr(&alternatives)); /* they share their groups */
    Regex *regex = regex_new(str_keep(yaml->arena, str_of(source)), options, &error, &error_at);
    if (regex)
        arena_own(yaml->arena, regex, regex_free);
    else
        yaml_fail(yaml, list, 0, "%s", buf_cstr(&error));
    free(source);
    buf_free(&alternatives);
    buf_free(&error);
    return regex;
}

static FramePattern load_pattern(Yaml *yaml, const Node *node) {
    return (FramePattern){.symbols = load_list(yaml, node_get(node, "symbols"), REGEX_AT_START),
                          .in = load_list(yaml, node_get(node, "in"), REGEX_WHOLE),
                          .images = load_list(yaml, node_get(node, "images"), REGEX_WHOLE),
                          .files = load_list(yaml, node_get(node, "files"), 0),
                          .paths = load_list(yaml, node_get(node, "paths"), REGEX_AT_START)};
}

static Str text_of(const Node *map, const char *key) {
    const Node *node = node_get(map, key);
    return node ? node->text : (Str){0};
}

static NodeList items_of(const Node *map, const char *key) {
    const Node *node = node_get(map, key);
    return node ? node->items : (NodeList){0};
}

static unsigned index_of(Yaml *yaml, const Node *node, const char *const *words) {
    int index = node ? str_index(node->text, words) : 0;
    if (index < 0)
        yaml_fail(yaml, node, 0, "this word means nothing here");
    return (unsigned)MAX_OF(index, 0);
}

static Known load_known(Yaml *yaml, const Node *node) {
    static const char *const keys[] = {
        "symbols", "in",      "images",      "under",        "when",     "words", "look_for",
        "advice",  "example", "is_for_main", "has_no_owner", "is_vague", NULL};
    static const char *const whens[] = {"always",    "running",      "waiting",
                                        "loop-wait", "no-loop-wait", NULL};
    static const char *const suspects[] = {"holder", "self", "pool", NULL};
    VEC_EACH (const Node *const, member, node->items)
        index_of(yaml, (*member)->key, keys);
    Known known = {.name = node->key->text,
                   .advice = text_of(node, "advice"),
                   .words = text_of(node, "words"),
                   .pattern = load_pattern(yaml, node),
                   .under.symbols = load_list(yaml, node_get(node, "under"), REGEX_AT_START),
                   .when = (When)index_of(yaml, node_get(node, "when"), whens),
                   .has_no_owner = str_is(text_of(node, "has_no_owner"), "true"),
                   .is_for_main = str_is(text_of(node, "is_for_main"), "true"),
                   .is_vague = str_is(text_of(node, "is_vague"), "true")};
    NodeList look_for = items_of(node, "look_for");
    VEC_EACH (const Node *const, suspect, look_for)
        known.look_for |= 1U << index_of(yaml, *suspect, suspects);
    NodeList example = items_of(node, "example");
    VEC_EACH (const Node *const, frame, example)
        ARENA_PUSH(yaml->arena, known.example, (*frame)->text);
    return known;
}

static KnownList load_section(Yaml *yaml, const Node *root, const char *name, size_t most) {
    KnownList list = {0};
    NodeList entries = items_of(root, name);
    VEC_EACH (const Node *const, entry, entries) {
        Known known = load_known(yaml, *entry);
        ARENA_PUSH(yaml->arena, list, known);
        if (list.n > most)
            yaml_fail(yaml, (*entry)->key, 0, "more entries than the limit of %zu", most);
    }
    return list;
}

static void knowledge_free(void *knowledge) {
    arena_free(&((Knowledge *)knowledge)->arena);
    free(knowledge);
}

Knowledge *knowledge_new(Arena *arena) {
    Knowledge *knowledge = NEW(Knowledge);
    arena_own(arena, knowledge, knowledge_free);
    return knowledge;
}

const Knowledge *knowledge_load(Knowledge *knowledge) {
    static const char *const sections[ROLE_COUNT] = {
        [ROLE_THREAD_ENTRY] = "thread_entries",
        [ROLE_POOL] = "pool",
        [ROLE_LOOP] = "loops",
        [ROLE_LOOP_TURN] = "loop_turns",
        [ROLE_CALLOUT] = "callouts",
        [ROLE_LOOP_WAIT] = "loop_waits",
        [ROLE_MESSAGE] = "messages",
        [ROLE_DONE] = "done",
        [ROLE_PARKED] = "parked",
        [ROLE_ITERATOR] = "iterators",
        [ROLE_SYSTEM_PATH] = "system_paths",
        [ROLE_HIDDEN_PATH] = "hidden_paths",
        [ROLE_SYSTEM_IMAGE] = "system_images",
        [ROLE_DEPENDENCY] = "dependencies",
        [ROLE_RUNTIME] = "runtimes",
        [ROLE_PLUMBING] = "plumbing",
        [ROLE_HELPER] = "helpers",
        [ROLE_LOOP_CHORE] = "loop_chores",
    };
    if (knowledge->classes.n)
        return knowledge;
    Buf error = {0};
    Yaml yaml = {.name = knowledge_files->name,
                 .source = embedded_text(knowledge_files),
                 .arena = &knowledge->arena,
                 .error = &error};
    const Node *root = yaml_tree_parse(&yaml);
    for (Role role = 0; role < ROLE_COUNT; role++)
        knowledge->roles[role] = load_pattern(&yaml, node_get(root, sections[role]));
    knowledge->waits = load_section(&yaml, root, "waits", MOST_WAITS);
    knowledge->classes = load_section(&yaml, root, "classes", MOST_KNOWN_CLASSES);
    knowledge->activities = load_section(&yaml, root, "activities", MOST_ACTIVITIES);
    VEC_EACH (const Known, class, knowledge->classes)
        ARENA_PUSH(yaml.arena, knowledge->stack_classes, (StackClass){.name = class->name});
    if (yaml.failed) { /* no build that passes its tests gets here */
        fprintf(stderr, "%s\n", buf_cstr(&error));
        abort();
    }
    return knowledge;
}

const Known *known_named(KnownList list, Str name) {
    VEC_EACH (const Known, known, list)
        if (str_eq(known->name, name))
            return known;
    return NULL;
}
