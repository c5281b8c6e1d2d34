#include "compile/cubin.h"

#include "compile/mangled.h"
#include "compile/mix.h"
#include "core/phrase.h"
#include <elf.h>
#include <string.h>

/* A section .nv.info is a list of attributes: a format, a kind, and two bytes that are a value or a payload's size. */
enum { FORMAT_SIZED = 4, ATTRIBUTE_HEAD_BYTES = 4 };
enum { MOST_THREADS = 0x05, PARAMETER_BANK = 0x0a, FRAME_BYTES = 0x11, REGISTER_COUNT = 0x2f };
/* In a symbol's st_other: a kernel, and not a device function. */
enum { ENTRY_POINT = 0x10 };
/* From sm_90 on, a kernel's shared section includes what the system reserves. */
enum { RESERVED_SHARED_BYTES = 1024 };
/* A block's warps are dealt to four register files, in which a thread's registers come in eights. */
enum { REGISTER_FILES = 4, REGISTERS_IN_FILE = 16384, REGISTER_UNIT = 8, WARP_THREADS = 32 };

struct section {
    Elf64_Shdr header;
    const unsigned char *bytes;
    size_t size; /* of the bytes in the file */
};

struct attribute {
    unsigned kind;
    const unsigned char *bytes;
    size_t size;
    uint32_t words[3];
};

static bool copy_out(const struct cubin *cubin, uint64_t offset, void *to, size_t size) {
    return offset <= cubin->size && size <= cubin->size - offset && memcpy(to, cubin->bytes + offset, size);
}

static struct section section_at(const struct cubin *cubin, size_t index) {
    struct section section = {0};
    Elf64_Ehdr file;
    if (index >= cubin->section_count || !copy_out(cubin, 0, &file, sizeof file) ||
        !copy_out(cubin, file.e_shoff + index * sizeof section.header, &section.header, sizeof section.header))
        return section;
    uint64_t offset = section.header.sh_offset, size = section.header.sh_size;
    if (section.header.sh_type != SHT_NOBITS && offset <= cubin->size && size <= cubin->size - offset) {
        section.bytes = cubin->bytes + offset;
        section.size = size;
    }
    return section;
}

static const char *text_at(const struct cubin *cubin, size_t table, size_t offset) {
    struct section texts = section_at(cubin, table);
    return offset < texts.size && memchr(texts.bytes + offset, 0, texts.size - offset)
               ? (const char *)texts.bytes + offset
               : "";
}

static const char *section_name(const struct cubin *cubin, size_t index) {
    Elf64_Ehdr file = {0};
    copy_out(cubin, 0, &file, sizeof file);
    return text_at(cubin, file.e_shstrndx, section_at(cubin, index).header.sh_name);
}

static bool is_named(const char *name, const char *prefix, const char *rest) {
    return strncmp(name, prefix, strlen(prefix)) == 0 && strcmp(name + strlen(prefix), rest) == 0;
}

/* Empty if there is none. */
static struct section section_named(const struct cubin *cubin, const char *prefix, const char *rest) {
    size_t index = 0;
    while (index < cubin->section_count && !is_named(section_name(cubin, index), prefix, rest))
        index++;
    return section_at(cubin, index);
}

static Elf64_Sym symbol_at(const struct cubin *cubin, size_t index) {
    Elf64_Sym symbol = {0};
    if (index < cubin->symbol_count)
        copy_out(cubin, section_at(cubin, cubin->symbols).header.sh_offset + index * sizeof symbol, &symbol,
                 sizeof symbol);
    return symbol;
}

static const char *symbol_name(const struct cubin *cubin, size_t index) {
    return text_at(cubin, cubin->symbol_names, symbol_at(cubin, index).st_name);
}

