"""The theorems of chapter 5, and what its prose says that the labs show."""

import re

import cvxpy as cp
import numpy as np
import pytest
from book import run
from numpy.testing import assert_allclose
from sklearn.svm import SVC, LinearSVC

from mlbook import classification, datasets, losses, optimize, svm
from mlbook.exercises import margins as exercises


@pytest.fixture(scope="module")
def names():
    return run("05_margins")


@pytest.fixture(scope="module")
def read(names):
    """The numbers in a lab's read-out."""

    def numbers(lab, **settings):
        readout = names[lab].frame(**settings).readout.replace(",", "").replace("−", "-")
        return [float(number) for number in re.findall(r"-?\d+(?:\.\d+)?", readout)]

    return numbers


def test_length_of_w_scales_the_scores_and_leaves_the_margin(read):
    errors, z, margin = read("turn_a_boundary", length=2)
    assert errors == 0
    assert read("turn_a_boundary", length=20) == pytest.approx([0, 10 * z, margin], rel=0.01)


def test_best_boundary_by_hand_is_the_hard_margin(names, read):
    assert read("turn_a_boundary", angle=39, shift=-0.2)[-1] == 1.33
    assert round(svm.fit_hard_margin(names["X_apart"], names["y_apart"]).margin, 2) == 1.33


def test_the_street_almost_touches_both_classes_at_the_length_quoted(names):
    w = 0.79 * np.array([np.cos(np.radians(39)), np.sin(np.radians(39))])
    scores, y = names["X_apart"] @ w + 0.79 * 0.2, names["y_apart"]
    assert 0.79 in names["turn_a_boundary"].controls["length"].values
    assert 1 < scores[y > 0].min() < 1.1
    assert 1 < -scores[y < 0].max() < 1.1


def test_margin_is_negative_just_when_there_are_errors(read):
    seen = [read("turn_a_boundary", angle=angle) for angle in (-30, 0, 45, 90, 120)]
    assert [errors > 0 for errors, _, _ in seen] == [True, False, False, False, True]
    assert [margin < 0 for _, _, margin in seen] == [True, False, False, False, True]


def test_units_change_which_line_has_the_largest_margin(names):
    X, y = names["X_apart"], names["y_apart"]
    before = svm.fit_hard_margin(X, y).weights
    after = svm.fit_hard_margin(X * [1000, 1], y).weights * [1000, 1]
    assert abs(after[1] / after[0] - before[1] / before[0]) > 0.1


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("seed", range(3))
def test_sphere_ball_and_hard_margin_give_the_same_line(seed, intercept):
    X, y = datasets.two_blobs(30, gap=4, seed=seed)
    model = svm.fit_hard_margin(X, y, intercept=intercept)

    w, w0, gamma = cp.Variable(2), cp.Variable(), cp.Variable()
    z = cp.multiply(y, X @ w + intercept * w0)
    ball = cp.Problem(cp.Maximize(gamma), [cp.norm(w) <= 1, z >= gamma])
    assert ball.solve(solver="CLARABEL") == pytest.approx(model.margin, rel=1e-6)
    assert_allclose(w.value, model.weights * model.margin, atol=1e-3)
    assert intercept * w0.value == pytest.approx(model.intercept * model.margin, abs=1e-3)

    angles = np.linspace(0, 2 * np.pi, 50_000)
    scores = np.column_stack([np.cos(angles), np.sin(angles)]) @ X.T
    rooms = np.array([scores[:, y > 0].min(axis=1), -scores[:, y < 0].max(axis=1)])
    sphere = rooms.mean(axis=0) if intercept else rooms.min(axis=0)
    assert sphere.max() == pytest.approx(model.margin, abs=1e-3)


def test_rescaled_line_has_margin_one_over_its_length(names):
    X, y = names["X_apart"], names["y_apart"]
    w, _ = exercises.rescale(X, y, np.array([3.0, 2.0]), 0.5)
    assert exercises.margin(X, y, np.array([3.0, 2.0]), 0.5) == pytest.approx(1 / np.linalg.norm(w))


def test_only_ringed_points_move_the_street(names, read):
    def with_point(row, place):
        X = names["X_ten"].copy()
        X[row] = place
        return read("drag_the_points", X=X)

    _, margin, ringed = start = read("drag_the_points")
    assert ringed == 3
    assert with_point(9, [7.5, 0]) == start
    assert with_point(9, [1, 0])[1] < margin
    assert with_point(5, [2.2, 0.4])[1] > margin
    assert read("drag_the_points", drop_the_rest=True) == [3, margin, 3]


