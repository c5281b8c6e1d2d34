#include "cli/output.h"

#include "cli/commands.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>

static int deliver(const char *path, const char *bytes, size_t size) {
    if (!path || !strcmp(path, "-")) {
        fwrite(bytes, 1, size, stdout); /* main() sees a failure */
        return 0;
    }
    FILE *file = fopen(path, "we");
    bool is_whole = file && fwrite(bytes, 1, size, file) == size;
    if (file && fclose(file) != 0)
        is_whole = false;
    return is_whole ? 0 : command_fail(1, "cannot write %s: %s", path, strerror(errno));
}

int output_write(const char *path, bool (*write)(FILE *out, const void *context), const void *context) {
    char *bytes = NULL;
    size_t size = 0;
    FILE *memory = open_memstream(&bytes, &size);
    if (!memory)
        return command_fail(1, "out of memory");
    bool is_written = write(memory, context), has_failed = ferror(memory);
    has_failed |= fclose(memory) != 0;
    int status = !is_written ? 1 : has_failed ? command_fail(1, "out of memory") : deliver(path, bytes, size);
    free(bytes);
    return status;
}
