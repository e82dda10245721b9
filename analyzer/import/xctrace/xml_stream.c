#include "analyzer/import/xctrace/xml_stream.h"

#include <expat.h>

#include "analyzer/import/generic/noise.h"

#define REOPEN "<trace-query-result><node>"
#define ROW_START "<row>"

struct XmlStream {
    Input *input;
    XmlHandlers handlers;
    XML_Parser parser;
    enum { SEEKING_DOCUMENT, SEEKING_ROW, PARSING } state;
    Buf unread;                         /* while seeking: the tail in which a tag may have begun */
    uint64_t lines_before;              /* the parser's first line */
    int64_t fed, row_end, document_end; /* places in what the parser was given */
    int64_t inner_row_start;            /* after a <row> that is inside a row, which was cut */
    uint64_t row_line;                  /* where the row that the parser is in began */
    XmlRows *own_rows;
    uint64_t replayed_line; /* 0 unless a row that was parsed apart is being handed on */
    size_t bytes_since_tag;
    int depth;
    bool saw_document;
};

/* A prompt or a title may come first, but no log record. */
static bool starts_document(Str start) {
    while (start.n) {
        Str line = str_trim(str_next(&start, '\n'));
        if (str_starts(line, "<?xml") || str_starts(line, "<trace-") ||
            str_starts(line, "<!DOCTYPE"))
            return true;
        if (line.n && (is_digit(*line.p) || *line.p == '{'))
            return false;
    }
    return false;
}

bool xml_stream_recognises(Str start) {
    Buf plain = {0};
    strip_unseen(&plain, str_head(start, 2048));
    bool is_xml = starts_document(buf_str(&plain));
    buf_free(&plain);
    return is_xml;
}

uint64_t xml_stream_line(const XmlStream *stream) {
    if (stream->replayed_line)
        return stream->replayed_line;
    return stream->lines_before +
           (stream->state == PARSING ? XML_GetCurrentLineNumber(stream->parser) : 1);
}

static int64_t end_of_tag(const XmlStream *stream) {
    return XML_GetCurrentByteIndex(stream->parser) + XML_GetCurrentByteCount(stream->parser);
}

static void XMLCALL on_open(void *context, const char *tag, const char **attributes) {
    XmlStream *stream = context;
    stream->bytes_since_tag = 0;
    if (stream->depth >= XML_ROW_DEPTH && xml_is_row(tag) && !*attributes) {
        stream->inner_row_start = end_of_tag(stream);
        XML_StopParser(stream->parser, XML_FALSE);
        return;
    }
    if (++stream->depth == XML_ROW_DEPTH)
        stream->row_line = xml_stream_line(stream);
    if (stream->depth < XML_DEEPEST) {
        stream->handlers.open(stream->handlers.context, tag, attributes);
        return;
    }
    input_refuse(stream->input, xml_stream_line(stream),
                 "XML nested deeper than the limit of %d levels", XML_DEEPEST);
    XML_StopParser(stream->parser, XML_FALSE);
}

static void XMLCALL on_text(void *context, const char *text, int length) {
    XmlStream *stream = context;
    stream->handlers.text(stream->handlers.context, text, length);
}

static void XMLCALL on_close(void *context, const char *tag) {
    XmlStream *stream = context;
    if (stream->depth >= XML_DEEPEST || stream->inner_row_start)
        return;
    stream->handlers.close(stream->handlers.context, tag);
    if (stream->depth == XML_ROW_DEPTH)
        stream->row_end = end_of_tag(stream);
    if (--stream->depth)
        return;
    stream->document_end = end_of_tag(stream);
    XML_StopParser(stream->parser, XML_FALSE);
}

XmlStream *xml_stream_new(Input *input, XmlHandlers handlers) {
    XmlStream *stream = NEW(XmlStream);
    *stream = (XmlStream){.input = input,
                          .handlers = handlers,
                          .parser = mem_required(XML_ParserCreate("UTF-8")),
                          .own_rows = xml_rows_parser.create(NULL, NULL)};
    return stream;
}

void xml_stream_free(XmlStream *stream) {
    XML_ParserFree(stream->parser);
    xml_rows_parser.destroy(stream->own_rows);
    buf_free(&stream->unread);
    free(stream);
}

static void start_parser(XmlStream *stream, bool at_row) {
    XML_ParserReset(stream->parser, "UTF-8");
    XML_SetUserData(stream->parser, stream);
    XML_SetElementHandler(stream->parser, on_open, on_close);
    XML_SetCharacterDataHandler(stream->parser, on_text);
    stream->state = PARSING;
    stream->saw_document = true;
    stream->depth = 0;
    stream->row_end = 0;
    stream->document_end = 0;
    stream->inner_row_start = 0;
    stream->fed = at_row ? (int64_t)strlen(REOPEN) : 0;
    stream->handlers.start(stream->handlers.context, at_row);
    if (at_row)
        XML_Parse(stream->parser, REOPEN, (int)stream->fed, XML_FALSE);
}

/* Steps over bytes up to where parsing can go on. */
static Str seek(XmlStream *stream, Str bytes) {
    enum { LONGEST_MARK = 9 };
    size_t skip = 0;
    for (; skip < bytes.n && stream->state != PARSING; skip++) {
        if (bytes.p[skip] == '\n')
            stream->lines_before++;
        if (bytes.p[skip] != '<')
            continue;
        Str rest = str_skip(bytes, skip);
        bool at_row = stream->state == SEEKING_ROW && str_starts(rest, ROW_START);
        if (at_row || str_starts(rest, "<trace-")) {
            start_parser(stream, at_row);
            return rest;
        }
        if (str_starts(rest, "<!DOCTYPE"))
            input_refuse(
                stream->input, xml_stream_line(stream),
                "XML with a DOCTYPE, which Instruments never writes and spwatch does not read");
        if (rest.n < LONGEST_MARK && !str_chr(rest, '>')) {
            buf_add(&stream->unread, rest);
            break;
        }
    }
    return (Str){0};
}

