#include "base/files.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char *file_read(struct arena *arena, const char *path, size_t *length) {
    struct stat status;
    if (stat(path, &status) != 0)
        return NULL;
    if (!S_ISREG(status.st_mode) || status.st_size > LARGEST_FILE_BYTES) {
        errno = S_ISREG(status.st_mode) ? EFBIG : EINVAL;
        return NULL;
    }
    FILE *file = fopen(path, "rbe");
    if (!file)
        return NULL;
    char *bytes = arena_allocate(arena, (size_t)status.st_size + 1);
    size_t count = fread(bytes, 1, (size_t)status.st_size, file);
    bool failed = ferror(file);
    fclose(file);
    if (length)
        *length = count;
    return failed ? NULL : bytes;
}

bool file_write(struct arena *arena, const char *path, const char *bytes, size_t length) {
    const char *temporary = arena_format(arena, "%s.%ld.tmp", path, (long)getpid());
    FILE *file = fopen(temporary, "wbe");
    if (!file)
        return false;
    bool written = fwrite(bytes, 1, length, file) == length;
    if (fclose(file) == 0 && written && rename(temporary, path) == 0)
        return true;
    int cause = errno;
    unlink(temporary);
    errno = cause;
    return false;
}

bool folder_create(struct arena *arena, const char *path) {
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
        mkdir(arena_copy_text(arena, path, (size_t)(slash - path) + 1), 0700);
    return mkdir(path, 0700) == 0 || errno == EEXIST;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

void folder_remove(const char *path) {
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_folder(struct arena *arena, const char *path) {
    return arena_copy_text(arena, path, (size_t)(path_name(path) - path));
}

const char *path_real(struct arena *arena, const char *path) {
    char resolved[PATH_MAX];
    return realpath(path, resolved) ? arena_copy_text(arena, resolved, strlen(resolved)) : NULL;
}
