// Encodes columns in 16 bits.
#include "formats/columns.cuh"
#include <climits>

namespace sparse {

// The least column of the group, if all are then in reach. Otherwise the reach is centred on a typical one.
__device__ static int choose_base(int column) {
    int least = column == no_column ? INT_MAX : column, most = column;
    for (int distance = warp_size / 2; distance; distance /= 2) {
        least = min(least, __shfl_xor_sync(whole_warp, least, distance));
        most = max(most, __shfl_xor_sync(whole_warp, most, distance));
    }
    int typical = __shfl_sync(whole_warp, column, warp_size / 2);
    constexpr int reach = narrow_columns::escape;
    return most == no_column ? 0 : most - least < reach ? least : max(least, typical - reach / 2);
}

__global__ static void encode(const int *columns, int count, unsigned short *distances, int *bases) {
    long long position = thread_number();
    int column = position < count ? columns[position] : no_column, base = choose_base(column);
    if (position >= count)
        return;
    unsigned distance = column - base;
    distances[position] = column == no_column                 ? narrow_columns::absent
                          : distance < narrow_columns::escape ? distance
                                                              : narrow_columns::escape;
    if (position % narrow_columns::group == 0)
        bases[position / narrow_columns::group] = base;
}

narrow_columns narrow(storage &owner, const int *columns, int count) {
    unsigned short *distances = owner.allocate<unsigned short>(count);
    int *bases = owner.allocate<int>(pieces(count, narrow_columns::group));
    launch(encode, count, nullptr, columns, count, distances, bases);
    return {distances, bases, columns};
}

} // namespace sparse
