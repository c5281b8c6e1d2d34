#include "team/roster.h"

#include "unit.h"
#include <stdlib.h>

enum { MOST_POSTS = 8, POINTS = 60 };

/* Posts that answer their points in order, each at its own pace; a pace of zero is never. */
struct simulation {
    struct roster roster;
    double pace_s[MOST_POSTS], free_at_s[MOST_POSTS];
    struct letter {
        size_t point, post;
        double due_s;
    } letters[POINTS * MOST_POSTS];
    size_t letter_count, assigned;
    unsigned first_answers[POINTS];
};

static void assign(struct simulation *simulation, size_t point, size_t post, double now_s) {
    double *free_at_s = &simulation->free_at_s[post];
    assert_false(simulation->roster.posts[post].has_left);
    assert_true(roster_assign(&simulation->roster, point, post, now_s));
    simulation->assigned++;
    *free_at_s = (*free_at_s > now_s ? *free_at_s : now_s) + simulation->pace_s[post];
    if (simulation->pace_s[post])
        simulation->letters[simulation->letter_count++] = (struct letter){point, post, *free_at_s};
}

static void deliver(struct simulation *simulation, double now_s) {
    for (size_t index = simulation->letter_count; index--;) {
        struct letter letter = simulation->letters[index];
        if (letter.due_s > now_s)
            continue;
        simulation->first_answers[letter.point] += roster_answer(&simulation->roster, letter.point, letter.post, now_s);
        simulation->letters[index] = simulation->letters[--simulation->letter_count];
    }
}

/* Returns how long it took. */
static double run(struct simulation *simulation, size_t post_count) {
    struct roster *roster = &simulation->roster;
    size_t next = 0, point, post, ticks = 0;
    *roster = (struct roster){.posts = calloc(post_count, sizeof(struct post)), .post_count = post_count};
    for (post = 0; post < post_count; post++)
        roster->posts[post].room = 2;
    for (; (next < POINTS || roster->pending.count) && ticks < 10000; ticks++) {
        double now_s = 0.01 * (double)ticks;
        deliver(simulation, now_s);
        while (next < POINTS && roster_choose(roster, &post) && roster->posts[post].load < roster->posts[post].room)
            assign(simulation, next++, post, now_s);
        while (roster_take_overdue(roster, now_s, &point, &post))
            assign(simulation, point, post, now_s);
    }
    for (point = 0; point < POINTS; point++)
        assert_int_equal(simulation->first_answers[point], 1);
    roster_destroy(roster);
    return 0.01 * (double)ticks;
}

TEST(equal_posts_share_the_points_and_repeat_none) {
    struct simulation simulation = {.pace_s = {0.1, 0.1, 0.1, 0.1}};
    assert_true(run(&simulation, 4) < 1.1 * 0.1 * POINTS / 4);
    assert_int_equal(simulation.assigned, POINTS);
}

TEST(slow_and_silent_posts_cost_little_beside_the_fastest_alone) {
    uint64_t seed = 1;
    for (int round = 0; round < 300; round++) {
        static const double paces_s[] = {0, 0.05, 0.1, 1, 30};
        struct simulation simulation = {0};
        size_t post_count = 2 + random_below(&seed, MOST_POSTS - 1);
        for (size_t post = 0; post < post_count; post++)
            simulation.pace_s[post] = paces_s[random_below(&seed, COUNT_OF(paces_s))];
        simulation.pace_s[random_below(&seed, post_count)] = 0.05;
        assert_true(run(&simulation, post_count) < 1.5 * 0.05 * POINTS);
    }
}

TEST(the_points_of_a_post_that_has_left_are_due_at_once) {
    struct roster roster = {.posts = calloc(2, sizeof(struct post)), .post_count = 2};
    size_t point = 0, post = 0;
    roster.posts[0].room = roster.posts[1].room = 1;
    assert_true(roster_assign(&roster, 7, 0, 0));
    assert_false(roster_take_overdue(&roster, 0, &point, &post));
    roster_leave(&roster, 0);
    assert_true(roster_take_overdue(&roster, 0, &point, &post) && point == 7 && post == 1);
    roster_leave(&roster, 1);
    assert_false(roster_choose(&roster, &post));
    roster_destroy(&roster);
}

RUN_TESTS("roster", cmocka_unit_test(equal_posts_share_the_points_and_repeat_none),
          cmocka_unit_test(slow_and_silent_posts_cost_little_beside_the_fastest_alone),
          cmocka_unit_test(the_points_of_a_post_that_has_left_are_due_at_once))
