"""The theorems of chapter 7, and what its prose says that the labs show."""

import re
from math import comb, factorial

import numpy as np
import pytest
from book import run
from hypothesis import given
from hypothesis import strategies as st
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

X, y = datasets.moons(n=60, noise=0.35)
NEW, _ = datasets.moons(n=30, noise=0.35, seed=1)
standard_kernels = st.sampled_from([Linear(), Polynomial(3), RBF(1), Laplacian(2), Periodic(2, 1)])


@pytest.fixture(scope="module")
def names():
    return run("07_kernels")


@pytest.fixture(scope="module")
def read(names):
    """The numbers in a lab's read-out."""

    def numbers(lab, **controls):
        readout = names[lab].frame(**controls).readout
        return [float(n) for n in re.findall(r"-?\d+\.?\d*(?:e[-+]\d+)?", readout)]

    return numbers


def quadratic(X):
    (x1, x2), root = X.T, 2**0.5
    return np.column_stack([x1**0, root * x1, root * x2, x1**2, root * x1 * x2, x2**2])


def test_only_heights_that_grow_in_every_direction_separate_the_rings(names, read):
    points, labels = names["X_rings"], names["y_rings"]
    sheets = np.arange(0.2, 6, 0.1)

    def separates(height):
        return any(np.all(labels * (sheet - height(points)) > 0) for sheet in sheets)

    working = [name for name, height in names["heights"].items() if separates(height)]
    assert working == ["x₁² + x₂²", "|x₁| + |x₂|"]
    assert read("lift_the_rings", sheet=3)[0] == 0
    assert read("lift_the_rings")[0] > 0
    with pytest.raises(svm.NotSeparableError):
        svm.fit_hard_margin(np.column_stack([points, points.sum(axis=1)]), labels)


@pytest.mark.parametrize(("d", "m"), [(1, 4), (2, 2), (5, 3), (9, 4)])
def test_the_count_of_monomials_is_a_binomial_coefficient(read, d, m):
    count = PolynomialFeatures(m).fit(np.ones((1, d))).n_output_features_
    assert read("price_of_features", d=d, m=m)[0] == count


def test_the_memory_figures_in_the_prose(names):
    def readout(**controls):
        return names["price_of_features"].frame(**controls).readout

    assert readout(d=64, m=5) == "p = 11,238,513: features 89.9 GB, pairs 8 MB"
    assert "features 383 MB" in readout(d=64, m=3)
    assert "pairs 80 GB" in readout(n=100_000)
    assert round(comb(69, 5) / comb(66, 2), -3) == 5000


def test_ridge_is_least_on_the_span_and_the_lasso_off_it(read):
    steps = [-1, -0.1, 0, 0.5, 1, 1.5]
    ridge = np.array([read("leave_the_span", step=step) for step in steps])
    lasso = np.array([read("leave_the_span", step=s, size="lasso: |w₁| + |w₂|") for s in steps])
    assert_allclose(ridge[:, 0], 2)
    assert ridge[2, 1] == ridge[:, 1].min() == 0.8
    assert lasso[4, 1] == lasso[:, 1].min() == 1
    assert lasso[2, 1] == 1.2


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


def test_the_cells_that_compare_two_routes_find_them_equal(names):
    rest = names["X_rest"]
    primal = names["primal"].predict(names["monomials"](rest))
    assert_allclose(names["dual"].predict(rest), primal)
    assert_allclose(
        names["long_one"] @ names["long_other"], (1 + names["one"] @ names["other"]) ** 3
    )
    assert_allclose(names["wrapped"](X[:, 0]), ExpSineSquared(0.7, 1)(X[:, :1]))


def test_the_dual_objective_is_the_primal_one_at_w_in_the_span():
    alpha, features = np.linspace(-1, 1, len(X)), quadratic(X)
    w = features.T @ alpha
    primal = np.mean((y - features @ w) ** 2) + 0.1 * w @ w
    assert exercises.dual_objective(Polynomial(2)(X), y, alpha, 0.1) == pytest.approx(primal)


@pytest.mark.parametrize(
    ("k", "controls", "passes"),
    [
        ("bell: exp(−(x − x′)²)", {"spacing": 0.1, "n": 12}, True),
        ("product: xx′", {}, True),
        ("flat top: exp(−(x − x′)⁴)", {"spacing": 1}, True),
        ("flat top: exp(−(x − x′)⁴)", {"spacing": 0.5}, False),
        ("distance: |x − x′|", {"n": 2}, False),
        ("tanh(1 + xx′)", {}, False),
    ],
)
def test_the_verdicts_on_the_candidates(names, k, controls, passes):
    assert names["eigenvalue_test"].frame(k=k, **controls).readout.startswith("passes") == passes


