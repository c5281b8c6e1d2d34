"""gputune export, and what reads its files: gputune tune --replay, spreadsheets, Kernel Tuner and compilers."""

import csv
import io
import json
import random
import re
import subprocess

import pytest
from project import ROOT, twice

FORMATS = ["--csv", "--t4", "--kernel-tuner", "--defines"]
FAILURES = ["wrong", "crashed", "timeout", "infeasible", "compile_error", "duplicate", "skipped"]
PYTHON = ROOT / ".venv/bin/python"


def variant(config, time_us=None, status="ok", detail="", counters=None):
    return {"config": config, "time_us": time_us, "counters": counters or {}, "status": status, "detail": detail}


def measured(source):
    return {field: source[field] for field in ("config", "time_us", "counters")}


def entry(variants, original, best, name="blur", **fields):
    place = {"name": name, "file": "app.cu", "line": 7, "device": "GPU", "shape": "grid 4x2, block 32x8, n=100"}
    results = {"original": measured(original), "best": measured(best), "variants": variants}
    return place | {"decision": "tuned"} | results | fields


def every_status():
    """The original is no point of this space, and 8,float4 wins."""
    variants = [
        variant({"TILE": 8, "TYPE": "float"}, 1234.0, counters={"dram__bytes_read.sum": 2e15, "static.registers": 40}),
        variant({"TILE": 8, "TYPE": "float4"}, 0.0125, counters={"lts__t_sector_hit_rate.pct": 12.345}),
        *(variant({"TILE": -tile, "TYPE": "float"}, None, status, "a, b") for tile, status in enumerate(FAILURES)),
    ]
    original = variant({"TILE": None, "TYPE": "double"}, 2000.5, counters={"dram__bytes_read.sum": 5.0})
    return entry(variants, original, variants[1], tried_at_s=[86400.25, None])


def winning(name, best, original=None, **fields):
    winner = variant(best, 10.0)
    return entry([winner], variant(original or dict.fromkeys(best, 1), 20.0), winner, name, **fields)


def export(project, sites, *words, status=0):
    project.write("run.json", json.dumps({"format": 1, "sites": sites}))
    return project.call("gputune", "export", "--run", "run.json", *words, status=status)


def call_replay(project, content, *words, status=0):
    project.write("space.csv", content)
    settings = {"GPUTUNE_COUNTERS": "auto", "GPUTUNE_SEARCH": "exhaustive"}
    return project.call("gputune", "tune", "--replay", "space.csv", *words, status=status, **settings)


def replay(project, content, *words):
    return json.loads(call_replay(project, content, *words).stdout)["sites"][0]


def results(site):
    return site["original"], site["best"], {json.dumps(each["config"]): each for each in site["variants"]}


def cells(text, **dialect):
    return list(csv.reader(io.StringIO(text), **dialect))


def saved_again(text, separator=",", mark=".", digits="{:.15g}", quoting=csv.QUOTE_MINIMAL, spare=0, end="\r\n"):
    """As LibreOffice Calc and its like do. `spare` empty cells end each row; below zero, none does."""
    saved = io.StringIO()
    writer = csv.writer(saved, delimiter=separator, quoting=quoting, lineterminator=end)
    for row in cells(text):
        row = [digits.format(float(x)).replace(".", mark) if re.fullmatch(r"-?\d+(\.\d+)?", x) else x for x in row]
        while spare < 0 and not row[-1]:
            row.pop()
        writer.writerow(row + [""] * spare)
    return saved.getvalue()


def defines(project, sites, *words):
    """Returns the text, and the macros that a compiler finds in it."""
    text = export(project, sites, "--defines", *words).stdout
    project.write("winners.h", text)
    project.write("empty.h", "")
    command = ["g++", "-x", "c++", "-trigraphs", "-Wall", "-Werror"]
    found, built_in = (project.call(*command, "-E", "-dM", name).stdout for name in ("winners.h", "empty.h"))
    assert not project.call(*command, "-E", "-P", "winners.h").stdout.strip()
    return text, dict(line.split(" ", 2)[1:] for line in set(found.splitlines()) - set(built_in.splitlines()))


