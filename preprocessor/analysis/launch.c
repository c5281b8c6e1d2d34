/* Takes apart the statement below a directive, and refuses what is not a launch of a known kernel. */
#include "analysis/site.h"

bool declaration_is_kernel(const struct declaration *declaration) {
    return declaration->kind == DECLARATION_FUNCTION && span_mentions(declaration->specifiers, "__global__");
}

static bool refuse(struct site *site, struct location where, const char *message) {
    report_error(site->unit->diagnostics, where, "%s", message);
    return false;
}

/* Some editors reformat the chevrons as `<< <` and `>> >`, which nvcc accepts. */
static struct token *find_chevrons(struct span span) {
    for (struct token *token = span.first; token != span.end; token = token_skip(token))
        if (token_is(token, "<<<") || (token_is(token, "<<") && token_is(token->next, "<")))
            return token;
    return NULL;
}

static bool refuse_other_statement(struct site *site) {
    const struct statement *statement = site->directive->site;
    const struct token *line = site->directive->lines.items[0];
    if (span_is_empty(statement->span))
        return refuse(site, span_location(line_operands((struct token *)line)), "no launch follows this directive");
    if (span_mentions((struct span){site->place, site->place->next}, "<<<"))
        return refuse(
            site, site->place->where,
            "this launch is inside a macro's definition, where gtpp cannot vary it; write the launch out here");
    if (span_mentions(statement->span, "__global__"))
        return refuse(site, site->place->where,
                      "gtpp does not tune from a kernel's definition; put the directive above each launch of it");
    return refuse(site, site->place->where,
                  "this statement is not a launch, and gtpp does not tune regions; "
                  "put the directive directly above kernel<<<...>>>(...)");
}

static bool read_configuration(struct site *site, struct token *chevrons) {
    struct launch *launch = &site->launch;
    struct token *close = site->directive->site->span.end->previous, *end = close->partner;
    for (int count = 0; count < 3 && token_is(close, ")") && end; count++)
        end = token_is(end->previous, ">") ? end->previous : NULL;
    if (!token_is(close, ")") || !end || end->order <= chevrons->order || !site->directive->site->semicolon)
        return refuse(site, chevrons->where,
                      "expected a whole statement of the form kernel<<<grid, block>>>(arguments);");
    struct span inside = {token_is(chevrons, "<<") ? chevrons->next->next : chevrons->next, end};
    span_list parts = span_split_expressions(site->arena, inside);
    if (parts.count < 2 || parts.count > 4)
        return refuse(site, chevrons->where,
                      "expected a grid and a block, then perhaps shared memory and a stream, each written out");
    for (size_t part = 0; part < parts.count; part++)
        *(part < GEOMETRY_COUNT ? &launch->geometry[part] : &launch->stream) = parts.items[part];
    launch->arguments = span_split_expressions(site->arena, token_inside(close->partner));
    for (span_list *list = &parts; list; list = list == &parts ? &launch->arguments : NULL)
        VECTOR_EACH (part, *list)
            if (span_is_empty(*part))
                return refuse(site, part->first->where, "expected an expression here");
    return true;
}

static bool read_kernel_name(struct site *site, struct token *chevrons) {
    struct launch *launch = &site->launch;
    struct token *end = site->place;
    while (end != chevrons &&
           (token_is(end, "::") || (end->kind == TOKEN_NAME && (end == site->place || token_is(end->previous, "::")))))
        end = end->next;
    struct token *name = end->previous;
    bool is_plain = end != site->place && name->kind == TOKEN_NAME && (end == chevrons || token_is(end, "<"));
    bool is_variable =
        is_plain && (scope_lookup(name->symbol, name) ||
                     (name->symbol->globals.count && name->symbol->globals.items[0]->kind <= DECLARATION_CONSTANT));
    if (!is_plain || is_variable)
        return refuse(site, site->place->where,
                      "gtpp cannot vary a launch through a function pointer or an expression; name the kernel itself");
    launch->name = (struct span){site->place, end};
    launch->template_arguments = (struct span){end, chevrons};
    launch->kernel = name->symbol;
    VECTOR_EACH (declaration, name->symbol->globals)
        if (declaration_is_kernel(*declaration) && (*declaration)->has_body)
            return true;
    report_error(site->unit->diagnostics, name->where,
                 "gtpp finds no definition of a kernel '%s'; it must be written out in this file or in one of its own "
                 "headers, not produced by a macro",
                 name->symbol->text);
    return false;
}

static bool is_in_host_function(struct site *site) {
    for (const struct scope *scope = site->place->scope; scope; scope = scope->parent)
        if (scope->kind == SCOPE_FUNCTION && span_mentions(scope->head, "__global__ __device__"))
            return refuse(site, site->place->where, "gtpp tunes launches from host code only, and this is device code");
    return true;
}

static bool is_free_of_conditionals(struct site *site) {
    const struct directive *directive = site->directive;
    VECTOR_EACH (line, directive->lines)
        if ((*line)->branch != directive->lines.items[0]->branch)
            return refuse(site, (*line)->where, "the lines of one directive must be in the same #if branch");
    const struct token *last = directive->site->semicolon;
    if (last->where.source != site->place->where.source)
        return refuse(site, site->place->where, "this launch ends in another file");
    for (const struct token *token = site->place; token != last; token++)
        if (token->kind == TOKEN_LINE_START)
            return refuse(site, token->where,
                          "a tuned launch cannot hold a preprocessor line; move it outside the statement");
    return true;
}

bool launch_read(struct site *site) {
    const struct statement *statement = site->directive->site;
    struct token *chevrons = statement->kind == STATEMENT_PHRASE ? find_chevrons(statement->span) : NULL;
    if (!chevrons || !site->place->scope)
        return refuse_other_statement(site);
    return read_configuration(site, chevrons) && read_kernel_name(site, chevrons) && is_in_host_function(site) &&
           is_free_of_conditionals(site);
}
