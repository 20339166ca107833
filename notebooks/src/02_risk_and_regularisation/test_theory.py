"""What chapter 2 claims: its theorems, what its labs show, and its scikit-learn equivalents."""

import re

import numpy as np
import pytest
from book import run
from numpy.testing import assert_allclose
from scipy import integrate
from sklearn.linear_model import Lasso, LinearRegression, Ridge
from sklearn.model_selection import KFold, cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from mlbook import datasets, features, regression, selection
from mlbook.exercises import risk_and_regularisation as solutions


@pytest.fixture(scope="module")
def names():
    return run("02_risk_and_regularisation")


@pytest.fixture(scope="module")
def read(names):
    """The numbers in a lab's read-out at some setting."""

    def numbers(lab, **setting):
        readout = names[lab].frame(**setting).readout.replace(",", "")
        return [float(number) for number in re.findall(r"-?[0-9]+\.?[0-9]*(?:e-?[0-9]+)?", readout)]

    return numbers


def ridge_pipeline(alpha):
    return make_pipeline(PolynomialFeatures(15, include_bias=False), StandardScaler(), Ridge(alpha))


def test_true_risk_of_the_line_matches_its_closed_form(names):
    assert names["true_risk"](names["grid"]) == pytest.approx(0.09 + 1 / 2 - 2 / np.pi + 1 / 3)


def test_true_risk_of_a_wild_polynomial_matches_adaptive_integration(names):
    x, y, curves, _ = names["every_degree"](30, 0.3)
    wild = np.polynomial.Polynomial.fit(x, y, 15)
    integral, _ = integrate.quad(lambda x: (np.sin(np.pi * x) - wild(x)) ** 2, -1, 1)
    assert names["true_risk"](curves[-1]) == pytest.approx(0.09 + integral / 2)


def test_empirical_risk_is_centred_and_four_times_the_data_halves_its_spread(read):
    _, means, spreads = np.transpose([read("many_samples", n=n) for n in (10, 40, 160)])
    assert_allclose(means, 0.287, atol=0.01)
    assert_allclose(spreads[:-1] / spreads[1:], 2, rtol=0.1)


def test_repeated_points_do_not_narrow_the_histogram(read):
    assert read("many_samples", n=200, repeat=True) == read("many_samples", n=5)


@pytest.mark.parametrize("n", [15, 20, 100])
def test_training_loss_is_optimistic_on_average_and_test_loss_is_fair(names, n):
    risks, training, new_losses = names["experiments"](n)
    grid, widths = names["grid"], names["widths"]
    best_cubic = np.polynomial.Polynomial.fit(grid, names["truth"], 3, w=np.sqrt(widths))
    assert training.mean() < names["true_risk"](best_cubic(grid)) <= risks.min()
    assert 0.5 < np.mean(training < risks) < 1
    assert new_losses.mean() == pytest.approx(risks.mean(), rel=0.05)


def test_the_batched_cubics_are_least_squares_fits(names):
    x, y = names["x_many"][7, :20], names["y_many"][7, :20]
    cubic = np.polynomial.Polynomial.fit(x, y, 3)
    risks, training, _ = names["experiments"](20)
    assert training[7] == pytest.approx(np.mean((y - cubic(x)) ** 2))
    assert risks[7] == pytest.approx(names["true_risk"](cubic(names["grid"])))


def test_two_standard_errors_cover_the_risk_unless_the_test_set_is_small(names):
    risks, _, new_losses = names["experiments"](20)

    def misses(m):
        losses = new_losses[:, :m]
        return (losses.mean(axis=1) - risks) / (losses.std(axis=1, ddof=1) / np.sqrt(m))

    assert np.mean(np.abs(misses(200)) < 2) == pytest.approx(0.95, abs=0.03)
    assert np.mean(np.abs(misses(5)) < 2) < 0.85
    assert np.mean(misses(5) < 0) > 0.55


def test_degree_fifteen_overfits_thirty_points_and_not_three_hundred(names):
    *_, curves, training = names["every_degree"](30, 0.3)
    few = names["true_risk"](curves)
    many = names["true_risk"](names["every_degree"](300, 0.3)[2])
    assert (np.diff(training) < 0).all()
    assert training[-1] < 0.09 < few.min()
    assert few[-1] > 5 * few[2]
    assert (np.diff(few[2:]) < 0).any()
    assert few[0] < training[0]
    assert_allclose(many[-1], [many[2], many.min()], rtol=0.1)
    assert many[0] == pytest.approx(few[0], rel=0.05)


def test_the_best_degree_rises_with_more_data_and_less_noise(read):
    assert read("degree_and_risk")[-1] == 3
    assert read("degree_and_risk", n=300)[-1] == 5
    assert read("degree_and_risk", noise=0.1)[-1] > 3


