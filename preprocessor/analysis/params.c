/* Finds what each param names, and lists its values. */
#include "analysis/constant.h"
#include "analysis/graph.h"
#include "analysis/range.h"
#include "gputune/abi.h"

enum { MOST_VALUES = 4096, MOST_SIZES_OF_AN_AXIS = 6 };

static const binding_list no_bindings = {0};

static bool is_constant(const struct declaration *declaration) {
    return declaration->kind == DECLARATION_CONSTANT || declaration->kind == DECLARATION_ENUMERATOR;
}

static const char *value_as_written(struct site *site, const struct declaration *constant) {
    struct constant value = constant_evaluate((struct span){constant->name, constant->name->next}, no_bindings);
    return value.is_known ? arena_format(site->arena, "%lld", value.number) : NULL;
}

static bool classify_declared(struct site *site, struct plan_param *param, const struct declaration *declaration,
                              const struct token *name) {
    const char *fault = NULL;
    if (declaration->kind > DECLARATION_ENUMERATOR)
        fault = "a type or a function";
    else if (declaration->is_array || declaration->is_indirect)
        fault = "an array, a pointer or a reference";
    else if (declaration_is_device_data(declaration))
        fault = "a variable in device memory";
    if (fault)
        report_error(site->unit->diagnostics, name->where,
                     "'%s' is %s; a param must be a macro, a constant, an integer variable or a new name", param->name,
                     fault);
    param->kind = is_constant(declaration) ? PARAM_CONSTANT : PARAM_VARIABLE;
    return !fault;
}

/* The launch may spell a constant of another namespace with its qualifier, which the param cannot. */
static const char *global_as_written(struct site *site, const struct declaration *global) {
    const char *value = is_constant(global) ? value_as_written(site, global) : NULL;
    if (value)
        return value;
    SPAN_EACH (token, site->span)
        if (token->symbol == global->name->symbol && !name_is_foreign(token))
            return span_text(site->arena, token_with_qualifiers(token));
    return global->is_in_namespace ? NULL : global->name->symbol->text;
}

static void find_inner_declarations(struct site *site, struct param_target *target) {
    SPAN_EACH (token, site->span) {
        struct declaration *found = token->symbol == target->name->symbol ? scope_lookup(token->symbol, token) : NULL;
        if (found && found->name == token && !span_is_empty(found->initializer))
            VECTOR_PUSH(site->arena, target->inner, found);
    }
}

static bool classify(struct site *site, struct plan_param *param, struct param_target *target) {
    struct symbol *symbol = target->name->symbol;
    param->original = param->name;
    if (symbol->macros.count) {
        param->kind = PARAM_MACRO;
        if (symbol->macros.items[0]->takes_arguments)
            report_error(site->unit->diagnostics, target->name->where,
                         "macro '%s' takes arguments, so it cannot be a param", param->name);
        return !symbol->macros.items[0]->takes_arguments;
    }
    target->local = scope_lookup(symbol, site->place);
    if (target->local)
        return classify_declared(site, param, target->local, target->name);
    if (site->plan->region && !symbol->globals.count)
        find_inner_declarations(site, target);
    if (target->inner.count) {
        const struct declaration *inner = target->inner.items[0];
        struct span value = inner->initializer;
        struct constant constant =
            constant_evaluate(token_is(value.first, "{") ? token_inside(value.first) : value, no_bindings);
        param->original =
            constant.is_known && target->inner.count == 1 ? arena_format(site->arena, "%lld", constant.number) : NULL;
        return classify_declared(site, param, inner, target->name);
    }
    if (symbol->globals.count) {
        param->original = global_as_written(site, symbol->globals.items[0]);
        return classify_declared(site, param, symbol->globals.items[0], target->name);
    }
    /* A name that nothing defines may still switch code on with #if. */
    param->kind = symbol->is_in_condition ? PARAM_MACRO : PARAM_NEW;
    param->original = param->kind == PARAM_MACRO ? param->name : NULL;
    return true;
}

void param_adopt_nested_constant(struct site *site, size_t index, const struct declaration *constant) {
    struct plan_param *param = &site->plan->params.items[index];
    if (param->kind == PARAM_NEW) {
        param->kind = PARAM_CONSTANT;
        param->original = value_as_written(site, constant);
    }
}

