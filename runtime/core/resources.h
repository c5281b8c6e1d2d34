/* What a compiled kernel needs of the GPU, whatever its launch. */
#pragma once

struct resources {
    int registers, shared_bytes, local_bytes;
    int most_threads; /* in a block; zero if unknown */
};
