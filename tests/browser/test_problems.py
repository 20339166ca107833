"""A student works a problem, practises and sits an exam in JupyterLab, by keyboard."""

import json
import shutil

import nbformat
import pytest
from book import unrun
from nbformat.v4 import new_code_cell
from playwright.sync_api import expect

from mlbook import problems
from mlbook._progress import ProgressFile

KIND = "regression.line_through_points"


@pytest.fixture
def folder(server):
    """The practice page with a chapter's form added, where progress is kept."""
    folder = server.folder / "practising"
    folder.mkdir()
    notebook = nbformat.reads(json.dumps(unrun("practice")), 4)
    notebook.cells.insert(0, new_code_cell("import os; os.environ.pop('MLBOOK_PROGRESS', '');"))
    notebook.cells.append(new_code_cell(f"problems.ask({KIND!r})"))
    nbformat.write(notebook, folder / "practice.ipynb")
    shutil.copy(server.folder / "01_regression.ipynb", folder)
    yield folder
    shutil.rmtree(folder)


def press(form, label):
    form.get_by_role("button", name=label, exact=True).press("Enter")


def test_a_problem_practice_and_an_exam_that_outlives_its_kernel(
    folder, open_notebook, server, page
):
    notebook = open_notebook("practising/practice.ipynb")
    notebook.run_all()

    form = notebook.cell("problems.ask").locator(".mlbook-problems")
    press(form, "Another like it")
    expect(form.get_by_role("textbox").first).to_be_focused()
    expect(form.locator("mjx-container").first).to_be_visible()
    page.keyboard.type("sqrt(2)/2")
    expect(form).to_contain_text("Read as sqrt(2)/2 = 0.707107")
    page.keyboard.type("\n<b>\n1\n")
    expect(form).to_contain_text("Nothing was marked")
    expect(form.get_by_role("textbox").nth(1)).to_be_focused()
    form.get_by_role("textbox").nth(1).fill("100")
    page.keyboard.press("Enter")
    expect(form).to_contain_text("0 of 5 marks")
    [attempt] = ProgressFile(folder).read("practice").values()
    for index, answer in enumerate(problems.draw(KIND, attempt["seed"]).answers):
        form.get_by_role("textbox").nth(index).fill(answer)
    page.keyboard.press("Enter")
    expect(form).to_contain_text("Worked solution")
    expect(form.get_by_role("button", name="Another like it")).to_be_focused()

    form = notebook.cell("problems.mock_exam").locator(".mlbook-problems")
    press(form, "Start the clock")
    expect(form.get_by_role("radio").first).to_be_focused()
    page.keyboard.press("ArrowDown")
    expect(form.get_by_role("radio").nth(1)).to_be_checked()
    press(form, "Next")
    expect(form.get_by_role("button", name="Question 1, answered")).to_be_visible()
    notebook.command("docmanager:save")
    server.stop_kernels(page)

    notebook = open_notebook("practising/practice.ipynb")
    expect(notebook.cell("problems.ask")).to_contain_text("Run All Cells to get new numbers")
    notebook.run_all()
    form = notebook.cell("problems.mock_exam").locator(".mlbook-problems")
    expect(form.get_by_role("timer")).to_contain_text("left")
    press(form, "Question 1, answered")
    expect(form.get_by_role("radio").nth(1)).to_be_checked()
    press(form, "Hand in…")
    press(form, "Hand in, and see my marks")
    expect(form).to_contain_text("The exam is over")

    form = notebook.cell("problems.practise").locator(".mlbook-problems")
    form.get_by_role("checkbox", name="Problems and proofs").press("Space")
    press(form, "Start")
    expect(form.get_by_role("button", name="Turn the card")).to_be_focused()
    page.keyboard.press("Enter")
    press(form, "I knew it")
    expect(form.get_by_role("button", name="Turn the card")).to_be_focused()
    press(form, "Stop")
    form.get_by_role("link", name="§1.2 ").press("Enter")
    expect(page.get_by_role("heading", name="1.2 Can we find the best line")).to_be_in_viewport()
