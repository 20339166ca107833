"""Whether a function behaves as a kernel on a sample."""

from dataclasses import dataclass

from numpy.typing import ArrayLike
from scipy.linalg import eigvalsh
from scipy.linalg.lapack import dpotrf

from mlbook import _checks
from mlbook._checks import Array
from mlbook._frozen import FrozenArrays
from mlbook.kernels._algebra import GramFunction, Kernel, as_kernel

# The error allowed in an entry, relative to the largest: a formula can lose a few digits.
_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class EigenvalueCheck(FrozenArrays):
    """What one sample says about a candidate kernel. Print it for the verdict and the reason.

    `eigenvalues` are those of (K + Kᵀ)/2, smallest first. One above −`tolerance` may be a zero
    that was rounded.
    """

    eigenvalues: Array
    tolerance: float
    symmetric: bool

    @property
    def passed(self) -> bool:
        """False proves that the function is no kernel. True proves nothing beyond this sample."""
        return self.symmetric and bool(self.eigenvalues[0] >= -self.tolerance)

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        if not self.symmetric:
            return "not a kernel: its Gram matrix is not symmetric, so k(x, x′) ≠ k(x′, x)"
        if not self.passed:
            return (
                "not a kernel: its Gram matrix has the negative eigenvalue "
                f"{self.eigenvalues[0]:.3g}, so it is not positive semidefinite"
            )
        return "passes on this sample: its Gram matrix is symmetric, with no negative eigenvalue"


def eigenvalue_check(kernel: Kernel | GramFunction, X: ArrayLike) -> EigenvalueCheck:
    """Is the Gram matrix on `X` symmetric and positive semidefinite, up to rounding?

    The tolerance is 1e-12 · n · the largest entry. `X` may have up to 6,000 rows.
    """
    return _check(as_kernel(kernel)(_checks.matrix(X)))


def refuse_non_kernel(kernel: Kernel, gram: Array) -> None:
    # A Cholesky factor exists just when all eigenvalues are positive, and is far quicker to find.
    shifted = gram.copy()
    shifted.flat[:: len(gram) + 1] += _tolerance(gram)
    if not dpotrf(shifted.T, overwrite_a=True)[1] and _is_symmetric(gram):
        return
    if not (check := _check(gram)):
        raise ValueError(
            f"kernel is {kernel}, which on these {len(gram):,} points is {check}. "
            "Sums, products and positive multiples of the standard kernels always work."
        )


def _check(gram: Array) -> EigenvalueCheck:
    eigenvalues = eigvalsh((gram + gram.T) / 2, overwrite_a=True, check_finite=False)
    return EigenvalueCheck(eigenvalues, _tolerance(gram), _is_symmetric(gram))


def _tolerance(gram: Array) -> float:
    return float(_ROUNDING * len(gram) * max(gram.max(), -gram.min()))


def _is_symmetric(gram: Array) -> bool:
    return bool((gram - gram.T).max() <= _tolerance(gram))
