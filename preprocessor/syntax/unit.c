/* Reads the files of a translation unit, links their tokens, and records macros, conditionals and includes. */
#include "syntax/unit.h"

#include "base/files.h"
#include "syntax/branches.h"
#include "syntax/condition.h"
#include "syntax/pragma.h"
#include <string.h>

struct loader {
    struct unit *unit;
    const struct unit_options *options;
    struct table files_by_path;
    struct token *last_code;
    struct branch *branch;
    unsigned order;
    size_t nesting; /* of includes and conditionals together */
};

static void load_file(struct loader *loader, struct file *file);

struct span line_operands(struct token *line) {
    return (struct span){line + 1 == line->partner ? line->partner : line + 2, line->partner};
}

bool branch_encloses(const struct branch *outer, const struct branch *inner) {
    return !outer || inner == outer ||
           (inner && outer->line->order < inner->line->order && inner->line->order <= outer->last_order);
}

static void place(struct loader *loader, struct token *token) {
    token->order = ++loader->order;
    token->branch = loader->branch;
}

static void link_code(struct loader *loader, struct token *token) {
    *(loader->branch ? &loader->branch->own_surplus : &loader->unit->own_surplus) +=
        token_opens(token) - token_closes(token);
    token->previous = loader->last_code;
    loader->last_code->next = token;
    loader->last_code = token;
}

/* Links the line's tokens and pairs its brackets, using the partners of open ones as a stack. */
static void link_line(struct loader *loader, struct token *line) {
    struct token *token = line, *open = NULL;
    do {
        token++;
        place(loader, token);
        token->previous = token - 1;
        token->next = token->kind == TOKEN_END ? NULL : token + 1;
        if (token_opens(token)) {
            token->partner = open;
            open = token;
        } else if (token_closes(token) && open) {
            token->partner = open;
            open = open->partner;
            token->partner->partner = token;
        }
    } while (token->kind != TOKEN_END);
    while (open) {
        struct token *unclosed = open;
        open = open->partner;
        unclosed->partner = NULL;
    }
    line->partner = token;
}

/* 1 or 0 where the condition has that value in every nvcc pass; otherwise -1. */
static int plain_truth(struct token *line) {
    struct span condition = line_operands(line);
    if (token_is(line + 1, "else"))
        return 1;
    if (!span_is_single(condition))
        return -1;
    if (token_among(condition.first, "__cplusplus __CUDACC__ __NVCC__ __GPUTUNE__"))
        return !token_is(line + 1, "ifndef");
    if (token_among(condition.first, "0 false"))
        return 0;
    return token_among(condition.first, "1 true") ? 1 : -1;
}

static void open_branch(struct loader *loader, struct conditional *conditional, struct token *line) {
    struct branch *branch = ARENA_NEW(loader->unit->arena, struct branch), *parent = conditional->parent;
    int truth = plain_truth(line);
    branch->conditional = conditional;
    branch->line = line;
    if (truth < 0 && loader->options->follows_guesses)
        truth = condition_guess(branch);
    branch->is_dead = (parent && parent->is_dead) || conditional->is_settled || truth == 0;
    branch->is_guessed = loader->options->follows_guesses && !branch->is_dead;
    SPAN_EACH (operand, line_operands(line))
        operand->symbol->is_in_condition = true;
    conditional->is_settled |= truth == 1;
    VECTOR_PUSH(loader->unit->arena, conditional->branches, branch);
    loader->branch = branch;
}

static bool enter_level(struct loader *loader, const struct token *line) {
    if (loader->nesting++ == DEEPEST_NESTING)
        report_error(loader->unit->diagnostics, line->where, "includes and conditionals nest more than %d deep",
                     DEEPEST_NESTING);
    return loader->nesting <= DEEPEST_NESTING;
}

