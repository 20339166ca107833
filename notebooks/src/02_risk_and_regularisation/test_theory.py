"""Chapter 2's theorems, and its scikit-learn equivalents."""

import numpy as np
import pytest
from book import page_of
from mutation import survivors
from numpy.testing import assert_allclose
from scipy import integrate
from sklearn.linear_model import Lasso, LinearRegression, Ridge
from sklearn.model_selection import KFold, cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from mlbook import datasets, features, regression, selection
from mlbook.exercises import risk_and_regularisation as solutions


@pytest.fixture
def page():
    return page_of("02_risk_and_regularisation")


def ridge_pipeline(alpha):
    return make_pipeline(PolynomialFeatures(15, include_bias=False), StandardScaler(), Ridge(alpha))


def test_true_risk_of_the_line_matches_its_closed_form(page):
    assert page["true_risk"](page["x_grid"]) == pytest.approx(0.09 + 1 / 2 - 2 / np.pi + 1 / 3)


def test_true_risk_of_a_wild_polynomial_matches_adaptive_integration(page):
    x, y, curves, _ = page["every_degree"](30, 0.3)
    wild = np.polynomial.Polynomial.fit(x, y, 15)
    integral, _ = integrate.quad(lambda x: (np.sin(np.pi * x) - wild(x)) ** 2, -1, 1)
    assert page["true_risk"](curves[-1]) == pytest.approx(0.09 + integral / 2)


@pytest.mark.parametrize("n", [15, 20, 100])
def test_training_loss_is_optimistic_on_average_and_test_loss_is_fair(page, n):
    risks, training, new_losses = page["experiments"](n)
    grid, widths = page["x_grid"], page["grid_widths"]
    best_cubic = np.polynomial.Polynomial.fit(grid, page["truth_on_grid"], 3, w=np.sqrt(widths))
    assert training.mean() < page["true_risk"](best_cubic(grid)) <= risks.min()
    assert 0.5 < np.mean(training < risks) < 1
    assert new_losses.mean() == pytest.approx(risks.mean(), rel=0.05)


@pytest.mark.parametrize("degree", [1, 3, 12])
def test_squared_bias_variance_and_noise_add_up_to_the_error_on_new_points(page, degree):
    curves = page["many_fits"](degree, 16)
    total = sum(page["bias_and_variance"](curves)) + 0.3**2
    assert total == pytest.approx(page["true_risk"](curves).mean(), rel=1e-12)
    x, y = datasets.wave(n=10_000, seed=1)
    legendre = np.polynomial.legendre
    predicted = legendre.legval(x, legendre.legfit(page["x_grid"], curves.T, degree))
    assert total == pytest.approx(np.mean((y - predicted) ** 2), rel=0.03)


@pytest.mark.parametrize(("degree", "n"), [(1, 16), (12, 16), (12, 100)])
def test_bias_and_variance_match_the_theory_of_least_squares(page, degree, n):
    x, vander = np.linspace(-1, 1, n), np.polynomial.legendre.legvander
    smoother = vander(page["x_grid"], degree) @ np.linalg.pinv(vander(x, degree))
    bias_squared, variance = page["bias_and_variance"](page["many_fits"](degree, n))
    noiseless = page["true_risk"](smoother @ np.sin(np.pi * x), noise=0)
    assert bias_squared == pytest.approx(noiseless, abs=0.003)
    assert variance == pytest.approx(
        0.09 * (smoother**2).sum(1) @ page["grid_widths"] / 2, rel=0.15
    )


def test_the_ridge_lab_matches_a_scikit_learn_pipeline(page):
    model = ridge_pipeline(30 * page["slider_lams"][40]).fit(
        page["x_ridge"][:, None], page["y_ridge"]
    )
    assert_allclose(page["ridge_curves"][40], model.predict(page["x_grid"][:, None]), atol=1e-8)


