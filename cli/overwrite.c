#include "cli/overwrite.h"

#include "analyzer/base/file.h"
#include "cli/setup.h"
#include "live/recorded.h"
#include "rules/packs/packs.h"

/* Apple's tools may read any file in a .trace or a .logarchive. */
static bool is_part_of(const char *output, const char *input) {
    if (recorded_is_one(input))
        return recorded_has_file(input, output);
    return path_is_bundle(input) && file_is_inside(output, input);
}

static bool is_rule_file(const char *output, StrList rules) {
    if (!rules.n)
        return file_would_overwrite(output, DEFAULT_RULES);
    VEC_EACH (const Str, path, rules)
        if (!pack_named(*path) && file_would_overwrite(output, path->p))
            return true;
    return false;
}

/* The other files of `--record` have names that no format takes, or are reports themselves. */
static bool is_new_manifest(const char *output, const char *folder) {
    char *manifest = format_new("%s/" RECORDED_MANIFEST, folder);
    bool is_same = file_is_same_name(output, manifest);
    free(manifest);
    return is_same;
}

bool overwrite_check(const char *output, const Options *options, StrList inputs, Buf *error) {
    if (!inputs.n && file_would_overwrite(output, "-"))
        return FAIL(error, "-o %s: that is also an input, and would be overwritten", output);
    VEC_EACH (const Str, input, inputs) {
        if (file_would_overwrite(output, input->p))
            return FAIL(error, "-o %s: that is also an input, and would be overwritten", output);
        if (is_part_of(output, input->p))
            return FAIL(error, "-o %s: that is part of the input %s, and would be overwritten",
                        output, input->p);
    }
    if (options->record && is_new_manifest(output, options->record))
        return FAIL(error, "-o %s: that is part of the recording, and would be overwritten",
                    output);
    if (is_rule_file(output, options->rules))
        return FAIL(error, "-o %s: that is also a rule file, and would be overwritten", output);
    return true;
}
