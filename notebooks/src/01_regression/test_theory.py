"""Chapter 1's theorems, and its scikit-learn equivalents."""

import numpy as np
import pytest
from book import page_of
from mutation import survivors
from sklearn.linear_model import LinearRegression, QuantileRegressor
from sklearn.preprocessing import PolynomialFeatures

from mlbook import datasets, features, regression
from mlbook.exercises import regression as solutions


@pytest.fixture
def page():
    return page_of("01_regression")


def test_the_least_squares_residual_is_orthogonal_to_every_column(page):
    X, y = page["penguin_table"].X, page["penguin_table"].y
    design, r = solutions.design_matrix(X), y - page["joint_fit"].predict(X)
    assert design.T @ r / np.linalg.norm(design, axis=0) == pytest.approx(np.zeros(4), abs=1e-6)
    assert y - design @ solutions.least_squares(design, y) == pytest.approx(r, abs=1e-4)


def test_both_formulae_give_the_least_squares_line(page):
    x, y, fit = page["x_line"], page["y_line"], page["best_line"]
    X, centred = solutions.design_matrix(x), x - x.mean()
    slope = centred @ (y - y.mean()) / (centred @ centred)
    assert [*fit.weights, fit.intercept] == pytest.approx(np.linalg.inv(X.T @ X) @ X.T @ y)
    assert [*fit.weights, fit.intercept] == pytest.approx([slope, y.mean() - slope * x.mean()])


@pytest.mark.parametrize(("share_of_bound", "converges"), [(0.99, True), (1.01, False)])
def test_descent_converges_below_n_over_s_squared_and_not_above(page, share_of_bound, converges):
    eta = share_of_bound * len(page["y_walk"]) / np.linalg.norm(page["X_walk"], 2) ** 2
    distance = np.linalg.norm(page["walk_downhill"](eta, steps=1000)[-1] - 1)
    assert distance < 1e-6 if converges else distance > 1e6


def test_the_huber_fit_runs_from_the_absolute_fit_to_least_squares(page):
    x, y = page["x_dirty"], page["y_dirty"]
    for delta, fit in [(1e-5, regression.fit_absolute), (1e3, regression.fit_least_squares)]:
        huber = regression.fit_huber(x, y, delta=delta)
        assert huber.predict(x) == pytest.approx(fit(x, y).predict(x), abs=1e-3)


@pytest.mark.parametrize("tau", [0.01, 0.25, 0.9, 0.99])
def test_at_most_a_share_tau_lies_below_the_quantile_fit(page, tau):
    _, sides = page["quantile_and_sides"](tau)
    assert np.mean(sides < 0) <= tau
    assert np.mean(sides > 0) <= 1 - tau


@pytest.mark.parametrize("lab", ["quantile_fit", "quantile_band"])
def test_only_the_richest_household_is_off_the_picture(page, lab):
    page[lab].frame()
    panel = page[lab].panels[-1]
    drawn = np.vstack([line.get_xydata() for line in panel.lines if line.get_marker() == "o"])
    unseen = [income for income, food in drawn if not panel.viewLim.contains(income, food)]
    assert unseen == [page["engel_income"].max()]


def test_only_equivalent_mutants_of_the_solutions_pass():
    # Both pieces of the loss agree at δ.
    assert survivors("01_regression") == {"huber_loss: size <= delta → size < delta"}


def test_the_scikit_learn_table():
    table = datasets.engel()
    X, y = table.X, table.y
    for ours, theirs in [
        (regression.fit_least_squares(X, y), LinearRegression()),
        (regression.fit_quantile(X, y, tau=0.8), QuantileRegressor(quantile=0.8, alpha=0)),
        (regression.fit_absolute(X, y), QuantileRegressor(quantile=0.5, alpha=0)),
    ]:
        assert ours.predict(X) == pytest.approx(theirs.fit(X, y).predict(X), rel=1e-4)
    X = datasets.stackloss().X
    expected = PolynomialFeatures(3, include_bias=False).fit_transform(X)
    assert features.polynomial(X, 3) == pytest.approx(expected)
