import os
import shutil

import pytest
from jupyterlab_driver import CHROMIUM, PATIENCE_MS, chromium, jupyterlab
from marionette_driver.marionette import Marionette


@pytest.fixture(scope="session")
def has_chromium():
    if CHROMIUM is None:
        reason = "no Chromium: install it, or name a Chrome-like browser in MLBOOK_CHROMIUM"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


# Not for the session: Playwright keeps an event loop running, and other tests need their own.
@pytest.fixture(scope="module")
def browser(has_chromium):
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser):
    context = browser.new_context(viewport={"width": 1280, "height": 720})
    context.set_default_timeout(PATIENCE_MS)
    yield context.new_page()
    context.close()


@pytest.fixture(scope="session")
def server(has_chromium, tmp_path_factory):
    with jupyterlab(tmp_path_factory.mktemp("jupyter")) as running:
        yield running


@pytest.fixture
def open_notebook(server, page):
    """Opens a notebook of `server.folder` by name, and stops its kernel after the test."""
    yield lambda name: server.open(page, name)
    server.stop_kernels(page)


@pytest.fixture
def firefox(tmp_path):
    """An ordinary Firefox, which Playwright cannot drive, by way of Marionette."""
    if not (path := shutil.which("firefox-esr") or shutil.which("firefox")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Firefox")
    browser = Marionette(bin=path, port=0, headless=True, gecko_log=str(tmp_path / "firefox.log"))
    try:
        browser.start_session()
        yield browser
    finally:
        browser.cleanup()
