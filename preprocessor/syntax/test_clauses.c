#include "syntax/test_clauses.h"

#include "syntax/slips.h"

static bool refuse(struct clause_reader *reader, const struct token *clause, struct span where, const char *fault) {
    report_error(reader->unit->diagnostics, span_location(where), "%s, as in %s", fault, clause_find(clause)->example);
    return false;
}

static bool has_name(struct clause_reader *reader, const struct token *clause, struct argument argument) {
    if (span_is_empty(argument.label))
        return refuse(reader, clause, argument.value, "expected a name and a colon first");
    return (span_is_single(argument.label) && argument.label.first->kind == TOKEN_NAME) ||
           refuse(reader, clause, argument.label, "expected a plain name before the colon");
}

void test_read_size(struct clause_reader *reader, struct token *name, argument_list arguments) {
    if (!has_name(reader, name, arguments.items[0]))
        return;
    VECTOR_EACH (argument, arguments) {
        if (argument != arguments.items && !span_is_empty(argument->label))
            report_error(reader->unit->diagnostics, span_location(argument->label),
                         "each size needs a clause of its own, as in size(m: 512) size(n: 1024)");
        else if (slip_in_value(reader->unit, *argument))
            return;
    }
    VECTOR_PUSH(reader->unit->arena, reader->directive->test.sizes, {arguments.items[0].label.first, arguments});
}

/* `name` or `name[length]`. */
static bool is_array_head(struct clause_reader *reader, const struct token *clause, struct span head) {
    struct token *open = head.first->next;
    if (head.first->kind != TOKEN_NAME || (open != head.end && !token_is(open, "[")))
        return refuse(reader, clause, head, "expected an array's name, then perhaps its length and contents");
    if (open == head.end)
        return true;
    struct span length = token_inside(open);
    if (token_skip(open) != head.end || span_is_empty(length) ||
        span_split_expressions(reader->unit->arena, length).count > 1 ||
        (span_find(length, ":") && !span_find(length, "?")))
        return refuse(reader, clause, (struct span){open, head.end}, "an array has one length, in elements");
    return !slip_in_expression(reader->unit, length);
}

void test_read_arrays(struct clause_reader *reader, struct token *name, argument_list arguments) {
    VECTOR_EACH (argument, arguments) {
        struct argument array =
            span_is_empty(argument->label) ? (struct argument){.label = argument->value} : *argument;
        if (is_array_head(reader, name, array.label))
            VECTOR_PUSH(reader->unit->arena, reader->directive->test.arrays, array);
    }
}

void test_read_values(struct clause_reader *reader, struct token *name, argument_list arguments) {
    VECTOR_EACH (argument, arguments)
        if (has_name(reader, name, *argument))
            VECTOR_PUSH(reader->unit->arena, reader->directive->test.values, *argument);
}

void test_read_expectations(struct clause_reader *reader, struct token *name, argument_list arguments) {
    VECTOR_EACH (argument, arguments)
        if (has_name(reader, name, *argument))
            VECTOR_PUSH(reader->unit->arena, reader->directive->test.expectations, *argument);
}
