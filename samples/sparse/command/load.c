/* A matrix as the command line names it: a file, or GENERATOR:SIZE[:DETAIL]. */
#include "command/command.h"
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const struct generator {
    const char *prefix, *form;
    enum sparse_status (*make)(struct sparse_csr *csr, int size, int detail);
    int usual_detail;
} generators[] = {
    {"stencil:", "SIDE[:POINTS]", sparse_stencil, 7},
    {"fem:", "SIDE[:UNKNOWNS]", sparse_fem, 3},
    {"rmat:", "SCALE[:EDGES]", sparse_rmat, 16},
    {0},
};

static bool take_number(const char **text, int *number) {
    char *end;
    long value = strtol(*text, &end, 10);
    bool is_number = end > *text && value >= 0 && value <= INT_MAX;
    *number = (int)value;
    *text = end;
    return is_number;
}

static enum sparse_status generate(struct sparse_csr *csr, const struct generator *generator, const char *name) {
    const char *rest = name + strlen(generator->prefix);
    int size, detail = generator->usual_detail;
    bool is_valid = take_number(&rest, &size);
    if (is_valid && *rest == ':') {
        rest++;
        is_valid = take_number(&rest, &detail);
    }
    if (!is_valid || *rest)
        die(EXIT_USAGE, "expected %s%s, with whole numbers; a file of this name is ./%s", generator->prefix,
            generator->form, name);
    return generator->make(csr, size, detail);
}

struct sparse_csr load_matrix(const char *name, int copies) {
    struct sparse_csr block, repeated;
    const struct generator *generator = generators;
    while (generator->prefix && strncmp(name, generator->prefix, strlen(generator->prefix)) != 0)
        generator++;
    must(generator->prefix ? generate(&block, generator, name) : sparse_read(&block, name));
    if (copies == 1)
        return block;
    must(sparse_repeat(&repeated, &block, copies));
    sparse_csr_free(&block);
    return repeated;
}