static void read_conditional(struct loader *loader, struct token *line) {
    if (token_among(line + 1, "if ifdef ifndef")) {
        struct conditional *conditional = ARENA_NEW(loader->unit->arena, struct conditional);
        conditional->parent = loader->branch;
        VECTOR_PUSH(loader->unit->arena, loader->unit->conditionals, conditional);
        enter_level(loader, line);
        open_branch(loader, conditional, line);
    } else if (!loader->branch || loader->branch->line->where.source != line->where.source) {
        report_error(loader->unit->diagnostics, line[1].where, "#%s without #if", line[1].symbol->text);
    } else if (token_is(line + 1, "endif")) {
        loader->branch->last_order = line->order - 1;
        loader->branch->conditional->last_line = line;
        loader->branch = loader->branch->conditional->parent;
        loader->nesting--;
    } else {
        loader->branch->last_order = line->order - 1;
        open_branch(loader, loader->branch->conditional, line);
    }
}

static void read_macro(struct loader *loader, struct token *line) {
    struct token *name = line + 2;
    if (name->kind > TOKEN_KEYWORD)
        return;
    struct macro *macro = ARENA_NEW(loader->unit->arena, struct macro);
    *macro = (struct macro){.unit = loader->unit, .line = line, .name = name, .body = {name + 1, line->partner}};
    macro->is_undefinition = token_is(line + 1, "undef");
    if (token_is(name + 1, "(") && name[1].where.begin == name->where.end && name[1].partner) {
        macro->takes_arguments = true;
        macro->parameters = token_inside(name + 1);
        macro->body.first = token_skip(name + 1);
    }
    VECTOR_PUSH(loader->unit->arena, name->symbol->macros, macro);
}

/* One name for a file however it is reached; null if there is no such file. */
static const char *identity_of(const struct loader *loader, const char *path) {
    return loader->options->headers ? path : path_real(loader->unit->arena, path);
}

static struct source *read_header(const struct loader *loader, const char *path) {
    if (loader->options->headers)
        return table_find(loader->options->headers, path, strlen(path));
    size_t length = 0;
    const char *text = file_read(loader->unit->arena, path, &length);
    return text ? source_create(loader->unit->arena, path, text, length) : NULL;
}

static struct file *add_file(struct loader *loader, struct source *source) {
    struct file *file = ARENA_NEW(loader->unit->arena, struct file);
    *file = (struct file){source, scan_source(loader->unit->symbols, source)};
    VECTOR_PUSH(loader->unit->arena, loader->unit->files, file);
    const char *real = identity_of(loader, source->path);
    if (real)
        *table_slot(&loader->files_by_path, real, strlen(real)) = file;
    return file;
}

/* A header is read where it is first included. */
static struct file *open_header(struct loader *loader, const char *path) {
    const char *real = identity_of(loader, path);
    if (!real)
        return NULL;
    struct file *file = table_find(&loader->files_by_path, real, strlen(real));
    struct source *source = file ? NULL : read_header(loader, path);
    if (source) {
        file = add_file(loader, source);
        load_file(loader, file);
    }
    return file;
}

/* Null for a system header. `own_folder` is searched first, unless it is null. */
static struct file *find_header(struct loader *loader, const char *name, const char *own_folder) {
    struct arena *arena = loader->unit->arena;
    if (name[0] == '/')
        return open_header(loader, name);
    struct file *file = own_folder ? open_header(loader, arena_format(arena, "%s%s", own_folder, name)) : NULL;
    VECTOR_EACH (folder, loader->options->include_folders)
        if (!file)
            file = open_header(loader, arena_format(arena, "%s/%s", *folder, name));
    return file;
}

static void read_include(struct loader *loader, struct file *from, struct token *line) {
    struct arena *arena = loader->unit->arena;
    struct span operands = line_operands(line);
    if (span_is_empty(operands))
        return;
    struct location where = span_location(operands);
    const char *text = where.source->text + where.begin;
    size_t length = where.end - where.begin;
    if (length < 3 || (text[0] != '"' && text[0] != '<')) {
        loader->unit->has_computed_include = true;
        return;
    }
    const char *own_folder = text[0] == '"' ? path_folder(arena, from->source->path) : NULL;
    if (enter_level(loader, line)) {
        const char *name = arena_copy_text(arena, text + 1, length - 2);
        struct file *file = find_header(loader, name, own_folder);
        if (file)
            VECTOR_PUSH(arena, loader->unit->inclusions, {from, file, where});
        else
            VECTOR_PUSH(arena, loader->unit->unfound_includes, name);
    }
    loader->nesting--;
}

