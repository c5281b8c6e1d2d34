#include "analysis/copy.h"

#include <stdlib.h>

struct copier {
    struct site *site;
    snippet *to;
    const struct source *source;
    size_t copied_up_to;
};

/* Their failure in a region's trial is the variant's, and must not reach the program's error check. */
static const char launch_calls[] =
    "cudaLaunchKernel cudaLaunchKernelEx cudaLaunchKernelExC cudaLaunchCooperativeKernel cudaFuncSetAttribute";

static void add_text(struct site *site, snippet *to, const char *text) {
    snippet_add_text(site->arena, to, text);
}

static void flush(struct copier *copier, size_t end) {
    VECTOR_PUSH(copier->site->arena, *copier->to,
                {.kind = PIECE_TEXT,
                 .text = copier->source->text + copier->copied_up_to,
                 .length = end - copier->copied_up_to});
    copier->copied_up_to = end;
}

static void resume_at(struct copier *copier, size_t offset) {
    VECTOR_PUSH(copier->site->arena, *copier->to, {.kind = PIECE_POSITION, .where = {copier->source, offset, offset}});
    copier->copied_up_to = offset;
}

snippet copy_verbatim(struct site *site, struct span span) {
    snippet copy = {0};
    if (!span_is_empty(span)) {
        struct copier copier = {site, &copy, span.first->where.source, 0};
        resume_at(&copier, span.first->where.begin);
        flush(&copier, span_location(span).end);
    }
    return copy;
}

const char *copy_local_name(struct site *site, const struct node *node) {
    return arena_format(site->arena, "%s_gputune%zu", node->symbol->text, node->index);
}

static bool is_renamed(const struct node *node) {
    return node && node->is_dependent;
}

static void rename_token(struct copier *copier, const struct token *token, const struct node *node) {
    flush(copier, token->where.begin);
    copier->copied_up_to = token->where.end;
    add_text(copier->site, copier->to,
             node->kind == NODE_GLOBAL ? token->symbol->text : copy_local_name(copier->site, node));
    if (node->kind == NODE_GLOBAL)
        VECTOR_PUSH(copier->site->arena, *copier->to, {.kind = PIECE_SUFFIX});
}

static bool redefines_param(const struct site *site, const struct token *line) {
    VECTOR_EACH (target, site->targets)
        if (token_among(line + 1, "define undef") && line[2].symbol == target->name->symbol)
            return true;
    return false;
}

/* Returns the last token used. */
static struct token *replace_initializer(struct copier *copier, const struct declaration *declaration,
                                         struct piece value) {
    struct token *last = declaration->initializer.end->previous;
    flush(copier, declaration->name->where.end);
    add_text(copier->site, copier->to, " = ");
    VECTOR_PUSH(copier->site->arena, *copier->to, value);
    resume_at(copier, last->where.end);
    return last;
}

/* If the token is the name of a constant that a param overrides, replaces its value. Returns the last token used. */
static struct token *override_constant(struct copier *copier, struct token *token) {
    const struct declaration *nested = nested_constant_at(token);
    const struct node *param = nested ? graph_param_of_nested(copier->site, nested) : NULL;
    if (!param)
        return token;
    return replace_initializer(copier, nested, (struct piece){.kind = PIECE_VALUE, .param = param->index});
}

/* The same for a param that is declared inside the region. */
static struct token *override_inner(struct copier *copier, struct token *token) {
    const struct declaration *inner = NULL;
    const struct node *param = graph_param_declared_by(copier->site, token, &inner);
    if (!param)
        return token;
    const char *name = copy_local_name(copier->site, param);
    return replace_initializer(copier, inner, (struct piece){.kind = PIECE_TEXT, .text = name, .length = strlen(name)});
}

/* The user's own `#pragma unroll` beside the directive gives way to it. */
static bool is_replaced_unroll(const struct site *site, const struct token *line) {
    VECTOR_EACH (target, site->targets)
        if (target->loop && token_is(line + 1, "pragma") && token_is(line + 2, "unroll") &&
            target->loop->line->previous->order < line->order && line->order < target->loop->line->next->order)
            return true;
    return false;
}

static struct token *drop_line(struct copier *copier, struct token *line) {
    flush(copier, line->where.begin);
    VECTOR_EACH (target, copier->site->targets) {
        if (target->loop && target->loop->line == line) {
            add_text(copier->site, copier->to, "#pragma unroll ");
            VECTOR_PUSH(copier->site->arena, *copier->to, {.kind = PIECE_VALUE, .param = target->node->index});
        }
    }
    resume_at(copier, line->partner->where.begin);
    return line->partner;
}

