import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from mlbook import losses
from mlbook.models import ConvergenceError
from mlbook.optimize import gradient_descent, logistic_descent

# The first two points are the support vectors: w = (1, 0) gives both z = 1, and it is a positive
# combination of their rows y·x. So the direction of largest margin is the first axis.
SEPARABLE = np.array([[1.0, 2.0], [-1.0, 0.5], [3.0, 1.0], [-2.0, -3.0]]), np.array([1, -1, 1, -1])


def degrees_off_the_first_axis(path):
    return np.degrees(np.abs(np.arctan2(path[..., 1], path[..., 0])))


def overlapping(seed=0):
    rng = np.random.default_rng(seed)
    y = np.resize([1, -1], 60)
    return rng.normal(size=(60, 3)) * [1, 2, 1] + 0.5 * y[:, None], y


def test_path_on_a_parabola_is_the_geometric_sequence():
    path = gradient_descent(lambda w: 2 * w, [1, -3], step_size=0.1, steps=20)
    np.testing.assert_allclose(path, np.outer(0.8 ** np.arange(21), [1, -3]))


def test_start_may_be_one_number_and_steps_may_be_zero():
    assert gradient_descent(lambda w: w, 8, step_size=0.5, steps=3).tolist() == [8, 4, 2, 1]
    assert gradient_descent(lambda w: w, [8], step_size=0.5, steps=0).tolist() == [[8]]


def test_mean_squared_loss_converges_below_the_bound_and_grows_above_it():
    X, y = overlapping()
    bound = len(X) / np.linalg.norm(X, 2) ** 2
    best = np.linalg.lstsq(X, y)[0]

    def distance_left(step_size):
        path = gradient_descent(
            lambda w: 2 * X.T @ (X @ w - y) / len(X), np.zeros(3), step_size=step_size, steps=500
        )
        return np.linalg.norm(path[-1] - best)

    assert distance_left(0.98 * bound) < 1e-6
    assert distance_left(1.02 * bound) > 1e6


@pytest.mark.parametrize("gradient", [lambda w: 2 * w, lambda w: w * np.nan, lambda w: w**3])
def test_path_that_overflows_names_the_step_size(gradient):
    with pytest.raises(ConvergenceError, match=r"step_size=7\.5"):
        gradient_descent(gradient, [1.0], step_size=7.5, steps=1000)


def test_harmless_overflow_inside_a_gradient_is_no_error():
    path = gradient_descent(lambda w: -1 / (1 + np.exp(w)), [1000.0], step_size=1, steps=2)
    assert path[-1] == 1000


def test_path_is_read_only_and_the_start_is_left_alone():
    start = np.ones(2)
    path = gradient_descent(lambda w: np.multiply(w, 2, out=w), start, step_size=0.1, steps=2)
    assert start.tolist() == path[0].tolist() == [1, 1]
    assert not path.flags.writeable


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"step_size": 0}, "step_size is 0"),
        ({"steps": -1}, "steps is -1"),
        ({"steps": 2.5}, r"steps is 2\.5"),
        ({"steps": 10**12}, "at most 9,999,999 steps"),
        ({"start": [0, np.nan]}, r"start\[1\] is nan"),
        ({"gradient": lambda w: w[:, None]}, r"gradient returned shape \(2, 1\)"),
        ({"gradient": lambda w: w @ w}, r"gradient returned shape \(\)"),
    ],
)
def test_bad_arguments_are_named(change, message):
    arguments = {"gradient": lambda w: w, "start": [1, 2], "step_size": 0.1, "steps": 3}
    with pytest.raises(ValueError, match=message):
        gradient_descent(**arguments | change)


def test_first_logistic_step_follows_from_a_slope_of_minus_a_half():
    X, y = overlapping()
    np.testing.assert_allclose(
        logistic_descent(X, y, steps=1, step_size=3)[1], 3 * (y @ X) / (2 * len(X))
    )


@pytest.mark.parametrize("scale", [1e-4, 1, 1e4])
def test_default_step_never_raises_the_loss_and_reaches_the_minimiser(scale):
    X, y = overlapping()
    path = logistic_descent(scale * X, y, steps=1500) * scale
    assert np.diff(losses.logistic(y * (path @ X.T)).mean(axis=1)).max() < 1e-15
    peer = LogisticRegression(C=1e15, fit_intercept=False, solver="newton-cholesky", tol=1e-12)
    np.testing.assert_allclose(path[-1], peer.fit(X, y).coef_[0], rtol=1e-6)


def test_on_separable_classes_the_norm_grows_like_log_t_and_the_angle_falls_like_its_inverse():
    steps = np.array([1_000, 10_000, 100_000])
    path = logistic_descent(*SEPARABLE, steps=100_000)[steps]
    # In theory w(t) = ŵ·ln t + a bounded rest, with ŵ the hard-margin weights.
    np.testing.assert_allclose(np.diff(path, axis=0) / np.log(10), [[1, 0], [1, 0]], atol=0.02)
    angles = degrees_off_the_first_axis(path)
    assert angles[0] > angles[1] > angles[2] > 2
    # The rest settles where the two support vectors balance: 2·exp(−2w₂) = ½·exp(w₂/2).
    np.testing.assert_allclose(path[-1, 1], np.log(4) / 2.5, rtol=1e-3)


def test_normalised_steps_have_one_length_and_need_only_dozens():
    path = logistic_descent(*SEPARABLE, steps=80, step_size=0.5, normalised=True)
    np.testing.assert_allclose(np.linalg.norm(np.diff(path, axis=0), axis=1), 0.5)
    assert degrees_off_the_first_axis(path[-1]) < 1


def test_normalised_descent_goes_on_where_the_gradient_underflows():
    X, y = SEPARABLE
    path = logistic_descent(X, y, steps=5000, normalised=True)
    assert (y * (X @ path[-1])).min() > 1000
    assert degrees_off_the_first_axis(path[-1]) < 0.05


@pytest.mark.parametrize("normalised", [False, True])
@pytest.mark.parametrize("X", [[1, 1], [0, 0]])
def test_descent_stays_put_where_the_gradient_is_zero(X, normalised):
    assert not logistic_descent(X, [1, -1], steps=3, normalised=normalised).any()


def test_any_two_labels_give_the_same_path():
    X, y = SEPARABLE
    for labels in (y > 0, (y + 1) // 2, np.where(y > 0, "yes", "no")):
        np.testing.assert_array_equal(
            logistic_descent(X, labels, steps=5), logistic_descent(X, y, steps=5)
        )