static void read_pragma(struct loader *loader, struct token *line) {
    if (pragma_is_directive(line)) {
        loader->unit->directive_count++;
        line->kind = TOKEN_DIRECTIVE;
        link_code(loader, line);
        return;
    }
    pragma_refuse_near_miss(loader->unit, line, loader->last_code->kind == TOKEN_DIRECTIVE);
    if (line[2].kind == TOKEN_NAME)
        line[2].kind = TOKEN_KEYWORD;
}

static void read_line(struct loader *loader, struct file *file, struct token *line) {
    link_line(loader, line);
    if (line + 1 == line->partner)
        return;
    line[1].kind = TOKEN_KEYWORD;
    if (token_among(line + 1, "if ifdef ifndef elif elifdef elifndef else endif"))
        read_conditional(loader, line);
    else if (loader->branch && loader->branch->is_dead)
        return;
    else if (token_among(line + 1, "define undef"))
        read_macro(loader, line);
    else if (token_is(line + 1, "include"))
        read_include(loader, file, line);
    else if (token_is(line + 1, "pragma"))
        read_pragma(loader, line);
    else if (token_is(line + 1, "line") && line[2].kind == TOKEN_NUMBER)
        VECTOR_PUSH(loader->unit->arena, loader->unit->renumberings, line);
}

static struct token *last_token(const struct file *file) {
    return &file->tokens.items[file->tokens.count - 1];
}

/* A comment or raw string that takes the rest of the file is the cause of whatever else seems wrong there. */
static bool ends_inside_something(struct unit *unit, const struct file *file) {
    const struct token *token = last_token(file);
    while (token != file->tokens.items && token->kind == TOKEN_END)
        token--;
    bool is_open = token->symbol->is_unterminated &&
                   (token_is(token, "/*") || token->symbol->text[strcspn(token->symbol->text, "R\"'")] == 'R');
    if (is_open)
        report_error(unit->diagnostics, token->where, "this %s is never closed", token_unterminated_kind(token));
    return is_open;
}

static void load_file(struct loader *loader, struct file *file) {
    struct branch *outer = loader->branch;
    for (struct token *token = file->tokens.items; token->kind != TOKEN_END; token++) {
        place(loader, token);
        if (token->kind == TOKEN_LINE_START) {
            read_line(loader, file, token);
            token = token->partner;
        } else if (!loader->branch || !loader->branch->is_dead) {
            link_code(loader, token);
        }
    }
    if (!ends_inside_something(loader->unit, file) && loader->branch != outer)
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a file cannot close a branch that it did not open
        report_error(loader->unit->diagnostics, loader->branch->line->where, "this conditional has no #endif");
    loader->branch = outer;
    pragma_refuse_operators(loader->unit, file);
}

struct unit *unit_load(struct arena *arena, struct diagnostics *diagnostics, struct source *source,
                       const struct unit_options *options) {
    struct unit *unit = ARENA_NEW(arena, struct unit);
    *unit = (struct unit){.arena = arena,
                          .diagnostics = diagnostics,
                          .symbols = symbols_create(arena),
                          .system_folders = options->system_folders,
                          .word_lists = {.arena = arena},
                          .mentions = {.arena = arena}};
    struct loader loader = {.unit = unit, .options = options, .files_by_path = {.arena = arena}};
    const char *definitions = options->definitions ? options->definitions : "";
    unit->command_line = add_file(&loader, source_create(arena, "<command line>", definitions, strlen(definitions)));
    unit->main = add_file(&loader, source);

    /* The ends of these two files serve as the stream's sentinels. */
    loader.last_code = last_token(unit->command_line);
    load_file(&loader, unit->command_line);
    VECTOR_EACH (name, options->forced_includes)
        VECTOR_PUSH(arena, unit->forced_includes, {*name, find_header(&loader, *name, "")});
    load_file(&loader, unit->main);
    place(&loader, last_token(unit->main));
    link_code(&loader, last_token(unit->main));
    unit->has_computed_include |= symbols_intern(unit->symbols, "__has_include", 13)->use_count > 0;
    unit->code = (struct span){last_token(unit->command_line)->next, last_token(unit->main)};
    branches_choose(unit);
    return unit;
}
