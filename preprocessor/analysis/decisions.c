#include "analysis/decisions.h"

#include "analysis/analyse.h"
#include <string.h>

/* Null if the winner has no such param. */
static const char *value_of(struct arena *arena, const struct plan_decision *decision, const struct plan_param *param) {
    const char *lead = arena_format(arena, "\n%s=", param->name), *at = strstr(decision->values, lead);
    return at ? arena_copy_text(arena, at + strlen(lead), strcspn(at + strlen(lead), "\n")) : NULL;
}

static bool has_params_of(struct arena *arena, const struct plan_decision *decision, const struct plan_site *site) {
    VECTOR_EACH (param, site->params)
        if (!value_of(arena, decision, param))
            return false;
    return decision->value_count == site->params.count;
}

void decisions_assign(struct arena *arena, const decision_list *all, struct plan_site *site) {
    site->has_decisions_file = true;
    VECTOR_EACH (decision, *all)
        if (string_equal(decision->site, site->name))
            VECTOR_PUSH(arena, site->decisions, *decision);
    /* A name is no part of a key, so the store may know the site by an earlier one, or by that of its double. */
    VECTOR_EACH (decision, *all)
        if (!string_equal(decision->site, site->name) && has_params_of(arena, decision, site))
            VECTOR_PUSH(arena, site->decisions, *decision);
}

/* A decision has numbers. Any value that only the compiler can work out, such as a sizeof, may be the one meant. */
static string_list spellings_of(struct arena *arena, const struct plan_param *param, const char *wanted) {
    string_list spellings = {0};
    VECTOR_EACH (value, param->values) {
        bool is_exact = string_equal(value->text, wanted);
        spellings.count = is_exact ? 0 : spellings.count;
        if (is_exact || (!value->is_known && !value->is_identifier))
            VECTOR_PUSH(arena, spellings, value->text);
        if (is_exact)
            break;
    }
    return spellings;
}

static string_list candidates_of(struct arena *arena, const struct plan_decision *decision,
                                 const struct plan_site *site) {
    string_list candidates = {0};
    VECTOR_PUSH(arena, candidates, "");
    VECTOR_EACH (param, site->params) {
        string_list spellings = spellings_of(arena, param, value_of(arena, decision, param)), longer = {0};
        if (candidates.count * spellings.count > USUAL_MOST_COMPILED_IN)
            return longer;
        VECTOR_EACH (candidate, candidates)
            VECTOR_EACH (spelling, spellings)
                VECTOR_PUSH(arena, longer, arena_format(arena, "%s%s=%s\n", *candidate, param->name, *spelling));
        candidates = longer;
    }
    return candidates;
}

string_list decisions_winners(struct arena *arena, const struct plan_site *site) {
    string_list winners = {0};
    VECTOR_EACH (decision, site->decisions) {
        string_list candidates =
            has_params_of(arena, decision, site) ? candidates_of(arena, decision, site) : (string_list){0};
        VECTOR_EACH (candidate, candidates)
            VECTOR_PUSH(arena, winners, *candidate);
    }
    return winners;
}
