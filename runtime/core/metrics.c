#include "core/metrics.h"

#include <stdio.h>

const char *const metric_names[METRIC_COUNT + 1] = {
    [METRIC_DRAM_READ] = "dram__bytes_read.sum",
    [METRIC_DRAM_WRITTEN] = "dram__bytes_write.sum",
    [METRIC_DRAM_USE] = "dram__throughput.avg.pct_of_peak_sustained_elapsed",
    [METRIC_L2_BYTES] = "lts__t_bytes.sum",
    /* Of the kernel's own loads and stores. L2's ready-made hit rates also count thousands of stray requests. */
    [METRIC_L2_HITS] = "lts__t_requests_srcunit_tex_lookup_hit.sum",
    [METRIC_L2_MISSES] = "lts__t_requests_srcunit_tex_lookup_miss.sum",
    [METRIC_LOAD_SECTORS] = "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum",
    [METRIC_LOAD_REQUESTS] = "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum",
    [METRIC_STORE_SECTORS] = "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum",
    [METRIC_STORE_REQUESTS] = "l1tex__t_requests_pipe_lsu_mem_global_op_st.sum",
    [METRIC_OCCUPANCY] = "sm__warps_active.avg.pct_of_peak_sustained_active",
    [METRIC_BANK_CONFLICTS] = "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum",
    [METRIC_INSTRUCTIONS] = "smsp__inst_executed.sum",
    [METRIC_ACTIVE_LANES] = "smsp__thread_inst_executed_per_inst_executed.ratio",
    [METRIC_MEMORY_STALLS] = "smsp__warp_issue_stalled_long_scoreboard_per_warp_active.pct",
    [METRIC_SHARED_STALLS] = "smsp__warp_issue_stalled_short_scoreboard_per_warp_active.pct",
    [METRIC_BARRIER_STALLS] = "smsp__warp_issue_stalled_barrier_per_warp_active.pct",
    [METRIC_ARITHMETIC_STALLS] = "smsp__warp_issue_stalled_math_pipe_throttle_per_warp_active.pct",
    [METRIC_FMA_USE] = "sm__inst_executed_pipe_fma.avg.pct_of_peak_sustained_active",
    [METRIC_ALU_USE] = "sm__inst_executed_pipe_alu.avg.pct_of_peak_sustained_active",
    [METRIC_FP64_USE] = "sm__inst_executed_pipe_fp64.avg.pct_of_peak_sustained_active",
    [METRIC_LOAD_STORE_USE] = "sm__inst_executed_pipe_lsu.avg.pct_of_peak_sustained_active",
    [METRIC_TENSOR_USE] = "sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed",
    [METRIC_SPECIAL_USE] = "sm__inst_executed_pipe_xu.avg.pct_of_peak_sustained_active",
    [METRIC_ISSUE_USE] = "smsp__issue_active.avg.pct_of_peak_sustained_active",
    [METRIC_L1_USE] = "l1tex__data_pipe_lsu_wavefronts.avg.pct_of_peak_sustained_elapsed",
    [METRIC_L2_USE] = "lts__throughput.avg.pct_of_peak_sustained_elapsed",
    [METRIC_ACTIVE_SHARE] = "sm__cycles_active.avg.pct_of_peak_sustained_elapsed",
    [METRIC_SHARED_WAVEFRONTS] = "l1tex__data_pipe_lsu_wavefronts_mem_shared.sum",
    [METRIC_LOCAL_LOAD_SECTORS] = "l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum",
    [METRIC_LOCAL_STORE_SECTORS] = "l1tex__t_sectors_pipe_lsu_mem_local_op_st.sum",
    [METRIC_DEPENDENCY_STALLS] = "smsp__warp_issue_stalled_wait_per_warp_active.pct",
    [METRIC_DRAM_PEAK] = "dram__bytes.sum.peak_sustained_elapsed.per_second",
    [METRIC_ISSUE_PEAK] = "smsp__inst_executed.sum.peak_sustained_elapsed.per_second",
    [METRIC_LOAD_EFFICIENCY] = "smsp__sass_average_data_bytes_per_sector_mem_global_op_ld.pct",
    [METRIC_STORE_EFFICIENCY] = "smsp__sass_average_data_bytes_per_sector_mem_global_op_st.pct",
    [METRIC_FP32_OPERATIONS] = "smsp__sass_thread_inst_executed_ops_fadd_fmul_ffma_pred_on.sum",
    [METRIC_FP64_OPERATIONS] = "smsp__sass_thread_inst_executed_ops_dadd_dmul_dfma_pred_on.sum",
    [METRIC_FP32_FUSED] = "smsp__sass_thread_inst_executed_op_ffma_pred_on.sum",
    [METRIC_FP64_FUSED] = "smsp__sass_thread_inst_executed_op_dfma_pred_on.sum",
    [METRIC_FP32_PEAK] =
        "smsp__sass_thread_inst_executed_ops_fadd_fmul_ffma_pred_on.sum.peak_sustained_elapsed.per_second",
    [METRIC_FP64_PEAK] =
        "smsp__sass_thread_inst_executed_ops_dadd_dmul_dfma_pred_on.sum.peak_sustained_elapsed.per_second",
};

struct metric_list metrics_between(enum metric first, enum metric end) {
    struct metric_list list = {{0}};
    for (enum metric metric = first; metric < end; metric++)
        list.names[metric - first] = metric_names[metric];
    return list;
}

void metrics_add_static(json_t *counters, struct resources resources, size_t blocks, size_t threads,
                        size_t shared_bytes) {
    if (resources.registers)
        json_object_update_new(counters,
                               json_pack("{si sI si sI sI}", STATIC_REGISTERS, resources.registers, STATIC_SHARED_BYTES,
                                         (json_int_t)shared_bytes + resources.shared_bytes, STATIC_LOCAL_BYTES,
                                         resources.local_bytes, STATIC_BLOCKS, (json_int_t)blocks, STATIC_THREADS,
                                         (json_int_t)threads));
}

struct metric_set metric_set_of(const char *const *names) {
    struct metric_set set = {0};
    for (; set.count < METRIC_COUNT && names[set.count]; set.count++)
        snprintf(set.names[set.count], LONGEST_METRIC_NAME, "%s", names[set.count]);
    return set;
}
