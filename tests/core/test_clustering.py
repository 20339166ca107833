import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import silhouette_score

from mlbook.clustering import fit_k_means, silhouette

X, LABELS = make_blobs(150, centers=4, cluster_std=1.5, random_state=1)


def test_lloyd_matches_scikit_learn_from_the_same_start_and_never_rises():
    ours, theirs = fit_k_means(X, k=5, centres=X[:5]), KMeans(5, init=X[:5], tol=0).fit(X)
    assert_allclose(ours.centres, theirs.cluster_centers_)
    assert_array_equal(ours.predict(X), theirs.labels_)
    assert ours.objective == pytest.approx(theirs.inertia_)
    assert_array_equal(ours.path[0], X[:5])
    assert len(ours.path) == len(ours.objectives) > 2
    assert (np.diff(ours.objectives) < 0).all()


def test_restarts_find_what_scikit_learns_do():
    best = KMeans(4, n_init=20, random_state=0).fit(X).inertia_
    assert fit_k_means(X, k=4).objective == pytest.approx(best)


def test_the_second_start_is_drawn_in_proportion_to_squared_distance():
    starts = np.array([fit_k_means([0, 1, 3], k=2, starts=1, seed=s).path[0] for s in range(600)])
    assert np.mean(starts[starts[:, 0, 0] == 0, 1] == 3) == pytest.approx(9 / 10, abs=0.05)


def test_a_tie_goes_to_the_lower_centre_and_an_empty_one_stays():
    model = fit_k_means([0, 1, 2], k=3, centres=[0, 2, 50])
    assert model.centres.ravel().tolist() == [0.5, 2, 50]


def test_repeated_points_can_each_have_a_centre_but_no_more():
    assert fit_k_means([0.1, 0.1, 0.1, 5, 5], k=2).objective == 0
    with pytest.raises(ValueError, match="k is 3, but X has only 2 distinct"):
        fit_k_means([0.1, 0.1, 0.1, 5, 5], k=3)


def test_a_distant_origin_and_a_constant_column_change_no_cluster():
    far = np.column_stack([X, np.ones(150)]) + 1e10
    assert_array_equal(
        fit_k_means(far, k=4, starts=1).predict(far), fit_k_means(X, k=4, starts=1).predict(X)
    )


def test_the_silhouette_matches_scikit_learn_with_lone_and_repeated_points():
    labels = np.append(9, LABELS[1:])
    assert silhouette(X, labels) == pytest.approx(silhouette_score(X, labels))
    assert silhouette([1, 1, 1, 1], list("aabb")) == 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: fit_k_means(X, k=151), "k is 151"),
        (lambda: fit_k_means(X, k=2, centres=X[:3]), "centres has 3 row"),
        (lambda: fit_k_means(1e200 * X, k=2), "Rescale X"),
        (lambda: fit_k_means(np.arange(5000), k=5000), "limit is 20,000,000"),
        (lambda: silhouette(X, np.zeros(150)), "one cluster only"),
        (lambda: silhouette(np.ones(20_001), np.arange(20_001) % 2), "limit is 20,000"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
