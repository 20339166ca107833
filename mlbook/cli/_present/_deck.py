"""Choose the slides from the cells of a notebook that has been run."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

from mlbook._save_hook import STILL_MARK, WIDGET_VIEW

# The first alternative steps over code, where ## starts a comment.
_LANDMARK = re.compile(
    r"^```(?s:.*?)^```|^(?P<heading>##? .*)|^(?P<keep>> \*\*Keep this\.\*\*.*(?:\n>.*)*)", re.M
)
_GOALS = re.compile(r"^\*\*By the end you can\*\*\s*\n(?:(?:[-*] |  ).*\n?)+", re.M)
_TRY_IT = re.compile(r"^\*\*Try it\.\*\*.*(?:\n.+)*", re.M)
_SECTION_NUMBER = re.compile(r"^\d+\.[\d.]*(?= )")
# These belong to a notebook whose cells can be run again, which a slide's cannot.
_NOTEBOOK_ONLY = {"table", "stamp", "progress"}


@dataclass(frozen=True, eq=False)
class Slide:
    """`heading`, `text` and `try_it` are Markdown, `note` is plain, and `outputs` are a cell's.

    The kinds are title, question, text, keep, prediction, lab, output and error. Two more, again
    and answer, have no content of their own: they come back to the `prediction` slide.
    """

    kind: str
    heading: str = ""
    text: str = ""
    outputs: Sequence[Any] = ()
    attachments: dict[str, Any] = field(default_factory=dict)
    note: str = ""
    try_it: str = ""
    prediction: "Slide | None" = None


def slides_from(cells: Sequence[Any], name: str) -> list[Slide]:
    """The title, then what is marked for a slide. If nothing is, every cell counts as marked."""
    cells = [cell for cell in cells if not _tags(cell) & {"exercise", "hints", "no-slide"}]
    title = _title(cells, name)
    slides = list(_under_headings(cells, title.heading, everything=False))
    if all(slide.kind == "error" for slide in slides):
        title = replace(title, text="", note="No cell is tagged “slide”, so all are shown.")
        slides = list(_under_headings(cells, title.heading, everything=True))
    if failures := sum(map(_has_failed, cells)):
        title = replace(title, note=f"{failures} of this notebook's cells failed.")
    return [title, *_with_questions(_with_answers(slides))]


def _title(cells: Sequence[Any], name: str) -> Slide:
    prose = "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    opening = prose.partition("\n## ")[0]
    headed = re.match(r"\s*(# .*)\s*((?:(?!#).+\n?)*)", opening)
    heading, first_paragraph = headed.groups() if headed else (f"# {name}", "")
    goals = _GOALS.search(opening)
    pictures = cells[0].get("attachments", {}) if cells else {}
    return Slide("title", heading, goals[0] if goals else first_paragraph, attachments=pictures)


def _under_headings(cells: Sequence[Any], title: str, everything: bool) -> Iterator[Slide]:
    heading, try_it, failed_under = f"#{title}", "", None
    for cell in cells:
        marked = everything or "slide" in _tags(cell)
        for slide in (_from_code if cell.cell_type == "code" else _from_prose)(cell, marked):
            if slide.kind == "heading":
                words = slide.text.lstrip("# ").rstrip()
                heading, try_it = "## " + _SECTION_NUMBER.sub(r"<small>\g<0></small>", words), ""
            elif slide.kind == "lab":
                yield replace(slide, heading=heading, try_it=try_it)
                try_it = ""
            elif slide.kind != "error":
                yield replace(slide, heading=heading)
            elif failed_under != heading:  # a section's later failures follow from its first
                failed_under = heading
                yield replace(slide, heading=heading)
        if cell.cell_type == "markdown" and (found := _TRY_IT.search(cell.source)):
            try_it = found[0]


def _from_prose(cell: Any, marked: bool) -> Iterator[Slide]:
    if cell.cell_type != "markdown":
        return

    def text(start: int, end: int | None) -> Iterator[Slide]:
        if marked and (passage := cell.source[start:end].strip()):
            yield Slide("text", text=passage, attachments=cell.get("attachments", {}))

    done = 0
    for landmark in _LANDMARK.finditer(cell.source):
        if landmark.lastgroup:
            yield from text(done, landmark.start())
            yield Slide(landmark.lastgroup, text=landmark[0])
            done = landmark.end()
    yield from text(done, None)


def _from_code(cell: Any, marked: bool) -> Iterator[Slide]:
    stamps = [output.data["text/plain"] for output in cell.outputs if _kind(output) == "stamp"]
    others, error = [], None
    for output in cell.outputs:
        if (kind := _kind(output)) in ("lab", "prediction"):
            live = {"data": {WIDGET_VIEW: output.data[WIDGET_VIEW]}, "metadata": {}}
            yield Slide(kind, outputs=[live], note=" ".join(stamps))
        elif output["output_type"] == "error":
            error = {"text": f"{output['ename']}: {output['evalue']}"}
        elif kind not in _NOTEBOOK_ONLY and output.get("name") != "stderr":
            others.append(output)
    if _has_failed(cell):
        start = "\n".join(cell.source.splitlines()[:4])
        text = f"**A cell failed.** Mend it, save, and reload this page.\n\n{_fenced(start)}"
        yield Slide("error", text=text, outputs=[error])
    elif marked and (others or error):
        yield Slide("output", outputs=others + [error] * bool(error))
    elif "slide" in _tags(cell) and not cell.outputs:
        yield Slide("text", text=_fenced(cell.source))


def _with_answers(slides: Sequence[Slide]) -> Iterator[Slide]:
    """Come back to each prediction after its lab, or at the latest before its section ends."""
    waiting: list[Slide] = []
    for slide, following in zip(slides, [*slides[1:], None], strict=False):
        yield slide
        if slide.kind == "prediction":
            waiting.append(slide)
        ends = following is None or following.kind == "keep" or following.heading != slide.heading
        if slide.kind == "lab" or ends:
            for asked in waiting:
                # One press too many on leaving the lab must not give the answer away.
                if slide is not asked:
                    yield Slide("again", asked.heading, prediction=asked)
                yield Slide("answer", asked.heading, prediction=asked)
            waiting = []


def _with_questions(slides: Iterable[Slide]) -> Iterator[Slide]:
    """A heading that asks a question opens its section with a slide of its own."""
    for heading, section in groupby(slides, lambda slide: slide.heading):
        if heading.endswith("?"):
            yield Slide("question", heading)
        yield from section


def _tags(cell: Any) -> set[str]:
    return set(cell.metadata.get("tags", ()))


def _kind(output: Any) -> str | None:
    return output.get("metadata", {}).get(STILL_MARK, {}).get("kind")


def _has_failed(cell: Any) -> bool:
    raised = any(output["output_type"] == "error" for output in cell.get("outputs", ()))
    return raised and "raises-exception" not in _tags(cell)


def _fenced(code: str) -> str:
    return f"````python\n{code}\n````"
