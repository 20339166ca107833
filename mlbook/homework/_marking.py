"""Mark one notebook.

Its code runs twice. The process that is given the visible inputs supplies all that feedback quotes.
Of the process that is given the hidden ones, only right and wrong is used, so it can leak nothing.
"""

import builtins
import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from string import ascii_lowercase
from typing import Any

from mlbook.exercises._answers import Failure, was_stopped
from mlbook.exercises._checker import Checker
from mlbook.homework._handout import PLACEHOLDER, QUESTION_MARK, STAMP
from mlbook.homework._homework import Coding, FromBank, Paper, Written
from mlbook.homework._sheet import VERSION, mark_parts, problem_for
from mlbook.homework._supervisor import Outcome, Supervisor

Cells = Sequence[tuple[str, str]]

_NO_ANSWER = "No answer was found."
_LONGEST_TEXT = 20_000
_QUESTION = re.compile(QUESTION_MARK.format(r"(\w+)"))


@dataclass
class Mark:
    """`points` is None where a person must decide. `quoted` holds the student's words, as text.

    `remarks` are Markdown, and never the student's. Each slip is counted across the class.
    """

    points: float | None
    quoted: str = ""
    remarks: list[str] = field(default_factory=list)
    slips: list[str] = field(default_factory=list)


@dataclass
class Marked:
    student_id: str = ""
    flags: list[str] = field(default_factory=list)
    marks: dict[str, Mark] = field(default_factory=dict)
    is_complete: bool = True


def mark_notebook(
    paper: Paper, cells: Cells, metadata: dict[str, Any], cancel: threading.Event
) -> Marked:
    code = [text for kind, text in cells if kind == "code"]
    sections = _sections(cells)
    if reason := _why_not_this_homework(paper, metadata, code, sections):
        return Marked(flags=[reason])
    supervisor = Supervisor(code, paper.seconds, cancel)
    seen = supervisor.run({name: each.visible.calls for name, each in paper.exercises.items()})
    wanted = {
        name: each.hidden.calls
        for name, each in paper.exercises.items()
        if each.hidden.calls and any(not was_stopped(a[0]) for a in seen.tries.get(name, []))
    }
    unseen = supervisor.run(wanted) if wanted else Outcome(is_complete=True)
    marked = Marked(seen.student_id, is_complete=seen.is_complete and unseen.is_complete)
    for question in paper.questions:
        if isinstance(question, Coding):
            mark = _mark_exercise(question, seen, unseen)
        elif isinstance(question, FromBank):
            mark = _mark_problem(question, seen, paper.title)
        else:
            mark = _gather_answer(question, sections, marked.flags)
        marked.marks[question.name] = mark
    if not marked.is_complete:
        marked.flags.append("its code could not be run to the end")
        for mark in marked.marks.values():
            mark.points = mark.points or None  # a zero may only mean that we never got there
    if not seen.student_id and any(isinstance(each, FromBank) for each in paper.questions):
        marked.flags.append("no student id")
    return marked


def _why_not_this_homework(
    paper: Paper, metadata: dict[str, Any], code: list[str], sections: dict[str, str]
) -> str | None:
    match metadata.get(STAMP):
        case {"version": int(version)} if version > VERSION:
            return "a newer mlbook made this notebook"
        case {"title": str(title)} if title != paper.title:
            return f"wrong homework: this is “{title[:100]}”"
    # Some editors drop a notebook's metadata, so its questions count as well.
    found = {*sections, *re.findall(r"def\s+(\w+)", "\n".join(code))}
    if "mlbook" in metadata or found.isdisjoint(question.name for question in paper.questions):
        return "wrong homework: this is some other notebook"
    return None


