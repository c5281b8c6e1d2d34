/* Keys for stored results: a hash of the tokens that can change a site's behaviour, and no others. Comments, layout
 * and the params' values are left out, so editing those retunes nothing that is already known. */
#include "analysis/copy.h"

#include <string.h>

struct digest {
    struct text text;
    bool pastes_tokens; /* so a name may be used that the graph cannot see */
};

static void add_token(void *context, struct token *token) {
    struct digest *digest = context;
    text_append(&digest->text, token->symbol->text, strlen(token->symbol->text) + 1);
    digest->pastes_tokens |= token_is(token, "##");
}

static void add_span(struct digest *digest, struct span span) {
    span_visit(span, add_token, digest);
    text_add(&digest->text, "\n");
}

/* Which branch a definition is in matters as much as the conditions, which have nodes of their own. */
static void add_branch(struct digest *digest, const struct branch *branch) {
    for (; branch; branch = branch->conditional->parent)
        add_span(digest, (struct span){branch->line + 1, branch->line->partner});
}

static void add_node(struct digest *digest, const struct node *node) {
    VECTOR_EACH (declaration, node->declarations) {
        struct extent extent = declaration_extent(*declaration);
        for (size_t part = 0; part < 3; part++)
            add_span(digest, extent.parts[part]);
        add_branch(digest, (*declaration)->name->branch);
    }
    if (node->kind == NODE_MACRO) {
        VECTOR_EACH (macro, node->symbol->macros) {
            add_span(digest, (struct span){(*macro)->line + 1, (*macro)->line->partner});
            add_branch(digest, (*macro)->line->branch);
        }
    } else if (node->kind == NODE_CONDITIONAL) {
        VECTOR_EACH (branch, node->conditional->branches)
            add_span(digest, line_operands((*branch)->line));
    }
}

const char *keys_of_unit(struct unit *unit, const char *flags) {
    struct digest digest = {.text = {.arena = unit->arena}};
    text_add(&digest.text, flags);
    VECTOR_EACH (file, unit->files) {
        VECTOR_EACH (token, (*file)->tokens) {
            if (token->kind == TOKEN_DIRECTIVE)
                token = token->partner;
            else
                add_token(&digest, token);
        }
    }
    return string_digest(unit->arena, text_string(&digest.text), digest.text.length);
}

/* A variable's value is part of the shape or the input. Anything else local is code. */
static bool is_code(const struct node *local) {
    return local->is_dependent || local->declarations.items[0]->kind != DECLARATION_VARIABLE || node_is_lambda(local);
}

static void use(struct site *site, struct node *root, struct digest *digest, struct span span, bool is_at_site) {
    add_span(digest, span);
    graph_use_span(site, root, span, is_at_site);
}

static bool takes_types(const struct node *function) {
    VECTOR_EACH (declaration, function->declarations)
        if (span_find((*declaration)->template_head, "class typename"))
            return true;
    return false;
}

static void use_classes(struct site *site, struct node *root, struct digest *digest) {
    (void)digest;
    VECTOR_EACH (declaration, site->unit->globals)
        if ((*declaration)->members)
            graph_use_node(site, root, graph_global(site, (*declaration)->name->symbol));
}

/* A macro given on the command line that the user's code never names is meant for a library's headers. */
static void use_library_macros(struct site *site, struct node *root, struct digest *digest) {
    (void)root;
    VECTOR_EACH (symbol, site->unit->symbols->all)
        VECTOR_EACH (macro, (*symbol)->macros)
            if (string_equal((*symbol)->text, "NDEBUG") ||
                ((*symbol)->use_count == (*symbol)->macros.count &&
                 (*macro)->line->where.source == site->unit->command_line->source))
                add_span(digest, (struct span){(*macro)->line + 1, (*macro)->line->partner});
}

static bool is_only_declared(const struct node *node) {
    VECTOR_EACH (declaration, node->declarations)
        if ((*declaration)->kind != DECLARATION_FUNCTION || (*declaration)->has_body)
            return false;
    return node->kind == NODE_GLOBAL;
}

/* A macro call may declare any name that it is given and that other code uses. */
static bool may_declare_used_name(const struct statement *call) {
    struct token *open = span_find(call->span, "(");
    if (!open || !token_is(call->span.end->previous, ")"))
        return false;
    SPAN_EACH (token, token_inside(open))
        if (token->kind == TOKEN_NAME && !token->symbol->globals.count && !token->symbol->macros.count &&
            token->symbol->use_count > 1)
            return true;
    return false;
}

/* What decides the meaning of names in ways that the graph does not follow. */
static void use_surroundings(struct site *site, struct node *root, struct digest *digest) {
    text_add(&digest->text, site->system_headers.digest);
    VECTOR_EACH (function, symbols_intern(site->unit->symbols, "operator", 8)->globals)
        graph_use_node(site, root, graph_operator(site, *function));
    VECTOR_EACH (statement, site->unit->namespace_choices)
        add_span(digest, (*statement)->span);
    VECTOR_EACH (statement, site->unit->macro_calls)
        if (may_declare_used_name(*statement) && !span_mentions((*statement)->span, "__device__ __constant__"))
            use(site, root, digest, (*statement)->span, false);
}

static bool calls_external_code(const struct site *site, node_list reached) {
    VECTOR_EACH (node, reached)
        VECTOR_EACH (declaration, (*node)->declarations)
            if (is_only_declared(*node) &&
                (site->plan->region || span_mentions((*declaration)->specifiers, "__device__ __global__")))
                return true;
    return false;
}

