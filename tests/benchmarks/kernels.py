"""The benchmark kernels. Device code, space and size are read from each program, so both tuners get the same."""

import itertools
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

PROGRAMS = Path(__file__).resolve().parent / "programs"
Config = dict[str, int]


def key_of(config: Config) -> str:
    return " ".join(f"{name}={config[name]}" for name in sorted(config))


def config_of(key: str) -> Config:
    return {name: int(value) for name, value in (pair.split("=") for pair in key.split())}


def values_of(text: str) -> list[int]:
    """The values of a `param` clause: a list or one range."""
    span = re.fullmatch(r"(\d+)\.\.(\d+)(?: by (\*?)(\d+))?", text)
    if not span:
        return [int(value) for value in text.split(",")]
    values, step = [int(span[1])], int(span[4] or 1)
    while (following := values[-1] * step if span[3] else values[-1] + step) <= int(span[2]):
        values.append(following)
    return values


@dataclass(frozen=True)
class Kernel:
    """A kernel takes its inputs, one output of 4-byte elements, and `n`. Sizes are C expressions."""

    name: str
    path: Path
    function: str
    inputs: tuple[str, ...]
    output: str
    extent: tuple[str, ...]
    block_extent: tuple[str, ...]
    block: tuple[str, ...]
    output_type: str = "float"
    constants: dict[str, str] = field(default_factory=dict)

    @cached_property
    def text(self) -> str:
        return self.path.read_text()

    @cached_property
    def macros(self) -> dict[str, str]:
        return dict(re.findall(r"^#define (\w+) (.*?)(?: +//.*)?$", self.text, re.MULTILINE))

    @cached_property
    def params(self) -> dict[str, list[int]]:
        return {name: values_of(values) for name, values in re.findall(r"param\((\w+): ([^)]*)\)", self.text)}

    @cached_property
    def n(self) -> int:
        return int(re.findall(r"const int n = (\d+);", self.text)[0])

    @cached_property
    def original(self) -> Config:
        return {name: int(self.macros[name]) for name in self.params}

    @cached_property
    def space(self) -> list[Config]:
        """The variants that meet the requirements, each of which must end its line."""
        clauses = re.findall(r"^#pragma gputune .*?require(\(.*\))$", self.text, re.MULTILINE)
        test = compile(self.in_python(" && ".join(clauses)), self.name, "eval")
        configs = (dict(zip(self.params, values)) for values in itertools.product(*self.params.values()))
        return [config for config in configs if eval(test, {}, config)]

    def in_python(self, expression: str) -> str:
        def expand(word: re.Match[str]) -> str:
            is_fixed = word[0] in self.macros and word[0] not in self.params
            return self.in_python(self.macros[word[0]]) if is_fixed else word[0]

        return re.sub(r"\w+", expand, expression.replace("/", "//").replace("&&", "and").replace("||", "or"))

    def evaluate(self, expression: str, config: Config | None = None) -> int:
        return int(eval(self.in_python(expression), {"n": self.n}, config))

    def device_code(self, without: list[str]) -> str:
        """From the first macro to the kernel's end, less the definitions of some macros."""
        start = self.text.index("#define")
        code = self.text[start : self.text.index("\n}\n", self.text.index("__global__")) + 3]
        return re.sub(rf"^#define ({'|'.join(without)}) .*\n", "", code, flags=re.MULTILINE)


SGEMM = Kernel(
    name="sgemm",
    path=PROGRAMS.parents[1] / "cases/large/sgemm.cu",
    function="gemm",
    inputs=("n * n", "n * n"),
    output="n * n",
    extent=("n", "n"),
    block_extent=("BN", "BM"),
    block=("THREADS",),
)
CONVOLUTION = Kernel(
    name="convolution",
    path=PROGRAMS / "convolution.cu",
    function="convolve",
    inputs=("(n + FILTER - 1) * (n + FILTER - 1)",),
    output="n * n",
    extent=("n", "n"),
    block_extent=("BLOCK_X * TILE_X", "BLOCK_Y * TILE_Y"),
    block=("BLOCK_X", "BLOCK_Y"),
    constants={"weights": "FILTER * FILTER"},
)
KMEANS = Kernel(
    name="kmeans",
    path=PROGRAMS / "kmeans.cu",
    function="assign",
    inputs=("DIMENSIONS * n", "CENTRES * DIMENSIONS"),
    output="n",
    extent=("n",),
    block_extent=("BLOCK_POINTS",),
    block=("BLOCK",),
    output_type="int",
)
LARGE = {kernel.name: kernel for kernel in (CONVOLUTION, KMEANS)}
KERNELS = {SGEMM.name: SGEMM, **LARGE}
