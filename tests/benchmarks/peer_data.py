"""The peer's arguments, which stay on the device, and the check of its output.

Kernel Tuner's own check uploads the output, copies the answer, downloads into new pageable memory and calls
`allclose`, for each variant. This one downloads into pinned memory and compares bytes, which is enough because the
inputs are small integers.
"""

import ctypes
from importlib import import_module
from typing import Any

from kernels import Kernel

numpy = import_module("numpy")
driver = import_module("cuda.bindings.driver")


def checked(returned: tuple[Any, ...]) -> Any:
    if returned[0] != driver.CUresult.CUDA_SUCCESS:
        raise RuntimeError(f"CUDA failed with {returned[0]!r}")
    return returned[-1]


def random_values(count: int, seed: int) -> Any:
    return numpy.random.default_rng(seed).integers(1, 17, count, dtype=numpy.uint8).astype(numpy.float32)


def to_device(values: Any) -> Any:
    address = checked(driver.cuMemAlloc(values.nbytes))
    checked(driver.cuMemcpyHtoD(address, values, values.nbytes))
    return address


class DeviceData:
    def __init__(self, kernel: Kernel) -> None:
        checked(driver.cuInit(0))
        checked(driver.cuCtxSetCurrent(checked(driver.cuDevicePrimaryCtxRetain(checked(driver.cuDeviceGet(0))))))
        inputs = [to_device(random_values(kernel.evaluate(count), seed)) for seed, count in enumerate(kernel.inputs)]
        self.size = 4 * kernel.evaluate(kernel.output)
        self.output = checked(driver.cuMemAlloc(self.size))
        self.expected, self.received = (int(checked(driver.cuMemAllocHost(self.size))) for _ in range(2))
        # Kernel Tuner passes a number on as it is, where it would copy an array.
        self.arguments = [*(numpy.uint64(int(address)) for address in (*inputs, self.output)), numpy.int32(kernel.n)]
        self.constants = {name: random_values(kernel.evaluate(count), 9) for name, count in kernel.constants.items()}
        self.compare = ctypes.CDLL(None).memcmp
        self.compare.argtypes = [ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t]
        self.poison()

    def poison(self) -> None:
        """So that an earlier variant's result cannot hide a missing write."""
        checked(driver.cuMemsetD8(self.output, 0xFF, self.size))

    def download(self, destination: int) -> None:
        checked(driver.cuCtxSynchronize())
        checked(driver.cuMemcpyDtoH(destination, self.output, self.size))

    def keep_as_expected(self) -> None:
        self.download(self.expected)
        self.poison()

    def verify(self, _answer: object, _result: object, atol: float = 0) -> bool:
        self.download(self.received)
        return bool(self.compare(self.expected, self.received, self.size) == 0)
