#include "core/shape.h"

#include "core/element.h"
#include <string.h>

enum { LARGEST_ALIGNMENT = 256, LARGEST_PRIME = 1021 };

/* A program that is not position-independent begins here, and has its heap close above. */
static const uint64_t lowest_program_address = 4 << 20;

struct pointer {
    uint64_t address, allocation;
};

struct reading {
    struct shape shape;
    const struct primes *primes;
    address_locator *locate;
    struct pointer pointers[GPUTUNE_ARGUMENT_BYTES / sizeof(uint64_t)];
    size_t pointer_count;
};

static void add_prime(struct primes *primes, unsigned prime) {
    for (unsigned index = 0; index < primes->count; index++)
        if (primes->factors[index] == prime)
            return;
    if (primes->count < MOST_PRIMES)
        primes->factors[primes->count++] = prime;
}

static uint64_t magnitude_of(long long number) {
    return number < 0 ? -(uint64_t)number : (uint64_t)number;
}

struct primes primes_of_space(const struct space *space) {
    struct primes primes = {{2}, 1}; /* warps, vectors and alignment bring it in, whatever the values */
    for (const struct gputune_param *param = space->params; param < space->params + space->param_count; param++) {
        for (unsigned index = 0; index < param->value_count; index++) {
            uint64_t rest = magnitude_of(param->values[index].number);
            for (unsigned factor = 2; factor <= LARGEST_PRIME && rest > 1; factor++)
                for (; rest % factor == 0; rest /= factor)
                    add_prime(&primes, factor);
        }
    }
    return primes;
}

static void add_to_both(struct reading *reading, uint64_t number) {
    digest_add_number(&reading->shape.exact, number);
    digest_add_number(&reading->shape.class, number);
}

void shape_add_integer(struct shape *shape, const struct primes *primes, long long number) {
    uint64_t rest = magnitude_of(number);
    unsigned char class[2 + MOST_PRIMES] = {number < 0, rest ? 64 - __builtin_clzll(rest) : 0};
    for (unsigned index = 0; rest && index < primes->count; index++)
        for (; rest % primes->factors[index] == 0; rest /= primes->factors[index])
            class[2 + index]++;
    digest_add_number(&shape->exact, number);
    digest_add(&shape->class, class, sizeof class);
}

void shape_add_key(struct shape *shape, const struct gputune_value *key) {
    digest_add_number(&shape->exact, key->number);
    digest_add_number(&shape->class, key->number);
}

static void add_integer(struct reading *reading, long long number) {
    shape_add_integer(&reading->shape, reading->primes, number);
}

static void add_pointer(struct reading *reading, uint64_t address) {
    struct extent allocation = {0};
    enum address_kind kind = address ? reading->locate(address, &allocation) : ADDRESS_NONE;
    uint64_t low_bits = address | LARGEST_ALIGNMENT;
    /* Null, and pointers to device functions, which are small numbers. */
    add_to_both(reading, kind == ADDRESS_DEVICE              ? low_bits & -low_bits
                         : address >= lowest_program_address ? UINT64_MAX
                                                             : address << 32);
    if (kind != ADDRESS_DEVICE)
        return;
    for (size_t earlier = 0; earlier < reading->pointer_count; earlier++) {
        if (reading->pointers[earlier].allocation == allocation.begin) {
            add_to_both(reading, earlier);
            add_integer(reading, (long long)(address - reading->pointers[earlier].address));
        }
    }
    reading->pointers[reading->pointer_count++] = (struct pointer){address, allocation.begin};
}

uint64_t argument_word(const struct gputune_launch *launch, const struct gputune_argument *argument, size_t offset) {
    uint64_t word = 0;
    size_t rest = argument->size - offset;
    memcpy(&word, launch->bytes + argument->offset + offset, rest < sizeof word ? rest : sizeof word);
    return word;
}

static bool is_address(const struct reading *reading, uint64_t word) {
    struct extent allocation;
    return reading->locate(word, &allocation) != ADDRESS_NONE;
}

/* A struct's members are unknown: what is not an address may be an integer, so it counts as one. */
static void add_struct(struct reading *reading, const struct gputune_launch *launch,
                       const struct gputune_argument *argument) {
    for (size_t offset = 0; offset < argument->size; offset += sizeof(uint64_t)) {
        uint64_t word = argument_word(launch, argument, offset);
        if (is_address(reading, word)) {
            add_pointer(reading, word);
        } else {
            add_integer(reading, (int32_t)word);
            add_integer(reading, (int32_t)(word >> 32));
        }
    }
}

static void add_numbers(struct reading *reading, enum gputune_type type, const void *elements, size_t count) {
    for (size_t index = 0; index < count; index++) {
        uint64_t bits = element_bits(type, elements, index);
        if (element_is_floating(type))
            add_to_both(reading, element_real(type, bits) == 0);
        else if (type == GPUTUNE_UINT64 && is_address(reading, bits))
            add_pointer(reading, bits);
        else
            add_integer(reading, element_integer(type, bits));
    }
}

static void add_argument(struct reading *reading, const struct gputune_launch *launch,
                         const struct gputune_argument *argument) {
    if (argument->is_pointer)
        add_pointer(reading, argument_word(launch, argument, 0));
    else if (argument->type == GPUTUNE_OPAQUE)
        add_struct(reading, launch, argument);
    else
        add_numbers(reading, argument->type, launch->bytes + argument->offset,
                    argument->size / element_size(argument->type));
}

