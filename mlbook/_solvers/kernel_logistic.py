"""Newton's method for kernel logistic regression: in w if features are few, and otherwise in α."""

import numpy as np
from scipy.linalg import lapack

from mlbook._checks import Array
from mlbook._solvers import newton
from mlbook._solvers.linear_algebra import GRAM_ROUNDING, solve_shifted, weighted_gram
from mlbook._solvers.surrogates import Logistic


def is_quicker_in_alpha(gram: Array, lam: float) -> bool:
    """With many points and about as many features, unless λ is so small that α loses digits."""
    if len(gram) <= 300 or lam < 1e-8 * gram.diagonal().max():
        return False
    sample = gram[::4, ::4]
    return bool(lapack.dpstrf(sample)[2] == len(sample))


def in_weights(features: Array, signs: Array, lam: float) -> Array:
    n, loss = len(signs), Logistic(signs)

    def objective(w: Array) -> float:
        return float(loss.losses((features @ w)[None]).sum() / n + lam * w @ w)

    def gradient_and_step(w: Array) -> tuple[Array, Array]:
        (slopes,), (curvatures,) = loss.derivatives((features @ w)[None])
        gradient = slopes @ features / n + 2 * lam * w
        hessian = weighted_gram(features.T, curvatures / n)
        shift = 2 * lam + GRAM_ROUNDING * hessian.diagonal()
        return gradient, solve_shifted(hessian, shift, -gradient)

    return newton.minimise(objective, gradient_and_step, np.zeros(features.shape[1]))


def in_alpha(K: Array, signs: Array, lam: float) -> Array:
    from scipy.sparse.linalg import LinearOperator, cg  # slow to import

    n, loss = len(signs), Logistic(signs)
    accuracy = min(1e-3, 0.01 * lam / K.diagonal().max())  # the step divides its error by λ

    def objective(alpha: Array) -> float:
        scores = K @ alpha
        return float(loss.losses(scores[None]).sum() / n + lam * alpha @ scores)

    def gradient_and_step(alpha: Array) -> tuple[Array, Array]:
        (slopes,), (curvatures,) = loss.derivatives((K @ alpha)[None])
        imbalance = slopes / n + 2 * lam * alpha
        gradient, roots = K @ imbalance, np.sqrt(curvatures / n)
        # With R = diag(roots) the Hessian is K(R²K + 2λI), and Woodbury's identity leaves one
        # system in RKR + 2λI. Conjugate gradients get about as long as Cholesky would take.
        system = LinearOperator(
            K.shape, lambda v: roots * (K @ (roots * v)) + 2 * lam * v, dtype=float
        )
        inner, unfinished = cg(system, roots * gradient, rtol=accuracy, maxiter=n // 30)
        if unfinished:
            inner = solve_shifted(roots * K * roots[:, None], 2 * lam, roots * gradient)
        return gradient, (roots * inner - imbalance) / (2 * lam)

    return newton.minimise(objective, gradient_and_step, np.zeros(n))
