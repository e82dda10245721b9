#include "analyzer/import/generic/mapping.h"

#include <math.h>

#include "analyzer/base/quantity.h"
#include "analyzer/import/generic/line_shapes.h"
#include "analyzer/model/fields.h"

typedef struct {
    Stamp stamp;
    int32_t resolution_ns;
} Time;

void mapper_free(Mapper *mapper) {
    fields_free(&mapper->groups);
    buf_free(&mapper->named_start);
}

static const Pattern *find_pattern(const Mappings *mappings, Str text, const Mapping **owner) {
    VEC_EACH (const Mapping *const, mapping, *mappings) {
        VEC_EACH (const Pattern, pattern, (*mapping)->patterns) {
            if (regex_match(pattern->regex, text) != REGEX_YES)
                continue;
            *owner = *mapping;
            return pattern;
        }
    }
    return NULL;
}

bool mappings_match(const Mappings *mappings, Str text) {
    const Mapping *owner;
    return find_pattern(mappings, text, &owner) != NULL;
}

bool mappings_have_two_clocks(const Mappings *mappings) {
    VEC_EACH (const Mapping *const, mapping, *mappings)
        if ((*mapping)->time.n > 1)
            return true;
    return false;
}

/* Adds the groups of the pattern that has just matched to the draft's fields. */
static void add_groups(Mapper *mapper, Draft *draft, const Pattern *pattern) {
    if (draft->fields != &mapper->groups) {
        fields_clear(&mapper->groups);
        fields_add_all(&mapper->groups, draft->fields);
        draft->fields = &mapper->groups;
    }
    for (size_t i = 0; i < regex_group_count(pattern->regex); i++) {
        Str group = regex_group_text(pattern->regex, i);
        if (group.p)
            fields_add(&mapper->groups, regex_group_name(pattern->regex, i), group);
    }
}

static const Mapping *name_by_pattern(Mapper *mapper, Draft *draft, Str text) {
    const Mapping *mapping = NULL;
    const Pattern *pattern = find_pattern(mapper->mappings, text, &mapping);
    if (!pattern)
        return NULL;
    draft->name = pattern->name;
    add_groups(mapper, draft, pattern);
    return mapping;
}

/* A signpost keeps its name and its time. The end of an interval that came whole goes first, since
 * its fields override the begin's. */
static void match_signpost(Mapper *mapper, Draft *draft) {
    const Str messages[] = {draft->end_message, draft->record.message};
    for (size_t i = 0; i < COUNT_OF(messages); i++) {
        const Mapping *mapping;
        const Pattern *pattern =
            messages[i].n ? find_pattern(mapper->mappings, messages[i], &mapping) : NULL;
        if (pattern)
            add_groups(mapper, draft, pattern);
    }
}

/* The first mapping that can name a JSON line, or else the first that can time it. */
static const Mapping *name_by_key(Mapper *mapper, Draft *draft) {
    const Mapping *timing = NULL;
    VEC_EACH (const Mapping *const, mapping, *mapper->mappings) {
        draft->name = fields_first(draft->fields, &(*mapping)->name);
        if (draft->name.n)
            return *mapping;
        if (!timing && fields_first(draft->fields, &(*mapping)->time).p)
            timing = *mapping;
    }
    Str message = fields_get(draft->fields, STR("message"));
    const Mapping *matching = message.n ? name_by_pattern(mapper, draft, message) : NULL;
    return matching ? matching : timing;
}

/* A number in the mapping's unit unless it has its own; NAN if it is none. */
static double milliseconds(Str text, double unit_ms, int32_t *resolution_ns) {
    Str rest = text;
    double value;
    if (!eat_number(&rest, &value))
        return NAN;
    Str fraction = str_between(text.p, rest.p);
    str_next(&fraction, '.');
    rest = str_trim(rest);
    double own_unit_ms = 1;
    if (eat_unit(&rest, false, &own_unit_ms))
        unit_ms = own_unit_ms;
    double step_ns = unit_ms * 1e6 / pow(10, (double)fraction.n);
    *resolution_ns = (int32_t)lround(fmax(1, step_ns));
    return rest.n ? NAN : unit_ms < 1 ? value / round(1 / unit_ms) : value * unit_ms;
}