@pytest.fixture
def kernel_tuner(project):
    """Runs a script that may use Kernel Tuner, and returns the JSON that it printed last."""
    probe = "import importlib.util as u; assert u.find_spec('kernel_tuner')"
    if not PYTHON.exists() or subprocess.run([PYTHON, "-c", probe], capture_output=True, check=False).returncode:
        pytest.skip("needs Kernel Tuner: .venv/bin/pip install kernel-tuner==1.4.0")
    return lambda script: json.loads(project.call(PYTHON, "-c", script).stdout.splitlines()[-1])


def test_a_run_is_replayed_as_it_was_and_its_winner_can_be_kept(fake_gpu):
    source = twice("out[i] = 2 * in[i] + (MODE == 1);", "1..6", "require(MODE * n < 5000)")
    _, site = fake_gpu.tune(source, GPUTUNE_COUNTERS="auto")
    assert site["best"]["counters"]
    assert results(replay(fake_gpu, fake_gpu.call("gputune", "export", "--csv").stdout)) == results(site)
    fake_gpu.call("gputune", "export", "--defines", "twice", "--run", "2", "-o", "winners.h")
    fake_gpu.build(re.sub("#pragma gputune.*", "", source.replace("#define MODE 0", '#include "winners.h"')))
    assert fake_gpu.call("./app").stdout == "2\n"


def test_csv_has_each_variant_and_the_original(project):
    assert export(project, [every_status()], "--csv").stdout.splitlines()[:7] == [
        "TILE,TYPE,time_ms,status,role,detail,counter:dram__bytes_read.sum,counter:static.registers,"
        "counter:lts__t_sector_hit_rate.pct",
        ",double,2.0005,ok,baseline,,5,,",
        "8,float,1.2340,ok,,,2000000000000000,40,",
        "8,float4,0.0000125,ok,winner,,,,12.3450",
        '0,float,,wrong,,"a, b",,,',
        '-1,float,,runtime_failed,,"a, b",,,',
        '-2,float,,timeout,,"a, b",,,',
    ]


def random_site(generator):
    def text():
        return "".join(generator.choices([*"=+-@';,\" a1.é", "TRUE"], k=generator.randrange(6))).strip()

    def number():
        return float(f"{generator.uniform(1, 10):.{generator.randrange(12)}f}e{generator.randrange(-9, 18)}")

    names = generator.sample(["TILE", "status", "Time_MS", "role", "detail", "param:x", "=b"], generator.randint(1, 3))
    values = [-(2**63), -4, 0, 16, 1024, 2**53 + 1, "float4", "unsigned int", "ns::t", "TRUE", "e5", "inf", "@a"]
    configs = {tuple(generator.choices(values, k=len(names))): None for _ in range(generator.randint(2, 30))}
    variants = [variant(dict(zip(names, config)), None, generator.choice(FAILURES), text()) for config in configs]
    working = generator.sample(variants, generator.randint(2, len(variants))) if len(variants) > 1 else variants
    outsider = variant({name: generator.choice([None, 7, 16, "half"]) for name in names})
    for each in [*working, outsider]:
        counters = {
            name: generator.choice([1, -1]) * number() for name in generator.sample("abc", generator.randrange(4))
        }
        time_us = round(generator.uniform(1, 5000), generator.randrange(5))
        each |= {"status": "ok", "detail": "", "time_us": time_us, "counters": counters}
    original = generator.choice([working[0], outsider])
    original["detail"] = "the same as the original"
    return entry(variants, original, generator.choice([original, *working]))


