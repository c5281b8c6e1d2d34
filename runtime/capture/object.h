/* The executable or shared library that holds a site, as it lies in memory; its file may have been rebuilt since. */
#pragma once
#include "core/digest.h"
#include <link.h>

struct stretch {
    const char *bytes;
    size_t size;
};

struct object {
    uintptr_t base;
    const ElfW(Phdr) * segments;
    size_t segment_count;

    /* In place of segments, what a capture has kept: fat binaries, and its variables' names, ending with null. */
    const struct stretch *images;
    size_t image_count;
    const char *const *names;
};

/* A visitor returns false to end the visit, which then returns false too. */
typedef bool object_visitor(void *context, const char *bytes, size_t size);

struct object object_holding(const void *address);
bool object_each_fat_binary(const struct object *object, object_visitor *visit, void *context);
/* Those that hold the marker's name; or all, if compression hides the names. */
bool object_each_candidate_module(const struct object *object, const char *marker, object_visitor *visit,
                                  void *context);
/* Each string in it that is a mangled name with this identifier as one of its parts. */
bool object_each_mangled_name(const struct object *object, const char *identifier, object_visitor *visit,
                              void *context);
/* Each string in it that could be a symbol's name. */
bool object_each_identifier(const struct object *object, object_visitor *visit, void *context);
/* Whether its device code, or with a `marker` only the module that has that name, calls malloc. */
bool object_uses_device_heap(const struct object *object, const char *marker);

/* For code that the translator could not see: these change with any edit to the object's device or host code. */
struct digest object_device_code(const struct object *object);
struct digest object_host_code(const struct object *object);
/* Changes with the build of any shared library that the object links to. */
struct digest object_libraries(const struct object *object);
