"""What the handed-out notebook runs. It knows the visible cases, and no solution."""

import contextlib
import hashlib
import io
import json
from collections.abc import Mapping
from dataclasses import replace
from string import ascii_lowercase
from typing import TYPE_CHECKING, Any

from mlbook.exercises._attempt import Function, attempt
from mlbook.exercises._chapter import look_up, name_of
from mlbook.exercises._checker import Checker, Judge
from mlbook.exercises._report import Report, Result, Status, show_report
from mlbook.homework._values import decode

if TYPE_CHECKING:
    from mlbook.problems import Marking, Problem

VERSION = 1
_NO_ID = "Type your student id in the cell near the top, and run that cell. Then run this one."


class Sheet:
    """`mlbook homework make` writes the call that makes one, and the calls of its methods."""

    def __init__(self, data: str) -> None:
        self._data = json.loads(data)
        if self._data["version"] > VERSION:
            raise ValueError("A newer mlbook made this homework. Update mlbook to use it.")
        self._id = ""
        self._answers: dict[str, dict[str, str]] = {}

    def student(self, id: str) -> None:
        """Say who you are. The problems take their numbers from this."""
        self._id = str(id).strip()
        said = (
            f"This is the work of {self._id}." if self._id else "Type your id between the quotes."
        )
        self._say(Status.SOLVED if self._id else Status.NOT_STARTED, said)

    def check(self, function: Function) -> Result:
        """Try your function on the visible cases, and say how it went."""
        question, checker = self._exercise(name_of(function))
        if question["judged"]:
            checker = replace(checker, judge=lambda *_, **__: None)
        report = checker.assess(attempt(function, checker.calls, self._data["seconds"]))
        if report.status is Status.SOLVED and question["judged"]:
            said = "runs. Many answers are right here, so yours is judged only when it is marked."
            report = Report(Status.NOT_STARTED, f"{checker.name} {said}")
        elif report.status is Status.SOLVED:
            said = "is right on the visible cases. Marking may try others."
            report = Report(Status.SOLVED, f"{checker.name} {said}")
        self._say(report.status, report.text)
        return Result(report.status is Status.SOLVED, report.text)

    def show(self, name: str) -> None:
        """Show a problem, with your own numbers."""
        from IPython.display import Markdown, display

        if self._id:
            display(Markdown(self._problem(name).text))
        else:
            self._say(Status.NOT_STARTED, _NO_ID)

    def answer(self, name: str, /, **parts: str) -> None:
        """Answer a problem's parts `a`, `b`, … It says only how they were read."""
        typed = {letter: str(text) for letter, text in parts.items() if str(text).strip()}
        self._answers.setdefault(name, {}).update(typed)
        self._read_back(name)

    def score(
        self, question: Function | str, hidden: str = "", judge: Judge | None = None
    ) -> float:
        """For nbgrader's test cells: the points that a function, or the problem so named, earns."""
        if isinstance(question, str):
            marking = mark_parts(self._problem(question), self._answers.get(question, {}))
            return self._data["questions"][question]["points"] * marking.score
        facts, visible = self._exercise(name_of(question))
        passed: list[bool] = []
        for checker in [visible, *([unpack(json.loads(hidden))] if hidden else [])]:
            with contextlib.redirect_stderr(io.StringIO()):  # nbgrader fails a cell that warns
                answers = attempt(question, checker.calls, self._data["seconds"])
            passed += replace(checker, judge=judge).passes(answers)
        return facts["points"] * (sum(passed) / len(passed))

    def _exercise(self, name: str) -> tuple[dict[str, Any], Checker]:
        known = {key: each for key, each in self._data["questions"].items() if "checker" in each}
        question = look_up(known, name, "exercise", "homework")
        return question, unpack(question["checker"])

    def _problem(self, name: str) -> "Problem":
        known = {key: each for key, each in self._data["questions"].items() if "kind" in each}
        kind = look_up(known, name, "problem", "homework")["kind"]
        return problem_for(self._id, self._data["title"], name, kind)

    def _read_back(self, name: str) -> None:
        if not self._id:
            self._say(Status.NOT_STARTED, _NO_ID)
            return
        marking = mark_parts(self._problem(name), self._answers[name])
        lines = [
            f"({letter}) {reply if reading is None else reading or 'no answer yet'}"
            for letter, reading, reply in zip(
                ascii_lowercase, marking.readings, marking.replies, strict=False
            )
        ]
        status = Status.WRONG if None in marking.readings else Status.NOT_STARTED
        self._say(
            status, "\n".join(["Your answers are read as follows, and marked later.", *lines])
        )

    def _say(self, status: Status, text: str) -> None:
        show_report(Report(status, text))


def problem_for(student_id: str, title: str, name: str, kind: str) -> "Problem":
    from mlbook.problems import draw

    digest = hashlib.sha256(json.dumps([comparable(student_id), title, name]).encode()).digest()
    return draw(kind, int.from_bytes(digest[:6]))


def comparable(student_id: str) -> str:
    return "".join(student_id.casefold().split())


def mark_parts(problem: "Problem", typed: Mapping[str, str]) -> "Marking":
    return problem.mark([typed.get(letter, "") for letter in ascii_lowercase[: len(problem.parts)]])


def unpack(data: Any) -> Checker:
    return Checker(**decode(data), judge=None)
