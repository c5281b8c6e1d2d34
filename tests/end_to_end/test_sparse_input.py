"""The sparse command without a GPU: Matrix Market files, the generators, and its arguments."""

import gzip
import json
import random
from collections import defaultdict

import pytest

GENERAL = "%%MatrixMarket matrix coordinate real general\n"
CLEAN = GENERAL + "% a comment\n3 4 4\n1 1 1.5\n3 4 -2e1\n2 2 0\n3 1 7\n"
CLEAN_ENTRIES = {(0, 0): 1.5, (1, 1): 0, (2, 0): 7, (2, 3): -20}


def info(project, *words):
    return json.loads(project.call("sparse", "info", *words).stdout)


def entries_of(project, *words):
    project.call("sparse", "write", *words, "out.mtx")
    lines = [line.split() for line in (project.folder / "out.mtx").read_text().splitlines()[2:]]
    entries = {(int(row) - 1, int(column) - 1): float(value) for row, column, value in lines}
    assert list(entries) == sorted(entries) and len(entries) == len(lines)
    return entries


def test_info_gives_the_size_and_the_weighted_sum(sparse_host):
    sparse_host.write("a.mtx", CLEAN)
    sizes = {"rows": 3, "columns": 4, "nonzeros": 4, "shortest_row": 1, "longest_row": 2}
    assert info(sparse_host, "a.mtx") == sizes | {"weighted_sum": 1.5 + 3 * 7 + 3 * 4 * -20}


