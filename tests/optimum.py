"""What the tests and the benchmarks mean by "within 1e-6 of the optimum"."""


def is_optimal(objective, best, at_zero):
    """`best` comes from an independent solver; `at_zero` is the objective of the zero model."""
    return objective - best <= 1e-6 * best + 1e-12 * at_zero
