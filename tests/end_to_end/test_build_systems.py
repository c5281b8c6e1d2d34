"""gtpp under Make, CMake and ccache, and with the options that real builds give nvcc."""

import json
import re
import shlex
import shutil

import pytest
from project import CUDA_HOME, TESTS, TREE, twice

KERNEL = """\
#pragma once
#include "value.h"
#define STEP 1
__global__ void fill(int *out) {
    for (int i = 0; i < 8; i += STEP)
        out[i] = VALUE;
}
"""
LAUNCH = """\
extern "C" void run(int *out) {
#pragma gputune param(STEP: 1, 2)
    fill<<<1, 1>>>(out);
}
"""
MAIN = "void run(int *out);\nint main(void) { run(0); }\n"
WHOLE = KERNEL.replace('#pragma once\n#include "value.h"', "#define VALUE 3") + LAUNCH
# With ptxas as the only judge, the error names no line, and gtpp has to ask whether the file compiles as written.
BAD_ASSEMBLY = WHOLE.replace("out[i] = VALUE;", "out[i] = pick<STEP>(i);").replace(
    "__global__",
    """template <int N> __device__ int pick(int i) {
    if (N == 2)
        asm("no_such_instruction;");
    return i;
}
__global__""",
)

MAKEFILE = """\
NVCCFLAGS = -arch=sm_80 -Iinclude -MMD -MP -Xcompiler -Wall,-Werror
app: main.o site.o other.o
\tgcc $^ -o $@ -L$(CUDA)/lib64 -lcudart_static -lstdc++ -ldl -lpthread -lrt
%.o: %.cu
\tgtpp $(NVCCFLAGS) -c $< -o $@
-include site.d other.d
"""
CMAKE_LISTS = """\
cmake_minimum_required(VERSION 3.18)
project(app C CUDA)
add_executable(app main.c site.cu)
target_include_directories(app PRIVATE "my include")
"""


def needs(*programs):
    missing = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(bool(missing), reason=f"needs {' and '.join(missing)}, which this machine lacks")


def write_sources(project, folder=".", include="include"):
    """The directive, the kernel and a value each have a header, and only the last needs no translation."""
    project.write(f"{folder}/{include}/value.h", "#define VALUE 3\n")
    project.write(f"{folder}/{include}/kernel.cuh", KERNEL)
    project.write(f"{folder}/launch.cuh", "#include <kernel.cuh>\n" + LAUNCH)
    project.write(f"{folder}/site.cu", '#include "launch.cuh"\n')
    project.write(f"{folder}/main.c", MAIN)


def edit(project, name, old, new):
    text = (project.folder / name).read_text()
    assert old in text
    project.write(name, text.replace(old, new))


def count_variants(content, kernel="fill"):
    return len(set(re.findall(rf"{kernel}_gt[0-9a-f]+".encode(), content)))


def variants_in(project, name, kernel="fill"):
    return count_variants((project.folder / name).read_bytes(), kernel)


def written_at(project, name):
    return (project.folder / name).stat().st_mtime_ns


def sites_met(project, program="./app"):
    """The library logs a site even without a GPU, which shows that the program's dispatch reached it."""
    project.call(program, CUDA_VISIBLE_DEVICES="")
    return [site["name"] for site in project.log()["sites"]]


def prerequisites(project, rule):
    """The user's files among those of a rule for Make, all of which must exist."""
    first_rule = rule.replace("\\\n", " ").splitlines()[0]
    paths = [(project.folder / word).resolve() for word in shlex.split(first_rule.split(":", 1)[1])]
    assert [path for path in paths if not path.exists()] == []
    return {path.name for path in paths if project.folder in path.parents}


def copy_tree(project, name):
    for part in ("bin", "include", "lib", "libexec"):
        shutil.copytree(TREE / part, project.folder / name / part)
    return project.folder / name


def gtpp(project, *words, **settings):
    return project.call("gtpp", *project.flags, *words, **settings)


