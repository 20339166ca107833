"""The theorems of chapter 10, and its equivalents in scikit-learn."""

import numpy as np
import pytest
from book import run
from mutation import survivors
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import ensemble, inspection
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from mlbook import datasets, neighbours, trees
from mlbook.exercises import neighbours_and_trees as exercises

CHAPTER = "10_neighbours_and_trees"
MOONS, NEW_MOONS = datasets.moons(200, noise=0.4), datasets.moons(1000, noise=0.4, seed=1)
WAVE = datasets.wave(60)


def test_only_equivalent_mutants_of_the_solutions_pass():
    assert survivors(CHAPTER) == {
        # A positive factor changes neither an order nor a sign.
        "neighbours_vote: np.sum((X - x) ** 2, axis=1) → np.mean((X - x) ** 2, axis=1)",
        "neighbours_vote: labels.sum() → labels.mean()",
        # No value lies on a threshold.
        "best_cut: x > t → x >= t",
        "best_cut: x <= t → x < t",
    }


@pytest.mark.parametrize("d", [50, 200])
def test_the_relative_spread_of_distances_falls_like_one_over_root_d(d):
    mean, variance = 1 / 6, 7 / 180  # of the squared difference of two uniform numbers
    _, spread, _ = run(CHAPTER)["distances_and_error"]("noise", d)
    assert spread == pytest.approx(np.sqrt(variance / d) / mean / 2, rel=0.05)


def test_an_increasing_map_keeps_the_partition_but_can_move_a_new_point():
    (X, y), (new, _) = MOONS, NEW_MOONS
    plain, bent = (trees.fit_tree(Z, y, loss="zero_one", depth=5) for Z in (X, np.exp(3 * X)))
    assert_array_equal(plain.predict_proba(X), bent.predict_proba(np.exp(3 * X)))
    assert np.any(plain.predict(new) != bent.predict(np.exp(3 * new)))


def test_xor_needs_a_cut_that_gains_nothing():
    X, y, _ = run(CHAPTER)["CUT_DATA"]["XOR corners"]
    stump, tree = (trees.fit_tree(X, y, loss="zero_one", depth=depth) for depth in (1, 2))
    assert_allclose(stump.predict_proba(X), 0.5)
    assert_array_equal(tree.predict(X), y)


def test_trees_and_neighbours_stay_within_the_range_of_the_targets():
    x, y = WAVE
    for model in (
        trees.fit_tree(x, y, loss="squared"),
        neighbours.fit_neighbours(x, y, k=3, loss="squared"),
    ):
        predictions = model.predict(np.linspace(-5, 5, 500))
        assert y.min() <= predictions.min() < predictions.max() <= y.max()


@pytest.mark.parametrize("n", [2, 5, 300])
def test_the_share_that_a_bootstrap_sample_leaves_out(n):
    rows = run(CHAPTER)["bootstrap_rows"](n, 2000)
    left_out = 1 - np.mean([len(set(sample)) for sample in rows.tolist()]) / n
    assert left_out == pytest.approx((1 - 1 / n) ** n, abs=0.015)


def test_the_variance_of_bagged_trees_follows_the_formula():
    # The first 12 trees of each training set give σ² and ρσ², and the others test the formula.
    known, others = np.split(run(CHAPTER)["bags"], [12], axis=1)
    covariances = np.mean([np.cov(at_x) for at_x in known.T], axis=0)
    variance, shared = covariances.diagonal().mean(), covariances[~np.eye(12, dtype=bool)].mean()
    for B in 1, 2, 4, 13:
        measured = others[:, :B].mean(axis=1).var(axis=0, ddof=1).mean()
        assert measured == pytest.approx(shared + (variance - shared) / B, rel=0.15)


@pytest.mark.parametrize("eta", [0.1, 1, 2])
def test_a_round_of_boosting_takes_off_what_the_proof_says(eta):
    x, y = WAVE
    model = trees.fit_boosting(x, y, rounds=5, step_size=eta, depth=2)
    squares = np.sum((y - model.staged_predict(x)) ** 2, axis=1)
    drops = [eta * (2 - eta) * np.sum(tree.predict(x) ** 2) for tree in model.trees]
    assert_allclose(-np.diff(squares), drops, atol=1e-9)


def test_the_exercises_make_the_librarys_round_of_boosting():
    x, y = WAVE
    stages = trees.fit_boosting(x, y, rounds=3, step_size=0.3, depth=1).staged_predict(x)
    t, _ = exercises.best_cut(x, y - stages[2])
    assert_allclose(exercises.boosting_round(x, y, stages[2], t, 0.3), stages[3])


def test_scikit_learn_classifiers():
    (X, y), (new, _) = MOONS, NEW_MOONS
    pairs = [(neighbours.fit_neighbours(X, y, k=7, loss="zero_one"), KNeighborsClassifier(7))]
    for impurity in "gini", "entropy":
        ours = trees.fit_tree(X, y, loss="zero_one", depth=2, impurity=impurity)
        pairs.append(
            (ours, DecisionTreeClassifier(max_depth=2, criterion=impurity, random_state=0))
        )
    for ours, peer in pairs:
        assert_allclose(ours.predict_proba(new), peer.fit(X, y).predict_proba(new))


def test_scikit_learn_regressors():
    X, y, new = WAVE[0][:, None], WAVE[1], np.linspace(-1, 1, 101)[:, None]
    for ours, peer in [
        (neighbours.fit_neighbours(X, y, k=7, loss="squared"), KNeighborsRegressor(7)),
        (trees.fit_tree(X, y, loss="squared", depth=3), DecisionTreeRegressor(max_depth=3)),
        (
            trees.fit_boosting(X, y, rounds=20, step_size=0.3, depth=2),
            ensemble.GradientBoostingRegressor(n_estimators=20, learning_rate=0.3, max_depth=2),
        ),
    ]:
        assert_allclose(ours.predict(new), peer.fit(X, y).predict(new))


def test_scikit_learn_forests_agree_on_average():
    (X, y), (new, _) = MOONS, NEW_MOONS
    ours = trees.fit_forest(X, y, loss="zero_one", trees=60, features=1)
    peer = ensemble.RandomForestClassifier(60, max_features=1, oob_score=True, random_state=0)
    assert np.mean(ours.predict(new) == peer.fit(X, y).predict(new)) > 0.96
    assert ours.out_of_bag_error == pytest.approx(1 - peer.oob_score_, abs=0.03)
    assert ensemble.RandomForestClassifier().max_features == "sqrt"
    assert ensemble.RandomForestRegressor().max_features == 1.0


def test_scikit_learn_importances_agree_on_average():
    X, y = MOONS
    model = DecisionTreeRegressor(max_depth=4, random_state=0).fit(X, y)
    ours = [run(CHAPTER)["permutation_importance"](model, X, y, j, repeats=40) for j in (0, 1)]
    peer = inspection.permutation_importance(
        model, X, y, scoring="neg_mean_squared_error", n_repeats=40, random_state=0
    )
    assert_allclose(ours, peer.importances_mean, rtol=0.1)
