#include "analyzer/import/stacks/image_frames.h"

#include "analyzer/base/number.h"

enum { UUID_LENGTH = 36 };

/* Writes it in upper case with dashes. Empty if it is no UUID, or all zeroes. */
static Str usual_uuid(Str given, char out[static UUID_LENGTH]) {
    size_t length = 0;
    bool is_zero = true;
    for (size_t i = 0; i < given.n; i++) {
        uint8_t digit = hex_digits[(unsigned char)given.p[i]];
        if (given.p[i] == '-')
            continue;
        if (!digit || length == UUID_LENGTH)
            return (Str){0};
        if (length == 8 || length == 13 || length == 18 || length == 23)
            out[length++] = '-';
        out[length++] = "0123456789ABCDEF"[digit - 1];
        is_zero &= digit == 1;
    }
    return length == UUID_LENGTH && !is_zero ? (Str){out, length} : (Str){0};
}

/* One with no name is called "<UUID>", as spindump calls it. */
static Image *image_of(StackStore *store, ImageNames names) {
    char bracketed[UUID_LENGTH + 2] = {[0] = '<', [UUID_LENGTH + 1] = '>'};
    Str uuid = usual_uuid(names.uuid, bracketed + 1);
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
