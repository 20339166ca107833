"""The theorems of chapter 4, and what its prose says that the labs show."""

import re
from functools import partial

import numpy as np
import pytest
from book import run
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, stats
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier

from mlbook import classification, datasets, losses
from mlbook.exercises import classification as exercises

scores = st.floats(-1000, 1000)


@pytest.fixture(scope="module")
def names():
    return run("04_classification")


@pytest.fixture(scope="module")
def read(names):
    """The numbers in a lab's read-out."""

    def numbers(lab, **settings):
        readout = names[lab].frame(**settings).readout.replace("−", "-")
        return [float(number) for number in re.findall(r"-?[0-9]+\.?[0-9]*", readout)]

    return numbers


def slope(function, z, step=1e-5):
    return (function(z + step) - function(z - step)) / (2 * step)


def test_doubling_w_halves_the_distance_and_doubling_both_changes_nothing(read):
    mistakes, _, distance = read("place_a_boundary")
    assert read("place_a_boundary", length=2)[2] == distance / 2
    assert read("place_a_boundary", length=2, w0=-2) == [mistakes, 40, distance]
    assert read("place_a_boundary", angle=55, w0=-0.7)[0] <= 1 < mistakes


def test_a_circle_separates_the_rings(read):
    assert read("bend_a_boundary")[1] > 0
    assert read("bend_a_boundary", w2=-1, w0=2.5)[1] == 0


@pytest.mark.parametrize("n", [12, 100, 1000])
@pytest.mark.parametrize("angle", [-60, 0, 100, 160])
def test_the_error_rate_is_level_and_the_surrogate_above_it_points_to_the_dip(read, n, angle):
    error, error_slope, surrogate, surrogate_slope = read("error_against_angle", n=n, angle=angle)
    assert error_slope == 0
    assert surrogate > error
    assert np.sign(surrogate_slope) == np.sign(angle - 45)


def test_the_surrogates_best_angle_nearly_minimises_the_error(names):
    for errors, surrogate in names["loss_curves"].values():
        assert errors[surrogate.argmin()] <= errors.min() + 0.03


def test_a_far_wrong_label_more_than_doubles_only_the_exponential_fits_mistakes(read):
    near, far = read("drag_a_wrong_label"), read("drag_a_wrong_label", stray=[-9.7, -3.6])
    assert abs(far[0] - near[0]) <= 1
    assert far[3] > 2 * near[3]
    assert far[2] < -15
    assert far[5] > -3


def test_the_exponential_fit_shrinks_its_weights_for_a_far_wrong_label(names):
    X, y = names["X_clean"], names["y_clean"]
    clean = classification.fit_exponential(X, y)
    spoilt = classification.fit_exponential([*X, [-10, -3.8]], [*y, 1])
    assert np.linalg.norm(spoilt.weights) < np.linalg.norm(clean.weights) / 2


@pytest.mark.parametrize("fit", [classification.fit_logistic, classification.fit_exponential])
def test_neither_fit_cares_for_a_far_correct_point(names, fit):
    X, y = names["X_clean"], names["y_clean"]
    assert_allclose(fit([*X, [7, 0]], [*y, 1]).weights, fit(X, y).weights, rtol=1e-3)


def test_a_wrong_label_far_out_in_x_turns_the_logistic_boundary_too(names):
    def angle(x1):
        model = classification.fit_logistic([*names["X_clean"], [x1, 0]], [*names["y_clean"], 1])
        return np.degrees(np.arctan2(*model.weights[::-1]))

    assert angle(0) + 15 < angle(-10) < angle(-100)


def test_the_drawn_slopes_are_the_derivatives_of_the_losses(names):
    z = np.linspace(-2.95, 2.95, 60)
    for loss, derivative in names["surrogates"].values():
        assert_allclose(derivative(z), slope(loss, z), atol=1e-7)


def test_on_mistakes_the_logistic_slope_is_bounded_and_the_exponential_is_not():
    slopes = slope(losses.logistic, -np.geomspace(0.01, 15, 50))
    assert np.all((slopes > -1) & (slopes < -0.5))
    assert round(slope(losses.exponential, -5) / slope(losses.exponential, 0)) == 148


