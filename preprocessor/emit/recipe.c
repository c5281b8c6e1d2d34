#include "emit/recipe.h"

#include "emit/carried.h"
#include "emit/tables.h"

static void emit_texts(struct text *out, const char *name, string_list texts) {
    text_format(out, "static const char *const %s[] = {", name);
    VECTOR_EACH (text, texts)
        tables_emit_text(out, *text);
    text_add(out, "nullptr};\n");
}

static void emit_files(struct text *out, const char *name, translation files) {
    text_format(out, "static const gputune_file %s[] = {\n", name);
    VECTOR_EACH (file, files) {
        text_add(out, "{");
        tables_emit_text(out, file->path);
        tables_emit_text(out, text_string(&file->text));
        text_add(out, "},\n");
    }
    text_add(out, "{nullptr, nullptr}};\n");
}

static void emit_winner(struct text *out, const struct plan_site *site, const struct plan_combination *combination,
                        const char *config) {
    text_format(out, "{%td, {", combination - site->combinations.items);
    for (size_t param = 0; param < site->params.count; param++)
        text_format(out, "%td, ",
                    combination->values[param] ? combination->values[param] - site->params.items[param].values.items
                                               : 0);
    text_add(out, "}, ");
    tables_emit_text(out, config);
    text_add(out, "}, ");
}

static void emit_built(struct text *out, const struct plan_site *site) {
    text_add(out, "static const gputune_built gputune_known_winners[] = {");
    VECTOR_EACH (combination, site->combinations)
        VECTOR_EACH (winner, combination->winners)
            emit_winner(out, site, combination, *winner);
    text_add(out, "{GPUTUNE_ORIGINAL, {}, nullptr}};\n");
}

void recipe_emit(struct text *out, const struct plan *plan, size_t index, const struct emit_options *options) {
    const struct plan_site *site = &plan->sites.items[index];
    bool compiles = site_compiles_on_demand(site);
    unsigned constant_params = 0, code_params = 0;
    for (size_t param = 0; param < site->params.count; param++) {
        constant_params |= (unsigned)param_is_compiled(&site->params.items[param]) << param;
        code_params |= (unsigned)site->params.items[param].shapes_code << param;
    }
    emit_built(out, site);
    emit_texts(out, "gputune_constants", site->recipe->constants);
    emit_texts(out, "gputune_flags", options->compiler.flags);
    emit_files(out, "gputune_whole", compiles ? carried_whole(out->arena, plan, index, options) : (translation){0});
    emit_files(out, "gputune_lean", compiles ? carried_lean(out->arena, plan, index, options) : (translation){0});
    text_format(out, "static const gputune_recipe gputune_site_recipe = {%u, %u, gputune_known_winners, ",
                constant_params, code_params);
    tables_emit_text(out, site->kernel);
    text_add(out, "gputune_constants, gputune_whole, gputune_lean, ");
    tables_emit_text(out, options->compiler.nvcc);
    tables_emit_text(out, options->directory);
    tables_emit_text(out, options->compiler.architectures);
    text_add(out, "gputune_flags};\n");
}
