#include "formats/tidy.cuh"

#include "gpu/primitives.cuh"

namespace sparse {

tidy_pattern tidy(storage &owner, pattern given) {
    if (given.is_tidy)
        return {given, nullptr, nullptr};
    storage temporary(owner.source);
    place_code code(given.rows, given.columns);
    uint64_t *keys = temporary.allocate<uint64_t>(given.entries), *sources = owner.allocate<uint64_t>(given.entries);
    each_index(given.entries, [=] __device__(int entry) {
        keys[entry] = code.key(given.row_of(entry), given.indices[entry]);
        sources[entry] = entry;
    });
    groups places = group_by_key(owner, temporary, keys, sources, given.entries, code.bits);
    int *indices = owner.allocate<int>(places.count);
    each_index(places.count, [=] __device__(int entry) { indices[entry] = code.column(places.keys[entry]); });
    return {{given.rows, given.columns, places.count, row_offsets(owner, given.rows, code, places), indices},
            places.starts,
            sources};
}

} // namespace sparse
