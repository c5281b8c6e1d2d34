#include "driver/blame.h"

#include "base/files.h"
#include "driver/cache.h"
#include "emit/render.h"
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { LONGEST_DETAIL = 240 };

/* An error's line, and the indented lines after it, which say what was being instantiated. */
struct compiler_error {
    const char *summary, *whole;
};
typedef VECTOR(struct compiler_error) error_list;

static const char *after_line(const char *text) {
    text += strcspn(text, "\n");
    return text + (*text == '\n');
}

/* As in `a.cu(3): error: text`, `a.cu:3:1: error: text` and `ptxas error   : text`. */
static const char *error_summary(struct arena *arena, const char *line) {
    const char *copy = arena_copy_text(arena, line, strcspn(line, "\n"));
    const char *word = strstr(copy, ": error");
    if (!word && (string_starts_with(copy, "ptxas") || string_starts_with(copy, "nvlink")))
        word = strstr(copy, " error ");
    const char *colon = word && copy[0] != ' ' ? strchr(word + 1, ':') : NULL;
    return colon ? colon + 1 + strspn(colon + 1, " ") : NULL;
}

static error_list find_errors(struct arena *arena, const char *messages) {
    error_list errors = {0};
    for (const char *line = messages, *end; *line; line = end) {
        const char *summary = error_summary(arena, line);
        for (end = after_line(line); summary && *end == ' ';)
            end = after_line(end);
        if (summary)
            VECTOR_PUSH(arena, errors, {summary, arena_copy_text(arena, line, (size_t)(end - line))});
    }
    return errors;
}

static const char *detail_of(struct arena *arena, const char *summary, const char *suffix) {
    struct text detail = {.arena = arena};
    for (const char *at; *suffix && (at = strstr(summary, suffix)); summary = at + strlen(suffix))
        text_append(&detail, summary, (size_t)(at - summary));
    text_add(&detail, summary);
    /* A kernel's mangled name says nothing that the log does not. */
    const char *text = text_string(&detail), *rest = strstr(text, "' uses ");
    return arena_format(arena, "%s%.*s", rest ? "the kernel" : "", LONGEST_DETAIL, rest ? rest + 1 : text);
}

const char *blame_first_error(struct arena *arena, const char *messages) {
    error_list errors = find_errors(arena, messages);
    return errors.count ? detail_of(arena, errors.items[0].summary, "") : "nvcc failed without an error message";
}

size_t blame_from_messages(struct arena *arena, struct plan *plan, const char *messages) {
    error_list errors = find_errors(arena, messages);
    size_t count = 0;
    VECTOR_EACH (site, plan->sites) {
        VECTOR_EACH (combination, site->combinations) {
            const char *tag =
                render_tag(arena, (size_t)(site - plan->sites.items), (size_t)(combination - site->combinations.items));
            const char *clone = arena_format(arena, "%s%s", site->kernel, combination->suffix);
            VECTOR_EACH (error, errors) {
                if (combination_is_built(combination) && (strstr(error->whole, tag) || strstr(error->whole, clone))) {
                    combination->compile_error = detail_of(arena, error->summary, combination->suffix);
                    if (string_starts_with(error->whole, tag))
                        combination->error_line = strtoul(error->whole + strlen(tag) + 1, NULL, 10);
                    count++;
                }
            }
        }
    }
    return count;
}

static const char *memory_folder(struct arena *arena) {
    return cache_path(arena, "compile");
}

static const char *memory_path(struct arena *arena, const struct plan *plan, const struct plan_site *site,
                               const struct plan_combination *combination, const char *nvcc) {
    struct stat compiler = {0};
    stat(nvcc, &compiler);
    const char *key =
        arena_format(arena, "%s %s %s %s %s %lld %lld", plan->unit_key, site->code_key, site->clauses_key,
                     combination->suffix, nvcc, (long long)compiler.st_size, (long long)compiler.st_mtime);
    return arena_format(arena, "%s/%s", memory_folder(arena), string_digest(arena, key, strlen(key)));
}

void blame_recall(struct arena *arena, struct plan *plan, const char *nvcc) {
    if (!memory_folder(arena))
        return;
    VECTOR_EACH (site, plan->sites)
        VECTOR_EACH (combination, site->combinations)
            if (combination_is_built(combination))
                combination->compile_error = file_read(arena, memory_path(arena, plan, site, combination, nvcc), NULL);
}

void blame_remember(struct arena *arena, const struct plan *plan, const char *nvcc) {
    VECTOR_EACH (site, plan->sites)
        VECTOR_EACH (combination, site->combinations)
            if (combination->compile_error && memory_folder(arena) && folder_create(arena, memory_folder(arena)))
                file_write(arena, memory_path(arena, plan, site, combination, nvcc), combination->compile_error,
                           strlen(combination->compile_error));
}
