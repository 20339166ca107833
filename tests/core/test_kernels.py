"""Kernels as values, and the eigenvalue check."""

import tracemalloc
from dataclasses import FrozenInstanceError

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.gaussian_process.kernels import ExpSineSquared, Matern
from sklearn.metrics import pairwise

from mlbook.kernels import RBF, Custom, Laplacian, Linear, Periodic, Polynomial, eigenvalue_check

A, B = np.split(np.random.default_rng(0).normal(size=(32, 3)), [20])
STANDARD = [Linear(), Polynomial(3), RBF(0.8), Laplacian(0.8), Periodic(2.0, 0.8)]


def distance(A, B):
    return np.linalg.norm(A[:, None] - B, axis=2)


def periodic_by_column(A, B):
    one = ExpSineSquared(length_scale=0.8, periodicity=2.0)
    return np.prod([one(A[:, [j]], B[:, [j]]) for j in range(A.shape[1])], axis=0)


@pytest.mark.parametrize(
    ("kernel", "theirs"),
    [
        (Linear(), pairwise.linear_kernel),
        (RBF(0.8), lambda A, B: pairwise.rbf_kernel(A, B, gamma=1 / (2 * 0.8**2))),
        (Laplacian(0.8), Matern(length_scale=0.8, nu=0.5)),
        (Periodic(2.0, 0.8), periodic_by_column),
    ],
)
def test_kernels_match_scikit_learn(kernel, theirs):
    assert_allclose(kernel(A, B), theirs(A, B))


@pytest.mark.parametrize("degree", [1, 2, 3, 6, 11])
def test_polynomial_kernel_matches_scikit_learn(degree):
    theirs = pairwise.polynomial_kernel(A, B, degree=degree, gamma=1, coef0=1)
    assert_allclose(Polynomial(degree)(A, B), theirs)


def test_rbf_far_from_the_origin_has_the_right_matrix_and_eigenvalue():
    X = [[3e9], [3e9 + 1], [3e9 + 3]]
    assert_allclose(RBF(1)(X), np.exp(-np.array([[0, 1, 9], [1, 0, 4], [9, 4, 0]]) / 2), rtol=1e-15)
    assert eigenvalue_check(RBF(1), X).eigenvalues[0] == pytest.approx(0.3808287815421867)


@pytest.mark.parametrize("kernel", [RBF(1), Laplacian(1), Periodic(7, 1)])
def test_kernels_of_a_difference_ignore_a_huge_shift(kernel):
    X = np.round(4 * A)
    assert_allclose(kernel(X + 1e15), kernel(X), rtol=1e-12)


@pytest.mark.parametrize("family", [RBF, Laplacian, lambda h: Periodic(2.0, h)])
@pytest.mark.parametrize("exponent", [20, 170, 308])
def test_extreme_bandwidths_give_the_identity_and_all_ones(family, exponent):
    assert_array_equal(family(10.0**-exponent)(A), np.eye(len(A)))
    assert_array_equal(family(10.0**exponent)(A), np.ones((len(A), len(A))))


def test_operators_act_entry_by_entry():
    k, K, L = RBF(1), RBF(1)(A, B), Linear()(A, B)
    assert_allclose((k + Linear())(A, B), K + L)
    assert_allclose((k * Linear())(A, B), K * L)
    assert_allclose((2 * k * 3 + 1)(A, B), 6 * K + 1)
    assert_allclose((np.float64(2) * k)(A, B), 2 * K)
    assert_allclose(sum([k, k, Linear()])(A, B), 2 * K + L)
    assert_allclose((distance + k * distance)(A, B), distance(A, B) * (1 + K))


def test_on_picks_columns_and_after_applies_a_map():
    assert_allclose(Linear().on(2, 0)(A, B), A[:, ::2] @ B[:, ::2].T)
    assert_allclose(Linear().after(np.sin)(A, B), np.sin(A) @ np.sin(B).T)
    assert_allclose((RBF(1).on(0) * RBF(1).on(1, 2))(A, B), RBF(1)(A, B))


