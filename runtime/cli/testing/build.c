#include "cli/testing/job.h"

#include "cli/commands.h"
#include "log/reading.h"
#include "system/files.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool note_failure(struct job *job, const char *message) {
    outcomes_add(&job->outcomes, VERDICT_BROKEN, "build", job->source.path, message, 0);
    return false;
}

static bool refuse(struct job *job, const char *message) {
    command_fail(1, "%s", message);
    return note_failure(job, message);
}

/* Shows the child's diagnostics, and says whether it succeeded. */
static bool conclude(struct job *job, struct child *child) {
    fputs(child->errors, stderr);
    if (child->status)
        note_failure(job, child->errors);
    child_forget(child);
    return !child->status;
}

static bool choose_tests(struct job *job) {
    struct child reader = source_read(&job->source, "choose");
    json_t *findings = json_loads(reader.output, 0, NULL), *site;
    size_t index;
    json_array_foreach (json_object_get(findings, "sites"), index, site)
        if (!strcmp(field_text(site, "kind"), "test") &&
            (!job->source.kernel || !strcmp(field_text(site, "name"), job->source.kernel)))
            json_array_append(job->tests, site);
    json_decref(findings);
    return conclude(job, &reader);
}

static bool make_folder(struct job *job) {
    const char *temporary = getenv("TMPDIR"), *name = basename(job->source.path);
    struct path folder =
        path_absolute(path_format("%s/gputune-XXXXXX", temporary && *temporary ? temporary : "/tmp").text);
    if (!mkdtemp(folder.text))
        return refuse(job, path_format("cannot make a temporary folder: %s", strerror(errno)).text);
    job->folder = folder;
    /* The log shows the program's name. Without a suffix it can be no other file's in the folder. */
    int length = (int)strcspn(name, ".");
    job->program = length ? path_format("%s/%.*s", folder.text, length, name) : path_format("%s/program", folder.text);
    return true;
}

static bool write_host(struct job *job, const char *path) {
    struct child reader = source_read(&job->source, "build");
    bool is_written = reader.status || file_publish(path, reader.output, strlen(reader.output)) ||
                      refuse(job, path_format("cannot write %s: %s", path, strerror(errno)).text);
    return conclude(job, &reader) && is_written;
}

static bool gives_option(const struct job *job, const char *const *beginnings) {
    for (; *beginnings; beginnings++)
        LIST_EACH (word, job->source.nvcc_options)
            if (!strncmp(*word, *beginnings, strlen(*beginnings)))
                return true;
    return false;
}

static bool compile(struct job *job, const char *source) {
    struct path gtpp = path_installed("bin/gtpp");
    word_list words = {0};
    words_add(&words, gtpp.text);
    if (!gives_option(job, (const char *[]){"-O", "--optimize", NULL}))
        words_add(&words, "-O2");
    if (!gives_option(job, (const char *[]){"-arch", "-gencode", "--gpu-architecture", "--generate-code", NULL}))
        words_add(&words, "-arch=native");
    if (job->sanitizes && !gives_option(job, (const char *[]){"-G", "--device-debug", NULL}))
        words_add(&words, "-lineinfo");
    words_add(&words, source);
    words_add_all(&words, job->source.nvcc_options);
    words_add(&words, "-o");
    words_add(&words, job->program.text);
    words_add(&words, NULL);
    struct child compiler = child_run(words.items, KEEPS_ERRORS);
    free(words.items);
    return conclude(job, &compiler);
}

bool job_build(struct job *job) {
    if (!choose_tests(job))
        return false;
    if (!json_array_size(job->tests) && (job->device || job->timeout))
        return refuse(job, "--device and --timeout are for tests, and this file is a program of its own");
    if (job->sanitizes && !job_prepare_sanitizer(job))
        return refuse(job, "cannot find compute-sanitizer, which comes with the CUDA Toolkit; put it on PATH");
    if (!make_folder(job))
        return false;
    struct path host = path_format("%s/host.cu", job->folder.text);
    return json_array_size(job->tests) ? write_host(job, host.text) && compile(job, host.text)
                                       : compile(job, job->source.path);
}
