#include "report/page/flame_data.h"

#include <math.h>

FlameData flame_open(Buf *out, Redactor *redactor, const char *unit, Str culprit, Str left_out) {
    FlameData flame = {.json = {.out = out, .redactor = redactor}};
    buf_adds(out, "<div class=\"flame-data\"><script type=\"application/json\">");
    json_open(&flame.json, NULL, '{');
    json_string(&flame.json, "unit", unit);
    json_text(&flame.json, "culprit", culprit);
    json_text(&flame.json, "leftOut", left_out);
    json_open(&flame.json, "calls", '[');
    return flame;
}

static Str name_of(const CallSite *site) {
    return site->function.n ? site->function : site->label;
}

static size_t place_of(FlameData *flame, const CallSite *site) {
    const uint64_t key[] = {str_hash(name_of(site), 0), str_hash(site->image, 0),
                            str_hash(site->file, 0), site->line};
    size_t place = map_place(&flame->places, KEY_OF(key));
    if (place == flame->functions.n)
        VEC_PUSH(flame->functions, *site);
    return place;
}

/* A call is its depth, its place in "functions", then its amounts without the last zeros. */
void flame_add(FlameData *flame, size_t depth, const CallSite *site,
               const double amounts[FLAME_AMOUNTS]) {
    size_t count = FLAME_AMOUNTS;
    while (count && amounts[count - 1] <= 0)
        count--;
    json_open(&flame->json, NULL, '[');
    json_count(&flame->json, NULL, depth);
    json_count(&flame->json, NULL, place_of(flame, site));
    for (size_t i = 0; i < count; i++)
        json_number(&flame->json, NULL, amounts[i]);
    json_close(&flame->json, ']');
}

void flame_write_function(JsonOut *json, const CallSite *site) {
    json_open(json, NULL, '{');
    json_text(json, "name", name_of(site));
    json_text(json, "image", site->image);
    if (site->file.n)
        json_text(json, "file", str_basename(site->file));
    if (site->line)
        json_count(json, "line", site->line);
    if (site->is_app)
        json_bool(json, "app", true);
    if (site->is_plumbing)
        json_bool(json, "plumbing", true);
    json_close(json, '}');
}

void flame_close(FlameData *flame) {
    json_close(&flame->json, ']');
    json_open(&flame->json, "functions", '[');
    VEC_EACH (const CallSite, function, flame->functions)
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

void page_flame_graph(Buf *out, Redactor *redactor, const CallTree *calls, Str culprit) {
    Unit unit = unit_of(calls);
    FlameData flame = flame_open(out, redactor, unit.name, culprit, STR(""));
    VEC_EACH (const CallNode, node, calls->nodes)
        flame_add(&flame, node->depth, node->site,
                  (double[FLAME_AMOUNTS]){(double)node->own / unit.weight,
                                          (double)node->waiting / unit.weight,
                                          (double)node->idle / unit.weight});
    flame_close(&flame);
}
