"""The problems that solvers.py times: our fit, its objective, and the peers that solve it too."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import cvxpy
import numpy as np
import scipy.linalg
import sklearn.metrics
import statsmodels.api as sm
from sklearn import linear_model
from sklearn.datasets import make_moons
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from mlbook import classification, features, kernels, losses, metrics, networks, regression, svm
from mlbook._checks import Array

cp: Any = cvxpy  # its type hints leave out its functions
Peer = Callable[[float], Any]  # a tolerance in, a fitted model out
SMO_STEPS = 2_000_000  # so that a peer that crawls gives up within seconds


@dataclass(frozen=True)
class Case:
    setting: str
    ours: Callable[[], Any]
    objective: Callable[[Any], float]  # of our model, or of any peer's
    at_zero: float
    peers: dict[str, Peer]
    cvxpy: Callable[[], Any] | None = None  # for when no peer reaches the optimum
    convex: bool = True  # if not, there is no optimum to reach, and both sides do the same work


def table(n: int, kind: str, inputs: int = 10) -> tuple[Array, Array]:
    """Gaussian features, and targets of the given kind from a linear function of them."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, inputs))
    scores = X @ rng.normal(size=(inputs, 3)) * 2 / np.sqrt(inputs)
    targets = {
        "numbers": scores[:, 0] + 3 + rng.standard_t(3, size=n),
        "signs": np.sign(scores[:, 0] + rng.logistic(size=n)),
        "separable": np.sign(scores[:, 0]),
        "classes": (scores + rng.gumbel(size=(n, 3))).argmax(axis=1),
    }
    if kind == "ten classes":
        scores = X @ rng.normal(size=(inputs, 10)) * 2 / np.sqrt(inputs)
        return X, (scores + rng.gumbel(size=(n, 10))).argmax(axis=1)
    return X, targets[kind]


def curve(n: int, degree: int) -> tuple[Array, Array]:
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, n)
    return features.polynomial(x, degree), np.sin(np.pi * x) + 0.3 * rng.normal(size=n)


def rings(n: int) -> tuple[Array, Array]:
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, 2))
    return X, np.sign(np.hypot(*X.T) - 1.2 + 0.2 * rng.normal(size=n))


def with_ones(X: Array) -> Array:
    return np.column_stack([X, np.ones(len(X))])


def coefficients(model: Any) -> tuple[Array, Any]:
    """w and w₀, from whichever library fitted the model."""
    if parts := getattr(model, "models", None) or getattr(model, "estimators_", None):
        weights, intercepts = zip(*map(coefficients, parts), strict=True)
        return np.column_stack(weights), np.array(intercepts)
    if hasattr(model, "coef_"):
        return np.squeeze(model.coef_).T, np.squeeze(model.intercept_)
    if hasattr(model, "intercept"):
        return model.weights, model.intercept
    stacked = getattr(model, "params", model)
    return stacked[:-1], stacked[-1]


def linear_case(
    setting: str,
    ours: Callable[[], Any],
    X: Array,
    objective: Callable[[Array, Array], Any],
    peers: dict[str, Peer],
    program: Callable[[Any, Any], Any] | None = None,
) -> Case:
    """`objective` takes the scores and the weights as arrays, `program` as cvxpy expressions."""

    def of_model(model: Any) -> float:
        w, w0 = coefficients(model)
        return objective(X @ w + w0, w)

    w, _ = coefficients(ours())
    by_cvxpy = partial(solve_program, program, X) if program else None
    return Case(setting, ours, of_model, objective(X @ (0 * w), 0 * w), peers, by_cvxpy)


def solve_program(program: Callable[[Any, Any], Any], X: Array) -> Array:
    w = cp.Variable(X.shape[1] + 1)
    cp.Problem(cp.Minimize(program(with_ones(X) @ w, w[:-1]))).solve(cp.CLARABEL)
    return np.asarray(w.value)


def least_squares(n: int, hard: bool) -> Case:
    X, y = curve(n, 15) if hard else table(n, "numbers")
    return linear_case(
        "degree 15" if hard else "10 features",
        partial(regression.fit_least_squares, X, y),
        X,
        lambda f, w: np.mean((y - f) ** 2),
        {
            "LinearRegression": lambda tol: linear_model.LinearRegression(tol=tol).fit(X, y),
            "OLS, pinv": lambda tol: sm.OLS(y, with_ones(X)).fit(),
            "OLS, qr": lambda tol: sm.OLS(y, with_ones(X)).fit(method="qr"),
        },
    )


