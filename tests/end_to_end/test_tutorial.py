"""Follows docs/tutorial.md: each listing is saved, each command is run, and it must print what the page shows."""

import re

from project import ROOT

# What differs from one GPU to another, with what stands for it.
VARYING = [
    (r" on .*, whose peak is \d+", " on a GPU"),
    (r" +[\d.]+ [um]s +[\d.]+ GB/s +[\d.]+%", " a speed"),
    (r"(?m)^(  tuning .* ok) (X=\d+ Y=\d+: .* times as fast|fastest as written)$", r"\1"),
]


def steady(text):
    for pattern, replacement in VARYING:
        text = re.sub(pattern, replacement, text)
    return text


def check_command(project, command, shown):
    done = project.call("sh", "-c", command, status=int("error:" in shown or "FAILED" in shown))
    pattern = "(?:.*\n)+".join(re.escape(part) for part in steady(shown).split("...\n"))
    assert re.fullmatch(pattern, steady(done.stdout + done.stderr)), f"$ {command}\n{done.stdout}{done.stderr}"


def test_tutorial_does_what_it_shows(gpu):
    page = (ROOT / "docs/tutorial.md").read_text()
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```$", page, re.MULTILINE | re.DOTALL):
        if language == "cuda":
            gpu.write("transpose.cu", block)
            continue
        for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            check_command(gpu, *step.split("\n", 1))
    assert all((gpu.folder / name).stat().st_size for name in ("results.xml", "transpose.html", "host"))
    (site,) = gpu.log()["sites"]
    assert site["decision"] == "cached", "the program that was kept finds what gputune run decided"