/* Gives up the row that was cut, and goes on inside the next one. */
static void restart_in_row(XmlStream *stream) {
    input_note(stream->input, PROBLEM_MALFORMED, stream->row_line,
               "a row that is cut off; export it again");
    stream->lines_before = xml_stream_line(stream) - 1;
    start_parser(stream, true);
    XML_Parse(stream->parser, ROW_START, (int)strlen(ROW_START), XML_FALSE);
    stream->fed += (int64_t)strlen(ROW_START);
}

static Str parse(XmlStream *stream, Str bytes) {
    int64_t start = stream->fed;
    stream->fed += (int64_t)bytes.n;
    stream->bytes_since_tag += bytes.n;
    if (XML_Parse(stream->parser, bytes.p, (int)bytes.n, XML_FALSE) == XML_STATUS_OK) {
        if (stream->bytes_since_tag > LONGEST_LINE)
            input_refuse(stream->input, xml_stream_line(stream),
                         "an XML value larger than the limit of %d MiB", LONGEST_LINE >> 20);
        return (Str){0};
    }
    if (XML_GetErrorCode(stream->parser) == XML_ERROR_NO_MEMORY)
        mem_exhausted();
    if (stream->inner_row_start) {
        bytes = str_skip(bytes, (size_t)MAX_OF(stream->inner_row_start - start, 0));
        restart_in_row(stream);
        return bytes;
    }
    uint64_t line = xml_stream_line(stream);
    int64_t stop =
        stream->document_end ? stream->document_end : XML_GetCurrentByteIndex(stream->parser);
    if (!stream->document_end && !stream->input->is_refused) {
        char *cause =
            format_new("damaged XML: %s", XML_ErrorString(XML_GetErrorCode(stream->parser)));
        input_note(stream->input, PROBLEM_MALFORMED,
                   stream->depth >= XML_ROW_DEPTH ? stream->row_line : line, cause);
        free(cause);
    }
    stream->state = stream->document_end ? SEEKING_DOCUMENT : SEEKING_ROW;
    stream->lines_before = line - 1;
    return str_skip(bytes, (size_t)MAX_OF(stop - start, 1));
}

static void feed(XmlStream *stream, Str bytes) {
    Buf joined = stream->unread;
    stream->unread = (Buf){0};
    if (joined.n) {
        buf_add(&joined, bytes);
        bytes = buf_str(&joined);
    }
    while (bytes.n && !stream->input->is_refused)
        bytes = stream->state == PARSING ? parse(stream, bytes) : seek(stream, bytes);
    buf_free(&joined);
}

/* Whether all that the parser has had since the end of a row is one newline. */
static bool is_between_rows(const XmlStream *stream) {
    return stream->state == PARSING && stream->depth == XML_ROW_DEPTH - 1 &&
           stream->fed == stream->row_end + 1 && !stream->input->is_refused;
}

static void replay(XmlStream *stream, const XmlRows *rows) {
    XmlHandlers to = stream->handlers;
    uint64_t first_line = xml_stream_line(stream);
    VEC_EACH (const XmlEvent, event, rows->events) {
        if (event->kind == XML_EVENT_REFERENCE)
            to.reference(to.context, event->text, event->id);
        else if (event->kind == XML_EVENT_OPEN)
            to.open(to.context, event->text, &rows->attributes.at[event->attributes]);
        else if (event->kind == XML_EVENT_CLOSE)
            to.close(to.context, event->text);
        else if (event->kind == XML_EVENT_TEXT)
            to.text(to.context, event->text, event->length);
        else
            stream->replayed_line = first_line + event->lines_before;
    }
    stream->replayed_line = 0;
    stream->lines_before += rows->line_count;
    stream->bytes_since_tag = 0;
}

void xml_stream_feed(XmlStream *stream, Str bytes, const XmlRows *rows) {
    if (!rows) {
        xml_rows_parser.parse(stream->own_rows, bytes);
        rows = stream->own_rows;
    }
    if (rows->bytes.n) {
        Str head = str_between(bytes.p, rows->bytes.p);
        feed(stream, head);
        bytes = str_skip(bytes, head.n);
    }
    if (rows->bytes.n && is_between_rows(stream)) {
        replay(stream, rows);
        bytes = str_skip(bytes, rows->bytes.n);
    }
    feed(stream, bytes);
}

void xml_stream_finish(XmlStream *stream) {
    if (!stream->saw_document)
        input_refuse(stream->input, 0,
                     "this is not an Instruments export; make one with: xcrun xctrace export "
                     "--input App.trace --xpath ...");
    if (stream->state != PARSING || stream->input->is_refused)
        return;
    uint64_t line = xml_stream_line(stream);
    XML_Parse(stream->parser, "", 0, XML_TRUE); /* expat may have put off the last tags */
    if (!stream->document_end)
        input_note(stream->input, PROBLEM_MALFORMED, line,
                   "the export is cut off here; export it again");
}

Str xml_attribute(const char **attributes, const char *name) {
    for (; *attributes; attributes += 2)
        if (!strcmp(*attributes, name))
            return str_of(attributes[1]);
    return (Str){0};
}
