/* Lists the combinations of compiled params, and rules out those that a requirement is known to forbid. */
#include "analysis/constant.h"
#include "analysis/graph.h"
#include "base/files.h"

enum { MOST_COMBINATIONS = 16384, MOST_BUILT_COMBINATIONS = 512 };

/* Another site's `unroll` may be of another loop. */
static const char *suffix_of(struct site *site, const char *label) {
    struct text identity = {.arena = site->arena};
    text_add(&identity, label);
    VECTOR_EACH (target, site->targets)
        if (target->loop)
            text_format(&identity, " %s %zu", path_name(target->loop->line->where.source->path),
                        target->loop->line->where.begin);
    return arena_format(site->arena, "_gt%.12s", string_digest(site->arena, text_string(&identity), identity.length));
}

static struct plan_combination describe_combination(struct site *site, size_t index, binding_list *bindings) {
    struct text label = {.arena = site->arena};
    bindings->count = 0;
    for (size_t param = 0; param < site->targets.count; param++) {
        struct binding binding = {.symbol = site->targets.items[param].name->symbol};
        if (param_is_compiled(&site->plan->params.items[param])) {
            const struct plan_value *value = combination_value(site->plan, index, param);
            binding.value = (struct constant){value->is_known, value->number};
            text_format(&label, "%s%s=%s", label.length ? " " : "", binding.symbol->text, value->text);
        }
        VECTOR_PUSH(site->arena, *bindings, binding);
    }
    /* The suffix comes from the values, so that equal clones in two files agree and unequal ones never meet. */
    struct plan_combination combination = {.suffix = suffix_of(site, text_string(&label)),
                                           .label = text_string(&label)};
    VECTOR_EACH (requirement, site->directive->requirements) {
        struct constant holds = constant_evaluate(*requirement, *bindings);
        if (holds.is_known && !holds.number && !combination.failed_requirement)
            combination.failed_requirement = span_text(site->arena, *requirement);
    }
    return combination;
}

bool combinations_list(struct site *site) {
    size_t count = 1, built = 0;
    binding_list bindings = {0};
    VECTOR_EACH (param, site->plan->params)
        count *= param_is_compiled(param) ? param->values.count : 1;
    for (size_t index = 0; index < count && count <= MOST_COMBINATIONS; index++) {
        VECTOR_PUSH(site->arena, site->plan->combinations, describe_combination(site, index, &bindings));
        built += combination_is_built(&site->plan->combinations.items[index]);
    }
    struct location where = site->targets.items[0].name->where;
    if (count > MOST_COMBINATIONS || built > MOST_BUILT_COMBINATIONS)
        report_error(site->unit->diagnostics, where,
                     "the macros and constants here make %zu variants to compile, and the limit is %d; "
                     "give fewer values, or narrow them with require()",
                     built ? built : count, MOST_BUILT_COMBINATIONS);
    else if (!built)
        report_error(site->unit->diagnostics, where, "no combination of these values meets the requirements");
    return built && built <= MOST_BUILT_COMBINATIONS;
}
