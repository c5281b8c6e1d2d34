#include "analysis/uses.h"

#include "gputune/abi.h"
#include <stdint.h>

static const char copies[] = "cudaMemcpy cudaMemcpyAsync cudaMemcpyToSymbol cudaMemcpyToSymbolAsync memcpy";
static const char modifiers[] = "= += -= *= /= %= &= |= ^= <<= ++ -- . [ ->";

static bool is_use_of(const struct token *token, const struct declaration *variable) {
    return token->symbol == variable->name->symbol && token != variable->name && !name_is_foreign(token);
}

static const struct token *start_of_path(const struct token *last) {
    while (token_among(last->previous, ". ->"))
        last = last->previous->previous;
    return last;
}

/* The '(' of the call that the token is in an argument of, after passing at most that many commas; or null. */
static const struct token *call_around(const struct token *token, size_t most_commas) {
    for (token = token->previous; token && !token_among(token, "( [ { ;"); token = token->previous) {
        if (token_is(token, ",") && !most_commas--)
            return NULL;
        if (token_closes(token) && token->partner)
            token = token->partner;
    }
    return token_is(token, "(") ? token : NULL;
}

static bool takes_values(const struct token *open) {
    return open && (open->previous->kind != TOKEN_NAME || token_among(open->previous, "printf fprintf"));
}

static bool element_is_only_read(const struct token *first, const struct token *after) {
    const struct token *before = first->previous;
    if (token_among(before, "& ++ -- : return") || token_among(after, modifiers) ||
        (token_is(after, ">") && token_is(after->next, ">=")))
        return false;
    if (token_is(before, "="))
        return !token_among(before->previous->previous, "& &&");
    return !token_among(before, "( , {") || !token_among(after, ") , }") || takes_values(call_around(first, SIZE_MAX));
}

bool use_keeps_target(const struct token *use) {
    const struct token *first = start_of_path(use), *open = call_around(first, 1);
    if (token_is(use->next, "[") && use->next->partner)
        return element_is_only_read(first, token_skip(use->next));
    if (token_is(use->next, ".")) /* a data member is noted by itself */
        return use->next->next->kind == TOKEN_NAME &&
               (!token_among(use->next->next->next, "( <") || token_among(use->next->next, "size empty"));
    return open && token_is(first->previous, ",") && token_among(open->previous, copies);
}

unsigned traits_of_global(span_list code, const struct declaration *variable) {
    bool keeps_target = true, has_arrow = false, is_indexed = false, is_called = false;
    VECTOR_EACH (span, code) {
        SPAN_EACH (token, *span) {
            const struct declaration *meant = is_use_of(token, variable) ? scope_lookup(token->symbol, token) : NULL;
            if (!is_use_of(token, variable) || (meant && meant != variable))
                continue;
            keeps_target &= use_keeps_target(token);
            has_arrow |= token_is(token->next, "->");
            is_called |= token_among(token->next, "-> (");
            is_indexed |= token_among(token->next, "[ + ++ +=");
        }
    }
    if (variable->scope)
        SPAN_EACH (token, variable->scope->span)
            has_arrow |= is_use_of(token, variable) && token_is(token->next, "->");
    return (keeps_target ? GPUTUNE_KEEPS_TARGET : 0) | (has_arrow && !is_indexed ? GPUTUNE_ONE_OBJECT : 0) |
           (is_called ? GPUTUNE_LEADS_ON : 0);
}

static bool is_set_first(const struct site *site, const struct declaration *variable) {
    struct token *use = site->place;
    while (use != site->span.end && !is_use_of(use, variable))
        use = use->next;
    if (use == site->span.end || !token_is(use->next, "="))
        return false;
    for (const struct token *token = use->next; token != site->span.end && !token_is(token, ";"); token = token->next)
        if (is_use_of(token, variable))
            return false;
    bool begins_loop = token_is(use->previous, "(") && token_is(use->previous->previous, "for");
    bool is_unconditional = token_is(site->place, "{") && token_among(use->previous, "; { }") && use->scope &&
                            use->scope->parent == site->place->scope;
    return begins_loop || is_unconditional || use == site->place;
}

/* Its bytes are whatever was on the stack, and would make each run a new shape. */
static bool was_never_set(const struct site *site, const struct declaration *variable) {
    if (!variable->statement || variable->scope->kind == SCOPE_CLASS || !span_is_empty(variable->initializer) ||
        span_find(variable->specifiers, "static extern"))
        return false;
    for (const struct token *token = variable->name; token != site->place; token = token->next)
        if (is_use_of(token, variable))
            return false;
    for (const struct scope *scope = site->place->scope; scope && scope != variable->scope; scope = scope->parent)
        if (scope->kind == SCOPE_LOOP && scope->span.first != site->place)
            return false;
    return true;
}

static bool is_reference(const struct declaration *variable) {
    const struct token *before = variable->name->previous;
    return token_among(token_is(before, "...") ? before->previous : before, "& &&");
}

bool is_own_parameter(const struct site *site, const struct declaration *variable) {
    return site->is_function && variable && variable->scope == site->place->scope && !is_reference(variable);
}

unsigned traits_of_local(const struct site *site, span_list code, const struct declaration *variable) {
    return traits_of_global(code, variable) | (is_own_parameter(site, variable) ? GPUTUNE_PRIVATE : 0) |
           (is_set_first(site, variable) || was_never_set(site, variable) ? GPUTUNE_UNSET : 0);
}
