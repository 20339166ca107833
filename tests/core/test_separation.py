"""An unpenalised fit is refused exactly when it has no answer."""

import numpy as np
import pytest
import scipy.optimize
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from mlbook import datasets
from mlbook.classification import fit_exponential, fit_logistic, fit_one_vs_rest, fit_softmax

FITS = [fit_logistic, fit_exponential, fit_softmax]
CAUSE_AND_REMEDY = r"the classes.* are separable.*lam > 0"


def has_a_best_fit(X, y, class_count):
    """Stiemke's lemma: some strictly positive combination of the constraints is zero."""
    unit = np.eye(class_count)
    rows = [
        np.kron(unit[label] - unit[rival], [*x, 1])
        for x, label in zip(X, y, strict=True)
        for rival in range(class_count)
    ]
    A = np.transpose(rows)
    zeros = np.zeros(len(A))
    return scipy.optimize.linprog(np.ones(len(rows)), A_eq=A, b_eq=zeros, bounds=(1, None)).success


@pytest.mark.parametrize("fit", FITS)
@pytest.mark.parametrize(
    ("X", "y"),
    [
        ([[-2], [-1], [1], [2]], [-1, -1, 1, 1]),
        ([-1, 0, 1e-9, 1], [0, 0, 1, 1]),
        ([-1, 0, 0, 1], [0, 0, 1, 1]),
        (1.7e12 + np.array([-6e4, 0, 0, 6e4]), [0, 0, 1, 1]),
        ([[0.1, 0.2], [0.2, 0.1], [0.3, 0], [0, 0], [1, 1]], [0, 1, 0, 0, 1]),
        ([[0, 0], [1, 0], [2, 0], [3, 0], [1.5, 1]], [0, 1, 0, 1, 1]),
        (np.eye(4, 9), [0, 1, 1, 0]),
    ],
    ids=["gap", "hair", "tie", "tied times", "oblique ties", "rare indicator", "wide"],
)
def test_separable_classes_are_refused_with_cause_and_remedy(fit, X, y):
    with pytest.raises(ValueError, match=CAUSE_AND_REMEDY):
        fit(X, y)
    assert np.isfinite(fit(X, y, lam=1e-8).weights).all()


def test_one_separable_class_of_several_is_named():
    x, y = [0, 1, 2, 3, 9, 10], ["ash", "elm", "ash", "elm", "oak", "oak"]
    with pytest.raises(ValueError, match=r"'oak' are separable.*lam > 0"):
        fit_softmax(x, y)
    with pytest.raises(ValueError, match=r"class 'oak' against the rest.*" + CAUSE_AND_REMEDY):
        fit_one_vs_rest(x, y)


def test_the_full_breast_cancer_table_is_separable():
    table = datasets.breast_cancer()
    with pytest.raises(ValueError, match=CAUSE_AND_REMEDY):
        fit_logistic(table.X, table.y)


@pytest.mark.parametrize("overlap", [1e-2, 1e-5, 1e-8])
def test_the_slightest_overlap_is_fitted(overlap):
    model = fit_logistic([-1, overlap, -overlap, 1], [0, 0, 1, 1])
    # By symmetry w₀ = 0, and the slope of the loss in w vanishes where the two pulls balance.
    balance = scipy.optimize.brentq(
        lambda w: overlap / (1 + np.exp(-overlap * w)) - 1 / (1 + np.exp(w)), 0, 50
    )
    assert model.weights[0] == pytest.approx(balance, rel=1e-5)


def test_classes_that_only_an_intercept_would_separate_are_fitted_without_one():
    assert fit_logistic([1, 2, 3, 4], [0, 0, 1, 1], intercept=False).weights[0] > 0


def test_an_ordinary_fit_needs_no_linear_programme(monkeypatch):
    monkeypatch.delattr(scipy.optimize, "linprog")
    X, y = datasets.blobs(600, centres=[[-1, 0], [0, 1], [1, 0]])
    assert np.mean(fit_softmax(X, y).predict(X) == y) > 0.6
    assert np.mean(fit_logistic(X, y == 0).predict(X) == (y == 0)) > 0.7


def test_a_pixel_that_one_digit_never_inks_is_found_without_a_linear_programme(monkeypatch):
    monkeypatch.delattr(scipy.optimize, "linprog")
    digits = datasets.digits()
    shuffled = np.random.default_rng(0).permutation(digits.y)
    with pytest.raises(ValueError, match=CAUSE_AND_REMEDY):
        fit_softmax(digits.X, shuffled)


def test_a_class_at_the_end_of_a_column_is_fitted_if_the_boundary_cannot_move_there():
    x, y = [1, 1, 1, 2], [0, 0, 1, 1]
    assert np.isfinite(fit_logistic(x, y, intercept=False).weights).all()
    with pytest.raises(ValueError, match=CAUSE_AND_REMEDY):
        fit_logistic(x, y)


small = st.integers(-2, 2)


@settings(max_examples=200)
@given(st.lists(st.tuples(small, small, st.integers(0, 2)), min_size=7, max_size=16))
def test_a_fit_is_refused_exactly_when_it_has_no_answer(rows):
    X, labels = np.array(rows)[:, :2], np.array(rows)[:, 2]
    names, y = np.unique(labels, return_inverse=True)
    assume(len(names) > 1)
    fit, unscaled = fit_logistic if len(names) == 2 else fit_softmax, X * [1e-4, 1e5] + [0, 3e6]
    if has_a_best_fit(X, y, len(names)):
        residuals = fit(unscaled, y).predict_proba(unscaled) - np.eye(len(names))[y]
        assert np.abs(X.T @ residuals).max() < 1e-8
    else:
        with pytest.raises(ValueError, match=CAUSE_AND_REMEDY):
            fit(unscaled, y)
