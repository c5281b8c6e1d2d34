#include "capture/buffers.h"
#include "unit.h"

static const uint64_t base = 1ULL << 40;

static void add_block(struct capture *capture, uint64_t begin, uint64_t size) {
    struct block *block = LIST_ADD(capture->blocks);
    block->extent = (struct extent){begin, size};
    assert_true(shared_file_extend(&capture->file, size, begin, &block->contents));
}

/* In the last block. Zero `bytes` for the rest of it. */
static void add_root(struct capture *capture, uint64_t offset, uint64_t bytes, enum root_kind kind,
                     enum gputune_type type) {
    struct extent extent = capture->blocks.items[capture->blocks.count - 1].extent;
    *LIST_ADD(capture->roots) = (struct root){capture->blocks.count - 1,
                                              extent.begin + offset,
                                              extent.begin + (bytes ? offset + bytes : extent.size),
                                              kind,
                                              type,
                                              "p"};
}

static void assert_buffer(const struct buffer *buffer, uint64_t size, enum role role, enum gputune_type type,
                          long long offset) {
    assert_int_equal(buffer->piece.size, size);
    assert_int_equal(buffer->role, role);
    assert_int_equal(buffer->type, type);
    assert_int_equal(buffer->offset, offset);
}

TEST(pointers_into_one_allocation_divide_it) {
    struct capture capture = {0};
    add_block(&capture, base, 1000);
    add_root(&capture, 600, 0, ROOT_WRITABLE, GPUTUNE_INT32);
    add_root(&capture, 8, 0, ROOT_READ_ONLY, GPUTUNE_DOUBLE);
    assert_true(buffers_divide(&capture));
    assert_int_equal(capture.buffers.count, 4);
    assert_buffer(&capture.buffers.items[0], 8, ROLE_RESULT, GPUTUNE_DOUBLE, -8);
    assert_buffer(&capture.buffers.items[1], 592, ROLE_RESULT, GPUTUNE_DOUBLE, 0);
    assert_buffer(&capture.buffers.items[2], 400, ROLE_RESULT, GPUTUNE_INT32, 0);
    assert_buffer(&capture.buffers.items[3], GRANULE_BYTES - 1000, ROLE_CANARY, GPUTUNE_INT32, 400);
    capture_destroy(&capture);
}

TEST(sections_give_type_and_role) {
    struct capture capture = {0};
    add_block(&capture, base, GRANULE_BYTES);
    add_root(&capture, 0, 0, ROOT_WRITABLE, GPUTUNE_OPAQUE);
    add_root(&capture, 0, 400, ROOT_OUT, GPUTUNE_FLOAT);
    capture.has_out = true;
    add_root(&capture, 800, 0, ROOT_SCRATCH, GPUTUNE_INT8);
    assert_true(buffers_divide(&capture));
    assert_int_equal(capture.buffers.count, 3);
    assert_buffer(&capture.buffers.items[0], 400, ROLE_RESULT, GPUTUNE_FLOAT, 0);
    assert_int_equal(capture.buffers.items[1].role, ROLE_OUTSIDE);
    assert_buffer(&capture.buffers.items[2], GRANULE_BYTES - 800, ROLE_SCRATCH, GPUTUNE_INT8, 0);
    capture_destroy(&capture);
}

TEST(buffers_and_canaries_fill_whole_granules) {
    uint64_t seed = 3;
    for (int round = 0; round < 12; round++) {
        struct capture capture = {0};
        uint64_t address = base, block_bytes = 0, end = 0;
        for (int block = 0; block < 5; block++) {
            uint64_t size = 1 + random_below(&seed, round % 2 ? 5000 : 3 * GRANULE_BYTES);
            address += random_below(&seed, 2) * random_below(&seed, 2ULL * GRANULE_BYTES);
            add_block(&capture, address, size);
            add_root(&capture, random_below(&seed, size + 1), 0, ROOT_WRITABLE, GPUTUNE_FLOAT);
            address += size;
            block_bytes += size;
        }
        assert_true(buffers_divide(&capture));
        LIST_EACH (buffer, capture.buffers) {
            assert_true(buffer->piece.address == end ||
                        (buffer->piece.address > end && (buffer->piece.address | end) % GRANULE_BYTES == 0));
            end = buffer->piece.address + buffer->piece.size;
            block_bytes -= buffer->role == ROLE_CANARY ? 0 : buffer->piece.size;
        }
        assert_true(end % GRANULE_BYTES == 0 && block_bytes == 0);
        capture_destroy(&capture);
    }
}

RUN_TESTS("buffers", cmocka_unit_test(pointers_into_one_allocation_divide_it),
          cmocka_unit_test(sections_give_type_and_role), cmocka_unit_test(buffers_and_canaries_fill_whole_granules))
