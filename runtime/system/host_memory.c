#include "system/host_memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The number after `label` at the start of a line. */
static bool read_number(const char *path, const char *label, uint64_t *number) {
    FILE *file = fopen(path, "re");
    char line[256], *end;
    bool is_found = false;
    while (file && !is_found && fgets(line, sizeof line, file)) {
        if (strncmp(line, label, strlen(label)) == 0) {
            *number = strtoull(line + strlen(label), &end, 10);
            is_found = end != line + strlen(label);
        }
    }
    if (file)
        fclose(file);
    return is_found;
}

uint64_t host_memory_available(void) {
    uint64_t available = UINT64_MAX, kibibytes, limit, used, shared;
    if (read_number("/proc/meminfo", "MemAvailable:", &kibibytes))
        available = kibibytes * 1024;
    if (read_number("/sys/fs/cgroup/memory.max", "", &limit) &&
        read_number("/sys/fs/cgroup/memory.stat", "anon ", &used) &&
        read_number("/sys/fs/cgroup/memory.stat", "shmem ", &shared)) {
        uint64_t allowed = limit > used + shared ? limit - used - shared : 0;
        available = allowed < available ? allowed : available;
    }
    return available;
}

bool host_memory_ranges(extent_list *ranges) {
    FILE *file = fopen("/proc/self/maps", "re");
    char *line = NULL, *dash;
    size_t capacity = 0;
    bool is_whole = file;
    while (is_whole && getline(&line, &capacity, file) > 0) {
        struct extent *range = LIST_ADD(*ranges);
        is_whole = range;
        if (range) {
            range->begin = strtoull(line, &dash, 16);
            range->size = strtoull(dash + 1, NULL, 16) - range->begin;
        }
    }
    free(line);
    if (file)
        fclose(file);
    return is_whole;
}

static int against_extent(const void *key, const void *element) {
    uint64_t address = *(const uint64_t *)key;
    const struct extent *range = element;
    return address < range->begin ? -1 : address - range->begin >= range->size;
}

bool extents_contain(const extent_list *ranges, uint64_t address) {
    return ranges->count && bsearch(&address, ranges->items, ranges->count, sizeof *ranges->items, against_extent);
}
