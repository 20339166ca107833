"""The steps of a build: draw the frames, write Markdown, run Sphinx, and move the result in."""

import io
import shutil
from collections.abc import Container
from pathlib import Path
from tempfile import TemporaryDirectory

from sphinx.application import Sphinx
from sphinx.util.console import strip_colors
from sphinx.util.docutils import docutils_namespace

from mlbook import _book
from mlbook.cli._site import _folder, _frames, _maths, _pages
from mlbook.exercises._prediction import STYLE_SHEET

_SETTINGS = {
    "project": "mlbook",
    "language": "en",
    "extensions": ["myst_parser", _maths.__name__],
    "myst_enable_extensions": ["dollarmath"],
    "smartquotes": False,
    "html_theme": "furo",
    "html_title": "mlbook",
    "html_static_path": [str(Path(__file__).with_name("web")), str(STYLE_SHEET)],
    "html_css_files": ["site.css", STYLE_SHEET.name],
    "html_js_files": [("labs.js", {"defer": "defer"})],
    "html_math_renderer": "mathml",
    "html_copy_source": False,
    "html_show_copyright": False,
    # A summary is fetched from its page, which a browser forbids when the site is in a folder.
    "html_show_search_summary": False,
}


def build(folder: Path, only_labs: Container[str] | None = None) -> list[str]:
    """Build the site in `folder`, and return its faults, such as a dead link.

    With `only_labs`, the other labs keep the still picture that their notebook holds.
    """
    _folder.require_ours(folder)
    notebooks = {path: _book.read(path) for path in _book.notebooks()}
    labs = [
        (path, name)
        for path, notebook in notebooks.items()
        for cell in notebook.cells
        for name in _pages.lab_names(cell)
        if only_labs is None or name in only_labs
    ]
    with TemporaryDirectory(prefix="mlbook-site-") as scratch:
        sources, site = Path(scratch, "sources"), Path(scratch, "site")
        flipbooks = _frames.draw_all(labs, site)
        print("Writing the pages", flush=True)
        sources.mkdir()
        (sources / "index.md").write_text(_pages.contents(notebooks), encoding="utf-8")
        for path, notebook in notebooks.items():
            page = _pages.page(path, notebook, flipbooks)
            (sources / f"{path.stem}.md").write_text(page, encoding="utf-8")
        warnings = _run_sphinx(sources, site)
        for path in notebooks:
            shutil.copyfile(path, site / path.name)
        _folder.move_in(site, folder)
    return [fault for flipbook in flipbooks.values() for fault in flipbook.faults] + warnings


def _run_sphinx(sources: Path, site: Path) -> list[str]:
    warnings = io.StringIO()
    with docutils_namespace():
        Sphinx(
            sources, None, site, sources / ".cache", "html", _SETTINGS, None, warning=warnings
        ).build()
    text = strip_colors(warnings.getvalue())
    return [line.removeprefix(str(sources)).lstrip("/\\") for line in text.splitlines() if line]