bool cubin_open(struct cubin *cubin, const void *bytes, size_t size) {
    Elf64_Ehdr file;
    *cubin = (struct cubin){.bytes = bytes, .size = size};
    if (!copy_out(cubin, 0, &file, sizeof file) || memcmp(file.e_ident, ELFMAG, SELFMAG) != 0 ||
        file.e_ident[EI_CLASS] != ELFCLASS64)
        return false;
    cubin->section_count = file.e_shnum;
    while (cubin->symbols < cubin->section_count && section_at(cubin, cubin->symbols).header.sh_type != SHT_SYMTAB)
        cubin->symbols++;
    struct section symbols = section_at(cubin, cubin->symbols);
    cubin->symbol_count = symbols.size / sizeof(Elf64_Sym);
    cubin->symbol_names = symbols.header.sh_link;
    return cubin->symbol_count;
}

static bool is_kernel(const struct cubin *cubin, size_t index) {
    Elf64_Sym symbol = symbol_at(cubin, index);
    return ELF64_ST_TYPE(symbol.st_info) == STT_FUNC &&
           is_named(section_name(cubin, symbol.st_shndx), ".text.", symbol_name(cubin, index));
}

/* The site's instances of one variant differ only in what the param has no part in, and there the right one has what
 * the original has. So it has fewer differences than any other; gtpp compiles in the sites where that need not hold. */
const char *cubin_find_kernel(const struct cubin *cubin, const char *identifier, const char *suffix, const char *like) {
    struct phrase wanted = phrase_format("%s%s", identifier, suffix);
    const char *nearest = NULL, *only = NULL;
    size_t count = 0, least = SIZE_MAX;
    for (size_t index = 0; index < cubin->symbol_count; index++) {
        const char *name = symbol_name(cubin, index);
        if (!mangled_has_identifier(name, wanted.text) || !is_kernel(cubin, index))
            continue;
        size_t differences = mangled_differences(name, wanted.text, like, identifier);
        nearest = differences < least ? name : differences == least ? NULL : nearest;
        least = differences < least ? differences : least;
        only = count++ ? NULL : name;
    }
    return only ?: nearest;
}

static bool next_attribute(struct section *rest, struct attribute *attribute) {
    if (rest->size < ATTRIBUTE_HEAD_BYTES)
        return false;
    size_t payload = rest->bytes[0] == FORMAT_SIZED ? rest->bytes[2] | rest->bytes[3] << 8 : 0;
    *attribute = (struct attribute){rest->bytes[1], rest->bytes, ATTRIBUTE_HEAD_BYTES + payload, {0}};
    if (attribute->size > rest->size)
        return false;
    memcpy(attribute->words, rest->bytes + ATTRIBUTE_HEAD_BYTES,
           payload < sizeof attribute->words ? payload : sizeof attribute->words);
    rest->bytes += attribute->size;
    rest->size -= attribute->size;
    return true;
}

static void read_registers(const struct cubin *cubin, struct cubin_kernel *kernel) {
    struct resources *resources = &kernel->resources;
    struct attribute attribute;
    for (struct section rest = section_named(cubin, ".nv.info", ""); next_attribute(&rest, &attribute);)
        if ((attribute.kind == REGISTER_COUNT || attribute.kind == FRAME_BYTES) &&
            !strcmp(symbol_name(cubin, attribute.words[0]), kernel->name))
            *(attribute.kind == FRAME_BYTES ? &resources->local_bytes : &resources->registers) =
                (int)(attribute.words[1] & 0xffffff);
    int allotted = (resources->registers + REGISTER_UNIT - 1) / REGISTER_UNIT * REGISTER_UNIT;
    if (allotted)
        resources->most_threads = REGISTERS_IN_FILE / (WARP_THREADS * allotted) * REGISTER_FILES * WARP_THREADS;
}

static void read_attributes(const struct cubin *cubin, struct cubin_kernel *kernel) {
    struct attribute attribute;
    for (struct section rest = section_named(cubin, ".nv.info.", kernel->name); next_attribute(&rest, &attribute);) {
        uint32_t bound = attribute.words[0] * attribute.words[1] * attribute.words[2];
        if (attribute.kind == MOST_THREADS && bound < (uint32_t)kernel->resources.most_threads)
            kernel->resources.most_threads = (int)bound;
        if (attribute.kind != PARAMETER_BANK) /* that holds the number of a symbol */
            digest_add(&kernel->identity, attribute.bytes, attribute.size);
    }
}

