"""The page, driven in Chromium as a user would, and checked against the run on disk."""

import shlex
import shutil
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from PIL import Image

import vseg
from vseg.editing.solving import Solver
from vseg.engine import finish_frame
from vseg.io import SourceFrame

playwright = pytest.importorskip(
    "playwright.sync_api", reason="install playwright to test the page"
)
expect = playwright.expect
expect.set_options(timeout=30_000)
WIDTH, HEIGHT = 160, 120


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("install Chromium to test the page")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


class User:
    def __init__(self, page, run):
        self.page, self.run = page, run

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def type_into_focus(self, text):
        self.page.keyboard.insert_text(text)
        self.press("Enter")

    def click(self, x, y, **options):
        self.page.mouse.click(*self._on_screen(x, y), **options)

    def drag(self, *points, button="left"):
        self.page.mouse.move(*self._on_screen(*points[0]))
        self.page.mouse.down(button=button)
        for point in points[1:]:
            self.page.mouse.move(*self._on_screen(*point))
        self.page.mouse.up(button=button)

    def go_to(self, frame):
        self.page.locator("#frame").fill(str(frame))
        self.press("Enter")
        self.sees_frame(frame)

    def sees_frame(self, frame):
        expect(self.page.locator("#scene")).to_have_attribute("data-frame", str(frame))

    def masks(self):
        """Those on disk, once the page says that all work is done."""
        expect(self.page.locator("#saved")).to_have_text("All edits saved")
        expect(self.page.locator("#work")).to_be_hidden()
        return np.array([frame.labels for frame in vseg.open_run(self.run)])

    def _on_screen(self, x, y):
        scene = self.page.locator("#scene").bounding_box()
        return scene["x"] + x * scene["width"] / WIDTH, scene["y"] + y * scene["height"] / HEIGHT


@pytest.fixture
def user(browser, served):
    """Fails the test if the page reports an error or asks for anything from elsewhere."""
    problems, addresses = [], []
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        page = context.new_page()
        page.on("pageerror", problems.append)
        page.on("request", lambda request: addresses.append(request.url))
        page.goto(served.launch_address)
        expect(page.locator("#masks path")).to_have_count(2)
        expect(page.locator("#objects li")).to_have_count(2)
        yield User(page, served.run)
    assert problems == []
    assert all(address.startswith(served.address) for address in addresses[1:])


@pytest.fixture(scope="module")
def truth(scene):
    return np.array([scene.render(index)[1] for index in range(len(scene))])


def overlap(a, b):
    return (a & b).sum() / (a | b).sum()


DRAWN_MASK = """(path, [width, height]) => {
    const context = new OffscreenCanvas(width, height).getContext("2d");
    context.fill(new Path2D(path.getAttribute("d")), "evenodd");
    return [...context.getImageData(0, 0, width, height).data].filter((_, i) => i % 4 === 3);
}"""


def test_scrub_step_play_zoom_and_help(user, truth, scene):
    page = user.page
    ticks = page.locator("#ticks").bounding_box()
    page.mouse.move(ticks["x"] + 5, ticks["y"] + 5)
    page.mouse.down()
    page.mouse.move(ticks["x"] + ticks["width"] * 5.5 / 8, ticks["y"] + 5, steps=5)
    page.mouse.up()
    user.sees_frame(5)
    drawn = page.locator("#masks [data-id='1']").evaluate(DRAWN_MASK, [WIDTH, HEIGHT])
    assert np.array_equal(np.reshape(drawn, (HEIGHT, WIDTH)), 255 * (truth[5] == 1))
    row = page.locator("#picture").evaluate(
        "canvas => [...canvas.getContext('2d').getImageData(0, 45, canvas.width, 1).data]"
    )
    errors = [abs(np.reshape(row, (-1, 4))[:, :3] - image[45]).mean() for image in scene]
    assert np.argmin(errors) == 5

    user.press("ArrowLeft")
    user.sees_frame(4)
    page.get_by_label("Play or pause").click()
    user.sees_frame(7)
    user.press("Home", "d")
    expect(page.locator("#selection-title")).to_have_text("Object 2")  # Its confidence is 0.5.

    fitted = page.locator("#scene").bounding_box()
    user.press("+")
    assert page.locator("#scene").bounding_box()["width"] == pytest.approx(
        1.4 * fitted["width"], 0.01
    )
    user.press("f", "?")
    assert page.locator("#scene").bounding_box() == fitted
    expect(page.get_by_role("dialog")).to_contain_text("Next doubt")