def test_no_three_features_have_the_flat_tops_similarities(names):
    x = np.array([[0], [0.5], [1]])
    K = names["candidates"]["flat top: exp(−(x − x′)⁴)"](x, x)
    assert K[0].round(2).tolist() == [1, 0.94, 0.37]
    assert np.linalg.det(K) < 0


def test_the_rbf_kernel_is_the_inner_product_of_its_series_features():
    x = X[:, :1]
    features = np.hstack([np.exp(-(x**2) / 2) * x**j / factorial(j) ** 0.5 for j in range(60)])
    assert_allclose(features @ features.T, RBF(1)(x), atol=1e-13)


@pytest.mark.parametrize("h", [0.1, 0.5, 3])
def test_laplacian_functions_are_far_rougher_than_rbf_ones(names, h):
    def roughness(kernel):
        curves = names["features_on"](kernel(names["x_line"])) @ names["random_weights"]
        return np.diff(curves, 2, axis=0).std()

    assert roughness(Laplacian(h)) > 5 * roughness(RBF(h))


def test_what_the_bumps_do_at_the_ends_of_each_slider(names, read):
    x, target = names["x_wave"], names["y_wave"]

    def fit(h, lam=0.01):
        return kernels.fit_kernel_ridge(x, target, kernel=RBF(h), lam=lam)

    assert target.mean() == pytest.approx(2, abs=0.15)
    ordered = np.sort(x)
    widest = np.diff(ordered).argmax()
    assert abs(fit(0.01).predict([ordered[widest : widest + 2].mean()])) < 1e-6
    assert_allclose(fit(0.3).predict([-2.5, 2.5]), 0, atol=1e-3)
    assert abs(np.corrcoef(x, fit(10).predict(x))[0, 1]) > 0.999
    assert_allclose(len(x) * 0.01 * fit(0.3).alpha, target - fit(0.3).predict(x))
    assert read("sum_of_bumps", lam=1e-8)[1] > 1e4
    assert read("sum_of_bumps", lam=10)[1] < 0.1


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


def test_trend_plus_season_forecasts_and_drift_alone_does_not(read):
    assert read("forecast_co2", recipe="trend + season")[1] < 1
    product, line = (read("forecast_co2", recipe=name) for name in ("trend × season", "trend"))
    assert_allclose(product, line, rtol=0.1)
    training, held_out = read("forecast_co2", recipe="drift", h=0.2)
    assert training < 0.5
    assert held_out > 15


@pytest.mark.parametrize("recipe", ["trend + season + drift", "trend + season"])
def test_twice_the_period_keeps_the_seasons_and_a_near_miss_loses_them(read, recipe):
    assert max(read("forecast_co2", recipe=recipe, period=2)) < 1.2
    assert min(read("forecast_co2", recipe=recipe, period=0.9)) > 2


def test_which_kernels_follow_which_shapes(read):
    def follows(**controls):
        return [error <= 10 for error in read("three_shapes", **controls)[1:6:2]]

    assert follows(family="linear") == [False, False, False]
    assert follows(family="polynomial, m = 2") == [False, True, True]
    assert follows(family="polynomial, m = 3")[0]
    assert follows() == [True, True, True]
    assert follows(h=10) == [False, False, False]
    assert follows(h=10, slack_cost=10_000)[1:] == [True, True]


def test_a_narrow_svm_memorises(read):
    narrow, usual = np.array(read("three_shapes", h=0.1)), np.array(read("three_shapes"))
    assert_allclose(narrow[0:6:2], 0)
    assert np.all(narrow[1:6:2] > usual[1:6:2])
    assert np.all(narrow[6:] > 75)
    assert np.all(usual[6:] < 40)


def test_only_points_with_z_at_most_one_are_support_vectors_and_the_rest_can_go():
    model = kernels.fit_kernel_svm(X, y, kernel=RBF(1), slack_cost=10)
    z, kept = y * model.decision_function(X), model.support
    assert z[kept].max() < 1 + 1e-6
    assert np.delete(z, kept).min() > 1 - 1e-6
    refit = kernels.fit_kernel_svm(X[kept], y[kept], kernel=RBF(1), slack_cost=10)
    assert_allclose(refit.decision_function(NEW), model.decision_function(NEW), atol=1e-4)


def test_a_vanishing_penalty_makes_kernel_logistic_regression_overconfident(read):
    training, test = read("kernel_probabilities", lam=1e-8)
    assert training < 0.02
    assert test > 5 * read("kernel_probabilities")[1]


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
