#include "system/paths.h"

#include <dlfcn.h>
#include <errno.h>
#include <libgen.h>
#include <link.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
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

struct path path_of_program(const char *name) {
    if (strchr(name, '/'))
        return access(name, X_OK) == 0 ? path_absolute(name) : (struct path){""};
    for (const char *rest = getenv("PATH") ?: ""; *rest; rest += *rest == ':') {
        struct path path = path_format("%.*s/%s", (int)strcspn(rest, ":"), rest, name);
        if (access(path.text, X_OK) == 0)
            return path_absolute(path.text);
        rest += strcspn(rest, ":");
    }
    return (struct path){""};
}

struct path path_installed(const char *part) {
    static const char anchor;
    Dl_info information;
    struct link_map *object = NULL;
    struct path own = {""};
    /* A program itself has no name in the list of what is loaded. */
    if (!dladdr1(&anchor, &information, (void **)&object, RTLD_DL_LINKMAP) ||
        !realpath(*object->l_name ? object->l_name : "/proc/self/exe", own.text))
        return path_format("%s", part);
    return path_format("%s%s%s", dirname(dirname(own.text)), *part ? "/" : "", part);
}

bool path_ends_with(const char *path, const char *tail) {
    size_t spare = strlen(path) - strlen(tail);
    return strlen(tail) < strlen(path) && path[spare - 1] == '/' && !strcmp(path + spare, tail);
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