@pytest.mark.parametrize("seed", range(4))
def test_any_entry_survives_a_spreadsheet_and_a_replay(project, seed):
    generator = random.Random(seed)
    for _ in range(20):
        site = random_site(generator)
        text = export(project, [site], "--csv").stdout
        for cell in (cell for row in cells(text) for cell in row):
            assert re.fullmatch(r"-[\d.]+", cell) or not re.search(r'(^|;)\s*[-=+@"]', cell)
        separator, mark = generator.choice([",.", ";.", ";,", "\t."])
        saved = saved_again(
            text,
            separator,
            mark,
            digits=generator.choice(["{:.15g}", "{:.14E}"]),
            quoting=generator.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
            spare=generator.choice([-1, 0, 3]),
            end=generator.choice(["\n", "\r\n", "\r"]),
        )
        assert results(replay(project, text)) == results(replay(project, saved)) == results(site), saved


def test_replay_reads_what_people_add_to_a_sheet(project):
    text = export(project, [every_status()], "--csv").stdout
    header, *rows = text.splitlines()
    noted = [header + ",notes", rows[0] + ',"two\r\n\r\nlines, ""quoted"""', *rows[1:]]
    numbered = ["," + header, *(f"{number},{row}" for number, row in enumerate(rows))]
    for content in [
        saved_again(text, ",", ","),
        'sep=,\n"Results, May",,\n\n' + text,
        "\n".join(noted),
        "\n".join(numbered),
        text.replace(",ok,", ",\u00a0OK ,"),
    ]:
        assert results(replay(project, content)) == results(every_status())


@pytest.mark.parametrize(
    "rows, message",
    [
        ('1,"1,234",ok\n2,0.5,ok', ":2:1: error: 1,234 may be a fraction or thousands"),
        ('1,"1,234",ok', ":2:1: error: 1,234 may be a fraction or thousands"),
        ('1,"0,5",ok\n2,1.234,ok', ":3:1: error: 1.234 may be a fraction or thousands"),
        ('"1,048,576",1,ok', ":2:1: error: expected all of this number's digits"),
        ("9.00719925474099E+015,1,ok", ":2:1: error: expected all of this number's digits"),
        ('1,1,"ok\n2,1,ok', ":2:5: error: this quote is never closed"),
        ("1,1,ok,winner\n2,1,ok,winner", ":3:8: error: line 2 has this role already"),
        (",1,ok,original", ":2:1: error: expected a value"),
        ("1\0,1,ok", "not UTF-8"),
    ],
    ids=range(9),
)
def test_replay_does_not_guess(project, rows, message):
    assert message in call_replay(project, "X,time_ms,status,role\n" + rows, status=1).stderr


def test_the_recorded_winner_stands_only_against_its_own_original(project):
    text = "X,time_ms,status,role\n1,3,ok,original\n2,2,ok,winner\n3,1,ok,\n4,5,ok,\n"
    log = json.loads(call_replay(project, text).stdout)
    assert log["sites"][0]["best"]["config"] == {"X": 2} and "it would be X=3" in log["notes"][1]
    assert replay(project, text, "--original", "X=4")["best"]["config"] == {"X": 3}
    assert replay(project, text.replace("winner", ""))["best"]["config"] == {"X": 3}


def test_t4_has_only_what_was_measured(project):
    done = export(project, [every_status()], "--t4")
    document = json.loads(done.stdout)
    first, *others = document["results"]
    assert first == {
        "configuration": {"TILE": 8, "TYPE": "float"},
        "times": {"runtimes": [1.234]},
        "invalidity": "correct",
        "correctness": 1,
        "measurements": [
            {"name": "time", "value": 1.234, "unit": "ms"},
            {"name": "dram__bytes_read.sum", "value": 2e15, "unit": ""},
            {"name": "static.registers", "value": 40, "unit": ""},
        ],
        "objectives": ["time"],
        "timestamp": "1970-01-02 00:00:00.250000+00:00",
    }
    assert [(each["invalidity"], each["correctness"], each["times"], each["measurements"]) for each in others[1:]] == [
        (word, 0, {}, []) for word in ("correctness", "runtime", "timeout", "constraints", "compile")
    ]
    assert document["metadata"]["gputune"]["original"]["time_us"] == 2000.5 and "left out 2 variants" in done.stderr


