#include "report/page/page.h"

#include "analyzer/base/escape.h"
#include "analyzer/base/number.h"

enum { WIDEST_TEXT = 1000 };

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

void page_text(Buf *out, Str text) {
    Str fitting = utf8_fit(text, WIDEST_TEXT);
    escape_xml(out, fitting);
    if (fitting.n < text.n)
        buf_printf(out, "... %zu more bytes", text.n - fitting.n);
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