static bool is_excused_call(const struct site *site, const struct token *name) {
    return site->plan->region && name->kind == TOKEN_NAME && token_among(name, launch_calls) &&
           token_is(name->next, "(") && name->next->partner && !token_among(name->previous, ":: . ->") &&
           !name->symbol->globals.count;
}

static void excuse_call(struct copier *copier, const struct token *token) {
    bool begins = is_excused_call(copier->site, token);
    if (begins || (token_is(token, ")") && token->partner && is_excused_call(copier->site, token->partner->previous))) {
        flush(copier, token->where.begin);
        add_text(copier->site, copier->to, begins ? "gputune::excused(" : ")");
    }
}

/* In a clause it is gputune's, which takes any two integers, even if the program has its own. */
static bool is_built_in(const struct site *site, const struct token *token) {
    VECTOR_EACH (line, site->directive->lines)
        if (token > *line && token < (*line)->partner)
            return token_is(token, "ceil_div") && !token->symbol->macros.count && token_is(token->next, "(") &&
                   !token_among(token->previous, ":: . ->");
    return false;
}

void copy_varied_without(struct site *site, snippet *to, struct span span, struct viewpoint viewpoint,
                         const char *words) {
    if (span_is_empty(span))
        return;
    struct location whole = span_location(span);
    struct copier copier = {site, to, whole.source, 0};
    resume_at(&copier, whole.begin);
    for (struct token *token = span.first; token->where.begin < whole.end; token++) {
        const struct node *node = graph_resolve(site, token, viewpoint);
        excuse_call(&copier, token);
        if (token->kind == TOKEN_DIRECTIVE ||
            (token->kind == TOKEN_LINE_START && (redefines_param(site, token) || is_replaced_unroll(site, token)))) {
            token = drop_line(&copier, token);
        } else if (token_among(token, words)) {
            flush(&copier, token->where.begin);
            copier.copied_up_to = token->where.end;
        } else if (is_built_in(site, token)) {
            flush(&copier, token->where.begin);
            add_text(site, to, "gputune::");
        } else if (is_renamed(node)) {
            rename_token(&copier, token, node);
        } else {
            token = (viewpoint.is_at_site ? override_inner : override_constant)(&copier, token);
        }
    }
    flush(&copier, whole.end);
}

void copy_varied(struct site *site, snippet *to, struct span span, struct viewpoint viewpoint) {
    copy_varied_without(site, to, span, viewpoint, "");
}

bool copy_is_open(const struct site *site, const struct node *node) {
    return site->is_outline && node->is_open;
}

static void copy_enumerator(struct site *site, snippet *to, const struct declaration *enumerator,
                            struct viewpoint viewpoint) {
    const struct declaration *previous = enumerator->previous_enumerator;
    copy_varied(site, to, (struct span){enumerator->name, enumerator->name->next}, viewpoint);
    add_text(site, to, " = +(");
    if (!span_is_empty(enumerator->initializer)) {
        copy_varied(site, to, enumerator->initializer, viewpoint);
    } else if (previous) {
        copy_varied(site, to, (struct span){previous->name, previous->name->next}, viewpoint);
        add_text(site, to, " + 1");
    } else {
        add_text(site, to, "0");
    }
    add_text(site, to, ")");
}

void copy_declaration(struct site *site, snippet *to, const struct node *node, const struct declaration *declaration) {
    struct viewpoint viewpoint = {.is_at_site = node->is_at_site};
    if (declaration->kind == DECLARATION_ENUMERATOR) {
        add_text(site, to, copy_is_open(site, node) ? "const auto " : "constexpr auto ");
        copy_enumerator(site, to, declaration, viewpoint);
    } else {
        struct extent extent = declaration_extent(declaration);
        const char *dropped = copy_is_open(site, node) ? "static thread_local constexpr inline extern __device__"
                              : node->is_at_site       ? "static thread_local"
                                                       : "";
        for (size_t part = 0; part < 3; part++)
            copy_varied_without(site, to, extent.parts[part], viewpoint, part == 1 ? dropped : "");
    }
    add_text(site, to, declaration->has_body ? "\n" : ";\n");
}

struct location copy_insertion_point(struct site *site, const struct token *token) {
    /* Lines added in a branch that is not taken are still counted, and the marker after them is not seen. */
    for (const struct branch *branch = token->branch; branch; branch = branch->conditional->parent) {
        VECTOR_EACH (other, branch->conditional->branches)
            if ((*other)->line->order > token->order)
                VECTOR_PUSH(site->arena, site->whole_plan->marks, {(*other)->line->partner->where, ""});
        VECTOR_PUSH(site->arena, site->whole_plan->marks, {branch->conditional->last_line->partner->where, ""});
    }
    return (struct location){token->where.source, token->where.end, token->where.end};
}

