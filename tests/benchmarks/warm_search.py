#!/usr/bin/env python3
"""Counts the trials to within 5% of the best on recorded spaces: cold, and after searches on the kernel's other GPUs.

Those searches are replayed as they would have run, so the store holds some 170 trials of each and not the whole space.
The exit status is 1 if the target is missed.
"""

import argparse
import statistics
import sys

from search import CAP, read_paths_and_seeds, read_space, trials_to_near, verdict

MOST_SHARE = 0.5


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    paths, seeds = read_paths_and_seeds(parser)
    shares = []
    print(f"{'median trials to within 5%':<28}{'other GPUs':>11}{'cold':>6}{'warm':>6}{'share':>7}")
    for path in paths:
        others = [other for other in paths if other != path and other.name.split("_")[0] == path.name.split("_")[0]]
        if not others or not seeds:
            continue
        space = read_space(path)
        cold = statistics.median(min(trials_to_near(space, seed, "auto"), CAP) for seed in seeds)
        warm = statistics.median(trials_to_near(space, seed, "auto", others) for seed in seeds)
        shares.append(warm / cold)
        print(f"{space.name:<28}{len(others):>11}{cold:>6g}{warm:>6g}{shares[-1]:>7.2f}", flush=True)
    if not shares:
        parser.error("there is nothing to run: no kernel has spaces of two GPUs, or there are no seeds")
    share = statistics.geometric_mean(shares)
    return 0 if verdict(f"geometric mean of the shares {share:.2f}, target {MOST_SHARE}", share <= MOST_SHARE) else 1


if __name__ == "__main__":
    sys.exit(main())
