"""The methods of chapters 10 to 12, each beside scikit-learn's with the same settings."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn import cluster, decomposition, ensemble, mixture, neighbors, tree
from sklearn.datasets import load_digits, make_blobs, make_moons
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.naive_bayes import GaussianNB
from solver_cases import Case, curve, table

from mlbook import clustering, components, kernels, mixtures, neighbours, trees
from mlbook._checks import Array


def same_work(
    setting: str, ours: Callable[[], Any], peer: Any, data: Any, error: Callable[[Any], float]
) -> Case:
    """Most of these have no optimum to reach, so `error` need only be comparable."""
    peers = {type(peer).__name__: lambda tol: peer.fit(*data)}
    return Case(setting, ours, error, 1, peers, convex=False)


def supervised(n: int, numbers: bool) -> tuple[Array, Array, str, Callable[[Any], float]]:
    """Training data, the loss, and a model's mean loss on new points."""
    X, y = curve(n + 2000, 1) if numbers else make_moons(n + 2000, noise=0.3, random_state=0)
    loss = "squared" if numbers else "zero_one"
    return X[:n], y[:n], loss, lambda model: np.mean((model.predict(X[n:]) - y[n:]) ** 2)


def nearest_neighbours(n: int, hard: bool) -> Case:
    """The work is in the predictions, so this times them too."""
    inputs, k, count = (100, 5, 500) if hard else (2, 5, 10_000)
    X, y = table(n + count, "signs", inputs)
    X, y, new, truth = X[:n], y[:n], X[n:], y[n:]
    theirs = neighbors.KNeighborsClassifier(k)
    return Case(
        f"k = {k}, d = {inputs}, {count:,} predictions",
        lambda: neighbours.fit_neighbours(X, y, k=k, loss="zero_one").predict(new),
        lambda predicted: np.mean(predicted != truth),
        1,
        {"KNeighborsClassifier": lambda tol: theirs.fit(X, y).predict(new)},
    )


def decision_tree(n: int, hard: bool) -> Case:
    X, y, loss, error = supervised(n, hard)
    peer = tree.DecisionTreeRegressor() if hard else tree.DecisionTreeClassifier()
    ours = partial(trees.fit_tree, X, y, loss=loss)
    return same_work(f"{loss}, full depth", ours, peer, (X, y), error)


def forest(n: int, hard: bool) -> Case:
    X, y, loss, error = supervised(n, hard)
    kind = ensemble.RandomForestRegressor if hard else ensemble.RandomForestClassifier
    ours = partial(trees.fit_forest, X, y, loss=loss, trees=20, features=1)
    return same_work(f"{loss}, 20 trees", ours, kind(20, max_features=1), (X, y), error)


def boosting(n: int, hard: bool) -> Case:
    (X, y, _, error), depth = supervised(n, True), 4 if hard else 1
    peer = ensemble.GradientBoostingRegressor(n_estimators=50, max_depth=depth)
    ours = partial(trees.fit_boosting, X, y, rounds=50, step_size=0.1, depth=depth)
    return same_work(f"50 rounds, depth {depth}", ours, peer, (X, y), error)


def k_means(n: int, hard: bool) -> Case:
    (X, _), k = make_blobs(n, centers=4, random_state=0), 10 if hard else 4

    def objective(model: Any) -> float:
        return model.inertia_ if hasattr(model, "inertia_") else model.objective

    peer = cluster.KMeans(k, n_init=10, tol=0, random_state=0)
    ours = partial(clustering.fit_k_means, X, k=k)
    return same_work(f"k = {k}, 10 starts", ours, peer, (X,), objective)


def gaussian_classifier(n: int, hard: bool) -> Case:
    (X, y), covariance = table(n, "classes"), "full" if hard else "diagonal"
    peer = QuadraticDiscriminantAnalysis() if hard else GaussianNB()
    ours = partial(mixtures.fit_gaussian_classifier, X, y, covariance=covariance)
    return same_work(covariance, ours, peer, (X, y), lambda model: np.mean(model.predict(X) != y))


def gaussian_mixture(n: int, hard: bool) -> Case:
    X, _ = make_blobs(n, cluster_std=1.5 if hard else 0.6, random_state=0)

    def objective(model: Any) -> float:
        return -(model.score(X) if hasattr(model, "score") else model.log_density(X).mean())

    peer = mixture.GaussianMixture(3, tol=1e-6, max_iter=500, random_state=0)
    ours = partial(mixtures.fit_mixture, X, k=3)
    return same_work("overlapping" if hard else "apart", ours, peer, (X,), objective)


def dropped_variance(X: Array, total: float) -> Callable[[Any], float]:
    return lambda model: total - model.transform(X).var(axis=0).sum()


def pca(n: int, hard: bool) -> Case:
    X = np.resize(load_digits().data, (n, 64)) if hard else table(n, "numbers", 4)[0]
    q, error = 10 if hard else 2, dropped_variance(X, X.var(axis=0).sum())
    ours = partial(components.fit_pca, X, q=q)
    return same_work(f"d = {X.shape[1]}, q = {q}", ours, decomposition.PCA(q), (X,), error)


def kernel_pca(n: int, hard: bool) -> Case:
    (X, _), q = make_moons(n, noise=0.1, random_state=0), 20 if hard else 3
    peer = decomposition.KernelPCA(q, kernel="rbf", gamma=2)
    ours = partial(components.fit_kernel_pca, X, kernel=kernels.RBF(0.5), q=q)
    return same_work(f"q = {q}", ours, peer, (X,), dropped_variance(X, 1))


CHAPTERS_10_TO_12: dict[str, Callable[[int, bool], Case]] = {
    build.__name__: build
    for build in [
        *(nearest_neighbours, decision_tree, forest, boosting),
        *(k_means, gaussian_classifier, gaussian_mixture, pca, kernel_pca),
    ]
}
