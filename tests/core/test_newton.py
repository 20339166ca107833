import numpy as np
import pytest

from mlbook._solvers.newton import minimise
from mlbook.models import ConvergenceError


def hyperbola(x):
    return float(np.hypot(1, x[0]))


def test_damping_converges_where_full_steps_diverge():
    # The full Newton step on √(1 + x²) maps x to −x³.
    found = minimise(hyperbola, lambda x: (x / hyperbola(x), -x - x**3), np.array([5.0]))
    assert found == pytest.approx([0], abs=1e-12)


@pytest.mark.parametrize("step", [1.0, -1e-6, np.nan], ids=["uphill", "crawling", "undefined"])
def test_a_search_that_fails_says_so(step):
    with pytest.raises(ConvergenceError, match="stopped short"):
        minimise(hyperbola, lambda x: (x / hyperbola(x), step * x), np.array([5.0]))
