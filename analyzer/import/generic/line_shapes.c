#include "analyzer/import/generic/line_shapes.h"

bool line_starts_like(Str line, Str model) {
    size_t length = 0;
    while (length < line.n && (is_digit(line.p[length]) || strchr("-:.,TZ ", line.p[length])))
        length++;
    bool is_only_stamp = length && length == line.n && is_digit(*line.p);
    return is_only_stamp || (line.n && str_has_shape(model, line));
}

/* A message that quotes a time sets it off, and does not go on as the line itself began. */
bool line_hides_another(Str stamp, Str rest) {
    const char *first_colon = str_chr(stamp, ':');
    if (!first_colon)
        return false;
    size_t lead = (size_t)(first_colon - stamp.p);
    Str with_word = str_between(stamp.p, str_end(str_head(rest, strlen(" INFO"))));
    Str unread = str_skip(rest, lead + 1);
    for (const char *colon; (colon = str_chr(unread, ':'));
         unread = str_between(colon + 1, str_end(rest))) {
        Str candidate = str_between(colon - lead, str_end(rest));
        char before = candidate.p[-1];
        if (str_has_shape(candidate, with_word) ||
            (is_word(before) && before != 'T' && str_has_shape(candidate, stamp)))
            return true;
    }
    return false;
}
