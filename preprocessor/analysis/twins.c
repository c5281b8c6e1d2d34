/* Plans the kernel's host twins. Each declaration of the kernel gets one with the same template head and parameters, so
 * that the compiler resolves overloads, deduction, defaults and conversions as it would for the launch. */
#include "analysis/clones.h"
#include "syntax/declarator.h"

struct parameter_name {
    struct token *name;  /* null if the parameter has none */
    struct token *after; /* where one would go */
};

static struct parameter_name find_name(struct span parameter, bool of_template) {
    struct token *equals = span_find(parameter, "="), *end = equals ? equals : parameter.end;
    struct declarator declarator;
    if (of_template) {
        struct token *last = end->previous;
        bool is_named = last->kind == TOKEN_NAME && last != parameter.first && !token_among(last->previous, ":: const");
        return (struct parameter_name){is_named ? last : NULL, end};
    }
    if (!declarator_read(parameter, false, &declarator))
        return (struct parameter_name){NULL, end};
    return (struct parameter_name){declarator.has_type ? declarator.name : NULL, declarator.after};
}

static void copy_parameters(struct site *site, struct span list, bool of_template, snippet *to, string_list *names) {
    span_list parameters = span_split_types(site->arena, list);
    if (span_is_single(list) && token_is(list.first, "void"))
        return;
    VECTOR_EACH (parameter, parameters) {
        struct parameter_name found = find_name(*parameter, of_template);
        /* The twin's body names the kernel, which a parameter of the same name would hide. */
        bool hides_kernel = found.name && found.name->symbol == site->launch.kernel;
        bool keeps_name = found.name && !hides_kernel;
        const char *name =
            keeps_name ? found.name->symbol->text
                       : arena_format(site->arena, "gputune_%s%zu", of_template ? "type" : "parameter", names->count);
        struct span head = {parameter->first, hides_kernel ? found.name : found.after};
        snippet_add_text(site->arena, to, names->count ? ", " : "");
        copy_varied_without(site, to, head, (struct viewpoint){0}, "__grid_constant__");
        snippet_add_text(site->arena, to, keeps_name ? "" : arena_format(site->arena, " %s ", name));
        copy_varied(site, to, (struct span){hides_kernel ? found.name->next : found.after, parameter->end},
                    (struct viewpoint){0});
        bool is_pack = token_is(found.name ? found.name->previous : found.after->previous, "...");
        VECTOR_PUSH(site->arena, *names, arena_format(site->arena, "%s%s", name, is_pack ? "..." : ""));
    }
}

static const char *signature_of(struct site *site, const struct declaration *kernel) {
    struct text signature = {.arena = site->arena};
    span_list parameters = span_split_types(site->arena, token_inside(kernel->parameters));
    VECTOR_EACH (parameter, parameters) {
        const struct token *name = find_name(*parameter, false).name;
        struct token *equals = span_find(*parameter, "=");
        struct span type = {parameter->first, equals ? equals : parameter->end};
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the name may be null, but no token is
        SPAN_EACH (token, type)
            if (token != name && !token_among(token, "__restrict__ __restrict"))
                text_format(&signature, "%s ", token->symbol->text);
        text_add(&signature, ",");
    }
    return text_string(&signature);
}

/* A kernel that another file defines gets its twin's body at its last declaration here. */
static bool stands_for_definition(struct site *site, const struct declaration *kernel) {
    if (!site->plan->kernel_is_elsewhere)
        return false;
    VECTOR_EACH (other, site->kernel->declarations)
        if (declaration_is_kernel(*other) && (*other)->name->order > kernel->name->order &&
            string_equal(signature_of(site, *other), signature_of(site, kernel)))
            return false;
    return true;
}

static struct plan_twin *plan_twin(struct site *site, const struct declaration *kernel) {
    struct plan_twin *twin = ARENA_NEW(site->arena, struct plan_twin);
    if (kernel->kind != DECLARATION_FUNCTION) {
        twin->is_using_declaration = true;
        twin->name = copy_verbatim(site, (struct span){kernel->statement->span.first->next, kernel->name->next});
        return twin;
    }
    struct span head = kernel->template_head;
    twin->is_template = !span_is_empty(head);
    twin->is_qualified = token_is(kernel->name->previous, "::");
    twin->has_body = kernel->has_body || stands_for_definition(site, kernel);
    twin->name = copy_verbatim(site, (struct span){kernel->specifiers.end, kernel->name->next});
    if (twin->is_template)
        copy_parameters(site, (struct span){head.first->next->next, head.end->previous}, true, &twin->template_head,
                        &twin->template_arguments);
    copy_parameters(site, token_inside(kernel->parameters), false, &twin->parameters, &twin->parameter_names);
    return twin;
}

/* Specialisations and explicit instantiations are reached through the primary template's twin. */
static bool needs_twin(const struct declaration *declaration) {
    struct span head = declaration->template_head, whole = declaration->statement->span;
    if (token_is(whole.first, "using"))
        return !span_find(whole, "=");
    if (span_is_empty(head) ? span_find(declaration->specifiers, "template") != NULL
                            : token_is(head.first->next->next, ">"))
        return false;
    return declaration_is_kernel(declaration);
}

void twins_plan(struct site *site) {
    site->plan->is_kernel_cloned = site->kernel->is_dependent;
    VECTOR_EACH (declaration, site->kernel->declarations) {
        if (!needs_twin(*declaration))
            continue;
        struct plan_twin *twin = plan_twin(site, *declaration);
        struct location after = copy_insertion_point(site, statement_last_token((*declaration)->statement));
        VECTOR_PUSH(site->arena, site->plan->twins, {.identity = (*declaration)->name, .after = after, .twin = twin});
        if (site->kernel->is_dependent) {
            struct plan_item item = clones_place(site, *declaration);
            item.identity = (*declaration)->name;
            item.twin = twin;
            VECTOR_PUSH(site->arena, site->plan->clones, item);
        }
    }
}
