#include "testing/proposal.h"

#include "analysis/site.h"

struct guess {
    const struct kernel *kernel;
    string_list sizes;
    struct text line;
};

static const char *name_of(const struct kernel_parameter *parameter) {
    return parameter->name->symbol->text;
}

/* A flat kernel has one size, and its other integers are settings. Any integer of a two-dimensional one may be a size.
 */
static void choose_sizes(struct guess *guess) {
    VECTOR_EACH (parameter, guess->kernel->parameters) {
        if (parameter->kind != PARAMETER_INTEGER)
            continue;
        if (guess->kernel->is_two_dimensional || !guess->sizes.count)
            VECTOR_PUSH(guess->line.arena, guess->sizes, name_of(parameter));
        else if (token_among(parameter->name, "n N count size length len"))
            guess->sizes.items[0] = name_of(parameter);
    }
    if (!guess->sizes.count)
        VECTOR_PUSH(guess->line.arena, guess->sizes, "n");
}

static bool is_size(const struct guess *guess, const struct kernel_parameter *parameter) {
    VECTOR_EACH (size, guess->sizes)
        if (string_equal(*size, name_of(parameter)))
            return true;
    return false;
}

static void add_values(struct guess *guess) {
    VECTOR_EACH (parameter, guess->kernel->parameters)
        if (parameter->kind != PARAMETER_ARRAY && !is_size(guess, parameter) && span_is_empty(parameter->default_value))
            text_format(&guess->line, " value(%s: %s)", name_of(parameter),
                        parameter->kind == PARAMETER_TEMPLATE_TYPE    ? "float"
                        : parameter->kind == PARAMETER_TEMPLATE_VALUE ? "16"
                                                                      : "2");
}

static void add_plane(struct guess *guess) {
    const char *first = guess->sizes.items[0], *second = guess->sizes.items[guess->sizes.count > 1], *lead = " array(";
    VECTOR_EACH (parameter, guess->kernel->parameters) {
        if (parameter->kind == PARAMETER_ARRAY) {
            text_format(&guess->line, "%s%s[%s * %s]", lead, name_of(parameter), first, second);
            lead = ", ";
        }
    }
    text_format(&guess->line, "%s block(16, 16)", lead[0] == ',' ? ")" : "");
    bool has_width_first = string_among(first, "w W width cols columns nx");
    if (guess->sizes.count > 1)
        text_format(&guess->line, " grid(ceil_div(%s, 16), ceil_div(%s, 16))", has_width_first ? first : second,
                    has_width_first ? second : first);
}

static bool may_be_reference(const struct unit *unit, const struct kernel *kernel, const struct declaration *function) {
    if (function->kind != DECLARATION_FUNCTION || !function->parameters || declaration_is_kernel(function) ||
        span_mentions(function->specifiers, "__device__") || function->name->where.source != unit->main->source)
        return false;
    const char *name = function->name->symbol->text;
    return (strstr(name, kernel->name) || strcasestr(name, "cpu") || strcasestr(name, "ref")) &&
           !span_mentions(function->statement->span, "<<<") &&
           span_split_types(unit->arena, token_inside(function->parameters)).count ==
               span_split_types(unit->arena, token_inside(kernel->declaration->parameters)).count;
}

static void add_reference(struct guess *guess, const struct unit *unit) {
    const char *name = NULL, *lead = "";
    VECTOR_EACH (global, unit->globals)
        if (may_be_reference(unit, guess->kernel, *global) &&
            (!name || strstr((*global)->name->symbol->text, guess->kernel->name)))
            name = (*global)->name->symbol->text;
    if (!name)
        return;
    text_format(&guess->line, " reference(%s(", name);
    VECTOR_EACH (parameter, guess->kernel->parameters) {
        if (!parameter_is_of_template(parameter)) {
            text_format(&guess->line, "%s%s", lead, name_of(parameter));
            lead = ", ";
        }
    }
    text_add(&guess->line, "))");
}

const char *proposal_for(const struct unit *unit, const struct kernel *kernel) {
    struct guess guess = {.kernel = kernel, .line = {.arena = unit->arena}};
    text_add(&guess.line, "#pragma gputune test");
    choose_sizes(&guess);
    VECTOR_EACH (size, guess.sizes)
        text_format(&guess.line, " size(%s: %s)", *size, kernel->is_two_dimensional ? "512" : "1 << 20");
    add_values(&guess);
    if (kernel->is_two_dimensional)
        add_plane(&guess);
    if (kernel->has_dynamic_shared_memory)
        text_add(&guess.line, " shared(256 * sizeof(float))");
    add_reference(&guess, unit);
    return text_string(&guess.line);
}
