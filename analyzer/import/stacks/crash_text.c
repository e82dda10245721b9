/* Reports of crashes and watchdog kills in text: a .crash file, an .ips file whose bug_type is 109,
 * or the report that Console translates. A file may hold several. */
#include "analyzer/import/generic/noise.h"
#include "analyzer/import/stacks/crash_lines.h"
#include "analyzer/import/stacks/image_frames.h"
#include "analyzer/import/stacks/json_documents.h"
#include "analyzer/import/stacks/report_lines.h"
#include "analyzer/import/stacks/stack_format.h"

typedef struct {
    uint64_t first, last; /* addresses */
    ImageNames names;
} LoadedImage;

/* One report. Its images follow the frames that need them, so its threads are read afterwards. */
typedef struct {
    CrashHead head;
    Str threads;
    uint64_t threads_line;
    VEC(LoadedImage) images;
    bool lists_images, has_full_report;
} Sections;

static Str next_line(Str *text) {
    return str_trim(str_next(text, '\n'));
}

static bool starts_report(Str line) {
    return str_starts(line, "Incident Identifier:") || str_starts(line, "Process:");
}

static bool says_why_it_ended(Str line) {
    return str_starts(line, "Exception Type:") || str_starts(line, "Termination Reason:");
}

static bool is_ornament(Str line) {
    return !line.n || str_starts(line, "---") || str_starts(line, "```") ||
           str_starts(line, "Translated Report");
}

/* The report must be the first thing in the file, since a log may quote one. */
static bool recognise(Str start) {
    CrashThread thread;
    CrashFrame frame;
    if (is_ips_of_type(start, "109"))
        return true;
    Str line = next_line(&start);
    while (start.n && is_ornament(line))
        line = next_line(&start);
    if (crash_thread_of(line, &thread)) {
        while (crash_thread_of(line, &thread))
            line = next_line(&start);
        return crash_frame_of(line, &frame);
    }
    if (!starts_report(line) && !says_why_it_ended(line) && !str_starts(line, "Date/Time:"))
        return false;
    while (start.n && !says_why_it_ended(line))
        line = next_line(&start);
    return says_why_it_ended(line);
}

/* "1.2 (34)" is the version and then the build. Before iOS 15 they were the other way round. */
static Str app_version_of(Str text, bool has_build_first) {
    Str first = text;
    if (str_cut(&text, " (", &first) && has_build_first)
        first = str_next(&text, ')');
    return str_is(first, "???") ? (Str){0} : first;
}

static bool is_ios_before_15(Str system) {
    uint64_t major;
    return (str_eat(&system, "iPhone OS ") || str_eat(&system, "iOS ")) &&
           eat_decimal(&system, &major) && major < 15;
}

static void read_head(CrashHead *head, Str text) {
    Str version = STR(""), system = STR("");
    for (Str rest = text; rest.n;) {
        Str line = next_line(&rest);
        if (str_eat(&line, "Process:"))
            process_text_of(line, &head->process, &head->pid);
        else if (str_eat(&line, "Path:"))
            head->path = str_trim(line);
        else if (str_eat(&line, "Version:"))
            version = str_trim(line);
        else if (str_eat(&line, "OS Version:"))
            system = str_trim(line);
        else if (str_eat(&line, "Date/Time:"))
            head->date = line;
        else if (says_why_it_ended(line) && !head->termination.n)
            head->termination = str_between(line.p, str_end(text));
    }
    head->app_version = app_version_of(version, is_ios_before_15(system));
}

static void read_image(Sections *sections, Str line) {
    ImageText text;
    Str before;
    uint64_t last;
    if (!image_text_of(line, &text) || !str_cut(&line, "-", &before) ||
        !str_cut(&line, "0x", &before) || !eat_hex(&line, &last) || !text.load_address)
        return;
    VEC_PUSH(sections->images,
             (LoadedImage){text.load_address, last, {.path = text.path, .uuid = text.uuid}});
}

static int lowest_first(const void *left, const void *right) {
    return COMPARE(((const LoadedImage *)left)->first, ((const LoadedImage *)right)->first);
}

