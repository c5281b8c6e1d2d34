/* Takes apart a launch, and refuses one that does not name a known kernel. */
#include "analysis/site.h"

#include "syntax/declarator.h"

bool declaration_is_kernel(const struct declaration *declaration) {
    return declaration->kind == DECLARATION_FUNCTION && span_mentions(declaration->specifiers, "__global__");
}

const struct declaration *statement_kernel(const struct statement *statement) {
    struct declarator declarator;
    struct span span = {declarator_skip_template_heads(statement->span), statement->span.end};
    if (statement->kind != STATEMENT_PHRASE || span_is_empty(span) || !declarator_read(span, false, &declarator) ||
        !declarator.name)
        return NULL;
    VECTOR_EACH (declaration, declarator.name->symbol->globals)
        if ((*declaration)->statement == statement && declaration_is_kernel(*declaration))
            return *declaration;
    return NULL;
}

static bool read_configuration(struct site *site, struct token *chevrons) {
    struct launch *launch = &site->launch;
    struct token *open = site->span.end->previous->partner;
    struct span inside = {token_is(chevrons, "<<") ? chevrons->next->next : chevrons->next,
                          open->previous->previous->previous};
    span_list parts = span_split_expressions(site->arena, inside);
    if (parts.count < 2 || parts.count > 4)
        return site_refuse(site, chevrons->where,
                           "expected a grid and a block, then perhaps shared memory and a stream, each written out");
    for (size_t part = 0; part < parts.count; part++)
        *(part < GEOMETRY_COUNT ? &launch->geometry[part] : &launch->stream) = parts.items[part];
    launch->arguments = span_split_expressions(site->arena, token_inside(open));
    for (span_list *list = &parts; list; list = list == &parts ? &launch->arguments : NULL)
        VECTOR_EACH (part, *list)
            if (span_is_empty(*part))
                return site_refuse(site, part->first->where, "expected an expression here");
    return true;
}

static struct token *after_qualified_name(struct token *first) {
    struct token *end = first;
    while (token_is(end, "::") || (end->kind == TOKEN_NAME && (end == first || token_is(end->previous, "::"))))
        end = end->next;
    return end;
}

struct symbol *launch_kernel(struct span launch) {
    struct token *end = after_qualified_name(launch.first), *name = end->previous;
    if (end == launch.first || name->kind != TOKEN_NAME || !token_among(end, "<<< << <"))
        return NULL;
    bool is_variable = (!token_is(name->previous, "::") && scope_lookup(name->symbol, name)) ||
                       (name->symbol->globals.count && name->symbol->globals.items[0]->kind <= DECLARATION_CONSTANT);
    return is_variable ? NULL : name->symbol;
}

static bool read_kernel_name(struct site *site, struct token *chevrons) {
    struct launch *launch = &site->launch;
    struct token *end = after_qualified_name(site->place);
    bool is_declared = false, is_defined = false;
    launch->kernel = launch_kernel(site->span);
    if (!launch->kernel)
        return site_refuse(
            site, site->place->where,
            "gtpp cannot vary a launch through a function pointer or an expression; name the kernel itself, "
            "or put braces around the launch to make it a region");
    launch->name = (struct span){site->place, end};
    launch->template_arguments = (struct span){end, chevrons};
    VECTOR_EACH (declaration, launch->kernel->globals) {
        is_declared |= declaration_is_kernel(*declaration);
        is_defined |= declaration_is_kernel(*declaration) && (*declaration)->has_body;
    }
    site->plan->kernel_is_elsewhere = !is_defined;
    if (!is_declared)
        report_error(site->unit->diagnostics, end->previous->where,
                     "gtpp finds no declaration of a kernel '%s'; write it out in this file or in one of its own "
                     "headers, or put braces around the launch to make it a region",
                     launch->kernel->text);
    return is_declared;
}

static bool is_free_of_conditionals(struct site *site, const struct token *last) {
    if (last->where.source != site->place->where.source)
        return site_refuse(site, site->place->where, "this launch ends in another file");
    for (const struct token *token = site->place; token != last; token++)
        if (token->kind == TOKEN_LINE_START || token->kind == TOKEN_DIRECTIVE)
            return site_refuse(
                site, token->where,
                "a tuned launch cannot hold a preprocessor line; move it outside the statement, or put braces "
                "around the launch to make it a region");
    return true;
}

/* Whether a macro that the holder calls declares the name, as a loop's macro does its counter. */
static bool macros_declare(const struct site *site, const struct symbol *symbol) {
    for (const struct token *token = site->holder->span.first; token != site->place; token = token->next)
        VECTOR_EACH (macro, token->symbol->macros)
            SPAN_EACH (name, (*macro)->body)
                if (name->symbol == symbol && name != (*macro)->body.first &&
                    (name->previous->kind <= TOKEN_KEYWORD ||
                     (token_among(name->previous, "* &") && name->previous->previous->kind <= TOKEN_KEYWORD &&
                      token_among(name->next, "= :"))) &&
                    !span_find((*macro)->parameters, symbol->text) && !token_among(name->previous, "return else do"))
                    return true;
    return false;
}

/* Code with preprocessor lines cannot stand in a macro's argument, so the launch is moved before the macro call. */
static bool can_be_moved(struct site *site) {
    const struct statement *holder = site->holder;
    if (holder->kind != STATEMENT_PHRASE || !is_in_body(holder->span.first) ||
        holder->span.first->branch != site->place->branch)
        return site_refuse(
            site, site->place->where,
            "gtpp cannot move this launch out of the parentheses around it; write it as a statement of its own");
    SPAN_EACH (token, site->span) {
        if (token->kind != TOKEN_NAME || name_is_foreign(token))
            continue;
        const struct declaration *local = scope_lookup(token->symbol, token);
        if ((local && span_holds(holder->span, local->name) && !span_holds(site->span, local->name)) ||
            macros_declare(site, token->symbol))
            return site_refuse(
                site, token->where,
                "this name is declared inside the macro call that holds the launch; put braces around the macro "
                "call, and the directive above them, to make it a region");
    }
    return true;
}

bool launch_read(struct site *site, const struct sighting *sighting) {
    site->noun = "launch";
    site->span = sighting_launch(site->arena, sighting);
    site->place = site->span.first;
    site->holder = sighting->holder;
    if (span_is_empty(site->span) || !is_in_body(site->place) || !(site->holder || sighting->statement->semicolon))
        return site_refuse(site, sighting->chevrons->where,
                           "expected a whole statement of the form kernel<<<grid, block>>>(arguments);");
    if (is_in_device_code(site->place))
        return site_refuse(site, site->place->where,
                           "gtpp tunes launches from host code only, and this is device code");
    return read_configuration(site, sighting->chevrons) && read_kernel_name(site, sighting->chevrons) &&
           is_free_of_conditionals(site, site->holder ? site->span.end->previous : sighting->statement->semicolon) &&
           (!site->holder || can_be_moved(site));
}
