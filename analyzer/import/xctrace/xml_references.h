/* Most of an export is runs of references, such as <frame ref="12"/>, which expat is slow to read.
 * This takes out all but the last of each run. That one stays for expat to judge: where it is well
 * formed, so are the others. */
#pragma once

#include "analyzer/base/buf.h"

typedef struct {
    const char *tag;
    uint32_t id;
} XmlReference;

typedef struct {
    size_t place;                           /* in the copy, of the reference that stayed */
    size_t references_so_far, bytes_so_far; /* taken out, up to there */
} XmlRun;

/* Zeroed is ready. */
typedef struct {
    VEC(XmlReference) all;
    VEC(XmlRun) runs;
    Buf tags;
} XmlReferences;

/* Copies the rest of `xml` to `copy`, and gives its length. It forgets those of the call before. */
size_t xml_references_take_out(XmlReferences *references, Str xml, char *copy);
void xml_references_free(XmlReferences *references);
