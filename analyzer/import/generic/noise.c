#include "analyzer/import/generic/noise.h"
#include "analyzer/base/file.h"
#include "analyzer/base/json.h"

/* A row of dashes, or Markdown's fence around a pasted capture. */
static bool is_rule(Str line) {
    if (str_starts(line, "```") && !str_chr(line, ' '))
        return true;
    for (size_t i = 1; i < line.n; i++)
        if (line.p[i] != *line.p)
            return false;
    return line.n >= 10 && (*line.p == '-' || *line.p == '=');
}

static bool is_prompt(Str line) {
    bool runs_log = str_has(line, "log show") || str_has(line, "log stream");
    bool has_sigil = str_has(line, "$ ") || str_has(line, "% ") || str_has(line, "\u276f ") ||
                     str_starts(line, "+ ");
    bool is_bare = (str_chr(line, '@') && (str_ends(line, " %") || str_ends(line, "$"))) ||
                   (str_starts(line, "bash-") && str_ends(line, "$"));
    return (runs_log && has_sigil) || is_bare || str_is(line, "$") || str_is(line, "%") ||
           str_is(line, "^C");
}

Noise noise_of(Str line) {
    static const char *const banners[] = {
        "Filtering the log data using",
        "Skipping info ",
        "Skipping debug ",
        "Log      - ",
        "Activity - ",
        "Wall Clock adjustment detected",
        "getpwuid_r did not find",
        "Child process terminated with signal",
    };
    line = str_trim_right(line);
    if (str_starts(line, LOSS_NOTICE))
        return NOISE_DROPPED;
    if (str_starts(line, "zsh:") && str_has(line, "log:") && str_has(line, "too many arguments"))
        return NOISE_ZSH;
    if (str_is(line, "log: too many arguments"))
        return NOISE_ZSH;
    if ((str_starts(line, "[connected") || str_starts(line, "[disconnected")) &&
        str_ends(line, "]") && !str_chr(line, ' '))
        return NOISE_DEVICE;
    for (size_t i = 0; i < COUNT_OF(banners); i++)
        if (str_starts(line, banners[i]))
            return NOISE_BANNER;
    bool is_header = str_starts(line, "Timestamp ") && str_has(line, "PID");
    bool is_archive =
        str_starts(line, "/") && (str_ends(line, ".logarchive") || str_ends(line, ".logarchive/"));
    return is_header || is_archive || is_prompt(line) ? NOISE_BANNER
           : is_rule(line)                            ? NOISE_RULE
                                                      : NOISE_NONE;
}

bool noise_starts_loss(Str line) {
    return line.n > strlen("=== ") && str_eq(line, str_head(STR(LOSS_NOTICE), line.n));
}

size_t mend_spaces(char *text, size_t length) {
    Str rest = {text, length};
    size_t kept = 0;
    for (Str before; str_cut(&rest, NO_BREAK_SPACE, &before); kept += before.n + 1) {
        memmove(text + kept, before.p, before.n);
        text[kept + before.n] = ' ';
    }
    if (rest.n)
        memmove(text + kept, rest.p, rest.n);
    return kept + rest.n;
}

Str with_mended_spaces(Arena *arena, Str text) {
    char *copy = memcpy(arena_alloc(arena, text.n + JSON_PADDING), text.p, text.n);
    return (Str){copy, mend_spaces(copy, text.n)};
}

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

bool may_have_unseen(Str line) {
    return str_chr(line, '\033') || str_chr(line, *BYTE_ORDER_MARK);
}

static void add_without_marks(Buf *out, Str text) {
    for (Str before; str_cut(&text, BYTE_ORDER_MARK, &before);)
        buf_add(out, before);
    buf_add(out, text);
}

void strip_unseen(Buf *out, Str line) {
    out->n = 0;
    for (Str before; str_cut(&line, "\033[", &before);) {
        add_without_marks(out, before);
        size_t length = 0;
        while (length < line.n && line.p[length] >= ' ' && line.p[length] < '@')
            length++;
        line = str_skip(line, length + 1);
    }
    add_without_marks(out, line);
}

bool file_read_text(const char *path, size_t limit, Buf *text, Buf *error) {
    Buf bytes = {0};
    bool ok = file_read(path, limit, &bytes, error);
    strip_unseen(text, buf_str(&bytes));
    buf_free(&bytes);
    return ok;
}

