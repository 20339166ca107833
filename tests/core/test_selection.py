import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mlbook import features
from mlbook.selection import cross_validate, k_fold, split

class_sizes = st.lists(st.integers(2, 30), min_size=2, max_size=5)
seeds = st.integers(0, 1000)


def squared_error(y, predicted):
    return (y - predicted) ** 2


def fit_line(X, y):
    return LinearRegression().fit(X, y)


@pytest.fixture
def noisy_plane():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(23, 3)) * [1, 10, 100]
    return X, X @ [1, 0.2, -0.01] + rng.normal(size=23)


@given(st.integers(2, 60), st.floats(0.001, 0.999), seeds)
def test_split_puts_every_row_on_one_side_with_its_own_target(n, test_fraction, seed):
    x = np.arange(n)
    x_train, x_test, y_train, y_test = split(x, 10 * x, test_fraction=test_fraction, seed=seed)
    assert sorted([*x_train, *x_test]) == list(x)
    assert_array_equal(y_train, 10 * x_train)
    assert_array_equal(y_test, 10 * x_test)
    assert 0 < len(x_test) < n
    assert abs(len(x_test) - test_fraction * n) < 1


@given(class_sizes, st.floats(0.001, 0.999), seeds)
def test_stratified_split_holds_back_the_same_share_of_each_class(sizes, test_fraction, seed):
    y = np.repeat(range(len(sizes)), sizes)
    *_, y_train, y_test = split(y, y, test_fraction=test_fraction, stratify=True, seed=seed)
    assert set(y_train) == set(y_test) == set(y)
    assert np.abs(np.bincount(y_test) - test_fraction * np.array(sizes)).max() < 1


def test_every_row_is_equally_likely_to_be_held_back():
    x = np.arange(8)
    held_back = np.concatenate([split(x, x, seed=seed)[3] for seed in range(1000)])
    assert_allclose(np.bincount(held_back) / 1000, 0.25, atol=0.05)


def test_the_seed_alone_decides_the_split_and_the_folds():
    x = np.arange(40)
    for draw in (lambda seed: split(x, x, seed=seed)[1], lambda seed: k_fold(x, seed=seed)[0][1]):
        assert list(draw(3)) == list(draw(3)) != list(draw(4))


def test_split_takes_a_data_frame_by_position_and_keeps_its_labels():
    frame = pd.DataFrame({"size": [1, 2, 3, 4], "kind": list("aabb")}, index=[9, 7, 5, 3])
    _, X_test, _, y_test = split(frame[["size"]], frame[["kind"]], stratify=True)
    assert y_test.tolist() == ["a", "b"]
    assert X_test[0, 0] <= 2 < X_test[1, 0]


@given(class_sizes, st.integers(2, 4), st.booleans(), seeds)
def test_folds_are_even_and_validate_every_row_once(sizes, folds, stratify, seed):
    y = np.repeat(range(len(sizes)), sizes)
    pairs = k_fold(y, folds=folds, stratify=stratify, seed=seed)
    assert len(pairs) == folds
    assert sorted(np.concatenate([validation for _, validation in pairs])) == list(range(len(y)))
    assert np.ptp([len(validation) for _, validation in pairs]) <= 1
    for training, validation in pairs:
        assert sorted([*training, *validation]) == list(range(len(y)))


@given(class_sizes, st.integers(2, 4), seeds)
def test_stratified_folds_share_each_class_evenly(sizes, folds, seed):
    y = np.random.default_rng(0).permutation(np.repeat(range(len(sizes)), sizes))
    pairs = k_fold(y, folds=folds, stratify=True, seed=seed)
    counts = [np.bincount(y[validation], minlength=len(sizes)) for _, validation in pairs]
    assert np.ptp(counts, axis=0).max() <= 1


def test_scaling_inside_the_fit_matches_a_scikit_learn_pipeline(noisy_plane):
    def fit(X, y):
        scale = features.fit_standardiser(X)
        model = Ridge(alpha=3).fit(scale(X), y)
        return lambda X: model.predict(scale(X))

    X, y = noisy_plane
    pipeline = make_pipeline(StandardScaler(), Ridge(alpha=3))
    expected = -cross_val_score(pipeline, X, y, cv=k_fold(y), scoring="neg_mean_squared_error")
    result = cross_validate(fit, X, y, loss=squared_error)
    assert_allclose(result.fold_losses, expected)
    assert result.mean == pytest.approx(expected.mean())
    assert result.standard_error == pytest.approx(pd.Series(expected).sem())


def test_error_rate_on_string_labels_matches_scikit_learn(noisy_plane):
    X, y = noisy_plane
    y = np.where(y > 0, "high", "low")
    options = {"folds": 3, "stratify": True, "seed": 5}
    accuracy = cross_val_score(KNeighborsClassifier(), X, y, cv=k_fold(y, **options))
    result = cross_validate(KNeighborsClassifier().fit, X, y, loss=np.not_equal, **options)
    assert_allclose(result.fold_losses, 1 - accuracy)


def test_leave_one_out_matches_the_leverage_formula(noisy_plane):
    X, y = noisy_plane
    design = np.column_stack([X, np.ones(len(y))])
    hat = design @ np.linalg.pinv(design)
    expected = np.mean(((y - hat @ y) / (1 - np.diag(hat))) ** 2)
    result = cross_validate(fit_line, X, y, loss=squared_error, folds=len(y))
    assert result.mean == pytest.approx(expected)


def test_column_shaped_targets_and_predictions_are_not_broadcast(noisy_plane):
    X, y = noisy_plane
    flat = cross_val_score(LinearRegression(), X, y, cv=k_fold(y), scoring="neg_mean_squared_error")
    result = cross_validate(lambda X, y: fit_line(X, y[:, None]), X, y[:, None], loss=squared_error)
    assert_allclose(result.fold_losses, -flat)


X6, Y6 = np.arange(6.0)[:, None], np.array([0, 0, 0, 1, 1, 2])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: split(X6, Y6, test_fraction=25), "test_fraction is 25"),
        (lambda: split(X6, Y6[:5]), "5 values for 6 points"),
        (lambda: split([1.0], [1.0]), "y has one row"),
        (lambda: split(X6, Y6, seed=None), "seed is None"),
        (lambda: split(X6, Y6, stratify=True), "holds 2 only once"),
        (lambda: split(X6, Y6 * np.nan), r"y\[0\] is nan"),
        (lambda: k_fold(Y6, folds=1), "folds is 1"),
        (lambda: k_fold(Y6, folds=7), "folds is 7, but y has 6"),
        (lambda: cross_validate(lambda X, y: None, X6, Y6, loss=squared_error), "returned None"),
        (lambda: cross_validate(fit_line, X6, Y6, loss=np.dot), "one value a point"),
        (lambda: cross_validate(fit_line, X6, Y6, loss=lambda y, _: y * np.nan), "loss.* is nan"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
