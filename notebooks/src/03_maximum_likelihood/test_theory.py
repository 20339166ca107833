"""What chapter 3 claims: its theorems, what its labs show, and its scikit-learn equivalents."""

import re

import numpy as np
import pytest
from book import run
from numpy.testing import assert_allclose
from scipy import integrate, optimize, stats
from sklearn.linear_model import Lasso, LinearRegression, QuantileRegressor, Ridge

from mlbook import datasets, regression
from mlbook.exercises import maximum_likelihood as solutions


@pytest.fixture(scope="module")
def names():
    return run("03_maximum_likelihood")


@pytest.fixture(scope="module")
def read(names):
    """The numbers in a lab's read-out at some setting."""

    def numbers(lab, **setting):
        readout = names[lab].frame(**setting).readout
        return [float(number) for number in re.findall(r"-?[0-9.]+(?:e[-+][0-9]+)?", readout)]

    return numbers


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


def test_the_band_is_honest_near_the_true_noise(read):
    narrow, right, wide = (read("line_with_noise", sigma=sigma)[-2] for sigma in (0.5, 1, 2))
    assert narrow < 80
    assert right == pytest.approx(95, abs=3)
    assert wide == 100


def test_the_density_passes_one_below_a_sigma_of_about_four_tenths(read):
    assert read("line_with_noise", sigma=0.45)[-1] < 1 < read("line_with_noise", sigma=0.35)[-1]


def test_the_spread_of_food_spending_grows_with_income():
    engel = datasets.engel()
    r = engel.y - LinearRegression().fit(engel.X, engel.y).predict(engel.X)
    rich = engel.X[:, 0] > np.median(engel.X)
    assert r[rich].std() > 2 * r[~rich].std()


@pytest.mark.parametrize("n", [10, 100])
def test_the_coin_peaks_at_the_share_of_heads_and_evidence_multiplies(read, n):
    assert read("coin", q=0.7, n=n)[-1] == 1
    expected = stats.binom.pmf(7 * n // 10, n, 0.7) / stats.binom.pmf(7 * n // 10, n, 0.5)
    assert read("coin", q=0.5, n=n)[-1] == pytest.approx(expected, rel=0.005)
    assert 2 < expected < 2.5 if n == 10 else 2000 < expected < 10_000


def test_the_most_likely_gaussian_has_the_mean_and_the_variance_that_divides_by_n(names):
    y = names["flippers"]
    best = most_probable(lambda theta: stats.norm.logpdf(y, theta[0], abs(theta[1])).sum(), 2)
    assert len(y) == 12
    assert_allclose(np.abs(best), [y.mean(), y.std(ddof=0)], rtol=1e-6)
    assert names["least_nll"] == pytest.approx(-stats.norm.logpdf(y, *np.abs(best)).sum())


def test_a_bell_in_the_wrong_place_has_to_widen(names, read):
    y = names["flippers"]
    narrow, widened = y.std(), np.sqrt(np.mean((y - 180) ** 2))
    nll = [read("move_the_bell", mu=180, sigma=sigma)[0] for sigma in (narrow, widened, 35)]
    assert nll[0] > nll[1] < nll[2]


def test_the_twelve_penguins_hold_three_species_and_one_has_long_flippers(names):
    species = datasets.penguins().y[::29]
    short, middle, long = sorted(names["flippers"][species == name].mean() for name in set(species))
    assert long - middle > max(10, middle - short)


@pytest.mark.parametrize("n", [2, 5, 10, 40])
def test_the_variance_is_biased_only_when_measured_from_the_fitted_mean(read, n):
    assert read("variance_estimates", n=n)[0] == pytest.approx((n - 1) / n, abs=0.021)
    from_truth = read("variance_estimates", n=n, centre="the true mean")[0]
    assert from_truth == pytest.approx(1, abs=0.021)


@pytest.mark.parametrize(
    "noise", ["Gaussian", "Laplace", "asymmetric, τ = 0.2", "asymmetric, τ = 0.8"]
)
def test_each_noise_model_is_most_likely_at_the_fit_of_its_loss(names, plane, noise):
    log_density, fit, _ = names["noise_models"][noise]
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


def test_a_mild_prior_turns_three_heads_into_four_fifths():
    q = np.linspace(0, 1, 101)
    posterior = stats.binom.pmf(3, 3, q) * stats.beta.pdf(q, 2, 2)
    assert q[posterior.argmax()] == pytest.approx(4 / 5)


def test_outliers_tilt_the_gaussian_line_and_not_the_laplace_line(read):
    for outliers in (4, 6):
        assert read("noise_to_loss", noise="Gaussian", outliers=outliers)[0] < 1.3
        assert read("noise_to_loss", noise="Laplace", outliers=outliers)[0] > 1.9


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


@pytest.mark.parametrize("n", [3, 10, 500])
@pytest.mark.parametrize("scale", [0.05, 0.5, 3])
def test_the_peak_on_the_grid_is_the_penalised_fit(read, n, scale):
    _, peak, _, ridge = read("gaussian_prior", width=scale, n=n)
    assert peak == ridge
    peak, _, _, lasso = read("laplace_prior", b=scale, n=n)
    assert peak == lasso


def test_data_outvotes_a_prior_unless_it_is_very_narrow(read):
    few, many = read("gaussian_prior", n=10), read("gaussian_prior", n=500)
    assert 0 < few[1] < 0.6 * few[0]
    assert many[1] == pytest.approx(many[0], abs=0.03)
    assert read("gaussian_prior", width=0.05, n=500)[1] < 0.5


def test_the_peak_sticks_at_zero_with_most_of_the_posterior_on_the_right(read):
    assert read("laplace_prior")[0] > 0
    assert read("laplace_prior", b=0.2)[0] == 0 < read("laplace_prior", b=0.2, n=100)[0]
    assert read("laplace_prior", b=0.2)[1] > 75


@pytest.mark.parametrize(("b", "n"), [(0.03, 10), (0.2, 10), (3, 3)])
def test_the_share_above_zero_is_the_integral_of_the_posterior(names, read, b, n):
    x, y = names["x_slope"][:n], names["y_slope"][:n]

    def height(w):
        return np.exp(-np.sum((y - w * x) ** 2 - y**2) / 2 - abs(w) / b)

    below, above = integrate.quad(height, -10, 0)[0], integrate.quad(height, 0, 10)[0]
    share = read("laplace_prior", b=b, n=n)[1]
    assert share == pytest.approx(100 * above / (below + above), abs=0.6)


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
