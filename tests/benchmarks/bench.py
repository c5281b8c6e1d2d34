"""What the parts of the tuning benchmark share: the options, the GPU, and the results of earlier parts."""

import argparse
import ctypes
import json
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from stopwatch import Failure

COMPUTE_CAPABILITY_ATTRIBUTES = (75, 76)
Result = dict[str, Any]


@dataclass(frozen=True)
class Device:
    name: str
    architecture: str


def find_device() -> Device | None:
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return None
    name, major, minor = ctypes.create_string_buffer(256), ctypes.c_int(), ctypes.c_int()
    if driver.cuInit(0) or driver.cuDeviceGetName(name, len(name), 0):
        return None
    for number, attribute in zip((major, minor), COMPUTE_CAPABILITY_ATTRIBUTES):
        driver.cuDeviceGetAttribute(ctypes.byref(number), attribute, 0)
    return Device(name.value.decode(), f"sm_{major.value}{minor.value}")


def cold_environment(folder: Path) -> dict[str, str]:
    """The same for both tuners. CUDA_CACHE_DISABLE turns off the caches of the driver's compiler and of NVRTC."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GPUTUNE_")}
    compiler = {name: os.environ[name] for name in ["GPUTUNE_NVCC"] if name in os.environ}
    caches = {"GPUTUNE_DIR": str(folder / "store"), "CUPY_CACHE_DIR": str(folder / "cupy"), "CUDA_CACHE_DISABLE": "1"}
    return inherited | compiler | caches


def judge(is_met: bool, finding: str) -> bool:
    print(f"  {'met' if is_met else 'MISSED'}: {finding}")
    return is_met


@dataclass(frozen=True)
class Bench:
    options: argparse.Namespace
    device: Device | None
    scratch: Path

    @property
    def results_path(self) -> Path:
        return Path(self.options.work, "results.jsonl")

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def save(self, part: str, subject: str, result: Result) -> None:
        heading = {
            "part": part,
            "subject": subject,
            "device": self.device and self.device.name,
            "cores": os.cpu_count(),
        }
        with self.results_path.open("a") as file:
            print(json.dumps(heading | result), file=file)

    def find(self, part: str, subject: str) -> Result | None:
        """The newest result of a part."""
        lines = self.results_path.read_text().splitlines() if self.results_path.exists() else []
        results: list[Result] = [json.loads(line) for line in reversed(lines)]
        found = next((result for result in results if (result["part"], result["subject"]) == (part, subject)), None)
        if found and self.device and found["device"] not in (None, self.device.name):
            print(f"  note: `{part}` ran on another GPU, {found['device']}")
        return found

    def need(self, part: str, subject: str) -> Result:
        result = self.find(part, subject)
        if not result:
            raise Failure(f"run the part `{part}` first, with the same --work")
        return result