static const char *finish(struct site *site, struct digest *digest, node_list reached) {
    VECTOR_EACH (node, reached)
        add_node(digest, *node);
    if (digest->pastes_tokens)
        text_add(&digest->text, site->whole_plan->unit_key);
    return string_digest(site->arena, text_string(&digest->text), digest->text.length);
}

/* Works out a part when the first site asks, from a site without params that no conditional holds. */
static const struct shared_part *share(const struct site *asking, struct shared_part *part,
                                       void (*use_part)(struct site *, struct node *, struct digest *)) {
    if (part->key)
        return part;
    struct site site = {.unit = asking->unit,
                        .arena = asking->arena,
                        .system_headers = asking->system_headers,
                        .whole_plan = asking->whole_plan,
                        .plan = &(struct plan_site){0},
                        .place = &(struct token){0}};
    struct digest digest = {.text = {.arena = site.arena}};
    graph_create(&site);
    struct node *root = graph_root(&site);
    use_part(&site, root, &digest);
    node_list reached = graph_reach(&site, root, is_code);
    part->key = finish(&site, &digest, reached);
    bool are_all_searched = device_data_is_guessed(site.unit);
    VECTOR_EACH (node, reached)
        if (are_all_searched || is_only_declared(*node) || device_data_is_in(*node))
            VECTOR_PUSH(site.arena, part->notable, *node);
    return part;
}

static void add_part(struct site *site, struct digest *digest, node_list *reached, const struct shared_part *part) {
    text_add(&digest->text, part->key);
    VECTOR_EACH (node, part->notable)
        VECTOR_PUSH(site->arena, *reached, *node);
}

static void use_directive(struct site *site, struct node *root, struct digest *digest) {
    const struct directive *directive = site->directive;
    for (enum geometry part = 0; part < GEOMETRY_COUNT; part++)
        add_span(digest, directive->overrides[part]);
    VECTOR_EACH (section, directive->sections) {
        text_add(&digest->text, section->is_scratch ? "scratch" : "out");
        use(site, root, digest, section->pointer, true);
        use(site, root, digest, section->first, true);
        use(site, root, digest, section->count, true);
    }
    VECTOR_EACH (key, directive->keys)
        add_span(digest, *key);
    /* A value such as `fast_sum` names code; the value itself stays out of the key. */
    VECTOR_EACH (param, directive->params)
        VECTOR_EACH (value, param->values)
            graph_use_span(site, root, value->value, false);
}

static void compute_code_key(struct site *site, const char *flags) {
    struct digest digest = {.text = {.arena = site->arena}};
    struct node *root = graph_root(site);
    text_add(&digest.text, flags);
    node_list notable = {0};
    add_part(site, &digest, &notable, share(site, &site->shared->library_macros, use_library_macros));
    add_part(site, &digest, &notable, share(site, &site->shared->surroundings, use_surroundings));
    use(site, root, &digest, site->is_function ? site->directive->site->span : site->span, true);
    VECTOR_EACH (target, site->targets)
        if (target->loop)
            add_span(&digest, (struct span){target->loop->line->next,
                                            statement_last_token(target->loop->directive->site)->next});
    for (enum geometry part = 0; part < GEOMETRY_COUNT; part++)
        graph_use_span(site, root, site->directive->overrides[part], true);
    use_directive(site, root, &digest);
    /* A template may be given any class or lambda of the unit, from anywhere, so all of them count. */
    if (site->plan->region || takes_types(site->kernel)) {
        add_part(site, &digest, &notable, share(site, &site->shared->classes, use_classes));
        VECTOR_EACH (body, site->unit->device_lambdas)
            use(site, root, &digest, token_inside(*body), true);
    }
    VECTOR_EACH (statement, site->unit->macro_calls)
        if (span_mentions((*statement)->span, "__device__ __constant__"))
            use(site, root, &digest, (*statement)->span, false);
    node_list reached = graph_reach(site, root, is_code);
    site->plan->code_key = finish(site, &digest, reached);
    VECTOR_EACH (node, notable)
        VECTOR_PUSH(site->arena, reached, *node);
    site->plan->calls_external_code = calls_external_code(site, reached);
    device_data_find(site, reached);
}

/* Also true of a callee that the unit does not declare where gtpp can see it. */
static bool calls_unseen_code(struct site *site, node_list reached) {
    struct token *callee = site->directive->reference.first;
    while (token_is(callee, "::") || token_is(callee->next, "::"))
        callee = callee->next;
    bool is_unseen =
        !callee->symbol->globals.count && !callee->symbol->macros.count && !scope_lookup(callee->symbol, site->place);
    VECTOR_EACH (node, reached)
        is_unseen |= is_only_declared(*node);
    return is_unseen;
}

static void compute_reference_key(struct site *site) {
    struct digest digest = {.text = {.arena = site->arena}};
    struct node *root = graph_root(site);
    use(site, root, &digest, site->directive->reference, true);
    node_list notable = {0}, reached = graph_reach(site, root, is_code);
    add_part(site, &digest, &notable, share(site, &site->shared->surroundings, use_surroundings));
    site->plan->reference.key = finish(site, &digest, reached);
    site->plan->reference.is_external = calls_unseen_code(site, reached) || calls_unseen_code(site, notable);
}

void keys_compute(struct site *site, const char *flags) {
    struct digest requirements = {.text = {.arena = site->arena}};
    struct node *root = graph_root(site);
    VECTOR_EACH (condition, site->directive->requirements)
        use(site, root, &requirements, *condition, true);
    site->plan->clauses_key = finish(site, &requirements, graph_reach(site, root, is_code));
    compute_code_key(site, flags);
    if (!span_is_empty(site->directive->reference))
        compute_reference_key(site);
}
