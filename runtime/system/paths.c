#include "system/paths.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct path path_format(const char *format, ...) {
    struct path path;
    va_list arguments;
    va_start(arguments, format);
    if ((size_t)vsnprintf(path.text, sizeof path.text, format, arguments) >= sizeof path.text)
        *path.text = 0;
    va_end(arguments);
    return path;
}

struct path path_absolute(const char *path) {
    struct path current;
    if (*path && *path != '/' && getcwd(current.text, sizeof current.text))
        return path_format("%s/%s", current.text, path);
    return path_format("%s", path);
}

bool folder_make(const char *folder) {
    struct path path = path_format("%s", folder);
    for (char *slash = strchr(path.text, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = 0;
        (void)mkdir(path.text, S_IRWXU); /* the last call tells whether it mattered */
        *slash = '/';
    }
    return mkdir(path.text, S_IRWXU) == 0 || errno == EEXIST;
}
