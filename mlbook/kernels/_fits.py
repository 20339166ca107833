"""Ridge, logistic regression and the SVM, with w = Σ αᵢ φ(xᵢ) and so ‖w‖² = αᵀKα."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import lapack, solve_triangular

from mlbook import _checks
from mlbook._checks import Array, Indices
from mlbook._solvers import kernel_logistic, kernel_svm, margins, precision
from mlbook._solvers.lazy_gram import LazyGram
from mlbook._solvers.linear_algebra import GRAM_ROUNDING, least_squares, solve_shifted
from mlbook._solvers.scaling import scaled_problem
from mlbook._threads import one_blas_thread
from mlbook.classification import fit_logistic
from mlbook.features import Standardiser
from mlbook.kernels._algebra import MOST_POINTS, GramFunction, Kernel, as_kernel
from mlbook.kernels._gram import training_gram
from mlbook.kernels._models import KernelLogisticClassifier, KernelModel, KernelSVM
from mlbook.kernels._standard import Linear
from mlbook.regression import fit_ridge

_LEAST_LAM = 1e-100  # of many exact fits, a kernel gives that of least ‖w‖, as any λ above 0 does


def fit_kernel_ridge(
    X: ArrayLike, y: ArrayLike, *, kernel: Kernel | GramFunction, lam: float
) -> KernelModel:
    """Minimise the mean of r², plus λαᵀKα. The answer is α = (K + nλI)⁻¹y, with no intercept.

    When λ is below 1e-10 of K's largest entry, that α can be too large to compute with. The fit
    then finds the same function from fewer points, and gives the others αᵢ = 0. So `lam=0` works.
    The limit is 6,000 points.
    """
    X, y = _checks.regression_data(X, y)
    kernel, lam, n = as_kernel(kernel), _checks.non_negative("lam", lam), len(X)
    gram = training_gram(kernel, _within_limit(X))
    if (features := _features_if_far(kernel, X, gram.diagonal().max(), lam)) is not None:
        w = fit_ridge(features, y, lam=max(lam, _LEAST_LAM), intercept=False).weights
        return KernelModel(kernel, X, least_squares(features.T, w), _weights=w)
    if lam > 1e-10 * gram.diagonal().max():
        return KernelModel(kernel, X, solve_shifted(gram, n * lam, y))

    def fit_weights(features: Array) -> Array:
        width = features.shape[1]
        stacked = np.vstack([features, (n * lam) ** 0.5 * np.eye(width)])
        return lapack.dgels(stacked, np.append(y, np.zeros(width)), lwork=64 * n)[1][:width]

    return KernelModel(kernel, X, _through_features(fit_weights, gram, lam, kernel, X))


@one_blas_thread()
def fit_kernel_logistic(
    X: ArrayLike, y: ArrayLike, *, kernel: Kernel | GramFunction, lam: float
) -> KernelLogisticClassifier:
    """Minimise the mean of log(1 + e⁻ᶻ), plus λαᵀKα, where z = y·f(x). There is no intercept.

    `lam` must be above 0, since most kernels separate any data. A point whose features are a
    combination of other points' may get αᵢ = 0. The limit is 6,000 points.
    """
    X = _checks.matrix(X)
    classes, signs = _checks.two_classes(y, len(X))
    kernel, lam = as_kernel(kernel), _checks.positive("lam", lam)
    gram = training_gram(kernel, _within_limit(X))
    if (features := _features_if_far(kernel, X, gram.diagonal().max(), lam)) is not None:
        w = fit_logistic(features, signs, lam=lam, intercept=False).weights
        return KernelLogisticClassifier(
            kernel, X, least_squares(features.T, w), classes, _weights=w
        )
    if kernel_logistic.is_quicker_in_alpha(gram, lam):
        alpha = kernel_logistic.in_alpha(gram, signs, lam)
    else:
        fit_weights = partial(kernel_logistic.in_weights, signs=signs, lam=lam)
        alpha = _through_features(fit_weights, gram, lam, kernel, X)
    return KernelLogisticClassifier(kernel, X, alpha, classes)


@one_blas_thread()
def fit_kernel_svm(
    X: ArrayLike, y: ArrayLike, *, kernel: Kernel | GramFunction, slack_cost: float
) -> KernelSVM:
    """Minimise αᵀKα + λₛ Σ max(0, 1 − zᵢ), with λₛ = `slack_cost` and a free intercept.

    This is scikit-learn's `SVC(C=slack_cost / 2)`. The limit is 6,000 points. Once λₛ times the
    entries of K passes about 1e9, rounding can hide the optimum, unless the kernel is built from
    `Linear` and `Polynomial` alone. That raises `ConvergenceError`.
    """
    X = _within_limit(_checks.matrix(X))
    classes, signs = _checks.two_classes(y, len(X))
    k, slack_cost = as_kernel(kernel), _checks.positive("slack_cost", slack_cost)
    if k == Linear():
        # The intercept absorbs a shift, and xᵀx′ far from the origin would round the data away.
        k = k.after(Standardiser(X.mean(axis=0), np.ones(X.shape[1])))
    size = k(X[[np.abs(X).sum(axis=1).argmax()]]).item() if k._is_proven else 0
    if (features := _features_if_far(k, X, size, 1 / slack_cost)) is not None:
        alpha, intercept, w = _svm_on_features(features, signs, slack_cost)
        return KernelSVM(k, X, alpha, intercept, classes, _weights=w)
    checked = None if k._is_proven else training_gram(k, X)

    def entries(rows: Indices, columns: Indices) -> Array:
        if checked is not None:
            return checked[rows].take(columns, axis=1)
        # Σα = 0 cancels a constant. This one keeps out subnormal numbers, which are slow.
        return k(X.take(rows, axis=0), X.take(columns, axis=0)) + 1e-30 * size

    alpha, intercept = kernel_svm.solve(LazyGram(entries, np.arange(len(X))), signs, slack_cost / 2)
    return KernelSVM(k, X, alpha, intercept, classes)


def _within_limit(X: Array) -> Array:
    if len(X) > MOST_POINTS:
        raise ValueError(
            f"X has {len(X):,} rows, whose Gram matrix would take {8e-9 * len(X) ** 2:,.1f} GB. "
            f"The limit is {MOST_POINTS:,} points: fit on a sample, or use a linear model."
        )
    return X


def _features_if_far(kernel: Kernel, X: Array, size: float, lam: float) -> Array | None:
    """The kernel's own features, if it has few and its values, of this `size`, dwarf the penalty.

    K squares the features, and so loses twice the digits that they do to a distant origin.
    """
    if size <= max(1e8 * lam, 1e6) or (features := kernel._features(X)) is None:
        return None
    problem = scaled_problem(features, np.ones(len(X)), intercept=False)
    lost = precision.with_hidden_directions(problem, np.array([max(lam, _LEAST_LAM)]), power=2)
    return None if lost else features


def _svm_on_features(
    features: Array, signs: Array, slack_cost: float
) -> tuple[Array, float, Array]:
    """α, w₀ and w, from the linear SVM's solver."""
    centre = features.mean(axis=0)
    centred = features - centre
    w, w0, pulls = margins.soft_margin_and_pulls(centred, signs, True, slack_cost)
    z = signs * (centred @ w + w0)
    # The pulls of points beyond the street only come near zero. Those on its edge take them over.
    alpha, edge = np.where(z > 1 + 1e-6, 0, signs * pulls / 2), np.abs(z - 1) <= 1e-6
    sums = np.vstack([centred.T, np.ones(len(z))])
    alpha[edge] += least_squares(sums[:, edge], np.append(w, 0) - sums @ alpha)
    return alpha, float(w0 - centre @ w), w


