#!/usr/bin/env python3
"""Times A A in bmSPARSE, in double, beside cuSPARSE's best algorithm for each matrix, and shows what gputune chose.

Each row comes from one `sparse compare --spgemm`, in which they take turns. The exit status is 1 if a target is missed.
"""

import json
import statistics
import sys
from dataclasses import dataclass

from bench import Result, judge
from sparse_command import compare, is_wanted, read_options, real_matrices

LEAST_MEAN, LEAST_COUNT, MOST_LOSS = 2, 6, 1.05
LARGE, LEAST_ENTRIES_PER_BLOCK = 10_000_000, 12
FEM = ["fem:46:2", "fem:36:3", "fem:30:4", "fem:23:6"]
OTHERS = ["stencil:73:27", "stencil:115:7", "rmat:16:4"]


@dataclass(frozen=True)
class Row:
    is_block_structured: bool
    ratio: float
    ratio_without_conversion: float
    choice_over_cusparse: float


def show(name: str, result: Result) -> Row:
    """bmSPARSE's figure is that of gputune's choice, or of its best plan where the choice is cuSPARSE."""
    finalists, choice, entries = result["finalists"], result["choice"], result["matrices"]["a"]["nonzeros"]
    chosen = next(each for each in finalists if each["plan"] == choice["plan"])
    ours = next(each for each in [chosen, *finalists] if not each["plan"].startswith("cusparse"))
    theirs = next(each for each in finalists if each["plan"].startswith("cusparse"))
    assert name not in FEM or entries >= LARGE
    row = Row(
        name in FEM or (name not in OTHERS and entries >= LEAST_ENTRIES_PER_BLOCK * ours["a_blocks"]),
        theirs["time_us"] / ours["time_us"],
        theirs["time_us"] / ours["without_conversion_us"],
        chosen["time_us"] / theirs["time_us"],
    )
    print(
        f"{name:14} {result['matrices']['c']['nonzeros']:9} in C  {ours['time_us'] / 1e3:7.3f} ms  "
        f"{theirs['plan']:14} {theirs['time_us'] / 1e3:7.3f} ms  {row.ratio:5.2f} {row.ratio_without_conversion:5.2f}  "
        f"{choice['plan']}, {choice['decision']} in {choice['elapsed_s']:.1f} s",
        flush=True,
    )
    for each in result["plans"]:
        if "refusal" in each:
            print(f"    {each['plan']} is refused: {each['refusal']}")
    return row


def conclude(rows: list[Row]) -> bool:
    blocked = [row for row in rows if row.is_block_structured]
    if not blocked:
        return judge(False, "no block-structured matrix was measured")
    mean = statistics.geometric_mean(row.ratio for row in blocked)
    unconverted = statistics.geometric_mean(row.ratio_without_conversion for row in blocked)
    worst = max(row.choice_over_cusparse for row in rows)
    return all(
        [
            judge(len(blocked) >= LEAST_COUNT, f"{len(blocked)} block-structured matrices, of at least {LEAST_COUNT}"),
            judge(
                mean >= LEAST_MEAN,
                f"their mean is {mean:.2f} ({unconverted:.2f} without conversion), of at least {LEAST_MEAN}",
            ),
            judge(
                worst <= MOST_LOSS, f"at worst the choice takes {worst:.3f} of cuSPARSE's time, of at most {MOST_LOSS}"
            ),
        ]
    )


def main() -> int:
    options = read_options(__doc__)
    matrices = {name: name for name in FEM + OTHERS}
    matrices |= {
        name: str(path) for name, path, info in real_matrices(options.matrices) if info["rows"] == info["columns"]
    }
    rows = []
    with options.results.open("w") as results:
        for name, matrix in matrices.items():
            if is_wanted(name, options):
                result = compare(["--spgemm", matrix], options)
                print(json.dumps({"name": name} | result), file=results, flush=True)
                rows.append(show(name, result))
    return 0 if conclude(rows) else 1


if __name__ == "__main__":
    sys.exit(main())
