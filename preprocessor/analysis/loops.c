/* Loops below an `unroll` directive, each of which is one more dimension of the sites that reach it. */
#include "analysis/graph.h"

static bool has_other_clause(const struct directive *directive) {
    struct span operands = line_operands(directive->lines.items[0]);
    return directive->lines.count > 1 || operands.first->next != directive->unroll_clause ||
           token_skip(directive->unroll_clause->next) != operands.end;
}

bool loop_read(struct unit *unit, const struct directive *directive) {
    const struct token *loop = directive->site->span.first;
    const char *fault =
        has_other_clause(directive)
            ? "'unroll' stands alone, in a directive above its loop; the other clauses go above the launch"
        : directive->site->kind != STATEMENT_CONTROL || !token_among(loop, "for while do")
            ? "'unroll' must stand directly above a for, while or do loop"
        : !is_in_device_code(loop) ? "'unroll' is for loops in device code, and this is host code"
                                   : NULL;
    if (fault)
        report_error(unit->diagnostics, directive->unroll_clause->where, "%s", fault);
    return !fault;
}

static bool reaches(node_list reached, const struct token *line) {
    VECTOR_EACH (node, reached) {
        VECTOR_EACH (declaration, (*node)->declarations) {
            struct extent extent = declaration_extent(*declaration);
            if (span_holds(extent.parts[0], line) || span_holds(extent.parts[2], line))
                return true;
        }
    }
    return false;
}

/* The params must be known before the real graph is made, so this takes a graph of its own. */
loop_list loops_reached(const struct site *site) {
    loop_list found = {0};
    if (!site->loops.count)
        return found;
    struct site probe = *site;
    probe.targets.count = 0;
    graph_create(&probe);
    struct node *root = graph_root(&probe);
    graph_use_span(&probe, root, site->span, true);
    node_list reached = graph_reach(&probe, root, node_is_lambda);
    VECTOR_EACH (loop, site->loops) {
        if (span_holds(site->span, loop->line) || reaches(reached, loop->line)) {
            loop->is_reached = true;
            VECTOR_PUSH(site->arena, found, *loop);
        }
    }
    return found;
}
