"""Each loss against its formula, worked out by hand or by another library."""

import math
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special
from sklearn.metrics import mean_pinball_loss

from mlbook import losses

CONVEX = {
    "squared": losses.squared,
    "absolute": losses.absolute,
    "huber": partial(losses.huber, delta=1.5),
    "quantile": partial(losses.quantile, tau=0.9),
    "hinge": losses.hinge,
    "logistic": losses.logistic,
    "exponential": losses.exponential,
}
LOSSES = CONVEX | {"zero_one": losses.zero_one}
GRID = np.linspace(-5, 5, 41)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("squared", [4, 0, 0.25, 9]),
        ("absolute", [2, 0, 0.5, 3]),
        ("huber", [1.875, 0, 0.125, 3.375]),
        ("quantile", [0.2, 0, 0.45, 2.7]),
        ("zero_one", [1, 1, 0, 0]),
        ("hinge", [3, 1, 0.5, 0]),
        ("logistic", [math.log(1 + math.exp(-z)) for z in (-2, 0, 0.5, 3)]),
        ("exponential", [math.exp(-z) for z in (-2, 0, 0.5, 3)]),
    ],
)
def test_a_loss_follows_its_formula(name, expected):
    assert LOSSES[name]([-2, 0, 0.5, 3]) == pytest.approx(expected)


@pytest.mark.parametrize("delta", [1e-3, 1, 1e3])
def test_huber_is_scipys(delta):
    assert losses.huber(GRID, delta) == pytest.approx(special.huber(delta, GRID))


@pytest.mark.parametrize("tau", [0.01, 0.5, 0.9])
def test_quantile_is_scikit_learns_pinball_loss(tau):
    y = GRID + 1
    assert losses.quantile(y, tau).mean() == pytest.approx(mean_pinball_loss(y, 0 * y, alpha=tau))


@pytest.mark.parametrize("name", CONVEX)
@given(st.floats(-20, 20), st.floats(-20, 20), st.floats(0, 1))
def test_no_chord_lies_below_a_convex_loss(name, a, b, t):
    loss = CONVEX[name]
    assert loss(t * a + (1 - t) * b) <= (t * loss(a) + (1 - t) * loss(b)) * (1 + 1e-12) + 1e-12


def test_logistic_bounds_zero_one_only_after_division_by_ln_2():
    mistakes = losses.zero_one(GRID)
    assert (losses.logistic(GRID) < mistakes).any()
    for bound in losses.logistic(GRID) / math.log(2), losses.hinge(GRID), losses.exponential(GRID):
        assert (bound >= mistakes).all()


def test_logistic_is_exact_at_huge_scores():
    z = np.array([1, -1, 1, -1]) * [-900, 800, 1000, 0]
    assert losses.logistic(z) == pytest.approx([900, 800, 0, math.log(2)])
    assert losses.logistic(50) == pytest.approx(math.exp(-50), abs=0)


@pytest.mark.parametrize("name", LOSSES)
def test_the_mean_loss_is_finite_at_scores_of_a_thousand(name):
    assert np.isfinite(LOSSES[name](np.tile([-1000, 1000], 1000)).mean())


@pytest.mark.parametrize("name", LOSSES)
@pytest.mark.parametrize("shape", [(), (3,), (2, 3)])
def test_a_loss_gives_one_value_a_point(name, shape):
    assert LOSSES[name](np.ones(shape)).shape == shape


@pytest.mark.parametrize("name", LOSSES)
@pytest.mark.parametrize("integers", [np.int8([-128, 100]), np.uint8([0, 200])])
def test_small_integers_do_not_wrap_round(name, integers):
    assert LOSSES[name](integers) == pytest.approx(LOSSES[name](integers.astype(float)))


@pytest.mark.parametrize("name", LOSSES)
@pytest.mark.parametrize("bad", [np.nan, np.inf, "high"])
def test_a_loss_refuses_what_is_not_a_finite_number(name, bad):
    with pytest.raises(ValueError, match=r"^[rz]\b"):
        LOSSES[name]([1, bad])


@pytest.mark.parametrize("bad", [0, -1, np.nan, np.inf, "1", None])
def test_delta_and_tau_out_of_range_are_named(bad):
    with pytest.raises(ValueError, match="delta is"):
        losses.huber(GRID, bad)
    with pytest.raises(ValueError, match="tau is"):
        losses.quantile(GRID, bad)


@pytest.mark.parametrize("size", [1, 1000])
def test_cross_entropy_is_minus_the_log_softmax_of_the_true_class(size):
    scores, y = size * np.random.default_rng(0).normal(size=(6, 3)), [0, 1, 2, 2, 1, 0]
    expected = -special.log_softmax(scores, axis=1)[np.arange(6), y]
    assert losses.cross_entropy(scores, y) == pytest.approx(expected)
    assert losses.cross_entropy(scores + 1e4, y) == pytest.approx(expected)


def test_cross_entropy_of_two_classes_is_logistic_in_the_difference():
    scores = np.column_stack([GRID, GRID**2])
    expected = losses.logistic(scores[:, 1] - scores[:, 0])
    assert losses.cross_entropy(scores, np.ones(len(GRID))) == pytest.approx(expected)


@pytest.mark.parametrize("y", [[-1, 1], [0, 2], [0, 0.5], [0]])
def test_cross_entropy_refuses_anything_but_a_column_number_a_row(y):
    with pytest.raises(ValueError, match=r"^y "):
        losses.cross_entropy([[1, 2], [3, 4]], y)
