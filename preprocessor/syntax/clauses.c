#include "syntax/clauses.h"

#include "syntax/slips.h"
#include "syntax/test_clauses.h"
#include <math.h>
#include <stdlib.h>

enum { SHORTEST_ABBREVIATION = 3 };

static void complain(struct clause_reader *reader, struct location where, const char *message) {
    report_error(reader->unit->diagnostics, where, "%s", message);
}

/* `first` is the first argument, whose label is not a plain name. */
static void report_param_head(struct clause_reader *reader, struct argument first) {
    const struct token *name = first.value.first, *after = name->next;
    struct location where = after->where;
    const char *fault = "expected ':' after the param's name";
    if (!span_is_empty(first.label)) {
        where = span_location(first.label);
        fault = "a param's name is one identifier, without a type or a qualifier";
    } else if (name->kind != TOKEN_NAME) {
        where = name->where;
        fault = "expected a name and a colon before the values";
    } else if (token_is(after, ")")) {
        fault = "expected a colon and values after the param's name";
    } else if (token_is(after, "=")) {
        fault = "a colon follows the param's name, not '='";
    }
    report_error(reader->unit->diagnostics, where, "%s, as in param(TILE: 8, 16, 32)", fault);
}

static void read_values(struct clause_reader *reader, argument_list values) {
    VECTOR_EACH (value, values)
        if (slip_in_value(reader->unit, *value))
            return;
}

