/* Feeds a directive's tokens to its grammar, and checks each clause's arguments. */
#include "syntax/directive.h"

#include "directive.tab.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct directive_reader {
    struct unit *unit;
    struct directive *directive;
    struct token *current, *next, *end;
    size_t depth;
    bool in_range;
    unsigned seen_clauses;
};

struct clause {
    const char *name, *example;
    size_t most_arguments; /* 0 for any number */
    bool may_repeat, takes_labels, takes_ranges;
    void (*read)(struct directive_reader *reader, struct token *name, argument_list arguments);
};

struct arena *directive_arena(const struct directive_reader *reader) {
    return reader->unit->arena;
}

void directive_complain(struct directive_reader *reader, struct location where, const char *message) {
    report_error(reader->unit->diagnostics, where, "%s", message);
}

static void read_param(struct directive_reader *reader, struct token *name, argument_list arguments) {
    struct span label = arguments.items[0].label;
    if (!span_is_single(label) || label.first->kind != TOKEN_NAME) {
        directive_complain(reader, span_location(span_is_empty(label) ? token_inside(name->next) : label),
                           "expected a plain name, a colon and values, as in param(TILE: 8, 16, 32)");
        return;
    }
    for (size_t index = 1; index < arguments.count; index++)
        if (!span_is_empty(arguments.items[index].label))
            directive_complain(reader, span_location(arguments.items[index].label),
                               "each param needs a clause of its own, as in param(X: 1, 2) param(Y: 3, 4)");
    VECTOR_EACH (earlier, reader->directive->params)
        if (earlier->name->symbol == label.first->symbol)
            report_error(reader->unit->diagnostics, label.first->where, "param '%s' is given twice",
                         label.first->symbol->text);
    VECTOR_PUSH(reader->unit->arena, reader->directive->params, {label.first, arguments});
}

/* The colon of `[first:count]`, past those of conditional expressions. */
static struct token *section_colon(struct span inside) {
    size_t questions = 0;
    for (struct token *token; (token = span_find(inside, "? :")); inside.first = token->next) {
        if (token_is(token, "?"))
            questions++;
        else if (questions-- == 0)
            return token;
    }
    return NULL;
}

static void read_sections(struct directive_reader *reader, struct token *name, argument_list arguments) {
    VECTOR_EACH (argument, arguments) {
        struct section section = {.is_scratch = token_is(name, "scratch"), .pointer = argument->value};
        struct token *close = argument->value.end->previous;
        struct token *colon = token_is(close, "]") ? section_colon(token_inside(close->partner)) : NULL;
        if (colon) {
            section.pointer.end = close->partner;
            section.first = (struct span){close->partner->next, colon};
            section.count = (struct span){colon->next, close};
        }
        if (span_is_empty(section.pointer))
            directive_complain(reader, span_location(argument->value), "a section needs a pointer, as in c[0:n]");
        VECTOR_PUSH(reader->unit->arena, reader->directive->sections, section);
    }
}

static void read_bound(struct directive_reader *reader, struct span value, double *bound) {
    char *rest = NULL;
    double number = strtod(value.first->symbol->text, &rest);
    if (*bound >= 0)
        directive_complain(reader, span_location(value), "this bound is given twice");
    else if (!span_is_single(value) || value.first->kind != TOKEN_NUMBER || rest[strspn(rest, "fF")] || isinf(number))
        directive_complain(reader, span_location(value),
                           "a tolerance is a plain number that is not negative, or 'exact'");
    *bound = number;
}

static void read_tolerance(struct directive_reader *reader, struct token *name, argument_list arguments) {
    struct tolerance *tolerance = &reader->directive->tolerance;
    tolerance->is_exact = span_is_single(token_inside(name->next)) && token_is(name->next->next, "exact");
    if (tolerance->is_exact)
        return;
    VECTOR_EACH (argument, arguments) {
        struct span label = argument->label;
        if (!span_is_empty(label) && !(span_is_single(label) && token_among(label.first, "abs rel")))
            directive_complain(reader, span_location(label), "expected 'abs' or 'rel'");
        else
            read_bound(reader, argument->value,
                       token_is(label.first, "abs") ? &tolerance->absolute : &tolerance->relative);
    }
}