def test_makefile_links_with_gcc_and_rebuilds_only_what_changed(project):
    def make(*words, status=0):
        return project.call("make", "-j3", f"CUDA={CUDA_HOME}", *words, status=status, MAKEFLAGS="")

    write_sources(project)
    project.write("other.cu", WHOLE.replace("fill", "paint").replace("run", "run_other"))
    project.write("Makefile", MAKEFILE)
    assert "warning" not in make().stderr
    assert (variants_in(project, "app"), variants_in(project, "app", "paint")) == (2, 2)
    assert sites_met(project) == ["fill"]
    make("--question")
    for header in ("launch.cuh", "include/kernel.cuh", project.folder / "include/value.h"):
        make("--question", f"--what-if={header}", "site.o", status=1)
        make("--question", f"--what-if={header}", "other.o")

    edit(project, "launch.cuh", "1, 2)", "1, 2, 4)")
    assert "other.cu" not in make().stdout and variants_in(project, "app") == 3


def test_depfile_of_a_failed_compile_names_the_users_files(project):
    write_sources(project)
    edit(project, "site.cu", "\n", "\nint slip = undeclared;\n")
    done = gtpp(project, "-Iinclude", "-MMD", "-c", "site.cu", status=None)
    assert done.returncode and "site.cu(2): error" in done.stderr and "gtpp-" not in done.stderr
    rule = (project.folder / "site.d").read_text()
    assert "dispatch.cuh" in rule
    assert prerequisites(project, rule) == {"site.cu", "launch.cuh", "kernel.cuh", "value.h"}


@pytest.mark.parametrize("role", ["compiler", "launcher"])
@pytest.mark.parametrize(
    "generator",
    [
        pytest.param("Unix Makefiles", marks=needs("cmake"), id="make"),
        pytest.param("Ninja", marks=needs("cmake", "ninja"), id="ninja"),
    ],
)
def test_cmake_builds_and_rebuilds_with_spaces_in_every_path(project, generator, role):
    def build():
        project.call("cmake", "--build", "my build", "-j2", MAKEFLAGS="")
        return written_at(project, "my build/app")

    write_sources(project, "my sources", "my include")
    project.write("my sources/CMakeLists.txt", CMAKE_LISTS)
    (project.folder / "my tmp").mkdir()
    project.environment["TMPDIR"] = str(project.folder / "my tmp")
    variable = {"compiler": "CMAKE_CUDA_COMPILER", "launcher": "CMAKE_CUDA_COMPILER_LAUNCHER"}[role]
    settings = [f"-D{variable}={copy_tree(project, 'my gputune')}/bin/gtpp", "-DCMAKE_CUDA_ARCHITECTURES=80-virtual"]
    project.call(
        "cmake", "-G", generator, "-S", "my sources", "-B", "my build", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *settings
    )
    first = build()
    assert variants_in(project, "my build/app") == 2 and sites_met(project, "my build/app") == ["fill"]
    assert build() == first
    listed = json.loads((project.folder / "my build/compile_commands.json").read_text())
    assert str(project.folder / "my sources/site.cu") in [entry["file"] for entry in listed]

    edit(project, "my sources/launch.cuh", "1, 2)", "1, 2, 4)")
    build()
    assert variants_in(project, "my build/app") == 3
    edit(project, "my sources/my include/kernel.cuh", "#define STEP", "#define fill paint\n#define STEP")
    last = build()
    assert b"_Z5paintPi" in (project.folder / "my build/app").read_bytes()
    assert build() == last and list((project.folder / "my tmp").iterdir()) == []


def test_separate_compilation_with_a_device_link(project):
    project.write("site.cu", "__device__ int far_value();\n" + WHOLE.replace("VALUE 3", "VALUE far_value()"))
    project.write("far.cu", "__device__ int far_value() { return 3; }\n")
    project.write("main.c", MAIN)
    gtpp(project, "-rdc=true", "-c", "site.cu", "far.cu")
    gtpp(project, "-dlink", "site.o", "far.o", "-o", "linked.o")
    libraries = [f"-L{CUDA_HOME}/lib64", "-lcudadevrt", "-lcudart_static", "-lstdc++", "-ldl", "-lpthread", "-lrt"]
    project.call("gcc", "main.c", "site.o", "far.o", "linked.o", *libraries, "-o", "app")
    assert variants_in(project, "linked.o") == 2 and sites_met(project) == ["fill"]


