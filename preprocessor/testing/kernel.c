#include "testing/kernel.h"

#include "syntax/declarator.h"

static const char integer_types[] = "int unsigned long short size_t ssize_t ptrdiff_t uint int16_t uint16_t int32_t "
                                    "uint32_t int64_t uint64_t";

static bool refuse(struct unit *unit, struct span parameter, const char *fault) {
    report_error(unit->diagnostics, span_location(parameter), "%s", fault);
    return false;
}

static struct span default_of(struct span parameter) {
    struct token *equals = span_find(parameter, "=");
    return (struct span){equals ? equals->next : parameter.end, parameter.end};
}

static bool read_template_parameter(struct unit *unit, struct span span, struct kernel_parameter *parameter) {
    struct token *name = (span_find(span, "=") ?: span.end)->previous;
    if (name == span.first || name->kind != TOKEN_NAME || span_find(span, "... template"))
        return refuse(unit, span, "a test can give a template only named types and values");
    *parameter = (struct kernel_parameter){.name = name, .type = {span.first, name}, .default_value = default_of(span)};
    parameter->kind = token_among(span.first, "class typename") ? PARAMETER_TEMPLATE_TYPE : PARAMETER_TEMPLATE_VALUE;
    return true;
}

/* Each '*' and each '[]' counts one. */
static size_t count_indirections(struct span declarator) {
    size_t count = 0;
    for (struct token *token = declarator.first; token != declarator.end; token = token_skip(token))
        count += token_among(token, "* [");
    return count;
}

static bool read_parameter(struct unit *unit, struct span span, struct kernel_parameter *parameter) {
    struct declarator declarator;
    if (!declarator_read(span, false, &declarator) || !declarator.has_type || !declarator.name)
        return refuse(unit, span, "a test gives arguments by name, so this parameter needs one");
    struct span type = {span.first, declarator.start}, rest = {declarator.start, span_find(span, "=") ?: span.end};
    size_t indirections = count_indirections(rest);
    if (indirections > 1 || span_find(rest, "& && (") || span_find(span, "..."))
        return refuse(unit, span, "a test can pass only values and pointers to flat arrays, as in 'const float *a'");
    if (span_find(type, "void"))
        return refuse(unit, span, "a test cannot fill an array of void; give the pointer its elements' type");
    *parameter = (struct kernel_parameter){.name = declarator.name, .type = type, .default_value = default_of(span)};
    parameter->is_read_only = span_find(type, "const");
    /* An alias of an integer type shows only in the parameter's name. */
    bool is_integer = !span_find(type, "float double <") &&
                      (span_find(type, integer_types) || token_among(declarator.name, "n N count size length"));
    parameter->kind = indirections ? PARAMETER_ARRAY : is_integer ? PARAMETER_INTEGER : PARAMETER_OTHER_VALUE;
    return true;
}

static bool read_list(struct unit *unit, struct span list, struct kernel *kernel,
                      bool (*read)(struct unit *unit, struct span span, struct kernel_parameter *parameter)) {
    if (span_is_single(list) && token_is(list.first, "void"))
        return true;
    span_list parts = span_split_types(unit->arena, list);
    VECTOR_EACH (part, parts) {
        struct kernel_parameter parameter;
        if (span_is_empty(*part))
            return refuse(unit, list, "a parameter is missing in this list");
        if (!read(unit, *part, &parameter))
            return false;
        VECTOR_PUSH(unit->arena, kernel->parameters, parameter);
    }
    return true;
}

static void find_namespaces(struct unit *unit, struct kernel *kernel) {
    unsigned order = kernel->declaration->name->order;
    VECTOR_EACH (head, unit->namespace_heads)
        if (head->end->order < order && order < head->end->partner->order)
            VECTOR_PUSH(unit->arena, kernel->namespaces, span_text(unit->arena, *head));
}

static void read_body(struct kernel *kernel) {
    kernel->body = (struct span){token_skip(kernel->declaration->parameters), kernel->declaration->statement->span.end};
    SPAN_EACH (token, kernel->body) {
        size_t axis = token_among(token, "threadIdx blockIdx") && token_among(token->next->next, "y z")
                          ? (size_t)(token->next->next->symbol->text[0] - 'x')
                          : 0;
        kernel->dimensions = axis + 1 > kernel->dimensions ? axis + 1 : kernel->dimensions;
        kernel->has_dynamic_shared_memory |= token_is(token, "extern") && (token_among(token->next, "__shared__") ||
                                                                           token_is(token->previous, "__shared__"));
    }
}

static void read_launch_bounds(struct arena *arena, struct kernel *kernel) {
    struct token *word = span_find((struct span){kernel->declaration->statement->span.first, kernel->declaration->name},
                                   "__launch_bounds__");
    span_list bounds =
        word && token_is(word->next, "(") ? span_split_expressions(arena, token_inside(word->next)) : (span_list){0};
    if (bounds.count)
        kernel->most_threads = bounds.items[0];
}

bool kernel_read(struct unit *unit, const struct declaration *declaration, struct kernel *kernel) {
    *kernel = (struct kernel){.declaration = declaration, .name = declaration->name->symbol->text, .dimensions = 1};
    struct span head = declaration->template_head;
    if (!declaration->parameters || token_is(declaration->name->next, "<"))
        return refuse(unit, (struct span){declaration->name, declaration->name->next},
                      "a test stands above a kernel or its template, and not above a specialisation");
    find_namespaces(unit, kernel);
    read_body(kernel);
    read_launch_bounds(unit->arena, kernel);
    return (span_is_empty(head) || read_list(unit, (struct span){head.first->next->next, head.end->previous}, kernel,
                                             read_template_parameter)) &&
           read_list(unit, token_inside(declaration->parameters), kernel, read_parameter);
}

const struct kernel_parameter *kernel_parameter(const struct kernel *kernel, const struct symbol *name) {
    VECTOR_EACH (parameter, kernel->parameters)
        if (parameter->name->symbol == name)
            return parameter;
    return NULL;
}

bool kernel_only_assigns(const struct kernel *kernel, const struct symbol *pointer) {
    SPAN_EACH (token, kernel->body) {
        bool is_indexed = token_is(token->next, "[") && token_is(token_skip(token->next), "=");
        bool is_dereferenced = token_is(token->previous, "*") && token_is(token->next, "=");
        if (token->symbol == pointer && !name_is_foreign(token) && !is_indexed && !is_dereferenced)
            return false;
    }
    return kernel->declaration->has_body;
}

bool parameter_is_narrow(const struct kernel_parameter *parameter) {
    return span_find(parameter->type, "char short int8_t uint8_t int16_t uint16_t");
}

bool parameter_is_of_template(const struct kernel_parameter *parameter) {
    return parameter->kind >= PARAMETER_TEMPLATE_VALUE;
}
