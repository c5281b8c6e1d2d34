"""Logs with known contents, for the report's tests and its benchmark."""

import itertools
import random
from collections.abc import Callable
from typing import Any

Json = dict[str, Any]
BEGAN_AT_S = 1_800_000_000
FP32 = "smsp__sass_thread_inst_executed_ops_fadd_fmul_ffma_pred_on.sum"
PEAK = ".peak_sustained_elapsed.per_second"
SOURCE = [
    (3, "#define TILE 8 // not ROWS"),
    (4, "#define ROWS 1"),
    (40, "#pragma gputune param(TILE: 8, 16, 128) \\"),
    (41, "    param(ROWS: 1, 2) param(TYPE: float4, float)"),
    (42, "    blur<<<n / TILE, TILE>>>(image);"),
]


def log_of(*entries: Any) -> Json:
    return {"format": 1, "program": "app", "started": "2027-01-15T08:00:00Z", "notes": [], "sites": list(entries)}


def entry_of(params: dict[str, list[Any]], time_us_of: Callable[..., float | None], name: str = "blur") -> Json:
    """Tries a point each half second. The first is the original, and one without a time crashed."""
    times_us = {point: time_us_of(*point) for point in itertools.product(*params.values())}
    measured: list[Json] = [{"config": dict(zip(params, point)), "time_us": time} for point, time in times_us.items()]
    outcomes = [{"status": "crashed", "detail": "an illegal address"}, {"status": "ok", "detail": ""}]
    return {
        "name": name,
        "file": "app.cu",
        "line": 42,
        "decision": "tuned",
        "params": params,
        "space_size": len(measured),
        "trials_run": len(measured),
        "original": measured[0],
        "best": min((each for each in measured if each["time_us"]), key=lambda each: each["time_us"]),
        "variants": [each | outcomes[bool(each["time_us"])] for each in measured],
        "began_at_s": BEGAN_AT_S,
        "tried_at_s": [BEGAN_AT_S + (number + 1) / 2 for number in range(len(measured))],
        "tuning_s": len(measured) / 2,
    }


def counters(dram_bytes: float, registers: int, occupancy: float) -> Json:
    """Of 1 GFLOP in fused multiply-adds, on a GPU that has 10 TFLOP/s and 1 TB/s."""
    return {
        "dram__bytes_read.sum": dram_bytes,
        "dram__bytes_write.sum": 0,
        "static.registers": registers,
        "sm__warps_active.avg.pct_of_peak_sustained_active": occupancy,
        "smsp__inst_executed.sum": 1e8,
        FP32: 5e8,
        "smsp__sass_thread_inst_executed_op_ffma_pred_on.sum": 5e8,
        FP32 + PEAK: 5e12,
        "dram__bytes.sum" + PEAK: 1e12,
        "smsp__inst_executed.sum" + PEAK: 1e12,
    }


def blur(name: str = "blur") -> Json:
    """The original takes 2,000 us. The winner, TILE=16 ROWS=2 TYPE=float4, takes 200 us. TILE=128 ROWS=2 crashes."""

    def time_us(tile: int, rows: int, kind: str) -> float | None:
        tile_us = {8: 2000, 16: 400, 128: 900}[tile]
        return None if (tile, rows) == (128, 2) else tile_us / rows * (1.25 if kind == "float" else 1)

    entry = entry_of({"TILE": [8, 16, 128], "ROWS": [1, 2], "TYPE": ["float4", "float"]}, time_us, name)
    entry["original"]["counters"], entry["best"]["counters"] = counters(1e9, 32, 50), counters(1e7, 64, 25)
    return entry | {"source": [{"file": "app.cu", "line": line, "text": text} for line, text in SOURCE]}


def many_variants(count: int) -> Json:
    """`count` is a multiple of 100."""
    chance = random.Random(count)
    params = {"X": list(range(count // 100)), "Y": list(range(10)), "Z": list(range(5)), "W": [0, 1]}
    return log_of(entry_of(params, lambda *_: round(chance.uniform(100, 900), 2)))


def many_entries(count: int) -> Json:
    return log_of(*(blur(f"site{number}") for number in range(count)))