def test_add_correct_merge_undo_reload_and_export(user, truth):
    page = user.page
    user.click(40, 40)
    user.press("Delete")
    assert np.array_equal(user.masks(), np.where(truth == 2, 2, 0))

    user.go_to(3)
    user.press("b")
    user.drag((28, 25), (70, 60))
    added = user.masks()
    assert overlap(added == 3, truth == 1) > 0.8
    expect(page.locator("#lanes [data-id='3'] .anchor")).to_have_count(1)

    user.go_to(6)
    page.get_by_label("Follow").uncheck()
    user.press("p")
    user.drag((58, 46), (58, 80))
    user.press("e")
    user.click(70, 46)
    corrected = user.masks()
    assert (corrected[6, 78, 58], corrected[6, 46, 70], added[6, 46, 70]) == (3, 0, 3)
    assert np.flatnonzero((corrected != added).any((1, 2))).tolist() == [6]

    page.get_by_role("button", name="Merge with").click()
    user.click(104, 85)
    assert np.array_equal(user.masks(), 3 * (corrected > 0))
    expect(page.locator("#lanes .lane")).to_have_count(1)

    page.reload()
    expect(page.locator("#objects li")).to_have_count(1)
    user.press("Control+z")
    assert np.array_equal(user.masks(), corrected)
    user.press("Control+z", "Control+z", "Control+Shift+z", "Control+y")
    assert np.array_equal(user.masks(), corrected)

    page.get_by_role("button", name="Export").click()
    page.get_by_label("binary").check()
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_role("alert")).to_contain_text("Wrote")
    assert np.array_equal(Image.open(user.run / "exports/binary/7.png"), 255 * (corrected[6] > 0))


def test_strokes_split_and_a_refused_edit(user, truth):
    user.press("ArrowDown", "Delete")
    user.masks()
    user.press("s")
    user.drag((22, 40), (58, 40))
    user.drag((40, 26), (40, 54))
    user.drag((10, 70), (70, 70), button="right")
    assert overlap(user.masks() == 3, truth == 1) > 0.75
    user.press("x")
    expect(user.page.get_by_role("alert")).to_contain_text("must show before frame 0")
    user.go_to(5)
    user.press("x")
    assert user.masks().max((1, 2)).tolist() == [3] * 5 + [4] * 3


@pytest.mark.parametrize("refine", ["sam2"])
def test_clicks_add_and_remove(user, truth):
    user.press("ArrowDown", "Delete")
    expect(user.page.locator("#objects li")).to_have_count(1)
    user.press("ArrowDown", "Delete")
    expect(user.page.locator("#objects li")).to_have_count(0)
    user.press("c")
    user.click(130, 85)
    assert overlap(user.masks() == 1, truth == 2) > 0.8
    user.click(40, 40)
    assert user.masks()[0, 40, 40] == 1
    user.click(40, 50, button="right")
    assert user.masks()[0, [85, 50], [130, 40]].tolist() == [1, 0]


def endless_pass(solver, indices, labels):
    """Never gets past its first frame."""
    source = SourceFrame(indices[0], 0, "", np.zeros((HEIGHT, WIDTH, 3), np.uint8))
    while True:
        time.sleep(0.1)
        yield finish_frame(source, source.image, labels, {})


