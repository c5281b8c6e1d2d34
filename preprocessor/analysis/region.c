/* Finds where a region begins and ends, and plans its copy: a statement with all that belongs to it, or a function's
 * body. */
#include "analysis/copy.h"

#include "syntax/declarator.h"

static const char specifier_words[] =
    "static inline extern virtual explicit friend __host__ __forceinline__ __noinline__ "
    "__inline __inline__ __extension__ __attribute__ __declspec alignas";

static bool ends_statements(const struct token *token) {
    return token->kind == TOKEN_END || token_closes(token);
}

static struct token *after_phrase(struct token *token) {
    for (const struct token *first = token; !ends_statements(token) && !token_is(token, "else");
         token = token_skip(token)) {
        struct token *next = token_skip(token);
        if (token_is(token, ";") || (token_is(token, "{") && (token == first || next->kind != TOKEN_PUNCTUATION)))
            return next;
    }
    return token;
}

static struct token *after_head(struct token *keyword) {
    struct token *open = token_is(keyword->next, "constexpr") ? keyword->next->next : keyword->next;
    return token_is(open, "(") ? token_skip(open) : open;
}

/* The tree keeps `else`, `catch` and the `while` of a `do` apart from the statements that they belong to. */
static struct token *after_statement(struct token *token, int depth) {
    while (depth < DEEPEST_NESTING) {
        if (token->kind == TOKEN_DIRECTIVE) {
            token = token->next;
        } else if (token_among(token, "for while switch")) {
            token = after_head(token);
        } else if (token_among(token, "if try catch")) {
            bool is_if = token_is(token, "if");
            token = after_statement(after_head(token), depth + 1);
            if (!token_is(token, is_if ? "else" : "catch"))
                return token;
            token = is_if ? token->next : token;
        } else if (token_is(token, "do")) {
            token = after_statement(token->next, depth + 1);
        } else {
            break;
        }
    }
    return after_phrase(token);
}

static bool is_specifier(const struct token *token, int depth) {
    if (token_among(token, specifier_words) || token->kind == TOKEN_LITERAL ||
        (token_is(token, "[") && token_is(token->next, "[")))
        return true;
    if (!token->symbol->macros.count || !depth)
        return false;
    struct span body = token->symbol->macros.items[0]->body;
    return span_is_empty(body) || is_specifier(body.first, depth - 1);
}

/* A constructor has none. */
static bool read_result_type(struct site *site, struct span head, const struct declarator *declarator) {
    snippet *type = &site->plan->region->result_type;
    struct token *arrow = span_find((struct span){declarator->after, site->place}, "->"), *end = declarator->start;
    if (arrow) {
        end = span_find((struct span){arrow, site->place}, "override final requires");
        *type = copy_verbatim(site, (struct span){arrow->next, end ? end : site->place});
        return true;
    }
    while (token_among(end, "* & && const volatile __restrict__"))
        end = end->next;
    for (struct token *token = head.first; token->order < end->order; token = token_skip(token)) {
        if (token_is(token, "auto") || (token_is(token, "decltype") && token_is(token->next->next, "auto")))
            return site_refuse(site, token->where,
                               "a tuned function must state its return type; write it out, or after '->'");
        if (!is_specifier(token, 4))
            snippet_add_snippet(site->arena, type, copy_verbatim(site, (struct span){token, token_skip(token)}));
        else if (token_is(token->next, "(") && !token_opens(token))
            token = token->next;
    }
    return true;
}

static bool is_function_definition(const struct statement *statement) {
    const struct token *last = statement->span.end->previous;
    return statement->kind == STATEMENT_PHRASE && token_is(last, "}") && last->scope &&
           last->scope->kind == SCOPE_FUNCTION && last->scope->span.first == statement->span.first &&
           last->scope->span.end == statement->span.end && last->scope->head.first &&
           last->scope->head.first->order >= statement->span.first->order;
}

static bool read_function(struct site *site, const struct statement *statement) {
    struct span head = {declarator_skip_template_heads(statement->span), statement->span.end};
    struct declarator declarator;
    site->is_function = true;
    site->place = head.end->previous->partner;
    site->span = (struct span){site->place, head.end};
    declarator_read(head, false, &declarator);
    site->plan->name = declarator.name->symbol->text;
    VECTOR_EACH (line, site->directive->lines)
        directive_line_rebase(*line, site->place);
    if (token_is(declarator.name, "main"))
        return site_refuse(site, declarator.name->where,
                           "trials would run the whole program again; put the directive above a block inside main");
    if (span_find(site->place->scope->head, "constexpr consteval") ||
        (token_is(declarator.name, "operator") && !declarator.has_type))
        return site_refuse(
            site, declarator.name->where,
            "gtpp cannot tune a constexpr function or a conversion; tune a plain function that it calls");
    return read_result_type(site, head, &declarator);
}

