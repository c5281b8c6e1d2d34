#include "search/bottleneck.h"

#include "core/list.h"
#include "core/metrics.h"

#include <math.h>
#include <string.h>

const char *const steering_metrics[] = {
    "smsp__issue_active.avg.pct_of_peak_sustained_active",
    "dram__throughput.avg.pct_of_peak_sustained_elapsed",
    "l1tex__data_pipe_lsu_wavefronts.avg.pct_of_peak_sustained_elapsed",
    "sm__inst_executed_pipe_fma.avg.pct_of_peak_sustained_active",
    "dram__bytes_read.sum",
    "dram__bytes_write.sum",
    "lts__t_sectors.avg.pct_of_peak_sustained_elapsed",
    "sm__warps_active.avg.pct_of_peak_sustained_active",
    NULL,
};

enum { MOST_SPELLINGS = 3, SECTOR_BYTES = 32 };

static const struct {
    const char *name;
    float saturation; /* refresh and turning the bus around keep DRAM further from its peak than a pipe */
    const char *spellings[MOST_SPELLINGS]; /* parts of the names of its percentages, which vary with the GPU */
} units[UNIT_COUNT] = {
    [UNIT_DRAM] = {"DRAM bandwidth", 0.87F, {"dram__throughput.", "dram_throughput."}},
    [UNIT_L2] = {"L2 bandwidth", 0.9F, {"lts__throughput.", "lts__t_sectors."}},
    [UNIT_L1] = {"L1 and shared memory bandwidth", 0.95F, {"l1tex__throughput.", "l1tex__data_pipe_lsu_wavefronts"}},
    [UNIT_LOAD_STORE] = {"the load and store pipe", 0.95F, {"inst_executed_pipe_lsu."}},
    [UNIT_FMA] = {"the FP32 pipe", 0.95F, {"_pipe_fma.", "_pipe_fma_cycles_active."}},
    [UNIT_ALU] = {"the integer and logic pipe", 0.95F, {"_pipe_alu.", "_pipe_alu_cycles_active."}},
    [UNIT_FP64] = {"the FP64 pipe", 0.95F, {"_pipe_fp64.", "_pipe_fp64_cycles_active."}},
    [UNIT_SPECIAL] = {"the special function pipe", 0.95F, {"_pipe_xu."}},
    [UNIT_TENSOR] = {"the tensor cores", 0.95F, {"_pipe_tensor_cycles_active."}},
    [UNIT_ISSUE] = {"instruction issue", 0.95F, {"__issue_active.", "__inst_issued.", "__inst_executed."}},
};

static const struct {
    const char *name;
    enum quantity quantity;
    float scale;
} quantities[] = {
    {STATIC_THREADS, QUANTITY_THREADS, 1},
    {STATIC_BLOCKS, QUANTITY_BLOCKS, 1},
    {STATIC_REGISTERS, QUANTITY_REGISTERS, 1},
    {"sm__warps_active.avg.pct_of_peak_sustained_active", QUANTITY_OCCUPANCY, 0.01F},
    {"dram__sectors_read.sum", QUANTITY_DRAM_READ, SECTOR_BYTES},
    {"dram__sectors_write.sum", QUANTITY_DRAM_WRITTEN, SECTOR_BYTES},
    {"dram__bytes_read.sum", QUANTITY_DRAM_READ, 1},
    {"dram__bytes_write.sum", QUANTITY_DRAM_WRITTEN, 1},
};

struct profile profile_unknown(void) {
    struct profile profile;
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        profile.use[unit] = NAN;
    for (enum quantity quantity = 0; quantity < QUANTITY_COUNT; quantity++)
        profile.quantities[quantity] = NAN;
    return profile;
}

static enum unit unit_of(const char *metric) {
    if (!strstr(metric, ".avg.pct_of_peak"))
        return UNIT_COUNT;
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        for (size_t spelling = 0; spelling < MOST_SPELLINGS && units[unit].spellings[spelling]; spelling++)
            if (strstr(metric, units[unit].spellings[spelling]))
                return unit;
    return UNIT_COUNT;
}

static bool read_number(const json_t *json, float scale, float *number) {
    float scaled = (float)(scale * json_number_value(json));
    if (!json_is_number(json) || scaled < 0 || !isfinite(scaled))
        return false;
    *number = scaled;
    return true;
}

void profile_read(struct profile *profile, const json_t *counters) {
    const char *metric;
    json_t *value;
    json_object_foreach ((json_t *)counters, metric, value) {
        enum unit unit = unit_of(metric);
        float use;
        if (unit < UNIT_COUNT && read_number(value, 0.01F, &use))
            profile->use[unit] = fmaxf(profile->use[unit], use);
    }
    for (size_t row = 0; row < COUNT_OF(quantities); row++)
        read_number(json_object_get(counters, quantities[row].name), quantities[row].scale,
                    &profile->quantities[quantities[row].quantity]);
}

const char *unit_name(enum unit unit) {
    return units[unit].name;
}

bool unit_is_saturated(const struct profile *profile, enum unit unit) {
    return profile->use[unit] >= units[unit].saturation;
}
