#include "analysis/sightings.h"

#include <string.h>

struct survey {
    struct unit *unit;
    sighting_list sightings;
};

struct surroundings {
    struct statement *whole; /* the nearest statement that stands in braces, if the present one is in parentheses */
    struct statement *holder;
};

static void walk(struct survey *survey, statement_list statements, struct surroundings around);

static struct token *find_chevrons(struct span span) {
    for (struct token *token = span.first; token != span.end; token = token_skip(token))
        if (token_begins_chevrons(token) && !token_is(token->previous, "operator"))
            return token;
    return NULL;
}

/* One from a library's header is known only by its spelling. */
static bool may_be_macro(const struct token *name) {
    return name->kind == TOKEN_NAME &&
           (name->symbol->macros.count || (!name->symbol->globals.count && token_is_spelt_like_macro(name)));
}

static void walk_groups(struct survey *survey, struct statement *statement, struct surroundings around) {
    VECTOR_EACH (group, statement->groups) {
        const struct token *open = (*group)->open;
        struct surroundings inside = {around.whole ? around.whole : statement, around.holder};
        if (token_is(open, "{"))
            inside.whole = NULL;
        else if (!inside.holder && may_be_macro(open->previous))
            inside.holder = inside.whole;
        walk(survey, (*group)->statements, inside);
    }
}

/* A directive above a macro call is meant for the launch in its argument, if there is just one. */
static void hand_down(struct survey *survey, size_t index) {
    struct sighting *outer = &survey->sightings.items[index], *inner = outer + 1;
    if (!outer->first_line || outer->chevrons || survey->sightings.count != index + 2 || !inner->chevrons ||
        inner->holder != outer->statement || inner->first_line || !token_is(outer->statement->span.end->previous, ")"))
        return;
    inner->first_line = outer->first_line;
    *outer = *inner;
    survey->sightings.count--;
}

static void visit(struct survey *survey, struct statement *statement, struct statement *first_line,
                  struct surroundings around) {
    struct token *chevrons = statement->kind == STATEMENT_PHRASE ? find_chevrons(statement->span) : NULL;
    size_t index = survey->sightings.count;
    if (first_line || chevrons)
        VECTOR_PUSH(survey->unit->arena, survey->sightings,
                    {statement, first_line, NULL, chevrons, around.holder ? around.holder : around.whole});
    walk_groups(survey, statement, around);
    if (first_line)
        hand_down(survey, index);
}

static void walk(struct survey *survey, statement_list statements, struct surroundings around) {
    VECTOR_EACH (element, statements) {
        struct statement *first_line = NULL;
        for (struct statement *statement = *element; statement; statement = statement->body) {
            if (statement->kind == STATEMENT_DIRECTIVE) {
                first_line = first_line ? first_line : statement;
            } else {
                visit(survey, statement, first_line, around);
                first_line = NULL;
            }
        }
    }
}

sighting_list sightings_find(struct unit *unit, statement_list statements) {
    struct survey survey = {.unit = unit};
    walk(&survey, statements, (struct surroundings){0});
    VECTOR_EACH (sighting, survey.sightings) {
        sighting->directive = sighting->first_line ? directive_parse(unit, sighting->first_line) : NULL;
        if (sighting->directive)
            sighting->directive->site = sighting->statement;
    }
    return survey.sightings;
}

static bool opens_arguments(const struct token *token, const struct token *chevrons) {
    const struct token *before = token;
    for (int count = 0; count < 3; count++) {
        before = before->previous;
        if (!token_is(before, ">") || before->order <= chevrons->order)
            return false;
    }
    return token_is(token, "(");
}

struct span sighting_launch(struct arena *arena, const struct sighting *launch) {
    struct span whole = launch->statement->span;
    span_list before = span_split_expressions(arena, (struct span){whole.first, launch->chevrons});
    for (struct token *token = launch->chevrons; before.count && token != whole.end; token = token_skip(token)) {
        struct token *end = token_skip(token);
        if (opens_arguments(token, launch->chevrons) && (end == whole.end || (launch->holder && token_is(end, ","))))
            return (struct span){launch->holder ? before.items[before.count - 1].first : whole.first, end};
    }
    return (struct span){0};
}

void directive_line_rebase(struct token *line, const struct token *place) {
    for (struct token *token = line + 1; token <= line->partner; token++) {
        token->scope = place->scope;
        token->order = place->order;
    }
}

static struct token *copy_line(struct arena *arena, const struct token *line, struct branch *branch) {
    size_t count = (size_t)(line->partner - line) + 1;
    struct token *copy = memcpy(arena_allocate(arena, count * sizeof *copy), line, count * sizeof *copy);
    for (struct token *token = copy; token < copy + count; token++) {
        token->branch = branch;
        token->partner = token->partner ? copy + (token->partner - line) : NULL;
        if (token != copy) {
            token->previous = token - 1;
            token->next = token->next ? token + 1 : NULL;
        }
    }
    return copy;
}

struct directive *directive_inherit(struct unit *unit, const struct directive *of_kernel,
                                    const struct sighting *launch) {
    struct statement *first_line = launch->first_line ? launch->first_line : launch->statement;
    const struct token *place = launch->holder ? launch->holder->span.first : launch->statement->span.first;
    struct branch *branch = first_line->span.first->branch;
    for (size_t index = of_kernel->lines.count; index--;) {
        struct statement *line = ARENA_NEW(unit->arena, struct statement);
        struct token *copy = copy_line(unit->arena, of_kernel->lines.items[index], branch);
        directive_line_rebase(copy, place);
        *line = (struct statement){.kind = STATEMENT_DIRECTIVE, .span = {copy, copy->next}, .body = first_line};
        first_line = line;
    }
    struct directive *directive = directive_parse(unit, first_line);
    if (directive)
        directive->site = launch->statement;
    return directive;
}