def test_t4_follows_its_schema(project, kernel_tuner):
    export(project, [every_status()], "--t4", "-o", "t4.json")
    script = """
import json, jsonschema
from kernel_tuner.file_utils import output_file_schema
version, schema = output_file_schema("results")
jsonschema.validate(json.load(open("t4.json")), schema)
print(json.dumps(version))
"""
    assert kernel_tuner(script) == json.loads((project.folder / "t4.json").read_text())["schema_version"]


def test_kernel_tuner_simulates_and_resumes(project, kernel_tuner):
    export(project, [every_status()], "--kernel-tuner", "-o", "cache.json")
    script = """
import json
from types import SimpleNamespace as Fields
from kernel_tuner import tune_kernel, util
from kernel_tuner.interface import tune_cache

best = tune_cache("cache.json")[1]["best_config"]
params = {"TILE": [8, 0, -1, -2, -3, -4], "TYPE": ["float"]}
tried, _ = tune_kernel("blur", "", (128, 16), [], params, lang="CUDA", cache="cache.json", simulation_mode=True)
for tile in (64, 128):
    runner = Fields(simulation_mode=False, get_device_info=lambda: Fields(name="GPU"))
    kernel = Fields(kernel_name="blur", problem_size=(128, 16))
    cache = util.process_cache("cache.json", kernel, Fields(tune_params=params, simulation_mode=False), runner)
    util.store_cache(f"{tile},float", {"TILE": tile, "TYPE": "float", "time": 1.0}, "cache.json", cache)
    util.close_cache("cache.json")
print(json.dumps([best["TYPE"], [str(each.get("__error__", each["time"])) for each in tried]]))
"""
    best, outcomes = kernel_tuner(script)
    assert best == "float4"
    assert sorted(outcomes) == ["1.234", "CompilationFailedConfig", "InvalidConfig", *["RuntimeFailedConfig"] * 3]
    keys = list(json.loads((project.folder / "cache.json").read_text())["cache"])
    assert keys[:2] + keys[-3:] == ["8,float", "8,float4", "-4,float", "64,float", "128,float"]


def test_the_cache_keeps_its_own_keys_and_the_declared_values(project):
    site = winning("blur", {"time": 2, "time_": 3}, params={"time": [4, 2, 1], "time_": [3]})
    done = export(project, [site], "--kernel-tuner", "--problem-size", "640,480")
    cache = json.loads(done.stdout)
    assert cache["tune_params"] == {"time__": [4, 2, 1], "time_": [3]} and "'time__'" in done.stderr
    assert cache["cache"] == {"2,3": {"time__": 2, "time_": 3, "time": 0.01, "times": [0.01]}}
    assert cache["problem_size"] == [640, 480] and done.stdout.endswith("}\n}")
    assert "misread" in export(project, [winning("blur", {"A": "InvalidConfig"})], "--kernel-tuner", status=1).stderr


def test_a_table_is_of_one_entry(project):
    untuned = {"name": "idle", "decision": "original", "reason": "no memory", "variants": []}
    sites = [untuned, winning("blur", {"A": 2}), winning("blur", {"A": 3}), winning("sum", {"A": 4})]
    kept = project.write("kept.csv", "before")
    listed = export(project, sites, "--csv", "-o", "kept.csv", status=1).stderr.splitlines()[1:]
    assert [line.split()[0] for line in listed] == ["blur/1", "blur/2", "sum"] and kept.read_text() == "before"
    assert "sum" not in export(project, sites, "--t4", "blur", status=1).stderr
    assert "\n3,0.01,ok" in export(project, sites, "--csv", "blur/2").stdout
    assert "\n2,0.01,ok" in export(project, sites[:2], "--csv").stdout
    assert "no memory" in export(project, sites, "--csv", "idle", status=1).stderr