const char *copy_branch_marker(struct site *site, const struct branch *branch) {
    const char *name = arena_format(site->arena, "GPUTUNE_BRANCH_%u", branch->line->order);
    struct token end = *branch->line->partner;
    end.branch = (struct branch *)branch;
    struct location where = copy_insertion_point(site, &end);
    VECTOR_PUSH(site->arena, site->whole_plan->marks, {where, arena_format(site->arena, "#define %s", name)});
    return name;
}

const struct conditional *copy_dependent_conditional(const struct site *site, const struct branch *branch) {
    const struct conditional *outermost = NULL;
    for (; branch; branch = branch->conditional->parent)
        if (is_renamed(graph_find_conditional(site, branch->conditional)))
            outermost = branch->conditional;
    return outermost;
}

void copy_conditions(struct site *site, snippet *to, const struct branch *branch) {
    VECTOR_EACH (other, branch->conditional->branches) {
        struct token *line = (*other)->line;
        const char *text = span_text(site->arena, (struct span){line + 1, line->partner});
        if (line->order <= branch->line->order)
            add_text(site, to, arena_format(site->arena, "\n#%s\n", text));
    }
}

/* Repeats the conditions from `outermost` inwards, so that they are tested with the variant's values. */
static void repeat_conditions(struct site *site, snippet *before, snippet *behind, const struct branch *branch,
                              const struct conditional *outermost) {
    if (branch->conditional != outermost)
        repeat_conditions(site, before, behind, branch->conditional->parent, outermost);
    copy_conditions(site, before, branch);
    add_text(site, behind, "\n#endif\n");
}

void copy_guard(struct site *site, snippet *before, snippet *behind, const struct branch *branch,
                const struct branch *destination) {
    const struct conditional *dependent = copy_dependent_conditional(site, branch);
    const struct branch *fixed = dependent ? dependent->parent : branch;
    if (!branch_encloses(fixed, destination)) {
        add_text(site, before, arena_format(site->arena, "\n#ifdef %s\n", copy_branch_marker(site, fixed)));
        add_text(site, behind, "\n#endif\n");
    }
    if (dependent)
        repeat_conditions(site, before, behind, branch, dependent);
}

/* A macro that merely uses a param follows it by itself. */
static bool needs_new_definition(struct site *site, const struct node *node) {
    VECTOR_EACH (macro, node->symbol->macros) {
        if (copy_dependent_conditional(site, (*macro)->line->branch))
            return true;
        SPAN_EACH (token, (*macro)->body)
            if (is_renamed(graph_resolve(site, token, (struct viewpoint){node->is_at_site, *macro})))
                return true;
    }
    return false;
}

static void repeat_definition(struct site *site, snippet *to, const struct macro *macro, const struct token *place,
                              bool is_at_site) {
    snippet behind = {0}, definition = {0};
    copy_guard(site, to, &behind, macro->line->branch, place->branch);
    add_text(site, to, arena_format(site->arena, "\n#undef %s\n", macro->name->symbol->text));
    if (!macro->is_undefinition) {
        copy_varied(site, &definition, line_operands(macro->line), (struct viewpoint){is_at_site, macro});
        /* Its first piece is a position, which would break the line. */
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a copy is never empty
        definition.items[0] = (struct piece){.kind = PIECE_TEXT, .text = "#define ", .length = 8};
        snippet_add_snippet(site->arena, to, definition);
        add_text(site, to, "\n");
    }
    snippet_add_snippet(site->arena, to, behind);
}

static int by_line(const void *left, const void *right) {
    unsigned first = (*(const struct macro *const *)left)->line->order,
             second = (*(const struct macro *const *)right)->line->order;
    return (first > second) - (first < second);
}

struct plan_macros copy_macros(struct site *site, const struct token *place, bool is_at_site) {
    struct plan_macros macros = {0};
    VECTOR(const struct macro *) definitions = {0};
    VECTOR_EACH (element, site->varied) {
        const struct node *node = *element;
        /* A conditional's macros are looked up without the site's locals, wherever its text goes. */
        bool applies = node->is_at_site ? is_at_site : !is_at_site || !graph_has_site_macro(site, node->symbol);
        if (node->kind != NODE_MACRO || !node->is_dependent || !applies || !needs_new_definition(site, node))
            continue;
        VECTOR_PUSH(site->arena, macros.names, node->symbol->text);
        VECTOR_EACH (macro, node->symbol->macros)
            if ((*macro)->line->order < place->order)
                VECTOR_PUSH(site->arena, definitions, *macro);
    }
    if (definitions.count)
        qsort(definitions.items, definitions.count, sizeof(void *), by_line);
    VECTOR_EACH (macro, definitions)
        repeat_definition(site, &macros.definitions, *macro, place,
                          is_at_site && graph_has_site_macro(site, (*macro)->name->symbol));
    return macros;
}
