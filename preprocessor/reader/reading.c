#include "reader/reading.h"

#include "analysis/analyse.h"
#include "driver/recipe_flags.h"
#include "testing/host.h"
#include "testing/tests.h"

static struct plan *plan_source(const struct command *command, struct source *source, struct diagnostics *diagnostics,
                                struct unit **unit) {
    struct unit_options options = command_unit_options(command);
    *diagnostics = (struct diagnostics){.messages = {.arena = command->arena}};
    *unit = unit_load(command->arena, diagnostics, source, &options);
    return analyse(*unit,
                   &(struct analysis_terms){.flags = "", .most_compiled_in = command_most_compiled_in(command, *unit)});
}

/* The sketch begins with the user's text, so a place in that part is the same in both. */
static struct location place_for_user(const struct host_sketch *sketch, const struct source *sketched,
                                      struct location where) {
    if (where.source != sketched)
        return where;
    const struct test *test = host_sketch_test_at(sketch, where.begin);
    struct location origin = writer_origin(&sketch->writer, where);
    if (test)
        return origin.source ? origin : test->directive->test.word->where;
    where.source = sketch->tests.items[0].unit->main->source;
    return where;
}

/* The reading's last sites are its tests, in their order. */
static void plan_test_sites(struct reading *reading, const struct command *command) {
    struct arena *arena = command->arena;
    struct host_sketch sketch = host_sketch(reading->unit, reading->tests);
    struct source *source =
        source_create(arena, reading->unit->main->source->path, sketch.writer.text.bytes, sketch.writer.text.length);
    struct diagnostics *found = ARENA_NEW(arena, struct diagnostics);
    struct unit *unit;
    const struct plan *plan = plan_source(command, source, found, &unit);
    VECTOR_EACH (entry, found->entries) {
        struct location where = place_for_user(&sketch, source, entry->where);
        if (entry->is_note)
            report_note(&reading->diagnostics, where, entry->message);
        else
            report_error(&reading->diagnostics, where, "%s", entry->message);
    }
    if (!plan)
        return;
    struct read_site *test_sites = reading->sites.items + reading->sites.count - reading->tests.count;
    VECTOR_EACH (planned, plan->sites) {
        const struct test *test = host_sketch_test_at(&sketch, planned->statement.begin);
        if (test && planned->statement.source == source)
            test_sites[test - reading->tests.items].plan = planned;
    }
}

/* gtpp reads every branch of a conditional, but a host program can call only the kernels that get compiled. */
static bool keep_taken_branches(struct reading *reading, const struct command *command) {
    struct unit_options options = command_unit_options(command);
    options.follows_guesses = true;
    reading->unit = unit_load(command->arena, &reading->diagnostics, reading->unit->main->source, &options);
    return analyse_tests(reading->unit);
}

struct reading *reading_create(const struct command *command, struct source *source, bool is_for_running) {
    struct reading *reading = ARENA_NEW(command->arena, struct reading);
    const struct plan *plan = plan_source(command, source, &reading->diagnostics, &reading->unit);
    if (!plan)
        return reading;
    if (reading->unit->conditionals.count && (is_for_running || reading->unit->tests.count) &&
        !keep_taken_branches(reading, command))
        return reading;
    VECTOR_EACH (site, plan->sites)
        VECTOR_PUSH(command->arena, reading->sites, {.plan = site});
    reading->tests = tests_read(reading->unit);
    VECTOR_EACH (test, reading->tests)
        VECTOR_PUSH(command->arena, reading->sites, {.test = test});
    /* Only tuning puts a directive into the host program, so without it the sketch has nothing new to analyse. */
    if (tests_have_tuning(reading->tests) && !reading->diagnostics.error_count)
        plan_test_sites(reading, command);
    if (reading->diagnostics.error_count)
        reading->sites.count = 0;
    return reading;
}
