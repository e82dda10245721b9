/* Finds whole objects in JSON that is spread over lines, as in `log`'s json style, or that has
 * several on a line. Zeroed but for the sink is ready. */
#pragma once

#include "analyzer/model/input.h"

typedef struct {
    /* `object` is padded for the parser. Returns false if it was not valid. */
    bool (*take)(void *context, Str object, uint64_t line);
    void *context;
    Input *input;

    Buf object;
    uint64_t first_line;
    uint64_t array_line; /* of the bracket before the objects, until it closes */
    int depth;
} JsonObjects;

/* Whether the line is more of the open object. If it shows that the object was cut, that ends, and
 * `text` is left with what follows the cut. */
bool json_objects_goes_on(JsonObjects *objects, Str *text, uint64_t line);
/* Whether a line that does not go on with an object is JSON all the same. */
bool json_objects_may_start(const JsonObjects *objects, Str text, bool is_in_message);
bool json_objects_has_member(const JsonObjects *objects, Str text);
void json_objects_line(JsonObjects *objects, Str text, uint64_t line);
/* Takes a closing brace in the first column, if that ends the open object. */
bool json_objects_close(JsonObjects *objects);
/* Counts an unfinished object as malformed. */
void json_objects_abandon(JsonObjects *objects);
/* At the end of the input. */
void json_objects_finish(JsonObjects *objects);
void json_objects_free(JsonObjects *objects);

/* For a line above the first record. True if it is the rest of one. */
bool json_objects_note_cut_start(Input *input, Str text, uint64_t line);
/* For a line between records that is none. */
void json_objects_note_stray(Input *input, Str text, uint64_t line);