def _mark_exercise(question: Coding, seen: Outcome, unseen: Outcome) -> Mark:
    name, visible, hidden = question.name, question.visible, question.hidden
    tries = seen.tries.get(name) or ([seen.unparsed[name]] if name in seen.unparsed else [])
    if not tries:
        return Mark(0, remarks=[f"No function `{name}` was found, other than the stub."])
    answers, passed = _best(visible, tries)
    hidden_answers, hidden_passed = _best(hidden, unseen.tries.get(name, []))
    cases = len(question.whole.cases)
    mark = Mark(question.points * (passed + hidden_passed) / cases)
    mark.remarks.append(f"Right on {passed + hidden_passed} of {cases} cases.")
    if passed + hidden_passed < cases:
        if passed < len(visible.cases):
            statements = (step for step in seen.left_out if ", statement " in step)
            causes = [f"Code {step} was left out. {seen.left_out[step]}" for step in statements]
            mark.quoted = "\n".join([visible.assess(answers).text, *causes])[:_LONGEST_TEXT]
        slip = _known_slip(question, answers, hidden_answers) or _kind_of_slip(answers)
        if not mark.quoted:
            mark.remarks.append("It passes the visible cases, and fails a hidden one.")
            slip = slip or _kind_of_slip(hidden_answers)
        if slip and slip not in mark.quoted:
            mark.remarks.append(slip)
        mark.slips.append(slip or "A wrong result, of no listed kind.")
    mark.remarks.append(question.whole.explanation)
    return mark


def _best(checker: Checker, tries: list[list[Any]]) -> tuple[list[Any], int]:
    scored = [(answers, sum(checker.passes(answers))) for answers in tries]
    return max(scored, key=lambda pair: pair[1], default=([], 0))


def _known_slip(question: Coding, answers: list[Any], hidden_answers: list[Any]) -> str | None:
    on_visible = question.visible.known_mistakes(answers)
    on_hidden = question.hidden.known_mistakes(hidden_answers) if hidden_answers else on_visible
    return next((reply for reply in on_visible if reply in on_hidden), None)


def _kind_of_slip(answers: list[Any]) -> str | None:
    """In words that hold nothing from the student's process."""
    for answer in answers:
        if was_stopped(answer):
            return "It gave no result: it ran too long, used too much memory, or ended Python."
        if isinstance(answer, Failure):
            is_standard = answer.kind.endswith("Error") and hasattr(builtins, answer.kind)
            return f"It stops with an error{f' ({answer.kind})' if is_standard else ''}."
    return None


def _mark_problem(question: FromBank, seen: Outcome, title: str) -> Mark:
    if not (typed := seen.typed.get(question.name)):
        return Mark(0, remarks=[_NO_ANSWER])
    if not seen.student_id:
        return Mark(None, remarks=["Without a student id, the problem's numbers are not known."])
    problem = problem_for(seen.student_id, title, question.name, question.kind)
    marking = mark_parts(problem, typed)
    mark = Mark(question.points * marking.score, remarks=[problem.text])
    lines = []
    parts = zip(ascii_lowercase, marking.replies, marking.earned, marking.readings, strict=False)
    for letter, reply, earned, reading in parts:
        lines.append(f"({letter}) {typed.get(letter, '')}")
        if reading is None:  # such a reply may quote the answer
            lines.append(f"    {reply}")
            reply = "The answer could not be read."
        mark.remarks.append(f"{'✓' if earned else '✗'} **({letter})** {reply}")
        if letter in typed and not earned:
            mark.slips.append(f"({letter}) {reply}")
    mark.quoted = "\n".join(lines)
    mark.remarks.append(f"**Solution.** {problem.solution}")
    return mark


def _gather_answer(question: Written, sections: dict[str, str], flags: list[str]) -> Mark:
    if question.name not in sections:
        flags.append(f"the question {question.name} was deleted: look for its answer")
        return Mark(None)
    text = sections[question.name].replace(PLACEHOLDER, "").strip()
    if len(text) > _LONGEST_TEXT:
        text = f"{text[:_LONGEST_TEXT]}\n[See the notebook for the rest.]"
    return Mark(None, quoted=text) if text else Mark(0, remarks=[_NO_ANSWER])


def _sections(cells: Cells) -> dict[str, str]:
    """The text of the cells under each question, up to the next."""
    sections: dict[str, list[str]] = {}
    current: list[str] = []
    for _, text in cells:
        if found := _QUESTION.match(text):
            current = sections.setdefault(found[1], [])
        else:
            current.append(text)
    return {name: "\n\n".join(texts) for name, texts in sections.items()}
