#include "analyzer/pipeline/merge.h"

#include <errno.h>

#include "analyzer/base/file.h"
#include "analyzer/base/queue.h"
#include "analyzer/import/importers.h"
#include "analyzer/pipeline/source.h"

/* Records are made a few at a time, so that they are still in the cache when they are used. */
enum { SLICE_BYTES = 32 * 1024, SLICE_LINES = 64 };

/* A file of lines, or all the files of one group that a DocumentReader takes. */
typedef struct {
    Merge *merge;
    Queue records;
    bool ended;

    Input *input;
    Source *source;
    int own_fd; /* the source's, if the merge opened it; else -1 */
    Reader *reader;
    Block *block; /* its lines come before `unread`; may be NULL */
    Str unread;

    const DocumentReader *documents;
    void *document_state;
    unsigned group;
    size_t place;              /* among the streams */
    int64_t first_ns, next_ns; /* of its first and its next record; INT64_MAX for none */
} Stream;

struct Merge {
    ImportContext import_context;
    Clocks *clocks;
    Intake *intake;
    Progress progress;
    VEC(Stream *) streams;
    Stream *current; /* the one that gave the latest record */
    Heap turns;      /* of the others */
    uint64_t bytes_read;
    size_t log_count;
};

void input_files_free(InputFiles *files) {
    VEC_EACH (InputFile, file, *files) {
        file_close(file->fd);
        free(file->name);
    }
    free(files->at);
    *files = (InputFiles){0};
}

static void take_placed(void *context, Draft *draft) {
    Stream *stream = context;
    Record *record = intake_take(stream->merge->intake, draft);
    if (record)
        QUEUE_PUSH(Record *, &stream->records) = record;
}

static void take_line_draft(void *context, Draft *draft) {
    Stream *stream = context;
    clocks_take(stream->merge->clocks, draft, (DraftSink){take_placed, stream});
}

static void take_document_draft(void *context, Draft *draft) {
    Stream *stream = context;
    clocks_take_exported(stream->merge->clocks, draft, (DraftSink){take_placed, stream});
}

static Chunk next_chunk(Merge *merge, Source *source) {
    uint64_t before = source_position(source);
    Chunk chunk = source_next(source);
    merge->bytes_read += source_position(source) - before;
    if (merge->progress.tell)
        merge->progress.tell(merge->progress.context, merge->bytes_read);
    return chunk;
}

static Stream *add_stream(Merge *merge) {
    Stream *stream = NEW(Stream);
    *stream = (Stream){.merge = merge, .records = QUEUE_OF(Record *), .place = merge->streams.n};
    VEC_PUSH(merge->streams, stream);
    return stream;
}

static Stream *stream_of_group(Merge *merge, const DocumentReader *documents, unsigned group) {
    VEC_EACH (Stream *, stream, merge->streams)
        if ((*stream)->documents == documents && (*stream)->group == group)
            return *stream;
    Stream *stream = add_stream(merge);
    stream->documents = documents;
    stream->document_state =
        documents->create(merge->import_context.settings, merge->intake->plan.evidence);
    stream->group = group;
    return stream;
}

static void load_document(Stream *stream, Input *input, Source *source, Chunk chunk) {
    stream->documents->open(stream->document_state, input);
    for (; chunk.bytes.n && !input->is_refused; chunk = next_chunk(stream->merge, source))
        stream->documents->feed(stream->document_state, chunk.bytes, chunk.parsed);
    uint64_t malformed = input_count_problems(input, PROBLEM_MALFORMED);
    uint64_t last_line = stream->documents->finish(stream->document_state);
    if (!chunk.bytes.n && input_count_problems(input, PROBLEM_MALFORMED) == malformed)
        source_check(source, input, last_line);
}

static void open_file(Merge *merge, const InputFile *file, size_t file_count) {
    ImportContext *import_context = &merge->import_context;
    Input *input = evidence_add_input(merge->intake->plan.evidence, file->name);
    input->zone = file->zone;
    input->known_end = file->known_end;
    input->may_stay_open = file->is_recorded;
    input->has_company = file_count > 1;
    int own_fd = file->fd < 0 ? file_open(file->name, NULL) : -1;
    if (file->fd < 0 && own_fd < 0) {
        input_refuse(input, 0, "%s", strerror(errno));
        return;
    }
    Source *source = source_new(MAX_OF(file->fd, own_fd));
    Chunk first = next_chunk(merge, source);
    const DocumentReader *documents = importers_find_reader(import_context->settings, first.bytes);
    if (!documents && ++merge->log_count > MOST_LOGS) {
        if (merge->log_count == MOST_LOGS + 1)
            input_refuse(input, 0,
                         "more logs than the limit of %d, so this and later ones were not read; "
                         "join them with cat, or export each and query them with DuckDB",
                         MOST_LOGS);
        input->is_refused = true;
        source_free(source);
        file_close(own_fd);
        return;
    }
    source_work_ahead(
        source, (SourcePlan){.parser = documents ? documents->block_parser : &line_block_parser,
                             .settings = import_context->settings,
                             .zone = file->zone,
                             .sharers = documents ? 1 : file_count});
    if (documents) {
        load_document(stream_of_group(merge, documents, file->group), input, source, first);
        source_free(source);
        file_close(own_fd);
        return;
    }
    Stream *stream = add_stream(merge);
    stream->own_fd = own_fd;
    stream->input = input;
    stream->source = source;
    stream->unread = first.bytes;
    stream->reader = reader_new(import_context, input, (DraftSink){take_line_draft, stream});
}

