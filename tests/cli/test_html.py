"""The HTML report and the SVG shots, in headless Chromium."""

import os
import shutil
from pathlib import Path

import pytest
from conftest import guest, proctor, walker, write
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
--disable-component-update --disable-sync --window-size=1400,1200""".split()


def program(name):
    path = shutil.which(name)
    assert path, f"{name} is not on PATH"
    return path


class Page:
    def __init__(self, driver):
        self.driver = driver

    def open(self, path="report.html"):
        self.driver.get(Path(path).resolve().as_uri())

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector):
        (element,) = self.all(selector)
        return element

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return self.driver.execute_script(script, selector)

    def text(self, selector):
        return self.one(selector).get_attribute("textContent")

    def marks(self):
        return [mark.get_attribute("title") for mark in self.all(".finding mark")]

    def scrub(self, *keys):
        self.one("input[type=range]").send_keys(*keys)


@pytest.fixture(scope="module")
def driver():
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium")
    for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    with webdriver.Chrome(service=Service(program("chromedriver")), options=options) as browser:
        yield browser


@pytest.fixture
def page(driver):
    yield Page(driver)
    # Script errors land here, and so does any attempt to load something.
    assert driver.get_log("browser") == []


def scenario(game, steps, name="a", head=""):
    return write(f"{name}.scenario.yaml", f"game: {game}\n{head}\nsteps: [{steps}]\n")


def open_test_report(page, status=0):
    proctor("test", "--html", "report.html", status=status)
    page.open()


def test_the_timeline_scrubs_and_plays_each_seat(page):
    steps = "{advance: 100ms}, {key: enter, seat: 1}, {expect: {text: WALK}}"
    scenario(guest("clean"), steps, head="seats: 2")
    open_test_report(page)
    assert page.texts(".player figcaption")[:2] == ["seat 0", "seat 1"]
    first, second = page.texts(".player .grid")
    assert "seat0 score 0" in first and "seat1 score 1" in second
    assert "key enter, seat 1" in page.text(".events [aria-current=true]")
    page.one(".back").click()
    assert "seat1 score 0" in page.texts(".player .grid")[1]
    assert page.text(".place").startswith("0.10s, step 1")
    page.scrub(Keys.HOME)
    assert page.texts(".player .grid") == ["no frame"] * 2
    page.one(".toggle").click()
    WebDriverWait(page.driver, 60, 0.05).until(lambda _: "step 2" in page.text(".place"))
    assert page.text(".toggle") == "Play"
    page.all(".events button")[1].click()
    assert page.texts(".player .grid")[1] == "no frame"


def test_cells_keep_their_colours_and_their_columns(page):
    game = walker(
        "#define ON_DRAW frame[400] = (Cell){.rune = 0x754C}; frame[401] = (Cell){.cont = 1};"
        "frame[402] = (Cell){.rune = 'R', .fg = {1, 1, 2, 3}, .bg = {1, 4, 5, 6}, .attr = 8};"
    )
    scenario(game, "{expect: {text: WALK}}")
    open_test_report(page)
    grid = page.one(".grid").rect
    for text, column, look in [
        ("@", 40, {"color": "rgba(255, 200, 0, 1)", "font-weight": "700"}),
        ("R", 2, {"color": "rgba(4, 5, 6, 1)", "background-color": "rgba(1, 2, 3, 1)"}),
    ]:
        span = page.driver.find_element(By.XPATH, f"//*[@class='row']/span[.='{text}']")
        assert {name: span.value_of_css_property(name) for name in look} == look
        assert round((span.rect["x"] - grid["x"]) / grid["width"] * 80) == column


def test_a_golden_failure_marks_just_the_changed_cells(page):
    scenario(walker(""), "{wake: }, {shot: early}, {advance: 1s}, {expect: {text: WALK}}")
    proctor("test", "--update")
    walker('#define ON_DRAW draw(5 * COLS + 7, "hi"); frame[12 * COLS + 40].fg[3] = 1;')
    open_test_report(page, status=1)
    changed = ["row 5, column 7 to 8", "row 12, column 40"]
    assert page.marks() == changed * 2
    assert sorted("hi" in grid for grid in page.texts(".finding .grid")) == [False, True]
    assert "a.scenario.yaml:3" in page.text(".facts")
    assert "tick 1 " in page.text(".player .grid")


def test_check_shows_verdicts_and_a_hibernation_failure(page):
    proctor("check", guest("clean"), guest("late-global"), "--html", "report.html", status=1)
    page.open()
    assert page.texts("nav .badge") == ["fail", "pass"]
    assert page.texts(".verdicts .fail") == ["✗hibernation determinism"]
    assert page.texts(".finding figcaption") == ["seat 0, restored", "seat 0, uninterrupted"]
    assert page.marks() == ["row 3, column 5"] * 2
    assert "hibernate" in page.text(".events [aria-current=true]")
    page.all(".tabs button")[0].click()
    assert "laps 1" not in page.texts(".player .grid")[0]
    page.one(".jump").click()
    assert "laps 1" in page.texts(".player .grid")[0]
    page.one("nav input").send_keys("clean")
    page.one("nav button:not([hidden])").click()
    assert page.texts(".finding") == [] and len(page.all(".verdicts .pass")) == 13


def test_diff_shows_both_builds(page):
    changed = walker("#define ON_DRAW if (ticks == 2) frame[80].rune = 'S';")
    path = scenario(guest("clean"), "{advance: 1s}, {expect: {text: WALK}}")
    proctor("diff", path, guest("clean"), changed, "--html", "report.html", status=1)
    page.open()
    assert page.texts(".finding figcaption") == ["seat 0, old", "seat 0, new"]
    assert page.marks() == ["row 1, column 0"] * 2
    assert "peak memory" in page.text("header")


def test_explore_shows_the_shrunk_play(page):
    game = walker("#define ON_INPUT if (key == KEY_LEFT) __builtin_trap();")
    proctor("explore", game, "--runs", 200, "--jobs", 1, "--html", "report.html", status=1)
    page.open()
    assert "guest fault" in page.text(".finding h3")
    assert "key left" in page.text(".events [aria-current=true]")
    proctor("explore", guest("clean"), "--runs", 5, "--jobs", 1, "--html", "report.html")
    page.open()
    assert page.text("main") == "Nothing was found."


def test_reports_with_no_screen(page):
    write("bad.scenario.yaml", "stepz: []")
    scenario(guest("clean"), "{expect: {text: x}}", "later", head="skip: not yet")
    steps = "[{call: count}, {expect: {exit: 0}}]"
    write("plugin.scenario.yaml", f"plugin: {guest('plugin')}\nsteps: {steps}")
    open_test_report(page, status=2)
    assert page.texts("nav .badge") == ["error", "skip", "pass"]
    for item, text in zip(page.all("nav button"), ["stepz", "not yet", "output"]):
        item.click()
        assert text in page.text("main")
    proctor("check", guest("spin-meta"), "--html", "report.html", status=1)
    page.open()
    assert "callback deadline" in page.text(".finding h3")


def test_guest_text_stays_text(page):
    markup = "</script><!--<img src=x onerror=alert(1)>"
    game = walker(
        f'#define ON_DRAW draw(5 * COLS, "{markup}");\n'
        f'#define ON_INPUT host_log(1, text_to_host("{markup}\\xff\\x1b")); __builtin_trap();'
    )
    scenario(game, "{key: up}, {expect: {text: WALK}}", head=f"name: '{markup}'\nwhy: '{markup}'")
    open_test_report(page, status=1)
    for place in ["h2", ".remarks", ".finding .grid", ".blocks", ".player .grid", ".events"]:
        assert markup in page.text(place)
    assert page.all("img") == [] and len(page.all("script")) == 2


def test_a_long_run_stays_small_and_keeps_its_inputs_and_peaks(page):
    game = walker("#define ON_INPUT __builtin_wasm_memory_grow(0, 207);")
    scenario(game, "{advance: 10m}, {key: enter}, {advance: 10m}, {expect: {text: score 1}}")
    open_test_report(page)
    assert Path("report.html").stat().st_size < 200_000
    assert "tick 24000" in page.text(".grid")
    assert "key enter" in page.text(".events")
    assert page.text(".plot.memory .quiet") == "peak 16 MiB, limit 32 MiB"
    assert page.text(".plot.work .quiet").endswith("limit 100ms")
    area, limit = page.one(".memory .area").rect, page.one(".memory .limit").rect
    full_height = area["y"] + area["height"] - limit["y"]
    assert area["height"] / full_height == pytest.approx(0.5, abs=0.03)
    plot = page.one(".memory svg")
    mouse = webdriver.ActionChains(page.driver)
    mouse.move_to_element_with_offset(plot, -plot.rect["width"] // 4, 0).click().perform()
    assert page.text(".memory .reading") == "3.1 MiB"


def test_a_game_that_repaints_every_cell_is_thinned_and_then_left_out(page):
    game = walker(
        "#define ON_DRAW for (u32 i = COLS; i < CELLS; i++)"
        "frame[i] = (Cell){.rune = '#', .fg = {1, ticks, i >> 8, i}, .bg = {1, 200, 0, 0}};"
    )
    for name in "abcd":
        scenario(game, "{advance: 6s}, {expect: {text: WALK}}", name)
    open_test_report(page)
    assert Path("report.html").stat().st_size < 4.1 * 2**20
    assert "tick 120" in page.text(".row:first-child") and page.all(".left-out") == []
    page.all("nav button")[3].click()
    assert "left out" in page.text(".left-out")


def test_a_flood_of_logs_is_counted(page):
    game = walker('#define ON_JOIN for (int i = 0; i < 500; i++) host_log(1, text_to_host("hey"));')
    scenario(game, "{expect: {text: WALK}}")
    open_test_report(page)
    events = page.text(".events")
    assert f"and {500 - events.count('hey')} more" in events


def test_smoke_has_a_page_and_pictures_that_keep_the_grid(page):
    game = walker('#define ON_DRAW draw(5 * COLS, "   a     b  ");')
    write("smoke.yaml", "seed: 1\nseats: 1\nsteps: [{shot: one}]")
    proctor("smoke", game, "--svg", "--html", "report.html")
    page.open()
    assert page.text("h2") == "passwalk" and "WALK" in page.text(".grid")
    page.open("smoke-out/01-one.svg")
    script = """const run = [...document.querySelectorAll("text")][2];
        return [..."ab"].map((c) => run.getStartPositionOfChar(run.textContent.indexOf(c)).x)"""
    assert [round((x - 8) / 9) for x in page.driver.execute_script(script)] == [3, 9]
