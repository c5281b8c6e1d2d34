// Look-alikes in comments and strings, arguments with side effects, a default argument, 0 as a pointer,
// an overload, an unbraced if/else, and a directive that is switched off.
// first: best["kBlock"] > 32 and len({s["line"] for s in sites}) == 1
#include "../case.h"
#include <cstring>

namespace app {
namespace {
const int kBlock = 32;
__global__ void fill(int *out, int value, const int *extra, int n = 4'194'304) {
    int i = blockIdx.x * kBlock + threadIdx.x; /* fill<<<1, 1>>>( { */
    if (i < n)
        out[i] = value + (extra ? extra[i] : 0);
}
__global__ void fill(double *out) {
    *out = '}';
}
} // namespace
} // namespace app

static const char *text = R"x(
#pragma gputune param(nothing: 1, 2)
k<<<1, 1>>>(")x";

int main(int argc, char **) {
    const int n = 1 << 22;
    int *out = to_device(std::vector<int>(n)), calls = 0;
    auto next = [&] { return ++calls; };
#if 0
#pragma gputune param(unfinished: (
#endif
    if (argc < 5)
#pragma gputune param(kBlock: 32, 256) // two sizes
        app::fill<<<(n >> 0) / app::kBlock, dim3(app::kBlock, 1)>>>(out, next(), 0);
    else
        app::fill<<<1, 1>>>((double *)out);
    return finish(calls == 1 && __LINE__ == 37 && strlen(text) == 51 && matches(out, n, [](size_t) { return 1; }));
}
