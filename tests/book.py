"""The chapters, as the tests see them. A new source in notebooks/src is picked up by itself."""

import re
from functools import cache

from notebook_sources import SOURCES, notebook_from, sources, text_of

from mlbook import _book

CHAPTERS = [source.stem for source in sources() if source.name[0].isdigit()]


def source_text(chapter):
    return text_of(SOURCES / f"{chapter}.md")


def lab_names(chapter):
    return re.findall(r"^@lab\(.*?^def (\w+)", source_text(chapter), re.MULTILINE | re.DOTALL)


@cache
def run(chapter):
    """Every name that the chapter defines, after Run All."""
    return _book.run_cells(notebook_from(SOURCES / f"{chapter}.md"))
