"""Times the searches' winners and the survey's best again, side by side in one program that plain nvcc builds."""

import math

from bench import Bench, judge
from kernels import PROGRAMS, Config, Kernel, config_of
from program import NVCC, Program, numbers_after

RIVALS = 5
NEAR_BEST = 1.02
SHARE = 0.9


def variant_code(kernel: Kernel, config: Config, namespace: str) -> str:
    lines = [f"#undef {name}\n#define {name} {value}" for name, value in config.items()]
    return "\n".join([*lines, f"namespace {namespace} {{", kernel.device_code(without=list(config)), "}"])


def launch_code(kernel: Kernel, config: Config, namespace: str) -> str:
    sizes = zip(kernel.extent, kernel.block_extent)
    grid = ", ".join(str(kernel.evaluate(f"({whole} - 1) / ({part}) + 1", config)) for whole, part in sizes)
    block = ", ".join(str(kernel.evaluate(size, config)) for size in kernel.block)
    inputs = "".join(f"input{number}, " for number in range(len(kernel.inputs)))
    lines = [
        f"CHECK(cudaMemcpyToSymbol({namespace}::{name}, random_values<float>({count}, 9).data(), 4 * ({count})));"
        for name, count in kernel.constants.items()
    ]
    launch = f"{namespace}::{kernel.function}<<<dim3({grid}), dim3({block})>>>({inputs}output, n);"
    return "\n".join([*lines, f"launches.push_back([=] {{ {launch} }});"])


def retiming_code(kernel: Kernel, configs: list[Config]) -> str:
    variants = {f"variant{number}": config for number, config in enumerate(configs)}
    lines = [f'#include "{PROGRAMS / "retime.h"}"']
    lines += [variant_code(kernel, config, namespace) for namespace, config in variants.items()]
    lines += ["int main() {", f"const int n = {kernel.n};", "std::vector<std::function<void()>> launches;"]
    for number, count in enumerate(kernel.inputs):
        lines += [f"auto input{number} = to_device(random_values<float>({count}, {number + 1}));"]
    lines += [f"auto output = to_device(std::vector<{kernel.output_type}>({kernel.output}));"]
    lines += [launch_code(kernel, config, namespace) for namespace, config in variants.items()]
    return "\n".join([*lines, "return retime(launches);", "}", ""])


def retime(bench: Bench, kernel: Kernel, keys: list[str]) -> dict[str, float]:
    source = bench.new_folder() / "retime.cu"
    source.write_text(retiming_code(kernel, [config_of(key) for key in keys]))
    lines = numbers_after("time_us", Program(bench, NVCC, source).run())
    return {key: time_us for key, (time_us,) in zip(keys, lines, strict=True)}


def quality(bench: Bench, kernel: Kernel) -> bool:
    survey = bench.need("survey", kernel.name)
    winners = [run["winner"] for runs in bench.need("search", kernel.name)["runs"].values() for run in runs]
    rivals = [survey["winner"], *sorted(survey["times_us"], key=survey["times_us"].get)[:RIVALS]]
    times_us = retime(bench, kernel, sorted({*winners, *rivals}))
    bench.save("quality", kernel.name, {"times_us": times_us, "winners": winners})
    best_us = min(times_us.values())
    for key in sorted(times_us, key=lambda key: times_us[key]):
        time_us, surveyed_us = times_us[key], survey["times_us"].get(key, math.nan)
        times = f"{time_us:6.1f} us {time_us / best_us - 1:+6.1%}, surveyed {surveyed_us:6.1f}"
        print(f"  {times}, won {winners.count(key)}: {key}")
    near = sum(times_us[winner] <= NEAR_BEST * best_us for winner in winners)
    finding = f"{near} of {len(winners)} winners are within 2% of the best; the target is 9 in 10"
    return judge(near >= SHARE * len(winners), finding)
