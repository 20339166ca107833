"""The playground of chapter 8, worked as a student would work it."""

import re

import pytest
from book import BOOK
from playwright.sync_api import expect

from mlbook._publish.files import read_notebook

CHAPTER = "08_neural_networks.ipynb"
AT_REST = re.compile(r"^epoch 200;")
UNDER_WAY = re.compile(r"^epoch 1?\d\d;")
SEVERAL_FRAMES_MS = 700

# Leaves a mark for each frame that the kernel computes, whether or not it reaches the page.
COUNT_FRAMES = """
def run_until(*arguments, uncounted=run_until):
    with open({file!r}, "a") as marks:
        marks.write(".")
    return uncounted(*arguments)
"""


@pytest.fixture
def notebook(open_notebook):
    opened = open_notebook(CHAPTER)
    opened.run_all()
    return opened


def source_of(text):
    cells = read_notebook(BOOK.root / CHAPTER).cells
    return next(cell.source for cell in cells if text in cell.source)


def button(lab, name):
    return lab.get_by_role("button", name=name, exact=True)


def readout(lab):
    return lab.get_by_role("status")


def epoch(lab):
    return int(re.match(r"epoch (\d+)", readout(lab).inner_text())[1])


def stays_still(page, observe):
    """True if nothing changes once a frame that was already on its way has arrived."""
    page.wait_for_timeout(SEVERAL_FRAMES_MS)
    before = observe()
    page.wait_for_timeout(SEVERAL_FRAMES_MS)
    return observe() == before


def test_it_trains_only_while_playing_and_its_controls_answer_meanwhile(notebook, page):
    lab = notebook.lab("playground")
    expect(readout(lab)).to_have_text(AT_REST)
    trained = readout(lab).inner_text()
    assert stays_still(page, lambda: epoch(lab))

    button(lab, "Play").click()
    expect(readout(lab)).to_have_text(UNDER_WAY)
    button(lab, "Pause").click()
    expect(button(lab, "Play")).to_be_visible()
    assert stays_still(page, lambda: lab.locator("img").get_attribute("src"))

    paused_at = epoch(lab)
    button(lab, "Step").click()
    expect(readout(lab)).not_to_contain_text(f"epoch {paused_at};")
    assert stays_still(page, lambda: epoch(lab))
    assert epoch(lab) > paused_at

    button(lab, "Restart").click()
    expect(readout(lab)).to_contain_text("epoch 0;")
    button(lab, "Step").click()
    expect(readout(lab)).to_contain_text("epoch 1;")

    # Long after tanh has learned the spirals, only a new run with the identity makes such errors.
    button(lab, "Play").click()
    expect(readout(lab)).to_have_text(re.compile(r"^epoch \d+; mistakes: \d of "))
    lab.get_by_role("combobox").select_option("identity")
    expect(readout(lab)).to_have_text(re.compile(r"^epoch \d{3}; mistakes: [4-9]\d of "))
    expect(button(lab, "Pause")).to_be_visible()

    button(lab, "Reset").click()
    expect(readout(lab)).to_have_text(trained)
    expect(button(lab, "Play")).to_be_visible()
    assert stays_still(page, lambda: epoch(lab))


def test_rerunning_the_cell_leaves_no_old_run_going(notebook, page, tmp_path):
    marks = tmp_path / "frames"
    counting = source_of("def run_until(") + COUNT_FRAMES.format(file=str(marks))
    notebook.rewrite("def run_until(", counting)
    lab = notebook.lab("playground")
    button(lab, "Play").click()
    expect(readout(lab)).to_have_text(UNDER_WAY)
    assert len(marks.read_text()) >= 10

    notebook.rewrite("def playground(", source_of("def playground("))
    lab = notebook.lab("playground")
    expect(button(lab, "Play")).to_be_visible()
    expect(readout(lab)).to_have_text(AT_REST)
    page.wait_for_timeout(SEVERAL_FRAMES_MS)  # the new picture asks once to match the screen
    assert stays_still(page, marks.read_text)


def test_an_edited_model_is_the_one_that_trains(notebook):
    one_unit = source_of("def playground_run(").replace("[width] * depth", "[1]")
    notebook.rewrite("def playground_run(", one_unit)
    lab = notebook.lab("playground")
    button(lab, "Step").click()
    expect(readout(lab)).to_have_text(re.compile(r"^epoch 204; mistakes: [4-9]\d of "))
