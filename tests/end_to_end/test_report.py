"""gputune report: the command, and its page in headless Chromium."""

import json
import math
import re

import pytest
from browser import MISSING, start_browser
from made_up_logs import BEGAN_AT_S, blur, entry_of, log_of, many_entries, many_variants
from project import ROOT, twice

HOSTILE = "</script><!--<script><img src=x onerror=alert(1)>\"'&amp;\u2028@data@@script@${1}"

# The least contrast, as WCAG defines it, of any text on the page against what is behind it.
LEAST_CONTRAST = """
const canvas = new OffscreenCanvas(1, 1).getContext('2d', {willReadFrequently: true});
const luminance = colour => {
    canvas.fillStyle = colour;
    canvas.fillRect(0, 0, 1, 1);
    const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data].map(byte => byte / 255)
        .map(level => level <= 0.04045 ? level / 12.92 : ((level + 0.055) / 1.055) ** 2.4);
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
};
const behind = element => {
    const colour = getComputedStyle(element).backgroundColor;
    return colour === 'rgba(0, 0, 0, 0)' ? behind(element.parentElement) : colour;
};
const contrasts = [...document.querySelectorAll('body *:not(script, noscript, title, :disabled)')]
    .filter(element => [...element.childNodes].some(node => node instanceof Text)).map(element => {
        const style = getComputedStyle(element), ink = element instanceof SVGElement ? style.fill : style.color;
        const [dark, light] = [luminance(ink), luminance(behind(element))].sort((first, second) => first - second);
        return (light + 0.05) / (dark + 0.05);
    });
return [Math.min(...contrasts), luminance(behind(document.body))];
"""


class Page:
    def __init__(self, browser, project):
        self.browser, self.project = browser, project
        self.script = browser.execute_script

    def open(self, log, fragment=""):
        self.project.write("log.json", json.dumps(log))
        self.project.call("gputune", "report", "--run", "log.json", "-o", "page.html")
        self.browser.get("about:blank")
        self.browser.get((self.project.folder / "page.html").as_uri() + fragment)
        assert self.count("main > *") and self.complaints() == []

    def complaints(self):
        return [line["message"] for line in self.browser.get_log("browser")]

    def requests(self):
        events = [json.loads(line["message"])["message"] for line in self.browser.get_log("performance")]
        urls = [each["params"]["request"]["url"] for each in events if each["method"] == "Network.requestWillBeSent"]
        return [url for url in urls if not url.startswith("data:")]

    def each(self, selector, expression):
        return self.script(f"return [...document.querySelectorAll(arguments[0])].map(it => {expression})", selector)

    def texts(self, selector):
        return self.each(selector, "it.textContent")

    def count(self, selector):
        return len(self.each(selector, "0"))

    def rows(self, selector):
        return self.each(f"{selector} tbody tr", "[...it.cells].map(cell => cell.textContent)")

    def column(self, position):
        return [row[position] for row in self.rows("#variants")]

    def click(self, selector, text):
        self.each(selector, "it")[self.texts(selector).index(text)].click()

    def filter(self, card, words):
        field = self.browser.find_element("css selector", f"{card} input")
        field.clear()
        field.send_keys(words)

    def choose_site(self, name):
        self.click("#sites a", name)
        self.browser.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")

    def read_off(self, chart, x, y, is_logarithmic):
        """The values at a place on a chart, going by its first and last ticks as a reader would."""
        values = []
        for axis, attribute, place, by_log in zip(("across", "up"), "xy", (x, y), is_logarithmic):
            ticks = self.each(f"{chart} .tick.{axis}", f"[+it.getAttribute('{attribute}'), it.textContent]")
            (start, low), (end, high) = [(at, number_in(text)) for at, text in (ticks[0], ticks[-1])]
            share = (place - start) / (end - start)
            values.append(low * (high / low) ** share if by_log else low + (high - low) * share)
        return pytest.approx(values, rel=0.02, abs=0.02)

    def dot(self, chart, kind, is_logarithmic=(False, True)):
        ((x, y),) = self.each(f"{chart} circle.{kind}", "[it.cx.baseVal.value, it.cy.baseVal.value]")
        return self.read_off(chart, x, y, is_logarithmic)


