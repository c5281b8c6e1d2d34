/* The lines of source that a report shows for a site: where its params and what is computed from them are defined, its
 * directive, and its start. They travel in the program, so comments beside them stay behind. */
#include "analysis/graph.h"

#include <stdlib.h>

enum { MOST_LINES = 40, MOST_LINES_OF_A_PART = 16, LONGEST_LINE = 240 };

/* False if the token is on a line that there is no room for. */
static bool add_token(struct site *site, const struct token *token, size_t most_lines) {
    const struct source *source = token->where.source;
    if (source == site->unit->command_line->source)
        return false;
    size_t begin = source_line_start(source, token->where.begin);
    size_t end = token->where.end < begin + LONGEST_LINE ? token->where.end : begin + LONGEST_LINE;
    VECTOR_EACH (line, site->plan->excerpt) {
        if (line->source == source && line->begin == begin) {
            line->end = end > line->end ? end : line->end;
            return true;
        }
    }
    if (site->plan->excerpt.count >= most_lines)
        return false;
    VECTOR_PUSH(site->arena, site->plan->excerpt, {source, begin, end});
    return true;
}

static size_t room_for_a_part(const struct site *site) {
    size_t most_lines = site->plan->excerpt.count + MOST_LINES_OF_A_PART;
    return most_lines < MOST_LINES ? most_lines : MOST_LINES;
}

static void add_code(struct site *site, struct span span) {
    size_t most_lines = room_for_a_part(site);
    SPAN_EACH (token, span)
        if (!add_token(site, token, most_lines))
            return;
    if (token_is(span.end, ";"))
        add_token(site, span.end, most_lines);
}

static void add_preprocessor_line(struct site *site, const struct token *line) {
    size_t most_lines = room_for_a_part(site);
    for (const struct token *token = line; token < line->partner && add_token(site, token, most_lines);)
        token++;
}

static void add_declaration(struct site *site, const struct declaration *declaration) {
    if (!span_is_empty(declaration->declarator))
        add_code(site, declaration->declarator);
}

static void add_definition(struct site *site, const struct param_target *target) {
    const struct symbol *symbol = target->name->symbol;
    const struct macro *macro = macro_at(symbol, site->place);
    if (target->loop)
        add_preprocessor_line(site, target->loop->line);
    else if (macro)
        add_preprocessor_line(site, macro->line);
    else if (target->local || symbol->globals.count)
        add_declaration(site, target->local ? target->local : symbol->globals.items[0]);
}

static int by_place(const void *left, const void *right) {
    const struct location *first = left, *second = right;
    int order = strcmp(first->source->path, second->source->path);
    return order ? order : (first->begin > second->begin) - (first->begin < second->begin);
}

void excerpt_plan(struct site *site) {
    VECTOR_EACH (line, site->directive->lines)
        add_preprocessor_line(site, *line);
    add_code(site, site->is_function ? (struct span){site->directive->site->span.first, site->span.end} : site->span);
    VECTOR_EACH (target, site->targets)
        add_definition(site, target);
    VECTOR_EACH (node, site->used)
        if ((*node)->kind == NODE_LOCAL && (*node)->is_dependent)
            VECTOR_EACH (declaration, (*node)->declarations)
                add_declaration(site, *declaration);
    qsort(site->plan->excerpt.items, site->plan->excerpt.count, sizeof(struct location), by_place);
}
