/* The file that `gputune check` or `gputune run` is about. The translator reads it, in libexec/gputune-reader. */
#pragma once
#include "cli/child.h"
#include "core/list.h"
#include <stdbool.h>

#define NVCC_OPTIONS_USAGE                                                                                             \
    "  -I DIR, -D NAME[=VALUE]\n"                                                                                      \
    "                  as for nvcc; any other option of nvcc goes after --\n"

typedef LIST(const char *) word_list;

struct source_file {
    const char *path;
    const char *kernel;     /* null for all */
    word_list nvcc_options; /* free its items */
};

void words_add(word_list *words, const char *word);
void words_add_all(word_list *words, word_list more);

/* Takes what follows "--" as options of nvcc, and returns how many words come before it. */
int source_take_nvcc_options(struct source_file *source, int count, char **words);
/* For the -I or -D that getopt has just read. */
void source_add_option(struct source_file *source, int option, const char *value);
/* For what getopt has just refused with `answer`, which may be an option of nvcc. Returns an exit status. */
int source_refuse_option(int answer, char **words);
/* After getopt. False, with an error, unless one file is left. */
bool source_take_path(struct source_file *source, int count, char **words);

/* Both of the reader's streams are kept. Its main.c lists the actions. */
struct child source_read(const struct source_file *source, const char *action);
