#include "apple/trace_command.h"

#include "analyzer/base/child.h"
#include "analyzer/base/json_tree.h"
#include "analyzer/base/stamp.h"

enum { AMBIGUOUS_TEMPLATE = 30, NOT_FOUND = 127 };

/* The Time Profiler template has Hangs, but of the signposts only Points of Interest. */
static TextList start_command(const TraceRequest *request) {
    TextList argv = {0};
    argv_add(&argv, tool_path("SPWATCH_XCRUN", "/usr/bin/xcrun"));
    argv_add_option(&argv, "xctrace", "record");
    argv_add_option(&argv, "--template",
                    request->template_name ? request->template_name : "Time Profiler");
    argv_add_option(&argv, "--instrument", "os_signpost");
    return argv;
}

static void add_limit(TextList *argv, int64_t limit_ns) {
    if (!limit_ns)
        return;
    long long ms = (limit_ns - 1) / NS_PER_MS + 1;
    argv_add(argv, "--time-limit");
    VEC_PUSH(*argv, ms % 1000 ? format_new("%lldms", ms) : format_new("%llds", ms / 1000));
}

static void add_target(TextList *argv, const TraceRequest *request) {
    if (request->records_host) {
        argv_add(argv, "--all-processes");
        return;
    }
    argv_add_option(argv, "--device", request->device ? request->device : request->simulator);
    if (request->launch && !request->device && !request->simulator) {
        argv_add(argv, "--env"); /* the app must not share xctrace's, which is removed */
        VEC_PUSH(*argv, format_new("TMPDIR=%s", tool_path("TMPDIR", "/tmp")));
    }
    if (request->launch) {
        argv_add(argv, "--launch");
        argv_add_option(argv, "--", request->launch);
    } else {
        argv_add_option(argv, "--attach", request->process);
    }
}

TextList trace_command_record(const TraceRequest *request) {
    TextList argv = start_command(request);
    argv_add_option(&argv, "--output", request->path);
    argv_add(&argv, "--no-prompt");
    add_limit(&argv, request->limit_ns);
    argv_add_option(&argv, "--recording-options", request->options_path);
    add_target(&argv, request); /* --launch must come last */
    return argv;
}

TextList trace_command_show_options(const TraceRequest *request) {
    TextList argv = start_command(request);
    argv_add(&argv, "--show-recording-options");
    return argv;
}

static void add_strings(Arena *arena, Json *array, const StrList *texts) {
    VEC_EACH (const Str, text, *texts) {
        Json *item = arena_alloc(arena, sizeof *item);
        *item = (Json){.kind = JSON_STRING, .text = *text, .next = array->first};
        array->first = item;
    }
}

/* Says whether it could turn on waiting threads. */
static bool set_options(Arena *arena, Json *instruments, const StrList *subsystems) {
    bool has_waits = false;
    for (Json *instrument = instruments->first; instrument; instrument = instrument->next) {
        for (Json *option = instrument->first; option; option = option->next) {
            if (option->kind == JSON_BOOL && str_is(option->key, "recordWaitingThreads")) {
                option->text = STR("true");
                has_waits = true;
            }
            if (option->kind == JSON_ARRAY &&
                str_is(option->key, "dynamicTracingEnabledSubsystems"))
                add_strings(arena, option, subsystems);
        }
    }
    return has_waits;
}

static Str between_braces(Str text) {
    while (text.n && *text.p != '{')
        text = str_skip(text, 1);
    while (text.n && !str_ends(text, "}"))
        text.n--;
    return text;
}

bool trace_options_write(Str shown, const StrList *subsystems, Buf *options) {
    Arena arena = {0};
    Json *instruments = NULL;
    Str object = between_braces(shown);
    bool has_waits = false;
    if (object.n && json_parse(object, &arena, &instruments) == JSON_OK) {
        has_waits = set_options(&arena, instruments, subsystems);
        json_tree_write(options, instruments);
    }
    arena_free(&arena);
    return has_waits;
}

bool trace_output_is_saving(Str output) {
    return str_has(output, "ending recording") || str_has(output, "Saving output file") ||
           str_has(output, XCTRACE_HAS_SAVED);
}

Str trace_output_failure(Str output) {
    while (output.n) {
        Str line = str_trim(str_next(&output, '\n'));
        if (str_starts(line, "* [Error]") || str_starts(line, "Recording failed"))
            return line;
    }
    return (Str){0};
}

const char trace_cure_for_no_xcode[] =
    "Recording needs Xcode, and not only its command line tools: install it, and choose it "
    "with `sudo xcode-select -s /Applications/Xcode.app`. `spwatch live` needs only macOS";

const char *trace_cure(int status, Str output) {
    if (str_has(output, "Cannot find process"))
        return "Start the app first and give its pid, as in --process 4312 (`pgrep -x NAME` finds "
               "it on a Mac), or have it started with --launch APP";
    if (str_has(output, "Failed to attach to target"))
        return "A hardened binary cannot be attached to: use a debug build, or sign it with the "
               "entitlement com.apple.security.get-task-allow";
    if (status == AMBIGUOUS_TEMPLATE)
        return "More than one template has that name: give --template the path of a "
               ".tracetemplate file. `xcrun xctrace list templates` lists them";
    if (status == XCTRACE_BAD_OPTIONS)
        return "This Xcode refuses an option: compare the command above with `xcrun xctrace help "
               "record`, record by hand, and run `spwatch report` on the trace";
    if (status == NOT_FOUND || str_has(output, "unable to find utility") ||
        str_has(output, "requires Xcode"))
        return trace_cure_for_no_xcode;
    return NULL;
}

const char *trace_cure_for_no_start(const TraceRequest *request) {
    if (request->simulator && request->launch)
        return "From Xcode 26.4 on, it may never start in a simulator. In place of --launch, give "
               "--process NAME -- sh -c 'xcrun simctl launch UDID BUNDLE_ID && sleep 10'";
    if (request->device)
        return "Unlock the device, and see that `xcrun xctrace list devices` has it online";
    return "Run the command above by hand, to see whether it waits for a permission";
}

const char *trace_caution(const TraceRequest *request) {
    if (request->launch)
        return "before Xcode 27.3, --launch can leave a second, suspended copy of the app; if it "
               "does, quit that copy, start the app yourself and give --process PID";
    if (str_has(str_of(request->template_name), "SwiftUI"))
        return "SwiftUI's updates are recorded only from a launch; give --launch APP to get them";
    return NULL;
}
