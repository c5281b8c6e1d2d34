#include "core/list.h"

#include <stdlib.h>
#include <string.h>

void *list_extend(void *address_of_items, size_t *count, size_t *capacity, size_t size) {
    char *items;
    memcpy(&items, address_of_items, sizeof items);
    if (*count == *capacity) {
        size_t wanted = *capacity ? 2 * *capacity : 8;
        items = reallocarray(items, wanted, size);
        if (!items)
            return NULL;
        memcpy(address_of_items, &items, sizeof items);
        *capacity = wanted;
    }
    return memset(items + size * (*count)++, 0, size);
}