def ridge(n: int, hard: bool) -> Case:
    (X, y), lam = (curve(n, 15), 1e-8) if hard else (table(n, "numbers"), 0.1)
    return linear_case(
        f"λ = {lam:g}" + ", degree 15" * hard,
        partial(regression.fit_ridge, X, y, lam=lam),
        X,
        lambda f, w: np.mean((y - f) ** 2) + lam * w @ w,
        {"Ridge": lambda tol: linear_model.Ridge(n * lam).fit(X, y)},
    )


def lasso(n: int, hard: bool) -> Case:
    (X, y), lam = (curve(n, 15), 1e-6) if hard else (table(n, "numbers"), 0.1)
    descent = partial(linear_model.Lasso, lam / 2, precompute=True, max_iter=100_000)
    return linear_case(
        f"λ = {lam:g}" + ", degree 15" * hard,
        partial(regression.fit_lasso, X, y, lam=lam),
        X,
        lambda f, w: np.mean((y - f) ** 2) + lam * np.abs(w).sum(),
        {
            "LassoLars": lambda tol: linear_model.LassoLars(lam / 2).fit(X, y),
            "Lasso": lambda tol: descent(tol=tol).fit(X, y),
        },
        lambda f, w: cp.sum_squares(y - f) + n * lam * cp.norm1(w),
    )


def quantile_case(setting: str, fit: Callable[..., Any], X: Array, y: Array, tau: float) -> Case:
    highs = partial(linear_model.QuantileRegressor, quantile=tau, alpha=0)
    return linear_case(
        setting,
        partial(fit, X, y),
        X,
        lambda f, w: losses.quantile(y - f, tau).mean(),
        {
            "QuantReg": lambda tol: sm.QuantReg(y, with_ones(X)).fit(tau, p_tol=tol),
            "QuantileRegressor": lambda tol: highs().fit(X, y),
            "QuantileRegressor, ipm": lambda tol: highs(solver="highs-ipm").fit(X, y),
        },
    )


def absolute(n: int, hard: bool) -> Case:
    X, y = curve(n, 10) if hard else table(n, "numbers")
    return quantile_case("degree 10" if hard else "10 features", regression.fit_absolute, X, y, 0.5)


def quantile(n: int, hard: bool) -> Case:
    tau = 0.01 if hard else 0.75
    fit = partial(regression.fit_quantile, tau=tau)
    return quantile_case(f"τ = {tau}", fit, *table(n, "numbers"), tau)


def huber(n: int, hard: bool) -> Case:
    (X, y), delta = table(n, "numbers"), 1e-3 if hard else 1.0

    def reweighted(tol: float) -> Any:
        model = sm.RLM(y, with_ones(X), M=sm.robust.norms.HuberT(delta))
        return model.fit(1000, tol, conv="coefs", update_scale=False, start_scale=1.0)

    return linear_case(
        f"δ = {delta:g}",
        partial(regression.fit_huber, X, y, delta=delta),
        X,
        lambda f, w: losses.huber(y - f, delta).mean(),
        {"RLM": reweighted},
        lambda f, w: cp.sum(cp.huber(y - f, delta)) / delta,
    )


def logistic_peers(
    X: Array, y: Array, lam: float, wrap: Callable[[Any], Any] = lambda model: model
) -> dict[str, Peer]:
    def fit(solver: str, tol: float) -> Any:
        C = 1 / (2 * len(y) * lam) if lam else np.inf
        model = linear_model.LogisticRegression(C=C, solver=solver, tol=tol, max_iter=1000)
        return wrap(model).fit(X, y)

    solvers = ["newton-cholesky", "lbfgs"]
    return {f"LogisticRegression, {solver}": partial(fit, solver) for solver in solvers}


def labelled(n: int, kind: str, hard: bool) -> tuple[str, Array, Array, float]:
    """The hard setting has almost no penalty, on features whose sizes differ a thousandfold."""
    X, y = table(n, kind)
    if hard:
        return "λ = 1e-08, unscaled", X * np.logspace(0, 3, X.shape[1]), y, 1e-8
    return "λ = 0.01", X, y, 0.01


