#include "library/capturing.h"

#include "runners/gpu_runner.h"
#include "system/clock.h"
#include "tuner/plan.h"
#include <ctype.h>
#include <errno.h>
#include <string.h>

/* The same for each rank and run that meets this launch, so that they leave one file. */
static struct path path_of(const struct visit *visit, struct shape_keys keys) {
    const struct gputune_call *call = visit->meeting.call;
    struct phrase name = phrase_format("%.64s", call->site->name);
    struct digest launch = space_digest(&visit->meeting.space);
    digest_add(&launch, &keys, sizeof keys);
    digest_add_text(&launch, call->site->code_key);
    digest_add_text(&launch, call->site->requirements_key);
    for (char *letter = name.text; *letter; letter++)
        if (!isascii(*letter) || !isalnum(*letter))
            *letter = '_';
    return path_format("%s/%s-%u-%08x" CAPTURE_SUFFIX, visit->process->settings.capture_folder.text, name.text,
                       call->site->line, (unsigned)launch.low);
}

static bool make_folder(const struct settings *settings, struct obstacle *obstacle) {
    const char *folder = settings->capture_folder.text;
    if (!*folder)
        return obstruct(obstacle, OBSTACLE_MACHINE, "there is no folder for captures; set GPUTUNE_CAPTURE_DIR");
    return folder_make(folder) || obstruct(obstacle, OBSTACLE_MACHINE,
                                           "cannot make %.300s: %s; set GPUTUNE_CAPTURE_DIR", folder, strerror(errno));
}

static bool save(const struct visit *visit, const struct saving *saving, struct record *record, bool *is_tested,
                 struct obstacle *obstacle) {
    struct process *process = visit->process;
    struct runner *runner =
        gpu_runner_create((struct gpu_setting){.meeting = &visit->meeting,
                                               .connection = &process->connection,
                                               .record = record,
                                               .settings = &process->settings,
                                               .deadline_s = clock_now_s() + process->settings.budget_s,
                                               .has_run = visit->has_run});
    if (!runner)
        return obstruct_no_memory(obstacle);
    bool is_saved = gpu_runner_save(runner, saving, is_tested);
    *obstacle = runner->obstacle;
    runner->operations->destroy(runner);
    return is_saved;
}

bool capturing_save(const struct visit *visit, struct shape_keys keys, struct record *record,
                    struct obstacle *obstacle) {
    const struct settings *settings = &visit->process->settings;
    struct path path = path_of(visit, keys);
    struct saving saving = {&visit->meeting, keys, path.text, settings->capture_bytes};
    bool is_tested = !process_is_under_tool() && plan_suits_device(visit->meeting.device, true, &(struct obstacle){0});
    if (obstacle->kind || !saving_is_possible(&saving, obstacle) || !make_folder(settings, obstacle) ||
        !save(visit, &saving, record, &is_tested, obstacle))
        return false;
    obstruct(obstacle, OBSTACLE_MACHINE, "captured%s for gputune tune, as %.330s", is_tested ? "" : ", untested,",
             path.text);
    return true;
}
