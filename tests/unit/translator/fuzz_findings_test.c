/* Replays the fuzzer's inputs under the sanitizers. It runs in the repository's root. */
#include "../../fuzz/translate.h"
#include "base/files.h"
#include "unit.h"
#include <glob.h>

/* Returns how many of the files have a translation. */
static size_t replay(const char *pattern) {
    struct arena *arena = arena_create();
    size_t translated = 0;
    glob_t found;
    assert_int_equal(glob(pattern, 0, NULL, &found), 0);
    for (char **path = found.gl_pathv; *path; path++) {
        size_t length = 0;
        const char *bytes = file_read(arena, *path, &length);
        assert_non_null(bytes);
        enum outcome outcome = translate_bytes(bytes, length);
        if (outcome == OUTCOME_INCONSISTENT)
            fail_msg("%s gives neither a translation nor an error", *path);
        translated += outcome == OUTCOME_TRANSLATED;
    }
    globfree(&found);
    arena_destroy(arena);
    return translated;
}

TEST(findings_give_a_translation_or_an_error) {
    replay("tests/fuzz/findings/*");
}

TEST(seeds_reach_the_emitter) {
    assert_true(replay("tests/fuzz/seeds/*") >= 7);
}

RUN_TESTS("fuzz findings", cmocka_unit_test(findings_give_a_translation_or_an_error),
          cmocka_unit_test(seeds_reach_the_emitter))
