#include "cli/writable_store.h"

#include "cli/commands.h"
#include "log/console.h"
#include "system/trust.h"

struct store *writable_store_open(const char *folder) {
    if (!*folder) {
        command_fail(1, "there is no folder for the store; set GPUTUNE_DIR");
        return NULL;
    }
    folder_make(folder); /* first, or another user could make it between the check and the opening */
    struct phrase trouble = trust_refusal(folder);
    struct store *store = *trouble.text ? NULL : store_open(folder, true, &trouble);
    if (store_is_writable(store)) {
        console_say(VERBOSITY_SUMMARY, trouble.text);
        return store;
    }
    command_fail(1, "%s", *trouble.text ? trouble.text : "the store is read-only; set GPUTUNE_DIR");
    store_close(store);
    return NULL;
}
