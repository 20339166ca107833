import dataclasses

import cvxpy as cp
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from optimum import is_optimal
from scipy.optimize import linprog
from sklearn.datasets import load_breast_cancer
from sklearn.svm import SVC

from mlbook import features, losses
from mlbook.svm import NotSeparableError, fit_hard_margin, fit_soft_margin

FOUR_POINTS = [[0.0], [1.0], [3.0], [4.0]]
UNITS = {"equal": [1, 1, 1, 1], "mixed": [1e-2, 1, 30, 1e3]}


def soft(X, y, **options):
    return fit_soft_margin(X, y, slack_cost=10, **options)


both_fits = pytest.mark.parametrize("fit", [fit_hard_margin, soft])
with_and_without_intercept = pytest.mark.parametrize("intercept", [True, False])


def sample(n=80, d=4, noise=0.0, seed=0):
    """Without noise a plane through the origin separates the classes."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, d)) + 0.3
    return X, np.sign(X @ rng.normal(size=d) + noise * rng.normal(size=n))


def objective(model, X, y, slack_cost):
    hinges = losses.hinge(y * model.decision_function(X))
    return model.weights @ model.weights + slack_cost * hinges.sum()


def cvxpy_optimum(X, y, slack_cost=None, intercept=True, unit=1.0):
    """`unit` is the rough size of the optimum, which the solver needs on badly scaled tables."""
    X = X - intercept * X.mean(axis=0)
    sizes = np.where(X.any(axis=0), np.abs(X).max(axis=0), 1)
    scaled_w, w0 = cp.Variable(X.shape[1]), cp.Variable() if intercept else 0
    z = cp.multiply(y, X / sizes @ scaled_w + w0)
    norm = cp.sum_squares(cp.multiply(1 / sizes / np.sqrt(unit), scaled_w))
    if slack_cost is None:
        problem = cp.Problem(cp.Minimize(norm), [z >= 1])
    else:
        problem = cp.Problem(cp.Minimize(norm + slack_cost / unit * cp.sum(cp.pos(1 - z))))
    return unit * problem.solve(solver="CLARABEL")


def assert_is_the_hard_margin(model, X, y, intercept=True):
    assert (y * model.decision_function(X)).min() == pytest.approx(1, abs=1e-7)
    ours = model.weights @ model.weights
    assert ours == pytest.approx(cvxpy_optimum(X, y, intercept=intercept, unit=ours), rel=1e-6)


def assert_is_the_soft_margin(model, X, y, slack_cost, intercept=True):
    ours = objective(model, X, y, slack_cost)
    assert is_optimal(ours, cvxpy_optimum(X, y, slack_cost, intercept), slack_cost * len(X))


@both_fits
def test_zero_one_labels_give_the_street_between_the_inner_points(fit):
    model = fit(FOUR_POINTS, [0, 0, 1, 1])
    assert (*model.weights, model.intercept, model.margin) == pytest.approx((1, -2, 1))
    assert model.slacks.tolist() == [0, 0, 0, 0]
    assert model.support.tolist() == [1, 2]
    assert model.support_vectors.tolist() == [[1], [3]]
    assert objective(model, FOUR_POINTS, np.array([-1, -1, 1, 1]), 10) == pytest.approx(1)


@with_and_without_intercept
@pytest.mark.parametrize("units", UNITS)
@pytest.mark.parametrize("n", [3, 80, 2500])
def test_hard_margin_reaches_the_optimum(n, units, intercept):
    X, y = sample(n, seed=2)
    y[0] = -y[1] if n == 3 else y[0]
    X = X * UNITS[units]
    assert_is_the_hard_margin(fit_hard_margin(X, y, intercept=intercept), X, y, intercept)


def test_hard_margin_of_the_unscaled_breast_cancer_table():
    X, y = load_breast_cancer(return_X_y=True)
    assert_is_the_hard_margin(fit_hard_margin(X, y), X, 2 * y - 1)


def test_hard_margin_on_high_powers_of_one_feature():
    x = np.linspace(0, 10, 40)
    X, y = features.polynomial(x, 7), np.sign(np.sin(x + 0.1))
    assert_is_the_hard_margin(fit_hard_margin(X, y), X, y)


@pytest.mark.parametrize("useless_size", [1, 1e6, 1e12])
@pytest.mark.parametrize("gap", [1e-6, 1])
def test_a_huge_useless_feature_leaves_the_margin_of_a_tiny_useful_one(gap, useless_size):
    y = np.repeat([-1, 1], 3)
    X = np.column_stack([gap * y, useless_size * np.array([-3, 1, 2, -2, 0.5, 3])])
    assert fit_hard_margin(X, y).margin == pytest.approx(gap, rel=1e-6)


@with_and_without_intercept
@pytest.mark.parametrize("units", UNITS)
@pytest.mark.parametrize("noise", [0, 1])
@pytest.mark.parametrize("slack_cost", [1e-3, 1e-1, 10, 1e4])
def test_soft_margin_reaches_the_optimum(slack_cost, noise, units, intercept):
    X, y = sample(noise=noise)
    X = X * UNITS[units]
    model = fit_soft_margin(X, y, slack_cost=slack_cost, intercept=intercept)
    assert_is_the_soft_margin(model, X, y, slack_cost, intercept)
    assert intercept or model.intercept == 0


@pytest.mark.parametrize("slack_cost", [1e-3, 1, 1e4])
@pytest.mark.parametrize("case", ["cancer", "wide", "repeats", "many", "rare class"])
def test_soft_margin_reaches_the_optimum_on_awkward_tables(case, slack_cost):
    X, y = sample(n=3000 if case in ("many", "rare class") else 30, noise=0.05)
    if case == "cancer":
        X, y = load_breast_cancer(return_X_y=True)
        y = 2 * y - 1
    elif case == "wide":
        X, y = sample(n=10, d=50)
    elif case == "repeats":
        X = np.tile(np.column_stack([X, X[:, 0], np.full(30, 7)]), (2, 1))
        y = np.append(y, y[::-1])
    elif case == "rare class":
        y = np.where(np.isin(np.arange(len(X)), [5, 11]), 1, -1)
    assert_is_the_soft_margin(fit_soft_margin(X, y, slack_cost=slack_cost), X, y, slack_cost)


@pytest.mark.parametrize("seed", range(6))
def test_penalty_still_counts_beside_huge_features_and_an_unavoidable_error(seed):
    X, y = sample(n=10, d=20, seed=seed)
    X = X * np.geomspace(1e-3, 1e4, 20)
    X, y = np.vstack([X, X[y > 0].mean(axis=0)]), np.append(y, -1)
    assert_is_the_soft_margin(fit_soft_margin(X, y, slack_cost=1e4), X, y, 1e4)


@pytest.mark.parametrize("slack_cost", [0.1, 3, 100])
def test_soft_margin_is_svc_with_half_the_cost(slack_cost):
    X, y = sample(noise=1)
    model = fit_soft_margin(X, y, slack_cost=slack_cost)
    peer = SVC(kernel="linear", C=slack_cost / 2, tol=1e-9).fit(X, y)
    np.testing.assert_allclose(model.decision_function(X), peer.decision_function(X), atol=1e-3)
    assert model.support.tolist() == sorted(peer.support_)


@given(
    st.lists(
        st.tuples(st.integers(-3, 3), st.integers(-3, 3), st.sampled_from([-1, 1])),
        min_size=2,
        max_size=7,
    ),
    st.booleans(),
)
def test_hard_margin_is_refused_just_when_a_linear_program_finds_no_separator(rows, intercept):
    X, y = np.array(rows)[:, :2], np.array(rows)[:, 2]
    assume(len(set(y)) == 2)
    signed = y[:, None] * np.column_stack([X, np.full(len(X), intercept)])
    if linprog(np.zeros(3), -signed, -np.ones(len(X)), bounds=(None, None)).success:
        model = fit_hard_margin(X, y, intercept=intercept)
        assert (y * model.decision_function(X)).min() == pytest.approx(1)
    else:
        with pytest.raises(NotSeparableError):
            fit_hard_margin(X, y, intercept=intercept)


@pytest.mark.parametrize(
    ("X", "y"),
    [
        ([[0, 0], [1, 1], [0, 1], [1, 0]], [1, 1, 0, 0]),
        ([0, 1, 1, 2], [0, 0, 1, 1]),
        ([5, 5], [0, 1]),
        ([[0, 0], [0.2, 0.6], [0.1, 0.3], [1, 0]], [0, 0, 1, 1]),
        (sample(noise=1)[0] * [1e-6, 1, 1e3, 1e9], sample(noise=1)[1]),
        sample(n=5000, noise=0.01),
    ],
)
def test_overlap_is_refused_with_cause_and_remedy(X, y):
    with pytest.raises(ValueError, match=r"overlap.*fit_soft_margin") as refusal:
        fit_hard_margin(X, y)
    assert refusal.type is NotSeparableError


def test_refusal_without_an_intercept_blames_the_origin():
    with pytest.raises(NotSeparableError, match="through the origin"):
        fit_hard_margin(FOUR_POINTS, [0, 0, 1, 1], intercept=False)


@both_fits
def test_only_support_vectors_matter(fit):
    X, y = sample()
    model = fit(X, y)
    assert len(model.support) < len(X) / 4
    again = fit(model.support_vectors, y[model.support])
    np.testing.assert_allclose(again.weights, model.weights, rtol=1e-6)


@both_fits
@pytest.mark.parametrize("names", [(0, 1), (False, True), ("benign", "malignant"), (3, 7.5)])
def test_any_two_labels_give_the_same_model(fit, names):
    X, y = sample()
    labels = np.where(y > 0, names[1], names[0])
    np.testing.assert_array_equal(fit(X, labels).weights, fit(X, y).weights)
    assert fit(FOUR_POINTS, np.repeat(names, 2)).predict([-9, 9]).tolist() == list(names)


@both_fits
def test_timestamps_keep_their_margin(fit):
    model = fit(1.7e12 + 6e4 * np.array(FOUR_POINTS), [0, 0, 1, 1])
    assert model.margin == pytest.approx(6e4)
    assert model.support.tolist() == [1, 2]


def test_features_that_say_nothing_give_an_endless_street():
    model = soft([2, 2, 2], ["a", "b", "b"])
    assert model.margin == np.inf
    assert model.slacks == pytest.approx([2, 0, 0])


@both_fits
def test_model_is_frozen_and_the_input_is_left_alone(fit):
    X, y = sample()
    X.flags.writeable = y.flags.writeable = False
    model = fit(X, y)
    with pytest.raises(dataclasses.FrozenInstanceError):
        model.intercept = 0
    with pytest.raises(ValueError, match="read-only"):
        model.slacks[0] = 1


@both_fits
@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([0, np.nan], [0, 1], r"X\[1\] is nan"),
        ([0, 1], [1, 1], "one class only"),
        ([0, 1, 2], [0, 1, 2], "3 classes"),
        ([0, 1, 2], [0, 1], "2 values for 3 points"),
    ],
)
def test_bad_data_is_named_and_not_mistaken_for_overlap(fit, X, y, message):
    with pytest.raises(ValueError, match=message) as refusal:
        fit(X, y)
    assert refusal.type is not NotSeparableError


@pytest.mark.parametrize("slack_cost", [0, -1, np.inf, np.nan, "1"])
def test_slack_cost_must_be_positive(slack_cost):
    with pytest.raises(ValueError, match="slack_cost is"):
        fit_soft_margin(FOUR_POINTS, [0, 0, 1, 1], slack_cost=slack_cost)
