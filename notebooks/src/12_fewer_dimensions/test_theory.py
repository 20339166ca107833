"""The theorems of chapter 12, its exercises, and its table of equivalents."""

import numpy as np
import pytest
from book import page_of
from mutation import survivors
from numpy.testing import assert_allclose
from scipy.linalg import subspace_angles
from sklearn.decomposition import PCA, KernelPCA
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KernelCenterer, StandardScaler

from mlbook import components, datasets, features, kernels, networks
from mlbook.exercises import fewer_dimensions as solutions

CHAPTER = "12_fewer_dimensions"
MEASUREMENTS = datasets.penguins().X
STANDARDISED = features.fit_standardiser(MEASUREMENTS)(MEASUREMENTS)


def error(X, rebuilt):
    return np.sum((X - rebuilt) ** 2) / len(X)


@pytest.mark.parametrize("angle", [0, 0.3, 2, 4])
def test_kept_variance_and_error_add_up_to_the_total(angle):
    page, v = page_of(CHAPTER), np.array([np.cos(angle), np.sin(angle)])
    kept, lost = page["kept_and_error"](page["centred_lengths"], v)
    X = page["two_lengths"]
    assert lost == pytest.approx(error(X, solutions.project(X, v)))
    assert kept + lost == pytest.approx(X.var(axis=0).sum())


@pytest.mark.parametrize("q", [1, 10, 40, 64])
def test_the_error_is_the_sum_of_the_dropped_eigenvalues(q):
    X = datasets.digits().X
    dropped = np.linalg.eigvalsh(solutions.covariance_matrix(X))[::-1][q:].sum()
    assert error(X, page_of(CHAPTER)["rebuilt_digits"](q)) == pytest.approx(dropped, abs=1e-9)


def test_the_linear_kernel_gives_the_scores_of_pca_up_to_sign():
    X = STANDARDISED + 3
    plain = components.fit_pca(X, q=3).transform(X)
    scores = components.fit_kernel_pca(X, kernel=kernels.Linear(), q=3).transform(X)
    assert_allclose(scores * np.sign(scores[0] * plain[0]), plain, atol=1e-9)


def test_a_linear_autoencoder_finds_the_subspace_of_pca_but_not_its_directions():
    X = STANDARDISED + 3
    pca = components.fit_pca(X, q=2)
    network = networks.fit_network(
        X, X, widths=[2], activation="identity", batch_size=None, epochs=1500
    )
    decoder = network.weights[1]
    assert error(X, network.predict(X)) == pytest.approx(pca.spectrum[2:].sum(), rel=1e-4)
    assert subspace_angles(decoder, pca.directions.T).max() < 0.01
    assert not np.allclose(decoder.T @ decoder, np.eye(2), atol=0.05)


def test_the_exercises_build_the_pca_of_the_core():
    X, pca = MEASUREMENTS, components.fit_pca(MEASUREMENTS, q=2)
    variances, rebuilt = solutions.pca_by_svd(X, 2)
    W1, b1, W2, b2 = solutions.pca_as_a_network(pca.mean, pca.directions)
    _, codes, outputs = networks.Network([W1, W2], [b1, b2], "identity").forward(X)
    assert_allclose(variances, pca.variances)
    assert_allclose(codes, pca.transform(X), atol=1e-8)
    assert_allclose(outputs, rebuilt)


def test_pca_in_scikit_learn():
    X, n = MEASUREMENTS, len(MEASUREMENTS)
    ours, theirs = components.fit_pca(X, q=2), PCA(n_components=2).fit(X)
    scores = ours.transform(X)
    assert_allclose(scores, theirs.transform(X), atol=1e-6)
    assert_allclose(ours.reconstruct(scores), theirs.inverse_transform(scores))
    assert_allclose(ours.directions, theirs.components_, atol=1e-8)
    assert_allclose(ours.variances, theirs.explained_variance_ * (n - 1) / n)
    assert_allclose(ours.explained, theirs.explained_variance_ratio_)


def test_standardising_first_in_scikit_learn():
    seen, new = MEASUREMENTS[::2], MEASUREMENTS[1::2]
    pca = components.fit_pca(features.fit_standardiser(seen)(seen), q=2)
    theirs = make_pipeline(StandardScaler(), PCA(n_components=2)).fit(seen)
    ours = solutions.scores_of_new_points(seen, new, pca.directions)
    assert_allclose(ours, theirs.transform(new), atol=1e-9)


def test_kernel_pca_in_scikit_learn():
    X, new, h = STANDARDISED[::3], STANDARDISED[1::3], 1.5
    ours = components.fit_kernel_pca(X, kernel=kernels.RBF(h), q=3)
    theirs = KernelPCA(n_components=3, kernel="rbf", gamma=1 / (2 * h**2)).fit(X)
    assert_allclose(ours.transform(new), theirs.transform(new), atol=1e-9)
    assert_allclose(ours.variances, theirs.eigenvalues_ / len(X))
    K = kernels.RBF(h)(X, X)
    assert_allclose(solutions.centre_gram(K), KernelCenterer().fit_transform(K), atol=1e-12)


def test_a_linear_autoencoder_in_scikit_learn():
    X = STANDARDISED
    theirs = MLPRegressor(hidden_layer_sizes=[2], activation="identity", alpha=0)
    theirs.set_params(solver="lbfgs", random_state=0).fit(X, X)
    least = components.fit_pca(X, q=2).spectrum[2:].sum()
    assert error(X, theirs.predict(X)) == pytest.approx(least, rel=1e-3)


def test_only_equivalent_mutants_of_the_solutions_pass():
    # A Gram matrix is symmetric, so its row means are its column means.
    assert survivors(CHAPTER) == {"centre_gram: K.mean(axis=0) → K.mean(axis=1)"}