static bool add_value(struct site *site, struct plan_param *param, struct plan_value value, struct span where) {
    VECTOR_EACH (earlier, param->values)
        if (string_equal(earlier->text, value.text))
            return true;
    if (param->values.count == MOST_VALUES) {
        report_error(site->unit->diagnostics, span_location(where),
                     "a param may have at most %d values; use a step, as in 'by 32' or 'by *2'", MOST_VALUES);
        return false;
    }
    VECTOR_PUSH(site->arena, param->values, value);
    return true;
}

static bool add_number(struct site *site, struct plan_param *param, long long number, struct span where) {
    struct plan_value value = {.text = arena_format(site->arena, "%lld", number), .is_known = true, .number = number};
    return add_value(site, param, value, where);
}

static bool add_range(struct site *site, struct plan_param *param, struct argument argument) {
    struct range range;
    if (!range_read(site->unit, argument, &range))
        return false;
    for (long long number; range_take(&range, &number);)
        if (!add_number(site, param, number, range.whole))
            return false;
    return true;
}

static bool is_identifiers(struct span span) {
    SPAN_EACH (token, span)
        if (token->kind > TOKEN_KEYWORD && !token_is(token, "::"))
            return false;
    return true;
}

/* Why the value can be no integer, as far as that shows without a compiler; or null. */
static const char *value_fault(const struct site *site, struct span span) {
    SPAN_EACH (token, span) {
        if (token->kind == TOKEN_NUMBER && !constant_evaluate((struct span){token, token->next}, no_bindings).is_known)
            return "a param's values are integers of at most 64 bits";
        if (token->kind == TOKEN_LITERAL && token->symbol->text[0] != '\'')
            return "a param's values are integers, not strings";
        if (token_is(token, "..."))
            return "a range has two dots, as in 1..8";
        if (token != span.first && token->previous->kind == TOKEN_NUMBER && token->kind <= TOKEN_NUMBER)
            return "expected a comma between values";
        const struct declaration *local = token->kind == TOKEN_NAME ? scope_lookup(token->symbol, site->place) : NULL;
        if (local && local->kind == DECLARATION_VARIABLE)
            return "a param's values must be constants, and this uses a variable";
    }
    return NULL;
}

static bool add_expression(struct site *site, struct plan_param *param, struct span span) {
    struct constant constant = constant_evaluate(span, no_bindings);
    bool is_identifier = param->kind == PARAM_MACRO && is_identifiers(span) &&
                         !(constant.is_known && span.first->symbol->macros.count) &&
                         !token_among(span.first, "true false");
    if (constant.is_known && !is_identifier)
        return add_number(site, param, constant.number, span);
    const char *fault = value_fault(site, span), *text = span_text(site->arena, span);
    if (!fault && !is_identifier && is_identifiers(span) && span.first->kind == TOKEN_KEYWORD)
        fault = "only a macro can take identifiers as its values";
    if (fault) {
        report_error(site->unit->diagnostics, span_location(span), "%s", fault);
        return false;
    }
    struct plan_value value = {.text = is_identifier ? text : arena_format(site->arena, "(%s)", text),
                               .is_identifier = is_identifier};
    return add_value(site, param, value, span);
}

static bool add_param(struct site *site, struct plan_param param, struct param_target target, argument_list values) {
    size_t points = 1;
    if (site->targets.count == GPUTUNE_MOST_PARAMS) {
        report_error(site->unit->diagnostics, target.name->where, "a site may have at most %d params",
                     GPUTUNE_MOST_PARAMS);
        return false;
    }
    VECTOR_EACH (value, values)
        if (!(span_is_empty(value->last) ? add_expression(site, &param, value->value)
                                         : add_range(site, &param, *value)))
            return false;
    VECTOR_PUSH(site->arena, site->plan->params, param);
    VECTOR_PUSH(site->arena, site->targets, target);
    VECTOR_EACH (each, site->plan->params)
        points *= each->kind == PARAM_BLOCK ? MOST_SIZES_OF_AN_AXIS : each->values.count;
    if (points > GPUTUNE_MOST_POINTS)
        report_error(site->unit->diagnostics, target.name->where,
                     "with this param the space has %zu points, and the limit is %d", points, GPUTUNE_MOST_POINTS);
    return points <= GPUTUNE_MOST_POINTS;
}

