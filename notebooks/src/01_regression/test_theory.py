"""What chapter 1 says that the student will see."""

import re

import numpy as np
import pytest
from book import run
from sklearn.linear_model import LinearRegression, QuantileRegressor
from sklearn.preprocessing import PolynomialFeatures

from mlbook import datasets, features, optimize, regression
from mlbook.exercises import regression as solutions


@pytest.fixture
def names():
    return run("01_regression")


def numbers(lab, **settings):
    return [
        float(n) for n in re.findall(r"-?\d+\.?\d*(?:e[-+]\d+)?", lab.frame(**settings).readout)
    ]


def test_the_sliders_reach_a_loss_below_the_goal_and_a_steeper_line_wants_a_lower_intercept(names):
    lab = names["fit_by_hand"]
    assert numbers(lab, w=1.85, w0=1.5)[0] < 1.2
    assert numbers(lab, w=2.35, w0=-0.5) < numbers(lab, w=2.35, w0=1.5)


def test_every_line_through_the_mean_balances_and_only_the_best_has_no_trend(names):
    best = round(names["best_line"].weights[0], 2)
    for w in (0, best, 4):
        total, trend, _ = numbers(names["turn_about_the_mean"], w=w)
        assert total == 0
        assert (abs(trend) < 1) == (w == best)


def test_bill_depth_changes_sign_because_the_heaviest_species_has_the_shallowest_bill(names):
    table = datasets.penguins()
    means = np.array([table.X[table.y == species].mean(axis=0) for species in np.unique(table.y)])
    assert len(table.y) == 342
    assert means[:, 3].argmax() == means[:, 1].argmin()
    alone = regression.fit_least_squares(table.X[:, 1], table.X[:, 3])
    assert alone.weights[0] < 0 < names["together"].weights[1]


def test_correlation_spoils_the_weights_and_not_the_predictions(names):
    assert np.corrcoef(names["two_columns"](0.6).T)[0, 1] == pytest.approx(0.6)
    (weak_w, weak_f), (strong_w, strong_f) = (
        numbers(names["loss_valley"], rho=r) for r in (0, 0.99)
    )
    assert strong_w > 5 * weak_w
    assert strong_f == weak_f


def test_collinear_columns_split_the_weight_evenly_and_still_predict_well(names):
    weight_error, prediction_error = numbers(names["loss_valley"], rho=1)
    assert weight_error == pytest.approx(1, abs=0.05)
    assert prediction_error <= numbers(names["loss_valley"], rho=0)[1]
    X = names["two_columns"](1)
    assert regression.fit_least_squares(X, X @ [2, 0]).weights == pytest.approx([1, 1])


def test_the_least_squares_residual_is_orthogonal_to_every_column(names):
    X, y = names["penguins"].X, names["penguins"].y
    design, r = solutions.design_matrix(X), y - names["together"].predict(X)
    assert design.T @ r / np.linalg.norm(design, axis=0) == pytest.approx(np.zeros(4), abs=1e-6)
    assert y - design @ solutions.least_squares(design, y) == pytest.approx(r, abs=1e-4)


def test_only_the_wavy_function_has_a_chord_that_dips(names):
    for function in names["chord"].controls["L"].values:
        readout = names["chord"].frame(L=function, u=-0.5, v=1.5).readout
        assert ("not convex" in readout) == (function == "wavy")


@pytest.mark.parametrize(("share_of_bound", "converges"), [(0.99, True), (1.01, False)])
def test_descent_converges_below_n_over_s_squared_and_not_above(names, share_of_bound, converges):
    step_size = share_of_bound * len(names["y_walk"]) / np.linalg.norm(names["X_walk"], 2) ** 2
    path = optimize.gradient_descent(names["gradient"], [-3, 2], step_size=step_size, steps=1000)
    distance = np.linalg.norm(path[-1] - 1)
    assert distance < 1e-6 if converges else distance > 1e6


def test_descent_settles_at_a_half_and_climbs_out_at_seven_tenths(names):
    assert numbers(names["descent"], eta=0.5)[1] < 1e-9
    start, end, _ = numbers(names["descent"], eta=0.7)
    assert end > start


def test_the_absolute_fit_ignores_how_far_above_the_outlier_is(names):
    near, far = (numbers(names["one_outlier"], point=[9, height]) for height in (42, 66))
    assert far[0] > near[0] + 0.5
    assert far[1] == near[1]


def test_the_ends_of_the_delta_slider_are_the_other_two_fits(names):
    for delta, line in [(0.01, "absolute_line"), (100, "squared_line")]:
        slope = numbers(names["huber_fit"], delta=delta)[0]
        assert slope == pytest.approx(np.diff(names[line])[0] / 10, abs=0.01)
    assert numbers(names["huber_fit"], delta=6)[1] == 4


def test_on_engel_delta_must_be_hundreds_of_francs_and_scales_with_the_units(names):
    assert numbers(names["huber_on_engel"], delta=6)[1] > 200
    assert numbers(names["huber_on_engel"], delta=250)[1] < 20
    francs = regression.fit_huber(names["income"], names["food"], delta=50)
    centimes = regression.fit_huber(names["income"], 100 * names["food"], delta=5000)
    assert centimes.weights == pytest.approx(100 * francs.weights, rel=1e-5)


def test_the_richest_household_drags_least_squares_down_more_than_huber(names):
    income, food = names["income"], names["food"]
    others = income < income.max()

    def drop(fit, **options):
        without = fit(income[others], food[others], **options)
        return without.weights[0] - fit(income, food, **options).weights[0]

    assert drop(regression.fit_least_squares) > 2 * drop(regression.fit_huber, delta=100) > 0
    misses = food - regression.fit_absolute(income, food).predict(income)
    assert 20 < np.median(np.abs(misses)) < 100


@pytest.mark.parametrize("lab", ["quantile_fit", "quantile_band"])
def test_only_the_richest_household_is_off_the_picture(names, lab):
    names[lab].frame()
    panel = names[lab]._canvas.panels[-1]
    drawn = np.vstack([line.get_xydata() for line in panel.lines if line.get_marker() == "o"])
    unseen = [income for income, food in drawn if not panel.viewLim.contains(income, food)]
    assert unseen == [names["income"].max()]


def test_a_point_far_out_in_x_captures_all_three_fits(names):
    assert min(numbers(names["far_out_in_x"])[1:]) > 1.5
    assert max(numbers(names["far_out_in_x"], point=[55, 3])) < 0


@pytest.mark.parametrize("tau", [0.01, 0.25, 0.9, 0.99])
def test_the_quantile_lab_counts_obey_the_theorem(names, tau):
    below, _, _, above, _ = numbers(names["quantile_fit"], tau=tau)
    assert below <= tau * 235
    assert above <= (1 - tau) * 235


@pytest.mark.parametrize("asked", [10, 26, 50, 64, 80, 98])
def test_the_band_covers_what_was_asked_on_the_training_set(names, asked):
    assert asked <= numbers(names["quantile_band"], asked=asked)[2] <= asked + 4


def test_the_training_loss_never_rises_with_the_degree_and_ends_at_zero(names):
    heights = [numbers(names["polynomial_fit"], degree=degree)[1] for degree in range(1, 15)]
    assert heights == sorted(heights, reverse=True)
    assert heights[-1] == 0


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
