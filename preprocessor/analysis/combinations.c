/* Lists the combinations of compiled params, and rules out those that a requirement is known to forbid. Where they are
 * too many to compile in, the site gets a recipe, and its outlines and known winners are listed instead. */
#include "analysis/constant.h"
#include "analysis/decisions.h"
#include "analysis/recipe.h"
#include "base/files.h"

enum { MOST_COMBINATIONS = 16384 };

/* Another site's `unroll` may be of another loop. */
static const char *suffix_of(struct site *site, const struct plan_combination *combination) {
    struct text identity = {.arena = site->arena};
    text_add(&identity, combination->label);
    if (combination->is_outline)
        text_format(&identity, " outline %s", site->plan->code_key);
    VECTOR_EACH (target, site->targets)
        if (target->loop)
            text_format(&identity, " %s %zu", path_name(target->loop->line->where.source->path),
                        target->loop->line->where.begin);
    return arena_format(site->arena, "_gt%.12s", string_digest(site->arena, text_string(&identity), identity.length));
}

static const struct plan_value **no_values(struct site *site) {
    return arena_allocate(site->arena, site->targets.count * sizeof(void *));
}

static void add_combination(struct site *site, const struct plan_value **values, bool is_outline) {
    struct text label = {.arena = site->arena};
    binding_list bindings = {0};
    for (size_t param = 0; param < site->targets.count; param++) {
        struct binding binding = {.symbol = site->targets.items[param].name->symbol};
        if (values[param]) {
            binding.value = (struct constant){values[param]->is_known, values[param]->number};
            text_format(&label, "%s%s=%s", label.length ? " " : "", binding.symbol->text, values[param]->text);
        }
        VECTOR_PUSH(site->arena, bindings, binding);
    }
    struct plan_combination combination = {.values = values, .is_outline = is_outline, .label = text_string(&label)};
    /* The suffix comes from the values, so that equal clones in two files agree and unequal ones never meet. */
    combination.suffix = suffix_of(site, &combination);
    VECTOR_EACH (requirement, site->directive->requirements) {
        struct constant holds = constant_evaluate(*requirement, bindings);
        if (holds.is_known && !holds.number && !combination.failed_requirement)
            combination.failed_requirement = span_text(site->arena, *requirement);
    }
    VECTOR_PUSH(site->arena, site->plan->combinations, combination);
}

static size_t case_count(const struct plan_site *plan) {
    size_t count = 1;
    VECTOR_EACH (param, plan->params)
        count *= param_has_cases(param) ? param->values.count : 1;
    return count;
}

/* Returns how many are built, or a number above `most` as soon as that is certain. */
static size_t list_cases(struct site *site, size_t most) {
    struct plan_site *plan = site->plan;
    size_t count = case_count(plan), built = 0;
    plan->combinations.count = 0;
    if (count > MOST_COMBINATIONS)
        return count;
    for (size_t index = 0; index < count && built <= most; index++) {
        const struct plan_value **values = no_values(site);
        for (size_t param = plan->params.count, rest = index; param--;) {
            const struct plan_param *each = &plan->params.items[param];
            if (param_has_cases(each)) {
                values[param] = &each->values.items[rest % each->values.count];
                rest /= each->values.count;
            }
        }
        add_combination(site, values, plan->recipe);
        built += combination_is_built(&plan->combinations.items[index]);
    }
    return built;
}

static const struct plan_value *value_in_winner(struct site *site, const struct plan_param *param, const char *lines) {
    VECTOR_EACH (value, param->values)
        if (strstr(lines, arena_format(site->arena, "\n%s=%s\n", param->name, value->text)))
            return value;
    return NULL;
}

/* One whose values have left the space is passed over. */
static void add_winner(struct site *site, const char *winner) {
    const struct plan_value **values = no_values(site);
    const char *lines = arena_format(site->arena, "\n%s", winner);
    for (size_t index = 0; index < site->targets.count; index++) {
        const struct plan_param *param = &site->plan->params.items[index];
        if (param_is_compiled(param) && !(values[index] = value_in_winner(site, param, lines)))
            return;
    }
    size_t index = 0;
    for (const struct plan_combination *known = site->plan->combinations.items; index < site->plan->combinations.count;
         index++)
        if (!known[index].is_outline && !memcmp(known[index].values, values, site->targets.count * sizeof(void *)))
            break;
    if (index == site->plan->combinations.count)
        add_combination(site, values, false);
    VECTOR_EACH (known, site->plan->combinations.items[index].winners)
        if (string_equal(*known, lines))
            return;
    VECTOR_PUSH(site->arena, site->plan->combinations.items[index].winners, lines);
}

static void add_winners(struct site *site, string_list winners) {
    VECTOR_EACH (winner, winners)
        add_winner(site, *winner);
}

static const char *names_with_cases(struct site *site) {
    struct text names = {.arena = site->arena};
    VECTOR_EACH (param, site->plan->params)
        if (param_has_cases(param))
            text_format(&names, "%s%s", names.length ? ", " : "", param->name);
    return text_string(&names);
}

static void report_too_many(struct site *site, const char *hindrance) {
    const char *cause =
        hindrance ? hindrance
                  : arena_format(site->arena, "the launch's host code needs %s as constants", names_with_cases(site));
    report_error(site->unit->diagnostics, site->targets.items[0].name->where,
                 "the macros and constants here make %zu combinations, which must all be compiled in because %s; the "
                 "limit is %d, so give fewer values, or narrow them with require()",
                 case_count(site->plan), cause, MOST_COMPILED_IN);
}

bool combinations_plan(struct site *site, const struct analysis_terms *terms) {
    size_t built = list_cases(site, terms->most_compiled_in);
    const char *hindrance = NULL;
    if (built > terms->most_compiled_in) {
        hindrance = recipe_hindrance(site);
        if (!hindrance)
            recipe_plan(site);
        built = list_cases(site, MOST_COMPILED_IN);
    }
    if (built > MOST_COMPILED_IN)
        report_too_many(site, hindrance);
    else if (!built)
        site_refuse(site, site->targets.items[0].name->where, "no combination of these values meets the requirements");
    if (terms->decisions)
        decisions_assign(site->arena, terms->decisions, site->plan);
    if (site_compiles_on_demand(site->plan) && terms->find_winners)
        add_winners(site, terms->find_winners(site->arena, site->plan->code_key));
    if (site_compiles_on_demand(site->plan))
        add_winners(site, decisions_winners(site->arena, site->plan));
    return built && built <= MOST_COMPILED_IN;
}