static int place_of_address(const void *key, const void *element) {
    uint64_t address = *(const uint64_t *)key;
    const LoadedImage *image = element;
    return address < image->first ? -1 : address > image->last;
}

/* Steps over the lines up to the first thread's. */
static Str eat_head(Str *text, uint64_t *line) {
    const char *start = text->p;
    CrashThread thread;
    for (Str rest = *text; rest.n && !crash_thread_of(next_line(&rest), &thread); ++*line)
        *text = rest;
    return str_between(start, text->p);
}

/* Console's translation ends with the same report in JSON, under "Full Report". */
static bool is_of_next_report(const Sections *sections, Str line) {
    return starts_report(line) || is_ips_of_type(line, "109") ||
           (!sections->has_full_report && is_ips_of_type(line, "309"));
}

static Sections eat_sections(Str *text, uint64_t *line_number) {
    Sections sections = {.head = {.pid = NO_PID, .line = *line_number}};
    read_head(&sections.head, eat_head(text, line_number));
    sections.threads_line = *line_number;
    const char *start = text->p;
    for (Str rest = *text; rest.n; ++*line_number) {
        Str line = next_line(&rest);
        if (is_of_next_report(&sections, line))
            break;
        sections.has_full_report |= str_is(line, "Full Report");
        sections.lists_images |= str_starts(line, "Binary Images:");
        if (sections.lists_images && str_starts(line, "0x"))
            read_image(&sections, line);
        *text = rest;
    }
    sections.threads = str_between(start, text->p);
    VEC_SORT(sections.images, lowest_first);
    return sections;
}

/* The address finds the image, since a frame may give a bundle's identifier or a shortened name. */
static const Frame *frame_of(StackStore *store, const Sections *sections, CrashFrame frame) {
    const LoadedImage *image = NULL;
    if (sections->images.n)
        image = bsearch(&frame.address, sections->images.at, sections->images.n, sizeof *image,
                        place_of_address);
    ImageNames names = image ? image->names : (ImageNames){0};
    if (!names.path.n)
        names.name = frame.image;
    if (image)
        frame.place.offset = frame.address - image->first;
    else if (!frame.symbol.n && !frame.place.offset)
        frame.place.offset = frame.address;
    return frame_in_image(store, names, frame.symbol, frame.place);
}

static void read_threads(CrashReport *report, const Sections *sections) {
    CrashThread thread = {0}, next;
    CrashFrame frame;
    bool is_in_thread = false;
    uint64_t number = sections->threads_line;
    for (Str rest = sections->threads; rest.n && !report->input->is_refused; number++) {
        bool is_whole = str_chr(rest, '\n') != NULL;
        Str line = next_line(&rest);
        if (crash_thread_of(line, &next)) {
            bool was_just_named = is_in_thread && !report->frames.n && next.number == thread.number;
            crash_report_end_thread(report, thread, number);
            thread = was_just_named ? thread : next;
            is_in_thread = true;
        } else if (!crash_frame_of(line, &frame)) {
            is_in_thread &= !str_ends(line, ":"); /* the heading of another section */
        } else if (is_in_thread && (is_whole || str_has(line, " + "))) {
            /* Half of a frame's name would be another function's. */
            VEC_PUSH(report->frames, frame_of(&report->profiles->store, sections, frame)->index);
        }
    }
    crash_report_end_thread(report, thread, number - 1);
}

static void read_reports(Profiles *profiles, Input *input, Str text) {
    Buf plain = {0};
    strip_unseen(&plain, text);
    plain.n = mend_spaces(plain.p, plain.n);
    text = buf_str(&plain);
    for (uint64_t line = 1; text.n && !input->is_refused;) {
        Sections sections = eat_sections(&text, &line);
        CrashReport report = crash_report_start(profiles, input, sections.head);
        read_threads(&report, &sections);
        crash_report_finish(&report);
        if (sections.head.process.n && !sections.lists_images && !input->is_refused)
            input_note(input, PROBLEM_CUT_STACKS, line - 1, NULL);
        if (is_ips_of_type(text, "309"))
            input_refuse(input, line, "a report in JSON after one in text; give each its own file");
        free(sections.images.at);
    }
    buf_free(&plain);
}

const StackFormat crash_text_format = {.recognise = recognise, .read = read_reports};