def test_shared_library_needs_nothing_of_gputune_to_link(project):
    project.write("site.cu", WHOLE)
    project.write("main.c", MAIN)
    gtpp(project, "-shared", "-Xcompiler", "-fPIC", "-Xlinker", "--no-undefined", "site.cu", "-o", "libsite.so")
    project.call("gcc", "main.c", "./libsite.so", "-o", "app")
    assert "gputune" not in project.call("readelf", "--dynamic", "libsite.so").stdout
    assert variants_in(project, "libsite.so") == 2 and sites_met(project) == ["fill"]


def test_every_architecture_gets_the_variants(project):
    project.write("site.cu", WHOLE)
    targets = ["-gencode", "arch=compute_80,code=sm_80", "--generate-code=arch=compute_90,code=[sm_90,compute_90]"]
    project.call("gtpp", *targets, "-lineinfo", "--keep", "-c", "site.cu")
    kept = [*project.folder.glob("site.*.cubin"), *project.folder.glob("site.*.ptx")]
    assert [variants_in(project, path) for path in kept] == [2, 2, 2, 2]
    assert re.findall(r'\.file\s+\d+ "(.*)"', kept[-1].read_text()) == [str(project.folder / "site.cu")]


def test_debug_build_is_reproducible_and_has_the_users_lines(project):
    def compile_for_debugging():
        gtpp(project, "-G", "-ptx", "site.cu")
        return (project.folder / "site.ptx").read_text()

    project.write("site.cu", WHOLE)
    code = compile_for_debugging()
    assert count_variants(code.encode()) == 2 and re.search(r"\.target .*debug", code)
    (number,) = re.findall(rf'\.file\s+(\d+) "{re.escape(str(project.folder))}/site.cu"', code)
    store_line = WHOLE.splitlines().index("        out[i] = VALUE;") + 1
    assert len(re.findall(rf"\.loc\s+{number} {store_line} 9\b", code)) == 3
    assert compile_for_debugging() == code


@pytest.mark.parametrize("standard", ["c++14", "c++20"])
def test_debug_object_compiles_in_each_standard_without_a_warning(project, standard):
    project.write("site.cu", WHOLE)
    strict = ["-Xcompiler", "-Wall,-Wextra,-Werror", "-Werror", "all-warnings"]
    assert gtpp(project, f"-std={standard}", "-G", "-g", *strict, "-c", "site.cu").stderr == ""
    assert variants_in(project, "site.o") == 2


def test_variant_is_dropped_although_the_directive_is_an_error_to_plain_nvcc(project):
    project.write("site.cu", BAD_ASSEMBLY)
    project.write("flags.rsp", "-Xcompiler -Wall,-Werror -c -MMD -MF site.rule")
    done = gtpp(project, "--options-file", "flags.rsp", "site.cu")
    assert "1 of 2 variants of 'fill' do not compile and are left out; STEP=2" in done.stderr
    assert variants_in(project, "site.o") == 1
    assert prerequisites(project, (project.folder / "site.rule").read_text()) == {"site.cu"}


def test_options_file_may_name_the_source_and_quote_macros(project):
    check = 'static_assert(sizeof GREETING == sizeof "a,b" && COUNT == 2, "");\n'
    project.write("my sources/site.cpp", WHOLE + check)
    project.write("all.rsp", r'"my sources/site.cpp" -DGREETING=\\\"a\\,b\\\" -DCOUNT=\"2\"')
    gtpp(project, "-optf", "all.rsp", "-x", "cu", "-ptx")
    assert variants_in(project, "site.ptx") == 2


def test_several_inputs_are_compiled_linked_and_run_in_one_call(project):
    project.write("first/site.cu", WHOLE)
    project.write("second/site.cu", WHOLE.replace("fill", "paint").replace("run", "run_other"))
    declarations = "#include <stdio.h>\nvoid run(int *), run_other(int *);\n"
    project.write("main.c", declarations + 'int main(void) { run(0), run_other(0), puts("ran"); }\n')
    done = gtpp(project, "main.c", "first/site.cu", "second/site.cu", "-o", "app", "--run", CUDA_VISIBLE_DEVICES="")
    assert done.stdout == "ran\n" and [site["name"] for site in project.log()["sites"]] == ["fill", "paint"]


