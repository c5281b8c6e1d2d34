#include "system/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct contents contents_read(const char *path) {
    struct contents contents = {0};
    struct stat status;
    FILE *file = fopen(path, "rbe");
    if (file && fstat(fileno(file), &status) == 0 && (contents.bytes = malloc(status.st_size + 1))) {
        contents.size = fread(contents.bytes, 1, status.st_size, file);
        contents.bytes[contents.size] = 0;
    }
    if (file)
        fclose(file);
    return contents;
}

static bool publish(const char *path, const void *bytes, size_t size, const struct digest *seal) {
    struct path partial = path_format("%s.part-XXXXXX", path);
    int descriptor = mkostemp(partial.text, O_CLOEXEC);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    bool is_whole = file && fwrite(bytes, 1, size, file) == size && (!seal || fwrite(seal, sizeof *seal, 1, file));
    if (descriptor < 0)
        return false;
    if ((file ? fclose(file) : close(descriptor)) == 0 && is_whole && rename(partial.text, path) == 0)
        return true;
    int cause = errno;
    unlink(partial.text);
    errno = cause;
    return false;
}

bool file_publish(const char *path, const void *bytes, size_t size) {
    return publish(path, bytes, size, NULL);
}

bool file_publish_sealed(const char *path, const void *bytes, size_t size) {
    struct digest seal = {0};
    digest_add(&seal, bytes, size);
    return publish(path, bytes, size, &seal);
}

struct contents contents_read_sealed(const char *path, struct digest *seal) {
    struct contents contents = contents_read(path);
    *seal = (struct digest){0};
    if (contents.size >= sizeof *seal) {
        contents.size -= sizeof *seal;
        digest_add(seal, contents.bytes, contents.size);
        if (memcmp(seal, contents.bytes + contents.size, sizeof *seal) == 0)
            return contents;
    }
    free(contents.bytes);
    return (struct contents){0};
}
