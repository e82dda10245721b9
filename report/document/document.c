#include "report/document/document.h"

#include "analyzer/base/file.h"

Str document_keep(Document *document, Buf *text) {
    Str kept = str_keep(&document->arena, buf_str(text));
    buf_free(text);
    return kept;
}

void document_start_section(Document *document, const char *title) {
    document->next_section = title;
}

void document_add(Document *document, Entry entry) {
    entry.section = document->next_section;
    document->next_section = NULL;
    VEC_PUSH(document->entries, entry);
}

void document_add_table(Document *document, Grid grid) {
    if (grid_rows(&grid))
        document_add(document, (Entry){.kind = ENTRY_TABLE, .grid = grid});
    else
        grid_free(&grid);
}

void document_add_text(Document *document, EntryKind kind, const char *label, Buf *text) {
    Entry entry = {.kind = kind,
                   .verdict = VERDICT_INFO,
                   .label = str_of(label),
                   .text = document_keep(document, text)};
    if (entry.text.n)
        document_add(document, entry);
}

void document_add_detail(Document *document, Entry *entry, const char *label, Buf *text) {
    Detail detail = {.label = label, .text = document_keep(document, text)};
    if (detail.text.n)
        ARENA_PUSH(&document->arena, entry->details, detail);
}

static void resolve(Document *document, Str *text) {
    Buf scratch = {0};
    Str shown = tagged_resolve(&scratch, document->redactor, *text);
    if (shown.p != text->p)
        *text = str_keep(&document->arena, shown);
    buf_free(&scratch);
}

static void resolve_entry(Document *document, Entry *entry) {
    resolve(document, &entry->name);
    resolve(document, &entry->text);
    resolve(document, &entry->place);
    resolve(document, &entry->source.file);
    VEC_EACH (Detail, detail, entry->details)
        resolve(document, &detail->text);
    VEC_EACH (Str, line, entry->excerpt)
        resolve(document, line);
    VEC_EACH (Buf, cell, entry->grid.cells) {
        Str text = document_keep(document, cell);
        resolve(document, &text);
        buf_add(cell, text);
    }
}

void document_resolve_tags(Document *document) {
    resolve(document, &document->headline.text);
    resolve(document, &document->headline.aside);
    resolve(document, &document->headline.title);
    VEC_EACH (Entry, entry, document->entries)
        resolve_entry(document, entry);
    VEC_EACH (Check, check, document->checks) {
        resolve(document, &check->group);
        resolve(document, &check->name);
        resolve(document, &check->reason);
    }
}

void document_free(Document *document) {
    VEC_EACH (Entry, entry, document->entries)
        grid_free(&entry->grid);
    free(document->entries.at);
    free(document->checks.at);
    source_files_free(&document->source_files);
    arena_free(&document->arena);
}

Entries entries_of_kinds(Entries entries, unsigned kinds) {
    Entries chosen = {0};
    VEC_EACH (const Entry, entry, entries)
        if (kinds & KIND(entry->kind))
            VEC_PUSH(chosen, *entry);
    return chosen;
}

SourceLine source_line_below_here(Str file, uint64_t line) {
    return line ? (SourceLine){file_below_here(file), line} : (SourceLine){0};
}

void detail_write(Buf *out, const Detail *detail) {
    if (detail->label)
        buf_printf(out, "%s: ", detail->label);
    buf_add(out, detail->text);
}