def number_in(text):
    """Times are in microseconds."""
    number, _, unit = text.partition(" ")
    return float(number) * {"": 1, "µs": 1, "ms": 1e3, "k": 1e3, "M": 1e6, "G": 1e9, "T": 1e12}[unit]


@pytest.fixture(scope="module")
def browser():
    if MISSING:
        pytest.skip(f"needs {MISSING}, which this machine lacks")
    started = start_browser()
    yield started
    started.quit()


@pytest.fixture
def page(browser, project):
    page = Page(browser, project)
    yield page
    assert page.complaints() == []


def data_in(text):
    return json.loads(re.search(r'id="data">([^<]*)</script>', text)[1])


def test_page_goes_to_a_file_or_to_stdout(project):
    project.write("log.json", json.dumps(log_of(blur())))
    report = ["gputune", "report", "--run", "log.json"]
    done = project.call(*report)
    assert (done.stdout, done.stderr) == ("", "gputune: wrote gputune-report.html\n")
    assert project.call(*report, "-o", "-").stdout == (project.folder / "gputune-report.html").read_text()
    assert "cannot write no/page.html" in project.call(*report, "-o", "no/page.html", status=1).stderr


def test_site_and_run_are_chosen(project):
    for number, log in enumerate([log_of(blur("old")), log_of(blur("first"), blur("second"))]):
        project.write(f"store/logs/{number:020}-1.json", json.dumps(log))

    def names(*words):
        page = project.call("gputune", "report", *words, "-o", "-").stdout
        return [entry["name"] for entry in data_in(page)["entries"]]

    assert (names(), names("second"), names("--run", "2")) == (["first", "second"], ["second"], ["old"])
    assert "it has first, second" in project.call("gputune", "report", "third", status=1).stderr
    assert not (project.folder / "gputune-report.html").exists()


def test_wrong_usage_points_to_help(project):
    for words in (["a", "b"], ["-o"], ["--html"]):
        assert "gputune report --help" in project.call("gputune", "report", *words, status=2).stderr


def test_terminal_and_page_show_the_same_counters(page):
    page.open(log_of(blur()))
    rows = page.rows("#counters")
    assert rows[:3] == [
        ["registers per thread", "32", "64", "×2"],
        ["occupancy", "50.0%", "25.0%", "−25 pt"],
        ["DRAM read", "1 GB", "10 MB", "÷100"],
    ]
    printed = page.project.call("gputune", "log", "log.json").stdout.split("  counters ")[1].split("\n\n")[0]
    assert [re.split(r"  +", line.strip()) for line in printed.splitlines()[1:]] == [row[:3] for row in rows]


def test_page_leads_with_the_winner(page):
    page.open(log_of(blur()))
    assert page.each("main > *", "it.id")[0] == "verdict"
    assert page.texts(".headline") == ["10.00× as fast as the original"]
    assert page.texts("#verdict .chip") == ["TILE 8 → 16", "ROWS 1 → 2", "TYPE float4"]
    assert page.texts(".times b") == ["2.000 ms", "200.0 µs"]
    told = page.project.call("gputune", "explain", "--run", "log.json").stdout
    assert len(page.texts("#why p")) > 1 and " ".join(page.texts("#why p")) in " ".join(told.split())


def test_page_asks_for_nothing_and_may_not(page):
    page.requests()
    page.open(log_of(blur()))
    assert page.requests() == [page.browser.current_url]
    attempt = "fetch('data:,').then(() => 'fetched', () => 'refused').then(arguments[0])"
    assert page.browser.execute_async_script(attempt) == "refused"
    assert "Content Security Policy" in page.complaints()[0]


def test_sites_are_summarized_and_lead_to_their_entries(page):
    untuned = {"name": "idle", "decision": "original", "reason": "the budget is spent"}
    page.open(log_of(untuned, blur(), entry_of({"N": [1, 2]}, lambda n: 10 * n, "kept")))
    assert [[row[0], *row[3:7]] for row in page.rows("#sites")] == [
        ["idle", "not tuned: the budget is spent", "–", "–", "–"],
        ["blur", "TILE=16 ROWS=2 TYPE=float4", "2.000 ms", "200.0 µs", "10.00×"],
        ["kept", "the original", "10.00 µs", "10.00 µs", "1.00×"],
    ]
    assert page.texts("h2") == page.texts(".chosen a") == ["blur"]
    for name, headline in [("idle", "Not tuned"), ("kept", "The original stays")]:
        page.choose_site(name)
        assert page.texts("h2") == page.texts(".chosen a") == [name]
        assert page.texts(".headline strong") == [headline]


