"""The theorems of chapter 6, and what its prose says that the labs show."""

import re

import numpy as np
import pytest
from book import run
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special, stats
from sklearn import datasets as sklearn_datasets
from sklearn import metrics as sklearn_metrics
from sklearn.exceptions import UndefinedMetricWarning

from mlbook import classification, datasets, features, metrics, selection
from mlbook.exercises import evaluation as exercises

tied_scores = st.lists(st.integers(-5, 5), min_size=1, max_size=20)


@pytest.fixture(scope="module")
def names():
    return run("06_evaluation")


@pytest.fixture(scope="module")
def read(names):
    """The numbers in a lab's read-out."""

    def numbers(lab, **settings):
        readout = names[lab].frame(**settings).readout
        return [float(number) for number in re.findall(r"(?<!\w)-?\d+(?:\.\d+)?", readout)]

    return numbers


def labelled(negatives, positives):
    y = np.repeat([-1, 1], [len(negatives), len(positives)])
    return y, np.array([*negatives, *positives], dtype=float)


@pytest.mark.parametrize("where", ["anywhere", "near the boundary"])
@pytest.mark.parametrize("rate", [0, 0.1, 0.25, 0.5])
def test_the_flip_rate_is_the_share_of_labels_flipped_wherever_they_fall(names, rate, where):
    _, true, y = names["noisy_sample"](100_000, rate, where)
    assert np.mean(y != true) == pytest.approx(rate, abs=0.005)


def test_coin_tosses_cover_half_the_square_when_a_quarter_of_labels_flip(names):
    chances = names["flip_chance"](np.linspace(-1, 1, 1000), 0.25, "near the boundary")
    assert np.mean(chances == 0.5) == np.mean(chances == 0) == 0.5


@pytest.mark.parametrize("rho", [0, 0.1, 0.25, 0.5, 0.8])
def test_independent_flips_give_rho_plus_one_minus_two_rho_times_the_true_error(rho):
    line = classification.fit_logistic(*datasets.moons(100, noise=0.2), lam=0.01)
    X, true = datasets.moons(200_000, noise=0.2, seed=1)
    observed = np.where(np.random.default_rng(2).random(len(true)) < rho, -true, true)
    predicted = line.predict(X)
    true_error = np.mean(predicted != true)
    assert true_error > 0.05
    expected = rho + (1 - 2 * rho) * true_error
    assert np.mean(predicted != observed) == pytest.approx(expected, abs=0.004)


def test_the_lab_shows_35_percent_and_a_floor_at_the_flip_rate(read):
    assert read("two_errors", rate=0.25, b=0.4) == pytest.approx([0.2, 0.35], abs=0.011)
    assert read("two_errors", rate=0.25, b=0) == pytest.approx([0, 0.25], abs=0.011)


def test_flips_near_the_boundary_hide_every_mistake_inside_the_band(read):
    errors = [
        read("two_errors", rate=0.25, where="near the boundary", b=b)[1] for b in (0, 0.3, 0.5, 0.7)
    ]
    assert errors == pytest.approx([0.25, 0.25, 0.25, 0.35], abs=0.011)


def test_a_hundred_times_the_points_make_the_intervals_ten_times_narrower(read):
    few, many = read("many_test_sets", n=100), read("many_test_sets", n=10_000)
    assert few[-1] / many[-1] == pytest.approx(10, rel=0.1)
    assert min(few[0], many[0]) >= 44
    assert few[2] == 0.18


def test_under_a_shift_more_points_make_the_intervals_miss_more_often(read):
    assert read("many_test_sets", shift=0.5, n=100)[0] > 15
    assert read("many_test_sets", shift=0.5, n=10_000)[0] == 0


@pytest.mark.parametrize(
    ("n", "low", "high"), [(10, 0.8, 0.88), (100, 0.93, 0.96), (1000, 0.94, 0.96)]
)
def test_the_interval_covers_95_percent_once_there_are_enough_mistakes(n, low, high):
    mistakes = np.arange(n + 1)
    start, end = exercises.error_interval(mistakes, n)
    coverage = stats.binom.pmf(mistakes, n, 0.18)[(start <= 0.18) & (end >= 0.18)].sum()
    assert low < coverage < high


