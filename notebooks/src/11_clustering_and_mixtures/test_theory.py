"""The theorems of chapter 11, its exercises, and its table of equivalents."""

import numpy as np
import pytest
from book import page_of
from mutation import survivors
from numpy.testing import assert_allclose
from scipy.stats import multivariate_normal
from sklearn.cluster import KMeans
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.metrics import silhouette_score
from sklearn.mixture import GaussianMixture
from sklearn.naive_bayes import GaussianNB

from mlbook import clustering, datasets, mixtures
from mlbook.exercises import clustering_and_mixtures as exercises

CHAPTER = "11_clustering_and_mixtures"
X, y = datasets.blobs(n=150, centres=3, spread=0.7)
STARTS = np.random.default_rng(0).uniform(-2.5, 2.5, (12, 3, 2))


def log_densities(means, covariances):
    bells = zip(means, covariances, strict=True)
    return np.column_stack([multivariate_normal.logpdf(X, *bell) for bell in bells])


def test_neither_of_lloyds_steps_raises_the_objective():
    page = page_of(CHAPTER)
    for start in STARTS:
        J = [page["sum_of_squares"](X, *state) for state in page["lloyd_steps"](X, start)]
        assert np.diff(J).max() < 1e-9


def test_the_two_exercises_make_the_librarys_rounds_and_then_stop():
    for start in STARTS:
        path = clustering.fit_k_means(X, k=3, centres=start).path
        for before, after in zip(path, [*path[1:], path[-1]], strict=True):
            assert_allclose(exercises.move_step(X, exercises.assign_step(X, before), before), after)


def test_em_with_no_floor_never_lowers_the_log_likelihood():
    for start in STARTS:
        mixture = mixtures.fit_mixture(X, k=3, means=start, nu=0, steps=30)
        assert np.diff(mixture.log_likelihoods).min() > -1e-12


def test_a_floor_can_lower_the_log_likelihood():
    assert np.diff(mixtures.fit_mixture(X, k=3, nu=1).log_likelihoods).min() < -1e-4


def test_the_e_and_m_exercises_make_the_librarys_round():
    before, after = mixtures.fit_mixture(X, k=3, means=STARTS[0], nu=0, steps=3).path[-2:]
    gamma = exercises.e_step(log_densities(before.means, before.covariances), before.weights)
    found = zip(*(exercises.m_step(X, column) for column in gamma.T), strict=True)
    for ours, theirs in zip(found, (after.weights, after.means, after.covariances), strict=True):
        assert_allclose(ours, theirs)


def test_a_round_of_em_with_narrow_equal_bells_is_a_round_of_lloyd():
    gamma = exercises.e_step(log_densities(X[:3], [1e-6] * 3), np.full(3, 1 / 3))
    means = [exercises.m_step(X, column)[1] for column in gamma.T]
    assert_allclose(means, clustering.fit_k_means(X, k=3, centres=X[:3]).path[1])


def test_a_shrinking_component_raises_the_likelihood_without_limit():
    def log_likelihood(variance):
        covariances = np.array([4, variance])[:, None, None] * np.eye(2)
        return mixtures.GaussianMixture(np.full(2, 0.5), X[:2], covariances).log_density(X).sum()

    gains = np.diff([log_likelihood(variance) for variance in (1e-10, 1e-20, 1e-30)])
    assert_allclose(gains, np.log(1e10), rtol=1e-6)


def test_a_shared_covariance_gives_the_linear_score_of_the_text():
    model = mixtures.fit_gaussian_classifier(X, y == 0, covariance="shared")
    w = np.linalg.solve(model.covariances[0], model.means[1] - model.means[0])
    w0 = np.log(model.weights[1] / model.weights[0]) - w @ model.means.sum(axis=0) / 2
    assert_allclose(model.decision_function(X), X @ w + w0)


def test_the_posterior_exercise_is_the_librarys():
    model = mixtures.fit_gaussian_classifier(X, y, covariance="full", priors=[0.2, 0.3, 0.5])
    ours = [exercises.class_posterior(x, model.weights, model.means, model.covariances) for x in X]
    assert_allclose(ours, model.predict_proba(X))


def test_only_equivalent_mutants_of_the_solutions_pass():
    # Dividing every squared distance by d changes neither their order nor their ratios.
    squares = "((X[:, None] - centres) ** 2)"
    assert survivors(CHAPTER) == {
        f"{name}: {squares}.sum(axis=2) → {squares}.mean(axis=2)"
        for name in ("assign_step", "next_centre_probabilities")
    }


def test_k_means_and_the_silhouette_are_scikit_learns():
    best = clustering.fit_k_means(X, k=3)
    assert_allclose(best.objective, KMeans(3, n_init=10, random_state=0).fit(X).inertia_)
    assert_allclose(clustering.silhouette(X, y), silhouette_score(X, y))
    assert_allclose(
        clustering.fit_k_means(X, k=3, centres=X[:3]).centres,
        KMeans(3, init=X[:3], tol=0).fit(X).cluster_centers_,
    )


@pytest.mark.parametrize(
    ("covariance", "theirs", "tolerance"),
    [
        ("full", QuadraticDiscriminantAnalysis(), 0.01),  # some versions divide by n − 1
        ("shared", LinearDiscriminantAnalysis(solver="lsqr"), 1e-6),
        ("diagonal", GaussianNB(), 1e-6),
    ],
)
def test_the_classifiers_are_scikit_learns(covariance, theirs, tolerance):
    ours = mixtures.fit_gaussian_classifier(X, y, covariance=covariance)
    assert_allclose(ours.predict_proba(X), theirs.fit(X, y).predict_proba(X), atol=tolerance)


def test_the_mixture_is_scikit_learns():
    ours = mixtures.fit_mixture(X, k=3, nu=0.01)
    theirs = GaussianMixture(3, reg_covar=0.01, tol=1e-6, max_iter=500, random_state=0).fit(X)
    assert_allclose(ours.log_density(X), theirs.score_samples(X), atol=0.01)
    assert_allclose(np.sort(ours.predict_proba(X)), np.sort(theirs.predict_proba(X)), atol=0.01)
