/* Files that customers send and that are not read. Each is refused with what to give instead. */
#include "analyzer/import/stacks/json_documents.h"
#include "analyzer/import/stacks/stack_format.h"

enum { TAR_NAME_LENGTH = 100, TAR_MAGIC_AT = 257 };

/* The first name may have "./", "._" or "PaxHeader/" before it. */
static bool is_sysdiagnose(Str start) {
    return str_starts(str_skip(start, TAR_MAGIC_AT), "ustar") &&
           str_has(str_head(start, TAR_NAME_LENGTH), "sysdiagnose");
}

static bool is_stackshot(Str start) {
    return is_ips_of_type(start, "288");
}

const StackFormat sysdiagnose_format = {
    .recognise = is_sysdiagnose,
    .refusal = "this is a sysdiagnose archive. Unpack it with `tar -xf`, and give its "
               "spindump.txt, or the app's reports in its crashes_and_spins/"};

const StackFormat stackshot_format = {
    .recognise = is_stackshot,
    .refusal = "this is a stackshot (bug_type 288), which names no functions or images. Ask for "
               "the app's own .ips or .hang file, or the spindump.txt of a sysdiagnose"};
