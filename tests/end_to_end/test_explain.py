"""gputune explain, and the source lines in the log. test_bottlenecks.py has it on real counters."""

import itertools
import json
import random

import pytest
from project import twice

DRAM = "dram__throughput.avg.pct_of_peak_sustained_elapsed"
ISSUE = "smsp__issue_active.avg.pct_of_peak_sustained_active"
OCCUPANCY = "sm__warps_active.avg.pct_of_peak_sustained_active"
INSTRUCTIONS = "smsp__inst_executed.sum"
H100 = {"count": 132, "threads": 2048, "blocks": 32, "registers": 65536, "shared_bytes": 233472}


def explained(project, *words):
    return " ".join(project.call("gputune", "explain", *words).stdout.split())


def explained_entry(project, entry):
    project.write("log.json", json.dumps({"format": 1, "sites": [entry]}))
    return explained(project, "--run", "log.json")


def space(params, time_us, allows=lambda **_: True):
    configs = [dict(zip(params, values, strict=True)) for values in itertools.product(*params.values())]
    variants = [{"config": each, "status": "ok", "time_us": time_us(**each)} for each in configs if allows(**each)]
    best = min(variants, key=lambda variant: variant["time_us"])
    return {"decision": "tuned", "params": params, "variants": variants, "original": variants[0], "best": best}


def test_wrong_variants_come_with_argument_index_values_and_count(fake_gpu):
    fake_gpu.tune(twice("out[i] = 2 * in[i] + (MODE == 1 && i >= 990); if (MODE == 2 && i == 5) in[i] = 0;", "1..4"))
    text = explained(fake_gpu, "twice")
    assert "MODE=3 wins. It takes 302.0 us, which is 3.0x as fast as the original (MODE=0, 902.0 us)." in text
    assert "MODE=1 gave a wrong result: out[990] is 1983, not 1982; 10 of 1000 elements differ." in text
    assert "MODE=2 gave a wrong result: changes in[5], " in text and "is 0, not 6; 1 of 1000 elements differ." in text
    assert "no counters to tell what limits the winner: GPUTUNE_COUNTERS is off." in text
    fake_gpu.tune(GPUTUNE_MODE="off")
    assert explained(fake_gpu).endswith("This was not tuned: GPUTUNE_MODE is off.")
    assert "it has twice" in fake_gpu.call("gputune", "explain", "thrice", status=1).stderr


def test_params_are_ranked_and_edges_named(project):
    params = {"TILE": [8, 16, 32], "STEP": [3, 5, 7], "IDLE": [1, 2, 3], "FLAG": [0, 1], "TYPE": ["a", "b"]}

    def time_us(TILE, STEP, IDLE, FLAG, TYPE):
        return 3200 / TILE * (1 + 0.1 * STEP) * (1 + abs(IDLE - 2) / 100) * (2 - FLAG) * (1.1 if TYPE == "a" else 1)

    text = explained_entry(project, space(params, time_us))
    assert "to its worst: TILE (4.0x), FLAG (2.0x), STEP (1.31x) and TYPE (1.10x). IDLE made under 5%" in text
    assert "TILE=32 and STEP=3 lie at the edge of their ranges. If the code allows it, try TILE=64 and STEP=1." in text


@pytest.mark.parametrize("values, beyond", [([0, 1, 2], 3), ([1, 4, 16], 64), ([32, 64, 96], 128), ([128, 256], 512)])
def test_suggested_value_goes_on_as_the_list_does(project, values, beyond):
    assert f"try N={beyond}." in explained_entry(project, space({"N": values}, lambda N: 1000 / (1 + N)))


def test_params_that_only_vary_together_are_still_judged(project):
    entry = space({"X": [1, 2, 4], "Y": [1, 2, 4]}, lambda X, Y: 10 + abs(X - 2) * 5, lambda X, Y: X * Y == 4)
    assert "Y (2.0x along with others). No best value lies at the edge" in explained_entry(project, entry)


def test_limits_peaks_savings_and_advice(project):
    entry = space({"N": [1, 2]}, lambda N: 100 / N)
    entry["original"]["counters"] = {DRAM: 45, ISSUE: 91, INSTRUCTIONS: 1000}
    entry["best"]["counters"] = {DRAM: 90, ISSUE: 30, INSTRUCTIONS: 200}
    entry["best"]["counters"]["dram__bytes.sum.peak_sustained_elapsed.per_second"] = 2e12
    text = explained_entry(project, entry)
    assert "The original is limited by arithmetic: instruction issue, at 91% of the device's peak." in text
    assert "The winner is limited by DRAM bandwidth, at 90% of the device's peak (1.8 TB/s of 2 TB/s)." in text
    assert "it needs 20% of the instructions" in text and "little more to give" in text and "fewer bytes" in text


@pytest.mark.parametrize(
    "launch, cause, advice",
    [
        ({"blocks": 100}, "the grid has only 100 blocks for 132", "more blocks"),
        ({"shared_bytes": 100000}, "each block takes 100 kB of shared memory", "less shared memory"),
        ({"registers": 255}, "each thread takes 255 registers", "fewer registers"),
        ({"threads_per_block": 32}, "a block has only 32 threads", "larger blocks"),
    ],
)
def test_low_occupancy_is_traced_to_its_cause(project, launch, cause, advice):
    launch = {"blocks": 10**5, "threads_per_block": 256, "registers": 32, "shared_bytes": 0} | launch
    entry = space({"N": [1]}, lambda N: 100) | {"multiprocessors": H100}
    entry["best"]["counters"] = {DRAM: 9, ISSUE: 5, OCCUPANCY: 12} | {f"static.{key}": launch[key] for key in launch}
    text = explained_entry(project, entry)
    assert f"low occupancy: it has 12% of the warps that could be resident, as {cause}" in text and advice in text


def test_log_with_any_field_missing_or_odd_is_explained(fake_gpu):
    site, chance = fake_gpu.tune(twice(), GPUTUNE_COUNTERS="auto")[1], random.Random(1)

    def spoil(value):
        if chance.random() < 0.08:
            return chance.choice([None, 0, -1, 1e308, "", "x" * 999, [], {}, True])
        if isinstance(value, dict):
            return {key: spoil(each) for key, each in value.items()}
        return [spoil(each) for each in value] if isinstance(value, list) else value

    sites = [spoil(site) for _ in range(300)]
    fake_gpu.write("odd.json", json.dumps({"format": 1, "sites": sites}))
    assert explained(fake_gpu, "--run", "odd.json").count(" wins. ") > 200
    assert fake_gpu.call("gputune", "log", "--compare", "odd.json", "odd.json").stdout.count("\n  winner") > 200


def test_log_has_the_sites_lines_without_comments(fake_gpu):
    source = twice(prepare="int blocks = /* é */ (n + 63) / 64 + MODE; // secret\n    int other = 1;")
    launch = '<<<blocks, 64>>>( /* private */\n\tsizeof "é??\\"" ? in : '
    source = source.replace("<<<(n + 63) / 64, 64>>>(", launch)
    lines = fake_gpu.tune(b"\xef\xbb\xbf" + source.replace("\n", "\r\n").encode())[1]["source"]
    assert [(line["file"], line["line"], line["text"]) for line in lines] == [
        ("app.cu", 2, "#define MODE 0"),
        ("app.cu", 19, "    int blocks = (n + 63) / 64 + MODE;"),
        ("app.cu", 21, "#pragma gputune param(MODE: 1..3) scratch(ran)"),
        ("app.cu", 22, "    twice<<<blocks, 64>>>("),
        ("app.cu", 23, '\tsizeof "é??\\"" ? in : in, out, ran, n);'),
    ]
