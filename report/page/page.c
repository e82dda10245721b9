#include "report/page/page.h"

#include "analyzer/base/escape.h"
#include "analyzer/base/number.h"

enum { LONGEST_TEXT = 1500, HEAD_BYTES = 700, TAIL_BYTES = 300 };

static Str page_file(Str name) {
    const Embedded *file = page_files;
    while (file->name && !str_is(name, file->name))
        file++;
    return embedded_text(file);
}

/* page.html has {{title}}, {{body}}, and {{NAME}} for each other file. */
void page_write(Buf *out, Str title, Str body) {
    Str rest = page_file(STR("page.html")), before, name;
    while (str_cut(&rest, "{{", &before) && str_cut(&rest, "}}", &name)) {
        buf_add(out, before);
        if (str_is(name, "title"))
            escape_xml(out, title);
        else
            buf_add(out, str_is(name, "body") ? body : page_file(name));
    }
    buf_add(out, rest);
}

void page_cut_to_fit(Buf *out, Str text) {
    if (text.n <= LONGEST_TEXT) {
        buf_add(out, text);
        return;
    }
    Str head = utf8_head(text, HEAD_BYTES);
    Str lost = str_skip(utf8_head(text, text.n - TAIL_BYTES), head.n);
    buf_add(out, head);
    buf_printf(out, "... %zu more bytes #%08x ...", lost.n, (unsigned)str_hash(lost, 0));
    buf_add(out, str_skip(text, head.n + lost.n));
}

void page_text(Buf *out, Str text) {
    Buf fitting = {0};
    page_cut_to_fit(&fitting, text);
    escape_xml(out, buf_str(&fitting));
    buf_free(&fitting);
}

void page_element(Buf *out, const char *tag, const char *class, Str text) {
    if (class)
        buf_printf(out, "<%s class=\"%s\">", tag, class);
    else
        buf_printf(out, "<%s>", tag);
    page_text(out, text);
    buf_printf(out, "</%s>", tag);
}

void page_selector(Buf *out, const char *list, size_t index, Str text) {
    if (list)
        buf_printf(out, "<button class=\"select\" data-%s=\"%zu\">", list, index);
    else
        buf_adds(out, "<span class=\"place\">");
    page_text(out, text);
    buf_adds(out, list ? "</button> " : "</span> ");
}

void page_left_out(Buf *out, uint64_t count, const char *noun, const char *why) {
    if (!count)
        return;
    buf_adds(out, "<p class=\"left-out\">");
    write_count(out, count);
    buf_printf(out, " more %s%s %s</p>\n", noun, count == 1 ? "" : "s", why);
}
