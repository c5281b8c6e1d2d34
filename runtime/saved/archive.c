/* The file as a whole. */
#include "saved/archive.h"

#include "system/files.h"
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define SIGNATURE "gputune capture\n"

enum { CAPTURE_FORMAT = 1 };

struct heading {
    char signature[sizeof SIGNATURE - 1];
    uint64_t format, description_at, description_size;
};

struct node archive_begin(struct archive *archive) {
    uint64_t beginning;
    *archive = (struct archive){.is_writing = true, .description = json_object()};
    archive->has_failed = !shared_file_extend(&archive->draft, sizeof(struct heading), 0, &beginning);
    return (struct node){archive, archive->description};
}

bool archive_publish(struct archive *archive, const char *path, double most_bytes, struct obstacle *obstacle) {
    struct shared_file *draft = &archive->draft;
    char *text = archive->has_failed ? NULL : json_dumps(archive->description, JSON_COMPACT);
    struct heading heading = {SIGNATURE, CAPTURE_FORMAT, 0, text ? strlen(text) : 0};
    bool is_whole = text && shared_file_append(draft, text, heading.description_size, &heading.description_at);
    free(text);
    if (!is_whole)
        return obstruct_no_memory(obstacle);
    memcpy(draft->bytes, &heading, sizeof heading);
    double size = (double)(draft->size + sizeof(struct digest));
    if (size > most_bytes)
        return obstruct(obstacle, OBSTACLE_MACHINE, "its capture would take %.1f MB, and GPUTUNE_CAPTURE_MB is %g",
                        1e-6 * size, 1e-6 * most_bytes);
    return file_publish_sealed(path, draft->bytes, draft->size) ||
           obstruct(obstacle, OBSTACLE_MACHINE, "cannot write %.300s: %s", path, strerror(errno));
}

/* Opening a pipe would wait for a writer. */
static bool map_file(struct archive *archive, const char *path, struct obstacle *obstacle) {
    struct stat status;
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return obstruct(obstacle, OBSTACLE_MACHINE, "cannot read it: %s", strerror(errno));
    bool has_bytes = fstat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_size;
    void *bytes = has_bytes ? mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, file, 0) : MAP_FAILED;
    int cause = errno;
    close(file);
    if (bytes == MAP_FAILED)
        return has_bytes ? obstruct(obstacle, OBSTACLE_MACHINE, "cannot read it: %s", strerror(cause))
                         : obstruct(obstacle, OBSTACLE_MACHINE, "it is empty, or not a file");
    archive->bytes = bytes;
    archive->size = status.st_size;
    return true;
}

static bool check_heading(const struct archive *archive, struct heading *heading, struct obstacle *obstacle) {
    size_t compared = archive->size < sizeof heading->signature ? archive->size : sizeof heading->signature;
    if (memcmp(archive->bytes, SIGNATURE, compared) != 0)
        return obstruct(obstacle, OBSTACLE_MACHINE,
                        "it is not a capture; a program leaves those when it runs with GPUTUNE_MODE=capture");
    if (archive->size < sizeof *heading + sizeof archive->seal)
        return obstruct(obstacle, OBSTACLE_MACHINE, "the capture is cut short, after %zu bytes; copy it again",
                        archive->size);
    memcpy(heading, archive->bytes, sizeof *heading);
    if (heading->format > CAPTURE_FORMAT)
        return obstruct(obstacle, OBSTACLE_MACHINE,
                        "the capture is of format %zu, from a newer gputune, unless it is damaged; upgrade",
                        (size_t)heading->format);
    size_t whole_size = heading->description_at + heading->description_size + sizeof archive->seal;
    return archive->size >= whole_size ||
           obstruct(obstacle, OBSTACLE_MACHINE, "the capture is cut short, after %zu of %zu bytes; copy it again",
                    archive->size, whole_size);
}

bool archive_open(struct archive *archive, const char *path, struct obstacle *obstacle) {
    struct heading heading = {0};
    *archive = (struct archive){0};
    if (!map_file(archive, path, obstacle) || !check_heading(archive, &heading, obstacle))
        return false;
    size_t sealed_size = archive->size - sizeof archive->seal;
    digest_add(&archive->seal, archive->bytes, sealed_size);
    if (memcmp(&archive->seal, archive->bytes + sealed_size, sizeof archive->seal) == 0 &&
        heading.description_at < sealed_size)
        archive->description =
            json_loadb(archive->bytes + heading.description_at, sealed_size - heading.description_at, 0, NULL);
    return archive->description ||
           obstruct(obstacle, OBSTACLE_MACHINE,
                    "the capture is damaged: its checksum does not match; copy it again, or take another");
}

void archive_close(struct archive *archive) {
    json_decref(archive->description);
    shared_file_close(&archive->draft);
    index_clear(&archive->stretches);
    if (archive->bytes)
        munmap((void *)archive->bytes, archive->size);
    LIST_EACH (allocation, archive->allocations)
        free(*allocation);
    free((void *)archive->allocations.items);
    *archive = (struct archive){0};
}
