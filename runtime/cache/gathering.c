#include "cache/gathering.h"

#include "cache/inventory.h"
#include "core/index.h"
#include "system/files.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum kind { KIND_OTHER, KIND_VARIANT, KIND_WINNER, KIND_MARK };

/* One site's folder under code/ or winners/. */
struct site_folder {
    const char *name;
    struct path from, to;
    struct index copies; /* from a source's inode to the name of an entry that has been copied */
};

/* Compile errors stay behind: they may be that machine's own, and would keep this one from trying. */
static enum kind kind_of(const struct site_folder *site, const char *name) {
    if (fnmatch("winners/*", site->name, 0) == 0)
        return fnmatch("+([0-9a-f])", name, FNM_EXTMATCH) == 0 ? KIND_WINNER : KIND_OTHER;
    if (fnmatch("+([0-9a-f]).@(cubin|lean)", name, FNM_EXTMATCH) == 0)
        return KIND_VARIANT;
    return !strcmp(name, "lean-suffices") || !strcmp(name, "needs-whole") ? KIND_MARK : KIND_OTHER;
}

/* contents_read_sealed would refuse a colleague's file, which the user has vouched for by naming its folder. */
static struct contents read_if_whole(const char *path, enum kind kind) {
    struct contents contents = contents_read(path);
    struct digest seal = {0};
    if (kind != KIND_VARIANT)
        return contents;
    if (contents.size >= sizeof seal) {
        digest_add(&seal, contents.bytes, contents.size - sizeof seal);
        if (memcmp(&seal, contents.bytes + contents.size - sizeof seal, sizeof seal) == 0)
            return contents;
    }
    free(contents.bytes);
    return (struct contents){0};
}

/* Either would serve, but the same one must stay whichever came first. */
static bool is_preferred(struct contents theirs, struct contents ours) {
    return !ours.bytes || theirs.size > ours.size ||
           (theirs.size == ours.size && memcmp(theirs.bytes, ours.bytes, ours.size) > 0);
}

/* The variants of a batch are links to one file, and stay so. */
static bool place(struct site_folder *site, const char *name, const struct stat *source, struct contents contents) {
    struct path path = path_format("%s/%s", site->to.text, name);
    size_t twin;
    if (index_find(&site->copies, source->st_ino, &twin) &&
        link(path_format("%s/%s", site->to.text, (const char *)twin).text, path.text) == 0)
        return true;
    (void)index_set(&site->copies, source->st_ino, (size_t)name); /* at worst, one more copy */
    return folder_make(site->to.text) && file_publish(path.text, contents.bytes, contents.size);
}

static bool gather_file(struct gathering *gathering, struct site_folder *site, const char *name) {
    struct path from = path_format("%s/%s", site->from.text, name), to = path_format("%s/%s", site->to.text, name);
    enum kind kind = kind_of(site, name);
    struct stat source, target = {0};
    if (kind == KIND_OTHER || lstat(from.text, &source) != 0 || !S_ISREG(source.st_mode))
        return true;
    (void)stat(to.text, &target);
    struct contents theirs = read_if_whole(from.text, kind), ours = read_if_whole(to.text, kind);
    bool is_whole = !theirs.bytes || !is_preferred(theirs, ours) || place(site, name, &source, theirs);
    if (!is_whole)
        gathering->trouble = phrase_format("cannot write %.300s: %s", to.text, strerror(errno));
    /* gtpp compiles in those that have won last. */
    if (kind == KIND_WINNER && source.st_mtime > target.st_mtime)
        utimensat(AT_FDCWD, to.text, (struct timespec[]){source.st_mtim, source.st_mtim}, 0);
    gathering->unreadable += !theirs.bytes;
    gathering->variants += theirs.bytes && !ours.bytes && kind == KIND_VARIANT;
    gathering->winners += theirs.bytes && !ours.bytes && kind == KIND_WINNER;
    free(theirs.bytes);
    free(ours.bytes);
    return is_whole;
}

static bool gather_site(struct gathering *gathering, const char *source_folder, const char *name) {
    struct site_folder site = {.name = name,
                               .from = path_format("%s/%s", source_folder, name),
                               .to = path_format("%s/%s", gathering->folder, name)};
    struct dirent **entries = NULL;
    int count = scandir(site.from.text, &entries, NULL, NULL);
    bool is_whole = true;
    gathering->unreadable += count < 0;
    for (int index = 0; is_whole && index < count; index++)
        is_whole = gather_file(gathering, &site, entries[index]->d_name);
    for (int index = 0; index < count; index++)
        free(entries[index]);
    free(entries);
    index_clear(&site.copies);
    return is_whole;
}

bool gathering_add(struct gathering *gathering, const char *source_folder) {
    item_list items = inventory_take(source_folder, SHELF_CODE);
    bool is_whole = true;
    LIST_EACH (item, items)
        if (fnmatch("compile/*", item->name, 0) != 0)
            is_whole = is_whole && gather_site(gathering, source_folder, item->name);
    free(items.items);
    return is_whole;
}
