#include "capture/object.h"

#include "core/phrase.h"
#include <ctype.h>
#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* Whole segments include the red zones of a program built with AddressSanitizer, which would also object to memmem. */
#define READS_WHOLE_SEGMENTS __attribute__((no_sanitize("address")))

/* nvcc registers each fat binary through one of these, in the object's data. */
struct wrapper {
    uint32_t magic, version;
    const struct fat_header *header;
};

struct fat_header {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t payload_size;
};

static const uint32_t wrapper_magic = 0x466243b1, fat_binary_magic = 0xba55ed50;

static const char *segment_bytes(const struct object *object, size_t index) {
    return (const char *)(object->base + object->segments[index].p_vaddr);
}

/* Zero unless the segment is loaded and readable, and has, of the flags in `mask`, just those in `flags`. */
static size_t segment_size(const struct object *object, size_t index, unsigned mask, unsigned flags) {
    const ElfW(Phdr) *segment = &object->segments[index];
    return segment->p_type == PT_LOAD && (segment->p_flags & (mask | PF_R)) == (flags | PF_R) ? segment->p_filesz : 0;
}

static bool holds(const struct object *object, const void *address, size_t size) {
    for (size_t index = 0; index < object->segment_count; index++) {
        size_t offset = (uintptr_t)address - (uintptr_t)segment_bytes(object, index),
               length = segment_size(object, index, 0, 0);
        if (offset < length && size <= length - offset)
            return true;
    }
    return false;
}

struct object_search {
    const void *address;
    struct object found;
};

static int examine_object(struct dl_phdr_info *information, size_t size, void *context) {
    (void)size;
    struct object_search *search = context;
    struct object object = {
        .base = information->dlpi_addr, .segments = information->dlpi_phdr, .segment_count = information->dlpi_phnum};
    if (holds(&object, search->address, 1))
        search->found = object;
    return search->found.segments != NULL;
}

struct object object_holding(const void *address) {
    struct object_search search = {.address = address};
    dl_iterate_phdr(examine_object, &search);
    return search.found;
}

READS_WHOLE_SEGMENTS static size_t fat_binary_size(const struct object *object, const struct wrapper *wrapper) {
    if (wrapper->magic != wrapper_magic)
        return 0;
    const struct fat_header *header = wrapper->header;
    if ((uintptr_t)header % 8 || !holds(object, header, sizeof *header) || header->magic != fat_binary_magic)
        return 0;
    size_t size = header->header_size + header->payload_size;
    return holds(object, header, size) ? size : 0;
}

READS_WHOLE_SEGMENTS bool object_each_fat_binary(const struct object *object, object_visitor *visit, void *context) {
    for (size_t index = 0; index < object->image_count; index++)
        if (!visit(context, object->images[index].bytes, object->images[index].size))
            return false;
    for (size_t index = 0; index < object->segment_count; index++) {
        const char *bytes = segment_bytes(object, index);
        size_t length = segment_size(object, index, PF_W, PF_W);
        for (size_t offset = -(uintptr_t)bytes % 8; offset + sizeof(struct wrapper) <= length; offset += 8) {
            const struct wrapper *wrapper = (const struct wrapper *)(bytes + offset);
            size_t size = fat_binary_size(object, wrapper);
            if (size && !visit(context, (const char *)wrapper->header, size))
                return false;
        }
    }
    return true;
}

struct module_search {
    const char *marker;
    object_visitor *visit;
    void *context;
    bool has_found;
};

static bool visit_if_marked(void *context, const char *bytes, size_t size) {
    struct module_search *search = context;
    if (!memmem(bytes, size, search->marker, strlen(search->marker)))
        return true;
    search->has_found = true;
    return search->visit(search->context, bytes, size);
}

bool object_each_candidate_module(const struct object *object, const char *marker, object_visitor *visit,
                                  void *context) {
    struct module_search search = {marker, visit, context, false};
    return object_each_fat_binary(object, visit_if_marked, &search) &&
           (search.has_found || object_each_fat_binary(object, visit, context));
}

READS_WHOLE_SEGMENTS static bool visit_names(const char *bytes, size_t length, const char *part, const char *ending,
                                             object_visitor *visit, void *context) {
    size_t part_length = strlen(part);
    for (size_t at = 0; at + part_length < length; at++) {
        size_t matched = 0, begin = at, end = at;
        while (matched < part_length && bytes[at + matched] == part[matched])
            matched++;
        if (matched < part_length)
            continue;
        while (begin && (isalnum((unsigned char)bytes[begin - 1]) || bytes[begin - 1] == '_'))
            begin--;
        while (end < length && bytes[end])
            end++;
        bool has_ending =
            end < length && end - begin >= strlen(ending) && strcmp(bytes + end - strlen(ending), ending) == 0;
        if (has_ending && !visit(context, bytes + begin, end - begin + 1))
            return false;
    }
    return true;
}

