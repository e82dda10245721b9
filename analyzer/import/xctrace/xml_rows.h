/* Parses the whole rows in one block of an export, apart from the rest, so that any thread may do
 * it. What expat saw is kept as a list of events, for xml_stream to hand on in order. */
#pragma once

#include "analyzer/model/importer.h"

enum { XML_DEEPEST = 256, XML_ROW_DEPTH = 3 }; /* trace-query-result, node, row */

static inline bool xml_is_row(const char *tag) {
    return tag[0] == 'r' && !strcmp(tag, "row");
}

typedef enum {
    XML_EVENT_ROW,
    XML_EVENT_OPEN,
    XML_EVENT_TEXT,
    XML_EVENT_CLOSE,
    XML_EVENT_REFERENCE /* all of <tag ref="1"/> */
} XmlEventKind;

typedef struct {
    XmlEventKind kind;
    union {
        uint32_t lines_before; /* of a row, which opens next */
        uint32_t attributes;   /* where an opening tag's start in the list of all */
        int length;            /* of a text */
        uint32_t id;           /* that a reference gives */
    };
    const char *text; /* or tag */
} XmlEvent;

typedef struct {
    Str bytes; /* from after one "</row>\n" through the last; empty unless they are well formed */
    uint32_t line_count;
    VEC(XmlEvent) events;
    VEC(const char *) attributes; /* names and values in turn, and a NULL after each tag's */
} XmlRows;

/* Its state is an XmlRows. It needs no settings and no zone. */
extern const BlockParser xml_rows_parser;
