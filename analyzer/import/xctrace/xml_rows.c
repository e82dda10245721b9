#include "analyzer/import/xctrace/xml_rows.h"

#include <expat.h>

#include "analyzer/import/xctrace/xml_references.h"

#define ROW_END "</row>\n"
#define OPENING "<node>"
#define CLOSING "</node>"

typedef struct {
    XmlRows rows; /* first, since the state is used as one */
    XML_Parser parser;
    Buf texts;
    char *next_text;
    XmlReferences references;
    size_t next_run;
    size_t counted; /* bytes whose lines are in line_count */
    int depth;
    const char *tags[XML_DEEPEST];
} Recorder;

/* No text is longer than its source, so `texts` has room. Most are too short to pay for a call. */
static const char *keep(Recorder *recorder, const char *text) {
    char *kept = recorder->next_text;
    char *to = kept;
    while ((*to++ = *text++)) {
    }
    recorder->next_text = to;
    return kept;
}

static void count_lines(Recorder *recorder, size_t up_to) {
    Str rest = str_skip(str_head(recorder->rows.bytes, up_to), recorder->counted);
    for (const char *end; (end = str_chr(rest, '\n')); rest = str_between(end + 1, str_end(rest)))
        recorder->rows.line_count++;
    recorder->counted = up_to;
}

/* Where the tag that expat is at starts in what it was given of the rows. */
static size_t place_of_tag(const Recorder *recorder) {
    return (size_t)XML_GetCurrentByteIndex(recorder->parser) - strlen(OPENING);
}

/* What was taken out before the runs that are still to come. */
static XmlRun latest_run(const Recorder *recorder) {
    return recorder->next_run ? recorder->references.runs.at[recorder->next_run - 1] : (XmlRun){0};
}

/* Puts back the references that were taken out just before the tag that opens. */
static void put_back_run(Recorder *recorder) {
    const XmlReferences *references = &recorder->references;
    if (recorder->next_run == references->runs.n ||
        references->runs.at[recorder->next_run].place != place_of_tag(recorder))
        return;
    size_t first = latest_run(recorder).references_so_far;
    size_t end = references->runs.at[recorder->next_run++].references_so_far;
    for (size_t i = first; i < end; i++)
        VEC_PUSH(recorder->rows.events, (XmlEvent){.kind = XML_EVENT_REFERENCE,
                                                   .id = references->all.at[i].id,
                                                   .text = references->all.at[i].tag});
}

static void XMLCALL on_open(void *context, const char *tag, const char **attributes) {
    Recorder *recorder = context;
    XmlRows *rows = &recorder->rows;
    int depth = ++recorder->depth;
    if (depth >= XML_DEEPEST || (depth == XML_ROW_DEPTH) != xml_is_row(tag))
        XML_StopParser(recorder->parser, XML_FALSE);
    if (depth < XML_ROW_DEPTH || depth >= XML_DEEPEST)
        return;
    if (depth == XML_ROW_DEPTH) {
        count_lines(recorder, place_of_tag(recorder) + latest_run(recorder).bytes_so_far);
        VEC_PUSH(rows->events, (XmlEvent){.kind = XML_EVENT_ROW, .lines_before = rows->line_count});
    }
    put_back_run(recorder);
    recorder->tags[depth] = keep(recorder, tag);
    VEC_PUSH(rows->events, (XmlEvent){.kind = XML_EVENT_OPEN,
                                      .attributes = (uint32_t)rows->attributes.n,
                                      .text = recorder->tags[depth]});
    for (; *attributes; attributes++)
        VEC_PUSH(rows->attributes, keep(recorder, *attributes));
    VEC_PUSH(rows->attributes, NULL);
}

static void XMLCALL on_text(void *context, const char *text, int length) {
    Recorder *recorder = context;
    const char *kept = memcpy(recorder->next_text, text, (size_t)length);
    recorder->next_text += length;
    VEC_PUSH(recorder->rows.events,
             (XmlEvent){.kind = XML_EVENT_TEXT, .length = length, .text = kept});
}

static void XMLCALL on_close(void *context, const char *tag) {
    Recorder *recorder = context;
    int depth = recorder->depth--;
    (void)tag;
    if (depth >= XML_ROW_DEPTH && depth < XML_DEEPEST)
        VEC_PUSH(recorder->rows.events,
                 (XmlEvent){.kind = XML_EVENT_CLOSE, .text = recorder->tags[depth]});
}

static Str whole_rows_in(Str bytes) {
    Str before;
    if (!str_cut(&bytes, ROW_END, &before))
        return (Str){0};
    while (bytes.n && !str_ends(bytes, ROW_END))
        bytes.n--;
    /* expat would count lines differently. */
    return str_chr(bytes, '\r') ? (Str){0} : bytes;
}

static bool record(Recorder *recorder, Str bytes) {
    XML_Parser parser = recorder->parser;
    XML_ParserReset(parser, "UTF-8");
    XML_SetUserData(parser, recorder);
    XML_SetElementHandler(parser, on_open, on_close);
    XML_SetCharacterDataHandler(parser, on_text);
    /* In one final piece, since expat goes over any other a second time to count its lines. */
    size_t room = strlen(OPENING) + bytes.n + strlen(CLOSING);
    char *start = mem_required(XML_GetBuffer(parser, (int)room));
    char *to = stpcpy(start, OPENING);
    to += xml_references_take_out(&recorder->references, bytes, to);
    Str closing = STR(CLOSING);
    memcpy(to, closing.p, closing.n);
    recorder->next_run = 0;
    return XML_ParseBuffer(parser, (int)(to + closing.n - start), XML_TRUE) == XML_STATUS_OK;
}

static void parse(void *state, Str bytes) {
    Recorder *recorder = state;
    XmlRows *rows = &recorder->rows;
    rows->bytes = whole_rows_in(bytes);
    rows->line_count = 0;
    rows->events.n = 0;
    rows->attributes.n = 0;
    recorder->next_text = buf_reserve(&recorder->texts, rows->bytes.n);
    recorder->counted = 0;
    recorder->depth = XML_ROW_DEPTH - 2;
    if (rows->bytes.n && !record(recorder, rows->bytes))
        rows->bytes = (Str){0};
    count_lines(recorder, rows->bytes.n);
}

static void *create(const ImportSettings *settings, const Zone *zone) {
    Recorder *recorder = NEW(Recorder);
    (void)settings;
    (void)zone;
    recorder->parser = mem_required(XML_ParserCreate("UTF-8"));
    return recorder;
}

static void destroy(void *state) {
    Recorder *recorder = state;
    XML_ParserFree(recorder->parser);
    buf_free(&recorder->texts);
    xml_references_free(&recorder->references);
    free(recorder->rows.events.at);
    free(recorder->rows.attributes.at);
    free(recorder);
}

const BlockParser xml_rows_parser = {.create = create, .parse = parse, .destroy = destroy};
