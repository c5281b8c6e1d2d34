/* The library's entry point: which launch should a site start? */
#include "library/decide.h"

#include "library/loaded.h"
#include "library/pause.h"
#include "library/room.h"
#include "runners/moment.h"
#include <fenv.h>
#include <string.h>
#include <time.h>

/* Long enough for another thread to look up a stored decision, and too short to wait for its trials. */
static const long work_wait_ns = 20000000;

static bool find_site(struct visit *visit) {
    pthread_mutex_lock(&visit->process->state_mutex);
    visit->site = site_state_of(visit->meeting.call, &visit->meeting.space);
    pthread_mutex_unlock(&visit->process->state_mutex);
    return visit->site;
}

/* Once for each site. Returns false. */
static bool log_untunable(const struct visit *visit, const struct obstacle *obstacle) {
    struct process *process = visit->process;
    pthread_mutex_lock(&process->state_mutex);
    if (!visit->site->has_logged_untunable)
        log_undecided(visit, obstacle);
    visit->site->has_logged_untunable = true;
    process_write_log_if_due(process);
    pthread_mutex_unlock(&process->state_mutex);
    return false;
}

static bool find_device(struct visit *visit) {
    struct obstacle obstacle = {0};
    if (visit->process->settings.mode == MODE_OFF)
        obstruct(&obstacle, OBSTACLE_MACHINE, "GPUTUNE_MODE is off");
    else
        visit->meeting.device = process_device(visit->process, visit->meeting.call, &obstacle);
    return visit->meeting.device || log_untunable(visit, &obstacle);
}

static bool read_terms(struct visit *visit) {
    const struct gputune_call *call = visit->meeting.call;
    return call->site->is_region || !kernel_terms_read(call->kernel_function(call->written->kernel), &visit->terms);
}

/* False if the driver has left any of it in doubt. */
static bool read_shape(struct visit *visit, struct shape *shape) {
    const struct meeting *meeting = &visit->meeting;
    address_take_failure();
    *shape = shape_of(meeting->call->written, &meeting->space, &visit->site->primes, address_locate);
    for (unsigned key = 0; key < meeting->call->key_count; key++)
        shape_add_key(shape, &meeting->call->keys[key]);
    room_add_to_shape(shape, meeting->call, &visit->site->primes);
    if (address_take_failure() || !read_terms(visit))
        return false;
    for (int term = 0; kernel_terms_are_set(&visit->terms) && term < KERNEL_TERMS; term++)
        shape_add_key(shape, &(struct gputune_value){.number = visit->terms.values[term]});
    return true;
}

static bool find_shape(struct visit *visit) {
    static const struct obstacle waiting = {OBSTACLE_BUSY,
                                            {"another thread was tuning, or the run ended while this one was"}};
    const struct meeting *meeting = &visit->meeting;
    struct shape shape;
    bool is_new;
    if (!read_shape(visit, &shape))
        return log_untunable(
            visit,
            &(struct obstacle){OBSTACLE_BUSY,
                               {"the CUDA driver cannot describe the launch, or has no code for it on this GPU"}});
    pthread_mutex_lock(&visit->process->state_mutex);
    visit->shape = shape_state_of(visit->site, shape, device_kind(meeting->device), &is_new);
    visit->meeting.is_of_class = visit->shape && visit->shape->is_class;
    if (visit->shape && is_new)
        visit->shape->log_position = log_undecided(visit, &waiting);
    pthread_mutex_unlock(&visit->process->state_mutex);
    return visit->shape;
}

static struct shape_state look_at_shape(const struct visit *visit, bool counts_launch) {
    pthread_mutex_lock(&visit->process->state_mutex);
    struct shape_state state = *visit->shape;
    visit->shape->launches_to_skip -= counts_launch && state.launches_to_skip;
    pthread_mutex_unlock(&visit->process->state_mutex);
    return state;
}

/* A shape waits only the first time; after that, its launches go on while another thread tunes. */
static bool take_work_mutex(const struct visit *visit) {
    static __thread const struct shape_state *waited_for;
    struct timespec until;
    if (waited_for == visit->shape)
        return pthread_mutex_trylock(&visit->process->work_mutex) == 0;
    waited_for = visit->shape;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += (until.tv_nsec + work_wait_ns) / 1000000000;
    until.tv_nsec = (until.tv_nsec + work_wait_ns) % 1000000000;
    return pthread_mutex_timedlock(&visit->process->work_mutex, &until) == 0;
}

static void decide_if_due(struct visit *visit) {
    struct shape_state state = look_at_shape(visit, true);
    if (state.is_settled || state.launches_to_skip || (state.attempts && site_is_being_captured(visit->meeting.call)))
        return;
    if ((state.has_met_pause && pause_is_on()) || !take_work_mutex(visit))
        return;
    visit->is_paused = pause_is_on();
    visit->process->is_trying_region = visit->meeting.call->site->is_region && !visit->is_paused;
    if (!look_at_shape(visit, false).is_settled)
        decide(visit);
    visit->process->is_trying_region = false;
    pthread_mutex_unlock(&visit->process->work_mutex);
}

/* A permission is lost with the context, and the program may take one for its own kernel away at any time. */
static bool needs_permission(const struct gputune_call *call, const struct gputune_launch *launch, bool is_own_kernel,
                             CUfunction function) {
    int static_bytes = function_attribute(function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES),
        allowed = function_attribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
    return launch->shared_bytes + static_bytes > DEFAULT_SHARED_BYTES ||
           (is_own_kernel && launch->shared_bytes > call->written->shared_bytes &&
            allowed + static_bytes != DEFAULT_SHARED_BYTES);
}

