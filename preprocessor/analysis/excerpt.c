/* The lines of source that a report shows for a site: where its params and what is computed from them are defined, its
 * directive, and its start. They travel in the program, so they are put together from tokens, without comments. */
#include "analysis/graph.h"

#include <stdlib.h>

enum { MOST_LINES = 40, MOST_LINES_OF_A_PART = 16, LONGEST_LINE = 240 };

/* Both are in their file's one array of tokens. */
struct line {
    const struct token *first, *last;
};

struct excerpt {
    struct site *site;
    VECTOR(struct line) lines;
};

static size_t line_of(const struct token *token) {
    return source_line(token->where.source, token->where.begin);
}

static bool share_line(const struct token *token, const struct token *other) {
    return other && token->where.source == other->where.source && line_of(token) == line_of(other);
}

/* False if the token is on a line that there is no room for. */
static bool add_token(struct excerpt *excerpt, const struct token *token, size_t most_lines) {
    if (token->where.source == excerpt->site->unit->command_line->source)
        return false;
    VECTOR_EACH (line, excerpt->lines) {
        if (share_line(token, line->first)) {
            line->first = token < line->first ? token : line->first;
            line->last = token > line->last ? token : line->last;
            return true;
        }
    }
    if (excerpt->lines.count >= most_lines)
        return false;
    VECTOR_PUSH(excerpt->site->arena, excerpt->lines, {token, token});
    return true;
}

static size_t room_for_a_part(const struct excerpt *excerpt) {
    size_t most_lines = excerpt->lines.count + MOST_LINES_OF_A_PART;
    return most_lines < MOST_LINES ? most_lines : MOST_LINES;
}

/* With some of what precedes it on its line, such as a declaration's type. */
static void add_code(struct excerpt *excerpt, struct span span) {
    size_t most_lines = room_for_a_part(excerpt), reach = span.first->where.begin;
    while (share_line(span.first, span.first->previous) && span.first->previous < span.first &&
           reach - span.first->previous->where.begin < LONGEST_LINE / 2)
        span.first = span.first->previous;
    SPAN_EACH (token, span)
        if (!add_token(excerpt, token, most_lines))
            return;
    if (token_is(span.end, ";"))
        add_token(excerpt, span.end, most_lines);
}

static void add_preprocessor_line(struct excerpt *excerpt, const struct token *line) {
    size_t most_lines = room_for_a_part(excerpt);
    for (const struct token *token = line; token < line->partner && add_token(excerpt, token, most_lines);)
        token++;
}

static void add_declaration(struct excerpt *excerpt, const struct declaration *declaration) {
    if (!span_is_empty(declaration->declarator))
        add_code(excerpt, declaration->declarator);
}

static void add_definition(struct excerpt *excerpt, const struct param_target *target) {
    const struct symbol *symbol = target->name->symbol;
    const struct macro *macro = macro_at(symbol, excerpt->site->place);
    if (target->loop)
        add_preprocessor_line(excerpt, target->loop->line);
    else if (macro)
        add_preprocessor_line(excerpt, macro->line);
    else if (target->local || symbol->globals.count)
        add_declaration(excerpt, target->local ? target->local : symbol->globals.items[0]);
}

static int by_place(const void *left, const void *right) {
    struct location first = ((const struct line *)left)->first->where,
                    second = ((const struct line *)right)->first->where;
    int order = strcmp(first.source->path, second.source->path);
    return order ? order : (first.begin > second.begin) - (first.begin < second.begin);
}

static const char *text_of(struct arena *arena, struct line line) {
    const struct source *source = line.first->where.source;
    struct text text = {.arena = arena};
    size_t done = source_line_start(source, line.first->where.begin);
    for (const struct token *token = line.first; token <= line.last && text.length < LONGEST_LINE; token++) {
        size_t gap = token->where.begin - done, blanks = strspn(source->text + done, " \t");
        text_append(&text, source->text + done, blanks < gap ? blanks : gap);
        if (gap && !blanks)
            text_add(&text, " ");
        text_append(&text, source->text + token->where.begin, token->where.end - token->where.begin);
        done = token->where.end;
    }
    size_t length = strcspn(text_string(&text), "\n");
    return arena_copy_text(arena, text_string(&text), length < LONGEST_LINE ? length : LONGEST_LINE);
}

/* The file and line that the compiler would name, which #line can change. */
static struct plan_line line_at(const struct unit *unit, struct location where, const char *text) {
    size_t true_number = source_line(where.source, where.begin);
    struct plan_line line = {where.source->path, true_number, text};
    VECTOR_EACH (renumbering, unit->renumberings) {
        const struct token *mark = *renumbering;
        if (mark->where.source != where.source || mark->where.begin >= where.begin)
            continue;
        line.number = strtoul(mark[2].symbol->text, NULL, 10) + true_number - line_of(mark + 2) - 1;
        const char *name = mark[3].symbol->text;
        if (mark[3].kind == TOKEN_LITERAL && name[0] == '"' && !mark[3].symbol->is_unterminated)
            line.path = arena_copy_text(unit->arena, name + 1, strlen(name) - 2);
    }
    return line;
}

void excerpt_plan(struct site *site) {
    site->plan->place = line_at(site->unit, site->plan->statement, NULL);
    struct excerpt excerpt = {.site = site};
    VECTOR_EACH (line, site->directive->lines)
        add_preprocessor_line(&excerpt, *line);
    add_code(&excerpt,
             site->is_function ? (struct span){site->directive->site->span.first, site->span.end} : site->span);
    VECTOR_EACH (target, site->targets)
        add_definition(&excerpt, target);
    VECTOR_EACH (node, site->used)
        if ((*node)->kind == NODE_LOCAL && (*node)->is_dependent)
            VECTOR_EACH (declaration, (*node)->declarations)
                add_declaration(&excerpt, *declaration);
    if (excerpt.lines.count)
        qsort(excerpt.lines.items, excerpt.lines.count, sizeof *excerpt.lines.items, by_place);
    VECTOR_EACH (line, excerpt.lines)
        VECTOR_PUSH(site->arena, site->plan->excerpt,
                    line_at(site->unit, line->first->where, text_of(site->arena, *line)));
}
