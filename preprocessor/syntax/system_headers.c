#include "syntax/system_headers.h"

#include "base/files.h"

#include <string.h>

struct reader {
    struct arena *arena;
    string_list folders, paths;
    struct table seen;
    struct text digests;
    string_list device_variables;
};

static bool add_path(struct reader *reader, const char *folder, const char *name) {
    const char *path = path_real(reader->arena, arena_format(reader->arena, "%s/%s", folder, name));
    void **slot = path ? table_slot(&reader->seen, path, strlen(path)) : NULL;
    if (slot && !*slot) {
        *slot = reader;
        VECTOR_PUSH(reader->arena, reader->paths, path);
    }
    return path;
}

static void add_include(struct reader *reader, const char *name, const char *own_folder) {
    bool is_found = own_folder && add_path(reader, own_folder, name);
    VECTOR_EACH (folder, reader->folders)
        is_found = is_found || add_path(reader, *folder, name);
}

static void read_include(struct reader *reader, const struct token *operand, const char *path) {
    const char *text = operand->where.source->text + operand->where.begin;
    if (*text == '"' || *text == '<')
        add_include(reader, arena_copy_text(reader->arena, text + 1, strcspn(text + 1, "\">\n")),
                    *text == '"' ? path_folder(reader->arena, path) : NULL);
}

/* Takes each name before a ';', ',', '[', '=' or '{', and stops at anything that begins a function. */
static void read_variables(struct reader *reader, const struct token *token) {
    for (; token->kind != TOKEN_END && !token_among(token, "( ; { ="); token++)
        if (token->kind == TOKEN_NAME && token_among(token + 1, "; , [ = {"))
            VECTOR_PUSH(reader->arena, reader->device_variables,
                        arena_format(reader->arena, "%s", token->symbol->text));
}

/* A library may have millions of tokens, so each file's are freed at once. */
static void read_header(struct reader *reader, const char *path) {
    struct arena *scratch = arena_create();
    size_t length = 0;
    const char *text = file_read(scratch, path, &length);
    token_array tokens = scan_source(symbols_create(scratch), source_create(scratch, path, text ? text : "", length));
    text_add(&reader->digests, string_digest(scratch, text, length));
    VECTOR_EACH (token, tokens) {
        if (token->kind == TOKEN_LINE_START && token_is(token + 1, "include"))
            read_include(reader, token + 2, path);
        else if (token_among(token, "__constant__ __managed__ __device__"))
            read_variables(reader, token);
    }
    arena_destroy(scratch);
}

/* Build systems pass the toolkit's own folders this way too, and its version stands for those. */
static bool is_toolkit_folder(struct arena *arena, const char *folder) {
    return path_real(arena, arena_format(arena, "%s/cuda_runtime.h", folder)) ||
           string_ends_with(folder, "/include/cccl");
}

struct system_headers system_headers_read(const struct unit *unit) {
    struct arena *arena = unit->arena;
    struct reader reader = {.arena = arena, .seen = {.arena = arena}, .digests = {.arena = arena}};
    VECTOR_EACH (folder, unit->system_folders)
        if (!is_toolkit_folder(arena, *folder))
            VECTOR_PUSH(arena, reader.folders, *folder);
    VECTOR_EACH (name, unit->unfound_includes)
        add_include(&reader, *name, NULL);
    for (size_t index = 0; index < reader.paths.count; index++)
        read_header(&reader, reader.paths.items[index]);
    const char *digest =
        reader.paths.count ? string_digest(arena, text_string(&reader.digests), reader.digests.length) : "";
    return (struct system_headers){digest, reader.device_variables};
}