bool ci_prefix_of(Str line, CiPrefix *prefix) {
    /* `gh run view --log` puts "job<TAB>step<TAB>" first. */
    Str rest = line, column;
    bool has_columns = line.n && !is_digit(*line.p) && *line.p != '[' &&
                       str_cut(&rest, "\t", &column) && str_cut(&rest, "\t", &column);
    if (!has_columns)
        rest = line;

    bool in_brackets = str_eat(&rest, "[");
    if (!in_brackets && (rest.n < 11 || rest.p[10] != 'T'))
        return false;
    StampReader stamps = {0};
    if (!stamp_eat_any(&stamps, &rest, &prefix->stamp))
        return false;
    if (in_brackets && !str_eat(&rest, "]:") && !str_eat(&rest, "]"))
        return false;
    if (rest.n && !str_eat(&rest, " "))
        return false;
    /* GitLab adds a stream number and O or E. */
    if (rest.n >= 4 && is_digit(rest.p[0]) && is_digit(rest.p[1]) && strchr("OE", rest.p[2]) &&
        rest.p[3] == ' ')
        rest = str_skip(rest, 4);
    prefix->rest = rest;
    prefix->certain = prefix->stamp.digits == 7 && prefix->stamp.kind == STAMP_ZONED;
    return true;
}

const char *wrong_encoding_of(Str line) {
    bool has_utf16_mark = str_starts(line, "\xFF\xFE") || str_starts(line, "\xFE\xFF");
    bool has_utf16_gaps = line.n >= 4 && (line.p[0] ? !line.p[1] && line.p[2] && !line.p[3]
                                                    : line.p[1] && !line.p[2] && line.p[3]);
    if (has_utf16_mark || has_utf16_gaps)
        return "this file is UTF-16; convert it with: iconv -f UTF-16 -t UTF-8 FILE";
    if (str_eq(str_head(line, 8), STR("\0\x10\0\0\x11\0\0\0")))
        return "this is a .tracev3 file, which only `log` can decode; make an archive with "
               "`/usr/bin/log collect` and give spwatch the .logarchive";
    if (str_starts(line, "PK\x03\x04"))
        return "this is a zip archive; unzip it, or pipe `unzip -p FILE`";
    if (str_starts(line, "\x28\xB5\x2F\xFD") || str_starts(line, "BZh91AY") ||
        str_starts(line, "\xFD"
                         "7zXZ"))
        return "this file is compressed, and not with gzip; pipe it through zstdcat, bzcat or "
               "xzcat";
    if (str_starts(line, "{\\rtf"))
        return "this is rich text; convert it with: textutil -convert txt FILE";
    if (str_chr(str_head(line, 16), '\0'))
        return "this is a binary file; spwatch reads text, such as `/usr/bin/log show --signpost` "
               "prints";
    return NULL;
}

static bool is_from_sample(Str line) {
    return str_starts(line, "Analysis of sampling ") || str_is(line, "Call graph:");
}

static bool is_from_spindump(Str line) {
    return str_starts(line, "Data Source:") && str_has(line, "tackshots");
}

/* Version 18 has no `Data Source`, and an excerpt may start at a process. */
static bool is_from_spindump_body(Str line) {
    line = str_trim_left(line);
    return str_starts(line, "Steps:") || str_starts(line, "Thread 0x");
}

bool starts_stack_report(Str start) {
    bool has_head = false;
    while (start.n) {
        Str line = str_trim_right(str_next(&start, '\n'));
        if (str_has_shape(line, STR("0000-00-00 00:00:00")))
            return false; /* a log, whatever its messages quote */
        if (is_from_sample(line) || is_from_spindump(line) ||
            (has_head && is_from_spindump_body(line)))
            return true;
        has_head = has_head || str_starts(line, "Report Version:") || str_starts(line, "Process:");
    }
    return false;
}

const char *wrong_kind_of(Str line, bool is_first) {
    const char *refusal = is_first ? wrong_encoding_of(line) : NULL;
    if (refusal)
        return refusal;
    if (is_from_sample(line))
        return "this is a report from `sample`, not a log; read it with: spwatch stacks FILE";
    if (is_from_spindump(line))
        return "this is a report from spindump, not a log; read it with: spwatch stacks FILE";
    if (str_starts(line, "<trace-query-result") || str_starts(line, "<trace-toc"))
        return "this is an Instruments export, which cannot be followed; read it with: spwatch "
               "report FILE";
    if (str_is(line, "rules:"))
        return "this is a rule file, not a log; pass it with -r FILE";
    return NULL;
}