def logistic_case(setting: str, X: Array, y: Array, lam: float) -> Case:
    peers = logistic_peers(X, y, lam)
    if lam == 0:
        peers["Logit"] = lambda tol: sm.Logit(y > 0, with_ones(X)).fit(tol=tol, disp=False)
    return linear_case(
        setting,
        partial(classification.fit_logistic, X, y, lam=lam),
        X,
        lambda f, w: losses.logistic(y * f).mean() + lam * w @ w,
        peers,
    )


def logistic(n: int, hard: bool) -> Case:
    if hard:
        return logistic_case("λ = 1e-08, separable", *table(n, "separable"), 1e-8)
    return logistic_case("λ = 0", *table(n, "signs"), 0)


def exponential(n: int, hard: bool) -> Case:
    setting, X, y, lam = labelled(n, "signs", hard)
    return linear_case(
        setting,
        partial(classification.fit_exponential, X, y, lam=lam),
        X,
        lambda f, w: losses.exponential(y * f).mean() + lam * w @ w,
        {},
        lambda f, w: cp.sum(cp.exp(-cp.multiply(y, f))) + n * lam * cp.sum_squares(w),
    )


def softmax(n: int, hard: bool) -> Case:
    setting, X, y, lam = labelled(n, "classes", hard)
    return linear_case(
        setting,
        partial(classification.fit_softmax, X, y, lam=lam),
        X,
        lambda f, w: losses.cross_entropy(f, y).mean() + lam * np.sum(w**2),
        logistic_peers(X, y, lam),
    )


def one_vs_rest(n: int, hard: bool) -> Case:
    setting, X, y, lam = labelled(n, "classes", hard)
    signs = np.where(y[:, None] == np.unique(y), 1, -1)
    fit = partial(classification.fit_logistic, lam=lam)
    return linear_case(
        setting,
        partial(classification.fit_one_vs_rest, X, y, fit=fit),
        X,
        lambda f, w: losses.logistic(signs * f).sum() / n + lam * np.sum(w**2),
        logistic_peers(X, y, lam, wrap=OneVsRestClassifier),
    )


def linear_svc(X: Array, y: Array, C: float) -> dict[str, Peer]:
    return {"SVC": lambda tol: SVC(kernel="linear", C=C, tol=tol, max_iter=SMO_STEPS).fit(X, y)}


def hinge_program(y: Array, slack_cost: float) -> Callable[[Any, Any], Any]:
    return lambda f, w: cp.sum_squares(w) + slack_cost * cp.sum(cp.pos(1 - cp.multiply(y, f)))


def soft_margin(n: int, hard: bool) -> Case:
    (X, y), slack_cost = table(n, "signs"), 1e4 if hard else 1.0
    return linear_case(
        f"λₛ = {slack_cost:g}",
        partial(svm.fit_soft_margin, X, y, slack_cost=slack_cost),
        X,
        lambda f, w: w @ w + slack_cost * losses.hinge(y * f).sum(),
        linear_svc(X, y, slack_cost / 2),
        hinge_program(y, slack_cost),
    )


def hard_margin(n: int, hard: bool) -> Case:
    X, y = table(n, "separable")
    if not hard:
        X += 0.5 * y[:, None] * (y @ X) / np.linalg.norm(y @ X)

    def objective(model: Any) -> float:
        """‖w‖², once w is rescaled to put the nearest point at z = 1."""
        w, w0 = coefficients(model)
        nearest = np.min(y * (X @ w + w0))
        return w @ w / nearest**2 if nearest > 0 else np.inf

    def program(f: Any, w: Any) -> Any:
        return cp.sum_squares(w) + cp.transforms.indicator([cp.multiply(y, f) >= 1])

    return Case(
        "narrow street" if hard else "wide street",
        partial(svm.fit_hard_margin, X, y),
        objective,
        0,
        linear_svc(X, y, 1e10),
        partial(solve_program, program, X),
    )


