#include "analyzer/import/stacks/stripped_images.h"

/* One or two functions may really be that long, and be all that a small report shows. */
enum { FAR_BYTES = 4096, FEWEST_FAR_FUNCTIONS = 3 };

typedef struct {
    Places addresses, far_addresses, far_functions;
    bool has_source;
} ImageNames;

static void image_names_free(void *object) {
    ImageNames *names = object;
    places_free(&names->addresses);
    places_free(&names->far_addresses);
    places_free(&names->far_functions);
    free(names);
}

/* dyld's `start` is long, and is how a main thread is known. */
static bool has_doubtful_name(const TreeNode *node) {
    return node->frame && !node->frame->function->lacks_symbol &&
           !str_is(node->frame->function->symbol, "start");
}

static void count_name(Map *images, const TreeNode *node) {
    const Function *function = node->frame->function;
    MapEntry *entry = map_put(images, function->image->name);
    if (!entry->value)
        entry->value = NEW(ImageNames);
    ImageNames *names = entry->value;
    names->has_source |= node->frame->file.n > 0;
    places_put(&names->addresses, node->address);
    if (node->past_symbol <= FAR_BYTES)
        return;
    places_put(&names->far_addresses, node->address);
    places_put(&names->far_functions, function->index);
}

static bool is_stripped(const ImageNames *names) {
    return !names->has_source && names->far_functions.keys.n >= FEWEST_FAR_FUNCTIONS &&
           names->far_addresses.keys.n * 2 > names->addresses.keys.n;
}

static void name_by_offset(TreeNode *node, const Map *load_addresses, StackStore *store) {
    Image *image = node->frame->function->image;
    const MapEntry *load = map_find(load_addresses, image->name);
    SourcePlace place = {.offset = node->offset};
    if (!place.offset && load && node->address >= (uint64_t)load->number)
        place.offset = node->address - (uint64_t)load->number;
    Function *function =
        stack_store_offset(store, image, place.offset ? place.offset : node->address);
    node->frame = stack_store_frame(store, function, place);
}

void drop_false_names(TreeNodes *nodes, const Map *load_addresses, StackStore *store) {
    Map images = {0};
    VEC_EACH (const TreeNode, node, *nodes)
        if (has_doubtful_name(node))
            count_name(&images, node);
    VEC_EACH (TreeNode, node, *nodes)
        if (has_doubtful_name(node) &&
            is_stripped(map_get(&images, node->frame->function->image->name)))
            name_by_offset(node, load_addresses, store);
    map_free(&images, image_names_free);
}