@pytest.mark.parametrize("a", [-2.0, -0.2, 0.3, 1.0])
def test_on_one_standardised_feature_ridge_divides_and_the_lasso_subtracts(a):
    x = np.array([[-1.0], [1.0], [-1.0], [1.0]])
    y = a * x[:, 0] + [1, 1, -1, -1]
    assert regression.fit_ridge(x, y, lam=0.8).weights[0] == pytest.approx(a / 1.8)
    assert Lasso(alpha=0.4).fit(x, y).coef_[0] == pytest.approx(solutions.soft_threshold(a, 0.8))


def test_the_folds_lab_matches_scikit_learn(page):
    x, y, lam = page["x_ridge"][:, None], page["y_ridge"], page["slider_lams"][40]
    options = {"cv": selection.k_fold(y), "scoring": "neg_mean_squared_error"}
    expected = -cross_val_score(ridge_pipeline(24 * lam), x, y, **options)
    assert_allclose(page["fits_by_folds"][5][2][:, 40], expected)


def test_only_equivalent_mutants_of_the_solutions_pass():
    # Centred columns are orthogonal to any constant that is added to y.
    assert survivors("02_risk_and_regularisation") == {"fit_ridge: y - y.mean() → y + y.mean()"}


def test_the_worked_solutions_match_scikit_learn(page):
    X, new, y, _ = selection.split(page["penguin_table"].X, page["penguin_table"].y)
    weights, intercept = solutions.fit_ridge(X, y, 0.5)
    assert_allclose(new @ weights + intercept, Ridge(alpha=len(y) * 0.5).fit(X, y).predict(new))
    assert_allclose(solutions.standardise(X, new), StandardScaler().fit(X).transform(new))
    fold_of = np.arange(len(y)) % 3
    pairs = [(np.flatnonzero(fold_of != j), np.flatnonzero(fold_of == j)) for j in range(3)]
    scores = cross_val_score(
        LinearRegression(), X[:, :1], y, cv=pairs, scoring="neg_mean_squared_error"
    )
    assert solutions.cross_validate_line(X[:, 0], y, fold_of) == pytest.approx(-scores.mean())


@pytest.mark.parametrize("lam", [0.01, 0.3])
def test_ridge_and_lasso_match_their_scikit_learn_equivalents(page, lam):
    X, y = page["X_penguin"], page["y_penguin"]
    for ours, theirs in (
        (regression.fit_ridge(X, y, lam=lam), Ridge(alpha=len(y) * lam).fit(X, y)),
        (regression.fit_lasso(X, y, lam=lam), Lasso(alpha=lam / 2, tol=1e-12).fit(X, y)),
    ):
        assert_allclose(ours.weights, theirs.coef_, atol=1e-8)
        assert ours.intercept == pytest.approx(theirs.intercept_)


def test_scaling_and_splitting_match_their_scikit_learn_equivalents(page):
    X, y = page["raw_columns"], page["y_penguin"]
    scaled = StandardScaler().fit(X[:30]).transform(X[30:])
    assert_allclose(features.fit_standardiser(X[:30])(X[30:]), scaled)
    assert [part.shape for part in selection.split(X, y)] == [
        part.shape for part in train_test_split(X, y)
    ]
    assert [len(held) for _, held in selection.k_fold(y[:38], folds=5)] == [
        len(held) for _, held in KFold(5, shuffle=True).split(X[:38])
    ]


def test_cross_validate_matches_its_scikit_learn_equivalent(page):
    def fit(X, y):
        scale = features.fit_standardiser(X)
        model = regression.fit_lasso(scale(X), y, lam=0.1)
        return lambda new: model.predict(scale(new))

    X, y = page["raw_columns"], page["y_penguin"]
    model = make_pipeline(StandardScaler(), Lasso(alpha=0.05, tol=1e-12))
    scores = cross_val_score(model, X, y, cv=selection.k_fold(y), scoring="neg_mean_squared_error")
    ours = selection.cross_validate(fit, X, y, loss=page["squared_error"])
    assert_allclose(ours.fold_losses, -scores)