def test_dragging_into_the_other_class_gets_a_sentence(names):
    intruder, heap = names["X_ten"].copy(), np.full((10, 2), [7.5, 3.2])
    intruder[0] = [4, 0.5]
    for X in intruder, heap:
        assert names["drag_the_points"].frame(X=X).readout.startswith("No line separates these")


def test_cheap_slack_widens_the_street_until_it_holds_every_point(read):
    seen = np.array([read("price_of_slack", slack_cost=cost) for cost in (100, 10, 0.1, 0.01)])
    margins, support_vectors, total_slack, errors = seen.T
    assert (np.diff(margins) > 0).all()
    assert (np.diff(support_vectors) > 0).all()
    assert support_vectors[-1] == 40
    assert (total_slack >= errors).all()


def test_giving_up_the_stray_point_buys_six_times_the_margin(read):
    wide, _, _, given_up = read("price_of_slack", data="one stray", slack_cost=1)
    narrow, _, slack, _ = read("price_of_slack", data="one stray", slack_cost=1000)
    assert (given_up, slack, round(wide / narrow)) == (1, 0, 6)


def test_soft_margin_approaches_the_hard_margin_as_the_cost_grows(names):
    X, y, hard = names["X_stray"], names["y_stray"], names["hard"]
    fits = [svm.fit_soft_margin(X, y, slack_cost=cost) for cost in (1, 10, 30, 1000)]
    distances = [np.linalg.norm(fit.weights - hard.weights) for fit in fits]
    assert distances == sorted(distances, reverse=True)
    assert distances[-1] < 1e-6


@pytest.mark.parametrize("slack_cost", [0.1, 10])
def test_slack_form_and_mean_hinge_form_are_one_problem(names, slack_cost):
    X, y = names["X_mixed"], names["y_mixed"]
    n, lam = len(y), 1 / (len(y) * slack_cost)
    model = names["fit_mean_hinge"](X, y, lam)
    hinges = losses.hinge(y * model.decision_function(X))
    assert_allclose(model.slacks, hinges, atol=1e-8)

    w, w0, slacks = cp.Variable(2), cp.Variable(), cp.Variable(n, nonneg=True)
    z = cp.multiply(y, X @ w + w0)
    with_slacks = cp.Minimize(cp.sum_squares(w) + slack_cost * cp.sum(slacks))
    best = cp.Problem(with_slacks, [z >= 1 - slacks]).solve(solver="CLARABEL")
    assert_allclose(slacks.value, losses.hinge(z.value), atol=1e-5)
    assert_allclose(w.value, model.weights, atol=1e-3)
    mean_form = hinges.mean() + lam * model.weights @ model.weights
    assert mean_form == pytest.approx(best / (n * slack_cost), rel=1e-6)


def test_ten_copies_act_like_ten_times_the_slack_cost_and_leave_the_mean_alone(read):
    _, summed, averaged = read("copy_the_data")
    dearer = read("price_of_slack", slack_cost=1)[0]
    assert dearer < summed == averaged
    assert read("copy_the_data", copies=10) == [400, dearer, averaged]


def test_descent_lab_shows_the_angles_that_the_prose_quotes(names, read):
    def angle(**settings):
        return read("watch_the_descent", **settings)[-1]

    assert (names["y_origin"] * (names["X_origin"] @ names["plain_path"][100]) > 0).all()
    assert round(angle()) == 19
    assert angle(steps=100_000) == 3.5
    assert angle(steps=36, normalised=True) < 2.7
    assert angle(steps=100, normalised=True) < 1
    assert read("watch_the_descent", steps=100_000, normalised=True)[0] == 1000


def test_plain_descent_follows_the_hard_margin_weights_times_log_t(names):
    path = optimize.logistic_descent(names["X_origin"], names["y_origin"], steps=1_000_000)
    widest, degrees_off = names["widest"].weights, names["degrees_off"]
    assert_allclose((path[-1] - path[100_000]) / np.log(10), widest, atol=0.01)
    assert (np.diff(degrees_off(path[10 ** np.arange(7)])) < 0).all()
    assert round(degrees_off(path[-1]), 1) == 2.8

    def carried_on_to(steps):
        return degrees_off(path[-1] + widest * np.log(steps / 1e6))

    assert carried_on_to(1e14) > 1
    assert carried_on_to(1e12) / carried_on_to(1e6) == pytest.approx(0.5, abs=0.1)


