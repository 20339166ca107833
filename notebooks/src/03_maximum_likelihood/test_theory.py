"""Chapter 3's theorems, and its scikit-learn equivalents."""

import numpy as np
import pytest
from book import page_of
from mutation import survivors
from numpy.testing import assert_allclose
from scipy import optimize, stats
from sklearn.linear_model import Lasso, LinearRegression, QuantileRegressor, Ridge

from mlbook import regression
from mlbook.exercises import maximum_likelihood as solutions


@pytest.fixture(scope="module")
def plane():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(31, 2)) + 1
    return X, 4 + X @ [1.5, 0.1] + rng.normal(size=31)


def most_probable(log_probability, size):
    """A general optimiser, which knows nothing of losses. Restarts get it past kinks."""
    best = np.ones(size)
    for _ in range(3):
        options = {"xatol": 1e-8, "fatol": 1e-10}
        best = optimize.minimize(
            lambda theta: -log_probability(theta), best, method="Nelder-Mead", options=options
        ).x
    return best


def most_probable_plane(X, y, log_noise, log_prior=np.zeros_like):
    def log_posterior(theta):
        return log_noise(y - X @ theta[:-1] - theta[-1]).sum() + log_prior(theta[:-1]).sum()

    return most_probable(log_posterior, X.shape[1] + 1)


def parameters(model):
    return [*model.weights, model.intercept]


@pytest.mark.parametrize(
    "noise", ["Gaussian", "Laplace", "asymmetric, τ = 0.2", "asymmetric, τ = 0.8"]
)
def test_each_noise_model_is_most_likely_at_the_fit_of_its_loss(plane, noise):
    page = page_of("03_maximum_likelihood")
    log_density, (fit, _) = page["log_densities"][noise], page["most_likely_fits"][noise]
    assert_allclose(parameters(fit(*plane)), most_probable_plane(*plane, log_density), atol=1e-5)


@pytest.mark.parametrize(
    ("noise", "fit"),
    [(stats.norm, regression.fit_least_squares), (stats.laplace, regression.fit_absolute)],
)
def test_the_scale_of_the_noise_does_not_move_the_most_likely_fit(plane, noise, fit):
    best = most_probable_plane(*plane, noise(scale=7).logpdf)
    assert_allclose(parameters(fit(*plane)), best, atol=1e-5)


def test_the_most_likely_noise_variance_is_the_training_loss(plane):
    X, y = plane
    r = y - regression.fit_least_squares(X, y).predict(X)
    best = most_probable(
        lambda theta: stats.norm.logpdf(y - X @ theta[:2] - theta[2], 0, abs(theta[3])).sum(), 4
    )
    assert best[3] ** 2 == pytest.approx(np.mean(r**2), rel=1e-5)


@pytest.mark.parametrize(("sigma", "sigma0"), [(1, 0.2), (2.5, 1.5)])
def test_a_gaussian_prior_is_ridge(plane, sigma, sigma0):
    X, y = plane
    best = most_probable_plane(X, y, stats.norm(0, sigma).logpdf, stats.norm(0, sigma0).logpdf)
    ours = regression.fit_ridge(X, y, lam=sigma**2 / (len(y) * sigma0**2))
    theirs = Ridge(alpha=sigma**2 / sigma0**2).fit(X, y)
    assert_allclose(parameters(ours), best, atol=1e-5)
    assert_allclose([*theirs.coef_, theirs.intercept_], best, atol=1e-5)


@pytest.mark.parametrize(("sigma", "b", "zeros"), [(0.5, 2, 0), (1.5, 0.2, 1)])
def test_a_laplace_prior_is_the_lasso(plane, sigma, b, zeros):
    X, y = plane
    best = most_probable_plane(X, y, stats.norm(0, sigma).logpdf, stats.laplace(0, b).logpdf)
    ours = regression.fit_lasso(X, y, lam=2 * sigma**2 / (len(y) * b))
    theirs = Lasso(alpha=sigma**2 / (len(y) * b), tol=1e-12).fit(X, y)
    assert np.sum(ours.weights == 0) == zeros
    assert_allclose(parameters(ours), best, atol=1e-5)
    assert_allclose([*theirs.coef_, theirs.intercept_], best, atol=1e-5)


def test_no_mutant_of_a_solution_passes():
    assert not survivors("03_maximum_likelihood")


def test_the_worked_losses_match_scipy():
    r = np.array([-50.0, -1, 0, 2])
    assert solutions.gaussian_nll(r, 1, 0.5) == pytest.approx(-stats.norm.logpdf(r, 1, 0.5).sum())
    cauchy = stats.cauchy(scale=3)
    assert_allclose(solutions.cauchy_loss(r, 3), cauchy.logpdf(0) - cauchy.logpdf(r))


def test_the_worked_lambdas_turn_the_log_posterior_into_a_penalised_mean_loss():
    rng = np.random.default_rng(0)
    r, w = rng.normal(size=(20, 9)), rng.normal(size=(20, 3))  # twenty candidate fits
    log_prior, penalty = stats.norm.logpdf(w, 0, 0.4).sum(axis=1), (w**2).sum(axis=1)
    for noise, loss, lam in (
        (stats.norm(0, 1.5), r**2, solutions.ridge_lambda(1.5, bound=0.8, n=9)),
        (stats.laplace(0, 1.5), np.abs(r), solutions.robust_ridge_lambda(1.5, sigma0=0.4, n=9)),
    ):
        log_posterior = noise.logpdf(r).sum(axis=1) + log_prior
        objective = loss.mean(axis=1) + lam * penalty
        assert np.corrcoef(log_posterior, objective)[0, 1] == pytest.approx(-1, abs=1e-12)


def test_the_noise_models_match_their_scikit_learn_equivalents(plane):
    for ours, theirs in (
        (regression.fit_least_squares(*plane), LinearRegression()),
        (regression.fit_absolute(*plane), QuantileRegressor(quantile=0.5, alpha=0)),
        (regression.fit_quantile(*plane, tau=0.8), QuantileRegressor(quantile=0.8, alpha=0)),
    ):
        theirs.fit(*plane)
        assert_allclose(parameters(ours), [*theirs.coef_, theirs.intercept_], atol=1e-5)