def test_forced_include_may_hold_the_kernel(project):
    write_sources(project)
    project.write("first.h", "#define FIRST\n")
    project.write("site.cu", "#ifdef FIRST\n" + LAUNCH + "#endif\n")
    forced = ["-Iinclude", "-include", "first.h,kernel.cuh"]
    gtpp(project, *forced, "-MMD", "-ptx", "site.cu")
    assert variants_in(project, "site.ptx") == 2
    rule = (project.folder / "site.d").read_text()
    assert prerequisites(project, rule) == {"site.cu", "first.h", "kernel.cuh", "value.h"}
    refused = gtpp(project, *forced, "-c", "site.cu", "main.c", status=1)
    assert "main.c, which has no directive, needs a call of its own" in refused.stderr


@pytest.mark.parametrize(
    ("words", "settings"),
    [
        (['-I"my include"'], {}),
        (["-Xcompiler", '-Wall,-I,"my include"'], {}),
        ([], {"CPATH": "absent:my include"}),
        ([], {"NVCC_APPEND_FLAGS": '-I"my include"'}),
    ],
    ids=["quoted", "host", "CPATH", "appended"],
)
def test_directive_is_found_in_any_folder_that_the_compiler_searches(project, words, settings):
    project.write("my include/whole.cuh", WHOLE)
    project.write("site.cu", "#include <whole.cuh>\n")
    assert count_variants(gtpp(project, *words, "-E", "site.cu", **settings).stdout.encode()) == 2


def test_naming_the_toolkits_and_the_systems_folders_changes_nothing(project):
    project.write("site.cu", "#include <cuda_fp16.h>\n#include <thrust/device_vector.h>\n#include <stdio.h>\n" + WHOLE)
    translated = gtpp(project, "--gputune-emit", "site.cu").stdout
    folders = [f"-I{CUDA_HOME}/include", f"-I{CUDA_HOME}/include/cccl", "-I/usr/include/"]
    assert count_variants(translated.encode()) == 2
    assert gtpp(project, *folders, "--gputune-emit", "site.cu").stdout == translated


def test_source_too_large_to_translate_compiles_if_it_has_no_directive(project):
    project.write("table.cu", "/*" + "\n".join([" " * 1023] * (65 << 10)) + "*/\n")
    assert gtpp(project, "-MM", "table.cu").stdout.startswith("table.o : table.cu")


def test_header_that_a_macro_names_is_found_beside_the_original(project):
    project.write("my kernels/kernel.cuh", KERNEL.replace('#include "value.h"', "#include VALUE_HEADER"))
    project.write("my kernels/value.h", "#define VALUE 3\n")
    project.write("elsewhere/value.h", "#error the header beside the kernel comes first\n")
    project.write("stdio.h", "#error this is not the system's header\n")
    project.write("site.cu", '#define VALUE_HEADER "value.h"\n#include "my kernels/kernel.cuh"\n' + LAUNCH)
    assert count_variants(gtpp(project, "-Ielsewhere", "-E", "site.cu").stdout.encode()) == 2


def test_preprocessed_text_and_dependency_lists_name_the_users_files(project):
    write_sources(project, "my sources")
    project.write("my sources/tuned.h", "")
    edit(project, "my sources/site.cu", "\n", '\n#ifdef __GPUTUNE__\n#include "tuned.h"\n#endif\n')
    common = ["-Imy sources/include", "my sources/site.cu"]
    gtpp(project, *common, "-E", "-o", "site.ii")
    for text in (gtpp(project, *common, "-E").stdout, (project.folder / "site.ii").read_text()):
        assert count_variants(text.encode()) == 2 and "gtpp-" not in text and '"my sources/launch.cuh"' in text
    gtpp(project, *common, "-M", "-MF", "site.rule")
    for rule in (gtpp(project, *common, "-MM").stdout, (project.folder / "site.rule").read_text()):
        assert rule.startswith("site.o :")
        assert prerequisites(project, rule) == {"site.cu", "launch.cuh", "kernel.cuh", "value.h", "tuned.h"}


def test_reader_that_stops_early_leaves_no_temporary_files(project):
    project.write("site.cu", WHOLE)
    (project.folder / "tmp").mkdir()
    done = project.call("sh", "-c", "gtpp -E site.cu | grep -m1 dispatch.cuh", TMPDIR=project.folder / "tmp")
    assert "gputune/dispatch.cuh" in done.stdout and done.stderr == ""
    assert list((project.folder / "tmp").iterdir()) == []