/* Its symbol is its own, so that it can be no name of the program's. */
static struct token *invented_name(struct site *site, const char *text, struct location where) {
    struct token *name = ARENA_NEW(site->arena, struct token);
    *name = (struct token){.symbol = ARENA_NEW(site->arena, struct symbol), .where = where};
    name->symbol->text = text;
    return name;
}

static size_t dimensions_in(struct arena *arena, const struct token *open) {
    span_list axes = span_split_expressions(arena, token_inside(open));
    while (axes.count > 1 && constant_evaluate(axes.items[axes.count - 1], no_bindings).number == 1)
        axes.count--;
    return axes.count <= 3 ? axes.count : 0;
}

/* As in `256`, `dim3(16, 16)`, or the name of a local that is declared so. 0 for anything else. */
static size_t block_dimensions(const struct site *site) {
    struct span block = site->launch.geometry[GEOMETRY_BLOCK];
    const struct declaration *local = span_is_single(block) ? scope_lookup(block.first->symbol, site->place) : NULL;
    if (constant_evaluate(block, no_bindings).is_known ||
        (local && span_find(local->specifiers, "int unsigned size_t")))
        return 1;
    if (local && span_find(local->specifiers, "dim3") && !span_is_empty(local->initializer))
        block = local->initializer;
    else if (!token_is(block.first, "dim3"))
        return 0;
    const struct token *open = token_is(block.first, "dim3") ? block.first->next : block.first;
    return token_opens(open) && token_skip(open) == block.end ? dimensions_in(site->arena, open) : 0;
}

/* Their values depend on how many dimensions the block has when it is launched. */
static bool add_block_axes(struct site *site) {
    static const char *const names[] = {"block_x", "block_y", "block_z"};
    struct location where = directive_location(site->directive);
    for (enum geometry part = 0; part < GEOMETRY_COUNT; part++)
        if (!span_is_empty(site->directive->overrides[part]))
            return site_refuse(site, where,
                               "grid(), block() and shared() need a param to vary, as in param(BLOCK: 64, 128, 256) "
                               "block(BLOCK) grid(ceil_div(n, BLOCK))");
    site->plan->block_dimensions = block_dimensions(site);
    for (size_t axis = 0; axis < 3; axis++)
        add_param(site,
                  (struct plan_param){.name = names[axis],
                                      .kind = PARAM_BLOCK,
                                      .original = arena_format(site->arena, "gputune_written.block[%zu]", axis)},
                  (struct param_target){.name = invented_name(site, names[axis], where)}, (argument_list){0});
    return true;
}

static bool add_unroll(struct site *site, const struct loop *loop, size_t number) {
    const char *name = number == 1 ? "unroll" : arena_format(site->arena, "unroll%zu", number);
    struct param_target target = {.name = invented_name(site, name, loop->directive->unroll_clause->where),
                                  .loop = loop};
    VECTOR_EACH (param, site->plan->params)
        if (string_equal(param->name, name))
            return site_refuse(site, target.name->where,
                               "a param of the site has the name that this loop's count gets; rename the param");
    if (!add_param(site, (struct plan_param){.name = name, .kind = PARAM_UNROLL}, target,
                   loop->directive->unroll_counts))
        return false;
    VECTOR_EACH (count, site->plan->params.items[site->plan->params.count - 1].values)
        if (!count->is_known || count->number < 1)
            return site_refuse(site, target.name->where,
                               "a count to unroll by is an integer from 1 up, made of numbers, macros and constants");
    return true;
}

bool params_read(struct site *site) {
    loop_list loops = loops_reached(site);
    if (!site->directive->params.count && !site->plan->region && !add_block_axes(site))
        return false;
    VECTOR_EACH (clause, site->directive->params) {
        struct plan_param param = {.name = clause->name->symbol->text};
        struct param_target target = {.name = clause->name};
        if (!classify(site, &param, &target) || !add_param(site, param, target, clause->values))
            return false;
    }
    VECTOR_EACH (loop, loops)
        if (!add_unroll(site, loop, (size_t)(loop - loops.items) + 1))
            return false;
    return site->targets.count || site_refuse(site, directive_location(site->directive),
                                              "a region needs a param to vary, as in param(method: 0, 1)");
}
