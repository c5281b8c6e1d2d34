/* Reading what nvcc gives: cubins, mangled names and messages. */
#include "compile/batch.h"
#include "compile/mangled.h"
#include "unit.h"
#include <elf.h>
#include <stdlib.h>
#include <string.h>

static struct contents read_own_kernels(struct cubin *cubin) {
    struct contents fat_binary = contents_read(BUILD_FOLDER "/runtime/bench/kernels.fatbin");
    assert_non_null(fat_binary.bytes);
    const char *first = memmem(fat_binary.bytes, fat_binary.size, ELFMAG, SELFMAG);
    assert_non_null(first);
    assert_true(cubin_open(cubin, first, fat_binary.bytes + fat_binary.size - first));
    return fat_binary;
}

TEST(kernels_have_their_own_resources_and_identities) {
    struct cubin cubin;
    struct cubin_kernel summarize = {0}, gate = {0};
    struct contents file = read_own_kernels(&cubin);
    assert_string_equal(cubin_find_kernel(&cubin, "summar", "ize", ""), "summarize");
    assert_null(cubin_find_kernel(&cubin, "summar", "", ""));
    assert_true(cubin_read_kernel(&cubin, "summarize", &summarize) && cubin_read_kernel(&cubin, "gate", &gate));
    assert_in_range(summarize.resources.registers, gate.resources.registers + 1, 255);
    assert_true(gate.resources.most_threads >= 1024 && !gate.resources.shared_bytes);
    assert_false(digest_equal(summarize.identity, gate.identity) || cubin_read_kernel(&cubin, "none", &gate));
    free(file.bytes);
}

/* The sanitizers watch a copy of exactly the size that is given. */
TEST(a_damaged_cubin_is_never_read_outside_its_bytes) {
    struct cubin whole, damaged;
    struct cubin_kernel kernel;
    struct contents file = read_own_kernels(&whole);
    Elf64_Ehdr header;
    memcpy(&header, whole.bytes, sizeof header);
    size_t full_size = header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr), kernels_read = 0;
    for (uint64_t round = 0, seed = 1; round < 300; round++) {
        size_t size = round % 4 ? full_size : 1 + random_below(&seed, full_size), next = 0, variable_size;
        unsigned char *bytes = memcpy(malloc(size), whole.bytes, size);
        for (int damage = 0; damage < 100; damage++)
            bytes[random_below(&seed, size)] = random_below(&seed, 256);
        if (cubin_open(&damaged, bytes, size)) {
            cubin_find_kernel(&damaged, "gate", "", "gate");
            cubin_next_variable(&damaged, "gate", &next, &variable_size);
            kernels_read += cubin_read_kernel(&damaged, "summarize", &kernel);
        }
        free(bytes);
    }
    assert_in_range(kernels_read, 50, 299);
    free(file.bytes);
}

TEST(instances_differ_by_their_arguments_in_place) {
    static const char original[] = "_Z5clampILi32ELi128ELi32EEvPKi";
    assert_int_equal(mangled_differences("_Z7clamp_xILi128ELi32ELi32EEvPKi", "clamp_x", original, "clamp"), 2);
    assert_int_equal(mangled_differences("_Z7clamp_xILi128ELi32ELin4EEvPKi", "clamp_x", original, "clamp"), 3);
    assert_int_equal(mangled_differences("_Z7clamp_xILi32ELi128ELi32EEvPKf", "clamp_x", original, "clamp"), SIZE_MAX);
    assert_in_range(mangled_differences("_ZN1a1kEv", "k", "_ZN1b1kEv", "k"), 1000, SIZE_MAX - 1);
    assert_false(mangled_has_identifier("_Z8my_clampv", "clamp"));
}

TEST(an_error_is_traced_to_the_variant_that_it_names) {
    static const char messages[] = "_gtA(3): warning: error in a comment\n"
                                   "/usr/include/x.h(9): error: no member \"b\" in T_gtB\n"
                                   "          detected during instantiation at line 4 of _gtB\n"
                                   "ptxas error   : Entry function '_Z5k_gtCv' uses too much shared data (0x1 bytes)\n";
    struct phrase error;
    assert_false(messages_find_error(messages, "_gtA", &error));
    assert_true(messages_find_error(messages, "_gtB", &error) && !error_is_of_variant(error.text));
    assert_string_equal(error.text, "no member \"b\" in T");
    assert_true(messages_find_error(messages, "_gtC", &error) && error_is_of_variant(error.text));
    assert_string_equal(error.text, "the kernel uses too much shared data (0x1 bytes)");
    assert_false(messages_tell_of_killing(messages) || messages_tell_of_full_disk(messages));
}

RUN_TESTS("compile", cmocka_unit_test(kernels_have_their_own_resources_and_identities),
          cmocka_unit_test(a_damaged_cubin_is_never_read_outside_its_bytes),
          cmocka_unit_test(instances_differ_by_their_arguments_in_place),
          cmocka_unit_test(an_error_is_traced_to_the_variant_that_it_names))
