"""What a check says, whatever the exercise."""

import math

import numpy as np
import pytest

from mlbook.exercises import Chapter


@pytest.fixture
def chapter():
    made = Chapter()

    @made.exercise(cases=[{"r": np.array([1.0, -2.0])}, {"r": np.array([3.0, 0.5, 4.0])}])
    def cube(r: np.ndarray) -> np.ndarray:
        """Cube each entry."""
        return r**3  # entry by entry

    made.add_prediction("coin", question="<b>?", choices={"a": "No.", "b": "Yes."}, answer="b")
    return made


def reply(chapter, attempt):
    return repr(chapter._exercises["cube"].check(attempt))


def cubes_in_place(r):
    r **= 3
    return r


@pytest.mark.parametrize(
    "attempt",
    [
        lambda r: [value**3 for value in r],
        lambda renamed: renamed * renamed * renamed,
        lambda r: np.sign(r) * np.exp(3 * np.log(abs(r))),
        cubes_in_place,
    ],
)
def test_any_correct_solution_passes_every_time(chapter, attempt):
    assert reply(chapter, attempt) == reply(chapter, attempt) == "✓ cube is right."


@pytest.mark.parametrize(
    ("attempt", "advice"),
    [
        (lambda r: r**2, "cube(r=[1, -2]) gave [1, 4], expected [1, -8]."),
        (lambda r: r**3 + 1e-5, "gave [1.00001, -7.99999], expected [1, -8]."),
        (lambda r: [1, -8], "cube(r=[3, 0.5, 4])"),
        (lambda r: None, "`return`"),
        (lambda r: -(r**3), "sign is reversed"),
        (lambda r: r**3 / 2, "0.5 times"),
        (lambda r: r[:, None] ** 3, "should be an array of shape (2,), and yours is an array"),
        (lambda r: np.exp(3 * np.log(r)), "nan or inf"),
        (lambda r: r if r > 0 else -r, "np.where"),
        (lambda r: r > 0 and r < 1, "(a > 0) & (b > 0)"),
        (lambda r: np.max(0, r), "np.maximum(a, b)"),
        (lambda r: math.pow(r, 3), "numpy's functions take arrays"),
        (lambda r: r ^ 3, "`**`"),
        (lambda r: r * ..., "still waiting"),
        (lambda r: r[5], "lambda r: r[5]"),
    ],
)
def test_a_wrong_answer_gets_advice(chapter, attempt, advice):
    assert reply(chapter, attempt).startswith("✗")
    assert advice in reply(chapter, attempt)


def test_the_stub_and_the_solution_come_from_the_one_function(chapter):
    exercise = chapter._exercises["cube"]
    assert exercise.stub() == 'def cube(r):\n    """Cube each entry."""\n    return ...'
    assert exercise.worked_solution() == "def cube(r):\n    return r**3  # entry by entry"


def test_progress_follows_the_latest_check_and_the_predictions(chapter, capsys):
    def cube(r):
        return r**power

    chapter.predict("coin")
    chapter._forms["coin"].chosen = 0
    for power, summary in [(3, "solved: 1 of 1"), (2, "cube: not right yet")]:  # noqa: B007
        chapter.check(cube)
        chapter.progress()
        assert summary in capsys.readouterr().out
    assert "Predictions made: 1 of 1" in repr(chapter._progress())


def test_text_stays_text(chapter):
    assert "<img" not in chapter._exercises["cube"].check(lambda r: "<img src=x>")._repr_html_()
    prediction = chapter._predictions["coin"]
    assert "&lt;b&gt;?" in prediction.form() and "&lt;b&gt;?" in prediction.still()["text/html"]


def test_a_wrong_name_lists_the_right_ones(chapter):
    with pytest.raises(ValueError, match=r"no exercise called 'len'\. It has: cube"):
        chapter.check(len)
    with pytest.raises(ValueError, match="no brackets"):
        chapter.check(np.ones(2))


def test_a_listed_mistake_that_raises_is_not_blamed_for_other_errors_of_its_type():
    made = Chapter()

    @made.exercise(cases=[{"X": np.ones((3, 2))}], mistakes={"Transpose.": lambda X: X @ X})
    def gram(X):
        """XᵀX."""
        return X.T @ X

    check = made._exercises["gram"].check
    assert check(lambda X: X.T @ X.T).text.endswith("Transpose.")
    assert not check(lambda X: X.reshape(7)).text.endswith("Transpose.")
