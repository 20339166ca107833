"""Least squares, against certified results and on awkward columns."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import load_reference
from sklearn.linear_model import LinearRegression

from mlbook import features, losses
from mlbook.regression import fit_least_squares

NIST_DIGITS = dict.fromkeys(["norris", "pontius", "noint1", "filip", "longley"], 7) | {
    f"wampler{number}": 5 if number == 5 else 7 for number in range(1, 6)
}


def noisy_plane(n=30, inputs=3, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, inputs))
    return X, X @ rng.normal(size=inputs) + 4 + rng.normal(size=n)


@pytest.mark.parametrize(("name", "digits"), NIST_DIGITS.items())
def test_least_squares_gets_the_certified_digits(name, digits):
    X, y, entry = load_reference(name)
    X = features.polynomial(X, entry["degree"])
    model = fit_least_squares(X, y, intercept=entry["fit_intercept"])
    certified = [entry["expected"]["intercept"], *entry["expected"]["weights"]]
    assert [model.intercept, *model.weights] == pytest.approx(certified, rel=10**-digits, abs=0)


@given(st.integers(1, 40), st.integers(1, 8), st.integers(0, 1000), st.booleans())
def test_the_residual_is_orthogonal_to_every_column(n, inputs, seed, intercept):
    X, y = noisy_plane(n, inputs, seed)
    r = y - fit_least_squares(X, y, intercept=intercept).predict(X)
    columns = np.column_stack([X, np.ones(n)]) if intercept else X
    assert r @ columns == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("intercept", [True, False])
def test_least_squares_is_scikit_learns_linear_regression(intercept):
    X, y = noisy_plane()
    theirs = LinearRegression(fit_intercept=intercept).fit(X, y)
    ours = fit_least_squares(X, y, intercept=intercept)
    assert [ours.intercept, *ours.weights] == pytest.approx([theirs.intercept_, *theirs.coef_])


def test_a_column_of_ones_does_the_work_of_the_intercept():
    X, y = noisy_plane()
    affine = fit_least_squares(X, y)
    linear = fit_least_squares(np.column_stack([X, np.ones(len(y))]), y, intercept=False)
    assert linear.weights == pytest.approx([*affine.weights, affine.intercept])


def test_a_column_of_targets_is_a_vector():
    X = [[0], [1], [2], [3]]
    model = fit_least_squares(X, [[1], [3], [4], [8]])
    assert [model.intercept, *model.weights] == pytest.approx([0.7, 2.2])
    assert losses.squared([1, 3, 4, 8] - model.predict(X)).mean() == pytest.approx(0.45)


@pytest.mark.parametrize("ticks_a_millisecond", [1, 1000, 1_000_000])
def test_timestamps_keep_their_line(ticks_a_millisecond):
    x = (1_700_000_000_000 + 60_000 * np.arange(5)) * ticks_a_millisecond
    model = fit_least_squares(x, [10, 13, 14, 19, 19])
    assert model.weights * ticks_a_millisecond == pytest.approx([4e-5], rel=1e-9)
    assert model.intercept == pytest.approx(-67_999_989.8, rel=1e-9)
    assert model.predict(x) == pytest.approx([10.2, 12.6, 15.0, 17.4, 19.8])


@pytest.mark.parametrize("n", [5, 50_000])
@pytest.mark.parametrize(("factor", "offset"), [(1, 0), (-1000, 0), (1.8, 32), (1, 1e9)])
def test_one_quantity_in_two_units_shares_its_effect_equally(n, factor, offset):
    X, y = noisy_plane(n, inputs=1)
    slope, _ = np.polyfit(X[:, 0], y, 1)
    model = fit_least_squares(np.column_stack([X, factor * X + offset]), y)
    assert model.weights == pytest.approx([slope / 2, slope / 2 / factor])


def test_with_more_columns_than_rows_the_scaled_weights_have_least_norm():
    X, y = noisy_plane(n=5, inputs=9)
    X *= np.logspace(-4, 4, 9)
    scaled = np.linalg.pinv((X - X.mean(axis=0)) / X.std(axis=0), rtol=1e-10) @ (y - y.mean())
    assert fit_least_squares(X, y).weights * X.std(axis=0) == pytest.approx(scaled)


@pytest.mark.parametrize("column", [[0.0] * 30, [0.1] * 30, [0.3, 0.1 + 0.2] * 15])
def test_a_constant_column_gets_no_weight(column):
    X, y = noisy_plane()
    weights = fit_least_squares(np.column_stack([column, X]), y).weights
    assert weights == pytest.approx([0, *LinearRegression().fit(X, y).coef_], abs=0, rel=1e-9)


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_values_whose_squares_leave_the_floats_are_fitted(unit):
    model = fit_least_squares(np.array([0, 1, 2, 3]) * unit, np.array([1, 3, 4, 8]) * unit)
    assert [model.intercept / unit, *model.weights] == pytest.approx([0.7, 2.2])


def test_weights_too_large_for_a_float_are_refused():
    with pytest.raises(ValueError, match="Rescale X or y"):
        fit_least_squares([0, 1e-200], [0, 1e200])


def test_one_point_gives_a_flat_line_through_it():
    assert fit_least_squares([3], [7]).predict([0, 10]) == pytest.approx([7, 7])
