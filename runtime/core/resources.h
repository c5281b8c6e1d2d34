/* What a compiled kernel needs of the GPU, whatever its launch, and what the GPU has. */
#pragma once

/* The number of multiprocessors, and what each holds at once. Zero if unknown. */
struct capacity {
    int multiprocessors, threads, blocks, registers, shared_bytes;
};

struct resources {
    int registers, shared_bytes, local_bytes;
    int most_threads; /* in a block; zero if unknown */
};