SAVED = {
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "cr": CLEAN.replace("\n", "\r").encode(),
    "bom": b"\xef\xbb\xbf" + CLEAN.encode(),
    "tabs": CLEAN.replace(" ", " \t").replace("\n", "\t\n  ").encode(),
    "blank lines": ("\n" + CLEAN.replace("\n", "\n\n \n")).encode(),
    "upper case": CLEAN.upper().encode(),
    "lower case": CLEAN.lower().encode(),
    "latin-1": CLEAN.replace("a comment", "Gr\xfc\xdfe").encode("latin-1"),
    "long comment": CLEAN.replace("a comment", "x" * 100000).encode(),
    "late comments": CLEAN.replace("2 2 0\n", "% here\n2 2 0\n").encode() + b"% the end",
    "no last line end": CLEAN.rstrip().encode(),
    "fortran": CLEAN.replace("-2e1", "-.2D+02").replace("3 1 7", "+3 01 +7.").encode(),
    "gzip": gzip.compress(CLEAN.encode()),
    "gzip in two members": gzip.compress(CLEAN[:60].encode()) + gzip.compress(CLEAN[60:].encode()),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_file_as_people_save_it(sparse_host, content):
    sparse_host.write("my matrices/a b.txt", content)
    assert entries_of(sparse_host, "my matrices/a b.txt") == CLEAN_ENTRIES


def random_file(chance):
    """Returns a file of a random variety, and the entries that it stands for."""
    layout = chance.choice(["coordinate", "array"])
    field = chance.choice(["real", "integer", "double"] + ["pattern"] * (layout == "coordinate"))
    symmetry = chance.choice(["general", "symmetric", "skew-symmetric", "hermitian"])
    rows = chance.randrange(7)
    columns = chance.randrange(7) if symmetry == "general" else rows
    least_depth = {"general": -columns, "skew-symmetric": 1}.get(symmetry, 0)
    places = [(row, column) for column in range(columns) for row in range(rows) if row - column >= least_depth]
    if layout == "coordinate":
        places = chance.choices(places, k=chance.randrange(12)) if places else []
    lines, entries = [], defaultdict(float)
    for row, column in places:
        value = {"pattern": 1, "integer": chance.randint(-9, 9)}.get(field, chance.randint(-99, 99) / 8)
        lines.append(f"{row + 1} {column + 1} " * (layout == "coordinate") + str(value) * (field != "pattern"))
        entries[row, column] += value
        if symmetry != "general" and row != column:
            entries[column, row] += -value if symmetry == "skew-symmetric" else value
    sizes = f"{rows} {columns}" + f" {len(places)}" * (layout == "coordinate")
    return "\n".join([f"%%MatrixMarket matrix {layout} {field} {symmetry}", sizes, *lines, ""]), entries


def test_every_variety_reads_as_its_entries(sparse_host):
    chance = random.Random(1)
    for _ in range(80):
        text, entries = random_file(chance)
        sparse_host.write("a.mtx", text)
        assert entries_of(sparse_host, "a.mtx") == entries, text


DAMAGED = [
    ("", "1:1", "expected a Matrix Market file"),
    ("3 3 1\n1 1 1\n", "1:1", "expected a Matrix Market file"),
    (b"\x00\x1b[2J\xff\n", "1:1", "expected a Matrix Market file"),
    ("%%MatrixMarket vector array real general\n", "1:16", "expected 'matrix'"),
    ("%%MatrixMarket matrix coordinate complex general\n1 1 1\n1 1 1 0\n", "1:34", "complex values are not supported"),
    ("%%MatrixMarket matrix array pattern general\n", "1:29", "an array cannot be a pattern"),
    ("%%MatrixMarket matrix coordinate real\n", "1:38", "expected 'general'"),
    ("%%MatrixMarket matrix array real symmetric\n2 3\n", "2:3", "must be square"),
    ("%%MatrixMarket matrix array real general\n100000 100000\n", "2:8", "at most 1500000000 entries"),
    ("%%MatrixMarket matrix coordinate real skew-symmetric\n2 2 1\n1 1 3\n", "3:5", "only zeros on its diagonal"),
    (GENERAL + "% only this\n", "3:1", "ends before the matrix's size"),
    (GENERAL + "3 3\n", "2:4", "expected the number of entries"),
    (GENERAL + "-3 3 1\n", "2:1", "the number of rows must be from 0 to 500000000"),
    (GENERAL + "3 3 99999999999999999999999\n", "2:5", "the number of entries must be from"),
    (GENERAL + "3 3 1400000000\n1 1 1\n", "4:1", "ends after 1 of its 1400000000 entries"),
    (GENERAL + "3 3 1\n0 1 1\n", "3:1", "the row must be from 1 to 3"),
    (GENERAL + "3 3 1\r\n\r\n1\t4 1\r\n", "4:3", "the column must be from 1 to 3"),
    (GENERAL + "3 3 1\n1.5 1 1\n", "3:1", "expected the row, as a whole number"),
    (GENERAL + "3 3 1\n1 1\n", "3:4", "expected a number"),
    (GENERAL + "3 3 1\n1 1 1,5\n", "3:5", "expected a number"),
    (GENERAL + "3 3 1\n1 1 1\x005\n", "3:5", "expected a number"),
    (GENERAL + "3 3 1\n1 1 1e999\n", "3:5", "too large for a double"),
    (GENERAL + "3 3 1\n1 1 1 2\n", "3:7", "expected the end of the line"),
    (GENERAL + "3 3 1\n1 1 1\n2 2 2\n", "4:1", "one more than the file's 1 entries"),
    (GENERAL + "3 3 1\n1 1 " + "1" * 5000 + "\n", "3:1", "longer than 4096 bytes"),
    (gzip.compress(CLEAN.encode())[:-5], "8:1", "the gzip stream is cut short"),
]


@pytest.mark.parametrize("content, place, cause", DAMAGED, ids=[f"{index}" for index in range(len(DAMAGED))])
def test_damaged_file_gets_its_place(sparse_host, content, place, cause):
    sparse_host.write("a.mtx", content)
    done = sparse_host.call("sparse", "info", "a.mtx", status=1)
    message, shown, caret = done.stderr.splitlines()
    assert message.startswith(f"sparse: a.mtx:{place}: error: ") and cause in message
    assert (done.stdout, caret, shown.isprintable()) == ("", "^".rjust(int(place.split(":")[1])), True)


def test_symmetric_file_with_both_triangles_is_not_doubled(sparse_host):
    banner = GENERAL.replace("general", "symmetric")
    sparse_host.write("a.mtx", banner + "3 3 2\n2 1 5\n1 2 5\n")
    assert "a.mtx:4:1: error: " in sparse_host.call("sparse", "info", "a.mtx", status=1).stderr
    sparse_host.write("a.mtx", banner + "3 3 4\n1 1 1\n1 1 1\n2 1 5\n1 3 6\n")
    assert entries_of(sparse_host, "a.mtx") == {(0, 0): 2, (0, 1): 5, (0, 2): 6, (1, 0): 5, (2, 0): 6}


def test_mutated_files_are_read_or_refused(sparse_host):
    chance = random.Random(2)
    for _ in range(100):
        content = bytearray(random_file(chance)[0].encode())
        for _ in range(2):
            content[chance.randrange(len(content))] = chance.choice(b"0123456789 -.e%\n\r\x00\xff")
        sparse_host.write("a.mtx", bytes(content))
        done = sparse_host.call("sparse", "info", "a.mtx", status=None)
        assert (done.returncode, bool(done.stdout), "error: " in done.stderr) in [(0, True, False), (1, False, True)]


def test_sum_that_is_not_finite_is_null(sparse_host):
    sparse_host.write("a.mtx", GENERAL + "1 1 1\n1 1 NaN\n")
    assert info(sparse_host, "a.mtx")["weighted_sum"] is None


@pytest.mark.parametrize(
    "name, unknowns, node_pairs",
    [("stencil:4", 1, 352), ("stencil:4:19", 1, 784), ("stencil:4:27", 1, 1000), ("fem:4:2", 2, 1000)],
)
def test_meshes_are_symmetric_and_dominated_by_their_diagonal(sparse_host, name, unknowns, node_pairs):
    entries, row_sums = entries_of(sparse_host, name), defaultdict(float)
    assert len(entries) == node_pairs * unknowns**2
    for (row, column), value in entries.items():
        assert entries[column, row] == value and (value > 0) == (row == column)
        row_sums[row] += value
    assert min(row_sums.values()) >= 0 and row_sums[0] > 0 and len(row_sums) == 64 * unknowns


def test_graph_follows_a_power_law_and_is_always_the_same(sparse_host):
    graph = info(sparse_host, "rmat:12:8")
    assert graph["rows"] == 4096 and 0.7 < graph["nonzeros"] / (8 * 4096) < 1
    assert graph["shortest_row"] == 0 and graph["longest_row"] > 500
    assert info(sparse_host, "rmat:12:8") == graph


def test_repeating_puts_copies_along_the_diagonal(sparse_host):
    sparse_host.write("a.mtx", CLEAN)
    second = {(row + 3, column + 4): value for (row, column), value in CLEAN_ENTRIES.items()}
    assert entries_of(sparse_host, "--repeat", "2", "a.mtx") == CLEAN_ENTRIES | second


def test_written_file_reads_back_to_the_same_bits(sparse_host):
    earlier = sparse_host.write("graph.mtx.gz", "")
    earlier.chmod(0o600)
    sparse_host.call("sparse", "write", "rmat:6", "graph.mtx.gz")
    assert earlier.stat().st_mode & 0o777 == 0o600
    assert gzip.decompress((sparse_host.folder / "graph.mtx.gz").read_bytes()).startswith(GENERAL.encode())
    assert info(sparse_host, "graph.mtx.gz") == info(sparse_host, "rmat:6")


@pytest.mark.parametrize(
    "words, status, cause",
    [
        ("info missing.mtx", 1, "cannot open missing.mtx: No such file"),
        ("info .", 1, "cannot read .: Is a directory"),
        ("write stencil:2 missing/a.mtx", 1, "cannot write missing/a.mtx: No such file"),
        ("write stencil:2 /dev/full", 1, "cannot write /dev/full: No space"),
        ("info stencil:9000", 1, "each may be from 0 to 500000000"),
        ("info stencil:700:27", 1, "the limit is 1500000000"),
        ("info stencil:100 --repeat 1000", 1, "each may be from 0 to"),
        ("info stencil:3:8", 1, "7, 19 or 27 points"),
        ("info fem:0", 1, "side is 1 or more"),
        ("info rmat:40", 1, "a scale from 1 to 28"),
        ("info rmat:x", 2, "expected rmat:SCALE[:EDGES]"),
        ("info rmat:3 --repeat 0", 2, "--repeat takes a whole number"),
        ("info rmat:3 --float", 2, "info takes no --float"),
        ("info", 2, "info takes one matrix"),
        ("inform", 2, "there is no command 'inform'"),
        ("spmv rmat:3 --plan fast", 2, "there is no plan 'fast'"),
        ("spmv rmat:3", 1, "this needs a GPU"),
    ],
)
def test_bad_arguments_are_explained(sparse_host, words, status, cause):
    assert cause in sparse_host.call("sparse", *words.split(), status=status, CUDA_VISIBLE_DEVICES="").stderr


def test_help_fits_a_terminal(sparse_host):
    text = sparse_host.call("sparse", "compare", "--help").stdout
    assert "example: " in text and max(map(len, text.splitlines())) <= 80