@given(scores)
def test_surrogates_bound_zero_one_and_logistic_only_after_division(z):
    bounds = losses.exponential(z), losses.hinge(z), losses.logistic(z) / np.log(2)
    assert min(bounds) >= losses.zero_one(z) * (1 - 1e-15)
    assert losses.logistic(0) < losses.zero_one(0)


def test_logistic_and_cross_entropy_are_convex_on_labels_that_mean_nothing():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(30, 2)), rng.integers(3, size=30)
    for risk in [
        lambda W: losses.logistic(np.where(y == 0, 1, -1) * (X @ W[:, 0])).mean(),
        lambda W: losses.cross_entropy(X @ W, y).mean(),
    ]:
        for A, B in 5 * rng.normal(size=(100, 2, 2, 3)):
            assert risk((A + B) / 2) <= (risk(A) + risk(B)) / 2


def test_unpenalised_logistic_regression_is_maximum_likelihood(names):
    X, is_chinstrap = names["standardise"](names["bills"]), names["species"] == "Chinstrap"

    def surprise(theta):
        chance = stats.logistic.cdf(X @ theta[:2] + theta[2]).clip(1e-15, 1 - 1e-15)
        return -stats.bernoulli.logpmf(is_chinstrap, chance).sum()

    best = optimize.minimize(surprise, np.zeros(3), method="Nelder-Mead", tol=1e-9).x
    model = classification.fit_logistic(X, names["species"])
    assert_allclose([*model.weights, model.intercept], best, rtol=1e-5)


def test_the_penalty_is_a_gaussian_prior():
    X, y = datasets.two_blobs(20, gap=1)

    def surprise(theta):
        log_likelihood = stats.logistic.logcdf(y * (X @ theta[:2] + theta[2])).sum()
        return -log_likelihood - stats.norm.logpdf(theta[:2], scale=0.5).sum()

    model = classification.fit_logistic(X, y, lam=1 / (2 * 20 * 0.5**2))
    best = optimize.minimize(surprise, np.zeros(3)).x
    assert_allclose([*model.weights, model.intercept], best, atol=1e-4)


def test_the_gradient_exercise_matches_finite_differences():
    X, y = datasets.two_blobs(20, gap=1)
    theta = np.array([0.3, -1.2, 0.7])

    def objective(theta):
        return losses.logistic(y * (X @ theta[:2] + theta[2])).mean() + 0.2 * theta[:2] @ theta[:2]

    gradient = exercises.logistic_gradient(X, y, theta[:2], theta[2], 0.2)
    assert_allclose(np.hstack(gradient), optimize.approx_fprime(theta, objective), atol=1e-6)


def test_a_heavy_penalty_leaves_the_share_of_chinstraps(names, read):
    assert np.unique(names["species"], return_counts=True)[1].tolist() == [151, 68]
    assert read("penguin_probabilities", lam=100)[-2:] == pytest.approx([68 / 219] * 2, abs=0.005)
    norms = [read("penguin_probabilities", lam=lam)[0] for lam in (1e-4, 0.01, 1, 100)]
    assert np.all(np.diff(norms) < 0)


def test_renumbering_ruins_one_regression_and_leaves_three_scores_alone(names, read):
    by_size, *permuted = (read("number_the_classes", numbers=key) for key in names["numberings"])
    assert by_size == [30, 0, 0]
    for total, by_regression, by_scores in permuted:
        assert by_regression > total / 2
        assert by_scores == 0


def test_one_vs_rest_decides_where_no_class_or_two_classes_claim_a_point(read):
    for query, claims in [([0, 0], 0), ([2, 3.5], 2)]:
        numbers = read("three_small_problems", query=query)
        assert sum(score > 0 for score in numbers[:3]) == claims
        assert numbers[3] == np.argmax(numbers[:3])
        assert abs(numbers[-1] - 1) > 0.2


def test_raising_every_score_changes_nothing_and_two_moves_lower_the_loss(read):
    start = read("scores_to_probabilities")
    assert read("scores_to_probabilities", s0=3, s1=4, s2=1) == start
    assert read("scores_to_probabilities", s0=2)[-1] < start[-1]
    assert read("scores_to_probabilities", s1=1)[-1] < start[-1]