/* Gives the winner's kernel the attributes that it needs. If it cannot run without, each launch asks the library. */
static bool prepare_kernel(const struct visit *visit, const struct gputune_launch *launch, struct loaded_code *code,
                           bool *is_lasting) {
    const struct gputune_call *call = visit->meeting.call;
    bool is_own_kernel = !code && launch->kernel == call->written->kernel;
    bool needs_terms = !is_own_kernel && kernel_terms_are_set(&visit->terms);
    if (!launch->shared_bytes && !code && !needs_terms)
        return true;
    /* This also loads the code into the context, for which there may be no memory. */
    CUfunction function = code ? loaded_code_function(code, call) : call->kernel_function(launch->kernel);
    if (!function && code)
        process_note(
            visit->process,
            phrase_format(
                "%s (%s:%u): some launches ran the original, because the winner found no memory, or " LOADING_HINDRANCE,
                call->site->name, call->site->file, call->site->line)
                .text);
    if (!function || (needs_terms && kernel_terms_apply(function, &visit->terms)))
        return false;
    *is_lasting &= !needs_permission(call, launch, is_own_kernel, function) &&
                   !(needs_terms && kernel_terms_are_binding(&visit->terms));
    return !kernel_allow_shared(function, launch->shared_bytes);
}

static void note_untested_launch(const struct visit *visit) {
    const struct gputune_site *site = visit->meeting.call->site;
    process_note(visit->process, phrase_format("%s (%s:%u): some launches ran the original, because the winner's "
                                               "geometry or arguments came out other than when it was tested",
                                               site->name, site->file, site->line)
                                     .text);
}

/* The program may well mean this, so the console stays quiet. Once for each site: a refusal can name any number. */
static void note_refusal(const struct visit *visit, const struct phrase *refusal) {
    const struct gputune_site *site = visit->meeting.call->site;
    pthread_mutex_lock(&visit->process->state_mutex);
    if (!visit->site->account->has_noted_refusal)
        log_add_note(
            &visit->process->log,
            phrase_format("%s (%s:%u): some launches ran the original, because they ruled the winner out: %.300s",
                          site->name, site->file, site->line, refusal->text)
                .text);
    visit->site->account->has_noted_refusal = true;
    pthread_mutex_unlock(&visit->process->state_mutex);
}

/* The winner's launch comes from host variables that the shape does not cover, so it is checked each time. */
static void answer(const struct visit *visit, struct gputune_choice *choice) {
    const struct meeting *meeting = &visit->meeting;
    struct shape_state state = look_at_shape(visit, false);
    struct gputune_launch launch;
    bool is_lasting = state.is_settled;
    choice->is_lasting = is_lasting && state.winner == POINT_ORIGINAL;
    if (state.winner == POINT_ORIGINAL || !original_is_recomputed(meeting))
        return;
    struct candidate candidate = variant_examine(meeting, state.winner, &launch);
    if (candidate.status != STATUS_OK)
        return note_refusal(visit, &candidate.detail);
    if (candidate.signature != state.signature)
        return note_untested_launch(visit);
    if (!prepare_kernel(visit, &launch, state.code, &is_lasting))
        return;
    choice->combination = variant_combination(meeting, state.winner);
    if (state.code)
        loaded_code_choose(state.code, choice);
    choice->is_lasting = is_lasting;
    variant_numbers(&meeting->space, state.winner, choice->numbers);
}

static void choose(struct process *process, const struct gputune_call *call, struct gputune_choice *choice) {
    bool has_run = false;
    struct visit visit = {
        .process = process,
        .meeting = {.call = call, .space = {call->site->params, call->site->param_count, call->original_values}},
        .has_run = &has_run};
    if (!find_site(&visit) || !find_device(&visit))
        return;
    choice->is_lasting = false;
    if (!find_shape(&visit))
        return;
    decide_if_due(&visit);
    if (has_run)
        *choice = (struct gputune_choice){.combination = GPUTUNE_ORIGINAL, .has_run = true};
    else
        answer(&visit, choice);
}

/* Such a program's structs end before the members that later versions have added. */
static void choose_for_older_version(struct process *process, const struct gputune_call *call,
                                     struct gputune_choice *choice) {
    size_t call_size = call->abi_version == 1   ? offsetof(struct gputune_call, metric)
                       : call->abi_version == 2 ? offsetof(struct gputune_call, open_captures)
                       : call->abi_version == 3 ? offsetof(struct gputune_call, excerpt)
                                                : offsetof(struct gputune_call, decisions);
    size_t choice_size = call->abi_version == 1 ? offsetof(struct gputune_choice, kernel) : sizeof *choice;
    struct gputune_call whole_call = {0};
    struct gputune_choice whole_choice = {0};
    memcpy(&whole_call, call, call_size);
    memcpy(&whole_choice, choice, choice_size);
    choose(process, &whole_call, &whole_choice);
    memcpy(choice, &whole_choice, choice_size);
}

__attribute__((visibility("default"))) gputune_choose_function gputune_choose;

void gputune_choose(const struct gputune_call *call, struct gputune_choice *choice) {
    struct process *process = process_get();
    if (is_choosing)
        return;
    choice->is_lasting = true;
    if (process->is_forked_child)
        return;
    if (call->abi_version > GPUTUNE_ABI_VERSION)
        return process_note(process,
                            "running the originals, because the program was built by a newer gtpp; upgrade gputune");
    /* The program may trap on NaN or overflow, or read the flags that those raise. */
    fenv_t environment;
    feholdexcept(&environment);
    is_choosing = true;
    (call->abi_version < GPUTUNE_ABI_VERSION ? choose_for_older_version : choose)(process, call, choice);
    is_choosing = false;
    fesetenv(&environment);
}
