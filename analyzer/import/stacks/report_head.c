#include "analyzer/import/stacks/report_head.h"

#include "analyzer/base/quantity.h"
#include "analyzer/import/stacks/report_lines.h"

enum { LONGEST_PERIOD_MS = 1000, LONGEST_HANG_MS = 2000000000, MOST_BYTES_PER_SAMPLE = 2000000000 };

bool is_ips_head(Str line) {
    return str_starts(line, "{") && str_has(line, "\"bug_type\"");
}

/* The line is one flat object, and the values that are wanted have no escapes. */
static Str ips_text(Str line, const char *quoted_key) {
    Str value = {0}, between;
    if (str_cut(&line, quoted_key, &between) && str_cut(&line, "\"", &between) &&
        str_is(str_trim(between), ":"))
        str_cut(&line, "\"", &value);
    return value;
}

/* 0 if the text starts with no length of time. */
static int64_t length_in(Str text) {
    double ms = duration_in(str_trim(text));
    return ms > 0 && ms <= (double)LONGEST_HANG_MS ? ms_to_ns(ms) : 0;
}

/* "4.90s (process was unresponsive for 2 seconds before sampling)" */
static int64_t read_length(ReportHead *head, Str text) {
    Str before = text, ignored;
    if (str_cut(&text, "(", &before) && str_cut(&text, "unresponsive for ", &ignored))
        head->unsampled_ns = length_in(text);
    return length_in(before);
}

void report_head_read_period(ReportHead *head, Str text) {
    double period_ms = number_in(text);
    if (period_ms >= 0.001 && period_ms <= (double)LONGEST_PERIOD_MS)
        head->period_ns = ms_to_ns(period_ms);
}

/* "10ms sampling interval)" or "10.49 MB/step)" */
static void read_step(ReportHead *head, Str text) {
    static const char *const units[] = {"B", "KB", "MB", "GB", NULL};
    Str size;
    if (!str_cut(&text, "/step", &size)) {
        report_head_read_period(head, text);
        return;
    }
    double bytes = number_in(str_next(&size, ' '));
    int power = str_index_fold(size, units);
    for (int i = 0; i < power; i++)
        bytes *= 1000;
    if (power >= 0 && bytes >= 1 && bytes <= (double)MOST_BYTES_PER_SAMPLE)
        head->bytes_per_sample = (uint64_t)bytes;
}

/* "3.7.9 (3.7.9.22)" is 3.7.9, as the first line of an .ips file gives it. */
void report_head_read_version(ReportHead *head, Str text, const Process *process, Arena *arena) {
    Str build;
    text = str_trim(text);
    cut_parenthesised(&text, &build);
    bool is_subject = !process || (head->has_pid ? head->pid == (uint64_t)process->pid
                                                 : str_eq(head->name, process->name));
    if (is_subject && !head->app_version.n && !str_is(text, "???") && !str_is(text, "0"))
        head->app_version = str_keep(arena, text);
}

void report_executable_read(StackStore *store, Str path) {
    path = str_trim(path);
    if (!str_starts(path, "/"))
        return;
    Image *image = stack_store_image(store, str_basename(path));
    stack_store_locate(store, image, path, (Str){0});
    image->is_named_like_a_process = true;
}

void report_image_read(StackStore *store, Map *load_addresses, Str line) {
    ImageText text;
    if (!image_text_of(line, &text))
        return;
    stack_store_locate(store, stack_store_image(store, text.name), text.path, text.uuid);
    map_put(load_addresses, text.name)->number = (int64_t)text.load_address;
}

static bool read_event(ReportHead *head, Str line) {
    static const char *const hangs[] = {"hang", "spin", "Timed Out Runloop Hang", NULL};
    Str ignored;
    if (str_eat(&line, "Event:"))
        head->is_hang |= str_index_fold(str_trim(line), hangs) >= 0;
    else if (str_eat(&line, "Duration:"))
        head->duration_ns = read_length(head, line);
    else if (str_eat(&line, "Duration Sampled:"))
        head->sampled_ns = read_length(head, line);
    else if (str_starts(line, "Reason:") && str_cut(&line, "timeout ", &ignored))
        head->timeout_ns = length_in(line);
    else
        return false;
    return true;
}

bool report_head_read(ReportHead *head, Str line, StackStore *store) {
    Str ignored;
    if (is_ips_head(line)) {
        head->is_hang = str_is(ips_text(line, "\"bug_type\""), "228");
        report_head_read_version(head, ips_text(line, "\"app_version\""), NULL, &store->arena);
    } else if (str_eat(&line, "Date/Time:")) {
        head->date = report_date_of(line);
    } else if (str_eat(&line, "Command:")) {
        head->name = str_keep(&store->arena, str_trim(line));
    } else if (str_eat(&line, "PID:")) {
        line = str_trim(line);
        head->has_pid = eat_decimal(&line, &head->pid);
    } else if (str_eat(&line, "Path:")) {
        report_executable_read(store, line);
    } else if (str_eat(&line, "Version:")) {
        report_head_read_version(head, line, NULL, &store->arena);
    } else if (str_starts(line, "Steps:") && str_cut(&line, "(", &ignored)) {
        read_step(head, line);
    } else {
        return read_event(head, line);
    }
    return true;
}

/* `Duration` covers the time before sampling only where `Duration Sampled` follows it. */
static int64_t hang_length_ns(const ReportHead *head) {
    if (head->timeout_ns)
        return head->timeout_ns;
    if (head->sampled_ns)
        return head->duration_ns ? head->duration_ns : head->sampled_ns + head->unsampled_ns;
    return head->duration_ns + head->unsampled_ns;
}

bool report_head_read_pool(ReportHead *head, Str line, Process *process, Arena *arena) {
    bool is_of_several = str_has(line, "reached dispatch thread soft limit");
    if (!is_of_several && !str_starts(line, "Dispatch Thread Soft Limit") &&
        !(str_starts(line, "Note:") && str_has(line, "Workqueue exceeded")))
        return false;
    if (is_of_several && str_has(line, " ["))
        head->full_pools = str_keep(arena, line);
    else if (process)
        process->has_full_pool = true;
    else
        head->has_full_pool = true;
    return true;
}

/* The pid decides, since processes share names and a head may shorten one. */
static Process *subject_in(const ReportHead *head, const SampleSet *samples) {
    Process *named = NULL;
    VEC_EACH (MapEntry *const, entry, samples->processes.entries) {
        Process *process = ((SampledProcess *)(*entry)->value)->process;
        if (head->has_pid && head->pid == (uint64_t)process->pid)
            return process;
        if (!named && head->name.n && str_eq(head->name, process->name))
            named = process;
    }
    return named;
}

void report_head_mark(const ReportHead *head, SampleSet *samples) {
    samples->date = head->date;
    samples->incident.app_version = head->app_version;
    if (head->is_hang) {
        samples->incident.kind = INCIDENT_HANG;
        samples->incident.duration_ns = hang_length_ns(head);
        samples->incident.unsampled_ns = head->unsampled_ns;
    }
    VEC_EACH (MapEntry *const, entry, samples->processes.entries) {
        Process *process = ((SampledProcess *)(*entry)->value)->process;
        char *pid = format_new(" [%d]", (int)process->pid);
        process->has_full_pool |= head->full_pools.n && str_has(head->full_pools, pid);
        free(pid);
    }
    Process *subject = subject_in(head, samples);
    if (subject)
        subject->is_subject = true;
    else if (samples->processes.entries.n == 1)
        subject = sample_set_subject(samples)->process;
    if (subject)
        subject->has_full_pool |= head->has_full_pool;
}
