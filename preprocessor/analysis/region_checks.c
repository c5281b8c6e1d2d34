/* Refuses what a region cannot do, because it is copied into a function of its own and runs many times. */
#include "analysis/effects.h"

#include <string.h>

static const char harmless_mpi_calls[] = "MPI_Wtime MPI_Wtick MPI_Abort MPI_Comm_rank MPI_Comm_size ncclGetErrorString";
static const char releases[] = "free fclose cudaFree cudaFreeHost cudaFreeAsync cudaFreeArray cuMemFree";

static bool is_statement_of(const struct scope *scope, const char *keywords) {
    struct token *open = scope->span.first->previous;
    if (token_among(scope->span.first, keywords) && scope->span.first->scope == scope)
        return true;
    /* As in `FOR_EACH(row) { ... }`. */
    struct token *macro = token_is(open->previous, ")") ? open->previous->partner->previous : open->previous;
    return token_is(open, "{") && macro && macro->symbol->macros.count &&
           span_mentions((struct span){macro, macro->next}, keywords);
}

/* Whether, within the region, a lambda or a statement with one of the keywords stands around the token. */
static bool is_enclosed(const struct site *site, const struct token *token, const char *keywords) {
    for (const struct scope *scope = token->scope; scope && span_holds(site->span, scope->span.first);
         scope = scope->parent)
        if (scope->kind == SCOPE_FUNCTION || is_statement_of(scope, keywords))
            return true;
    return false;
}

static bool has_label(const struct site *site, const struct symbol *label) {
    SPAN_EACH (token, site->span)
        if (token->symbol == label && token_is(token->next, ":") && token_among(token->previous, "; { } :"))
            return true;
    return false;
}

static bool macro_leaves(const struct site *site, struct token *macro) {
    struct span alone = {macro, macro->next};
    return (span_mentions(alone, "return goto") && !is_enclosed(site, macro, "")) ||
           (span_mentions(alone, "break continue") && !span_mentions(alone, "for while switch") &&
            !is_enclosed(site, macro, "for while do switch"));
}

static bool is_jump_out(const struct site *site, struct token *token) {
    if (token->symbol->macros.count)
        return macro_leaves(site, token);
    if (token_is(token, "goto"))
        return !has_label(site, token->next->symbol);
    return token_among(token, "return break continue") && !is_enclosed(site, token,
                                                                       token_is(token, "break") ? "for while do switch"
                                                                       : token_is(token, "continue") ? "for while do"
                                                                                                     : "");
}

static bool is_assigned(struct span span, const struct symbol *symbol) {
    SPAN_EACH (token, span)
        if (token->symbol == symbol && (assignment_at(token) || token_is(token->previous, "&")))
            return true;
    return false;
}

/* The outer variable that this token frees, closes or destroys, or null. */
static const struct token *released_variable(const struct site *site, struct token *token) {
    const struct token *name = NULL;
    if (token_is(token, "delete"))
        name = token_is(token->next, "[") ? token_skip(token->next) : token->next;
    else if (token->kind == TOKEN_NAME && token_is(token->next, "(") && !token_among(token->previous, ". ->") &&
             (token_among(token, releases) ||
              (string_starts_with(token->symbol->text, "cu") && strstr(token->symbol->text, "Destroy"))))
        name = token->next->next;
    /* Trials see when device memory is replaced, as a workspace that grows is, but not host memory. */
    struct span earlier = {site->place, token_is(token, "cudaFree") ? site->span.end : token};
    if (!name || name->kind != TOKEN_NAME || is_assigned(earlier, name->symbol))
        return NULL;
    const struct declaration *local = scope_lookup(name->symbol, name);
    return (local ? !span_holds(site->span, local->name) : name->symbol->globals.count > 0) ? name : NULL;
}

static void check_token(struct site *site, struct token *token) {
    const struct node *node = graph_resolve(site, token, (struct viewpoint){.is_at_site = true});
    if (!site->is_function && is_jump_out(site, token))
        site_refuse(site, token->where,
                    "this jumps out of the region; widen the region to hold its target, put the directive on the whole "
                    "function, or set a flag and jump after the region");
    else if (token_among(token, "case default") && !token_is(token->previous, "=") &&
             !is_enclosed(site, token, "switch"))
        site_refuse(site, token->where,
                    "a switch outside the region jumps in here; put the directive above the whole switch");
    else if (token_among(token, "static thread_local") && function_around(token) && declares_mutable_state(token))
        site_refuse(site, token->where,
                    "variants cannot share this static variable with the original; declare it outside the region");
    else if (released_variable(site, token))
        site_refuse(
            site, token->where,
            "a region runs many times, so it cannot release what was made outside it; do that after the region");
    else if (node && node->is_dependent && node->kind != NODE_GLOBAL && assignment_at(token) &&
             !is_own_parameter(site, scope_lookup(token->symbol, token)))
        report_error(site->unit->diagnostics, token->where,
                     "'%s' depends on a param, so each variant has a copy of its own and must not assign to it; "
                     "declare it inside the region",
                     token->symbol->text);
}

static void check_no_include(struct site *site) {
    const struct token *last = site->span.end->previous;
    for (const struct token *token = site->place; token < last; token++)
        if (token->kind == TOKEN_LINE_START && token_among(token + 1, "include undef") &&
            !(token->branch && token->branch->is_dead))
            site_refuse(site, token->where, "a region cannot hold an #include or an #undef; move it outside");
}

static bool is_collective_call(const struct token *token) {
    const char *text = token->symbol->text;
    return (string_starts_with(text, "MPI_") || string_starts_with(text, "nccl")) && token_is(token->next, "(") &&
           !token_among(token, harmless_mpi_calls) && !token->symbol->globals.count && !token->symbol->macros.count;
}

static bool writes_surface(const struct token *token) {
    return string_starts_with(token->symbol->text, "surf") && string_ends_with(token->symbol->text, "write") &&
           !token->symbol->globals.count && token_among(token->next, "( <");
}

static void check_reached_code(struct site *site) {
    span_list code = variables_code(site);
    VECTOR_EACH (span, code) {
        SPAN_EACH (token, *span) {
            if (!is_collective_call(token) && !writes_surface(token))
                continue;
            site_refuse(
                site, token->where,
                writes_surface(token)
                    ? "trials cannot restore a surface; write through a pointer instead"
                    : "a region cannot call MPI or NCCL, because each rank repeats it a different number of times; "
                      "narrow the region to the computation between such calls");
            report_note(site->unit->diagnostics, site->place->where, "the region begins here");
            return;
        }
    }
}

void region_check(struct site *site) {
    for (enum geometry part = 0; part < GEOMETRY_COUNT; part++)
        if (!span_is_empty(site->directive->overrides[part]))
            site_refuse(
                site, site->directive->overrides[part].first->previous->previous->where,
                "grid(), block() and shared() are for a launch, and this is a region; use the param in its launches");
    SPAN_EACH (token, site->span)
        check_token(site, token);
    check_no_include(site);
    check_reached_code(site);
}
