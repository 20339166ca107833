"""One exercise. Its stub, its check and its worked solution all come from one function."""

import ast
import inspect
import textwrap
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from mlbook.exercises._advice import diagnose
from mlbook.exercises._answers import Failure, same, show
from mlbook.exercises._attempt import Call, Function, answers_of, attempt
from mlbook.exercises._report import Report, Status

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

    @cached_property
    def calls(self) -> list[Call]:
        """The cases, by position where that is allowed, so that a student may rename arguments."""
        bound = (inspect.signature(self.solution).bind(**case) for case in self.cases)
        return [(call.args, call.kwargs) for call in bound]

    @cached_property
    def expected(self) -> list[Any]:
        return answers_of(self.solution, self.calls)

    def check(self, function: Function) -> Report:
        return self.assess(attempt(function, self.calls))

    def assess(self, answers: list[Any]) -> Report:
        """The reply to a function that gave these answers, one for each case."""
        if answers[0] is ...:
            advice = "Replace the ... with your code, and run this cell again."
            return Report(Status.NOT_STARTED, f"{self.name}: not started. {advice}")
        for index, answer in enumerate(answers):
            if (fault := self.fault(answer, index)) is not None:
                reply = self.known_mistake(answers) or fault
                if isinstance(answer, Failure):
                    error = f"{answer.kind}: {answer.message}" if answer.kind else answer.message
                    reply = "\n".join(filter(None, [error, answer.line, answer.advice, reply]))
                elif not reply:
                    guess = diagnose(answers, self.expected, index, self.tolerance)
                    reply = guess or "Work this case through by hand, or open the next hint."
                return Report(Status.WRONG, f"{self._outcome(index, answer)}\n{reply}".strip())
        return Report(Status.SOLVED, f"{self.name} is right.")

    def fault(self, answer: Any, index: int) -> str | None:
        """None if the answer to this case is right; else the reason, which may be empty."""
        if answer is None:
            return "Nothing came back. End the function with `return` and the result."
        if isinstance(answer, Failure):
            return ""
        if self.judge is None:
            return None if same(answer, self.expected[index], self.tolerance) else ""
        try:
            with warnings.catch_warnings(action="ignore"):
                return self.judge(answer, **self.cases[index])
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
            return f"That is not the kind of result that the docstring asks for: {error}"

    def known_mistake(self, answers: list[Any]) -> str | None:
        for reply, wrong_answers in self._answers_of_mistakes.items():
            pairs = zip(answers, wrong_answers, strict=True)
            if all(same(answer, wrong, self.tolerance) for answer, wrong in pairs):
                return reply
        return None

    def stub(self) -> str:
        heading, _ = self._source()
        return f"{heading}\n    return ..."

    def worked_solution(self) -> str:
        heading, body = self._source()
        return f"{heading.splitlines()[0]}\n{body}"

    @cached_property
    def _answers_of_mistakes(self) -> dict[str, list[Any]]:
        return {reply: answers_of(mistake, self.calls) for reply, mistake in self.mistakes.items()}

    def _outcome(self, index: int, answer: Any) -> str:
        arguments = ", ".join(f"{name}={show(value)}" for name, value in self.cases[index].items())
        call = f"{self.name}({arguments})"
        if isinstance(answer, Failure):
            return f"{call} stopped with an error." if answer.kind else f"{call} was stopped."
        if self.judge is not None:
            return f"{call} gave {show(answer)}."
        expected = self.expected[index]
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