@given(scores, scores)
def test_cross_entropy_of_two_scores_is_the_logistic_loss_of_their_difference(s0, s1):
    expected = losses.logistic(np.array([-1, 1]) * (s1 - s0))
    assert_allclose(losses.cross_entropy([[s0, s1]] * 2, [0, 1]), expected, atol=1e-12)
    assert_allclose(classification.softmax([s0, s1])[1], stats.logistic.cdf(s1 - s0), atol=1e-12)


def test_softmax_on_two_classes_is_logistic_regression_with_half_the_penalty():
    X, y = datasets.two_blobs(30, gap=1)
    softmax = classification.fit_softmax(X, y, lam=0.2)
    logistic = classification.fit_logistic(X, y, lam=0.1)
    assert_allclose(softmax.predict_proba(X), logistic.predict_proba(X), atol=1e-6)


def test_the_slope_and_curvature_of_cross_entropy_are_as_derived():
    s, v = np.array([1.0, 2.0, -1.0]), np.array([0.5, -1.0, 2.0])
    p = classification.softmax(s)

    def along(t):
        return losses.cross_entropy([s + t * v], [0])[0]

    assert slope(along, 0) == pytest.approx((p - [1, 0, 0]) @ v)
    assert slope(partial(slope, along), 0, 1e-3) == pytest.approx(p @ v**2 - (p @ v) ** 2, rel=1e-4)


@pytest.mark.parametrize("n", [300, 3000])
def test_in_a_row_one_vs_rest_finds_half_the_middle_class_and_softmax_seven_tenths(read, n):
    rest_recall, rest_accuracy, recall, accuracy = read("rest_against_softmax", n=n)
    assert 44 <= rest_recall <= 53
    assert 66 <= recall <= 73
    assert 0 < accuracy - rest_accuracy <= 4


def test_the_methods_agree_in_a_triangle_and_both_fail_under_a_heavy_penalty(read):
    rest_recall, _, recall, _ = read("rest_against_softmax", lift=3.5)
    assert abs(rest_recall - recall) <= 2
    assert max(read("rest_against_softmax", lam=1)[::2]) < 35


def test_with_much_data_the_middle_score_is_constant_and_softmax_is_bayes_rule():
    centres = np.array([[-2, 0], [0, 0], [2, 0]])
    X, y = datasets.blobs(60_000, centres)
    middle = classification.fit_one_vs_rest(X, y).models[1]
    assert_allclose([*middle.weights, middle.intercept], [0, 0, np.log(1 / 2)], atol=0.03)
    model = classification.fit_softmax(X, y)
    assert_allclose(model.weights.T, centres, atol=0.05)
    assert_allclose(model.intercept - model.intercept[1], [-2, 0, -2], atol=0.05)
    assert round(stats.norm.cdf(1) - stats.norm.cdf(-1), 2) == 0.68


@pytest.mark.filterwarnings("ignore:Setting penalty=None")
@pytest.mark.parametrize("lam", [0, 0.02])
def test_the_scikit_learn_table(lam):
    X, y = datasets.blobs(90, spread=2)
    C = 1 / (2 * len(X) * lam) if lam else np.inf
    peer = partial(LogisticRegression, C=C, tol=1e-10, max_iter=10_000)
    logistic = partial(classification.fit_logistic, lam=lam)

    ours, theirs = logistic(X, y == 0), peer().fit(X, y == 0)
    assert_allclose(ours.weights, theirs.coef_[0], atol=1e-5)
    assert_allclose(ours.intercept, theirs.intercept_[0], atol=1e-5)

    ours, theirs = classification.fit_softmax(X, y, lam=lam), peer().fit(X, y)
    assert_allclose(ours.weights, theirs.coef_.T, atol=1e-5)
    assert_allclose(ours.intercept, theirs.intercept_, atol=1e-5)

    ours = classification.fit_one_vs_rest(X, y, fit=logistic)
    theirs = OneVsRestClassifier(peer()).fit(X, y)
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-5)
    assert_array_equal(ours.predict(X), theirs.predict(X))