def test_three_over_n_is_just_above_the_exact_limit_after_no_mistakes():
    n = np.array([30, 100, 10_000])
    exact = stats.beta.ppf(0.95, 1, n)
    assert (exact < 3 / n).all()
    assert_allclose(3 / n, exact, rtol=0.06)


def test_most_alarms_for_a_rare_disease_are_false(names, read):
    assert names["screen"](0.01) == metrics.Confusion(tn=94_050, fp=4950, fn=100, tp=900)
    assert read("rare_class", prevalence=0.01) == pytest.approx(
        [0.95, 0.9, 0.15, 0.26, 0.99, 0], abs=0.001
    )


@pytest.mark.parametrize("pi", [0.01, 0.1, 0.5])
def test_precision_and_accuracy_follow_from_the_rates_and_the_prevalence(names, pi):
    table = names["screen"](pi)
    assert table.precision == pytest.approx(pi * 0.9 / (pi * 0.9 + (1 - pi) * 0.05))
    assert table.accuracy == pytest.approx(pi * 0.9 + (1 - pi) * 0.95)
    assert table.f1 == pytest.approx(stats.hmean([table.precision, table.recall]))


def test_the_test_keeps_its_recall_at_every_prevalence_on_the_slider(names):
    for prevalence in names["rare_class"].controls["prevalence"].values:
        assert names["screen"](prevalence).recall == pytest.approx(0.9)


def test_the_threshold_lab_scores_held_out_rows_with_malignant_as_positive(names):
    assert metrics.auroc(names["y_held"] == "malignant", names["held_scores"]) > 0.9
    assert len(names["X_train"]) + len(names["X_held"]) == 569
    assert not set(map(tuple, names["X_train"])) & set(map(tuple, names["X_held"]))
    assert names["malignant"].sum() == 106


def test_most_mistakes_have_scores_near_zero(names):
    assert np.mean(~names["sure"][~names["correct"]]) > 0.75


def test_the_threshold_runs_from_one_trivial_rule_to_the_other(read):
    # missed, FNR, false alarms, FPR, cost
    assert read("move_the_threshold", T=-6) == [0, 0, 178, 1, 1]
    assert read("move_the_threshold", T=0) == [25, 0.24, 6, 0.03, 0.51]
    assert read("move_the_threshold", T=9) == [106, 1, 0, 0, 2]


def test_just_below_zero_each_extra_find_costs_about_one_false_alarm(read):
    (missed, _, alarms, *_), (fewer, _, more, *_) = (
        read("move_the_threshold", T=T) for T in (0, -0.5)
    )
    assert (more - alarms) / (missed - fewer) == pytest.approx(1, abs=0.25)


def test_finding_every_malignant_mass_flags_about_60_percent_of_the_benign(read):
    assert read("move_the_threshold", T=-2.2)[0] > 0
    missed, _, _, fpr, _ = read("move_the_threshold", T=-2.25)
    assert missed == 0
    assert fpr == pytest.approx(0.6, abs=0.02)


def test_a_third_feature_lowers_the_least_cost_by_about_40_percent(names):
    table = datasets.breast_cancer().select(*names["cancer"].feature_names, "mean smoothness")
    X, X_held, y, y_held = selection.split(table.X, table.y, test_fraction=0.5, stratify=True)
    scale = features.fit_standardiser(X)
    model = classification.fit_logistic(scale(X), y, lam=0.01)
    better = metrics.roc_curve(y_held, model.decision_function(scale(X_held)))
    two, three = (c.costs(fn_cost=2, fp_cost=1).min() for c in (names["cancer_roc"], better))
    assert three / two == pytest.approx(0.6, abs=0.03)


def test_the_steady_and_erratic_curves_cross_below_the_strong_one(names, read):
    strong, steady, erratic, guessing = read("four_classifiers", limit=0.05)
    assert strong > erratic > steady > guessing
    strong, steady, erratic, guessing = read("four_classifiers", limit=0.7)
    assert strong > steady > erratic > guessing
    area = {
        name: metrics.auroc(names["is_positive"], s) for name, s in names["four_scores"].items()
    }
    assert area["steady"] > area["erratic"]
    assert area["guessing"] == pytest.approx(0.5, abs=0.02)


