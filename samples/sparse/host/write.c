/* Matrix Market output that reads back to the same bits, gzip'd if the name ends in .gz. */
#include "host/error.h"
#include <errno.h>
#include <locale.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

static bool write_entries(const struct sparse_csr *csr, gzFile file) {
    bool is_whole = gzprintf(file, "%%%%MatrixMarket matrix coordinate real general\n%d %d %d\n", csr->rows,
                             csr->columns, csr->offsets[csr->rows]) > 0;
    for (int row = 0; row < csr->rows; row++)
        for (int entry = csr->offsets[row]; is_whole && entry < csr->offsets[row + 1]; entry++)
            is_whole = gzprintf(file, "%d %d %.17g\n", row + 1, csr->indices[entry] + 1, csr->values[entry]) > 0;
    return is_whole;
}

static bool write_file(const struct sparse_csr *csr, const char *path, bool is_compressed) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    if (!plain)
        return false;
    locale_t programs = uselocale(plain);
    gzFile file = gzopen(path, is_compressed ? "wbe" : "wbeT");
    bool is_whole = file && write_entries(csr, file);
    is_whole &= gzclose(file) == Z_OK;
    uselocale(programs);
    freelocale(plain);
    return is_whole;
}

/* A failure leaves an earlier file as it was. A link, a pipe or a device is written through, and not replaced. */
enum sparse_status sparse_write(const struct sparse_csr *csr, const char *path) {
    struct stat found;
    char *temporary;
    if (asprintf(&temporary, "%s.%d.part", path, gettid()) < 0)
        return sparse_fail_for_host_memory();
    bool is_compressed = strcmp(strrchr(path, '.') ?: "", ".gz") == 0;
    bool exists = lstat(path, &found) == 0;
    bool is_written = exists && !S_ISREG(found.st_mode)
                          ? write_file(csr, path, is_compressed)
                          : write_file(csr, temporary, is_compressed) &&
                                (!exists || chmod(temporary, found.st_mode) == 0) && rename(temporary, path) == 0;
    enum sparse_status status =
        is_written ? SPARSE_OK : sparse_fail(SPARSE_SYSTEM_FAILED, "cannot write %s: %s", path, strerror(errno));
    unlink(temporary);
    free(temporary);
    return status;
}