def test_the_edited_frame_comes_first_and_the_rest_can_be_cancelled(user, truth, monkeypatch):
    monkeypatch.setattr(Solver, "follow", endless_pass)
    outline = user.page.locator("#masks [data-id='1']")
    before = outline.get_attribute("d")
    user.press("ArrowDown", "p")
    user.drag((40, 40), (40, 80))
    expect(outline).not_to_have_attribute("d", before)
    expect(user.page.locator("#work")).to_contain_text("Following object 1 forward")
    user.press("Control+e")
    user.page.get_by_role("button", name="Start").click()
    expect(user.page.locator("#work")).to_contain_text("Then writing binary")
    user.page.get_by_role("button", name="Cancel").click()
    assert np.flatnonzero((user.masks() != truth).any((1, 2))).tolist() == [0]


def test_names_stay_text_and_the_measure_command_runs(user, cli):
    page, name = user.page, "<img src=x onerror=alert(1)> 'a=b'"
    user.press("ArrowDown", "n")
    user.type_into_focus(name)
    expect(page.locator("#tags")).to_contain_text(name)
    expect(page.locator("#lanes")).to_contain_text(name)

    user.press("l")
    user.drag((50.5, 10.5), (50.5, 70.5))
    user.press("z")
    for corner in [(80, 60), (150, 60), (150, 110), (80, 110), (80, 60)]:
        user.click(*corner)
    expect(page.locator("#shape-list input")).to_have_count(2)
    page.locator("#shape-list input").first.select_text()
    user.type_into_focus(name)
    expect(page.locator("#shape-tags")).to_contain_text(name)
    expect(page.locator("img")).to_have_count(1)

    page.get_by_role("button", name="Copy the measure command").click()
    expect(page.get_by_role("alert")).to_contain_text("Copied")
    words = shlex.split(page.evaluate("navigator.clipboard.readText()"))
    assert f"{name}=50,10,50,70" in words
    assert cli(*words[1:])[0] == 0
    assert (user.run / "measures/crossings.csv").read_text().count("onerror") >= 1


def test_ground_points_are_set_in_the_first_frame(user, cli):
    page, fit = user.page, user.page.locator("#ground-fit")
    user.go_to(4)
    user.press("g")
    user.sees_frame(0)
    points = {(50, 20): "0,8", (110, 20): "-4.5,8", (150, 110): "-4.5,0", (10, 110): "0,0"}
    for number, ((x, y), place) in enumerate(points.items(), 1):
        user.click(x + 0.5, y + 0.5)
        page.get_by_label(f"U of ground point {number}").click()
        expect(fit).to_contain_text("four or more")
        user.press(*("Tab" if key == "," else key for key in place), "Enter")
    expect(fit).to_contain_text("Error of the ground fit")

    page.reload()
    expect(page.get_by_label("U of ground point 2")).to_have_value("-4.5")
    page.get_by_role("button", name="Copy the measure command").click()
    expect(page.get_by_role("alert")).to_contain_text("Copied")
    words = shlex.split(page.evaluate("navigator.clipboard.readText()"))
    assert {f"{x},{y}={place}" for (x, y), place in points.items()} < set(words)
    assert cli(*words[1:])[0] == 0
    assert (user.run / "measures/ground.png").exists()


def test_a_render_from_the_page(user):
    user.press("Control+e")
    user.page.get_by_label("pixelate").check()
    user.page.get_by_role("button", name="Start").click()
    expect(user.page.get_by_role("alert")).to_contain_text("pixelate.mp4")
    assert len(list(vseg.io.open_source(user.run / "exports/pixelate.mp4"))) == 8


class BlankPage(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()


def test_a_page_of_another_origin_is_refused_even_with_the_token(user, served, browser, truth):
    user.press("ArrowDown", "Delete")
    deleted = user.masks()
    with HTTPServer(("127.0.0.1", 0), BlankPage) as other, browser.new_page() as page:
        threading.Thread(target=other.handle_request, daemon=True).start()
        page.goto(f"http://127.0.0.1:{other.server_port}/")
        post = "url => fetch(url, {method: 'POST', mode: 'no-cors'}).then(() => {}, () => {})"
        page.evaluate(post, f"{served.address}api/undo")
        assert np.array_equal(user.masks(), deleted)
        assert page.goto(served.address.rsplit("/", 2)[0]).status == 403
    user.page.evaluate(post, f"{served.address}api/undo")
    assert np.array_equal(user.masks(), truth)
