/* Follows whatever looks like an #include, in comments and dead branches too, and looks for a word.
 * It finds headers as syntax/unit.c does, so it reads all the files that that would, and perhaps more. */
#include "driver/survey.h"

#include "base/files.h"
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct survey {
    struct arena *arena;
    const struct unit_options *options;
    const char *word;
    struct table tried;  /* from each path, as it was spelled, to `present` or `absent` */
    struct table queued; /* the identities of the files in `paths` */
    string_list paths;
};

static char present, absent;

/* A file's folder counts too: through a link, the same file has other headers beside it. */
static bool enqueue(struct survey *survey, const char *path) {
    struct stat file, folder;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode) ||
        stat(arena_format(survey->arena, "%s.", path_folder(survey->arena, path)), &folder) != 0)
        return false;
    unsigned long long identity[] = {file.st_dev, file.st_ino, folder.st_dev, folder.st_ino};
    void **slot = table_slot(&survey->queued, identity, sizeof identity);
    if (!*slot)
        VECTOR_PUSH(survey->arena, survey->paths, path);
    *slot = &present;
    return true;
}

static bool add_path(struct survey *survey, const char *path) {
    void **slot = table_slot(&survey->tried, path, strlen(path));
    if (!*slot)
        *slot = enqueue(survey, path) ? &present : &absent;
    return *slot == &present;
}

/* `own_folder` is searched first, unless it is null. */
static void add_header(struct survey *survey, const char *name, const char *own_folder) {
    if (name[0] == '/') {
        add_path(survey, name);
        return;
    }
    bool is_found = own_folder && add_path(survey, arena_format(survey->arena, "%s%s", own_folder, name));
    VECTOR_EACH (folder, survey->options->include_folders)
        is_found = is_found || add_path(survey, arena_format(survey->arena, "%s/%s", *folder, name));
}

static bool is_among(char character, const char *set) {
    return character && strchr(set, character);
}

/* `name` follows the word "include". False if a comment or a continued line may hide the name. */
static bool follow_include(struct survey *survey, const char *name, const char *end, const char *own_folder) {
    while (name < end && is_among(*name, " \t\r\f\v"))
        name++;
    if (name == end || !is_among(*name, "\"<"))
        return end - name < 2 || (*name != '\\' && memcmp(name, "/*", 2) != 0);
    const char *last = name + 1;
    while (last < end && !is_among(*last, *name == '"' ? "\"\n" : ">\n"))
        last++;
    if (last < end && *last != '\n')
        add_header(survey, arena_copy_text(survey->arena, name + 1, (size_t)(last - name - 1)),
                   *name == '"' ? own_folder : NULL);
    return true;
}

static bool is_plain_text(struct survey *survey, const char *text, size_t length, const char *own_folder) {
    static const char word[] = "include";
    const char *end = text + length;
    if (memmem(text, length, survey->word, strlen(survey->word)))
        return false;
    while ((text = memmem(text, (size_t)(end - text), word, strlen(word)))) {
        text += strlen(word);
        if (!follow_include(survey, text, end, own_folder))
            return false;
    }
    return true;
}

/* Mapping takes a generated file of any size, which only nvcc has to cope with. */
static bool is_plain_file(struct survey *survey, const char *path) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    off_t length = lseek(descriptor, 0, SEEK_END);
    char *text = length > 0 ? mmap(NULL, (size_t)length, PROT_READ, MAP_PRIVATE, descriptor, 0) : MAP_FAILED;
    close(descriptor);
    if (text == MAP_FAILED)
        return length == 0;
    bool is_plain = is_plain_text(survey, text, (size_t)length, path_folder(survey->arena, path));
    munmap(text, (size_t)length);
    return is_plain;
}

static bool may_find(struct arena *arena, const char *path, const struct unit_options *options, const char *word) {
    struct survey survey = {
        .arena = arena, .options = options, .word = word, .tried = {.arena = arena}, .queued = {.arena = arena}};
    if (options->definitions && strstr(options->definitions, word))
        return true;
    add_path(&survey, path);
    VECTOR_EACH (name, options->forced_includes)
        add_header(&survey, *name, "");
    for (size_t index = 0; index < survey.paths.count; index++)
        if (!is_plain_file(&survey, survey.paths.items[index]))
            return true;
    return false;
}

bool survey_may_find_directive(struct arena *arena, const char *path, const struct unit_options *options) {
    return may_find(arena, path, options, "gputune");
}

bool survey_may_find_api(struct arena *arena, const char *path, const struct unit_options *options) {
    return may_find(arena, path, options, "gputune.h");
}
