/* gtpp: nvcc, with '#pragma gputune' expanded. */
#include "analysis/analyse.h"
#include "base/files.h"
#include "driver/api.h"
#include "driver/build.h"
#include "driver/cache.h"
#include "driver/decisions_file.h"
#include "driver/process.h"
#include "driver/recipe_flags.h"
#include "driver/survey.h"
#include "gputune/abi.h"
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char usage[] = "usage: gtpp [ccache] [/path/to/nvcc] [OPTIONS] NVCC-ARGUMENTS\n"
                            "\n"
                            "Compiles like nvcc, and expands each '#pragma gputune' into variants that are\n"
                            "tuned when the program runs. A call without directives goes to nvcc.\n"
                            "\n"
                            "  --gputune-emit      print the translated source, and compile nothing\n"
                            "  --gputune-compile-in=N\n"
                            "                      compile a site's variants in if it has at most N (default\n"
                            "                      48, at most 512); more are compiled as the program runs\n"
                            "  --gputune-decisions=FILE\n"
                            "                      build in the decisions that gputune export has written,\n"
                            "                      for GPUTUNE_MODE=use; may be repeated\n"
                            "  --gputune-help      print this text\n"
                            "  --gputune-version   print gputune's version\n"
                            "  GPUTUNE_NVCC        the real nvcc (default: the next one on PATH)\n"
                            "\n"
                            "example: gtpp -O2 -arch=native app.cu -o app && ./app && gputune log\n";

struct invocation {
    const char *launched_nvcc;
    string_list launchers, words, decision_files;
    bool emits;
    bool gives_most_compiled_in;
    size_t most_compiled_in;
};

static int fail(const char *message, const char *subject) {
    fprintf(stderr, "gtpp: error: %s%s\n", message, subject);
    return 1;
}

/* As in nvcc, nvcc-13.0 and nvcc_wrapper, but not nvcc_test.cu. */
static bool names_nvcc(const char *name) {
    const char *suffix = strrchr(name, '.');
    return string_starts_with(name, "nvcc") && (!suffix || !suffix[1 + strspn(suffix + 1, "0123456789")]);
}

/* A build system that takes gtpp for a launcher puts other launchers and the compiler, which may be gtpp too, before
 * the arguments. Returns the index of the first of those. */
static int read_programs(struct arena *arena, int count, char **words, struct invocation *invocation) {
    int index = 1;
    for (; index < count && words[index][0] != '-' && !invocation->launched_nvcc; index++) {
        const char *name = path_name(words[index]);
        if (names_nvcc(name))
            invocation->launched_nvcc = words[index];
        else if (string_among(name, "ccache sccache"))
            VECTOR_PUSH(arena, invocation->launchers, words[index]);
        else if (!string_equal(name, "gtpp"))
            break;
    }
    return index;
}

static const char compile_in_option[] = "--gputune-compile-in=", decisions_option[] = "--gputune-decisions=";

static bool read_most_compiled_in(const char *text, struct invocation *invocation) {
    invocation->gives_most_compiled_in = true;
    invocation->most_compiled_in = strtoul(text, NULL, 10);
    return *text && !text[strspn(text, "0123456789")] && invocation->most_compiled_in <= MOST_COMPILED_IN;
}

/* Returns an exit status if the call is already answered, or else -1. */
static int read_invocation(struct arena *arena, int count, char **words, struct invocation *invocation) {
    for (int index = read_programs(arena, count, words, invocation); index < count; index++) {
        if (!string_starts_with(words[index], "--gputune-"))
            VECTOR_PUSH(arena, invocation->words, words[index]);
        else if (string_equal(words[index], "--gputune-emit"))
            invocation->emits = true;
        else if (string_equal(words[index], "--gputune-help"))
            return fputs(usage, stdout) < 0;
        else if (string_equal(words[index], "--gputune-version"))
            return puts("gputune " GPUTUNE_VERSION) < 0;
        else if (string_among(words[index], "--gputune-decisions --gputune-decisions="))
            return fail("expected a file, as in ", "--gputune-decisions=FILE");
        else if (string_starts_with(words[index], decisions_option))
            VECTOR_PUSH(arena, invocation->decision_files, words[index] + strlen(decisions_option));
        else if (!string_starts_with(words[index], compile_in_option))
            return fail("unknown option (see --gputune-help): ", words[index]);
        else if (!read_most_compiled_in(words[index] + strlen(compile_in_option), invocation))
            return fail("expected a number from 0 to 512 in ", words[index]);
    }
    if (count == 1)
        fputs(usage, stderr);
    return count == 1 ? 1 : -1;
}