static bool visit_mangled(struct stretch stretch, const char *identifier, object_visitor *visit, void *context) {
    struct phrase part = phrase_format("%zu%s", strlen(identifier), identifier);
    struct phrase ending = phrase_format("_%s", identifier); /* of a static variable under -rdc, which is not mangled */
    return visit_names(stretch.bytes, stretch.size, part.text, "", visit, context) &&
           visit_names(stretch.bytes, stretch.size, "__nv_static_", ending.text, visit, context);
}

bool object_each_mangled_name(const struct object *object, const char *identifier, object_visitor *visit,
                              void *context) {
    for (const char *const *name = object->names; name && *name; name++)
        if (!visit_mangled((struct stretch){*name, strlen(*name) + 1}, identifier, visit, context))
            return false;
    for (size_t index = 0; index < object->segment_count; index++)
        if (!visit_mangled((struct stretch){segment_bytes(object, index), segment_size(object, index, PF_W, 0)},
                           identifier, visit, context))
            return false;
    return true;
}

READS_WHOLE_SEGMENTS static bool visit_identifiers(const char *bytes, size_t length, object_visitor *visit,
                                                   void *context) {
    for (size_t begin = 0, at = 0; at < length; at++) {
        if (bytes[at] == '_' || isalnum((unsigned char)bytes[at]))
            continue;
        bool is_string = !bytes[at] && at > begin && begin && !bytes[begin - 1];
        if (is_string && !visit(context, bytes + begin, at - begin + 1))
            return false;
        begin = at + 1;
    }
    return true;
}

bool object_each_identifier(const struct object *object, object_visitor *visit, void *context) {
    for (size_t index = 0; index < object->segment_count; index++)
        if (!visit_identifiers(segment_bytes(object, index), segment_size(object, index, PF_W, 0), visit, context))
            return false;
    return true;
}

static bool lacks_malloc(void *marker, const char *bytes, size_t size) {
    static const char symbol[] = "\0malloc";
    return (marker && !memmem(bytes, size, marker, strlen(marker))) || !memmem(bytes, size, symbol, sizeof symbol);
}

bool object_uses_device_heap(const struct object *object, const char *marker) {
    return !object_each_fat_binary(object, lacks_malloc, (void *)marker);
}

static bool add_to_digest(void *digest, const char *bytes, size_t size) {
    digest_add(digest, bytes, size);
    return true;
}

struct digest object_device_code(const struct object *object) {
    struct digest digest = {0};
    object_each_fat_binary(object, add_to_digest, &digest);
    return digest;
}

struct digest object_host_code(const struct object *object) {
    struct digest digest = {0};
    for (size_t index = 0; index < object->segment_count; index++)
        digest_add(&digest, segment_bytes(object, index), segment_size(object, index, PF_W, 0));
    return digest;
}

static void add_build_id(struct digest *digest, const char *notes, size_t size) {
    for (const char *at = notes; at + sizeof(ElfW(Nhdr)) <= notes + size;) {
        const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)at;
        const char *description = at + sizeof *note + (note->n_namesz + 3UL) / 4 * 4;
        at = description + (note->n_descsz + 3UL) / 4 * 4;
        if (note->n_type == NT_GNU_BUILD_ID && at <= notes + size)
            digest_add(digest, description, note->n_descsz);
    }
}

/* Its file's name carries the version where it has no build ID. */
static void add_library(struct digest *digest, const char *name) {
    void *library = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
    struct link_map *map = NULL;
    char real[PATH_MAX];
    if (library && dlinfo(library, RTLD_DI_LINKMAP, &map) == 0) {
        struct object object = object_holding(map->l_ld);
        digest_add_text(digest, realpath(map->l_name, real) ? basename(real) : name);
        for (size_t index = 0; index < object.segment_count; index++)
            if (object.segments[index].p_type == PT_NOTE)
                add_build_id(digest, segment_bytes(&object, index), object.segments[index].p_filesz);
    }
    if (library)
        dlclose(library);
}

struct digest object_libraries(const struct object *object) {
    struct digest digest = {0};
    const ElfW(Dyn) *entries = NULL;
    const char *names = NULL;
    for (size_t index = 0; index < object->segment_count; index++)
        if (object->segments[index].p_type == PT_DYNAMIC)
            entries = (const ElfW(Dyn) *)segment_bytes(object, index);
    for (const ElfW(Dyn) *entry = entries; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_STRTAB && holds(object, (const void *)entry->d_un.d_ptr, 1))
            names = (const char *)entry->d_un.d_ptr;
    for (const ElfW(Dyn) *entry = entries; names && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED)
            add_library(&digest, names + entry->d_un.d_val);
    return digest;
}
