/* A growing file in memory, which the worker maps too. It may move as it grows, so its parts go by their offsets. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct shared_file {
    int descriptor;
    char *bytes; /* null until it is first extended */
    size_t size, capacity;
};

/* Adds zeroed room, which takes no memory until it is written, at an offset with the alignment of `like`. */
bool shared_file_extend(struct shared_file *file, size_t size, uint64_t like, uint64_t *offset);
bool shared_file_append(struct shared_file *file, const void *bytes, size_t size, uint64_t *offset);
void shared_file_close(struct shared_file *file);
