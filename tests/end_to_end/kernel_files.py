"""Files of bare kernels, and what `gputune run` says of them."""

import struct
from dataclasses import dataclass
from xml.etree import ElementTree

from project import ROOT, TESTS

SAMPLES = ROOT / "samples/kernels"
INDEX = "int i = blockIdx.x * blockDim.x + threadIdx.x;"
# Optimising the harness is most of a build.
QUICKLY = ("--", "-O0", f"-I{TESTS}/programs")


def kernel(name, clauses, body, parameters="const float *x, float *y, int n"):
    """`body` runs once for each i below n."""
    head = f"#pragma gputune test {clauses}\n__global__ void {name}({parameters})"
    return f"{head} {{\n{INDEX}\nif (i < n) {{ {body} }}\n}}\n"


def npy(kind, values, shape=None, is_fortran=False):
    """As numpy.save writes it."""
    header = f"{{'descr': '{kind}', 'fortran_order': {is_fortran}, 'shape': {shape or (len(values),)}, }}"
    header += " " * (-(len(header) + 11) % 64) + "\n"
    code = {"f4": "f", "f8": "d", "i8": "q", "f2": "e"}[kind[1:]]
    return b"\x93NUMPY\x01\x00" + struct.pack(
        f"<H{len(header)}s{len(values)}{code}", len(header), header.encode(), *values
    )


@dataclass
class Case:
    verdict: str
    message: str


@dataclass
class Run:
    output: str
    errors: str
    cases: dict
    totals: dict

    def of(self, name):
        return {size: case for (owner, size), case in self.cases.items() if owner == name}

    def verdicts(self, name):
        return {size: case.verdict for size, case in self.of(name).items()}

    def failure(self, name, size=None):
        """The message of that size, or of the first that fails."""
        cases = self.of(name)
        failed = [case for label, case in cases.items() if case.verdict == "failure" and size in (None, label)]
        assert failed, cases
        return failed[0].message


def run(project, *words, status=0, **settings):
    done = project.call("gputune", "run", "--junit", "junit.xml", *words, status=status, **settings)
    suite = ElementTree.parse(project.folder / "junit.xml").find("testsuite")
    cases = {
        (case.get("classname"), case.get("name")): Case(case[0].tag.replace("system-out", "ok"), case[0].text or "")
        for case in suite
    }
    return Run(done.stdout, done.stderr, cases, suite.attrib)
