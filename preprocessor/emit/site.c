#include "emit/site.h"

#include "emit/items.h"

static void add_string_or_null(struct text *out, const char *string) {
    if (string)
        text_add_quoted(out, string);
    else
        text_add(out, "nullptr");
    text_add(out, ", ");
}

static void emit_values(struct text *out, const struct plan_param *param, size_t index) {
    text_format(out, "static const gputune_value gputune_values%zu[] = {", index);
    VECTOR_EACH (value, param->values) {
        if (value->is_identifier)
            text_format(out, "{GPUTUNE_IDENTIFIER, 0, \"%s\"}, ", value->text);
        else
            text_format(out, "{GPUTUNE_NUMBER, (long long)%s, nullptr}, ", value->text);
    }
    text_add(out, "}; ");
}

static void emit_tables(struct text *out, const struct plan_site *site) {
    render_position(out, site->directive_lines.items[0], NULL, true);
    for (size_t index = 0; index < site->params.count; index++)
        emit_values(out, &site->params.items[index], index);
    text_add(out, "\nstatic const gputune_param gputune_params[] = {");
    VECTOR_EACH (param, site->params)
        text_format(out, "{\"%s\", gputune_values%td, %zu, %d}, ", param->name, param - site->params.items,
                    param->values.count, param_is_compiled(param));
    text_add(out, "};\nstatic const gputune_combination gputune_combinations[] = {");
    VECTOR_EACH (combination, site->combinations) {
        text_add(out, "{");
        add_string_or_null(out, combination->failed_requirement);
        add_string_or_null(out, combination->compile_error);
        text_add(out, "}, ");
    }
    text_add(out, "};\nstatic const gputune_site gputune_this_site = {");
    add_string_or_null(out, site->name);
    add_string_or_null(out, site->statement.source->path);
    text_format(out, "%zu, GPUTUNE_TOOLKIT, ", source_line(site->statement.source, site->statement.begin));
    add_string_or_null(out, site->code_key);
    add_string_or_null(out, site->clauses_key);
    add_string_or_null(out, site->reference.key);
    text_format(out, "%d, %d, %d, %d, %.17g, %.17g, gputune_params, %zu, gputune_combinations};\n",
                site->calls_external_code, site->reference.is_external, site->sections.count > 0, site->is_exact,
                site->absolute_tolerance, site->relative_tolerance, site->params.count);
    text_add(out, "static void *gputune_site_state;\nstatic __thread gputune::memo gputune_recent;\n");
}

static bool has_identifiers(const struct plan_param *param) {
    VECTOR_EACH (value, param->values)
        if (value->is_identifier)
            return true;
    return false;
}

static void emit_original_values(struct text *out, const struct plan_site *site) {
    static const char absent[] = "{GPUTUNE_ABSENT, 0, nullptr},\n";
    text_add(out, "const gputune_value gputune_original_values[] = {\n");
    VECTOR_EACH (param, site->params) {
        if (param->kind == PARAM_MACRO)
            text_format(out, "#ifdef %s\n", param->name);
        render_position(out, site->directive_lines.items[0], NULL, true);
        if (!param->original)
            text_add(out, absent);
        else if (has_identifiers(param))
            text_format(out, "{GPUTUNE_IDENTIFIER, 0, GPUTUNE_EXPANDED_TEXT_OF(%s)},\n", param->original);
        else /* The sum gives an empty macro a value. */
            text_format(out, "{GPUTUNE_NUMBER, (long long)(%s%s), nullptr},\n", param->original,
                        param->kind == PARAM_MACRO ? " + 0" : "");
        if (param->kind == PARAM_MACRO)
            text_format(out, "#else\n%s#endif\n", absent);
    }
    text_add(out, "};\n");
}

static void emit_twin_call(struct rendering rendering, bool is_varied) {
    const struct plan_site *site = rendering.site;
    render_snippet(rendering, site->kernel_name);
    text_add(rendering.out, TWIN_SUFFIX);
    if (site->is_kernel_cloned)
        render_suffix(rendering);
    render_snippet(rendering, is_varied ? site->template_arguments.varied : site->template_arguments.written);
    text_add(rendering.out, is_varied ? "(gputune_variant" : "(gputune_written");
    VECTOR_EACH (argument, site->arguments) {
        text_add(rendering.out, ", ");
        if (argument->is_evaluated_once)
            text_format(rendering.out, "gputune_argument%td", argument - site->arguments.items);
        else
            render_snippet(rendering, is_varied && argument->varied.count ? argument->varied : argument->written);
    }
    text_add(rendering.out, ");");
}

static void emit_between(struct rendering rendering, const char *before, snippet code, const char *behind) {
    if (!code.count)
        return;
    text_add(rendering.out, before);
    render_snippet(rendering, code);
    text_add(rendering.out, behind);
}

