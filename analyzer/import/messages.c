#include "analyzer/import/messages.h"

void message_keep(OpenMessage *message) {
    if (!message->draft || message->draft == &message->kept)
        return;
    message->kept = *message->draft;
    message->draft = &message->kept;
    message->text.n = 0;
    buf_add(&message->text, message->kept.record.message);
    arena_clear(&message->texts);
    draft_move_to(&message->kept, &message->texts);
}

void message_add_line(OpenMessage *message, Str line) {
    message_keep(message);
    if (!message->draft || message->text.n > LONGEST_MESSAGE)
        return;
    /* A signpost's message may start on the line after its name. */
    if (message->text.n || message->kept.record.kind != RECORD_SIGNPOST)
        buf_addc(&message->text, '\n');
    buf_add(&message->text, line);
    message->kept.record.message = buf_str(&message->text);
}

static Str without_blank_last_lines(Str message) {
    const char *newline = str_chr(str_skip(message, str_trim_right(message).n), '\n');
    return newline ? str_between(message.p, newline) : message;
}

void message_close(OpenMessage *message, DraftSink sink) {
    Draft *draft = message->draft;
    message->draft = NULL;
    if (draft == &message->kept)
        draft->record.message = without_blank_last_lines(draft->record.message);
    sink.take(sink.context, draft);
}

void message_free(OpenMessage *message) {
    arena_free(&message->texts);
    buf_free(&message->text);
}

void message_take_above(HeldDrafts *lines, Draft *draft, Buf *storage) {
    const Draft *at = lines->drafts.at;
    size_t first = lines->drafts.n;
    if (first)
        draft->record.line = at[--first].record.line;
    /* A blank line parts a message from what is above it, which had no metadata. */
    while (first && at[first - 1].record.line + 1 == draft->record.line) {
        first--;
        draft->record.line--;
    }
    storage->n = 0;
    for (size_t i = first; i < lines->drafts.n; i++) {
        buf_separate(storage, "\n");
        buf_add(storage, at[i].record.message);
        if (at[i].delivery == DELIVERY_AFTER_PREVIEW)
            draft->delivery = DELIVERY_AFTER_PREVIEW;
    }
    draft->record.message = buf_str(storage);
    lines->drafts.n = first;
}