static size_t most_compiled_in(const struct invocation *invocation, const struct command *command,
                               const struct unit *unit) {
    return invocation->gives_most_compiled_in ? invocation->most_compiled_in : command_most_compiled_in(command, unit);
}

/* The key of such a site covers all of the program's host code and constants, and so the decisions themselves. */
static void warn_of_vain_decisions(const struct plan_site *site) {
    if (site->decisions.count && string_equal(site->decisions.items->site, site->name) &&
        (site->reference.is_external || (site->region && site->calls_external_code)))
        fprintf(stderr,
                "%s:%zu: warning: built-in decisions cannot hold for '%s', because it calls host code in another "
                "file; it needs a store\n",
                site->place.path, site->place.number, site->name);
}

/* The decisions are read only now, so that a build system's probes and links pass wherever they run. */
static struct plan *plan_unit(const struct invocation *invocation, const struct command *command, struct unit *unit) {
    struct diagnostics diagnostics = {.messages = {.arena = command->arena}};
    decision_list decisions = {0};
    if (!decisions_read(command->arena, command->decision_files, &diagnostics, &decisions)) {
        fputs(text_string(&diagnostics.messages), stderr);
        return NULL;
    }
    struct plan *plan =
        analyse(unit, &(struct analysis_terms){command_code_flags(command), most_compiled_in(invocation, command, unit),
                                               cache_find_winners, command->decision_files.count ? &decisions : NULL});
    if (plan)
        VECTOR_EACH (site, plan->sites)
            warn_of_vain_decisions(site);
    return plan;
}

/* Adds the source to `inputs` if it has directives. A file that cannot be read is left for nvcc to complain of. */
static bool examine_source(struct command *command, struct command_argument *argument,
                           const struct invocation *invocation, input_list *inputs) {
    bool emits = invocation->emits;
    struct arena *arena = command->arena;
    struct unit_options options = command_unit_options(command);
    bool is_piped = string_equal(argument->value, "-");
    if (!emits && !is_piped && !survey_may_find_directive(arena, argument->value, &options))
        return true;
    api_provide_if_used(command, argument->value);
    size_t length = 0;
    const char *text = is_piped ? process_peek_input(arena, &length) : file_read(arena, argument->value, &length);
    if (!text && (emits || is_piped || errno == EFBIG))
        return !fail("cannot read ", arena_format(arena, "%s: %s", argument->value, strerror(errno)));
    if (!text)
        return true;
    struct diagnostics diagnostics = {.messages = {.arena = arena}};
    struct unit *unit = unit_load(arena, &diagnostics, source_create(arena, argument->value, text, length), &options);
    if (!unit->directive_count)
        return !emits || fwrite(text, 1, length, stdout) == length;
    if (is_piped && !emits)
        return !fail("a source with directives cannot come from standard input; save it in a file", "");
    struct plan *plan = plan_unit(invocation, command, unit);
    fputs(text_string(&diagnostics.messages), stderr);
    VECTOR_PUSH(arena, *inputs,
                {.argument = argument, .plan = plan, .has_computed_include = unit->has_computed_include});
    return plan != NULL;
}

static void set_options(const struct command *command, input_list inputs, const char *folder) {
    struct arena *arena = command->arena;
    struct emit_compiler compiler = {
        command->nvcc ? command->nvcc : "nvcc", command_architectures(command), command_variant_flags(command),
        file_read(arena, arena_format(arena, "%s/include/gputune/lean.cuh", process_prefix(arena)), NULL)};
    VECTOR_EACH (input, inputs)
        input->options =
            (struct emit_options){process_prefix(arena), arena_format(arena, "%s/%td", folder, input - inputs.items),
                                  path_real(arena, "."), false, compiler};
}

static int print_translations(const struct command *command, input_list inputs) {
    struct arena *arena = command->arena;
    set_options(command, inputs, "/translated");
    VECTOR_EACH (input, inputs) {
        translation files = emit_translation(arena, input->plan, &input->options);
        VECTOR_EACH (file, files) {
            if (file != files.items)
                printf("\n/* ---- %s ---- */\n", file->path);
            fwrite(text_string(&file->text), 1, file->text.length, stdout);
        }
    }
    return fflush(stdout) != 0;
}

