#!/usr/bin/env python3
"""Times the sparse library's tuned product, chosen without cuSPARSE, beside cuSPARSE's best call for each matrix.

Each figure comes from one `sparse compare`, in which the two take turns. The exit status is 1 if a target is missed.
"""

import json
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path

from bench import Result, judge
from sparse_command import compare, is_wanted, read_options, real_matrices

LARGE, LEAST_MEAN, LEAST_RATIO = 20_000_000, 1.15, 0.95
GENERATED = {
    "stencil": ["stencil:160:7", "stencil:110:19", "stencil:100:27"],
    "block FEM": ["fem:60:2", "fem:45:3", "fem:29:6"],
    "power-law": ["rmat:20:24", "rmat:21:12", "rmat:22:6"],
}
OWN_SIZE = "own size"


@dataclass(frozen=True)
class Case:
    kind: str
    name: str
    words: list[str]


def real_cases(folder: Path | None) -> list[Case]:
    repeated, own_size = [], []
    for name, path, info in real_matrices(folder):
        copies = -(-LARGE // info["nonzeros"])
        repeated.append(Case("real, repeated", f"{name} x{copies}", [str(path), "--repeat", str(copies)]))
        own_size.append(Case(OWN_SIZE, name, [str(path)]))
    return repeated + own_size


def show(result: Result) -> float:
    """Returns how many times as fast as cuSPARSE the choice is."""
    finalists, choice = result["finalists"], result["choice"]
    ours = next(each for each in finalists if each["plan"] == choice["plan"])
    theirs = next(each for each in finalists if each["plan"].startswith("cusparse"))
    ratio: float = theirs["time_us"] / ours["time_us"]
    mark = "=" if theirs["plan"] in ours["within_noise_of"] else " "
    print(
        f"{result['name']:18} {result['matrix']['nonzeros'] / 1e6:6.2f}M  {ours['plan']:32} {ours['time_us']:6.1f} us  "
        f"{theirs['plan']:34} {theirs['time_us']:6.1f} us  {ratio:.2f}{mark} "
        f"{choice['decision']} in {choice['elapsed_s']:.1f} s, repaid after {ours['repaid_after']}",
        flush=True,
    )
    return ratio


def conclude(ratios: dict[str, list[float]]) -> bool:
    for kind, own in ratios.items():
        print(f"{kind}: {statistics.geometric_mean(own):.2f} over {len(own)}")
    large = [ratio for kind, own in ratios.items() if kind != OWN_SIZE for ratio in own]
    if not large:
        return judge(False, "no large matrix was measured")
    mean = statistics.geometric_mean(large)
    return all(
        [
            judge(len(large) >= 10, f"{len(large)} large matrices, of at least 10"),
            judge(mean >= LEAST_MEAN, f"their geometric mean is {mean:.3f}, of at least {LEAST_MEAN}"),
            judge(min(large) >= LEAST_RATIO, f"the lowest is {min(large):.3f}, of at least {LEAST_RATIO}"),
        ]
    )


def main() -> int:
    options = read_options(__doc__)
    cases = [Case(kind, name, [name]) for kind, names in GENERATED.items() for name in names]
    cases += real_cases(options.matrices)
    ratios: dict[str, list[float]] = {}
    with options.results.open("w") as results:
        for case in cases:
            if not is_wanted(case.name, options):
                continue
            result = compare(["--own-formats", *case.words], options) | {"kind": case.kind, "name": case.name}
            assert case.kind == OWN_SIZE or result["matrix"]["nonzeros"] >= LARGE
            assert not result["cusparse_lacked_memory"]
            print(json.dumps(result), file=results, flush=True)
            ratios.setdefault(case.kind, []).append(show(result))
    return 0 if conclude(ratios) else 1


if __name__ == "__main__":
    sys.exit(main())
