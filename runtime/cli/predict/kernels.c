/* gputune predict --cubin: the model of blocks on each kernel of a file, for a launch in one dimension. */
#include "cli/commands.h"
#include "cli/page.h"
#include "cli/predict/question.h"
#include "cli/show.h"
#include "compile/cubin.h"
#include "log/reading.h"
#include "predict/block_model.h"
#include "system/files.h"
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FEWEST_THREADS = 32, MOST_THREADS = 1024, USUAL_LAUNCH_THREADS = 1 << 20 };

static json_t *code_of(const struct traits *traits) {
    json_t *code = json_object();
    for (enum trait trait = TRAIT_REGISTERS; trait < TRAIT_COUNT; trait++)
        json_object_set_new(code, trait_names[trait], json_integer((json_int_t)traits->of[trait]));
    return code;
}

static json_t *kernel_to_json(const struct cubin_kernel *kernel, struct capacity capacity, double launch_threads) {
    struct block_launch launch = {.traits = kernel->traits, .capacity = capacity, .dimensions = 1};
    struct block_forecast best = {INFINITY, 0};
    int chosen = 0, most = kernel->resources.most_threads ?: MOST_THREADS;
    for (int threads = FEWEST_THREADS; threads <= MOST_THREADS && (threads <= most || !chosen); threads *= 2) {
        launch.block_x = threads < most ? threads : most;
        launch.traits.of[TRAIT_THREADS] = (float)launch.block_x;
        launch.traits.of[TRAIT_BLOCKS] = (float)ceil(launch_threads / launch.block_x);
        struct block_forecast forecast = block_forecast(&shipped_block_model, &launch);
        chosen = forecast.slowdown < best.slowdown ? launch.block_x : chosen;
        best = forecast.slowdown < best.slowdown ? forecast : best;
    }
    return json_pack("{so si sf so}", "name", json_from_bytes(kernel->name), "threads", chosen, "occupancy",
                     round(1e3 * best.occupancy) / 1e3, "code", code_of(&kernel->traits));
}

static void show_kernels(const json_t *document) {
    const json_t *kernels = json_object_get(document, "kernels");
    page_styled(STYLE_HEADING, "", "For %.0f threads in all, on %s", field_number(document, "launch_threads"),
                field_text(document, "device"));
    printf("%5s%11s%11s  %s\n", "block", "occupancy", "registers", "kernel");
    for (size_t at = 0; at < json_array_size(kernels); at++) {
        const json_t *kernel = json_array_get(kernels, at);
        page_line(phrase_format("%5.0f%10.0f%%%11.0f  ", field_number(kernel, "threads"),
                                100 * field_number(kernel, "occupancy"),
                                field_number(json_object_get(kernel, "code"), "registers"))
                      .text,
                  "%s", field_text(kernel, "name"));
    }
}

static int predict_for_cubin(const struct question *question, struct contents contents, const struct hardware *device,
                             double threads) {
    struct cubin cubin;
    struct cubin_kernel kernel;
    json_t *kernels = json_array();
    json_t *document = json_pack("{so sI sO}", "device", json_from_bytes(device->name), "launch_threads",
                                 (json_int_t)threads, "kernels", kernels);
    size_t next = 0;
    int status = 0;
    bool is_open = cubin_open(&cubin, contents.bytes, contents.size);
    for (const char *name; is_open && (name = cubin_next_kernel(&cubin, &next));)
        if ((!question->site || strstr(name, question->site)) && cubin_read_kernel(&cubin, name, &kernel))
            json_array_append_new(kernels, kernel_to_json(&kernel, device->capacity, threads));
    if (json_array_size(kernels))
        (question->as_json ? show_json : show_kernels)(document);
    else if (question->site && is_open)
        status = command_fail(1, "%s has no kernel with '%s' in its name", question->cubin, question->site);
    else
        status =
            command_fail(1, "%s is no cubin with a kernel; nvcc -cubin -arch=sm_90 FILE.cu makes one", question->cubin);
    json_decref(kernels);
    json_decref(document);
    return status;
}

int predict_kernels(const struct question *question, const struct hardware *device) {
    struct hardware hardware = *device->name ? *device : predict_usual_device(question->store);
    double threads = USUAL_LAUNCH_THREADS;
    for (const struct pair *pair = question->pairs; pair < question->pairs + question->pair_count; pair++) {
        if (strcmp(pair->name.text, SIZE_THREADS) != 0 || !(pair->number >= 1 && pair->number <= 1e15))
            return command_fail(EXIT_USAGE, "--cubin takes only " SIZE_THREADS "=COUNT, not '%s=%s'", pair->name.text,
                                pair->text);
        threads = pair->number;
    }
    struct contents contents = contents_read(question->cubin);
    int status = contents.bytes ? predict_for_cubin(question, contents, &hardware, threads)
                                : command_fail(1, "cannot read %s: %s", question->cubin, strerror(errno));
    free(contents.bytes);
    return status;
}