static bool read_stamp(Mapper *mapper, Str text, Time *time) {
    str_eat(&text, "[");
    if (!stamp_eat_any(&mapper->stamps, &text, &time->stamp))
        return false;
    time->resolution_ns = stamp_resolution_ns(time->stamp);
    return true;
}

static bool read_time(Mapper *mapper, Str text, double unit_ms, Time *time) {
    if (read_stamp(mapper, text, time))
        return true;
    double ms = milliseconds(text, unit_ms, &time->resolution_ns);
    if (!(fabs(ms) < ns_to_ms(TIME_LIMIT_NS)) || ms < -EARLIEST_EPOCH_MS)
        return false;
    time->stamp = (Stamp){.ns = ms_to_ns(ms),
                          .kind = ms > EARLIEST_EPOCH_MS ? STAMP_ZONED : STAMP_RELATIVE,
                          .digits = time->resolution_ns < NS_PER_MS ? 6 : 3};
    /* As a double, an epoch time is only good to a microsecond. */
    if (ms > EARLIEST_EPOCH_MS)
        time->stamp.ns = (time->stamp.ns + 500) / 1000 * 1000;
    return true;
}

static bool same_clock(Stamp a, Stamp b) {
    return a.kind == b.kind || (stamp_has_date(a) && stamp_has_date(b));
}

/* Moves a time to the clock that the input started on; false if nothing joins the two. */
static bool join_clock(const Mapper *mapper, Stamp *stamp) {
    Stamp base = mapper->previous;
    bool is_uptime = stamp->kind == STAMP_RELATIVE;
    if (mapper->offset->known && is_uptime && base.kind != STAMP_RELATIVE) {
        *stamp = (Stamp){.ns = MIN_OF(stamp->ns + mapper->offset->ns, TIME_LIMIT_NS),
                         .kind = STAMP_ZONED,
                         .digits = stamp->digits};
    } else if (mapper->offset->known && stamp_has_date(*stamp) && base.kind == STAMP_RELATIVE) {
        *stamp = (Stamp){.ns = MAX_OF(stamp->ns - mapper->offset->ns, -TIME_LIMIT_NS),
                         .kind = STAMP_RELATIVE,
                         .digits = stamp->digits};
    }
    return base.kind == STAMP_NONE || same_clock(base, *stamp);
}

static bool time_from_keys(Mapper *mapper, const Mapping *mapping, const Draft *draft, Time *time) {
    bool present = false, found = false;
    VEC_EACH (const Str, key, mapping->time) {
        Str text = fields_get(draft->fields, *key);
        Time other;
        present = present || text.p;
        if (!text.p || (found && mapper->offset->known) ||
            !read_time(mapper, text, mapping->unit_ms, &other))
            continue;
        if (!found)
            *time = other;
        found = true;
        Stamp wall = stamp_has_date(other.stamp) ? other.stamp : time->stamp;
        Stamp uptime = stamp_has_date(other.stamp) ? time->stamp : other.stamp;
        if (!mapper->offset->known && stamp_has_date(wall) && uptime.kind == STAMP_RELATIVE)
            *mapper->offset = (ClockOffset){true, wall.ns - uptime.ns};
    }
    found = found && join_clock(mapper, &time->stamp);
    if (present && !found)
        input_note(mapper->input, PROBLEM_UNPLACED, 0, NULL);
    return found;
}

/* A stamp that starts a plain line, or else the CI system's. Where rules name a `time`, these only
 * follow the clock that it set. */
static bool time_from_line(Mapper *mapper, const Draft *draft, Time *time) {
    bool may_set_clock = mapper->previous.kind == STAMP_NONE;
    VEC_EACH (const Mapping *const, mapping, *mapper->mappings)
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): no mapping is NULL */
        may_set_clock = may_set_clock && !((*mapping)->time.n && (*mapping)->patterns.n);
    if (read_stamp(mapper, draft->record.message, time) &&
        (may_set_clock || same_clock(mapper->previous, time->stamp)))
        return true;
    if (draft->ci_stamp.kind == STAMP_NONE)
        return false;
    *time = (Time){draft->ci_stamp, stamp_resolution_ns(draft->ci_stamp)};
    return may_set_clock || same_clock(mapper->previous, draft->ci_stamp);
}

