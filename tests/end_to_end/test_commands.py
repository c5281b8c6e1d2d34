"""gputune log and gputune tune."""

import gzip
import json

import pytest
from project import twice

SPACE = """\
TILE,TYPE,time_ms,status,counter:dram__bytes_read.sum
8,float,4.0,ok,2000000
8,float4,,compile_failed,
16,float,2.0,ok,1000000
16,float4,,runtime_failed,
32,float4,1.0,ok,500000
"""


def replay(project, *options, content=SPACE, name="blur_h100_4096.csv", status=0):
    project.write(name, content)
    return project.call("gputune", "tune", "--replay", name, *options, status=status, GPUTUNE_COUNTERS="auto")


def replayed_site(project, *options, **how):
    return json.loads(replay(project, *options, **how).stdout)["sites"][0]


def test_log_leads_with_winner_gain_and_cost(fake_gpu):
    body = "out[i] = 2 * in[i] + (MODE == 1 || MODE == 2);"
    fake_gpu.tune(twice(body, "1..6", "require(MODE * n < 5000)"))
    lines = fake_gpu.call("gputune", "log").stdout.splitlines()
    assert lines[2:6] == [
        "twice (app.cu:21) on Fake GPU 1",
        "  shape      grid 16, block 64, n=1000",
        "  winner     MODE=3: 302.0 us",
        "  gain       2.99x as fast as the original (MODE=0: 902.0 us)",
    ]
    assert lines[6].startswith("  cost       ") and "4 trials, 1 CPU comparison" in lines[6]
    assert lines[lines.index("       time    speed  variant") + 1 :] == [
        "   302.0 us    2.99x  MODE=3  (the winner)",
        "   402.0 us    2.24x  MODE=4",
        "",
        "  No counters: GPUTUNE_COUNTERS is off",
        "",
        "  Left out (the program uses no result of these):",
        "  2 variants gave a wrong result",
        "    out[0] is 3, not 2; 1000 of 1000 elements differ",
        "      MODE=1",
        "      MODE=2",
        "  2 variants cannot run",
        "    requires MODE * n < 5000",
        "      MODE=5",
        "      MODE=6",
    ]
    assert max(map(len, lines)) <= 80


def test_log_says_what_is_wrong_with_its_input(project):
    assert "there is no log" in project.call("gputune", "log", status=1).stderr
    for content, message in [
        ('{"format": 1,\n "sites": [}', "bad.json:2:12"),
        ("[]", "not a log"),
        ('{"format": 2}', "newer"),
    ]:
        project.write("bad.json", content)
        assert message in project.call("gputune", "log", "bad.json", status=1).stderr


def test_log_survives_odd_entries_and_prints_no_control_characters(project):
    sites = [7, {}, {"name": "a\x1b[2Jb", "variants": [None, {"status": "ok", "time_us": 1}], "best": 3}]
    project.write("odd.json", json.dumps({"format": 1, "sites": sites}))
    assert "a?[2Jb" in project.call("gputune", "log", "odd.json").stdout


@pytest.mark.parametrize(
    "words", [[], ["lgo"], ["log", "--jsno"], ["tune"], ["tune", "--replay"], ["tune", "--seed", "-1"]]
)
def test_wrong_usage_points_to_the_way(project, words):
    done = project.call("gputune", *words, status=2)
    assert not done.stdout and ("--help" in done.stderr or "takes a" in done.stderr)


def test_replay_finds_the_best_and_leaves_a_log(project):
    printed = json.loads(replay(project).stdout)
    (site,) = printed["sites"]
    assert (site["name"], site["device"], site["trials_run"]) == ("blur", "h100", 5)
    assert site["best"] == {
        "config": {"TILE": 32, "TYPE": "float4"},
        "time_us": 1000,
        "counters": {"dram__bytes_read.sum": 5e5},
    }
    assert [variant["status"] for variant in site["variants"]] == ["ok", "compile_error", "ok", "crashed", "ok"]
    assert project.log() == printed and "replay" in printed["notes"][0]


def test_replay_options(project):
    assert replayed_site(project, "--original", "TILE=16")["original"]["time_us"] == 2000
    assert "no row" in replay(project, "--original", "TILE=1", status=1).stderr
    rows = "X,time_ms,status\n" + "".join(f"{x},{1 + x},ok\n" for x in range(200))
    runs = [replayed_site(project, "--seed", seed, "--max-trials", "10", content=rows) for seed in "112"]
    assert runs[0]["variants"] == runs[1]["variants"] != runs[2]["variants"]
    assert (runs[0]["trials_run"], runs[0]["complete"]) == (10, False)


def test_replay_reads_files_as_people_save_them(project):
    saved = b"\xef\xbb\xbf" + SPACE.replace(",", ", ").replace("\n", "\r\n\r\n").encode()
    clean = replayed_site(project)["variants"]
    assert replayed_site(project, content=saved)["variants"] == clean
    for separator in ";\t":
        sheet = (SPACE.replace("16,", "16.0,").replace("status", "Status") + ",,,,\n").replace(",", separator)
        assert replayed_site(project, content=sheet)["variants"] == clean
    assert replayed_site(project, content=gzip.compress(saved), name="my spaces/blur.csv.gz")["variants"] == clean


@pytest.mark.parametrize(
    "content, message",
    [
        (
            SPACE.replace("2.0", "fast"),
            ":4:10: error: expected a time in milliseconds, above zero\n16,float,fast,ok,1000000\n         ^\n",
        ),
        (SPACE.replace("runtime_failed", "broken"), ":5:12: error: expected ok, "),
        (SPACE + "64,float\n", ":7:4: error: expected 5 fields, not 2"),
        ("a,b\n1,2\n", ":1:1: error: expected the params' names"),
        ("", "the file is empty"),
        (SPACE + "8,float,3.0,ok,\n", ":7:1: error: these values are on line 2 already"),
        (SPACE.replace("32", "9" * 20), ":6:1: error: this number needs more than 64 bits"),
        (gzip.compress(SPACE.encode())[:-6], "damaged or cut short"),
    ],
    ids=range(8),
)
def test_replay_refuses_a_bad_file(project, content, message):
    assert message in replay(project, content=content, status=1).stderr