def test_rounding_leaves_a_few_slanted_steps(names):
    curve = metrics.roc_curve(names["is_positive"], names["four_scores"]["steady"].round())
    slanted = (np.diff(curve.fpr) > 0) & (np.diff(curve.tpr) > 0)
    assert 4 <= slanted.sum() <= len(slanted) <= 10


@given(tied_scores, tied_scores)
def test_the_area_is_the_chance_that_a_positive_wins_plus_half_the_chance_of_a_tie(low, high):
    wins = sum(positive > negative for positive in high for negative in low)
    ties = sum(positive == negative for positive in high for negative in low)
    expected = (wins + ties / 2) / (len(low) * len(high))
    curve = metrics.roc_curve(*labelled(low, high))
    assert np.trapezoid(curve.tpr, curve.fpr) == pytest.approx(expected)
    assert metrics.auroc(*labelled(low, high)) == pytest.approx(expected)


@pytest.mark.parametrize("rising", [np.exp, special.expit, lambda s: s**3, lambda s: s + 100])
@given(tied_scores, tied_scores)
def test_a_strictly_increasing_map_changes_neither_the_curve_nor_its_area(rising, low, high):
    y, scores = labelled(low, high)
    before, after = metrics.roc_curve(y, scores), metrics.roc_curve(y, rising(scores))
    assert_array_equal([before.fpr, before.tpr], [after.fpr, after.tpr])
    assert metrics.auroc(y, rising(scores)) == metrics.auroc(y, scores)


def test_in_the_lab_only_rounding_and_negating_change_the_area(read):
    def area(**settings):
        found, pairs, wins, ties = read("area_counts_pairs", **settings)
        assert found == pytest.approx((wins + ties / 2) / pairs)
        return found

    assert (
        area() == area(remap="s³") == area(remap="sigmoid(6s)") != area(remap="s to the nearest ¼")
    )
    assert area(remap="−s") == pytest.approx(1 - area())
    assert area(gap=0) == pytest.approx(0.5, abs=0.02)
    assert area(gap=1) == 1


def test_costlier_misses_lower_the_threshold(read):
    thresholds = [read("cheapest_point", ratio=ratio)[0] for ratio in (0.1, 1, 10)]
    assert thresholds[0] > thresholds[1] > thresholds[2]


@pytest.mark.parametrize("ratio", [0.05, 0.5, 1, 3, 20])
def test_the_line_of_equal_cost_touches_the_curve_from_above(names, ratio):
    curve = names["cancer_roc"]
    (best,) = np.flatnonzero(curve.thresholds == curve.best_threshold(fn_cost=ratio, fp_cost=1))
    line = curve.tpr[best] + (curve.fpr - curve.fpr[best]) / ratio
    assert (curve.tpr <= line + 1e-12).all()


def test_at_a_ratio_of_ten_the_threshold_sits_just_below_the_lowest_malignant_score(names):
    scores = names["held_scores"]
    threshold = names["cancer_roc"].best_threshold(fn_cost=10, fp_cost=1)
    assert scores[scores > threshold].min() == scores[names["malignant"]].min()


@pytest.mark.parametrize(("miss", "alarm"), [(1, 1), (9, 1), (1, 4)])
def test_for_calibrated_scores_the_cheapest_threshold_is_the_log_of_the_price_ratio(miss, alarm):
    # Out of each 10,000 points with score f, exactly the share sigmoid(f) is positive.
    levels = np.arange(-5, 3, 0.1) + 0.05
    positives = np.round(10_000 * special.expit(levels)).astype(int)
    y, scores = labelled(levels.repeat(10_000 - positives), levels.repeat(positives))
    curve, pi = metrics.roc_curve(y, scores), np.mean(y == 1)
    per_case = curve.best_threshold(fn_cost=pi * miss, fp_cost=(1 - pi) * alarm)
    assert_array_equal(levels > per_case, levels > np.log(alarm / miss))
    assert_array_equal(levels > per_case, special.expit(levels) > alarm / (alarm + miss))
    assert curve.best_threshold(fn_cost=miss, fp_cost=alarm) != per_case