def kernel_data(n: int, hard: bool) -> tuple[Array, Array, float, float]:
    """Points, signs, a bandwidth, and scikit-learn's gamma for it."""
    (X, y), bandwidth = (rings(n), 1.0) if hard else (table(n, "signs"), 3.0)
    return X, y, bandwidth, 1 / (2 * bandwidth**2)


def expansion(model: Any, X: Array, gamma: float) -> tuple[Array, float]:
    """The scores on X, and the penalty αᵀKα, from whichever library fitted the model."""
    if isinstance(model, tuple):
        return model
    if isinstance(model, SVC):
        points, alpha, w0 = model.support_vectors_, model.dual_coef_[0], model.intercept_[0]
    elif isinstance(model, KernelRidge):
        points, alpha, w0 = X, model.dual_coef_, 0
    else:
        points, alpha, w0 = model.points, model.alpha, getattr(model, "intercept", 0)
    penalty = alpha @ rbf_kernel(points, gamma=gamma) @ alpha
    return rbf_kernel(X, points, gamma=gamma) @ alpha + w0, penalty


def kernel_ridge(n: int, hard: bool) -> Case:
    (X, y, bandwidth, gamma), lam = kernel_data(n, hard), 1e-8 if hard else 0.01

    def objective(model: Any) -> float:
        f, penalty = expansion(model, X, gamma)
        return np.mean((y - f) ** 2) + lam * penalty

    return Case(
        f"λ = {lam:g}, d = {X.shape[1]}",
        partial(kernels.fit_kernel_ridge, X, y, kernel=kernels.RBF(bandwidth), lam=lam),
        objective,
        1,
        {"KernelRidge": lambda tol: KernelRidge(n * lam, kernel="rbf", gamma=gamma).fit(X, y)},
    )


def kernel_logistic(n: int, hard: bool) -> Case:
    (X, y, bandwidth, gamma), lam = kernel_data(n, hard), 1e-6 if hard else 0.01

    def objective(model: Any) -> float:
        f, penalty = expansion(model, X, gamma)
        return losses.logistic(y * f).mean() + lam * penalty

    def on_features(solver: str, tol: float) -> tuple[Array, float]:
        """scikit-learn has no kernel logistic regression, so it gets K's Cholesky factor."""
        phi = scipy.linalg.cholesky(rbf_kernel(X, gamma=gamma) + 1e-12 * np.eye(n), lower=True)
        model = linear_model.LogisticRegression(
            C=1 / (2 * n * lam), fit_intercept=False, solver=solver, tol=tol, max_iter=1000
        )
        w = model.fit(phi, y).coef_[0]
        return phi @ w, w @ w

    return Case(
        f"λ = {lam:g}, d = {X.shape[1]}",
        partial(kernels.fit_kernel_logistic, X, y, kernel=kernels.RBF(bandwidth), lam=lam),
        objective,
        np.log(2),
        {f"LogisticRegression, {s}": partial(on_features, s) for s in ["newton-cg", "lbfgs"]},
    )


def kernel_svm(n: int, hard: bool) -> Case:
    X, y, bandwidth, _ = kernel_data(n, hard)
    return kernel_svm_case(X, y, bandwidth, 1e3 if hard else 1.0)


def narrow_kernel_svm(n: int, hard: bool) -> Case:
    """Narrow bumps put half the points on the street's edge, which makes each Newton step large."""
    X, y = make_moons(n, noise=0.25, random_state=0)
    return kernel_svm_case(X, 2.0 * y - 1, 0.05, 100.0 if hard else 1.0)


def kernel_svm_case(X: Array, y: Array, bandwidth: float, cost: float) -> Case:
    gamma = 1 / (2 * bandwidth**2)

    def objective(model: Any) -> float:
        f, penalty = expansion(model, X, gamma)
        return penalty + cost * losses.hinge(y * f).sum()

    def on_features() -> tuple[Array, float]:
        values, vectors = np.linalg.eigh(rbf_kernel(X, gamma=gamma))
        phi = vectors[:, values > 1e-11] * np.sqrt(values[values > 1e-11])
        w, w0 = coefficients(solve_program(hinge_program(y, cost), phi))
        return phi @ w + w0, float(w @ w)

    return Case(
        f"λₛ = {cost:g}, h = {bandwidth:g}, d = {X.shape[1]}",
        partial(kernels.fit_kernel_svm, X, y, kernel=kernels.RBF(bandwidth), slack_cost=cost),
        objective,
        len(y) * cost,
        {"SVC": lambda tol: SVC(C=cost / 2, gamma=gamma, tol=tol, max_iter=SMO_STEPS).fit(X, y)},
        on_features,
    )