def test_defines_keep_names_on_which_all_agree(project):
    sites = [
        winning("blur", {"TILE": 32, "ROWS": 4, "TYPE": "unsigned int"}),
        winning("blur", {"TILE": 32, "ROWS": 8, "TYPE": "unsigned int"}),
        winning("ns::sum<2>", {"TILE": -64, "blur_TILE": 5}),
    ]
    assert defines(project, sites)[1] == {
        "blur_TILE_2": "32",
        "blur_1_ROWS": "4",
        "blur_2_ROWS": "8",
        "TYPE": "unsigned int",
        "ns__sum_2__TILE": "-64",
        "blur_TILE": "5",
    }
    text, macros = defines(project, sites, "blur/2")
    assert macros == {"TILE": "32", "ROWS": "8", "TYPE": "unsigned int"} and "blur/1 runs with ROWS=4" in text


def test_defines_of_originals_and_of_names_that_gputune_made_up(project):
    original = variant({"KEPT": 16, "NEW": None}, 5.0)
    block = {"block_x": 256, "block_y": 1, "block_z": 1, "unroll": 4}
    sites = [
        entry([], original, original, "stays"),
        entry([], variant({"OWN": 1}), variant({"OWN": 1}), "idle", decision="original", reason="no memory"),
        winning("saxpy", block, block | {"block_x": 32, "unroll": None}),
        winning("own", {"block_x": 64, "unroll": 2}),
    ]
    text, macros = defines(project, sites)
    own = {"KEPT": "16", "block_x": "64", "unroll": "2"}
    assert macros == own | {f"saxpy_{name}": str(value) for name, value in block.items()}
    assert all(part in text for part in ("NEW stays as written", "Not tuned: no memory", "'#pragma unroll 4'"))
    assert "nothing was tuned" in export(project, sites, "--defines", "idle", status=1).stderr


@pytest.mark.parametrize("text", ["a\n#error", "a\r#error", "a\\", "a\\ ", "a???/", "*/ int a; /*", '_Pragma("a")'])
def test_no_text_becomes_code(project, text):
    site = winning(text, {"A": 2}, file=text, device=text, shape=text)
    assert sorted(defines(project, [site, winning("b", {"A": 3})])[1].values()) == ["2", "3"]
    for config in ({text: 2}, {"A": text}):
        assert not export(project, [winning("b", config)], "--defines", status=1).stdout


def test_odd_logs_get_an_answer(project):
    def spoil(value):
        if generator.random() < 0.04:
            return generator.choice([None, True, -1, 1e308, 5e-324, "", "x" * 500, [], {}, [{}], {"": None}])
        if isinstance(value, dict):
            return {key: spoil(each) for key, each in value.items() if generator.random() > 0.02}
        return [spoil(each) for each in value] if isinstance(value, list) else value

    generator = random.Random(1)
    for _ in range(60):
        site = spoil(winning("blur", {"A": 2, "B": "b"}, params={"A": [1, 2], "B": ["b"]}, tried_at_s=[1.5]))
        for option in FORMATS:
            done = export(project, [site], option, status=None)
            assert (done.returncode, bool(done.stdout), "error: " in done.stderr) in [
                (0, True, False),
                (1, False, True),
            ]


@pytest.mark.parametrize(
    "words",
    [[], ["--csv", "--t4"], ["--csv", "a", "b"], ["--csv", "-o"], ["--csv", "--problem-size=1"], ["--problem-size=0"]],
)
def test_wrong_usage(project, words):
    assert re.search("--help|takes a", project.call("gputune", "export", *words, status=2).stderr)


def test_help(project):
    text = project.call("gputune", "export", "--help").stdout
    assert "\nexample: " in text and max(map(len, text.splitlines())) <= 80
