"""A chapter's exercises and predictions, and how far the student has got with them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from IPython.display import display

from mlbook._display import display_with_still
from mlbook.exercises._exercise import Case, Exercise, Function
from mlbook.exercises._prediction import Prediction, PredictionForm
from mlbook.exercises._report import Report, Status

_Solution = TypeVar("_Solution", bound=Function)


class Chapter:
    """Students call `predict`, `check` and `progress`; authors, `exercise` and `add_prediction`."""

    def __init__(self) -> None:
        self._exercises: dict[str, Exercise] = {}
        self._predictions: dict[str, Prediction] = {}
        self._statuses: dict[str, Status] = {}
        self._forms: dict[str, PredictionForm] = {}
        self._progress_display: Any = None

    def check(self, function: Function) -> None:
        """Try your function on a few cases and say how it went. Its name picks the exercise."""
        if not callable(function):
            raise ValueError("Give check the function itself, with no brackets after its name.")
        name = getattr(function, "__name__", "")
        report = _look_up(self._exercises, name, "exercise").check(function)
        self._statuses[name] = report.status
        display(report)
        self._update_progress()

    def predict(self, name: str) -> None:
        """Ask the question called `name`. The reasons stay hidden until you have chosen."""
        prediction = _look_up(self._predictions, name, "prediction")
        if name not in self._forms:
            self._forms[name] = PredictionForm(form=prediction.form())
            self._forms[name].observe(lambda _: self._update_progress(), "chosen")
        display_with_still(
            self._forms[name], prediction.still(), "prediction", name=name, **prediction.facts()
        )

    def progress(self) -> None:
        """Show which exercises you have solved since the kernel started. It keeps up to date."""
        self._progress_display = display(self._progress(), display_id=True)

    def exercise(
        self,
        *,
        cases: Sequence[Case],
        hints: Sequence[str] = (),
        explanation: str = "",
        mistakes: Mapping[str, Function] | None = None,
        judge: Callable[..., str | None] | None = None,
        tolerance: float = 1e-6,
    ) -> Callable[[_Solution], _Solution]:
        """Make an exercise of the decorated solution, whose docstring states the task.

        Each case is a dict of arguments. `mistakes` maps a reply to a wrong solution that earns
        it. Where many answers are right, `judge(answer, **case)` returns None or what is wrong.
        """
        if not cases:
            raise ValueError("cases is empty, so any answer would pass. Give at least one.")

        def register(solution: _Solution) -> _Solution:
            if not solution.__doc__:
                raise ValueError(f"{solution.__name__} needs a docstring that states the task.")
            self._exercises[solution.__name__] = Exercise(
                solution, cases, hints, explanation, mistakes or {}, judge, tolerance
            )
            return solution

        return register

    def add_prediction(
        self, name: str, *, question: str, choices: Mapping[str, str], answer: str
    ) -> None:
        """Add a question in plain text. `choices` maps each choice to why it is right or wrong."""
        if answer not in choices:
            raise ValueError(f"answer is {answer!r}, but it must be one of {list(choices)}.")
        self._predictions[name] = Prediction(question, choices, answer)

    def _progress(self) -> Report:
        statuses = {name: self._statuses.get(name, Status.NOT_STARTED) for name in self._exercises}
        solved = list(statuses.values()).count(Status.SOLVED)
        lines = [f"Exercises solved: {solved} of {len(statuses)}"]
        lines += [f"{status.mark} {name}: {status.words}" for name, status in statuses.items()]
        if self._predictions:
            made = sum(form.chosen is not None for form in self._forms.values())
            lines.append(f"Predictions made: {made} of {len(self._predictions)}")
        overall = Status.SOLVED if solved == len(statuses) else Status.NOT_STARTED
        return Report(overall, "\n".join(lines))

    def _update_progress(self) -> None:
        if self._progress_display is not None:
            self._progress_display.update(self._progress())


def exercises_of(chapter: Chapter) -> Mapping[str, Exercise]:
    return chapter._exercises


def _look_up(known: Mapping[str, Any], name: str, kind: str) -> Any:
    if name not in known:
        raise ValueError(f"This chapter has no {kind} called {name!r}. It has: {', '.join(known)}.")
    return known[name]
