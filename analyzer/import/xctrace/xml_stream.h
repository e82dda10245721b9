/* Runs expat over what `xctrace export` printed. It steps over whatever surrounds a document, so
 * exports may be joined, and after damage it resumes at the next row. No DTD is ever parsed. */
#pragma once

#include "analyzer/import/xctrace/xml_rows.h"

typedef struct {
    void (*open)(void *context, const char *tag, const char **attributes);
    void (*text)(void *context, const char *text, int length);
    void (*close)(void *context, const char *tag);
    /* May come inside a row, in place of the opening and closing of <tag ref="id"/>. */
    void (*reference)(void *context, const char *tag, uint32_t id);
    /* Nothing is open any more. If `resuming`, <trace-query-result><node> will seem to open again.
     */
    void (*start)(void *context, bool resuming);
    void *context;
} XmlHandlers;

typedef struct XmlStream XmlStream;

/* Empty if the element has none of that name. */
Str xml_attribute(const char **attributes, const char *name);

/* Whether a file that starts with these bytes is XML. */
bool xml_stream_recognises(Str start);

XmlStream *xml_stream_new(Input *input, XmlHandlers handlers);
void xml_stream_free(XmlStream *stream);
/* `rows` are those of these bytes, or NULL if they were not parsed ahead. */
void xml_stream_feed(XmlStream *stream, Str bytes, const XmlRows *rows);
void xml_stream_finish(XmlStream *stream);
uint64_t xml_stream_line(const XmlStream *stream);
