"""gtpp in nvcc's place."""

import json
import sys

import pytest
from project import ROOT, TESTS, details, statuses, twice

STRICT = ["-arch=sm_80", "--extended-lambda", "-Xcompiler", "-Wall,-Wextra,-Werror,-Wno-missing-field-initializers"]
SOURCES = sorted([*TESTS.glob("cases/*/*.cu"), *TESTS.glob("programs/*.cu"), *ROOT.glob("samples/*.cu")])


def test_call_without_directives_reaches_nvcc_untouched(project):
    spy = project.write(
        "spy/nvcc", f"#!{sys.executable}\nimport json, sys\nprint(json.dumps(sys.argv[1:]))\nsys.exit(7)\n"
    )
    spy.chmod(0o755)
    project.write("plain file.cu", "// #pragma gputune param(X: 1)\nint main() {}\n")
    for words in (["-O2", "-DA=$(b) c", "plain file.cu", "--odd-option"], ["--version"], ["a.o", "b.o", "-o", "app"]):
        assert json.loads(project.call("gtpp", *words, GPUTUNE_NVCC=spy, status=7).stdout) == words
        assert json.loads(project.call("gtpp", spy, *words, status=7).stdout) == words


def test_annotated_file_still_builds_with_plain_nvcc(project):
    done = project.call("nvcc", "-c", ROOT / "samples/stencil.cu", "-o", "stencil.o")
    assert "error" not in done.stderr and (project.folder / "stencil.o").exists()


@pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.stem)
def test_generated_code_compiles_without_a_warning(project, source):
    done = project.call("gtpp", *STRICT, "-c", source, "-o", "app.o")
    assert "warning" not in done.stderr and (project.folder / "app.o").exists()


def test_emit_prints_the_variants_and_compiles_nothing(project):
    project.write("app.cu", twice())
    translated = project.call("gtpp", "--gputune-emit", f"-I{TESTS}/programs", "app.cu", GPUTUNE_NVCC="/no/nvcc").stdout
    assert translated.count("__global__ void twice") == 4 and "gputune::dispatch(" in translated
    assert [path.name for path in project.folder.iterdir()] == ["app.cu"]


def test_variant_that_does_not_compile_is_dropped_and_logged(gpu):
    source = twice("float doubled[MODE == 1 ? -1 : 1] = {2 * in[i]};\nout[i] = doubled[0];")
    assert "1 of 3 variants of 'twice' do not compile" in gpu.build(source).stderr
    output, site = gpu.tune()
    assert (output, statuses(site)) == ("2", {1: "compile_error", 2: "ok", 3: "ok"})
    assert "array" in details(site)[1]


def test_variant_that_only_ptxas_refuses_is_dropped(project):
    source = twice(
        "__shared__ float all[MODE == 2 ? 100000 : 64]; all[threadIdx.x] = in[i]; __syncthreads(); out[i] = all[n];"
    )
    assert "1 of 3 variants of 'twice' do not compile and are left out; MODE=2" in project.build(source, "-c").stderr


def test_file_as_people_save_it(gpu):
    clean = gpu.tune(twice("// plain\nout[i] = 2 * in[i];"))[1]
    text = twice("// caf\xe9\nout[i] = 2 * in[i];").replace("    ", "\t").replace("\n", "\r\n")
    name = gpu.write("my sources/my app.cu", b"\xef\xbb\xbf" + text.encode("latin-1"))
    gpu.call("gtpp", *gpu.flags, f"-I{TESTS}/programs", name, "-o", "app")
    output, site = gpu.tune()
    assert (output, site["decision"], site["file"], site["line"]) == ("1", "cached", str(name), clean["line"])


def test_program_without_a_gpu_gets_its_own_error(project):
    project.build("""#include "harness.h"
    __global__ void nothing() {}
    int main() {
    #pragma gputune param(THREADS: 32, 64) block(THREADS)
        nothing<<<1, 1>>>();
        require_success(cudaGetLastError());
    }""")
    done = project.call("./app", CUDA_VISIBLE_DEVICES="", status=1)
    (site,) = project.log()["sites"]
    assert done.stdout.startswith("CUDA error") and site["decision"] == "original"
    assert site["reason"].startswith("there is no ")


@pytest.mark.parametrize("standard", ["c++14", "c++20"])
def test_generated_code_compiles_in_each_standard(project, standard):
    source = (
        (TESTS / "programs/real_source.cu").read_text()
        + """
    struct Pool { void cudaMalloc(int); };
    template <class Work> void run(Pool &pool, Work work) {
    #pragma gputune param(WIDTH: 2)
        { pool.cudaMalloc(WIDTH); work(); }
    }
    void use(Pool &pool, int count) { run(pool, [&] { count++; }); }"""
    )
    assert (
        "do not compile"
        not in project.build(source, *STRICT, f"-std={standard}", "-DCCCL_IGNORE_DEPRECATED_CPP_DIALECT", "-c").stderr
    )
    assert "_ZN4Pool10cudaMallocEi" in project.call("nm", "app").stdout


def test_directive_in_a_host_source_is_not_ignored_in_silence(project):
    project.write("host.cpp", "#pragma gputune param(n: 1, 2)\nint twice(int n) { return 2 * n; }\n")
    assert project.call("gtpp", "-c", "host.cpp").stderr.startswith("host.cpp: warning: directives have no effect")
    assert project.call("gtpp", "-x", "cu", "-c", "host.cpp").stderr == ""