/* A source's path goes into debug information and the names of anonymous namespaces, so the same call takes the same
 * folder, for the sake of reproducible builds and compiler caches. A folder that exists is never used. */
static const char *create_temporary_folder(const struct command *command) {
    struct arena *arena = command->arena;
    const char *temporary = getenv("TMPDIR"), *parent = path_real(arena, temporary && *temporary ? temporary : "/tmp");
    if (!parent)
        return NULL;
    struct text call = {.arena = arena};
    text_format(&call, "%ld %s", (long)getuid(), path_real(arena, "."));
    VECTOR_EACH (argument, command->arguments)
        text_format(&call, "\n%s\n%s", argument->words[0], argument->value);
    const char *folder = arena_format(arena, "%s/gtpp-%.16s", parent, string_digest(arena, call.bytes, call.length));
    return mkdir(folder, 0700) == 0 ? folder : mkdtemp(arena_format(arena, "%s/gtpp-XXXXXX", parent));
}

static int build_in_temporary_folder(struct command *command, input_list inputs) {
    const char *folder = create_temporary_folder(command);
    if (!folder)
        return fail("cannot make a temporary folder: ", strerror(errno));
    set_options(command, inputs, folder);
    int status = build_run(command, inputs);
    folder_remove(folder);
    return status;
}

static int forward_untouched(const struct command *command, string_list words) {
    struct arena *arena = command->arena;
    string_list all = {0};
    VECTOR_EACH (launcher, command->launchers)
        VECTOR_PUSH(arena, all, *launcher);
    VECTOR_PUSH(arena, all, command->nvcc);
    VECTOR_EACH (word, words)
        VECTOR_PUSH(arena, all, *word);
    VECTOR_EACH (word, command->added_words)
        VECTOR_PUSH(arena, all, *word);
    process_replace(arena, all);
    return fail("cannot run ", arena_format(arena, "%s: %s", all.items[0], strerror(errno)));
}

static bool has_cuda_source(const struct command *command) {
    VECTOR_EACH (argument, command->arguments)
        if (command_is_cuda_source(command, argument))
            return true;
    return false;
}

/* nvcc gives such a file to the host compiler, which ignores a directive without a word. */
static void examine_host_source(struct command *command, const struct command_argument *argument) {
    const char *suffix = argument->role == ROLE_INPUT ? strrchr(argument->value, '.') : NULL;
    const char *text =
        suffix && string_among(suffix, ".c .cc .cpp .cxx") ? file_read(command->arena, argument->value, NULL) : NULL;
    if (text)
        api_provide_if_used(command, argument->value);
    if (text && strstr(text, "pragma gputune"))
        fprintf(stderr,
                "%s: warning: directives have no effect here, because the file is not compiled as CUDA; name it .cu, "
                "or give -x cu\n",
                argument->value);
}

static int run(struct arena *arena, const struct invocation *invocation) {
    const char *setting = getenv("GPUTUNE_NVCC");
    const char *wanted = invocation->launched_nvcc ? invocation->launched_nvcc : setting && *setting ? setting : NULL;
    struct command command = command_parse(arena, process_find_nvcc(arena, wanted), invocation->words);
    command.launchers = invocation->launchers;
    command.decision_files = invocation->decision_files;
    input_list inputs = {0};
    bool is_sound = true;
    VECTOR_EACH (argument, command.arguments) {
        if (!command_is_cuda_source(&command, argument))
            examine_host_source(&command, argument);
        else if (!command_find(&command, ROLE_COMPILES_NOTHING))
            is_sound &= examine_source(&command, argument, invocation, &inputs);
    }
    if (!is_sound)
        return 1;
    if (invocation->emits && !has_cuda_source(&command))
        return fail("--gputune-emit needs a CUDA source file", "");
    if (invocation->emits)
        return print_translations(&command, inputs);
    if (!command.nvcc)
        return wanted ? fail("cannot find the compiler ", wanted)
                      : fail("cannot find nvcc; put the CUDA Toolkit's bin folder on PATH, or set GPUTUNE_NVCC", "");
    return inputs.count ? build_in_temporary_folder(&command, inputs) : forward_untouched(&command, invocation->words);
}

int main(int count, char **words) {
    struct arena *arena = arena_create();
    struct invocation invocation = {0};
    int status = read_invocation(arena, count, words, &invocation);
    if (status < 0)
        status = run(arena, &invocation);
    arena_destroy(arena);
    return status;
}
