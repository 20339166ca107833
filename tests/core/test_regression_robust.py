"""The absolute, Huber and quantile fits, against cvxpy, scikit-learn and published fits."""

import cvxpy as cp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from optimum import is_optimal
from reference import load_reference
from scipy.optimize import linprog
from sklearn.linear_model import QuantileRegressor

from mlbook import features, losses
from mlbook._solvers import interior_point
from mlbook.models import ConvergenceError
from mlbook.regression import fit_absolute, fit_huber, fit_least_squares, fit_quantile


def heavy_tailed(n=60, inputs=3, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, inputs))
    return X, X @ rng.normal(size=inputs) + 4 + rng.standard_t(2, size=n)


def awkward_problems():
    X, y = heavy_tailed()
    return {
        "plain": (X, y),
        "mixed units": (X * [1e-6, 1, 1e6] + [0, 1e4, 0], 1000 * y),
        "degree 10": (features.polynomial(np.linspace(0, 10, 60), 10), y),
        "duplicated and constant": (np.column_stack([X, X, np.ones(60)]), y),
        "ties": (X.round(), y.round()),
        "most points on the plane": (X, np.where(np.arange(60) < 5, y, X.sum(axis=1))),
        "no noise": (X, X.sum(axis=1)),
        "wide": (X[:2], y[:2]),
    }


PROBLEMS = awkward_problems()


def parameters(model):
    return [model.intercept, *model.weights]


def best_residuals(X, y, intercept, loss):
    """cvxpy's answer, on an orthonormal basis of the same functions."""
    columns = np.column_stack([X, np.ones(len(y))]) if intercept else X
    U, s, _ = np.linalg.svd(columns / np.linalg.norm(columns, axis=0), full_matrices=False)
    r = y - U[:, s > 1e-12] @ cp.Variable(np.count_nonzero(s > 1e-12))
    cp.Problem(cp.Minimize(cp.sum(loss(r)))).solve(cp.CLARABEL)
    return r.value


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("name", PROBLEMS)
@pytest.mark.parametrize("delta", [1e-3, 0.1, 3, 1e3])
def test_huber_fit_reaches_the_optimum(name, delta, intercept):
    X, y = PROBLEMS[name]
    ours = y - fit_huber(X, y, delta=delta, intercept=intercept).predict(X)
    best = best_residuals(X, y, intercept, lambda r: cp.huber(r, delta) / delta)
    assert is_optimal(*(losses.huber(r, delta).mean() for r in (ours, best, y)))


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("name", PROBLEMS)
@pytest.mark.parametrize("tau", [0.01, 0.5, 0.8, 0.99])
def test_quantile_fit_reaches_the_optimum(name, tau, intercept):
    X, y = PROBLEMS[name]
    ours = y - fit_quantile(X, y, tau=tau, intercept=intercept).predict(X)
    best = best_residuals(X, y, intercept, lambda r: cp.maximum(tau * r, (tau - 1) * r))
    assert is_optimal(*(losses.quantile(r, tau).mean() for r in (ours, best, y)))


@pytest.mark.parametrize("tau", [0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95])
def test_quantile_fits_to_engels_data_are_the_published_ones(tau):
    X, y, entry = load_reference(f"engel_tau_{tau}")
    published = [entry["expected"]["intercept"], *entry["expected"]["weights"]]
    assert parameters(fit_quantile(X, y, tau=tau)) == pytest.approx(published, abs=5e-6)


def test_absolute_fit_to_the_stack_loss_data_is_the_published_one():
    X, y, entry = load_reference("stackloss")
    published = [entry["expected"]["intercept"], *entry["expected"]["weights"]]
    assert parameters(fit_absolute(X, y)) == pytest.approx(published, abs=5e-9)


@pytest.mark.parametrize("tau", [0.1, 0.5, 0.97])
def test_quantile_fit_is_scikit_learns_with_no_penalty(tau):
    X, y = heavy_tailed()
    theirs = QuantileRegressor(quantile=tau, alpha=0).fit(X, y)
    expected = [theirs.intercept_, *theirs.coef_]
    assert parameters(fit_quantile(X, y, tau=tau)) == pytest.approx(expected, rel=1e-11)


