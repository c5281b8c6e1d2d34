#include "driver/decisions_file.h"

#include "base/files.h"
#include "base/table.h"
#include "gputune/abi.h"
#include <errno.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static const char blanks[] = " \t";

struct reader {
    struct arena *arena;
    struct diagnostics *diagnostics;
    decision_list *decisions;
    struct table by_launch;
    bool has_format, is_in_conflict;
};

static const char *canonical_text(struct arena *arena, const json_t *value) {
    char *text = json_dumps(value, JSON_COMPACT | JSON_SORT_KEYS);
    const char *copy = arena_format(arena, "%s", text ? text : "");
    free(text);
    return copy;
}

static const char *lines_of(struct arena *arena, json_t *winner) {
    struct text lines = {.arena = arena};
    const char *name;
    json_t *value;
    json_object_foreach (winner, name, value) {
        if (json_is_string(value))
            text_format(&lines, "\n%s=%s", name, json_string_value(value));
        else
            text_format(&lines, "\n%s=%lld", name, (long long)json_integer_value(value));
    }
    text_add(&lines, "\n");
    return text_string(&lines);
}

/* Returns what is wrong, or null. */
static const char *unpack(struct arena *arena, json_t *line, struct plan_decision *decision) {
    const char *site, *device, *keys, *check;
    struct gputune_built_decision *built = &decision->built;
    json_t *winner;
    json_error_t error;
    if (json_unpack_ex(line, &error, 0, "{ss ss so s?b ss ss}", "site", &site, "gpu", &device, "winner", &winner,
                       "predicted", &built->was_predicted, "keys", &keys, "check", &check) != 0)
        return arena_format(arena, "this is no decision: %s", error.text);
    unsigned long expected = strtoul(check, NULL, 16);
    json_object_del(line, "check");
    const char *text = canonical_text(arena, line);
    if (crc32(0, (const Bytef *)text, strlen(text)) != expected ||
        sscanf(keys, "%16llx%16llx-%8x-%8x-%16llx", &built->context[0], &built->context[1], &built->family,
               &built->space, &built->signature) != 5)
        return "this line has been changed, and only a winner that was validated may run; remove it, or export again";
    decision->site = arena_format(arena, "%s", site);
    decision->values = lines_of(arena, winner);
    decision->value_count = json_object_size(winner);
    built->device = arena_format(arena, "%s", device);
    built->winner = json_is_object(winner) ? canonical_text(arena, winner) : "";
    return NULL;
}

/* Keeping both sides of a conflict repeats lines, which is harmless unless they disagree. */
static void add_decision(struct reader *reader, const struct plan_decision *decision) {
    const struct gputune_built_decision *built = &decision->built;
    unsigned long long launch[] = {built->context[0], built->context[1], built->space};
    void **slot = table_slot(&reader->by_launch, launch, sizeof launch);
    const struct plan_decision *earlier = *slot;
    if (!earlier) {
        *slot = (void *)decision;
        VECTOR_PUSH(reader->arena, *reader->decisions, *decision);
    } else if (!string_equal(earlier->built.winner, built->winner)) {
        report_error(reader->diagnostics, decision->where, "this launch has another winner already; remove one line");
        report_note(reader->diagnostics, earlier->where, "the other is here");
    }
}

static void read_decision(struct reader *reader, struct location where) {
    struct plan_decision *decision = ARENA_NEW(reader->arena, struct plan_decision);
    json_error_t error;
    json_t *line =
        json_loadb(where.source->text + where.begin, where.end - where.begin, JSON_REJECT_DUPLICATES, &error);
    const char *fault = line ? unpack(reader->arena, line, decision) : error.text;
    if (!line) {
        where.begin += error.position > 0 ? (size_t)error.position - 1 : 0;
        where.end = where.begin + 1;
    }
    decision->where = where;
    if (fault)
        report_error(reader->diagnostics, where, "%s", fault);
    else
        add_decision(reader, decision);
    json_decref(line);
}

/* False if the rest of the file would mean nothing. */
static bool read_format(struct reader *reader, struct location where, const char *line) {
    int format = 0, length = 0;
    if (sscanf(line, "format %8d %n", &format, &length) != 1 || (line[length] && line[length] != '#') || format < 1)
        report_error(reader->diagnostics, where, "expected 'format %d', as gputune export --decisions writes it",
                     GPUTUNE_DECISIONS_FORMAT);
    else if (format > GPUTUNE_DECISIONS_FORMAT)
        report_error(reader->diagnostics, where, "this format is from a newer gputune; upgrade");
    else
        return reader->has_format = true;
    return false;
}

static bool is_conflict_marker(const char *line) {
    return strchr("<|=>", *line) && strspn(line, (char[]){*line, 0}) >= 7;
}

/* False to give up on the file. */
static bool read_line(struct reader *reader, struct location where) {
    where.begin += strspn(where.source->text + where.begin, blanks);
    const char *line = arena_copy_text(reader->arena, where.source->text + where.begin, where.end - where.begin);
    if (where.begin == where.end || *line == '#')
        return true;
    if (is_conflict_marker(line)) {
        if (!reader->is_in_conflict)
            report_error(reader->diagnostics, where,
                         "a merge conflict is unresolved here; keep either side's lines, or export again");
        reader->is_in_conflict = *line != '>';
    } else if (reader->is_in_conflict) {
        return true;
    } else if (!reader->has_format || string_starts_with(line, "format")) {
        return read_format(reader, where, line);
    } else {
        read_decision(reader, where);
    }
    return true;
}

static void read_source(struct reader *reader, const struct source *source) {
    size_t earlier_errors = reader->diagnostics->error_count;
    reader->has_format = reader->is_in_conflict = false;
    for (size_t line = 0; line < source->line_starts.count; line++) {
        size_t end = line + 1 < source->line_starts.count ? source->line_starts.items[line + 1] - 1 : source->length;
        if (!read_line(reader, (struct location){source, source->line_starts.items[line], end}))
            return;
    }
    /* A failed export into a shell's redirection leaves an empty file. */
    if (!reader->has_format && reader->diagnostics->error_count == earlier_errors)
        read_format(reader, (struct location){source, source->length, source->length}, "");
}

bool decisions_read(struct arena *arena, string_list paths, struct diagnostics *diagnostics, decision_list *decisions) {
    struct reader reader = {
        .arena = arena, .diagnostics = diagnostics, .decisions = decisions, .by_launch = {.arena = arena}};
    VECTOR_EACH (path, paths) {
        size_t length = 0;
        const char *text = file_read(arena, *path, &length);
        if (!text) {
            text_format(&diagnostics->messages, "gtpp: error: cannot read the decisions in %s: %s\n", *path,
                        errno == EINVAL ? "it is not a file" : strerror(errno));
            return false;
        }
        read_source(&reader, source_create(arena, *path, text, length));
    }
    return !diagnostics->error_count;
}
