#include "cli/testing/source.h"

#include "cli/commands.h"
#include "system/paths.h"
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

void words_add(word_list *words, const char *word) {
    const char **slot = LIST_ADD(*words);
    if (!slot)
        abort();
    *slot = word;
}

void words_add_all(word_list *words, word_list more) {
    LIST_EACH (word, more)
        words_add(words, *word);
}

int source_take_nvcc_options(struct source_file *source, int count, char **words) {
    int own = 1;
    while (own < count && strcmp(words[own], "--") != 0)
        own++;
    for (int index = own + 1; index < count; index++)
        words_add(&source->nvcc_options, words[index]);
    return own;
}

void source_add_option(struct source_file *source, int option, const char *value) {
    words_add(&source->nvcc_options, option == 'I' ? "-I" : "-D");
    words_add(&source->nvcc_options, value);
}

int source_refuse_option(int answer, char **words) {
    for (char **word = words + 1; answer == '?' && optopt && *word; word++)
        if ((*word)[0] == '-' && (*word)[1] == optopt)
            return command_fail(EXIT_USAGE, "unknown option '%s'; options of nvcc go after --", *word);
    return command_refuse_option(answer, words);
}

bool source_take_path(struct source_file *source, int count, char **words) {
    source->path = words[optind];
    return count - optind == 1 || command_fail(false, "expected one .cu file; see gputune %s --help", words[0]);
}

struct child source_read(const struct source_file *source, const char *action) {
    struct path reader = path_installed("libexec/gputune-reader");
    word_list words = {0};
    words_add(&words, reader.text);
    words_add(&words, action);
    words_add(&words, source->path);
    words_add(&words, source->kernel ?: "");
    words_add_all(&words, source->nvcc_options);
    words_add(&words, NULL);
    struct child child = child_run(words.items, KEEPS_OUTPUT | KEEPS_ERRORS);
    free(words.items);
    return child;
}
