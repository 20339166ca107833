"""A Sphinx extension that makes a search find sections, since a whole chapter is too long."""

import re
from collections.abc import Iterator
from pathlib import Path

from docutils import nodes
from docutils.utils import new_document
from sphinx.application import Sphinx
from sphinx.search import IndexBuilder, js_index

from mlbook._publish.site.maths import as_plain_text


def setup(app: Sphinx) -> None:
    # The index names each section by its whole address, so nothing may be added to it.
    app.add_js_file(None, body='DOCUMENTATION_OPTIONS.LINK_SUFFIX = "";')
    app.connect("build-finished", _write_index)


def _write_index(app: Sphinx, error: Exception | None) -> None:
    if error is not None:
        return
    index = IndexBuilder(app.env, "en", {}, "")
    for page in sorted(app.env.found_docs - {"index"}):
        for anchor, title, body in _sections(app.env.get_doctree(page)):
            entry = new_document(page)
            entry += nodes.section("", nodes.title(text=title), *body, ids=[anchor])
            index.feed(f"{page}.html#{anchor}", page, title, entry)
    with Path(app.outdir, "searchindex.js").open("w", encoding="utf-8") as file:
        index.dump(file, js_index)


def _sections(page: nodes.document) -> Iterator[tuple[str, str, list[nodes.Node]]]:
    """A title names the ideas that the Summary credits to the section, which ranks it first."""
    rows = [[_words(cell) for cell in row.children] for row in page.findall(nodes.row)]
    sections = list(page.findall(nodes.section))
    for section in sections:
        heading, *rest = section.children
        title = _words(heading)
        # The order of a section's ids differs between versions of the parser.
        numbered = [name for name in section["ids"] if name.startswith("section-")]
        if ideas := [row[0] for row in rows if row[-1] == f"§{title.partition(' ')[0]}"]:
            title += " · " + " · ".join(ideas)
        elif section is not sections[0] and not numbered:
            chapter = re.sub(r"^(\d+)\..*", r"Chapter \1", _words(sections[0].children[0]))
            title = f"{chapter}: {title}"
        body = [node.deepcopy() for node in rest if not isinstance(node, nodes.section)]
        yield (numbered or section["ids"])[0], title, body


def _words(node: nodes.Node) -> str:
    return "".join(
        as_plain_text(text.astext()) if isinstance(text.parent, nodes.math) else text.astext()
        for text in node.findall(nodes.Text)
    )