def test_variants_sort_by_value_with_failures_last(page):
    page.open(log_of(blur()))
    times = page.column(3)
    assert times[-2:] == ["–", "–"] and times[:-2] == sorted(times[:-2], key=number_in)
    assert page.rows("#variants")[0] == ["16", "2", "float4", "200.0 µs", "10.00×", "7", "ok", "the winner"]
    page.click("#variants th button", "time")
    assert page.column(3) == [*reversed(times[:-2]), "–", "–"]
    page.click("#variants th button", "TILE")
    assert page.column(0) == ["8"] * 4 + ["16"] * 4 + ["128"] * 4


def test_variants_filter(page):
    page.open(log_of(blur()))
    for words, trials in [
        ("TILE=8", [1, 2, 3, 4]),
        ("tile=8,16 TYPE=float", [2, 4, 6, 8]),
        ("TILE>8 ROWS!=2", [5, 6, 9, 10]),
        ("time<=400", [5, 7, 8]),
        ("speed>7.5", [7, 8]),
        ("ILLEGAL", [11, 12]),
        ("nothing", []),
    ]:
        page.filter("#variants", words)
        assert sorted(map(int, page.column(5))) == trials, words
    page.filter("#variants", "TYPE=float")
    page.click("#variants button", "2 crashed")
    assert (page.column(5), page.texts("#variants .range")) == (["12"], ["1 variant"])
    page.click("#variants button", "2 crashed")
    assert len(page.column(5)) == 6


def test_wrong_variant_ranks_nowhere(page):
    entry = blur()
    entry["variants"][1] |= {"status": "wrong", "time_us": 1}
    page.open(log_of(entry))
    assert page.column(3)[0] == "200.0 µs" and page.count("#progress circle.trial") == 9
    assert not any("1.00 µs" in text or "1.000 µs" in text for text in page.texts(".charts"))


def test_best_time_is_plotted_against_tuning_time(page):
    page.open(log_of(blur()))
    assert page.dot("#progress", "winner") == [3.5, 200]
    (path,) = page.each("#progress path.best", "it.getAttribute('d')")
    corners = re.findall(r"[MH]([\d.]+)[ V]([\d.]+)", path)
    steps = [page.read_off("#progress", float(x), float(y), (False, True)) for x, y in corners]
    assert steps == [[0, 2000], [1.5, 1000], [2.5, 400], [3.5, 200]]


def test_trials_are_counted_where_the_log_has_no_clock(page):
    page.open(log_of(blur() | {"decision": "cached", "tried_at_s": [None] * 12}))
    assert page.dot("#progress", "winner") == [7, 200]
    assert "trial number" in page.texts("#progress h3")[0] and "counted instead" in page.texts("#progress")[0]


def test_resumed_run_starts_from_what_was_known(page):
    page.open(log_of(blur() | {"tried_at_s": [None] * 8 + [BEGAN_AT_S + 1] * 4}))
    assert page.dot("#progress", "winner") == [0, 200] and "earlier run" in page.texts("#progress")[0]


def test_older_log_gives_the_same_charts(page):
    page.open(log_of(blur()))
    charts = page.each(".charts", "it.outerHTML")
    page.open(log_of({name: value for name, value in blur().items() if name not in ("params", "began_at_s")}))
    assert page.each(".charts", "it.outerHTML") == charts


def test_effects_come_in_order_of_weight(page):
    page.open(log_of(blur()))
    assert page.texts(".effect caption") == ["TILE 5.00×", "ROWS 2.00×", "TYPE 1.25×"]
    assert page.rows(".effect:first-child") == [["8", "", "1.000 ms"], ["16", "", "200.0 µs"], ["128", "", "900.0 µs"]]
    widths = page.each(".effect .bar:not(.median)", "it.getBoundingClientRect().width")
    assert [width / widths[1] for width in widths] == pytest.approx([5, 1, 4.5, 2, 1, 1, 1.25], rel=0.01)