static void add_relocations(const struct cubin *cubin, struct section table, struct digest *digest) {
    size_t step = table.header.sh_type == SHT_RELA ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel);
    for (size_t offset = 0; offset + step <= table.size; offset += step) {
        Elf64_Rela entry = {0};
        memcpy(&entry, table.bytes + offset, step);
        Elf64_Sym target = symbol_at(cubin, ELF64_R_SYM(entry.r_info));
        digest_add_text(digest, symbol_name(cubin, ELF64_R_SYM(entry.r_info)));
        digest_add_text(digest, section_name(cubin, target.st_shndx));
        entry.r_info = ELF64_R_TYPE(entry.r_info);
        digest_add(digest, &entry, sizeof entry);
    }
}

static void add_section(const struct cubin *cubin, const char *prefix, const char *rest, struct digest *digest) {
    struct section section = section_named(cubin, prefix, rest);
    digest_add(digest, section.bytes, section.size);
    add_relocations(cubin, section_named(cubin, phrase_format(".rela%s", prefix).text, rest), digest);
    add_relocations(cubin, section_named(cubin, phrase_format(".rel%s", prefix).text, rest), digest);
}

static bool is_for_gpu(const struct cubin *cubin) {
    Elf64_Ehdr file;
    return copy_out(cubin, 0, &file, sizeof file) && file.e_machine == EM_CUDA;
}

bool cubin_read_kernel(const struct cubin *cubin, const char *name, struct cubin_kernel *kernel) {
    static const char *const shared_data[] = {".nv.constant3", ".nv.constant4", ".nv.global.init"};
    struct section text = section_named(cubin, ".text.", name), table = section_named(cubin, ".nv.constant2.", name);
    *kernel = (struct cubin_kernel){.name = name};
    if (!text.size)
        return false;
    digest_add(&kernel->instructions, text.bytes, text.size);
    digest_add(&kernel->instructions, table.bytes, table.size);
    int shared_bytes = (int)(section_named(cubin, ".nv.shared.", name).header.sh_size & 0xffffff);
    bool has_reserve = section_named(cubin, ".nv.shared.reserved.0", "").header.sh_type;
    kernel->resources.shared_bytes =
        shared_bytes - (has_reserve && shared_bytes >= RESERVED_SHARED_BYTES ? RESERVED_SHARED_BYTES : 0);
    read_registers(cubin, kernel);
    read_attributes(cubin, kernel);
    traits_set_resources(&kernel->traits, kernel->resources);
    if (is_for_gpu(cubin))
        mix_count(text.bytes, text.size, &kernel->traits);
    digest_add(&kernel->identity, &kernel->resources, sizeof kernel->resources);
    add_section(cubin, ".text.", name, &kernel->identity);
    add_section(cubin, ".nv.constant2.", name, &kernel->identity);
    for (size_t index = 0; index < sizeof shared_data / sizeof *shared_data; index++)
        add_section(cubin, shared_data[index], "", &kernel->identity);
    return true;
}

const char *cubin_next_kernel(const struct cubin *cubin, size_t *next) {
    for (; *next < cubin->symbol_count; ++*next)
        if (is_kernel(cubin, *next) && symbol_at(cubin, *next).st_other & ENTRY_POINT)
            return symbol_name(cubin, (*next)++);
    return NULL;
}

const char *cubin_next_variable(const struct cubin *cubin, const char *identifier, size_t *next, size_t *size) {
    while (*next < cubin->symbol_count) {
        const char *name = symbol_name(cubin, *next);
        Elf64_Sym symbol = symbol_at(cubin, (*next)++);
        *size = symbol.st_size;
        /* A name that begins with _ZZ is of a function's own variable. */
        if (ELF64_ST_TYPE(symbol.st_info) == STT_OBJECT && symbol.st_shndx && strncmp(name, "_ZZ", 3) != 0 &&
            mangled_has_identifier(name, identifier))
            return name;
    }
    return NULL;
}