static void read_reference(struct directive_reader *reader, struct token *name, argument_list arguments) {
    struct span call = reader->directive->reference = arguments.items[0].value;
    struct token *close = call.end->previous;
    if (!token_is(close, ")") || close->partner == call.first)
        directive_complain(reader, span_location(token_inside(name->next)),
                           "expected a call, as in reference(add_cpu(a, b, c, n))");
}

static void read_name(struct directive_reader *reader, struct token *name, argument_list arguments) {
    struct span value = reader->directive->name = arguments.items[0].value;
    if (!span_is_single(value) || value.first->kind > TOKEN_KEYWORD)
        directive_complain(reader, span_location(token_inside(name->next)), "a site's name is one identifier");
}

static void read_override(struct directive_reader *reader, struct token *name, argument_list arguments) {
    (void)arguments;
    enum geometry part = token_is(name, "grid")    ? GEOMETRY_GRID
                         : token_is(name, "block") ? GEOMETRY_BLOCK
                                                   : GEOMETRY_SHARED;
    reader->directive->overrides[part] = token_inside(name->next);
}

static void read_requirement(struct directive_reader *reader, struct token *name, argument_list arguments) {
    (void)name;
    VECTOR_PUSH(reader->unit->arena, reader->directive->requirements, arguments.items[0].value);
}

static void read_keys(struct directive_reader *reader, struct token *name, argument_list arguments) {
    reader->directive->key_clause = name;
    VECTOR_EACH (argument, arguments)
        VECTOR_PUSH(reader->unit->arena, reader->directive->keys, argument->value);
}

static void read_metric(struct directive_reader *reader, struct token *name, argument_list arguments) {
    (void)name;
    reader->directive->metric = arguments.items[0].value;
}

static void read_unroll(struct directive_reader *reader, struct token *name, argument_list arguments) {
    reader->directive->unroll_clause = name;
    reader->directive->unroll_counts = arguments;
}

static const struct clause clauses[] = {
    {"block", "block(16, 16)", .most_arguments = 3, .read = read_override},
    {"grid", "grid(ceil_div(n, BLOCK))", .most_arguments = 3, .read = read_override},
    {"key", "key(mode)", .may_repeat = true, .read = read_keys},
    {"minimize", "minimize(time)", .most_arguments = 1, .read = read_metric},
    {"name", "name(forward_pass)", .most_arguments = 1, .read = read_name},
    {"out", "out(c[0:n])", .may_repeat = true, .read = read_sections},
    {"param", "param(TILE: 8, 16, 32)", .may_repeat = true, .takes_labels = true, .takes_ranges = true,
     .read = read_param},
    {"reference", "reference(add_cpu(a, b, c, n))", .most_arguments = 1, .read = read_reference},
    {"require", "require(n % TILE == 0)", .most_arguments = 1, .may_repeat = true, .read = read_requirement},
    {"scratch", "scratch(partial_sums)", .may_repeat = true, .read = read_sections},
    {"shared", "shared(BLOCK * sizeof(float))", .most_arguments = 1, .read = read_override},
    {"tolerance", "tolerance(abs: 1e-6, rel: 1e-3)", .most_arguments = 2, .takes_labels = true, .read = read_tolerance},
    {"unroll", "unroll(1, 2, 4)", .takes_ranges = true, .read = read_unroll},
};
enum { CLAUSE_COUNT = sizeof clauses / sizeof *clauses };

static const struct clause *find_clause(const struct token *name) {
    for (size_t index = 0; index < CLAUSE_COUNT; index++)
        if (token_is(name, clauses[index].name))
            return &clauses[index];
    return NULL;
}

static void report_unknown_clause(struct directive_reader *reader, const struct token *name) {
    struct suggestion suggestion = {.wanted = name->symbol->text};
    for (size_t index = 0; index < CLAUSE_COUNT; index++)
        suggestion_offer(&suggestion, clauses[index].name);
    if (suggestion.best)
        report_error(reader->unit->diagnostics, name->where, "unknown clause '%s'; did you mean '%s'?",
                     suggestion.wanted, suggestion.best);
    else
        report_error(reader->unit->diagnostics, name->where, "unknown clause '%s'", suggestion.wanted);
}

static const char *argument_fault(const struct clause *clause, const struct argument *argument, size_t index) {
    if (clause->most_arguments && index == clause->most_arguments)
        return "too many arguments";
    if (!clause->takes_labels && !span_is_empty(argument->label))
        return "a colon is out of place";
    return !clause->takes_ranges && !span_is_empty(argument->last) ? "a range is out of place" : NULL;
}