@pytest.mark.parametrize("degree", [1, 3, 12])
def test_squared_bias_variance_and_noise_add_up_to_the_error_on_new_points(names, degree):
    curves = names["many_fits"](degree, 16)
    total = sum(names["bias_and_variance"](curves)) + 0.3**2
    assert total == pytest.approx(names["true_risk"](curves).mean(), rel=1e-12)
    x, y = datasets.wave(n=10_000, seed=1)
    legendre = np.polynomial.legendre
    predicted = legendre.legval(x, legendre.legfit(names["grid"], curves.T, degree))
    assert total == pytest.approx(np.mean((y - predicted) ** 2), rel=0.03)


@pytest.mark.parametrize(("degree", "n"), [(1, 16), (12, 16), (12, 100)])
def test_bias_and_variance_match_the_theory_of_least_squares(names, degree, n):
    x, vander = np.linspace(-1, 1, n), np.polynomial.legendre.legvander
    smoother = vander(names["grid"], degree) @ np.linalg.pinv(vander(x, degree))
    bias_squared, variance = names["bias_and_variance"](names["many_fits"](degree, n))
    noiseless = names["true_risk"](smoother @ np.sin(np.pi * x), noise=0)
    assert bias_squared == pytest.approx(noiseless, abs=0.003)
    assert variance == pytest.approx(0.09 * (smoother**2).sum(1) @ names["widths"] / 2, rel=0.15)


def test_lines_are_biased_wild_curves_vary_and_data_cures_only_the_variance(read):
    line, wild, line_later, wild_later = (
        read("many_fits_at_once", degree=degree, n=n) for n in (16, 100) for degree in (1, 12)
    )
    assert line[0] > 10 * line[1]
    assert wild[0] < 0.002 < 0.2 < wild[1]
    assert line_later[0] == pytest.approx(line[0], rel=0.1)
    assert wild_later[1] < wild[1] / 10


def test_ridge_shrinks_to_the_mean_and_its_true_risk_has_a_valley(names):
    risks = names["ridge_risks"]
    assert (np.diff(names["ridge_training"]) > 0).all()
    assert (np.diff(np.linalg.norm(names["ridge_weights"], axis=1)) < 0).all()
    assert risks[0] > 4 * risks.min() < risks[-1]
    assert_allclose(names["ridge_curves"][-1], names["y_ridge"].mean(), atol=0.15)


def test_the_mean_of_the_ridge_targets_can_be_told_from_zero(names):
    assert names["y_ridge"].mean() == pytest.approx(0.3, abs=0.02)


def test_the_ridge_lab_matches_a_scikit_learn_pipeline(names):
    model = ridge_pipeline(30 * names["lams"][40]).fit(names["x_ridge"][:, None], names["y_ridge"])
    assert_allclose(names["ridge_curves"][40], model.predict(names["grid"][:, None]), atol=1e-8)


def test_lasso_drops_every_penguin_column_with_flippers_last_and_ridge_drops_none(names):
    kept = names["paths"]["lasso"] != 0
    assert names["paths"]["ridge"].all()
    assert kept[:, 0].all()
    assert not kept[:, -1].any()
    assert names["penguins"].feature_names[kept.sum(axis=1).argmax()] == "flipper length (mm)"
    assert (kept.sum(axis=0) == 1).any()


def test_ridge_shares_weight_with_bill_length_which_the_lasso_drops(names):
    bill, _, flipper = names["X_penguin"].T[:3]
    assert np.corrcoef([bill, flipper, names["mass"]])[0].min() > 0.5
    ridge, lasso = names["paths"]["ridge"][0], names["paths"]["lasso"][0]
    assert ridge.max() > 3 * ridge[0]
    assert lasso[ridge.argmax()] == 0
    leaves_at = (names["paths"]["lasso"] == 0).argmax(axis=1)
    assert leaves_at[0] < leaves_at[3:].min()


def test_a_nudge_moves_the_ridge_answer_and_leaves_the_lasso_in_its_corner(read):
    assert read("touching_the_ball")[3] > 0
    nudges = [(2.1, 0.7), (1.9, 0.7), (2, 0.8), (2, 0.6)]
    weights = np.array([read("touching_the_ball", lam=3, best=best) for best in nudges])
    assert len(set(weights[:, 1])) == 4
    assert (weights[:, 2] > 0).all()
    assert (weights[:, 3] == 0).all()


@pytest.mark.parametrize("a", [-2.0, -0.2, 0.3, 1.0])
def test_on_one_standardised_feature_ridge_divides_and_the_lasso_subtracts(a):
    x = np.array([[-1.0], [1.0], [-1.0], [1.0]])
    y = a * x[:, 0] + [1, 1, -1, -1]
    assert Ridge(alpha=4 * 0.8).fit(x, y).coef_[0] == pytest.approx(a / 1.8)
    assert Lasso(alpha=0.4).fit(x, y).coef_[0] == pytest.approx(solutions.soft_threshold(a, 0.8))


def test_the_folds_lab_matches_scikit_learn(names):
    x, y, lam = names["x_ridge"][:, None], names["y_ridge"], names["lams"][40]
    options = {"cv": selection.k_fold(y), "scoring": "neg_mean_squared_error"}
    expected = -cross_val_score(ridge_pipeline(24 * lam), x, y, **options)
    assert_allclose(names["fold_fits"](5)[2][:, 40], expected)