def _through_features(
    fit_weights: Callable[[Array], Array], gram: Array, lam: float, kernel: Kernel, X: Array
) -> Array:
    """Write K = ΦΦᵀ with as few columns as rounding allows, fit w on Φ, and return α.

    A pivoted Cholesky factor is such a Φ. Each of its columns brings in one more point, the one
    that the points so far explain worst, so a repeated point is never brought in twice.
    """
    diagonal = gram.diagonal().copy()
    lengths = np.sqrt(np.where(diagonal > 0, diagonal, 1))
    gram /= lengths
    gram /= lengths[:, None]
    factor, order, rank, _ = lapack.dpstrf(gram.T, tol=GRAM_ROUNDING, lower=True, overwrite_a=True)
    if rank < len(X) and GRAM_ROUNDING * diagonal.min() > max(lam, 1e-6):
        raise ValueError(
            f"On this X, {kernel} has values of {diagonal.min():.0e} and more, whose rounding "
            f"errors outweigh lam = {lam:g}. Standardise X first, or raise lam."
        )
    alpha, order = np.zeros(len(X)), order - 1  # LAPACK counts from 1
    if rank:
        factor = np.tril(factor[:, :rank]) * lengths[order, None]
        w = fit_weights(factor[np.argsort(order)])
        alpha[order[:rank]] = solve_triangular(factor[:rank].T, w, check_finite=False)
    return alpha