def test_prices_times_class_shares_are_the_weights_on_the_rates(names):
    y, scores, curve = names["malignant"], names["held_scores"], names["cancer_roc"]
    miss, alarm, pi = 9, 2, y.mean()
    paid = [np.where(y, miss * (scores <= T), alarm * (scores > T)) for T in curve.thresholds]
    assert_allclose(curve.costs(fn_cost=pi * miss, fp_cost=(1 - pi) * alarm), np.mean(paid, axis=1))


def test_equal_weights_at_one_percent_price_a_miss_at_99_false_alarms():
    one_miss = metrics.Confusion(tn=9900, fp=0, fn=1, tp=99)
    many_alarms = metrics.Confusion(tn=9801, fp=99, fn=0, tp=100)
    assert one_miss.fnr + one_miss.fpr == pytest.approx(many_alarms.fnr + many_alarms.fpr)


def test_the_formula_beats_the_default_threshold_when_a_miss_costs_nine(names, read):
    cut, _, price, hindsight = read("price_per_case", miss=9)
    default = metrics.confusion(names["malignant"], names["score_held_out"](lam=0.001) > 0)
    assert (9 * default.fn + default.fp) / len(names["y_held"]) == pytest.approx(0.70, abs=0.005)
    assert (cut, price) == (0.1, 0.38)
    assert hindsight < price


def test_a_heavy_penalty_keeps_the_ranking_but_makes_the_formula_alarm_everyone(names, read):
    *_, price, hindsight = read("price_per_case", miss=9, lam=1)
    assert price == pytest.approx(np.mean(~names["malignant"]), abs=0.005)
    assert hindsight == pytest.approx(read("price_per_case", miss=9)[-1], abs=0.02)


def test_the_worked_solutions_agree_with_scikit_learn(names):
    y, scores = np.where(names["malignant"], 1, -1), names["held_scores"].round(1)
    predicted = np.where(scores > 0, 1, -1)
    counts = sklearn_metrics.confusion_matrix(y, predicted).ravel()
    assert_array_equal(exercises.four_counts(y, predicted), counts)
    assert_allclose(
        exercises.precision_and_recall(y, scores, 0),
        sklearn_metrics.precision_recall_fscore_support(y, predicted, average="binary")[:2],
    )
    rates = sklearn_metrics.roc_curve(y, scores, drop_intermediate=False)[:2]
    assert_allclose(exercises.roc_points(y, scores), rates)
    assert_allclose(exercises.auroc_by_pairs(y, scores), sklearn_metrics.roc_auc_score(y, scores))


def test_each_scikit_learn_equivalent_matches(names):
    y, scores = names["malignant"].astype(int), names["held_scores"]
    predicted = (scores > 0).astype(int)
    c, matrix = metrics.confusion(y, predicted), sklearn_metrics.confusion_matrix(y, predicted)
    assert_array_equal([c.tn, c.fp, c.fn, c.tp], matrix.ravel())
    assert_array_equal(metrics.confusion_matrix(y, predicted).counts, matrix)
    for measure in ("accuracy", "precision", "recall", "f1"):
        theirs = getattr(sklearn_metrics, f"{measure}_score")
        assert getattr(c, measure) == pytest.approx(theirs(y, predicted))
    curve = metrics.roc_curve(y, scores)
    fpr, tpr, thresholds = sklearn_metrics.roc_curve(y, scores, drop_intermediate=False)
    assert_allclose([curve.fpr, curve.tpr], [fpr, tpr])
    assert_array_equal(curve.thresholds[:-1], thresholds[1:])
    assert metrics.auroc(y, scores) == pytest.approx(sklearn_metrics.roc_auc_score(y, scores))


def test_the_traps_in_scikit_learn_are_as_described():
    with pytest.warns(UndefinedMetricWarning):
        assert sklearn_metrics.precision_score([0, 1], [0, 0]) == 0
    with pytest.raises(ValueError, match="pos_label"):
        sklearn_metrics.recall_score(["benign", "malignant"], ["benign", "malignant"])
    assert sklearn_datasets.load_breast_cancer().target_names[0] == "malignant"