static void read_param(struct clause_reader *reader, struct token *name, argument_list arguments) {
    (void)name;
    struct span label = arguments.items[0].label;
    if (!span_is_single(label) || label.first->kind != TOKEN_NAME) {
        report_param_head(reader, arguments.items[0]);
        return;
    }
    for (size_t index = 1; index < arguments.count; index++)
        if (!span_is_empty(arguments.items[index].label))
            complain(reader, span_location(arguments.items[index].label),
                     "each param needs a clause of its own, as in param(X: 1, 2) param(Y: 3, 4)");
    read_values(reader, arguments);
    void **seen = table_slot(&reader->seen_params, &label.first->symbol, sizeof(void *));
    if (*seen)
        report_error(reader->unit->diagnostics, label.first->where,
                     "param '%s' is given twice; list all its values in one clause", label.first->symbol->text);
    *seen = label.first;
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

static void read_sections(struct clause_reader *reader, struct token *name, argument_list arguments) {
    VECTOR_EACH (argument, arguments) {
        struct section section = {.is_scratch = token_is(name, "scratch"), .pointer = argument->value};
        struct token *close = argument->value.end->previous;
        struct token *colon = token_is(close, "]") ? section_colon(token_inside(close->partner)) : NULL;
        if (colon) {
            section.pointer.end = close->partner;
            section.first = (struct span){close->partner->next, colon};
            section.count = (struct span){colon->next, close};
        }
        struct token *stray = colon ? section_colon(section.count) : NULL;
        if (!stray && token_is(close, "]"))
            stray = span_split_expressions(reader->unit->arena, token_inside(close->partner)).count > 1
                        ? span_find(token_inside(close->partner), ",")
                        : NULL;
        if (span_is_empty(section.pointer))
            complain(reader, span_location(argument->value), "a section needs a pointer, as in c[0:n]");
        else if (stray)
            complain(reader, stray->where, "a section has a first element and a count, as in c[0:n]");
        else if (!slip_in_expression(reader->unit, section.first))
            slip_in_expression(reader->unit, section.count);
        VECTOR_PUSH(reader->unit->arena, reader->directive->sections, section);
    }
}

static void read_bound(struct clause_reader *reader, struct span value, double *bound) {
    char *rest = NULL;
    double number = strtod(value.first->symbol->text, &rest);
    if (token_is(value.first, "exact"))
        complain(reader, span_location(value), "'exact' stands alone, as in tolerance(exact)");
    else if (token_is(value.first->next, "="))
        complain(reader, value.first->next->where,
                 "a colon follows a bound's name, not '=', as in tolerance(abs: 1e-6)");
    else if (*bound >= 0)
        complain(reader, span_location(value),
                 "this bound is given twice; for two, write tolerance(abs: 1e-6, rel: 1e-3)");
    else if (!span_is_single(value) || value.first->kind != TOKEN_NUMBER || rest[strspn(rest, "fF")] || isinf(number))
        complain(reader, span_location(value), "a tolerance is a plain number that is not negative, or 'exact'");
    *bound = number;
}

static void read_tolerance(struct clause_reader *reader, struct token *name, argument_list arguments) {
    struct tolerance *tolerance = &reader->directive->tolerance;
    tolerance->is_exact = span_is_single(token_inside(name->next)) && token_is(name->next->next, "exact");
    if (tolerance->is_exact)
        return;
    VECTOR_EACH (argument, arguments) {
        struct span label = argument->label;
        if (!span_is_empty(label) && !(span_is_single(label) && token_among(label.first, "abs rel")))
            complain(reader, span_location(label), "expected 'abs' or 'rel'");
        else
            read_bound(reader, argument->value,
                       token_is(label.first, "abs") ? &tolerance->absolute : &tolerance->relative);
    }
}

static void read_reference(struct clause_reader *reader, struct token *name, argument_list arguments) {
    struct span call = reader->directive->reference = arguments.items[0].value;
    struct token *close = call.end->previous;
    if (!token_is(close, ")") || close->partner == call.first)
        complain(reader, span_location(token_inside(name->next)),
                 "expected a call, as in reference(add_cpu(a, b, c, n))");
}

static void read_name(struct clause_reader *reader, struct token *name, argument_list arguments) {
    struct span value = reader->directive->name = arguments.items[0].value;
    if (!span_is_single(value) || value.first->kind > TOKEN_KEYWORD)
        complain(reader, span_location(token_inside(name->next)),
                 "a site's name is one identifier, without quotes, as in name(forward_pass)");
}

static void read_override(struct clause_reader *reader, struct token *name, argument_list arguments) {
    (void)arguments;
    enum geometry part = token_is(name, "grid")    ? GEOMETRY_GRID
                         : token_is(name, "block") ? GEOMETRY_BLOCK
                                                   : GEOMETRY_SHARED;
    reader->directive->overrides[part] = token_inside(name->next);
}

static void read_requirement(struct clause_reader *reader, struct token *name, argument_list arguments) {
    (void)name;
    VECTOR_PUSH(reader->unit->arena, reader->directive->requirements, arguments.items[0].value);
}

static void read_keys(struct clause_reader *reader, struct token *name, argument_list arguments) {
    (void)name;
    VECTOR_EACH (argument, arguments)
        VECTOR_PUSH(reader->unit->arena, reader->directive->keys, argument->value);
}

static void read_metric(struct clause_reader *reader, struct token *name, argument_list arguments) {
    (void)name;
    struct span metric = reader->directive->metric = arguments.items[0].value;
    bool is_name = true, wants_word = true;
    SPAN_EACH (token, metric) {
        is_name &= wants_word ? token->kind == TOKEN_NAME : token_is(token, ".");
        wants_word = !wants_word;
    }
    if (!is_name || wants_word)
        complain(reader, span_location(metric), "expected a metric's name, without quotes, as in minimize(time)");
}

static void read_unroll(struct clause_reader *reader, struct token *name, argument_list arguments) {
    reader->directive->unroll_clause = name;
    reader->directive->unroll_counts = arguments;
    read_values(reader, arguments);
}

static const struct clause clauses[] = {
    {"array", "array(a[n]: random, c[n])", "Gives a tested kernel's arrays their lengths and contents.",
     .may_repeat = true, .takes_labels = true, .is_for_tests = true, .read = test_read_arrays},
    {"block", "block(16, 16)", "Gives the block's dimensions.", .most_arguments = 3, .read = read_override},
    {"expect", "expect(c: a[i] + b[i])", "Gives an array's right result, as an expression of i or a .npy file.",
     .may_repeat = true, .takes_labels = true, .is_for_tests = true, .read = test_read_expectations},
    {"grid", "grid(ceil_div(n, BLOCK))", "Gives the grid's dimensions.", .most_arguments = 3, .read = read_override},
    {"key", "key(mode)", "Gives each value of an expression a decision of its own.", .may_repeat = true,
     .read = read_keys},
    {"minimize", "minimize(time)", "Chooses the winner by time or by a CUPTI metric.", .most_arguments = 1,
     .takes_words = true, .read = read_metric},
    {"name", "name(forward_pass)", "Names the site in the log.", .most_arguments = 1, .takes_words = true,
     .read = read_name},
    {"out", "out(c[0:n])", "Says which memory holds the results.", .may_repeat = true, .read = read_sections},
    {"param", "param(TILE: 8, 16, 32)", "Lists the values to try for a macro, a constant, a variable or a new name.",
     .may_repeat = true, .takes_labels = true, .takes_ranges = true, .read = read_param},
    {"reference", "reference(add_cpu(a, b, c, n))", "Calls a CPU function that gives the right answer.",
     .most_arguments = 1, .read = read_reference},
    {"require", "require(n % TILE == 0)", "Rules out what does not meet a condition.", .most_arguments = 1,
     .may_repeat = true, .read = read_requirement},
    {"scratch", "scratch(partial_sums)", "Names memory that is never compared.", .may_repeat = true,
     .read = read_sections},
    {"shared", "shared(BLOCK * sizeof(float))", "Gives the bytes of dynamic shared memory.", .most_arguments = 1,
     .read = read_override},
    {"size", "size(n: 1000, 1 << 20)", "Lists the sizes to test a kernel at.", .may_repeat = true, .takes_labels = true,
     .takes_ranges = true, .is_for_tests = true, .read = test_read_size},
    {"tolerance", "tolerance(abs: 1e-6, rel: 1e-3)", "Says how far a floating-point result may be off.",
     .most_arguments = 2, .takes_labels = true, .takes_words = true, .read = read_tolerance},
    {"unroll", "unroll(1, 2, 4)", "Lists the counts to unroll the loop below by.", .takes_ranges = true,
     .read = read_unroll},
    {"value", "value(alpha: 2.5f)", "Gives a tested kernel's other parameters their values.", .may_repeat = true,
     .takes_labels = true, .is_for_tests = true, .read = test_read_values},
};
enum { CLAUSE_COUNT = sizeof clauses / sizeof *clauses };

const struct clause *clause_at(size_t index) {
    return index < CLAUSE_COUNT ? &clauses[index] : NULL;
}

const struct clause *clause_find(const struct token *name) {
    for (size_t index = 0; index < CLAUSE_COUNT; index++)
        if (token_is(name, clauses[index].name))
            return &clauses[index];
    return NULL;
}

static const char *nearest_clause(const struct token *name, bool is_test) {
    const char *text = name->symbol->text, *abbreviated = NULL;
    struct suggestion suggestion = {.wanted = text};
    for (size_t index = 0; index < CLAUSE_COUNT; index++) {
        if (clauses[index].is_for_tests && !is_test)
            continue;
        if (strlen(text) >= SHORTEST_ABBREVIATION && string_starts_with(clauses[index].name, text))
            abbreviated = clauses[index].name;
        suggestion_offer(&suggestion, clauses[index].name);
    }
    suggestion_offer(&suggestion, "test");
    return abbreviated ? abbreviated : suggestion.best;
}

const char *clause_meant(const struct token *name) {
    return clause_find(name) ? name->symbol->text : nearest_clause(name, false);
}

/* As `output` and `block_size` do. */
static const char *clause_beginning(const struct token *name, bool is_test) {
    for (size_t index = 0; index < CLAUSE_COUNT; index++)
        if ((is_test || !clauses[index].is_for_tests) && string_starts_with(name->symbol->text, clauses[index].name))
            return clauses[index].name;
    return NULL;
}

static const char *list_clauses(struct arena *arena, bool is_test) {
    string_list names = {0};
    struct text list = {.arena = arena};
    for (size_t index = 0; index < CLAUSE_COUNT; index++)
        if (is_test || !clauses[index].is_for_tests)
            VECTOR_PUSH(arena, names, clauses[index].name);
    for (size_t index = 0; index < names.count; index++)
        text_format(&list, "%s %s", !index ? "" : index + 1 < names.count ? "," : " and", names.items[index]);
    return text_string(&list);
}

void clause_report_unknown(const struct clause_reader *reader, const struct token *name) {
    struct unit *unit = reader->unit;
    bool is_test = reader->directive->test.word;
    const char *meant = nearest_clause(name, is_test) ?: clause_beginning(name, is_test);
    if (meant)
        report_error(unit->diagnostics, name->where, "unknown clause '%s'; did you mean '%s'?", name->symbol->text,
                     meant);
    else
        report_error(unit->diagnostics, name->where, "unknown clause '%s'; the clauses are%s", name->symbol->text,
                     list_clauses(unit->arena, is_test));
}

static bool argument_fits(struct unit *unit, const struct clause *clause, struct argument argument, size_t index) {
    struct location where = span_location(argument.value);
    const char *fault = NULL;
    if (clause->most_arguments && index == clause->most_arguments) {
        fault = "too many arguments";
    } else if (!clause->takes_labels && !span_is_empty(argument.label)) {
        where = argument.label.end->where;
        fault = "a colon is out of place";
    } else if (!clause->takes_ranges && !span_is_empty(argument.last)) {
        where = argument.value.end->where;
        fault = "a range is out of place";
    }
    if (fault) {
        report_error(unit->diagnostics, where, "%s in '%s', which is written as in %s", fault, clause->name,
                     clause->example);
        return false;
    }
    return clause->takes_words || !(slip_in_expression(unit, argument.value) ||
                                    slip_in_expression(unit, argument.last) || slip_in_expression(unit, argument.step));
}

void clause_read(struct clause_reader *reader, struct token *name, argument_list arguments) {
    const struct clause *clause = clause_find(name);
    if (!clause) {
        clause_report_unknown(reader, name);
        return;
    }
    if (!arguments.count) {
        report_error(reader->unit->diagnostics, span_location((struct span){name, token_skip(name->next)}),
                     "'%s' needs an argument, as in %s", clause->name, clause->example);
        return;
    }
    unsigned bit = 1U << (clause - clauses);
    if (!clause->may_repeat && reader->seen_clauses & bit) {
        report_error(reader->unit->diagnostics, name->where, "'%s' is given twice", clause->name);
        return;
    }
    reader->seen_clauses |= bit;
    for (size_t index = 0; index < arguments.count; index++)
        if (!argument_fits(reader->unit, clause, arguments.items[index], index))
            return;
    struct directive *directive = reader->directive;
    if (clause->is_for_tests && !directive->test.first_clause)
        directive->test.first_clause = name;
    if (!clause->is_for_tests && clause->read != read_override)
        VECTOR_PUSH(reader->unit->arena, directive->tuning_clauses, {name, token_skip(name->next)});
    clause->read(reader, name, arguments);
}
