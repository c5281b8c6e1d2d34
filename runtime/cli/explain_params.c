/* Which params mattered, and whether a best value lies at the edge of its list. */
#include "cli/explain.h"

#include "cli/page.h"
#include "core/record.h"
#include "log/reading.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Screening's times are rough, so a smaller spread is no finding. */
static const double notable_spread = 1.05;

struct effect {
    const char *name;
    double spread; /* the slowest value's time over the fastest's; zero if only one value has a time */
    bool moves_with_others;
};

static double time_of(const json_t *variant) {
    return status_named(field_text(variant, "status")) == STATUS_OK ? field_number(variant, "time_us") : 0;
}

static bool differs_only_in(const json_t *config, const json_t *other, const char *name) {
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)config, key, value)
        if (strcmp(key, name) != 0 && !json_equal(value, json_object_get(other, key)))
            return false;
    return true;
}

/* Of each value's fastest variant; if `anchor` is given, only among those that have its other values. */
static double spread_of(const json_t *variants, const char *name, const json_t *anchor) {
    json_t *fastest = json_object(), *variant, *time;
    const char *key;
    size_t index;
    json_array_foreach (variants, index, variant) {
        const json_t *config = json_object_get(variant, "config"), *value = json_object_get(config, name);
        struct phrase text = phrase_format("%s %.17g", json_string_value(value) ?: "", json_number_value(value));
        if (time_of(variant) > 0 && (!anchor || differs_only_in(anchor, config, name)) &&
            time_of(variant) < (field_number(fastest, text.text) ?: INFINITY))
            json_object_set_new(fastest, text.text, json_real(time_of(variant)));
    }
    double least = INFINITY, most = 0, count = (double)json_object_size(fastest);
    json_object_foreach (fastest, key, time) {
        least = fmin(least, json_real_value(time));
        most = fmax(most, json_real_value(time));
    }
    json_decref(fastest);
    return count > 1 ? most / least : 0;
}

static int larger_first(const void *left, const void *right) {
    const struct effect *first = left, *second = right;
    return (first->spread < second->spread) - (first->spread > second->spread) ?: strcmp(first->name, second->name);
}

static struct phrase list_of(const struct effect *effects, size_t count, bool gives_spreads) {
    struct phrase list = {""};
    for (size_t index = 0; index < count; index++) {
        phrase_add(&list, "%s%s", list_separator(index, count), effects[index].name);
        if (gives_spreads)
            phrase_add(&list, " (%sx%s)", ratio_text(effects[index].spread).text,
                       effects[index].moves_with_others ? " along with others" : "");
    }
    return list;
}

static void explain_effects(const struct effect *effects, size_t count, json_t *paragraphs) {
    size_t notable = 0;
    while (notable < count && effects[notable].spread >= notable_spread)
        notable++;
    if (!notable)
        return paragraph_begin(paragraphs, "No param mattered: %s changed the time by under 5%%.",
                               list_of(effects, count, false).text);
    paragraph_begin(paragraphs, "What mattered, by the cost of moving it from its best value to its worst: %s.",
                    list_of(effects, notable, true).text);
    if (notable < count)
        paragraph_extend(paragraphs, "%s made under 5%% of difference.",
                         list_of(effects + notable, count - notable, false).text);
}

/* The values at one end of a list of numbers: `sign` is 1 for the largest, and -1 for the smallest. */
struct edge {
    double last, before_last;
};

static struct edge edge_of(const json_t *values, int sign) {
    struct edge edge = {-sign * INFINITY, -sign * INFINITY};
    const json_t *value;
    size_t index;
    json_array_foreach (values, index, value) {
        double number = json_number_value(value);
        if (sign * number > sign * edge.last)
            edge = (struct edge){number, edge.last};
        else if (sign * number > sign * edge.before_last && number != edge.last)
            edge.before_last = number;
    }
    return edge;
}

/* Names have no order, and 0 and 1 alone are a switch. */
static bool is_range(const json_t *values) {
    const json_t *value;
    size_t index;
    json_array_foreach (values, index, value)
        if (!json_is_integer(value))
            return false;
    return isfinite(edge_of(values, 1).before_last) && (edge_of(values, -1).last != 0 || edge_of(values, 1).last != 1);
}

