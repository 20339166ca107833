"""A student's feedback, and the class's written answers, as pages that need no network."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from math_core import LatexError, LatexToMathML
from mdit_py_plugins.dollarmath import dollarmath_plugin

from mlbook.homework._handout import points_in_words
from mlbook.homework._homework import Paper, Written
from mlbook.homework._marking import Marked

_PAGE = """\
<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; \
img-src data:">
<title>{title}</title>
<style>
body {{ max-width: 46em; margin: 2em auto; padding: 0 1em; font: 16px/1.5 system-ui, sans-serif; }}
h2 {{ margin-top: 1.6em; font-size: 1.15em; border-bottom: 1px solid #ccc; }}
pre {{ padding: 0.5em 0.8em; background: #f3f4f6; white-space: pre-wrap; overflow-wrap: anywhere; }}
math[display] {{ margin: 0.5em 0; }}
</style>
<h1>{title}</h1>
{body}
"""


def feedback(paper: Paper, student: str, marked: Marked, row: Mapping[str, str]) -> bytes:
    """The points are those of the student's `row` in marks.csv, with the instructor's edits."""

    def out_of(column: str, points: float) -> str:
        return f"{escape(row[column])} of {points:g}" if row[column] else "not marked yet"

    def blocks() -> Iterator[str]:
        total = out_of("total", sum(question.points for question in paper.questions))
        yield f"<p><b>{escape(student)}</b>: {total}</p>"
        yield from (f"<p>Note: {escape(flag)}.</p>" for flag in marked.flags)
        for number, question in enumerate(paper.questions, start=1):
            if mark := marked.marks.get(question.name):
                points = out_of(question.name, question.points)
                yield f"<h2>Question {number}, {question.name}: {points}</h2>"
                first, *rest = mark.remarks or [""]
                yield from (_markdown(first), _quoted(mark.quoted), *map(_markdown, rest))

    return _page(paper.title, blocks())


def written_answers(question: Written, answers: Mapping[str, str]) -> bytes:
    blocks = [_markdown(question.text)]
    if question.answer:
        blocks.append(_markdown(f"**Model answer.** {question.answer}"))
    blocks.append(f"<p>Type each mark in marks.csv, in the column {question.name}.</p>")
    blocks += [f"<h2>{escape(student)}</h2>{_quoted(text)}" for student, text in answers.items()]
    return _page(f"{question.name} ({points_in_words(question.points)})", blocks)


def file_names(students: Iterable[str]) -> dict[str, str]:
    """For each student, a name that is safe, and theirs alone even where case does not count."""
    names: dict[str, str] = {}
    taken = set()
    for student in students:
        name = re.sub(r"[^\w -]", "_", student)[:50]
        if name != student or name.casefold() in taken:
            name += f"-{hashlib.sha256(ascii(student).encode()).hexdigest()[:6]}"
        taken.add(name.casefold())
        names[student] = f"{name}.html"
    return names


def _page(title: str, blocks: Iterable[str]) -> bytes:
    return _PAGE.format(title=escape(title), body="\n".join(blocks)).encode(errors="replace")


def _quoted(text: str) -> str:
    return f"<pre>{escape(text)}</pre>" if text else ""


def _markdown(text: str) -> str:
    return _renderer().render(text)


@cache
def _renderer() -> MarkdownIt:
    converter = LatexToMathML(fancy_error=False)

    def maths(latex: str, options: dict[str, Any]) -> str:
        try:
            return converter.convert_with_local_state(latex, displaystyle=options["display_mode"])
        except LatexError:
            return f"<code>{escape(latex)}</code>"

    renderer = MarkdownIt("js-default").use(dollarmath_plugin, renderer=maths, double_inline=True)
    vars(renderer)["validateLink"] = lambda _: True  # or it would drop the bank's SVG pictures
    return renderer
