"""A program whose times follow a law that the tests choose, over the sizes in SIZES."""

# It prints the step that ran at each size. Without more, STEP=4 is the best, at n / 16 microseconds.
SOURCE = """\
#include "harness.h"
#include <gputune.h>
#include <sstream>
#define STEP 1
__global__ void sums(const int *in, int *out, int *ran, int n) {{
    int sum = 0, cost = {cost};
    for (int k = 0; k < n / 64; k += STEP)
        for (int j = k; j < k + STEP && j < n / 64; j++)
            sum += in[j];
    spend_us(cost);
    *ran = STEP;
    *out = sum + ({is_wrong});
}}
int main() {{
    int *in = to_device(counting<int>(4096)), *out = to_device(counting<int>(1)), *ran = to_device(counting<int>(1));
    int mode = setting("MODE", 0), n;
    for (std::istringstream sizes(getenv("SIZES")); sizes >> n;) {{
#pragma gputune param(STEP: {steps}) scratch(ran) {clauses}
        sums<<<1, 1>>>(in, out, ran, n);
        if (to_host(out, 1)[0] != n / 64 * (n / 64 + 1) / 2)
            return 1;
        printf("%d ", to_host(ran, 1)[0]);
    }}
    if (setting("ASKS", 0))
        printf("%d", gputune_decision_of("sums", -1).outcome == GPUTUNE_PREDICTED);
}}
"""
USUAL_COST = "n / 16 * (1 + abs(STEP - 4))"
SEARCHED = "4000 8000 16000 32000 64000"


def sums(cost=USUAL_COST, is_wrong="false", steps="1..6", clauses=""):
    return SOURCE.format(cost=cost, is_wrong=is_wrong, steps=steps, clauses=clauses)


def teach(project, source, *flags, sizes=SEARCHED, **settings):
    project.build(source, *flags)
    project.call("./app", SIZES=sizes, GPUTUNE_PREDICT="off", **settings)
    return project
