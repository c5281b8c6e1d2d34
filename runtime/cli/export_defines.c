/* The winners as a C header. A param keeps its name where all the chosen entries agree on its value, and otherwise gets
 * its site's name in front. No text of the log reaches the compiler but checked names and values. */
#include "cli/export.h"

#include "cli/commands.h"
#include "cli/page.h"
#include "log/console.h"
#include "log/reading.h"
#include <ctype.h>
#include <limits.h>
#include <stdarg.h>
#include <string.h>

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_$"
enum { LONGEST_NAME = 180 }; /* two of them fit in a phrase */

struct header {
    FILE *out;
    json_t *tuned, *all; /* votes: of the chosen entries that were tuned, and of the whole run */
    json_t *defined;     /* macros so far, and their values */
    bool has_disagreement;
};

/* A backslash, also as the trigraph of two question marks, would continue the comment. */
__attribute__((format(printf, 2, 3))) static void comment(FILE *out, const char *format, ...) {
    struct phrase line;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line.text, sizeof line.text, format, arguments);
    va_end(arguments);
    page_disarm(line.text);
    fputs("// ", out);
    for (const char *at = line.text; *at; at++)
        if (at[0] != '?' || at[1] != '?')
            fputc(*at == '\\' ? '/' : *at, out);
    fputc('\n', out);
}

static bool is_tuned(const json_t *entry) {
    return strcmp(field_text(entry, "decision"), "original") != 0 && json_object_size(entry_best_config(entry));
}

static bool is_macro_name(const char *name) {
    return *name && !isdigit((unsigned char)*name) && !name[strspn(name, NAME_CHARACTERS)] &&
           strlen(name) <= LONGEST_NAME && strcmp(name, "defined") != 0;
}

/* Empty unless the value is an integer, or made of what types and constant expressions are. */
static struct phrase value_text(const json_t *value) {
    const char *text = json_string_value(value) ?: "";
    if (json_is_integer(value) && json_integer_value(value) == LLONG_MIN)
        return phrase_format("(%lld - 1)", LLONG_MIN + 1);
    if (json_is_integer(value))
        return phrase_format("%lld", (long long)json_integer_value(value));
    bool is_plain = !text[strspn(text, NAME_CHARACTERS " :<>(),.+-*")] && strlen(text) < sizeof(struct phrase);
    return phrase_format("%s", is_plain ? text : "");
}

/* Those of a directive without a param. A program's own block_x has no block_z third among the params, as a rule. */
static bool is_block_axis(const json_t *entry, const char *name) {
    static const char *const axes[] = {"block_x", "block_y", "block_z"};
    json_t *config = entry_best_config(entry);
    void *cursor = json_object_iter(config);
    bool is_axis = false;
    for (size_t axis = 0; axis < COUNT_OF(axes); axis++, cursor = json_object_iter_next(config, cursor)) {
        if (!cursor || strcmp(json_object_iter_key(cursor), axes[axis]) != 0)
            return false;
        is_axis |= !strcmp(name, axes[axis]);
    }
    return is_axis;
}

/* A program's own `unroll` has a value in the original. */
static bool is_unroll(const json_t *entry, const char *name) {
    const json_t *as_written = json_object_get(json_object_get(json_object_get(entry, "original"), "config"), name);
    return !strncmp(name, "unroll", 6) && !name[6 + strspn(name + 6, "0123456789")] &&
           (!as_written || json_is_null(as_written));
}

/* gputune made these names up, and as macros they could break a program that has a local block_x. */
static bool is_invented(const json_t *entry, const char *name) {
    return is_block_axis(entry, name) || is_unroll(entry, name);
}

/* Votes lead from a param's name to one entry for each site and value, since a run may have thousands that agree. */
static void add_votes(json_t *votes, json_t *entry) {
    const char *name;
    json_t *value, *config = entry_best_config(entry);
    json_object_foreach (config, name, value) {
        if (!json_object_get(votes, name))
            json_object_set_new(votes, name, json_object());
        json_t *key = json_sprintf("%s=%s", field_text(entry, "name"), value_text(value).text);
        if (key && !json_object_get(json_object_get(votes, name), json_string_value(key)))
            json_object_set(json_object_get(votes, name), json_string_value(key), entry);
        json_decref(key);
    }
}

/* An entry that runs with another value of the param. An invented name means something else at each site. */
static const json_t *find_dissenter(const json_t *votes, const json_t *entry, const char *name, bool of_same_site) {
    struct phrase value = value_text(json_object_get(entry_best_config(entry), name));
    json_t *voters = json_object_get(votes, name), *other;
    const char *key;
    json_object_foreach (voters, key, other) {
        bool counts = of_same_site || is_invented(entry, name)
                          ? !strcmp(field_text(other, "name"), field_text(entry, "name"))
                          : !is_invented(other, name);
        if (counts && strcmp(value.text, value_text(json_object_get(entry_best_config(other), name)).text) != 0)
            return other;
    }
    return NULL;
}

/* "matmul_TILE", or "matmul_2_TILE" if the site's own shapes disagree. A number keeps it from any name that is taken.
 */