def network(n: int, hard: bool) -> Case:
    (X, y), widths, epochs = rings(n), (32, 32) if hard else (8,), 200
    peer = MLPClassifier(
        widths,
        activation="tanh",
        alpha=0,
        batch_size=min(n, 256),
        learning_rate_init=0.01,
        max_iter=epochs,
        n_iter_no_change=epochs,
        random_state=0,
    )
    return Case(
        f"widths {widths}, {epochs} epochs",
        partial(networks.fit_network, X, y, widths=widths, loss="logistic", epochs=epochs),
        lambda model: sklearn.metrics.log_loss(y, model.predict_proba(X)),
        np.log(2),
        {"MLPClassifier": lambda tol: peer.fit(X, y)},
        convex=False,
    )


def standardiser(n: int, hard: bool) -> Case:
    X, _ = table(n, "numbers", inputs=100 if hard else 10)

    def error(model: Any) -> float:
        Z = getattr(model, "transform", model)(X)
        return np.sum(Z.mean(axis=0) ** 2 + (Z.std(axis=0) - 1) ** 2)

    peers: dict[str, Peer] = {"StandardScaler": lambda tol: StandardScaler().fit(X)}
    return Case(f"{X.shape[1]} features", partial(features.fit_standardiser, X), error, 1, peers)


def roc_curve(n: int, hard: bool) -> Case:
    X, y = table(n, "signs")
    scores = (X @ (y @ X) / n).round(1 if hard else 12)
    theirs = partial(sklearn.metrics.roc_curve, y, scores, drop_intermediate=False)
    expected = np.array(theirs()[:2])

    def error(roc: Any) -> float:
        rates = roc[:2] if isinstance(roc, tuple) else (roc.fpr, roc.tpr)
        return np.abs(rates - expected).max()

    ours = partial(metrics.roc_curve, y, scores)
    return Case("ties" if hard else "no ties", ours, error, 1, {"roc_curve": lambda tol: theirs()})


CHAPTERS_1_TO_8: dict[str, Callable[[int, bool], Case]] = {
    build.__name__: build
    for build in [
        *(least_squares, ridge, lasso, absolute, huber, quantile),
        *(logistic, exponential, softmax, one_vs_rest, hard_margin, soft_margin),
        *(kernel_ridge, kernel_logistic, kernel_svm, narrow_kernel_svm),
        *(network, standardiser, roc_curve),
    ]
}

# The linear fits whose growth with n is measured: the kind of target, and the fit.
LONG_FITS: dict[str, tuple[str, Callable[[Array, Array], Any]]] = {
    "least_squares": ("numbers", regression.fit_least_squares),
    "ridge": ("numbers", partial(regression.fit_ridge, lam=0.1)),
    "lasso": ("numbers", partial(regression.fit_lasso, lam=0.01)),
    "absolute": ("numbers", regression.fit_absolute),
    "huber, δ = 1": ("numbers", partial(regression.fit_huber, delta=1)),
    "huber, δ = 0.001": ("numbers", partial(regression.fit_huber, delta=1e-3)),
    "quantile, τ = 0.01": ("numbers", partial(regression.fit_quantile, tau=0.01)),
    "logistic, λ = 0": ("signs", classification.fit_logistic),
    "logistic, λ = 1e-08, separable": ("separable", partial(classification.fit_logistic, lam=1e-8)),
    "exponential, λ = 0": ("signs", classification.fit_exponential),
    "softmax, λ = 0": ("classes", classification.fit_softmax),
    "softmax, λ = 0, 10 classes": ("ten classes", classification.fit_softmax),
    "one_vs_rest, λ = 0": ("classes", classification.fit_one_vs_rest),
    "hard_margin": ("separable", svm.fit_hard_margin),
    "soft_margin, λₛ = 1": ("signs", partial(svm.fit_soft_margin, slack_cost=1)),
    "soft_margin, λₛ = 10000": ("signs", partial(svm.fit_soft_margin, slack_cost=1e4)),
}