def test_heat_map_shows_any_two_params(page):
    page.open(log_of(blur()))
    assert page.rows(".heat") == [["8", "2.00 ms", "1.00 ms"], ["16", "400 µs", "200 µs"], ["128", "900 µs", "×"]]
    assert page.texts(".heat .original, .heat .winner") == ["2.00 ms", "200 µs"]
    assert len(set(page.each(".heated", "getComputedStyle(it).backgroundColor"))) == 5
    page.click("[aria-label=Rows] option", "TYPE")
    assert page.rows(".heat") == [["float4", "400 µs", "200 µs"], ["float", "500 µs", "250 µs"]]
    page.click("[aria-label=Columns] option", "TYPE")
    assert page.rows(".heat") == [["1", "400 µs", "500 µs"], ["2", "200 µs", "250 µs"]]
    page.click(".heat button", "500 µs")
    assert [row[:3] for row in page.rows("#variants")] == [[tile, "1", "float"] for tile in ("16", "128", "8")]


def test_roofline_places_the_original_and_the_winner(page):
    entry = blur()
    page.open(log_of(entry))
    assert page.dot("#roofline", "original", (True, True)) == [1, 5e11]
    assert page.dot("#roofline", "winner", (True, True)) == [100, 5e12]
    (roof,) = page.each("#roofline .roof", "it.getAttribute('d')")
    ridge = map(float, re.search(r"L([\d.]+) ([\d.]+)", roof).groups())
    assert page.read_off("#roofline", *ridge, (True, True)) == [10, 1e13]
    assert re.findall(r"\d+% of the \w+", page.texts("#roofline .caption")[0]) == [
        "50% of the DRAM",
        "50% of the compute",
    ]
    entry["best"]["counters"]["dram__bytes_read.sum"] = 0
    page.open(log_of(entry))
    assert "with no DRAM traffic" in page.texts("#roofline .caption")[0]


def test_source_is_annotated(page):
    page.open(log_of(blur()))
    lines = page.each("#source .line", "[...it.children].map(part => part.textContent)")
    assert [line[:2] for line in lines] == [[str(line["line"]), line["text"]] for line in blur()["source"]]
    assert [line[2] for line in lines] == ["TILE 8 → 16", "ROWS 1 → 2", "", "TYPE float4", ""]
    assert page.texts("#source .directive .number") == ["40", "41"]
    assert (page.texts("#source .file"), page.count("#source .gap")) == (["app.cu"], 1)


def test_minimized_metric_ranks_the_variants(page):
    entry = blur() | {"minimized": "static.registers"}
    for variant, registers in zip(entry["variants"], [40, 24, 32]):
        variant["counters"] = {"static.registers": registers}
    page.open(log_of(entry))
    assert page.column(5)[:4] == ["24", "32", "40", "–"] and "static.registers: 32 → 64" in page.texts("#verdict dd")


def test_text_stays_text(page):
    entry = entry_of({"__proto__": [1, 2], "constructor": ["toString", HOSTILE], HOSTILE: [3, 4]}, lambda a, *_: 9 - a)
    entry |= dict.fromkeys(["name", "file", "device", "shape", "bottleneck", "search_note", "counters_note"], HOSTILE)
    entry["source"] = [{"file": HOSTILE, "line": 1, "text": HOSTILE}]
    entry["variants"][-1] |= {"status": "wrong", "detail": HOSTILE}
    page.open(log_of(entry, entry) | {"program": HOSTILE, "notes": [HOSTILE]})
    for place in ("h2", ".note", "#source code", "#source .file", "#sites a", "#variants td", "option", ".effect th"):
        assert HOSTILE in page.texts(place), place
    assert (page.count("img"), page.count("script")) == (0, 2)
    page.filter("#variants", "__proto__=2 constructor=toString")
    assert [row[:3] for row in page.rows("#variants")] == [["2", "toString", "3"], ["2", "toString", "4"]]


def test_values_keep_64_bits(page):
    values = [2**63 - 1, 2**63 - 2, -(2**63), 2**53 + 1]
    page.open(log_of(entry_of({"SEED": values}, lambda seed: 4 - values.index(seed))))
    assert page.texts("#verdict .chip") == [f"SEED {values[0]} → {values[3]}"]
    page.click("#variants th button", "SEED")
    assert page.column(0) == page.texts(".effect th") == [str(value) for value in sorted(values)]
    page.filter("#variants", f"SEED>{values[1]}")
    assert page.column(0) == [str(values[0])]