static struct phrase prefixed_name(const struct header *header, const json_t *entry, const char *name,
                                   const char *value) {
    const char *site = field_text(entry, find_dissenter(header->tuned, entry, name, true) ? "label" : "name");
    struct phrase macro =
        phrase_format("%s%.*s_%s", isalpha((unsigned char)*site) ? "" : "site_", LONGEST_NAME, site, name);
    for (char *at = macro.text; *at; at++)
        *at = strchr(NAME_CHARACTERS, *at) ? *at : '_';
    struct phrase unique = macro;
    for (int number = 2; json_object_get(header->all, unique.text) ||
                         strcmp(json_string_value(json_object_get(header->defined, unique.text)) ?: value, value) != 0;
         number++)
        unique = phrase_format("%s_%d", macro.text, number);
    return unique;
}

static void write_caution(const struct header *header, const json_t *entry, const char *name) {
    const json_t *other = find_dissenter(header->all, entry, name, false);
    if (!other)
        return;
    struct phrase value = value_text(json_object_get(entry_best_config(other), name));
    comment(header->out, "Caution: %s runs with %s%s%s, and may be slower or wrong with this one.",
            field_text(other, "label"), name, *value.text ? "=" : " as written", value.text);
}

static bool write_param(struct header *header, const json_t *entry, const char *name, const json_t *json) {
    struct phrase value = value_text(json);
    if (!is_macro_name(name) || (!*value.text && entry_has_winner(entry)))
        return command_fail(false, "the log is damaged: a winner has a name or a value that no macro can have");
    if (!*value.text) {
        comment(header->out, "%s stays as written.", name);
        return true;
    }
    bool is_disputed = find_dissenter(header->tuned, entry, name, false);
    struct phrase macro = is_disputed || is_invented(entry, name) ? prefixed_name(header, entry, name, value.text)
                                                                  : phrase_format("%s", name);
    header->has_disagreement |= is_disputed;
    if (json_object_get(header->defined, macro.text)) {
        comment(header->out, "%s is %s, as above.", macro.text, value.text);
        return true;
    }
    if (!is_disputed)
        write_caution(header, entry, name);
    if (is_unroll(entry, name))
        comment(header->out, "Write '#pragma unroll %s' for this loop's directive; nvcc takes no macro there.",
                value.text);
    json_object_set_new(header->defined, macro.text, json_string(value.text));
    fprintf(header->out, "#define %s %s\n", macro.text, value.text);
    return true;
}

static void write_outcome(FILE *out, const json_t *entry) {
    double original_us = entry_time_us(entry, "original"), best_us = entry_time_us(entry, "best");
    if (!is_tuned(entry))
        comment(out, "Not tuned%s%s", *field_text(entry, "reason") ? ": " : ".", field_text(entry, "reason"));
    else if (!entry_has_winner(entry))
        comment(out, "The original stays; these are the values as written.");
    else if (original_us > 0 && best_us > 0)
        comment(out, "%s, %.2fx as fast as the original", time_text(best_us).text, original_us / best_us);
    if (entry_was_predicted(entry))
        comment(out, "This was predicted and validated; a search may find better.");
    if (is_tuned(entry) && json_is_false(json_object_get(entry, "complete")))
        comment(out, "The search is unfinished; another run may find better.");
    if (is_tuned(entry) && entry_has_winner(entry) && is_block_axis(entry, "block_x"))
        comment(
            out,
            "Launch with this block, a grid that covers the same threads, and dynamic shared memory in proportion.");
}

static bool write_entry(struct header *header, const json_t *entry) {
    const char *name;
    json_t *value, *config = is_tuned(entry) ? entry_best_config(entry) : NULL;
    fputc('\n', header->out);
    comment(header->out, "%s (%s:%.0f) on %s", field_text(entry, "label"), field_text(entry, "file"),
            field_number(entry, "line"), field_text(entry, "device"));
    if (*field_text(entry, "shape"))
        comment(header->out, "%s", field_text(entry, "shape"));
    write_outcome(header->out, entry);
    json_object_foreach (config, name, value)
        if (!write_param(header, entry, name, value))
            return false;
    return true;
}

static void write_preface(FILE *out, const json_t *log) {
    comment(out, "gputune's winners for the run of %s at %s.", field_text(log, "program"), field_text(log, "started"));
    comment(out, "Each was validated for the shape that is named with it, and for no other.");
    comment(out, "Use a line in place of the macro's definition, or copy its value to the constant or variable.");
    comment(out, "Move a directive's block(), grid() and shared() into the launch before you remove it.");
}

bool export_defines(FILE *out, const void *context) {
    const struct export_choice *choice = context;
    struct header header = {out, json_object(), json_object(), json_object(), false};
    json_t *entry;
    size_t index;
    json_array_foreach (choice->all, index, entry)
        add_votes(header.all, entry);
    json_array_foreach (choice->chosen, index, entry)
        if (is_tuned(entry))
            add_votes(header.tuned, entry);
    bool is_whole = json_object_size(header.tuned) || command_fail(false, "nothing was tuned; gputune log says why");
    write_preface(out, choice->log);
    json_array_foreach (choice->chosen, index, entry)
        is_whole = is_whole && write_entry(&header, entry);
    if (is_whole && header.has_disagreement)
        export_note("where winners disagree, a macro's name begins with its site's; name one SITE for plain names");
    json_decref(header.tuned);
    json_decref(header.defined);
    json_decref(header.all);
    return is_whole;
}
