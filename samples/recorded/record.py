"""Turns the first entry of a log into a space that `gputune tune --replay` reads.

usage: gputune log --json | python3 record.py > KERNEL_DEVICE_SIZE.csv
"""

import csv
import json
import sys
from typing import Any

FAILURES = {"compile_error": "compile_failed", "crashed": "runtime_failed", "timeout": "failed", "wrong": "failed"}


def row_of(variant: dict[str, Any]) -> dict[str, object]:
    time_us = variant["time_us"]
    return {
        **variant["config"],
        "time_ms": f"{time_us / 1000:.6g}" if time_us else "",
        "status": FAILURES.get(variant["status"], "ok"),
        **{f"counter:{name}": f"{value:.6g}" for name, value in variant["counters"].items()},
    }


def main() -> None:
    variants = json.load(sys.stdin)["sites"][0]["variants"]
    rows = [row_of(variant) for variant in variants if variant["status"] in ("ok", *FAILURES)]
    writer = csv.DictWriter(sys.stdout, list({column: None for row in rows for column in row}), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)


if __name__ == "__main__":
    main()