static void emit_written_launch(struct rendering rendering) {
    const struct plan_site *site = rendering.site;
    emit_between(rendering, "gputune::launch gputune_written;\ngputune_written.configure(", site->grid.written, "");
    emit_between(rendering, ", ", site->block.written, "");
    emit_between(rendering, ", ", site->shared.written, "");
    emit_between(rendering, ", ", site->stream.written, "");
    text_add(rendering.out, ");");
    VECTOR_EACH (argument, site->arguments) {
        if (argument->is_evaluated_once) {
            text_format(rendering.out, " auto &&gputune_argument%td = ", argument - site->arguments.items);
            emit_between(rendering, "(", argument->written, ");");
        }
    }
    emit_twin_call(rendering, false);
    text_add(rendering.out, "\n");
}

static void emit_geometry(struct rendering rendering, const struct plan_operand *part, const char *before,
                          const char *behind) {
    if (rendering.combination != AS_WRITTEN || !part->is_overridden)
        emit_between(rendering, before, part->varied, behind);
}

/* The case for the original recomputes it, so that the library can see whether recomputing gives the same launch. */
static void emit_case(struct rendering rendering) {
    const struct plan_site *site = rendering.site;
    bool is_original = rendering.combination == AS_WRITTEN;
    if (is_original)
        text_add(rendering.out, "case GPUTUNE_ORIGINAL: {");
    else
        text_format(rendering.out, "case %zu: { /* %s */", rendering.combination,
                    site->combinations.items[rendering.combination].suffix);
    render_macros_begin(rendering, &site->macros);
    render_snippet(rendering, is_original ? site->locals : site->checked_locals);
    emit_geometry(rendering, &site->grid, " gputune_variant.set_grid(dim3(", "));");
    emit_geometry(rendering, &site->block, " gputune_variant.set_block(dim3(", "));");
    emit_geometry(rendering, &site->shared, " gputune_variant.shared_bytes = (", ");");
    emit_twin_call(rendering, true);
    render_macros_end(rendering, &site->macros);
    text_add(rendering.out, "return nullptr; }\n");
}

static void emit_variants(struct rendering rendering, const size_t *index) {
    const struct plan_site *site = rendering.site;
    text_add(rendering.out, "[&](gputune::launch &gputune_variant, int gputune_combination_index, const long long "
                            "*gputune_numbers) -> const char * {\n"
                            "gputune_variant.configure_like(gputune_written);\nswitch (gputune_combination_index) {\n");
    emit_case(rendering);
    for (rendering.combination = 0; rendering.combination < site->combinations.count; rendering.combination++) {
        rendering.tag = index ? render_tag(rendering.out->arena, *index, rendering.combination) : NULL;
        if (combination_is_built(&site->combinations.items[rendering.combination]))
            emit_case(rendering);
    }
    render_position(rendering.out, site->statement, NULL, true);
    text_add(rendering.out, "} return \"it was not built\"; },\n");
}

static void emit_sections(struct rendering rendering) {
    text_add(rendering.out, "[&](gputune::clauses &gputune_clauses) {");
    VECTOR_EACH (section, rendering.site->sections) {
        render_position(rendering.out, section->pointer.items[0].where, NULL, true);
        text_add(rendering.out, "gputune_clauses.section(");
        text_add_quoted(rendering.out, section->name);
        emit_between(rendering, section->is_scratch ? ", true, (" : ", false, (", section->pointer, "), ");
        emit_between(rendering, "(", section->first, ") + ");
        text_add(rendering.out, "0");
        emit_between(rendering, ", (", section->count, ")");
        text_add(rendering.out, ");");
    }
    text_add(rendering.out, " },\n");
}

static void emit_reference(struct rendering rendering) {
    const struct plan_reference *reference = &rendering.site->reference;
    text_add(rendering.out, "[&](gputune::clauses &gputune_clauses) {");
    VECTOR_EACH (argument, reference->arguments) {
        if (argument->is_evaluated_once) {
            text_format(rendering.out, " auto &&gputune_on_host%td = ", argument - reference->arguments.items);
            emit_between(rendering, "gputune_clauses.on_host(", argument->written, ");");
        }
    }
    emit_between(rendering, " if (gputune_clauses.services.calls_reference) (void)", reference->callee, "(");
    VECTOR_EACH (argument, reference->arguments) {
        text_add(rendering.out, argument == reference->arguments.items ? "" : ", ");
        if (argument->is_evaluated_once)
            text_format(rendering.out, "gputune_on_host%td", argument - reference->arguments.items);
        else
            render_snippet(rendering, argument->written);
    }
    text_add(rendering.out, reference->callee.count ? "); }" : " }");
}

void site_emit(struct text *out, const struct plan_site *site, const size_t *index) {
    struct rendering rendering = {out, site, AS_WRITTEN, NULL};
    text_add(out, site->borrows_ceil_div ? "{ using gputune::ceil_div;" : "{");
    emit_tables(out, site);
    emit_original_values(out, site);
    emit_written_launch(rendering);
    text_add(out, "gputune::dispatch({gputune_this_site, gputune_site_state, GPUTUNE_THIS_MODULE, gputune_written, "
                  "gputune_original_values, GPUTUNE_HAS_STREAM_PER_THREAD}, gputune_recent,\n");
    emit_variants(rendering, index);
    emit_sections(rendering);
    emit_reference(rendering);
    text_add(out, "); }");
}
