/* The store's decisions as the text that gtpp builds in: a line of JSON for each, with nothing that changes when the
 * same winner is found again. */
#include "cli/commands.h"
#include "cli/export.h"
#include "cli/page.h"

#include "store/decisions.h"
#include "store/merge.h"
#include "system/settings.h"
#include "system/trust.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

struct listing {
    FILE *out;
    const char *site; /* null for all */
    size_t count;
    bool has_failed;
};

static json_t *line_of(const struct final_decision *decision) {
    struct phrase keys = phrase_format("%016" PRIx64 "%016" PRIx64 "-%08x-%08x-%016" PRIx64, decision->context.low,
                                       decision->context.high, (unsigned)decision->family.low,
                                       (unsigned)decision->space.low, decision->signature);
    return json_pack("{so so so so so* ss}", "site", json_from_bytes(decision->site), "gpu",
                     json_from_bytes(decision->device), "shape", json_from_bytes(decision->shape), "winner",
                     *decision->winner ? json_loads(decision->winner, 0, NULL) : json_string("original"), "predicted",
                     decision->was_predicted ? json_true() : NULL, "keys", keys.text);
}

/* With its check, gtpp can refuse a winner that was typed in, and so never validated. */
static void write_line(void *context, const struct final_decision *decision) {
    struct listing *listing = context;
    if (listing->site && strcmp(listing->site, decision->site) != 0)
        return;
    json_t *line = line_of(decision);
    char *text = json_dumps(line, JSON_COMPACT | JSON_SORT_KEYS);
    listing->has_failed |=
        !text || json_object_set_new(line, "check", json_sprintf("%08lx", crc32(0, (Bytef *)text, strlen(text)))) ||
        json_dumpf(line, listing->out, 0);
    fputc('\n', listing->out);
    listing->count++;
    free(text);
    json_decref(line);
}

static struct phrase write_all(struct listing *listing, const char *folder) {
    struct phrase trouble = *folder ? trust_refusal(folder) : phrase_format("nothing names the store; set GPUTUNE_DIR");
    struct store *store = *trouble.text ? NULL : store_open_copy(path_format("%s/store.sqlite", folder).text, &trouble);
    if (!store)
        return trouble;
    size_t unfinished = store_each_decision(store, write_line, listing);
    trouble = listing->has_failed ? phrase_format("a decision in the store cannot be read") : store_take_trouble(store);
    store_close(store);
    if (unfinished)
        export_note("the store has %s still to complete, left out here; run the program again to tune",
                    count_text((double)unfinished, "decision").text);
    return trouble;
}

bool export_decisions(FILE *out, const void *site) {
    struct listing listing = {.out = out, .site = site};
    fprintf(out,
            "# From gputune export --decisions, for gtpp --gputune-decisions=FILE.\n"
            "# Lines may be removed, but not changed.\nformat %d\n",
            GPUTUNE_DECISIONS_FORMAT);
    struct phrase trouble = write_all(&listing, settings_read().folder.text);
    if (*trouble.text)
        return !command_fail(1, "%s", trouble.text);
    /* A wrong GPUTUNE_DIR must not empty the team's file. */
    return listing.count ||
           !command_fail(1, "the store has no complete decision%s%s", site ? " for " : "", listing.site ?: "");
}