def spoiled(value, odd):
    """Each copy of a JSON value that has `odd` in one place. Of a list, only the first item's places are tried."""
    yield odd
    if isinstance(value, dict):
        yield from (value | {name: part} for name in value for part in spoiled(value[name], odd))
    elif isinstance(value, list) and value:
        yield from ([part, *value[1:]] for part in spoiled(value[0], odd))


@pytest.mark.parametrize("odd", [None, "text", -1, 0, 1e300, 1e-300, [[]], {}], ids=str)
def test_any_field_may_be_odd(page, odd):
    entries = list(spoiled(blur(), odd))
    page.open(log_of(*entries) | {"program": odd, "notes": odd})
    visit = """
        const shown = [];
        for (let number = 1; number <= arguments[0]; number++) {
            history.replaceState(null, '', `#${number}`);
            dispatchEvent(new Event('hashchange'));
            shown.push(document.querySelector('#verdict') && document.querySelector('main').innerHTML);
        }
        return shown.filter(markup => !markup || /NaN|undefined|\\[object/.test(markup)).length;"""
    assert page.script(visit, len(entries)) == 0


def test_sparse_logs_give_a_page(page):
    page.open(log_of())
    assert page.texts("main") == ["This run met no site."]
    region = entry_of({"METHOD": ["sort", "hash"]}, len) | {"counters_note": "regions have none"}
    for entry, cards in [
        ({}, ["verdict", "counters"]),
        ({"decision": "original", "reason": "no memory", "variants": []}, ["verdict"]),
        (region, ["verdict", "progress", "effects", "counters", "variants"]),
    ]:
        page.open(log_of(entry), "#nowhere")
        assert page.each(".card", "it.id") == cards
    assert "regions have none" in page.texts("#counters")[0]


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_all_text_is_readable(page, theme):
    features = [{"name": "prefers-color-scheme", "value": theme}]
    page.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
    page.open(log_of(blur(), blur()) | {"notes": ["a note"]})
    contrast, background = page.script(LEAST_CONTRAST)
    assert contrast >= 4.5 and (background < 0.1 if theme == "dark" else background > 0.8)


def test_document_stays_small_with_20000_variants(page):
    log = many_variants(20_000)
    page.open(log)
    assert page.count("*") < 2000 and page.texts("#variants .range") == ["1–20 of 20,000 variants"]
    page.click("#variants button", "»")
    assert number_in(page.column(4)[-1]) == round(max(each["time_us"] for each in log["sites"][0]["variants"]), 1)
    page.filter("#variants", "X=199 Y=9")
    assert page.texts("#variants .range") == ["10 variants"]
    assert f"0…{math.ceil(200 / 16) - 1}" in page.texts(".effect th")


def test_document_stays_small_with_3000_entries(page):
    page.open(many_entries(3000), "#2000")
    assert page.count("*") < 2000 and page.texts("h2") == page.texts(".chosen a") == ["site1999"]
    page.filter("#sites", "site2718")
    page.choose_site("site2718")
    assert page.texts("h2") == ["site2718"]


def test_report_of_a_tuned_program(fake_gpu, page):
    fake_gpu.tune(twice(), GPUTUNE_COUNTERS="auto")
    page.open(fake_gpu.log())
    assert page.texts("#verdict .chip") == ["MODE 0 → 1"] and page.column(0) == ["1", "2", "3"]
    assert page.texts("#source .chip") == ["MODE 0 → 1"] and "param(MODE" in page.texts("#source .directive")[0]
    assert page.texts("#progress h3") == ["Best time against tuning time"] and page.rows("#counters")


def test_report_of_a_replay(page):
    recording = ROOT / "samples/recorded/matmul_h100_1024.csv"
    log = json.loads(page.project.call("gputune", "tune", "--replay", recording).stdout)
    page.open(log)
    assert page.rows("#variants")[0][:3] == [str(value) for value in log["sites"][0]["best"]["config"].values()]
    assert page.texts("#progress h3") == ["Best time against trial number"] and "replay" in page.texts(".note")[0]
