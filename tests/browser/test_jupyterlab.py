"""The book as a student meets it."""

import re

import pytest
from book import CHAPTERS, lab_names, run
from playwright.sync_api import expect

RIGHT = "np.where(abs(r) <= delta, r**2 / 2, delta * (abs(r) - delta / 2))"
ANSWER = "def huber_loss(r, delta):\n    return {}\nchapter.check(huber_loss)"


def drag(page, handle, right, down):
    box = handle.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + right, y + down, steps=20)
    page.mouse.up()


def readout_at(name, **settings):
    return run("01_regression")[name].frame(**settings).readout


def test_a_session_with_the_regression_chapter(server, page, open_notebook):
    elsewhere = []
    page.on("request", lambda r: server.origin in r.url or elsewhere.append(r.url))
    notebook = open_notebook("01_regression.ipynb")
    expect(notebook.cell("def fit_by_hand(").get_by_alt_text("A line that misses")).to_be_visible()
    notebook.run_all()

    question = notebook.cell('predict("valley")')
    expect(question.locator("summary")).to_be_hidden()
    question.get_by_text("Lower it.").click()
    expect(question.locator(".right .reason")).to_be_hidden()
    question.locator("summary").click()
    expect(question.locator(".right .reason")).to_be_visible()

    huber = notebook.lab("huber_fit")
    drag(page, huber.locator(".noUi-handle"), 400, 0)
    expect(huber.get_by_role("status")).to_have_text(readout_at("huber_fit", delta=100))
    huber.locator(".noUi-handle").press("Home")
    expect(huber.get_by_role("status")).to_have_text(readout_at("huber_fit", delta=0.01))
    huber.get_by_role("button", name="Reset").click()
    expect(huber.get_by_role("status")).to_have_text(readout_at("huber_fit"))

    outlier = notebook.lab("one_outlier")
    drag(page, outlier.locator(".mlbook-handle"), -50, -150)
    expect(outlier.get_by_role("status")).to_have_text(readout_at("one_outlier", point=[9, 70]))
    for _ in range(2):
        page.keyboard.press("Shift+ArrowDown")
    expect(outlier.get_by_role("status")).to_have_text(readout_at("one_outlier", point=[9, 52]))

    cell = notebook.rewrite("def huber_loss(", ANSWER.format(RIGHT.replace("r**2 / 2", "r**2")))
    expect(cell).to_contain_text("lacks its ½")
    cell = notebook.rewrite("def huber_loss(", ANSWER.format(RIGHT))
    expect(cell).to_contain_text("✓ huber_loss is right")
    summary = notebook.cell("chapter.progress()")
    expect(summary).to_contain_text(re.compile("solved: 1 of.*Predictions made: 1 of", re.DOTALL))

    notebook.command("docmanager:save")
    server.stop_kernels(page)
    notebook = open_notebook("01_regression.ipynb")
    for name in lab_names("01_regression"):
        cell = notebook.cell(f"def {name}(")
        expect(cell.get_by_alt_text(run("01_regression")[name].alt)).to_be_visible()
        expect(cell).to_contain_text("Run All Cells")
    expect(notebook.cell('predict("valley")')).to_contain_text("Lower it.")
    expect(notebook.cell("def huber_loss(")).to_contain_text(RIGHT)
    assert "model not found" not in page.content()
    assert [url for url in elsewhere if not url.startswith("data:")] == []


def test_links_lead_to_sections_of_this_chapter_and_of_others(page, open_notebook):
    notebook = open_notebook("01_regression.ipynb")
    notebook.cell("By the end you can").get_by_role("link", name="§1.4").click()
    expect(page.get_by_role("heading", name="1.4 Can we walk")).to_be_in_viewport()
    notebook = open_notebook("revision_sheet.ipynb")
    notebook.cell("## 5. ").get_by_role("link", name="§5.3").first.click()
    expect(page.get_by_role("heading", name=re.compile(r"^5\.3 "))).to_be_in_viewport()


def test_a_dense_screen_gets_a_pixel_for_each_of_its_own(browser, server):
    page = browser.new_page(viewport={"width": 1280, "height": 720}, device_scale_factor=2)
    notebook = server.open(page, "00_start_here.ipynb")
    notebook.run_all()
    picture = notebook.lab("first_lab").locator("img")
    expect(picture).to_have_js_property("naturalWidth", round(2 * picture.bounding_box()["width"]))
    server.stop_kernels(page)
    page.close()


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_every_lab_is_live_and_fits_the_window(page, open_notebook, chapter):
    notebook = open_notebook(f"{chapter}.ipynb")
    notebook.run_all()
    room = page.locator(".jp-Notebook").first.bounding_box()
    for name in lab_names(chapter):
        lab = notebook.lab(name)
        picture = lab.locator("img")
        expect(picture).to_have_js_property("naturalWidth", round(picture.bounding_box()["width"]))
        box = lab.bounding_box()
        assert box["height"] <= room["height"] and box["width"] <= room["width"], name
        assert lab.locator(".mlbook-failed").count() == 0, name
        if (movable := lab.locator(".noUi-handle, .mlbook-handle").first).count():
            # Some fits stay the same over a stretch of their slider, so visit both of its ends.
            picture.evaluate("(image) => { image.onload = () => image.classList.add('redrawn') }")
            is_slider = "noUi-handle" in movable.get_attribute("class")
            for key in ("Home", "End") if is_slider else ("ArrowLeft", "ArrowUp"):
                movable.press(key)
            expect(picture).to_have_class(re.compile("redrawn"))
    assert page.locator("mjx-merror").count() == 0
