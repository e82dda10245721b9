#include "report/page/flame_data.h"

#include <math.h>

#include "analyzer/base/escape.h"
#include "analyzer/base/number.h"

enum { LONGEST_TEXT = 300 };

FlameData flame_open(Buf *out, Redactor *redactor, const char *unit, Str culprit, Str left_out) {
    FlameData flame = {.json = {.out = out, .redactor = redactor}};
    buf_adds(out, "<div class=\"flame-data\"><script type=\"application/json\">");
    json_open(&flame.json, NULL, '{');
    json_string(&flame.json, "unit", unit);
    json_text(&flame.json, "culprit", utf8_fit(culprit, LONGEST_TEXT));
    json_text(&flame.json, "leftOut", left_out);
    json_open(&flame.json, "calls", '[');
    return flame;
}

static Str name_of(const CallNode *call) {
    return call->depth ? call->function : call->label;
}

static size_t place_of(FlameData *flame, const CallNode *call) {
    const uint64_t key[] = {str_hash(name_of(call), 0), str_hash(call->image, 0),
                            str_hash(call->file, 0), call->line};
    size_t place = map_place(&flame->places, KEY_OF(key));
    if (place == flame->functions.n)
        VEC_PUSH(flame->functions, *call);
    return place;
}

/* A call is its depth, its place in "functions", then its amounts without the last zeros. */
void flame_add(FlameData *flame, const CallNode *call, const double amounts[FLAME_AMOUNTS]) {
    size_t count = FLAME_AMOUNTS;
    while (count && amounts[count - 1] <= 0)
        count--;
    json_open(&flame->json, NULL, '[');
    json_count(&flame->json, NULL, call->depth);
    json_count(&flame->json, NULL, place_of(flame, call));
    for (size_t i = 0; i < count; i++)
        json_number(&flame->json, NULL, amounts[i]);
    json_close(&flame->json, ']');
}

void flame_write_function(JsonOut *json, const CallNode *call) {
    json_open(json, NULL, '{');
    json_text(json, "name", utf8_fit(name_of(call), LONGEST_TEXT));
    json_text(json, "image", str_head(call->image, LONGEST_TEXT));
    if (call->file.n)
        json_text(json, "file", str_head(str_basename(call->file), LONGEST_TEXT));
    if (call->line)
        json_count(json, "line", call->line);
    if (call->is_app)
        json_bool(json, "app", true);
    if (call->is_plumbing)
        json_bool(json, "plumbing", true);
    json_close(json, '}');
}

void flame_close(FlameData *flame) {
    json_close(&flame->json, ']');
    json_open(&flame->json, "functions", '[');
    VEC_EACH (const CallNode, function, flame->functions)
        flame_write_function(&flame->json, function);
    json_close(&flame->json, ']');
    json_close(&flame->json, '}');
    buf_adds(flame->json.out, "</script></div>\n");
    free(flame->functions.at);
    map_free(&flame->places, NULL);
}

/* What the graph's unit weighs: one sample if all weigh alike, and otherwise the whole. */
typedef struct {
    const char *name;
    double weight;
} Unit;

static Unit unit_of(const CallTree *calls) {
    Amount all = {0};
    VEC_EACH (const CallNode, node, calls->nodes)
        if (!node->depth)
            amount_add(&all, node->amount);
    uint64_t each = MAX_OF(all.weight / MAX_OF(all.samples, UINT64_C(1)), UINT64_C(1));
    VEC_EACH (const CallNode, node, calls->nodes)
        if (node->amount.weight != node->amount.samples * each)
            return (Unit){.name = "share", .weight = fmax((double)all.weight, 1)};
    return (Unit){.name = "samples", .weight = (double)each};
}

static void describe_unkept(Buf *out, const CallTree *calls) {
    if (!calls->unkept_frames)
        return;
    buf_adds(out, "To keep the page small, it lacks the lightest ");
    write_counted(out, calls->unkept_frames, "frame");
    if (calls->unkept_threads) {
        buf_adds(out, ", with all of ");
        write_counted(out, calls->unkept_threads, "thread");
    }
    buf_addc(out, '.');
}

void page_flame_graph(Buf *out, Redactor *redactor, const CallTree *calls, Str culprit) {
    Unit unit = unit_of(calls);
    Buf left_out = {0};
    describe_unkept(&left_out, calls);
    FlameData flame = flame_open(out, redactor, unit.name, culprit, buf_str(&left_out));
    VEC_EACH (const CallNode, node, calls->nodes)
        flame_add(&flame, node,
                  (double[FLAME_AMOUNTS]){(double)node->own.weight / unit.weight,
                                          (double)node->idle.weight / unit.weight,
                                          (double)node->unkept.weight / unit.weight});
    flame_close(&flame);
    buf_free(&left_out);
}
