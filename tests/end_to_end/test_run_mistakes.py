"""gputune run on kernels that are wrong: each mistake is found, and its message names the cause."""

from kernel_files import QUICKLY, SAMPLES, kernel, run

PLANTED = {
    "no_bounds_check": ["writes out of bounds: c[1] to c[255]", "needs a bounds check"],
    "no_block_index": ["leaves 1048320 of the 1048576 elements of 'y' unwritten", "lack blockIdx.x * blockDim.x"],
    "grid_rounded_down": ["unwritten: y[768] to y[999]", "too few threads, only 768. Round it up"],
    "sum_not_cleared": ["The result is wrong", "right if 'y' starts at zero"],
    "reads_past_the_end": ["reads out of bounds: y[1048575] changes with what lies past the end of 'x'"],
}
# The fake runs one thread after another.
PLANTED_RACES = {
    "no_atomic": ["varies between runs", "atomicAdd()"],
    "no_barrier": ["__syncthreads()", "missing"],
}
TWO_OUTPUTS = "float *y, float *z, int n"
MORE = {
    "one_too_far": (
        ("size(n: 256)", "y[i] = y[i + 1] = 1;"),
        "y[256], where the length of 'y' is 256. One element too",
    ),
    "before": (("size(n: 256)", "y[i - 1] = x[i];"), "y[-1], where the length of 'y' is 256. An index is negative"),
    "reads_before": (("size(n: 256)", "y[i] = x[i - 1];"), "y[0] changes with what lies before the start of 'x'"),
    "reads_both": (("size(n: 256)", "y[i] = x[i - 1] + x[i + 1];"), "reads out of bounds"),
    "wrong": (
        ("size(n: 256) array(x: i) expect(y: x[i])", "y[i] = x[i] + (i == 5);"),
        "y[5] is 6 and should be 5; 1 of",
    ),
    "nearly": (("size(n: 256) expect(y: x[i])", "y[i] = x[i] * 1.001f;"), "allow it with tolerance(0.004)"),
    "inexact": (("size(n: 256) tolerance(exact) expect(y: x[i])", "y[i] = x[i] * 1.00001f;"), "The result is wrong"),
    "not_a_number": (("size(n: 256) expect(y: x[i])", "y[i] = sqrtf(x[i] - 2);"), "nan and should be"),
    "gaps": (
        ("size(n: 256)", "if (i % 2) y[i] = x[i];"),
        "128 of the 256 elements of 'y' unwritten: some of y[0] to y[254]",
    ),
    "idle": (("size(n: 256)", "if (y[i] < 0) y[i] = 0;"), "changes none of its arrays"),
    "forgotten": (("size(n: 256)", "y[i] = 1;", TWO_OUTPUTS), "leaves 256 of the 256 elements of 'z' unwritten"),
    "beside_out": (("size(n: 256) out(y) expect(z: 2)", "y[i] = z[i] = 1;", TWO_OUTPUTS), "z[0] is 1 and should be 2"),
    "varying": (("size(n: 256)", "y[i] = noise() % 1000003;"), "varies between runs on the same input"),
    "casting": (("size(n: 256)", "y[i] = ((float *)x)[i] = 5;"), "changes 'x', which it takes as const"),
    "one_block": (("size(n: 2000) block(n) grid(1)", "y[i] = 1;"), "too many threads (2000 x 1 x 1). It can have 1024"),
    "no_block": (("size(n: 100) grid(n / 256)", "y[i] = 1;"), "The grid is empty"),
    "unmet": (("size(n: 100) require(n > 100)", "y[i] = 1;"), "does not meet require(n > 100)"),
    "huge": (("size(n: 100) array(x[1LL << 48])", "y[i] = 1;"), "too little free memory"),
    "far": (("size(n: 256)", "y[i + (1LL << 40)] = 1;"), "far out of bounds"),
    "crashing": (
        ("size(n: 256) expect(y: x[i + (1LL << 40)])", "y[i] = 1;"),
        "signal 11 (Segmentation fault). Does the",
    ),
    "endless": (
        ("size(n: 256)", "while (*(volatile float *)x < 2) {}"),
        "still running after 2 s. Does a loop never end",
    ),
    "untuned": (("size(n: 256) param(B: 32, 64) block(B) expect(y: 2)", "y[i] = 1;"), "should be 2"),
}


def test_planted_mistakes_are_named(gpu):
    done = run(gpu, SAMPLES / "mistakes.cu", *QUICKLY, status=1)
    is_real = "Fake" not in done.output
    for name, phrases in (PLANTED | (PLANTED_RACES if is_real else {})).items():
        assert [phrase for phrase in phrases if phrase not in done.failure(name)] == [], done.failure(name)
        assert done.failure(name) in " ".join(done.output.split())
    assert done.verdicts("no_bounds_check")["n=1048576"] == "ok", "only an awkward size shows it"
    assert done.output.endswith(f" passed, {done.totals['failures']} failed, 3 skipped\n")


def test_other_mistakes_are_named_and_spoil_no_other_kernel(gpu):
    source = "".join(kernel(name, *parts) for name, (parts, _) in MORE.items())
    gpu.write("more.cu", '#include "harness.h"\n' + source + kernel("right", "size(n: 256)", "y[i] = 1;"))
    done = run(gpu, "more.cu", "--timeout", "2", *QUICKLY, status=1)
    assert {name: done.failure(name) for name, (_, phrase) in MORE.items() if phrase not in done.failure(name)} == {}
    assert done.verdicts("far") == {"n=256": "failure", "n=1": "skipped", "n=77": "skipped", "n=257": "skipped"}
    assert set(done.verdicts("right").values()) == {"ok"} and "tuning" not in done.output


def test_sanitizer_is_run_with_each_tool_until_one_finds_something(fake_gpu):
    script = '#!/bin/sh\n[ "$2" = memcheck ] || { echo "== Race reported <here>"; exit 1; }\nshift 8\nexec "$@"\n'
    fake_gpu.write("tools/compute-sanitizer", script).chmod(0o755)
    fake_gpu.environment["PATH"] = f"{fake_gpu.folder}/tools:{fake_gpu.environment['PATH']}"
    fake_gpu.write("one.cu", kernel("one", "size(n: 1) param(B: 32, 64) block(B)", "y[i] = 1;"))
    done = run(fake_gpu, "one.cu", "--sanitize", *QUICKLY, status=1)
    assert done.verdicts("one") == {"n=1": "ok", "n=77": "ok", "n=33": "ok", "memcheck": "ok", "racecheck": "failure"}
    assert "__syncthreads() is missing.\n== Race reported <here>" in done.failure("one")


def test_sanitizer_names_the_line(real_gpu):
    lines = (SAMPLES / "mistakes.cu").read_text().splitlines()
    for name, tool, code in [("no_barrier", "racecheck", "tile[255"), ("reads_past_the_end", "memcheck", "x[i + 1]")]:
        message = run(real_gpu, SAMPLES / "mistakes.cu", "--kernel", name, "--sanitize", status=1).failure(name, tool)
        (number,) = [number for number, line in enumerate(lines, 1) if code in line]
        assert f"mistakes.cu:{number}" in message and "failed under" not in message