static void set_time(Mapper *mapper, const Mapping *mapping, Draft *draft) {
    Time time;
    if (!(mapping && time_from_keys(mapper, mapping, draft, &time)) &&
        !time_from_line(mapper, draft, &time))
        time = (Time){mapper->previous, mapper->previous_resolution_ns};
    draft_set_stamp(draft, time.stamp);
    draft->record.resolution_ns = time.resolution_ns;
}

static void set_duration(const Mapping *mapping, Draft *draft) {
    int32_t resolution_ns;
    Str text = fields_first(draft->fields, &mapping->duration);
    double ms = milliseconds(text, mapping->unit_ms, &resolution_ns);
    if (isnan(ms)) {
        ms = duration_in(text);
        resolution_ns = NS_PER_MS;
        draft->record.lost_duration = isnan(ms) && !is_placeholder(text);
    }
    if (!(ms >= 0 && ms <= ns_to_ms(LONGEST_NS)))
        return;
    draft_set_duration(draft, ms_to_ns(ms));
    draft->record.resolution_ns = resolution_ns;
}

static bool was_sent_before(Mapper *mapper, const Mapping *mapping, const Draft *draft) {
    uint64_t hash = 0;
    VEC_EACH (const Str, key, mapping->unique) {
        Str text = fields_get(draft->fields, *key);
        if (!text.p)
            return false;
        hash = str_hash(text, hash);
    }
    mapper->sent->cap = UNIQUE_MEMORY;
    return mapping->unique.n && recent_repeats(mapper->sent, hash);
}

static void doubt_plain_line(Mapper *mapper, const Record *record, bool is_named) {
    enum { START_KEPT = 80 };
    Str rest = record->message;
    StampReader stamps = mapper->stamps;
    Stamp stamp;
    str_eat(&rest, "[");
    if (stamp_eat_any(&stamps, &rest, &stamp) &&
        line_hides_another(str_between(record->message.p, rest.p), rest))
        input_note(mapper->input, PROBLEM_JOINED_LINES, record->line, NULL);
    if (is_named) {
        mapper->named_start.n = 0;
        buf_add(&mapper->named_start, str_head(record->message, START_KEPT));
    } else if (record->may_be_cut &&
               line_starts_like(record->message, buf_str(&mapper->named_start))) {
        input_note(mapper->input, PROBLEM_CUT_LINE, record->line, NULL);
    }
}

static void doubt_name(Mapper *mapper, const Draft *draft) {
    const Record *record = &draft->record;
    if (!record->format->is_json)
        doubt_plain_line(mapper, record, draft->name.n > 0);
    else if (is_hidden_value(draft->name))
        input_note(mapper->input, PROBLEM_HIDDEN_NAME, record->line, NULL);
}

bool mapper_apply(Mapper *mapper, Draft *draft) {
    Record *record = &draft->record;
    const Mapping *mapping = NULL;
    if (FORMAT_HAS(record, needs_mapping) && record->format->is_json && draft->fields)
        mapping = name_by_key(mapper, draft);
    else if (!draft->name.n && record->kind != RECORD_LOSS)
        mapping = name_by_pattern(mapper, draft, record->message);
    else if (record->event_type == EVENT_SIGNPOST && mapper->mappings->n)
        match_signpost(mapper, draft);
    if (mapping && mapper->sent && was_sent_before(mapper, mapping, draft))
        return false;
    if (FORMAT_HAS(record, needs_mapping) && record->kind == RECORD_DATA && mapper->mappings->n)
        doubt_name(mapper, draft);

    if (record->stamp.kind == STAMP_NONE)
        set_time(mapper, mapping, draft);
    mapper->previous = record->stamp;
    mapper->previous_resolution_ns = record->resolution_ns;
    if (mapping)
        set_duration(mapping, draft);
    if (draft->fields && record->pid == NO_PID && record->event_type != EVENT_SIGNPOST) {
        Str text = fields_get(draft->fields, STR("pid"));
        uint64_t pid;
        if (eat_decimal(&text, &pid) && !text.n && pid <= INT32_MAX)
            record->pid = (int32_t)pid;
    }
    return true;
}
