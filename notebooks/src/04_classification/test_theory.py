"""The theorems of chapter 4, and its equivalents in scikit-learn."""

from functools import partial

import numpy as np
import pytest
from book import run
from hypothesis import given
from hypothesis import strategies as st
from mutation import survivors
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, stats
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier

from mlbook import classification, datasets, losses
from mlbook.exercises import classification as exercises

CHAPTER = "04_classification"
scores = st.floats(-1000, 1000)


def slope(function, z, step=1e-5):
    return (function(z + step) - function(z - step)) / (2 * step)


def test_the_drawn_slopes_are_the_derivatives_of_the_losses():
    z = np.linspace(-2.95, 2.95, 60)
    for name, (loss, derivative) in run(CHAPTER)["losses_with_slopes"].items():
        assert_allclose(loss(z), getattr(losses, name)(z))
        assert_allclose(derivative(z), slope(loss, z), atol=1e-7)


def test_on_mistakes_the_logistic_slope_is_bounded_and_the_exponential_is_not():
    slopes = slope(losses.logistic, -np.geomspace(0.01, 15, 50))
    assert np.all((slopes > -1) & (slopes < -0.5))
    assert slope(losses.exponential, -15) < -1e6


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


def test_unpenalised_logistic_regression_is_maximum_likelihood():
    X, y = datasets.two_blobs(30, gap=1)

    def surprise(theta):
        chance = stats.logistic.cdf(X @ theta[:2] + theta[2]).clip(1e-15, 1 - 1e-15)
        return -stats.bernoulli.logpmf(y > 0, chance).sum()

    best = optimize.minimize(surprise, np.zeros(3), method="Nelder-Mead", tol=1e-9).x
    model = classification.fit_logistic(X, y)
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


def test_with_much_data_the_middle_score_is_constant_and_softmax_is_bayes_rule():
    centres = np.array([[-2, 0], [0, 0], [2, 0]])
    X, y = datasets.blobs(30_000, centres)
    middle = classification.fit_one_vs_rest(X, y).models[1]
    assert_allclose([*middle.weights, middle.intercept], [0, 0, np.log(1 / 2)], atol=0.03)
    model = classification.fit_softmax(X, y)
    assert_allclose(model.weights.T, centres, atol=0.05)
    assert_allclose(model.intercept - model.intercept[1], [-2, 0, -2], atol=0.05)


def test_correlated_gaussian_classes_of_unit_variance_need_other_weights_than_their_centres():
    centres, covariance = np.array([[-1, 0], [1, 0]]), np.array([[1, 0.6], [0.6, 1]])
    y = np.arange(20_000) % 2
    X = centres[y] + np.random.default_rng(0).multivariate_normal([0, 0], covariance, len(y))
    weights = classification.fit_softmax(X, y).weights
    assert_allclose(weights, np.linalg.solve(covariance, centres.T), atol=0.06)


def test_the_gradient_in_the_softmax_weights_is_zero_at_the_fit():
    X, y = datasets.blobs(60, spread=2)
    model = classification.fit_softmax(X, y, lam=0.1)
    excess = model.predict_proba(X) - np.eye(3)[y]
    assert_allclose(X.T @ excess / len(y), -2 * 0.1 * model.weights, atol=1e-7)
    assert_allclose(excess.mean(axis=0), 0, atol=1e-7)


def test_no_mutant_of_a_solution_passes():
    assert survivors(CHAPTER) == set()


@pytest.mark.parametrize(("sign", "reply"), [(0, "is missing"), (-1, "is subtracted")])
def test_a_missing_intercept_is_told_from_a_subtracted_one(capsys, sign, reply):
    def predict_labels(X, w, w0):
        return [1 if x @ w + sign * w0 > 0 else -1 for x in X]

    exercises.chapter.check(predict_labels)
    assert reply in capsys.readouterr().out


def test_a_softmax_that_subtracts_the_first_score_is_wrong(capsys):
    def stable_softmax(scores):
        powers = np.exp(scores - scores[:, :1])
        return powers / powers.sum(axis=1, keepdims=True)

    exercises.chapter.check(stable_softmax)
    reply = capsys.readouterr().out
    assert all(words in reply for words in ["[[0, 1000]]", "nan", "first score"])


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
