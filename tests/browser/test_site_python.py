"""The site from a server, where its pages run Python."""

import html
import json
import threading

import pytest
from book import BOOK, SOURCES
from jupyterlab_driver import PATIENCE_MS
from marionette_driver import By, Wait
from playwright.sync_api import expect

from mlbook import problems
from mlbook._progress.record import Progress
from mlbook._publish.cells import exercises_in
from mlbook._publish.site.serving import server_for

RIGHT = "def mean_square(r):\n    return np.mean(r**2)"
KEY = "00_start_here/mean_square"
ASK_ALL = """async (requests) => {
    const { ask } = await import("./_static/python.js");
    return Promise.all(requests.map((request) => ask(() => request)));
}"""


@pytest.fixture(scope="module")
def address(site):
    assert (site / "python").is_dir(), "the build could not fetch the runtime; it says why above"
    with server_for(site, 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        host, port = server.socket.getsockname()
        assert host == "127.0.0.1"
        yield f"http://{host}:{port}"
        server.shutdown()


@pytest.fixture
def asked(page, address):
    """What the page and its worker ask for. Another address, or any error, fails the test."""
    urls, errors = [], []
    page.context.on("request", lambda request: urls.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    yield urls
    assert errors == []
    assert [url for url in urls if not url.startswith((address, "data:", "blob:"))] == []


def answer(page, code):
    box = page.locator(".mlbook-exercise").first
    box.locator(".CodeMirror").evaluate("(editor, code) => editor.CodeMirror.setValue(code)", code)
    box.get_by_role("button", name="Check").click()
    return box.get_by_role("status")


def test_an_exercise_replies_survives_endless_loops_and_is_kept(page, address, asked):
    page.clock.install()
    page.goto(f"{address}/00_start_here.html")
    expect(page.locator(".CodeMirror")).to_contain_text("return ...")
    assert "Run All" not in page.locator("article").inner_text()
    assert not any("pyodide" in url for url in asked)

    expect(answer(page, RIGHT.replace("np.mean", "np.sum"))).to_contain_text("sum of the squares")
    expect(answer(page, RIGHT[:-1])).to_contain_text("SyntaxError")
    expect(answer(page, "print('<b>hi</b>')")).to_contain_text("<b>hi</b>")
    expect(answer(page, "def mean_square(r):\n    while True: r = r")).to_contain_text("endless")
    # A loop inside one call of C is past Python's own reach, so the page ends the worker.
    reply = answer(page, "import itertools\nsum(itertools.repeat(0))")
    expect(reply).to_contain_text("Checking")
    page.clock.fast_forward(20_000)
    expect(reply).to_contain_text("endless")
    expect(answer(page, RIGHT)).to_contain_text("mean_square is right")

    page.locator(".mlbook-prediction input").nth(1).check()
    page.reload()
    expect(page.locator(".CodeMirror")).to_contain_text("np.mean(r**2)")
    expect(page.locator(".mlbook-prediction input").nth(1)).to_be_checked()


def test_every_solution_and_every_listed_slip_gets_the_notebooks_reply(page, address, asked):
    wanted = []
    for source in BOOK.sources:
        for name, exercise in exercises_in(SOURCES[source.name]).items():
            key, module = f"{source.name}/{name}", source.name.partition("_")[2]
            wanted.append((key, exercise.worked_solution(), f"{name} is right."))
            listed = f"from mlbook.exercises.{module} import chapter\n{name} = "
            listed += f"chapter._exercises[{name!r}].mistakes"
            wanted += [(key, f"{listed}[{reply!r}]", reply) for reply in exercise.mistakes]
    page.goto(f"{address}/00_start_here.html")
    replies = page.evaluate(ASK_ALL, [{"exercise": key, "code": code} for key, code, _ in wanted])
    texts = [html.unescape(reply["report"]) for reply in replies]
    assert [
        text for (*_, reply), text in zip(wanted, texts, strict=True) if reply not in text
    ] == []


def test_a_seed_gives_the_same_problem_under_the_pages_python_and_numpy(page, address, asked):
    code = "from mlbook import problems\nprint(repr(problems.draw({!r}, 7).answers))"
    page.goto(f"{address}/00_start_here.html")
    kinds = problems.kinds()
    replies = page.evaluate(ASK_ALL, [{"exercise": KEY, "code": code.format(k)} for k in kinds])
    expected = [repr(problems.draw(kind, 7).answers) for kind in kinds]
    assert [reply["printed"].strip() for reply in replies] == expected


def test_problems_and_the_mock_exam_work_on_a_phone(page, address, asked):
    page.set_viewport_size({"width": 390, "height": 740})
    page.goto(f"{address}/01_regression.html")
    form = page.locator(".mlbook-form").first
    expect(form.get_by_role("button", name="Another like it")).to_be_visible()
    assert not any("pyodide" in url for url in asked)
    form.get_by_role("button", name="Another like it").click()
    for field in form.get_by_role("textbox").all() or [form.get_by_role("textbox").first]:
        field.fill("1234/7")
    expect(form).to_contain_text("176.")
    expect(form.locator("math").first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390

    page.goto(f"{address}/practice.html")
    exam = page.locator(".mlbook-form").last
    exam.locator(".mlbook-primary").click()
    expect(exam.get_by_role("timer")).to_contain_text("left")
    exam.get_by_role("radio").first.check()
    expect(exam).to_have_attribute("aria-busy", "false")
    page.reload()
    expect(exam.get_by_role("timer")).to_contain_text("left")
    expect(exam.get_by_role("radio").first).to_be_checked()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_progress_goes_to_and_from_the_notebooks_file(page, address, asked):
    def restore(content):
        file = {"name": "mine.json", "mimeType": "application/json", "buffer": content.encode()}
        page.locator("#restore").set_input_files(file)
        return page.locator("#restored")

    page.goto(f"{address}/00_start_here.html")
    page.locator(".mlbook-prediction input").first.check()
    page.goto(address)
    notebooks = Progress()
    notebooks.write("exercises", KEY, "solved")
    expect(restore(notebooks.download()[:-9])).to_contain_text("damaged")
    newer = json.loads(notebooks.download()) | {"version": 99}
    expect(restore(json.dumps(newer))).to_contain_text("newer")
    expect(restore(notebooks.download())).to_contain_text("merged")
    expect(page.locator("tbody tr").first.locator("td + td")).to_have_text(["1 of 1", "1 of 1"])
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    notebooks.restore(download.value.path().read_bytes())
    assert list(notebooks.read("predictions")) == ["00_start_here/through_the_point"]


def test_damaged_or_full_storage_gives_a_notice_and_loses_nothing(page, address, asked):
    page.goto(f"{address}/00_start_here.html")
    page.evaluate("localStorage['mlbook-progress'] = '{half'")
    page.reload()
    expect(page.locator(".mlbook-alert")).to_contain_text("set aside")
    assert page.evaluate("Object.values(localStorage)").count("{half") == 1
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('quota') } }")
    page.locator(".mlbook-prediction input").first.check()
    expect(page.locator(".mlbook-alert")).to_contain_text("full or blocked")
    with page.expect_download() as download:
        page.locator(".mlbook-alert").get_by_role("button", name="Download").click()
    assert "through_the_point" in download.value.path().read_text()


def test_a_lab_an_exercise_and_a_problem_work_in_firefox(firefox, address):
    def run(script):
        return firefox.execute_script(script, sandbox=None)

    def until(condition):
        Wait(firefox, timeout=PATIENCE_MS / 1000).until(lambda _: run(f"return {condition}"))

    def find(selector):
        until(f"!!document.querySelector('{selector}')")
        return firefox.find_element(By.CSS_SELECTOR, selector)

    firefox.navigate(f"{address}/01_regression.html?degree=14#lab-polynomial_fit")
    until("/15 weights/.test(document.querySelector('#lab-polynomial_fit').innerText)")
    find(".mlbook-exercise .mlbook-bar button").click()
    assert "not started" in find(".mlbook-reply .mlbook-report").text
    find(".mlbook-form button").click()
    find(".mlbook-form input").send_keys("3/4")
    until("document.querySelector('.mlbook-form').innerText.includes('0.75')")
    assert find(".mlbook-form math").is_displayed()
