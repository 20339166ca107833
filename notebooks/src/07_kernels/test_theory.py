"""The theorems of chapter 7, its exercises, and its table of equivalents."""

from math import factorial

import numpy as np
import pytest
from book import page_of
from hypothesis import given
from hypothesis import strategies as st
from mutation import survivors
from numpy.testing import assert_allclose
from scipy import optimize, special
from sklearn.gaussian_process.kernels import ExpSineSquared, Matern
from sklearn.kernel_approximation import Nystroem
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import laplacian_kernel
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from sklearn.svm import SVC

from mlbook import classification, datasets, kernels, regression, svm
from mlbook.exercises import kernels as exercises
from mlbook.kernels import RBF, Laplacian, Linear, Periodic, Polynomial

CHAPTER = "07_kernels"
X, y = datasets.moons(n=60, noise=0.35)
NEW, _ = datasets.moons(n=30, noise=0.35, seed=1)
standard_kernels = st.sampled_from([Linear(), Polynomial(3), RBF(1), Laplacian(2), Periodic(2, 1)])


def quadratic(X):
    (x1, x2), root = X.T, 2**0.5
    return np.column_stack([x1**0, root * x1, root * x2, x1**2, root * x1 * x2, x2**2])


@pytest.mark.parametrize(("d", "m"), [(1, 4), (2, 2), (5, 3), (9, 4)])
def test_the_count_of_monomials_is_a_binomial_coefficient(d, m):
    count = PolynomialFeatures(m).fit(np.ones((1, d))).n_output_features_
    assert page_of(CHAPTER).shows("price_of_features", d=d, m=m)[0] == count


@pytest.mark.parametrize("lam", [0, 1e-12, 1e-3, 10])
def test_primal_and_dual_ridge_predict_alike(lam):
    primal = regression.fit_ridge(quadratic(X), y, lam=lam, intercept=False)
    dual = kernels.fit_kernel_ridge(X, y, kernel=Polynomial(2), lam=lam)
    assert_allclose(dual.predict(NEW), primal.predict(quadratic(NEW)), atol=1e-9)
    assert_allclose(quadratic(X).T @ dual.alpha, primal.weights, atol=1e-9)


def test_primal_and_dual_classifiers_score_alike():
    for primal, dual in [
        (
            classification.fit_logistic(quadratic(X), y, lam=0.01, intercept=False),
            kernels.fit_kernel_logistic(X, y, kernel=Polynomial(2), lam=0.01),
        ),
        (
            svm.fit_soft_margin(quadratic(X), y, slack_cost=3),
            kernels.fit_kernel_svm(X, y, kernel=Polynomial(2), slack_cost=3),
        ),
    ]:
        theirs = primal.decision_function(quadratic(NEW))
        assert_allclose(dual.decision_function(NEW), theirs, atol=1e-4)


def test_the_dual_objective_is_the_primal_one_at_w_in_the_span():
    alpha, features = np.linspace(-1, 1, len(X)), quadratic(X)
    w = features.T @ alpha
    primal = np.mean((y - features @ w) ** 2) + 0.1 * w @ w
    assert exercises.dual_objective(Polynomial(2)(X), y, alpha, 0.1) == pytest.approx(primal)


def test_the_rbf_kernel_is_the_inner_product_of_its_series_features():
    x = X[:, :1]
    features = np.hstack([np.exp(-(x**2) / 2) * x**j / factorial(j) ** 0.5 for j in range(60)])
    assert_allclose(features @ features.T, RBF(1)(x), atol=1e-13)


@given(k1=standard_kernels, k2=standard_kernels, seed=st.integers(0, 99), a=st.floats(0.01, 100))
def test_every_rule_gives_a_kernel(k1, k2, seed, a):
    points = np.random.default_rng(seed).normal(size=(25, 3))
    for built in (
        a * k1,
        k1 + a,
        k1 + k2,
        k1 * k2,
        k1.after(lambda X: np.hstack([np.sign(X), X**2])),
        k1.on(0) + k2.on(1, 2),
        k1.on(0) * k2.on(1, 2),
    ):
        K = built(points)
        eigenvalues = np.linalg.eigvalsh(K)
        assert_allclose(K, K.T, atol=1e-13 * eigenvalues[-1])
        assert eigenvalues[0] > -1e-13 * eigenvalues[-1]


def test_every_rule_has_the_features_that_its_proof_names():
    first, second = quadratic(X), X[:, 1:]
    k1, k2 = Polynomial(2), Linear().on(1)
    for built, features in [
        (3 * k1, 3**0.5 * first),
        (k1 + k2, np.hstack([first, second])),
        (k1 * Linear(), np.array([np.kron(a, b) for a, b in zip(first, X, strict=True)])),
        (k1.after(np.sin), quadratic(np.sin(X))),
    ]:
        assert_allclose(built(X), features @ features.T, atol=1e-12)


@pytest.mark.parametrize("gap", [0.1, 1, 5])
def test_a_difference_of_kernels_can_fail(gap):
    assert not kernels.eigenvalue_check(lambda A, B: RBF(2)(A, B) - RBF(1)(A, B), [0, gap])


