/* Keys and their texts, on their way into a record. */
#pragma once

#include "analyzer/base/json_tree.h"

typedef struct {
    Str key;
    Str text;       /* a NULL pointer is JSON's null */
    double number;  /* number_in(text), or NAN if nobody has worked it out */
    bool is_whole;  /* a rule has found nothing hidden or cut in it */
    bool is_nested; /* every dot in its key stands for a level of JSON, so it is no host name */
} Field;

/* Zeroed is empty. */
typedef struct {
    VEC(Field) list;
    Arena storage;           /* for keys and texts that borrow from nothing else */
    JsonParser *json_parser; /* made when it is first needed */
} FieldList;

/* A message's fields with their numbers. It borrows from the message. */
typedef struct {
    Str message;
    size_t count;
    Field at[];
} MessageFields;

void fields_add(FieldList *fields, Str key, Str text);
/* Borrows the texts of `others`, which may be NULL. */
void fields_add_all(FieldList *fields, const FieldList *others);
/* Adds an object's members, nested ones with dots; an array stays JSON text. */
void fields_add_json(FieldList *fields, const Json *object);
/* Adds a message's key=value pairs, and the JSON object that ends it. */
void fields_add_message(FieldList *fields, Str message);
/* Parses an object into the list's storage, and adds nothing. */
JsonStatus fields_parse_json(FieldList *fields, Str text, Json **object);

/* The result lives in the arena. */
const MessageFields *message_fields_new(Arena *arena, FieldList *scratch, Str message);

/* The text of the first of `keys` that has a value; a NULL pointer if none has. */
Str fields_first(const FieldList *fields, const StrList *keys);
Str fields_get(const FieldList *fields, Str key);

/* A copy with all its texts, which lives in the arena and is never changed or freed. */
const FieldList *fields_copy(Arena *arena, const FieldList *fields);
void fields_clear(FieldList *fields);
void fields_free(FieldList *fields);
