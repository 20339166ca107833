import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import integrate, stats

from mlbook.likelihood import log_asymmetric_laplace, log_bernoulli, log_gaussian, log_laplace

RESIDUALS = np.array([-1000, -2.5, -0.1, 0, 0.7, 40])
scales = st.floats(1e-3, 1e3)


@given(scales)
def test_gaussian_and_laplace_match_scipy_far_into_the_tails(scale):
    assert_allclose(log_gaussian(RESIDUALS, scale), stats.norm.logpdf(RESIDUALS, scale=scale))
    expected = stats.expon.logpdf(np.abs(RESIDUALS), scale=scale) - np.log(2)
    assert_allclose(log_laplace(RESIDUALS, scale), expected, atol=1e-12)


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_a_change_of_units_only_shifts_the_gaussian_log_density(unit):
    expected = stats.norm.logpdf(RESIDUALS) - np.log(unit)
    assert_allclose(log_gaussian(RESIDUALS * unit, unit), expected)


@given(st.floats(0.01, 0.99), scales)
def test_asymmetric_laplace_matches_scipy(tau, scale):
    noise = stats.laplace_asymmetric(np.sqrt(tau / (1 - tau)), 0, scale / np.sqrt(tau * (1 - tau)))
    assert_allclose(log_asymmetric_laplace(RESIDUALS, tau, scale), noise.logpdf(RESIDUALS))


@pytest.mark.parametrize("tau", [0.1, 0.5, 0.8])
def test_asymmetric_laplace_has_tau_of_its_probability_below_zero(tau):
    def density(r):
        return np.exp(log_asymmetric_laplace(r, tau, scale=0.7))

    assert integrate.quad(density, -np.inf, 0)[0] == pytest.approx(tau)
    assert integrate.quad(density, 0, np.inf)[0] == pytest.approx(1 - tau)


def test_bernoulli_matches_scipy_on_a_grid_of_probabilities():
    tosses, p = [1, 0, 0, 1], np.linspace(0.01, 0.99, 7)[:, None]
    assert_allclose(log_bernoulli(tosses, p), stats.bernoulli.logpmf(tosses, p))


def test_a_certain_toss_costs_nothing_and_an_impossible_one_everything():
    assert_array_equal(log_bernoulli([True, False], 1), [0, -np.inf])
    assert_array_equal(log_bernoulli([True, False], 0), [-np.inf, 0])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: log_bernoulli([1, -1], 0.5), "y holds -1"),
        (lambda: log_bernoulli(2, 0.5), "y holds 2"),
        (lambda: log_bernoulli([1, 0], 70), "p holds 70"),
        (lambda: log_gaussian([0, np.nan], 1), r"r\[1\] is nan"),
        (lambda: log_gaussian([0], 0), "sigma is 0"),
        (lambda: log_laplace([0], -1), "scale is -1"),
        (lambda: log_asymmetric_laplace([0], 1, 1), "tau is 1"),
        (lambda: log_asymmetric_laplace([0], 0.5, 0), "scale is 0"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_tosses_and_probabilities_of_unequal_lengths_are_refused():
    with pytest.raises(ValueError, match=r"p has shape \(2,\) and y \(3,\)"):
        log_bernoulli([0, 1, 1], [0.2, 0.3])
