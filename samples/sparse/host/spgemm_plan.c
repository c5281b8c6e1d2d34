/* Which plans exist for C = A B, and their names. */
#include "host/error.h"
#include "spgemm.h"
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { CHOICES = 3, LAUNCHES = CHOICES * CHOICES, OWN_PLANS = SPGEMM_CUSPARSE_1 * LAUNCHES };

static const int warp_counts[CHOICES] = {2, 4, 8}, spans[CHOICES] = {1, 4, 16};
static const char *const method_names[SPGEMM_METHOD_COUNT] = {
    [SPGEMM_CUDA_CORES] = "cuda-cores",         [SPGEMM_TENSOR_FP64] = "tensor-fp64",
    [SPGEMM_TENSOR_FP16] = "tensor-fp16",       [SPGEMM_CUSPARSE_1] = "cusparse-alg1",
    [SPGEMM_CUSPARSE_2] = "cusparse-alg2",      [SPGEMM_CUSPARSE_3] = "cusparse-alg3",
    [SPGEMM_CUSPARSE_REUSE] = "cusparse-reuse",
};

struct spgemm_plan spgemm_plan_untuned(void) {
    return (struct spgemm_plan){SPGEMM_CUDA_CORES, 4, 4};
}

int spgemm_plan_at(int index, struct spgemm_plan *plan) {
    if (index < 0 || index >= OWN_PLANS + SPGEMM_METHOD_COUNT - SPGEMM_CUSPARSE_1)
        return 0;
    *plan = index < OWN_PLANS
                ? (struct spgemm_plan){index / LAUNCHES, warp_counts[index / CHOICES % CHOICES], spans[index % CHOICES]}
                : (struct spgemm_plan){SPGEMM_CUSPARSE_1 + index - OWN_PLANS, 1, 1};
    return 1;
}

int spgemm_plan_exists(struct spgemm_plan plan) {
    struct spgemm_plan each;
    for (int index = 0; spgemm_plan_at(index, &each); index++)
        if (memcmp(&each, &plan, sizeof plan) == 0)
            return 1;
    return 0;
}

int spgemm_plan_uses_cusparse(struct spgemm_plan plan) {
    return plan.method >= SPGEMM_CUSPARSE_1;
}

struct sparse_plan_name spgemm_plan_name(struct spgemm_plan plan) {
    struct sparse_plan_name name = {"no such plan"};
    if (!spgemm_plan_exists(plan))
        return name;
    if (spgemm_plan_uses_cusparse(plan))
        snprintf(name.text, sizeof name.text, "%s", method_names[plan.method]);
    else
        snprintf(name.text, sizeof name.text, "%s warps=%d span=%d", method_names[plan.method], plan.warps, plan.span);
    return name;
}

/* A method's name alone stands for it with the untuned plan's numbers. */
enum sparse_status spgemm_plan_named(struct spgemm_plan *plan, const char *name) {
    for (int index = 0; spgemm_plan_at(index, plan); index++) {
        bool is_usual = plan->warps == spgemm_plan_untuned().warps && plan->span == spgemm_plan_untuned().span;
        if (strcmp(spgemm_plan_name(*plan).text, name) == 0 ||
            (is_usual && strcmp(method_names[plan->method], name) == 0))
            return SPARSE_OK;
    }
    *plan = (struct spgemm_plan){0};
    return sparse_fail(SPARSE_BAD_INPUT, "there is no plan '%s'; 'sparse plans --spgemm' lists them", name);
}
