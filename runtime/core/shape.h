/* The shape of a launch: all about it that can make a variant right for one launch and wrong for another. */
#pragma once
#include "core/situation.h"
#include "core/space.h"

enum address_kind { ADDRESS_NONE, ADDRESS_DEVICE, ADDRESS_HOST };

struct extent {
    uint64_t begin, size;
};

/* Tells what a number is the address of, and for the device, in which allocation. */
typedef enum address_kind address_locator(uint64_t address, struct extent *allocation);

struct shape {
    struct digest exact;
    /* The same for launches whose integers agree in magnitude and in how the params' prime factors divide them. */
    struct digest class;
};

enum { MOST_PRIMES = 16 };

struct primes {
    unsigned factors[MOST_PRIMES], count;
};

struct primes primes_of_space(const struct space *space);
struct shape shape_of(const struct gputune_launch *launch, const struct space *space, const struct primes *primes,
                      address_locator *locate);
void shape_add_integer(struct shape *shape, const struct primes *primes, long long number);
/* Unlike an integer, a key never shares a verdict with another value. */
void shape_add_key(struct shape *shape, const struct gputune_value *key);

/* "grid 32x32, block 16x16, n=512" */
struct phrase shape_describe(const struct gputune_launch *launch);
/* Of a template: "T = float". Otherwise empty. */
struct phrase shape_instance(const struct gputune_launch *launch);
void shape_add_sizes(const struct gputune_launch *launch, address_locator *locate, struct situation *situation);
struct phrase argument_name(const struct gputune_launch *launch, unsigned argument);
/* The argument's first eight bytes from `offset` on, filled up with zeros. */
uint64_t argument_word(const struct gputune_launch *launch, const struct gputune_argument *argument, size_t offset);
