#include "emit/tables.h"

#include <string.h>

void tables_emit_text(struct text *out, const char *string) {
    if (string)
        text_add_quoted(out, string);
    else
        text_add(out, "nullptr");
    text_add(out, ", ");
}

/* For a directive without a param: the powers of two to try along each axis, by the dimensions of the block. */
static const struct {
    int least, most;
} block_sizes[3][3] = {{{32, 1024}, {1, 1}, {1, 1}}, {{8, 256}, {1, 32}, {1, 1}}, {{8, 64}, {1, 8}, {1, 8}}};

static void emit_spelt_number(struct text *out, const struct plan_value *value) {
    text_format(out, "{GPUTUNE_NUMBER, (long long)%s, ", value->text);
    text_add_quoted(out, value->text);
    text_add(out, "}, ");
}

/* Returns how many. */
static size_t emit_values(struct text *out, const struct plan_site *site, size_t index, size_t form) {
    const struct plan_param *param = &site->params.items[index];
    size_t count = param->values.count;
    text_format(out, "static const gputune_value gputune_values%zu_%zu[] = {", form, index);
    if (param->kind == PARAM_BLOCK)
        for (int size = block_sizes[form][index].least; size <= block_sizes[form][index].most; size *= 2, count++)
            text_format(out, "{GPUTUNE_NUMBER, %d, nullptr}, ", size);
    VECTOR_EACH (value, param->values) {
        if (value->is_identifier)
            text_format(out, "{GPUTUNE_IDENTIFIER, 0, \"%s\"}, ", value->text);
        else if (!value->is_known && site->recipe)
            emit_spelt_number(out, value);
        else
            text_format(out, "{GPUTUNE_NUMBER, (long long)%s, nullptr}, ", value->text);
    }
    text_add(out, "}; ");
    return count;
}

static void emit_params(struct text *out, const struct plan_site *site, size_t form) {
    struct text list = {.arena = out->arena};
    render_position(out, site->directive_lines.items[0], NULL, true);
    for (size_t index = 0; index < site->params.count; index++) {
        const struct plan_param *param = &site->params.items[index];
        text_format(&list, "{\"%s\", gputune_values%zu_%zu, %zu, %d}, ", param->name, form, index,
                    emit_values(out, site, index, form), param_has_cases(param));
    }
    text_format(out, "\nstatic const gputune_param gputune_params%zu[] = {%s};\n", form, text_string(&list));
}

static void emit_site(struct text *out, const struct plan_site *site, size_t form) {
    text_add(out, "{");
    tables_emit_text(out, site->name);
    tables_emit_text(out, site->place.path);
    text_format(out, "%zu, GPUTUNE_TOOLKIT, ", site->place.number);
    tables_emit_text(out, site->code_key);
    tables_emit_text(out, site->clauses_key);
    tables_emit_text(out, site->reference.key);
    text_format(out, "%d, %d, %d, %d, %d, ", site->calls_external_code, site->reference.is_external,
                site->sections.count > 0, site->region != NULL, site->kernel_is_elsewhere);
    text_format(out, "%d, %.17g, %.17g, gputune_params%zu, %zu, gputune_combinations},\n", site->is_exact,
                site->absolute_tolerance, site->relative_tolerance, form, site->params.count);
}

/* All but plain characters are escaped: nvcc warns of bytes that are not UTF-8, and tools that search a source for
 * launches or directives should find none here. */
static void emit_line_text(struct text *out, const char *text) {
    text_add(out, "\"");
    for (const char *at = text; *at; at++) {
        if (((*at >= ' ' && *at <= '~') || *at == '\t') && !strchr("\"\\?#<@", *at))
            text_append(out, at, 1);
        else
            text_format(out, "\\%03o", (unsigned char)*at);
    }
    text_add(out, "\"");
}

static void emit_excerpt(struct text *out, const struct plan_site *site) {
    text_add(out, "static const gputune_line gputune_excerpt[] = {");
    VECTOR_EACH (line, site->excerpt) {
        text_add(out, "{");
        tables_emit_text(out, line->path);
        text_format(out, "%zu, ", line->number);
        emit_line_text(out, line->text);
        text_add(out, "}, ");
    }
    text_add(out, "{nullptr, 0, nullptr}};\n");
}

static void emit_decisions(struct text *out, const struct plan_site *site) {
    text_add(out, "static const gputune_built_decision gputune_decisions[] = {");
    VECTOR_EACH (decision, site->decisions) {
        const struct gputune_built_decision *built = &decision->built;
        text_add(out, "{");
        tables_emit_text(out, built->device);
        tables_emit_text(out, built->winner);
        text_format(out, "{%#llxULL, %#llxULL}, %#llxULL, %#xU, %#xU, %d}, ", built->context[0], built->context[1],
                    built->signature, built->family, built->space, built->was_predicted);
    }
    text_add(out, "{}};\n");
}

void tables_emit(struct text *out, const struct plan_site *site) {
    size_t forms = site_tunes_block(site) ? 3 : 1;
    for (size_t form = 0; form < forms; form++)
        emit_params(out, site, form);
    emit_excerpt(out, site);
    if (site->has_decisions_file)
        emit_decisions(out, site);
    text_add(out, "static const gputune_combination gputune_combinations[] = {");
    VECTOR_EACH (combination, site->combinations) {
        text_add(out, "{");
        tables_emit_text(out, combination->failed_requirement);
        tables_emit_text(out, combination->compile_error);
        text_add(out, "}, ");
    }
    text_add(out, "};\nstatic const gputune_site gputune_sites[] = {");
    for (size_t form = 0; form < forms; form++)
        emit_site(out, site, form);
    text_format(out, "};\nstatic void *gputune_site_states[%zu];\nstatic __thread gputune::memo gputune_recent;\n",
                forms);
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

void tables_emit_values(struct rendering rendering) {
    emit_original_values(rendering.out, rendering.site);
    if (!rendering.site->keys.count)
        return;
    text_add(rendering.out, "const gputune_value gputune_keys[] = {");
    VECTOR_EACH (key, rendering.site->keys) {
        render_between(rendering, "{GPUTUNE_NUMBER, gputune::key_of((", key->value, "), 0), ");
        text_add_quoted(rendering.out, key->text);
        text_add(rendering.out, "}, ");
    }
    text_add(rendering.out, "};\n");
}

void tables_emit_meeting(struct text *out, const struct plan_site *site) {
    const char *form = site_tunes_block(site) ? "gputune_written.last_axis()" : "0";
    text_format(out,
                "{gputune_sites[%s], gputune_site_states[%s], GPUTUNE_THIS_MODULE, gputune_written, "
                "gputune_original_values, %s, %zu, GPUTUNE_HAS_STREAM_PER_THREAD, ",
                form, form, site->keys.count ? "gputune_keys" : "nullptr", site->keys.count);
    tables_emit_text(out, site->metric);
    text_add(out, site->recipe ? "&gputune_site_recipe" : "nullptr");
    text_format(out, ", gputune_excerpt, %s}", site->has_decisions_file ? "gputune_decisions" : "nullptr");
}
