#include "analyzer/model/hang.h"

#include "analyzer/base/quantity.h"

const HangLine hang_lines[] = {
    {"com.apple.hangtracer", false, "Hang detected", "Hang detected: ", 10 * NS_PER_MS},
    {"com.apple.spindump", true, "slow hid response", "slow hid response (", 100 * NS_PER_MS},
    {0},
};

bool hang_read_line(Draft *draft) {
    for (const HangLine *line = hang_lines; line->phrase; line++) {
        Str rest = draft->record.message, before;
        double ms = str_cut(&rest, line->before_duration, &before) ? number_in(rest) : 0;
        if (ms > 0 && ms < ns_to_ms(LONGEST_NS)) {
            draft_set_duration(draft, ms_to_ns(ms));
            draft->record.resolution_ns = line->resolution_ns;
            return true;
        }
    }
    return false;
}

void draft_make_hang(Draft *draft, FieldList *fields) {
    double ms = record_duration_ms(&draft->record);
    draft->name = STR(HANG);
    draft->subsystem = draft->category = (Str){0};
    draft->scoped = false;
    draft->fields = fields;
    if (record_has_duration(&draft->record))
        fields_add(fields, STR("tier"),
                   str_of(ms < 250    ? "delay"
                          : ms < 500  ? "microhang"
                          : ms < 2000 ? "hang"
                                      : "severe"));
}