void directive_add_clause(struct directive_reader *reader, struct token *name, argument_list arguments) {
    const struct clause *clause = find_clause(name);
    if (!clause) {
        report_unknown_clause(reader, name);
        return;
    }
    unsigned bit = 1U << (clause - clauses);
    if (!clause->may_repeat && reader->seen_clauses & bit)
        report_error(reader->unit->diagnostics, name->where, "'%s' is given twice", clause->name);
    reader->seen_clauses |= bit;
    for (size_t index = 0; index < arguments.count; index++) {
        const char *fault = argument_fault(clause, &arguments.items[index], index);
        if (fault) {
            report_error(reader->unit->diagnostics, span_location(arguments.items[index].value),
                         "%s in '%s', which is written as in %s", fault, clause->name, clause->example);
            return;
        }
    }
    clause->read(reader, name, arguments);
}

static int classify(struct directive_reader *reader, const struct token *token) {
    if (token_among(token, "( ) [ ] { } , : ?"))
        return token->symbol->text[0];
    if (reader->depth == 0)
        return token->kind <= TOKEN_KEYWORD ? DIRECTIVE_CLAUSE : DIRECTIVE_ATOM;
    if (token_is(token, ".."))
        return DIRECTIVE_DOTS;
    bool follows_operand = token->previous->kind != TOKEN_PUNCTUATION || token_closes(token->previous);
    return reader->in_range && follows_operand && token_is(token, "by") ? DIRECTIVE_BY : DIRECTIVE_ATOM;
}

int directive_grammar_lex(DIRECTIVE_GRAMMAR_STYPE *value, struct directive_reader *reader) {
    struct token *token = reader->current = reader->next;
    if (token == reader->end)
        return DIRECTIVE_END;
    /* Template arguments are one atom, so that their commas do not separate a clause's arguments. */
    reader->next = token_is(token, "<") ? token_skip_operand(token, reader->end) : token->next;
    value->DIRECTIVE_ATOM = (struct span){token, reader->next};
    int kind = classify(reader, token);
    reader->depth += token_opens(token) - (reader->depth && token_closes(token));
    if (reader->depth <= 1 && (kind == DIRECTIVE_DOTS || kind == DIRECTIVE_BY || kind == ','))
        reader->in_range = kind == DIRECTIVE_DOTS;
    return kind;
}

void directive_grammar_error(struct directive_reader *reader, const char *message) {
    static const char prefix[] = "syntax error, ";
    const struct token *token = reader->current;
    if (reader->depth == 0 && token->previous->kind == TOKEN_NAME && !token_is(token->previous, "gputune") &&
        !find_clause(token->previous))
        report_unknown_clause(reader, token->previous);
    else
        directive_complain(reader, token->where, message + (string_starts_with(message, prefix) ? strlen(prefix) : 0));
}

static bool brackets_are_sound(struct unit *unit, struct span line) {
    size_t depth = 0;
    SPAN_EACH (token, line) {
        if (token_opens(token) && !token->partner) {
            report_error(unit->diagnostics, token->where,
                         "this '%s' is never closed; end a line with '\\' to continue it", token->symbol->text);
            return false;
        }
        depth += token_opens(token) - (depth && token_closes(token));
        if (depth > DEEPEST_NESTING) {
            report_error(unit->diagnostics, token->where, "brackets nest more than %d deep", DEEPEST_NESTING);
            return false;
        }
    }
    return true;
}

struct directive *directive_parse(struct unit *unit, struct statement *first_line) {
    struct directive *directive = ARENA_NEW(unit->arena, struct directive);
    struct directive_reader reader = {.unit = unit, .directive = directive};
    size_t earlier_errors = unit->diagnostics->error_count;
    directive->tolerance = (struct tolerance){.absolute = -1, .relative = -1};
    for (directive->site = first_line; directive->site->kind == STATEMENT_DIRECTIVE;
         directive->site = directive->site->body) {
        struct token *line = directive->site->span.first;
        VECTOR_PUSH(unit->arena, directive->lines, line);
        reader.next = line_operands(line).first->next;
        reader.end = line->partner;
        reader.depth = 0;
        if (brackets_are_sound(unit, line_operands(line)))
            directive_grammar_parse(&reader);
    }
    return unit->diagnostics->error_count == earlier_errors ? directive : NULL;
}