static bool has_value(const json_t *values, double wanted) {
    const json_t *value;
    size_t index;
    json_array_foreach (values, index, value)
        if (json_number_value(value) == wanted)
            return true;
    return false;
}

/* Goes on as the list does, by a step or a factor; but not by more than four times, which could skip the best. */
static double value_beyond(const json_t *values, struct edge edge) {
    double larger = fmax(edge.last, edge.before_last), smaller = fmin(edge.last, edge.before_last);
    double step = edge.last - edge.before_last, factor = fmin(larger / smaller, 4);
    if (smaller <= 0 || fmod(larger, smaller) != 0 || has_value(values, edge.before_last - step))
        return edge.last + step;
    return step > 0 ? factor * edge.last : floor(edge.last / factor);
}

struct settings_list {
    struct phrase items[GPUTUNE_MOST_PARAMS];
    size_t count;
};

static struct phrase joined(const struct settings_list *list) {
    struct phrase text = {""};
    for (size_t index = 0; index < list->count; index++)
        phrase_add(&text, "%s%s", list_separator(index, list->count), list->items[index].text);
    return text;
}

static void find_edge(const struct effect *effect, const json_t *values, const json_t *best,
                      struct settings_list *at_edge, struct settings_list *to_try) {
    for (int sign = -1; json_is_integer(best) && sign <= 1; sign += 2) {
        struct edge edge = edge_of(values, sign);
        if (json_number_value(best) != edge.last)
            continue;
        at_edge->items[at_edge->count++] = phrase_format("%s=%lld", effect->name, (long long)json_integer_value(best));
        if (effect->spread >= notable_spread && (sign > 0 || value_beyond(values, edge) > 0))
            to_try->items[to_try->count++] = phrase_format("%s=%.0f", effect->name, value_beyond(values, edge));
    }
}

static void explain_edges(const json_t *entry, const json_t *anchor, const struct effect *effects, size_t count,
                          json_t *paragraphs) {
    struct settings_list at_edge = {.count = 0}, to_try = {.count = 0};
    bool has_range = false;
    for (const struct effect *effect = effects; effect < effects + count; effect++) {
        const json_t *values = json_object_get(json_object_get(entry, "params"), effect->name);
        has_range |= is_range(values);
        if (is_range(values))
            find_edge(effect, values, json_object_get(anchor, effect->name), &at_edge, &to_try);
    }
    if (at_edge.count)
        paragraph_extend(paragraphs, "%s %s.", joined(&at_edge).text,
                         at_edge.count > 1 ? "lie at the edge of their ranges" : "lies at the edge of its range");
    else if (has_range)
        paragraph_extend(paragraphs, "No best value lies at the edge of its range.");
    if (to_try.count)
        paragraph_extend(paragraphs, "If the code allows it, try %s.", joined(&to_try).text);
}

/* An original that stays may be no point of the space. */
static const json_t *best_config(const json_t *entry) {
    const json_t *best = entry_best_config(entry), *variant, *fastest = NULL;
    size_t index;
    json_array_foreach (json_object_get(entry, "variants"), index, variant) {
        if (json_equal(json_object_get(variant, "config"), best))
            return best;
        if (time_of(variant) > 0 && (!fastest || time_of(variant) < time_of(fastest)))
            fastest = variant;
    }
    return json_object_get(fastest, "config");
}

/* A param is varied alone, from the best variant. Where requirements or the search have left no such neighbour, its
 * values are compared each at its best. */
void explain_params(const json_t *entry, json_t *paragraphs) {
    const json_t *variants = json_object_get(entry, "variants"), *anchor = best_config(entry);
    struct effect effects[GPUTUNE_MOST_PARAMS];
    size_t count = 0, seen = 0;
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)anchor, name, value) {
        if (seen++ == GPUTUNE_MOST_PARAMS)
            break;
        double alone = spread_of(variants, name, anchor);
        effects[count] = (struct effect){name, alone ?: spread_of(variants, name, NULL), alone == 0};
        count += effects[count].spread > 0;
    }
    if (!count)
        return;
    qsort(effects, count, sizeof *effects, larger_first);
    explain_effects(effects, count, paragraphs);
    explain_edges(entry, anchor, effects, count, paragraphs);
}
