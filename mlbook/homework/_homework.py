"""What an instructor's file says: the questions, their points, and which cases are hidden."""

import math
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from pathlib import Path
from typing import Any, TypeVar

from mlbook import _chapter_files
from mlbook.exercises._answers import Failure
from mlbook.exercises._attempt import Function
from mlbook.exercises._chapter import Chapter, exercises_of
from mlbook.exercises._checker import Case, Checker
from mlbook.exercises._exercise import Exercise
from mlbook.homework._values import encode

_Solution = TypeVar("_Solution", bound=Function)

# The other columns of marks.csv, and the other names of the student's notebook.
_TAKEN = "student", "id", "flag", "total", "homework", "np"


class HomeworkError(ValueError):
    """A fault that the instructor can mend. The message says how."""


@dataclass(frozen=True)
class Coding:
    name: str
    points: float
    text: str
    whole: Exercise
    visible: Checker
    hidden: Checker


@dataclass(frozen=True)
class FromBank:
    name: str
    points: float
    kind: str


@dataclass(frozen=True)
class Written:
    name: str
    points: float
    text: str
    answer: str


Question = Coding | FromBank | Written


class _Hidden(dict[str, Any]):
    pass


def hidden(case: Case) -> Case:
    """Mark one of an exercise's cases as used for marking only."""
    return _Hidden(case)


class Homework:
    """Questions, in the order that they are added. `seconds` limits each of the student's steps.

    The title identifies the homework and seeds its problems, so it must not change once handed out.
    """

    def __init__(self, title: str, *, introduction: str = "", seconds: float = 5) -> None:
        self._title, self._introduction = title, introduction
        self._seconds = _positive("seconds", seconds)
        self._questions: list[Question] = []

    def exercise(
        self, *, points: float, cases: Sequence[Case], text: str = "", **options: Any
    ) -> Callable[[_Solution], _Solution]:
        """As `Chapter.exercise`, with its options. Each case earns an equal share of the points.

        `text` is Markdown to stand above the stub.
        """

        def register(solution: _Solution) -> _Solution:
            chapter = Chapter()
            chapter.exercise(cases=cases, **options)(solution)
            [whole] = exercises_of(chapter).values()
            _refuse_unusable(whole)
            visible, unseen = (
                replace(whole, cases=[c for c in cases if isinstance(c, _Hidden) is side]).checker
                for side in (False, True)
            )
            self._add(Coding(whole.name, points, text, whole, visible, unseen))
            return solution

        return register

    def problem(self, kind: str, *, points: float, name: str | None = None) -> None:
        """A problem from the bank, with each student's own numbers. A proof is marked by hand.

        A `name` is needed only to tell two problems apart.
        """
        from mlbook.problems import draw

        sample, name = draw(kind, 0), name or kind.partition(".")[2]
        if sample.parts:
            self._add(FromBank(name, points, kind))
        else:
            answer = "\n\n- ".join([sample.solution, *sample.scheme])
            self._add(Written(name, points, sample.text, answer))

    def written(self, name: str, text: str, *, points: float, answer: str = "") -> None:
        """A question to answer in words, and to mark by hand. Only the marker sees `answer`."""
        self._add(Written(name, points, text, answer))

    def _add(self, question: Question) -> None:
        _positive("points", question.points)
        if not question.name.isidentifier() or question.name in _TAKEN:
            raise HomeworkError(
                f"{question.name!r} cannot name a question. Use letters, digits and _, "
                f"and none of {', '.join(_TAKEN)}."
            )
        if question.name in [other.name for other in self._questions]:
            raise HomeworkError(f"two questions are called {question.name}. Rename one.")
        self._questions.append(question)


@dataclass(frozen=True)
class Paper:
    """A homework as read from its file, whose text is `source`."""

    title: str
    introduction: str
    seconds: float
    questions: Sequence[Question]
    source: str

    @property
    def exercises(self) -> Mapping[str, Coding]:
        return {each.name: each for each in self.questions if isinstance(each, Coding)}


def load(path: Path) -> Paper:
    try:
        source = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise HomeworkError(f"{path} is not UTF-8. Save it as UTF-8.") from error
    try:
        module = _chapter_files.execute(source, str(path))
    except Exception as error:
        calls = traceback.extract_tb(error.__traceback__)
        lines = [f", line {call.lineno}" for call in calls if call.filename == str(path)]
        kind = "" if isinstance(error, HomeworkError) else f"{type(error).__name__}: "
        raise HomeworkError(f"{path}{''.join(lines[-1:])}: {kind}{error}") from error
    found = [value for value in vars(module).values() if isinstance(value, Homework)]
    if len(found) != 1 or not found[0]._questions:
        raise HomeworkError(
            f"{path} must make one Homework, and add questions to it. "
            "`mlbook homework new` writes an example."
        )
    [homework] = found
    return Paper(
        homework._title, homework._introduction, homework._seconds, homework._questions, source
    )


def _positive(name: str, value: Any) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise HomeworkError(f"{name} is {value!r}, but it must be a number above zero.")
    return float(value)


def _refuse_unusable(exercise: Exercise) -> None:
    if all(isinstance(case, _Hidden) for case in exercise.cases):
        raise HomeworkError(f"{exercise.name} needs at least one case that is not hidden.")
    checker = exercise.checker
    for index, answer in enumerate(checker.expected):
        where = f"case {index + 1} of {exercise.name}"
        if (fault := checker.fault(answer, index)) is not None:
            why = f"{answer.kind} {answer.message}" if isinstance(answer, Failure) else fault
            raise HomeworkError(f"the solution fails {where}: {why}")
        try:
            encode([checker.calls[index], answer])
        except TypeError as error:
            raise HomeworkError(f"in {where}, {error}") from error