def test_standard_input_is_passed_on_but_not_with_a_directive(project):
    def preprocess(text, status):
        project.write("input", text)
        return project.call("sh", "-c", "cat input | gtpp -x cu -E -", status=status)

    assert "int from_the_pipe;" in preprocess("int from_the_pipe;\n", 0).stdout
    assert "save it in a file" in preprocess(WHOLE, 1).stderr


def ccache_hits(project):
    counts = dict(line.split("\t") for line in project.call("ccache", "--print-stats").stdout.splitlines())
    return int(counts["direct_cache_hit"]) + int(counts["preprocessed_cache_hit"])


@needs("ccache")
@pytest.mark.parametrize("programs", [["ccache", "gtpp"], ["gtpp", "ccache", "nvcc"]], ids=["in_front", "behind"])
def test_ccache_serves_a_translated_file_until_its_directive_changes(project, programs):
    def compile_anew():
        project.call(*programs, *project.flags, "-Iinclude", "-MD", "-MF", "site.d", "-c", "site.cu", "-o", "site.o")
        rule = (project.folder / "site.d").read_text()
        assert prerequisites(project, rule) == {"site.cu", "launch.cuh", "kernel.cuh", "value.h"}
        result = ccache_hits(project), variants_in(project, "site.o")
        (project.folder / "site.o").unlink()
        return result

    write_sources(project)
    (project.folder / "tmp").mkdir()
    folders = {"CCACHE_DIR": "cache", "CCACHE_BASEDIR": ".", "TMPDIR": "tmp"}
    project.environment |= {name: str(project.folder / folder) for name, folder in folders.items()}
    assert [compile_anew(), compile_anew()] == [(0, 2), (1, 2)]
    edit(project, "launch.cuh", "1, 2)", "1, 2, 4)")
    assert compile_anew() == (1, 3)


@needs("ccache")
def test_gtpp_may_stand_in_for_nvcc_beside_ccache_and_launch_itself(project):
    project.write("site.cu", WHOLE)
    for folder, program in (("first", TREE / "bin/gtpp"), ("second", shutil.which("ccache"))):
        (project.folder / folder).mkdir()
        (project.folder / folder / "nvcc").symlink_to(program)
    path = f"{project.folder}/first:{project.folder}/second:{project.environment['PATH']}"
    for programs in (["nvcc"], ["gtpp", "first/nvcc"], ["gtpp", TREE / "bin/gtpp"]):
        done = project.call("timeout", "60", *programs, "-E", "site.cu", PATH=path, CCACHE_DIR=project.folder / "cache")
        assert count_variants(done.stdout.encode()) == 2


def test_file_without_directives_gets_the_toolkit_by_the_same_path(project):
    """The path shows in __FILE__ and in line information, and so in the device code."""
    (project.folder / "toolkit").symlink_to(CUDA_HOME)
    project.write("plain.cu", "")
    nvcc = project.folder / "toolkit/bin/nvcc"
    assert project.call("gtpp", nvcc, "-M", "plain.cu").stdout == project.call(nvcc, "-M", "plain.cu").stdout


def test_program_runs_its_originals_where_gputune_is_absent(gpu):
    tree = copy_tree(gpu, "gputune")
    gpu.write("app.cu", twice())
    gpu.call(tree / "bin/gtpp", *gpu.flags, f"-I{TESTS}/programs", "app.cu", "-o", "app")
    output, site = gpu.tune()
    assert (output, site["name"]) == ("1", "twice")

    shutil.rmtree(tree)
    shutil.rmtree(gpu.store)
    done = gpu.call("./app")
    assert done.stdout == "0\n" and not gpu.store.exists()
    assert done.stderr.count("\n") == 1 and "running the originals" in done.stderr
    assert gpu.call("./app", GPUTUNE_LOG="quiet").stderr == ""

    search_path = ":".join(filter(None, [gpu.environment.get("LD_LIBRARY_PATH"), f"{TREE}/lib"]))
    assert gpu.call("./app", LD_LIBRARY_PATH=search_path).stdout == "1\n"
