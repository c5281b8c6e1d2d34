#!/usr/bin/env python3
"""Times the sparse library's tuned product, chosen without cuSPARSE, beside cuSPARSE's best call for each matrix.

Each figure comes from one `sparse compare`, in which the two take turns. The exit status is 1 if a target is missed.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from bench import Result, cold_environment, judge

SPARSE = Path(os.environ.get("GPUTUNE_TREE", Path(__file__).resolve().parents[2] / "build")).resolve() / "sparse"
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


def real_cases(folder: Path) -> list[Case]:
    repeated, own_size = [], []
    for path in sorted(folder.glob("*.mtx*")):
        done = subprocess.run([SPARSE, "info", path], capture_output=True, text=True, check=False)
        entries = 0 if done.returncode else json.loads(done.stdout)["nonzeros"]
        name = path.name.split(".")[0]
        if entries < 10_000:
            print(f"left out: {name} is complex, damaged or tiny")
            continue
        copies = -(-LARGE // entries)
        repeated.append(Case("real, repeated", f"{name} x{copies}", [str(path), "--repeat", str(copies)]))
        own_size.append(Case(OWN_SIZE, name, [str(path)]))
    return repeated + own_size


def compare(case: Case, options: list[str]) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        environment = cold_environment(Path(folder)) | {"GPUTUNE_LOG": "quiet"}
        words = [str(SPARSE), "compare", "--own-formats", "--json", *options, *case.words]
        result: Result = json.loads(subprocess.check_output(words, env=environment))
    return {"kind": case.kind, "name": case.name} | result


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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matrices", type=Path, help="a folder of Matrix Market files, run repeated and as they are")
    parser.add_argument("--only", nargs="+", metavar="TEXT", help="only matrices with one of these in their name")
    parser.add_argument("--results", type=Path, default=Path(os.devnull), help="gets each comparison as a JSON line")
    parser.add_argument("--counters", action="store_true", help="reads them too, for the results file")
    options = parser.parse_args()
    cases = [Case(kind, name, [name]) for kind, names in GENERATED.items() for name in names]
    cases += real_cases(options.matrices) if options.matrices else []
    ratios: dict[str, list[float]] = {}
    with options.results.open("w") as results:
        for case in cases:
            if options.only and not any(text in case.name for text in options.only):
                continue
            result = compare(case, [] if options.counters else ["--no-counters"])
            assert case.kind == OWN_SIZE or result["matrix"]["nonzeros"] >= LARGE
            assert not result["cusparse_lacked_memory"]
            print(json.dumps(result), file=results, flush=True)
            ratios.setdefault(case.kind, []).append(show(result))
    return 0 if conclude(ratios) else 1


if __name__ == "__main__":
    sys.exit(main())
