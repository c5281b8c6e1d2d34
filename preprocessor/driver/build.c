#include "driver/build.h"

#include "base/diagnostics.h"
#include "base/files.h"
#include "driver/blame.h"
#include "driver/includes.h"
#include "driver/names.h"
#include "driver/process.h"
#include "driver/recipe_flags.h"
#include <errno.h>
#include <stdio.h>
#include <string.h>

typedef VECTOR(struct plan_combination *) combination_list;

struct build {
    struct arena *arena;
    struct command *command;
    struct outcome failure; /* the one to show, if the build cannot be saved */
};

static struct outcome own_failure(const char *messages) {
    return (struct outcome){.status = 1, .was_interrupted = true, .messages = messages};
}

static void translate(struct build *build, struct input *input, bool tags_variants) {
    input->options.tags_variants = tags_variants;
    input->options.compiler.flags = command_variant_flags(build->command); /* they grow as includes are arranged */
    input->files = emit_translation(build->arena, input->plan, &input->options);
    input->argument->replacement = input->files.items[0].path;
    includes_insert_forced(build->command, input->files);
}

static struct outcome write_translation(struct build *build, struct input *input, bool tags_variants) {
    translate(build, input, tags_variants);
    VECTOR_EACH (file, input->files)
        if (!folder_create(build->arena, path_folder(build->arena, file->path)) ||
            !file_write(build->arena, file->path, text_string(&file->text), file->text.length))
            return own_failure(
                arena_format(build->arena, "gtpp: error: cannot write %s: %s\n", file->path, strerror(errno)));
    return (struct outcome){0};
}

static const char *trial_object(struct build *build, const struct input *input) {
    return arena_format(build->arena, "%s/trial.o", input->options.folder);
}

static struct outcome compile_translation(struct build *build, struct input *input, bool tags_variants) {
    struct outcome outcome = write_translation(build, input, tags_variants);
    string_list words = command_trial_words(build->command, input->files.items[0].path, trial_object(build, input));
    return outcome.status ? outcome : process_run(build->arena, words, true);
}

static combination_list built_combinations(struct build *build, const struct input *input) {
    combination_list all = {0};
    VECTOR_EACH (site, input->plan->sites)
        VECTOR_EACH (combination, site->combinations)
            if (combination_is_built(combination))
                VECTOR_PUSH(build->arena, all, combination);
    return all;
}

/* Compiles the file with only the first `count` of the combinations. */
static struct outcome compile_first(struct build *build, struct input *input, combination_list all, size_t count) {
    for (size_t index = count; index < all.count; index++)
        all.items[index]->compile_error = "left out";
    struct outcome outcome = compile_translation(build, input, false);
    VECTOR_EACH (combination, all)
        (*combination)->compile_error = NULL;
    return outcome;
}

/* For an error that names no variant: finds the first one whose presence makes the file fail. */
static bool drop_by_bisection(struct build *build, struct input *input, struct outcome failure) {
    combination_list all = built_combinations(build, input);
    size_t passing = 0, failing = all.count;
    struct outcome without_variants = compile_first(build, input, all, 0);
    if (without_variants.status || !all.count) {
        build->failure = without_variants.status ? without_variants : failure;
        return false;
    }
    while (failing - passing > 1 && !failure.was_interrupted) {
        size_t middle = (passing + failing) / 2;
        struct outcome outcome = compile_first(build, input, all, middle);
        *(outcome.status ? &failing : &passing) = middle;
        failure = outcome.status ? outcome : failure;
    }
    all.items[passing]->compile_error = blame_first_error(build->arena, failure.messages);
    return !failure.was_interrupted;
}

/* A mistake in the program itself is best told by nvcc, on the file as the user wrote it. */
static bool compiles_as_written(struct build *build, struct input *input) {
    struct outcome outcome = {0};
    string_list words = command_plain_trial_words(build->command, input->argument->value, trial_object(build, input));
    if (!input->is_known_to_compile)
        outcome = process_run(build->arena, words, true);
    if (outcome.status)
        build->failure = outcome;
    input->is_known_to_compile = !outcome.status;
    return input->is_known_to_compile;
}

static bool drop_culprits(struct build *build, input_list inputs) {
    size_t dropped = 0;
    VECTOR_EACH (input, inputs)
        dropped += blame_from_messages(build->arena, input->plan, build->failure.messages);
    if (dropped || strstr(build->failure.messages, "collect2"))
        return dropped;
    VECTOR_EACH (input, inputs) {
        if (!compiles_as_written(build, input))
            return false;
        struct outcome tagged = compile_translation(build, input, true);
        if (tagged.status)
            return !tagged.was_interrupted && (blame_from_messages(build->arena, input->plan, tagged.messages) ||
                                               drop_by_bisection(build, input, tagged));
    }
    return false;
}