def test_descent_with_a_column_of_ones_penalises_the_intercept():
    X, y = np.array([[1.0, 0.0], [3.0, 1.0]]), np.array([-1, 1])
    padded = np.column_stack([X, np.ones(2)])
    w = optimize.logistic_descent(padded, y, steps=5000, normalised=True)[-1]
    penalised = svm.fit_hard_margin(padded, y, intercept=False)
    assert_allclose(w / np.linalg.norm(w), penalised.weights * penalised.margin, atol=0.01)
    free = svm.fit_hard_margin(X, y).weights
    assert abs(w[1] / w[0] - free[1] / free[0]) > 1


def test_weights_settle_once_the_gap_is_three_or_less(names, read):
    for gap in 3.1, 3.6, 4:
        assert "no minimiser" in names["close_the_gap"].frame(gap=gap).readout
    for gap in 0, 1, 2, 2.7:
        _, reached, best = read("close_the_gap", gap=gap)
        assert reached == pytest.approx(best, abs=0.02)
    _, reached, best = read("close_the_gap", gap=3)
    assert reached < 0.6 * best


def test_twice_the_safe_step_converges_and_ten_times_does_not(read):
    _, reached, best = read("close_the_gap", gap=1, step=2)
    assert reached == best
    # The path is chaotic, so where it ends is luck. How far it still jumps is not.
    X, y = datasets.two_blobs(40, gap=1, seed=2)
    path = optimize.logistic_descent(X, y, steps=1000, step_size=10 * exercises.safe_step(X))
    assert np.linalg.norm(np.diff(path[-200:], axis=0), axis=1).mean() > 1


@pytest.mark.parametrize("gap", [0, 2, 4])
def test_safe_step_lowers_the_loss_by_half_the_step_times_the_squared_gradient(gap):
    X, y = datasets.two_blobs(40, gap=gap, seed=2)
    step_size = exercises.safe_step(X)
    path = optimize.logistic_descent(X, y, steps=50, step_size=step_size)
    drops = -np.diff(losses.logistic(y * (path @ X.T)).mean(axis=1))
    assert (drops >= (np.diff(path, axis=0) ** 2).sum(axis=1) / (2 * step_size) - 1e-15).all()


def test_students_normalised_step_is_the_librarys(names):
    X, y = names["X_origin"], names["y_origin"]
    path = optimize.logistic_descent(X, y, steps=8, step_size=0.7, normalised=True)
    assert_allclose(exercises.normalised_step(X, y, path[-2], 0.7), path[-1])


def test_a_tie_on_the_boundary_has_neither_a_hard_margin_nor_a_minimiser():
    X, y = np.array([[0, 1], [0, 1], [1, 0]]), np.array([1, -1, 1])
    with pytest.raises(svm.NotSeparableError):
        svm.fit_hard_margin(X, y)
    lengths = np.linalg.norm(optimize.logistic_descent(X, y, steps=10_000), axis=1)
    assert lengths[10_000] - lengths[1000] == pytest.approx(np.log(10), abs=0.02)
    assert 0 < classification.fit_logistic(X, y, lam=0.1, intercept=False).weights[0] < 1


def test_scikit_learn_equivalents(names):
    mixed, apart = (names["X_mixed"], names["y_mixed"]), (names["X_apart"], names["y_apart"])
    for ours, C, data in [
        (svm.fit_soft_margin(*mixed, slack_cost=10), 10 / 2, mixed),
        (svm.fit_hard_margin(*apart), 1e6, apart),
    ]:
        peer = SVC(kernel="linear", C=C, tol=1e-8).fit(*data)
        assert_allclose(ours.weights, peer.coef_[0], atol=1e-4)
        assert ours.intercept == pytest.approx(peer.intercept_[0], abs=1e-4)
        assert ours.margin == pytest.approx(1 / np.linalg.norm(peer.coef_), rel=1e-4)
        assert_allclose(ours.support_vectors, peer.support_vectors_[peer.support_.argsort()])


def test_linear_svc_squares_the_hinge_and_penalises_the_intercept(names):
    X, y = names["X_mixed"] + 3, names["y_mixed"]
    w, w0 = cp.Variable(2), cp.Variable()
    hinges = cp.pos(1 - cp.multiply(y, X @ w + w0))
    cost = (cp.sum_squares(w) + w0**2) / 2 + cp.sum_squares(hinges)
    cp.Problem(cp.Minimize(cost)).solve(solver="CLARABEL")
    assert_allclose(LinearSVC(tol=1e-8).fit(X, y).coef_[0], w.value, atol=1e-3)
