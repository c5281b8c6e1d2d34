/* Whether programs can be built here: gputune's own parts, and nvcc. */
#include "cli/checkup.h"

#include "cli/child.h"
#include "core/list.h"
#include "gpu/driver.h"
#include "gputune/abi.h"
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void check_installation(struct checkup *checkup) {
    static const char *const parts[] = {"bin/gtpp",
                                        "lib/libgputune.so",
                                        "libexec/gputune-worker",
                                        "libexec/gputune-builder",
                                        "libexec/gputune-reader",
                                        "include/gputune/dispatch.cuh"};
    struct path tree = path_installed(""), library = path_installed("lib/libgputune.so");
    struct phrase trouble = {""};
    for (size_t index = 0; !*trouble.text && index < COUNT_OF(parts); index++)
        if (access(path_installed(parts[index]).text, strchr(parts[index], '.') ? R_OK : X_OK) != 0)
            trouble = phrase_format("%s in %.250s: %s", parts[index], tree.text, strerror(errno));
    if (!*trouble.text && !dlopen(library.text, RTLD_NOW))
        trouble = phrase_format("%s", dlerror());
    if (!*trouble.text)
        return checkup_tell(checkup, GRADE_OK, "gputune", GPUTUNE_VERSION " in %s", tree.text);
    checkup_tell(checkup, GRADE_FAILED, "gputune", "%s", trouble.text);
    checkup_advise("run make install again, and move the installed tree only as a whole");
}

/* All that the command prints, as far as it fits. False unless it succeeds. */
static bool run_for_text(const char *const *words, struct path *text) {
    struct child child = child_run(words, KEEPS_OUTPUT | KEEPS_ERRORS);
    snprintf(text->text, sizeof text->text, "%s%s", child.output, child.errors);
    child_forget(&child);
    return child.status == 0;
}

static int read_version(const char *nvcc) {
    struct path text;
    char *rest = run_for_text((const char *[]){nvcc, "--version", NULL}, &text) ? strstr(text.text, "release ") : NULL;
    long major = rest ? strtol(rest + strlen("release "), &rest, 10) : 0;
    return major && *rest == '.' ? (int)(1000 * major + 10 * strtol(rest + 1, NULL, 10)) : 0;
}

/* Preprocessing is enough to show a host compiler that is missing or too new. */
static void check_compiling(struct checkup *checkup, const char *nvcc) {
    struct path text;
    if (run_for_text((const char *[]){nvcc, "-E", "-x", "cu", "/dev/null", "-o", "/dev/null", NULL}, &text))
        return checkup_tell(checkup, GRADE_OK, "toolkit", "CUDA %s, %s", version_text(checkup->toolkit_version).text,
                            nvcc);
    const char *error = strstr(text.text, "error") ?: text.text;
    checkup_tell(checkup, GRADE_FAILED, "toolkit", "%s cannot compile: %.*s", nvcc, (int)strcspn(error, "\n"), error);
    checkup_advise("install a g++ that CUDA %s supports, or name one in NVCC_CCBIN",
                   version_text(checkup->toolkit_version).text);
}

void check_toolkit(struct checkup *checkup) {
    const char *wanted = *checkup->settings.nvcc.text ? checkup->settings.nvcc.text : "nvcc";
    struct path nvcc = path_of_program(wanted);
    checkup->toolkit_version = *nvcc.text ? read_version(nvcc.text) : 0;
    if (checkup->toolkit_version >= OLDEST_CUDA)
        return check_compiling(checkup, nvcc.text);
    if (!*nvcc.text)
        checkup_tell(checkup, GRADE_WARNING, "toolkit",
                     "%s is not found, so gtpp cannot build here, and programs try only the variants that they hold",
                     wanted);
    else if (!checkup->toolkit_version)
        checkup_tell(checkup, GRADE_FAILED, "toolkit", "%s --version names no CUDA release", nvcc.text);
    else
        checkup_tell(checkup, GRADE_FAILED, "toolkit", "%s is of CUDA %s", nvcc.text,
                     version_text(checkup->toolkit_version).text);
    checkup_advise("install the CUDA Toolkit, %s or later, and put its bin folder on PATH or set GPUTUNE_NVCC",
                   version_text(OLDEST_CUDA).text);
}