def test_only_points_with_z_at_most_one_are_support_vectors_and_the_rest_can_go():
    model = kernels.fit_kernel_svm(X, y, kernel=RBF(1), slack_cost=10)
    z, kept = y * model.decision_function(X), model.support
    assert z[kept].max() < 1 + 1e-6
    assert np.delete(z, kept).min() > 1 - 1e-6
    refit = kernels.fit_kernel_svm(X[kept], y[kept], kernel=RBF(1), slack_cost=10)
    assert_allclose(refit.decision_function(NEW), model.decision_function(NEW), atol=1e-4)


def test_logistic_alpha_is_minus_the_slopes_over_2n_lambda_and_fades_to_a_half():
    model = kernels.fit_kernel_logistic(X, y, kernel=RBF(0.3), lam=0.01)
    slopes = -y * special.expit(-y * model.decision_function(X))
    assert_allclose(model.alpha, -slopes / (2 * len(X) * 0.01), rtol=1e-6)
    assert_allclose(model.predict_proba([[9, 0]]), 0.5)


def test_the_logistic_gradient_matches_finite_differences():
    K, alpha = RBF(1)(X), np.linspace(-1, 1, len(X))

    def objective(alpha):
        return np.logaddexp(0, -y * (K @ alpha)).mean() + 0.1 * alpha @ K @ alpha

    expected = optimize.approx_fprime(alpha, objective)
    assert_allclose(exercises.logistic_gradient(K, y, alpha, 0.1), expected, atol=1e-5)


def test_no_mutant_of_a_solution_passes():
    assert not survivors(CHAPTER)


def gradient_from(z, K, y, alpha, lam):
    return K @ (-y / (1 + np.exp(z)) / len(y) + 2 * lam * alpha)


@pytest.mark.parametrize(
    ("name", "attempt", "reply"),
    [
        (
            "logistic_gradient",
            lambda K, y, a, lam: gradient_from(-y * (K @ a), K, y, a, lam),
            "exponent has the wrong sign",
        ),
        (
            "logistic_gradient",
            lambda K, y, a, lam: gradient_from(y * K @ a, K, y, a, lam),
            "Write y * (K @ alpha)",
        ),
        ("svm_predict", lambda K, a, w0: np.where(K @ a - w0 > 0, 1, -1), "wrong sign"),
        ("svm_predict", lambda K, a, w0: np.sign(K @ a - w0), "wrong sign"),
        ("svm_predict", lambda K, a, w0: np.where(K @ a > 0, 1, -1), "intercept is missing"),
        ("svm_predict", lambda K, a, w0: np.sign(K @ a), "intercept is missing"),
    ],
)
def test_a_likely_slip_gets_its_own_reply(name, attempt, reply):
    assert reply in exercises.chapter._exercises[name].check(attempt).text


def test_exercises_with_many_right_answers_accept_others():
    book = exercises.chapter._exercises
    for name, attempt in [
        ("quadratic_features", lambda X: -quadratic(X)[:, ::-1]),
        ("counter_example", lambda: (np.array([5, 5.7, 6.4]), np.array([-1, 2**0.5, -1]))),
        ("product_features", lambda a, b: [np.kron(q, p) for p, q in zip(a, b, strict=True)]),
    ]:
        assert "is right" in book[name].check(attempt).text


@pytest.mark.parametrize(
    ("ours", "theirs", "inputs"),
    [
        (Linear(), {"kernel": "linear"}, 2),
        (Polynomial(3), {"kernel": "poly", "degree": 3, "gamma": 1, "coef0": 1}, 2),
        (RBF(0.7), {"kernel": "rbf", "gamma": 1 / (2 * 0.7**2)}, 2),
        (Laplacian(0.7), {"kernel": Matern(length_scale=0.7, nu=0.5)}, 2),
        (Periodic(5, 0.7), {"kernel": ExpSineSquared(length_scale=0.7, periodicity=5)}, 1),
    ],
)
def test_the_scikit_learn_equivalents(ours, theirs, inputs):
    points, new, n, lam, c = X[:, :inputs], NEW[:, :inputs], len(X), 0.01, 3

    ridge = KernelRidge(alpha=n * lam, **theirs).fit(points, y)
    model = kernels.fit_kernel_ridge(points, y, kernel=ours, lam=lam)
    assert_allclose(model.predict(new), ridge.predict(new), atol=1e-8)
    assert_allclose(model.alpha, ridge.dual_coef_, atol=1e-8)

    svc = SVC(C=c / 2, tol=1e-9, **theirs).fit(points, y)
    model = kernels.fit_kernel_svm(points, y, kernel=ours, slack_cost=c)
    assert_allclose(model.decision_function(new), svc.decision_function(new), atol=2e-3)

    logistic = LogisticRegression(C=1 / (2 * n * lam), fit_intercept=False, tol=1e-10)
    pipeline = make_pipeline(Nystroem(n_components=n, random_state=0, **theirs), logistic)
    model = kernels.fit_kernel_logistic(points, y, kernel=ours, lam=lam)
    assert_allclose(model.predict_proba(new), pipeline.fit(points, y).predict_proba(new), atol=1e-4)


def test_scikit_learns_laplacian_sums_absolute_differences():
    assert_allclose(laplacian_kernel(X, gamma=1), (Laplacian(1).on(0) * Laplacian(1).on(1))(X))