def test_cross_validation_finds_the_valley_but_two_folds_pick_too_strong_a_penalty(names):
    risks = names["ridge_risks"]
    cv = {folds: names["fold_fits"](folds)[2].mean(axis=0) for folds in (2, 5, 10, 30)}
    assert max(risks[cv[folds].argmin()] for folds in (5, 10, 30)) < 1.15 * risks.min()
    assert cv[2].argmin() > risks.argmin()
    assert risks[cv[2].argmin()] > 1.5 * risks.min()


def test_most_leave_one_out_fits_nearly_coincide(names):
    def typical_distance(folds):
        at = list(names["lams"]).index(names["lam_slider"].default)
        return np.median(np.abs(names["fold_fits"](folds)[1][:, at] - names["ridge_curves"][at]))

    assert typical_distance(30) < min(0.02, typical_distance(5) / 3)


def test_cross_validation_is_blind_to_the_empty_end_of_seed_ten(names):
    x, y = datasets.wave(n=30, seed=10)
    cv = sum(
        np.mean((y[held] - names["ridge_fits"](x[rest], y[rest])[1](x[held])) ** 2, axis=1)
        for rest, held in selection.k_fold(y)
    )
    curve = names["ridge_fits"](x, y)[1](names["grid"])[cv.argmin()]
    worst = names["grid"][np.abs(curve - names["truth"]).argmax()]
    assert names["true_risk"](curve) > 5
    assert np.abs(x - worst).min() > 0.2


@pytest.mark.parametrize("j", [1, 2, 37, 100])
def test_every_candidate_has_the_same_true_risk(j):
    x = np.linspace(-1, 1, 1000, endpoint=False)
    assert np.mean((0.2 * np.sin(j * np.pi * x + j)) ** 2) == pytest.approx(0.02)


def test_the_winner_on_a_small_test_set_seems_to_beat_the_noise(read):
    assert read("picking_a_winner", tried=1, m=20)[0] == pytest.approx(0.11, abs=0.005)
    small, large = (read("picking_a_winner", tried=100, m=m)[0] for m in (20, 100))
    assert small < 0.08 < large < 0.11


def test_all_the_penguins_need_no_penalty(names):
    assert names["chosen_lam"] == 0


def test_the_worked_solutions_match_scikit_learn(names):
    X, y, new = names["X_train"], names["y_train"], names["X_test"]
    weights, intercept = solutions.fit_ridge(X, y, 0.5)
    assert_allclose(new @ weights + intercept, Ridge(alpha=len(y) * 0.5).fit(X, y).predict(new))
    assert_allclose(solutions.standardise(X, new), StandardScaler().fit(X).transform(new))
    fold_of = np.arange(len(y)) % 3
    pairs = [(np.flatnonzero(fold_of != j), np.flatnonzero(fold_of == j)) for j in range(3)]
    scores = cross_val_score(
        LinearRegression(), X[:, :1], y, cv=pairs, scoring="neg_mean_squared_error"
    )
    assert solutions.cross_validate_line(X[:, 0], y, fold_of) == pytest.approx(-scores.mean())


@pytest.mark.parametrize("lam", [0.01, 0.3])
def test_ridge_and_lasso_match_their_scikit_learn_equivalents(names, lam):
    X, y = names["X_penguin"], names["mass"]
    for ours, theirs in (
        (regression.fit_ridge(X, y, lam=lam), Ridge(alpha=len(y) * lam).fit(X, y)),
        (regression.fit_lasso(X, y, lam=lam), Lasso(alpha=lam / 2, tol=1e-12).fit(X, y)),
    ):
        assert_allclose(ours.weights, theirs.coef_, atol=1e-8)
        assert ours.intercept == pytest.approx(theirs.intercept_)


def test_scaling_and_splitting_match_their_scikit_learn_equivalents(names):
    X, y = names["columns"], names["mass"]
    scaled = StandardScaler().fit(X[:30]).transform(X[30:])
    assert_allclose(features.fit_standardiser(X[:30])(X[30:]), scaled)
    assert [part.shape for part in selection.split(X, y)] == [
        part.shape for part in train_test_split(X, y)
    ]
    assert [len(held) for _, held in selection.k_fold(y[:38], folds=5)] == [
        len(held) for _, held in KFold(5, shuffle=True).split(X[:38])
    ]


def test_cross_validate_matches_its_scikit_learn_equivalent(names):
    def fit(X, y):
        scale = features.fit_standardiser(X)
        model = regression.fit_lasso(scale(X), y, lam=0.1)
        return lambda new: model.predict(scale(new))

    X, y = names["columns"], names["mass"]
    model = make_pipeline(StandardScaler(), Lasso(alpha=0.05, tol=1e-12))
    scores = cross_val_score(model, X, y, cv=selection.k_fold(y), scoring="neg_mean_squared_error")
    ours = selection.cross_validate(fit, X, y, loss=names["squared_error"])
    assert_allclose(ours.fold_losses, -scores)