static void feed_slice(Stream *stream) {
    const char *newline = str_chr(str_skip(stream->unread, SLICE_BYTES), '\n');
    Str slice = newline ? str_between(stream->unread.p, newline + 1) : stream->unread;
    reader_feed(stream->reader, slice);
    stream->unread = str_skip(stream->unread, slice.n);
}

static void read_lines(Stream *stream) {
    bool at_end = false;
    if (stream->block) {
        if (!reader_feed_block(stream->reader, stream->block, SLICE_LINES))
            stream->block = NULL;
    } else if (stream->unread.n) {
        feed_slice(stream);
    } else {
        Chunk chunk = next_chunk(stream->merge, stream->source);
        stream->block = chunk.parsed;
        stream->unread = stream->block ? stream->block->rest : chunk.bytes;
        at_end = !chunk.bytes.n;
    }
    stream->ended = at_end || stream->input->is_refused;
    if (stream->ended)
        reader_finish(stream->reader);
    if (at_end)
        source_check(stream->source, stream->input, reader_line(stream->reader));
}

/* False once it has nothing more. */
static bool read_more(Stream *stream) {
    if (stream->documents)
        return stream->documents->next &&
               stream->documents->next(stream->document_state,
                                       (DraftSink){take_document_draft, stream});
    if (clocks_release(stream->merge->clocks, stream->input->index, stream->ended,
                       (DraftSink){take_placed, stream}))
        return true;
    if (stream->ended)
        return false;
    read_lines(stream);
    return true;
}

/* When the stream's next record is, or INT64_MAX at its end. */
static int64_t next_ns(Stream *stream) {
    while (!stream->records.n)
        if (!read_more(stream))
            return INT64_MAX;
    return record_order_ns(QUEUE_AT(Record *, &stream->records, 0));
}

static void join_clocks(Merge *merge) {
    for (bool has_more = true; has_more;) {
        has_more = false;
        VEC_EACH (Stream *, stream, merge->streams) {
            if (!clocks_are_waiting(merge->clocks) || !(*stream)->reader || (*stream)->ended)
                continue;
            read_lines(*stream);
            has_more = true;
        }
    }
    clocks_stop_waiting(merge->clocks);
}

/* At equal stamps, the capture that began first goes first, however they were named. */
static bool stream_before(const void *left, const void *right) {
    const Stream *a = *(Stream *const *)left, *b = *(Stream *const *)right;
    if (a->next_ns != b->next_ns)
        return a->next_ns < b->next_ns;
    return a->first_ns != b->first_ns ? a->first_ns < b->first_ns : a->place < b->place;
}

Merge *merge_new(const InputFiles *files, Clocks *clocks, Intake *intake, Progress progress) {
    Merge *merge = NEW(Merge);
    merge->import_context = import_context_new(intake->plan.import, intake->plan.mappings);
    merge->clocks = clocks;
    merge->intake = intake;
    merge->progress = progress;
    VEC_EACH (const InputFile, file, *files)
        open_file(merge, file, files->n);
    VEC_EACH (Stream *, stream, merge->streams)
        if ((*stream)->documents && (*stream)->documents->seal)
            (*stream)->documents->seal((*stream)->document_state);
    if (intake->plan.loaded)
        intake->plan.loaded(intake->plan.owner);
    intake_note_exports(intake);
    join_clocks(merge);
    merge->turns = (Heap){.size = sizeof(Stream *), .before = stream_before};
    VEC_EACH (Stream *, stream, merge->streams) {
        (*stream)->first_ns = (*stream)->next_ns = next_ns(*stream);
        if (merge->current)
            heap_push(&merge->turns, stream);
        else
            merge->current = *stream;
    }
    return merge;
}

Record *merge_next(Merge *merge) {
    if (!merge->current)
        return NULL;
    merge->current->next_ns = next_ns(merge->current);
    if (merge->turns.n && stream_before(&HEAP_AT(Stream *, &merge->turns, 0), &merge->current)) {
        heap_push(&merge->turns, &merge->current);
        merge->current = HEAP_AT(Stream *, &merge->turns, 0);
        heap_pop(&merge->turns);
    }
    Queue *records = &merge->current->records;
    return records->n ? QUEUE_POP(Record *, records) : NULL;
}

void merge_free(Merge *merge) {
    VEC_EACH (Stream *, each, merge->streams) {
        Stream *stream = *each;
        while (stream->records.n)
            record_unref(QUEUE_POP(Record *, &stream->records));
        queue_free(&stream->records);
        if (stream->documents) {
            stream->documents->destroy(stream->document_state);
        } else {
            reader_free(stream->reader);
            source_free(stream->source);
            file_close(stream->own_fd);
        }
        free(stream);
    }
    import_context_free(&merge->import_context);
    heap_free(&merge->turns);
    free(merge->streams.at);
    free(merge);
}
