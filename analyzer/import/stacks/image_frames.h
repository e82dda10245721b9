/* Frames of the reports that give each as an image and an offset in it. */
#pragma once

#include "analyzer/model/stack.h"

/* Each part may be empty. The UUID may be in either case, with or without dashes. */
typedef struct {
    Str name, path, uuid;
} ImageNames;

/* `symbol` is empty if the report gives none. */
const Frame *frame_in_image(StackStore *store, ImageNames names, Str symbol, SourcePlace place);