def test_kernels_are_frozen_values_that_print_as_they_were_written():
    kernel = (2 * RBF(1) + Linear().on(0)) * (Polynomial(2) * Linear()).after(np.sin)
    assert str(kernel) == (
        "(2 * RBF(bandwidth=1) + Linear().on(0)) * (Polynomial(degree=2) * Linear()).after(sin)"
    )
    assert len({RBF(1) + 1, RBF(1.0) + 1, Laplacian(1) + 1}) == 2
    with pytest.raises(FrozenInstanceError):
        RBF(1).bandwidth = 2


def test_a_function_of_two_points_becomes_a_kernel():
    assert_allclose(Custom(lambda a, b: (1 + a @ b) ** 2, pointwise=True)(A, B), (1 + A @ B.T) ** 2)
    assert_array_equal(Custom(np.minimum, pointwise=True)([1, 2], [0, 3]), [[0, 1], [0, 2]])


def test_a_students_function_cannot_change_the_points():
    def doubled(X):
        X *= 2
        return X

    X = A.copy()
    assert_allclose(Linear().after(doubled)(X), 4 * A @ A.T)
    assert_allclose(Custom(lambda P, Q: doubled(P) @ Q.T)(X), 2 * A @ A.T)
    assert_array_equal(X, A)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: RBF(0), "bandwidth is 0"),
        (lambda: Laplacian(np.inf), "bandwidth is inf"),
        (lambda: Periodic(-1, 1), "period is -1"),
        (lambda: Polynomial(1.5), "degree is 1.5"),
        (lambda: -2 * RBF(1), "is -2.*0 or more"),
        (lambda: RBF(1) - RBF(2), "difference of kernels need not be a kernel"),
        (lambda: 1 - RBF(2), "difference of kernels"),
        (lambda: RBF(1) + "rbf", "kernel is 'rbf'"),
        (lambda: RBF(1) + Linear, r"such as RBF\(1.0\)"),
        (lambda: RBF(1).on(), "at least one"),
        (lambda: RBF(1).on(-1), "column is -1"),
        (lambda: RBF(1).on(3)(A), "column 3.*0 to 2"),
        (lambda: RBF(1).after(3), "feature_map is 3"),
        (lambda: RBF(1).after(np.transpose)(A), "3 rows for 20 points"),
        (lambda: RBF(1).after(np.log)(A), r"feature_map\(X\).* is nan"),
        (lambda: RBF(1)(A, B[:, :2]), "needs 3 column"),
        (lambda: RBF(1)([[np.nan]]), "is nan"),
        (lambda: Polynomial(400)(10 * A), "overflows.*Standardise"),
        (lambda: Custom(lambda a, b: np.sum(a * b))(A), "pointwise=True"),
        (lambda: Custom(np.multiply, pointwise=True)(A), "one number for each pair"),
    ],
)
def test_bad_input_is_refused_with_the_reason(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_gram_matrix_past_the_limit_is_refused_before_it_is_allocated():
    tracemalloc.start()
    with pytest.raises(ValueError, match=r"6,001 by 6,001.*at most 6,000"):
        RBF(1)(np.zeros(6001))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1e6


@pytest.mark.parametrize("kernel", STANDARD)
@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_rounding_does_not_fail_a_true_kernel(kernel, scale):
    check = eigenvalue_check(kernel, scale * np.vstack([A, B, A]))
    assert check.passed
    assert "passes on this sample" in str(check)


@pytest.mark.parametrize("scale", [1e-20, 1, 1e20])
def test_distance_is_no_kernel_in_any_units(scale):
    check = eigenvalue_check(distance, [0, scale])
    assert_allclose(check.eigenvalues, [-scale, scale])
    assert not check
    assert "negative eigenvalue" in str(check)


def test_an_asymmetric_function_fails_despite_positive_eigenvalues():
    check = eigenvalue_check(lambda A, B: RBF(0.1)(A, B) + (A - B.T), [0, 1, 2])
    assert check.eigenvalues.min() > 0.9
    assert not check.passed
    assert "not symmetric" in str(check)
