/* Growable arrays that report a lack of memory, since the runtime may not exit. Free `items` with free(). */
#pragma once
#include <stddef.h>

#define LIST(type)                                                                                                     \
    struct {                                                                                                           \
        __typeof__(type) *items;                                                                                       \
        size_t count, capacity;                                                                                        \
    }

void *list_extend(void *address_of_items, size_t *count, size_t *capacity, size_t size);

/* A new, zeroed last element, or null. The others may move. */
#define LIST_ADD(list)                                                                                                 \
    ((__typeof__((list).items))list_extend(&(list).items, &(list).count, &(list).capacity,                             \
                                           sizeof(__typeof__(*(list).items))))

#define LIST_EACH(element, list)                                                                                       \
    for (__typeof__(*(list).items) *(element) = (list).items; (element) && (element) < (list).items + (list).count;    \
         (element)++)

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
