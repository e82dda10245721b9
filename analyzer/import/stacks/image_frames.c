#include "analyzer/import/stacks/image_frames.h"

#define NO_UUID "00000000-0000-0000-0000-000000000000"

/* One with no name is called "<UUID>", as spindump calls it. */
static Image *image_of(StackStore *store, ImageNames names) {
    char bracketed[UUID_LENGTH + 2] = {'<'};
    bool has_uuid = uuid_spell(names.uuid, bracketed + 1) && strcmp(bracketed + 1, NO_UUID) != 0;
    bracketed[UUID_LENGTH + 1] = '>';
    Str uuid = {bracketed + 1, has_uuid ? UUID_LENGTH : 0};
    Str name = names.name.n ? names.name : str_basename(names.path);
    if (!name.n && uuid.n)
        name = (Str){bracketed, sizeof bracketed};
    Image *image = stack_store_image(store, name);
    stack_store_locate(store, image, names.path, uuid);
    return image;
}

const Frame *frame_in_image(StackStore *store, ImageNames names, Str symbol, SourcePlace place) {
    Image *image = image_of(store, names);
    Function *function = symbol.n && !str_is(symbol, "<redacted>")
                             ? stack_store_function(store, symbol, image)
                             : stack_store_offset(store, image, place.offset);
    return stack_store_frame(store, function, place);
}