struct shape shape_of(const struct gputune_launch *launch, const struct space *space, const struct primes *primes,
                      address_locator *locate) {
    struct reading reading = {.primes = primes, .locate = locate};
    digest_add_text(&reading.shape.exact, launch->instance);
    reading.shape.class = reading.shape.exact;
    digest_add_text(&reading.shape.class, "class");
    for (unsigned axis = 0; axis < 3; axis++) {
        add_integer(&reading, launch->grid[axis]);
        add_to_both(&reading, launch->block[axis]);
    }
    add_integer(&reading, (long long)launch->shared_bytes);
    for (unsigned param = 0; param < space->param_count; param++) {
        add_to_both(&reading, space->original_values[param].number);
        digest_add_text(&reading.shape.exact, space->original_values[param].identifier);
        digest_add_text(&reading.shape.class, space->original_values[param].identifier);
    }
    for (unsigned index = 0; index < launch->argument_count; index++)
        add_argument(&reading, launch, &launch->arguments[index]);
    return reading.shape;
}

struct phrase argument_name(const struct gputune_launch *launch, unsigned argument) {
    const char *name = launch->argument_names;
    if (launch->arguments[argument].name)
        return phrase_format("%s", launch->arguments[argument].name);
    for (unsigned skipped = 0; skipped < argument && strchr(name, ','); skipped++)
        name = strchr(name, ',') + 1;
    name += strspn(name, " ");
    return phrase_format("%.*s", (int)strcspn(name, ","), name);
}

static void describe_size(struct phrase *phrase, const char *title, const unsigned size[3]) {
    phrase_add(phrase, "%s %u", title, size[0]);
    if (size[1] != 1 || size[2] != 1)
        phrase_add(phrase, "x%u", size[1]);
    if (size[2] != 1)
        phrase_add(phrase, "x%u", size[2]);
}

static bool is_one_integer(const struct gputune_argument *argument) {
    return !argument->is_pointer && argument->type != GPUTUNE_OPAQUE && !element_is_floating(argument->type) &&
           argument->size == element_size(argument->type);
}

struct phrase shape_instance(const struct gputune_launch *launch) {
    const char *arguments = strstr(launch->instance, "[with ");
    return arguments ? phrase_format("%.*s", (int)strlen(arguments) - 7, arguments + 6) : (struct phrase){""};
}

struct phrase shape_describe(const struct gputune_launch *launch) {
    struct phrase phrase = {""};
    if (launch->grid[0] || launch->block[0]) {
        describe_size(&phrase, "grid", launch->grid);
        describe_size(&phrase, ", block", launch->block);
    } else {
        phrase_add(&phrase, "region");
    }
    if (launch->shared_bytes)
        phrase_add(&phrase, ", shared %zu", launch->shared_bytes);
    for (unsigned index = 0; index < launch->argument_count; index++) {
        const struct gputune_argument *argument = &launch->arguments[index];
        if (is_one_integer(argument))
            phrase_add(&phrase, ", %s=%lld", argument_name(launch, index).text,
                       element_integer(argument->type, argument_word(launch, argument, 0)));
    }
    struct phrase instance = shape_instance(launch);
    if (*instance.text)
        phrase_add(&phrase, ", %s", instance.text);
    return phrase;
}

/* Of the allocations that the arguments point into, those in structs too, each counted once. */
static double bytes_pointed_into(const struct gputune_launch *launch, address_locator *locate) {
    uint64_t seen[GPUTUNE_ARGUMENT_BYTES / sizeof(uint64_t)];
    size_t seen_count = 0;
    double bytes = 0;
    for (unsigned index = 0; index < launch->argument_count; index++) {
        const struct gputune_argument *argument = &launch->arguments[index];
        bool may_point = argument->is_pointer || argument->type == GPUTUNE_OPAQUE;
        for (size_t offset = 0; may_point && offset + sizeof *seen <= argument->size; offset += sizeof *seen) {
            struct extent allocation;
            uint64_t word = argument_word(launch, argument, offset);
            if (!word || locate(word, &allocation) != ADDRESS_DEVICE ||
                memmem(seen, seen_count * sizeof *seen, &allocation.begin, sizeof *seen))
                continue;
            seen[seen_count++] = allocation.begin;
            bytes += (double)allocation.size;
        }
    }
    return bytes;
}

void shape_add_sizes(const struct gputune_launch *launch, address_locator *locate, struct situation *situation) {
    double threads = 1;
    for (unsigned axis = 0; axis < 3; axis++)
        threads *= (double)launch->grid[axis] * launch->block[axis];
    if (threads)
        situation_add_size(situation, SIZE_THREADS, threads);
    situation_add_size(situation, SIZE_BYTES, bytes_pointed_into(launch, locate));
    for (unsigned index = 0; index < launch->argument_count; index++) {
        const struct gputune_argument *argument = &launch->arguments[index];
        if (is_one_integer(argument))
            situation_add_size(situation, argument_name(launch, index).text,
                               (double)element_integer(argument->type, argument_word(launch, argument, 0)));
    }
}