static bool declares_anything(const struct statement *statement) {
    VECTOR_EACH (declaration, statement->span.first->scope->declarations)
        if ((*declaration)->statement == statement)
            return true;
    return false;
}

static bool follows_other_pragma(const struct token *place) {
    if (place->previous->where.source != place->where.source)
        return false;
    for (const struct token *token = place->previous; token < place; token++)
        if (token->kind == TOKEN_LINE_START && token_is(token + 1, "pragma") &&
            token_among(token + 2, "omp acc GCC unroll"))
            return true;
    return false;
}

static const char *function_name(const struct token *place) {
    for (const struct scope *scope = place->scope; scope; scope = scope->parent) {
        struct declarator declarator;
        if (scope->kind == SCOPE_FUNCTION && span_holds(scope->span, scope->head.first) &&
            declarator_read((struct span){scope->head.first, scope->span.end}, false, &declarator) && declarator.name)
            return declarator.name->symbol->text;
    }
    return "region";
}

static bool read_statement(struct site *site, const struct statement *statement) {
    struct token *first = site->place = statement->span.first;
    if (!is_in_body(first))
        return site_refuse(
            site, first->where,
            "a directive must stand above a launch, a statement, a kernel or a host function's definition");
    if (token_among(first, "else catch case default") || token_is(statement->span.end->previous, ":"))
        return site_refuse(site, first->where,
                           "a region cannot begin here; move the directive below this, or above the whole statement");
    if (statement->kind == STATEMENT_PHRASE && declares_anything(statement))
        return site_refuse(
            site, first->where,
            "a declaration cannot be a region; declare the variable above the directive, and assign to it below");
    if (first->symbol->macros.count && span_mentions((struct span){first, first->next}, "<<<"))
        return site_refuse(
            site, first->where,
            "this launch is inside a macro's definition, where gtpp cannot vary it; write the launch out "
            "here, or put braces around this statement to make it a region");
    if (follows_other_pragma(first))
        return site_refuse(site, first->where,
                           "put braces around this statement and the pragma above it, and the directive above those");
    site->span = (struct span){first, statement->kind == STATEMENT_PHRASE ? statement_last_token(statement)->next
                                                                          : after_statement(first, 0)};
    site->plan->name = function_name(first);
    return true;
}

bool region_read(struct site *site, const struct sighting *sighting) {
    const struct statement *statement = sighting->statement;
    site->noun = "region";
    site->plan->region = ARENA_NEW(site->arena, struct plan_region);
    if (span_is_empty(statement->span))
        return site_refuse(site, directive_location(site->directive),
                           "no launch or other statement follows this directive");
    if (!(is_function_definition(statement) ? read_function : read_statement)(site, statement))
        return false;
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): an end token follows the last statement
    const struct token *last = site->span.end->previous;
    if (is_in_device_code(site->place))
        return site_refuse(site, site->place->where,
                           "a region is host code, and this is device code; put the directive above the launch");
    if (sighting->holder)
        return site_refuse(
            site, site->place->where,
            "a region cannot be inside a macro's argument; put the directive above the whole macro call");
    if (last->where.source != site->place->where.source || last->branch != site->place->branch)
        return site_refuse(site, site->place->where,
                           "a region must begin and end in the same file and #if branch; put braces around it");
    return true;
}

static const char *first_cloned_kernel(const struct site *site) {
    VECTOR_EACH (node, site->varied)
        if ((*node)->kind == NODE_GLOBAL && (*node)->is_dependent &&
            declaration_is_kernel((*node)->declarations.items[0]))
            return (*node)->symbol->text;
    return "gputune_region";
}

void region_plan(struct site *site) {
    struct plan_region *region = site->plan->region;
    const struct token *last = site->span.end->previous;
    site->plan->kernel = first_cloned_kernel(site);
    site->plan->statement = site->place->where;
    site->plan->statement.end = site->plan->statement.begin;
    region->last = last->where;
    region->last.end = copy_insertion_point(site, last).end;
    region->names_its_function = span_mentions(site->span, "__func__ __FUNCTION__");
    copy_varied(site, &region->varied, site->span, (struct viewpoint){.is_at_site = true});
}