@given(st.integers(1, 100), st.integers(1, 99), st.integers(0, 1000), st.booleans())
def test_at_most_tau_n_points_lie_below_and_the_rest_of_n_above(n, percent, seed, tied):
    X, y = (part.round() if tied else part for part in heavy_tailed(n, 2, seed))
    r = y - fit_quantile(X, y, tau=percent / 100).predict(X)
    assert 100 * np.sum(r < -1e-11) <= percent * n
    assert 100 * np.sum(r > 1e-11) <= (100 - percent) * n


def test_huber_fit_approaches_least_squares_as_delta_grows():
    X, y = heavy_tailed()
    limit = fit_least_squares(X, y)
    largest = np.abs(y - limit.predict(X)).max()
    for share, arrived in (0.5, False), (0.99, False), (1.01, True), (1e300, True):
        huber = parameters(fit_huber(X, y, delta=share * largest))
        assert (huber == pytest.approx(parameters(limit))) is arrived


@pytest.mark.parametrize("delta", [1e-2, 1e-4, 1e-6, 1e-300])
def test_huber_fit_approaches_the_absolute_fit_as_delta_shrinks(delta):
    X, y = heavy_tailed()
    limit = parameters(fit_absolute(X, y))
    assert parameters(fit_huber(X, y, delta=delta)) == pytest.approx(limit, abs=10 * delta + 1e-7)


@pytest.mark.parametrize("unit", [1e-150, 1000, 1e150])
def test_delta_has_the_units_of_y(unit):
    X, y = heavy_tailed()
    rescaled = np.array(parameters(fit_huber(X, unit * y, delta=unit))) / unit
    assert rescaled == pytest.approx(parameters(fit_huber(X, y, delta=1)))


def test_the_best_constants_are_the_mean_and_the_median():
    x, y = np.zeros(5), [1, 2, 4, 8, 100]
    assert fit_least_squares(x, y).intercept == pytest.approx(23)
    assert fit_absolute(x, y).intercept == pytest.approx(4)
    assert 2 <= fit_absolute(x[:4], y[:4]).intercept <= 4


@pytest.mark.parametrize("fit", [fit_absolute, lambda X, y: fit_huber(X, y, delta=1)])
@pytest.mark.parametrize("height", [1e4, 1e9, 1e30])
@pytest.mark.parametrize("mostly_zero", [False, True])
def test_an_outlier_pulls_no_harder_for_being_further_up(fit, height, mostly_zero):
    X, y = heavy_tailed()
    if mostly_zero:
        y[X[:, 0] < 0.3] = 0
    expected = parameters(fit(X, [100, *y[1:]]))
    assert parameters(fit(X, [height, *y[1:]])) == pytest.approx(expected, abs=1e-5)


def test_a_point_far_out_in_x_captures_even_the_absolute_fit():
    x, y = [0, 1, 2, 3, 4, 1e6], [0, 1, 2, 3, 4, -1e9]
    assert fit_absolute(x, y).predict([1e6]) == pytest.approx([-1e9])


@pytest.mark.parametrize("tau", [0.01, 0.5])
@pytest.mark.parametrize("rare_column", [False, True])
def test_a_long_table_gets_the_optimum_of_its_linear_programme(tau, rare_column):
    X, y = heavy_tailed(n=6000)
    if rare_column:
        X[2:, 0] = 0
    columns = np.column_stack([X, np.ones(len(y))])
    dual = linprog(-y, A_eq=columns.T, b_eq=np.zeros(4), bounds=(tau - 1, tau))
    r = y - fit_quantile(X, y, tau=tau).predict(X)
    assert losses.quantile(r, tau).sum() == pytest.approx(-dual.fun, rel=1e-9)


def test_a_long_table_almost_all_on_one_line_gets_that_line():
    x = np.linspace(0, 1, 6000)
    y = 2 * x + 1
    y[[10, 3000]] += 5
    assert parameters(fit_absolute(x, y)) == pytest.approx([1, 2])


@pytest.mark.parametrize("fit", [fit_absolute, lambda X, y: fit_huber(X, y, delta=1e-9)])
@pytest.mark.parametrize("n", [8, 9, 10])
def test_nearly_dependent_powers_pass_through_a_few_points(fit, n):
    X, y = features.polynomial(np.linspace(2, 4, n), 14), np.cos(np.arange(n))
    assert fit(X, y).predict(X) == pytest.approx(y, abs=1e-5)


def test_a_solver_out_of_steps_says_so(monkeypatch):
    monkeypatch.setattr(interior_point, "_MOST_STEPS", 2)
    with pytest.raises(ConvergenceError, match="stopped short"):
        fit_absolute(*heavy_tailed())
