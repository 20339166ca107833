"""One exercise. Its stub, its check and its worked solution all come from one function."""

import ast
import copy
import inspect
import textwrap
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from mlbook.exercises._answers import describe_error, diagnose, same, show
from mlbook.exercises._report import Report, Status

Function = Callable[..., Any]
Case = Mapping[str, Any]


@dataclass(frozen=True)
class Exercise:
    solution: Function
    cases: Sequence[Case]
    hints: Sequence[str]
    explanation: str
    mistakes: Mapping[str, Function]
    judge: Callable[..., str | None] | None
    tolerance: float

    @property
    def name(self) -> str:
        return self.solution.__name__

    def check(self, attempt: Function) -> Report:
        answers = self._answers(attempt)
        if answers[0] is ...:
            advice = "Replace the ... with your code, and run this cell again."
            return Report(Status.NOT_STARTED, f"{self.name}: not started. {advice}")
        expected = self._answers(self.solution)
        for index, answer in enumerate(answers):
            if (fault := self._fault(answer, expected[index], self.cases[index])) is not None:
                reply = self._known_mistake(answers) or fault
                if isinstance(answer, Exception):
                    code = getattr(attempt, "__code__", None)
                    reply = f"{describe_error(answer, code and code.co_filename)}\n{reply}"
                elif not reply:
                    guess = diagnose(answers, expected, index, self.tolerance)
                    reply = guess or "Work this case through by hand, or open the next hint."
                outcome = self._outcome(index, answer, expected[index])
                return Report(Status.WRONG, f"{outcome}\n{reply}".strip())
        return Report(Status.SOLVED, f"{self.name} is right.")

    def stub(self) -> str:
        heading, _ = self._source()
        return f"{heading}\n    return ..."

    def worked_solution(self) -> str:
        heading, body = self._source()
        return f"{heading.splitlines()[0]}\n{body}"

    def _answers(self, function: Function) -> list[Any]:
        """What each case returns or raises."""
        answers = []
        for case in self.cases:
            # By position, so that a student may rename the arguments.
            call = inspect.signature(self.solution).bind(**copy.deepcopy(dict(case)))
            try:
                with warnings.catch_warnings(action="ignore"):
                    answers.append(function(*call.args, **call.kwargs))
            except Exception as error:
                answers.append(error)
        return answers

    def _fault(self, answer: Any, expected: Any, case: Case) -> str | None:
        """None if the answer is right; else the reason, which is empty if it is not known yet."""
        if answer is None:
            return "Nothing came back. End the function with `return` and the result."
        if isinstance(answer, Exception):
            return ""
        if self.judge is None:
            return None if same(answer, expected, self.tolerance) else ""
        try:
            with warnings.catch_warnings(action="ignore"):
                return self.judge(answer, **case)
        except (AttributeError, IndexError, TypeError, ValueError) as error:
            return f"That is not the kind of result that the docstring asks for: {error}"

    def _known_mistake(self, answers: list[Any]) -> str | None:
        for reply, mistake in self.mistakes.items():
            pairs = zip(answers, self._answers(mistake), strict=True)
            if all(same(answer, wrong, self.tolerance) for answer, wrong in pairs):
                return reply
        return None

    def _outcome(self, index: int, answer: Any, expected: Any) -> str:
        arguments = ", ".join(f"{name}={show(value)}" for name, value in self.cases[index].items())
        call = f"{self.name}({arguments})"
        if isinstance(answer, Exception):
            return f"{call} stopped with an error."
        if self.judge is not None:
            return f"{call} gave {show(answer)}."
        digits = 10 if show(answer) == show(expected) else 4
        return f"{call} gave {show(answer, digits)}, expected {show(expected, digits)}."

    def _source(self) -> tuple[str, str]:
        """The `def` line without annotations, plus the docstring; and the rest."""
        source = textwrap.dedent(inspect.getsource(self.solution))
        definition: Any = ast.parse(source).body[0]
        for argument in ast.walk(definition.args):
            if isinstance(argument, ast.arg):
                argument.annotation = None
        docstring, lines = definition.body[0], source.splitlines()
        heading = [f"def {self.name}({ast.unparse(definition.args)}):"]
        heading += lines[docstring.lineno - 1 : docstring.end_lineno]
        return "\n".join(heading), "\n".join(lines[docstring.end_lineno :]).strip("\n")
