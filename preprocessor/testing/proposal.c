#include "testing/proposal.h"

#include "analysis/constant.h"
#include "analysis/site.h"
#include "testing/test.h"
#include <strings.h>

struct guess {
    const struct kernel *kernel;
    string_list sizes;
    bool is_matrix_product;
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
        if (guess->kernel->dimensions > 1 || !guess->sizes.count)
            VECTOR_PUSH(guess->line.arena, guess->sizes, name_of(parameter));
        else if (token_among(parameter->name, "n N count size length len"))
            guess->sizes.items[0] = name_of(parameter);
    }
}

/* A macro or a constant that the kernel compares an index with, as in `if (i < N)`; or null. */
static const char *find_fixed_size(const struct kernel *kernel) {
    SPAN_EACH (token, kernel->body)
        if (token_among(token->previous, "< >=") && token->kind == TOKEN_NAME && !scope_lookup(token->symbol, token) &&
            constant_evaluate((struct span){token, token->next}, (binding_list){0}).is_known)
            return token->symbol->text;
    return NULL;
}

static bool is_size(const struct guess *guess, const struct kernel_parameter *parameter) {
    VECTOR_EACH (size, guess->sizes)
        if (string_equal(*size, name_of(parameter)))
            return true;
    return false;
}

static const char *usual_block(const struct guess *guess) {
    return arena_format(guess->line.arena, "%d", USUAL_BLOCK);
}

static const char *likely_value(const struct guess *guess, const struct kernel_parameter *parameter) {
    if (parameter->kind == PARAMETER_TEMPLATE_TYPE)
        return "float";
    if (span_find(parameter->type, "bool"))
        return "true";
    /* A template's number is most often a side of the block. */
    return parameter->kind != PARAMETER_TEMPLATE_VALUE ? "2"
           : guess->kernel->dimensions > 1             ? "16"
                                                       : usual_block(guess);
}

static void add_values(struct guess *guess) {
    VECTOR_EACH (parameter, guess->kernel->parameters)
        if (parameter->kind != PARAMETER_ARRAY && !is_size(guess, parameter) && span_is_empty(parameter->default_value))
            text_format(&guess->line, " value(%s: %s)", name_of(parameter), likely_value(guess, parameter));
}

/* The size that is named by this letter in either case, or null. */
static const char *size_lettered(const struct guess *guess, const char *letter) {
    VECTOR_EACH (size, guess->sizes)
        if (strcasecmp(*size, letter) == 0)
            return *size;
    return NULL;
}

/* The size along an axis of the grid. The last size usually runs along x, as the columns of a matrix do. */
static const char *size_along(const struct guess *guess, size_t axis) {
    size_t count = guess->sizes.count, place = axis < count ? axis : count - 1;
    if (guess->is_matrix_product)
        return size_lettered(guess, axis ? "m" : "n");
    bool has_x_first = string_among(guess->sizes.items[0], "w W width cols columns nx NX");
    return guess->sizes.items[has_x_first ? place : count - 1 - place];
}

static void add_length(struct guess *guess, size_t array_number) {
    static const char *const factors[][2] = {{"m", "k"}, {"k", "n"}, {"m", "n"}};
    if (guess->is_matrix_product && array_number < 3)
        return text_format(&guess->line, "%s * %s", size_lettered(guess, factors[array_number][0]),
                           size_lettered(guess, factors[array_number][1]));
    size_t count = guess->sizes.count;
    for (size_t factor = 0; factor < count || factor < guess->kernel->dimensions; factor++)
        text_format(&guess->line, "%s%s", factor ? " * " : "", guess->sizes.items[factor < count ? factor : 0]);
}

static void add_lengths_and_geometry(struct guess *guess) {
    static const char *const blocks[] = {"", " block(16, 16)", " block(8, 8, 8)"};
    size_t arrays = 0, dimensions = guess->kernel->dimensions;
    VECTOR_EACH (parameter, guess->kernel->parameters) {
        if (parameter->kind == PARAMETER_ARRAY) {
            text_format(&guess->line, "%s%s[", arrays ? ", " : " array(", name_of(parameter));
            add_length(guess, arrays++);
            text_add(&guess->line, "]");
        }
    }
    text_format(&guess->line, "%s%s grid(", arrays ? ")" : "", blocks[dimensions - 1]);
    for (size_t axis = 0; axis < dimensions; axis++)
        text_format(&guess->line, "%sceil_div(%s, block.%c)", axis ? ", " : "", size_along(guess, axis), "xyz"[axis]);
    text_add(&guess->line, ")");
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
    guess.is_matrix_product = guess.sizes.count == 3 && kernel->dimensions == 2 && size_lettered(&guess, "m") &&
                              size_lettered(&guess, "n") && size_lettered(&guess, "k");
    bool is_cube = !guess.is_matrix_product && (guess.sizes.count > 2 || kernel->dimensions > 2);
    VECTOR_EACH (size, guess.sizes)
        text_format(&guess.line, " size(%s: %s)", *size, is_cube ? "32" : kernel->dimensions > 1 ? "512" : "1 << 20");
    add_values(&guess);
    bool has_fixed_size = !guess.sizes.count;
    if (has_fixed_size)
        VECTOR_PUSH(unit->arena, guess.sizes, find_fixed_size(kernel) ?: usual_block(&guess));
    if (has_fixed_size || kernel->dimensions > 1)
        add_lengths_and_geometry(&guess);
    if (kernel->has_dynamic_shared_memory)
        text_format(&guess.line, " shared(%d * sizeof(float))", USUAL_BLOCK);
    add_reference(&guess, unit);
    return text_string(&guess.line);
}
