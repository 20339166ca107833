"""The playground of chapter 8, worked as a student would work it."""

import re

from book import stored
from playwright.sync_api import expect

CHAPTER = "08_neural_networks"
SEVERAL_FRAMES_MS = 700


def source_of(text):
    return next(cell.source for cell in stored(CHAPTER).cells if text in cell.source)


def test_it_trains_only_while_playing_and_follows_its_controls_and_edits(page, open_notebook):
    def press(name):
        lab.get_by_role("button", name=name, exact=True).click()

    def at_rest():
        expect(lab.get_by_role("button", name="Play")).to_be_visible()
        expect(lab.locator(".mlbook-waiting")).to_have_count(0)
        before = readout.inner_text()
        page.wait_for_timeout(SEVERAL_FRAMES_MS)
        assert readout.inner_text() == before
        return before

    notebook = open_notebook(f"{CHAPTER}.ipynb")
    notebook.run_all()
    lab = notebook.lab("playground")
    readout = lab.get_by_role("status")
    trained = at_rest()
    assert trained.startswith("epoch 200;")

    press("Play")
    expect(readout).to_have_text(re.compile(r"^epoch \d\d;"))
    press("Pause")
    epoch = int(re.match(r"epoch (\d+)", at_rest())[1])
    press("Step")
    expect(readout).to_contain_text(f"epoch {epoch + 1};")
    press("Restart")
    expect(readout).to_contain_text("epoch 0;")

    press("Play")
    lab.get_by_role("combobox", name="activation").select_option("identity")
    expect(readout).to_have_text(re.compile(r"^epoch [3-9]\d; mistakes: [4-9]\d of "))
    expect(lab.get_by_role("button", name="Pause")).to_be_visible()
    press("Reset")
    assert at_rest() == trained

    one_unit = source_of("def playground_run(").replace("[width] * depth", "[1]")
    notebook.rewrite("def playground_run(", one_unit)
    notebook.lab("playground")
    press("Step")
    expect(readout).to_have_text(re.compile(r"^epoch 201; mistakes: [4-9]\d of "))

    press("Play")
    notebook.command("notebook:run-cell")
    expect(readout).to_contain_text("epoch 200;")
    at_rest()