static void report_dropped(const struct plan_site *site) {
    const struct plan_combination *first = NULL;
    size_t dropped = 0, built = 0;
    VECTOR_EACH (combination, site->combinations) {
        built += combination_is_built(combination);
        if (combination->compile_error && dropped++ == 0)
            first = combination;
    }
    if (first && site->recipe && first->is_outline)
        fprintf(stderr,
                "%s:%zu: %s: the host code of some variants of '%s' does not compile: %s; if it needs a param as "
                "a constant, --gputune-compile-in=512 compiles each variant in\n",
                site->statement.source->path, source_line(site->statement.source, site->statement.begin),
                built ? "note" : "warning", site->name, first->compile_error);
    else if (first)
        fprintf(stderr, "%s:%zu: %s: %zu of %zu variants of '%s' do not compile and are left out; %s%s%s\n",
                site->statement.source->path, source_line(site->statement.source, site->statement.begin),
                built ? "note" : "warning", dropped, dropped + built, site->name, first->label,
                *first->label ? ": " : "", first->compile_error);
}

/* An error in the directive's own lines that every variant has is a slip in a clause, and no property of a variant. */
static bool report_broken_clause(struct build *build, const struct plan_site *site) {
    const struct plan_combination *failed = NULL;
    VECTOR_EACH (combination, site->combinations) {
        if (combination_is_built(combination))
            return false;
        failed = !failed && combination->compile_error ? combination : failed;
    }
    VECTOR_EACH (line, site->directive_lines) {
        if (failed && source_line(line->source, line->begin) <= failed->error_line &&
            failed->error_line <= source_line(line->source, line->end - 1)) {
            struct diagnostics diagnostics = {.messages = {.arena = build->arena}};
            report_error(&diagnostics, *line, "in this directive: %s", failed->compile_error);
            build->failure = (struct outcome){.status = 1, .messages = text_string(&diagnostics.messages)};
            return true;
        }
    }
    return false;
}

static bool has_sound_clauses(struct build *build, input_list inputs) {
    VECTOR_EACH (input, inputs)
        VECTOR_EACH (site, input->plan->sites)
            if (report_broken_clause(build, site))
                return false;
    return true;
}

/* Shows what the last run of nvcc said, and mends what it wrote. A failed compile leaves a dependency file too. */
static int finish(struct build *build, input_list inputs) {
    struct outcome *last = &build->failure;
    int cause = 0;
    VECTOR_EACH (input, inputs) {
        last->messages = names_restore_in_messages(build->arena, input->files, last->messages);
        if (!names_restore_in_outputs(build->command, input->files, &last->output))
            cause = errno;
    }
    fputs(last->messages, stderr);
    if (fwrite(text_string(&last->output), 1, last->output.length, stdout) < last->output.length || fflush(stdout))
        cause = errno;
    if (cause && cause != EPIPE)
        fprintf(stderr, "gtpp: error: cannot write nvcc's output: %s\n", strerror(cause));
    if (last->status || cause)
        return last->status ? last->status : 1;
    VECTOR_EACH (input, inputs) {
        blame_remember(build->arena, input->plan, build->command->nvcc);
        VECTOR_EACH (site, input->plan->sites)
            report_dropped(site);
    }
    return 0;
}

/* Whether the copies can be given all the headers that the user's files would get. */
static bool arrange_includes(struct build *build, input_list inputs) {
    const char *forced = NULL;
    VECTOR_EACH (input, inputs) {
        translate(build, input, false);
        if (input->has_computed_include)
            includes_keep_folders(build->command, input->files);
        forced = forced ? forced : includes_find_forced(build->command, input->files);
    }
    const char *hindrance = forced ? includes_take_over_forced(build->command) : NULL;
    if (hindrance)
        fprintf(stderr, "gtpp: error: -include names %s, which needs translating, so %s\n", forced, hindrance);
    return !hindrance;
}

int build_run(struct command *command, input_list inputs) {
    struct build build = {.arena = command->arena, .command = command};
    if (!arrange_includes(&build, inputs))
        return 1;
    VECTOR_EACH (input, inputs)
        blame_recall(build.arena, input->plan, command->nvcc);
    do {
        build.failure = (struct outcome){0};
        VECTOR_EACH (input, inputs)
            if (!build.failure.status)
                build.failure = write_translation(&build, input, false);
        if (!build.failure.status)
            build.failure = process_run(build.arena, command_words(command), !command_find(command, ROLE_RUNS));
    } while (build.failure.status && !build.failure.was_interrupted && drop_culprits(&build, inputs) &&
             has_sound_clauses(&build, inputs));
    return finish(&build, inputs);
}
